"""What an agent keeps on its own disk: who it is, and what it has been told to run."""

from __future__ import annotations

import fcntl
import glob
import hashlib
import json
import os
import shutil
import socket
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, count
from pathlib import Path
from typing import NamedTuple
from uuid import uuid4

from easytask_tui.config.workspace import Workspace, WorkspaceError
from easytask_tui.definitions import disk
from easytask_tui.runners.files import AttemptFiles, is_a_look, open_privately
from easytask_tui.runners.order import Assignment

_OUTPUT_KEPT = 7 * 86_400
_STARTS = ".starts"


class SpooledAttempt(NamedTuple):
    workspace: str
    key: str
    boot: str
    assignment: Assignment

    @property
    def local_key(self) -> str:
        return f"{self.key}.{self.workspace}"

    def get_assignment(self) -> Assignment:
        return self.assignment


@dataclass(frozen=True)
class Spool(Workspace):
    """To `LocalAttempts` it is a workspace: commands start in `root`, and their files go to `folder`."""

    folder: Path
    lock_descriptor: int | None = field(default=None, compare=False)

    @classmethod
    def take(cls, root: Path, queues: Sequence[str], named: Path | None) -> Spool:
        """Locked until it is released, or this process ends."""
        for folder in [named.resolve()] if named else _folders_for(set(queues)):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            folder.chmod(0o700)
            lock = os.open(folder / "worker.lock", os.O_RDWR | os.O_CREAT, 0o600)
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                if not (folder / "entries").is_dir():
                    # With no record of what it started, it could start an attempt twice under its old identity.
                    (folder / "identity").unlink(missing_ok=True)
                    (folder / "entries").mkdir(mode=0o700)
                (folder / "queues").write_text("\n".join(queues), encoding="utf-8")
            except BlockingIOError:
                os.close(lock)
            except OSError:
                os.close(lock)  # or this process could never take it, even once the disk has room
                raise
            else:
                return cls(root, folder, lock)
        raise WorkspaceError(f"another worker is using {named}.\n  Give each its own --state.")

    def release(self) -> None:
        if self.lock_descriptor is not None:
            os.close(self.lock_descriptor)

    def is_intact(self) -> bool:
        """False once the folder, or a part that the agent cannot do without, has been deleted."""
        try:
            is_locked = self.lock_descriptor is None or os.path.samestat(
                os.fstat(self.lock_descriptor), os.stat(self._lock_file)
            )
        except OSError:
            return False
        return is_locked and self._entries.is_dir() and self._identity_file.exists()

    @cached_property
    def _lock_file(self) -> Path:
        return self.folder / "worker.lock"

    @cached_property
    def _identity_file(self) -> Path:
        return self.folder / "identity"

    @cached_property
    def place(self) -> str:
        """The start of every identity that is made in a folder of this path, on this machine."""
        return f"{_machine()}-{hashlib.sha256(os.fsencode(self.folder)).hexdigest()[:4]}"

    @cached_property
    def made_at(self) -> float:
        """When it got its identity."""
        return self._identity_file.stat().st_mtime

    @cached_property
    def state_dir(self) -> Path:
        return self.folder

    @cached_property
    def _entries(self) -> Path:
        return self.folder / "entries"

    @cached_property
    def identity(self) -> str:
        """It goes with the folder, so a worker that has lost its folder is never taken for the old one."""
        path = self._identity_file
        # Another machine's name means a cloned disk, and two workers must never have the same identity.
        if not path.exists() or path.read_text().rpartition("-")[0] != _machine():
            _write(str(path), self.place + uuid4().hex[:8])
            disk.sync(self.folder)
        return path.read_text()

    def entries(self) -> Iterator[SpooledAttempt]:
        for path in sorted(self._entries.glob("*.json")):
            with suppress(FileNotFoundError):  # its agent, in another thread, has just removed it
                yield SpooledAttempt(**json.loads(path.read_bytes()))

    def add(self, *entries: SpooledAttempt) -> None:
        """Durably: after a power cut, a command that may have run must not look like one that has not.

        Profiles are left out, since they may hold secrets. What is read back is watched, and never started.
        """
        for entry in entries:
            kept = {**entry.assignment, "profile_text": None, "secret_profiles": {}, "upstream_values": ""}
            _write(self._path(entry), json.dumps({**entry._asdict(), "assignment": kept}))
        disk.sync(self._entries)

    def note_starts(self, entries: Sequence[SpooledAttempt]) -> None:
        """Beside the day's output, and for as long. A restore asks for them."""
        for entry in (each for each in entries if not is_a_look(each.key)):
            of_the_day = AttemptFiles(self.logs, f"{entry.key.partition('/')[0]}/{entry.workspace}")
            with suppress(OSError), open(of_the_day.open(_STARTS), "a") as file:
                file.write(json.dumps([time.time(), entry.assignment["name"]]) + "\n")

    def started_since(self, workspace: str, moment: float) -> dict[str, int]:
        counts: Counter[str] = Counter()
        for path in self.logs.glob(f"*/{glob.escape(workspace)}{_STARTS}"):
            for line in path.read_text().splitlines():
                with suppress(ValueError):  # cut short by a full disk
                    at, name = json.loads(line)
                    counts[name] += at >= moment
        return +counts

    def remove(self, entry: SpooledAttempt) -> None:
        with suppress(FileNotFoundError):
            os.unlink(self._path(entry))

    def prune(self, in_use: set[str]) -> None:
        """`in_use` has the keys that are still held."""
        days = {key.partition("/")[0] for key in in_use}
        for day in self.logs.glob("*"):
            if day.name not in days and day.stat().st_mtime < time.time() - _OUTPUT_KEPT:
                shutil.rmtree(day, ignore_errors=True)

    def _path(self, entry: SpooledAttempt) -> str:
        return f"{self._entries}/{entry.local_key.replace('/', '_')}.json"


def _machine() -> str:
    return socket.gethostname().partition(".")[0]


def _write(path: str, text: str) -> None:
    """Whole or not at all. The caller syncs the folder."""
    with open(draft := f"{path}.new", "wb", opener=open_privately) as file:
        file.write(text.encode())
        file.flush()
        os.fsync(file)
    os.replace(draft, path)


def state_home() -> Path:
    return Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local/state") / "easytask"


def _folders_for(queues: set[str]) -> Iterator[Path]:
    """The folders of the most similar workers come first, so a worker that gains a queue still finds its jobs."""
    home = state_home()
    served = {
        path.parent: set(path.read_text(encoding="utf-8").splitlines())
        for path in sorted(home.glob("worker-*/queues"))
    }
    alike = sorted(
        (folder for folder in served if served[folder] & queues), key=lambda each: len(served[each] ^ queues)
    )
    numbered = (home / f"worker-{number}" for number in count(1))
    return chain(alike, (folder for folder in numbered if folder not in served))
