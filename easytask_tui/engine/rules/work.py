"""What a run is for: a trigger, a file or the upstream work that it follows, with some parameter values.

That is its *piece of work*. Several runs may be for one piece: `Run.work` is the id of the first, and the newest
counts. A follower's run also has a *root*, the run at the top of its chain of openers, whose time and values it shares.

Say the 02:00 trigger of `load` opens run 7, which fails, and an operator forces run 9. Both have `work` 7, and now 9
counts. The run of a follower that 9 opens has 9 as its root. A force with `-p region=eu` would be another piece.

Nothing here changes the board.
"""

from collections.abc import Iterator, Mapping
from datetime import date
from functools import lru_cache

from easytask_tui.config.placeholders import filled_so_far, is_of_the_time, name_facts
from easytask_tui.definitions.catalogue import Job
from easytask_tui.definitions.dating import RunTime, placeholders_of, text_on
from easytask_tui.engine.model.attempts import LINE
from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.files import RunFile
from easytask_tui.engine.model.graphs import reachable
from easytask_tui.engine.model.history import RunSearch
from easytask_tui.engine.model.inputs import Need
from easytask_tui.engine.model.jobs import JobState
from easytask_tui.engine.model.runs import RECORDS, Origin, Run, TaskRun
from easytask_tui.schedule.days import JUST, Instant

_DELIVERIES_SEARCHED = 5


def root_of(board: Board, run: Run) -> Run:
    """The run itself or, for a follower's, the one at the top of its chain of openers."""
    return board.history.get(run.root_id) or run


def file_of(board: Board, run: Run) -> RunFile | None:
    """Its own, or that of the run that it follows."""
    return (board.history.get(run.delivery_id) or run).file


def variables_of_its_file(board: Board, run: Run) -> dict[str, str]:
    file = file_of(board, run)
    return {LINE if file.is_line else "EASYTASK_FILE": file.path} if file else {}


def with_what_it_follows(board: Board, job: JobState) -> list[JobState]:
    return reachable(
        [job], lambda each: [board.jobs[name] for name in each.definition.needed if each.is_follower]
    )


def time_of(board: Board, run: Run) -> RunTime:
    """A called run, and one with no schedule of its own, goes by the triggers of a job further up."""
    if run.caller and (caller := board.history.get(run.caller.run_id)):
        return time_of(board, caller)
    if run.job.schedule or not (run.root_id or run.job.is_follower):
        return run.time
    above = (each.definition for each in with_what_it_follows(board, board.job_of(root_of(board, run))))
    return run.time._replace(triggered=next((job for job in above if job.schedule), run.job))


def shown_text(board: Board, task: TaskRun, text: str, facts: Mapping[str, str] = {}) -> str:
    """With all filled in that the scheduler knows."""
    run, definition = task.run, board.definition_of(task)
    dated = text_on(text, time_of(board, run), board.job_of(run).definition, definition)
    return filled_so_far(dated, {**name_facts(definition.name, definition.tid), **facts})


def run_for_trigger(board: Board, job: str, at: Instant) -> Run | None:
    return board.history.last(RunSearch(job, due=(at, at), with_custom_params=False))


def run_on(board: Board, job: JobState, day: date) -> Run | None:
    """The run that an operator means by a date: the one that is running, else the last with work to do."""
    if running := [run for run in job.working if run.run_date == day]:
        return max(running, key=lambda run: run.order)
    search = RunSearch(job.name, dates=(day, day))
    return board.history.last(search._replace(without=RECORDS)) or board.history.last(search)


def current_run(board: Board, job: JobState, *, means_today: bool = False) -> Run | None:
    """The one that is open, bad, stale or today's. Unless today is meant, also last night's if it ended today."""
    run, today = job.current, board.today(job)
    if means_today and run and run.lane:  # a backfill that has turns of its own
        run = next(iter(job.working_in(None)), job.latest)
        if run and run.lane and run.run_date < today:
            run = None
    if run is None or run.needs_attention or run.members.busy or run.run_date >= today:
        return run
    has_ended_today = job.definition.days.date_of(run.finished_at or 0) == today
    if has_ended_today and not means_today and _is_for_the_latest_trigger(board, run):
        return run
    return None


def _is_for_the_latest_trigger(board: Board, run: Run) -> bool:
    root = root_of(board, run)
    if root.job.schedule is None:
        return root.job.days.date_of(root.due_at) == root.job.days.date_of(root.scheduled_at)
    last = root.job.schedule.last_until(root.opened_at)
    return last is None or last.at <= root.due_at


def trigger_ahead_of(board: Board, run: Run) -> Instant | None:
    """The first trigger of the run's date, if the run was forced before that. It does not do that trigger's work."""
    schedule = board.job_of(run).definition.schedule
    if schedule is None or run.has_custom_params or run.origin not in (Origin.FORCED, Origin.MADE_UP):
        return None
    first_of_its_work = board.history.get(run.work) or run
    if first_of_its_work.origin is not Origin.FORCED:
        return None
    first = schedule.next_after(run.job.days.start_of(run.run_date) - JUST)
    if first and first.run_date == run.run_date and run.due_at < first.at:
        return first.at
    return None


def values_behind(board: Board, run: Run) -> Mapping[str, str]:
    """Its parameters, and any custom ones of the run that it follows, which it need not declare."""
    if run.has_custom_params:
        return root_of(board, run).params | run.params
    return run.params


def has_the_values_of(board: Board, run: Run, other: Run) -> bool:
    """A run with custom values serves only another that has some of them too, and no different ones."""
    own = values_behind(board, run) if run.has_custom_params and not run.caller else {}
    wanted = values_behind(board, other)
    shared = own.keys() & wanted.keys()
    return bool(shared) and all(own[name] == wanted[name] for name in shared)


def disagree(board: Board, one: Run, other: Run) -> bool:
    """Whether the two are for different values. Defaults that differ are no disagreement."""
    others = values_behind(board, other)
    if all(others.get(name, value) == value for name, value in values_behind(board, one).items()):
        return False
    return _has_chosen_values(board, one) or _has_chosen_values(board, other)


def _has_chosen_values(board: Board, run: Run) -> bool:
    declared = root_of(board, run).job.params.values()
    return run.has_custom_params or any(each.default is None for each in declared)


def can_do_the_work_of(board: Board, run: Run, other: Run) -> bool:
    """Whether nothing tells two runs of a job apart, so that one of them is enough."""
    has_the_same_values = run.params == other.params and run.has_custom_params == other.has_custom_params
    if run.run_date != other.run_date or not has_the_same_values:
        return False
    if root_of(board, run).file or root_of(board, other).file:
        return False

    def opened_by(job: JobState) -> Iterator[JobState]:
        yield from (each for each in board.dependents.get(job.name, ()) if each.is_follower)
        yield from filter(None, map(board.jobs.get, job.definition.calls))

    for job in (each.definition for each in reachable([board.job_of(run)], opened_by)):
        for text in _times_in(job):
            own, others = (text_on(text, time_of(board, each), job, None) for each in (run, other))
            if own != others:
                return False
    return True


@lru_cache(maxsize=64)
def _times_in(job: Job) -> frozenset[str]:
    found = (each for task in job.tasks.values() for each in placeholders_of(task))
    return frozenset(f"${{{each}}}" for each in found if is_of_the_time(each))


def earliest_start(run: Run) -> Instant:
    """Of the task runs whose results it has, or is making."""
    return min((task.started_at for task in run.task_runs() if task.started_at and task.is_listed), default=0)


def later_delivery(board: Board, run: Run) -> Run | None:
    """The run of a file that has since taken the place of this run's, under the same name."""
    if run.file is None or run.file.version is None:  # then whatever is there will do
        return None
    search = RunSearch(run.job.name, file=run.file.path, without=RECORDS, with_custom_params=False, after=run)
    later = board.history.find(search, newest_first=True, limit=_DELIVERIES_SEARCHED)
    return next(
        (each for each in later if each.file and each.file.version not in (None, run.file.version)), None
    )


def leading_to(board: Board, run: Run) -> list[Run]:
    """The run and all that led to it, the nearest first."""
    return reachable([run], lambda each: _runs_before(board, each))


def _runs_before(board: Board, run: Run) -> Iterator[Run]:
    """Not its job's earlier runs under `depends_on_past`, or whoever reran one would have asked for all later ones."""
    inputs = [*run.inputs, *(each for task in run.tasks.values() for each in task.inputs)]
    ids = [
        *(link.run_id for link in run.links.values()),
        *(each.run_id for each in inputs if each.need in (Need.JOB, Need.SENSOR)),
        *(step.call.run_id for step in run.members.calling.values() if step.call),
        run.caller.run_id if run.caller else None,
    ]
    for found in filter(None, map(board.history.get, dict.fromkeys(ids))):
        yield from (found, board.history.newest_of(found))
