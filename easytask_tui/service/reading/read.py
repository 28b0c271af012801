"""What a read is.

A read is a function of the workspace's state, with typed parameters and a typed result. It always runs where the
workspace is. The local form calls it; the HTTP form sends its name and arguments, and a process beside the scheduler
calls it. So a client can ask for nothing but the reads that are declared, and each must mask what it returns.

    class Reads(ReadSet):
        row = Read(Reader.row)

    Reads(form).row("etl/load")
"""

from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import partial
from typing import Any, ClassVar, Concatenate, Generic, ParamSpec, Protocol, TypeAlias, TypeVar

from easytask_tui.config.workspace import Workspace
from easytask_tui.schedule.days import Instant
from easytask_tui.service.roles import ApiCaller
from easytask_tui.store.database import Location
from easytask_tui.store.postgres.peers import Peers
from easytask_tui.store.reader import Reader

_Given = ParamSpec("_Given")
_Result = TypeVar("_Result")

# A long read's keyword `give_up`. It is asked again and again, with how far a simulation has got if that is known.
GiveUp: TypeAlias = Callable[[Instant | None], bool | None]


class ReadForm(Protocol):
    def answer(self, read: "Read[..., Any]", /, *args: Any, **kwargs: Any) -> Any: ...

    def paused(self) -> AbstractContextManager[object]:
        """Keeps reads from holding the store."""

    def close(self) -> None: ...


class Local(Reader):
    """The local form, and what each read is given."""

    def __init__(self, workspace: Workspace, store: Location) -> None:
        super().__init__(store)
        self.workspace = workspace
        self.client: ApiCaller | None = None  # who asks, if that is over HTTP
        self.peers: Peers | None = None  # once it has had to ask another scheduler

    def close(self) -> None:
        super().close()
        if self.peers:
            self.peers.close()

    def answer(self, read: "Read[..., Any]", /, *args: Any, **kwargs: Any) -> Any:
        return read.function(self, *args, **kwargs)

    def paused(self) -> AbstractContextManager[object]:
        return self.snapshot()


class ReadSet:
    def __init__(self, form: ReadForm) -> None:
        self.form = form


class Read(Generic[_Given, _Result]):
    by_name: ClassVar[dict[str, "Read[..., Any]"]] = {}

    def __init__(
        self, function: Callable[Concatenate[Local, _Given], _Result], *, is_long: bool = False
    ) -> None:
        """Long ones take turns on a server, so that the others are not held up."""
        self.function, self.is_long = function, is_long

    def __set_name__(self, owner: type, name: str) -> None:
        assert name not in Read.by_name
        self.name, Read.by_name[name] = name, self

    def __get__(self, reads: ReadSet, owner: type) -> Callable[_Given, _Result]:
        return partial(reads.form.answer, self)
