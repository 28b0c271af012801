"""Reads a workspace's files, if they are safe to trust."""

import os
import shlex
import stat
from pathlib import Path

from easytask_tui.config.validation.limits import MAX_FILE_BYTES
from easytask_tui.config.validation.problems import FileProblem, InvalidDefinitions, error
from easytask_tui.config.validation.wording import printable
from easytask_tui.config.workspace import Workspace


class TextFiles:
    """What is wrong with a file or folder is added to `problems`, or raised if it cannot be read."""

    def __init__(self, workspace: Workspace, problems: list[FileProblem]) -> None:
        self._root, self._problems = workspace.root, problems

    def name_of(self, path: Path) -> str:
        return printable(str(path.relative_to(self._root) if path.is_relative_to(self._root) else path))

    def read(self, path: Path, unsaved: str | None = None) -> str:
        """The text, with its line ends and any byte-order mark as they were saved."""
        if unsaved is not None:
            self._check_size(path, len(unsaved.encode(errors="replace")))
            if path.exists():
                self._check_writers(path, path.stat())
            return unsaved
        return self.decoded(path, self.read_bytes(path))

    def read_bytes(self, path: Path) -> bytes:
        try:
            status = path.stat()
            if not stat.S_ISREG(status.st_mode):
                raise self._refusal(path, None, "this is not an ordinary file", "Remove or rename it.")
            self._check_size(path, status.st_size)
            self._check_writers(path, status)
            return path.read_bytes()
        except OSError as cause:
            raise InvalidDefinitions([self._unreadable(path, cause)]) from None

    def decoded(self, path: Path, data: bytes) -> str:
        try:
            text = data.decode()
        except UnicodeDecodeError as cause:
            line = cause.object.count(b"\n", 0, cause.start) + 1
            fault = f"this file is not UTF-8 text: it has the byte 0x{cause.object[cause.start]:02X}"
            raise self._refusal(path, line, fault, _SAVE_AS_UTF8) from None
        if "\0" in text:
            line = text.count("\n", 0, text.index("\0")) + 1
            raise self._refusal(path, line, "this file is not UTF-8 text: it has a NUL byte", _SAVE_AS_UTF8)
        return text

    def _check_size(self, path: Path, size: int) -> None:
        if size > MAX_FILE_BYTES:
            fault = f"this file is larger than the limit of {MAX_FILE_BYTES >> 20} MB"
            raise self._refusal(path, None, fault, "Split it into several files.")

    def _check_writers(self, path: Path, status: os.stat_result) -> None:
        if status.st_mode & stat.S_IWOTH:
            name = self.name_of(path)
            fault = "this is world-writable, so any user could run commands as the workspace's owner"
            self._problems.append(error(name, None, fault, f"Run: chmod o-w {shlex.quote(name)}"))

    def _unreadable(self, path: Path, cause: OSError) -> FileProblem:
        remedy = "Check that it is there, and that this user may read it."
        return error(self.name_of(path), None, f"this cannot be read: {cause.strerror}", remedy)

    def _refusal(self, path: Path, line: int | None, fault: str, remedy: str) -> InvalidDefinitions:
        return InvalidDefinitions([error(self.name_of(path), line, fault, remedy)])


_SAVE_AS_UTF8 = 'Save it with the encoding UTF-8, not UTF-16 ("Unicode") or Windows-1252 ("ANSI").'
