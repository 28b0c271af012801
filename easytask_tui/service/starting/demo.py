"""The demo's workspace: making it, starting its jobs, and removing it with all that it started."""

import os
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from importlib import resources
from pathlib import Path
from shutil import copyfile
from tempfile import TemporaryDirectory

from easytask_tui.config.workspace import Workspace
from easytask_tui.definitions.states import LIVE
from easytask_tui.engine.model.events import Verb
from easytask_tui.service.client import Sender
from easytask_tui.service.starting.one_shot import OneShotScheduler
from easytask_tui.store.database import NoStore
from easytask_tui.store.reader import Reader

# Their schedules would keep a visitor waiting.
FORCED_AT_ONCE = ("nightly-etl", "backup", "customers", "reindex-search")


@contextmanager
def throwaway_workspace() -> Iterator[Workspace]:
    with TemporaryDirectory(prefix="easytask-") as scratch:
        workspace = Workspace(Path(scratch).resolve() / "demo")
        with resources.as_file(resources.files("easytask_tui") / "demo") as sample:
            _copy(sample, workspace.root)
        try:
            yield workspace
        finally:
            with suppress(NoStore):
                terminate_everything(workspace)


def _copy(sample: Path, root: Path) -> None:
    """Privately, whatever the umask and the modes in the package: world-writable definitions are refused."""
    umask = os.umask(0o077)
    try:
        for path in sample.rglob("*.*"):
            (root / path.relative_to(sample)).parent.mkdir(parents=True, exist_ok=True)
            copyfile(path, root / path.relative_to(sample))
    finally:
        os.umask(umask)


def force_some_jobs(workspace: Workspace) -> None:
    Sender(workspace, "cli").send(Verb.FORCE_RUN_TASK, FORCED_AT_ONCE)


def terminate_everything(workspace: Workspace) -> None:
    with closing(Reader(workspace.database)) as reader, closing(OneShotScheduler(workspace)) as one_shot:
        if any(row.state in LIVE for row in reader.rows()):
            one_shot.start(load_files=False)
        while running := {row.job for row in reader.rows() if row.state in LIVE}:
            Sender(workspace, "cli").send(Verb.TERMINATE_TASK, sorted(running))
            time.sleep(0.05)
