"""Whether a job is on: in the scheduler, by `enable` and `disable`; and in the files, by `active`."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from typing import Any

import typer

from easytask_tui.cli.arguments import place_of
from easytask_tui.cli.output import tell
from easytask_tui.config.workspace import Workspace, WorkspaceError
from easytask_tui.engine.explain.phrases import some
from easytask_tui.service.presence import settled
from easytask_tui.service.server import Place
from easytask_tui.service.transport import NoScheduler


@contextmanager
def saving(context: typer.Context, targets: Sequence[str], *, is_on: bool) -> Iterator[set[str]]:
    """Writes first, since `enable` loads the files. What the caller does not add to the set is put back."""
    from easytask_tui.definitions.editing.edits import Editor

    if not isinstance(workspace := place_of(context), Workspace):
        raise WorkspaceError("--save writes the workspace's files, so run it on the server.")
    if not settled(workspace).is_alive:
        raise NoScheduler(f"no scheduler is running in {workspace.root}, so nothing was saved.")
    editor = Editor(workspace)
    drafts = (editor.index.find(each) for each in targets)
    before = {
        each.full_name: editor.fields_of(each.full_name).get("active")
        for each in drafts
        if (each.value_or_default("active") is not False) != is_on
    }
    for name in before if is_on else ():
        if to_do := editor.fields_of(name).get("needs_hand"):
            tell(f"{name}: its `needs_hand` still says: {to_do}")
    editor.set_all({name: {"active": is_on} for name in before})
    files = list(editor.changes())
    editor.save()
    accepted: set[str] = set()
    try:
        yield accepted
    finally:
        if undone := {name: {"active": value} for name, value in before.items() if name not in accepted}:
            (editor := Editor(workspace)).set_all(undone)
            editor.save()
        if len(undone) < len(before):
            tell(f"Wrote {some(files)}.")


def overriding(place: Place, documents: Sequence[Mapping[str, Any]]) -> dict[str, bool]:
    """What an operator has switched the other way than these definitions say, with whether it is on."""
    if not documents:
        return {}
    from easytask_tui.service.reading.reads import open_reads

    written = _active_in(documents)
    # No scheduler may have run here, or its store may not be the caller's to read.
    with suppress(WorkspaceError, OSError), closing(open_reads(place)) as reads:
        return {name: is_on for name, is_on in reads.switches().items() if written.get(name, is_on) != is_on}
    return {}


def _active_in(documents: Sequence[Mapping[str, Any]]) -> dict[str, bool]:
    found = {}
    for job in documents:
        found[job["name"]] = job.get("active") is not False
        for member in job.get("tasks", ()):
            found[f"{job['name']}/{member['name']}"] = {**job.get("defaults", {}), **member}.get(
                "active"
            ) is not False
    return found


def tell_of(switched: Mapping[str, bool]) -> None:
    for is_on, verb, word in ((True, "enable", "false"), (False, "disable", "true")):
        if names := [name for name, each in switched.items() if each == is_on]:
            tell(
                f"{some(names)}: {verb}d in the scheduler, but `active` is {word} in the definitions. "
                f"To keep that: easytask events {verb} --save NAME"
            )
