"""The `!` screen: the open problems, with the runs of the one at the cursor."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from rich.text import Text

from easytask_tui.console.action import KeyAction
from easytask_tui.console.drawing import rule
from easytask_tui.console.frame.listing import ListScreen
from easytask_tui.console.frame.screen_app import ScreenApp
from easytask_tui.console.keys import IN_A_RUN, key_for
from easytask_tui.console.operating.subject import Subject
from easytask_tui.console.rows.problems import rank_of
from easytask_tui.console.table import Cell, Column, Name, SizedTable, TableLayout
from easytask_tui.console.text import has_every_word, one_line, shortened
from easytask_tui.definitions.names import labelled
from easytask_tui.engine.explain.phrases import counted
from easytask_tui.engine.model.problems import ProblemKind
from easytask_tui.engine.model.rows import Row
from easytask_tui.store.problems import ProblemRecord, ProblemRun

_Runs = tuple[int | None, Sequence[ProblemRun]]  # of the problem with that id, newest first
# What Enter does for a problem that has no run to explain, and its label.
_OPENS = {
    ProblemKind.CLOCK: ("accept_clock", "accept the clock"),
    ProblemKind.ALERT: ("alerts", "alerts"),
    ProblemKind.UNREACHABLE: ("hosts", "hosts"),
    ProblemKind.BROKER: ("hosts", "hosts"),
}
_NEED_A_ROW = (*IN_A_RUN, "why", "logs", "force_run", "freeze", "disable")


class ProblemsScreen(ListScreen[_Runs]):
    table = TableLayout(
        [
            Column("KIND", 11),
            Column("NAME", lambda room: max(room.width // 4, 22)),
            Column("SINCE", 10),
            Column("COUNT", 5, align="right", gap=2),
            Column("SUMMARY"),
        ]
    )
    least_below = 8

    def __init__(self, app: ScreenApp) -> None:
        super().__init__(app)
        self._query = ""
        self._listed: Sequence[ProblemRecord] = ()
        self._runs: _Runs = None, ()
        self._run_id: int | None = None  # of the run that was chosen with the arrows
        self._list()
        for problem in self._live.outline.problems.of(self.opened_on.name or "")[:1]:
            self.put_cursor(self._listed.index(problem))

    def _list(self) -> None:
        """The cursor stays on its problem."""
        held = self._problem
        self._listed = [
            each
            for each in self._live.outline.problems
            if has_every_word(f"{each.kind} {labelled(each.name)} {each.name} {each.summary}", self._query)
        ]
        places = (place for place, each in enumerate(self._listed) if held and each.id == held.id)
        self.put_cursor(next(places, self.cursor))
        if self._problem != held:
            self.outdated.set()

    def show_rows(self, rows: Sequence[Row] | None) -> None:
        self._list()
        self.show()

    def show_problem(self, problem_id: int) -> None:
        self.put_cursor(next((place for place, each in enumerate(self._listed) if each.id == problem_id), 0))
        self.outdated.set()
        self.show()

    def prepare_read(self) -> Callable[[], _Runs]:
        problem = self._problem
        return lambda: (problem.id, self.reads.runs_of_problem(problem.id)[::-1]) if problem else (None, ())

    def use_result(self, found: _Runs) -> None:
        self._runs = found

    @property
    def count(self) -> int:
        return len(self._listed)

    @property
    def _problem(self) -> ProblemRecord | None:
        return self._listed[self.cursor] if self._listed else None

    @property
    def _its_runs(self) -> Sequence[ProblemRun]:
        problem_id, runs = self._runs
        return runs if self._problem and self._problem.id == problem_id else ()

    @property
    def _run_place(self) -> int:
        return next((place for place, each in enumerate(self._its_runs) if each.id == self._run_id), 0)

    def subject(self) -> Subject:
        problem, runs = self._problem, self._its_runs
        if problem is None or not problem.job or (row := self._live.outline.row(problem.name)) is None:
            return Subject(problem=problem)
        return Subject([row], runs[self._run_place].id if runs else problem.run_id, problem=problem)

    # What is shown

    def why_empty(self) -> str:
        if self._query:
            return f"No problem has “{one_line(self._query)}” in it."
        return "There are no open problems."

    def draw_title(self, width: int) -> Text:
        look, count = self._look, len(self._live.outline.problems)
        return Text.assemble(
            (" Problems", look.strong),
            (f"   {count:,} open" if count else "", f"bold {look.bad}"),
            ("   Each stays until it is fixed or acknowledged." if count else "", look.muted),
        )

    def cells_of(self, index: int, table: SizedTable) -> Sequence[Cell]:
        look, problem = self._look, self._listed[index]
        return (
            Text(problem.kind, look.warning if rank_of(problem) else look.bad),
            Name(problem.name, look.strong),
            Text(self._live.clock.moment(problem.since), look.muted),
            Text(f"{problem.count:,}"),
            Text(one_line(problem.summary)),
        )

    def draw_below(self, width: int, room: int) -> Sequence[Text]:
        look, problem, runs = self._look, self._listed[self.cursor], self._its_runs
        title = Text.assemble(
            (shortened(labelled(problem.name), width - 30), look.strong),
            (f"  problem {problem.id}", look.muted),
        )
        lines = [rule(title, width, look), *self.wrapped(Text(one_line(problem.summary), look.bad), width)]
        if len(runs) > 1:
            heading = f"{counted(len(runs), 'run')}, newest first. Keys act on the marked one."
            lines += [Text(), Text(f" {heading}", look.muted)]
            shown = max(room - len(lines), 1)
            first = max(self._run_place - shown + 1, 0)
            lines += (self._run_line(each) for each in runs[first : first + shown])
        return lines

    def _run_line(self, run: ProblemRun) -> Text:
        look, is_chosen = self._look, run is self._its_runs[self._run_place]
        return Text.assemble(
            (" ▸ " if is_chosen else "   ", look.accent),
            (
                f"{run.run_date:%a %Y-%m-%d} {run.scheduled:%H:%M}  " if run.scheduled else "",
                look.strong if is_chosen else look.muted,
            ),
            (one_line(run.reason), look.muted),
        )

    @property
    def filter_text(self) -> str:
        return self._query

    def prompt_hint(self) -> str:
        return f"{self.count:,} of {len(self._live.outline.problems):,}"

    @property
    def _opens(self) -> tuple[str, str] | None:
        if self.subject().rows:
            return "why", "explain"
        return _OPENS.get(self._problem.kind) if self._problem else None

    def footer_actions(self) -> list[KeyAction]:
        problem, opens = self._problem, self._opens
        hidden, labels = {"debug", "why", "next_problem"}, {}
        if not self.subject().rows:
            hidden.update(_NEED_A_ROW)
        if len(self._its_runs) <= 1:
            hidden.update(("earlier_run", "later_run"))
        if opens:
            labels["problem_open"] = opens[1]
        else:
            hidden.add("problem_open")
        if problem:
            labels["acknowledge"] = "dismiss" if problem.kind is ProblemKind.ALERT else "acknowledge"
        return [
            replace(each, footer=1, label=label) if (label := labels.get(each.id)) else each
            for each in super().footer_actions()
            if each.id not in hidden
        ]

    # Actions

    async def move_to(self, index: int) -> None:
        self.put_cursor(max(min(index, self.count - 1), 0))
        await self.read_now()

    async def do_next_problem(self) -> None:
        await self.move_to((self.cursor + 1) % max(self.count, 1))

    def _choose_run(self, step: int) -> None:
        if runs := self._its_runs:
            self._run_id = runs[max(min(self._run_place + step, len(runs) - 1), 0)].id
            self.show()

    def do_earlier_run(self) -> None:
        self._choose_run(1)

    def do_later_run(self) -> None:
        self._choose_run(-1)

    def filter_by(self, query: str) -> None:
        self._query = query
        self.show_rows(None)

    def do_filter(self) -> None:
        self.open_filter()

    async def do_problem_open(self) -> None:
        if self.prompt:
            self.close_prompt()
        elif opens := self._opens:
            await self.action_perform(opens[0])
        elif self._problem:
            self._app.refuse(
                f"The summary says what to do. Press {key_for('acknowledge')} to acknowledge it."
            )
