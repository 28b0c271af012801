"""Checked definitions, as the rest of the program uses them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, TypeAlias

from easytask_tui.definitions.expression import Expression
from easytask_tui.schedule.days import Days
from easytask_tui.schedule.triggers import Schedule

Kind: TypeAlias = Literal["group", "task"]

# One job's fields as plain JSON, members nested under "tasks". Loading it gives the same job again.
Document: TypeAlias = dict[str, Any]


class Source(NamedTuple):
    file: str  # relative to the workspace, if inside it
    line: int


@dataclass(frozen=True, slots=True, kw_only=True)
class Task:
    """A command and how to run it, with its group's `defaults` applied. Times are seconds."""

    name: str
    full_name: str
    source: Source
    cmd: str
    tid: str | None = None
    description: str = ""
    active: bool = True
    team: str | None = None
    instance: str | None = None
    task_owner: str | None = None
    condition: Expression | None = None
    run_on_host: str | None = None
    run_as_user: str | None = None
    profile: str | None = None
    cwd: str | None = None
    env: Mapping[str, str] = field(default_factory=dict)
    stdout: str | None = None
    stderr: str | None = None
    max_run_time: float | None = None
    retry_attempts: int = 0
    retry_delay: float = 0
    ignore_failure: bool = False
    task_accept_expiry_time: float = 300


@dataclass(frozen=True, slots=True, kw_only=True, eq=False)
class Job:
    """What has a schedule and runs: a group, or a single task as a job of one."""

    name: str
    kind: Kind
    source: Source
    document: Document
    version: str  # a digest of the document
    days: Days
    tasks: Mapping[str, Task]  # by bare name; each after all that it depends on, else in file order
    id: str | None = None
    description: str = ""
    active: bool = True
    team: str | None = None
    instance: str | None = None
    schedule: Schedule | None = None
    dependency: Expression | None = None
    max_parallel: int | None = None


@dataclass(frozen=True, slots=True)
class Catalogue:
    jobs: Mapping[str, Job]  # in file order

    def tasks(self) -> Iterator[Task]:
        for job in self.jobs.values():
            yield from job.tasks.values()
