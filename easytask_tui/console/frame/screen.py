"""The frame of every screen: header, title, banner, notices and footer.

A screen writes `compose_body`, `draw_title` and `subject`, and a method `do_<id>` for each action of its
own. Its keys, footer, help and palette then follow from the table of actions, and every event that the
grid can send works on its subject.
"""

from collections.abc import Sequence
from inspect import isawaitable

from rich.text import Text
from textual import events, on
from textual.app import ComposeResult
from textual.containers import Horizontal

from easytask_tui.console.action import KeyAction, with_labels, with_ranks
from easytask_tui.console.dialogs.help import help_dialog
from easytask_tui.console.dialogs.palette import Palette
from easytask_tui.console.drawing import Drawn, wrap
from easytask_tui.console.frame import bars
from easytask_tui.console.frame.footer import Footer
from easytask_tui.console.frame.screen_app import ScreenApp
from easytask_tui.console.keys import BY_ID, USUAL_KEYS, actions_of
from easytask_tui.console.notices import Notices
from easytask_tui.console.operating import rights
from easytask_tui.console.operating.subject import Subject
from easytask_tui.console.prompt import Prompt
from easytask_tui.console.text import fitted, shortened, spread
from easytask_tui.console.textual_internals import ScreenThatRestsUnderDialogs
from easytask_tui.engine.model.rows import Row

WHEEL_LINES = 3
_WORK_BEFORE_ALL_ROWS_ARE_READ = ("up", "down", "help", "quit", "suspend")


class Framed(ScreenThatRestsUnderDialogs, inherit_bindings=False):
    def __init__(self, app: ScreenApp) -> None:
        super().__init__()
        self._app, self._live, self._look = app, app.live, app.look
        self.actions = actions_of(type(self), BY_ID.values())
        self.prompt: Prompt | None = None
        self.notices = Notices(self._look)
        self._status = Drawn(self._draw_status, id="status")
        self._clock = Drawn(lambda _: [Text(self._live.clock.face(), self._look.muted)], id="clock")
        self._title = Drawn(lambda width: [self.draw_title(width)], id="title")
        self._banner = Drawn(self._draw_banner, id="banner")
        self._footer = Drawn(self._draw_footer, id="footer")
        self._minute = 0

    # What a screen fills in

    def compose_body(self) -> ComposeResult:
        raise NotImplementedError

    def draw_title(self, width: int) -> Text:
        raise NotImplementedError

    def subject(self) -> Subject:
        """What the action keys work on."""
        raise NotImplementedError

    @property
    def is_reading(self) -> bool:
        """Whether it is still waiting for something that it will show."""
        return False

    def after_sending(self) -> None:
        """An event has been sent to the subject."""

    def show_problem(self, problem_id: int) -> None:
        """For the screen that lists them."""

    def prompt_hint(self) -> str:
        """The words beside an open prompt."""
        return ""

    @property
    def filter_text(self) -> str:
        """What has been typed after `/`, for as long as it is in force."""
        return ""

    def filter_by(self, query: str) -> None:
        """Called with the whole text, at each key typed after `/`."""

    def footer_lead(self) -> Text:
        typed = self.filter_text
        return Text(f"/{shortened(typed, 16)}  " if typed else "", f"bold {self._look.warning}")

    def footer_actions(self) -> list[KeyAction]:
        subject = self.subject()
        actions = with_labels(self.offered(), subject.undoing())
        return with_ranks(actions, {"approve": 1, "reject": 1}) if subject.awaits_approval else actions

    def legend(self) -> list[tuple[str, str]]:
        """What help says of this screen beyond its keys: signs or examples, each with its meaning."""
        return []

    def show_rows(self, rows: Sequence[Row] | None) -> None:
        """These rows have changed; with None, any may have."""
        self.show_bars()

    def show_status(self) -> None:
        """What is known of the scheduler or the files has changed."""
        self._status.redraw()
        self._show_banner()
        self.show_bars()

    def show_time(self, *, new_minute: bool) -> None:
        """A second has passed."""

    # The frame

    def compose(self) -> ComposeResult:
        yield Horizontal(self._status, self._clock, id="header")
        yield self._title
        yield self._banner
        yield from self.compose_body()
        yield self.notices
        yield self._footer

    def on_mount(self) -> None:
        self._live.on_rows.append(self._take_rows)
        self._live.on_status.append(self.show_status)
        self.show_status()
        self._tick()
        self.set_interval(1, self._tick)

    def on_unmount(self) -> None:
        self._live.on_rows.remove(self._take_rows)
        self._live.on_status.remove(self.show_status)

    def _take_rows(self, rows: Sequence[Row] | None) -> None:
        self.show_rows(rows)
        self.notices.drop_untrue()

    def on_resize(self) -> None:
        self._show_banner()

    @property
    def is_current(self) -> bool:
        """Otherwise Textual would go on drawing a screen that is covered."""
        return super().is_current and self._app.front is self

    @property
    def body_height(self) -> int:
        width, height = self.app.size
        return height - 3 - len(self._draw_banner(width))

    def show_bars(self) -> None:
        self._title.redraw()
        self._footer.redraw()
        self.notices.drop_untrue()

    def _show_banner(self) -> None:
        self._banner.styles.height = len(self._draw_banner(self.app.size.width))
        self._banner.redraw()

    def _tick(self) -> None:
        self._clock.styles.width = len(self._live.clock.face()) + 1
        self._clock.redraw()
        before, self._minute = self._minute, int(self._live.clock.now() // 60)
        if before != self._minute:
            self._show_banner()
        self.show_time(new_minute=before != self._minute)
        self.notices.drop_untrue()

    def _draw_status(self, width: int) -> list[Text]:
        embedded = self._app.is_embedded
        return [
            bars.status(self._live, self._look, width, read_only=not self._app.can_send, embedded=embedded)
        ]

    def _draw_banner(self, width: int) -> list[Text]:
        can_start, can_send = self._app.offers(BY_ID["start"]), self._app.can_send
        return [
            Text.assemble((f" {fitted(line, width - 1).plain}", banner.style))
            for banner in bars.banners(self._live, self._look, can_start=can_start, can_send=can_send)
            for line in wrap(self, banner, width - 2)[:3]
        ]

    def _draw_footer(self, width: int) -> list[Text]:
        look = self._look
        if self.prompt is None:
            return [Footer(self.footer_lead(), self.footer_actions(), width).drawn(look)]
        keys = Text.assemble(
            (f" {self.prompt_hint()}   ", look.muted), look.keys(("enter", "go"), ("esc", "clear")), " "
        )
        return [spread(Text.assemble(" ", self.prompt.drawn(look)), keys, width)]

    # Actions

    def offered(self) -> list[KeyAction]:
        subject = self.subject()
        return [action for action in self.actions if self._app.offers(action, subject)]

    def has_own(self, action: KeyAction) -> bool:
        return hasattr(type(self), f"do_{action.id}") and not hasattr(Framed, f"do_{action.id}")

    def open_filter(self) -> None:
        self.prompt = Prompt("/", self.filter_by)
        self.filter_by("")

    def close_prompt(self) -> None:
        self.prompt = None
        self.show_bars()

    async def press(self, key: str) -> bool:
        """Returns whether the key has an action here."""
        matching = [action for action in self.actions if key in action.key_list]
        if self.prompt and key in ("enter", "escape"):
            # These end any typing, whatever keys the user has given to their actions.
            usual = [
                action for action in self.actions if key in USUAL_KEYS[action.id] and self.has_own(action)
            ]
            matching = usual or matching
        if matching:
            await self.action_perform(matching[0].id)
        return bool(matching)

    async def action_perform(self, name: str) -> None:
        action, method = BY_ID[name], f"do_{name}"
        if name not in _WORK_BEFORE_ALL_ROWS_ARE_READ:
            await self._live.until_loaded()  # or a key typed ahead could act on the wrong row
        if not self._app.offers(action, self.subject()):
            if action.sends:
                self._app.refuse(self._why_not(action), lambda: not self._app.offers(action, self.subject()))
        elif not hasattr(self, method):
            await self._app.perform(action, self.subject())
        elif isawaitable(doing := getattr(self, method)()):
            await doing

    def _why_not(self, action: KeyAction) -> str:
        if not self._app.can_send:
            return "This console is read-only."
        is_allowed = rights.allow(self._live, action, self.subject())
        return "You may not write the files." if is_allowed else "None of your roles allows that here."

    async def do_palette(self) -> None:
        await self.app.push_screen(Palette(self._look, self.offered(), self.action_perform))

    async def do_help(self) -> None:
        own = {action.id for action in self.actions if self.has_own(action)}
        await self.app.push_screen(
            help_dialog(self._look, self.offered(), own, self.legend(), self.size.width)
        )

    # The mouse

    def _perform_in_turn(self, name: str) -> None:
        """Queues the action behind any keys. It is dropped if something has opened over this screen by then."""

        async def perform() -> None:
            if self.app.screen is self:
                await self.action_perform(name)

        self.app.call_later(perform)

    @on(events.Click)
    def _press_footer(self, click: events.Click) -> None:
        # The second half of a double click would undo a freeze.
        if click.widget is self._footer and click.button == 1 and click.chain == 1 and self.prompt is None:
            footer = Footer(self.footer_lead(), self.footer_actions(), self._footer.size.width)
            if action := footer.action_at(click.screen_x):
                self._perform_in_turn(action.id)

    @on(events.MouseScrollUp)
    @on(events.MouseScrollDown)
    def _turn_wheel(self, turn: events.MouseEvent) -> None:
        name = "up" if isinstance(turn, events.MouseScrollUp) else "down"
        if hasattr(self, f"do_{name}"):
            for _ in range(WHEEL_LINES):
                self._perform_in_turn(name)
