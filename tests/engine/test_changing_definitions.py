import pytest

from easytask_tui.definitions.states import State
from easytask_tui.engine.model.events import Verb
from easytask_tui.engine.model.runs import Origin
from tests.engine.scenarios import needing, ran, settled, states, work
from tests.support.play import after, group, instant, single, task

S = State.SUCCESS


def up(times, **members):
    return group("up", {"trigger_times": times}, **(members or {"load": task()}))


@pytest.mark.parametrize("times", ["02:30", "02:00, 03:00", "01:00"])
def test_a_success_still_counts_after_its_schedule_has_changed(start, scheduled_way, times):
    down = needing("up/load", scheduled_way, "down", "report")
    run = settled(start(up("02:00"), down), "04:00")
    run.load(up(times), down)
    assert ran(work(run, "06:00")) == ["report 06:00"]


def test_a_failure_still_blocks_after_its_schedule_has_changed(start):
    down = needing("up/load", "scheduled", "down", "report")
    run = settled(start(up("02:00"), down), "04:00", failing=["load"])
    run.load(up("02:30"), down)
    assert work(run, "06:00").state("report") is State.BLOCKED


def test_a_run_that_waits_for_a_trigger_follows_it_to_its_new_time(start, scheduled_way):
    down = needing("up/load", scheduled_way, "down", "report")
    run = settled(start(up("08:00"), down), "07:00")
    run.load(up("09:00"), down)
    assert ran(work(run, "09:00")) == ["load 09:00", "report 06:00"]


def hourly(minute, **fields):
    return single("load", cron=f"{minute} * * * *", catchup="all", **fields)


def accounted_for(run):
    """How many triggers up to 08:00 have a run that succeeded, or a record that they were missed."""
    old = [each for each in run.runs("load") if each.scheduled_at <= instant("08:00")]
    assert all(each.state is S or each.origin is Origin.MISSED for each in old)
    return sum(each.count for each in old)


def test_triggers_owed_under_a_hold_outlast_a_change_of_schedule(start):
    run = start(hourly(0))
    run.send(Verb.HOLD, "load")
    run.until("08:10")
    run.load(hourly(15))
    run.send(Verb.RELEASE, "load")
    assert ran(work(run, "08:20"))[-1] == "load 08:15"
    assert accounted_for(run) == 8


def test_triggers_owed_after_a_stop_outlast_a_change_of_schedule(start):
    run = start(hourly(0))
    run.now = instant("08:10")
    run.load(hourly(15))
    assert ran(work(run, "08:20"))[-1] == "load 08:15"
    assert accounted_for(run) == 8


def test_triggers_missed_during_a_stop_are_recorded_under_the_old_schedule(start):
    run = start(single("load", cron="0 * * * *"))
    run.now = instant("08:10")
    run.load(single("load", cron="15 * * * *"))
    assert (accounted_for(run), ran(work(run, "08:20"))) == (8, ["load 08:15"])


def watching(wait_for):
    return group("down", {"trigger_times": "06:00"}, wait={"wait_for": wait_for}, report=after("S:wait"))


def test_a_waiting_sensor_that_is_changed_to_a_file_sensor_looks_for_the_file(start):
    run = settled(start(up("09:00"), watching("S:up/load")), "06:10")
    run.load(up("09:00"), watching({"file": "in.csv"}))
    run.exits("wait", publishes={"file": "in.csv"})
    assert states(work(run), "wait", "report") == [S, S]


def test_a_waiting_file_sensor_that_is_changed_to_a_task_sensor_looks_at_the_task(start):
    run = settled(start(up("02:00"), watching({"file": "in.csv"})), "06:10", slow=["wait"])
    run.load(up("02:00"), watching("S:up/load"))
    assert states(work(run, slow=["wait"]), "wait", "report") == [S, S]


def test_a_waiting_sensor_that_is_changed_to_another_task_of_an_earlier_run_sees_it(start):
    both = up("02:00, 06:05", load=task(), other=task())
    run = settled(start(both, watching("R:up/load")), "06:10")
    assert run.state("wait") is not S
    run.load(both, watching("S:up/other"))
    assert states(work(run), "wait", "report") == [S, S]


@pytest.mark.parametrize("code", [0, 1])
@pytest.mark.parametrize("ends_at", ["02:30", "2027-01-05 03:00"])
def test_a_removed_group_leaves_the_grid_when_its_last_member_ends(start, code, ends_at):
    run = start(up("02:00", load=task(), last=after("S:load")), single("other"))
    run.until("02:10")
    run.load(single("other"))
    assert run.rows["up/load"].state is State.RUNNING
    run.until(ends_at)
    run.exits("up/load", code=code)
    assert list(work(run).rows) == ["other"]


def test_a_removed_group_leaves_the_grid_when_a_member_that_ran_alone_ends(start):
    run = start(up("02:00", load=task(), other=task()), single("kept")).force("load", alone=True)
    run.load(single("kept"))
    run.exits("up/load")
    assert list(run.rows) == ["kept"]


def test_a_removed_member_can_be_named_once_a_queued_run_starts_it(start):
    hourly = {"cron": "0 * * * *", "on_overlap": "queue"}
    run = start(group("job", hourly, a=task()))
    run.until("01:00")
    run.load(group("job", hourly, a=task(), old=task()))
    run.until("02:00")
    run.load(group("job", hourly, a=task()))
    run.exits("a")
    run.send(Verb.TERMINATE_TASK, "job/old")
    assert run.stopping == {"job/old"}


def test_a_removed_deadline_counts_only_for_the_latest_of_the_runs_that_have_ended(start):
    run = start(single("job", cron="0 1,2 * * *", must_finish_by="06:00"))
    for hour in ("01:00", "02:00"):
        run.until(hour)
        run.exits("job", 1)
    run.load(single("job", cron="0 1,2 * * *"))
    run.until("07:00")
    assert [bool(each.warnings) for each in run.runs("job")] == [False, True]


def test_a_new_deadline_counts_for_a_group_whose_upstream_is_already_running(start):
    up = group("up", {"trigger_times": "01:00"}, a=task())
    run = start(up, group("down", {"dependency": "S:up"}, b=task()))
    run.until("02:00")
    run.load(up, group("down", {"dependency": "S:up", "must_finish_by": "06:00"}, b=task()))
    run.until("07:00")
    assert run.problems() == [("late", "down", 1)]
