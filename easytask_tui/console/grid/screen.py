"""The main screen: its parts, their share of the room, and what each action does to them."""

from collections.abc import Sequence
from inspect import isawaitable
from typing import TYPE_CHECKING, ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Horizontal, Vertical
from textual.screen import Screen
from textual.widgets import Static

from easytask_tui.console.actions import BY_ID, Needs, bindings
from easytask_tui.console.detail.view import Detail
from easytask_tui.console.dialogs.help import help_dialog
from easytask_tui.console.dialogs.palette import Palette
from easytask_tui.console.drawing import Drawn, wrap
from easytask_tui.console.grid import bars
from easytask_tui.console.grid.cells import is_at_work
from easytask_tui.console.grid.log import SchedulerLog
from easytask_tui.console.grid.view import Grid
from easytask_tui.console.grid.welcome import welcome
from easytask_tui.console.notices import Notice, Notices
from easytask_tui.console.prompt import Prompt
from easytask_tui.console.text import fitted, spread
from easytask_tui.engine.changes import Row
from easytask_tui.engine.events import Verb

if TYPE_CHECKING:
    from easytask_tui.console.app import ConsoleApp

_GRID_SHARE = 0.66
_ROOMY = 36  # lines


class GridScreen(Screen[None]):
    BINDINGS: ClassVar[list[BindingType]] = bindings()

    def __init__(self, app: "ConsoleApp") -> None:
        super().__init__()
        self._app, self._live, self._look = app, app.live, app.look
        live, look = self._live, self._look
        self._outline = live.outline
        self.prompt: Prompt | None = None
        self.notices = Notices(look)
        self._status = Drawn(self._draw_status, id="status")
        self._clock = Drawn(lambda _: [Text(live.clock.face(), look.muted)], id="clock")
        self._counts = Drawn(lambda width: [bars.counts(live, look, width)], id="counts")
        self._banner = Drawn(self._draw_banner, id="banner")
        self._grid = Grid(live, look)
        self._detail = Detail(live, look)
        self._log_pane = SchedulerLog(live, look)
        self._welcome = Static(id="welcome")
        self._footer = Drawn(self._draw_footer, id="footer")
        self._minute = 0

    def compose(self) -> ComposeResult:
        yield Horizontal(self._status, self._clock, id="header")
        yield self._counts
        yield self._banner
        yield Vertical(self._grid, self._detail, id="rows")
        yield Vertical(self._welcome, id="no-rows")
        yield self._log_pane
        yield self.notices
        yield self._footer

    def on_mount(self) -> None:
        self._live.on_rows.append(self._show_rows)
        self._live.on_status.append(self._show_status)
        self._show_status()
        self._tick()
        self.set_interval(1, self._tick)

    def on_unmount(self) -> None:
        self._live.on_rows.remove(self._show_rows)
        self._live.on_status.remove(self._show_status)

    def on_resize(self) -> None:
        self._share_room()

    # What is shown

    @property
    def _debugging(self) -> bool:
        return bool(self._live.presence and self._live.presence.debug)

    def _share_room(self) -> None:
        """The grid takes what all its rows need, up to a share, so folding and filtering move no pane."""
        width, height = self.app.size
        self.set_class(not self._outline.total, "empty")
        self.set_class(height >= _ROOMY, "roomy")
        self._banner.styles.height = len(self._draw_banner(width))
        self._log_pane.display = self._debugging
        self._log_pane.styles.height = log = height // 4
        room = height - 3 - log * self._debugging
        self._grid.styles.height = max(min(self._outline.total + 2, int(room * _GRID_SHARE)), 3)

    def _show_status(self) -> None:
        self._welcome.update(welcome(self._live, self._look))
        self._status.redraw()
        self._banner.redraw()
        self._show_rows(None)

    def _show_rows(self, rows: Sequence[Row] | None) -> None:
        self._counts.redraw()
        if rows is None:
            self._share_room()
            self.show_arrangement()
        else:
            self._grid.redraw_rows(name for row in rows for name in (row.name, row.job))
            self._show_cursor()

    def show_arrangement(self) -> None:
        self._grid.redraw()
        self._show_cursor()

    def _show_cursor(self) -> None:
        self._detail.show()
        self._footer.redraw()

    def _tick(self) -> None:
        self._clock.styles.width = len(self._live.clock.face()) + 1
        self._clock.redraw()
        minute = int(self._live.clock.now() // 60)
        if minute != self._minute:  # how a time is written depends on how far off it is
            self._minute = minute
            self._banner.redraw()
            self._grid.refresh()
        elif not self._live.is_stale:
            self._grid.redraw_where(is_at_work)

    def _draw_status(self, width: int) -> list[Text]:
        embedded = self._app.embedding is not None and self._app.embedding.is_open
        return [
            bars.status(self._live, self._look, width, read_only=not self._app.operator, embedded=embedded)
        ]

    def _draw_banner(self, width: int) -> list[Text]:
        banners = bars.banners(self._live, self._look, can_start=self._app.offers(BY_ID["start"]))
        return [
            Text.assemble((f" {fitted(line, width - 1).plain}", banner.style))
            for banner in banners
            for line in wrap(self, banner, width - 2)[:3]
        ]

    def _draw_footer(self, width: int) -> list[Text]:
        if self.prompt is None:
            return [bars.footer(self._live, self._look, self._app.offered(), width)]
        found = f" {self._outline.matches:,} of {self._outline.total:,}   "
        keys = Text.assemble(
            (found, self._look.muted), self._look.keys(("enter", "go"), ("esc", "clear")), " "
        )
        return [spread(Text.assemble(" ", self.prompt.drawn(self._look)), keys, width)]

    # Actions

    async def action_perform(self, name: str) -> None:
        action = BY_ID[name]
        if self._app.offers(action):
            if isawaitable(doing := getattr(self, f"do_{name}")()):
                await doing
        elif action.needs is Needs.SENDER:
            self._app.tell(Notice("This console is read-only.", good=False))

    def _move_to(self, line: int) -> None:
        before = self._outline.cursor
        self._outline.move_to(line)
        self._grid.show_cursor()
        self._grid.redraw_rows([before, self._outline.cursor])
        self._show_cursor()

    def do_up(self) -> None:
        self._move_to(self._outline.cursor_line - 1)

    def do_down(self) -> None:
        self._move_to(self._outline.cursor_line + 1)

    def do_page_up(self) -> None:
        self._move_to(self._outline.cursor_line - self._grid.page)

    def do_page_down(self) -> None:
        self._move_to(self._outline.cursor_line + self._grid.page)

    def do_first(self) -> None:
        self._move_to(0)

    def do_last(self) -> None:
        self._move_to(len(self._outline))

    def _fold(self, folded: bool) -> None:
        if row := self._outline.current:
            self._outline.fold(row.job, folded)
            self.show_arrangement()

    def do_fold(self) -> None:
        self._fold(True)

    def do_unfold(self) -> None:
        self._fold(False)

    def do_toggle_fold(self) -> None:
        if self.prompt:
            self.prompt = None
            self._footer.redraw()
        elif (row := self._outline.current) and row.kind == "group":
            self._fold(not self._outline.is_folded(row.name))

    def do_fold_all(self) -> None:
        self._outline.fold_all()
        self.show_arrangement()

    def _filter(self, query: str) -> None:
        self._outline.filter(query)
        self.show_arrangement()

    def do_filter(self) -> None:
        self.prompt = Prompt("/", self._filter)
        self._filter("")

    def do_select(self) -> None:
        if cursor := self._outline.cursor:
            self._outline.selected ^= {cursor}
            self._move_to(self._outline.cursor_line)

    def do_clear(self) -> None:
        if self.prompt or self._outline.query:
            self.prompt = None
            self._filter("")
        else:
            self._app.clear_selection()

    def do_next_pane(self) -> None:
        self._detail.next_pane()

    def do_pane_up(self) -> None:
        self._detail.slide(-1)

    def do_pane_down(self) -> None:
        self._detail.slide(1)

    async def _ask(self, verb: Verb) -> None:
        if (operator := self._app.operator) and (targets := self._outline.targets()):
            await operator.ask(verb, [row.name for row in targets])

    async def do_force_run(self) -> None:
        await self._ask(Verb.FORCE_RUN_TASK)

    async def do_terminate(self) -> None:
        await self._ask(Verb.TERMINATE_TASK)

    async def do_freeze(self) -> None:
        targets = self._outline.targets()
        verb = Verb.UNFREEZE_TASK if all(row.frozen for row in targets) else Verb.FREEZE_TASK
        if len(targets) == 1 and (operator := self._app.operator):
            operator.send(verb, [targets[0].name])
        else:
            await self._ask(verb)

    def do_debug(self) -> None:
        if operator := self._app.operator:
            operator.send(Verb.DISABLE_DEBUG if self._debugging else Verb.ENABLE_DEBUG)

    def do_start(self) -> None:
        self._app.start_scheduler()

    def do_problems(self) -> None:
        if (presence := self._live.presence) and presence.problems:
            self._app.explain("Why the files were not loaded", "\n".join(presence.problems))
        else:
            self._app.tell(Notice("The scheduler reports no problem with the files."))

    async def do_palette(self) -> None:
        await self.app.push_screen(Palette(self._look, self._app.offered(), self.action_perform))

    async def do_help(self) -> None:
        await self.app.push_screen(help_dialog(self._look, self._app.offered(), self.size.width))

    async def do_quit(self) -> None:
        await self._app.action_quit()
