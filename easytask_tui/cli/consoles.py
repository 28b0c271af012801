"""The commands that open the console."""

import gc
import sys

import typer

from easytask_tui.cli.context import folder_of
from easytask_tui.cli.where import Where
from easytask_tui.config.workspace import Workspace, WorkspaceError

app = typer.Typer()


def show(where: Where, *, watching: bool = False) -> None:
    place = where.server("console") or where.workspace
    if isinstance(place, Workspace) and not place.root.is_dir():
        raise WorkspaceError(f"{place.root} is not a folder.\n  Make a workspace there with `easytask init`.")
    _need_a_terminal()
    if not isinstance(place, Workspace):
        place.greet()  # now, so that the server gets ready while the console is imported
    gc.disable()  # imports leave no garbage, and collecting would take a tenth of the launch
    from easytask_tui.console.launch import open_console

    gc.freeze()
    gc.enable()
    open_console(place, watch=watching)


@app.command()
def watch(context: typer.Context) -> None:
    """Open the console, read-only. It never starts a scheduler."""
    show(context.obj, watching=True)


@app.command()
def demo(context: typer.Context) -> None:
    """Open the console on a throwaway copy of a lively sample workspace."""
    folder_of(context)  # refuses --server
    _need_a_terminal()
    from easytask_tui.console.launch import open_console
    from easytask_tui.service.starting import demo

    with demo.throwaway_workspace() as workspace:
        open_console(workspace, throwaway=True, on_ready=lambda: demo.force_some_jobs(workspace))


def _need_a_terminal() -> None:
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise WorkspaceError(
            "the console needs a terminal; over SSH, use `ssh -t`.\n"
            "  Without one, use `easytask serve` and `easytask scheduler task-statuses`."
        )
