import pytest

from easytask_tui.definitions.states import State
from easytask_tui.engine.model.events import Refused, Verb
from tests.engine.scenarios import HOURLY, MON, TUE, ran, results, run_at, settled, work
from tests.support.play import after, group, single, task

S, F = State.SUCCESS, State.FAILED
SINGLE = single("load", **HOURLY)
GROUP = group("feed", HOURLY, fetch=task(), load=after("S:fetch"))
QUEUED = single("load", on_overlap="queue", **HOURLY)


@pytest.fixture(params=[SINGLE, GROUP], ids=["single task", "group"])
def job(request):
    return request.param


@pytest.fixture
def night(start, job):
    """The 03:00 run has failed, and those from 04:00 to 07:00 have succeeded."""
    return settled(start(job, at="01:30"), "07:10", failing=["load 03:00"])


@pytest.fixture(params=["time", "time and date", "run's id", "task run's id"])
def three(request, night, job):
    run = run_at(night, job["name"], "03:00")
    return {
        "time": {"at": "03:00"},
        "time and date": {"at": "03:00", "run_date": MON},
        "run's id": {"run_id": run.id},
        "task run's id": {"run_id": run.tasks["load"].id},
    }[request.param]


def test_an_earlier_run_of_the_day_is_rerun_with_its_own_time(night, job, three):
    night.send(Verb.RERUN_TASK, job["name"], **three)
    assert ran(work(night)) == ["load 03:00"]
    assert results(night, job["name"]) == [S] * 6


def test_why_explains_the_run_that_is_named_and_its_remedy_reaches_that_run(night, job, three):
    root = night.why(job["name"], **three).root
    assert (root.state, root.exit_code, root.remedy.verb) == (F, 1, Verb.RERUN_TASK)
    night.send(root.remedy.verb, root.remedy.target, **root.remedy.options)
    assert ran(work(night)) == ["load 03:00"]


def test_a_mark_and_a_note_reach_only_the_run_that_is_named(night, job):
    night.send(Verb.MODIFY_TASK_STATUS, "load", status=F, at="05:00")
    night.send(Verb.MODIFY_TASK_STATUS, "load", status=S, at="03:00")
    night.send(Verb.NOTE, job["name"], note="seen", at="04:00")
    assert (results(night, job["name"]), ran(night)) == ([S, S, S, F, S, S], [])
    noted = [each for each in night.runs(job["name"]) if each.note or each.tasks["load"].note]
    assert run_at(night, job["name"], "04:00") in noted and run_at(night, job["name"], "07:00") not in noted


def test_a_force_of_a_named_run_keeps_its_time(night):
    night.send(Verb.FORCE_RUN_TASK, "load", at="03:00")
    assert ran(work(night)) == ["load 03:00"]


def test_an_id_needs_no_target(night, job):
    night.send(Verb.RERUN_TASK, run_id=run_at(night, job["name"], "03:00").tasks["load"].id)
    assert ran(work(night)) == ["load 03:00"]


def test_a_run_of_a_day_long_past_is_named_by_id_or_by_date_and_time(start, job):
    twice = {key: value for key, value in job.items() if key != "cron"} | {"trigger_times": "03:00, 04:00"}
    run = settled(start(twice), "2027-01-12 05:00", failing=["load 03:00", "load 04:00"])
    run.send(Verb.RERUN_TASK, "load", at="03:00", run_date=MON)
    assert ran(work(run)) == ["load 03:00"]
    run.send(Verb.RERUN_TASK, "load", run_id=run_at(run, job["name"], "04:00").id)
    assert ran(work(run)) == ["load 04:00"]
    assert run.row("load").run_date.day == 12


def test_with_no_run_named_the_answer_gives_the_time_and_the_earlier_failure(night):
    answer = night.send(Verb.RERUN_TASK, "load")
    assert "07:00" in answer.reason and "03:00" in answer.reason
    assert ran(night) == ["load 07:00"]


def test_a_group_does_not_deny_a_failure_earlier_that_day(start):
    run = settled(start(GROUP, at="02:30"), "04:10", failing=["load 03:00"])
    assert "03:00" in run.refusal(Verb.RERUN_TASK, "feed")


def test_a_repaired_run_is_no_longer_named_as_failed(night):
    night.send(Verb.RERUN_TASK, "load", at="03:00")
    assert "03:00" not in work(night).send(Verb.RERUN_TASK, "load").reason


def test_the_row_goes_back_to_the_latest_run_after_a_repair(night, job):
    shown = night.row(job["name"]).run_id
    night.send(Verb.RERUN_TASK, "load", at="03:00")
    assert work(night).row(job["name"]).run_id == shown


@pytest.mark.parametrize("verb", [Verb.RERUN_TASK, Verb.TERMINATE_TASK, Verb.NOTE, Verb.BYPASS_TASK])
def test_what_names_no_run_of_the_target_is_refused(start, verb):
    run = settled(start(GROUP, single("other", **HOURLY)), "02:10", failing=["load", "other"])
    for which in ({"at": "01:30"}, {"run_id": 99_999}, {"run_id": run.row("other").run_id}):
        run.refusal(verb, "load", note="seen", **which)
        with pytest.raises(Refused):
            run.why("load", **which)
    assert ran(run) == []


def test_the_time_of_a_trigger_after_midnight_goes_with_its_run_date(start):
    run = start(single("load", run_frequency="23:00-01:00-60"), at="22:00")
    settled(run, "2027-01-05 02:00", failing=["load"])
    run.send(Verb.RERUN_TASK, "load", at="01:00", run_date=MON)
    assert ran(run) == ["load 01:00"]


def test_the_time_is_that_of_the_jobs_own_zone(start):
    run = settled(start(single("load", timezone="Europe/Paris", **HOURLY)), "04:10", failing=["load"])
    run.send(Verb.RERUN_TASK, "load", at="03:00")
    assert run.launches[-1].scheduled.timestamp() == run_at(run, "load", "02:00").scheduled_at


def test_terminating_a_run_that_has_ended_spares_the_next(start):
    run = start(QUEUED, at="08:30")
    run.until("10:05")
    shown = run.row("load").run_id
    run.exits("load")
    assert "09:00" in run.refusal(Verb.TERMINATE_TASK, "load", run_id=shown)
    assert (ran(run), run.stopping, run.state("load")) == (["load 09:00", "load 10:00"], set(), State.RUNNING)


def test_terminating_a_queued_run_spares_the_one_that_is_running(start):
    run = start(QUEUED, at="08:30")
    run.until("10:05")
    run.send(Verb.TERMINATE_TASK, "load", at="10:00")
    assert run.stopping == set()
    assert (ran(work(run)), results(run, "load")) == (["load 09:00"], [S, State.TERMINATED])


def test_of_a_failed_run_and_a_later_skipped_one_the_event_reaches_the_one_named(start):
    run = start(single("load", trigger_times="03:00, 04:00", skip_exit_code=9))
    work(run, "03:10", failing=["load"]).until("04:00")
    run.exits("load", code=9)
    failed, skipped = settled(run, "2027-01-05 01:00").runs("load")
    for named, label in ((failed, "load 03:00"), (skipped, "load 04:00")):
        run.send(Verb.RERUN_TASK, "load", run_id=named.id)
        assert ran(work(run)) == [label]


def test_by_date_alone_why_and_an_event_mean_the_same_run(start):
    run = start(single("load", trigger_times="03:00, 04:00", skip_exit_code=9))
    work(run, "03:10", failing=["load"]).until("04:00")
    run.exits("load", code=9)
    settled(run, "2027-01-05 01:00")
    explained = run.why("load", run_date=MON).steps[0]
    run.send(Verb.RERUN_TASK, "load", run_date=MON)
    assert run.launches[-1].scheduled.timestamp() == explained.scheduled_at


def test_a_freeze_by_id_holds_only_that_run(start):
    run = start(GROUP)
    run.until("01:00")
    run.send(Verb.FREEZE_TASK, "load", run_id=run.row("feed").run_id)
    assert ran(work(run, "02:10")) == ["fetch 01:00", "fetch 02:00", "load 02:00"]
    run.refusal(Verb.FREEZE_TASK, "load", run_id=run.row("feed").run_id)


def test_unfreezing_names_an_earlier_run_whose_rerun_the_freeze_stopped(night, job):
    night.send(Verb.FREEZE_TASK, job["name"])
    night.send(Verb.RERUN_TASK, job["name"], at="03:00")
    answer = night.send(Verb.UNFREEZE_TASK, job["name"])
    assert "03:00" in answer.reason and ran(work(night)) == []
    night.send(answer.offer.verb, answer.offer.target, **answer.offer.options)
    assert ran(work(night)) == ["load 03:00"]
    night.send(Verb.FREEZE_TASK, job["name"])
    assert night.send(Verb.UNFREEZE_TASK, job["name"]).offer is None


def test_a_freeze_that_covers_no_run_says_so_and_offers_the_date_that_would(start):
    run = settled(start(single("load", trigger_times="02:00")), "17:00")
    previewed = run.preview(Verb.FREEZE_TASK, "load").answers[0]
    answer = run.send(Verb.FREEZE_TASK, "load")
    assert "no run" in answer.reason and str(TUE) in answer.reason
    assert (answer.offer.verb, answer.offer.options) == (Verb.FREEZE_TASK, {"run_date": "20270105"})
    assert previewed.offer == answer.offer
    run.send(Verb.FREEZE_TASK, "load", run_date=TUE)
    assert ran(work(run, "2027-01-05 03:00")) == []


def test_a_freeze_that_covers_a_run_offers_nothing(start):
    run = start(single("load", trigger_times="02:00"))
    assert run.send(Verb.FREEZE_TASK, "load").offer is None
