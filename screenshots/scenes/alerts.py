"""The outbox on a night when the mail server is down."""

from dataclasses import replace
from pathlib import Path

from easytask_tui.engine.model.changes import Changes
from easytask_tui.store.records import Delivery
from easytask_tui.store.writer import Extras, Writer
from screenshots import night
from screenshots.night import NOW
from screenshots.scene import RUNNING, Scene

_ERROR = "Connection error while submitting email; Connection refused"
_BODY = (
    "nightly-etl/clean-us is FAILED in the run of 2025-03-11: exit 2, attempt 3 of 3.\n\n"
    'psql: error: connection to server at "db-us" failed: timeout expired\n'
    "  Is the server running on that host and accepting TCP/IP connections?\n\n"
    "On batch-1: easytask -C /srv/ops why nightly-etl/clean-us"
)
_ALERTS = [  # seconds ago, name, status, notifier, tries, whether it has arrived
    (5 * 86400, "", "TEST", "mail", 1, True),
    (4 * 86400, "nightly-etl/clean-us", "FAILED", "chat", 1, True),
    (4 * 86400 - 1900, "nightly-etl", "LATE", "chat", 1, True),
    (2 * 86400, "backup/upload", "FAILED", "mail", 3, True),
    (482, "nightly-etl/clean-us", "FAILED", "chat", 1, True),
    (482, "nightly-etl/clean-us", "FAILED", "mail", 22, False),
]


def _play(root: Path) -> None:
    deliveries = {}
    for number, (ago, name, status, notifier, tries, arrived) in enumerate(_ALERTS, 1):
        to = {"to": "oncall@example.org"} if notifier == "mail" else {}
        alert = Delivery(
            number, NOW - ago, name, None, status, notifier, to, f"{name} {status}", _BODY, tries
        )
        how = {"delivered_at": alert.at + 1} if arrived else {"error": _ERROR, "due_at": NOW + 24}
        deliveries[number] = alert._replace(**how)
    writer = Writer(night.play(root).database, "boot")
    writer.commit(Changes(), Extras(deliveries=deliveries), NOW)
    writer.close()


_WARNED = replace(RUNNING, warnings=(f"1 alert cannot be delivered through mail: {_ERROR}",))

SCENES = {"alerts": Scene((100, 24), keys="A", presence=_WARNED, folder="night", make=_play)}
