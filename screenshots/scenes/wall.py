"""The wall."""

import heapq
import json
import re
from itertools import count
from pathlib import Path
from random import Random

from rich.terminal_theme import DEFAULT_TERMINAL_THEME

from easytask_tui.config.workspace import Workspace
from easytask_tui.console.look import NO_COLOUR, SIXTEEN
from easytask_tui.definitions.loader import read_workspace
from easytask_tui.engine.engine import Engine
from easytask_tui.engine.model.attempts import Accepted, Began, Ended, Ending
from easytask_tui.engine.model.policy import Policy
from easytask_tui.store.writer import Extras, Writer
from screenshots.night import NOW
from screenshots.scene import Scene


def play_tonight(root: Path, definitions: list[dict[str, object]]) -> None:
    """The last hour, by the real engine. Each command is `sleep N; exit CODE`, and is taken at its word."""
    workspace = Workspace(root)
    for folder in (root, root / "jobs", workspace.state_dir):
        folder.mkdir(0o700)
    for name, text in (("easytask.toml", 'timezone = "UTC"'), ("jobs/all.json", json.dumps(definitions))):
        (root / name).touch(0o600)
        (root / name).write_text(text)
    catalogue = read_workspace(workspace)[0].catalogue
    now, reports, order = NOW - 3600, [], count()
    engine = Engine(Policy(), now)
    engine.load(catalogue, now)
    while now < NOW:
        while reports and reports[0][0] <= now:
            engine.apply_reports([heapq.heappop(reports)[2]], now)
        engine.tick(now)
        while engine.changes.instructions:
            launch = engine.changes.instructions.pop(0)
            seconds, code = map(int, re.findall(r"\d+", launch.task.cmd))
            ended = Ended(launch.key, now + seconds, Ending.EXITED, code)
            for at, report in (
                (now, Accepted(launch.key, "batch-1")),
                (now, Began(launch.key, now, 4000)),
                (now + seconds, ended),
            ):
                heapq.heappush(reports, (at, next(order), report))
        now = min(engine.next_due(), reports[0][0] if reports else NOW, NOW)
    writer = Writer(workspace.database, "boot")
    extras = Extras(
        definitions=list(catalogue.jobs.values()), scheduler={"started_at": NOW, "stopped_at": None}
    )
    writer.commit(engine.take_changes(), extras, NOW)
    writer.close()


def _estate(root: Path) -> None:
    """Some 3,000 tasks in 40 groups, each a few chains side by side."""
    chance, groups = Random(3), []
    for subject in ("orders", "stock", "prices", "ledger", "search", "fraud", "mail", "returns"):
        for region in ("eu", "us", "asia", "uk", "latam"):
            chains = chance.randint(3, 8)
            tasks = [
                {
                    "name": f"step-{step:03}",
                    "cmd": f"sleep {chance.choice((10, 20, 40, 90))}; exit {2 * (chance.random() < 0.003)}",
                    "depends_on": [f"step-{step - chains:03}"] if step >= chains else None,
                }
                for step in range(chance.randint(25, 130))
            ]
            start = chance.choice(("01:20", "01:20", "01:40", "02:00", "02:10", "04:00"))
            groups.append({"name": f"{subject}-{region}", "trigger_times": start, "tasks": tasks})
    play_tonight(root, groups)


_ESTATE = Scene(keys="v", watch=True, folder="estate", make=_estate)

SCENES = {
    "wall": _ESTATE._replace(size=(200, 50)),
    "wall-small": _ESTATE._replace(keys="v full_stop"),
    "wall-few": Scene(keys="down down down v"),
    "wall-sixteen-colours": _ESTATE._replace(size=(120, 36), look=SIXTEEN, terminal=DEFAULT_TERMINAL_THEME),
    "wall-no-colour": _ESTATE._replace(size=(120, 36), look=NO_COLOUR),
}
