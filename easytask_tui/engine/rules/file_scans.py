"""`on_file` and `on_output`: asking hosts for listings. Each is whole, so one that is lost costs nothing.

A *scan* is launched as an attempt is, and reported on in the same way, but belongs to no task run. There are three:

    of a trigger's files    ends as soon as its listing differs from the last, and is then launched again
    of a trigger's lines    runs the `on_output` command once, and is launched again after its `every`
    of a run's file         finds whether that is still there, just before the run starts

`file_listings` and `line_listings` say what a listing means.
"""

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

_LONGEST_SCAN = 3600  # after which it is asked for again, with the profile as it is then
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
        stop_scan(board, job)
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
        board.to_scan[job] = None
    board.touch_job(job)


def _place_of(trigger: Task) -> str:
    """A digest of where it looks for files. A command has none: after any change, a line that is not known is new."""
    if not isinstance(trigger.wait_for, FileWait):
        return ""
    where = trigger.wait_for.pattern, trigger.cwd, trigger.run_on_host, sorted(trigger.env.items())
    return sha256(repr(where).encode()).hexdigest()[:12]


def restart_scans(board: Board, *, has_new_settings: bool) -> None:
    """For a refresh. The settings or a profile may have changed what a trigger watches, though its job is the same."""
    for job in board.jobs.values():
        trigger = job.definition.watcher
        if job.watch and trigger and _may_have_moved(trigger, has_new_settings=has_new_settings):
            stop_scan(board, job)
            board.to_scan[job] = None


def _may_have_moved(trigger: Task, *, has_new_settings: bool) -> bool:
    if not isinstance(trigger.wait_for, FileWait):  # each try of a command starts afresh anyway
        return False
    texts = (trigger.wait_for.pattern, trigger.cwd or "")
    return has_new_settings or any("${E:" in text or "~" in text for text in texts)


def switch_off(board: Board, job: JobState) -> None:
    """Its queued runs are about to be cancelled. Their files fire again once it is enabled."""
    stop_scan(board, job)
    _set_fault(board, job, None)
    cancelled = {run.id for run in job.open_runs() if run.started_at is None}
    if job.watch is None:
        return
    for name, known in list(job.watch.known.items()):
        if known.run_id in cancelled:  # it will look as if it was taken away and put back
            arrivals.set_known(board, job, name, known._replace(changed=0, gone_at=board.now))


def switch_on(board: Board, job: JobState) -> None:
    if job.baseline and job.baseline.passed_over is None:
        job.baseline = replace(job.baseline, at=board.now)
    board.to_scan[job] = None


def write_off(board: Board, job: JobState) -> None:
    if job.baseline:
        job.baseline = Baseline(board.now, job.baseline.place, by_restore=True)
        board.touch_job(job)


def stop_scan(board: Board, job: JobState) -> None:
    if job.watch:
        if job.watch.key:
            del board.scans[job.watch.key]
            board.changes.scans.append(Stop(job.watch.key))
        job.watch.key, job.watch.digest, job.watch.asked_at = None, "", None
        job.watch.next_at = 0


def start_scans(board: Board) -> None:
    wanted, board.to_scan = board.to_scan, {}
    if not board.scans_files:
        return
    for each in wanted:
        if isinstance(each, Run):
            _scan_its_file(board, each)
        elif (watch := each.watch) and not (watch.key or each.why_disabled()) and board.policy.only is None:
            _ask_for_a_listing(board, each, watch)


def _ask_for_a_listing(board: Board, job: JobState, watch: Watch) -> None:
    trigger = job.definition.watcher
    assert trigger
    match trigger.wait_for:
        case FileWait() as wait:
            scan = trigger._replace(
                wait_for=replace(wait, differs_from=watch.digest), max_run_time=_LONGEST_SCAN
            )
        case CommandWait(cmd, every) if not 0 < watch.next_at - board.now <= every:
            scan = trigger._replace(cmd=cmd, wait_for=None, max_run_time=max(every, _LONGEST_COMMAND))
            scan = task_on(
                scan, RunTime(board.today(job), board.now, board.now, job.definition), job.definition
            )
        case _:
            return
    watch.asked_at = watch.asked_at or board.now
    watch.key = _launch(board, job, scan)


def _scan_its_file(board: Board, run: Run) -> None:
    trigger = board.job_of(run).definition.watcher or run.job.watcher
    if not run.is_open or run.progress.file_is_there or run.progress.scan_key:
        return
    if trigger and run.file:
        run.progress.scan_key = _launch(
            board, run, trigger._replace(wait_for=_ITS_FILE, max_run_time=_LONGEST_SCAN), run.file.path
        )
    else:
        file_listings.let_start(board, run)


def _launch(board: Board, owner: JobState | Run, scan: Task, file: str | None = None) -> str:
    board.scans_made += 1
    day, job = datetime.fromtimestamp(board.now, UTC).date(), board.jobs[scan.name].definition
    key = f"{day}/0.{board.scans_made}.{int(board.now * 1000):x}"
    board.scans[key] = owner
    launch = Launch(
        key=key,
        task=scan,
        queue=None if board.policy.is_here(scan.run_on_host) else scan.run_on_host,
        run_id=0,
        number=1,
        run_date=job.days.date_of(board.now),
        scheduled=job.days.local(board.now),
        file=file,
        variables=job.default_params if scan.cmd else {},
        lists_lines=bool(scan.cmd),
    )
    board.changes.scans.append(launch)
    return key


def apply_report(board: Board, report: Report) -> None:
    if not isinstance(report, Ended | Unheard):
        return None
    if isinstance(report, Unheard) and report.since is None:  # its host is back
        return None
    owner = board.scans.pop(report.key)
    job = board.job_of(owner) if isinstance(owner, Run) else owner
    board.changes.scans.append(Stop(report.key))
    if isinstance(owner, Run):
        owner.progress.scan_key = None
    elif job.watch:
        job.watch.key = None
        if job.definition.listing_command:
            return _end_command(board, job, report)
    return _end_scan(board, owner, job, report)


def _end_command(board: Board, job: JobState, report: Ended | Unheard) -> None:
    watch, command = job.watch, job.definition.listing_command
    assert watch and command
    if isinstance(report, Ended) and report.how is Ending.EXITED and "lines" in report.values:
        _set_fault(board, job, None)
        line_listings.take(board, job, list(filter(None, report.values["lines"].split("\n"))))
    else:
        _set_fault(board, job, _fault_of_a_command(report))
    watch.asked_at, watch.next_at = None, board.now + command.every
    board.timers.add(watch.next_at, Due.SCAN, job)


def _fault_of_a_command(report: Ended | Unheard) -> str:
    if isinstance(report, Unheard):
        return _UNREACHABLE
    if report.how is Ending.EXITED and report.exit_code:
        return f"exit {report.exit_code}" + (f": {report.detail}" if report.detail else "")
    return report.detail or (_OLDER if report.how is Ending.EXITED else report.how.value)


def _end_scan(board: Board, owner: JobState | Run, job: JobState, report: Ended | Unheard) -> None:
    listing = Listing.of(report) if isinstance(report, Ended) else None
    if listing and isinstance(owner, Run):
        _set_fault(board, job, None)
        file_listings.judge_its_file(board, owner, next(iter(listing.files), None))
    elif listing:
        _set_fault(board, job, None)
        file_listings.take(board, job, listing)
        board.to_scan[job] = None
    elif isinstance(report, Ended) and report.how is Ending.TIMED_OUT:
        if job.watch and owner is job:
            job.watch.asked_at = None
        board.to_scan[owner] = None
    else:
        if fault := _fault_in(report):
            _set_fault(board, job, fault)
        if job.watch:
            job.watch.digest = ""  # so that the next scan answers at once, and shows that all is well
        pause = _PAUSE_AFTER_A_FAULT if fault else 1
        board.timers.add(board.now + pause, Due.SCAN, owner.id if isinstance(owner, Run) else owner)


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
