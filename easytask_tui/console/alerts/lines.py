"""How an alert is drawn: as one line of the list, and in full."""

from dataclasses import dataclass

from rich.text import Text

from easytask_tui.console.drawing import labelled
from easytask_tui.console.live import Live
from easytask_tui.console.look import Look
from easytask_tui.console.text import in_columns, lines_of, one_line, shortened
from easytask_tui.engine.explain.phrases import span
from easytask_tui.store.records import Delivery

_LONGEST_LINE = 2000
_SIGNS = {
    "delivered": "✓",
    "partly delivered": "!",
    "sending": "→",
    "retrying": "↻",
    "given up": "✗",
    "dismissed": "-",
}


@dataclass(frozen=True)
class Painter:
    live: Live
    look: Look

    def heading(self, width: int) -> Text:
        titles = map(Text, ("WHEN", "ALERT", "NOTIFIER", "DELIVERY", "TRIES", "NEXT", "LAST ERROR"))
        return Text.assemble("  ", _columns(width, *titles), style=self.look.muted)

    def line(self, alert: Delivery, width: int, *, at_cursor: bool) -> Text:
        look, room = self.look, _widths(width)[1] - len(alert.status) - 1
        name = shortened(alert.name, room) + " " * bool(alert.name)
        return Text(" ") + _columns(
            width,
            Text(self.live.clock.moment(alert.at), look.muted),
            Text.assemble((name, look.cursor_name if at_cursor else look.strong), alert.status),
            Text(one_line(alert.notifier)),
            Text(f"{_SIGNS[alert.outcome]} {alert.outcome.removesuffix(' delivered')}", self._ink(alert)),
            Text(f"{alert.tries:>5}"),
            Text(self._next_try(alert)),
            Text(one_line((alert.error or "").rpartition("; ")[2]), look.bad),
        )

    def in_full(self, alert: Delivery) -> list[Text]:
        look, when = self.look, alert.delivered_at and f" {self.live.clock.moment(alert.delivered_at)}"
        facts = [
            ("delivery", f"{alert.outcome}{when or ''}, through {alert.notifier}", self._ink(alert)),
            ("error", alert.error, look.bad),
            *((key, address, "") for key, address in alert.addresses.items()),
        ]
        return [
            *labelled(facts, 10, look),
            Text(),
            *(Text(line[:_LONGEST_LINE]) for line in lines_of(alert.body) if line),
        ]

    def _ink(self, alert: Delivery) -> str:
        inks = {"delivered": self.look.good, "sending": self.look.accent, "given up": self.look.bad}
        return inks.get(alert.outcome, self.look.warning)

    def _next_try(self, alert: Delivery) -> str:
        if alert.due_at is None:
            return ""
        if not (self.live.presence and self.live.presence.is_alive):
            return "stopped"
        wait = round(alert.due_at - self.live.clock.now())
        return span(wait) if wait > 0 else "in turn"


def _widths(width: int) -> tuple[int, ...]:
    """Of every column but the error, which has what is left."""
    return (10, 44, 16, 12, 6, 8) if width >= 140 else (9, 21 + max(width - 80, 0) // 3, 8, 11, 5, 7)


def _columns(width: int, *cells: Text) -> Text:
    return in_columns(cells, _widths(width))
