"""Other hosts on a bad night: one is silent, one has no worker, and one is held."""

import json
from pathlib import Path

from easytask_tui.config.workspace import Workspace
from easytask_tui.definitions.loader import read_workspace
from easytask_tui.engine.engine import Engine
from easytask_tui.engine.model.attempts import Accepted, Began, Unheard, Worker
from easytask_tui.engine.model.events import Event, Verb
from easytask_tui.engine.model.policy import Policy
from easytask_tui.store.writer import Extras, Writer
from screenshots.night import NOW
from screenshots.scene import Scene

_WORKERS = [
    Worker("db1-5c1e09a7", "db1.internal", ["db1"], 1, 0.64, NOW - 311, reachable=False),
    Worker("etl1-83b2f4d0", "etl1.internal", ["etl1", "etl"], 1, 0.82, NOW, reachable=True),
    Worker("etl2-d97a61ce", "etl2.internal", ["etl2", "etl"], 1, 1.35, NOW, reachable=True),
    Worker("web1-20f6bb14", "web1.internal", ["web1"], 0, 0.07, NOW, reachable=True),
]
_TASKS = {  # its host, and the worker that takes it
    "dump": ("db1", _WORKERS[0]),
    "clean-eu": ("etl", _WORKERS[1]),
    "clean-us": ("etl", _WORKERS[2]),
    "archive": ("vault", None),
}


def _play(root: Path) -> None:
    tasks = [{"name": name, "cmd": f"./{name}.sh", "run_on_host": host} for name, (host, _) in _TASKS.items()]
    tasks.append({"name": "report", "cmd": "./report.sh", "dependency": "(S:dump)"})
    workspace, start = Workspace(root), NOW - 847
    for folder in (root, root / "jobs", workspace.state_dir):
        folder.mkdir(mode=0o700)
    (root / "jobs/nightly.json").write_text(json.dumps({"name": "nightly", "tasks": tasks}))
    (root / "jobs/nightly.json").chmod(0o600)
    catalogue = read_workspace(workspace)[0].catalogue
    engine = Engine(Policy(), start)
    engine.load(catalogue, start)
    for event, at in (
        (Event.of(Verb.HOLD, actor="ops", host="web1", note="patching"), start),
        (Event.of(Verb.HOLD, actor="ops", host="vault"), start),
        (Event.of(Verb.FORCE_RUN_TASK, actor="ops", target="nightly"), start),
    ):
        engine.submit(event, at)
    for launch in engine.changes.instructions:
        host, worker = _TASKS[launch.task.name]
        engine.apply_reports([Accepted(launch.key, host, worker.id)], start)
        engine.apply_reports([Began(launch.key, start)], start)
        engine.apply_reports([Unheard(launch.key, None if worker.reachable else worker.last_seen)], start)
    engine.submit(Event.of(Verb.RELEASE, actor="ops", host="vault"), NOW - 94)

    extras = Extras(
        definitions=list(catalogue.jobs.values()),
        scheduler={"started_at": start, "stopped_at": None},
        workers={worker.id: worker for worker in _WORKERS},
    )
    writer = Writer(workspace.database, "boot")
    writer.commit(engine.take_changes(), extras, NOW)
    writer.close()


SCENES = {
    "hosts": Scene(keys="W", folder="batch", make=_play),
    "unreachable": Scene(keys="full_stop", folder="batch", make=_play),
}
