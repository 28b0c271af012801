"""`easytask simulate` and `easytask scheduler upcoming`: what a schedule will do, before it does it."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated

import typer

from easytask_tui.cli.arguments import read_values
from easytask_tui.cli.context import files_of, local_reads_of, now_of, place_of, reads_of, workspace_of
from easytask_tui.cli.output import Format, Output, tell
from easytask_tui.config.workspace import Workspace
from easytask_tui.service.presence import probe

if TYPE_CHECKING:
    from zoneinfo import ZoneInfo

    from easytask_tui.definitions.catalogue import Catalogue
    from easytask_tui.engine.simulate.simulation import Assumptions

app = typer.Typer()

_PROGRESS_AFTER = 1.0  # seconds


@app.command()
def simulate(
    context: typer.Context,
    start: Annotated[
        str, typer.Option("--from", metavar="TIME", help="Such as 2027-01-04, 2027-01-04T09:00 or now.")
    ],
    end: Annotated[str, typer.Option("--to", metavar="TIME", help="Not included. 7d counts from --from.")],
    fail: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Suppose that it fails.")] = None,
    duration: Annotated[
        list[str] | None, typer.Option(metavar="NAME=TIME", help="Suppose that it takes so long.")
    ] = None,
    value: Annotated[
        list[str] | None, typer.Option(metavar="NAME.KEY=TEXT", help="Suppose that it publishes this.")
    ] = None,
    file: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=PATH", help="Suppose that its on_file gets this at --from."),
    ] = None,
    line: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=TEXT", help="Suppose that its on_output prints this at --from."),
    ] = None,
    output: Output = Format.TABLE,
) -> None:
    """Play the files on a virtual clock. It runs nothing and writes nothing.

    A task takes its usual time, else one second. A group's name stands for each of its members.
    """
    from easytask_tui.cli import timetable
    from easytask_tui.engine.simulate.simulation import Simulation
    from easytask_tui.engine.simulate.timetable import lines_of
    from easytask_tui.service import engine_copy

    catalogue, settings = files_of(context)
    first = _moment("--from", start, time.time(), settings.zone)
    last = _moment("--to", end, first, settings.zone)
    if last <= first:
        raise typer.BadParameter("--to must come after --from; a date by itself means its first moment")
    assumptions = _what_if(
        local_reads_of(context).engine.as_usual(), catalogue, fail or [], duration or [], value or []
    )
    simulation = Simulation.of_files(catalogue, engine_copy.policy_of(settings), first, assumptions)
    for option, form, key, given in (
        ("--file", "PATH", "on_file", file),
        ("--line", "TEXT", "on_output", line),
    ):
        for name, _, text in (each.partition("=") for each in given or ()):
            if not (text and name in catalogue.jobs and catalogue.jobs[name].document.get(key)):
                raise typer.BadParameter(f'give NAME={form}, for a job that has "{key}"', param_hint=option)
            simulation.deliver(name, text, first)
    with _progress(first, last) as reached:
        for moment in simulation.play(last):
            reached(moment)
    timetable.show(lines_of(simulation.runs, last), settings.zone, output)


def upcoming(
    context: typer.Context,
    within: Annotated[str, typer.Option(metavar="TIME", help="How far to look, such as 6h or 7d.")] = "24h",
    limit: Annotated[int, typer.Option("-n", "--limit", min=1, help="At most so many runs.")] = 1000,
    output: Output = Format.TABLE,
) -> None:
    """List the runs to come, with their expected ends; then the next trigger of whatever lies beyond."""
    from easytask_tui.cli import timetable
    from easytask_tui.config.settings import read_settings

    place = place_of(context)
    reads, now = reads_of(context), now_of(context)
    is_running = not isinstance(place, Workspace) or probe(place).is_alive
    if is_running:
        zone = reads.about().zone
    else:
        tell("No scheduler is running. This is what one would do if it started now.")
        zone = read_settings(workspace_of(context)).zone
    last = _moment("--within", within, now, zone)
    with _progress(now, last) as reached:
        lines, is_cut_short = reads.engine.upcoming(now, last, limit, is_running=is_running, give_up=reached)
    timetable.show(lines, zone, output)
    if is_cut_short:
        tell(f"These are only the first {len(lines):,}. For more, raise -n.")
    tell("States and times suppose that every task succeeds in its usual time.")


def _moment(option: str, text: str, now: float, zone: "ZoneInfo") -> float:
    from easytask_tui.definitions.moments import parse_moment

    try:
        return parse_moment(text, now, zone)
    except ValueError as error:
        raise typer.BadParameter(str(error), param_hint=option) from None


def _what_if(
    usual: "Assumptions", catalogue: "Catalogue", failing: list[str], durations: list[str], values: list[str]
) -> "Assumptions":
    from easytask_tui.config.validation.values import duration

    names = catalogue.names()

    def tasks(text: str) -> list[str]:
        name = names.resolve_with_item(text)
        return (
            [task.full_name for task in job.tasks.values()] if (job := catalogue.jobs.get(name)) else [name]
        )

    takes, publishes = dict(usual.durations), dict(usual.values)
    for each in durations:
        name, _, length = each.partition("=")
        try:
            seconds = duration(length)
        except ValueError:
            raise typer.BadParameter(f"{each!r} is not like fetch=20m", param_hint="--duration") from None
        takes |= dict.fromkeys(tasks(name), seconds)
    for (name, key), text in read_values(values).items():
        publishes |= {task: {**publishes.get(task, {}), key: text} for task in tasks(name)}
    failed = frozenset(task for each in failing for task in tasks(each))
    return replace(usual, durations=takes, values=publishes, failing=failed)


@contextmanager
def _progress(first: float, last: float) -> Iterator[Callable[[float | None], None]]:
    """A terminal gets one line that changes. A file gets a line now and then."""
    on_a_terminal = sys.stderr.isatty()
    next_at, shown = time.monotonic() + _PROGRESS_AFTER, False

    def reached(moment: float | None) -> None:
        nonlocal next_at, shown
        if time.monotonic() >= next_at and moment is not None and moment < last:
            next_at, shown = time.monotonic() + (0.2 if on_a_terminal else 5), True
            told = f"simulating: {(moment - first) / (last - first):.0%}"
            print(told, end="\r" if on_a_terminal else "\n", file=sys.stderr, flush=True)

    try:
        yield reached
    finally:
        if shown and on_a_terminal:
            print("\x1b[K", end="", file=sys.stderr, flush=True)
