from datetime import date

import pytest
from holidays import LK

from easytask_tui.schedule.calendars import Calendar, Holiday
from easytask_tui.schedule.public_holidays import built_in
from easytask_tui.schedule.running_out import year_it_lacks


def listing(*rows, base=None):
    days = [[*map(date.fromisoformat, row.split())] for row in rows]
    return Calendar("it", base and built_in(base), tuple(Holiday(each[0], each[-1]) for each in days))


@pytest.mark.parametrize(
    ("rows", "today", "lacks"),
    [
        (["2026-12-25", "2027-12-25"], "2027-12-01", None),
        (["2026-12-25", "2027-12-25"], "2027-12-02", 2028),
        (["2026-12-25", "2027-12-25"], "2030-06-01", 2030),
        (["2027-01-01", "2027-12-24 2028-01-02"], "2028-03-01", 2028),
        (["2026-01-01", "2026-12-25", "2028-01-01"], "2027-03-01", 2027),
        (["2027-03-31", "2027-04-01 2027-04-03"], "2028-03-01", None),  # one occasion
        (["2024-03-01", "2027-09-01"], "2028-03-01", None),  # two, years apart
        (["2029-01-01", "2029-12-25"], "2028-03-01", None),
        ([], "2028-03-01", None),
    ],
)
def test_a_list_for_each_year_runs_out_and_a_one_off_does_not(rows, today, lacks):
    assert year_it_lacks(listing(*rows), date.fromisoformat(today)) == lacks


def test_a_built_in_calendar_runs_out_with_its_tables_unless_a_file_adds_the_year():
    year = LK().end_year + 1
    today = date(year - 1, 12, 20)
    assert year_it_lacks(listing(base="LK_HOLIDAYS"), today) == year
    assert year_it_lacks(listing(f"{year}-02-04", base="LK_HOLIDAYS"), today) is None
    assert year_it_lacks(listing(base="IN_HOLIDAYS"), date(2090, 6, 1)) == 2090  # only fixed dates are left
    assert year_it_lacks(listing("2020-01-02", "2020-06-01", base="NYSE"), today) is None
