"""`on_file` and `on_output`: asking hosts for listings. Each is whole, so one that is lost costs nothing."""

from dataclasses import replace
from datetime import UTC, datetime
from hashlib import sha256

from easytask_tui.definitions.catalogue import CommandWait, FileWait, Task
from easytask_tui.definitions.dating import RunTime, task_on
from easytask_tui.engine.model.attempts import Ended, Ending, Launch, Report, Stop, Unheard
from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.causes import CannotWatch
from easytask_tui.engine.model.files import Baseline, Listing, Watch
from easytask_tui.engine.model.jobs import JobState
from easytask_tui.engine.model.problems import ProblemKind
from easytask_tui.engine.model.runs import Run
from easytask_tui.engine.model.timers import Due
from easytask_tui.engine.rules import arrivals, file_listings, line_listings, problems

_LONGEST_LOOK = 3600  # after which it is asked for again, with the profile as it is then
_LONGEST_COMMAND = 600
_PAUSE_AFTER_A_FAULT = 10
_UNREACHABLE, _OLDER = "its host is unreachable", "its worker is of an older version; upgrade it"
_ITS_FILE = FileWait("${E:EASYTASK_FILE}", is_path=True)


def load(board: Board, job: JobState, old: Task | None) -> None:
    """For a job that has been defined, redefined or removed. `old` is the trigger that was in force."""
    new = None if job.removed else job.definition.watcher
    if new is None and job.watch is None:
        return
    if new is None or old is None or new._replace(source=old.source) != old:
        stop_looking(board, job)
    if job.watch and (new is None or (old and type(old.wait_for) is not type(new.wait_for))):
        for name in list(job.watch.known):
            arrivals.set_known(board, job, name, None)
        _set_fault(board, job, None)
        job.watch = job.baseline = None
    if new:
        if job.baseline is None or job.baseline.place != _place_of(new):
            job.baseline = Baseline(
                board.now, _place_of(new), scope=job.baseline.scope if job.baseline else None
            )
        job.watch = job.watch or Watch()
        board.to_look[job] = None
    board.touch_job(job)


def _place_of(trigger: Task) -> str:
    """A command has none: whatever it is changed to, a line that is not known is new."""
    if not isinstance(trigger.wait_for, FileWait):
        return ""
    where = trigger.wait_for.pattern, trigger.cwd, trigger.run_on_host, sorted(trigger.env.items())
    return sha256(repr(where).encode()).hexdigest()[:12]


def look_afresh(board: Board, *, has_new_settings: bool) -> None:
    """For a refresh. The settings or a profile may have changed what a trigger watches, though its job is the same."""
    for job in board.jobs.values():
        trigger = job.definition.watcher
        if job.watch and trigger and _may_have_moved(trigger, has_new_settings=has_new_settings):
            stop_looking(board, job)
            board.to_look[job] = None


def _may_have_moved(trigger: Task, *, has_new_settings: bool) -> bool:
    if not isinstance(trigger.wait_for, FileWait):  # each try of a command starts afresh anyway
        return False
    texts = (trigger.wait_for.pattern, trigger.cwd or "")
    return has_new_settings or any("${E:" in text or "~" in text for text in texts)


def switch_off(board: Board, job: JobState) -> None:
    """Its queued runs are about to be cancelled. Their files fire again once it is enabled."""
    stop_looking(board, job)
    _set_fault(board, job, None)
    cancelled = {run.id for run in job.open_runs() if run.started_at is None}
    for name, known in list(job.watch.known.items()) if job.watch else ():
        if known.run_id in cancelled:  # it will look as if it was taken away and put back
            arrivals.set_known(board, job, name, known._replace(changed=0, gone_at=board.now))


def switch_on(board: Board, job: JobState) -> None:
    if job.baseline and job.baseline.passed_over is None:
        job.baseline = replace(job.baseline, at=board.now)
    board.to_look[job] = None


def write_off(board: Board, job: JobState) -> None:
    if job.baseline:
        job.baseline = Baseline(board.now, job.baseline.place, by_restore=True)
        board.touch_job(job)


def stop_looking(board: Board, job: JobState) -> None:
    if job.watch:
        if job.watch.key:
            del board.looks[job.watch.key]
            board.changes.looks.append(Stop(job.watch.key))
        job.watch.key, job.watch.digest, job.watch.asked_at = None, "", None
        job.watch.next_at = 0


def start_looks(board: Board) -> None:
    wanted, board.to_look = board.to_look, {}
    for each in wanted if board.looks_at_files else ():
        if isinstance(each, Run):
            _look_at_its_file(board, each)
        elif (watch := each.watch) and not (watch.key or each.why_disabled()) and board.policy.only is None:
            _ask_for_a_listing(board, each, watch)


def _ask_for_a_listing(board: Board, job: JobState, watch: Watch) -> None:
    trigger = job.definition.watcher
    assert trigger
    match trigger.wait_for:
        case FileWait() as wait:
            look = trigger._replace(
                wait_for=replace(wait, differs_from=watch.digest), max_run_time=_LONGEST_LOOK
            )
        case CommandWait(cmd, every) if not 0 < watch.next_at - board.now <= every:
            look = trigger._replace(cmd=cmd, wait_for=None, max_run_time=max(every, _LONGEST_COMMAND))
            look = task_on(
                look, RunTime(board.today(job), board.now, board.now, job.definition), job.definition
            )
        case _:
            return
    watch.asked_at = watch.asked_at or board.now
    watch.key = _launch(board, job, look)


def _look_at_its_file(board: Board, run: Run) -> None:
    trigger = board.job_of(run).definition.watcher or run.job.watcher
    if not run.is_open or run.progress.file_is_there or run.progress.look:
        return
    if trigger and run.file:
        run.progress.look = _launch(
            board, run, trigger._replace(wait_for=_ITS_FILE, max_run_time=_LONGEST_LOOK), run.file.path
        )
    else:
        file_listings.let_start(board, run)


def _launch(board: Board, owner: JobState | Run, look: Task, file: str | None = None) -> str:
    board.looks_made += 1
    day, job = datetime.fromtimestamp(board.now, UTC).date(), board.jobs[look.name].definition
    key = f"{day}/0.{board.looks_made}.{int(board.now * 1000):x}"
    board.looks[key] = owner
    launch = Launch(
        key=key,
        task=look,
        queue=None if board.policy.is_here(look.run_on_host) else look.run_on_host,
        run_id=0,
        number=1,
        run_date=job.days.date_of(board.now),
        scheduled=job.days.local(board.now),
        file=file,
        variables=job.default_params if look.cmd else {},
        lists_lines=bool(look.cmd),
    )
    board.changes.looks.append(launch)
    return key


def apply_report(board: Board, report: Report) -> None:
    if not isinstance(report, Ended) and not (isinstance(report, Unheard) and report.since is not None):
        return None
    owner = board.looks.pop(report.key)
    job = board.job_of(owner) if isinstance(owner, Run) else owner
    board.changes.looks.append(Stop(report.key))
    if isinstance(owner, Run):
        owner.progress.look = None
    elif job.watch:
        job.watch.key = None
        if job.definition.listing_command:
            return _end_command(board, job, report)
    return _end_look(board, owner, job, report)


def _end_command(board: Board, job: JobState, report: Ended | Unheard) -> None:
    watch, command = job.watch, job.definition.listing_command
    assert watch and command
    if isinstance(report, Ended) and report.how is Ending.EXITED and "lines" in report.values:
        _set_fault(board, job, None)
        line_listings.take(board, job, list(filter(None, report.values["lines"].split("\n"))))
    else:
        _set_fault(board, job, _fault_of_a_command(report))
    watch.asked_at, watch.next_at = None, board.now + command.every
    board.timers.add(watch.next_at, Due.LOOK, job)


def _fault_of_a_command(report: Ended | Unheard) -> str:
    if isinstance(report, Unheard):
        return _UNREACHABLE
    if report.how is Ending.EXITED and report.exit_code:
        return f"exit {report.exit_code}" + (report.detail and f": {report.detail}")
    return report.detail or (_OLDER if report.how is Ending.EXITED else report.how.value)


def _end_look(board: Board, owner: JobState | Run, job: JobState, report: Ended | Unheard) -> None:
    listing = Listing.of(report) if isinstance(report, Ended) else None
    if listing and isinstance(owner, Run):
        _set_fault(board, job, None)
        file_listings.judge_its_file(board, owner, next(iter(listing.files), None))
    elif listing:
        _set_fault(board, job, None)
        file_listings.take(board, job, listing)
        board.to_look[job] = None
    elif isinstance(report, Ended) and report.how is Ending.TIMED_OUT:
        if job.watch and owner is job:
            job.watch.asked_at = None
        board.to_look[owner] = None
    else:
        if fault := _fault_in(report):
            _set_fault(board, job, fault)
        if job.watch:
            job.watch.digest = ""  # so that the next look answers at once, and shows that all is well
        pause = _PAUSE_AFTER_A_FAULT if fault else 1
        board.timers.add(board.now + pause, Due.LOOK, owner.id if isinstance(owner, Run) else owner)


def _fault_in(report: Ended | Unheard) -> str | None:
    if isinstance(report, Unheard):
        return _UNREACHABLE
    if report.how in (Ending.STOPPED, Ending.LOST):
        return None
    return report.detail if report.how is not Ending.EXITED else _OLDER


def _set_fault(board: Board, job: JobState, detail: str | None) -> None:
    if job.watch:
        fault = CannotWatch(detail, bool(job.definition.listing_command)) if detail else None
        problems.set_condition(board, ProblemKind.UNREACHABLE, job.name, fault)
        if job.watch.fault != fault:
            job.watch.fault = fault
            board.touch_job(job)
