import csv
from itertools import permutations
from pathlib import Path

import pytest

from easytask_tui.definitions.expression import Rule
from easytask_tui.definitions.states import State
from easytask_tui.engine.model.atoms import Seen
from easytask_tui.engine.model.attempts import Ending
from easytask_tui.engine.model.conditions import GO, Condition
from easytask_tui.engine.model.events import Verb
from easytask_tui.engine.model.run_if import RULES
from tests.support.play import after, group, single, task

LINES = Path(__file__).with_name("run_if_outcomes.tsv").read_text().splitlines()
OUTCOMES = list(csv.DictReader((line for line in LINES if not line.startswith("#")), delimiter="\t"))


@pytest.mark.parametrize("failure", "FTE")
@pytest.mark.parametrize("rule", RULES)
def test_a_rule_gives_airflows_outcome_and_decides_early_only_to_start(rule, failure):
    for case in OUTCOMES:
        for letters in set(permutations(case["upstream"].replace("F", failure))):
            names = tuple(map(str, range(len(letters))))
            condition = Condition(Rule(rule, names), lambda _: Seen(State.RUNNING))
            for name, letter in zip(names, letters, strict=True):
                early = condition.verdict()
                assert early.state is State.ACTIVE or (rule.startswith("one_") and case[rule] == "run")
                condition.update(name, Seen(State(letter)))
            verdict = condition.verdict()
            assert ("run" if verdict is GO else verdict.state.name) == case[rule], letters


def test_one_success_starts_at_the_first_success(play):
    run = play(
        group("job", {"flow": "[a, b] >> c"}, a=task(), b=task(), c=task(run_if="one_success"))
    ).force()
    run.exits("b")
    assert run.launched() == ["a", "b", "c"]


BRANCH = group(
    count=task(),
    big=after("V:count.rows > 1000"),
    small=after("V:count.rows <= 1000"),
    join=task(depends_on=["big", "small"], run_if="none_failed_min_one_success"),
)


@pytest.mark.parametrize(
    ("rows", "taken"), [("1000", "small"), ("1000.5", "big"), (" 1e4", "big"), ("999", "small")]
)
def test_a_value_picks_a_branch_and_the_join_follows(play, rows, taken):
    run = play(BRANCH).force()
    run.exits("count", publishes={"rows": rows})
    run.finish_all()
    assert (run.launched(), run.state("job")) == (["count", taken, "join"], State.SUCCESS)


@pytest.mark.parametrize(("values", "said"), [({}, "no value"), ({"rows": "NaN"}, "not a number")])
def test_an_answer_that_hangs_on_an_unusable_value_is_rejected(play, values, said):
    run = play(BRANCH).force()
    run.exits("count", publishes=values)
    assert (run.state("big"), said in run.row("big").reason) == (State.REJECTED, True)
    run.send(Verb.RERUN_TASK, "count")
    run.exits("count", publishes={"rows": "5"})
    assert (run.state("big"), run.state("small")) == (State.SKIPPED, State.RUNNING)


@pytest.mark.parametrize(
    ("dependency", "state"),
    [
        ("S:x or V:x.missing > 1", "RUNNING"),
        ("F:y and V:x.missing > 1", "SKIPPED"),
        ("not V:x.missing > 1", "REJECTED"),
        ('V:x.n == "7"', "SKIPPED"),
        ("V:x.n == 7", "RUNNING"),
    ],
)
def test_only_a_value_that_matters_must_be_there(play, dependency, state):
    run = play(group(x=task(), y=task(), z=after(dependency))).force()
    run.exits("x", publishes={"n": "07"})
    run.exits("y")
    assert run.state("z") is State[state]


@pytest.mark.parametrize(("code", "state"), [(1, State.BLOCKED), (99, State.SKIPPED)])
def test_a_comparison_on_a_task_that_did_not_succeed(play, code, state):
    run = play(group(x=task(skip_exit_code=99), y=after("V:x.n > 1"))).force()
    run.exits("x", code=code, publishes={"n": "5"})
    assert run.state("y") is state


def test_an_env_that_needs_a_missing_value_is_rejected(play):
    run = play(group(x=task(), y=after("S:x", env={"N": "${V:x.n}"}))).force()
    run.exits("x", publishes={"other": "1"})
    assert (run.state("y"), run.launched()) == (State.REJECTED, ["x"])


def test_exit_codes_that_mean_success_or_skip_are_not_retried(play):
    codes = {"success_exit_codes": [3], "skip_exit_code": 4, "retry_attempts": 2}
    run = play(group(a=task(**codes), b=task(**codes))).force()
    run.exits("a", code=3)
    run.exits("b", code=4)
    assert [run.state(name) for name in ("a", "b", "job")] == [State.SUCCESS, State.SKIPPED, State.SUCCESS]


@pytest.mark.parametrize(("code", "result"), [(0, State.SUCCESS), (1, State.FAILED)])
def test_success_when_one_source_is_enough(play, code, result):
    run = play(group("job", {"success_when": "S:a or S:b"}, a=task(), b=task())).force()
    run.exits("a", code=1)
    run.exits("b", code=code)
    assert run.state("job") is result


def test_a_pool_is_shared_between_groups(play):
    run = play(group("one", a=task(pool="db"), free=task()), group("two", b=task(pool="db")), pools={"db": 1})
    assert run.force("one").force("two").launched() == ["a", "free"]
    run.exits("a")
    assert run.launched() == ["b"]


def test_not_before_holds_a_member_and_nothing_of_yesterday_counts(play):
    run = play(
        group("job", {"trigger_times": "09:00"}, a=task(), b=after("S:a", not_before="09:30")), stored=True
    )
    run.until("09:10")
    run.exits("a")
    run.restart()
    run.until("09:29")
    assert run.launched() == ["a"]
    run.until("09:30")
    run.exits("b")
    run.until("2027-01-05 10:00")
    assert run.launched() == ["b", "a"]
    run.exits("a")
    assert run.launched() == ["b"]


MAINTENANCE = group(
    stop=task(), one=after("S:stop"), two=after("S:one"), start=task(teardown_of="stop", depends_on=["two"])
)


def test_a_teardown_runs_after_a_failure_and_a_rerun_between_runs_both_again(play):
    run = play(MAINTENANCE, stored=True).force()
    for name, code in (("stop", 0), ("one", 0), ("two", 1), ("start", 0)):
        run.exits(name, code)
    run.launched()
    run.send(Verb.RERUN_TASK, "two")
    run.restart()
    for name in ("stop", "two", "start"):
        assert run.launched() == [name]
        run.exits(name)
    assert run.state("job") is State.SUCCESS


def test_a_teardown_runs_once_a_terminated_groups_work_is_gone(play):
    run = play(MAINTENANCE).force()
    run.exits("stop")
    run.send(Verb.TERMINATE_TASK, "job")
    assert run.launched() == ["stop", "one"]
    run.dies("one")
    run.exits("start")
    assert run.state("job") is State.TERMINATED


def test_a_teardown_is_skipped_if_its_setup_never_started(play):
    run = play(MAINTENANCE).force()
    run.ends("stop", Ending.REJECTED)
    assert run.state("start") is State.SKIPPED


FEED = group("feed", {"trigger_times": "09:00"}, load=task(), tidy=after("S:load"))


def waiter(**fields):
    sensor = {"wait_for": "S:feed/load", **fields}
    return group(
        "job", {"trigger_times": "08:30"}, sensor=sensor, go=after("S:sensor"), page=after("F:sensor")
    )


def test_a_sensor_reaches_a_task_of_another_group_and_uses_no_slot(play):
    run = play(FEED, waiter(), max_parallel=1, stored=True)
    run.until("09:00")
    run.restart()
    assert (run.state("sensor"), run.launched()) == (State.RUNNING, ["load"])
    run.exits("load")
    assert (run.state("sensor"), run.state("feed")) == (State.SUCCESS, State.RUNNING)


def test_a_sensor_is_not_released_by_yesterday(play):
    run = play(FEED, waiter())
    run.until("09:00")
    run.finish_all()
    run.until("2027-01-05 08:59")
    assert run.state("sensor") is State.RUNNING


def test_a_sensor_fails_at_its_max_run_time(play):
    run = play(FEED, waiter(max_run_time="10m"))
    run.until("08:40")
    assert (run.state("sensor"), run.launched()) == (State.FAILED, ["page"])


def test_a_sensor_gives_way_to_the_next_trigger_and_its_handler_does_not_displace_that(play):
    run = play(waiter(wait_for={"file": "in/feed.csv"}))
    run.until("2027-01-05 08:30")
    assert run.launched() == ["sensor", "page"]
    run.exits("page")
    assert ([each.state for each in run.runs("job")], run.launched()) == (
        [State.FAILED, State.RUNNING],
        ["sensor"],
    )


def test_a_sensor_with_no_schedule_fails_after_a_day(play):
    run = play({"name": "x", "wait_for": {"file": "never"}}).force("x")
    run.until("2027-01-05 07:59")
    assert run.state("x") is State.RUNNING
    run.until("2027-01-05 08:00")
    assert run.state("x") is State.FAILED


def test_a_waiting_sensor_can_be_marked(play):
    run = play(FEED, waiter(), single("other"))
    run.until("08:30")
    run.send(Verb.MODIFY_TASK_STATUS, "sensor", status=State.SUCCESS)
    assert run.launched() == ["go"]


def test_a_task_that_a_refresh_takes_out_of_a_pool_leaves_the_queue_for_it(play):
    ahead = {"hog": task(pool="db"), "first": task(pool="db")}
    run = play(group(**ahead, second=task(pool="db")), pools={"db": 1}).force()
    assert run.launched() == ["hog"]
    run.load(group(**ahead, second=task()))
    assert run.launched() == ["second"]


def test_a_handler_of_an_ignored_failure_is_not_told_that_it_succeeded(play):
    run = play(group(a=task(ignore_failure=True), handler=after("F:a"))).force()
    run.exits("a", code=1)
    assert run.row("handler").reason == "not needed: a failed, which is ignored"
