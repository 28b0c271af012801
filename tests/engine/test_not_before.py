import pytest

from tests.support.play import group, instant, task

NIGHT = {"trigger_times": "22:00"}


def start_of_post(run, first="22:00"):
    """Every other task ends as soon as it starts."""
    run.until(first)
    while "post" not in run.launched():
        if run.live:
            run.exits(next(iter(run.live)))
        else:
            run.jump(run.engine.next_due())
    return run.now


@pytest.mark.parametrize(
    ("not_before", "starts"),
    [
        ("01:00", "2027-01-05 01:00"),
        ("00:00", "2027-01-05 00:00"),
        ("09:59", "2027-01-05 09:59"),
        ("10:00", "22:00"),
        ("23:00", "23:00"),
    ],
)
def test_a_time_more_than_12_hours_before_the_first_trigger_is_the_next_morning(play, not_before, starts):
    assert start_of_post(play(group("eod", NIGHT, post=task(not_before=not_before)))) == instant(starts)


def test_a_later_trigger_goes_by_the_first_of_its_date(play):
    run = play(group("eod", {"trigger_times": "06:00, 22:00"}, post=task(not_before="01:00")))
    assert start_of_post(run) == instant("22:00")


def test_a_day_that_starts_at_noon_is_not_shifted_twice(play):
    run = play(group("eod", NIGHT, post=task(not_before="01:00")), day_starts="12:00")
    assert start_of_post(run) == instant("2027-01-05 01:00")


@pytest.mark.parametrize("opener", ["eod", "mid"])
def test_a_group_with_no_schedule_goes_by_the_trigger_that_opened_it(play, opener):
    run = play(
        group("eod", NIGHT, a=task()),
        group("mid", {"dependency": "S:eod"}, b=task()),
        group("last", {"dependency": f"S:{opener}"}, post=task(not_before="01:00")),
    )
    assert start_of_post(run) == instant("2027-01-05 01:00")


@pytest.mark.parametrize("schedule", [NIGHT | {"day_of_week": "0000100"}, {"cron": "0 22 15 * *"}])
def test_a_run_forced_on_a_date_with_no_trigger_goes_by_the_usual_one(play, schedule):
    run = play(group("eod", schedule, post=task(not_before="01:00"))).force("eod")
    assert start_of_post(run, "08:00") == instant("2027-01-05 01:00")


def test_with_no_schedule_behind_it_the_time_is_that_of_the_run_date(play):
    run = play(group("eod", post=task(not_before="01:00")), at="22:00").force("eod")
    assert run.launched() == ["post"]


def test_a_restart_keeps_the_next_morning(play):
    run = play(group("eod", NIGHT, post=task(not_before="01:00")), stored=True)
    run.until("23:00")
    run.restart("2027-01-05 00:30")
    assert start_of_post(run, "2027-01-05 00:30") == instant("2027-01-05 01:00")


def test_the_12_hours_are_by_the_wall_clock_when_the_clocks_change(play):
    # 01:00 to 13:00 in New York takes 13 hours on this day.
    fields = {"trigger_times": "13:00", "timezone": "America/New_York"}
    run = play(group("eod", fields, post=task(not_before="01:00")), at="2027-11-07 12:00")
    assert start_of_post(run, "2027-11-07 18:00") == instant("2027-11-07 18:00")
