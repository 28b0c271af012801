"""Imported once by a process that forks many commands or schedulers, so that none of them has to."""

import gc
import importlib
import pkgutil
import tempfile
from contextlib import closing
from pathlib import Path

import easytask_tui
from easytask_tui.service.presence import Mode
from easytask_tui.service.starting.startup import open_scheduler
from easytask_tui.store import database
from tests.support import shared_sql
from tests.support.play import after, group, task
from tests.support.workspaces import Place

_PACKAGES = ("cli", "definitions", "engine", "importers", "service")
_LIBRARIES = ("croniter", "holidays", "rich.console", "tzlocal", "yaml")
_FOR_WORKERS = ("celery.app.trace", "celery.worker.consumer", "kombu.transport.redis")


def _import_everything():
    modules = (each.name for each in pkgutil.walk_packages(easytask_tui.__path__, "easytask_tui."))
    for name in (*_LIBRARIES, *_FOR_WORKERS, *(each for each in modules if each.split(".")[1] in _PACKAGES)):
        importlib.import_module(name)


def _use_everything():
    """The parser, the validators and the queries are built when they are first used."""
    with tempfile.TemporaryDirectory() as folder:
        job = group("job", {"cron": "@yearly"}, a=task(), b=after("S:a and V:a.n > 1"))
        workspace = Place(Path(folder), [job], 'timezone = "UTC"').workspace
        for _ in range(2):  # a first start, and a restart
            with closing(open_scheduler(workspace, Mode.ONE_SHOT)) as scheduler:
                scheduler.commit()


database.create_engine = shared_sql.create_engine
_import_everything()
_use_everything()
gc.freeze()  # a collection in a child would copy every shared page
