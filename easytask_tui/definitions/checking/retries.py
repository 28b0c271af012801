"""Warns of retry fields that have no effect."""

from collections.abc import Iterator

from easytask_tui.config.validation.problems import FileProblem
from easytask_tui.definitions.checking.draft import Draft

_NEEDS = {
    "retry_on": ("retry_attempts",),
    "retry_backoff": ("retry_attempts", "retry_delay"),
    "retry_max_delay": ("retry_attempts", "retry_delay"),
}


def retry_warnings(task: Draft) -> Iterator[FileProblem]:
    """Only the task's own fields are checked, since a default may be meant for other members."""
    for key, needed in _NEEDS.items():
        lacking = [each for each in needed if not (task.value_or_default(each) or each in task.faulty)]
        if key in task.values and lacking:
            fault = f'{task.title} has no "{lacking[0]}", so "{key}" has no effect'
            yield task.problem(key, fault, f'Give it a "{lacking[0]}" above zero.', "warning")
    no_failures = {
        *(task.value_or_default("success_exit_codes") or ()),
        task.value_or_default("skip_exit_code"),
    }
    for code in sorted(no_failures.intersection(task.values.get("retry_on", ()))):
        fault = f'{task.title} has {code} in "retry_on", but that exit code is not a failure of it'
        yield task.problem("retry_on", fault, "An exit code can have only one meaning.", "warning")
