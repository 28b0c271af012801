"""The `h` screen: a job's tasks by its runs."""

from collections.abc import Callable, Sequence

from rich.cells import cell_len
from rich.text import Text
from textual import events, on

from easytask_tui.console.action import KeyAction, with_ranks
from easytask_tui.console.frame.runs import RunListing, TaskInRun, run_of
from easytask_tui.console.frame.screen_app import ScreenApp
from easytask_tui.console.history import lines
from easytask_tui.console.history.matrix import Matrix, read_matrix
from easytask_tui.console.table import Cell, Room, SizedTable
from easytask_tui.console.text import shortened, spread
from easytask_tui.engine.explain.phrases import counted
from easytask_tui.store.past import RunHead

_LEGEND = [
    ("[F]", "The run and the task at the cursor"),
    ("! >", "A success that is stale; one that was bypassed"),
    ("↻", "A success that needed a repair"),
    ("R✗", "It is running, and one of its items has failed"),
    ("·", "It had no part in that run"),
    ("OK", "Successes with no repair, of the runs on screen that tried it"),
    ("USUAL", "The median time of those successes"),
    ("▃▄▅▆ +25%", "Their times; the later half against the earlier"),
    ("redone", "A newer run is for the same trigger, and counts instead"),
    ("CPU MEMORY", "Of its last attempt; the memory of its largest process"),
]


class HistoryScreen(RunListing[Matrix | None]):
    """The cursor stays on its name and its run, whatever comes and goes around them."""

    table = lines.TABLE

    def __init__(self, app: ScreenApp) -> None:
        super().__init__(app)
        self._matrix: Matrix | None = None
        self._task_name = self.first_name
        self._column = 0  # of the cursor, in the matrix
        self._last_shown: int | None = None  # the id of the run at the right; None is the latest

    def prepare_read(self) -> Callable[[], Matrix | None]:
        spot, name = self.spot, self._task_name
        runs, names = self._runs_that_fit + 1, self.app.size.height

        def read() -> Matrix | None:
            around = self.reads.head(spot.run.id) if spot else run_of(self.reads, self.opened_on)
            around = around or (self.reads.last_head(self.job) if self.job else None)
            return around and read_matrix(self.reads, around, name, runs, names)

        return read

    def use_result(self, found: Matrix | None) -> None:
        spot, self._matrix = self.spot, found
        if found:
            # The cursor may have moved on during the read.
            held = (column for column, run in enumerate(found.runs) if spot and run.id == spot.run.id)
            self.job, self._column = found.runs[0].job, next(held, found.around)
            self.widest_name = max(cell_len(name.rpartition("/")[2]) for name in found.names)
            self.least_below = 5 if found.has_usage else 3
            self.put_cursor(found.names.index(self._task_name) if self._task_name in found.names else 0)

    @property
    def count(self) -> int:
        return len(self._matrix.names) if self._matrix else 0

    @property
    def spot(self) -> TaskInRun | None:
        if (matrix := self._matrix) is None:
            return None
        name, run = matrix.names[self.cursor], matrix.runs[self._column]
        result = matrix.result(run, name)
        return TaskInRun(name, run, result.id if result else None)

    @on(events.Resize)
    def _read_to_fit(self) -> None:
        self.outdated.set()

    def show_time(self, *, new_minute: bool) -> None:
        self.sheet.redraw()

    # What is shown

    @property
    def _runs_that_fit(self) -> int:
        return lines.runs_that_fit(Room(self.app.size.width, self.widest_name))

    def _shown(self, matrix: Matrix) -> Sequence[RunHead]:
        """The window moves only as far as the cursor makes it."""
        room, latest = self._runs_that_fit, len(matrix.runs) - 1
        last = next((column for column, run in enumerate(matrix.runs) if run.id == self._last_shown), latest)
        last = min(max(last, self._column, room - 1), self._column + room - 1, latest)
        self._last_shown = None if last == latest and not matrix.has_later else matrix.runs[last].id
        return matrix.runs[max(last - room + 1, 0) : last + 1]

    def draw_title(self, width: int) -> Text:
        look, matrix = self._look, self._matrix
        title = Text(
            f" History of {shortened(self.job, width // 3)}" if self.job else " History", look.strong
        )
        if matrix is None:
            return title
        runs = self._shown(matrix)
        earlier = "◂ " if matrix.has_earlier or runs[0] is not matrix.runs[0] else ""
        later = "" if self._last_shown is None else "▸ "
        dates = " to ".join(dict.fromkeys(str(run.run_date) for run in (runs[0], runs[-1])))
        reach = f"{earlier}{counted(len(runs), 'run')}, {dates} {later}"
        return spread(title, Text(reach, look.muted), width)

    def sized_table(self, width: int) -> SizedTable:
        runs = len(self._shown(self._matrix)) if self._matrix else 0
        return self.table.fit(Room(width, self.widest_name, runs), self._look)

    def draw_above(self, table: SizedTable) -> list[Text]:
        matrix, live, height = self._matrix, self._live, self.sheet.size.height
        assert matrix
        run = matrix.runs[self._column]
        self._view = lines.RunsInView(
            matrix, self._shown(matrix), run, table, self._look, live.clock, live.as_of, live.outline
        )
        tall = max(min((height - self.count) // 3, 10), height // 7, 1)
        return [Text(), *self._view.bars(matrix.names[self.cursor], tall), *self._view.heading()]

    def cells_of(self, index: int, table: SizedTable) -> Sequence[Cell]:
        return self._view.cells_of(self._view.matrix.names[index], at_cursor=index == self.cursor)

    def draw_below(self, width: int, room: int) -> Sequence[Text]:
        return [Text(), *self._view.caption(self._view.matrix.names[self.cursor], width, room - 1)]

    def footer_actions(self) -> list[KeyAction]:
        return with_ranks(super().footer_actions(), {"replay": 2, "logs": 2, "why": 3, "timeline": 0})

    def legend(self) -> list[tuple[str, str]]:
        return _LEGEND

    # Actions

    async def move_to(self, index: int) -> None:
        self.put_cursor(max(min(index, self.count - 1), 0))
        await self._move_by(0)

    async def _move_by(self, columns: int) -> None:
        """Reads on when what would be on screen is near the edge of what has been read."""
        if (matrix := self._matrix) is None:
            return
        self._task_name, room = matrix.names[self.cursor], self._runs_that_fit
        self._column = max(min(self._column + columns, len(matrix.runs) - 1), 0)
        needed = range(max(self.cursor - self.page + 1, 0), min(self.cursor + self.page, self.count))
        lacks_earlier = columns < 0 and matrix.has_earlier and self._column < room
        lacks_later = columns > 0 and matrix.has_later and self._column >= len(matrix.runs) - room
        lacks_names = needed[0] not in matrix.read or needed[-1] not in matrix.read
        if lacks_earlier or lacks_later or lacks_names:
            self._shown(matrix)
            await self.read_now()
        else:
            self.show()

    async def click_at(self, index: int, x: int) -> None:
        self.put_cursor(index)
        await self._move_by(self._view.runs_from_cursor(x))

    async def do_earlier_run(self) -> None:
        await self._move_by(-1)

    async def do_later_run(self) -> None:
        await self._move_by(1)

    async def do_earlier_runs(self) -> None:
        await self._move_by(-self._runs_that_fit)

    async def do_later_runs(self) -> None:
        await self._move_by(self._runs_that_fit)

    async def do_open_run(self) -> None:
        await self.action_perform("timeline")
