import random
from datetime import UTC, datetime, timedelta
from itertools import islice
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


def random_expression(rng):
    minute, hour = random_field(rng, 0, 59), random_field(rng, 0, rng.choice([3, 23]))
    if rng.random() < 0.5:
        return f"{minute} {hour} * * *"
    return f"{minute} {hour} {random_field(rng, 1, 28)} {random_field(rng, 1, 12)} {random_field(rng, 0, 7)}"


def firings(expression, start, count):
    schedule, at = Schedule(parse_cron(expression), Days(start.tzinfo)), start.timestamp()
    return [at := schedule.next_after(at).at for _ in range(count)]


def by_cronsim(expression, start, count):
    is_step = any(part.startswith("*") for part in expression.split()[:2])
    if is_step and start.tzinfo.key in ("America/Santiago", "Australia/Lord_Howe"):
        # cronsim steps by whole hours and from midnight, so a half-hour change or a skipped midnight makes it
        # miss or invent firings. There it only lists the wall-clock times.
        walls = islice(CronSim(expression, start.replace(tzinfo=None)), count + 120)
        moments = [moment for wall in walls for moment in whenever_the_clock_shows(wall, start.tzinfo)]
    else:
        moments = islice(CronSim(expression, start), count + 120)
    return sorted({moment.timestamp() for moment in moments})[:count]


def whenever_the_clock_shows(wall, zone):
    readings = (wall.replace(tzinfo=zone, fold=fold).astimezone(UTC) for fold in (0, 1))
    return [moment for moment in readings if moment.astimezone(zone).replace(tzinfo=None) == wall]


@pytest.mark.parametrize(
    ("zone", "day"), [(zone, day) for zone, days in CLOCK_CHANGES.items() for day in days]
)
def test_firings_agree_with_an_independent_implementation(zone, day):
    rng = random.Random(f"{zone} {day}")
    start = (datetime.fromisoformat(day) - timedelta(hours=2)).replace(tzinfo=ZoneInfo(zone))
    for _ in range(150):
        expression = random_expression(rng)
        assert firings(expression, start, 40) == by_cronsim(expression, start, 40), expression


def days_of_january(expression):
    moments = [datetime.fromtimestamp(at, UTC) for at in firings(expression, NEW_YEARS_EVE, 31)]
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
