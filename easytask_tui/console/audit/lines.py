"""How an event is drawn: as one line of the list, and in full."""

from rich.text import Text

from easytask_tui.console.clock import Clock
from easytask_tui.console.drawing import Hanging
from easytask_tui.console.look import Look
from easytask_tui.console.text import fitted, in_columns, lines_of, one_line, shortened
from easytask_tui.store.records import EventRecord

_LONGEST_SHOWN = 400  # characters of an answer or a note, in the list


def _widths(width: int) -> tuple[int, ...]:
    """Of when, event, target, who and from. The answer has what is left."""
    if width >= 150:
        return 11, 23, 30, 12, 15
    return (11, 19, 24, 10, 10) if width >= 110 else (10, 14, 18, 7, 9)


def _columns(width: int, *cells: Text) -> Text:
    return in_columns(cells, _widths(width))


def heading(look: Look, width: int) -> Text:
    titles = map(Text, ("WHEN", "EVENT", "TARGET", "WHO", "FROM", "ANSWER"))
    return Text.assemble("  ", _columns(width, *titles), style=look.muted)


def line(event: EventRecord, clock: Clock, look: Look, width: int, *, at_cursor: bool) -> Text:
    _, verb_width, target_width, *_ = _widths(width)
    is_admin = event.origin == "scheduler"
    verb = event.event if len(event.event) <= verb_width else event.event.replace("_TASK", "", 1)
    answer = Text.assemble(
        ("✓ ", look.good) if event.accepted else ("✗ ", look.bad),
        (f"“{one_line(event.note[:_LONGEST_SHOWN])}” " if event.note else "", look.warning),
        (one_line(event.reason[:_LONGEST_SHOWN]), look.muted if event.accepted else look.bad),
    )
    cells = _columns(
        width,
        Text(clock.moment(event.at), look.muted),
        Text(
            shortened(verb, verb_width),
            look.cursor_name if at_cursor else look.accent if is_admin else look.strong,
        ),
        Text(shortened(_target(event), target_width)),
        Text(one_line(event.actor)),
        Text(one_line(event.origin), look.muted),
        answer,
    )
    drawn = fitted(Text.assemble(("▌ " if at_cursor else "  ", look.accent), cells), width)
    if at_cursor:
        drawn.stylize_before(look.cursor_line)
    return drawn


def _target(event: EventRecord) -> str:
    if host := event.options.get("host"):
        return f"host {host}"
    return event.target or ("everything" if event.options.get("all") else "")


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
