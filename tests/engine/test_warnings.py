"""Limits on when and for how long, which open a problem; and the one on a group, which stops it."""

import pytest

from easytask_tui.definitions.states import State
from easytask_tui.engine.model.attempts import Ended, Ending
from easytask_tui.engine.model.events import Verb
from easytask_tui.engine.model.rows import Sign
from tests.support.play import after, group, instant, single, task

AT_NINE = {"trigger_times": "09:00"}


def problems(run):
    return [(each.kind, each.name, each.count) for each in run.engine.board.problems]


def chain(fields=None, /, **of_b):
    return group("job", AT_NINE | (fields or {}), a=task(), b=after("S:a", **of_b))


@pytest.mark.parametrize(
    ("document", "name"),
    [
        (single("job", warn_after="1h", **AT_NINE), "job"),
        (group("job", AT_NINE, a=task(warn_after="1h")), "job/a"),
        (chain({"warn_after": "1h"}), "job"),
        (chain({"must_finish_by": "+1h"}), "job"),
        (chain(must_start_by="10:00"), "job/b"),
        (chain(must_finish_by="10:00"), "job/b"),
    ],
)
def test_a_limit_opens_one_problem_across_restarts_stops_nothing_and_ends_with_success(play, document, name):
    run = play(document, stored=True)
    run.until("09:59")
    run.restart()
    assert problems(run) == []
    run.until("10:00")
    run.restart("10:30")
    assert (problems(run), run.stopping) == ([("late", name, 1)], set())
    assert Sign.LATE in run.row(name).signs
    run.finish_all()
    assert (problems(run), run.state("job")) == ([], State.SUCCESS)


def test_limits_that_are_met_or_not_due_open_nothing(play):
    limits = {"must_start_by": "10:00", "must_finish_by": "10:30", "warn_after": "1h", "warn_under": "1m"}
    members = {
        "a": task(),
        "weekly": task(day_of_week="0000001"),
        "handler": after("F:a"),
        "off": task(active=False),
    }
    run = play(group("job", AT_NINE | limits | {"defaults": limits}, **members))
    run.until("09:30")
    run.finish_all()
    run.until("12:00")
    assert run.all_problems == {}


@pytest.mark.parametrize(
    "held", [single("job", must_start_by="+5m", **AT_NINE), chain({"must_start_by": "09:05"})]
)
def test_a_job_that_is_held_past_its_start_is_late(play, held):
    run = play(held, stored=True)
    run.send(Verb.HOLD, "job")
    run.until("09:05")
    assert problems(run) == [("late", "job", 1)]
    assert "it was to start by 09:05, and had not" in run.why("job").steps[0].facts


def test_a_member_of_a_group_that_has_not_opened_is_late(play):
    run = play(chain(), group("next", {"dependency": "S:job"}, c=task(must_start_by="10:00")))
    run.until("10:00")
    assert problems(run) == [("late", "next", 1)]
    run.finish_all()
    assert problems(run) == []


@pytest.mark.parametrize(
    ("fields", "of_b", "name"), [({"warn_under": "5m"}, {}, "job"), ({}, {"warn_under": "5m"}, "job/b")]
)
def test_a_success_that_came_too_soon_stays_a_problem_until_it_is_run_again(play, fields, of_b, name):
    run = play(chain({"trigger_times": "09:00, 10:00"} | fields, **of_b), stored=True)
    run.until("09:01")
    run.finish_all()
    run.restart()
    run.until("10:00")
    run.exits("a")
    run.until("10:10")
    run.finish_all()
    assert (problems(run), run.state("job")) == ([("late", name, 1)], State.SUCCESS)
    run.send(Verb.RERUN_TASK, "b", at="09:00")
    run.until("10:20")
    run.finish_all()
    assert problems(run) == []


def test_a_task_is_judged_by_its_own_times_and_not_by_when_it_is_heard_of(play):
    run = play(
        group("job", AT_NINE | {"max_run_time": "1h"}, a=task(warn_after="1h", must_finish_by="10:00"))
    )
    run.until("09:00")
    run.now = instant("12:00")
    run.hear(Ended(run.live["job/a"].key, instant("09:30"), Ending.EXITED, 0))
    run.jump("12:00")
    assert (run.all_problems, run.state("job")) == ({}, State.SUCCESS)


def test_a_groups_max_run_time_stops_the_run_but_for_its_teardown_and_a_rerun_has_the_time_again(play):
    members = {"up": task(), "a": after("S:up"), "b": after("S:a"), "down": task(teardown_of="up")}
    run = play(group("job", AT_NINE | {"max_run_time": "1h"}, **members), stored=True)
    run.until("09:40")
    run.exits("up")
    run.restart()
    run.until("10:00")
    run.dies("a")
    run.exits("down")
    assert [run.state(name) for name in ("a", "b", "job")] == [
        State.TERMINATED,
        State.TERMINATED,
        State.FAILED,
    ]
    assert (problems(run), run.row("job").reason) == (
        [("failed", "job", 1)],
        "timed out: the group's max_run_time is 1h 00m",
    )
    run.send(Verb.RERUN_TASK, "job")
    run.until("10:59")
    run.finish_all()
    assert (problems(run), run.state("job")) == ([], State.SUCCESS)


def test_slow_items_are_one_problem_that_their_member_fixes(play):
    run = play(group(each=task(for_each=["x", "y"], warn_after="1m"), other=task())).force()
    run.until("08:02")
    assert problems(run) == [("late", "job/each", 2)]
    run.exits("job/each[x]")
    run.exits("job/each[y]")
    assert problems(run) == []


@pytest.mark.parametrize(("marked", "left"), [("each", 0), ("job/each[x]", 1)])
def test_a_mark_fixes_items_that_were_too_quick(play, marked, left):
    run = play(group(each=task(for_each=["x", "y"], warn_under="1m"))).force()
    run.finish_all()
    assert problems(run) == [("late", "job/each", 2)]
    run.send(Verb.MODIFY_TASK_STATUS, marked, status=State.SUCCESS)
    assert sum(count for _, _, count in problems(run)) == left


def test_a_run_that_skipped_itself_is_not_late(play):
    run = play(single("x", **AT_NINE, must_finish_by="10:00", skip_exit_code=99))
    run.until("09:01")
    run.exits("x", code=99)
    run.until("11:00")
    assert (run.state("x"), problems(run)) == (State.SKIPPED, [])
