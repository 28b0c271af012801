"""The `n` screen: the hours or days to come, played by a copy of the engine."""

from collections.abc import Callable, Sequence

from rich.cells import cell_len
from rich.text import Text

from easytask_tui.console.action import KeyAction, with_labels, with_ranks
from easytask_tui.console.forecast import lines
from easytask_tui.console.frame.listing import ListScreen
from easytask_tui.console.frame.screen_app import ScreenApp
from easytask_tui.console.keys import IN_A_RUN, key_for
from easytask_tui.console.notices import Notice
from easytask_tui.console.operating.subject import Subject
from easytask_tui.console.table import Cell, SizedTable
from easytask_tui.console.text import has_every_word, one_line, shortened, spread
from easytask_tui.definitions.states import BAD, State
from easytask_tui.engine.explain.phrases import counted
from easytask_tui.engine.model.rows import Row
from easytask_tui.engine.model.runs import HELD
from easytask_tui.service.reading.ahead import Coming, Forecast, NextTrigger

_HOURS = (1, 6, 24, 72, 168, 744)
_LEGEND = [
    ("▆▆▆ ╻", "Running; for less than half a cell"),
    ("───", "Waiting: for a group, a slot or a release"),
    ("○", "Due, and will not start"),
    ("┃ !", "must_finish_by; at risk of missing it"),
    ("×24 ×600+", "Runs with the same result; later runs not shown"),
]


class ForecastScreen(ListScreen[Forecast]):
    table = lines.TABLE
    keys_can_wait = 0.5
    least_below = 4

    def __init__(self, app: ScreenApp) -> None:
        super().__init__(app)
        self._found: Forecast | None = None
        self._items: Sequence[Coming | NextTrigger] = ()
        self._hours, self._query = 24, ""
        self._only: str | None = None  # a job
        self._asked_until, self._is_cut_short = 0.0, False
        self._summary = Text()

    def prepare_read(self) -> Callable[[], Forecast]:
        now, superseded, around = self._live.clock.now(), self.superseded, self._only
        self._asked_until = until = now + 3600 * self._hours
        return lambda: self.reads.engine.forecast(now, until, around, give_up=lambda _: superseded.is_set())

    def use_result(self, found: Forecast) -> None:
        self._found, self._is_cut_short = found, found.until < self._asked_until
        self._arrange()

    def _arrange(self) -> None:
        """The cursor stays on its job, at the run that is nearest in time."""
        if self._found is None:
            return
        job = self._item.job if self._item else self.opened_on.job
        at = self._item.at if self._item else 0
        every: list[Coming | NextTrigger] = [*self._found.coming, *self._found.beyond]
        items = self._items = [each for each in every if has_every_word(each.job, self._query)]
        own = (index for index, each in enumerate(items) if each.job == job)
        self.put_cursor(min(own, key=lambda index: abs(items[index].at - at), default=0))
        self.widest_name = max((cell_len(each.job) for each in items), default=0)
        self._summary = self._summed_up([each for each in items if isinstance(each, Coming)])

    @property
    def count(self) -> int:
        return len(self._items)

    @property
    def _item(self) -> Coming | NextTrigger | None:
        return self._items[self.cursor] if self._items else None

    def subject(self) -> Subject:
        """A run to come is named by its date, so that a freeze is for that day."""
        item = self._item
        if item is None or (row := self._live.outline.row(item.job)) is None:
            return Subject()
        if isinstance(item, Coming) and item.is_open:
            return Subject([row], item.first.id)
        day = item.run_date if isinstance(item, NextTrigger) else item.first.run_date
        if isinstance(item, Coming):
            if item.is_todays:
                return Subject([row])
        elif day == self._live.clock.local(self._live.clock.now()).date():
            return Subject([row], run_date=day)
        return Subject([row._replace(frozen=day in row.frozen_on)], run_date=day)

    def show_rows(self, rows: Sequence[Row] | None) -> None:
        super().show_rows(rows)
        self.outdated.set()

    def show_status(self) -> None:
        super().show_status()
        self.outdated.set()

    def show_time(self, *, new_minute: bool) -> None:
        if new_minute:
            self.outdated.set()

    # What is shown

    def why_empty(self) -> str:
        if self._query:
            return f"No name has “{one_line(self._query)}” in it."
        return "Nothing is running, and nothing is scheduled."

    def draw_title(self, width: int) -> Text:
        look, hours = self._look, self._hours
        reach = counted(hours // 24, "day") if hours > 24 else counted(hours, "hour")
        about = f", around {shortened(self._only, width // 4)}" if self._only else ""
        assumption = "if tasks succeed in their usual time " if not self.is_reading else "calculating… "
        title = Text(f" Forecast for {reach}{about}", look.strong)
        has_room = title.cell_len + len(assumption) < width
        return spread(title, Text(assumption if has_room else "", look.muted), width)

    def _summed_up(self, streaks: Sequence[Coming]) -> Text:
        look = self._look

        def runs(wanted: Callable[[Coming], bool]) -> int:
            return sum(len(each.runs) for each in streaks if wanted(each))

        at_risk = len(
            {
                (each.job, run.deadline or run.scheduled_at)
                for each in streaks
                if each.at_risk
                for run in each.runs
            }
        )
        bad, held = runs(lambda each: each.first.state in BAD), runs(lambda each: each.first.state in HELD)
        skipped = runs(lambda each: each.first.state is State.SKIPPED)
        total = counted(runs(lambda _: True), "run")
        parts = [Text(f"at least {total}" if any(each.goes_on for each in streaks) else total, look.strong)]
        if at_risk:
            parts.append(Text(f"{counted(at_risk, 'deadline')} at risk", f"bold {look.bad}"))
        if bad:
            parts.append(Text(f"{bad:,} expected to fail", look.bad))
        if held:
            parts.append(Text(f"{held:,} frozen", look.ink(State.FREEZE)))
        if skipped:
            parts.append(Text(f"{skipped:,} skipped", look.ink(State.SKIPPED)))
        return Text(" ") + Text("   ").join(parts)

    def draw_above(self, table: SizedTable) -> list[Text]:
        found, look, clock = self._found, self._look, self._live.clock
        assert found
        above = [self._summary]
        if self._is_cut_short:
            above.append(
                Text(f" It stops at {clock.moment(found.until)}: later runs not shown.", look.warning)
            )
        return [*above, *lines.heading(found, table, clock, look)]

    def cells_of(self, index: int, table: SizedTable) -> Sequence[Cell]:
        assert self._found
        return lines.cells_of(self._items[index], self._found, table, self._live.clock, self._look)

    def draw_below(self, width: int, room: int) -> Sequence[Text]:
        assert self._found
        item, look, clock = self._items[self.cursor], self._look, self._live.clock
        title, words = lines.caption(item, self._found.since, width, clock, look)
        below = [Text(), title] if room > self.least_below else [title]
        below += (part for line in words for part in self.wrapped(line, width))
        return [*below, *lines.members(item, width, room - len(below), clock, look)]

    @property
    def filter_text(self) -> str:
        return self._query

    def footer_actions(self) -> list[KeyAction]:
        actions = with_ranks(super().footer_actions(), {"freeze": 2, "rerun": 0, "logs": 0})
        return with_labels(actions, {"forecast_scope": "all"}) if self._only else actions

    def prompt_hint(self) -> str:
        return counted(self.count, "line")

    def legend(self) -> list[tuple[str, str]]:
        return _LEGEND

    # Actions

    async def action_perform(self, name: str) -> None:
        """A run to come has no id, and the event must not reach another."""
        if name in IN_A_RUN and self._app.can_send and self._is_yet_to_open():
            words = f"That run has not opened yet. To keep it from starting, press {key_for('freeze')}."
            self._app.refuse(words, self._is_yet_to_open)
        else:
            await super().action_perform(name)

    def _is_yet_to_open(self) -> bool:
        item = self._item
        return item is not None and not (isinstance(item, Coming) and item.is_open)

    async def do_forecast_further(self) -> None:
        await self._change_range(1)

    async def do_forecast_nearer(self) -> None:
        await self._change_range(-1)

    async def _change_range(self, step: int) -> None:
        if 0 <= (index := _HOURS.index(self._hours) + step) < len(_HOURS):
            self._hours = _HOURS[index]
            await self.read_now()

    async def do_forecast_scope(self) -> None:
        job = self._item.job if self._item else self.opened_on.job
        self._only = None if self._only else job
        await self.read_now()

    async def do_next_problem(self) -> None:
        after = (*range(self.cursor + 1, self.count), *range(min(self.cursor + 1, self.count)))
        if (
            index := next((each for each in after if lines.needs_attention(self._items[each])), None)
        ) is None:
            words = "Nothing here is at risk, frozen or expected to fail."
            self._app.tell(Notice(words, holds=lambda: not any(map(lines.needs_attention, self._items))))
        else:
            await self.move_to(index)

    def do_filter(self) -> None:
        self.open_filter()

    def filter_by(self, query: str) -> None:
        self._query = query
        self._arrange()
        self.show()

    def do_show_in_grid(self) -> None:
        if self.prompt:
            self.close_prompt()
        elif self._item:
            self._app.show_in_grid(self._item.job)
