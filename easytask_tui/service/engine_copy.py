"""Copies of the stored engine, for explanations, previews and forecasts. They start and write nothing."""

import socket
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from typing import TypeVar

from easytask_tui.config.settings import Settings
from easytask_tui.definitions.names import UnknownName
from easytask_tui.engine.engine import Engine
from easytask_tui.engine.explain import why
from easytask_tui.engine.model.events import CURRENT, Event, Which
from easytask_tui.engine.model.policy import Policy
from easytask_tui.engine.simulate import preview
from easytask_tui.engine.simulate.simulation import Assumptions
from easytask_tui.schedule.days import Instant
from easytask_tui.store.archive import Archive, NotInTheCopy, loaded_settings
from easytask_tui.store.database import NoStore
from easytask_tui.store.reader import Reader

_Answer = TypeVar("_Answer")


def policy_of(settings: Settings) -> Policy:
    return Policy.of(settings, machine=socket.gethostname())


def explain(reader: Reader, target: str, now: Instant, which: Which = CURRENT) -> why.Why:
    name = _full_name(reader, target, which)

    def question(engine: Engine) -> why.Why:
        _full_name(reader, name, which)  # a refresh may have removed it before the copy was made
        return engine.explain(name, which)

    return _ask(reader, now, [name.partition("/")[0]], question)


def _full_name(reader: Reader, target: str, which: Which) -> str:
    """What has left the files can still be named in a run that holds it."""
    run = None if which.run_id is None else reader.run(which.run_id)
    if run and target in (
        run.name,
        run.name.partition("/")[0],
        *(it.name for it in reader.members_of(run.run_id)),
    ):
        return target
    return reader.full_name(target)


def play(reader: Reader, events: Sequence[Event], now: Instant) -> preview.Preview:
    """The engine's part of a dry run, with no request or role."""
    jobs = jobs_of(reader, [event.target for event in events if event.target])
    return _ask(
        reader,
        now,
        jobs or None,
        lambda engine: preview.preview(engine, events, as_usual(reader, engine.jobs)),
    )


def _ask(
    reader: Reader, now: Instant, around: list[str] | None, question: Callable[[Engine], _Answer]
) -> _Answer:
    while True:
        try:
            return question(copy_of_engine(reader, now, around))
        except NotInTheCopy as needed:
            # A job that has been renamed or pruned meanwhile would never be found.
            around = None if around is None or needed.jobs.issubset(around) else [*around, *needed.jobs]


def jobs_of(reader: Reader, targets: Sequence[str]) -> list[str] | None:
    """None if one is unknown: only a copy with every job refuses it in the scheduler's own words."""
    try:
        return [reader.full_name(target).partition("/")[0] for target in targets]
    except UnknownName:
        return None


def copy_of_engine(reader: Reader, now: Instant, around: Collection[str] | None = None) -> Engine:
    settings = loaded_settings(reader)
    return Archive(reader, settings).engine(policy_of(settings), now, around)


def as_usual(reader: Reader, jobs: Collection[str] | None = None) -> Assumptions:
    """Every task takes its usual time, and publishes what it last did."""
    with suppress(NoStore):
        durations, values = reader.usual_durations(jobs)
        return Assumptions(durations=durations, values=values)
    return Assumptions()
