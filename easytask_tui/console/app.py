"""The app: what this console may do, its scheduler if it has one, and how it ends."""

import asyncio
import os
from enum import Enum
from typing import ClassVar

from rich.text import Text
from textual import events
from textual.app import App
from textual.binding import Binding, BindingType

from easytask_tui.console.actions import ACTIONS, Action, Needs
from easytask_tui.console.dialogs.dialog import CLOSE, Choice, Dialog
from easytask_tui.console.embedding import Embedding
from easytask_tui.console.grid.screen import GridScreen
from easytask_tui.console.live import Live
from easytask_tui.console.look import Look, look_for
from easytask_tui.console.notices import Notice
from easytask_tui.console.operating import Operator
from easytask_tui.console.prompt import Prompt
from easytask_tui.console.terminal import Driver
from easytask_tui.console.text import lines_of
from easytask_tui.definitions.workspace import WorkspaceError
from easytask_tui.service.client import Sender
from easytask_tui.service.presence import Status
from easytask_tui.service.roles import Role


class Parting(Enum):
    HANDED_OVER = "The scheduler goes on in the background. `easytask` attaches; `easytask stop` stops it."
    STOPPED = "The scheduler has stopped. Jobs that were running go on."


class ConsoleApp(App[Parting]):
    TITLE = "easytask"
    CSS_PATH: ClassVar = ["grid/grid.tcss", "detail/detail.tcss", "dialogs/dialogs.tcss"]
    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+c,ctrl+q", "quit", priority=True)]
    ENABLE_COMMAND_PALETTE = False  # Textual's own has entries that write files
    AUTO_FOCUS = None
    ALLOW_SELECT = False

    def __init__(
        self,
        live: Live,
        sender: Sender | None = None,
        embedding: Embedding | None = None,
        look: Look | None = None,
    ) -> None:
        # Without `ansi_color`, Textual answers NO_COLOR with shades of grey.
        super().__init__(driver_class=Driver, ansi_color="NO_COLOR" in os.environ or None)
        self.live, self.embedding = live, embedding
        self.look = look or look_for(self.console.color_system, no_colour=self.no_color)
        self.register_theme(self.look.theme)
        self.theme = self.look.theme.name
        self.animation_level = "none"
        self._operator = Operator(self, sender) if sender else None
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
        await self.live.read_rows()  # before any key that was typed ahead
        self.run_worker(self.live.follow_rows())

    def on_unmount(self) -> None:
        self.live.reader.close()

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key | events.Paste) and not event.is_forwarded:
            prompt: Prompt | None = getattr(self.screen, "prompt", None)
            if prompt and prompt.take(event):
                return
        await super().on_event(event)

    @property
    def operator(self) -> Operator | None:
        """Read-only is decided here, and nowhere else."""
        presence = self.live.presence
        return None if presence and presence.role == Role.VIEWER else self._operator

    @property
    def is_typing(self) -> bool:
        """Whether the next keys are meant for a dialog or a prompt."""
        return self.screen.is_modal or getattr(self.screen, "prompt", None) is not None

    def offers(self, action: Action) -> bool:
        match action.needs:
            case Needs.NOTHING:
                return True
            case Needs.SENDER:
                return self.operator is not None
            case Needs.VACANCY:
                vacant = self.live.presence is not None and self.live.presence.status is Status.STOPPED
                return vacant and self.embedding is not None and self.live.workspace.exists

    def offered(self) -> list[Action]:
        return [action for action in ACTIONS if self.offers(action)]

    def tell(self, *notices: Notice) -> None:
        lines = [notice.drawn(self.look) for notice in notices]
        if self.grid_screen.notices.fits(lines):
            self.grid_screen.notices.add(notices)
        else:
            self.push_screen(Dialog(self.look, "The scheduler's answers", Text("\n").join(lines), [CLOSE]))

    def explain(self, title: str, message: str) -> None:
        self.push_screen(Dialog(self.look, title, Text("\n".join(lines_of(message))), [CLOSE]))

    def clear_selection(self) -> None:
        self.live.outline.selected.clear()
        self.grid_screen.show_arrangement()

    def start_scheduler(self) -> None:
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

    @property
    def has_work_to_leave(self) -> bool:
        """An empty scheduler in the background would only keep the first definitions from being loaded."""
        embedding, empty = self.embedding, self.live.presence is not None and not self.live.outline.total
        return embedding is not None and embedding.is_open and not embedding.throwaway and not empty

    async def action_quit(self) -> None:
        if self._changing_scheduler or self.screen.id == "quit":
            return
        if not self.has_work_to_leave:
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
        assert self.embedding
        self._changing_scheduler = True
        self.tell(Notice("Handing over to a background scheduler…"))
        self.run_worker(self._hand_over(self.embedding))

    async def _hand_over(self, embedding: Embedding) -> None:
        try:
            await asyncio.to_thread(embedding.hand_over)
        except WorkspaceError as error:
            self.explain("No background scheduler could start", str(error))
        else:
            self.exit(Parting.HANDED_OVER)
        finally:
            self._changing_scheduler = False
