import random
from datetime import UTC, datetime, timedelta
from itertools import groupby, islice, takewhile
from zoneinfo import ZoneInfo

import pytest
from cronsim import CronSim

from easytask_tui.schedule.cron import BadCron, parse_cron
from easytask_tui.schedule.days import Days
from easytask_tui.schedule.triggers import Schedule

NEW_YEARS_EVE = datetime(2026, 12, 31, 12, tzinfo=ZoneInfo("UTC"))
CLOCK_CHANGES = {
    "UTC": ["2028-02-28"],
    "America/New_York": ["2027-03-14", "2027-11-07"],
    "Europe/Berlin": ["2027-03-28", "2027-10-31"],
    "America/Santiago": ["2027-04-04", "2027-09-05"],
    "Australia/Lord_Howe": ["2027-04-04", "2027-10-03"],
}


def random_field(rng, low, high):
    first, last = sorted((rng.randint(low, high), rng.randint(low, high)))
    step = rng.randint(2, 7)
    forms = ["*", f"*/{step}", f"{first}", f"{first},{last}", f"{first}-{last}", f"{first}-{last}/{step}"]
    return rng.choice([*forms, f"{first}/{step}"])


def random_expression(rng, day):
    """Most fire on the day given, and in the small hours, when the clocks change."""
    minute, hour = (
        random_field(rng, 0, 59),
        random_field(rng, *rng.choice([(0, 3), (0, 3), (22, 23), (0, 23)])),
    )
    anywhen = f"{random_field(rng, 1, 28)} {random_field(rng, 1, 12)} {random_field(rng, 0, 7)}"
    that_day = [
        f"{day.day} {day.month} *",
        f"* * {day.isoweekday()}",
        f"{day.day} * {random_field(rng, 0, 7)}",
    ]
    return f"{minute} {hour} {rng.choice(['* * *', '* * *', anywhen, rng.choice(that_day)])}"


def firings(expression, start):
    schedule, at = Schedule(parse_cron(expression), Days(start.tzinfo)), start.timestamp()
    while True:
        yield (at := schedule.next_after(at).at)


def by_cronsim(expression, start):
    if not misleads_cronsim(expression, start.tzinfo.key):
        return (moment.timestamp() for moment in CronSim(expression, start))
    walls = CronSim(expression, start.replace(tzinfo=None))
    days = (list(of_day) for _, of_day in groupby(walls, datetime.date))
    return (
        moment.timestamp()
        for day in days
        for moment in sorted(
            moment for wall in day for moment in whenever_the_clock_shows(wall, start.tzinfo)
        )
    )


def misleads_cronsim(expression, zone):
    """In a step, cronsim leaps by whole hours, straight to a lone minute, and to a day's midnight.

    Lord Howe's half-hour change makes it miss the 06:00 of `* */6 * * *` and the 02:45 of `45 * * * *`, and
    Santiago's skipped midnight gives it a time that does not exist. There it only lists the clock's times.
    """
    minute, hour, *days = expression.split()
    if not (minute.startswith("*") or hour.startswith("*")):
        return False
    if zone == "Australia/Lord_Howe":
        return hour != "*" or len(CronSim(expression, NEW_YEARS_EVE).minutes) == 1
    return zone == "America/Santiago" and days != ["*"] * 3


def through(end, instants):
    """Each once, up to the end and three more."""
    once_each = (at for at, _ in groupby(instants))
    return [*takewhile(lambda at: at <= end, once_each), *islice(once_each, 3)]


def whenever_the_clock_shows(wall, zone):
    readings = (wall.replace(tzinfo=zone, fold=fold).astimezone(UTC) for fold in (0, 1))
    return [moment for moment in readings if moment.astimezone(zone).replace(tzinfo=None) == wall]


@pytest.mark.parametrize(
    ("zone", "day"), [(zone, day) for zone, days in CLOCK_CHANGES.items() for day in days]
)
def test_firings_agree_with_an_independent_implementation(zone, day):
    rng = random.Random(f"{zone} {day}")
    midnight = datetime.fromisoformat(day)
    start = (midnight - timedelta(hours=3)).replace(tzinfo=ZoneInfo(zone))
    end = start + timedelta(hours=12)
    assert zone == "UTC" or start.utcoffset() != end.utcoffset()
    for _ in range(200):
        expression = random_expression(rng, midnight)
        ours, theirs = firings(expression, start), by_cronsim(expression, start)
        assert through(end.timestamp(), ours) == through(end.timestamp(), theirs), expression


def days_of_january(expression):
    moments = [datetime.fromtimestamp(at, UTC) for at in islice(firings(expression, NEW_YEARS_EVE), 31)]
    return [moment.day for moment in moments if (moment.year, moment.month) == (2027, 1)]


def test_either_day_field_is_enough_unless_one_begins_with_a_star():
    assert days_of_january("0 0 1 * mon") == [1, 4, 11, 18, 25]
    assert days_of_january("0 0 */2 * mon") == [11, 25]


def test_a_range_with_equal_ends_is_one_value():
    assert days_of_january("0 0 5-5 * *") == [5]
    assert days_of_january("0 0 * * 7-7") == days_of_january("0 0 * * SUN-0") == [3, 10, 17, 24, 31]


@pytest.mark.parametrize(
    ("expression", "fault"),
    [
        ("0 0 * * * *", "six fields"),
        ("0 0 *", "five fields"),
        ("@reboot", "not a schedule"),
        ("60 * * * *", "bad minute"),
        ("*/0 * * * *", "bad minute"),
        ("r * * * *", "bad minute"),
        ("0 0 L * *", "bad day of month"),
        ("0 0 * foo *", "bad month"),
        ("0 0 * * 5#3", "bad day of week"),
        ("0 22-2 * * *", "runs backwards"),
    ],
)
def test_what_is_not_debians_cron_is_refused(expression, fault):
    with pytest.raises(BadCron, match=fault):
        parse_cron(expression)
