"""Definitions from outside the workspace, to be created in it or to change those of the same names."""

from pathlib import Path
from typing import Any, NamedTuple

from easytask_tui.config.validation.problems import FileProblem, InvalidDefinitions, in_order
from easytask_tui.config.validation.values import is_blank
from easytask_tui.config.workspace import WorkspaceError
from easytask_tui.definitions.catalogue import Kind, Source
from easytask_tui.definitions.checking.directory import Directory
from easytask_tui.definitions.checking.draft import Draft
from easytask_tui.definitions.checking.draft_reader import Drafts, unwrapped
from easytask_tui.definitions.checking.jobs import document_of
from easytask_tui.definitions.editing.edits import Editor
from easytask_tui.definitions.reading.files import parse

_NESTING = ("tasks", "task_group")


class Applied(NamedTuple):
    """Full names."""

    created: list[str]
    updated: list[str]


class Incoming:
    """A fault in a field is reported at its own line of the file, before anything is changed."""

    def __init__(
        self, editor: Editor, file: str, text: str, kind: Kind | None = None, target: Draft | None = None
    ) -> None:
        """`target` is what the file's one definition is to change, whatever name it gives."""
        self._editor, self._file = editor, file
        values = parse(file, text)
        if target:
            match values:
                case [dict() as fields] | [[dict() as fields]]:
                    fields.setdefault("name", target.name)
                case _:
                    raise WorkspaceError(f"{file} must hold one definition, to update {target.title} with.")
        problems: list[FileProblem] = []
        drafts = Drafts(problems, editor.index.templates, inherits=False)
        drafts.add(values, Source(file, 1), kind)
        if drafts.templates:
            raise WorkspaceError(
                f"{file} has templates, which no command edits.\n  Put them in a file in jobs/."
            )
        groups = [each for each in editor.index.drafts.values() if each.role == "group"]
        Directory(drafts.all, {name for each in groups for name in (each.name, each.id) if name}, problems)
        if problems := problems + drafts.shape_problems:
            raise InvalidDefinitions(in_order(problems))
        if not drafts.all:
            raise WorkspaceError(f"{file} holds no definitions.")
        self._outermost = [draft for draft in drafts.all if draft.group is None]
        self._target = target

    def create(self) -> Applied:
        for draft in self._outermost:
            if there := self._existing(draft):
                fault = f"{there.title} exists already, at {there.source.file}:{there.source.line}"
                raise InvalidDefinitions([draft.problem("name", fault, "Update it, or choose another name.")])
        return self._apply(dict.fromkeys(self._outermost), keeps_others=False)

    def update(self) -> Applied:
        """Fields that the file leaves out are kept, and blank ones are removed."""
        find = self._editor.index.find
        return self._apply(
            {draft: self._target or find(self._full_name(draft)) for draft in self._outermost},
            keeps_others=True,
        )

    def create_or_replace(self) -> Applied:
        """A job that is as the file says is left alone, so that it keeps its `extends`."""
        pairs = {draft: self._existing(draft) for draft in self._outermost}
        different = {
            draft: there
            for draft, there in pairs.items()
            if there is None or self._editor.as_exported.get(there.full_name) != document_of(draft)
        }
        return self._apply(different, keeps_others=False)

    def delete_the_rest(self) -> list[str]:
        """Deletes what the file does not have, or has as the other kind. Returns the full names."""
        kept = {self._full_name(draft): draft.role for draft in self._outermost}
        kept |= {member.full_name: member.role for draft in self._outermost for member in draft.members}
        kept |= {name.partition("/")[0]: "group" for name in kept if "/" in name}
        there = self._editor.index.drafts
        return self._editor.delete_all(
            [name for name, draft in there.items() if kept.get(name) != draft.role]
        )

    def _apply(self, pairs: dict[Draft, Draft | None], keeps_others: bool) -> Applied:
        new: list[tuple[Kind, dict[str, Any]]] = []
        created: list[str] = []
        changes: dict[str, dict[str, Any]] = {}
        for draft, there in pairs.items():
            if there is None:
                group = {key: draft.written[key] for key in ["task_group"] if key in draft.written}
                new.append(("group" if draft.role == "group" else "task", document_of(draft) | group))
                created += [self._full_name(draft), *(member.full_name for member in draft.members)]
                continue
            changes[there.full_name] = _changes(draft, there, keeps_others)
            for member in draft.members:
                name = f"{there.name}/{member.name}"
                if known := self._editor.index.drafts.get(name):
                    changes[name] = _changes(member, known, keeps_others)
                else:
                    new.append(("task", document_of(member) | {"task_group": there.name}))
                    created.append(name)
        self._editor.create_all(new, str(new[0][1]["name"]) if len(new) == 1 else Path(self._file).stem)
        return Applied(created, self._editor.set_all(changes))

    def _existing(self, draft: Draft) -> Draft | None:
        return self._editor.index.drafts.get(self._full_name(draft))

    def _full_name(self, draft: Draft) -> str:
        group = self._editor.index.group(draft.values["task_group"]) if "task_group" in draft.values else None
        return f"{group.name}/{draft.name}" if group else str(draft.name)


def _changes(draft: Draft, there: Draft, keeps_others: bool) -> dict[str, Any]:
    if draft.role != there.role:
        fault = f"{draft.title} has the name of {there.title}, at {there.source.file}:{there.source.line}"
        raise InvalidDefinitions([draft.problem("name", fault, "Rename or delete one of the two.")])
    given = unwrapped(draft.fields)
    dropped = [key for key in there.written if not keeps_others or (key in given and is_blank(given[key]))]
    return {
        key: value for key, value in (dict.fromkeys(dropped) | draft.written).items() if key not in _NESTING
    }
