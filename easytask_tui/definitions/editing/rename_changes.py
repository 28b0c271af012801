"""What else changes in the files when a definition gets a new name."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from easytask_tui.definitions.checking.draft import Draft
from easytask_tui.definitions.editing.index import Index
from easytask_tui.definitions.references import renamed_references


def changes_with_a_rename(draft: Draft, given: Mapping[str, Any], index: Index) -> dict[str, dict[str, Any]]:
    """By full name, each field that must change beside those `given`, which have the new name."""
    new_name = str(given["name"])

    def renamed(find: Callable[[str], Draft | None], written: str) -> str:
        """A reference by id stays as it is."""
        group, slash, name = written.rpartition("/")
        meant = find(written)
        if meant is draft and name == draft.name:
            return group + slash + new_name
        if meant and meant.group is draft and group == draft.name:
            return new_name + slash + name
        return written

    changes = {}
    across = partial(renamed, index.anything_called)
    for full_name, each in index.drafts.items():
        own = partial(index.task_of, each.group or each)
        fields = renamed_references(
            each.written, is_member=bool(each.group), is_own=own, within=partial(renamed, own), across=across
        )
        if each.group is draft and each.values.get("task_group") == draft.name:
            fields["task_group"] = new_name
        changes[full_name] = fields
    changes[draft.full_name] |= _former_names(draft, given)
    return {name: fields for name, fields in changes.items() if fields}


def _former_names(draft: Draft, given: Mapping[str, Any]) -> dict[str, Any]:
    """Earlier ones stay, since it is not known here which of them is loaded."""
    keeps_its_id = draft.id is not None and str(given.get(draft.id_key, draft.id)) == draft.id
    names = list(draft.values.get("renamed_from", ()))
    if not keeps_its_id:
        names.append(draft.name)
    names = [name for name in names if name != str(given["name"])]
    return {"renamed_from": names[0] if len(names) == 1 else names or None}
