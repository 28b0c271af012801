"""Why, what if and what next: questions put to copies of the stored engine, which start and write nothing."""

import socket
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from easytask_tui.config.settings import Settings
from easytask_tui.definitions.names import UnknownName
from easytask_tui.engine.engine import Engine
from easytask_tui.engine.explain import why
from easytask_tui.engine.model.events import CURRENT, Event, Verb, Which
from easytask_tui.engine.model.policy import Policy
from easytask_tui.engine.simulate import preview
from easytask_tui.engine.simulate.simulation import Assumptions
from easytask_tui.schedule.days import Instant
from easytask_tui.store.archive import Archive, loaded_settings
from easytask_tui.store.database import NoStore
from easytask_tui.store.reader import Reader

if TYPE_CHECKING:
    from easytask_tui.service.api.requests import EventRequest


def policy_of(settings: Settings) -> Policy:
    return Policy.of(settings, machine=socket.gethostname())


def explain(reader: Reader, target: str, now: Instant, which: Which = CURRENT) -> why.Why:
    name = reader.full_name(target)
    return copy_of_engine(reader, now, [name.partition("/")[0]]).explain(name, which)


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
    # With every job, it refuses an unknown name in the scheduler's own words.
    engine = copy_of_engine(reader, now, jobs if all_known else None)
    return preview.preview(engine, events, as_usual(reader, engine.jobs))


def copy_of_engine(reader: Reader, now: Instant, around: Collection[str] | None = None) -> Engine:
    settings = loaded_settings(reader)
    return Archive(reader, settings).engine(policy_of(settings), now, around)


def as_usual(reader: Reader, jobs: Collection[str] | None = None) -> Assumptions:
    """Every task takes its usual time, and publishes what it last did."""
    with suppress(NoStore):
        durations, values = reader.usual_durations(jobs)
        return Assumptions(durations=durations, values=values)
    return Assumptions()
