"""Bringing a catalogue into force, and picking up where a stored board left off."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from easytask_tui.definitions.catalogue import Catalogue, Job
from easytask_tui.definitions.expression import names
from easytask_tui.definitions.names import Names
from easytask_tui.definitions.states import LIVE, State
from easytask_tui.engine import launching, lifecycle, triggering, upstream
from easytask_tui.engine.board import Board
from easytask_tui.engine.changes import Row
from easytask_tui.engine.jobs import JobState
from easytask_tui.engine.progress import Progress
from easytask_tui.engine.runs import Origin, Phase, Run
from easytask_tui.engine.timers import Due


@dataclass(frozen=True, slots=True)
class Snapshot:
    """What the store gives back."""

    jobs: list[JobState] = field(default_factory=list)
    runs: list[Run] = field(default_factory=list)  # the open ones, and those that rows show
    rows: list[Row] = field(default_factory=list)
    last_id: int = 0


def restore(board: Board, snapshot: Snapshot) -> None:
    board.last_id = snapshot.last_id
    board.jobs = {job.name: job for job in snapshot.jobs}
    for row in snapshot.rows:
        board.rows.setdefault(row.job, {})[row.name] = row
        if row.record.results:
            board.records[row.name] = row.record
    _index(board)
    recall(board, snapshot.runs)
    for run in snapshot.runs:
        job = board.job_of(run)
        if run.origin is Origin.ALONE:
            job.alone |= dict.fromkeys(run.tasks, run)
        elif run.phase is Phase.WORKING:
            job.working = run
            board.progress[run] = Progress(run)
        elif run.phase is Phase.WAITING:
            job.waiting.append(run)
        if run.phase is not Phase.CLOSED:
            board.unsettled[run] = None
    busy = (run.tasks[name] for run in snapshot.runs for name in run.busy)
    for task in sorted(busy, key=lambda task: (task.ready_at, task.id)):
        if task.state in LIVE:
            launching.occupy(board, task)
        elif task.retry_at is not None:
            board.timers.add(task.retry_at, Due.RETRY, task)
        else:
            board.slots.join(task)
    for job in board.jobs.values():
        triggering.arm(board, job)
        board.stale_rows[job] = None


def recall(board: Board, runs: Iterable[Run]) -> None:
    """Takes stored runs back into memory. One that is already there stays as it is."""
    by_day: dict[tuple[JobState, object], dict[int, Run]] = {}
    for run in runs:
        if run.origin is not Origin.ALONE:
            by_day.setdefault((board.job_of(run), run.run_date), {})[run.id] = run
    for (job, _), stored in by_day.items():
        run_date = next(iter(stored.values())).run_date
        known = stored | {run.id: run for run in job.history.get(run_date, ())}
        job.history[run_date] = [known[run_id] for run_id in sorted(known)]


def load(board: Board, catalogue: Catalogue) -> None:
    for job in board.jobs.values():
        if job.name not in catalogue.jobs and not job.removed:
            _remove(board, job)
    for place, definition in enumerate(catalogue.jobs.values()):
        _put(board, definition, place)
    _index(board)
    board.slots.look_again()
    for job in board.jobs.values():
        job.upstream_watch = None
        for run in list(job.waiting):
            upstream.pair_again(board, run)


def _put(board: Board, definition: Job, place: int) -> None:
    job = board.jobs.get(definition.name)
    if job is None:
        job = board.jobs[definition.name] = JobState(job=definition, since=board.now, cursor=board.now)
        job.removed = True
    old, was_off = job.job, job.removed or job.why_disabled()
    unchanged = not job.removed and old.version == definition.version and job.place == place
    job.job, job.place, job.removed = definition, place, False
    if (was_off and not unchanged) or old.schedule != definition.schedule:
        triggering.restart_schedule(board, job)
    elif not unchanged or old.source != definition.source:
        triggering.arm(board, job)
        board.touch_job(job)


def _remove(board: Board, job: JobState) -> None:
    job.removed, job.next_at = True, None
    for run in reversed(list(job.open_runs())):
        if run.started_at is None:
            lifecycle.abandon(board, run, State.SKIPPED, "removed from the definitions")
    board.touch_job(job)


def _index(board: Board) -> None:
    loaded = [job for job in board.jobs.values() if not job.removed]
    board.dependents = {}
    for job in loaded:
        for name in names(job.job.dependency):
            board.dependents.setdefault(name, []).append(job)
    # What has been removed and is still running can still be named, so that it can be terminated.
    entries = {task.full_name: None for task in board.live.values()}
    entries |= {task.run.job.name: None for task in board.live.values()}
    board.names = Names({**entries, **dict(_names_and_ids(job.job for job in loaded))}.items())


def _names_and_ids(jobs: Iterable[Job]) -> Iterable[tuple[str, str | None]]:
    for job in jobs:
        if job.kind == "group":
            yield job.name, job.id
        yield from ((task.full_name, task.tid) for task in job.tasks.values())
