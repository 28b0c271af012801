"""The `w` screen: from a state to its root cause, with that one's output and what would fix it."""

import asyncio
import time
from collections.abc import Sequence
from contextlib import closing

from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.events import Mount, Resize

from easytask_tui.config.workspace import WorkspaceError
from easytask_tui.console.action import KeyAction, with_ranks
from easytask_tui.console.detail.view import DetailKeys, DetailPanes
from easytask_tui.console.drawing import Drawn, wrap
from easytask_tui.console.frame.full_screen import FullScreen
from easytask_tui.console.frame.screen_app import ScreenApp
from easytask_tui.console.notices import Notice
from easytask_tui.console.operating.subject import Subject
from easytask_tui.console.text import one_line, shortened, spread
from easytask_tui.console.why import lines
from easytask_tui.console.why.chain import Chain
from easytask_tui.definitions.names import UnknownName, labelled
from easytask_tui.definitions.states import FINISHED
from easytask_tui.engine.explain.why import Step, Why
from easytask_tui.engine.model.events import Refused, Verb, Which
from easytask_tui.engine.model.rows import Row
from easytask_tui.service.threads import abandonable

_LEAST_DETAIL = 7
_ACTION_FOR = {
    Verb.RERUN_TASK: "rerun",
    Verb.FORCE_RUN_TASK: "force_run",
    Verb.UNFREEZE_TASK: "freeze",
    Verb.ENABLE_TASK: "disable",
    Verb.RELEASE: "hold",
    Verb.APPROVE_TASK: "approve",
}


class WhyScreen(DetailKeys, FullScreen):
    CSS_PATH = "why.tcss"

    def __init__(self, app: ScreenApp) -> None:
        super().__init__(app)
        self._asked = self.opened_on.name
        self._chain = Chain(self._look)
        self._remedy = Drawn(self._draw_remedy, id="remedy")
        self._detail = DetailPanes(self._live, self._look, self.subject, has_summary=False)
        self._error = "There is no task or group under the cursor."
        self._outdated = asyncio.Event()

    def compose_body(self) -> ComposeResult:
        yield self._chain
        yield self._remedy
        yield self._detail

    @on(Mount)
    async def _begin(self) -> None:
        if self._asked:
            await self._explain(self._asked)  # before any key that was typed ahead
            self.run_worker(self._follow(self._asked))

    async def _follow(self, name: str) -> None:
        while True:
            await self._outdated.wait()
            self._outdated.clear()
            began = time.monotonic()
            await self._explain(name)
            # Leave time for keys, however large the group.
            await asyncio.sleep(self._live.pause + 2 * (time.monotonic() - began))

    async def _explain(self, name: str) -> None:
        opened = self.opened_on
        which = Which(run_id=opened.run_id, run_date=opened.run_date)

        def ask() -> Why:
            with closing(self._live.own_reads()) as reads:
                return reads.engine.why(name, self._live.clock.now(), which)

        try:
            self._chain.take(await abandonable(ask))
        except (UnknownName, WorkspaceError, Refused) as error:
            self._chain.take(None)
            self._error = (
                f"{labelled(name)} is no longer there." if isinstance(error, UnknownName) else str(error)
            )
        self._show()

    def show_rows(self, rows: Sequence[Row] | None) -> None:
        super().show_rows(rows)
        self._outdated.set()

    def show_status(self) -> None:
        super().show_status()
        self._outdated.set()

    @property
    def is_reading(self) -> bool:
        return self._detail.is_reading

    def subject(self) -> Subject:
        step = self._chain.current
        if step is None or (row := self._live.outline.row(step.name)) is None:
            return Subject()
        if step.run_id is None:
            return Subject([row], run_date=self.opened_on.run_date)
        return Subject([row], step.run_id if self.opened_on.run_id or step.run_id != row.run_id else None)

    @property
    def _fixable(self) -> Step | None:
        """The step at the cursor if it has a remedy of its own, else the root cause."""
        why = self._chain.why
        steps = (self._chain.current, why.root, why.steps[0]) if why else ()
        return next((step for step in steps if step and step.remedy), None)

    # What is shown

    @on(Resize)
    def _show(self) -> None:
        width = self.app.size.width
        self._remedy.styles.height = remedy = len(self._draw_remedy(width))
        room = max(self.body_height - remedy - _LEAST_DETAIL - 1, 2)
        self._chain.styles.height = min(self._chain.lines_needed(width), room)
        self._chain.redraw()
        self._remedy.redraw()
        self._detail.show()
        self.show_bars()

    def draw_title(self, width: int) -> Text:
        look, why = self._look, self._chain.why
        if why is None:
            return Text(" Why", look.strong)
        asked = why.steps[0]
        title = Text.assemble(
            (f" Why {shortened(labelled(asked.name), max(width - 40, 12))} is ", look.strong),
            (lines.state_of(asked).name, f"bold {look.ink(lines.state_of(asked))}"),
        )
        return spread(title, Text(f"{lines.run_of(asked, self._live.clock)} ", look.muted), width)

    def _draw_remedy(self, width: int) -> list[Text]:
        if self._chain.why is None:
            said = Text(one_line(self._error), self._look.muted)
        elif (step := self._fixable) and step.remedy:
            said = lines.offer(step.remedy, step.name, self._keys_that_fix(step), self._look)
        else:
            return [Text()]
        return [Text(), *(Text.assemble("  ", line) for line in wrap(self, said, width - 3)), Text()]

    def _keys_that_fix(self, step: Step) -> list[str]:
        """The event's own key is named only if, at the cursor, it does exactly the same."""
        assert step.remedy
        ids, subject = ["why_fix"], self.subject()
        at_the_cursor = step is self._chain.current and step.remedy.target == step.name
        options = set(step.remedy.options) - {"run_id"}
        # On the run that the grid shows, `r` means "now", but a remedy means that exact run.
        is_same = step.remedy.verb is not Verb.FORCE_RUN_TASK or subject.run_id or step.state not in FINISHED
        if at_the_cursor and is_same and not options and step.remedy.verb in _ACTION_FOR:
            ids.append(_ACTION_FOR[step.remedy.verb])
        offered = {action.id: action.shown_keys for action in self.offered()}
        return [key for each in ids for key in offered.get(each, [])[:1]]

    def offered(self) -> list[KeyAction]:
        return [each for each in super().offered() if each.id != "why_fix" or self._app.can_send]

    def footer_actions(self) -> list[KeyAction]:
        idle = {"why", "debug"} | (set() if self._fixable else {"why_fix"})
        useful = (each for each in super().footer_actions() if each.id not in idle)
        return with_ranks(useful, {"logs": 1})

    # Actions

    async def do_why_fix(self) -> None:
        step = self._fixable
        if not self._app.can_send:
            self._app.refuse("This console is read-only.", lambda: not self._app.can_send)
        elif step and step.remedy:
            await self._app.offer_remedy(step.remedy)
        else:
            self._app.tell(Notice("There is nothing to fix here.", holds=lambda: not self._fixable))

    def _move(self, steps: int) -> None:
        self._chain.move(steps)
        self._show()

    def do_up(self) -> None:
        self._move(-1)

    def do_down(self) -> None:
        self._move(1)

    def do_first(self) -> None:
        self._move(-len(self._chain.steps))

    def do_last(self) -> None:
        self._move(len(self._chain.steps))

    def do_page_up(self) -> None:
        self._chain.slide(-1)
        self._chain.redraw()

    def do_page_down(self) -> None:
        self._chain.slide(1)
        self._chain.redraw()
