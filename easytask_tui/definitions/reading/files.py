"""Finds the files that hold definitions and calendars."""

import os
import re
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from easytask_tui.config.validation.limits import MAX_DEFINITIONS
from easytask_tui.config.validation.problems import FileProblem, error, with_remedy
from easytask_tui.config.validation.text_files import TextFiles
from easytask_tui.config.validation.wording import quoted
from easytask_tui.config.workspace import SETTINGS_FILE, Workspace
from easytask_tui.definitions.reading.json_reader import Array, read_json

_YAML_SUFFIXES = (".yaml", ".yml")
SUFFIXES = {".json", *_YAML_SUFFIXES}
# Scripts, notes and backups may lie beside the definitions, but these are probably meant to be read.
_NEARLY_DEFINITIONS = re.compile(r"\.(json[c5l]|ndjson|jsn|jil|(json|ya?ml)(\.txt|\s+))$", re.IGNORECASE)
_NOT_READ = with_remedy(
    "this file is not read, because its name does not end in .json, .yaml or .yml",
    "Rename it, or move it out of this folder. For JIL, use `easytask import jil`.",
)


def is_yaml(name: str) -> bool:
    return name.lower().endswith(_YAML_SUFFIXES)


def is_blank(text: str) -> bool:
    """As a failed export or a full disk leaves a file."""
    return not text.strip("\ufeff \t\r\n")


def parse(name: str, text: str, room: int = MAX_DEFINITIONS) -> Array:
    """The values at the top of the file that has this name and text."""
    if not is_yaml(name):
        return read_json(name, text, room)
    from easytask_tui.definitions.reading.yaml_reader import read_yaml

    return read_yaml(name, text, room)


class Files(TextFiles):
    def __init__(self, workspace: Workspace, problems: list[FileProblem]) -> None:
        super().__init__(workspace, problems)
        # A warning for each file that looks like definitions, and is not read.
        self.passed_over: list[FileProblem] = []

    def definitions(self, other_folders: Iterable[str]) -> Iterator[Path]:
        """Each file once, however many links and settings lead to it."""
        seen: set[str] = set()
        if os.path.lexists(self._root / "jobs"):
            yield from self._walk(self._root / "jobs", SUFFIXES, seen)
        for named in other_folders:
            folder = self._root / os.path.expanduser(named)
            if os.path.isdir(folder):
                yield from self._walk(folder, SUFFIXES, seen)
            else:
                fault = f'"definitions" lists {quoted(named)}, which is not a folder'
                self._problems.append(error(SETTINGS_FILE, None, fault, "Make it, or take it off the list."))

    def calendars(self) -> Iterator[Path]:
        """Files of every kind, so that none is passed over in silence."""
        if os.path.lexists(self._root / "calendars"):
            yield from self._walk(self._root / "calendars", None, set())

    def _walk(self, top: Path, suffixes: Collection[str] | None, seen: set[str]) -> Iterator[Path]:
        unvisited = [top]
        while unvisited:
            path = unvisited.pop()
            is_folder = path is top or os.path.isdir(path)
            if not (is_folder or suffixes is None or path.suffix.lower() in suffixes):
                if _NEARLY_DEFINITIONS.search(path.name):
                    self.passed_over.append(FileProblem("warning", self.name_of(path), None, _NOT_READ))
                continue
            if (real := os.path.realpath(path)) in seen:
                continue
            seen.add(real)
            if is_folder:
                unvisited += sorted(self._entries(path), reverse=True)
            else:
                yield path

    def _entries(self, folder: Path) -> list[Path]:
        try:
            self._check_writers(folder, folder.stat())
            return [entry for entry in folder.iterdir() if not entry.name.startswith(".")]
        except OSError as cause:
            self._problems.append(self._unreadable(folder, cause))
            return []
