"""Noticing that the files which a scheduler has open are no longer its workspace's state.

The lock is on a file, not on its path. Once that is deleted or moved, a second scheduler can start.
"""

import os

from easytask_tui.config.workspace import Workspace


class StateWatch:
    def __init__(self, workspace: Workspace, *, has_the_store: bool) -> None:
        """Make it while the lock is held and the store is open, so that no inode can be used again."""
        self._store = str(workspace.database)
        parts = (self._store, f"{self._store}-wal", f"{self._store}-shm") if has_the_store else ()
        paths = (str(workspace.lock), *parts)
        self._opened = {path: os.stat(path) for path in paths if os.path.exists(path)}

    def what_is_lost(self) -> str | None:
        for path, opened in self._opened.items():
            try:
                found = os.stat(path)
            except (FileNotFoundError, NotADirectoryError):
                return f"{path} was deleted or moved"
            except OSError:
                continue  # a disk that fails is for the commit to report
            if not os.path.samestat(found, opened):
                return f"{path} was replaced"
            if path == self._store and not found.st_size:
                return f"{path} was emptied"
        return None
