import json
import os
import subprocess
import sys
from datetime import datetime

import pytest
import yaml

from easytask_tui.service.presence import Mode, probe
from tests.support.play import after, group, single, task
from tests.support.terminals import Terminal
from tests.support.waiting import until
from tests.support.workspaces import EASYTASK, counted, gated, is_running


def test_init_makes_a_workspace_that_runs_and_overwrites_nothing(make_workspace):
    place = make_workspace()
    place.workspace.settings_file.write_text("# mine\n")
    assert f"`easytask -C {place.root}`" in place.cli("init", umask=0).stderr
    assert place.workspace.settings_file.read_text() == "# mine\n"
    assert place.json("run", "hello")[0]["state"] == "SUCCESS"
    assert place.workspace.state_dir.stat().st_mode & 0o777 == 0o700


def test_the_workspace_is_found_upward_or_by_variable(make_workspace, tmp_path):
    place = make_workspace(single("x"))
    for where in (
        {"cwd": place.root / "jobs"},
        {"cwd": "/", "env": os.environ | {"EASYTASK_DIR": str(place.root)}},
    ):
        assert json.loads(subprocess.check_output([*EASYTASK, "check", "-o", "json"], **where))["tasks"] == 1
    lost = subprocess.run([*EASYTASK, "check"], cwd=tmp_path, capture_output=True, text=True)
    assert (lost.returncode, "easytask init" in lost.stderr) == (1, True)


@pytest.mark.parametrize("command", [["check"], ["serve"], ["serve", "--detach"], ["run", "x"]])
def test_broken_definitions_exit_1_with_every_problem(make_workspace, command):
    place = make_workspace(
        single("x", retry_atempts=1), group(a=after("S:nobody")), single("y", timezone="Mars")
    )
    done = place.cli(*command, exits=1)
    told = done.stdout + done.stderr
    assert told.count("jobs/jobs.json:") == 3
    assert "running" not in told


def test_check_gives_json_and_writes_nothing(make_workspace):
    place = make_workspace(group(a=task(), b=after("S:c")), settings="grace = 'soon'")
    report = place.json("check", exits=1)
    assert (report["ok"], report["groups"], report["tasks"]) == (False, 1, 2)
    assert [(each["severity"], each["file"]) for each in report["problems"]] == [
        ("error", "easytask.toml"),
        ("error", "jobs/jobs.json"),
    ]
    assert not place.workspace.state_dir.exists()


def test_with_errors_a_start_keeps_the_set_that_was_loaded(make_workspace):
    place = make_workspace(single("x", cmd=counted("x")))
    place.cli("run", "x")
    place.define(single("x", cmd=None))
    assert "stay active" in place.cli("serve", "--detach").stderr
    place.cli("run", "x")
    assert len(place.starts("x")) == 2
    assert "jobs/jobs.json" in place.json("scheduler", "health")["problems"][0]


def test_exit_codes(make_workspace):
    place = make_workspace(single("x"))
    for needs_a_scheduler in (["events", "freeze", "x"], ["stop"], ["scheduler", "health"]):
        place.cli(*needs_a_scheduler, exits=3)
    place.cli("events", "freeze", exits=2)
    place.cli("events", "freeze", "x", "-d", "03/04/2027", exits=2)
    assert "terminal" in place.cli(exits=1).stderr
    place.serve()
    assert "already running" in place.cli("serve", exits=1).stderr
    answers = place.json("events", "freeze", "x", "nobody", exits=1)
    assert [answer["accepted"] for answer in answers] == [True, False]


def test_runs_statuses_and_output_need_no_scheduler(make_workspace):
    noisy = task(cmd=r"printf 'out\377'; echo err $EASYTASK_ATTEMPT >&2; exit 7", retry_attempts=1)
    place = make_workspace(group(a=noisy, b=after("S:a")))
    result = place.json("run", "job", exits=1)
    statuses = yaml.safe_load(place.cli("scheduler", "task-statuses", "-o", "yaml").stdout)
    for listed in (result, statuses):
        assert [(each["name"], each["kind"], each["state"], each["reason"]) for each in listed] == [
            ("job", "group", "FAILED", "a failed"),
            ("job/a", "task", "FAILED", "exit 7, attempt 2 of 2"),
            ("job/b", "task", "BLOCKED", "needs a"),
        ]
    a, b = place.json("scheduler", "task-runs")
    assert (a["attempt"], a["exit_code"], b["started_at"]) == (2, 7, None)
    assert datetime.fromisoformat(a["finished_at"]).utcoffset() is not None
    logs = ["scheduler", "task-run-logs", a["run_id"]]
    assert subprocess.check_output(place.command(*logs, "--stream", "stdout")) == b"out\377"
    assert place.cli(*logs, "--stream", "stderr", "--attempt", 1).stdout == "err 1\n"
    assert place.json(*logs) == {
        "run_id": a["run_id"],
        "name": "job/a",
        "attempt": 2,
        "stdout": "out\N{REPLACEMENT CHARACTER}",
        "stderr": "err 2\n",
    }
    assert "BLOCKED" in place.cli("scheduler", "task-run-logs", b["run_id"], exits=1).stderr
    assert place.json("scheduler", "task-run-logs", "a") == place.json(*logs)
    assert "job is a group" in place.cli("scheduler", "task-run-logs", "job", exits=1).stderr
    place.cli("scheduler", "task-run-logs", "9" * 30, exits=1)


def test_following_output_ends_with_the_attempt(make_workspace):
    place = make_workspace(single("x", cmd=f"echo first; {gated('x')}; echo last"))
    place.serve()
    place.cli("events", "force-run", "x")
    run_id = place.wait_for("x", "RUNNING").run_id
    follower = place.spawn("scheduler", "task-run-logs", run_id, "--follow", stdout=subprocess.PIPE)
    assert follower.stdout.readline() == b"first\n"
    place.open_gate("x")
    assert follower.communicate()[0] == b"last\n"


def test_the_schedulers_log_sends_no_control_sequence_to_a_terminal(make_workspace):
    place = make_workspace(single("x"))
    place.cli("run", "x")
    place.workspace.scheduler_log.write_text("note: \x1b]0;title\a\x1b[2J end\n")
    terminal = Terminal(place.command("scheduler", "logs"))
    assert terminal.exit_code() == 0
    terminal.hang_up()
    assert b" end" in terminal.received and b"\x1b" not in terminal.received


def test_a_served_schedule_fires_and_events_change_it(make_workspace):
    place = make_workspace(single("tick", every="1s", cmd=counted("tick")), single("long", cmd=gated("long")))
    place.serve()
    until(lambda: len(place.starts("tick")) >= 2)
    place.cli("events", "freeze", "tick", "--note", "disk swap")
    place.wait_for("tick", "FREEZE")
    before, runs = place.starts("tick"), len(place.runs("tick"))
    until(lambda: len(place.runs("tick")) >= runs + 2)
    assert place.starts("tick") == before

    place.cli("events", "enable-debug")
    place.cli("events", "force-run", "long")
    (pid,) = until(lambda: place.starts("long"))
    place.cli("events", "terminate", "long")
    place.wait_for("long", "TERMINATED")
    assert not is_running(pid)
    assert "long: launching" in place.workspace.scheduler_log.read_text()

    freeze = next(each for each in place.json("events", "list") if each["event"] == "FREEZE_TASK")
    assert (freeze["target"], freeze["origin"], freeze["accepted"], freeze["note"]) == (
        "tick",
        "cli",
        True,
        "disk swap",
    )


def test_stop_leaves_jobs_running_for_the_next_scheduler(make_workspace):
    place = make_workspace(group(a=task(cmd=gated("a")), b=after("S:a", cmd=counted("b"))))
    scheduler = place.serve()
    place.cli("events", "force-run", "job")
    (pid,) = until(lambda: place.starts("a"))
    place.cli("stop")
    assert (scheduler.wait(), is_running(pid)) == (0, True)
    place.serve()
    place.open_gate("a")
    place.wait_for("job", "SUCCESS")
    assert (len(place.starts("a")), len(place.starts("b"))) == (1, 1)


def test_run_fires_no_triggers_and_gives_way_to_a_real_scheduler(make_workspace):
    slow = task(cmd=f"sleep 1.2; {gated('a')}")
    place = make_workspace(group(a=slow, b=after("S:a")), single("tick", every="1s", cmd=counted("tick")))
    running = place.spawn("run", "job")
    until(lambda: place.starts("a"))
    assert (probe(place.workspace).mode, place.runs("tick")) == (Mode.ONE_SHOT, [])
    place.serve()
    until(lambda: place.starts("tick"))
    place.open_gate("a")
    assert (running.wait(), len(place.starts("a"))) == (0, 1)


def test_two_runs_at_once_both_finish_whichever_ends_first(make_workspace):
    place = make_workspace(single("x", cmd=gated("x")), group(a=task(cmd=gated("a")), b=after("S:a")))
    first = place.spawn("run", "x")
    until(lambda: place.starts("x"))
    second = place.spawn("run", "job")
    until(lambda: place.starts("a"))
    place.open_gate("x")
    assert first.wait() == 0
    place.open_gate("a")
    assert second.wait() == 0


def test_a_workspace_deeper_than_a_socket_path_may_be(make_workspace, tmp_path):
    place = make_workspace(single("x"), root=tmp_path / ("deep " * 40))
    place.cli("serve", "--detach")
    place.cli("run", "x")


def test_sending_an_event_imports_nothing_heavy(make_workspace):
    command = [sys.executable, "-X", "importtime", *make_workspace().command("events", "freeze", "x")[1:]]
    lines = subprocess.run(command, capture_output=True, text=True).stderr.splitlines()
    imported = {line.rpartition("|")[2].strip() for line in lines}
    assert "typer" in imported
    assert not imported & {"sqlalchemy", "pydantic", "textual", "aiohttp", "lark", "croniter", "rich"}


def test_run_does_not_queue_behind_work_that_waits_for_a_real_scheduler(make_workspace):
    place = make_workspace(
        group("first", a=task()), group("left", {"dependency": "S:first"}, b=task()), single("x")
    )
    place.cli("run", "first")
    assert place.json("run", "x")[0]["state"] == "SUCCESS"
    assert place.json("scheduler", "task-statuses", "b")[0]["state"] == "ACTIVE"


def test_before_any_scheduler_has_run_all_is_idle_and_nothing_has_happened(make_workspace):
    place = make_workspace(group(a=task()), single("x", active=False))
    assert [(each["name"], each["state"]) for each in place.json("scheduler", "task-statuses")] == [
        ("job", "IDLE"),
        ("job/a", "IDLE"),
        ("x", "PASSIVE"),
    ]
    assert place.json("why", "a")["state"] == "IDLE"
    assert place.json("scheduler", "task-runs") == place.json("events", "list") == []
    assert not place.workspace.state_dir.exists()


def test_run_says_what_it_is_waiting_for(make_workspace):
    place = make_workspace(single("x"))
    place.serve("--held")
    follower = place.spawn("run", "x", stderr=subprocess.PIPE, text=True)
    assert "held" in follower.stderr.readline()
    place.cli("events", "release", "--all")
    follower.communicate()
    assert follower.returncode == 0
