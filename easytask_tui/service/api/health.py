"""The answer to `GET /health`. A standby gives its own part, and the leader's."""

import os
import socket
import time
from typing import Any, Protocol

from easytask_tui.config import machine_zone
from easytask_tui.config.settings import Settings
from easytask_tui.service import reports
from easytask_tui.service.presence import Mode, SchedulerStatus
from easytask_tui.service.roles import ApiCaller
from easytask_tui.service.scheduler import Scheduler

WITH_NO_LEADER: dict[str, Any] = {
    **dict.fromkeys(("active", "store_error", "broker_warning", "recovery")),
    "debug": False,
    "open_problems": 0,
    "problems": [],
    "holds": {},
    "warnings": [],
}


class SchedulerProcess(Protocol):
    settings: Settings
    since: float
    mode: Mode


def of_the_process(process: SchedulerProcess, error: str | None, caller: ApiCaller) -> dict[str, Any]:
    return {
        "status": SchedulerStatus.FAILING if error else SchedulerStatus.OK,
        "since": reports.iso(process.since),
        "time": time.time(),
        "timezone": machine_zone.name_of(process.settings.zone),
        "mode": process.mode,
        "pid": os.getpid(),
        "role": caller.title,
        "roles": [each._asdict() for each in caller.grants],
        "error": error,
    }


def of_the_leader(scheduler: Scheduler) -> dict[str, Any]:
    broker_error = scheduler.remote.connections.broker_error
    broker_warning = broker_error and f"the broker cannot be reached: {broker_error}"
    return {
        "standby": False,
        "active": socket.gethostname(),
        "debug": scheduler.debug,
        "store_error": scheduler.store_error,
        "open_problems": len(scheduler.engine.problems),
        "problems": scheduler.problems[:100],
        "holds": {hold.scope: hold.reason for hold in scheduler.engine.holds.values()},
        "warnings": [*filter(None, [broker_warning]), *scheduler.outbox.warnings],
        "broker_warning": broker_warning,
        "recovery": scheduler.recovery,
    }
