"""The reads that need a copy of the engine, or whole definitions."""

from collections.abc import Sequence
from datetime import date
from functools import partial
from typing import Any, NamedTuple

from easytask_tui.engine.explain.why import Why
from easytask_tui.engine.model.events import Which
from easytask_tui.engine.model.runs import Attempt
from easytask_tui.engine.simulate.simulation import Assumptions
from easytask_tui.schedule.days import Instant
from easytask_tui.service import engine_copy, handover
from easytask_tui.service.explanations import why_record
from easytask_tui.service.reading import ahead, definitions, graphs
from easytask_tui.service.reading.output import files_if_at_hand
from easytask_tui.service.reading.read import Local, Read, ReadSet
from easytask_tui.service.reading.summaries import RunSummary, in_full
from easytask_tui.store.archive import Archive, loaded_settings
from easytask_tui.store.reader import Reader


def _why_with_output(local: Local, target: str, now: Instant, which: Which) -> tuple[Why, dict[str, Any]]:
    found = engine_copy.explain(local, target, now, which)
    return found, why_record(found, partial(files_if_at_hand, local))


def _runs_on(reader: Reader, names: Sequence[str], day: date, now: Instant) -> dict[str, int | None]:
    """For each name, the run that an event for that date would mean."""
    engine = engine_copy.copy_of_engine(reader, now, {name.partition("/")[0] for name in names})
    return {name: engine.explain(name, Which(run_date=day)).steps[0].run_id for name in names}


def _as_usual(reader: Reader) -> Assumptions:
    return engine_copy.as_usual(reader)


class WholeRun(NamedTuple):
    run: RunSummary
    attempts: dict[int, list[Attempt]]  # by task run
    usual: dict[str, float]  # by full name


def _whole_run(reader: Reader, run_id: int) -> WholeRun | None:
    if (found := Archive(reader, loaded_settings(reader)).whole_run(run_id)) is None:
        return None
    run, attempts = found
    return WholeRun(in_full(run), attempts, reader.usual_durations([run.job.name])[0])


class EngineReads(ReadSet):
    as_usual = Read(_as_usual)
    why = Read(engine_copy.explain)
    why_with_output = Read(_why_with_output)
    runs_on = Read(_runs_on)
    whole_run = Read(_whole_run)
    handover = Read(handover.gather, is_long=True)

    estimate = Read(ahead.estimate, is_long=True)
    forecast = Read(ahead.forecast, is_long=True)
    upcoming = Read(ahead.upcoming, is_long=True)

    graph_of_members = Read(graphs.members)
    graph_of_groups = Read(graphs.groups)

    tasks = Read(definitions.tasks, is_long=True)
    groups = Read(definitions.groups, is_long=True)
    task = Read(definitions.task, is_long=True)
    group = Read(definitions.group, is_long=True)
    documents = Read(definitions.documents, is_long=True)
    needing_a_hand = Read(definitions.needing_a_hand, is_long=True)
    only_in_the_files = Read(definitions.only_in_the_files, is_long=True)
