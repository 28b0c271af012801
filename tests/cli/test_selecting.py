import json
import os

from tests.support.waiting import until


def test_patterns_and_filters_choose_the_targets(make_workspace):
    members = [
        {"name": "a", "cmd": "true", "team": "ops"},
        {"name": "b", "cmd": "true", "active": False, "needs_hand": "It calls sendevent."},
    ]
    place = make_workspace({"name": "EOD", "active": False, "tasks": members}, {"name": "t", "cmd": "true"})
    place.serve()

    def targets(*words):
        return [answer["target"] for answer in place.json("events", *words)]

    assert targets("enable", "EOD/*") == ["EOD", "EOD/a"]
    assert [place.row(name).disabled for name in ("EOD", "EOD/a", "EOD/b")] == [False, False, True]
    assert targets("hold", "*") == ["EOD", "t"]
    assert targets("disable", "--filter", "team:ops") == ["EOD/a"]
    assert (
        "needs a hand"
        in place.cli("events", "enable", "--filter", "is:disabled b", "EOD/?", "t", exits=None).stderr
    )
    assert place.row("EOD/b").disabled
    assert "nothing was sent" in place.cli("events", "terminate", "eod*", exits=1).stderr
    place.cli("events", "terminate", "--filter", "state:", exits=2)


def test_easytasks_own_commands_and_flags_work(make_workspace, tmp_path):
    place = make_workspace(
        {"name": "where", "cmd": "echo ${E:HOSTNAME} > host"}, {"name": "t", "cmd": "true"}
    )
    place.serve()
    place.cli("run", "where")
    assert (place.root / "host").read_text().strip() == os.uname().nodename
    place.cli("tasks", "export", "-o", tmp_path / "all.json")
    assert len(json.loads((tmp_path / "all.json").read_text())) == 2
    assert [each["name"] for each in place.json("tasks", "list", "--search", "HER")] == ["where"]
    place.cli("events", "adhoc", "-n", "slow", "-c", "sleep 60", "--max-run-time", "0.2")
    until(lambda: place.state("slow") == "FAILED", "its time to run out")
    assert [each["name"] for each in place.json("scheduler", "task-runs", "--status", "FAILED")] == ["slow"]
    assert (place.json("health")["running"], place.json("agents", "workers")) == (True, [])


def test_a_rerun_of_problems_does_not_repeat_a_later_success(make_workspace):
    place = make_workspace(
        {"name": "t", "cmd": "test -e ok # secret-word", "env": {"A_TOKEN": "secret-word"}}
    )
    place.serve()
    place.cli("run", "t", exits=1)
    (place.root / "ok").touch()
    place.cli("run", "t")
    (problem,) = place.json("problems")
    assert "test -e ok # ***" in place.cli("rerun", "--run", problem["run_id"], "--dry-run").stdout
    place.cli("rerun", "--filter", "is:problem", "--wait")
    assert [(run.state.name, run.attempt) for run in place.runs()] == [("SUCCESS", 2), ("SUCCESS", 1)]
    assert place.json("problems") == []


def test_only_a_filter_for_problems_with_no_run_named_leaves_a_later_success_out(served, easytask):
    place = served({"name": "t", "cmd": "test -e ok", "team": "ops"})
    easytask(place, "run", "t", "-d", "20240102", exits=1)
    (place.root / "ok").touch()
    easytask(place, "run", "t")

    def force(text, *options, exits=0):
        return easytask(place, "events", "force-run", "--filter", text, *options, exits=exits)

    for text in ("is:problem", "team:ops is:prob", "is:held,problem"):
        assert "t: left as it is" in force(text, exits=1).err
    for text in ("team:ops", "-is:held"):
        assert "t: would be accepted" in force(text, "--dry-run").out
    assert "left as it is" not in force("-is:problem", exits=1).err
    easytask(place, "rerun", "--filter", "is:problem", "-d", "20240102")
    until(lambda: [(run.state.name, run.attempt) for run in place.runs()] == [("SUCCESS", 2), ("SUCCESS", 1)])
