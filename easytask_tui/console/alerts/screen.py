"""The `A` screen: alerts, undelivered ones first, with the one at the cursor in full."""

from collections import Counter
from collections.abc import Callable, Sequence

from rich.text import Text

from easytask_tui.console.action import KeyAction
from easytask_tui.console.alerts import lines
from easytask_tui.console.drawing import rule
from easytask_tui.console.frame.listing import ListScreen
from easytask_tui.console.frame.screen_app import ScreenApp
from easytask_tui.console.operating.subject import Subject
from easytask_tui.console.table import Cell, SizedTable
from easytask_tui.console.text import one_line
from easytask_tui.store.records import Delivery

_LATEST = 500  # of all alerts, and again of the undelivered


class AlertsScreen(ListScreen[Sequence[Delivery]]):
    table = lines.TABLE
    least_below = 8

    def __init__(self, app: ScreenApp) -> None:
        super().__init__(app)
        self._alerts: Sequence[Delivery] = ()

    def prepare_read(self) -> Callable[[], Sequence[Delivery]]:
        reads = self.reads

        def read() -> Sequence[Delivery]:
            found = (*reads.deliveries(_LATEST, undelivered=True), *reads.deliveries(_LATEST))
            by_id = {each.id: each for each in found}
            return sorted(by_id.values(), key=lambda each: (each.due_at is None, -each.id))

        return read

    def use_result(self, found: Sequence[Delivery]) -> None:
        held, self._alerts = self._alert and self._alert.id, found
        self.put_cursor(next((place for place, each in enumerate(self._alerts) if each.id == held), 0))

    def show_time(self, *, new_minute: bool) -> None:
        self.outdated.set()

    @property
    def count(self) -> int:
        return len(self._alerts)

    @property
    def _alert(self) -> Delivery | None:
        return self._alerts[self.cursor] if self._alerts else None

    def subject(self) -> Subject:
        """Keys act on the run that the alert was about, which may no longer be the current one."""
        alert = self._alert
        if alert is None or (row := self._live.outline.row(alert.name)) is None:
            return Subject()
        return Subject([row], None if alert.run_id == row.run_id else alert.run_id)

    # What is shown

    def why_empty(self) -> str:
        return "No alerts yet. `easytask alerts test` tries each notifier of the settings."

    def draw_title(self, width: int) -> Text:
        look, outcomes = self._look, Counter(each.outcome for each in self._alerts)
        waiting = outcomes["sending"] + outcomes["retrying"]
        parts = [Text(" Alerts", look.strong)]
        if waiting:
            count = f"{waiting}+" if waiting >= _LATEST else waiting
            parts.append(Text(f"{count} undelivered", f"bold {look.warning}"))
        if outcomes["given up"]:
            parts.append(Text(f"{outcomes['given up']} given up", look.bad))
        parts.append(Text(f"the latest {_LATEST}" if self.count >= _LATEST else "newest first", look.muted))
        return Text("   ").join(parts)

    def cells_of(self, index: int, table: SizedTable) -> Sequence[Cell]:
        return lines.cells_of(self._alerts[index], self._live, self._look)

    def draw_below(self, width: int, room: int) -> Sequence[Text]:
        alert = self._alerts[self.cursor]
        title = rule(Text(one_line(alert.subject), self._look.strong), width, self._look)
        in_full = lines.in_full(alert, self._live, self._look)[:room]
        return [title, *(part for line in in_full for part in self.wrapped(line, width))]

    def footer_actions(self) -> list[KeyAction]:
        actions = [each for each in super().footer_actions() if each.id != "debug"]
        if self.subject().rows:
            return actions
        return [each for each in actions if not each.sends and each.id not in ("show_in_grid", "why", "logs")]

    def legend(self) -> list[tuple[str, str]]:
        return [
            ("partly", "Some recipients were refused; it is not sent again"),
            ("in turn", "It is being tried, or waits behind one that is"),
            ("stopped", "The next scheduler will send it"),
        ]

    def do_show_in_grid(self) -> None:
        if rows := self.subject().rows:
            self._app.show_in_grid(rows[0].name)
        else:
            self._app.refuse("This alert has no task in the grid.", lambda: not self.subject().rows)
