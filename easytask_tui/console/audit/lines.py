"""How an event is drawn: as one line of the list, and in full."""

from collections.abc import Sequence

from rich.text import Text

from easytask_tui.console.clock import Clock
from easytask_tui.console.drawing import Hanging
from easytask_tui.console.look import Look
from easytask_tui.console.table import Cell, Column, Name, SizedTable, TableLayout, by_width
from easytask_tui.console.text import lines_of, one_line
from easytask_tui.definitions.names import labelled
from easytask_tui.store.records import EventRecord

_LONGEST_SHOWN = 400  # characters of an answer or a note, in the list
_EVENT = Column("EVENT", by_width({0: 14, 110: 19, 150: 23}))
TABLE = TableLayout(
    [
        Column("WHEN", by_width({0: 10, 110: 11})),
        _EVENT,
        Column("TARGET", by_width({0: 18, 110: 24, 150: 30})),
        Column("WHO", by_width({0: 7, 110: 10, 150: 12})),
        Column("FROM", by_width({0: 9, 110: 10, 150: 15})),
        Column("ANSWER"),
    ],
    spare=0,
)


def cells_of(event: EventRecord, table: SizedTable, clock: Clock, look: Look) -> Sequence[Cell]:
    verb = event.event if len(event.event) <= table.width_of(_EVENT) else event.event.replace("_TASK", "", 1)
    answer = Text.assemble(
        ("✓ ", look.good) if event.accepted else ("✗ ", look.bad),
        (f"“{one_line(event.note[:_LONGEST_SHOWN])}” " if event.note else "", look.warning),
        (one_line(event.reason[:_LONGEST_SHOWN]), look.muted if event.accepted else look.bad),
    )
    return (
        Text(clock.moment(event.at), look.muted),
        Name(verb, look.accent if event.origin == "scheduler" else look.strong),
        Name(_target(event)),
        Text(one_line(event.actor)),
        Text(one_line(event.origin), look.muted),
        answer,
    )


def _target(event: EventRecord) -> str:
    if host := event.options.get("host"):
        return f"host {host}"
    if event.target:
        return labelled(event.target)
    return "everything" if event.options.get("all") else ""


def title(event: EventRecord, look: Look) -> Text:
    return Text.assemble(
        (f"#{event.id} ", look.muted), (one_line(f"{event.event} {_target(event)}"), look.strong)
    )


def in_full(event: EventRecord, clock: Clock, look: Look) -> list[Text]:
    sent = f"{clock.in_full(event.at)}, by {event.actor}, from {event.origin}"
    parts = [
        ("sent", sent, ""),
        ("accepted", event.reason, "") if event.accepted else ("refused", event.reason, look.bad),
        ("note", event.note, look.warning),
        *((name.replace("_", " "), _as_text(value), "") for name, value in event.options.items()),
        ("target", event.target, ""),
        ("run id", _as_text(event.run_id), ""),
        ("differences", "\n".join(event.differences), ""),
    ]
    return [
        Hanging(Text(("" if number else label).ljust(12), look.muted), Text(text, style))
        for label, value, style in parts
        if value
        for number, text in enumerate(lines_of(value))
    ]


def _as_text(value: object) -> str:
    if isinstance(value, list):
        return ", ".join(value)
    return "yes" if value is True else str(value or "")
