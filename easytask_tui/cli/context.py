"""What a command gets from its context: the workspace or the server, its reads, and its clock."""

import os
import time
from contextlib import closing
from typing import TYPE_CHECKING

import typer

from easytask_tui.cli.output import tell
from easytask_tui.cli.where import Where
from easytask_tui.config.workspace import Workspace, WorkspaceError
from easytask_tui.service.server import SERVER_VARIABLE, Place, now_at

if TYPE_CHECKING:
    from easytask_tui.config.settings import Settings
    from easytask_tui.definitions.catalogue import Catalogue
    from easytask_tui.engine.engine import Engine
    from easytask_tui.service.reading.reads import Reads
    from easytask_tui.service.starting.one_shot import OneShotScheduler


def workspace_of(context: typer.Context) -> Workspace:
    """For a command that works on files."""
    if not (folder := folder_of(context)).exists and os.environ.get(SERVER_VARIABLE):
        tell(f"`{context.command_path}` works on a workspace's own files, so it ignores ${SERVER_VARIABLE}.")
    return _existing(folder)


def folder_of(context: typer.Context) -> Workspace:
    """It need not be a workspace yet."""
    where: Where = context.obj
    return where.folder(context.command_path)


def place_of(context: typer.Context) -> Place:
    """For a command that reads state or sends an event."""
    where: Where = context.obj
    return where.server() or _existing(where.workspace)


def _existing(workspace: Workspace) -> Workspace:
    if not workspace.exists:
        raise WorkspaceError(
            f"{workspace.root} is not a workspace: it has no easytask.toml and no jobs folder.\n"
            "  Make one with `easytask init`, or name another with `easytask -C DIR`."
        )
    return workspace


def now_of(context: typer.Context) -> float:
    """By the scheduler's clock."""
    return now_at(place_of(context))


def reads_of(context: typer.Context, *, follows: bool = False) -> "Reads":
    """A command that `follows` something waits for a connection that is lost to come back."""
    from easytask_tui.service.reading.reads import open_reads

    reads = open_reads(place_of(context), tell if follows else None)
    context.call_on_close(reads.close)
    return reads


def local_reads_of(context: typer.Context) -> "Reads":
    """For a command that works on files, whatever $EASYTASK_SERVER says."""
    from easytask_tui.service.reading.reads import open_reads

    return context.with_resource(closing(open_reads(workspace_of(context))))


def with_a_scheduler(context: typer.Context) -> "OneShotScheduler | None":
    """If the workspace is here and has no scheduler, this starts one for as long as the command runs."""
    if not isinstance(place := place_of(context), Workspace):
        return None
    from easytask_tui.service.starting.one_shot import OneShotScheduler

    one_shot = context.with_resource(closing(OneShotScheduler(place)))
    for problem in one_shot.start():
        tell(problem)
    return one_shot


def files_of(context: typer.Context) -> tuple["Catalogue", "Settings"]:
    from easytask_tui.service.loading import catalogue_in_the_files

    return catalogue_in_the_files(workspace_of(context))


def first_engine_of(context: typer.Context) -> "Engine":
    """An engine made from the files, for a workspace in which no scheduler has run."""
    from easytask_tui.engine.engine import Engine
    from easytask_tui.service.engine_copy import policy_of

    catalogue, settings = files_of(context)
    now = time.time()
    engine = Engine(policy_of(settings), now)
    engine.load(catalogue, now)
    return engine
