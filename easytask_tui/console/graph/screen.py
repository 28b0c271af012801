"""The `g` screen: the graph of one group, or of the groups, with the states of the moment."""

import asyncio
from collections.abc import Sequence
from contextlib import closing, suppress

from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.events import Mount

from easytask_tui.config.workspace import WorkspaceError
from easytask_tui.console.action import KeyAction, with_labels
from easytask_tui.console.drawing import Pane
from easytask_tui.console.frame.full_screen import FullScreen
from easytask_tui.console.frame.screen_app import ScreenApp
from easytask_tui.console.graph import caption
from easytask_tui.console.graph.navigator import Navigator
from easytask_tui.console.graph.view import GraphView
from easytask_tui.console.notices import Notice
from easytask_tui.console.operating.subject import Subject
from easytask_tui.console.shown import shown
from easytask_tui.console.text import one_line, shortened, spread
from easytask_tui.engine.explain.phrases import counted, some
from easytask_tui.engine.model.rows import Row
from easytask_tui.service.reading.dag import Shape
from easytask_tui.service.reading.graphs import LoadedGraph
from easytask_tui.service.threads import abandonable

_REREAD_EVERY = 1.0  # a refresh can change the edges and no row
_LEAVING = ("back", "graph", "quit")


class GraphScreen(FullScreen):
    CSS_PATH = "graph.tcss"

    def __init__(self, app: ScreenApp) -> None:
        super().__init__(app)
        self._reads = self._live.own_reads()
        row = next(iter(self.opened_on.rows), None)
        self._group = row.job if row and (row.is_member or row.kind == "group") else None  # None: all groups
        navigator = Navigator(self._live.outline.row, row.defined_as if row else None)
        self._view = GraphView(navigator, self._look, self._live.outline.failed_items, self._show)
        self._caption = Pane(self._look, id="caption")
        self._loaded: LoadedGraph | None = None
        self._asked, self._answered = asyncio.Event(), asyncio.Event()
        self._matches = 0
        self._fault = ""

    def compose_body(self) -> ComposeResult:
        yield self._view
        yield self._caption

    @property
    def navigator(self) -> Navigator:
        return self._view.navigator

    def subject(self) -> Subject:
        return Subject(self.navigator.rows_of(node)) if (node := self.navigator.node) else Subject()

    # Reading

    @property
    def is_reading(self) -> bool:
        return not self._answered.is_set()

    @on(Mount)
    def _begin(self) -> None:
        self.run_worker(self._follow())

    async def _follow(self) -> None:
        with closing(self._reads):
            while True:
                self._asked.clear()
                await self._read()
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._asked.wait(), _REREAD_EVERY)

    async def _read(self) -> None:
        group, last = self._group, self._loaded
        loaded, known = last, last.digest if last else None

        def read() -> LoadedGraph | None:
            if group:
                return self._reads.engine.graph_of_members(group, known) or last
            return self._reads.engine.graph_of_groups(self.opened_on.job, known) or last

        try:
            loaded, self._fault = await abandonable(read), ""
        except WorkspaceError as error:
            self._fault = one_line(str(error))
        if group == self._group and (loaded is not last or self.is_reading):
            self._loaded = loaded
            if loaded:
                self.navigator.show(loaded.dag)
            self._answered.set()
            self._show()

    def _switch_to(self, group: str | None, cursor: str | None) -> None:
        self._group, self._loaded = group, None
        self._view.navigator = Navigator(self._live.outline.row, cursor)
        self._answered.clear()
        self._asked.set()
        self._show()

    async def action_perform(self, name: str) -> None:
        """A key that was typed ahead waits for the graph, or it would act on the wrong node."""
        if name not in _LEAVING:
            await self._answered.wait()
        await super().action_perform(name)

    # What is shown

    def show_rows(self, rows: Sequence[Row] | None) -> None:
        if rows is None:
            self._asked.set()
        if rows is None or any(
            row.defined_as in self.navigator.whole.nodes or row.name == self._group for row in rows
        ):
            self._show()

    def show_status(self) -> None:
        super().show_status()
        self._view.styles.text_style = "dim" if self._live.is_outdated else "none"
        self._show()

    def _show(self) -> None:
        navigator, look = self.navigator, self._look
        nothing = f"{self._group} has no tasks." if self._group else "There are no groups."
        self._view.message = "Reading the definitions…" if self.is_reading else self._fault or nothing
        self._view.redraw()
        if (node := navigator.node) and navigator.cursor:
            rows = navigator.rows_of(node)
            users = [navigator.dag.nodes[name].title for name in navigator.dag.downstream[navigator.cursor]]
            self._caption.show(caption.title(node, rows, look), caption.lines(node, rows, users, look))
        else:
            self._caption.show(None, [])
        self.show_bars()

    def draw_title(self, width: int) -> Text:
        look, navigator = self._look, self.navigator
        title = Text.assemble((f" Graph of {shortened(self._group or 'groups', width // 3)}  ", look.strong))
        if row := self._live.outline.row(self._group):
            title.append_text(look.badge(shown(row))).append("  ")
        if outdated := self._loaded and self._loaded.outdated:
            whose = "its run" if self._group else f"the run of {some(outdated)}"
            title.append(f"as {whose} opened; changed since  ", look.warning)
        if navigator.is_partial:
            drawn = sum(name in navigator.dag.nodes for name in navigator.picture.dag.nodes)
            title.append(f"{drawn} of {len(navigator.dag.nodes):,}, near the cursor", look.muted)
        elif row:
            title.append(
                counted(row.total, "task") + (f", run of {row.run_date}" if row.run_date else ""), look.muted
            )
        sides = self._view.hidden_sides if navigator.node else ""
        return spread(title, Text(sides and f" more {sides} ", look.accent), width)

    def footer_actions(self) -> list[KeyAction]:
        node = self.navigator.node
        labels = {
            "graph_level": "tasks" if self._opens() else "",
            "graph_enter": "open" if self._opens() else "",
            "graph_fold_all": "sections" if self.navigator.whole.sections else "",
        }
        if self._group:
            labels["graph_level"] = "groups"
        if node and node.section:
            labels["graph_enter"] = "unfold" if node.shape is Shape.SECTION else "fold"
        return [each for each in with_labels(super().footer_actions(), labels) if each.label]

    def legend(self) -> list[tuple[str, str]]:
        return [
            ("──►", "The right one needs the success of the left one."),
            ("─ F ─►", "It needs what the label says instead."),
            ("─┬─  ─│─", "Lines that meet; lines that only cross."),
            ("╭ any of ╮", "How its edges combine, unless it needs them all."),
            ("╭ +2 in ╮", "Edges that are not drawn. Go there to see them."),
            ("╭╌╌╌╮", "A task of another group, which a sensor waits for."),
            ("╔═══╗", "A folded section, in the worst state of its tasks."),
        ]

    def prompt_hint(self) -> str:
        return f"{self._matches:,} of {len(self.navigator.whole.nodes):,}"

    # Actions

    def _step(self, boxes: int) -> None:
        self.navigator.step(boxes)
        self._show()

    def do_up(self) -> None:
        self._step(-1)

    def do_down(self) -> None:
        self._step(1)

    def do_page_up(self) -> None:
        self._step(-max(self._view.size.height // 3, 1))

    def do_page_down(self) -> None:
        self._step(max(self._view.size.height // 3, 1))

    def do_first(self) -> None:
        self.navigator.go_to(next(iter(self.navigator.dag.nodes), None))
        self._show()

    def do_last(self) -> None:
        self.navigator.go_to(next(reversed(self.navigator.dag.nodes), None))
        self._show()

    def do_graph_upstream(self) -> None:
        self.navigator.follow(downstream=False)
        self._show()

    def do_graph_downstream(self) -> None:
        self.navigator.follow(downstream=True)
        self._show()

    def do_next_problem(self) -> None:
        outline = self._live.outline
        if not self.navigator.next_of(outline.problems):
            self._app.tell(
                Notice(
                    "No problem is open in this graph.",
                    holds=lambda: not self.navigator.nodes_of(outline.problems),
                )
            )
        self._show()

    def _opens(self) -> Row | None:
        """The row at the cursor, if it leads to another group's graph."""
        node = self.navigator.node
        rows = self.navigator.rows_of(node) if node and node.shape in (Shape.JOB, Shape.FOREIGN) else []
        return next((row for row in rows if row.is_member or row.kind == "group"), None)

    def do_graph_level(self) -> None:
        if self._group:
            self._switch_to(None, self._group)
        elif row := self._opens():
            self._switch_to(row.job, row.name)

    def do_graph_enter(self) -> None:
        if self.prompt:
            self.close_prompt()
        elif row := self._opens():
            self._switch_to(row.job, row.name)
        else:
            self._after_folding(self.navigator.toggle_fold())

    def do_graph_fold_all(self) -> None:
        self._after_folding(self.navigator.toggle_every_fold())

    def _after_folding(self, done: bool) -> None:
        if not done:
            self._app.refuse("A section stays open if a path leaves it and comes back.")
        self._show()

    def filter_by(self, query: str) -> None:
        self._matches = self.navigator.find(query)
        self._show()

    def do_graph_find(self) -> None:
        self.open_filter()

    def do_graph_in_grid(self) -> None:
        if name := self.subject().name:
            self._app.show_in_grid(name)
