"""The arguments and options that several commands take, and how each is read."""

import os
import sys
from collections.abc import Sized
from contextlib import suppress
from datetime import date
from typing import TYPE_CHECKING, Annotated, Any

import typer

from easytask_tui.cli.completion import complete_target
from easytask_tui.cli.context import reads_of
from easytask_tui.config.workspace import Workspace, WorkspaceError
from easytask_tui.definitions.states import parse_state
from easytask_tui.engine.model.events import Which, parse_run_date, parse_time
from easytask_tui.service.server import Place

if TYPE_CHECKING:
    from zoneinfo import ZoneInfo

    from easytask_tui.service.reading.reads import Reads
    from easytask_tui.store.records import RunRecord

LONGEST_ID = 18  # digits that always fit SQLite's integers


def read_date(text: str) -> date:
    try:
        return parse_run_date(text)
    except ValueError as error:
        raise typer.BadParameter(str(error)) from None


def read_time(text: str) -> str:
    try:
        return parse_time(text).isoformat()
    except ValueError as error:
        raise typer.BadParameter(str(error)) from None


def read_run_id(text: str) -> int:
    if not (text.isdecimal() and len(text) <= LONGEST_ID and int(text)):
        raise typer.BadParameter(f"{text!r} is not a run's id; `easytask history` lists them")
    return int(text)


def read_state(text: str) -> str:
    """Returns the state's name, since Typer would turn a member of an enum that is not a string into None."""
    try:
        return parse_state(text).name
    except ValueError as error:
        raise typer.BadParameter(str(error)) from None


File = Annotated[
    str | None, typer.Option("--file", metavar="PATH", help="The file to run for, with on_file.")
]
Line = Annotated[
    str | None, typer.Option("--line", metavar="TEXT", help="The line to run for, with on_output.")
]


def read_file(path: str | None, place: Place) -> str | None:
    """A path that does not exist here is sent as typed: it may be in the trigger's folder, or on its host."""
    if path and isinstance(place, Workspace) and os.path.exists(path):
        return os.path.abspath(path)
    return path


def read_params(given: list[str] | None) -> dict[str, str] | None:
    params: dict[str, str] = {}
    for each in given or ():
        name, equals, value = each.partition("=")
        if not (name and equals):
            raise typer.BadParameter(f"{each!r} is not like region=eu", param_hint="-p")
        if params.setdefault(name, value) != value:
            raise typer.BadParameter(f"{name!r} is given twice", param_hint="-p")
    return params or None


def read_values(given: list[str] | None) -> dict[tuple[str, str], str]:
    """By task and key."""
    values = {}
    for each in given or ():
        left, equals, text = each.partition("=")
        name, _, key = left.rpartition(".")
        if not (equals and name and key):
            raise typer.BadParameter(f"{each!r} is not like count.rows=1200", param_hint="--value")
        values[name, key] = text
    return values


def naming(metavar: str, help_text: str | None = None) -> Any:
    """An argument that names groups or tasks."""
    return typer.Argument(metavar=metavar, help=help_text, autocompletion=complete_target)


Target = Annotated[str, naming("TARGET", "The name or id of a group or a task.")]
Targets = Annotated[list[str], naming("TARGET...", "Names or ids of groups or tasks.")]
RunDate = Annotated[
    date | None,
    typer.Option("-d", "--run-date", parser=read_date, metavar="YYYYMMDD", help="The run of this date."),
]
RunId = Annotated[
    int | None,
    typer.Option(
        "--run",
        parser=read_run_id,
        metavar="ID",
        help="The run or task run with this id, from `easytask history`.",
    ),
]
At = Annotated[
    str | None,
    typer.Option(
        "--at",
        parser=read_time,
        metavar="HH:MM",
        help="The run of this time in the job's zone: today, or with -d.",
    ),
]
AllRuns = Annotated[bool, typer.Option("--all-runs", help="Every open run, if it has several.")]
Note = Annotated[str | None, typer.Option(metavar="TEXT", help="Why, for the audit trail and the grid.")]
Params = Annotated[
    list[str] | None,
    typer.Option("-p", "--param", metavar="NAME=VALUE", help="A value for one of its parameters."),
]
Repeat = Annotated[
    list[str] | None,
    typer.Option(metavar="NAME", help='A task with "repeatable": false that may start again.'),
]
Limit = Annotated[
    int | None, typer.Option("-n", "--limit", min=1, max=1 << 62, help="Only the latest so many.")
]
Id = Annotated[int, typer.Argument(metavar="ID", min=0, max=1 << 62)]


def run_options(
    targets: Sized | None, run_id: int | None, at: str | None, run_date: date | None, all_runs: bool = False
) -> dict[str, Any]:
    """Checks the options that name a run, and gives them as an event takes them."""
    if not targets and run_id is None:
        raise typer.BadParameter("give a TARGET, or name a run with --run ID")
    if run_id and (at or run_date):
        other = "--at" if at else "-d"
        raise typer.BadParameter(f"--run names the run by itself; leave out {other}, or leave out --run")
    if all_runs and (run_id or at):
        raise typer.BadParameter("--all-runs means every open run; leave out --run and --at")
    return {"run_id": run_id, "at": at, "run_date": run_date, "all_runs": all_runs or None}


def named_run(
    context: typer.Context, target: str | None, run_id: int | None, at: str | None, run_date: date | None
) -> tuple[str, Which]:
    """For a command that reads one run. With no TARGET, the name is that of the run."""
    run_options(target, run_id, at, run_date)
    which = Which(run_id=run_id, run_date=run_date, at=parse_time(at) if at else None)
    return target or stored_run(reads_of(context), run_id or 0).name, which


def stored_run(reads: "Reads", run_id: int) -> "RunRecord":
    if run := reads.run(run_id):
        return run
    raise WorkspaceError(f"no run has the id {run_id}; `easytask history` lists the ids")


def past_option(help_text: str) -> Any:
    return typer.Option(
        metavar="TIME", help=f"{help_text} Such as 12h, 22:00, yesterday or 2027-01-04T06:00."
    )


def past_moment(option: str, text: str, zone: "ZoneInfo", now: float) -> float:
    """A duration means that long ago. A time of day means the last time that it came."""
    from easytask_tui.definitions.moments import parse_moment, parse_past

    with suppress(ValueError):
        return parse_past(text, now, now, zone)
    try:
        return parse_moment(text, now, zone)  # a date in the future
    except ValueError as error:
        raise typer.BadParameter(str(error), param_hint=option) from None


def label_of(file: str) -> str:
    return "(standard input)" if file == "-" else file


def text_of(file: str, errors: str = "strict") -> str:
    """Reads a FILE argument, where - is standard input."""
    from easytask_tui.config.validation.limits import MAX_FILE_BYTES

    label = label_of(file)
    with sys.stdin.buffer if file == "-" else open(file, "rb") as source:
        data = source.read(MAX_FILE_BYTES + 1)
    if len(data) > MAX_FILE_BYTES:
        raise WorkspaceError(f"{label} is larger than the limit of {MAX_FILE_BYTES >> 20} MB")
    try:
        return data.decode("utf-8-sig", errors)
    except UnicodeDecodeError as cause:
        line = data.count(b"\n", 0, cause.start) + 1
        raise WorkspaceError(f"{label}:{line}: this is not UTF-8 text.\n  Save it as UTF-8.") from None
