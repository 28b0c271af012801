"""The form for a workspace on this machine. It follows the store from one database to another."""

import os
from contextlib import AbstractContextManager, suppress
from typing import Any

from easytask_tui.config.workspace import Workspace
from easytask_tui.service.reading.read import Local, Read, ReadForm
from easytask_tui.store.database import StoreError


class Here:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._in_sqlite = Local(workspace, workspace.database)
        self._in_postgres: ReadForm | None = None

    def _form(self) -> ReadForm:
        if not os.path.exists(self._workspace.store_note):
            return self._in_sqlite
        self._in_postgres = self._in_postgres or self._for_postgres()
        return self._in_postgres

    def _for_postgres(self) -> ReadForm:
        """The URL gives the owner's rights, so whoever lacks it asks the scheduler."""
        from easytask_tui.service import stores
        from easytask_tui.service.reading.remote import OnTheSocket, Remote

        if self._workspace.is_mine:
            with suppress(StoreError):
                return Local(self._workspace, stores.in_use(self._workspace))
        return Remote(OnTheSocket(self._workspace))

    def answer(self, read: Read[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        return self._form().answer(read, *args, **kwargs)

    def paused(self) -> AbstractContextManager[object]:
        return self._form().paused()

    def close(self) -> None:
        for each in filter(None, (self._in_sqlite, self._in_postgres)):
            each.close()
