"""Backfills and reruns of many dates, and a rerun with the latest definition."""

from datetime import date

import pytest

from easytask_tui.definitions.states import State
from easytask_tui.engine.model.events import Verb
from tests.support.play import group, single, task

DAILY = {"trigger_times": "09:00"}
DAYS = {"first": date(2027, 1, 1), "last": date(2027, 1, 3)}


def dated(name, **fields):
    return task(cmd=name + "${E:DD}", **fields)


def commands(run):
    return sorted(launch.task.cmd for launch in run.launches[-len(run.launched()) or len(run.launches) :])


def backfilled(play, *documents, **options):
    run = play(*documents, stored=True)
    run.send(Verb.BACKFILL, documents[0]["name"], downstream=True, **DAYS, **options)
    run.finish_all()
    run.launched()
    return run


def test_a_parallel_backfill_has_its_own_turns_and_todays_trigger_goes_on(play):
    run = play(single("job", **DAILY, **dated("")), stored=True)
    run.send(Verb.BACKFILL, "job", parallel=2, **DAYS)
    run.restart()
    run.until("09:00")
    assert run.running() == ["01", "02", "04"]
    run.finish("04")
    assert run.running() == ["01", "02"]
    run.finish("02")
    assert run.running() == ["01", "03"]
    assert "backfill: 1 of 3 ended" in run.row("job").marks
    run.force()
    run.finish_all()
    assert (run.problems(), run.row("job").marks) == ([], ())


def test_a_later_rerun_of_one_date_takes_an_ordinary_turn(play):
    run = backfilled(play, single("job", **DAILY, **dated("")), parallel=2)
    run.until("09:00")
    run.send(Verb.RERUN_TASK, "job", run_date=date(2027, 1, 1))
    assert run.running() == ["04"]


def test_followers_of_a_parallel_backfill_run_side_by_side_too(play):
    run = play(single("job", **DAILY, **dated("a")), single("next", after="S:job", **dated("b")))
    run.send(Verb.BACKFILL, "job", parallel=3, downstream=True, **DAYS)
    for day in ("01", "02", "03"):
        run.finish(f"a{day}")
    assert run.running() == ["b01", "b02", "b03"]


def test_missing_runs_only_the_triggers_with_no_success(play):
    run = play(single("job", **DAILY, **dated("")))
    run.send(Verb.BACKFILL, "job", first=date(2027, 1, 1), last=date(2027, 1, 2))
    run.finish("01")
    run.finish("02", 1)
    run.launched()
    assert "1 date had already succeeded" in run.send(Verb.BACKFILL, "job", missing=True, **DAYS).reason
    run.finish_all()
    assert (commands(run), run.problems()) == (["02", "03"], [])
    assert run.send(Verb.BACKFILL, "job", missing=True, **DAYS).reason.startswith("nothing is missing")


def test_a_backfill_with_other_values_is_other_work(play):
    params = {"params": {"region": "eu"}}
    run = backfilled(play, single("job", **DAILY, **params), single("next", after="S:job", **params))
    for _ in range(2):
        run.send(Verb.BACKFILL, "job", params={"region": "us"}, missing=True, downstream=True, **DAYS)
        run.finish_all()
    assert [each.variables["region"] for each in run.launches] == ["eu"] * 6 + ["us"] * 6
    assert run.problems() == []
    assert "no parameter" in run.refusal(Verb.BACKFILL, "job", params={"zone": "x"}, **DAYS)


def test_what_ignored_its_upstream_is_stale_once_that_succeeds(play):
    needing = group("job", DAILY | {"dependency": "S:up"}, a=task(wait_for="S:up/x"))
    run = backfilled(play, needing, group("up", DAILY, x=task()), ignore_upstream=True)
    assert [each.state for each in run.runs("job")] == [State.SUCCESS] * 3
    run.send(Verb.BACKFILL, "up", **DAYS)
    run.finish_all()
    assert run.problems() == [("stale", "job", 3)]


PIPELINE = (
    group("job", DAILY, a=dated("a"), b=dated("b", depends_on="a", for_each=["x", "y"])),
    single("next", after="S:job", **dated("n")),
)


@pytest.mark.parametrize(
    ("target", "downstream", "steps"),
    [("job", False, "abb"), ("job/b", True, "bbn"), ("next", False, "n")],
)
def test_a_range_runs_all_of_its_target_again_once(play, target, downstream, steps):
    run = backfilled(play, *PIPELINE)
    run.send(
        Verb.RERUN_TASK,
        target,
        first=date(2027, 1, 2),
        last=date(2027, 1, 3),
        downstream=downstream,
        parallel=2,
    )
    assert {each[1:] for each in run.running()} == {"02", "03"}
    run.finish_all()
    assert commands(run) == sorted(step + day for step in steps for day in ("02", "03"))
    assert run.problems() == ([("stale", "next", 2)] if target == "job" else [])


def test_a_range_is_refused_whole_while_one_of_its_runs_is_running(play):
    run = backfilled(play, *PIPELINE)
    run.send(Verb.RERUN_TASK, "job/a", run_date=date(2027, 1, 2))
    assert "still running" in run.refusal(Verb.RERUN_TASK, "job", **DAYS)


def test_problems_repairs_every_run_and_missed_trigger_that_they_name(play):
    run = play(single("job", **DAILY, **dated("")), stored=True)
    for day, code in (("04", 1), ("05", 0), ("06", 1)):
        run.until(f"2027-01-{day} 09:00")
        run.finish(day, code)
    run.restart("2027-01-09 08:00")
    run.launched()
    run.send(Verb.RERUN_TASK, "job", problems=True)
    run.finish_all()
    assert (commands(run), run.problems()) == (["04", "06", "07", "08"], [])


def test_the_latest_definition_runs_what_is_new_or_changed_and_what_follows(play):
    old = {"a": task(), "b": task(depends_on="a"), "c": task(depends_on="b"), "d": task(), "gone": task()}
    run = play(group("job", **old), stored=True).force()
    run.exits("gone", 1)
    run.finish_all()
    run.launched()
    del old["gone"]
    run.load(
        group("job", **old | {"b": task(depends_on="new"), "new": task(depends_on="a"), "d": task(team="x")})
    )
    assert "without gone" in run.send(Verb.RERUN_TASK, "job", latest_definition=True).reason
    run.restart()
    run.finish_all()
    assert (run.launched(), run.state("job"), run.problems()) == (["new", "b", "c"], State.SUCCESS, [])
    assert "has the loaded definition" in run.refusal(Verb.RERUN_TASK, "job", latest_definition=True)


def test_the_latest_definition_waits_for_a_job_that_it_now_needs(play):
    up = group("up", {"trigger_times": "10:00"}, x=task())
    run = play(up, group("job", DAILY, a=task()))
    run.until("09:00")
    run.finish_all()
    run.load(up, group("job", DAILY | {"dependency": "S:up"}, a=task()))
    run.send(Verb.RERUN_TASK, "job", latest_definition=True)
    run.until("10:00")
    run.finish_all()
    assert run.launched() == ["a", "x", "a"]
