import random
from datetime import UTC, date, datetime, timedelta

import numpy
import pytest

from easytask_tui.config.dates import date_form
from easytask_tui.config.placeholders import replaced
from easytask_tui.config.validation.problems import BadValue
from easytask_tui.config.validation.values import template
from easytask_tui.schedule.business_days import BusinessDays
from easytask_tui.schedule.calendars import Calendar, Holiday
from easytask_tui.schedule.ordinals import BUSINESS_DAY, OrdinalDay
from tests.support.seeds import seeded


def with_dates(text, day, business_days, scheduled=None):
    return replaced(
        text, lambda each: (form := date_form(each)) and form.text_for(day, scheduled, business_days)
    )


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        (
            "${E:YYYY-MM-DD} ${E:YYYYMM} ${E:DD.MM.YY} ${E:YYYY/MM}/${E:DD}",
            "2028-03-31 202803 31.03.28 2028/03/31",
        ),
        ("${E:YYYYMMDD -1d} ${E:YYYYMMDD +1d} ${E:YYYYMMDD +1w}", "20280330 20280401 20280407"),
        ("${E:YYYYMMDD -1mo} ${E:YYYYMM -3mo} ${E:YYYYMMDD -1mo +1y}", "20280229 202712 20290228"),
        ("${E:MMDD +1bd} ${E:MMDD +1d -0bd} ${E:MMDD +1d +0bd}", "0403 0331 0403"),
        ("${X:-y} ${E:-1d} ${YYYY:-1d} ${E:DD_HOST}", None),
        ("${E:HH:MM} ${E:HHMMSS} ${E:YYYYMMDDHH -1h} ${E:HH:MM -10m}", "00:05 000507 2028033123 23:55"),
        ("${E:YYYY-MM-DDTHH:MM} ${E:HH:MM DD/MM -1d +2h}", "2028-04-01T00:05 02:05 31/03"),
    ],
)
def test_dates_are_filled_in_and_nothing_else_is(written, meant):
    scheduled = datetime(2028, 4, 1, 0, 5, 7, tzinfo=UTC)
    assert with_dates(template(written), date(2028, 3, 31), BusinessDays(), scheduled) == (meant or written)


@pytest.mark.parametrize(
    "form",
    [
        "YYYYMMDD-1d",
        "YYYYMMDD 1d",
        "YYYYMMDD -1m",
        "YYYY -11y",
        "yyyymm",
        "YYYYMMDD -1h",
        "MMMM",
        "HHHH",
        "YYYY MM",
    ],
)
def test_a_date_that_cannot_be_read_is_an_error_and_not_a_variable(form):
    with pytest.raises(BadValue, match="comes after a space"):
        template(f"${{E:{form}}}")


@seeded(25)
def test_business_days_agree_with_numpy(seed):
    rng, first = random.Random(seed), date(2027, 1, 1)
    calendars, holidays = [], []
    for name in "abc"[: rng.randint(1, 3)]:
        starts = [first + timedelta(rng.randrange(-60, 790)) for _ in range(rng.choice([0, 10, 60]))]
        spans = [(start, rng.choice([1, 1, 1, 2, 9])) for start in starts]
        calendars.append(
            Calendar(name, None, tuple(Holiday(day, day + timedelta(days - 1)) for day, days in spans))
        )
        holidays += (day + timedelta(each) for day, days in spans for each in range(days))

    weekend = frozenset(rng.choice([(5, 6), (5, 6), (4, 5), (4,), (4, 6), ()]))
    business_days, mask = BusinessDays(tuple(calendars), weekend), [day not in weekend for day in range(7)]

    def offset(day, count, roll):
        return numpy.busday_offset(day, count, roll=roll, weekmask=mask, holidays=holidays).item()

    for _ in range(80):
        day, sign, count = (
            first + timedelta(rng.randrange(730)),
            rng.choice("+-"),
            rng.choice([0, 1, 1, 2, 5, 40]),
        )
        # NumPy first rolls to a business day. Rolling against the count leaves the day itself uncounted.
        roll = "forward" if (sign == "-") == bool(count) else "backward"
        expected = offset(day, int(f"{sign}{count}"), roll)
        assert with_dates(f"${{E:YYYY-MM-DD {sign}{count}bd}}", day, business_days) == str(expected)

        place = rng.choice([1, -1]) * rng.randint(1, 23)
        start = day.replace(day=1)
        month = [each for each in (start + timedelta(days) for days in range(31)) if each.month == day.month]
        expected = (
            offset(start, place - 1, "forward") if place > 0 else offset(month[-1], place + 1, "backward")
        )
        ordinal = OrdinalDay(place, BUSINESS_DAY, "month")
        found = [each for each in month if ordinal.falls_on(each, business_days)]
        assert found == [expected] * (expected in month)
