"""`easytask worker` and `easytask agents`: other hosts."""

from pathlib import Path
from typing import Annotated

import typer

from easytask_tui.cli.context import folder_of, now_of, place_of, reads_of, workspace_of
from easytask_tui.cli.output import Exit, Format, Output, print_records, tell
from easytask_tui.config.workspace import WorkspaceError
from easytask_tui.service.presence import probe
from easytask_tui.service.reports import iso

app = typer.Typer()
agents = typer.Typer(help="Other hosts: those reached by SSH, and workers.", no_args_is_help=True)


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
    from easytask_tui.config.broker import read_broker
    from easytask_tui.config.secrets import Unavailable
    from easytask_tui.config.settings import Settings, broker_of, read_settings

    workspace = folder_of(context)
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
        from easytask_tui.runners.remote.broker.worker import work
        from easytask_tui.runners.remote.spool import Spool

        address = read_broker(broker)
    except ModuleNotFoundError:
        raise WorkspaceError(
            "a worker needs Celery.\n  Install easytask-tui with its extra `celery`."
        ) from None
    except Unavailable as fault:
        raise WorkspaceError(f"the broker cannot be used: {fault}") from None
    work(address, names, Spool.take(workspace.root, names, state))


@agents.command("workers", help="The same as `list`.")
@agents.command("list")
def list_agents(context: typer.Context, output: Output = Format.TABLE) -> None:
    """List each SSH host and worker with its queues, its load and when it was last seen."""
    presence = probe(place_of(context), patience=1)
    is_running = presence.is_alive
    records = [
        {
            "name": each.queues[0] if each.ssh else each.id,
            "host": each.host,
            "queues": ", ".join(each.queues) if output is Format.TABLE else each.queues,
            "status": _status(each.reachable) if is_running else "unknown",
            "running": each.running,
            "load": each.load,
            "last_seen": iso(each.last_seen or None),
            "ssh": each.ssh,
            "error": each.error if is_running else None,
        }
        for each in reads_of(context).workers(now_of(context))
    ]
    columns = ["name", "queues", "status", "running", "load", "last_seen"]
    if len({each["name"] for each in records}) < len(records):  # several machines share a name
        columns.insert(1, "ssh")
    print_records(records, output, columns, "No SSH host or worker has been seen.")
    for record in records:
        if record["error"]:
            tell(f"{record['name']} cannot be reached: {record['error']}")
    if presence.broker_trouble:
        tell(presence.broker_trouble)
    if not is_running:
        tell("No scheduler is answering, and it is the scheduler that hears from hosts.")


def _status(is_reachable: bool) -> str:
    return "up" if is_reachable else "unreachable"


@agents.command("test")
def test_agents(
    context: typer.Context,
    host: Annotated[str | None, typer.Argument(help="A run_on_host name. Default: every other host.")] = None,
    output: Output = Format.TABLE,
) -> None:
    """Run a command that does nothing on a host, and say what is wrong if it fails. It needs no scheduler."""
    import asyncio
    import logging
    import socket

    from easytask_tui.config.settings import read_settings
    from easytask_tui.definitions.loader import load_workspace
    from easytask_tui.engine.model.policy import Policy
    from easytask_tui.runners.remote.trial import try_hosts

    workspace = workspace_of(context)
    settings = read_settings(workspace)
    policy = Policy.of(settings, machine=socket.gethostname())
    if host is not None and policy.is_here(host):
        raise WorkspaceError(f"{host} is this machine, so there is no connection to test")
    names = [host]
    if host is None:
        catalogue = load_workspace(workspace, settings).catalogue
        names = [*settings.hosts, *(task.run_on_host for task in (catalogue.tasks() if catalogue else ()))]
    hosts = sorted({name.casefold() for name in names if name and not policy.is_here(name)})
    logging.getLogger("easytask_tui").addHandler(logging.NullHandler())  # or each fault is printed twice
    outcomes = asyncio.run(try_hosts(workspace.root, settings, hosts))
    records = [
        {"host": name, "status": "failed" if fault else "ok", "error": fault} for name, fault in outcomes
    ]
    print_records(records, output, ["host", "status"], "No other host is named in the settings or the jobs.")
    for name, fault in outcomes:
        if fault:
            tell(f"{name}: {fault}")
    if any(fault for _, fault in outcomes):
        raise typer.Exit(Exit.FAILED)
