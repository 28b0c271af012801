"""What the scheduler and its agents say to each other, as JSON."""

from __future__ import annotations

import json
from typing import Any, Literal, TypedDict

from easytask_tui.runners.order import Assignment
from easytask_tui.runners.status import Status

# It goes up whenever one side could misread the other, as when an assignment gains a field.
PROTOCOL = 3
# Over SSH, this marks a message, as a login script may print other lines.
LINE_MARK = b"easytask-status "


class Chunk(TypedDict):
    offset: int
    data: str  # in base64


class AttemptStatus(TypedDict, total=False):
    """What an agent has of one attempt. Without `known`, it is a bid."""

    known: Status
    name: str  # its task's, while it runs
    sizes: dict[str, int]  # of its output when it ended, by the file's suffix
    output: dict[str, Chunk]
    has_values: bool  # of a bid: its assignment need not bring `upstream_values` again


class AgentOrigin(TypedDict):
    """It tells the scheduler that an agent has replaced one whose folder was deleted."""

    place: str  # the start of the identities that its folder has had
    made_at: float  # when it got this one, by its `clock`


class _IfAsked(TypedDict, total=False):
    started: dict[str, dict[str, int]]  # by workspace: how many attempts of each task it has started lately


class WorkerStatus(_IfAsked):
    protocol: int
    worker: str
    origin: AgentOrigin
    host: str
    queues: list[str]
    running: int
    load: float
    clock: float  # the time by which the agent tells when attempts began and ended
    stamp: float  # on its monotonic clock, and only ever handed back to it
    holdings: dict[str, dict[str, AttemptStatus]]  # by workspace, then by key


class Decision(TypedDict, total=False):
    # "decline" and "expire" are only for what has not been started.
    do: Literal["run", "decline", "keep", "stop", "expire", "drop"]
    assignment: Assignment
    has: dict[str, int]  # how much of each file has arrived


class _Asking(TypedDict, total=False):
    started_within: float  # seconds. The next status then has `started`


class Reply(_Asking):
    protocol: int
    workspace: str
    stamp: float  # of the status that it answers
    decisions: dict[str, Decision]  # by key


def encoded(message: object) -> bytes:
    return json.dumps(message, separators=(",", ":")).encode()


def decoded(data: bytes | str) -> Any:
    """None for what is not a message of this version."""
    try:
        message = json.loads(data)
    except ValueError:
        return None
    return message if isinstance(message, dict) and message.get("protocol") == PROTOCOL else None


def queue_of(host: str) -> str:
    return host.casefold()
