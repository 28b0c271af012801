"""The timeline, history, replay and the forecast."""

import json
from dataclasses import replace
from functools import partial
from random import Random

from rich.terminal_theme import DEFAULT_TERMINAL_THEME

from easytask_tui.console.look import NO_COLOUR, SIXTEEN
from screenshots import night
from screenshots.scene import TO_THE_FAILURE, Scene

_STEPS = {  # minutes, and what each follows
    "snapshot": (4, ""),
    "pull-orders": (11, "snapshot"),
    "pull-stock": (6, "snapshot"),
    "pull-clicks": (19, "snapshot"),
    "pull-returns": (5, "snapshot"),
    "dedupe": (8, "pull-orders"),
    "sessions": (14, "pull-clicks"),
    "stock-levels": (7, "pull-stock pull-returns"),
    "revenue": (12, "dedupe pull-returns"),
    "funnel": (17, "sessions dedupe"),
    "demand": (13, "stock-levels revenue"),
    "cubes": (16, "funnel demand"),
    "checks": (4, "cubes"),
    "dashboards": (6, "checks"),
    "exports": (9, "checks"),
}
_WAREHOUSE = {
    "name": "warehouse",
    "trigger_times": "01:20",
    "must_finish_by": "03:00",
    "max_parallel": 3,
    "tasks": [
        {"name": name, "cmd": f"bin/{name}", "depends_on": after.split() or None}
        | {"retry_attempts": 1, "retry_delay": "3m"}
        for name, (_, after) in _STEPS.items()
    ],
}
_FILES = {
    "jobs/warehouse.json": json.dumps(
        [
            _WAREHOUSE,
            {"name": "settle", "trigger_times": "16:30", "calendar": "bank", "cmd": "bin/settle"},
        ]
    ),
    "calendars/bank.csv": "date,end,reason\n2025-03-12,,Founders Day\n",
}


def _outcome(workspace, launch, now):
    """The warehouse has good and bad nights, and its clicks grow."""
    *reports, (end, ended) = night.usual_outcome(workspace, launch, now)
    name, nights_ago = launch.task.name, (night.NOW - now) // 86400
    if name in _STEPS:
        growth = 1 - nights_ago / 45 if name in ("pull-clicks", "sessions") else 1
        end = now + round(60 * _STEPS[name][0] * growth * Random(f"{name}{now}").uniform(0.8, 1.2))
        flaky = name == "pull-orders" and nights_ago % 6 == 0 and now % 86400 < 5200
        fails = flaky or (name, nights_ago) in (("checks", 9), ("pull-stock", 17), ("exports", 3))
        end = now + 200 if fails else end
        ended = replace(ended, at=end, exit_code=int(fails), cpu_seconds=(end - now) / 3)
        ended = replace(ended, peak_memory_bytes=round(growth * _STEPS[name][0] * (48 << 20)))
    return [*reports, (end, ended)]


_MONTH = Scene(
    (160, 44),
    keys="/ w a r e enter",
    folder="month",
    make=partial(night.play, nights=30, files=_FILES, outcome=_outcome),
)
_LIGHT = {"look": SIXTEEN, "terminal": DEFAULT_TERMINAL_THEME}


def _month(keys: str, **changes: object) -> Scene:
    return _MONTH._replace(keys=f"{_MONTH.keys} {keys}", **changes)


SCENES = {
    "timeline": Scene(keys=f"{TO_THE_FAILURE} t"),
    "timeline-large": _month("t down down", size=(160, 36)),
    "timeline-no-colour": _month("t left down down down down down", size=(80, 24), look=NO_COLOUR),
    "history": Scene(keys=f"{TO_THE_FAILURE} h left left left left"),
    "history-usage": _month("h down down down down", size=(80, 24)),
    "history-large": _month("h down down down down", size=(200, 44)),
    "history-sixteen-colours": Scene(keys="/ d i s k enter h [", **_LIGHT),
    "replay": Scene(keys=f"{TO_THE_FAILURE} P [ left"),
    "forecast": Scene(keys="n"),
    "forecast-large": _month("n right", size=(180, 48)),
}
