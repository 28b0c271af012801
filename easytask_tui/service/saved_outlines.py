"""Lets a restart check only the files that have changed.

The store has the definitions that were loaded. This file adds the outlines of the files that they came from, which is
all that `read_again` needs beside them. It is no stored format: without it, a start costs one whole load.
"""

import hashlib
import json
from contextlib import closing, suppress
from dataclasses import replace

from easytask_tui.config.settings import Settings, secret_variables
from easytask_tui.config.workspace import Workspace, WorkspaceError
from easytask_tui.definitions.catalogue import Catalogue, FileOutline
from easytask_tui.service import stores
from easytask_tui.service.server import our_version
from easytask_tui.store.archive import Archive
from easytask_tui.store.reader import Reader

_FILE = "definitions.cache"


def save(workspace: Workspace, catalogue: Catalogue, settings: Settings) -> None:
    if catalogue.outlines:
        saved = {
            "checks": _digest_of_checks(settings),
            "jobs": _digest_of_jobs(catalogue),
            "outlines": catalogue.outlines,
        }
        with suppress(OSError):  # as on a full disk
            (path := workspace.state_dir / _FILE).touch(mode=0o600)
            path.write_text(json.dumps(saved))


def with_what_is_stored(workspace: Workspace, settings: Settings) -> Catalogue | None:
    """None unless this version saved them under these settings, for the very jobs that the store has."""
    with suppress(OSError, ValueError, LookupError, TypeError, WorkspaceError):
        saved = json.loads((workspace.state_dir / _FILE).read_bytes())
        if saved["checks"] != _digest_of_checks(settings):
            return None
        with closing(Reader(stores.in_use(workspace))) as reader:
            stored = Archive(reader, settings).catalogue()
        if saved["jobs"] == _digest_of_jobs(stored):
            return replace(
                stored, outlines={name: _outline_of(each) for name, each in saved["outlines"].items()}
            )
    return None


def _outline_of(fields: list[object]) -> FileOutline:
    return FileOutline._make(tuple(each) if isinstance(each, list) else each for each in fields)


def _digest_of_checks(settings: Settings) -> str:
    """Of all else that decides whether a file is valid, and what it means."""
    facts = our_version(), settings.model_dump_json(), sorted(secret_variables(settings))
    return hashlib.sha256(ascii(facts).encode()).hexdigest()


def _digest_of_jobs(catalogue: Catalogue) -> str:
    digest = hashlib.sha256(json.dumps(catalogue.calendars, sort_keys=True).encode())
    for job in catalogue.jobs.values():
        sources = [job.source, *(task.source for task in job.tasks.values())]
        digest.update(json.dumps([job.version, sources]).encode())
    return digest.hexdigest()
