"""The grid, its dialogs, and the events screen."""

from dataclasses import replace

from rich.terminal_theme import DEFAULT_TERMINAL_THEME

from easytask_tui.console.look import NO_COLOUR, SIXTEEN
from easytask_tui.service.on_disk import OnDisk
from easytask_tui.service.presence import Mode, Presence, Status
from screenshots import night
from screenshots.scene import RUNNING, TO_THE_FAILURE, Scene

_DEBUGGING = Presence(Status.OK, night.NOW - 86400, Mode.SERVICE, role="owner", debug=True)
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
    "help": Scene((140, 50), keys="?"),
    "palette": Scene(keys=":"),
    "watch": Scene(keys="down down", presence=_DEBUGGING, watch=True),
    "no-scheduler": Scene(presence=Presence(Status.STOPPED, night.NOW - 40)),
    "empty": Scene(keys="", presence=Presence(Status.STOPPED), folder="new", make=lambda _: None),
    "sixteen-colours": Scene(look=SIXTEEN, terminal=DEFAULT_TERMINAL_THEME),
    "no-colour": Scene(look=NO_COLOUR),
}
