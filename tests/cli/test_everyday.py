"""The commands at the top, and what they say of files that are not loaded."""

from tests.support.play import group, single, task


def test_help_starts_with_the_everyday_commands_and_leaves_none_out(make_workspace, easytask):
    lines = easytask(make_workspace(), "--help").out.splitlines()
    first_screen = {line.split()[0] for line in lines[:24] if line.strip()}
    assert {
        "status",
        "problems",
        "why",
        "logs",
        "history",
        "handover",
        "run",
        "rerun",
        "ack",
        "reload",
    } <= first_screen
    assert "Load the files" in "".join(lines)
    assert {"events", "scheduler", "token", "-C,"} <= {line.split()[0] for line in lines if line.strip()}


def test_run_and_rerun_say_what_is_not_loaded_until_a_reload(served, easytask):
    place = served(single("old", cmd="true"))
    assert "not loaded" not in easytask(place, "run", "old").err
    place.define(single("old", cmd="true; true"), group("new", step=task()))
    assert "not loaded" in easytask(place, "run", "old").err
    assert "not loaded" in easytask(place, "rerun", "old", "-o", "json").err
    for command in (
        ["run", "new"],
        ["rerun", "step"],
        ["status", "new/step"],
        ["history", "new"],
        ["why", "new"],
    ):
        assert "easytask reload" in easytask(place, *command, exits=1).err
    assert "reload" not in "".join(easytask(place, each, "nowhere", exits=1).err for each in ("run", "rerun"))

    assert "added new" in easytask(place, "reload").err
    assert "not loaded" not in easytask(place, "run", "new").err
    for short, long in (("status", "task-statuses"), ("history", "task-runs")):
        assert easytask(place, short, "new").out == easytask(place, "scheduler", long, "new").out != ""
    assert "would be accepted" in easytask(place, "rerun", "--filter", "old", "--dry-run").out
    (place.root / "jobs/broken.json").write_text("{")
    assert "errors and are not loaded" in easytask(place, "run", "new").err


def test_a_strict_check_fails_on_a_warning(make_workspace):
    place = make_workspace({"name": "x", "cmd": "echo {{ ds }}"})
    assert place.json("check")["ok"] and not place.json("check", "--strict", exits=1)["ok"]
    place.define({"name": "x", "cmd": "echo ${E:YYYY-MM-DD}"})
    place.cli("check", "--strict")
