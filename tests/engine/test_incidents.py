"""Who is told of what."""

import pytest

from easytask_tui.definitions.states import State
from easytask_tui.engine.model.attempts import Ended, Ending
from easytask_tui.engine.model.events import Verb
from easytask_tui.service.alerts.wording import name_of
from tests.support.play import after, group, instant, single, task

NIGHTLY = {"trigger_times": "23:00", "must_finish_by": "06:00"}
TUESDAY = "2027-01-05"


@pytest.fixture
def play(play):
    """With `pager` as the workspace's alert, and no reminders."""
    notifiers = dict.fromkeys(("pager", "chat", "mail"), "URL")
    return lambda *documents, **options: play(
        *documents, alert="pager", notifiers=notifiers, remind_every="30d", **options
    )


def told(run):
    """Since the last call."""
    new, run.incidents = run.incidents, []
    return [f"{name_of(each)} {each.status} to {route.notifier}" for each in new for route in each.routes]


def through(notifier, on, *actions):
    return {"alert_on": on, "integrations": [{"init": {"vault_path_key": notifier}, "action": list(actions)}]}


def test_one_root_cause_is_one_alert_however_much_it_blocks(play):
    run = play(
        group("etl", {"trigger_times": "09:00"}, a=task(), b=after("S:a"), c=after("S:b")),
        group("billing", {"trigger_times": "09:00", "dependency": "S:etl"}, invoice=task()),
    )
    run.until("09:00")
    run.exits("a", code=1)
    assert [run.state(name) for name in ("c", "etl", "billing")] == [
        State.BLOCKED,
        State.FAILED,
        State.BLOCKED,
    ]
    assert told(run) == ["etl/a FAILED to pager"]


def test_only_the_last_attempt_alerts_and_a_rerun_that_fails_is_a_repeat(play):
    run = play(single("x", retry_attempts=1)).force("x")
    run.exits("x", code=1)
    assert told(run) == []
    run.exits("x", code=1)
    assert told(run) == ["x FAILED to pager"]
    run.send(Verb.RERUN_TASK, "x")
    run.exits("x", code=1)
    run.exits("x", code=1)
    assert (told(run), run.problems()) == ([], [("failed", "x", 2)])


@pytest.mark.parametrize(("how", "status"), [(Ending.REJECTED, "REJECTED"), (Ending.LOST, "FAILED")])
def test_what_could_not_start_or_was_lost_alerts(play, how, status):
    run = play(single("x")).force("x")
    run.ends("x", how, detail="why")
    assert told(run) == [f"x {status} to pager"]


def test_a_missing_value_alerts_once(play):
    run = play(group(a=task(), b=after("V:a.rows > 0"), c=after("S:b"))).force()
    run.exits("a")
    assert told(run) == ["job/b REJECTED to pager"]


def test_what_an_operator_does_alerts_no_one(play):
    run = play(group(a=task(), b=task())).force()
    run.send(Verb.TERMINATE_TASK, "a")
    run.dies("a")
    run.exits("b")
    run.send(Verb.MODIFY_TASK_STATUS, "b", status=State.FAILED)
    assert told(run) == []


@pytest.mark.parametrize(
    ("of_group", "own", "notifiers"),
    [
        (None, None, ["pager"]),
        ("chat", None, ["chat"]),
        (None, "mail", ["mail"]),
        ("chat", "mail", ["mail", "chat"]),
        ("chat", through("chat", "failure", {"send": {"message": "own words"}}), ["chat"]),
        ("chat", False, []),
        (False, None, []),
    ],
)
def test_a_member_alerts_its_own_and_its_groups_else_the_workspaces(play, of_group, own, notifiers):
    run = play(group("job", {"alert": of_group}, a=task(alert=own))).force()
    run.exits("a", code=1)
    assert told(run) == [f"job/a FAILED to {each}" for each in notifiers]


def test_two_actions_with_different_words_both_go(play):
    actions = ({"send_message": {"message": words}} for words in ("one", "two", "one"))
    run = play(single("x", alert=through("chat", "failure", *actions))).force("x")
    run.exits("x", code=1)
    assert [route.body for route in run.incidents[0].routes] == ["one", "two"]


def test_a_groups_success_is_told_once_and_not_for_each_member(play):
    run = play(group("job", {"alert": through("chat", "always")}, a=task(), b=task())).force()
    run.finish_all()
    assert told(run) == ["job SUCCESS to chat"]


def test_an_ignored_failure_counts_as_a_success(play):
    run = play(
        single("x", ignore_failure=True), single("y", ignore_failure=True, alert=through("chat", "always"))
    )
    for name in "xy":
        run.force(name).exits(name, code=1)
    assert run.incidents[0].task.ignored
    assert told(run) == ["y FAILED to chat"]


def test_with_success_when_only_the_groups_result_alerts(play):
    run = play(group("job", {"success_when": "S:a or S:b"}, a=task(), b=task())).force()
    run.exits("a", code=1)
    run.exits("b")
    assert told(run) == []
    run.force()
    run.exits("a", code=1)
    run.exits("b", code=1)
    assert told(run) == ["job FAILED to pager"]


def test_an_outage_is_one_alert_for_each_job(play):
    run = play(single("x", cron="0 * * * *"), at="08:30", stored=True)
    run.restart(at="15:30")
    assert run.incidents[0].cause.count == 7
    assert told(run) == ["x MISSED to pager"]


def test_a_run_that_hangs_is_one_overlap(play):
    run = play(single("x", cron="0 * * * *"), at="08:30", stored=True)
    run.until("11:30")
    run.restart()
    run.until("13:30")
    assert told(run) == ["x OVERLAPPED to pager"]


def test_runs_that_never_start_are_one_replacement(play):
    run = play(single("x", cron="0 * * * *"), at="08:30")
    run.send(Verb.HOLD, "x")
    run.until("13:30")
    assert told(run) == ["x REPLACED to pager"]


def test_a_deadline_alerts_once_across_restarts_and_stops_nothing(play):
    run = play(single("x", **NIGHTLY), stored=True)
    run.until("23:30")
    run.restart(at=f"{TUESDAY} 05:59")
    assert told(run) == []
    run.until(f"{TUESDAY} 06:00")
    run.restart(at=f"{TUESDAY} 07:00")
    assert told(run) == ["x LATE to pager"]
    assert run.state("x") is State.RUNNING and not run.stopping


def test_a_run_that_never_started_is_late_even_if_no_scheduler_saw_the_deadline(play):
    run = play(single("x", **NIGHTLY), stored=True)
    run.send(Verb.HOLD, "x")
    run.until("23:30")
    run.restart(at=f"{TUESDAY} 07:00")
    assert told(run) == ["x LATE to pager"]


@pytest.mark.parametrize(("ended", "alerts"), [("05:59", []), ("06:01", ["x LATE to pager"])])
def test_what_ended_while_no_scheduler_ran_is_judged_by_when_it_ended(play, ended, alerts):
    run = play(single("x", **NIGHTLY))
    run.until("23:30")
    run.now = instant(f"{TUESDAY} 07:00")
    run.hear(Ended(run.live["x"].key, instant(f"{TUESDAY} {ended}"), Ending.EXITED, 0))
    run.jump(run.now)
    assert told(run) == alerts


def test_a_rerun_after_a_deadline_that_was_met_is_not_late(play):
    run = play(single("x", trigger_times="09:00", must_finish_by="10:00"), stored=True)
    run.until("09:00")
    run.exits("x")
    run.until("11:00")
    run.send(Verb.RERUN_TASK, "x")
    run.restart(at="11:01")
    assert told(run) == []


def test_a_forced_run_in_time_makes_up_for_a_failure(play):
    run = play(single("x", trigger_times="09:00", must_finish_by="10:00"))
    run.until("09:00")
    run.exits("x", code=1)
    run.force("x").exits("x")
    run.until("11:00")
    assert told(run) == ["x FAILED to pager"]


def test_runs_that_share_a_deadline_are_late_together(play):
    run = play(single("x", cron="0 9-11 * * *", must_finish_by="12:00"))
    for hour in ("09", "10", "11"):
        run.until(f"{hour}:00")
        run.exits("x", code=1)
    told(run)
    run.until("13:00")
    assert told(run) == ["x LATE to pager"]


def test_a_missed_trigger_behind_a_failure_keeps_its_deadline_across_a_restart(play):
    run = play(single("x", trigger_times="09:00", must_finish_by="12:00"), stored=True)
    run.until("09:00")
    run.exits("x", code=1)
    run.until("13:00")
    told(run)
    run.restart(at=f"{TUESDAY} 10:00")
    run.restart(at=f"{TUESDAY} 11:00")
    run.until(f"{TUESDAY} 13:00")
    assert told(run) == ["x MISSED to pager"]
    assert ("late", "x", 2) in run.problems()


def chain(dependency="S:etl"):
    return (
        group("etl", {"trigger_times": "23:00"}, fetch=task()),
        group("billing", {"dependency": dependency}, invoice=task()),
        group("report", {"dependency": "S:billing", "must_finish_by": "06:00"}, send=task()),
    )


def test_a_group_that_its_upstreams_have_not_opened_is_late_once(play):
    run = play(*chain(), stored=True)
    run.until("23:30")
    run.restart(at=f"{TUESDAY} 05:00")
    run.until(f"{TUESDAY} 06:00")
    assert (run.incidents[0].cause.upstream, run.incidents[0].cause.state) == ("etl", State.RUNNING)
    assert run.row("report").marks[0].startswith("late: ")
    run.restart(at=f"{TUESDAY} 07:00")
    run.finish_all()
    run.until(f"{TUESDAY} 08:00")
    assert told(run) == ["report LATE to pager"]
    assert run.runs("report")[0].state is State.SUCCESS


@pytest.mark.parametrize("dependency", ["S:etl", "F:etl"])
def test_a_group_that_ran_in_time_or_had_no_reason_to_run_is_not_late(play, dependency):
    run = play(*chain(dependency))
    run.until("23:00")
    run.finish_all()
    run.until(f"{TUESDAY} 08:00")
    assert told(run) == []
