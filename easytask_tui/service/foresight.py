"""Engines to think with: copies of what is stored, which start nothing and write nothing."""

import socket
from contextlib import suppress

from easytask_tui.definitions.settings import Settings
from easytask_tui.engine.engine import Engine
from easytask_tui.engine.policy import Policy
from easytask_tui.engine.simulation import Suppositions
from easytask_tui.schedule.days import Instant
from easytask_tui.store.database import NoStore
from easytask_tui.store.reader import Reader
from easytask_tui.store.restoring import Archive, stored_settings


def policy_of(settings: Settings) -> Policy:
    return Policy.of(settings, machine=socket.gethostname())


def copy_of_engine(reader: Reader, now: Instant) -> Engine:
    settings = stored_settings(reader) or Settings()
    archive = Archive(reader, settings)
    engine = Engine(policy_of(settings), now, archive.snapshot())
    archive.recall(engine, engine.history_needed())
    return engine


def as_usual(reader: Reader) -> Suppositions:
    """Every task takes its usual time, and publishes what it last did."""
    with suppress(NoStore):
        usual = {row.name: row.record.usual for row in reader.rows()}
        return Suppositions(
            durations={name: took for name, took in usual.items() if took is not None},
            values=reader.last_values(),
        )
    return Suppositions()
