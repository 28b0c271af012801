"""Reading the files, for whoever has no running scheduler's definitions at hand."""

import functools
from contextlib import suppress

from easytask_tui.config.settings import Settings, read_settings
from easytask_tui.config.validation.problems import InvalidDefinitions
from easytask_tui.config.workspace import Workspace, WorkspaceError
from easytask_tui.definitions.catalogue import Catalogue
from easytask_tui.definitions.incremental_load import read_again
from easytask_tui.definitions.loader import Loaded, read_workspace


def read_files(workspace: Workspace, *, for_a_start: bool = False) -> tuple[Loaded, Settings]:
    """An emptied file is an error if the store's definitions came from it.

    A start checks only what has changed since the last, and so may leave out warnings.
    """

    @functools.cache
    def loaded_files() -> set[str]:
        from easytask_tui.service import stores
        from easytask_tui.store import copying

        with suppress(WorkspaceError, OSError):  # there is no store, or it is not the caller's to read
            return copying.loaded_files(stores.in_use(workspace))
        return set()

    if for_a_start:
        from easytask_tui.service.saved_outlines import with_what_is_stored

        with suppress(InvalidDefinitions):
            settings = read_settings(workspace)
            if earlier := with_what_is_stored(workspace, settings):
                return read_again(workspace, settings, earlier, loaded_files)
    return read_workspace(workspace, loaded_files=loaded_files)


def catalogue_in_the_files(workspace: Workspace) -> tuple[Catalogue, Settings]:
    """Raises if they have errors."""
    loaded, settings = read_files(workspace)
    if loaded.catalogue is None:
        raise InvalidDefinitions(loaded.problems)
    return loaded.catalogue, settings
