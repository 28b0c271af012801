"""What an event acts on: each target, and the run that is shown for it and sent with it."""

import asyncio
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import closing
from datetime import date, datetime
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

from easytask_tui.config.settings import settings_from_store
from easytask_tui.config.validation.fields import validate
from easytask_tui.config.workspace import WorkspaceError
from easytask_tui.console.live import Live
from easytask_tui.console.operating.draft import Draft
from easytask_tui.console.shown import Shown, shown
from easytask_tui.definitions.fields.models import ScheduleFields
from easytask_tui.definitions.states import FINISHED
from easytask_tui.engine.model.events import OPTIONS, Verb, Which
from easytask_tui.engine.model.inputs import GOOD
from easytask_tui.engine.model.rows import Row
from easytask_tui.engine.model.runs import WITH_TURN, Origin
from easytask_tui.schedule.days import Days
from easytask_tui.store.past import Past, Result, RunHead
from easytask_tui.store.reader import Reader


class ResolvedTarget(NamedTuple):
    row: Row
    state: Shown | None  # in that run
    run_date: date | None
    words: str  # the run, in words
    run: RunHead | None = None  # the one whose id is sent
    has_several: bool = False  # runs that are running, which a terminate may be for


class Request(NamedTuple):
    names: Sequence[str]
    options: dict[str, Any]


def requests_for(draft: Draft, targets: Sequence[ResolvedTarget] = ()) -> list[Request]:
    """One for each run, since a request names only one."""
    runs = {target.row.name: target.run.id for target in targets if target.run}
    names: dict[int | None, list[str]] = defaultdict(list)
    for name in draft.names or [str(problem.id) for problem in draft.problems]:
        names[runs.get(name)].append(name)
    options = dict(draft.options)
    undated = {option: value for option, value in options.items() if option != "run_date"}
    return [
        Request(these, undated | {"run_id": run_id} if run_id else options)
        for run_id, these in (names or {None: []}).items()
    ]


async def resolve(live: Live, draft: Draft) -> list[ResolvedTarget]:
    """Targets that have left the grid are left out."""
    rows = [row for row in map(live.outline.row, draft.names) if row]
    if not rows:
        return []
    run_ids = {row.name: _run_id_of(live, draft, row) for row in rows}
    return await asyncio.to_thread(_resolve, live, draft, rows, run_ids)


def _run_id_of(live: Live, draft: Draft, row: Row) -> int | None:
    if draft.verb is Verb.FORCE_RUN_TASK and row.is_member and not draft.is_exact:
        # Its own row may show a run alone, and it is forced in the run that its group's row shows.
        return (live.outline.row(row.job) or row).run_id
    return draft.run_ids.get(row.name) or row.run_id


def _resolve(
    live: Live, draft: Draft, rows: Sequence[Row], run_ids: dict[str, int | None]
) -> list[ResolvedTarget]:
    days = _days(live, {row.job for row in rows})
    if "run_id" not in OPTIONS[draft.verb] or _many_runs(draft):
        run_ids = {}
    elif draft.run_date:
        run_ids = _chosen_by_the_engine(live, rows, draft.run_date)
    past = Past(live.reader)
    runs = _read_runs(past, run_ids)
    targets = []
    for row in rows:
        run, result = runs.get(row.name, (None, None))
        has_several = draft.verb is Verb.TERMINATE_TASK and _has_several_running(live.reader, row)
        if words := _many_runs(draft):
            targets.append(ResolvedTarget(row, None, None, words, has_several=True))
            continue
        if run is None and draft.is_exact and not draft.run_date:
            raise WorkspaceError("That run is no longer kept.")
        state = shown(result) if result else None if run or draft.run_date else shown(row)
        day = draft.run_date or days[row.job].date_of(live.clock.now())
        if run and not has_several and _ends_a_backfill(past, draft, row, run):
            targets.append(ResolvedTarget(row, None, day, "the rest of its backfill"))
        elif run and _sends_the_id(draft, row, run, day):
            words = _with_a_run(draft, row, run, run_name(run, days[row.job].zone, live.clock.zone))
            targets.append(ResolvedTarget(row, state, run.run_date, words, run, has_several))
        else:
            targets.append(ResolvedTarget(row, state, day, _without_a_run(draft, row, day)))
    return targets


def _many_runs(draft: Draft) -> str | None:
    """In words, if the draft is for many."""
    if draft.is_a_rerun_of_dates:
        return "every run from " + " to ".join(filter(None, map(draft.options.get, ("from", "to"))))
    return "every open run" if "all_runs" in draft.options else None


def _has_several_running(reader: Reader, row: Row) -> bool:
    return len(reader.ids_of_runs(row.job, WITH_TURN)) > 1


def _chosen_by_the_engine(live: Live, rows: Sequence[Row], day: date) -> dict[str, int | None]:
    from easytask_tui.service import engine_copy  # the first rows need no engine

    with closing(Reader(live.workspace.database)) as reader:
        engine = engine_copy.copy_of_engine(reader, live.clock.now(), {row.job for row in rows})
        return {row.name: engine.explain(row.name, Which(run_date=day)).steps[0].run_id for row in rows}


def _read_runs(past: Past, run_ids: dict[str, int | None]) -> dict[str, tuple[RunHead, Result | None]]:
    """For each name, its run and its own result there."""
    names: dict[RunHead, list[str]] = defaultdict(list)
    for name, run_id in run_ids.items():
        if run_id and (run := past.head(run_id)):
            names[run].append(name)
    found: dict[str, tuple[RunHead, Result | None]] = {}
    for run, these in names.items():
        results = past.results([run], these)
        for name in these:
            found[name] = run, results.get((run.id, name), run.result if name == run.job else None)
    return found


def _days(live: Live, jobs: Iterable[str]) -> dict[str, Days]:
    """A job with a time zone or a day of its own may be on another date than the console."""
    settings, days = settings_from_store(live.reader.scheduler().settings), {}
    for job in jobs:
        definition = live.reader.definition(job)
        written = definition.document if definition else {}
        own, _ = validate(
            ScheduleFields, {key: written[key] for key in ("timezone", "day_starts") if key in written}
        )
        zone = ZoneInfo(own["timezone"]) if "timezone" in own else settings.zone
        days[job] = Days(zone, own.get("day_starts", settings.day_starts))
    return days


def _ends_a_backfill(past: Past, draft: Draft, row: Row, run: RunHead) -> bool:
    """Terminating a job's row stops its whole backfill, for as long as the row shows one."""
    if draft.verb is not Verb.TERMINATE_TASK or draft.is_exact or draft.run_date or row.is_member:
        return False
    now = past.head(row.run_id) if run.origin is Origin.BACKFILL and row.run_id else None
    return now is not None and now.origin is Origin.BACKFILL


def _sends_the_id(draft: Draft, row: Row, run: RunHead, today: date) -> bool:
    """False where the event is for a day, or for a run to come."""
    is_exact = draft.is_exact and not draft.run_date
    is_last_nights = run.run_date < today and run.result.state in GOOD and not run.result.stale
    match draft.verb:
        case Verb.FREEZE_TASK | Verb.UNFREEZE_TASK:
            return is_exact
        case Verb.FORCE_RUN_TASK | Verb.BYPASS_TASK if is_last_nights and not is_exact:
            return False
        case Verb.RERUN_TASK if "stale" in draft.options:
            return is_exact
        case Verb.FORCE_RUN_TASK if row.is_member:
            return is_exact or not ("alone" in draft.options or run.origin is Origin.ALONE)
        case Verb.FORCE_RUN_TASK:
            return is_exact or run.result.state not in FINISHED
        case Verb.BYPASS_TASK:
            return draft.bypass_choice is None
    return True


def run_name(run: RunHead, zone: ZoneInfo, console_zone: ZoneInfo) -> str:
    """In the job's own zone, as the scheduler's answers and `--at` have it."""
    at = datetime.fromtimestamp(run.scheduled_at, zone)
    time = f"{at:%X}".removesuffix(":00")
    is_elsewhere = at.utcoffset() != at.astimezone(console_zone).utcoffset()
    return f"run of {run.run_date} {time}" + (f" {at:%Z}" if is_elsewhere else "")


def _with_a_run(draft: Draft, row: Row, run: RunHead, name: str) -> str:
    if draft.verb is not Verb.FORCE_RUN_TASK:
        return name
    if row.is_member:
        return f"alone, for the {name}" if "alone" in draft.options else f"in the {name}"
    return f"again, the {name}" if run.result.state in FINISHED and run.result.started_at else name


def _without_a_run(draft: Draft, row: Row, day: date) -> str:
    match draft.verb:
        case Verb.FREEZE_TASK | Verb.UNFREEZE_TASK:
            return f"on {day}"
        case Verb.RERUN_TASK if "stale" in draft.options:
            return "every stale run"
        case Verb.BACKFILL:
            return f"dates up to {day}"
        case Verb.FORCE_RUN_TASK:
            return f"alone, for {day}" if row.is_member else f"new run for {day}"
        case Verb.BYPASS_TASK:
            return {"always": "every run", "undo": "future runs"}.get(draft.bypass_choice or "", "next run")
    return f"no run on {day}" if "run_id" in OPTIONS[draft.verb] else f"from {day}"
