"""Names for the shell to complete."""

from contextlib import closing
from pathlib import Path

import typer

from easytask_tui.cli.where import Where
from easytask_tui.config.workspace import Workspace, WorkspaceError
from easytask_tui.definitions.names import Names
from easytask_tui.service.server import Place


def complete_target(context: typer.Context, incomplete: str) -> list[str]:
    given = context.find_root().params  # as typed: Typer has not converted them yet
    try:
        where = Where(
            given["directory"] and Path(given["directory"]), ",".join(given["server"] or ()) or None
        )
        return _names_at(where.server() or where.workspace).starting_with(incomplete)
    except (WorkspaceError, OSError, typer.BadParameter):  # the command itself will say what is wrong
        return []


def _names_at(place: Place) -> Names:
    if not isinstance(place, Workspace) or place.has_a_store:
        from easytask_tui.service.reading.reads import open_reads

        with closing(open_reads(place)) as reads:
            return reads.names()

    from easytask_tui.definitions.loader import read_workspace

    catalogue = read_workspace(place)[0].catalogue
    return catalogue.names() if catalogue else Names(())
