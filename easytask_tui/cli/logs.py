"""`easytask logs` and `easytask delete-logs`."""

import os
import time
from typing import TYPE_CHECKING, Annotated

import typer

from easytask_tui.cli.arguments import At, RunDate, RunId, named_run, naming, read_run_id, stored_run
from easytask_tui.cli.context import local_reads_of, now_of, reads_of, workspace_of
from easytask_tui.cli.output import Format, Output, print_records, tell
from easytask_tui.config.workspace import WorkspaceError
from easytask_tui.definitions.names import labelled
from easytask_tui.definitions.states import FINISHED
from easytask_tui.engine.model.events import CURRENT, Refused, Which
from easytask_tui.runners.files import Stream

if TYPE_CHECKING:
    from easytask_tui.service.reading.reads import Reads
    from easytask_tui.store.records import RunRecord

app = typer.Typer()

AttemptNumber = Annotated[int | None, typer.Option("--attempt", min=1, help="Default: the latest.")]
Follow = Annotated[bool, typer.Option("-f", "--follow", help="Keep printing until it ends.")]

_LOGS_LISTED = 10


@app.command()
def logs(
    context: typer.Context,
    target: Annotated[
        str | None, naming("TARGET", "A task; or a group, for its failed, running or latest member.")
    ] = None,
    run_id: RunId = None,
    at: At = None,
    run_date: RunDate = None,
    attempt: AttemptNumber = None,
    stream: Annotated[Stream | None, typer.Option(help="Only this one. Default: both, merged.")] = None,
    follow: Follow = False,
    times: Annotated[bool, typer.Option("--times", help="Start each line with its time.")] = False,
    output: Output = Format.TABLE,
) -> None:
    """Print a task's output in order, with stderr marked: of its current or last run, unless one is named."""
    from easytask_tui.cli import log_printing
    from easytask_tui.runners.merged_log import MergedLog

    name, which = named_run(context, target, run_id, at, run_date)
    check_following(follow, output)
    reads = reads_of(context, follows=follow)
    if target:
        name = reads.full_name(target)
        run_id = _run_id_of(reads, name, which, now_of(context))
    run = _task_run(reads, name, run_id)
    if follow and not run.attempt and run.state not in FINISHED:
        tell(f"Waiting for {run.name} to start.")
        while not run.attempt and run.state not in FINISHED:
            time.sleep(log_printing.POLL)
            run = reads.run(run.run_id) or run
    chosen = log_printing.attempt_of(reads, run, attempt)
    if output is not Format.TABLE:
        files = reads.output(chosen.key)
        files.measure()
        log_printing.print_lines(MergedLog(files, stream), output)
        return
    pieces = log_printing.pieces_of(reads, run, chosen, stream, follow=follow)
    log_printing.print_merged(pieces, labelled=stream is None, times=times)


def check_following(follow: bool, output: Format) -> None:
    if follow and output is not Format.TABLE:
        raise typer.BadParameter("--follow prints plain lines; leave out -o")


def _run_id_of(reads: "Reads", name: str, which: Which, now: float) -> int | None:
    """None stands for the current or last run."""
    if which == CURRENT:
        return None
    try:
        run_id = reads.engine.why(name, now, which).steps[0].run_id
    except Refused as refused:
        raise WorkspaceError(str(refused)) from None
    if run_id is None:
        raise WorkspaceError(f"{name} has no such run; `easytask history {name}` lists them")
    return run_id


def _task_run(reads: "Reads", name: str, run_id: int | None) -> "RunRecord":
    """The task run whose output the console would show."""
    from easytask_tui.console.detail import source
    from easytask_tui.console.operating.subject import Subject

    found = source.find(reads, Subject(list(filter(None, [reads.row(name)])), run_id))
    if found is None:
        raise WorkspaceError(f"nothing of {name} has started, so there is no output")
    if found.run.name != name:
        tell(f"This is the output of {labelled(found.run.name)}, which is {found.run.state.name}.")
    return found.run


@app.command()
def delete_logs(
    context: typer.Context,
    run_ids: Annotated[
        list[int] | None,
        typer.Argument(metavar="[RUN_ID]...", parser=read_run_id, help="Task runs, running or ended."),
    ] = None,
    output: Output = Format.TABLE,
) -> None:
    """Delete the kept output of task runs, to free disk space. With no id, only list the largest logs."""
    from rich.filesize import decimal

    from easytask_tui.service.large_logs import delete_output, largest_logs
    from easytask_tui.service.roles import user_name

    workspace, reads = workspace_of(context), local_reads_of(context)
    reads.about()  # raises if no scheduler has run, or if the caller may not read the state
    sizes: list[tuple[int, str, int]]
    if not run_ids:
        sizes = list(largest_logs(workspace, reads.run, _LOGS_LISTED))
    elif not workspace.is_mine:
        owner = user_name(workspace.owner)
        raise WorkspaceError(f"only {owner} can delete logs.\n  Run it with `sudo -u {owner}`.")
    else:
        runs = [stored_run(reads, each) for each in dict.fromkeys(run_ids)]
        if group := next((run for run in runs if run.kind == "group"), None):
            raise WorkspaceError(f"run {group.run_id} is of the group {group.name}; name its members' runs")
        actor = user_name(os.geteuid())
        sizes = []
        for run in runs:
            freed = sum(delete_output(workspace, each, actor) for each in reads.attempts(run.run_id))
            sizes.append((run.run_id, run.name, freed))
    column = "deleted" if run_ids else "size"
    records = [
        {"run_id": run_id, "name": name, "bytes": size, column: decimal(size)} for run_id, name, size in sizes
    ]
    print_records(records, output, ["run_id", "name", column], "There are no logs.")
    if records and not run_ids:
        tell("Nothing was deleted. To delete some: easytask delete-logs RUN_ID...")
