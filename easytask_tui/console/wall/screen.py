"""The `v` screen: every task as a cell, with the problems named beside them."""

from collections.abc import Sequence

from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.events import Mount

from easytask_tui.console.drawing import Drawn
from easytask_tui.console.frame.full_screen import FullScreen
from easytask_tui.console.frame.screen_app import ScreenApp
from easytask_tui.console.grid.counts import counts
from easytask_tui.console.notices import Notice
from easytask_tui.console.operating.subject import Subject
from easytask_tui.console.shown import shown
from easytask_tui.console.text import one_line
from easytask_tui.console.wall.cells import SHAPES, Cells, glyph
from easytask_tui.console.wall.plan import BADGE
from easytask_tui.console.wall.problems import ProblemList
from easytask_tui.console.wall.tasks import Tasks
from easytask_tui.definitions.names import labelled
from easytask_tui.engine.model.rows import Row

_PAGE = 10  # lines


class WallScreen(FullScreen):
    CSS_PATH = "wall.tcss"

    def __init__(self, app: ScreenApp) -> None:
        super().__init__(app)
        self.cells = Cells(self._look, self._show_words)
        self.cells.cursor = self.opened_on.name
        self._problems = ProblemList(self._live, self._look, self.cells.go_to)
        self._caption = Drawn(self._draw_caption, id="wall-caption")

    def compose_body(self) -> ComposeResult:
        yield Horizontal(self.cells, self._problems, id="wall")
        yield self._caption

    def subject(self) -> Subject:
        row = self._live.outline.row(self.cells.cursor)
        return Subject([row] if row else ())

    # What is shown

    @on(Mount)
    def _arrange(self) -> None:
        """Every task, however the grid is filtered or sorted."""
        outline = self._live.outline
        tasks = Tasks(outline.rows)
        if tasks.rows and not outline.problems.of(self.cells.cursor or ""):
            self.cells.cursor = tasks.rows[tasks.place_of(self.cells.cursor) or 0].name
        self.cells.show(tasks)

    def show_rows(self, rows: Sequence[Row] | None) -> None:
        if rows is None:
            self._arrange()
            return
        self.cells.update(rows)
        self._show_words()

    def show_status(self) -> None:
        super().show_status()
        for widget in (self.cells, self._problems):
            widget.styles.text_style = "dim" if self._live.is_outdated else "none"
        self._show_words()

    def _show_words(self) -> None:
        self._problems.show(self.cells.cursor)
        self._caption.redraw()
        self.show_bars()

    def draw_title(self, width: int) -> Text:
        return counts(self._live, self._look, width)

    def _draw_caption(self, width: int) -> list[Text]:
        look, row = self._look, self._live.outline.row(self.cells.cursor)
        if row is None:
            return [
                self._rule(width),
                Text("" if self.cells.tasks.rows else " There are no tasks.", look.muted),
            ]
        why = one_line(" · ".join(filter(None, (row.reason, *row.marks))))
        return [
            self._rule(width),
            Text.assemble(
                " ",
                (one_line(labelled(row.name)), look.strong),
                "  ",
                look.badge(shown(row)),
                "  ",
                (why, look.muted),
            ),
        ]

    def _rule(self, width: int) -> Text:
        """The line under the cells. It points at the cursor's column, and has the legend on its right."""
        look, plan, edge = self._look, self.cells.plan, self.cells.size.width
        legend = Text()
        if plan.sharing > 1:
            legend = Text(f" a cell: the worst of {plan.sharing:,} ", look.warning)
        if plan.lines and plan.cell_width < BADGE:
            shapes = Text("  ").join(
                Text.assemble(glyph(state, look), (f" {state.name}", look.muted)) for state in SHAPES
            )
            if legend.cell_len + shapes.cell_len + 3 <= width - edge:
                legend = Text.assemble(legend, " ", shapes, " ")
        x = self.cells.cursor_x
        pointer = (
            [("─" * edge, look.faint)]
            if x is None
            else [("─" * x, look.faint), ("▲", look.accent), ("─" * (edge - x - 1), look.faint)]
        )
        return Text.assemble(
            *pointer, ("┴", look.faint), legend, ("─" * (width - edge - 1 - legend.cell_len), look.faint)
        )

    def legend(self) -> list[tuple[str, str]]:
        shapes = [(shape, f"A task that is {state.name}.") for state, shape in SHAPES.items()]
        return [
            *shapes,
            ("! >", "A success that is stale; one that was bypassed."),
            ("F", "Any other state, by its letter."),
            ("▌ ▲", "The line and column of the cursor."),
        ]

    # Actions

    def do_wall_left(self) -> None:
        self.cells.move_along(-1)

    def do_wall_right(self) -> None:
        self.cells.move_along(1)

    def do_up(self) -> None:
        self.cells.move_down(-1)

    def do_down(self) -> None:
        self.cells.move_down(1)

    def do_page_up(self) -> None:
        self.cells.move_down(-_PAGE)

    def do_page_down(self) -> None:
        self.cells.move_down(_PAGE)

    def do_first(self) -> None:
        self.cells.move_along(-len(self.cells.tasks.rows))

    def do_last(self) -> None:
        self.cells.move_along(len(self.cells.tasks.rows))

    def do_next_problem(self) -> None:
        if names := self._with_problems():
            here = names.index(self.cells.cursor) if self.cells.cursor in names else -1
            self.cells.go_to(names[(here + 1) % len(names)])
        else:
            self._app.tell(Notice("No task or group has a problem.", holds=lambda: not self._with_problems()))

    def _with_problems(self) -> list[str]:
        outline = self._live.outline
        return list(filter(outline.row, outline.problems.by_name))

    def do_show_in_grid(self) -> None:
        if name := self.subject().name:
            self._app.show_in_grid(name)
