"""A file that was loaded again, what that left stale, and a step that was bypassed."""

import json
from functools import partial

from easytask_tui.console.look import NO_COLOUR
from easytask_tui.engine.model.events import Event, Verb
from screenshots import night
from screenshots.scene import Scene


def _chain(name: str, steps: str, **fields: str) -> dict:
    tasks = [{"name": step, "cmd": f"bin/{step}"} for step in steps.split()]
    return {"name": name, **fields, "flow": " >> ".join(steps.split()), "tasks": tasks}


_FILES = {
    "jobs/nightly.json": json.dumps(
        [
            _chain("feeds", "receive load", trigger_times="00:30"),
            _chain("ledger", "accrue fees post", dependency="(S:feeds)"),
            _chain("risk", "price limits", dependency="(S:feeds)"),
            _chain("reports", "render send", dependency="(S:ledger) and (S:risk)"),
            {"name": "archive", "trigger_times": "01:00", "cmd": "bin/archive"},
            {"name": "rotate-logs", "trigger_times": "04:00", "cmd": "bin/rotate-logs"},
        ]
    )
}
_BYPASS = night.NOW - 86400, Event.of(Verb.BYPASS_TASK, actor="ops", target="archive", note="no tape")
_RERUN = night.NOW - 300, Event.of(Verb.RERUN_TASK, actor="ops", target="feeds/load", note="new file")

_GOOD = Scene(folder="feeds", make=partial(night.play, nights=4, files=_FILES))
_STALE = Scene(folder="stale", make=partial(night.play, nights=4, files=_FILES, events=[_BYPASS, _RERUN]))

SCENES = {
    "rerun-downstream": _GOOD._replace(keys="down down R"),
    "offer": _GOOD._replace(keys="/ f e e s enter p"),
    "bypass": _GOOD._replace(keys="/ f e e s enter B"),
    "stale": _STALE._replace(keys=".", size=(100, 30)),
    "stale-no-colour": _STALE._replace(keys=". z", look=NO_COLOUR),
    "stale-why": _STALE._replace(keys="/ s e n d enter w"),
    "stale-history": _STALE._replace(keys=". h"),
    "stale-graph": _STALE._replace(keys=". g G"),
    "stale-wall": _STALE._replace(keys="v"),
}
