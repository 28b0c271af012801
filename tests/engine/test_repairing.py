from datetime import date

import pytest

from easytask_tui.definitions.states import State
from easytask_tui.engine.model.events import Verb
from tests.support.play import after, group, instant, single, task

MARK, RERUN, NOTE = Verb.MODIFY_TASK_STATUS, Verb.RERUN_TASK, Verb.NOTE
DISABLE, ENABLE, HOLD, RELEASE = Verb.DISABLE_TASK, Verb.ENABLE_TASK, Verb.HOLD, Verb.RELEASE
CHAIN = group("job", {"trigger_times": "09:00"}, a=task(), b=after("S:a"), c=after("S:b"), other=task())
MONDAY = date(2027, 1, 4)


def failed_at_b(play, *others, **options):
    run = play(CHAIN, *others, **options)
    run.until("09:00")
    run.exits("a")
    run.exits("other")
    run.exits("b", code=1)
    run.launched()
    return run


def test_marking_a_failure_as_success_releases_its_dependent(play):
    run = failed_at_b(play)
    run.send(MARK, "b", status=State.SUCCESS)
    assert run.launched() == ["c"]


def test_what_has_run_does_not_run_again_after_a_mark(play):
    run = play(CHAIN).force()
    run.finish_all()
    run.launched()
    run.send(MARK, "a", status=State.FAILED)
    assert (run.state("job"), run.state("b")) == (State.FAILED, State.SUCCESS)
    run.send(MARK, "a", status=State.ACTIVE)
    run.finish_all()
    assert (run.launched(), run.state("job")) == (["a"], State.SUCCESS)


def test_a_mark_takes_back_the_go_ahead_of_a_dependent_that_has_not_started(play):
    run = play(CHAIN).force()
    run.send(HOLD, "b")
    run.exits("a")
    run.send(MARK, "a", status=State.FAILED)
    run.send(RELEASE, "b")
    assert (run.state("b"), "b" in run.launched()) == (State.BLOCKED, False)


def test_marking_a_group_as_success_releases_the_groups_after_it(play):
    run = failed_at_b(play, group("next", {"dependency": "S:job"}, step=task()))
    run.send(MARK, "job", status=State.SUCCESS)
    assert (run.launched(), run.state("c")) == (["step"], State.SUCCESS)


@pytest.mark.parametrize(("verb", "options"), [(MARK, {"status": State.SUCCESS}), (RERUN, {})])
def test_a_repair_needs_a_run_and_is_refused_while_it_runs(play, verb, options):
    run = play(CHAIN)
    assert "no run" in run.refusal(verb, "a", **options)
    assert "still running" in run.force().refusal(verb, "a", **options)


def test_rerun_clears_everything_downstream_and_runs_it_in_order(play):
    run = play(CHAIN).force()
    run.finish_all()
    run.launched()
    run.send(RERUN, "a")
    assert (run.launched(), run.state("c")) == (["a"], State.ACTIVE)
    run.finish_all()
    assert run.launched() == ["b", "c"]


def test_rerun_is_refused_while_anything_downstream_runs(play):
    run = play(CHAIN).force()
    run.exits("a")
    assert "job/b" in run.refusal(RERUN, "a")


def test_rerunning_a_group_takes_only_its_bad_members(play):
    run = failed_at_b(play)
    run.send(RERUN, "job")
    run.finish_all()
    assert (run.launched(), run.state("job")) == (["b", "c"], State.SUCCESS)
    assert "no member" in run.refusal(RERUN, "job")


def test_an_earlier_run_is_mended_by_its_date_and_its_dependents_follow(play):
    billing = group("billing", {"trigger_times": "10:00", "dependency": "S:job"}, invoice=task())
    run = failed_at_b(play, billing, stored=True)
    for day in range(5, 12):
        run.until(f"2027-01-{day:02} 10:00")
        run.finish_all()
    run.restart()
    before = len(run.launches)
    run.send(RERUN, "b", run_date=MONDAY)
    run.finish_all()
    assert [(each.task.name, each.run_date) for each in run.launches[before:]] == [
        (name, MONDAY) for name in ("b", "c", "invoice")
    ]
    assert run.row("job").run_date == date(2027, 1, 11)


def test_yesterdays_good_run_must_be_named(play):
    run = play(single("x")).force("x")
    run.exits("x")
    run.until("2027-01-05 08:00")
    assert "20270104" in run.refusal(RERUN, "x")


def test_a_rerun_obeys_a_freeze_that_came_after_the_forcing(play):
    run = play(CHAIN).force()
    run.finish_all()
    run.send(Verb.FREEZE_TASK, "job")
    run.send(RERUN, "c")
    assert run.state("c") is State.FREEZE


def test_disabled_for_a_fortnight_nothing_is_made_up_for(play):
    run = play(single("x", trigger_times="09:00", day_of_week="0000001"), stored=True, at="2027-01-05 08:00")
    run.send(DISABLE, "x")
    run.restart(at="2027-01-20 08:00")
    assert run.state("x") is State.PASSIVE
    run.send(ENABLE, "x")
    run.restart()
    run.until("2027-01-24 08:59")
    assert (run.runs("x"), run.row("x").next_at) == ([], instant("2027-01-24 09:00"))


def test_disabling_outlasts_a_refresh_until_the_files_active_changes(play):
    run = play(single("x"))
    run.send(DISABLE, "x")
    run.load(single("x", cmd="edited"))
    assert run.state("x") is State.PASSIVE
    run.load(single("x", active=False))
    run.load(single("x", active=True))
    assert run.state("x") is State.IDLE


def test_enabling_outranks_an_inactive_definition(play):
    run = play(single("x", active=False, trigger_times="09:00"))
    run.send(ENABLE, "x")
    run.until("09:00")
    assert run.launched() == ["x"]


def test_a_disabled_member_is_skipped_and_a_disabled_group_finishes_its_run(play):
    run = play(CHAIN).force()
    run.send(DISABLE, "c")
    run.send(DISABLE, "job")
    run.finish_all()
    run.until("10:00")
    assert (run.launched(), run.state("c")) == (["a", "other", "b"], State.SKIPPED)


@pytest.mark.parametrize("scope", [{"target": "x"}, {"host": "DB1"}, {"host": "localhost"}, {"all": True}])
def test_held_work_stays_active_across_a_restart_and_starts_on_release(play, scope):
    run = play(single("x", trigger_times="09:00", run_on_host="db1"), stored=True, local_hosts=["db1"])
    run.send(HOLD, **scope)
    run.until("09:00")
    run.restart(at="12:00")
    assert (run.state("x"), run.launched()) == (State.ACTIVE, [])
    run.send(RELEASE, **scope)
    assert run.launched() == ["x"]


def test_a_hold_ends_at_its_time_and_leaves_other_hosts_alone(play):
    run = play(group(here=task(), there=task(run_on_host="db1")))
    run.send(HOLD, host="db1", until=instant("10:00"))
    assert "waits for a release" in run.send(Verb.FORCE_RUN_TASK, "job").reason
    run.until("09:59")
    assert run.launched() == ["here"]
    run.until("10:00")
    assert run.launched() == ["there"]


def test_releasing_everything_leaves_a_hold_that_had_its_own_reason(play):
    run = play(single("x"))
    run.send(HOLD, "x")
    run.send(HOLD, all=True)
    assert "still held" in run.force("x").send(RELEASE, all=True).reason
    assert run.launched() == []


def test_a_note_shows_with_its_author_until_the_next_run(play):
    run = failed_at_b(play, stored=True)
    run.send(NOTE, "b", note="vendor is on it")
    run.restart()
    assert run.row("b").marks == ("note by dana: vendor is on it",)
    assert run.force().row("b").marks == ()
