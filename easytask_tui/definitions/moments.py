"""A moment as an operator types it."""

from contextlib import suppress
from datetime import datetime, time
from zoneinfo import ZoneInfo

from easytask_tui.config.validation import values
from easytask_tui.config.validation.wording import quoted
from easytask_tui.schedule.days import Days, Instant, first_instant


def parse_moment(text: str, now: Instant, zone: ZoneInfo) -> Instant:
    """`2027-01-04T09:00`, in `zone` unless it has an offset; the next `09:00`; `2h` from now; or `now`."""
    text = text.strip()
    if text.lower() == "now":
        return now
    with suppress(ValueError):
        written = datetime.fromisoformat(text)
        if 1971 <= written.year <= 2999:
            return written.timestamp() if written.tzinfo else first_instant(written, zone)
    with suppress(ValueError):
        if ":" in text and (clock := time.fromisoformat(text.zfill(5))).tzinfo is None:
            return Days(zone).first_after(now, clock)
    with suppress(ValueError):
        if text[-1:].isalpha():
            return now + values.duration(text.removeprefix("+"))
    raise ValueError(f"{quoted(text)} is not a time; write it like 2027-01-04T09:00, 09:00 or 2h")
