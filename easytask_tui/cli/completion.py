"""Names for the shell to complete."""

from contextlib import closing
from pathlib import Path

import typer

from easytask_tui.config.workspace import Workspace, WorkspaceError
from easytask_tui.definitions.names import Names


def complete_target(context: typer.Context, incomplete: str) -> list[str]:
    directory = context.find_root().params["directory"]  # as typed: Typer has not converted it yet
    try:
        return _names_in(Workspace.find(directory and Path(directory))).starting_with(incomplete)
    except (WorkspaceError, OSError):  # the command itself will say what is wrong
        return []


def _names_in(workspace: Workspace) -> Names:
    if workspace.database.exists():
        from easytask_tui.store.reader import Reader

        with closing(Reader(workspace.database)) as reader:
            return reader.names()

    from easytask_tui.definitions.loader import read_workspace

    catalogue = read_workspace(workspace)[0].catalogue
    return catalogue.names() if catalogue else Names(())
