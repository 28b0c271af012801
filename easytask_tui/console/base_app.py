"""What every part of the console may ask of the app. No part imports the app itself."""

from collections.abc import Awaitable, Callable
from typing import Any, Protocol

from textual.screen import Screen
from textual.worker import Worker, WorkType

from easytask_tui.console.live import Live
from easytask_tui.console.look import Look
from easytask_tui.console.notices import Notice


class BaseApp(Protocol):
    live: Live
    look: Look

    @property
    def screen(self) -> Screen[object]: ...

    @property
    def is_on_grid(self) -> bool: ...

    def tell(self, *notices: Notice) -> None: ...

    def refuse(self, reason: str, holds: Callable[[], object] | None = None) -> None: ...

    def show_in_grid(self, name: str) -> None: ...

    def push_screen(self, screen: Screen[Any]) -> Awaitable[object]: ...

    def pop_screen(self) -> object: ...

    def run_worker(
        self,
        work: WorkType[None],
        name: str | None = "",
        *,
        group: str = "default",
        exit_on_error: bool = True,
        exclusive: bool = False,
        thread: bool = False,
    ) -> Worker[None]: ...
