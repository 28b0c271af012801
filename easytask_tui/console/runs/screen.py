"""The `o` screen: a job's runs that are open or have a problem, so that a key can go to any one of them."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

from rich.cells import cell_len
from rich.text import Text

from easytask_tui.console.action import KeyAction, with_ranks
from easytask_tui.console.drawing import rule, state_counts
from easytask_tui.console.frame.listing import ListScreen
from easytask_tui.console.frame.screen_app import ScreenApp
from easytask_tui.console.operating.subject import Subject
from easytask_tui.console.shown import URGENCY, shown
from easytask_tui.console.table import BADGE_WIDTH, Cell, Column, Name, Room, SizedTable, TableLayout
from easytask_tui.console.text import one_line, shortened, spread
from easytask_tui.engine.explain.phrases import file_name
from easytask_tui.engine.explain.wording import assignments
from easytask_tui.engine.model.rows import Row
from easytask_tui.store.records import RunRecord

_MEMBERS = TableLayout(
    [Column(width=lambda room: min(room.widest_name, room.width // 2)), Column(width=BADGE_WIDTH), Column()],
    spare=0,
)


class ListedRuns(NamedTuple):
    runs: Sequence[RunRecord] = ()
    at_cursor: int | None = None
    members: Sequence[RunRecord] = ()  # of that run, the worst first


class RunsScreen(ListScreen[ListedRuns]):
    table = TableLayout(
        [
            Column("RUN", 7),
            Column(" STATE", BADGE_WIDTH),
            Column("RUN DATE", 10),
            Column("FOR", 8),
            Column("NOTE"),
        ]
    )
    least_below = 7

    def __init__(self, app: ScreenApp) -> None:
        super().__init__(app)
        self._job, self._found = self.opened_on.job, ListedRuns()

    def prepare_read(self) -> Callable[[], ListedRuns]:
        job, held = self._job, self._run
        problems = [each.id for each in self._live.outline.problems if job and each.job == job]

        def read() -> ListedRuns:
            # The run at the cursor stays when it ends, so that a key never goes to another.
            named = [held.run_id] if held else []
            named += (run_id for ids in self.reads.ids_named_by(problems).values() for _, run_id in ids)
            runs = self.reads.open_runs(job or "", named)
            chosen = held or min(runs, key=lambda run: URGENCY[shown(run)], default=None)
            members = self.reads.members_of(chosen.run_id) if chosen else []
            members.sort(key=lambda member: URGENCY[shown(member)])
            return ListedRuns(runs, chosen and chosen.run_id, members)

        return read

    def use_result(self, found: ListedRuns) -> None:
        wanted = self._run.run_id if self._run else found.at_cursor
        self._found = found
        self.put_cursor(next((place for place, run in enumerate(found.runs) if run.run_id == wanted), 0))

    def show_rows(self, rows: Sequence[Row] | None) -> None:
        super().show_rows(rows)
        self.outdated.set()

    def show_time(self, *, new_minute: bool) -> None:
        self.outdated.set()  # a run can change while the row, which shows another run, does not

    @property
    def count(self) -> int:
        return len(self._found.runs)

    @property
    def _run(self) -> RunRecord | None:
        return self._found.runs[self.cursor] if self._found.runs else None

    def subject(self) -> Subject:
        row, run = self._live.outline.row(self._job), self._run
        return Subject([row], run.run_id) if row and run else Subject()

    # What is shown

    def why_empty(self) -> str:
        if self._job is None:
            return "There is no task or group under the cursor."
        return f"{self._job} has no run that is open or has a problem."

    def draw_title(self, width: int) -> Text:
        title = f" Runs of {shortened(self._job, width // 3)}" if self._job else " Runs"
        counts = state_counts(Counter(map(shown, self._found.runs)), self._look)
        return spread(Text(title, self._look.strong), Text("  ").join([*counts, Text()]), width)

    def cells_of(self, index: int, table: SizedTable) -> Sequence[Cell]:
        run, look = self._found.runs[index], self._look
        params = assignments(run.params, not_secret=run.params)  # they come masked
        has = [file_name(run.file.path) if run.file else "", params]
        return [
            Name(str(run.run_id)),
            shown(run),
            Text(str(run.run_date)),
            Text(f"{self._live.clock.local(run.scheduled_at):%X}"),
            Text.assemble(
                *(one_line(each) + "  " for each in has if each), (one_line(run.reason), look.muted)
            ),
        ]

    def draw_below(self, width: int, room: int) -> list[Text]:
        found, look = self._found, self._look
        if not (self._run and self._run.run_id == found.at_cursor and found.members):
            return []
        table = _MEMBERS.fit(Room(width, max(cell_len(each.name) for each in found.members)), look)
        lines = [Text(), rule(Text(f"run {found.at_cursor}", look.strong), width, look)]
        for member in found.members[: max(room - len(lines), 0)]:
            lines.append(
                table.line([Name(member.name), shown(member), Text(one_line(member.reason), look.muted)])
            )
        return lines

    def footer_actions(self) -> list[KeyAction]:
        return with_ranks(super().footer_actions(), {"terminate": 2, "timeline": 0})

    # Actions

    async def move_to(self, index: int) -> None:
        await super().move_to(index)
        await self.read_now()

    async def do_open_run(self) -> None:
        await self.action_perform("timeline")
