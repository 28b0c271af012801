"""A run's parameters."""

import pytest

from easytask_tui.definitions.states import State
from easytask_tui.engine.model.events import Verb
from tests.support.play import after, group, single, task

PARAMS = {"region": "eu", "limit": {"type": "integer", "default": 10}}
DAILY = {"params": PARAMS, "trigger_times": "09:00"}
US = {"region": "us"}


def regions(run):
    return [(launch.task.full_name, launch.variables.get("region")) for launch in run.launches]


def test_a_run_keeps_its_values_through_a_restart_a_refresh_and_a_rerun(play):
    run = play(group("job", {"params": PARAMS}, a=task(), b=after("S:a")), stored=True)
    run.force(params={"limit": "007"})
    run.exits("a", 1)
    run.load(group("job", {"params": {"region": "us", "limit": "5", "new": "x"}}, a=task(), b=after("S:a")))
    run.restart()
    run.send(Verb.RERUN_TASK, "job")
    assert run.live["job/a"].variables == {"region": "eu", "limit": "7", "new": "x"}
    assert "limit=7" in run.row("job").marks
    assert "its run has region=eu limit=7" in run.why("job").steps[0].facts


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({}, "needs a value for mode"),
        ({"mode": "all"}, 'Give one of "full", "delta"'),
        ({"mode": "full", "limit": "1.5"}, "Give a whole number"),
        ({"mode": "full", "regoin": "us"}, "its parameters are region, limit, mode"),
    ],
)
def test_values_are_checked_before_a_run_opens(play, given, words):
    run = play(group("job", {"params": PARAMS | {"mode": {"choices": ["full", "delta"]}}}, a=task()))
    assert words in run.refusal(Verb.FORCE_RUN_TASK, "job", params=given)
    assert words in run.refusal(Verb.FORCE_RUN_TASK, "a", params=given)


@pytest.mark.parametrize("fields", [DAILY, {"params": PARAMS}])
def test_a_force_with_other_values_queues_behind_the_running_run(play, fields):
    run = play(single("job", **fields), stored=True).force()
    assert "already running" in run.refusal(Verb.FORCE_RUN_TASK, "job", params={"region": "eu"})
    for region in ("us", "apac", "us"):
        run.force(params={"region": region})
    run.restart()
    run.finish_all()
    assert regions(run) == [("job", "eu"), ("job", "us"), ("job", "apac")]


def test_only_a_force_with_the_triggers_values_takes_its_place(play):
    report = group("report", {"trigger_times": "10:00", "dependency": "S:job"}, send=task())
    run = play(group("job", DAILY, a=task()), report, stored=True)
    run.until("09:00")
    run.exits("a", 1)
    run.until("09:30")
    run.force(params=US).exits("a")
    assert "earlier run of 2027-01-04 09:00 is FAILED" in run.row("job").marks
    run.restart()
    run.until("10:00")
    assert run.state("report") is State.BLOCKED
    run.force(params={"region": "eu"}).exits("a")
    assert run.state("report") is State.RUNNING


def test_a_force_with_other_values_makes_nothing_stale(play):
    run = play(group("job", DAILY, a=task()), group("next", {"dependency": "S:job"}, b=task()))
    run.until("09:00")
    run.finish_all()
    for _ in range(2):
        run.force(params=US).finish_all()
    # The second of the two takes the place of the first.
    assert [each.is_stale for each in run.runs("next")] == [False, True, False]


def test_followers_inherit_what_they_declare_and_each_run_gets_its_own(play):
    follower = group("next", {"dependency": "S:job", "params": {"region": {}, "own": "1"}}, b=task())
    run = play(group("job", {"params": PARAMS}, a=task()), follower)
    for region in ("us", "apac", "eu"):
        run.force(params={"region": region}).exits("a")
    assert run.live["next/b"].variables == {"region": "us", "own": "1"}
    run.finish_all()
    assert [region for name, region in regions(run) if name == "next/b"] == ["us", "apac", "eu"]
    run.force("next")
    assert run.live["next/b"].variables["region"] == "eu"


def test_a_follower_rejects_a_value_that_it_does_not_take(play):
    narrow = {"dependency": "S:job", "params": {"region": {"choices": ["eu"], "default": "eu"}}}
    run = play(group("job", {"params": PARAMS}, a=task()), group("next", narrow, b=task()))
    run.force(params=US).exits("a")
    assert run.state("b") is State.REJECTED and '"us"' in run.row("b").reason


def test_a_member_takes_other_values_only_alone(play):
    run = play(group("job", {"params": PARAMS}, a=task())).force(params={"limit": "3"})
    run.exits("a", 1)
    assert "keeps its parameters" in run.refusal(Verb.FORCE_RUN_TASK, "a", params=US)
    run.force("a", params=US, alone=True)
    assert run.live["job/a"].variables == {"region": "us", "limit": "3"}


def test_a_preview_shows_the_values_in_the_command(play):
    run = play(single("job", cmd="load ${E:region}", params=PARAMS), stored=True)
    (effect,) = run.preview(Verb.FORCE_RUN_TASK, "job", params={"region": "a b"}).effects
    assert effect.detail == "load 'a b'"
