"""Noticing that the files which a scheduler has open are no longer its workspace's state.

The lock is on a file, not on its path. Once that is deleted or moved, a second scheduler can start.
"""

import os
from contextlib import suppress
from pathlib import Path

from easytask_tui.config.workspace import Workspace


class StateWatch:
    def __init__(self, workspace: Workspace) -> None:
        """Make it while the lock is held and the store is open, so that no inode can be used again."""
        self._store = workspace.database
        paths = (workspace.lock, self._store, Path(f"{self._store}-wal"), Path(f"{self._store}-shm"))
        self._opened = {path: path.stat() for path in paths if path.exists()}

    def what_is_lost(self) -> str | None:
        for path, opened in self._opened.items():
            with suppress(OSError):  # a disk that fails is for the commit to report
                try:
                    found = path.stat()
                except (FileNotFoundError, NotADirectoryError):
                    return f"{path} was deleted or moved"
                if not os.path.samestat(found, opened):
                    return f"{path} was replaced"
                if path is self._store and not found.st_size:
                    return f"{path} was emptied"
        return None
