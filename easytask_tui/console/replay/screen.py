"""The `P` screen: the whole grid as it was at any moment. It sends nothing."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from rich.text import Text

from easytask_tui.console.action import KeyAction, with_labels
from easytask_tui.console.frame.listing import ListScreen
from easytask_tui.console.frame.screen_app import ScreenApp
from easytask_tui.console.keys import BY_ID, key_for
from easytask_tui.console.operating.subject import Subject
from easytask_tui.console.prompt import Prompt
from easytask_tui.console.replay import lines
from easytask_tui.console.replay.moment import PastGrid, read_moment
from easytask_tui.console.rows.outline import Outline
from easytask_tui.console.rows.problems import ListedProblems, in_words
from easytask_tui.console.rows.tree import Tree
from easytask_tui.console.table import Cell, SizedTable
from easytask_tui.console.text import one_line, spread
from easytask_tui.definitions.moments import parse_past
from easytask_tui.definitions.names import labelled
from easytask_tui.engine.explain.phrases import span
from easytask_tui.engine.model.changes import JournalEntry
from easytask_tui.schedule.days import Instant
from easytask_tui.store.past import JournalMark

_HOUR = 3600
_STORY = 12  # entries
_SCREENS_OF_THE_PRESENT = ("why", "graph", "wall", "forecast", "problems")


class _Found(NamedTuple):
    moment: PastGrid
    story: Sequence[JournalEntry]  # of the row at the cursor
    problems: ListedProblems
    beginning: Instant
    obstacle: str  # why it is not where it was asked to go


class ReplayScreen(ListScreen[_Found | None]):
    table = lines.TABLE
    least_below = 5

    def __init__(self, app: ScreenApp) -> None:
        super().__init__(app)
        self._outline = Outline()
        self._found: _Found | None = None
        self._find_mark: Callable[[], JournalMark | None] | None = self._first_mark
        self._asks_the_time = False

    def _first_mark(self) -> JournalMark | None:
        """The end of the run that it was opened on, else the last change."""
        run = self.reads.run(self.opened_on.run_id) if self.opened_on.run_id else None
        if run and run.finished_at:
            # The scheduler hears of an end a moment after it.
            ending = self.reads.mark_at(run.finished_at - 0.001)
            return self.reads.step(ending.position, forward=True, name=run.name) or ending
        return self.reads.last_change()

    def prepare_read(self) -> Callable[[], _Found | None]:
        find_mark, before, reads = self._find_mark, self._found, self.reads
        name = self._outline.focus or self.opened_on.name or ""

        def read() -> _Found | None:
            if (beginning := reads.journal_beginning()) is None:
                return None
            mark, obstacle = find_mark() if find_mark else before and before.moment.mark, ""
            if mark is None and before:
                mark, obstacle = before.moment.mark, "There are no more changes in that direction."
            if mark is None or mark.at < beginning:
                began = f"{self._live.clock.local(beginning):%Y-%m-%d %H:%M:%S}"
                mark = reads.mark_at(beginning)
                obstacle = f"The journal goes back only to {began}." if before else ""
            moment = before.moment._replace(rows=()) if before and mark == before.moment.mark else None
            moment = moment or read_moment(reads, mark, before and before.moment, self._live.outline.row)
            story = reads.story_until(name, mark.position, _STORY)
            return _Found(moment, story, ListedProblems(reads.problems_open_at(mark.at)), beginning, obstacle)

        return read

    def use_result(self, found: _Found | None) -> None:
        is_first, self._found, self._find_mark = self._found is None, found, None
        if found is None:
            return
        if isinstance(rows := found.moment.rows, Tree):
            self._outline.replace(rows)
        else:
            self._outline.update(rows)
        self._outline.set_problems(found.problems)
        self.widest_name = self._outline.widest_name
        if is_first and self.opened_on.name:
            self._outline.reveal(self.opened_on.name)
        if found.obstacle:
            self._say_of_this_moment(found.obstacle)
        self._follow_cursor()

    def _say_of_this_moment(self, words: str) -> None:
        mark = self._found and self._found.moment.mark
        self._app.refuse(words, lambda: self._found and self._found.moment.mark == mark)

    def _follow_cursor(self) -> None:
        if self._found and self._outline.focus and not self._story:
            self.outdated.set()
        self.show()

    @property
    def _story(self) -> Sequence[JournalEntry]:
        return [each for each in self._found.story if each.name == self._outline.focus] if self._found else []

    @property
    def count(self) -> int:
        return len(self._outline)

    @property
    def cursor(self) -> int:
        return self._outline.cursor_line

    def put_cursor(self, index: int) -> None:
        self._outline.move_to(index)

    async def move_to(self, index: int) -> None:
        self.put_cursor(index)
        await self.read_now()

    def subject(self) -> Subject:
        """For the logs, timeline and history of the run that the row showed."""
        then = self._outline.current
        now = self._live.outline.row(then.name) if then else None
        return Subject([now] if now else [], then.run_id if then else None)

    # What is shown

    def why_empty(self) -> str:
        query = one_line(self._outline.query)
        return self._outline.fault or (f"Nothing matched “{query}”." if query else "There were no rows.")

    def draw_title(self, width: int) -> Text:
        title, ago = Text(" REPLAY", "bold"), ""
        if self._found:
            at, clock = self._found.moment.mark.at, self._live.clock
            title.append(f"  {clock.in_full(at)}")
            ago = f"{span(int(clock.now() - at))} ago · "
        band = spread(title, Text(f"{ago}the past, read-only "), width)
        band.stylize_before(self._look.caution)
        return band

    def show_time(self, *, new_minute: bool) -> None:
        self.show()

    def draw_above(self, table: SizedTable) -> list[Text]:
        found, look = self._found, self._look
        assert found
        scrubber = lines.scrubber(found.moment, found.beginning, table.room.width, self._live.clock, look)
        return [scrubber, lines.counts(self._outline, look), table.heading()]

    def cells_of(self, index: int, table: SizedTable) -> Sequence[Cell]:
        row = self._outline.at(index)
        assert row and self._found
        return lines.cells_of(row, self._found.moment, self._outline, self._live.clock, self._look)

    def draw_below(self, width: int, room: int) -> Sequence[Text]:
        assert self._found
        name, moment = self._outline.focus or "", self._found.moment
        story = lines.story(name, self._story, moment, width, self._live.clock, self._look)
        return [Text(), *story] if room > self.least_below else story

    @property
    def filter_text(self) -> str:
        return self._outline.query

    def footer_actions(self) -> list[KeyAction]:
        return with_labels(super().footer_actions(), {"back": "to the present"})

    def prompt_hint(self) -> str:
        if self._asks_the_time:
            return "02:05, 2h ago or 2027-01-04 02:05"
        return f"{self._outline.matches:,} of {self._outline.total:,}"

    def legend(self) -> list[tuple[str, str]]:
        return [("•", "It changed with the last step"), ("SINCE", "When the row took that state and note")]

    # Actions

    def offered(self) -> list[KeyAction]:
        return [
            each for each in super().offered() if not each.sends and each.id not in _SCREENS_OF_THE_PRESENT
        ]

    async def action_perform(self, name: str) -> None:
        if BY_ID[name].sends or name in _SCREENS_OF_THE_PRESENT:
            self._app.refuse(f"This is the past, and read-only. Press {key_for('back')} for the present.")
        else:
            await super().action_perform(name)

    async def _go(self, find: Callable[[JournalMark], JournalMark | None]) -> None:
        if self._found:
            here = self._found.moment.mark
            self._find_mark = lambda: find(here)
            await self.read_now()

    async def _step(self, *, forward: bool, name: str | None = None) -> None:
        await self._go(lambda here: self.reads.step(here.position, forward=forward, name=name))

    async def _jump(self, seconds: float) -> None:
        await self._go(lambda here: self.reads.mark_at(min(here.at + seconds, self._live.clock.now())))

    async def do_replay_back(self) -> None:
        await self._step(forward=False)

    async def do_replay_on(self) -> None:
        await self._step(forward=True)

    async def do_replay_row_back(self) -> None:
        await self._step(forward=False, name=self._outline.focus)

    async def do_replay_row_on(self) -> None:
        await self._step(forward=True, name=self._outline.focus)

    async def do_replay_hour_back(self) -> None:
        await self._jump(-_HOUR)

    async def do_replay_hour_on(self) -> None:
        await self._jump(_HOUR)

    def do_replay_time(self) -> None:
        self.prompt, self._asks_the_time = Prompt("@", lambda _: self.show_bars(), longest=40), True
        self.show_bars()

    def do_filter(self) -> None:
        self._asks_the_time = False
        self.open_filter()

    def filter_by(self, query: str) -> None:
        self._outline.filter(query)
        self._follow_cursor()

    async def do_toggle_fold(self) -> None:
        if self.prompt and self._asks_the_time:
            return await self._go_to(self.prompt.text)
        if not self.prompt and (focus := self._outline.focus):
            self._outline.fold(focus, not self._outline.is_folded(focus))
        self.prompt = None
        return await self.read_now()

    async def _go_to(self, text: str) -> None:
        clock = self._live.clock
        try:
            at = parse_past(
                text, self._found.moment.mark.at if self._found else clock.now(), clock.now(), clock.zone
            )
        except ValueError as error:
            return self._app.refuse(str(error))
        self.prompt = None
        await self._go(lambda _: self.reads.mark_at(at))
        return self.show_bars()

    def do_fold_all(self) -> None:
        self._outline.fold_all()
        self._follow_cursor()

    async def do_next_problem(self) -> None:
        if (problem := self._outline.next_problem()) is None:
            self._say_of_this_moment("No problem was open at this moment.")
        elif problem.name != self._outline.focus:
            self._say_of_this_moment(f"{labelled(problem.name)}: {in_words(problem)}")
        await self.read_now()

    def do_back(self) -> None:
        if self.prompt and self._asks_the_time:  # the filter stays
            self.prompt = None
            self._follow_cursor()
        else:
            super().do_back()
