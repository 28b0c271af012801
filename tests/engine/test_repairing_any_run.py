from datetime import date

import pytest

from easytask_tui.definitions.states import State
from easytask_tui.engine.model.events import Verb
from tests.engine.scenarios import HOURLY, MON, TUE, needing, ran, results, run_at, settled, work
from tests.support.play import after, group, single, task

S, F = State.SUCCESS, State.FAILED


@pytest.fixture(
    params=[single("load", **HOURLY), group("feed", HOURLY, load=task())], ids=["single", "group"]
)
def job(request):
    return request.param


def test_a_rerun_waits_its_turn_behind_a_running_run(start, job):
    run = settled(start(job), "02:10", failing=["load 01:00"], slow=["load 02:00"])
    run.send(Verb.RERUN_TASK, "load", at="01:00")
    assert (ran(run), run.state("load")) == ([], State.RUNNING)
    assert ran(work(run)) == ["load 01:00"]
    assert results(run, job["name"]) == [S, S]


def test_several_reruns_take_turns_oldest_first(start, job):
    run = settled(start(job), "04:10", failing=["load"], slow=["load 04:00"])
    for time in ("03:00", "01:00", "02:00"):
        run.send(Verb.RERUN_TASK, "load", at=time)
    assert ran(work(run)) == ["load 01:00", "load 02:00", "load 03:00"]


def test_a_rerun_asked_for_twice_while_it_waits_runs_once(start, job):
    run = settled(start(job), "02:10", failing=["load 01:00"], slow=["load 02:00"])
    run.send(Verb.RERUN_TASK, "load", at="01:00")
    run.ask(Verb.RERUN_TASK, "load", at="01:00")
    assert ran(work(run)) == ["load 01:00"]


def test_a_waiting_rerun_is_not_replaced_by_a_trigger(start, job):
    run = settled(start(job), "02:10", failing=["load 01:00"], slow=["load 02:00"])
    run.send(Verb.RERUN_TASK, "load", at="01:00")
    run.until("04:10")
    assert "load 01:00" in ran(work(run))


def test_a_trigger_is_not_lost_to_a_rerun_that_is_running(start, job):
    run = settled(start(job), "02:50", failing=["load 01:00"])
    run.send(Verb.RERUN_TASK, "load", at="01:00")
    run.until("03:10")
    assert ran(work(run)) == ["load 01:00", "load 03:00"]


def test_a_waiting_rerun_can_be_cancelled(start, job):
    run = settled(start(job), "02:10", failing=["load 01:00"], slow=["load 02:00"])
    run.send(Verb.RERUN_TASK, "load", at="01:00")
    run.send(Verb.TERMINATE_TASK, job["name"], at="01:00")
    assert run.stopping == set() and ran(work(run)) == []


@pytest.mark.parametrize("verb", [Verb.RERUN_TASK, Verb.FORCE_RUN_TASK])
def test_an_overlapped_trigger_is_run_afterwards_with_its_own_time(start, job, verb):
    run = start(job)
    run.until("02:10")
    settled(run, "03:10").send(verb, job["name"], at="02:00")
    assert ran(work(run)) == ["load 02:00"]
    assert run.why(job["name"], at="02:00").steps[0].state is S


@pytest.mark.parametrize("time", ["01:00", "02:00", "03:00"])
def test_any_of_several_missed_triggers_is_run_afterwards_with_its_own_time(start, job, time):
    run = start(job)
    run.restart("03:30")
    settled(run, "04:10").send(Verb.RERUN_TASK, job["name"], at=time)
    assert ran(work(run)) == [f"load {time}"]


def test_a_missed_trigger_is_named_by_the_id_of_its_record(start, job):
    run = start(job)
    run.restart("01:30")
    (record,) = run.runs(job["name"])
    run.send(Verb.RERUN_TASK, job["name"], run_id=record.id)
    run.ask(Verb.RERUN_TASK, job["name"], run_id=record.id)
    assert ran(work(run)) == ["load 01:00"]


def test_a_missed_trigger_that_is_run_afterwards_keeps_its_dependency(start):
    up = group("up", {"trigger_times": "01:00"}, load=task())
    run = settled(
        start(up, needing("up/load", "scheduled", "down", "report", "02:00")), "01:10", failing=["load"]
    )
    run.restart("02:30")
    run.send(Verb.RERUN_TASK, "down", at="02:00")
    assert (ran(run), run.state("down")) == ([], State.BLOCKED)


def test_a_trigger_to_come_cannot_be_rerun(start, job):
    settled(start(job), "01:10").refusal(Verb.RERUN_TASK, job["name"], at="05:00")


def test_a_backfill_of_today_covers_the_past_triggers_that_have_no_run(start, job):
    run = work(start(job), "02:10", failing=["load 02:00"])
    run.restart("04:30")
    settled(run, "05:10").send(Verb.BACKFILL, job["name"], first=MON, last=MON)
    assert ran(work(run)) == ["load 00:00", "load 03:00", "load 04:00"]
    run.refusal(Verb.BACKFILL, job["name"], first=MON, last=MON)
    assert ran(work(run, "06:10")) == ["load 06:00"]


def test_a_backfill_of_today_goes_behind_a_running_run_and_covers_what_that_overlapped(start, job):
    run = start(job, at="2027-01-03 23:30")
    run.until("01:10")
    run.send(Verb.BACKFILL, job["name"], first=MON, last=MON)
    assert ran(work(run)) == ["load 00:00", "load 01:00"]


def test_a_backfill_cannot_reach_tomorrow(start, job):
    start(job).refusal(Verb.BACKFILL, job["name"], first=MON, last=TUE)


def test_a_backfill_up_to_today_runs_past_dates_whole(start):
    run = settled(start(single("load", trigger_times="03:00")), "2027-01-05 04:00")
    run.send(Verb.BACKFILL, "load", first=date(2027, 1, 3), last=TUE)
    assert ran(work(run)) == ["load Sun 03:00", "load 03:00"]


def test_a_rerun_of_an_earlier_run_opens_its_follower_with_that_time(start):
    up = group("up", HOURLY, load=task())
    run = settled(
        start(up, needing("up/load", "follower", "down", "report")), "03:10", failing=["load 01:00"]
    )
    run.send(Verb.RERUN_TASK, "up", at="01:00")
    assert ran(work(run)) == ["load 01:00", "report 01:00"]


def test_a_rerun_of_an_earlier_run_resumes_only_what_that_run_blocked(start):
    down = needing("up/load", "scheduled", "down", "report", {"cron": "30 * * * *"})
    run = settled(start(group("up", HOURLY, load=task()), down, at="00:45"), "03:40", failing=["load"])
    run.send(Verb.RERUN_TASK, "up", at="02:00")
    assert ran(work(run)) == ["load 02:00", "report 02:30"]


def test_a_queued_run_takes_its_turn_when_the_one_before_it_goes_back_to_wait(start):
    up = group("up", {"trigger_times": "01:00"}, load=task())
    down = group("down", {"trigger_times": "02:00", "dependency": "S:up"}, report=task())
    run = settled(start(up, down), "2027-01-05 01:30")
    run.send(Verb.HOLD, "down")
    run.until("2027-01-05 02:10")
    run.send(Verb.BACKFILL, "down", first=MON, last=MON)
    run.send(Verb.RERUN_TASK, "load")
    run.send(Verb.RELEASE, "down")
    assert ran(run) == ["load Tue 01:00", "report 02:00"]
    assert ran(work(run)) == ["report Tue 02:00"]


def test_a_rerun_says_that_its_run_keeps_its_old_members(start):
    at_one = {"trigger_times": "01:00"}
    run = settled(start(group("feed", at_one, load=task())), "01:10", failing=["load"])
    run.load(group("feed", at_one, prepare=task(), load=after("S:prepare")))
    previewed = run.preview(Verb.RERUN_TASK, "load").answers[0]
    answer = run.send(Verb.RERUN_TASK, "load")
    assert "keeps" in answer.reason and "prepare" in answer.reason and previewed.reason == answer.reason
    assert ran(work(run)) == ["load 01:00"]
    assert run_at(run, "feed", "01:00").state is S


def test_a_rerun_says_nothing_of_members_when_only_a_command_has_changed(start):
    run = settled(start(group("feed", HOURLY, load=task())), "01:10", failing=["load"])
    run.load(group("feed", HOURLY, load=task(cmd="fixed")))
    assert "keeps" not in run.send(Verb.RERUN_TASK, "load").reason
    assert run.live["feed/load"].task.cmd == "fixed"
