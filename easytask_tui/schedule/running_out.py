"""Whether a calendar has run out of holidays, or is about to."""

from datetime import date, timedelta

from easytask_tui.schedule.calendars import Calendar

NOTICE = timedelta(days=30)
_ONE_OCCASION = timedelta(days=31)


def year_it_lacks(calendar: Calendar, today: date) -> int | None:
    return next((year for year in (today.year, (today + NOTICE).year) if _lacks(calendar, year)), None)


def _lacks(calendar: Calendar, year: int) -> bool:
    starts = [holiday.start for holiday in calendar.holidays]
    listed = {start.year for start in starts}
    # A break that only runs on into January does not cover that year.
    if year in listed or any(each.start.year < year < each.end.year for each in calendar.holidays):
        return False
    if calendar.built_in:
        return not calendar.built_in.covers(year)
    first = max((each for each in listed if each < year), default=year)
    while first - 1 in listed:
        first -= 1
    # A yearly list has dates far apart, in consecutive years. A list for one occasion does not run out.
    latest = [start for start in starts if first <= start.year < year]
    return bool(latest) and max(latest) - min(latest) > _ONE_OCCASION
