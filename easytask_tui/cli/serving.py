"""Starting and stopping a scheduler that has no console."""

import gc
import json
import secrets
import signal
from collections.abc import Callable
from contextlib import suppress
from typing import Annotated

import typer

from easytask_tui.cli.context import place_of, workspace_of
from easytask_tui.cli.output import tell
from easytask_tui.config.workspace import Workspace, WorkspaceError
from easytask_tui.service.client import Sender
from easytask_tui.service.roles import Role, digest_of

app = typer.Typer()


@app.command()
def serve(
    context: typer.Context,
    detach: Annotated[
        bool, typer.Option("--detach", help="Go to the background once it has started.")
    ] = False,
    held: Annotated[bool, typer.Option("--held", help="Start nothing until `events release --all`.")] = False,
    standby: Annotated[
        bool,
        typer.Option("--standby", help="With a store in PostgreSQL: lead if no one does, or else wait to."),
    ] = False,
    take_over: Annotated[bool, typer.Option("--take-over", hidden=True)] = False,
    parent: Annotated[int | None, typer.Option("--tell", hidden=True)] = None,
) -> None:
    """Run the scheduler without a console."""
    from easytask_tui.service.starting.detach import start_detached, tell_parent

    workspace = workspace_of(context)
    if detach:
        flags = [flag for flag, is_given in (("--held", held), ("--standby", standby)) if is_given]
        for message in start_detached(workspace, flags):
            tell(message)
        return

    def announce(messages: list[str]) -> None:
        nonlocal parent
        if parent is None:
            tell("\n".join(messages))
        else:
            tell_parent(parent, started=True, messages=messages)
            parent = None

    try:
        _serve(workspace, announce, take_over=take_over, held=held, standby=standby)
    except (WorkspaceError, OSError) as error:
        if parent is not None:
            tell_parent(parent, started=False, messages=[str(error)])
        raise


def _serve(
    workspace: Workspace, announce: Callable[[list[str]], None], *, take_over: bool, held: bool, standby: bool
) -> None:
    gc.disable()  # importing and loading leave little garbage, and looking for it would take a fifth of the start

    from easytask_tui.service.starting.service_process import ServiceProcess

    def on_ready(messages: list[str]) -> None:
        with suppress(OSError):  # its terminal may have gone
            announce(messages)

    def stop_on_signals() -> None:
        for stopping in (signal.SIGTERM, signal.SIGINT):
            signal.signal(
                stopping, lambda number, _: serving.stop(f"stopped by {signal.Signals(number).name}")
            )
        # Losing its terminal is no reason to stop scheduling.
        signal.signal(signal.SIGHUP, lambda *_: None)

    serving = ServiceProcess(workspace, on_ready, stop_on_signals)
    if standby:
        serving.as_standby(held=held)
    else:
        serving.alone(take_over=take_over, held=held)


@app.command()
def stop(
    context: typer.Context,
    every: Annotated[bool, typer.Option("--all", help="Its standbys too, so that none takes over.")] = False,
) -> None:
    """Stop the scheduler. Its jobs go on running, and the next scheduler adopts them."""
    if every and (workspace := workspace_of(context)).store_note.exists():
        from easytask_tui.service.peers.stopping import stop_all

        for place in stop_all(workspace):
            tell(f"The scheduler in {place} has stopped.")
        tell("No scheduler is running. Jobs that were running go on.")
        return
    Sender(place_of(context), "cli").stop_scheduler()
    tell("The scheduler has stopped. Jobs that were running go on.")


@app.command()
def token(
    name: Annotated[str, typer.Argument(help="Who will use it; the audit trail shows this.")],
    role: Annotated[
        str, typer.Option(help="What it may do: owner, operator, viewer, or a role of the settings.")
    ] = "viewer",
    user: Annotated[
        str | None, typer.Option(help="The person who holds it. An approval with `by` needs one.")
    ] = None,
) -> None:
    """Make a token for the API on TCP. Only its digest goes into the settings."""
    secret = secrets.token_urlsafe(32)
    tell('Add this to easytask.toml, under an [api] that has a line such as listen = "127.0.0.1:8750".')
    if role.lower() not in list(Role):
        tell(f"The settings must also define the role, under [roles.{role}].")
    tell("The last line is the token. Copy it now: it is not stored.\n")
    keys = {"name": name, "role": role, "user": user, "sha256": digest_of(secret)}
    tell("[[api.tokens]]\n" + "".join(f"{key} = {json.dumps(text)}\n" for key, text in keys.items() if text))
    print(secret)
