"""A file trigger in words."""

from easytask_tui.definitions.catalogue import FileWait
from easytask_tui.engine.explain.phrases import counted, file_name, span
from easytask_tui.engine.explain.wording import describe
from easytask_tui.engine.model.causes import CannotWatch
from easytask_tui.engine.model.jobs import JobState
from easytask_tui.engine.model.runs import Run


def _wait_of(job: JobState) -> FileWait:
    wait = job.definition.on_file and job.definition.on_file.wait_for
    assert isinstance(wait, FileWait)
    return wait


def watches_for(job: JobState) -> str:
    missing = ", whose folder does not exist" if job.watch and not job.watch.has_folder else ""
    return f"watches for {_wait_of(job).pattern}{missing}"


def its_fault(job: JobState) -> str:
    return describe(CannotWatch(job.watch.fault)) if job.watch and job.watch.fault else ""


def its_file(run: Run) -> str:
    return f"file {file_name(run.file.path.rpartition('/')[2])}" if run.file else ""


def its_queue(job: JobState) -> str:
    return f"{counted(len(job.waiting), 'file')} queued" if job.watch and job.working and job.waiting else ""


def is_being_counted(job: JobState) -> bool:
    return bool(job.baseline and job.baseline.passed_over is None and not its_fault(job))


def awaits_a_listing(job: JobState, since: float) -> bool:
    """Whether its look was started afresh since then, and has not answered."""
    watch = job.watch
    return bool(watch and not watch.digest and (watch.asked_at or 0) >= since and not its_fault(job))


def about_earlier_files(job: JobState) -> str:
    count = job.baseline.passed_over if job.baseline else None
    if count is None:
        return its_fault(job) or "the files that are already there will not fire; `why` will say how many"
    if count == 0:
        return "0 files were already there"
    why = (
        ", since only this version's pattern syntax matches them"
        if job.baseline and job.baseline.by_upgrade
        else ""
    )
    return (
        f"{counted(count, 'file')} already there will not fire{why}; `events force-run --file PATH` runs one"
    )


def what_fires(job: JobState) -> list[str]:
    wait = _wait_of(job)
    size = f", with at least {counted(wait.min_size, 'byte')}," if wait.min_size else ""
    rule = f"it runs once for each file that matches {wait.pattern}{size}"
    rule += f" and has not changed for {span(wait.stable_for)}"
    return [rule, *([about_earlier_files(job)] if job.baseline and job.baseline.passed_over else [])]
