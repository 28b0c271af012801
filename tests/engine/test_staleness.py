from itertools import pairwise

import pytest

from easytask_tui.definitions.states import State
from easytask_tui.engine.model.events import Verb
from tests.engine.scenarios import HOURLY, MON, WAYS, is_green, needing, ran, run_at, settled, stale, work
from tests.support.play import after, group, task

S = State.SUCCESS
UP = group("up", {"trigger_times": "02:00"}, load=task())
REPLACEMENTS = {
    "rerun": (Verb.RERUN_TASK, "load", {}),
    "force of the member": (Verb.FORCE_RUN_TASK, "load", {}),
    "force of the group": (Verb.FORCE_RUN_TASK, "up", {}),
    "mark as failed": (Verb.MODIFY_TASK_STATUS, "load", {"status": State.FAILED}),
    "mark as skipped": (Verb.MODIFY_TASK_STATUS, "load", {"status": State.SKIPPED}),
    "mark to run again": (Verb.MODIFY_TASK_STATUS, "load", {"status": State.ACTIVE}),
}


def names_in(*documents):
    members = {f"{each['name']}/{member['name']}" for each in documents for member in each["tasks"]}
    return members | {each["name"] for each in documents}


@pytest.fixture
def down(way):
    return needing("up/load", way, "down", "report")


@pytest.fixture
def done(start, down):
    run = settled(start(UP, down), "07:00")
    assert is_green(run)
    return run


@pytest.fixture(params=pairwise([*WAYS, "sensor", "follower", "follower"]), ids=" then ".join)
def chain(request):
    first, second = request.param
    return needing("up/load", first, "mid", "clean", "04:00"), needing("mid/clean", second, "down", "report")


# What makes work stale


@pytest.mark.parametrize("how", REPLACEMENTS)
def test_replacing_a_success_makes_what_ran_on_it_stale_as_the_preview_says(done, down, how):
    verb, target, options = REPLACEMENTS[how]
    previewed = set(done.preview(verb, target, **options).ran_on_the_old_result)
    done.send(verb, target, **options)
    assert stale(done) == names_in(down) and done.state("down") is S
    reruns = "report" in work(done).launched()  # a new upstream run opens its followers, as it always has
    assert reruns == (how == "force of the group" and "trigger_times" not in down)
    assert previewed == stale(done) == (set() if reruns else names_in(down))


@pytest.mark.parametrize("code", [0, 1])
def test_it_stays_stale_however_the_rerun_ends_and_nothing_reruns_unasked(done, down, code):
    done.send(Verb.RERUN_TASK, "load")
    done.exits("load", code=code)
    assert (ran(work(done, "12:00")), stale(done)) == (["load 02:00"], names_in(down))


def test_a_backfill_makes_that_dates_dependents_stale_and_not_todays(done):
    settled(done, "2027-01-05 07:00").send(Verb.BACKFILL, "up", first=MON, last=MON)
    assert ran(work(done)) == ["load 02:00"]
    assert done.why("report", run_date=MON).steps[0].stale and not stale(done)


def test_it_reaches_however_far_down_and_why_names_the_cause(start, chain):
    run = settled(start(UP, *chain), "07:00")
    assert set(run.preview(Verb.RERUN_TASK, "load").ran_on_the_old_result) == names_in(*chain)
    run.send(Verb.RERUN_TASK, "load")
    assert stale(work(run)) == names_in(*chain)
    why = run.why("report")
    assert why.steps[0].stale and any("up" in step.reason for step in why.steps)


def test_the_remedy_that_why_offers_clears_it(start, chain):
    run = settled(start(UP, *chain), "07:00")
    run.send(Verb.RERUN_TASK, "load")
    for _ in range(4):
        if stale(work(run)):
            remedy = [step.remedy for step in run.why("report").steps if step.remedy][-1]
            run.send(remedy.verb, remedy.target, **remedy.options)
    assert is_green(work(run))


def test_a_stale_row_is_still_stale_the_next_day(done, down):
    done.send(Verb.RERUN_TASK, "load")
    assert stale(work(done, "2027-01-05 01:00")) == names_in(down)


def test_a_forced_member_makes_those_after_it_stale_and_no_others(start):
    job = group("job", {"trigger_times": "02:00"}, a=task(), b=after("S:a"), c=after("S:b"), other=task())
    run = settled(start(job), "03:00").force("a")
    assert (ran(work(run)), stale(run)) == (["a 02:00"], {"job", "job/b", "job/c"})
    run.send(Verb.RERUN_TASK, "job")
    assert ran(work(run)) == ["b 02:00", "c 02:00"] and is_green(run)


def test_a_sensor_goes_stale_only_for_the_task_that_it_names(start):
    up = group("up", {"trigger_times": "02:00"}, load=task(), other=task())
    run = settled(start(up, needing("up/load", "sensor", "down", "report")), "07:00")
    run.send(Verb.RERUN_TASK, "other")
    assert is_green(work(run))


def test_a_member_beside_a_stale_sensor_is_not_stale(start):
    down = group("down", {"trigger_times": "06:00"}, wait={"wait_for": "S:up/load"}, other=task())
    run = settled(start(UP, down), "07:00")
    run.send(Verb.RERUN_TASK, "load", downstream=True)
    assert "down/other" not in stale(run)
    assert ran(work(run)) == ["load 02:00"] and is_green(run)


def test_work_that_is_running_on_the_old_result_ends_stale(start, down):
    run = settled(start(UP, down), "07:00", slow=["report"])
    run.send(Verb.RERUN_TASK, "load")
    assert stale(work(run)) == names_in(down)


def test_only_the_runs_that_used_that_result_go_stale(start, way):
    down = needing("up/load", way, "down", "report", {"cron": "0 * * * *"})
    run = settled(start(group("up", HOURLY, load=task()), down), "03:10")
    run.send(Verb.RERUN_TASK, "load", at="02:00")
    work(run)
    assert [run.why("down", at=f"0{hour}:00").steps[0].stale for hour in (1, 2, 3)] == [False, True, False]
    assert not stale(run)


def test_a_run_that_looked_back_days_for_it_goes_stale(start, scheduled_way):
    weekly = group("up", {"trigger_times": "02:00", "day_of_week": "1000000"}, load=task())
    down = needing("up/load", scheduled_way, "down", "report", lookback="7d")
    run = settled(start(weekly, down), "2027-01-09 07:00")
    run.send(Verb.RERUN_TASK, "load", run_date=MON)
    assert stale(settled(run)) == names_in(down)
    run.send(Verb.RERUN_TASK, "load", run_date=MON, downstream=True)
    days = ["", "Tue ", "Wed ", "Thu ", "Fri ", "Sat "]
    assert ran(work(run)) == ["load 02:00", *(f"report {day}06:00" for day in days)]


def test_a_rerun_of_a_date_long_past_reaches_what_ran_then(start, chain):
    run = settled(start(UP, *chain), "2027-01-14 07:00")
    run.send(Verb.RERUN_TASK, "load", run_date=MON)
    assert settled(run).why("report", run_date=MON).steps[0].stale and not stale(run)
    run.send(Verb.RERUN_TASK, "load", run_date=MON, downstream=True)
    assert [each.split()[0] for each in ran(work(run))] == ["load", "clean", "report"]
    assert not run.why("report", run_date=MON).steps[0].stale


# What does not


def test_a_run_for_a_new_trigger_makes_nothing_stale(start, way):
    run = work(
        start(group("up", HOURLY, load=task()), needing("up/load", way, "down", "report", "02:30")), "04:10"
    )
    assert is_green(run) and not any(each.is_stale for each in run.runs("down"))


def test_repairing_a_failure_makes_nothing_stale(start):
    up = group("up", {"trigger_times": "02:00"}, load=task(), page=after("F:load"))
    handler = group("handler", {"dependency": "F:up"}, call=task())
    run = settled(start(up, handler), "03:00", failing=["load"])
    run.force("load")
    assert not stale(run) and not stale(work(run))


def test_a_member_run_alone_makes_nothing_stale(done):
    assert is_green(work(done.force("load", alone=True)))


def test_marking_a_success_as_a_success_makes_nothing_stale(done):
    done.ask(Verb.MODIFY_TASK_STATUS, "load", status=S)
    assert is_green(done)


def test_a_run_that_was_forced_ahead_is_stale_from_when_its_need_arrives_until_its_trigger_has_run(start):
    run = settled(start(UP, needing("up/load", "scheduled", "down", "report")).force("down"), "01:59")
    assert not stale(run)
    assert stale(work(run, "03:00")) == {"down", "down/report"}
    assert is_green(work(run, "07:00")) and run.problems() == []


def test_the_operand_of_an_or_that_had_not_succeeded_makes_nothing_stale(start):
    late = group("late", {"trigger_times": "07:00"}, other=task())
    down = group("down", {"trigger_times": "06:00", "dependency": "S:up or S:late"}, report=task())
    run = settled(start(UP, late, down), "08:00")
    run.send(Verb.RERUN_TASK, "other")
    assert is_green(work(run))


# What clears it


def test_succeeding_again_on_the_new_result_clears_it(done):
    done.send(Verb.RERUN_TASK, "load")
    settled(done).send(Verb.RERUN_TASK, "down")
    assert [each.split()[0] for each in ran(work(done))] == ["report"] and is_green(done)


def test_a_rerun_of_stale_work_waits_for_the_new_result(done):
    done.send(Verb.RERUN_TASK, "load")
    done.send(Verb.RERUN_TASK, "down")
    assert ran(done) == ["load 02:00"]
    assert is_green(work(done))


def test_succeeding_again_on_a_result_that_is_itself_stale_does_not_clear_it(start, chain):
    run = settled(start(UP, *chain), "07:00")
    run.send(Verb.RERUN_TASK, "load")
    work(run).send(Verb.RERUN_TASK, "down")
    assert "down/report" in stale(work(run))


def test_clearing_one_level_leaves_the_next_stale(start, chain):
    run = settled(start(UP, *chain), "07:00")
    run.send(Verb.RERUN_TASK, "load")
    work(run).send(Verb.RERUN_TASK, "mid")
    assert stale(work(run)) == names_in(chain[1])


def test_a_run_that_starts_on_a_stale_result_is_stale(start, way, scheduled_way):
    mid, down = (
        needing("up/load", way, "mid", "clean", "04:00"),
        needing("mid/clean", scheduled_way, "down", "report"),
    )
    run = settled(start(UP, mid, down), "05:00")
    run.send(Verb.RERUN_TASK, "load")
    assert "down/report" in stale(work(run, "07:00"))


def test_the_next_days_runs_are_not_stale(done):
    done.send(Verb.RERUN_TASK, "load")
    assert is_green(work(done, "2027-01-05 07:00"))


# Rerunning downstream


def test_downstream_reruns_all_of_it_in_order_once_each(start, chain):
    run = settled(start(UP, *chain), "07:00")
    preview = run.preview(Verb.RERUN_TASK, "load", downstream=True)
    run.send(Verb.RERUN_TASK, "load", downstream=True)
    for name in ("load", "clean", "report"):
        assert run.launched() == [name]
        run.exits(name)
    assert ran(work(run, "12:00")) == [] and is_green(run)
    assert {"up/load", "mid/clean", "down/report"} <= {
        each.name for each in preview.effects if each.does == "starts"
    }
    assert preview.ran_on_the_old_result == []


@pytest.mark.parametrize("schedule", [{}, {"trigger_times": "06:00"}])
def test_downstream_runs_a_join_once_after_both_sides(start, way, schedule):
    sides = [needing("up/load", way, name, f"{name}-step", "04:00") for name in ("left", "right")]
    join = group("join", {"dependency": "S:left and S:right and S:up", **schedule}, merge=task())
    run = settled(start(UP, *sides, join), "07:00")
    run.send(Verb.RERUN_TASK, "load", downstream=True)
    assert sorted(work(run, slow=["right-step"]).launched()) == ["left-step", "load", "right-step"]
    assert work(run).launched() == ["merge"] and is_green(run)


def test_downstream_stops_at_a_failure_and_goes_on_when_that_is_repaired(start, chain):
    run = settled(start(UP, *chain), "07:00")
    run.send(Verb.RERUN_TASK, "load", downstream=True)
    assert work(run, failing=["load"]).launched() == ["load"]
    assert all(run.row(name).stale or run.state(name) is not S for name in ("clean", "report"))
    run.send(Verb.RERUN_TASK, "load")
    assert work(run).launched() == ["load", "clean", "report"] and is_green(run)


def test_downstream_of_a_group_that_is_up_to_date_reruns_only_what_is_stale(start, chain):
    run = settled(start(UP, *chain), "07:00")
    run.send(Verb.RERUN_TASK, "load")
    settled(run).send(Verb.RERUN_TASK, "up", downstream=True)
    assert work(run).launched() == ["clean", "report"] and is_green(run)


def test_downstream_passes_over_work_that_has_succeeded_again(start, chain):
    run = settled(start(UP, *chain), "07:00")
    run.send(Verb.RERUN_TASK, "load")
    work(run).send(Verb.RERUN_TASK, "mid")
    settled(run).send(Verb.RERUN_TASK, "up", downstream=True)
    assert work(run).launched() == ["report"] and is_green(run)


def test_downstream_passes_over_work_that_is_about_to(start, chain):
    run = settled(start(UP, *chain), "07:00")
    run.send(Verb.RERUN_TASK, "load")
    settled(run).send(Verb.RERUN_TASK, "mid")
    run.send(Verb.RERUN_TASK, "up", downstream=True)
    assert work(run).launched() == ["clean", "report"] and is_green(run)


def test_downstream_passes_over_a_follower_that_a_forced_run_has_opened_anew(start):
    run = settled(start(UP, needing("up/load", "follower", "down", "report")), "07:00")
    settled(run.force("up")).ask(Verb.RERUN_TASK, "up", downstream=True)
    assert work(run).launched() == [] and is_green(run)


def test_downstream_does_not_start_a_run_before_its_trigger(start, scheduled_way):
    run = settled(start(UP, needing("up/load", scheduled_way, "down", "report")), "03:00")
    run.send(Verb.RERUN_TASK, "load", downstream=True)
    assert ran(work(run, "07:00")) == ["load 02:00", "report 06:00"] and is_green(run)


def test_downstream_repeats_work_that_is_running_on_the_old_result(start, down):
    run = settled(start(UP, down), "07:00", slow=["report"])
    run.send(Verb.RERUN_TASK, "load", downstream=True)
    assert work(run).launched() == ["load", "report"] and is_green(run)


def test_downstream_of_an_earlier_run_waits_behind_the_dependents_running_run(start, way):
    down = needing("up/load", way, "down", "report", HOURLY)
    run = settled(start(group("up", HOURLY, load=task()), down), "02:10", slow=["report 02:00"])
    run.send(Verb.RERUN_TASK, "load", at="01:00", downstream=True)
    assert ran(work(run, slow=["report 02:00"])) == ["load 01:00"]
    assert ran(work(run)) == ["report 01:00"]
    assert is_green(run) and not run_at(run, "down", "01:00").is_stale


def test_downstream_does_not_run_a_disabled_group(done):
    done.send(Verb.DISABLE_TASK, "down")
    done.send(Verb.RERUN_TASK, "load", downstream=True)
    assert work(done).launched() == ["load"]


def test_downstream_keeps_to_a_hold(done):
    done.send(Verb.HOLD, "down")
    done.send(Verb.RERUN_TASK, "load", downstream=True)
    assert work(done).launched() == ["load"]
    done.send(Verb.RELEASE, "down")
    assert work(done).launched() == ["report"] and is_green(done)


@pytest.mark.parametrize("event", [(Verb.FORCE_RUN_TASK, "down"), (Verb.RERUN_TASK, "report")])
def test_what_has_run_again_on_the_new_result_goes_stale_with_the_next(done, event):
    done.send(Verb.RERUN_TASK, "load")
    work(done).send(*event)
    assert is_green(work(done))
    done.send(Verb.RERUN_TASK, "load")
    assert "down/report" in stale(work(done))


def test_a_run_that_started_on_a_marked_success_is_stale_once_that_is_rerun(start, down):
    run = work(start(UP, down), "07:00", failing=["load"])
    run.send(Verb.MODIFY_TASK_STATUS, "up", status=S)
    work(run).send(Verb.RERUN_TASK, "load")
    assert stale(work(run)) == names_in(down)


def test_a_forced_run_and_then_downstream_brings_all_up_to_date_once_each(start, chain):
    run = settled(start(UP, *chain), "07:00").force("up")
    run.ask(Verb.RERUN_TASK, "up", downstream=True)
    assert work(run).launched() == ["load", "clean", "report"] and is_green(run)


def test_a_backfill_and_then_downstream_brings_all_up_to_date_once_each(start, chain):
    run = settled(start(UP, *chain), "2027-01-05 07:00")
    run.send(Verb.BACKFILL, "up", first=MON, last=MON)
    settled(run).send(Verb.RERUN_TASK, "up", run_date=MON, downstream=True)
    assert work(run).launched() == ["clean", "report"]
    assert not run.why("report", run_date=MON).steps[0].stale


def test_a_backfill_with_downstream_leaves_nothing_stale(start, chain):
    run = settled(start(UP, *chain), "2027-01-05 07:00")
    run.send(Verb.BACKFILL, "up", first=MON, last=MON, downstream=True)
    assert work(run).launched() == ["load", "clean", "report"]
    assert not run.why("report", run_date=MON).steps[0].stale and is_green(run)
    assert not any(row.signs for row in run.rows.values())


def test_downstream_the_next_morning_reruns_last_nights_runs(start, chain):
    run = settled(start(UP, *chain), "2027-01-05 01:00")
    run.send(Verb.RERUN_TASK, "load", run_date=MON, downstream=True)
    assert work(run).launched() == ["load", "clean", "report"] and not stale(run)


def test_a_rerun_after_a_stale_sensor_leaves_that_sensors_other_dependents_stale(start):
    members = {"wait": {"wait_for": "S:up/load"}, "one": after("S:wait"), "two": after("S:wait")}
    run = settled(start(UP, group("down", {"trigger_times": "06:00"}, **members)), "07:00")
    run.send(Verb.RERUN_TASK, "load")
    settled(run).send(Verb.RERUN_TASK, "one")
    assert (work(run).launched(), stale(run)) == (["one"], {"down", "down/two"})


def test_a_change_of_definitions_does_not_hide_what_is_stale(done, down):
    done.load(UP | {"trigger_times": "02:30"}, down | {"description": "changed"})
    done.send(Verb.RERUN_TASK, "load")
    assert stale(settled(done)) == names_in(down)
    done.send(Verb.RERUN_TASK, "up", downstream=True)
    assert work(done).launched() == ["report"] and is_green(done)


def test_downstream_reruns_a_dependent_that_failed_on_the_old_result(start, down):
    run = settled(start(UP, down), "07:00", failing=["report"])
    run.send(Verb.RERUN_TASK, "load", downstream=True)
    assert work(run).launched() == ["load", "report"] and is_green(run)


def test_a_retry_after_its_input_was_replaced_is_not_green_on_the_old_one(start, way):
    down = needing("up/load", way, "down", "report", defaults={"retry_attempts": 1, "retry_delay": 600})
    run = start(UP, down)
    while "report" not in work(run, slow=["report"]).launched():
        run.until(run.engine.next_due())
    run.exits("report", code=1)
    run.send(Verb.RERUN_TASK, "load")
    work(run, "09:00", slow=["load"])
    assert run.row("report").stale or run.state("report") is not S
