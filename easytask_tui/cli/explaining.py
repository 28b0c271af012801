"""`easytask why`."""

import textwrap
from typing import TYPE_CHECKING, Annotated, Any

import typer

from easytask_tui.cli.arguments import At, RunDate, RunId, named_run, naming
from easytask_tui.cli.context import first_engine_of, now_of, place_of, reads_of
from easytask_tui.cli.output import Format, Output, lines_of, print_data, state_word, tell
from easytask_tui.config.workspace import WorkspaceError
from easytask_tui.definitions.names import labelled
from easytask_tui.engine.model.events import Refused, Which
from easytask_tui.service.presence import probe

if TYPE_CHECKING:
    from easytask_tui.engine.explain.why import Why

app = typer.Typer()

_TRUTHS = {True: "true", False: "false", None: "unknown"}


@app.command()
def why(
    context: typer.Context,
    target: Annotated[
        str | None, naming("TARGET", "The name or id of a group or a task. With --run, none is needed.")
    ] = None,
    run_id: RunId = None,
    at: At = None,
    run_date: RunDate = None,
    output: Output = Format.TABLE,
) -> None:
    """Explain a state, down to its root cause, and say what would fix it."""
    name, which = named_run(context, target, run_id, at, run_date)
    try:
        found, record = _explain(context, name, which)
    except Refused as refused:
        raise WorkspaceError(str(refused)) from None
    steps, others = record["steps"], record["other_causes"]
    if output is not Format.TABLE:
        print_data(record, output)
    else:
        for place, step in enumerate(steps):
            if found.left_out and place == len(steps) // 2:
                print(f"... through {found.left_out:,} more")
            lead = "because " if place else ""
            if found.steps[place].is_earlier:
                lead = "earlier, "
            print(lines_of(_in_words(step, lead, is_root=step is steps[-1])))
        for step in others:
            print(lines_of(_in_words(step, "also ", is_root=True)))
    if not probe(place_of(context), patience=1).is_alive:
        tell("No scheduler is answering, so nothing will start.")


def _explain(context: typer.Context, target: str, which: Which) -> tuple["Why", dict[str, Any]]:
    from easytask_tui.store.database import NoStore

    try:
        return reads_of(context).engine.why_with_output(target, now_of(context), which)
    except NoStore:
        from easytask_tui.service.explanations import why_record

        engine = first_engine_of(context)
        found = engine.explain(engine.names.resolve(target), which)
        return found, why_record(found, lambda _: None)


def _in_words(step: dict[str, Any], lead: str, *, is_root: bool) -> str:
    lines = [
        f"{_TRUTHS[part['truth']]:<8}{'  ' * part['depth']}{part['text']}  {part['fact']}".rstrip()
        for part in step["expression"]
    ]
    lines += step["facts"]
    if is_root:
        lines += [f"{line['stream'].removeprefix('std')} | {line['text']}" for line in step["log"]]
        for remedy in filter(None, (step["remedy"], step["other_remedy"])):
            lines.append(f"To {remedy['does']}: {remedy['command']}")
    heading = f"{lead}{labelled(step['name'])} is {state_word(step)}"
    if step["run_date"]:
        heading += f" in the run of {step['run_date']}"
    if step["reason"]:
        heading += f": {step['reason']}"
    return "\n".join([heading, *(textwrap.indent(line, "    ") for line in lines)])
