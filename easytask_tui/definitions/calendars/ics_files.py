"""The holidays and blackouts of an iCalendar file, with its repeats worked out."""

import io
import warnings
from collections.abc import Iterator
from datetime import date, datetime, timedelta, timezone
from itertools import zip_longest
from typing import Any

import icalendar
import recurring_ical_events

from easytask_tui.config.validation.limits import MAX_CALENDAR_ROWS
from easytask_tui.config.validation.problems import InvalidDefinitions, error
from easytask_tui.config.validation.wording import quoted
from easytask_tui.schedule.calendars import Blackout, Holiday
from easytask_tui.schedule.days import ONE_DAY

# Fixed, so that loading needs no clock. Read ten years at a time, so that the limit stops early.
_YEARS = range(2000, 2100, 10)
_EXPORT_AGAIN = "Fix it, or export the calendar again."


def read_ics(file: str, text: str) -> set[Holiday | Blackout]:
    spans: set[Holiday | Blackout] = set()
    lines = [line.rstrip() for line in io.StringIO(text.lstrip("\ufeff"), newline=None)]
    starts = [at for at, line in enumerate(lines, 1) if line.upper() == "BEGIN:VEVENT"]
    try:
        with warnings.catch_warnings(action="ignore"):
            # As bytes, since the library would take a line of text for a path.
            calendars = icalendar.Calendar.from_ical("\n".join(lines).encode(), multiple=True)
            if not calendars or not text.rstrip().upper().endswith("END:VCALENDAR"):
                raise ValueError("it does not end with END:VCALENDAR")
            events = [event for calendar in calendars for event in calendar.walk("VEVENT")]
            if faults := [
                error(file, line, f"this event {fault}", _EXPORT_AGAIN)
                for event, line in zip_longest(events, starts)
                if event is not None
                for fault in _faults(event)
            ]:
                raise InvalidDefinitions(faults[:20])
            _make_uids_unique(events)
            for query in map(recurring_ical_events.of, calendars):
                for year in _YEARS:
                    found = query.between(date(year, 1, 1), date(year + _YEARS.step, 1, 1))
                    spans.update(
                        _span(each) for each in found if each.get("STATUS", "").upper() != "CANCELLED"
                    )
                    if len(spans) > MAX_CALENDAR_ROWS:
                        fault = f"this calendar has more than the limit of {MAX_CALENDAR_ROWS:,} dates"
                        raise InvalidDefinitions([error(file, None, fault, "Give its repeats an end.")])
    except InvalidDefinitions:
        raise
    except Exception as cause:  # the libraries raise many kinds for a damaged file
        fault = f"this is not a valid iCalendar file: {quoted(str(cause))}"
        raise InvalidDefinitions([error(file, None, fault, _EXPORT_AGAIN)]) from None
    return spans


def _faults(event: Any) -> Iterator[str]:
    """The libraries would ignore these faults, or take too long."""
    if event.errors:
        yield from (f"has a bad {name or 'line'}: {quoted(why)}" for name, why in event.errors)
        return
    if "DTSTART" not in event:
        yield "has no DTSTART"
        return
    start = event["DTSTART"]
    if isinstance(start.dt, datetime) and not start.dt.tzinfo and "TZID" in start.params:
        yield f"has the unknown time zone {quoted(start.params['TZID'])}"
    if "EXRULE" in event:
        yield "has an EXRULE, which is not read; EXDATE is"
    rules = event.get("RRULE", [])
    for rule in rules if isinstance(rules, list) else [rules]:
        within_a_day = any(len(rule.get(part, ())) > 1 for part in ("BYMINUTE", "BYSECOND"))
        if within_a_day or {"MINUTELY", "SECONDLY"} & set(rule.get("FREQ", ())):
            yield "repeats more than once an hour"


def _make_uids_unique(events: list[Any]) -> None:
    """Some feeds give many events one UID. The library would take them for versions of one, and keep one."""
    seen = set()
    for number, event in enumerate(each for each in events if "RECURRENCE-ID" not in each):
        if (version := (str(event.get("UID")), str(event.get("SEQUENCE", 0)))) in seen:
            event["UID"] = f"{version[0]} {number}"
        seen.add(version)


def _span(event: Any) -> Holiday | Blackout:
    start, end = event["DTSTART"].dt, event["DTEND"].dt
    reason = " ".join(str(event.get("SUMMARY", "")).split())
    if event.get("X-MICROSOFT-CDO-ALLDAYEVENT") == "TRUE" and isinstance(start, datetime):
        start, end = start.date(), end.date()
    if not isinstance(start, datetime):
        return Holiday(start, max(start, end - ONE_DAY), reason)  # the end is not included
    start, end = (each.replace(tzinfo=_offset(each)) for each in (start, end))
    return Blackout(start, end if end > start else start + timedelta(minutes=1), reason)


def _offset(moment: datetime) -> timezone | None:
    return None if (offset := moment.utcoffset()) is None else timezone(offset)
