"""The subject and the body of an alert."""

import os
import re
import shlex
import socket
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path

from easytask_tui.config.placeholders import Variable, fill, name_facts, previous_values_named, values_named
from easytask_tui.config.sensitive import MASKED, shown_value
from easytask_tui.config.settings import Settings
from easytask_tui.config.validation.alerts import AlertRoute
from easytask_tui.config.validation.wording import printable
from easytask_tui.config.workspace import Workspace
from easytask_tui.definitions.dating import text_on
from easytask_tui.definitions.states import BAD
from easytask_tui.engine.explain.phrases import span
from easytask_tui.engine.explain.wording import describe
from easytask_tui.engine.model.changes import Incident
from easytask_tui.engine.model.runs import Run, TaskRun
from easytask_tui.runners.files import AttemptFiles, Stream
from easytask_tui.runners.host_order import ALWAYS_PASSED
from easytask_tui.runners.merged_log import STDERR_LABEL, excerpt

_LAST_BYTES, _LAST_LINES = 4096, 20
_LONGEST_SUBJECT = 200
_COLOUR = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
# A mail header's encoded word, a Markdown link, and Slack's mentions and links.
_WITHIN_MARKUP = re.compile(r"(?<==)(?=\?)|(?<=\])(?=\()|(?<=<)(?=[!@#]|\w+:)")


def name_of(incident: Incident) -> str:
    return incident.task.full_name if incident.task else incident.run.job.name


def compose(
    incident: Incident, route: AlertRoute, workspace: Workspace, settings: Settings, footer: str = ""
) -> tuple[str, str]:
    run, task = incident.run, incident.task
    facts = _facts(incident, workspace)
    dated = partial(
        text_on, time=incident.time or run.time, job=run.job, task=task.definition if task else None
    )
    env = {name: dated(text) for name, text in task.definition.env.items()} if task else {}
    for name, key in values_named(" ".join([route.subject or "", route.body or "", *env.values()])):
        facts[f"V:{name}.{key}"] = as_text(_values_of(run, name).get(key, ""))
    for name, key in previous_values_named(" ".join(env.values())):
        facts[f"V:{name}.{key} previous"] = ""
    variables = _variables(incident, env, facts, settings)
    subject, body = (_filled(dated(text or ""), facts, variables.get) for text in (route.subject, route.body))
    return (
        as_subject(subject) or f"{name_of(incident)} {incident.status}",
        body if body.strip() else _standard(incident, facts, workspace, footer),
    )


def _filled(text: str, facts: Mapping[str, str], look_up: Callable[[str], str | None]) -> str:
    def value_of(name: str) -> str:
        return f"${name}" if (value := look_up(name)) is None else value

    return "".join(value_of(each.name) if isinstance(each, Variable) else each for each in fill(text, facts))


def _variables(
    incident: Incident, env: Mapping[str, str], facts: Mapping[str, str], settings: Settings
) -> dict[str, str]:
    """Only those that the command is given, since the scheduler's environment holds the notifiers' secrets."""
    run, task = incident.run, incident.task
    shown = partial(shown_value, not_secret=settings.not_secret)
    known = {name: shown(name, os.environ.get(name, "")) for name in (*ALWAYS_PASSED, *settings.pass_env)}
    unfilled: dict[str, str] = {}

    def look_up(name: str) -> str | None:
        # Taken out first, so that a variable that names itself gets its earlier value.
        if (text := unfilled.pop(name, None)) is not None:
            known[name] = shown(name, _filled(shown(name, text), facts, look_up))
        return known.get(name)

    for name, text in settings.env.items():
        unfilled[name] = text
        look_up(name)
    given = {name: shown(name, as_text(value)) for name, value in run.params.items()}
    given |= dict.fromkeys(run.job.tasks[task.name].secrets if task else (), MASKED)
    known |= given
    unfilled |= {name: text for name, text in env.items() if name not in given}
    for name in env:
        look_up(name)
    return known


def _values_of(run: Run, name: str) -> Mapping[str, str]:
    for task in run.job.tasks.values():
        if name in (task.name, task.full_name, task.tid) and task.name in run.tasks:
            return run.tasks[task.name].values
    return {}


def as_subject(text: str) -> str:
    """A line break would end the header. Apprise escapes a body for its service, but not always a subject."""
    return _WITHIN_MARKUP.sub(" ", printable(" ".join(text.split())))[:_LONGEST_SUBJECT]


def as_text(output: str) -> str:
    return "\n".join(printable(line.expandtabs()) for line in _COLOUR.sub("", output).splitlines())


def _failed_item(task: TaskRun | None) -> TaskRun | None:
    """A member with `for_each` has no output of its own."""
    return next((item for item in task.listed() if item.state in BAD), None) if task else None


def _facts(incident: Incident, workspace: Workspace) -> dict[str, str]:
    run, task = incident.run, incident.task
    name, known_id = (task.name, run.job.tasks[task.name].tid) if task else (run.job.name, run.job.id)
    with_output = _failed_item(task) or task
    attempt = with_output.attempt if with_output and with_output.started_at is not None else None
    files = AttemptFiles(workspace.logs, attempt.key) if attempt else None
    defined = run.job.tasks[task.name] if task else None
    has_one_pipe = defined and defined.stdout and defined.stdout == defined.stderr
    timed = task or run
    return name_facts(name, known_id) | {
        "P:status": incident.status,
        "P:pid": str(attempt.pid or "") if attempt else "",
        "P:duration": span(timed.finished_at - timed.started_at)
        if timed.finished_at and timed.started_at
        else "",
        "P:stdout": _last_lines(files.stdout) if files else "",
        "P:stderr": _last_lines(files.stdout if has_one_pipe else files.stderr) if files else "",
    }


def _standard(incident: Incident, facts: dict[str, str], workspace: Workspace, footer: str) -> str:
    told = describe(incident.cause)
    if incident.task and incident.task.ignored:
        told += ", which is ignored"
    name, reason = name_of(incident), f": {as_text(told)}" if told else ""
    lines = [f"{name} is {incident.status} in the run of {incident.run.run_date}{reason}"]
    if not lines[0].endswith((".", "?")):
        lines[0] += "."
    if item := _failed_item(incident.task):
        lines.append(as_text(f"{item.full_name} is {item.state.name}: {describe(item.cause)}."))
    if incident.status != "SUCCESS":
        if output := _merged_lines(item or incident.task, workspace):
            lines += ["", output]
        of_run = ["--run", str(incident.run.id)] if incident.run.tasks or incident.run.is_record else []
        why = shlex.join(["easytask", "-C", str(workspace.root), "why", name, *of_run])
        lines += ["", f"On {socket.gethostname()}: {why}", *filter(None, [as_text(footer)])]
    return "\n".join(lines)


def _merged_lines(task: TaskRun | None, workspace: Workspace) -> str:
    if not (task and task.attempt):
        return ""
    return "\n".join(
        (STDERR_LABEL if stream is Stream.STDERR else "")
        + as_text(data.decode(errors="replace").rstrip("\r").rpartition("\r")[2])
        for stream, _, data in excerpt(
            AttemptFiles(workspace.logs, task.attempt.key), _LAST_LINES, _LAST_BYTES
        )
    )


def _last_lines(path: Path) -> str:
    with suppress(OSError), path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - _LAST_BYTES))
        lines = as_text(file.read(_LAST_BYTES).decode(errors="replace")).splitlines()
        return "\n".join(lines[-_LAST_LINES:])
    return ""
