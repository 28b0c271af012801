"""Checks that each `${V:job/task.key}` names a task that has ended by the time the value is needed."""

from collections.abc import Iterator, Mapping

from easytask_tui.config.validation.problems import FileProblem
from easytask_tui.definitions.checking.directory import Directory
from easytask_tui.definitions.checking.draft import Draft
from easytask_tui.definitions.checking.published import refusal, tasks_read_by
from easytask_tui.definitions.checking.wait_cycles import needs_within

_FORMS = "Name a task of its group, one of an upstream group as in ${V:job/task.key}, or a single task."


def far_value_problems(
    directory: Directory,
    starts_after: Mapping[str, list[str]],
    waits: Mapping[str, Mapping[Draft, list[str]]],
) -> Iterator[FileProblem]:
    needs: dict[str, list[str]] = {}
    waits = {
        job: {task: names for task, names in own.items() if "call" not in task.values}
        for job, own in waits.items()
    }

    def is_upstream(name: str, of: Draft) -> bool:
        reached, queue = {of.full_name}, [of.full_name]
        for each in queue:
            if (job := each.partition("/")[0]) not in needs:
                needs.update(needs_within(directory.jobs[job], starts_after[job], waits[job]))
            if name in (fresh := set(needs.get(each, ())) - reached):
                return True
            reached |= fresh
            queue += fresh
        return False

    for job in directory.jobs.values():
        for task, name in ((each, name) for each in job.members or [job] for name in tasks_read_by(each)):
            if directory.is_in_doubt(name) or (task.group and directory.member_of(job, name)):
                continue
            source = directory.anything_called(name)
            if source is None or source.role != "task" or source.full_name != name:
                hint = f"Write {source.full_name}." if source and source.role == "task" else _FORMS
                yield refusal(task, name, "is not a task of its group", hint)
            elif source is task:
                yield refusal(
                    task, name, "is the task itself", 'For its last run, add " previous" after the key.'
                )
            elif not (job.faulty or task.faulty or is_upstream(name, task)):
                yield refusal(
                    task, name, "is not upstream of it", 'Name it in "after", "dependency" or "wait_for".'
                )
