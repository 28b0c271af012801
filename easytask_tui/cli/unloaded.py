"""Messages for when the files differ from what the scheduler has loaded."""

from collections.abc import Sequence
from contextlib import closing, suppress

from easytask_tui.cli.output import tell
from easytask_tui.config.validation.wording import quoted
from easytask_tui.config.workspace import Workspace, WorkspaceError
from easytask_tui.engine.explain.phrases import some
from easytask_tui.service import on_disk


def tell_if_not_loaded(workspace: Workspace) -> None:
    with suppress(WorkspaceError):  # the scheduler has gone meanwhile
        found = on_disk.ask(workspace)
        if found.problems:
            tell(
                "The files have errors and are not loaded, so the old definitions apply. See `easytask check`."
            )
        elif found.details:
            names = some([*found.changed, *found.added, *found.removed]) or "the settings"
            tell(
                f"Changes to {names} are not loaded, so the old definitions apply. To load them: easytask reload"
            )


def reload_hint(workspace: Workspace, targets: Sequence[str]) -> str | None:
    """For targets that are in the files, but are not loaded."""
    from easytask_tui.definitions.editing.edits import Editor
    from easytask_tui.store.reader import Reader

    new = []
    with suppress(WorkspaceError), closing(Reader(workspace.database)) as reader:
        loaded = reader.names()
        unknown = [target for target in targets if not loaded.knows(target)]
        index = Editor(workspace).index if unknown else None
        new = [quoted(target) for target in unknown if index and index.names.knows(target)]
    if not new:
        return None
    return f"{some(new)}: in the files, but not loaded. To load the files: easytask reload"
