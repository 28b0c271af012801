"""Reading the files, for whoever has no running scheduler's definitions at hand."""

import functools
from contextlib import suppress
from typing import TYPE_CHECKING

from easytask_tui.config.settings import Settings, read_settings
from easytask_tui.config.validation.problems import InvalidDefinitions
from easytask_tui.config.workspace import Workspace, WorkspaceError
from easytask_tui.definitions.catalogue import Catalogue
from easytask_tui.definitions.loader import Loaded, read_workspace
from easytask_tui.definitions.reloading import read_again

if TYPE_CHECKING:
    from easytask_tui.definitions.cache import CatalogueCache


def read_files(workspace: Workspace, cache: "CatalogueCache | None" = None) -> tuple[Loaded, Settings]:
    """An emptied file is an error if the store's definitions came from it. A cache may hide warnings."""

    @functools.cache
    def loaded_files() -> set[str]:
        from easytask_tui.service import stores
        from easytask_tui.store import copying

        with suppress(WorkspaceError, OSError):  # there is no store, or it is not the caller's to read
            return copying.loaded_files(stores.in_use(workspace))
        return set()

    with suppress(InvalidDefinitions):
        if cache and (earlier := cache.read(settings := read_settings(workspace))):
            return read_again(workspace, settings, earlier, loaded_files)
    return read_workspace(workspace, loaded_files=loaded_files)


def catalogue_in_the_files(workspace: Workspace) -> tuple[Catalogue, Settings]:
    """Raises if they have errors."""
    loaded, settings = read_files(workspace)
    if loaded.catalogue is None:
        raise InvalidDefinitions(loaded.problems)
    return loaded.catalogue, settings
