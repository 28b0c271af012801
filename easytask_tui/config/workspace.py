"""Where a workspace is, and where it keeps things. Every command imports this, so it stays light."""

from __future__ import annotations

import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

SETTINGS_FILE = "easytask.toml"
STORE_FILE = "easytask.db"


class WorkspaceError(Exception):
    """Something about the workspace stops a command. The message says what, and how to fix it."""


@dataclass(frozen=True)
class Workspace:
    root: Path

    @classmethod
    def find(cls, named: Path | None = None) -> Workspace:
        """The folder named, else the nearest one upward that has settings, else the current one."""
        if named is not None:
            return cls(named.expanduser().resolve())
        here = Path.cwd()
        folders = (here, *here.parents)
        return cls(next((folder for folder in folders if os.path.isfile(folder / SETTINGS_FILE)), here))

    @property
    def exists(self) -> bool:
        return any((self.root / name).exists() for name in (SETTINGS_FILE, "jobs", ".easytask"))

    @property
    def owner(self) -> int:
        return self.root.stat().st_uid

    @property
    def is_mine(self) -> bool:
        return self.owner == os.geteuid()

    @property
    def settings_file(self) -> Path:
        return self.root / SETTINGS_FILE

    @cached_property
    def state_dir(self) -> Path:
        return self.root / ".easytask"

    @property
    def database(self) -> Path:
        return self.state_dir / STORE_FILE

    @property
    def store_note(self) -> Path:
        """It is there while the store is in PostgreSQL."""
        return self.state_dir / "in-postgres"

    @property
    def has_a_store(self) -> bool:
        return self.store_note.exists() or self.database.exists()

    @property
    def socket(self) -> Path:
        return self.state_dir / "api.sock"

    @property
    def lock(self) -> Path:
        return self.state_dir / "scheduler.lock"

    @property
    def scheduler_log(self) -> Path:
        return self.state_dir / "scheduler.log"

    @property
    def logs(self) -> Path:
        return self.state_dir / "logs"
