"""Creates, changes and deletes definitions in their files. Nothing is written until `save`."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from easytask_tui.config.settings import read_settings
from easytask_tui.config.validation.problems import InvalidDefinitions
from easytask_tui.config.validation.values import is_blank
from easytask_tui.config.validation.wording import quoted
from easytask_tui.config.workspace import Workspace, WorkspaceError
from easytask_tui.definitions.catalogue import Document, Kind
from easytask_tui.definitions.checking.draft import Draft
from easytask_tui.definitions.checking.draft_reader import is_collection
from easytask_tui.definitions.editing import saving
from easytask_tui.definitions.editing.cascade import pruned_fields
from easytask_tui.definitions.editing.file_text import FileText, Route, plain
from easytask_tui.definitions.editing.index import Index
from easytask_tui.definitions.editing.rename_changes import changes_with_a_rename
from easytask_tui.definitions.loader import Loaded, read_workspace
from easytask_tui.definitions.names import numbered
from easytask_tui.definitions.reading.files import SUFFIXES, Files, is_yaml

_MAY_GIVE_A_TASK_WORK = ("cmd", "call", "wait_for", "task_group", "extends")


class Editor:
    """A name is a full name, a bare one that is unique, or an id.

    Every refusal is a `WorkspaceError`. An edit may then be half made in memory, so use a new editor.
    """

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._files = Files(workspace, [])  # `load` reports what is wrong with the folders
        self._folders = read_settings(workspace).definitions
        self._texts: dict[str, FileText] = {}
        for path in self._files.definitions(self._folders):
            name = self._files.name_of(path)
            self._texts[name] = FileText(path, name, self._files.read(path))

    @cached_property
    def index(self) -> Index:
        return Index(self._texts.values())

    @cached_property
    def as_exported(self) -> dict[str, Document]:
        """Each job on disk, with all that it inherits. Empty if the files have errors."""
        catalogue = read_workspace(self._workspace)[0].catalogue
        return {name: job.document for name, job in catalogue.jobs.items()} if catalogue else {}

    def fields_of(self, name: str) -> Document:
        """Its own fields as they are written, without its members or its group's defaults."""
        return {key: plain(value) for key, value in self.index.find(name).written.items() if key != "tasks"}

    def set_fields(self, name: str, fields: Mapping[str, Any]) -> None:
        """None removes a field."""
        self.set_all({name: fields})

    def set_all(self, fields_by_name: Mapping[str, Mapping[str, Any]]) -> list[str]:
        """Returns the names of the definitions that changed. What names one that is renamed changes too."""
        changes: dict[FileText, dict[Route, Any]] = defaultdict(dict)
        changed = []
        for name, fields in self._with_renames(fields_by_name).items():
            draft = self.index.find(name)
            text, places, route = self._text_of(draft), self.index.places(draft), self.index.route_to(draft)
            for key, value in fields.items():
                if differences := dict(text.differences(places.get(key, (*route, key)), plain(value))):
                    changes[text] |= differences
                    changed.append(name)
        for text, values in changes.items():
            self._drop_index()
            # Removals come last, so that an object is never left with nothing to line a new field up with.
            if given := {route: value for route, value in values.items() if value is not None}:
                text.set(given)
            text.remove([route for route, value in values.items() if value is None])
        return list(dict.fromkeys(changed))

    def _with_renames(self, given: Mapping[str, Mapping[str, Any]]) -> dict[str, Mapping[str, Any]]:
        widened = {self.index.find(name).full_name: fields for name, fields in given.items()}
        for name, fields in given.items():
            draft = self.index.find(name)
            if not is_blank(fields.get("name")) and str(fields["name"]) != draft.name:
                for other, changes in changes_with_a_rename(draft, fields, self.index).items():
                    widened[other] = {**changes, **widened.get(other, {})}
        return widened

    def create(self, kind: Kind, fields: Mapping[str, Any], file: Path | str | None = None) -> None:
        """Unless `file` says where, a member goes beside its group's others, and anything else in a new file."""
        self.create_all([(kind, fields)], str(fields.get("name") or kind), file)

    def create_all(
        self, definitions: Sequence[tuple[Kind, Mapping[str, Any]]], stem: str, file: Path | str | None = None
    ) -> None:
        """Definitions that need a new file go in the same file, named after `stem`."""
        additions: dict[FileText, dict[Route, list[Any]]] = defaultdict(lambda: defaultdict(list))
        for_a_new_file = []
        for kind, fields in definitions:
            given = {key: plain(value) for key, value in fields.items() if not is_blank(value)}
            if kind == "task" and given.keys().isdisjoint(_MAY_GIVE_A_TASK_WORK):
                raise WorkspaceError('A task needs a "cmd", a "call", or a "wait_for" to be a sensor.')
            group = self.index.group(str(given["task_group"])) if "task_group" in given else None
            if file:
                additions[text := self._text_at(file)][_list_for(kind, text)].append(given)
            elif group and (not group.members or "tasks" in group.written):
                del given["task_group"]
                route = self.index.places(group).get("tasks", (*self.index.route_to(group), "tasks"))
                additions[self._text_of(group)][route].append(given)
            elif group and _has_room_for(kind, text := self._text_of(group.members[-1])):
                additions[text][_list_for(kind, text)].append(given)
            else:  # a second object in a file of one object would not be standard JSON
                for_a_new_file.append(given)
        if for_a_new_file:
            additions[self._new_text(stem)][()].append(
                for_a_new_file if len(for_a_new_file) > 1 else for_a_new_file[0]
            )
        for text, lists in additions.items():
            self._drop_index()
            if new_lists := {route: lists.pop(route) for route in list(lists) if _lacks_list(text, route)}:
                text.set(new_lists)
            if lists:
                text.append(lists)

    def delete(self, name: str, cascade: bool = False) -> tuple[list[str], list[str]]:
        """`cascade` also deletes a group's members, and takes it out of the dependencies of others.

        Returns the full names of what is deleted, and of what no longer depends on it.
        """
        draft = self.index.find(name)
        if draft.members and not cascade:
            raise WorkspaceError(f"{draft.title} has tasks.\n  Add --cascade to delete them with it.")
        pruned = pruned_fields(draft, self.index) if cascade else {}
        self.set_all(pruned)
        return self.delete_all([name]), list(pruned)

    def delete_all(self, names: Iterable[str]) -> list[str]:
        """Groups go with their members. Returns the full names of all that is deleted."""
        named = map(self.index.find, names)
        unwanted = dict.fromkeys(each for draft in named for each in (draft, *draft.members))
        routes: dict[FileText, list[Route]] = defaultdict(list)
        for each in unwanted:
            if not (each.is_nested and each.group in unwanted):
                routes[self._text_of(each)].append(self.index.route_to(each))
        self._drop_index()
        for text, within in routes.items():
            text.remove(within)
        return [each.full_name for each in unwanted]

    def changes(self) -> dict[str, tuple[str, str]]:
        """The text before and after, by the name of each file that `save` would write."""
        return {text.name: (text.original or "", text.text) for text in self._changed()}

    def load(self) -> Loaded:
        """What the workspace would load as, if this were saved."""
        return read_workspace(self._workspace, {text.path: text.text for text in self._changed()})[0]

    def checked(self) -> Loaded:
        loaded = self.load()
        if loaded.catalogue is None:
            raise InvalidDefinitions(loaded.problems)
        return loaded

    def save(self) -> Loaded:
        changed = list(self._changed())
        with saving.taking_turns(self._workspace):
            saving.check_unchanged(changed)
            loaded = self.checked()
            saving.write(changed)
        for text in changed:
            text.original = text.text if text.path.exists() else None
        return loaded

    def _changed(self) -> Iterator[FileText]:
        return (text for text in self._texts.values() if text.text != (text.original or ""))

    def _drop_index(self) -> None:
        vars(self).pop("index", None)

    def _text_of(self, draft: Draft) -> FileText:
        return self._texts[draft.source.file]

    def _new_text(self, stem: str) -> FileText:
        stem = re.sub(r"[^\w.-]+", "-", stem).strip(".-")[:50] or "jobs"
        folder = self._workspace.root / "jobs"
        # In the language that the workspace is written in.
        suffix = ".yaml" if self._texts and all(map(is_yaml, self._texts)) else ".json"
        paths = (folder / (each + suffix) for each in numbered(stem))
        free = (path for path in paths if not os.path.lexists(path))
        return self._text_at(next(path for path in free if self._files.name_of(path) not in self._texts))

    def _text_at(self, file: Path | str) -> FileText:
        root = self._workspace.root
        path = Path(os.path.normpath(root / file))
        real = path.resolve()
        if known := next((each for each in self._texts.values() if each.path.resolve() == real), None):
            return known
        folders = [root / os.path.expanduser(folder) for folder in ("jobs", *self._folders)]
        steps = next((path.relative_to(each).parts for each in folders if path.is_relative_to(each)), None)
        if not steps or any(step.startswith(".") for step in steps) or path.suffix.lower() not in SUFFIXES:
            raise WorkspaceError(
                f"{quoted(str(file))} would never be loaded.\n  Name a .json or .yaml file in jobs/."
            )
        name = self._files.name_of(path)
        return self._texts.setdefault(name, FileText(path, name, None))


def _list_for(kind: Kind, text: FileText) -> Route:
    """The list that the file ends with, so that a file of one value gets no second value if possible."""
    match text.values[-1:]:
        case [list()]:
            return (len(text.values) - 1,)
        case [dict() as fields] if is_collection(fields):
            return len(text.values) - 1, f"{kind}s"
    return ()


def _has_room_for(kind: Kind, text: FileText) -> bool:
    """Whether the file ends with a list, or has several values at its top already."""
    return bool(_list_for(kind, text)) or len(text.values) > 1


def _lacks_list(text: FileText, route: Route) -> bool:
    return (
        bool(route)
        and isinstance(route[-1], str)
        and not isinstance(text.at(route[:-1]).get(route[-1]), list)
    )
