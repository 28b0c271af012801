"""Keeps checked definitions on disk, so that a start checks only the files that have changed since.

What is kept may be old: `read_again` compares it with the files. Deleting it costs one whole load.
"""

import hashlib
import os
import pickle
import sys
from contextlib import suppress
from dataclasses import fields, replace
from importlib.metadata import version
from pathlib import Path
from typing import Any, BinaryIO
from zoneinfo import ZoneInfo

from easytask_tui.config import machine_zone
from easytask_tui.config.settings import Settings, secret_variables
from easytask_tui.config.workspace import Workspace
from easytask_tui.definitions.catalogue import Catalogue, Job
from easytask_tui.schedule.calendars import Calendar

# Any other version of these might make other jobs of the same files.
_PACKAGES = ("definitions", "config", "schedule")
_LIBRARIES = ("croniter", "holidays", "lark", "pydantic", "pyyaml")
_JOBS_AT_ONCE = 1000  # pickle holds a copy of all that it writes in one call
_OUTDATED_SHARE = 0.1  # of the files; checking fewer again is about as quick as saving


class CatalogueCache:
    def __init__(self, workspace: Workspace) -> None:
        self._path = workspace.state_dir / "definitions.cache"
        self._program = _digest_of_program()  # now, since an upgrade may replace it while it runs
        self._key = b""
        self._kept = Catalogue({})  # without its jobs

    def read(self, settings: Settings) -> Catalogue | None:
        """None, unless this program saved it under these settings."""
        key = self._key_of(settings)
        # Damaged data can make pickle raise anything.
        with suppress(Exception), self._path.open("rb") as file:
            if file.read(len(key)) == key:
                kept: Catalogue = pickle.load(file)
                jobs = {job.name: job for part in iter(lambda: pickle.load(file), []) for job in part}
                self._key, self._kept = key, kept
                return replace(kept, jobs=jobs)
        return None

    def update(self, catalogue: Catalogue, settings: Settings) -> None:
        """Saves it, if that is worth the time. It may run in a thread while the jobs are in use."""
        key, kept = self._key_of(settings), self._kept
        outdated = sum(kept.outlines.get(name) != each for name, each in catalogue.outlines.items())
        is_usable = key == self._key and kept.calendars == catalogue.calendars
        if not catalogue.outlines or (is_usable and outdated <= _OUTDATED_SHARE * len(catalogue.outlines)):
            return
        draft, jobs = self._path.with_suffix(".new"), [*catalogue.jobs.values()]
        kept = replace(catalogue, jobs={})
        with suppress(OSError):  # as on a full disk
            try:
                with open(draft, "wb", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
                    file.write(key)
                    _dump(kept, file)
                    for first in range(0, len(jobs), _JOBS_AT_ONCE):
                        _dump(jobs[first : first + _JOBS_AT_ONCE], file)
                    _dump([], file)
                    file.flush()
                    os.fsync(file.fileno())
                draft.replace(self._path)
                self._key, self._kept = key, kept
            finally:
                draft.unlink(missing_ok=True)

    def _key_of(self, settings: Settings) -> bytes:
        facts = (self._program, settings.model_dump_json(), sorted(secret_variables(settings)))
        return hashlib.sha256(ascii(facts).encode()).digest()


def _digest_of_program() -> str:
    digest = hashlib.sha256(repr([sys.version, *map(version, _LIBRARIES)]).encode())
    for package in _PACKAGES:
        for source in sorted((Path(__file__).parents[1] / package).rglob("*.py")):
            digest.update(source.read_bytes())
    return digest.hexdigest()


def _dump(value: object, file: BinaryIO) -> None:
    pickler = pickle.Pickler(file, pickle.HIGHEST_PROTOCOL)
    pickler.dispatch_table = {Job: _fields_alone, Calendar: _fields_alone, ZoneInfo: _zone_by_name}
    pickler.dump(value)


def _fields_alone(value: Job | Calendar) -> Any:
    """Without its cached properties, which another thread may be adding."""
    return object.__new__, (type(value),), {each.name: getattr(value, each.name) for each in fields(value)}


def _zone_by_name(zone: ZoneInfo) -> Any:
    """The machine's may have come from a file, and pickle refuses such a one."""
    return machine_zone.zone_of, (machine_zone.name_of(zone),)
