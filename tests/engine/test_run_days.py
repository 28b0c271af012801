"""Which dates a job or a member is due on."""

from easytask_tui.definitions.states import State
from easytask_tui.engine.model.events import Verb
from tests.support.play import after, group, instant, single, task


def starts(run, until):
    """When each command started, with each one succeeding at once."""
    while run.now < instant(until):
        run.until(run.now + 3600)
        run.finish_all()
    return [f"{each.task.name} {each.scheduled:%m-%d %H}" for each in run.launches]


def test_a_run_calendar_gives_the_only_dates_and_other_days_are_not_missed(play):
    run = play(single("x", trigger_times="09:00", run_calendar="US_HOLIDAYS"), stored=True)
    run.restart("2027-01-17 12:00")
    assert starts(run, "2027-01-20 00:00") == ["x 01-18 09"]
    assert len(run.runs("x")) == 1


def test_cron_expressions_that_meet_fire_once(play):
    run = play(single("x", cron=["0 9,10 * * mon", "0 10 * * *"]))
    assert starts(run, "2027-01-05 12:00") == ["x 01-04 09", "x 01-04 10", "x 01-05 10"]


def test_a_member_is_not_due_on_other_days_and_keeps_its_place_in_the_order(play):
    weekly = after("S:a", day_of_week="0100000", not_before="12:00")
    last = task(depends_on="b", run_if="none_failed")
    run = play(group("job", {"trigger_times": "09:00"}, a=task(), b=weekly, c=after("S:b"), d=last))
    run.until("09:00")
    assert run.launched() == ["a"]
    run.finish_all()
    assert (run.launched(), run.state("c"), run.state("job")) == (["d"], State.SKIPPED, State.SUCCESS)
    assert run.row("b").reason == "not due: it runs only on Tue"
    assert starts(run, "2027-01-05 13:00")[2:] == [f"{name} 01-05 09" for name in "abcd"]


def test_a_members_business_days_go_by_its_groups_calendar_and_forcing_it_runs_it(play):
    first = task(ordinal_day="first business day of every month")
    run = play(group("job", {"calendar": "NYSE"}, a=first)).force()
    assert run.launched() == ["a"]  # 1 January is a holiday
    run.finish_all()
    run.until("2027-01-05 08:00")
    assert run.force().launched() == []
    run.send(Verb.FORCE_RUN_TASK, "a")
    assert run.launched() == ["a"]


def test_a_launch_has_its_dates_by_the_calendars_of_its_job(play):
    before = "${E:YYYY-MM-DD -1bd}"
    members = {
        "a": task(cmd=f"load {before} ${{E:HOME}}", env={"DAY": before}, stdout=f"{before}.log"),
        "b": task(cmd=before),
        "c": {"wait_for": {"file": f"in/{before}"}},
    }
    run = play(group("job", {"calendar": "NYSE"}, **members), at="2027-01-19 08:00").force()
    a, b, c = (each.task for each in run.launches)
    assert (a.cmd, a.env, a.stdout) == ("load 2027-01-15 ${E:HOME}", {"DAY": "2027-01-15"}, "2027-01-15.log")
    assert (b.cmd, c.wait_for.pattern) == ("2027-01-15", "in/2027-01-15")
    assert run.row("c").reason == "waits for in/2027-01-15"
