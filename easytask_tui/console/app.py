"""The app: what this console may do, and which screen is in front."""

import errno
import os
import sys
from collections.abc import Callable, Sequence
from functools import cached_property
from inspect import isawaitable
from typing import TYPE_CHECKING, ClassVar

from rich.console import RenderableType
from rich.text import Text
from textual import events
from textual.app import App
from textual.binding import Binding, BindingType

from easytask_tui.config.workspace import WorkspaceError
from easytask_tui.console.action import KeyAction, Needs
from easytask_tui.console.actions import ACTIONS
from easytask_tui.console.dialogs.dialog import CLOSE, Dialog
from easytask_tui.console.frame.screen import Framed
from easytask_tui.console.grid.screen import GridScreen
from easytask_tui.console.keys import BY_ID, use_keys
from easytask_tui.console.lifetime import terminal
from easytask_tui.console.lifetime.embedding import Embedding
from easytask_tui.console.lifetime.lifecycle import ExitChoice, SchedulerLifecycle
from easytask_tui.console.live import Live
from easytask_tui.console.look import NO_COLOUR, Look
from easytask_tui.console.notices import Notice
from easytask_tui.console.operating import rights
from easytask_tui.console.operating.subject import Subject
from easytask_tui.console.personal.preferences import Preferences
from easytask_tui.console.personal.themes import look_for
from easytask_tui.console.prompt import Prompt, key_of
from easytask_tui.console.screens import SCREENS
from easytask_tui.console.text import lines_of
from easytask_tui.engine.model.events import Remedy
from easytask_tui.service.client import Sender
from easytask_tui.service.presence import SchedulerStatus
from easytask_tui.service.roles import Role

if TYPE_CHECKING:
    from easytask_tui.console.authoring.author import Author
    from easytask_tui.console.operating.operator import Operator

_ALWAYS = {"ctrl+c": "quit", "ctrl+q": "quit", "ctrl+z": "suspend_process"}  # whatever is in front


class ConsoleApp(terminal.HasTerminal, App[ExitChoice]):
    TITLE = "easytask"
    CSS_PATH: ClassVar = [f"{part}/{part}.tcss" for part in ("frame", "grid", "detail", "audit", "dialogs")]
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding(key, action, priority=True) for key, action in _ALWAYS.items()
    ]
    ENABLE_COMMAND_PALETTE = False  # Textual's own has entries that write files
    DEFAULT_MODE = "first"  # a mode is a stack of screens, and a change of theme starts a new one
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
        use_keys(ACTIONS, self.preferences.keys)
        self._use_look(look or self._look_for(self.preferences.theme))
        self.animation_level = "none"
        # Textual's own report of a crash prints local variables, which may hold secrets.
        self.error_console.quiet = True
        self.crash_report: list[RenderableType] = []
        self._event_sender = sender
        self._lifecycle = SchedulerLifecycle(self, embedding)
        self.add_mode(self.DEFAULT_MODE, self._new_grid)
        live.is_starting = lambda: bool(embedding and embedding.is_starting)

    def _new_grid(self) -> GridScreen:
        self.grid_screen = GridScreen(self)
        return self.grid_screen

    def on_mount(self) -> None:
        self._lifecycle.run()
        self.run_worker(self.live.follow_presence())

    async def on_ready(self) -> None:
        await self.live.read_first_rows()  # before any key that was typed ahead
        self.run_worker(self.live.follow_rows())
        self.run_worker(self.live.follow_files())

    def panic(self, *renderables: RenderableType) -> None:
        self.crash_report += renderables
        super().panic(*renderables)

    def bell(self) -> None:
        """Textual rings it while it handles an error that nothing caught, and tells the app in no other way."""
        if sys.exception():
            from rich.traceback import Traceback  # it imports Pygments

            self.crash_report.append(Traceback(width=None))
        super().bell()

    def on_unmount(self) -> None:
        self.live.close()

    async def on_event(self, event: events.Event) -> None:
        if (
            isinstance(event, events.Key | events.Paste)
            and not event.is_forwarded
            and await self._take(event)
        ):
            return
        await super().on_event(event)

    async def _take(self, event: events.Key | events.Paste) -> bool:
        """Each key is handled in full before the next, however fast they come. Returns whether this one was used."""
        screen, key = self.screen, key_of(event)
        prompt: Prompt | None = getattr(screen, "prompt", None)
        if prompt and prompt.take(event):
            return True
        return key not in _ALWAYS and isinstance(screen, Framed | Dialog) and await screen.press(key)

    @property
    def can_send(self) -> bool:
        """Read-only is decided here, and nowhere else."""
        return self._event_sender is not None and self.live.user.may_send

    @property
    def operator(self) -> "Operator | None":
        return self._operator if self.can_send else None

    @cached_property
    def _operator(self) -> "Operator | None":
        from easytask_tui.console.operating.operator import Operator  # the first rows need none of it

        return Operator(self, self._event_sender) if self._event_sender else None

    @cached_property
    def _author(self) -> "Author":
        from easytask_tui.console.authoring.author import Author  # it imports the whole loader

        assert self._operator
        return Author(self, self._operator)

    async def perform(self, action: KeyAction, subject: Subject) -> None:
        """Does an action for which the screen has no method."""
        method = f"do_{action.id}"
        if action.needs is Needs.WRITER:
            try:
                await getattr(self._author, method)(subject)
            except WorkspaceError as error:
                self.refuse(str(error))
        elif action.sends:
            await getattr(self.operator, method)(subject)
        elif action.opens_screen:
            await self.open(action.id)
            if action.id == "problems" and self.live.file_errors and not self.is_on_grid:
                await self.show_file_errors()
        elif isawaitable(doing := getattr(self, method)()):
            await doing

    async def offer_remedy(self, remedy: Remedy) -> None:
        if self.operator:
            await self.operator.take(remedy)
        else:
            self.refuse("This console is read-only.", lambda: not self.can_send)

    def subject(self) -> Subject:
        return self.front.subject()

    def after_sending(self) -> None:
        self.front.after_sending()

    @property
    def is_embedded(self) -> bool:
        return self.embedding is not None and self.embedding.is_open

    @property
    def is_on_grid(self) -> bool:
        return self.screen is self.grid_screen

    @property
    def is_typing(self) -> bool:
        """Whether the next keys are meant for a dialog or a prompt."""
        return self.screen.is_modal or getattr(self.screen, "prompt", None) is not None

    def offers(self, action: KeyAction, subject: Subject | None = None) -> bool:
        """With no subject, for some row."""
        return self._can_do(action) and rights.allow(self.live, action, subject)

    def _can_do(self, action: KeyAction) -> bool:
        match action.needs:
            case Needs.NOTHING:
                return True
            case Needs.SENDER:
                return self.can_send
            case Needs.OWNER:
                return self.can_send and self.live.user.role is Role.OWNER
            case Needs.WRITER:
                if (workspace := self.live.workspace) is None:
                    return False
                folder = workspace.root / "jobs"
                folder = folder if os.path.isdir(folder) else folder.parent
                return self.can_send and workspace.exists and os.access(folder, os.W_OK)
            case Needs.NO_SCHEDULER:
                is_stopped = (
                    self.live.presence is not None and self.live.presence.status is SchedulerStatus.STOPPED
                )
                return is_stopped and self.embedding is not None and not self.live.has_no_workspace

    @property
    def front(self) -> Framed:
        """The full screen that is showing, under any dialogs."""
        return next(screen for screen in reversed(self.screen_stack) if isinstance(screen, Framed))

    async def open(self, opener: str) -> None:
        """A screen's key closes it again. An earlier copy is closed first, so the way back stays short."""
        screen = SCREENS[opener].load()
        if isinstance(self.screen, screen):
            self.pop_screen()
            return
        opened = screen(self)
        opened.opener = opener
        with self.batch_update():
            while any(isinstance(each, screen) for each in self.screen_stack):
                self.pop_screen()
            await self.push_screen(opened)

    def show_in_grid(self, name: str) -> None:
        while self.screen is not self.grid_screen:
            self.pop_screen()
        self.live.outline.reveal(name)
        self.grid_screen.show_arrangement()

    async def do_next_problem(self) -> None:
        outline = self.live.outline
        if (problem := outline.next_problem()) is None:
            self.tell(Notice("There are no open problems.", holds=lambda: not outline.problems))
        elif problem.job and outline.row(problem.name):
            self.show_in_grid(problem.name)
        else:
            await self.open("problems")
            self.front.show_problem(problem.id)

    def _look_for(self, theme: str) -> Look:
        return look_for(theme, self.console.color_system, no_colour=self.no_color)

    def _use_look(self, look: Look) -> None:
        self.look: Look = look
        self.register_theme(look.theme)
        self.theme = look.theme.name

    async def change_theme(self, theme: str) -> None:
        """A screen keeps the look that it was made with, so the grid is made anew."""
        if (look := self._look_for(theme)) is NO_COLOUR:
            self.refuse("Colour is off here, so themes change nothing.")
        elif look is not self.look:
            self._use_look(look)
            before = self.current_mode
            self.add_mode(theme, self._new_grid)
            await self.switch_mode(theme)
            await self.remove_mode(before)

    def tell(self, *notices: Notice) -> None:
        if self.front.notices.fits(notices):
            self.front.notices.add(notices)
        else:
            lines = [notice.drawn(self.look) for notice in notices]
            self.push_screen(Dialog(self.look, "The scheduler's answers", Text("\n").join(lines), [CLOSE]))

    def refuse(self, reason: str, holds: Callable[[], object] | None = None) -> None:
        self.tell(Notice(reason, good=False, holds=holds))

    def explain(self, title: str, message: str) -> None:
        self.push_screen(Dialog(self.look, title, Text("\n".join(lines_of(message))), [CLOSE]))

    async def show_file_errors(self) -> None:
        if not (self.offers(BY_ID["edit"]) and await self._author.offer_to_fix()):
            self.explain("Why the files cannot be loaded", "\n".join(self.live.file_errors))

    def do_start(self) -> None:
        self._lifecycle.start()

    def leave(self) -> None:
        """Exits without asking, as after a signal. A choice that was already made is kept."""
        self.exit(self.return_value, self.return_code or 0)

    async def do_quit(self) -> None:
        await self._lifecycle.quit()

    async def action_quit(self) -> None:
        await self.do_quit()

    def do_suspend(self) -> None:
        self._suspend(terminal.stop_job)

    def action_suspend_process(self) -> None:
        self.do_suspend()

    def on_suspend_asked(self) -> None:
        self._suspend(terminal.stop_process)

    async def lend_terminal(self, command: Sequence[str]) -> int:
        """Returns the command's exit code."""
        if self.terminal_driver is None:
            raise OSError(errno.ENOTTY, os.strerror(errno.ENOTTY))
        return await self._lifecycle.lend_terminal(self.terminal_driver, command)

    def _suspend(self, stop: Callable[[], None]) -> None:
        if self.terminal_driver:
            self.run_worker(self._lifecycle.suspend(self.terminal_driver, stop))
