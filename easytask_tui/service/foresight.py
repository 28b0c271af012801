"""Why, what if and what next: questions put to copies of the stored engine, which start and write nothing."""

import socket
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date
from typing import TYPE_CHECKING

from easytask_tui.definitions.names import UnknownName
from easytask_tui.definitions.settings import Settings
from easytask_tui.engine import history, preview, why
from easytask_tui.engine.engine import Engine
from easytask_tui.engine.events import Event, Verb
from easytask_tui.engine.policy import Policy
from easytask_tui.engine.simulation import Suppositions
from easytask_tui.schedule.days import Instant
from easytask_tui.store.archive import Archive, loaded_settings
from easytask_tui.store.database import NoStore
from easytask_tui.store.reader import Reader

if TYPE_CHECKING:
    from easytask_tui.service.api.requests import EventRequest


def policy_of(settings: Settings) -> Policy:
    return Policy.of(settings, machine=socket.gethostname())


def explain(reader: Reader, target: str, now: Instant, run_date: date | None = None) -> why.Why:
    name = reader.full_name(target)
    job = name.partition("/")[0]
    engine, archive = _copy(reader, now, [job])
    board = engine.board
    current = board.jobs[job].current
    if day := run_date or (current.run_date if current else None):
        archive.recall(engine, history.needed_upstream(board, board.jobs[job], day))
    return why.explain(board, name, run_date)


def what_if(reader: Reader, request: "EventRequest", actor: str, now: Instant) -> preview.Preview:
    """For the events that the engine itself answers."""
    settings = loaded_settings(reader)
    events = request.events(actor, settings)
    if request.event is Verb.ADHOC_TASK:
        events = [replace(event, job=request.adhoc_job(settings)) for event in events]
    return play(reader, events, now)


def play(reader: Reader, events: Sequence[Event], now: Instant) -> preview.Preview:
    jobs, all_known = [event.job.name for event in events if event.job], True
    for target in filter(None, (event.target for event in events)):
        try:
            jobs.append(reader.full_name(target).partition("/")[0])
        except UnknownName:
            all_known = False
    engine, archive = _copy(reader, now, jobs)
    if not all_known:  # so that it refuses in the scheduler's own words
        engine.board.names = reader.names()
    for event in events:
        archive.recall(engine, engine.history_needed(event))
    return preview.preview(engine, events, as_usual(reader, engine.board.jobs))


def copy_of_engine(reader: Reader, now: Instant, around: Collection[str] | None = None) -> Engine:
    return _copy(reader, now, around)[0]


def _copy(reader: Reader, now: Instant, around: Collection[str] | None) -> tuple[Engine, Archive]:
    settings = loaded_settings(reader)
    archive = Archive(reader, settings)
    engine = Engine(policy_of(settings), now, archive.snapshot(around))
    archive.recall(engine, engine.history_needed())
    return engine, archive


def as_usual(reader: Reader, jobs: Collection[str] | None = None) -> Suppositions:
    """Every task takes its usual time, and publishes what it last did."""
    with suppress(NoStore):
        durations, values = reader.habits(jobs)
        return Suppositions(durations=durations, values=values)
    return Suppositions()
