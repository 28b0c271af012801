"""The main screen: its parts, their share of the room, and what each action does to them."""

from collections.abc import Sequence
from dataclasses import replace

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.widgets import Static

from easytask_tui.console.action import KeyAction, with_labels, with_ranks
from easytask_tui.console.detail.view import DetailKeys, DetailPanes
from easytask_tui.console.frame.screen import Framed
from easytask_tui.console.frame.screen_app import ScreenApp
from easytask_tui.console.grid.cells import is_running
from easytask_tui.console.grid.counts import counts
from easytask_tui.console.grid.log import SchedulerLog
from easytask_tui.console.grid.view import Grid
from easytask_tui.console.grid.welcome import welcome
from easytask_tui.console.keys import BY_ID
from easytask_tui.console.operating.subject import Subject
from easytask_tui.console.rows.order import SortOrder
from easytask_tui.console.shown import IN_PROGRESS
from easytask_tui.definitions.states import FINISHED, State
from easytask_tui.engine.model.rows import Row, Sign

_GRID_SHARE = 0.66
_ROOMY = 36  # lines
_WITH_NO_ROWS = ("start", "create", "help", "quit")
_FOOTER_RANKS = {"freeze": 2, "debug": 2, "logs": 4, "filter": 4}  # so that 80 columns show the first two
_UNDER_WAY = IN_PROGRESS | {State.ACTIVE}
_LEGEND = [
    ("state:failed,blocked", "In any of these states"),
    ("is:problem", "Or is:stale, is:late, is:bypassed"),
    ("is:frozen", "Or is:disabled, is:held"),
    ("host:db* team:ops", "Both; also instance: and section:"),
    ("-team:ops !test", "Not that team, nor with that word"),
    ("▪▪F▪", "Results, the latest last; ▪ is a success"),
    ("↻ ! >", "A success that needed a repair; is stale; was bypassed"),
    ("*", "Its definition differs on disk"),
]


class GridScreen(DetailKeys, Framed):
    def __init__(self, app: ScreenApp) -> None:
        super().__init__(app)
        live, look = self._live, self._look
        self._outline = live.outline
        self._grid = Grid(live, look)
        self._detail = DetailPanes(live, look, self._at_cursor, has_summary=True)
        self._log_pane = SchedulerLog(live, look)
        self._welcome = Static(id="welcome")

    def compose_body(self) -> ComposeResult:
        yield Vertical(self._grid, self._detail, id="rows")
        yield Vertical(self._welcome, id="no-rows")
        yield self._log_pane

    def on_resize(self) -> None:
        self._share_room()

    def subject(self) -> Subject:
        problem = self._outline.earlier_problem
        return Subject(self._outline.targets(), problem.run_id if problem else None)

    def _at_cursor(self) -> Subject:
        row, problem = self._outline.current, self._outline.earlier_problem
        return Subject([row] if row else (), problem.run_id if problem else None)

    # What is shown

    @property
    def _debugging(self) -> bool:
        return bool(self._live.presence and self._live.presence.debug)

    def _share_room(self) -> None:
        """The grid takes what all its rows need, up to a share, so folding and filtering move no pane."""
        height = self.app.size.height
        self.set_class(not self._outline.total, "empty")
        self.set_class(height >= _ROOMY, "roomy")
        self._log_pane.display = self._debugging
        self._log_pane.styles.height = log = height // 4
        room = self.body_height - (log if self._debugging else 0)
        self._grid.styles.height = max(min(self._outline.height + 2, int(room * _GRID_SHARE)), 3)

    def show_status(self) -> None:
        super().show_status()
        self._welcome.update(welcome(self._live, self._look, can_write=self._app.offers(BY_ID["create"])))
        self.show_rows(None)

    def show_rows(self, rows: Sequence[Row] | None) -> None:
        super().show_rows(rows)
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
        self.show_bars()

    def show_time(self, *, new_minute: bool) -> None:
        if new_minute:  # how a time is written depends on how far off it is
            self._grid.redraw()
        elif not self._live.is_outdated:
            self._grid.redraw_where(is_running)

    def draw_title(self, width: int) -> Text:
        return counts(self._live, self._look, width)

    @property
    def filter_text(self) -> str:
        return self._outline.query

    def footer_lead(self) -> Text:
        outline, lead = self._outline, super().footer_lead()
        if outline.order is not SortOrder.FILE:
            lead.append(f"↓ {outline.order.value}  ")
        if outline.earlier_problem:
            lead.append("earlier run  ")
        if outline.selected:
            lead.append(f"● {len(outline.selected):,} selected  ")
        return lead

    def footer_actions(self) -> list[KeyAction]:
        outline = self._outline
        can_clear = outline.query or outline.selected or outline.earlier_problem
        clear = [replace(BY_ID["clear"], footer=1)] if can_clear else []
        actions = with_ranks(super().footer_actions(), _FOOTER_RANKS)
        if row := outline.current:
            actions = self._for_the_row(actions, row)
        return clear + [each for each in actions if outline.total or each.id in _WITH_NO_ROWS]

    def _for_the_row(self, actions: list[KeyAction], row: Row) -> list[KeyAction]:
        """What the row calls for stays in the footer, however little room a filter leaves."""
        is_asking, is_under_way = Sign.AWAITS_APPROVAL in row.signs, row.state in _UNDER_WAY
        ranks, labels = {}, {"bypass": "undo skip" if Sign.WILL_BYPASS in row.signs else "skip"}
        if row.record.results or row.state in FINISHED:
            ranks["rerun"] = 1
        if row.kind == "task" and row.state not in IN_PROGRESS and not is_asking:
            ranks["bypass"] = 1
        if self._outline.problems.not_shown_by(row) and not self._outline.earlier_problem:
            ranks["problems"], labels["problems"] = 1, "earlier run"
        if is_asking or ranks.keys() & {"bypass", "problems"}:  # these make room for them
            ranks["debug" if is_under_way else "terminate"] = 4
        return with_labels(with_ranks(actions, ranks), labels)

    def legend(self) -> list[tuple[str, str]]:
        return _LEGEND

    def prompt_hint(self) -> str:
        return f"{self._outline.matches:,} of {self._outline.total:,}"

    # Actions

    def _move_to(self, line: int) -> None:
        before = self._outline.focus
        self._outline.move_to(line)
        self._grid.show_cursor()
        self._grid.redraw_rows([before, self._outline.focus])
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

    def on_grid_rearranged(self) -> None:
        self.show_arrangement()

    def do_sort(self) -> None:
        self._outline.sort(self._outline.order.following)
        self.show_arrangement()

    def do_fold(self) -> None:
        self._outline.fold_here()
        self.show_arrangement()

    def do_unfold(self) -> None:
        if focus := self._outline.focus:
            self._outline.fold(focus, False)
            self.show_arrangement()

    def do_toggle_fold(self) -> None:
        if self.prompt:
            self.prompt = None
        elif focus := self._outline.focus:
            self._outline.fold(focus, not self._outline.is_folded(focus))
        self.show_arrangement()

    def do_fold_all(self) -> None:
        self._outline.fold_all()
        self.show_arrangement()

    def filter_by(self, query: str) -> None:
        self._outline.filter(query)
        self.show_arrangement()

    def do_filter(self) -> None:
        self.open_filter()

    def do_select(self) -> None:
        self._outline.toggle_selection()
        self.show_arrangement()

    def do_clear(self) -> None:
        if self.prompt or self._outline.query:
            self.prompt = None
            self.filter_by("")
        elif self._outline.selected or self._outline.earlier_problem:
            self._clear_selection()
        else:
            self._live.dismiss_recovery()

    def after_sending(self) -> None:
        self._clear_selection()

    def _clear_selection(self) -> None:
        self._outline.selected.clear()
        self._outline.unpick()
        self.show_arrangement()

    async def do_theme_dark(self) -> None:
        await self._app.change_theme("dark")

    async def do_theme_light(self) -> None:
        await self._app.change_theme("light")

    async def do_theme_colour_blind(self) -> None:
        await self._app.change_theme("colour-blind")
