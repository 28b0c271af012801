"""The app: what this console may do, its scheduler if it has one, and how it ends."""

import asyncio
import os
from collections.abc import Callable
from enum import Enum
from functools import cached_property
from typing import TYPE_CHECKING, ClassVar

from rich.text import Text
from textual import events
from textual.app import App
from textual.binding import Binding, BindingType

from easytask_tui.console.action import Action, Needs
from easytask_tui.console.actions import use_keys
from easytask_tui.console.dialogs.dialog import CLOSE, Choice, Dialog
from easytask_tui.console.frame.screen import Framed, FullScreen
from easytask_tui.console.grid.screen import GridScreen
from easytask_tui.console.lifetime import terminal
from easytask_tui.console.lifetime.embedding import Embedding
from easytask_tui.console.live import Live
from easytask_tui.console.look import NO_COLOUR, Look
from easytask_tui.console.notices import Notice
from easytask_tui.console.personal.preferences import Preferences
from easytask_tui.console.personal.themes import look_for
from easytask_tui.console.prompt import Prompt
from easytask_tui.console.text import lines_of
from easytask_tui.definitions.workspace import WorkspaceError
from easytask_tui.service.client import Sender
from easytask_tui.service.presence import Status
from easytask_tui.service.roles import Role

if TYPE_CHECKING:
    from easytask_tui.console.operating.operator import Operator


class Parting(Enum):
    HANDED_OVER = "The scheduler goes on in the background. `easytask` attaches; `easytask stop` stops it."
    STOPPED = "The scheduler has stopped. Jobs that were running go on."


class ConsoleApp(App[Parting]):
    TITLE = "easytask"
    CSS_PATH: ClassVar = [f"{part}/{part}.tcss" for part in ("frame", "grid", "detail", "audit", "dialogs")]
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+c,ctrl+q", "quit", priority=True),
        Binding("ctrl+z", "suspend_process", priority=True),
    ]
    ENABLE_COMMAND_PALETTE = False  # Textual's own has entries that write files
    AUTO_FOCUS = None
    ALLOW_SELECT = False

    def __init__(
        self,
        live: Live,
        sender: Sender | None = None,
        embedding: Embedding | None = None,
        look: Look | None = None,
        preferences: Preferences | None = None,
    ) -> None:
        # Without `ansi_color`, Textual answers NO_COLOR with shades of grey.
        super().__init__(driver_class=terminal.Driver, ansi_color="NO_COLOR" in os.environ or None)
        self.live, self.embedding = live, embedding
        self.preferences = preferences or Preferences()
        use_keys(self.preferences.keys)
        self._wear(look or self._look_for(self.preferences.theme))
        self.animation_level = "none"
        self._sender = sender
        self._changing_scheduler = False
        live.is_starting = lambda: bool(embedding and embedding.is_starting)

    def get_default_screen(self) -> GridScreen:
        self.grid_screen = GridScreen(self)
        return self.grid_screen

    def on_mount(self) -> None:
        if self.embedding and self.embedding.is_open:
            self._run_scheduler(self.embedding)
        self.run_worker(self.live.follow_presence())

    async def on_ready(self) -> None:
        await self.live.read_first_rows()  # before any key that was typed ahead
        self.run_worker(self.live.follow_rows())
        self.run_worker(self.live.follow_files())

    def on_unmount(self) -> None:
        self.live.close()

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key | events.Paste) and not event.is_forwarded:
            prompt: Prompt | None = getattr(self.screen, "prompt", None)
            if prompt and prompt.take(event):
                return
            key = event.key if prompt and isinstance(event, events.Key) and not self.screen.is_modal else ""
            if key and (name := self.front.ends_prompt(key)):
                await self.front.action_perform(name)
                return
        await super().on_event(event)

    @property
    def can_send(self) -> bool:
        """Read-only is decided here, and nowhere else."""
        return self._sender is not None and self.live.role is not Role.VIEWER

    @property
    def operator(self) -> "Operator | None":
        return self._operator if self.can_send else None

    @cached_property
    def _operator(self) -> "Operator | None":
        from easytask_tui.console.operating.operator import Operator  # the first rows need none of it

        return Operator(self, self._sender) if self._sender else None

    @property
    def is_typing(self) -> bool:
        """Whether the next keys are meant for a dialog or a prompt."""
        return self.screen.is_modal or getattr(self.screen, "prompt", None) is not None

    def offers(self, action: Action) -> bool:
        match action.needs:
            case Needs.NOTHING:
                return True
            case Needs.SENDER:
                return self.can_send
            case Needs.OWNER:
                return self.can_send and self.live.role is Role.OWNER
            case Needs.VACANCY:
                vacant = self.live.presence is not None and self.live.presence.status is Status.STOPPED
                return vacant and self.embedding is not None and self.live.workspace.exists

    @property
    def front(self) -> Framed:
        """The full screen that is showing, under any dialogs."""
        return next(screen for screen in reversed(self.screen_stack) if isinstance(screen, Framed))

    async def open(self, screen: type[FullScreen]) -> None:
        """Its key closes it again. Opening it anew closes the earlier one, so the way back stays short."""
        if isinstance(self.screen, screen):
            self.pop_screen()
            return
        opened = screen(self)
        with self.batch_update():
            while any(isinstance(each, screen) for each in self.screen_stack):
                self.pop_screen()
            await self.push_screen(opened)

    def show_in_grid(self, name: str) -> None:
        self._back_to_grid()
        self.live.outline.reveal(name)
        self.grid_screen.show_arrangement()

    def _back_to_grid(self) -> None:
        while self.screen is not self.grid_screen:
            self.pop_screen()

    def do_next_problem(self) -> None:
        if row := self.live.outline.next_problem():
            self.show_in_grid(row.name)
        else:
            self.tell(Notice("Nothing is failed, blocked or late."))

    async def do_theme_dark(self) -> None:
        await self._change_theme("dark")

    async def do_theme_light(self) -> None:
        await self._change_theme("light")

    async def do_theme_colour_blind(self) -> None:
        await self._change_theme("colour-blind")

    def _look_for(self, theme: str) -> Look:
        return look_for(theme, self.console.color_system, no_colour=self.no_color)

    def _wear(self, look: Look) -> None:
        self.look: Look = look
        self.register_theme(look.theme)
        self.theme = look.theme.name

    async def _change_theme(self, theme: str) -> None:
        """A screen keeps the look that it was made with, so the grid and the one in front are made anew."""
        if (look := self._look_for(theme)) is NO_COLOUR:
            self.tell(Notice("Colour is off here, so themes change nothing.", good=False))
            return
        self._wear(look)
        front = self.front
        again = type(front)(self) if isinstance(front, FullScreen) else None
        with self.batch_update():
            self._back_to_grid()
            self.screen._push_result_callback(
                self, None
            )  # switching expects one, and the first screen has none
            await self.switch_screen(self.get_default_screen())
            if again:
                await self.push_screen(again)

    def tell(self, *notices: Notice) -> None:
        lines = [notice.drawn(self.look) for notice in notices]
        if self.front.notices.fits(lines):
            self.front.notices.add(notices)
        else:
            self.push_screen(Dialog(self.look, "The scheduler's answers", Text("\n").join(lines), [CLOSE]))

    def explain(self, title: str, message: str) -> None:
        self.push_screen(Dialog(self.look, title, Text("\n".join(lines_of(message))), [CLOSE]))

    def do_problems(self) -> None:
        if problems := self.live.problems:
            self.explain("Why the files cannot be loaded", "\n".join(problems))
        else:
            self.tell(Notice("The scheduler reports no problem with the files."))

    def do_start(self) -> None:
        if self.embedding and not self._changing_scheduler:
            self._changing_scheduler = True
            self.run_worker(self._start(self.embedding))

    async def _start(self, embedding: Embedding) -> None:
        try:
            await asyncio.to_thread(embedding.open)
        except WorkspaceError as error:
            self.explain("The scheduler cannot start", str(error))
        else:
            self._run_scheduler(embedding)
            await self.live.read_presence()
        finally:
            self._changing_scheduler = False

    def _run_scheduler(self, embedding: Embedding) -> None:
        # If it fails, its log has the cause, and the banner says that it has gone.
        self.run_worker(embedding.run, "scheduler", thread=True, exit_on_error=False)

    def leave(self) -> None:
        """From outside, with no one to ask. A choice that has been made already stands."""
        self.exit(self.return_value, self.return_code or 0)

    async def do_quit(self) -> None:
        await self.action_quit()

    async def action_quit(self) -> None:
        if self._changing_scheduler or self.screen.id == "quit":
            return
        if not (self.embedding and self.embedding.has_work):
            self.exit()
            return
        choices = [
            Choice("enter", "enter", "keep scheduling in the background", self._keep_scheduling),
            Choice("s", "s", "stop", self._stop_scheduling),
            Choice("escape", "esc", "stay"),
        ]
        body = Text(
            "The scheduler runs in this console. If it stops, no trigger fires and nothing new starts. "
            "Jobs that are running go on either way."
        )
        await self.push_screen(Dialog(self.look, "Quit, and keep scheduling?", body, choices, id="quit"))

    async def _stop_scheduling(self) -> None:
        self.exit(Parting.STOPPED)

    async def _keep_scheduling(self) -> None:
        self.run_worker(self._hand_over_and_quit())

    async def _hand_over_and_quit(self) -> None:
        if await self._hand_over():
            self.exit(Parting.HANDED_OVER)

    async def _hand_over(self) -> bool:
        """Whether scheduling will go on without this process."""
        if not self.embedding or not self.embedding.is_open or self.embedding.throwaway:
            return True
        self._changing_scheduler = True
        self.tell(Notice("Handing over to a background scheduler…"))
        try:
            await asyncio.to_thread(self.embedding.hand_over)
        except WorkspaceError as error:
            self.explain("No background scheduler could start", str(error))
            return False
        finally:
            self._changing_scheduler = False
        return True

    def do_suspend(self) -> None:
        self.action_suspend_process()

    def action_suspend_process(self) -> None:
        self.run_worker(self._suspend(terminal.stop_job))

    def on_suspend_asked(self) -> None:
        self.run_worker(self._suspend(terminal.stop_process))

    async def _suspend(self, stop: Callable[[], None]) -> None:
        driver = self._driver
        if self._changing_scheduler or not isinstance(driver, terminal.Driver) or not await self._hand_over():
            return
        driver.suspend_application_mode()
        with self.live.between_reads():
            stop()
        self.live.doubt()  # what it knew may be hours old
        await driver.resume_in_foreground()
