"""The `t` screen: one run as a Gantt chart."""

from collections.abc import Callable, Sequence

from rich.cells import cell_len
from rich.text import Text

from easytask_tui.console.frame.runs import RunListing, TaskInRun, run_of
from easytask_tui.console.frame.screen_app import ScreenApp
from easytask_tui.console.operating.subject import Subject
from easytask_tui.console.shown import shown
from easytask_tui.console.table import Cell, SizedTable
from easytask_tui.console.text import shortened, spread
from easytask_tui.console.timeline import lines
from easytask_tui.console.timeline.chart import Activity, Chart, read_chart
from easytask_tui.engine.model.runs import Origin
from easytask_tui.schedule.days import Instant
from easytask_tui.service.reading.summaries import RunSummary, TaskSummary

_READ_EVERY = 5  # seconds, while it is open: what is expected moves with time, and with other jobs
_DEADLINE_WITHIN = 3  # lengths of the run; one further off would squeeze it out of sight
_NARROWEST = 2.0  # seconds
_ROOMY = 30  # lines
_LEGEND = [
    ("▆▆▆ ▆▆✗", "An attempt; one that failed"),
    ("···", "Waiting for its dependency"),
    ("───", "Delayed: slot, hold, freeze, time or retry"),
    ("░░░", "Expected, if it takes its usual time"),
    ("◆", "On the critical path"),
    ("│ ┃", "Now; must_finish_by"),
]


class TimelineScreen(RunListing[Chart | None]):
    table = lines.TABLE
    least_below = 5
    pause_factor = 2

    def __init__(self, app: ScreenApp) -> None:
        super().__init__(app)
        opened = self.opened_on
        self._chart: Chart | None = None
        self._lanes: Sequence[RunSummary | TaskSummary] = ()
        self._critical: set[int] = set()
        # None follows the job from run to run.
        self._wanted: Subject | None = opened if opened.run_id else None
        self._step = 0  # to a neighbour of that run
        self._only_critical = False
        self._zoom = 1

    def prepare_read(self) -> Callable[[], Chart | None]:
        wanted, step = self._wanted or Subject(self._rows(self.opened_on.name)), self._step
        presence = self._live.presence
        now = self._live.clock.now() if presence and presence.is_alive else None

        def read() -> Chart | None:
            head = run_of(self.reads, wanted)
            if head and step:
                head = next(iter(self.reads.heads_beside(head.job, head.place, step)), head)
            return head and read_chart(self.reads, head, now, self._chart)

        return read

    def use_result(self, found: Chart | None) -> None:
        spot, step, self._step = self.spot, self._step, 0
        if found and step:
            if spot and spot.run.id == found.head.id:
                self._say_it_is_the_end(found.head.id, "first" if step < 0 else "last")
            self._wanted = Subject(run_id=found.head.id)
        self._chart = found
        if found and found.awaits_estimate:
            self.run_worker(self.read())
        if found:
            self.job, self._critical = found.head.job, {task.id for task in found.critical}
            self.widest_name = max(map(cell_len, (self.job, *found.run.tasks)))
        self._arrange(spot.name if spot else self.first_name)

    def _say_it_is_the_end(self, run_id: int, which: str) -> None:
        def job_run_id() -> int | None:
            row = self._live.outline.row(self.job)
            return row.run_id if row else None

        def holds() -> bool:
            return self._chart is not None and self._chart.head.id == run_id and job_run_id() == then

        then = job_run_id()
        self._app.refuse(f"This is its {which} run.", holds)

    def _arrange(self, name: str | None) -> None:
        self._lanes = ()
        if chart := self._chart:
            run = chart.run
            tasks = chart.critical if self._only_critical and chart.critical else list(run.tasks.values())
            self._lanes = [run, *tasks] if run.kind == "group" or not tasks else tasks
        self.put_cursor(next((at for at, lane in enumerate(self._lanes) if lane.full_name == name), 0))

    @property
    def count(self) -> int:
        return len(self._lanes)

    @property
    def spot(self) -> TaskInRun | None:
        if self._chart is None:
            return None
        lane = self._lanes[self.cursor]
        return TaskInRun(lane.full_name, self._chart.head, lane.id)

    def show_status(self) -> None:
        super().show_status()
        self.outdated.set()

    def show_time(self, *, new_minute: bool) -> None:
        if self._chart and self._chart.is_open and int(self._live.clock.now()) % _READ_EVERY == 0:
            self.outdated.set()
        self.sheet.redraw()

    # What is shown

    def _window(self, chart: Chart, now: Instant) -> tuple[Instant, Instant]:
        start, end = chart.extent(now)
        if (deadline := chart.run.deadline) and deadline - start <= _DEADLINE_WITHIN * (end - start):
            end = max(end, deadline)
        length = max((end - start) / self._zoom, min(_NARROWEST, end - start))
        lane = self._lanes[self.cursor]
        periods = chart.periods(lane) if isinstance(lane, TaskSummary) else []
        worked = [each.start for each in periods if each.activity in (Activity.RUNNING, Activity.EXPECTED)]
        start = max(min(max(worked, default=start) - length / 4, end - length), start)
        return start, start + length

    def draw_title(self, width: int) -> Text:
        look, chart = self._look, self._chart
        title = Text(
            f" Timeline of {shortened(self.job, width // 3)}" if self.job else " Timeline", look.strong
        )
        if chart is None:
            return title
        run = chart.run
        origin = "" if run.origin in (Origin.TRIGGER, Origin.UPSTREAM) else f"{run.origin.value}, "
        when = f"{origin}run of {run.run_date} at {self._live.clock.local(run.scheduled_at):%H:%M} "
        return spread(Text.assemble(title, "  ", look.badge(shown(run))), Text(when, look.muted), width)

    def draw_above(self, table: SizedTable) -> list[Text]:
        assert self._chart
        now = self._live.as_of
        self._gantt = lines.Gantt(
            self._chart, self._look, self._live.clock, now, self._window(self._chart, now)
        )
        gap = [Text()] if self.sheet.size.height >= _ROOMY else []
        summary = [Text.assemble(" ", line) for line in self._gantt.summary()]
        return [*gap, *summary, Text(), *self._gantt.heading(table)]

    def cells_of(self, index: int, table: SizedTable) -> Sequence[Cell]:
        lane = self._lanes[index]
        return self._gantt.cells_of(lane, table, is_critical=lane.id in self._critical)

    def draw_below(self, width: int, room: int) -> Sequence[Text]:
        gap = [Text()] if room > self.least_below + 2 else []
        caption = self._gantt.caption(self._lanes[self.cursor], width, room - 1 - 2 * len(gap))
        return [*gap, self._gantt.key(), *gap, *caption]

    def footer_lead(self) -> Text:
        zoom = f"×{self._zoom}  " if self._zoom > 1 else ""
        only = "◆ only  " if self._only_critical else ""
        return Text(zoom + only, f"bold {self._look.warning}")

    def legend(self) -> list[tuple[str, str]]:
        return _LEGEND

    # Actions

    async def do_earlier_run(self) -> None:
        await self._to_a_neighbour(-1)

    async def do_later_run(self) -> None:
        await self._to_a_neighbour(1)

    async def _to_a_neighbour(self, step: int) -> None:
        if self._chart:
            self._wanted, self._step = Subject(run_id=self._chart.head.id), step
            await self.read_now()

    def do_zoom_in(self) -> None:
        start, end = self._window(self._chart, self._live.as_of) if self._chart else (0, 0)
        self._zoom *= 2 if end - start > _NARROWEST else 1
        self.show()

    def do_zoom_out(self) -> None:
        self._zoom = max(self._zoom // 2, 1)
        self.show()

    def do_critical_path(self) -> None:
        self._only_critical = not self._only_critical
        self._arrange(self.spot.name if self.spot else None)
        self.show()
