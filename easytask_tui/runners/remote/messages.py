"""What the scheduler and its workers say to each other, as JSON."""

from datetime import date, datetime
from pathlib import Path
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field

from easytask_tui.config.placeholders import filled_so_far, run_facts
from easytask_tui.config.settings import Settings
from easytask_tui.definitions.catalogue import FileWait, Source, Task
from easytask_tui.engine.model.attempts import Ended, Launch
from easytask_tui.runners.order import Rejection
from easytask_tui.runners.ordering import CommandSettings
from easytask_tui.runners.profile import places_for

OFFER = "easytask.offer"  # the Celery task
STATUS_CHANNEL = "news"

_LARGEST_PROFILE = 100_000  # it must fit in one environment variable
_OF_THE_TASK = (
    *("name", "full_name", "cmd", "tid", "run_as_user", "profile", "cwd", "env"),
    *("stdout", "stderr", "max_run_time", "wait_for"),
)


def orders_channel(worker: str) -> str:
    return f"orders:{worker}"


def queue_of(host: str) -> str:
    return host.casefold()


class Message(BaseModel):
    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64", defer_build=True)


class Assignment(Message):
    """All that a host needs to run an attempt."""

    name: str
    full_name: str
    cmd: str
    tid: str | None
    run_as_user: str | None
    profile: str | None
    cwd: str | None
    env: dict[str, str]
    stdout: str | None
    stderr: str | None
    max_run_time: float | None
    wait_for: FileWait | None

    run_id: int
    number: int
    run_date: date
    scheduled: datetime
    values: dict[str, str]
    terms: CommandSettings
    variables: dict[str, str] = Field(default={}, exclude_if=lambda given: not given)

    @classmethod
    def of(cls, launch: Launch, root: Path, settings: Settings) -> Self:
        return cls(
            **{name: getattr(launch.task, name) for name in _OF_THE_TASK},
            run_id=launch.run_id,
            number=launch.number,
            run_date=launch.run_date,
            scheduled=launch.scheduled,
            values=dict(launch.values),
            variables=dict(launch.variables),
            terms=CommandSettings(list(settings.pass_env), settings.kill_grace, _profile_text(launch, root)),
        )

    def launch(self, key: str) -> Launch:
        task = Task(source=Source("", 0), **{name: getattr(self, name) for name in _OF_THE_TASK})
        return Launch(
            key,
            task,
            self.run_id,
            self.number,
            self.run_date,
            self.scheduled,
            self.values,
            variables=self.variables,
        )


def _profile_text(launch: Launch, root: Path) -> str | None:
    """A profile in the workspace travels with the task. An absolute path is one on the host."""
    task = launch.task
    if not task.profile or task.profile.startswith(("/", "~")):
        return None
    name = filled_so_far(task.profile, run_facts(task.name, task.tid, launch.run_date, launch.scheduled))
    for path in filter(Path.is_file, map(Path, places_for(name, str(root), str))):
        try:
            if path.stat().st_size > _LARGEST_PROFILE:
                raise Rejection(f"the profile {path} is past the limit of 100 KB for another host")
            return path.read_text(encoding="utf-8-sig")
        except (OSError, UnicodeDecodeError) as error:
            raise Rejection(f"cannot send the profile {path}: {error}") from None
    return None


class Chunk(Message):
    offset: int
    data: bytes


class AttemptStatus(Message):
    """What a worker has of one attempt. With `accepted` false, it is a bid."""

    accepted: bool = False
    began: float | None = None
    pid: int | None = None
    ended: Ended | None = None
    sizes: tuple[int, int] = (0, 0)  # of its stdout and stderr when it ended
    output: tuple[Chunk | None, Chunk | None] = (None, None)


class WorkerStatus(Message):
    worker: str
    host: str
    queues: list[str]
    running: int
    load: float
    clock: float  # the time by which the worker tells when attempts began and ended
    stamp: float  # on its monotonic clock, and only ever handed back to it
    holdings: dict[str, dict[str, AttemptStatus]]  # by workspace, then by key


class Order(Message):
    # "decline" and "expire" are only for what has not been started.
    do: Literal["run", "decline", "keep", "stop", "expire", "drop"]
    assignment: Assignment | None = None
    has: tuple[int, int] = (0, 0)  # how much of each stream has arrived


class Orders(Message):
    workspace: str
    stamp: float  # of the status that these answer
    orders: dict[str, Order]  # by key
