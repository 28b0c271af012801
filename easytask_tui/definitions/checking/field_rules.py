"""Checks the fields of one draft against each other, and against the settings and calendars."""

from collections.abc import Iterator
from itertools import combinations

from easytask_tui.config.placeholders import names_joined_to_placeholders
from easytask_tui.config.validation.limits import MAX_ITEMS
from easytask_tui.config.validation.problems import FileProblem
from easytask_tui.config.validation.wording import printable, quoted
from easytask_tui.definitions.checking import calls
from easytask_tui.definitions.checking.calendar_use import calendar_problems
from easytask_tui.definitions.checking.draft import Draft
from easytask_tui.definitions.checking.inheriting import COMMAND_KEYS
from easytask_tui.definitions.checking.jobs import JobContext
from easytask_tui.definitions.checking.schedules import day_problems, schedule_problems
from easytask_tui.definitions.checking.watchers import watcher_problems
from easytask_tui.definitions.expression import Expression, InState, atoms
from easytask_tui.definitions.fields.models import DefaultFields, GroupFields, ScheduleFields

_SCHEDULE_KEYS = frozenset(ScheduleFields.model_fields)
_RETRY_FIELD_NEEDS = {
    "retry_on": ("retry_attempts",),
    "retry_backoff": ("retry_attempts", "retry_delay"),
    "retry_max_delay": ("retry_attempts", "retry_delay"),
}


def problems_of(draft: Draft, context: JobContext) -> Iterator[FileProblem]:
    yield from _letter_warnings(draft)
    yield from _duration_warnings(draft)
    if draft.role == "task":
        yield from _task_problems(draft)
        yield from _item_problems(draft)
        yield from calls.field_problems(draft)
        yield from _retry_warnings(draft)
        yield from _command_warnings(draft)
    if draft.group is None and not draft.mentions("task_group"):
        yield from schedule_problems(draft, context.days)
        yield from watcher_problems(draft)
    elif draft.group is not None:
        yield from day_problems(draft)
        if "params" in draft.values:
            fault = f'{draft.title} has "params", but a member has those of its group'
            yield draft.problem("params", fault, f"Move them to {draft.group.title}.")
        for key in sorted(_SCHEDULE_KEYS.intersection(draft.values)):
            fault = f'{draft.title} has "{key}", but a member of a group has no schedule of its own'
            yield draft.problem(key, fault, f"Move it to {draft.group.title}, or make this a single task.")


def unknown_names(draft: Draft, context: JobContext) -> Iterator[FileProblem]:
    """Checks the calendars, pools, roles, notifiers and secrets that a draft names."""
    yield from calendar_problems(draft, context.calendars)
    for pool, amount in draft.values.get("pool", {}).items():
        if pool not in context.pools:
            remedy = f"Give its size under [pools] in the settings, as in {quoted(pool)} = {max(amount, 2)}."
            yield draft.problem("pool", f"{draft.title} has the unknown pool {quoted(pool)}", remedy)
        elif amount > (size := context.pools[pool]):
            fault = f"{draft.title} takes {amount} of the pool {quoted(pool)}, whose size is {size}"
            yield draft.problem("pool", fault, "Take less, or make it larger under [pools] in the settings.")
    roles = ["owner", "operator", *context.roles]
    if (approval := draft.values.get("approval")) and approval.by not in (None, *roles):
        fault = f"{draft.title} is to be approved by {quoted(approval.by)}, which is no role that can answer"
        remedy = f"The roles are {', '.join(roles)}. Add others as [roles.NAME] in the settings."
        yield draft.problem("approval", fault, remedy)
    for notifier in dict.fromkeys(route.notifier for route in draft.values.get("alert") or ()):
        if notifier not in context.notifiers:  # only a warning, so that a copied file still loads
            fault = f"{draft.title} alerts through {quoted(notifier)}, which is no notifier, so no one would be told"
            remedy = f'Add it under [notifiers] in the settings, as in {quoted(notifier)} = "mailto://...".'
            yield draft.problem("alert", fault, remedy, "warning")
    yield from _secret_problems(draft, context)
    if draft.defaults:
        yield from unknown_names(draft.defaults, context)


def _secret_problems(draft: Draft, context: JobContext) -> Iterator[FileProblem]:
    for name, source in draft.values.get("secrets", {}).items():
        if name in draft.values.get("env", ()):
            fault = f'{draft.title} has {quoted(name)} in both "env" and "secrets"'
            yield draft.problem("secrets", fault, "Keep one of the two.")
        elif name.startswith("EASYTASK_"):
            fault = f"{draft.title} has the secret {quoted(name)}, but names that start with EASYTASK_ are reserved"
            yield draft.problem("secrets", fault, "Give it another name.")
        if source.startswith("env:") and source.removeprefix("env:") in context.secret_variables:
            fault = (
                f"{draft.title} has the secret {quoted(source)}, which is a URL that the settings keep secret"
            )
            yield draft.problem("secrets", fault, "No command is given those. Name a variable of its own.")


def _letter_warnings(draft: Draft) -> Iterator[FileProblem]:
    """Other schedulers use `D:` for "done"."""
    for key, value in draft.values.items():
        found = atoms(value) if isinstance(value, Expression) else ()
        if atom := next((each for each in found if isinstance(each, InState) and each.letter == "D"), None):
            name = printable(atom.name)
            fault = f'{draft.title} has D:{name} in "{key}", which means STARTED and not "done"'
            remedy = f"It holds only for a moment. For done, write (S:{name}) or (F:{name}) or (T:{name})."
            yield draft.problem(key, fault, remedy, "warning")


def _duration_warnings(draft: Draft) -> Iterator[FileProblem]:
    for shorter, longer in combinations(("warn_under", "warn_after", "max_run_time"), 2):
        low, high = draft.value_or_default(shorter), draft.value_or_default(longer)
        if low and high and low >= high and (shorter in draft.values or longer in draft.values):
            fault = f'the "{shorter}" of {draft.title} is not less than its "{longer}"'
            yield draft.problem(shorter, fault, "Make it shorter. A bare number is seconds.", "warning")


def _task_problems(task: Draft) -> Iterator[FileProblem]:
    if not _has_command(task):
        remedy = 'Add the command, as in "cmd": "echo hi".'
        for_defaults = (task.values.keys() & DefaultFields.model_fields) - GroupFields.model_fields.keys()
        if for_defaults and not task.group:
            keys = ", ".join(map(quoted, sorted(for_defaults)))
            remedy += f' If it is meant as a group, move {keys} into its "defaults".'
        yield task.problem("cmd", f'{task.title} has no "cmd"', remedy)
    if task.is_sensor:
        for key in filter(task.values.__contains__, COMMAND_KEYS):
            fault = f'{task.title} has "wait_for" and "{key}", but a sensor runs no command'
            yield task.problem(key, fault, f'Give it a "cmd" of its own, or remove "{key}".', "warning")
        return
    code = task.value_or_default("skip_exit_code")
    if code in (task.value_or_default("success_exit_codes") or ()):
        fault = f'{task.title} has {code} as its "skip_exit_code" and in its "success_exit_codes"'
        yield task.problem("skip_exit_code", fault, "An exit code can mean only one of the two.")


def _retry_warnings(task: Draft) -> Iterator[FileProblem]:
    """Only the task's own fields are checked, since a default may be meant for other members."""
    for key, needed in _RETRY_FIELD_NEEDS.items():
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


def _command_warnings(task: Draft) -> Iterator[FileProblem]:
    awaited = getattr(task.value_or_default("wait_for"), "cmd", None)
    for key, command in (("cmd", task.value_or_default("cmd")), ("wait_for", awaited)):
        for name, placeholder in names_joined_to_placeholders(command or ""):
            fault = (
                f'{task.title} has ${name}{placeholder} in "{key}", which the shell reads as one longer name'
            )
            yield task.problem(key, fault, f"Write ${{{name}}}{placeholder}.", "warning")


def _item_problems(task: Draft) -> Iterator[FileProblem]:
    if "max_parallel" in task.values and not task.mentions("for_each"):
        fault = f'{task.title} has "max_parallel", but no "for_each" whose items it would limit'
        yield task.problem("max_parallel", fault, "Move it to a group.")
    if (items := task.values.get("for_each")) is None:
        return
    is_only_an_approval = task.mentions("approval") and not (
        task.mentions("cmd") or task.mentions("call") or task.value_or_default("cmd")
    )
    if task.is_sensor or is_only_an_approval:
        yield task.problem("cmd", f'{task.title} has no "cmd" to run for each item', "Add the command.")
    if isinstance(items, tuple) and (count := len(set(items))) > MAX_ITEMS:
        fault = f"{task.title} has {count:,} items, past the limit of {MAX_ITEMS:,}, and will be REJECTED"
        yield task.problem("for_each", fault, "Let each item stand for more work.", "warning")


def _has_command(task: Draft) -> bool:
    if any(map(task.mentions, ("cmd", "call", "wait_for", "approval"))):
        return True
    if task.group is None:
        return False
    return task.group.defaults.mentions("cmd") if task.group.defaults else task.group.mentions("defaults")
