"""The grid, its dialogs, and the events screen."""

import sqlite3
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from rich.terminal_theme import DEFAULT_TERMINAL_THEME

from easytask_tui.config.workspace import Workspace
from easytask_tui.console.look import NO_COLOUR, SIXTEEN
from easytask_tui.console.personal.themes import COLOUR_BLIND, DAY, SIXTEEN_BY_DAY, SIXTEEN_COLOUR_BLIND
from easytask_tui.service.on_disk import OnDisk
from easytask_tui.service.presence import Mode, Presence, SchedulerStatus
from screenshots import night
from screenshots.scene import RUNNING, TO_THE_FAILURE, Scene

_DEBUGGING = Presence(SchedulerStatus.OK, night.NOW - 86400, Mode.SERVICE, role="owner", debug=True)
_MAINTAINED = replace(
    RUNNING,
    since=night.NOW - 95,
    holds={"host db-us": "held (host db-us) until 2025-03-11 03:00 by dba: patching"},
    recovery="adopted 1 attempt still running, missed 1 trigger",
)
_EDITED = OnDisk(
    "edited",
    added=["vacuum"],
    changed=["nightly-etl/clean-us"],
    details=[
        "nightly-etl/clean-us: changed",
        '- env.PGCONNECT_TIMEOUT: "40"',
        '+ env.PGCONNECT_TIMEOUT: "120"',
        "vacuum: added",
        '+ cron: "0 4 * * sun"',
        '+ cmd: "vacuumdb --all"',
    ],
)

_SECTIONS = {"fetch": "extract", "clean-eu": "transform", "clean-us": "transform", "merge": "transform"}


def _with_sections(root: Path) -> None:
    night.play(root)
    with closing(sqlite3.connect(Workspace(root).database)) as store, store:
        for task, section in _SECTIONS.items():
            store.execute("UPDATE grid_row SET section = ? WHERE name = ?", (section, f"nightly-etl/{task}"))


SCENES = {
    "console": Scene((120, 32)),
    "small": Scene(),
    "large": Scene((200, 60), presence=_DEBUGGING),
    "folded": Scene(keys="z tab tab"),
    "filter": Scene(keys="/ c l e a n tab"),
    "question": Scene(keys="down down space down space r"),
    "force-run": Scene(keys=f"{TO_THE_FAILURE} r"),
    "mark": Scene(keys=f"{TO_THE_FAILURE} m k c d b space i s space d o w n"),
    "earlier-run": Scene(keys=f"{TO_THE_FAILURE} R d up up up up enter"),
    "maintenance": Scene(presence=_MAINTAINED, files=_EDITED),
    "differences": Scene(keys="u", files=_EDITED),
    "events": Scene((160, 32), keys="a down down"),
    "events-small": Scene(keys="a"),
    "problems": Scene(keys=f"{TO_THE_FAILURE} exclamation_mark"),
    "help": Scene((140, 50), keys="?"),
    "palette": Scene(keys=":"),
    "watch": Scene(keys="down down", presence=_DEBUGGING, watch=True),
    "no-scheduler": Scene(presence=Presence(SchedulerStatus.STOPPED, night.NOW - 40)),
    "empty": Scene(keys="", presence=Presence(SchedulerStatus.STOPPED), folder="new", make=lambda _: None),
    "sixteen-colours": Scene(look=SIXTEEN, terminal=DEFAULT_TERMINAL_THEME),
    "light": Scene((120, 32), look=DAY),
    "light-sixteen": Scene(look=SIXTEEN_BY_DAY, terminal=DEFAULT_TERMINAL_THEME),
    "colour-blind": Scene((120, 32), look=COLOUR_BLIND),
    "colour-blind-sixteen": Scene(look=SIXTEEN_COLOUR_BLIND),
    "sorted": Scene(keys="s s / - s t a t e : s , i enter"),
    "sections": Scene(keys="down left down down", folder="sections", make=_with_sections),
    "help-small": Scene(keys="?"),
    "no-colour": Scene(look=NO_COLOUR),
}
