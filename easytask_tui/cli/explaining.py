"""`easytask why`."""

import shlex
import textwrap
import time
from pathlib import Path
from typing import TYPE_CHECKING, Any

import typer

from easytask_tui.cli.arguments import RunDate, Target, first_engine_of, reader_of, workspace_of
from easytask_tui.cli.output import Format, Output, lines_of, print_data, tell
from easytask_tui.engine.model.events import Verb
from easytask_tui.service.presence import probe

if TYPE_CHECKING:
    from easytask_tui.engine.explain.why import Step
    from easytask_tui.engine.model.events import Remedy

app = typer.Typer()

_LAST_LINES = 8
_TRUTHS = {True: "true", False: "false", None: "unknown"}
_COMMANDS = {
    Verb.RERUN_TASK: "rerun",
    Verb.FORCE_RUN_TASK: "force-run",
    Verb.UNFREEZE_TASK: "unfreeze",
    Verb.ENABLE_TASK: "enable",
    Verb.RELEASE: "release",
}


@app.command()
def why(
    context: typer.Context, target: Target, run_date: RunDate = None, output: Output = Format.TABLE
) -> None:
    """Explain a state, down to its root cause, and say what would mend it."""
    from easytask_tui.engine.model.events import Which
    from easytask_tui.service import engine_copy
    from easytask_tui.store.database import NoStore

    workspace, which = workspace_of(context), Which(run_date=run_date)
    try:
        found = engine_copy.explain(reader_of(context), target, time.time(), which)
    except NoStore:
        engine = first_engine_of(context)
        found = engine.explain(engine.names.resolve(target), which)
    steps = [_record(context, step) for step in found.steps]
    others = [_record(context, step) for step in found.other_causes]
    if output is not Format.TABLE:
        print_data({**steps[0], "steps": steps, "root_cause": steps[-1], "other_causes": others}, output)
    else:
        for place, step in enumerate(steps):
            if found.left_out and place == len(steps) // 2:
                print(f"... through {found.left_out:,} more")
            print(lines_of(_in_words(step, "because " if place else "", is_root=step is steps[-1])))
        for step in others:
            print(lines_of(_in_words(step, "also ", is_root=True)))
    if not probe(workspace, patience=1).is_alive:
        tell("No scheduler is answering, so nothing will start.")


def _record(context: typer.Context, step: "Step") -> dict[str, Any]:
    from easytask_tui.console.tail import Tail
    from easytask_tui.runners.files import AttemptFiles

    def last_lines(path: Path) -> list[str]:
        return [line.plain for line in Tail(path).lines()[-_LAST_LINES:]]

    files = AttemptFiles(workspace_of(context).logs, step.attempt_key) if step.attempt_key else None
    return {
        "name": step.name,
        "state": step.state.name,
        "reason": step.reason,
        "run_date": step.run_date and step.run_date.isoformat(),
        "run_id": step.run_id,
        "facts": step.facts,
        "expression": [part._asdict() for part in step.expression],
        "exit_code": step.exit_code,
        "stdout": last_lines(files.stdout) if files else [],
        "stderr": last_lines(files.stderr) if files else [],
        "remedy": step.remedy and {"does": step.remedy.words, "command": _command(step.remedy)},
    }


def _command(remedy: "Remedy") -> str:
    words = ["easytask", "events", _COMMANDS[remedy.verb], *filter(None, [remedy.target])]
    for option, value in remedy.options.items():
        words += [f"--{option.replace('_', '-')}", *([value] if isinstance(value, str) else [])]
    return shlex.join(words)


def _in_words(step: dict[str, Any], lead: str, *, is_root: bool) -> str:
    lines = [
        f"{_TRUTHS[part['truth']]:<8}{'  ' * part['depth']}{part['text']}  {part['fact']}".rstrip()
        for part in step["expression"]
    ]
    lines += step["facts"]
    if is_root:
        lines += [f"{stream[3:]} | {line}" for stream in ("stdout", "stderr") for line in step[stream]]
        if remedy := step["remedy"]:
            lines.append(f"To {remedy['does']}: {remedy['command']}")
    dated = f" in the run of {step['run_date']}" if step["run_date"] else ""
    heading = f"{lead}{step['name']} is {step['state']}{dated}" + (
        f": {step['reason']}" if step["reason"] else ""
    )
    return "\n".join([heading, *(textwrap.indent(line, "    ") for line in lines)])
