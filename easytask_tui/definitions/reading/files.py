"""Finds the files that hold definitions, and reads those that are safe to trust."""

import os
import shlex
import stat
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from easytask_tui.definitions.limits import MAX_DEFINITIONS, MAX_FILE_BYTES
from easytask_tui.definitions.names import printable, quoted
from easytask_tui.definitions.problems import InvalidDefinitions, Problem, error
from easytask_tui.definitions.reading.json_reader import Array, read_json
from easytask_tui.definitions.workspace import SETTINGS_FILE, Workspace

_YAML_SUFFIXES = (".yaml", ".yml")
SUFFIXES = {".json", *_YAML_SUFFIXES}


def is_yaml(name: str) -> bool:
    return name.lower().endswith(_YAML_SUFFIXES)


def parse(name: str, text: str, room: int = MAX_DEFINITIONS) -> Array:
    """The values at the top of the file that has this name and text."""
    if not is_yaml(name):
        return read_json(name, text, room)
    from easytask_tui.definitions.reading.yaml_reader import read_yaml

    return read_yaml(name, text, room)


class Files:
    """What is wrong with a file or folder is added to `problems`, or raised if it cannot be read."""

    def __init__(self, workspace: Workspace, problems: list[Problem]) -> None:
        self._root, self._problems = workspace.root, problems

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
        if os.path.lexists(self._root / "calendars"):
            yield from self._walk(self._root / "calendars", {".csv"}, set())

    def name_of(self, path: Path) -> str:
        return printable(str(path.relative_to(self._root) if path.is_relative_to(self._root) else path))

    def read(self, path: Path, unsaved: str | None = None) -> str:
        """The text, with its line ends and any byte-order mark as they were saved."""
        if unsaved is not None:
            self._check_size(path, len(unsaved.encode(errors="replace")))
            if path.exists():
                self._check_writers(path, path.stat())
            return unsaved
        try:
            status = path.stat()
            if not stat.S_ISREG(status.st_mode):
                raise self._refusal(path, None, "this is not an ordinary file", "Remove or rename it.")
            self._check_size(path, status.st_size)
            self._check_writers(path, status)
            text = path.read_bytes().decode()
        except OSError as cause:
            raise InvalidDefinitions([self._unreadable(path, cause)]) from None
        except UnicodeDecodeError as cause:
            line = cause.object.count(b"\n", 0, cause.start) + 1
            fault = f"this file is not UTF-8 text: it has the byte 0x{cause.object[cause.start]:02X}"
            raise self._refusal(path, line, fault, _SAVE_AS_UTF8) from None
        if "\0" in text:
            line = text.count("\n", 0, text.index("\0")) + 1
            raise self._refusal(path, line, "this file is not UTF-8 text: it has a NUL byte", _SAVE_AS_UTF8)
        return text

    def _walk(self, top: Path, suffixes: Collection[str], seen: set[str]) -> Iterator[Path]:
        unvisited = [top]
        while unvisited:
            path = unvisited.pop()
            is_folder = path is top or os.path.isdir(path)
            if not (is_folder or path.suffix.lower() in suffixes):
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

    def _check_size(self, path: Path, size: int) -> None:
        if size > MAX_FILE_BYTES:
            fault = f"this file is larger than the limit of {MAX_FILE_BYTES >> 20} MB"
            raise self._refusal(path, None, fault, "Split it into several files.")

    def _check_writers(self, path: Path, status: os.stat_result) -> None:
        if status.st_mode & stat.S_IWOTH:
            name = self.name_of(path)
            fault = "this is world-writable, so any user could run commands as the workspace's owner"
            self._problems.append(error(name, None, fault, f"Run: chmod o-w {shlex.quote(name)}"))

    def _unreadable(self, path: Path, cause: OSError) -> Problem:
        remedy = "Check that it is there, and that this user may read it."
        return error(self.name_of(path), None, f"this cannot be read: {cause.strerror}", remedy)

    def _refusal(self, path: Path, line: int | None, fault: str, remedy: str) -> InvalidDefinitions:
        return InvalidDefinitions([error(self.name_of(path), line, fault, remedy)])


_SAVE_AS_UTF8 = 'Save it with the encoding UTF-8, not UTF-16 ("Unicode") or Windows-1252 ("ANSI").'
