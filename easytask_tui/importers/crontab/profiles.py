"""Variables that several jobs share go into a private profile, since they often hold passwords."""

import os
import pwd
import re
import shlex
import stat
from contextlib import suppress
from pathlib import Path

from easytask_tui.config.validation.limits import MAX_NESTING
from easytask_tui.config.workspace import Workspace
from easytask_tui.importers.writing import Folder, NewFile

# Bash refuses these in a script, or reads them only as it starts.
_ONLY_IN_ENV = re.compile("E?UID|PPID|GROUPS|IFS|SHELLOPTS|BASH.*|LD_.*")
_NO_ONE = -1  # in place of a uid, if no owner would let the job's user read a profile
_HEADER = "# Variables from a crontab. Only its owner may read this file.\n"


class Profiles:
    def __init__(self, workspace: Workspace, source: str, *, are_sent: bool) -> None:
        """A profile that is sent to another host must be complete. Any other sources the profile before it."""
        self.files: list[NewFile] = []
        self._root, self._folder = workspace.root, Folder(workspace, "profiles")
        self._source, self._are_sent = source, are_sent
        self._latest: dict[int | None, tuple[str, dict[str, str], int]] = {}

    def holding(self, variables: dict[str, str], user: str | None) -> tuple[str | None, dict[str, str]]:
        """A profile for a job of this user, if there can be one, and the variables that it sets."""
        variables = {name: value for name, value in variables.items() if not _ONLY_IN_ENV.fullmatch(name)}
        owner = None if user is None or self._are_sent else self._reader(user)
        if not variables or owner == _NO_ONE:
            return None, {}
        before, known, depth = self._latest.get(owner, ("", {}, 0))
        if variables != known:
            if self._are_sent or depth == MAX_NESTING or known.keys() - variables.keys():
                before, known, depth = "", {}, 0
            lines = [f". {shlex.quote(before)}"] if before else []
            lines += [
                f"{name}={shlex.quote(value)}"
                for name, value in variables.items()
                if known.get(name) != value
            ]
            name = self._folder.new(self._source if owner is None else f"{self._source}-{user}", ".sh")
            self.files.append(NewFile(name, _HEADER + "\n".join(lines) + "\n", 0o600, owner))
            self._latest[owner] = name, variables, depth + 1
        return Path(self._latest[owner][0]).name, variables

    def _reader(self, user: str) -> int | None:
        """The uid that must own a profile, which the job's user reads. None is our own."""
        with suppress(KeyError, ValueError):
            uid = pwd.getpwnam(user).pw_uid
            if uid == os.geteuid():
                return None
            folders = [self._root / "profiles", self._root, *self._root.parents]
            if os.geteuid() == 0 and all(
                each.stat().st_mode & stat.S_IXOTH for each in folders if each.exists()
            ):
                return uid
        return _NO_ONE


def variables_in(workspace: Workspace, profile: str) -> dict[str, str]:
    """The variables in a profile from an earlier import, to recognise that import's jobs."""
    variables: dict[str, str] = {}
    name = f"profiles/{profile}"
    with suppress(OSError, ValueError, IndexError):
        for _ in range(MAX_NESTING):
            words = shlex.split((workspace.root / name).read_text("utf-8"), comments=True)
            variables = dict(word.split("=", 1) for word in words if "=" in word) | variables
            if words[0] != ".":
                break
            name = words[1]
    return variables
