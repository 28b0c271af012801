"""`easytask try`: one task from the files, in the foreground."""

import signal
import sys
from datetime import date
from typing import TYPE_CHECKING, Annotated

import typer

from easytask_tui.cli.arguments import (
    File,
    Line,
    Params,
    Repeat,
    naming,
    read_date,
    read_file,
    read_params,
    read_time,
    read_values,
)
from easytask_tui.cli.context import files_of, workspace_of
from easytask_tui.cli.output import Exit, Format, print_data, tell
from easytask_tui.config.workspace import WorkspaceError

if TYPE_CHECKING:
    from easytask_tui.definitions.catalogue import Task
    from easytask_tui.runners.files import Stream
    from easytask_tui.runners.status import End

app = typer.Typer()

_TIMED_OUT = 124  # as `timeout` exits
_STOPPED = 128 + signal.SIGINT


@app.command("try")
def try_task(
    context: typer.Context,
    target: Annotated[str, naming("TARGET", "The name or id of a task.")],
    run_date: Annotated[
        date | None,
        typer.Option("-d", "--run-date", parser=read_date, metavar="YYYYMMDD", help="Default: today."),
    ] = None,
    at: Annotated[
        str | None,
        typer.Option(
            parser=read_time,
            metavar="HH:MM",
            help="Its scheduled time, in the job's zone. Default: now, or the last trigger of another date.",
        ),
    ] = None,
    params: Params = None,
    item: Annotated[str | None, typer.Option(metavar="TEXT", help="The item, with for_each.")] = None,
    value: Annotated[
        list[str] | None, typer.Option(metavar="TASK.KEY=TEXT", help="What an earlier member published.")
    ] = None,
    file: File = None,
    line: Line = None,
    here: Annotated[bool, typer.Option("--here", help="Run a task of another host on this one.")] = False,
    repeat: Repeat = None,
    only_print: Annotated[
        bool, typer.Option("--print", help="Show its command, folder and variables, and do not run it.")
    ] = False,
    output: Annotated[
        Format | None, typer.Option("-o", "--output", case_sensitive=False, help="For --print.")
    ] = None,
) -> None:
    """Run one task from the files, here and now, and exit with its code.

    The command really runs, with its real environment. It needs no scheduler, stores nothing and alerts no one.
    """
    from easytask_tui.runners import foreground
    from easytask_tui.runners.assignment import assignment_for
    from easytask_tui.runners.order import Rejection
    from easytask_tui.service.trial import Trial, launch_for

    if output and not only_print:
        raise typer.BadParameter("it is only for --print", param_hint="-o")
    trial = Trial(
        target,
        run_date,
        at,
        read_params(params) or {},
        item,
        read_values(value),
        read_file(file, workspace_of(context)),
        line,
        here,
    )
    workspace, (catalogue, settings) = workspace_of(context), files_of(context)
    launch = launch_for(trial, catalogue, settings)
    is_named = not {launch.full_name, launch.task.full_name, launch.task.name}.isdisjoint(repeat or ())
    if repeat and launch.task.repeatable:
        raise typer.BadParameter(
            f'{launch.full_name} does not have "repeatable": false', param_hint="--repeat"
        )
    if not (launch.task.repeatable or only_print or is_named):
        raise WorkspaceError(
            f"{launch.full_name} is not repeatable, and a try may do work that a run does.\n"
            f"  To run it all the same, give --repeat {launch.task.full_name}."
        )
    try:
        assignment = assignment_for(launch, settings)
        if only_print:
            setting = foreground.setting_of(workspace, assignment, launch.shown_command, _show)
            return print_data(setting._asdict(), output or Format.YAML)
        end = foreground.run(workspace, assignment, _show)
        if end["how"] == "rejected":
            raise Rejection(end["detail"])
    except Rejection as rejection:
        raise WorkspaceError(f"{launch.full_name} cannot start: {rejection}") from None
    for key, text in end["values"].items():
        tell(f"published {key}={text}")
    tell(f"{launch.full_name} {_how_it_ended(launch.task, end)}")
    raise typer.Exit(_exit_code(end))


def _show(stream: "Stream", data: bytes) -> None:
    buffer = getattr(sys, stream.value).buffer
    buffer.write(data)
    buffer.flush()


def _how_it_ended(task: "Task", end: "End") -> str:
    code, detail = end["exit_code"], end["detail"] and f": {end['detail']}"
    if end["how"] == "timed out":
        return "reached its max_run_time, and was stopped"
    if end["how"] != "exited":
        return f"{'failed' if end['how'] == 'spoiled' else 'was ' + end['how']}{detail}"
    if code == task.skip_exit_code:
        state = "SKIPPED"
    elif code in task.success_exit_codes:
        state = "SUCCESS"
    else:
        state = "FAILED"
    return f"exited with {code}, which counts as {state}{detail}"


def _exit_code(end: "End") -> int:
    if end["how"] == "exited":
        return end["exit_code"] or 0
    return {"timed out": _TIMED_OUT, "stopped": _STOPPED}.get(end["how"], Exit.FAILED)
