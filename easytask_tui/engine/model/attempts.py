"""What the engine tells runners about attempts, and what runners tell it back.

An attempt is known by its key, which is unique for all time and safe as a relative path.
"""

import shlex
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date, datetime
from enum import Enum
from typing import NamedTuple, TypeAlias

from easytask_tui.config.placeholders import filled_so_far, name_facts
from easytask_tui.config.sensitive import MASKED, shown_value
from easytask_tui.definitions.catalogue import Task
from easytask_tui.definitions.names import name_of_item
from easytask_tui.schedule.days import Instant

ITEM, LINE = "EASYTASK_ITEM", "EASYTASK_LINE"


class UpstreamValues(NamedTuple):
    member: str
    values: Mapping[str, str]  # masked
    is_collected: bool  # from items


@dataclass(frozen=True, slots=True)
class Launch:
    key: str
    task: Task
    run_id: int
    number: int
    run_date: date
    scheduled: datetime  # in the job's zone
    values: Mapping[str, str] = field(default_factory=dict)  # by placeholder, as `V:task.key`
    queue: str | None = None  # None is this machine
    variables: Mapping[str, str] = field(default_factory=dict)  # its run's parameters and line, and its item
    file: str | None = None  # for $EASYTASK_FILE
    unmasked_file: str | None = None  # if its path holds a secret: as `Ended.unmasked` has it
    awaited: str | None = None  # in words, if it is a sensor's
    upstream: tuple[UpstreamValues, ...] = ()  # for $EASYTASK_VALUES
    not_secret: tuple[str, ...] = ()  # the setting
    lists_lines: bool = False  # it is the command of an `on_output`

    @property
    def full_name(self) -> str:
        item = self.variables.get(ITEM)
        return self.task.full_name if item is None else name_of_item(self.task.full_name, item)

    @property
    def shown_variables(self) -> dict[str, str]:
        return {name: shown_value(name, value, self.not_secret) for name, value in self.variables.items()}

    @property
    def shown_command(self) -> str:
        """For the record. Variables stay as written, except parameters that the shell would take as one word."""
        task, command = self.task, self.task.cmd
        if "${" in command:
            words = {
                f"E:{name}": value
                for name, value in self.shown_variables.items()
                if shlex.quote(value) == value
            }
            command = filled_so_far(command, words | name_facts(task.name, task.tid))
        return self.masked(command)

    def masked(self, command: str) -> str:
        for name, value in (*self.task.env.items(), *self.variables.items()):
            if shown_value(name, value, self.not_secret) != value:
                command = command.replace(value, MASKED)
        return command


@dataclass(frozen=True, slots=True)
class Stop:
    key: str


Instruction: TypeAlias = Launch | Stop


class Ending(Enum):
    EXITED = "exited"
    TIMED_OUT = "timed out"
    STOPPED = "stopped"
    REJECTED = "rejected"
    LOST = "lost"
    OUTPUT_FAILED = "spoiled"  # it ran, and what it wrote could not be kept; running it again would not help


@dataclass(frozen=True, slots=True)
class Accepted:
    key: str
    host: str
    worker: str | None = None  # the first to ask gets the attempt, and no other ever does


@dataclass(frozen=True, slots=True)
class Began:
    key: str
    at: Instant
    pid: int | None = None


@dataclass(frozen=True, slots=True)
class Ended:
    key: str
    at: Instant
    how: Ending
    exit_code: int | None = None  # 128 plus the signal, if one killed it
    detail: str = ""  # in plain words: why it was rejected or lost, or which signal killed it
    values: Mapping[str, str] = field(default_factory=dict)  # with any secret masked
    unmasked: Mapping[str, str] = field(default_factory=dict)  # those with secrets, as later tasks get them
    line_keys: tuple[str, ...] = ()  # of those that came through `key<<END`
    cpu_seconds: float | None = None
    peak_memory_bytes: int | None = None


@dataclass(frozen=True, slots=True)
class WaitsForDisk:
    """Its output is large and its host's disk is down to the reserve; or, with False, no longer."""

    key: str
    waits: bool


@dataclass(frozen=True, slots=True)
class Unheard:
    """Its worker has been silent since this time; or, with None, is back."""

    key: str
    since: Instant | None


Report: TypeAlias = Accepted | Began | Unheard | WaitsForDisk | Ended


class Worker(NamedTuple):
    """A worker, or the agent on an SSH host."""

    id: str
    host: str
    queues: list[str]
    running: int
    load: float  # the machine's load average, for each of its processors
    last_seen: Instant
    reachable: bool
    ssh: str | None = None  # the destination
    error: str | None = None  # why ssh cannot reach it
