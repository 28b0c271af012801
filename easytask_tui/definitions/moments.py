"""A moment as an operator types it."""

from contextlib import suppress
from datetime import datetime, time
from zoneinfo import ZoneInfo

from easytask_tui.config.validation import values
from easytask_tui.config.validation.wording import quoted
from easytask_tui.schedule.days import ONE_DAY, Days, Instant, first_instant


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


def parse_past(text: str, shown: Instant, now: Instant, zone: ZoneInfo) -> Instant:
    """`2h` is that long ago. A bare `02:05` is on the day shown, or the day before if that is yet to come."""
    text = text.strip().lower().removesuffix("ago").strip().removeprefix("-")
    days = Days(zone)
    if text in ("today", "yesterday"):
        today = days.date_of(now)
        return days.start_of(today if text == "today" else today - ONE_DAY)
    if text[-1:].isalpha() and ":" not in text:
        ahead = parse_moment(text, now, zone) - now
        return now - ahead
    for day in (days.date_of(shown), days.date_of(shown) - ONE_DAY):
        if (at := parse_moment(text.upper(), days.start_of(day) - 1, zone)) <= now:
            return at
    raise ValueError("that time is yet to come")
