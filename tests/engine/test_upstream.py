import random
from datetime import date

import pytest

from easytask_tui.definitions.states import State
from easytask_tui.engine.model.events import Verb
from easytask_tui.engine.rules import by_time, upstreams
from tests.support.chaos import disturb
from tests.support.play import group, instant, task
from tests.support.seeds import seeded


def etl(name="etl", **schedule):
    return group(name, schedule, **{f"{name}-step": task()})


def billing(dependency="(S:etl)", **schedule):
    return group("billing", {"dependency": dependency, **schedule}, invoice=task())


def test_a_triggered_run_waits_for_its_upstream(play):
    run = play(etl(trigger_times="09:00"), billing(trigger_times="09:10"))
    run.until("09:30")
    assert (run.state("billing"), run.row("billing").reason) == (State.ACTIVE, "waits for etl")
    run.exits("etl-step")
    assert run.launched() == ["etl-step", "invoice"]


def test_triggers_at_one_instant_are_paired_whatever_the_order_of_the_files(play):
    run = play(billing(every="1h"), etl(every="1h"))
    for hour in ("09:00", "10:00"):
        run.until(hour)
        assert run.launched() == ["etl-step"]
        run.finish_all()
        assert run.launched() == ["invoice"]


def test_yesterdays_success_never_releases_todays_run(play):
    run = play(etl(trigger_times="23:00"), billing(trigger_times="06:00"))
    run.until("23:00")
    run.exits("etl-step")
    run.until("2027-01-05 22:00")
    assert (run.state("billing"), run.launched()) == (State.ACTIVE, ["etl-step"])
    run.until("2027-01-05 23:00")
    run.exits("etl-step")
    assert run.live["billing/invoice"].run_date == date(2027, 1, 5)


def test_an_upstream_with_no_trigger_that_day_counts_as_skipped(play):
    run = play(etl(trigger_times="09:00", day_of_week="0000001"), billing(trigger_times="10:00"))
    run.until("10:00")
    assert [run.state("billing"), run.state("invoice")] == [State.SKIPPED] * 2


def test_a_blocked_run_resumes_when_its_upstream_is_mended(play):
    run = play(etl(trigger_times="09:00"), billing(trigger_times="09:10"), stored=True)
    run.until("09:30")
    run.exits("etl-step", code=1)
    assert [run.state("billing"), run.state("invoice")] == [State.BLOCKED] * 2
    run.restart()
    run.force("etl-step")
    assert [run.state("billing"), run.state("invoice")] == [State.ACTIVE] * 2
    run.exits("etl-step")
    assert run.state("invoice") is State.RUNNING


def test_a_forced_run_replaces_the_paired_trigger(play):
    run = play(etl(trigger_times="09:00"), billing(trigger_times="10:00"))
    run.until("09:00")
    run.exits("etl-step")
    run.force("etl").until("10:00")
    assert run.state("billing") is State.ACTIVE
    run.exits("etl-step", code=1)
    assert run.state("billing") is State.BLOCKED


def test_a_run_forced_before_the_trigger_or_for_another_date_does_not(play):
    run = play(etl(trigger_times="09:00"), billing(trigger_times="08:30")).force("etl")
    run.exits("etl-step")
    run.until("08:40")
    run.force("etl", run_date=date(2027, 1, 1)).exits("etl-step")
    assert run.state("billing") is State.ACTIVE


def test_a_repair_releases_every_run_that_was_blocked(play):
    run = play(etl(trigger_times="08:30"), billing(every="1h"))
    run.until("08:30")
    run.exits("etl-step", code=1)
    run.until("11:30")
    run.force("etl").finish_all()
    assert [each.state for each in run.runs("billing")] == [State.SUCCESS] * 3


def test_a_run_that_waits_for_a_slot_goes_back_when_its_input_is_redone(play):
    run = play(etl(trigger_times="09:00"), billing(trigger_times="10:00"), etl("hog"), max_parallel=1)
    run.until("09:00")
    run.exits("etl-step")
    run.force("hog").until("10:00")
    run.force("etl-step").exits("hog-step")
    run.exits("etl-step", code=1)
    assert (run.state("billing"), "invoice" in run.launched()) == (State.BLOCKED, False)


def test_a_second_run_waits_behind_one_whose_upstream_is_at_work_and_a_third_replaces_it(play):
    run = play(etl(every="1h"), billing(every="1h"))
    run.until("11:30")
    run.finish_all()
    ran = [launch.scheduled.hour for launch in run.launches if launch.task.name == "invoice"]
    assert (ran, run.runs("billing")[1].state) == ([9, 11], State.SKIPPED)


def test_an_unscheduled_upstream_is_waited_for_until_the_day_ends(play):
    run = play(etl(), billing(trigger_times="09:00"))
    run.until("23:59")
    assert run.state("billing") is State.ACTIVE
    run.until("2027-01-05 09:00")
    assert run.runs("billing")[0].state is State.SKIPPED
    run.force("etl").exits("etl-step")
    assert run.live["billing/invoice"].run_date == date(2027, 1, 5)


def test_a_run_overtaken_while_frozen_releases_nothing(play):
    run = play(etl(trigger_times="09:00, 11:00"), billing("not (F:etl)", trigger_times="10:00"))
    run.send(Verb.FREEZE_TASK, "etl")
    run.until("12:00")
    assert (run.launched(), run.state("billing")) == ([], State.BLOCKED)


def test_an_unscheduled_group_inherits_the_date_and_time_of_the_run_that_opens_it(play):
    run = play(etl(trigger_times="23:50"), billing())
    run.until("2027-01-05 00:20")
    run.exits("etl-step")
    launch = run.live["billing/invoice"]
    assert (launch.run_date, launch.scheduled.timestamp()) == (date(2027, 1, 4), instant("23:50"))


def test_no_upstream_run_opens_two(play):
    run = play(etl(), billing(), stored=True).force("etl")
    run.finish_all()
    run.restart()
    run.force("etl-step").finish_all()
    assert run.launched().count("invoice") == 1


def test_or_opens_one_run_for_each_success_and_none_for_a_failure(play):
    run = play(etl("a"), etl("b"), etl("c"), billing("S:a or S:b or S:c")).force("a").force("b").force("c")
    run.exits("a-step")
    run.exits("b-step")
    run.exits("c-step", code=1)
    run.finish_all()
    assert run.launched().count("invoice") == 2


def test_and_opens_one_run_when_both_have_succeeded_for_one_date(play):
    run = play(etl("a"), etl("b"), billing("S:a and S:b")).force("a")
    run.finish_all()
    run.until("2027-01-05 08:00")
    run.force("b").finish_all()
    assert "invoice" not in run.launched()
    run.force("a").finish_all()
    assert run.launched() == ["a-step", "invoice"]


@pytest.mark.parametrize(
    ("days", "run_dates"),
    [
        ({"day_of_week": "0100100"}, [date(2027, 1, 5), date(2027, 1, 8)]),
        ({"ordinal_day": "first wednesday of every month"}, [date(2027, 1, 6)]),
    ],
)
def test_a_group_with_no_trigger_follows_its_upstream_only_on_its_own_days(play, days, run_dates):
    run = play(etl(trigger_times="09:00"), billing(**days))
    for day in range(4, 11):
        run.until(f"2027-01-{day:02} 09:00")
        run.finish_all()
    assert [each.run_date for each in run.runs("billing")] == run_dates


def test_a_run_skipped_for_want_of_an_upstream_run_says_so(play):
    run = play(etl(trigger_times="09:00", day_of_week="0000100"), billing(trigger_times="10:00"))
    run.until("10:00")
    assert run.row("billing").reason == "not needed: etl was not due"


def chain(length, **schedule):
    """Groups with no schedule between two that have one."""
    between = (etl(f"g{number}", dependency=f"S:g{number - 1}") for number in range(1, length))
    return etl("g0", **schedule), *between, billing(f"S:g{length - 1}", **schedule)


def test_a_run_at_the_end_of_a_long_chain_does_not_read_the_whole_chain_at_each_step(play, monkeypatch):
    reads, last_due = [], by_time.last_due
    monkeypatch.setattr(by_time, "last_due", lambda *given: reads.append(1) or last_due(*given))
    run = play(*chain(60, trigger_times="09:00"))
    run.until("09:00")
    for number in range(59):
        assert run.runs("billing")[0].links["g59"].via == f"g{number}"
        run.exits(f"g{number}-step")
    run.finish_all()
    assert run.state("billing") is State.SUCCESS
    assert len(reads) < 10 * 60


@seeded(6, found=[53, 199])
def test_following_a_chain_step_by_step_gives_what_reading_all_of_it_gives(play, monkeypatch, seed):
    def outcome():
        run, rng, seen = play(*chain(5, every="2h")), random.Random(seed), []
        for _ in range(100):
            disturb(run, rng, may_refresh=False)
            seen.append((dict(run.rows), [(each.state, each.cause) for each in run.runs("billing")]))
        return seen

    step_by_step = outcome()
    monkeypatch.setattr(upstreams, "along_the_chain", lambda *_: None)
    assert step_by_step == outcome()
