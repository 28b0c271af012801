import pytest

from easytask_tui.definitions.states import State
from easytask_tui.engine.model.events import Verb
from tests.support.play import after, group, single, task

LOAD = single("load", on_file="in/*")


def ran(run):
    run.finish_all()
    return [launch.file.removeprefix("/in/") for launch in run.launches]


def problems(run):
    return sorted((each.kind.value, each.count) for each in run.engine.board.problems)


def test_each_new_or_rewritten_file_runs_once_in_its_order_of_arrival(play):
    run = play(single("other"), stored=True)
    run.drop("old")
    run.until("08:01")
    run.load(LOAD)
    assert "1 file already there" in " ".join(run.why("load").root.facts)
    run.drop("c", "a")
    run.drop("slow", is_ready=False)
    run.drop("b")
    assert "2 files queued" in run.row("load").marks
    run.restart()
    assert ran(run) == ["c", "a", "b"]
    run.drop("slow", "old", "a")
    run.folder.put("y", run.now + 1)
    run.folder.put("x", run.now + 2)
    run.restart(at="2027-01-06 08:00")
    assert (ran(run)[3:], problems(run)) == (["slow", "old", "a", "y", "x"], [])


def test_a_folder_that_comes_back_fires_nothing_and_a_file_that_is_put_back_does(play):
    run = play(LOAD)
    run.drop("a", "b", modified=5)
    run.finish_all()
    mounted, run.folder.files = run.folder.files, {}
    run.until("2027-02-01 08:00")
    run.folder.files = mounted
    run.folder.put("a", run.now, modified=5)
    run.look()
    assert ran(run) == ["a", "b", "a"]
    run.drop("b", modified=5)  # as by chmod
    assert ran(run) == ["a", "b", "a"]


@pytest.mark.parametrize("job", [LOAD, group("load", {"on_file": "in/*"}, work=task())])
@pytest.mark.parametrize(
    ("stop", "resume"),
    [
        (Verb.HOLD, Verb.RELEASE),
        (Verb.FREEZE_TASK, Verb.UNFREEZE_TASK),
        (Verb.FREEZE_TASK, None),
        (Verb.DISABLE_TASK, Verb.ENABLE_TASK),
    ],
)
def test_runs_queue_through_what_stops_a_job(play, job, stop, resume):
    run = play(job, stored=True)
    run.drop("a", "b")
    run.send(stop, "load")
    run.drop("c")
    assert ran(run) == ["a"]
    run.restart()
    run.until("23:59")
    assert ran(run) == ["a"]
    run.send(resume, "load") if resume else run.until("2027-01-05 00:00")
    assert (ran(run), problems(run)) == (["a", "b", "c"], [])


def test_runs_queue_through_a_holiday_and_a_weekend(play):
    days = {"on_file": "in/*", "calendar": "US_HOLIDAYS", "day_of_week": "1111100"}
    run = play(
        group("load", days | {"defaults": {"calendar": "US_HOLIDAYS"}}, work=task()), at="2027-01-01 23:00"
    )
    run.drop("a", "b")
    assert "holiday" in run.row("work").reason
    run.until("2027-01-03 23:59")
    assert ran(run) == []
    run.until("00:00")
    assert ran(run) == ["a", "b"]


def test_a_file_that_is_gone_in_its_turn_is_missed_until_it_is_run(play):
    run = play(LOAD)
    run.send(Verb.HOLD, "load")
    run.drop("a", "b", "c", "b")
    run.folder.remove("a")
    run.send(Verb.RELEASE, "load")
    assert (ran(run), problems(run)) == (["c", "b"], [("missed", 1)])
    run.send(Verb.HOLD, "load")
    run.force("load", file="/in/a").drop("a")
    run.send(Verb.RELEASE, "load")
    assert (ran(run), problems(run)) == (["c", "b", "a"], [])


@pytest.mark.parametrize("is_seen_in_time", [True, False])
def test_a_file_that_changes_during_its_run_is_a_problem_until_a_rerun(play, is_seen_in_time):
    run = play(LOAD)
    run.drop("a")
    changed_at = run.now + 1
    run.until(run.now + 5)
    if not is_seen_in_time:
        run.finish_all()
    run.folder.put("a", changed_at, size=2)
    run.look()
    assert (ran(run), problems(run)) == (["a"], [("file", 1)])
    run.until(run.now + 5)
    run.send(Verb.RERUN_TASK, "load")
    assert (ran(run), problems(run)) == (["a", "a"], [])


def test_a_force_takes_the_place_of_a_run_only_with_its_file_and_parameters(play):
    run = play(LOAD | {"params": {"mode": "full"}}, single("mail", after="S:load", active=False), stored=True)
    assert "--file" in run.refusal(Verb.FORCE_RUN_TASK, "load")
    assert "takes no file" in run.refusal(Verb.FORCE_RUN_TASK, "mail", file="/in/a")
    run.drop("a", "b")
    assert "already running" in run.refusal(Verb.FORCE_RUN_TASK, "load", file="/in/a")
    run.force("load", file="/in/b").force("load", file="/in/b", params={"mode": "delta"})
    run.exits("load", 1)
    assert (ran(run), problems(run)) == (["a", "b", "b"], [("failed", 1)])
    assert [each.variables["mode"] for each in run.launches] == ["full", "full", "delta"]
    run.force("load", file="/in/b").finish_all()
    assert problems(run) == [("failed", 1)]
    run.restart()
    run.force("load", file="/in/a").finish_all()
    assert problems(run) == []


def test_every_member_and_every_rerun_has_the_file_and_followers_follow(play):
    run = play(group("load", {"on_file": "in/*"}, a=task(), b=after("S:a")), single("mail", after="S:load"))
    run.drop("x")
    run.exits("a")
    run.exits("b", 1)
    run.send(Verb.RERUN_TASK, "load")
    run.finish_all()
    assert [(each.task.name, each.file) for each in run.launches] == [
        *((name, "/in/x") for name in "abb"),
        ("mail", "/in/x"),
    ]
    assert run.state("mail") is State.SUCCESS


def test_a_watch_that_cannot_look_is_a_problem_and_loses_nothing(play):
    run = play(LOAD)
    run.folder.fault = "cannot read /in: Permission denied"
    run.drop("a")
    assert problems(run) == [("unreachable", 1)]
    assert "Permission denied" in run.row("load").marks[0]
    run.folder.fault = None
    run.until(run.now + 60)
    assert (ran(run), problems(run)) == (["a"], [])
