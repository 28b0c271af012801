"""Messages for when the files differ from what the scheduler has loaded."""

from collections.abc import Sequence
from contextlib import suppress

import typer

from easytask_tui.cli.context import reads_of
from easytask_tui.cli.output import tell
from easytask_tui.config.validation.wording import quoted
from easytask_tui.config.workspace import WorkspaceError
from easytask_tui.engine.explain.phrases import some
from easytask_tui.service import on_disk
from easytask_tui.service.server import Place


def tell_if_not_loaded(place: Place) -> None:
    with suppress(WorkspaceError):  # the scheduler has gone meanwhile
        found = on_disk.ask(place)
        if found.problems:
            tell(
                "The files have errors and are not loaded, so the old definitions apply. See `easytask check`."
            )
        elif found.details:
            names = some([*found.changed, *found.added, *found.removed]) or "the settings"
            tell(
                f"Changes to {names} are not loaded, so the old definitions apply. To load them: easytask reload"
            )


def reload_hint(context: typer.Context, targets: Sequence[str]) -> str | None:
    """For targets that are in the files, but are not loaded."""
    with suppress(WorkspaceError):
        if new := reads_of(context).engine.only_in_the_files(targets):
            return f"{some(list(map(quoted, new)))}: in the files, but not loaded. To load the files: easytask reload"
    return None
