"""Puts edited files in place, each in one step, and none unless all are ready."""

import fcntl
import os
import secrets
import shutil
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from easytask_tui.config.workspace import Workspace, WorkspaceError
from easytask_tui.definitions import disk
from easytask_tui.definitions.reading.files import is_blank


@dataclass(eq=False)
class Rewrite:
    path: Path
    name: str  # for messages
    original: str | None  # None for a file that is yet to be made
    text: str


class ChangedMeanwhile(WorkspaceError):
    def __init__(self, name: str) -> None:
        super().__init__(
            f"{name} has changed since it was read, so nothing was saved.\n  Make the edit again."
        )


@contextmanager
def taking_turns(workspace: Workspace) -> Iterator[None]:
    """Two editors must not both find the files unchanged, and then both write."""
    with disk.opened(workspace.root) as folder:
        fcntl.flock(folder, fcntl.LOCK_EX)
        yield


def write(files: Sequence[Rewrite]) -> None:
    with ExitStack() as cleanup:
        moves = []
        for file in files:
            target = file.path.resolve()
            # Hidden, so that a refresh at this moment does not load it.
            temporary = target.with_name(f".easytask-{secrets.token_hex(8)}")
            cleanup.callback(temporary.unlink, missing_ok=True)
            try:
                _prepare(temporary, target, file)
            except OSError as cause:
                raise WorkspaceError(
                    f"{file.name} cannot be written: {cause.strerror}. Nothing was saved."
                ) from None
            moves.append((file, temporary, target))
        check_unchanged(files)  # again, as late as possible
        for file, temporary, target in moves:
            if not is_blank(file.text) or file.path.is_symlink():
                temporary.replace(target)
            else:
                target.unlink(missing_ok=True)
            disk.sync(target.parent)


def check_unchanged(files: Sequence[Rewrite]) -> None:
    for file in files:
        found = file.path.read_bytes() if file.path.exists() else None
        if found != (None if file.original is None else file.original.encode()):
            raise ChangedMeanwhile(file.name)


def _prepare(temporary: Path, target: Path, file: Rewrite) -> None:
    is_new = file.original is None
    if is_new:
        target.parent.mkdir(mode=0o755, parents=True, exist_ok=True)
    else:
        target.open("r+b").close()  # a rename would ignore the file's own permissions
    temporary.touch(0o644 if is_new else 0o600, exist_ok=False)
    if not is_new or os.geteuid() == 0:
        ownership = (target.parent if is_new else target).stat()
        os.chown(temporary, ownership.st_uid, ownership.st_gid)
    if not is_new:
        shutil.copystat(target, temporary)
    temporary.write_bytes(file.text.encode())
    disk.sync(temporary)
