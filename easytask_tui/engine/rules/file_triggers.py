"""`on_file`: asking hosts for listings, and opening one run for each file that is new in them.

A file becomes known in the commit that opens its run. Listings are whole, so one that is lost costs nothing.
"""

import posixpath
from dataclasses import replace
from datetime import UTC, datetime
from hashlib import sha256

from easytask_tui.config import file_syntax
from easytask_tui.definitions.catalogue import FileWait, Task
from easytask_tui.engine.model.attempts import Ended, Ending, Launch, Report, Stop, Unheard
from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.causes import CannotWatch, FileFate, OfFile
from easytask_tui.engine.model.files import Baseline, KnownFile, ListedFile, Listing, RunFile, Scope, Watch
from easytask_tui.engine.model.jobs import JobState
from easytask_tui.engine.model.problems import ProblemKind
from easytask_tui.engine.model.runs import Origin, Run
from easytask_tui.engine.model.timers import Due
from easytask_tui.engine.model.waits import Resource
from easytask_tui.engine.rules import dropping, problems, runs, work
from easytask_tui.schedule.series import DAY

_LONGEST_LOOK = 3600  # after which it is asked for again, with the profile as it is then
_PAUSE_AFTER_A_FAULT = 10
_GONE_KEPT = 7 * DAY
_ITS_FILE = FileWait("${E:EASYTASK_FILE}", is_path=True)


def load(board: Board, job: JobState, old: Task | None) -> None:
    """For a job that has been defined, redefined or removed. `old` is the trigger that was in force."""
    new = None if job.removed else job.definition.on_file
    if new is None and job.watch is None:
        return
    if new is None or old is None or new._replace(source=old.source) != old:
        stop_looking(board, job)
    if new is None:
        for name in list(job.watch.known) if job.watch else ():
            _set_known(board, job, name, None)
        _set_fault(board, job, None)
        job.watch = job.baseline = None
    else:
        assert isinstance(new.wait_for, FileWait)
        where = new.wait_for.pattern, new.cwd, new.run_on_host, sorted(new.env.items())
        place = sha256(repr(where).encode()).hexdigest()[:12]
        if job.baseline is None or job.baseline.place != place:
            job.baseline = Baseline(board.now, place, scope=job.baseline.scope if job.baseline else None)
        job.watch = job.watch or Watch()
        board.to_look[job] = None
    board.touch_job(job)


def look_afresh(board: Board, *, has_new_settings: bool) -> None:
    """For a refresh. The settings or a profile may have changed what a trigger watches, though its job is the same."""
    for job in board.jobs.values():
        trigger = job.definition.on_file
        if job.watch and trigger and (has_new_settings or _has_variables(trigger)):
            stop_looking(board, job)
            board.to_look[job] = None


def _has_variables(trigger: Task) -> bool:
    assert isinstance(trigger.wait_for, FileWait)
    return any("${E:" in text or "~" in text for text in (trigger.wait_for.pattern, trigger.cwd or ""))


def switch_off(board: Board, job: JobState) -> None:
    """Its queued runs are about to be cancelled. Their files fire again once it is enabled."""
    stop_looking(board, job)
    _set_fault(board, job, None)
    cancelled = {run.id for run in job.open_runs() if run.started_at is None}
    for name, known in list(job.watch.known.items()) if job.watch else ():
        if known.run_id in cancelled:  # it will look as if it was taken away and put back
            _set_known(board, job, name, known._replace(changed=0, gone_at=board.now))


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


def start_looks(board: Board) -> None:
    wanted, board.to_look = board.to_look, {}
    for each in wanted if board.looks_at_files else ():
        if isinstance(each, Run):
            _look_at_its_file(board, each)
        elif (watch := each.watch) and not (watch.key or each.why_disabled()) and board.policy.only is None:
            trigger = each.definition.on_file
            assert trigger and isinstance(trigger.wait_for, FileWait)
            watch.asked_at = watch.asked_at or board.now
            watch.key = _launch(board, each, trigger, replace(trigger.wait_for, differs_from=watch.digest))


def _look_at_its_file(board: Board, run: Run) -> None:
    trigger = board.job_of(run).definition.on_file or run.job.on_file
    if not run.is_open or run.progress.file_is_there or run.progress.look:
        return
    if trigger and run.file:
        run.progress.look = _launch(board, run, trigger, _ITS_FILE, run.file.path)
    else:
        _let_start(board, run)


def _launch(
    board: Board, owner: JobState | Run, trigger: Task, wait: FileWait, file: str | None = None
) -> str:
    board.looks_made += 1
    day, days = datetime.fromtimestamp(board.now, UTC).date(), board.jobs[trigger.name].definition.days
    key = f"{day}/0.{board.looks_made}.{int(board.now * 1000):x}"
    board.looks[key] = owner
    launch = Launch(
        key=key,
        task=trigger._replace(wait_for=wait, max_run_time=_LONGEST_LOOK),
        queue=None if board.policy.is_here(trigger.run_on_host) else trigger.run_on_host,
        run_id=0,
        number=1,
        run_date=days.date_of(board.now),
        scheduled=days.local(board.now),
        file=file,
    )
    board.changes.looks.append(launch)
    return key


def apply_report(board: Board, report: Report) -> None:
    if not isinstance(report, Ended) and not (isinstance(report, Unheard) and report.since is not None):
        return
    owner = board.looks.pop(report.key)
    job = board.job_of(owner) if isinstance(owner, Run) else owner
    board.changes.looks.append(Stop(report.key))
    if isinstance(owner, Run):
        owner.progress.look = None
    elif job.watch:
        job.watch.key = None
    listing = Listing.of(report) if isinstance(report, Ended) else None
    if listing and isinstance(owner, Run):
        _set_fault(board, job, None)
        _judge_its_file(board, owner, next(iter(listing.files), None))
    elif listing:
        _set_fault(board, job, None)
        _take_listing(board, job, listing)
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
        return "its host is unreachable"
    if report.how in (Ending.STOPPED, Ending.LOST):
        return None
    return (
        report.detail if report.how is not Ending.EXITED else "its worker is of an older version; upgrade it"
    )


def _set_fault(board: Board, job: JobState, fault: str | None) -> None:
    if job.watch:
        problems.set_condition(
            board, ProblemKind.UNREACHABLE, job.name, CannotWatch(fault) if fault else None
        )
    if job.watch and job.watch.fault != fault:
        job.watch.fault = fault
        board.touch_job(job)


def _take_listing(board: Board, job: JobState, listing: Listing) -> None:
    watch = job.watch
    assert watch
    if watch.has_folder != listing.has_folder:
        board.touch_job(job)
    watch.digest, watch.has_folder = listing.digest, listing.has_folder
    _note_a_new_scope(board, job, watch, listing)
    watch.asked_at = None
    _note_what_is_gone(board, job, watch, listing)
    fresh = [file for file in listing.files if _needs_a_run(board, job, watch.known.get(file.name), file)]
    if job.baseline and job.baseline.passed_over is None:
        fresh = _without_earlier_files(board, job, job.baseline, listing, fresh)
    ready = [file for file in fresh if file.is_ready]
    queued = (
        {run.file: run for run in job.open_runs() if run.started_at is None and not run.has_custom_params}
        if ready
        else {}
    )
    for file in ready:
        # One that an operator has forced, or that was taken away and put back, has its run already.
        arrived = RunFile(file.path, file.version)
        run = (
            queued.get(arrived)
            or queued.get(RunFile(file.path))
            or open_run(board, job, arrived, watch.known.get(file.name))
        )
        _set_known(board, job, file.name, KnownFile(*file.version, file.changed, run.id))


def _scope_of(board: Board, job: JobState, listing: Listing) -> Scope:
    host = job.definition.on_file.run_on_host if job.definition.on_file else None
    return Scope(
        None if board.policy.is_here(host) else board.policy.host_for(host),
        listing.base,
        tuple(listing.patterns),
    )


def _note_a_new_scope(board: Board, job: JobState, watch: Watch, listing: Listing) -> None:
    """A setting, a profile or an upgrade can change what is watched, and only a listing shows it."""
    baseline, scope = job.baseline, _scope_of(board, job, listing)
    assert baseline
    if baseline.scope == scope:
        return
    if baseline.scope is None:
        _count_links_as_known(board, job, watch, listing)
    elif baseline.scope.base != scope.base:
        _rename_known_files(board, job, watch, listing, baseline.scope)
    if baseline.passed_over is None:
        return
    if baseline.scope is None and not any(file.is_newly_matched for file in listing.files):
        job.baseline = replace(baseline, scope=scope)
    else:
        at, is_an_upgrade = watch.asked_at or board.now, baseline.scope is None
        job.baseline = Baseline(at, baseline.place, scope=baseline.scope, by_upgrade=is_an_upgrade)
    board.touch_job(job)


def _count_links_as_known(board: Board, job: JobState, watch: Watch, listing: Listing) -> None:
    """An older version did not note a link's own time, so each would now look as if it had been made again."""
    for file in listing.files:
        if (
            file.linked
            and (known := watch.known.get(file.name))
            and (known.size, known.modified) == file.version
        ):
            _set_known(board, job, file.name, known._replace(changed=file.changed))


def _rename_known_files(board: Board, job: JobState, watch: Watch, listing: Listing, old: Scope) -> None:
    """With another `cwd`, the same file has another name."""
    old_base, before = (
        posixpath.normpath(posixpath.join(listing.root, old.base)).rstrip("/") + "/",
        dict(watch.known),
    )
    for file in listing.files:
        if known := before.get(file.path.removeprefix(old_base)):
            _set_known(board, job, file.name, known)


def _without_earlier_files(
    board: Board, job: JobState, baseline: Baseline, listing: Listing, fresh: list[ListedFile]
) -> list[ListedFile]:
    """For the first listing since a change. It passes over the files that only the change has brought into view."""
    old, scope = baseline.scope, _scope_of(board, job, listing)

    def was_watched(file: ListedFile) -> bool:
        if baseline.by_upgrade:
            return not file.is_newly_matched
        if old is None or old.host != scope.host:
            return False
        path = file_syntax.within(listing.root, file.path)
        return any(file_syntax.matches(pattern, path) for pattern in old.patterns)

    earlier = {file: None for file in fresh if file.arrived_at < baseline.at and not was_watched(file)}
    for file in earlier:
        _pass_over(board, job, file, is_missed=baseline.by_restore)
    job.baseline = replace(baseline, passed_over=len(earlier), scope=scope)
    board.touch_job(job)
    if earlier and not baseline.by_restore:
        board.changes.passed_over.append(job)
    return [file for file in fresh if file not in earlier]


def _note_what_is_gone(board: Board, job: JobState, watch: Watch, listing: Listing) -> None:
    """It is remembered for a while: a file system that is not mounted looks just like an empty folder."""
    for name in watch.known.keys() - {file.name for file in listing.files}:
        known = watch.known[name]
        if known.gone_at is None:
            _set_known(board, job, name, known._replace(gone_at=board.now))
            _check_its_file_again(job, known)
        elif listing.files and board.now - known.gone_at > _GONE_KEPT:
            _set_known(board, job, name, None)


def _check_its_file_again(job: JobState, known: KnownFile) -> None:
    for run in (run for run in job.working if run.id == known.run_id):
        run.progress.file_is_there = False


def _needs_a_run(board: Board, job: JobState, known: KnownFile | None, file: ListedFile) -> bool:
    """If it does not, what is known of it is brought up to date."""
    if known is None or (known.gone_at is not None and known.changed != file.changed):
        return True
    if file.linked and file.linked > known.changed:  # it has been pointed at another file, however alike
        _check_its_file_again(job, known)
        return True
    if (known.size, known.modified) != file.version:
        run = board.history.get(known.run_id)
        is_another_file = file.changed < known.changed  # as when a link is pointed at an older one
        if run is None or is_another_file or not _was_running_at(run, file.arrived_at):
            _check_its_file_again(job, known)
            return True
        if file.arrived_at >= work.earliest_start(run):  # or it was rerun, on the file as it is now
            _report_change(board, run, file)
    _set_known(board, job, file.name, KnownFile(*file.version, file.changed, known.run_id))
    return False


def _was_running_at(run: Run, moment: float) -> bool:
    """By its attempts' own times: a run may be closed only when a scheduler is back, or marked much later."""
    ends = (task.attempt.finished_at or task.finished_at or 0 for task in run.tasks.values() if task.attempt)
    return run.started_at is not None and (run.has_turn or moment <= max(ends, default=0))


def _report_change(board: Board, run: Run, file: ListedFile) -> None:
    """A run counts once, but only one that starts after the last change fixes it."""
    known = board.problems.get(ProblemKind.FILE, run.job.name)
    is_new = not (known and run.id in known.occurrences)
    problems.report(board, ProblemKind.FILE, run, OfFile(FileFate.CHANGED, file.path), count=int(is_new))


def _pass_over(board: Board, job: JobState, file: ListedFile, *, is_missed: bool) -> None:
    if is_missed:
        record = new_run(board, job, Origin.MISSED, RunFile(file.path))
        dropping.record(board, record, OfFile(FileFate.UNKNOWN, file.path))
    _set_known(board, job, file.name, KnownFile(*file.version, file.changed))


def open_run(board: Board, job: JobState, file: RunFile, known: KnownFile | None = None) -> Run:
    earlier = board.history.get(known.run_id) if known else None
    if earlier and earlier.file == file and earlier.started_at is None:
        run = runs.new_run_in_place_of(board, earlier, Origin.FILE, earlier.scheduled_at)
        run.file = file
    else:
        run = new_run(board, job, Origin.FILE, file)
    runs.open_run(board, run, OfFile(FileFate.ARRIVED, file.path), with_members=False)
    return run


def new_run(board: Board, job: JobState, origin: Origin, file: RunFile) -> Run:
    job.cursor = max(board.now, job.cursor)  # so that files keep their order if the clock is set back
    run = runs.new_run(board, job, origin, job.cursor, job.definition.days.date_of(board.now))
    run.file = file
    return run


def _judge_its_file(board: Board, run: Run, file: ListedFile | None) -> None:
    assert run.file
    if not run.is_open or run.started_at is not None:
        return
    job = board.job_of(run)
    if file is None:
        dropping.drop(board, run, OfFile(FileFate.GONE, run.file.path))
    elif run.file.version not in (None, file.version) and (
        not run.outranks_triggers or work.later_delivery(board, run)
    ):
        dropping.drop(board, run, OfFile(FileFate.REWRITTEN, run.file.path))
    else:
        run.file = RunFile(file.path, file.version)
        board.touch_run(run)
        if not (run.has_custom_params or run.is_alone):
            _set_known(board, job, file.name, KnownFile(*file.version, file.changed, run.id))
        _let_start(board, run)


def _let_start(board: Board, run: Run) -> None:
    run.progress.file_is_there = True
    board.slots.look_again((Resource.FILE, str(run.id)))


def _set_known(board: Board, job: JobState, name: str, file: KnownFile | None) -> None:
    if job.watch and job.watch.known.get(name) != file:
        board.changes.files[job.name, name] = file
        if file:
            job.watch.known[name] = file
        else:
            del job.watch.known[name]
