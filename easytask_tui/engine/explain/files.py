"""`on_file` and `on_output` in words."""

from easytask_tui.definitions.catalogue import FileWait
from easytask_tui.engine.explain.phrases import counted, file_name, span
from easytask_tui.engine.explain.wording import describe
from easytask_tui.engine.model.jobs import JobState
from easytask_tui.engine.model.runs import Run


def _wait_of(job: JobState) -> FileWait:
    wait = job.definition.watcher and job.definition.watcher.wait_for
    assert isinstance(wait, FileWait)
    return wait


def _noun(job: JobState) -> str:
    return "line" if job.definition.listing_command else "file"


def watches_for(job: JobState) -> str:
    if command := job.definition.listing_command:
        return f"watches the output of `{file_name(command.cmd)}`"
    missing = ", whose folder does not exist" if job.watch and not job.watch.has_folder else ""
    return f"watches for {_wait_of(job).pattern}{missing}"


def its_fault(job: JobState) -> str:
    return describe(job.watch.fault) if job.watch and job.watch.fault else ""


def its_file(run: Run) -> str:
    if run.file is None:
        return ""
    return f"{run.file.noun} {file_name(run.file.path if run.file.is_line else run.file.path.rpartition('/')[2])}"


def its_queue(job: JobState) -> str:
    return (
        f"{counted(len(job.waiting), _noun(job))} queued" if job.watch and job.working and job.waiting else ""
    )


def is_being_counted(job: JobState) -> bool:
    return bool(job.baseline and job.baseline.passed_over is None and not its_fault(job))


def awaits_a_listing(job: JobState, since: float) -> bool:
    """Whether its scan was started afresh since then, and has not answered."""
    watch = job.watch
    return bool(watch and not watch.digest and (watch.asked_at or 0) >= since and not its_fault(job))


def about_earlier_files(job: JobState) -> str:
    count, noun = job.baseline.passed_over if job.baseline else None, _noun(job)
    if count is None:
        return its_fault(job) or f"the {noun}s that are already there will not fire; `why` will say how many"
    if count == 0:
        return f"0 {noun}s were already there"
    why = (
        ", since only this version's pattern syntax matches them"
        if job.baseline and job.baseline.by_upgrade
        else ""
    )
    option = "--line TEXT" if job.definition.listing_command else "--file PATH"
    return f"{counted(count, noun)} already there will not fire{why}; `events force-run {option}` runs one"


def what_fires(job: JobState) -> list[str]:
    return [_rule(job), *([about_earlier_files(job)] if job.baseline and job.baseline.passed_over else [])]


def _rule(job: JobState) -> str:
    if command := job.definition.listing_command:
        return (
            f"it runs once for each new line of `{file_name(command.cmd)}`, tried every {span(command.every)}"
        )
    wait = _wait_of(job)
    size = f", with at least {counted(wait.min_size, 'byte')}," if wait.min_size else ""
    matches = f"matches {wait.pattern}{size} and has not changed for {span(wait.stable_for)}"
    return f"it runs once for each file that {matches}"
