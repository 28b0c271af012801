"""`easytask`: the tree of commands, and their errors as messages and exit codes."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from easytask_tui.cli import (
    alerts,
    backups,
    calendars,
    consoles,
    definition_reads,
    events,
    explaining,
    files,
    handover,
    hosts,
    importing,
    logs,
    problems,
    running,
    scheduler,
    serving,
    simulating,
    trying,
)
from easytask_tui.cli.output import Exit, escape_what_cannot_be_printed, tell
from easytask_tui.cli.top_level import TopLevel
from easytask_tui.cli.where import Where
from easytask_tui.config.workspace import WorkspaceError
from easytask_tui.service.transport import NoScheduler

app = typer.Typer(
    cls=TopLevel,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for module in (
    consoles,
    files,
    serving,
    running,
    explaining,
    simulating,
    trying,
    problems,
    logs,
    handover,
    backups,
):
    app.add_typer(module.app)
app.command()(scheduler.health)
app.command("status")(scheduler.task_statuses)
app.command("history")(scheduler.task_runs)
app.command()(events.rerun)
app.command("reload", help="Load the files: definitions, calendars and settings.")(events.refresh_graph)
app.add_typer(events.app, name="events")
app.add_typer(definition_reads.tasks, name="tasks")
app.add_typer(definition_reads.groups, name="groups")
app.add_typer(calendars.app, name="calendars")
app.add_typer(importing.app, name="import")
app.add_typer(hosts.app)
app.add_typer(hosts.agents, name="agents")
app.add_typer(alerts.app, name="alerts")
app.add_typer(scheduler.app, name="scheduler")


@app.callback(invoke_without_command=True)
def console(
    context: typer.Context,
    directory: Annotated[
        Path | None,
        typer.Option(
            "-C",
            "--directory",
            metavar="DIR",
            readable=False,
            help="The workspace. Default: $EASYTASK_DIR, or the nearest folder upward that has an easytask.toml.",
        ),
    ] = None,
    server: Annotated[
        list[str] | None,
        typer.Option(
            metavar="URL",
            help="A scheduler elsewhere, with a token in $EASYTASK_TOKEN. Repeat it for a standby. "
            "Default: $EASYTASK_SERVER.",
        ),
    ] = None,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """A job scheduler for shell commands that lives in a terminal. With no command, it opens the console."""
    if version:
        from importlib.metadata import version as version_of

        print(f"easytask-tui {version_of('easytask-tui')}")
        raise typer.Exit
    context.obj = Where(directory, ",".join(server) if server else None)
    context.call_on_close(context.obj.close)
    if context.invoked_subcommand is None:
        consoles.show(context.obj)


def main() -> None:
    escape_what_cannot_be_printed()
    try:
        app(prog_name="easytask")
    except WorkspaceError as error:
        tell(str(error))
        sys.exit(Exit.NO_SCHEDULER if isinstance(error, NoScheduler) else Exit.FAILED)
    except OSError as error:
        tell(f"{error.filename}: {error.strerror}" if error.filename else str(error))
        sys.exit(Exit.FAILED)
