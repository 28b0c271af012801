"""Creates, changes and deletes definitions in their files. Nothing is written until `save`."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain, count
from pathlib import Path
from typing import Any

from easytask_tui.definitions.catalogue import Document, Kind, Source
from easytask_tui.definitions.editing import saving
from easytask_tui.definitions.editing.file_text import FileText, Route, plain
from easytask_tui.definitions.editing.index import Index, full_name
from easytask_tui.definitions.files import SUFFIXES, Files
from easytask_tui.definitions.loader import Loaded, read_workspace
from easytask_tui.definitions.names import quoted
from easytask_tui.definitions.problems import InvalidDefinitions
from easytask_tui.definitions.settings import read_settings
from easytask_tui.definitions.values import is_blank
from easytask_tui.definitions.workspace import Workspace, WorkspaceError


class Editor:
    """A name is a full name, a bare one that is unique, or an id. Every refusal is a `WorkspaceError`."""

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

    def fields_of(self, name: str) -> Document:
        """Its own fields as they are written, without its members or its group's defaults."""
        return {key: plain(value) for key, value in self.index.find(name).written.items() if key != "tasks"}

    def source_of(self, name: str) -> Source:
        return self.index.find(name).source

    def set_fields(self, name: str, fields: Mapping[str, Any]) -> None:
        """None removes a field."""
        draft = self.index.find(name)
        file = self._texts[draft.source.file]
        route, places = self.index.route_to(draft), self.index.places(draft)
        self._forget()
        # Removals come last, so that the object is never left with nothing to line a new field up with.
        for key, value in fields.items():
            if value is not None:
                *way, written_key = places.get(key, (*route, key))
                if file.at(tuple(way)).get(written_key) != plain(value):
                    file.set(tuple(way), str(written_key), plain(value))
        file.remove(places[key] for key, value in fields.items() if value is None and key in places)

    def create(self, kind: Kind, fields: Mapping[str, Any], file: Path | str | None = None) -> None:
        """Unless `file` says where, a member goes beside its group's others, and anything else in a new file."""
        given = {key: plain(value) for key, value in fields.items() if not is_blank(value)}
        if kind == "task" and given.keys().isdisjoint({"cmd", "wait_for", "task_group"}):
            raise WorkspaceError('A task needs a "cmd", or a "wait_for" to be a sensor.')
        group = self.index.group(str(given["task_group"])) if "task_group" in given else None
        if file is not None or group is None:
            text = self._text_at(file) if file else self._new_text(str(given.get("name", kind)))
            route = _list_for(kind, text)
        elif isinstance(group.fields.get("tasks"), list):
            text, route = self._texts[group.source.file], (*self.index.route_to(group), "tasks")
            del given["task_group"]
        else:
            text = self._texts[(group.members or [group])[-1].source.file]
            route = _list_for(kind, text)
        self._forget()
        text.append(route, given)

    def create_all(self, documents: Sequence[Document], stem: str) -> None:
        """Any number of definitions, in one new file named after `stem`."""
        self._forget()
        self._new_text(stem).append((), plain(documents[0] if len(documents) == 1 else documents))

    def delete(self, name: str, cascade: bool = False) -> list[str]:
        """`cascade` deletes a group's members, or what depends on a task. Returns the full names of all that go."""
        draft = self.index.find(name)
        if draft.members and not cascade:
            raise WorkspaceError(f"{draft.title} has tasks.\n  Add --cascade to delete them with it.")
        doomed = [draft, *(draft.members or (self.index.dependents(draft) if cascade else ()))]
        routes: dict[str, list[Route]] = {}
        for each in doomed:
            if not (each.is_nested and each.group is draft):
                routes.setdefault(each.source.file, []).append(self.index.route_to(each))
        self._forget()
        for file, within in routes.items():
            self._texts[file].remove(within)
        return [full_name(each) for each in doomed]

    def changes(self) -> dict[str, tuple[str, str]]:
        """The text before and after, by the name of each file that `save` would write."""
        return {text.name: (text.original or "", text.text) for text in self._changed()}

    def load(self) -> Loaded:
        """What the workspace would load as, if this were saved."""
        return read_workspace(self._workspace, {text.path: text.text for text in self._changed()})[0]

    def save(self) -> Loaded:
        changed = list(self._changed())
        with saving.taking_turns(self._workspace):
            loaded = self.load()
            if loaded.catalogue is None:
                raise InvalidDefinitions(loaded.problems)
            saving.write(changed)
        for text in changed:
            text.original = text.text if text.path.exists() else None
        return loaded

    def _changed(self) -> Iterator[FileText]:
        return (text for text in self._texts.values() if text.text != (text.original or ""))

    def _forget(self) -> None:
        vars(self).pop("index", None)

    def _new_text(self, stem: str) -> FileText:
        stem = re.sub(r"[^\w.-]+", "-", stem).strip(".-")[:50] or "jobs"
        folder = self._workspace.root / "jobs"
        paths = (folder / f"{each}.json" for each in chain([stem], (f"{stem}-{n}" for n in count(2))))
        free = (path for path in paths if not os.path.lexists(path))
        return self._text_at(next(path for path in free if self._files.name_of(path) not in self._texts))

    def _text_at(self, file: Path | str) -> FileText:
        root = self._workspace.root
        path = Path(os.path.normpath(root / file))
        if known := next(
            (each for each in self._texts.values() if each.path.resolve() == path.resolve()), None
        ):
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
    """The list that the file ends with, so that a file of one value stays so where it can."""
    if text.values:
        last, key = len(text.values) - 1, f"{kind}s"
        if isinstance(text.values[last], list):
            return (last,)
        if (
            isinstance(fields := text.values[last], dict)
            and "name" not in fields
            and isinstance(fields.get(key), list)
        ):
            return last, key
    return ()
