from datetime import date, datetime, time
from zoneinfo import ZoneInfo

from easytask_tui.schedule.days import Days

NEW_YORK = ZoneInfo("America/New_York")


def instant(text):
    return datetime.fromisoformat(text).timestamp()


def test_a_skipped_time_comes_when_the_gap_ends():
    assert Days(NEW_YORK).at(date(2027, 3, 14), time(2, 30)) == instant("2027-03-14 03:00-04:00")


def test_a_repeated_time_comes_the_first_time():
    assert Days(NEW_YORK).at(date(2027, 11, 7), time(1, 30)) == instant("2027-11-07 01:30-04:00")


def test_the_morning_belongs_to_the_day_before_when_days_start_at_noon():
    days = Days(NEW_YORK, starts=time(12))
    assert days.date_of(instant("2027-01-05 11:59-05:00")) == date(2027, 1, 4)
    assert days.date_of(instant("2027-01-05 12:00-05:00")) == date(2027, 1, 5)
