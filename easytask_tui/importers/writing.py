"""Adds files to a workspace: all or none, and never over one that is there."""

import os
from collections.abc import Sequence
from contextlib import ExitStack
from typing import NamedTuple

from easytask_tui.config.workspace import Workspace
from easytask_tui.definitions.editing import saving
from easytask_tui.importers.naming import FreeNames, valid_name

_LONGEST_STEM = 60  # characters, which may take four bytes each


class NewFile(NamedTuple):
    name: str  # relative to the workspace
    text: str
    mode: int = 0o640  # commands and variables often hold passwords
    owner: int | None = None


class Folder:
    """Gives out names for new files in one folder of the workspace."""

    def __init__(self, workspace: Workspace, name: str) -> None:
        self._name = name
        self._stems = FreeNames(path.stem for path in (workspace.root / name).glob("*"))

    def new(self, wanted: str, suffix: str) -> str:
        return f"{self._name}/{self._stems.take(valid_name(wanted[:_LONGEST_STEM], 'jobs'))}{suffix}"


def write(workspace: Workspace, files: Sequence[NewFile], edits: Sequence[saving.Rewrite] = ()) -> None:
    """Files are written in order. Put first those that others name, in case a refresh comes in between."""
    with saving.taking_turns(workspace), ExitStack() as undo:
        rewrites = list(edits)
        for file in files:
            path = workspace.root / file.name
            path.parent.mkdir(mode=0o755, exist_ok=True)
            path.touch(file.mode, exist_ok=False)  # so that it is never more open than this
            undo.callback(path.unlink, missing_ok=True)
            if os.geteuid() == 0:
                ownership = workspace.root.stat()
                os.chown(path, ownership.st_uid if file.owner is None else file.owner, ownership.st_gid)
            rewrites.append(saving.Rewrite(path, file.name, "", file.text))
        saving.write(rewrites)
        undo.pop_all()
