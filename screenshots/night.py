"""Ten good nights and a bad one, played by the real engine on a virtual clock into a real store."""

import heapq
import os
import shutil
from collections.abc import Mapping
from datetime import UTC, datetime
from itertools import count
from pathlib import Path

from easytask_tui.config.workspace import Workspace
from easytask_tui.definitions.loader import read_workspace
from easytask_tui.engine.engine import Engine
from easytask_tui.engine.model.attempts import Accepted, Began, Ended, Ending, Launch
from easytask_tui.engine.model.events import Event, Verb
from easytask_tui.engine.model.policy import Policy
from easytask_tui.runners.files import AttemptFiles
from easytask_tui.store.records import EventRecord
from easytask_tui.store.writer import Extras, Writer

NOW = datetime(2025, 3, 11, 2, 14, 7, tzinfo=UTC).timestamp()
_TONIGHT = datetime.fromtimestamp(NOW, UTC).date()
_SECONDS = {
    "fetch": 182,
    "clean-eu": 1010,
    "clean-us": 640,
    "merge": 95,
    "dump": 754,
    "upload": 311,
    "verify": 48,
}
_FAILURES = {("clean-us", 0), ("sync-rates", 0), ("clean-us", 4), ("upload", 2)}  # by how many nights ago
_STDOUT = {
    "clean-us": "cleaning orders of 2025-03-10\nconnecting to db-us:5432\n",
    "clean-eu": "".join(f"partition {part:02} of 24: \x1b[32mclean\x1b[0m\n" for part in range(1, 16)),
}
_STDERR = {
    "clean-us": 'psql: error: connection to server at "db-us" failed: timeout expired\n'
    "  Is the server running on that host and accepting TCP/IP connections?\n"
}


def play(root: Path, nights: int = 10, files: Mapping[str, str] = {}, outcome=None, events=()) -> Workspace:
    """`events` are sent on the way, each at its time."""
    shutil.copytree(Path(__file__).parent / "workspace", root)
    for name, text in files.items():
        (root / name).parent.mkdir(exist_ok=True)
        (root / name).write_text(text)
    for path in (root, *root.rglob("*")):
        os.chmod(path, 0o700)  # definitions that others may write to are refused
    workspace = Workspace(root)
    workspace.state_dir.mkdir()
    catalogue = read_workspace(workspace)[0].catalogue
    now = NOW - nights * 86400 - 7200
    engine, reports, order, log = Engine(Policy(), now), [], count(), []
    for at, event in events:
        heapq.heappush(reports, (at, next(order), event))
    engine.load(catalogue, now)
    engine.set_debug(lambda message: log.append((engine.now, message)))
    while now < NOW:
        while reports and reports[0][0] <= now:
            if isinstance(due := heapq.heappop(reports)[2], Event):
                assert (answer := engine.submit(due, now)).accepted, answer.reason
            else:
                engine.apply_reports([due], now)
        engine.tick(now)
        while engine.changes.instructions:
            for at, report in (outcome or usual_outcome)(workspace, engine.changes.instructions.pop(0), now):
                heapq.heappush(reports, (at, next(order), report))
        now = min(engine.next_due(), reports[0][0] if reports else NOW, NOW)
    engine.submit(Event.of(Verb.FREEZE_TASK, actor="ops", target="rotate-logs", note="disk swap"), NOW)

    writer = Writer(workspace.database, "boot")
    extras = Extras(
        definitions=list(catalogue.jobs.values()), scheduler={"started_at": NOW, "stopped_at": None}
    )
    extras.scheduler["calendars"] = catalogue.calendars
    extras.events += _events()
    writer.commit(engine.take_changes(), extras, NOW)
    writer.close()
    lines = (f"{datetime.fromtimestamp(at, UTC):%Y-%m-%dT%H:%M:%S%z} DEBUG   {what}\n" for at, what in log)
    workspace.scheduler_log.write_text("".join(lines))
    return workspace


def _events() -> list[EventRecord]:
    """A sample for the audit trail."""
    adopted = "the last scheduler ended without stopping; adopted 2 attempts still running"
    viewer = "audit is a viewer here, and may not send events; the owner lists who may under `operators`"
    held = "host db-us is held until 2025-03-10 23:00; what is running goes on"
    rows = [  # minutes ago, event, target, actor, origin, accepted, reason, note, options
        (3000, "START", None, "ops", "scheduler", True, "started in a console, as process 3117", None, {}),
        (
            2900,
            "HAND_OVER",
            None,
            "ops",
            "scheduler",
            True,
            "another scheduler takes over; jobs go on running",
            None,
            {},
        ),
        (2900, "START", None, "ops", "scheduler", True, "started as a service, as process 3254", None, {}),
        (1440, "START", None, "ops", "scheduler", True, "started as a service, as process 812", None, {}),
        (1440, "RECOVERY", None, "ops", "scheduler", True, adopted, None, {}),
        (610, "REFRESH_GRAPH", None, "token:ci", "api 10.0.4.7", True, "changed billing/invoice", None, {}),
        (255, "HOLD", None, "dba", "cli", True, held, "patching", {"host": "db-us", "until": "23:00"}),
        (228, "RELEASE", None, "dba", "cli", True, "released host db-us", None, {"host": "db-us"}),
        (9, "TERMINATE_TASK", "nightly-etl/clean-eu", "audit", "api", False, viewer, None, {}),
        (
            4,
            "FORCE_RUN_TASK",
            "nightly-etl",
            "ops",
            "console",
            False,
            "nightly-etl is already running",
            None,
            {},
        ),
        (
            0,
            "FREEZE_TASK",
            "rotate-logs",
            "ops",
            "console",
            True,
            "frozen for the rest of the day",
            "disk swap",
            {},
        ),
    ]
    return [
        EventRecord(
            number, event, target, actor, origin, NOW - ago * 60, accepted, reason, note, None, options
        )
        for number, (ago, event, target, actor, origin, accepted, reason, note, options) in enumerate(rows, 1)
    ]


def usual_outcome(workspace: Workspace, launch: Launch, now: float):
    name, key = launch.task.name, launch.key
    fails = (name, (_TONIGHT - launch.run_date).days) in _FAILURES
    end = now + (41 if fails else _SECONDS.get(name, 2.4))
    if launch.run_date == _TONIGHT:
        files = AttemptFiles(workspace.logs, key)
        files.stdout.parent.mkdir(parents=True, exist_ok=True)
        files.stdout.write_text(_STDOUT.get(name, ""))
        files.stderr.write_text(_STDERR.get(name, ""))
    yield now, Accepted(key, "batch-1")
    yield now, Began(key, now, 4000 + launch.run_id)
    yield (
        end,
        Ended(
            key,
            end,
            Ending.EXITED,
            2 if fails else 0,
            cpu_seconds=(end - now) / 3,
            peak_memory_bytes=(24 + 9 * len(name)) << 20,
        ),
    )
