"""What a listing of `on_file` means: which files are new, have changed or have gone.

Each listing is whole, and is compared with the job's *known* files. One that is new, or has another size or time, gets
a run once it is ready, and is then known. The first listing after a change of what is watched is a *baseline*: the
files that only the change has brought into view become known without a run.

So if a pattern changes from `*.csv` to `*`, an old `notes.txt` does not fire. A new `b.csv` still does.
"""

import posixpath
from dataclasses import replace

from easytask_tui.config import file_syntax
from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.causes import FileFate, OfFile
from easytask_tui.engine.model.files import Baseline, KnownFile, ListedFile, Listing, RunFile, Scope, Watch
from easytask_tui.engine.model.jobs import JobState
from easytask_tui.engine.model.problems import ProblemKind
from easytask_tui.engine.model.runs import Run
from easytask_tui.engine.model.waits import Resource
from easytask_tui.engine.rules import arrivals, dropping, problems, work


def take(board: Board, job: JobState, listing: Listing) -> None:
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
    if not ready:
        return
    queued = {
        run.file: run for run in job.open_runs() if run.started_at is None and not run.has_custom_params
    }
    for file in ready:
        # One that an operator has forced, or that was taken away and put back, has its run already.
        arrived = RunFile(file.path, file.version)
        run = (
            queued.get(arrived)
            or queued.get(RunFile(file.path))
            or arrivals.open_run(board, job, arrived, watch.known.get(file.name))
        )
        arrivals.set_known(board, job, file.name, KnownFile(*file.version, file.changed, run.id))


def _scope_of(board: Board, job: JobState, listing: Listing) -> Scope:
    policy, baseline = board.policy, job.baseline
    named = job.definition.watcher.run_on_host if job.definition.watcher else None
    host = None if policy.is_here(named) else policy.host_for(named)
    last_scope = baseline.scope if baseline and baseline.passed_over is not None else None
    if last_scope and policy.is_a_schedulers(named):
        host = last_scope.host  # a takeover changes whether it is here, but not which machine it is
    return Scope(host, listing.base, tuple(listing.patterns), listing.root)


def _note_a_new_scope(board: Board, job: JobState, watch: Watch, listing: Listing) -> None:
    """A setting, a profile or an upgrade can change what is watched, and only a listing shows it."""
    baseline, scope = job.baseline, _scope_of(board, job, listing)
    assert baseline
    if baseline.scope == scope:
        return
    if baseline.scope is None:
        _count_links_as_known(board, job, watch, listing)
    elif baseline.scope.base != scope.base or baseline.scope.workspace != scope.workspace:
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
        known = watch.known.get(file.name)
        if file.linked and known and (known.size, known.modified) == file.version:
            arrivals.set_known(board, job, file.name, known._replace(changed=file.changed))


def _roots_of(old: Scope, listing: Listing) -> list[str]:
    """What was relative to the workspace may have moved with it, or have stayed where it was."""
    return [listing.root, old.workspace or listing.root]


def _rename_known_files(board: Board, job: JobState, watch: Watch, listing: Listing, old: Scope) -> None:
    """With another `cwd` or workspace, the same file has another name."""
    folders = (posixpath.normpath(posixpath.join(root, old.base)) for root in _roots_of(old, listing))
    old_bases, before = [folder.rstrip("/") + "/" for folder in folders], dict(watch.known)
    for file in listing.files:
        found = filter(None, (before.get(file.path.removeprefix(base)) for base in old_bases))
        if known := min(found, key=lambda each: each.gone_at is not None, default=None):
            arrivals.set_known(board, job, file.name, known)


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
        paths = [file_syntax.within(root, file.path) for root in _roots_of(old, listing)]
        return any(file_syntax.matches(pattern, path) for pattern in old.patterns for path in paths)

    earlier = {file: None for file in fresh if file.arrived_at < baseline.at and not was_watched(file)}
    for file in earlier:
        arrivals.pass_over(board, job, RunFile(file.path))
        arrivals.set_known(board, job, file.name, KnownFile(*file.version, file.changed))
    arrivals.end_baseline(board, job, replace(baseline, passed_over=len(earlier), scope=scope))
    return [file for file in fresh if file not in earlier]


def _note_what_is_gone(board: Board, job: JobState, watch: Watch, listing: Listing) -> None:
    """It is remembered for a while: a file system that is not mounted looks just like an empty folder."""
    for name in watch.known.keys() - {file.name for file in listing.files}:
        known = watch.known[name]
        if known.gone_at is None:
            arrivals.set_known(board, job, name, known._replace(gone_at=board.now))
            _check_its_file_again(job, known)
        elif listing.files and board.now - known.gone_at > arrivals.GONE_KEPT:
            arrivals.set_known(board, job, name, None)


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
    arrivals.set_known(board, job, file.name, KnownFile(*file.version, file.changed, known.run_id))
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


def judge_its_file(board: Board, run: Run, file: ListedFile | None) -> None:
    assert run.file
    if not run.is_open or run.started_at is not None:
        return
    job = board.job_of(run)
    is_rewritten = file is not None and run.file.version not in (None, file.version)
    if file is None:
        dropping.drop(board, run, OfFile(FileFate.GONE, run.file.path))
    elif is_rewritten and (not run.outranks_triggers or work.later_delivery(board, run)):
        dropping.drop(board, run, OfFile(FileFate.REWRITTEN, run.file.path))
    else:
        run.file = RunFile(file.path, file.version)
        board.touch_run(run)
        if not (run.has_custom_params or run.is_alone):
            arrivals.set_known(board, job, file.name, KnownFile(*file.version, file.changed, run.id))
        let_start(board, run)


def let_start(board: Board, run: Run) -> None:
    run.progress.file_is_there = True
    board.slots.look_again((Resource.FILE, str(run.id)))
