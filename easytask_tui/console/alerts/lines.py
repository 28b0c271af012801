"""How an alert is drawn: as one line of the list, and in full."""

from collections.abc import Sequence

from rich.text import Text

from easytask_tui.console.drawing import fact_lines
from easytask_tui.console.live import Live
from easytask_tui.console.look import Look
from easytask_tui.console.table import Cell, Column, Name, Room, TableLayout, by_width
from easytask_tui.console.text import lines_of, one_line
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

_WIDE = 140


def _alert_width(room: Room) -> int:
    return 44 if room.width >= _WIDE else 21 + max(room.width - 80, 0) // 3


TABLE = TableLayout(
    [
        Column("WHEN", by_width({0: 9, _WIDE: 10})),
        Column("ALERT", _alert_width),
        Column("NOTIFIER", by_width({0: 8, _WIDE: 16})),
        Column("DELIVERY", by_width({0: 11, _WIDE: 12})),
        Column("TRIES", 5, align="right", gap=by_width({0: 1, _WIDE: 2})),
        Column("NEXT", by_width({0: 7, _WIDE: 8})),
        Column("LAST ERROR"),
    ]
)


def cells_of(alert: Delivery, live: Live, look: Look) -> Sequence[Cell]:
    return (
        Text(live.clock.moment(alert.at), look.muted),
        Name(alert.name, look.strong, after=f" {alert.status}" if alert.name else alert.status),
        Text(one_line(alert.notifier)),
        Text(f"{_SIGNS[alert.outcome]} {alert.outcome.removesuffix(' delivered')}", _ink(alert, look)),
        Text(str(alert.tries)),
        Text(_next_try(alert, live)),
        Text(one_line((alert.error or "").rpartition("; ")[2]), look.bad),
    )


def in_full(alert: Delivery, live: Live, look: Look) -> list[Text]:
    when = f" {live.clock.moment(alert.delivered_at)}" if alert.delivered_at else ""
    facts = [
        ("delivery", f"{alert.outcome}{when}, through {alert.notifier}", _ink(alert, look)),
        ("error", alert.error, look.bad),
        *((key, address, "") for key, address in alert.addresses.items()),
    ]
    return [
        *fact_lines(facts, 10, look),
        Text(),
        *(Text(line[:_LONGEST_LINE]) for line in lines_of(alert.body) if line),
    ]


def _ink(alert: Delivery, look: Look) -> str:
    inks = {"delivered": look.good, "sending": look.accent, "given up": look.bad}
    return inks.get(alert.outcome, look.warning)


def _next_try(alert: Delivery, live: Live) -> str:
    if alert.due_at is None:
        return ""
    if not (live.presence and live.presence.is_alive):
        return "stopped"
    wait = round(alert.due_at - live.clock.now())
    return span(wait) if wait > 0 else "in turn"
