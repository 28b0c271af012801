import random
from datetime import date, datetime, time
from zoneinfo import ZoneInfo

import pytest

from easytask_tui.definitions.fields.timing import cron, day_of_week, every, run_frequency, trigger_times
from easytask_tui.schedule.days import Days
from easytask_tui.schedule.run_days import RunDays
from easytask_tui.schedule.triggers import Firing, Schedule
from tests.support.seeds import seeded

SPRING, AUTUMN = "2027-03-14", "2027-11-07"  # when New York's clocks change


def schedule(trigger, zone="America/New_York", mask="1111111", starts=time(0)):
    return Schedule(trigger, Days(ZoneInfo(zone), starts), RunDays(day_of_week(mask)))


def instant(text):
    return datetime.fromisoformat(text).timestamp()


def between(of, after, until):
    firings = []
    while (firing := of.next_after(after)) and firing.at <= until:
        firings.append(firing)
        after = firing.at
    return firings


def times_on(day, of):
    run_date = date.fromisoformat(day)
    start = of.days.start_of(run_date)
    firings = between(of, start - 1, start + 3 * 86_400)
    return [f"{of.days.local(at):%H:%M %Z}" for at, its_date in firings if its_date == run_date]


@pytest.mark.parametrize(
    "trigger", [trigger_times("02:30"), cron("30 2 * * *"), run_frequency("2:30-2:30-1440")]
)
def test_a_fixed_time_that_is_skipped_fires_when_the_gap_ends(trigger):
    assert times_on(SPRING, schedule(trigger)) == ["03:00 EDT"]


@pytest.mark.parametrize(
    "trigger", [trigger_times("01:30"), cron("30 1 * * *"), run_frequency("1:30-1:30-1440")]
)
def test_a_fixed_time_that_is_repeated_fires_the_first_time(trigger):
    assert times_on(AUTUMN, schedule(trigger)) == ["01:30 EDT"]


def test_triggers_that_fall_on_one_instant_fire_once():
    assert times_on(SPRING, schedule(trigger_times("02:00, 02:30, 03:00"))) == ["03:00 EDT"]


def test_two_run_dates_that_a_gap_pushes_together_fire_once():
    nuuk = schedule(trigger_times("00:00, 23:30"), "America/Nuuk")
    gap_ends = instant("2027-03-28 00:00-01:00")
    assert nuuk.count(gap_ends - 3600, gap_ends + 3600) == 1
    assert nuuk.last_until(gap_ends) == nuuk.next_after(gap_ends - 1) == Firing(gap_ends, date(2027, 3, 27))


@pytest.mark.parametrize("trigger", [every("1h"), cron("0 * * * *"), run_frequency("00:00-23:00-60")])
def test_steps_follow_real_time(trigger):
    assert len(times_on(SPRING, schedule(trigger))) == 23
    assert times_on(AUTUMN, schedule(trigger))[:4] == ["00:00 EDT", "01:00 EDT", "01:00 EST", "02:00 EST"]


@pytest.mark.parametrize("form", ["{}:30", "30 {} * * *", "{0}:30-{0}:30-1440"])
def test_fixed_times_keep_their_rules_and_take_the_day_before_when_days_start_at_noon(form):
    read = cron if "*" in form else run_frequency if "-" in form else trigger_times
    assert times_on("2027-03-13", schedule(read(form.format(2)), starts=time(12))) == ["03:00 EDT"]
    assert times_on("2027-11-06", schedule(read(form.format(1)), starts=time(12))) == ["01:30 EDT"]


@pytest.mark.parametrize("trigger", [every("1h"), cron("0 * * * *"), run_frequency("12:00-11:00-60")])
def test_the_short_and_the_long_day_are_saturdays_when_days_start_at_noon(trigger):
    hourly = schedule(trigger, starts=time(12))
    assert [len(times_on(day, hourly)) for day in ("2027-03-13", SPRING, "2027-11-06", AUTUMN)] == [
        23,
        24,
        25,
        24,
    ]


def test_a_day_whose_start_is_skipped_starts_when_the_gap_ends():
    hourly = schedule(cron("0 * * * *"), starts=time(2, 30))
    assert (times_on("2027-03-13", hourly)[-1], times_on(SPRING, hourly)[0]) == ("01:00 EST", "03:00 EDT")


def test_a_day_whose_start_is_repeated_starts_the_first_time():
    hourly = schedule(cron("0 * * * *"), starts=time(1, 30))
    assert (times_on("2027-11-06", hourly)[-1], times_on(AUTUMN, hourly)[0]) == ("01:00 EDT", "01:00 EST")


def test_a_change_of_half_an_hour_follows_the_same_rules():
    def on(day, trigger):
        return times_on(day, schedule(trigger, "Australia/Lord_Howe"))

    assert on("2027-10-03", trigger_times("02:15")) == ["02:30 +11"]
    assert on("2027-04-04", trigger_times("01:45")) == ["01:45 +11"]
    assert on("2027-04-04", cron("*/30 1 * * *")) == ["01:00 +11", "01:30 +11", "01:30 +1030"]
    assert on("2027-10-03", cron("* */6 * * *"))[60] == "06:00 +11"


def test_a_change_at_midnight_follows_the_same_rules():
    def on(day, trigger):
        return times_on(day, schedule(trigger, "America/Santiago"))

    assert on("2027-09-05", cron("0 0 * * *")) == ["01:00 -03"]
    assert on("2027-09-05", cron("*/30 0 5 9 *")) == []
    assert on("2027-04-03", trigger_times("23:30")) == ["23:30 -03"]
    assert on("2027-04-03", cron("*/60 23 * * *")) == ["23:00 -03", "23:00 -04"]


def test_the_ends_of_a_window_are_fixed_times():
    assert times_on(SPRING, schedule(run_frequency("2:30-4:00-30"))) == [
        "03:00 EDT",
        "03:30 EDT",
        "04:00 EDT",
    ]
    assert times_on(AUTUMN, schedule(run_frequency("0:30-1:30-30"))) == [
        "00:30 EDT",
        "01:00 EDT",
        "01:30 EDT",
    ]


def test_a_window_includes_both_ends():
    assert times_on("2027-01-04", schedule(run_frequency("9:00-10:00-30"))) == [
        "09:00 EST",
        "09:30 EST",
        "10:00 EST",
    ]


def test_a_window_does_not_fire_at_an_end_that_its_steps_miss():
    assert times_on("2027-01-04", schedule(run_frequency("9:00-10:00-45"))) == ["09:00 EST", "09:45 EST"]


def test_a_window_keeps_its_closing_run_when_the_clocks_change():
    assert times_on(SPRING, schedule(run_frequency("0:00-4:00-120"))) == [
        "00:00 EST",
        "03:00 EDT",
        "04:00 EDT",
    ]


def test_a_daily_window_fires_once_on_a_day_of_25_hours():
    assert times_on(AUTUMN, schedule(run_frequency("00:00-23:59-1440"))) == ["00:00 EDT"]


def test_a_window_that_crosses_midnight_has_the_run_date_of_its_start():
    fridays = schedule(run_frequency("23:00-01:00-60"), mask="0000100")
    assert times_on("2027-01-08", fridays) == ["23:00 EST", "00:00 EST", "01:00 EST"]
    assert times_on("2027-01-09", fridays) == []


def test_the_mask_is_judged_on_the_run_date():
    mondays = schedule(trigger_times("06:00"), "UTC", "1000000", starts=time(12))
    tuesday_morning = instant("2027-01-05 06:00Z")
    assert mondays.next_after(instant("2027-01-01 00:00Z")) == Firing(tuesday_morning, date(2027, 1, 4))


def test_every_is_the_same_from_whenever_it_is_asked():
    step = schedule(every("7m"))
    assert {step.next_after(420 * 4_000_000 + late).at for late in (0, 0.5, 419.9)} == {420 * 4_000_001}


def test_a_weekly_time_in_berlin_fires_once_after_the_clocks_go_back():
    weekly = schedule(trigger_times("15:00"), "Europe/Berlin", "1000000")
    assert weekly.next_after(instant("2027-11-01 14:30+01:00")).at == instant("2027-11-01 14:00Z")
    assert weekly.next_after(instant("2027-11-01 15:01+01:00")).at == instant("2027-11-08 14:00Z")


def test_ten_years_of_minutes_are_counted():
    start, end = instant("2027-01-01 00:00Z"), instant("2037-01-01 00:00Z")
    assert schedule(cron("* * * * *")).count(start, end) == (end - start) / 60


def test_a_schedule_that_never_fires_has_no_firing():
    never = schedule(cron("0 0 30 2 *"))
    assert (never.next_after(1.8e9), never.last_until(1.8e9)) == (None, None)


def test_schedules_compare_by_value():
    assert schedule(trigger_times("14:00, 9:00")) == schedule(trigger_times(["09:00", "14:00"]))
    assert schedule(cron("0 9 * * *")) != schedule(cron("0 9 * * *"), "UTC")


@pytest.mark.parametrize(
    ("of", "words"),
    [
        (schedule(trigger_times("9:00:30"), "UTC", "1111100"), "at 09:00:30 on Mon to Fri (UTC)"),
        (schedule(run_frequency("9:00-17:00-30"), "UTC"), "every 30m from 09:00 to 17:00 (UTC)"),
        (schedule(every(7200)), "every 2h"),
        (schedule(cron("@Daily"), "UTC", "1000011"), "cron @daily on Mon, Sat, Sun (UTC)"),
    ],
)
def test_a_schedule_describes_itself(of, words):
    assert of.describe() == words


@seeded(60)
def test_searching_forwards_backwards_and_counting_agree_across_a_change_of_the_clocks(seed):
    pick = random.Random(seed).choice
    zone, day = pick(
        [
            ("America/New_York", SPRING),
            ("America/New_York", AUTUMN),
            ("America/Santiago", "2027-04-04"),
            ("America/Santiago", "2027-09-05"),
            ("Australia/Lord_Howe", "2027-10-03"),
            ("Pacific/Apia", "2011-12-30"),
        ]
    )
    clocks = ["0:00", "0:30", "1:30", "2:15", "2:30", "12:00", "23:30"]
    triggers = [
        trigger_times([pick(clocks), pick(clocks), pick(clocks)]),
        run_frequency(f"{pick(clocks)}-{pick(clocks)}-{pick([15, 45, 120])}"),
        cron(pick(["*/20 * * * *", "0,30 0-3,23 * * *", "*/30 1,2 */2 * *"])),
        every(pick(["50m", "31h"])),
    ]
    for trigger in triggers:
        of = schedule(trigger, zone, pick(["1111111", "1000011"]), pick([time(0), time(1, 30), time(12)]))
        after, until = instant(f"{day} 00:00Z") - 200_000, instant(f"{day} 00:00Z") + 200_000
        firings = between(of, after, until)
        assert of.count(after, until) == len(firings)
        assert [of.last_until(firing.at) for firing in firings] == firings
        assert [of.last_until(firing.at - 0.5) for firing in firings[1:]] == firings[:-1]
