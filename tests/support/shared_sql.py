"""Compiling the same queries again for each store and each reader would take much of a test's time."""

from functools import partial

import pytest
import sqlalchemy

from easytask_tui.store import database


class _SharedCache(dict):
    """SQLAlchemy's cache of compiled statements, without the part of its key that tells databases apart."""

    def get(self, key):
        return super().get(key[1:])

    def __setitem__(self, key, compiled):
        super().__setitem__(key[1:], compiled)


create_engine = partial(sqlalchemy.create_engine, execution_options={"compiled_cache": _SharedCache()})


@pytest.fixture
def shared_sql(monkeypatch):
    monkeypatch.setattr(database, "create_engine", create_engine)
