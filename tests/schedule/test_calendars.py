import random
from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from easytask_tui.schedule.calendars import Blackout, Calendar, Holiday, why_excluded
from easytask_tui.schedule.public_holidays import built_in

NEW_YORK = ZoneInfo("America/New_York")
at = datetime.fromisoformat


def why(calendar, moment, run_date=None):
    return calendar.excludes(at(moment).timestamp(), run_date or at(moment).date(), NEW_YORK)


def test_a_holiday_is_judged_on_the_run_date():
    nyse = Calendar("NYSE", built_in("NYSE"))
    assert why(nyse, "2027-03-27 02:00-04:00", date(2027, 3, 26)) == "holiday in calendar NYSE: Good Friday"
    assert why(nyse, "2027-03-26 02:00-04:00", date(2027, 3, 25)) is None


def test_a_blackout_includes_its_start_and_not_its_end_on_the_zones_clock():
    works = Calendar(
        "works", blackouts=(Blackout(at("2027-01-09 22:00"), at("2027-01-10 02:00"), "disk swap"),)
    )
    assert why(works, "2027-01-10 03:00Z") == "blackout in calendar works until 2027-01-10 02:00: disk swap"
    assert why(works, "2027-01-10 02:59:59Z") is None
    assert why(works, "2027-01-10 07:00Z") is None


def test_a_blackout_covers_a_repeated_hour_both_times_unless_it_has_an_offset():
    def covered(offset):
        blackout = Blackout(at(f"2027-11-07 01:00{offset}"), at(f"2027-11-07 01:30{offset}"))
        calendar = Calendar("works", blackouts=(blackout,))
        return [bool(why(calendar, f"2027-11-07 01:15{reading}")) for reading in ("-04:00", "-05:00")]

    assert (covered(""), covered("-05:00")) == ([True, True], [False, True])


def test_overlapping_ranges_cover_what_any_of_them_does():
    rng = random.Random(1)
    days = [date(2027, 1, 1) + timedelta(days=number) for number in range(200)]
    ranges = tuple(Holiday(day, day + timedelta(days=rng.choice([0, 2, 25]))) for day in rng.sample(days, 12))
    calendar = Calendar("mine", holidays=ranges)
    for day in days:
        assert (calendar.holiday_on(day) is not None) == any(start <= day <= end for start, end, _ in ranges)


def test_the_first_calendar_that_excludes_a_trigger_gives_the_reason():
    day = date(2027, 7, 5)
    calendars = [
        Calendar("empty"),
        Calendar("mine", holidays=(Holiday(day, day),)),
        Calendar("US", built_in("US_HOLIDAYS")),
    ]
    assert why_excluded(calendars, 0, day, NEW_YORK) == "holiday in calendar mine"
    assert why_excluded(calendars, 0, date(2027, 7, 6), NEW_YORK) is None


@pytest.mark.parametrize(
    ("name", "day", "holiday"),
    [
        ("US_HOLIDAYS", date(2027, 7, 5), "Independence Day (observed)"),
        ("de_holidays", date(2027, 10, 3), "German Unity Day"),
        ("GB_HOLIDAYS", date(2027, 3, 29), None),
        ("GB_ENG_HOLIDAYS", date(2027, 3, 29), "Easter Monday"),
        ("NASDAQ", date(2027, 3, 26), "Good Friday"),
    ],
)
def test_countries_regions_and_markets_are_built_in(name, day, holiday):
    assert built_in(name).holiday_on(day) == holiday


@pytest.mark.parametrize("name", ["US", "XX_HOLIDAYS", "US_XX_HOLIDAYS", "_HOLIDAYS", "utils"])
def test_other_names_are_not(name):
    assert built_in(name) is None
