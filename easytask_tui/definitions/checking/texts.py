"""Finds text that looks as if it would be filled in, and would not be."""

import json
import re
from collections.abc import Iterator, Mapping

from easytask_tui.config.placeholders import placeholders
from easytask_tui.config.validation.problems import FileProblem
from easytask_tui.config.validation.wording import printable, quoted
from easytask_tui.definitions.catalogue import Approval, CommandWait, FileWait, Parameter
from easytask_tui.definitions.checking.draft import Draft
from easytask_tui.definitions.reading.json_reader import Array, Object

_IN_THE_COMMAND = "Write the value itself. For a date or a variable, put the placeholder in the command."
_NEVER_FILLED = {
    "params": _IN_THE_COMMAND,
    "for_each": 'Write the items themselves, or give one published value without a list: "${V:list.parts}".',
    "run_on_host": "Write the host's name. For several hosts, define a task for each.",
    "run_as_user": "Write the user's name.",
}
_PATHS = ("cwd", "profile", "stdout", "stderr", "on_file")
_FILLED = ("cmd", "env", "with", "approval", "wait_for", "on_output", *_PATHS)
_WITH_TEXT = frozenset((*_FILLED, *_NEVER_FILLED, "alert"))

# Only the names of Airflow and Databricks, since docker, kubectl and Ansible take templates of their own.
_TEMPLATE = re.compile(
    r"""\{\{-?\s*\(?(?P<name>
        (?:(?:prev|next|yesterday|tomorrow)_)?(?:ds|ts|execution_date)(?:_nodash\w*)?\b
        | (?:prev_)?data_interval_(?:start|end)\w* | logical_date | run_id | task_instance_key_str
        | job_id | task_key | start_date | start_time | parent_run_id
        | (?:params|macros|var|conn|dag|dag_run|task|tasks|task_instance|ti|job|workspace)[.\[] | input\b
    )[^{}]{0,200}\}\}""",
    re.VERBOSE,
)
_IN_PLACE_OF = {
    "ds": "${E:YYYY-MM-DD}",
    "ds_nodash": "${E:YYYYMMDD}",
    "yesterday_ds": "${E:YYYY-MM-DD -1d}",
    "data_interval_start": "${T:previous_trigger}",
    "data_interval_end": "${T:scheduled_at}",
    "ts": "${T:scheduled_at}",
    "run_id": "${E:EASYTASK_RUN_ID}",
    "params.": "${E:NAME} for a parameter",
}
_SHELL_VARIABLE = re.compile(r"\$(?:\{([A-Za-z_]\w*)\}|([A-Za-z_]\w*))", re.ASCII)


def text_problems(draft: Draft) -> Iterator[FileProblem]:
    for key in draft.values.keys() & _WITH_TEXT:
        for text in _texts(draft, key):
            if "{{" in text:
                yield from _template_warnings(draft, key, text)
            if "$" in text:
                yield from _dollar_problems(draft, key, text)
    for name, text in draft.values.get("env", {}).items():
        if misread := unexpanded_variable(name, text):
            yield draft.problem("env", f"{draft.title} {misread[0]}", misread[1], "warning")
    if "for_each" in draft.values:
        for written, read in _changed_numbers(draft.written["for_each"]):
            fault = f'{draft.title} has the number {written} in "for_each", which would arrive as {read}'
            yield draft.problem("for_each", fault, "Put it in quotes.")
    if draft.defaults:
        yield from text_problems(draft.defaults)


def unexpanded_variable(name: str, text: str) -> tuple[str, str] | None:
    """The fault and its remedy. Most `$` in a value may be meant as they stand, but not in `PATH=/opt:$PATH`."""
    if "$" not in text:
        return None
    for match in _SHELL_VARIABLE.finditer(text):
        if match[1] or match[2] in (name, "HOME", "PATH", "USER") or match[2].startswith("EASYTASK_"):
            fault = f'has {match[0]} in {quoted(name)} in "env", where no shell expands it'
            return fault, f"For the variable's value, write ${{E:{match[1] or match[2]}}}."
    return None


def _texts(draft: Draft, key: str) -> list[str]:
    value = draft.values[key]
    match key, value:
        case _, FileWait(pattern=text) | CommandWait(cmd=text) | Approval(question=text):
            return [text]
        case "params", _:
            return [text for each in value.values() for text in (each.default or "", *each.choices)]
        case "for_each", _:
            return [] if isinstance(value, str) else list(value)
        case "alert", _:
            return [text for route in value for text in (route.subject, route.body) if text]
        case "env" | "with", _:
            return list(value.values())
    return [value] if isinstance(value, str) else []


def _template_warnings(draft: Draft, key: str, text: str) -> Iterator[FileProblem]:
    for match in _TEMPLATE.finditer(text):
        fault = f'{draft.title} has {printable(match[0])} in "{key}", which is not filled in and arrives as written'
        placeholder = _IN_PLACE_OF.get(
            match["name"], "a placeholder, such as ${E:YYYY-MM-DD} for the run date"
        )
        remedy = _NEVER_FILLED.get(key, f"Write {placeholder}.")
        yield draft.problem(key, fault, remedy, "warning")


def _dollar_problems(draft: Draft, key: str, text: str) -> Iterator[FileProblem]:
    if key in _NEVER_FILLED:
        if placeholder := next(placeholders(text), None):
            fault = f'{draft.title} has {quoted(f"${{{placeholder}}}")} in "{key}", where no placeholder is filled in'
            yield draft.problem(key, fault, _NEVER_FILLED[key])
        return
    is_a_path = key in _PATHS or isinstance(draft.values[key], FileWait)
    if is_a_path and (match := _SHELL_VARIABLE.search(text)):
        fault = f'{draft.title} has {match[0]} in "{key}", where no shell expands it'
        yield draft.problem(
            key, fault, f"For the variable's value, write ${{E:{match[1] or match[2]}}}.", "warning"
        )


def _changed_numbers(value: object) -> Iterator[tuple[str, str]]:
    """Each fraction in a file that is not as JSON would write it, such as 1.10."""
    if isinstance(value, Array):
        placed = list(zip(value, value.items_at, strict=True))
    elif isinstance(value, Object):
        placed = [(each, value.spans[key][1:]) for key, each in value.items()]
    else:
        return
    for each, (start, end) in placed:
        if isinstance(each, float) and (written := value.lines.text[start:end]) != json.dumps(each):
            yield written, json.dumps(each)
        yield from _changed_numbers(each)


def empty_variable_warnings(task: Draft) -> Iterator[FileProblem]:
    """`${E:NAME}` refuses an empty value, so it does not suit one that is meant to be empty at times."""
    parameters: Mapping[str, Parameter] = (task.group or task).values.get("params", {})
    empty = {name for name, each in parameters.items() if "" in (each.default, *each.choices)}
    empty |= {name for name, text in task.env.items() if not text}
    if not empty:
        return
    for key in _FILLED:
        holder = task if key in task.values or not task.group else task.group.defaults
        if key in ("approval", "with", "on_output") or not holder or key not in holder.values:
            continue
        for name in sorted(empty):
            if any(f"${{E:{name}}}" in text for text in _texts(holder, key)):
                fault = f'{task.title} has ${{E:{name}}} in "{key}", and is REJECTED when {name} is empty'
                yield holder.problem(
                    key, fault, f'Write "${name}" in the command, which may be empty.', "warning"
                )
