"""`easytask worker` and `easytask agents`: other hosts."""

import time
from pathlib import Path
from typing import Annotated

import typer

from easytask_tui.cli.arguments import reader_of, workspace_of
from easytask_tui.cli.output import Format, Output, print_records, tell
from easytask_tui.config.workspace import Workspace, WorkspaceError
from easytask_tui.service.presence import probe
from easytask_tui.service.reports import iso

app = typer.Typer()
agents = typer.Typer(help="The workers on other hosts.", no_args_is_help=True)


@app.command()
def worker(
    context: typer.Context,
    queues: Annotated[
        str, typer.Option("-Q", "--queues", metavar="HOST,...", help="The run_on_host names to serve.")
    ],
    state: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Where it keeps its own state. Default: under ~/.local/state."),
    ] = None,
) -> None:
    """Run tasks for a scheduler elsewhere. It needs only $EASYTASK_BROKER, or the `broker` setting."""
    from easytask_tui.config import secrets
    from easytask_tui.config.settings import Settings, broker_of, read_settings

    workspace: Workspace = context.obj
    names = list(dict.fromkeys(name.strip().casefold() for name in queues.split(",") if name.strip()))
    if not names:
        raise typer.BadParameter("name at least one host", param_hint="--queues")
    broker = broker_of(Settings()) or (read_settings(workspace).broker if workspace.exists else None)
    if broker is None:
        raise WorkspaceError(
            "no broker is named.\n  Set EASYTASK_BROKER, as in redis://:PASSWORD@HOST:6379/0."
        )
    if not workspace.root.is_dir():
        raise WorkspaceError(f"{workspace.root} is not a folder, and commands would start in it")
    try:
        from easytask_tui.runners.remote.spool import Spool
        from easytask_tui.runners.remote.worker import work

        url = secrets.broker_url(broker)
    except ModuleNotFoundError:
        raise WorkspaceError(
            "a worker needs Celery.\n  Install easytask-tui with its extra `celery`."
        ) from None
    except secrets.Unavailable as fault:
        raise WorkspaceError(f"the broker cannot be used: {fault}") from None
    work(url, names, Spool.take(workspace.root, names, state))


@agents.command("list")
def list_agents(context: typer.Context, output: Output = Format.TABLE) -> None:
    """List each worker with its queues, its load and when it was last seen."""
    from easytask_tui.store.hosts import recent_workers

    presence = probe(workspace_of(context), patience=1)
    watched = presence.is_alive
    records = [
        {
            "name": each.id,
            "host": each.host,
            "queues": ", ".join(each.queues) if output is Format.TABLE else each.queues,
            "status": "unknown" if not watched else "up" if each.reachable else "unreachable",
            "running": each.running,
            "load": each.load,
            "last_seen": iso(each.last_seen),
        }
        for each in recent_workers(reader_of(context), time.time())
    ]
    print_records(
        records,
        output,
        ["name", "queues", "status", "running", "load", "last_seen"],
        "No worker has been seen.",
    )
    if presence.broker_trouble:
        tell(presence.broker_trouble)
    if not watched:
        tell("No scheduler is answering, and it is the scheduler that hears from workers.")
