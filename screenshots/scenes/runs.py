"""A backfill that runs four dates at once, of which one has failed."""

import json
from datetime import date
from pathlib import Path

from easytask_tui.config.workspace import Workspace
from easytask_tui.definitions.loader import read_workspace
from easytask_tui.engine.engine import Engine
from easytask_tui.engine.model.attempts import Accepted, Began, Ended, Ending, Launch
from easytask_tui.engine.model.events import Event, Verb
from easytask_tui.engine.model.policy import Policy
from easytask_tui.store.writer import Extras, Writer
from screenshots.night import NOW
from screenshots.scene import Scene

_SALES = {
    "name": "sales",
    "trigger_times": "05:00",
    "flow": "fetch >> load >> publish",
    "tasks": [{"name": name, "cmd": f"./{name}.sh"} for name in ("fetch", "load", "publish")],
}


def _play(root: Path) -> None:
    workspace, start = Workspace(root), NOW - 300
    for folder in (root, root / "jobs", workspace.state_dir):
        folder.mkdir(mode=0o700)
    (root / "jobs/sales.json").write_text(json.dumps(_SALES))
    (root / "jobs/sales.json").chmod(0o600)
    catalogue = read_workspace(workspace)[0].catalogue
    engine = Engine(Policy(), start)
    engine.load(catalogue, start)
    dates = {"first": date(2025, 3, 1), "last": date(2025, 3, 9)}
    engine.submit(Event.of(Verb.BACKFILL, actor="ops", target="sales", parallel=4, **dates), start)
    for number, launch in enumerate(engine.changes.instructions):  # the list grows as tasks end
        assert isinstance(launch, Launch)
        now = start + 15 * number
        engine.apply_reports([Accepted(launch.key, "here"), Began(launch.key, now)], now)
        if number < 13:
            code = int((launch.task.name, launch.run_date.day) == ("load", 2))
            engine.apply_reports([Ended(launch.key, now + 10, Ending.EXITED, code)], now + 10)

    extras = Extras(
        definitions=list(catalogue.jobs.values()), scheduler={"started_at": start, "stopped_at": None}
    )
    writer = Writer(workspace.database, "boot")
    writer.commit(engine.take_changes(), extras, NOW)
    writer.close()


SCENES = {"runs": Scene(keys="o", folder="sales", make=_play)}
