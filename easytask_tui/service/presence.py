"""Whether a scheduler is there, found by asking it: a dead or stuck one never looks alive."""

import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import Any

from easytask_tui.service import lock
from easytask_tui.service.roles import Grant
from easytask_tui.service.server import Place, Server, request
from easytask_tui.service.transport import NoAnswer, NoScheduler

_POLL = 0.02


class Mode(StrEnum):
    EMBEDDED = "embedded"  # in a console
    SERVICE = "service"  # `easytask serve`
    ONE_SHOT = "one-shot"  # for `easytask run`; it fires no triggers


class SchedulerStatus(StrEnum):
    OK = "ok"
    FAILING = "failing"  # alive, and unable to store or to fire triggers
    SILENT = "not answering"  # it holds the lock: it is starting, stopping, suspended or stuck
    STOPPED = "stopped"
    UNREACHABLE = "unreachable"  # from another machine, which cannot tell why


@dataclass(frozen=True)
class Presence:
    status: SchedulerStatus
    since: float | None = None  # when it started; if it is not alive, when it last was
    mode: Mode | None = None
    pid: int | None = None
    standby: bool = False
    active: str | None = None  # the machine of the scheduler that leads
    role: str | None = None  # the caller's: owner, operator, viewer, or one from the settings
    grants: tuple[Grant, ...] = ()  # the caller's roles from the settings
    debug: bool = False
    error: str | None = None  # why it is failing
    store_error: str | None = None  # if that is because it cannot store
    open_problems: int = 0
    problems: tuple[str, ...] = ()  # why the files were not loaded
    holds: dict[str, str] = field(default_factory=dict)  # the reason for each scope
    warnings: tuple[str, ...] = ()  # about the broker and alerts
    broker_trouble: str | None = None  # the one among them that is about the broker
    recovery: str | None = None  # what it adopted, lost and missed when it started

    @property
    def is_alive(self) -> bool:
        return self.status in (SchedulerStatus.OK, SchedulerStatus.FAILING)


def probe(place: Place, patience: float = 3) -> Presence:
    try:
        health = request(place, "/health", patience=patience)
    except (NoScheduler, NoAnswer) as trouble:
        if isinstance(place, Server):
            return Presence(SchedulerStatus.UNREACHABLE, place.last_heard, error=str(trouble))
        return Presence(
            SchedulerStatus.SILENT if lock.is_held(place) else SchedulerStatus.STOPPED, lock.last_beat(place)
        )
    return presence_in(health)


def presence_in(health: Mapping[str, Any]) -> Presence:
    if "status" not in health:
        return Presence(SchedulerStatus.SILENT, error=health["reason"])
    return Presence(
        status=SchedulerStatus(health["status"]),
        since=datetime.fromisoformat(health["since"]).timestamp(),
        mode=Mode(health["mode"]),
        pid=health["pid"],
        standby=health.get("standby", False),
        active=health.get("active"),
        role=health["role"],
        grants=tuple(Grant(**each) for each in health.get("roles", ())),
        debug=health["debug"],
        error=health["error"],
        store_error=health.get("store_error"),
        open_problems=health.get("open_problems", 0),
        problems=tuple(health["problems"]),
        holds=health["holds"],
        warnings=tuple(health["warnings"]),
        broker_trouble=health.get("broker_warning"),
        recovery=health["recovery"],
    )


def settled(place: Place, patience: float = 30) -> Presence:
    """Like `probe`, but waits for a scheduler that is starting or stopping."""
    deadline = time.monotonic() + patience
    while (presence := probe(place)).status is SchedulerStatus.SILENT and not presence.error:
        if time.monotonic() > deadline:
            break
        time.sleep(_POLL)
    return presence
