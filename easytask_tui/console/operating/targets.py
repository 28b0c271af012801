"""What an event acts on: each target, and the run that is shown for it and sent with it."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date, datetime
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

from easytask_tui.config.workspace import WorkspaceError
from easytask_tui.console.live import Live
from easytask_tui.console.operating.draft import EventDraft
from easytask_tui.console.shown import Shown, shown
from easytask_tui.definitions.states import FINISHED
from easytask_tui.engine.model.events import OPTIONS, Verb
from easytask_tui.engine.model.inputs import GOOD
from easytask_tui.engine.model.rows import Row
from easytask_tui.engine.model.runs import Origin
from easytask_tui.schedule.days import Days
from easytask_tui.service.reading.reads import Reads
from easytask_tui.service.threads import abandonable
from easytask_tui.store.past import RunHead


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


def requests_for(draft: EventDraft, targets: Sequence[ResolvedTarget] = ()) -> list[Request]:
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


async def resolve(live: Live, draft: EventDraft) -> list[ResolvedTarget]:
    """Targets that have left the grid are left out."""
    rows = [row for row in map(live.outline.row, draft.names) if row]
    if not rows:
        return []
    run_ids = {row.name: _run_id_of(live, draft, row) for row in rows}
    return await abandonable(lambda: _resolve(live, draft, rows, run_ids))


def _run_id_of(live: Live, draft: EventDraft, row: Row) -> int | None:
    if draft.verb is Verb.FORCE_RUN_TASK and row.is_member and not draft.is_exact:
        # Its own row may show a run alone, and it is forced in the run that its group's row shows.
        return (live.outline.row(row.job) or row).run_id
    return draft.run_ids.get(row.name) or row.run_id


def _resolve(
    live: Live, draft: EventDraft, rows: Sequence[Row], run_ids: dict[str, int | None]
) -> list[ResolvedTarget]:
    reads = live.reads
    # A job with a time zone or a day of its own may be on another date than the console.
    days = {job: Days(*its) for job, its in reads.days_of(list({row.job for row in rows})).items()}
    if "run_id" not in OPTIONS[draft.verb] or _many_runs(draft):
        run_ids = {}
    elif draft.run_date:
        run_ids = reads.engine.runs_on([row.name for row in rows], draft.run_date, live.clock.now())
    runs = reads.in_runs({name: run_id for name, run_id in run_ids.items() if run_id})
    with_several = reads.jobs_with_several_running() if draft.verb is Verb.TERMINATE_TASK else set()
    targets = []
    for row in rows:
        run, result = runs.get(row.name, (None, None))
        has_several = row.job in with_several
        if words := _many_runs(draft):
            targets.append(ResolvedTarget(row, None, None, words, has_several=True))
            continue
        if run is None and draft.is_exact and not draft.run_date:
            raise WorkspaceError("That run is no longer kept.")
        state: Shown | None = None
        if result:
            state = shown(result)
        elif not (run or draft.run_date):
            state = shown(row)
        day = draft.run_date or days[row.job].date_of(live.clock.now())
        if run and not has_several and _ends_a_backfill(reads, draft, row, run):
            targets.append(ResolvedTarget(row, None, day, "the rest of its backfill"))
        elif run and _sends_the_id(draft, row, run, day):
            words = _with_a_run(draft, row, run, run_name(run, days[row.job].zone, live.clock.zone))
            targets.append(ResolvedTarget(row, state, run.run_date, words, run, has_several))
        else:
            targets.append(ResolvedTarget(row, state, day, _without_a_run(draft, row, day)))
    return targets


def _many_runs(draft: EventDraft) -> str | None:
    """In words, if the draft is for many."""
    if draft.is_a_rerun_of_dates:
        return "every run from " + " to ".join(filter(None, map(draft.options.get, ("from", "to"))))
    return "every open run" if "all_runs" in draft.options else None


def _ends_a_backfill(reads: Reads, draft: EventDraft, row: Row, run: RunHead) -> bool:
    """Terminating a job's row stops its whole backfill, for as long as the row shows one."""
    if draft.verb is not Verb.TERMINATE_TASK or draft.is_exact or draft.run_date or row.is_member:
        return False
    now = reads.head(row.run_id) if run.origin is Origin.BACKFILL and row.run_id else None
    return now is not None and now.origin is Origin.BACKFILL


def _sends_the_id(draft: EventDraft, row: Row, run: RunHead, today: date) -> bool:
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


def _with_a_run(draft: EventDraft, row: Row, run: RunHead, name: str) -> str:
    if draft.verb is not Verb.FORCE_RUN_TASK:
        return name
    if row.is_member:
        return f"alone, for the {name}" if "alone" in draft.options else f"in the {name}"
    return f"again, the {name}" if run.result.state in FINISHED and run.result.started_at else name


def _without_a_run(draft: EventDraft, row: Row, day: date) -> str:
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
