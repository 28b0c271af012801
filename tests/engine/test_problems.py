"""The one list of problems, and the alerts that come from it."""

from datetime import date

import pytest

from easytask_tui.definitions.states import State
from easytask_tui.engine.model.attempts import Ending, Unheard
from easytask_tui.engine.model.events import Verb
from easytask_tui.engine.model.problems import ProblemKind
from tests.support.play import after, group, instant, single, task

RERUN, ACK, MARK = Verb.RERUN_TASK, Verb.ACKNOWLEDGE, Verb.MODIFY_TASK_STATUS
CHAIN = group("job", {"trigger_times": "09:00"}, a=task(), b=after("S:a"), c=after("S:b"))


@pytest.fixture
def play(play):
    notifiers = {"pager": "URL", "chat": "URL"}
    return lambda *jobs, alert="pager", **options: play(*jobs, alert=alert, notifiers=notifiers, **options)


def hourly(run, *codes, first=9):
    for hour, code in enumerate(codes, first):
        run.until(f"{hour:02}:00")
        run.exits("x", code=code)
    return run


def resolved(run):
    return [each.problem.name for each in run.news if each.is_resolved]


def test_a_failure_stays_past_a_later_success_until_each_run_is_fixed(play):
    run = hourly(play(single("x", every="1h"), stored=True), 1, 1, 0)
    run.restart()
    assert (run.state("x"), run.problems()) == (State.SUCCESS, [("failed", "x", 2)])
    run.send(RERUN, "x", at="09:00")
    assert run.problems() == [("failed", "x", 2)]
    run.exits("x")
    assert (run.problems(), resolved(run)) == ([("failed", "x", 1)], [])
    run.send(MARK, "x", at="10:00", status=State.SUCCESS)
    assert (run.problems(), resolved(run)) == ([], ["x"])


def test_a_self_healing_job_is_fixed_by_its_next_success(play):
    assert hourly(play(single("x", every="1h", self_healing=True)), 1, 1, 0).problems() == []


def test_self_healing_does_not_hide_a_failure_that_blocks_another_group(play):
    up = group("up", {"every": "1h", "self_healing": True}, x=task())
    run = hourly(play(up, group("down", {"trigger_times": "09:00", "dependency": "S:up"}, y=task())), 1, 0)
    assert run.problems() == [("failed", "up/x", 1)]


def test_a_forced_run_fixes_the_trigger_whose_place_it_takes_and_no_other_forced_run(play):
    run = hourly(play(single("x", trigger_times="09:00"), single("y")), 1)
    run.force("y").exits("y", code=1)
    run.force("x").force("y").finish_all()
    assert run.problems() == [("failed", "y", 1)]


def test_after_an_acknowledgement_a_recurrence_is_a_new_problem(play):
    run = hourly(play(single("x", every="1h"), stored=True), 1)
    assert run.send(ACK, "1", note="known").target == "x"
    run.restart()
    assert (run.problems(), "no open problem 1" in run.refusal(ACK, "1")) == ([], True)
    assert list(hourly(run, 1, first=10).engine.problems) == [2]


@pytest.mark.parametrize(
    ("how", "kind"), [(Ending.REJECTED, "rejected"), (Ending.LOST, "lost"), (Ending.STOPPED, "terminated")]
)
def test_one_cause_is_one_problem_however_much_it_blocks(play, how, kind):
    run = play(CHAIN, group("next", {"trigger_times": "09:00", "dependency": "S:job"}, step=task()))
    run.until("09:00")
    run.ends("a", how)
    assert run.problems() == [(kind, "job/a", 1)]


def test_a_tolerated_failure_is_no_problem(play):
    run = play(
        single("x", ignore_failure=True), group("job", {"success_when": "S:a or S:b"}, a=task(), b=task())
    )
    run.force("x").force().exits("x", code=1)
    run.exits("a", code=1)
    run.exits("b")
    assert run.problems() == []


def test_what_a_disabled_task_blocks_is_a_problem_until_it_goes_ahead(play):
    run = play(CHAIN)
    run.send(Verb.DISABLE_TASK, "a")
    run.until("09:00")
    assert (run.problems(), len(run.incidents)) == ([("blocked", "job/b", 1)], 1)
    run.send(Verb.BYPASS_TASK, "a")
    assert run.problems() == []


def test_what_an_operator_terminated_marked_or_made_stale_is_listed_and_sends_nothing(play):
    run = play(CHAIN, group("next", {"dependency": "S:job"}, step=task()), group("g", p=task(), q=task()))
    run.force().finish_all()
    run.send(MARK, "c", status=State.FAILED)
    run.force("g").send(Verb.TERMINATE_TASK, "g")
    run.dies("p")
    run.dies("q")
    assert sorted(run.problems()) == [("failed", "job/c", 1), ("stale", "next", 1), ("terminated", "g", 1)]
    run.send(RERUN, "c", downstream=True)
    run.send(RERUN, "g")
    run.finish_all()
    assert (run.problems(), run.incidents, run.news) == ([], [], [])


def test_missed_triggers_are_fixed_once_each_has_run(play):
    run = play(single("x", every="1h"), stored=True)
    run.restart(at="11:30")
    run.until("12:00")
    run.exits("x")
    assert run.problems() == [("missed", "x", 3)]
    run.send(RERUN, "x", at="09:00")
    run.exits("x")
    assert run.problems() == [("missed", "x", 2)]
    run.send(Verb.BACKFILL, "x", first=date(2027, 1, 4), last=date(2027, 1, 4))
    run.finish_all()
    assert run.problems() == []


def test_a_later_success_closes_an_overlap_unless_it_blocks_something(play):
    down = group("down", {"trigger_times": "10:30", "dependency": "S:up"}, y=task())
    run = play(
        single("x", every="1h"), group("up", {"trigger_times": "09:00, 10:00, 11:00"}, load=task()), down
    )
    run.until("10:40")
    run.finish_all()
    run.until("11:00")
    run.finish_all()
    assert run.problems() == []
    run.send(Verb.HOLD, "up")
    run.until("2027-01-05 11:30")
    run.send(Verb.RELEASE, "up")
    run.exits("load")
    assert ("overlapped", "up", 1) in run.problems()


def test_reminders_come_at_doubling_intervals_up_to_a_day_and_stop_when_acknowledged(play):
    run = play(single("x"), stored=True).force("x")
    run.exits("x", code=1)
    hours = []
    for hour in range(1, 81):
        before = len(run.incidents)
        run.until(instant("08:00") + hour * 3600)
        hours += [hour] * (len(run.incidents) - before)
        if hour % 20 == 0:
            run.restart()
    assert hours == [1, 3, 7, 15, 31, 55, 79]
    run.send(ACK, all=True)
    run.until(run.now + 5 * 86_400)
    assert (len(run.incidents), run.news) == (8, [])


def test_a_job_that_fails_every_other_minute_sends_one_alert_and_one_resolution_an_hour(play):
    run = play(single("x", every="1m", self_healing=True))
    for minute in range(1, 60):
        run.until(f"08:{minute:02}")
        run.exits("x", code=minute % 2)
    assert (len(run.incidents), resolved(run)) == (1, ["x"])
    run.until("09:00")
    run.exits("x", code=1)
    run.until("09:01")
    assert len(run.incidents) == 2


def test_a_silent_host_is_one_problem_until_it_is_heard_again(play):
    run = play(group(a=task(run_on_host="db1"), b=task(run_on_host="db1"))).force()
    for since, expected in ((run.now, [("unreachable", "db1", 2)]), (None, [])):
        for launch in run.live.values():
            run.hear(Unheard(launch.key, since))
        assert run.problems() == expected
    assert [each.is_resolved for each in run.news] == [False, True]


def test_an_acknowledged_condition_stays_so_until_it_is_over(play):
    run = play(single("x"), stored=True)

    def set_to(detail):
        run.engine.set_condition(ProblemKind.BROKER, "broker", detail, run.now)
        run.jump(run.now)
        return run.problems()

    assert set_to("refused") == set_to("timed out") == [("broker", "broker", 1)]
    run.send(ACK, all=True)
    run.restart(at="15:00")
    assert (set_to("refused"), set_to(None), len(set_to("refused"))) == ([], [], 1)


def test_a_notifier_that_fails_is_reported_only_through_the_others(play):
    run = play(single("x"), alert=["pager", "chat"])
    run.engine.set_condition(ProblemKind.ALERT, "pager", "refused", run.now)
    run.jump(run.now)
    assert [route.notifier for each in run.news for route in each.routes] == ["chat"]


def test_a_clock_that_was_a_year_ahead_is_a_problem_until_it_is_accepted(play):
    run = play(single("x", trigger_times="09:00"), stored=True)
    run.jump("2028-01-04 09:00")
    run.exits("x")
    run.restart(at="08:01")
    assert (run.engine.clock_is_behind, ("clock", "clock", 1) in run.problems()) == (True, True)
    run.send(Verb.ACCEPT_CLOCK)
    assert (run.engine.clock_is_behind, run.problems(), run.state("x")) == (False, [], State.IDLE)
    run.until("09:00")
    run.exits("x", code=1)
    assert (run.state("x"), "not behind" in run.refusal(Verb.ACCEPT_CLOCK)) == (State.FAILED, True)
    run.restart(at="2028-01-03 09:00")
    run.exits("x")
    run.until("2028-01-05 09:00")
    days = [str(launch.run_date) for launch in run.launches]
    assert days == ["2028-01-04", "2027-01-04", "2028-01-03", "2028-01-05"]


def test_pruning_keeps_the_runs_of_an_open_problem(play):
    run = hourly(play(single("x", every="1h"), stored=True), 1, 0, 0, 0, 0)
    list(run.pruning(600).steps())
    run.send(RERUN, "x", run_id=next(iter(run.engine.problems.values())).latest.id)
    run.exits("x")
    assert run.problems() == []
