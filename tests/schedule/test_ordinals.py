from datetime import date, datetime, time
from zoneinfo import ZoneInfo

import pytest

from easytask_tui.definitions.fields.ordinals import ordinal_day
from easytask_tui.definitions.fields.timing import trigger_times
from easytask_tui.schedule.business_days import BusinessDays
from easytask_tui.schedule.calendars import Calendar
from easytask_tui.schedule.days import Days
from easytask_tui.schedule.public_holidays import built_in
from easytask_tui.schedule.run_days import RunDays
from easytask_tui.schedule.triggers import Schedule

NYSE = Calendar("NYSE", built_in("NYSE"))
NEW_YEAR = datetime.fromisoformat("2027-01-01 00:00Z").timestamp()


def monthly(words, calendars=(), starts=time(0)):
    ordinals = ordinal_day(words if " of " in str(words) else f"{words} of every month")
    return Schedule(
        trigger_times("06:00"),
        Days(ZoneInfo("UTC"), starts),
        RunDays(ordinals=ordinals, business_days=BusinessDays(calendars)),
    )


@pytest.mark.parametrize(
    ("words", "calendars", "dates"),
    [
        ("first monday", (), "01-04 02-01 03-01 04-05 05-03"),
        ("Third  Friday", (), "01-15 02-19 03-19 04-16 05-21"),
        ("fifth monday", (), "03-29 05-31 08-30 11-29 01-31"),
        ("last friday", (), "01-29 02-26 03-26 04-30 05-28"),
        ("last day", (), "01-31 02-28 03-31 04-30 05-31"),
        ("first business day", (), "01-01 02-01 03-01 04-01 05-03"),
        ("first business day", (NYSE,), "01-04 02-01 03-01 04-01 05-03"),
        ("last business day", (NYSE,), "01-29 02-26 03-31 04-30 05-28"),
        ("10th business day", (NYSE,), "01-15 02-12 03-12 04-14 05-14"),
        ("thirty-first day", (), "01-31 03-31 05-31 07-31 08-31"),
        ("1st, 15th and last day", (), "01-01 01-15 01-31 02-01 02-15"),
        ("3rd-to-last day", (), "01-29 02-26 03-29 04-28 05-29"),
        ("second last business day of every quarter", (), "03-30 06-29 09-29 12-30 03-30"),
        ("60th day of every year", (), "03-01 02-29 03-01 03-01 03-01"),
        ("first business day of every week", (NYSE,), "01-04 01-11 01-19 01-25 02-01"),
        (["last day of every quarter", "last wednesday of each month"], (), "01-27 02-24 03-31 04-28 05-26"),
    ],
)
def test_an_ordinal_day_is_counted_from_either_end_of_its_period(words, calendars, dates):
    schedule, firings = monthly(words, calendars), []
    for _ in range(5):
        firings.append(schedule.next_after(firings[-1].at if firings else NEW_YEAR))
    assert " ".join(f"{firing.run_date:%m-%d}" for firing in firings) == dates
    assert schedule.count(NEW_YEAR, firings[-1].at) == 5


def test_it_is_judged_on_the_run_date():
    schedule = monthly("last day", starts=time(12))
    firing = schedule.next_after(NEW_YEAR + 86_400)
    assert (firing.run_date, schedule.days.local(firing.at).date()) == (date(2027, 1, 31), date(2027, 2, 1))


def test_it_is_part_of_the_description():
    assert monthly("last friday").describe() == "at 06:00 on the last Friday of every month (UTC)"
