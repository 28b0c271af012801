"""Whether a job is on: in the scheduler, by `enable` and `disable`; and in the files, by `active`.

The scheduler's switch wins, so the two can differ. After `easytask events enable etl`, a job with `"active": false`
runs, but only in this store. `check` and `tasks export` say so, and `--save` writes the switch to the files.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from typing import Any

import typer

from easytask_tui.cli.context import place_of
from easytask_tui.cli.output import tell
from easytask_tui.config.workspace import Workspace, WorkspaceError
from easytask_tui.engine.explain.phrases import some
from easytask_tui.service.presence import settled
from easytask_tui.service.server import Place
from easytask_tui.service.transport import NoScheduler


@contextmanager
def saving(context: typer.Context, targets: Sequence[str], *, is_on: bool) -> Iterator[set[str]]:
    """Writes `active` before the event is sent, since `enable` loads the files.

    The caller adds each target that the scheduler accepts to the set. The others get their old `active` back.
    """
    from easytask_tui.definitions.editing.edits import Editor

    if not isinstance(workspace := place_of(context), Workspace):
        raise WorkspaceError("--save writes the workspace's files, so run it on the server.")
    if not settled(workspace).is_alive:
        raise NoScheduler(f"no scheduler is running in {workspace.root}, so nothing was saved.")
    editor = Editor(workspace)
    before = {}  # for each target that changes, its `active` as written
    for draft in map(editor.index.find, targets):
        is_active = draft.value_or_default("active") is not False
        if is_active == is_on:
            continue
        fields = editor.fields_of(draft.full_name)
        before[draft.full_name] = fields.get("active")
        if is_on and fields.get("needs_hand"):
            tell(f"{draft.full_name}: its `needs_hand` still says: {fields['needs_hand']}")
    editor.set_all({name: {"active": is_on} for name in before})
    files = list(editor.changes())
    editor.save()
    accepted: set[str] = set()
    try:
        yield accepted
    finally:
        if undone := {name: {"active": value} for name, value in before.items() if name not in accepted}:
            editor = Editor(workspace)
            editor.set_all(undone)
            editor.save()
        if len(undone) < len(before):
            tell(f"Wrote {some(files)}.")


def unsaved_switches(place: Place, documents: Sequence[Mapping[str, Any]]) -> dict[str, bool]:
    """The scheduler's switches that differ from `active` in these definitions. True is enabled."""
    if not documents:
        return {}
    active = _active_by_name(documents)
    return {
        name: is_on for name, is_on in _switches(place).items() if name in active and active[name] != is_on
    }


def _switches(place: Place) -> dict[str, bool]:
    from easytask_tui.service.reading.reads import open_reads

    try:
        with closing(open_reads(place)) as reads:
            return reads.switches()
    except (WorkspaceError, OSError):  # no scheduler has run here, or the caller may not read its store
        return {}


def _active_by_name(documents: Sequence[Mapping[str, Any]]) -> dict[str, bool]:
    active = {}
    for job in documents:
        active[job["name"]] = _is_active(job, default=True)
        default = _is_active(job.get("defaults", {}), default=True)
        for member in job.get("tasks", ()):
            active[f"{job['name']}/{member['name']}"] = _is_active(member, default)
    return active


def _is_active(fields: Mapping[str, Any], default: bool) -> bool:
    from easytask_tui.config.validation import values

    written = fields.get("active")  # it may also be "false" or 0
    return default if values.is_blank(written) else values.flag(written)


def tell_of(switches: Mapping[str, bool]) -> None:
    if enabled := [name for name, is_on in switches.items() if is_on]:
        tell(
            f"{some(enabled)}: enabled in the scheduler, but `active` is false in the definitions. "
            "To keep that: easytask events enable --save NAME"
        )
    if disabled := [name for name, is_on in switches.items() if not is_on]:
        tell(
            f"{some(disabled)}: disabled in the scheduler, but `active` is true in the definitions. "
            "To keep that: easytask events disable --save NAME"
        )
