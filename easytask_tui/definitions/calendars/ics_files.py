"""The holidays and blackouts of an iCalendar file, with its repeats worked out."""

import io
import re
import warnings
from collections.abc import Iterator
from datetime import UTC, date, datetime, timedelta, timezone
from itertools import zip_longest
from typing import Any, NamedTuple

import icalendar
import recurring_ical_events
from icalendar.parser import Contentlines
from recurring_ical_events.util import make_comparable

from easytask_tui.config.validation.limits import MAX_CALENDAR_ROWS
from easytask_tui.config.validation.problems import FileProblem, InvalidDefinitions, error, with_remedy
from easytask_tui.config.validation.wording import quoted
from easytask_tui.definitions.calendars.leaving_out import LeaveOut
from easytask_tui.schedule.calendars import Blackout, Holiday
from easytask_tui.schedule.days import ONE_DAY

# Fixed, so that loading needs no clock. Read ten years at a time, so that the limit stops early.
_YEARS = range(2000, 2100, 10)
_EXPORT_AGAIN = "Fix it, or export the calendar again."
_UNDERSTOOD = ("VCALENDAR", "VEVENT", "VTIMEZONE", "STANDARD", "DAYLIGHT", "VALARM")
_ONLY_ONCE = ("DTSTART", "DTEND", "DURATION", "RECURRENCE-ID", "STATUS")
# The library reads PT24H and P1D alike, so the part after the T is copied to a property of ours.
_TIME_IN_A_DURATION = re.compile(r"^DURATION(?:;[^:\n]*)?:[^T\n]*T(.+)", re.IGNORECASE | re.MULTILINE)
_HOURS, _LENGTH = "X-EASYTASK-HOURS", "X-EASYTASK-LENGTH"


class _Length(NamedTuple):
    """The library adds an event's whole length on the wall clock. By RFC 5545, only days and weeks go by that."""

    on_the_clock: timedelta  # what the library adds
    days: timedelta
    exact: timedelta


def read_ics(
    file: str, text: str, leave_out: LeaveOut, problems: list[FileProblem]
) -> set[Holiday | Blackout]:
    """Warnings are added to `problems`."""
    spans: set[Holiday | Blackout] = set()
    text = io.StringIO(text.lstrip("\ufeff"), newline=None).read()
    problems += _unread_components(file, text)
    try:
        with warnings.catch_warnings(action="ignore"):
            calendars = _parse(file, text)
            in_force = (each for each in calendars if str(each.get("METHOD")).upper() != "CANCEL")
            for query in map(recurring_ical_events.of, in_force):
                for year in _YEARS:
                    found = query.between(date(year, 1, 1), date(year + _YEARS.step, 1, 1))
                    spans.update(_span(each) for each in found if _counts(each, leave_out))
                    if len(spans) > MAX_CALENDAR_ROWS:
                        fault = f"this calendar has more than the limit of {MAX_CALENDAR_ROWS:,} dates"
                        raise InvalidDefinitions([error(file, None, fault, "Give its repeats an end.")])
    except InvalidDefinitions:
        raise
    except Exception as cause:  # the libraries raise many kinds for a damaged file
        fault = f"this is not a valid iCalendar file: {quoted(str(cause))}"
        raise InvalidDefinitions([error(file, None, fault, _EXPORT_AGAIN)]) from None
    return spans


def _components(text: str) -> Iterator[tuple[int, str]]:
    """The line and the name of each. The library keeps no lines."""
    for number, line in enumerate(text.upper().split("\n"), 1):
        if line.startswith("BEGIN:"):
            yield number, line.removeprefix("BEGIN:").strip()


def _unread_components(file: str, text: str) -> Iterator[FileProblem]:
    unread: dict[str, int] = {}
    for line, name in _components(text):
        if name not in _UNDERSTOOD:
            unread.setdefault(name, line)
    for name, line in unread.items():
        fault = f"{quoted(name)} is not an event, so its dates do not count"
        yield FileProblem(
            "warning", file, line, with_remedy(fault, "Make it a VEVENT, or export only events.")
        )


def _parse(file: str, text: str) -> list[Any]:
    # Spaces are stripped only once the lines are unfolded, since a fold may come just after one.
    content_lines = Contentlines.from_ical(text)  # type: ignore[no-untyped-call]
    unfolded = "\n".join(line.rstrip() for line in content_lines)
    # As bytes, since the library would take a line of text for a path.
    data = _TIME_IN_A_DURATION.sub(rf"\g<0>\n{_HOURS}:PT\1", unfolded).encode()
    calendars = icalendar.Calendar.from_ical(data, multiple=True)
    if not calendars or not text.rstrip().upper().endswith("END:VCALENDAR"):
        raise ValueError("it does not end with END:VCALENDAR")
    events = [event for calendar in calendars for event in calendar.walk("VEVENT")]
    lines = [line for line, name in _components(text) if name == "VEVENT"]
    if len(events) < len(lines):
        raise ValueError("a BEGIN has no END")
    if faults := [
        error(file, line, f"this event {fault}", _EXPORT_AGAIN)
        for event, line in zip_longest(events, lines)
        for fault in _faults(event)
    ]:
        raise InvalidDefinitions(faults[:20])
    _make_uids_unique(events)
    for event in events:
        event[_LENGTH] = _length(event)
    return calendars


def _faults(event: Any) -> Iterator[str]:
    """The libraries would ignore these faults, or take too long."""
    if event.errors:
        yield from (f"has a bad {name or 'line'}: {quoted(why)}" for name, why in event.errors)
    elif "DTSTART" not in event:
        yield "has no DTSTART"
    elif repeated := [name for name in _ONLY_ONCE if isinstance(event.get(name), list)]:
        yield f"has more than one {repeated[0]}"
    elif zone := next(_unknown_zones(event), None):
        yield f"has the unknown time zone {quoted(zone)}"
    else:
        yield from _faults_of_its_end(event)
        if "EXRULE" in event:
            yield "has an EXRULE, which is not read; EXDATE is"
        for rule in _all(event, "RRULE"):
            within_a_day = any(len(rule.get(part, ())) > 1 for part in ("BYMINUTE", "BYSECOND"))
            if within_a_day or {"MINUTELY", "SECONDLY"} & set(rule.get("FREQ", ())):
                yield "repeats more than once an hour"


def _all(event: Any, name: str) -> list[Any]:
    found = event.get(name, [])
    return found if isinstance(found, list) else [found]


def _unknown_zones(event: Any) -> Iterator[str]:
    for name in ("DTSTART", "DTEND", "RECURRENCE-ID", "RDATE", "EXDATE"):
        for written in _all(event, name):
            moments = [each.dt for each in getattr(written, "dts", [written])]
            if "TZID" in written.params and any(
                isinstance(each, datetime) and not each.tzinfo for each in moments
            ):
                yield written.params["TZID"]


def _faults_of_its_end(event: Any) -> Iterator[str]:
    lengths = [event["DURATION"].dt] if "DURATION" in event else []
    if "DTEND" in event:
        ends: Any = make_comparable((event["DTSTART"].dt, event["DTEND"].dt))
        lengths.append(ends[1] - ends[0])
    if any(length < timedelta() for length in lengths):
        yield "ends before it starts"
    elif len(set(lengths)) > 1:
        yield "has a DTEND and a DURATION that disagree"


def _length(event: Any) -> _Length | None:
    if "DTEND" in event:
        start, end = event["DTSTART"].dt, event["DTEND"].dt
        if all(isinstance(each, datetime) and each.tzinfo for each in (start, end)):
            return _Length(end - start, timedelta(), end.astimezone(UTC) - start.astimezone(UTC))
    elif _HOURS in event:
        whole = event["DURATION"].dt
        exact = icalendar.vDuration.from_ical(str(event[_HOURS]))  # type: ignore[no-untyped-call]
        return _Length(whole, whole - exact, exact)
    return None


def _counts(event: Any, leave_out: LeaveOut) -> bool:
    descriptions = list(map(str, _all(event, "DESCRIPTION")))
    categories = [str(name) for each in _all(event, "CATEGORIES") for name in each.cats]
    if leave_out.matches([*map(str, _all(event, "SUMMARY")), *descriptions, *categories]):
        return False
    # Google's feeds mark the days on which people work in this way.
    is_observance = any(each.lstrip().lower().startswith("observance") for each in descriptions)
    return not is_observance and event.get("STATUS", "").upper() != "CANCELLED"


def _make_uids_unique(events: list[Any]) -> None:
    """Some feeds give many events one UID. The library would take them for versions of one, and keep one."""
    seen = set()
    for number, event in enumerate(each for each in events if "RECURRENCE-ID" not in each):
        if (version := (str(event.get("UID")), str(event.get("SEQUENCE", 0)))) in seen:
            event["UID"] = f"{version[0]} {number}"
        seen.add(version)


def _span(event: Any) -> Holiday | Blackout:
    start, end = event["DTSTART"].dt, event["DTEND"].dt
    reason = " ".join(", ".join(map(str, _all(event, "SUMMARY"))).split())
    if event.get("X-MICROSOFT-CDO-ALLDAYEVENT") == "TRUE" and isinstance(start, datetime):
        start, end = start.date(), end.date()
    if not isinstance(start, datetime):
        return Holiday(start, max(start, end - ONE_DAY), reason)  # the end is not included
    length = event.get(_LENGTH)
    if start.tzinfo and length and end - start == length.on_the_clock:  # an RDATE may have an end of its own
        end = ((start + length.days).astimezone(UTC) + length.exact).astimezone(start.tzinfo)
    start, end = (each.replace(tzinfo=_offset(each)) for each in (start, end))
    return Blackout(start, end if end > start else start + timedelta(minutes=1), reason)


def _offset(moment: datetime) -> timezone | None:
    return None if (offset := moment.utcoffset()) is None else timezone(offset)
