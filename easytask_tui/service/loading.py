"""Reading the files, for whoever has no running scheduler's definitions at hand."""

from contextlib import suppress
from functools import cache

from easytask_tui.config.settings import Settings
from easytask_tui.config.workspace import Workspace, WorkspaceError
from easytask_tui.definitions.loader import Loaded, read_workspace


def read_files(workspace: Workspace) -> tuple[Loaded, Settings]:
    """As a start would read them: an emptied file is an error if the store's definitions came from it."""

    @cache
    def loaded_files() -> set[str]:
        from easytask_tui.store import copying

        with suppress(WorkspaceError, OSError):  # there is no store, or it is not the caller's to read
            return copying.loaded_files(workspace.database)
        return set()

    return read_workspace(workspace, loaded_files=loaded_files)
