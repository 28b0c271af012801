"""`easytask scheduler`: what the scheduler has done. Only `health` needs it to be running."""

import sys
import time
from typing import TYPE_CHECKING, Annotated

import typer

from easytask_tui.cli import simulating
from easytask_tui.cli.arguments import LONGEST_ID, Limit, RunDate, naming, read_state
from easytask_tui.cli.context import first_engine_of, place_of, reads_of
from easytask_tui.cli.logs import AttemptNumber, Follow, check_following
from easytask_tui.cli.output import Exit, Format, Output, print_data, print_records, tell
from easytask_tui.cli.selecting import rows_of_section
from easytask_tui.cli.zones import zones_of
from easytask_tui.config.workspace import WorkspaceError
from easytask_tui.definitions.names import UnknownName, section_in
from easytask_tui.definitions.states import MEANINGS, State
from easytask_tui.engine.model.holds import target_of
from easytask_tui.runners.files import Stream
from easytask_tui.service import reports
from easytask_tui.service.presence import SchedulerStatus, probe
from easytask_tui.service.reports import iso, status_of

if TYPE_CHECKING:
    from easytask_tui.service.reading.reads import Reads

app = typer.Typer(help="Read states, runs and output.", no_args_is_help=True)
app.command()(simulating.upcoming)


OnlyTarget = Annotated[str | None, naming("[TARGET]", "Only this group or task.")]
OnlyState = Annotated[
    str | None,
    typer.Option("-s", "--state", "--status", parser=read_state, metavar="STATE", help="Only this state."),
]


@app.command()
def health(context: typer.Context, output: Output = Format.TABLE) -> None:
    """Say whether a scheduler is running and well. Exits with 1 if it is unwell, and 3 if there is none."""
    presence = probe(place_of(context))
    facts = {
        "ok": presence.status is SchedulerStatus.OK,
        "running": presence.is_alive,
        **vars(presence),
        "since": iso(presence.since),
    }
    if output is Format.TABLE:
        where = f" ({presence.mode}, process {presence.pid})" if presence.is_alive else ""
        print(f"{presence.status}{where}" + (f" since {facts['since']}" if presence.since else ""))
        if presence.standby and presence.active:
            print(f"It is a standby, and {presence.active} leads.")
        holds = (f"{target_of(scope) or scope}: {reason}" for scope, reason in presence.holds.items())
        for trouble in filter(None, [presence.error, *presence.problems, *presence.warnings, *holds]):
            tell(trouble)
    else:
        print_data(facts, output)
    if presence.status is not SchedulerStatus.OK:
        is_away = presence.status in (SchedulerStatus.STOPPED, SchedulerStatus.UNREACHABLE)
        raise typer.Exit(Exit.NO_SCHEDULER if is_away else Exit.FAILED)


@app.command()
def task_statuses(
    context: typer.Context, target: OnlyTarget = None, state: OnlyState = None, output: Output = Format.TABLE
) -> None:
    """List each group and task with its state."""
    from easytask_tui.store.database import NoStore

    reads, engine = reads_of(context), None
    try:
        names, rows = reads.names(), reads.rows()
        caveat = "No scheduler is answering: these are the last states that were stored."
    except NoStore:
        engine = first_engine_of(context)
        names, rows = engine.names, list(filter(None, engine.changes.rows.values()))
        caveat = "No scheduler has run here yet: these are the definitions in the files."
    if target and section_in(target):
        rows, target = rows_of_section(rows, names, target), None
    name = target and names.resolve_with_item(target)
    records = [
        status_of(row)
        for row in rows
        if name in (None, row.name, row.job, row.defined_as) and state in (None, row.state.name)
    ]
    zones = (
        {row.name: engine.jobs[row.job].definition.days.zone for row in rows}
        if engine
        else zones_of(context, records, output)
    )
    print_records(
        records, output, ["name", "state", "run_id", "next_at", "reason"], "Nothing to list.", zones
    )
    if not probe(place_of(context), patience=1).is_alive:
        tell(caveat)


@app.command()
def task_runs(
    context: typer.Context,
    target: OnlyTarget = None,
    run_date: RunDate = None,
    state: OnlyState = None,
    limit: Limit = None,
    attempts: Annotated[
        bool, typer.Option("--attempts", help="Each attempt, with its command, parameters and values.")
    ] = False,
    output: Output = Format.TABLE,
) -> None:
    """List past runs, oldest first.

    It has task runs and skipped triggers and, for a group, its own runs.
    """
    from easytask_tui.store.database import NoStore

    reads = reads_of(context)
    try:
        reads.about()  # raises if no scheduler has run
        name = target and reads.full_name(target)
    except NoStore:
        print_records([], output, [], "No runs yet.")
        return
    except UnknownName:
        name = target
        if not reads.runs(name, limit=1):  # a removed job still has its history
            raise
    runs = reads.runs(
        name, run_date=run_date, state=State[state] if state else None, limit=limit, with_items=True
    )
    if attempts:
        from easytask_tui.cli.attempts import print_attempts

        print_attempts(context, runs, output)
        return
    records = [reports.run_of(run) for run in runs]
    columns = ["run_id", "name", "state", "run_date", "attempt", "started_at", "finished_at", "exit_code"]
    if any(run.group_run_id for run in runs):
        columns.insert(1, "group_run_id")
    optional = ["group_run_id", "exit_code", "finished_at", "attempt", "scheduled_at"]
    zones = zones_of(context, records, output)
    print_records(records, output, [*columns, "scheduled_at", "reason"], "No runs yet.", zones, optional)


@app.command()
def task_run_logs(
    context: typer.Context,
    named: Annotated[
        str, naming("RUN_ID", "From `easytask history`; or a task's name, for its current or last run.")
    ],
    stream: Annotated[
        Stream | None, typer.Option(help="Default: both, each to the stream of its name.")
    ] = None,
    attempt: AttemptNumber = None,
    follow: Follow = False,
    output: Output = Format.TABLE,
) -> None:
    """Print the output of a task run."""
    from easytask_tui.cli import log_printing
    from easytask_tui.runners.merged_log import MergedLog

    check_following(follow, output)
    reads = reads_of(context, follows=follow)
    run_id = _run_id_of(reads, named)
    run = reads.run(run_id)
    if run is None:
        raise WorkspaceError(f"no task run has the id {run_id}; `easytask history` lists the ids")
    if run.kind == "group":
        raise WorkspaceError(
            f"{run.name} is a group, and only its members have output; "
            f"`easytask history {run.name}` lists their runs"
        )
    chosen = log_printing.attempt_of(reads, run, attempt)
    if output is not Format.TABLE:
        files = reads.output(chosen.key)
        files.measure()
        streams = {each: MergedLog(files, each) for each in ([stream] if stream else Stream)}
        log_printing.print_streams(
            {"run_id": run_id, "name": run.name, "attempt": chosen.number}, streams, output
        )
        return
    pieces = log_printing.pieces_of(reads, run, chosen, stream, follow=follow)
    if stream:
        log_printing.print_merged(pieces, labelled=False, times=False)
    else:
        log_printing.print_apart(pieces)


def _run_id_of(reads: "Reads", named: str) -> int:
    if named.isdecimal() and len(named) <= LONGEST_ID:
        return int(named)
    name = reads.full_name(named)
    if (row := reads.row(name)) and row.run_id:
        return row.run_id
    if latest := reads.runs(name, limit=1):
        return latest[0].run_id
    raise WorkspaceError(f"{name} has not run yet")


@app.command()
def logs(
    context: typer.Context,
    limit: Limit = None,
    follow: Annotated[bool, typer.Option("-f", "--follow", help="Keep printing what is added.")] = False,
    output: Output = Format.TABLE,
) -> None:
    """Print the scheduler's own log."""
    from easytask_tui.cli.log_printing import POLL, Sink

    check_following(follow, output)
    reads = reads_of(context, follows=follow)
    reads.about()  # raises if no scheduler has run, or if the caller may not read the state
    written = reads.scheduler_log(0)
    lines = written.data.decode(errors="replace").splitlines()
    if limit:
        lines = lines[-limit:]
    if output is not Format.TABLE:
        print_data(lines, output)
        return
    sink = Sink(sys.stdout)
    sink.write("".join(f"{line}\n" for line in lines).encode())
    while follow:
        time.sleep(POLL)
        written = reads.scheduler_log(written.end)
        sink.write(written.data)


@app.command()
def state_codes(output: Output = Format.TABLE) -> None:
    """List the states and their letters."""
    records = [
        {"code": state.value, "state": state.name, "meaning": meaning} for state, meaning in MEANINGS.items()
    ]
    print_records(records, output, ["code", "state", "meaning"])
