"""Dumps the store of a short real run, for the present format: `python -m tests.store.formats.make`.

Once a format is released its dump is never made again, as it stands for the stores that users have.
"""

import getpass
import os
import re
import socket
import sqlite3
from contextlib import ExitStack, closing
from pathlib import Path
from tempfile import TemporaryDirectory

from easytask_tui.runners.processes import boot_id
from easytask_tui.store.database import FORMATS
from tests.support.cluster import Broker, Machine
from tests.support.listening import WebServer
from tests.support.play import after, group, single, task
from tests.support.serving import send
from tests.support.waiting import until
from tests.support.workspaces import Place, counted, gated

DEFINITIONS = [
    group(
        "etl",
        {"cron": "0 3 29 2 *"},
        fetch=task(cmd="echo rows=7 >> $EASYTASK_OUTPUT"),
        load=after("V:fetch.rows > 0", cmd="test -e mended", retry_attempts=1, alert="hook"),
        report=after("S:load"),
    ),
    group("billing", {"dependency": "S:etl"}, invoice=task(cmd=counted("invoice"))),
    group("feed", fetch=task()),
    group("report", {"dependency": "S:feed"}, send=task()),
    single("drop", on_file={"file": "*.csv", "stable_for": 0}),
    single("tick", every="1s"),
    single("far", run_on_host="elsewhere"),
    single("held", cmd=counted("held")),
    single("long", cmd=gated("long")),
]


def live_a_little(place):
    send(place, "HOLD", "held", note="maintenance")
    send(place, "FORCE_RUN_TASK", "etl", "far", "held", "long")
    for name, state in {"etl": "FAILED", "far": "SUCCESS", "long": "RUNNING", "tick": "SUCCESS"}.items():
        place.wait_for(name, state)
    (place.root / "rates.csv").touch()
    place.wait_for("drop", "SUCCESS")
    send(place, "FORCE_RUN_TASK", "feed")
    place.wait_for("report", "SUCCESS")
    send(place, "MODIFY_TASK_STATUS", "feed/fetch", status="SKIPPED")  # which leaves the report stale
    send(place, "BYPASS_TASK", "far", always=True)
    send(place, "DISABLE_TASK", "tick")
    send(place, "NOTE", "etl", note="Zoë's on it")
    until(lambda: all(each.delivered_at for each in place.read(lambda reader: reader.deliveries())))
    until(lambda: all(each.finished_at for each in place.runs("tick")))


def dump(folder):
    os.environ["no_proxy"] = "127.0.0.1"
    with ExitStack() as stack:
        broker, web = Broker(folder), stack.enter_context(closing(WebServer().up()))
        stack.callback(broker.kill)
        stack.callback(Machine(folder / "machine", broker.url, "elsewhere").start().clear_away)
        settings = f'timezone = "UTC"\nbroker = "{broker.url}"\n[notifiers]\nhook = "json://{web.address}"'
        place = Place(folder / "ops", DEFINITIONS, settings)
        stack.callback(place.clear_away)
        place.serve()
        live_a_little(place)
        place.cli("backup", folder / "copy.db")
    with closing(sqlite3.connect(folder / "copy.db")) as database:
        _make_anonymous(database, folder)
        return "\n".join(database.iterdump()) + "\n"


def _make_anonymous(database, folder):
    user, host = getpass.getuser(), socket.gethostname().partition(".")[0]
    changes = {
        str(folder): "/srv",
        boot_id(): "another-boot",
        socket.gethostname(): "batch",
        host: "batch",
        user: "ops",
    }
    pattern = re.compile(rf"(?<!\w)({'|'.join(map(re.escape, changes))})(?!\w)")
    database.create_function("anonymous", 1, lambda text: pattern.sub(lambda found: changes[found[0]], text))
    for (table,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall():
        for _, column, *_ in database.execute(f"PRAGMA table_info({table})").fetchall():
            database.execute(
                f'UPDATE {table} SET "{column}" = anonymous("{column}") WHERE typeof("{column}") = \'text\''
            )


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        Path(__file__).with_name(f"{FORMATS[-1]}.sql").write_text(dump(Path(scratch)), encoding="utf-8")
