"""What jobs print, through a real scheduler and the real commands."""

import json
import os
import re
import resource
import shlex
import shutil
import subprocess
from datetime import UTC, datetime

import yaml

from easytask_tui.config.workspace import Workspace
from easytask_tui.engine.model.runs import Attempt
from easytask_tui.runners.files import STDOUT, AttemptFiles
from easytask_tui.service.large_logs import delete_output
from easytask_tui.store.problems import open_problems
from tests.support.listening import web  # noqa: F401
from tests.support.machine import mounted
from tests.support.play import after, group, single, task
from tests.support.serving import send
from tests.support.waiting import PATIENCE, until
from tests.support.workspaces import gated, is_running


def files_of(place, name):
    return AttemptFiles(place.workspace.logs, place.row(name).attempt_key)


def test_a_secret_is_shown_nowhere_and_later_tasks_still_get_it(served, easytask, web, monkeypatch):  # noqa: F811
    monkeypatch.setenv("VAULT", "declared-value")
    publish = "echo url=$KEY/$PGPASSWORD > $EASYTASK_OUTPUT"
    job = group(
        a=task(cmd=publish, profile="db", secrets={"KEY": "env:VAULT"}),
        b=after(
            "S:a",
            cmd="echo $URL > got; echo $URL $API_TOKEN >&2; false",
            env={"URL": "${V:a.url}", "API_TOKEN": "written-value"},
        ),
        c=after('V:a.url == "other"', alert=False),
    )
    place = served(job, settings=f'alert = "hook"\n[notifiers]\nhook = "http://{web.up().address}/"')
    (place.root / "profiles").mkdir()
    (place.root / "profiles/db").write_text("PGPASSWORD=profile-value")
    send(place, "FORCE_RUN_TASK", "job")
    until(lambda: web.requests)
    place.wait_for("job", "FAILED")
    assert (place.root / "got").read_text() == "declared-value/profile-value\n"
    assert "err | ***/*** ***" in web.requests[0].json["message"]
    assert (place.state("c"), "a.url is masked" in place.row("c").reason) == ("REJECTED", True)

    commands = ["logs b", "why b", "why c", "scheduler task-statuses", "tasks get b", "groups get job"]
    shown = [easytask(place, *each.split()).out for each in commands] + [str(web.requests)]
    assert [each for each in shown if "-value" in each] == []
    kept = [path for path in place.workspace.state_dir.rglob("*") if path.is_file()]
    # Not in this process: closing a file would drop the scheduler's locks on it.
    assert subprocess.run(["grep", "-lE", "declared-value|profile-value", *kept]).returncode == 1
    assert "written-value" in easytask(place, "tasks", "export").out


def test_one_log_has_the_order_and_the_times(served, easytask):
    cmd = f"echo one; {gated('x')}; printf two >&2; {gated('y')}; echo 'thrée\u2028'; exit 1"
    place = served(group("job", a=task(), b=after("S:a", cmd=cmd)))
    first = send(place, "FORCE_RUN_TASK", "job").run_id
    place.wait_for("b", "RUNNING")
    follower = place.spawn("logs", "b", "--follow", stdout=subprocess.PIPE, text=True)
    assert follower.stdout.readline() == "one\n"
    place.open_gate("x")
    assert follower.stdout.read(9) == "err | two"
    place.open_gate("y")
    assert follower.stdout.read() == "\nthrée\u2028\n" and follower.wait(PATIENCE) == 0
    place.wait_for("job", "FAILED")

    merged = "one\nerr | two\nthrée\u2028\n"
    assert easytask(place, "logs", "job") == (merged, "This is the output of job/b, which is FAILED.\n")
    assert easytask(place, "logs", "b", "--stream", "stderr").out == "two"
    assert easytask(place, "scheduler", "task-run-logs", "b") == ("one\nthrée\u2028\n", "two")
    assert "out | one\n    err | two\n    out | thr" in easytask(place, "why", "b").out
    stamps = [line.split()[0] for line in easytask(place, "logs", "b", "--times").out.split("\n")[:-1]]
    assert len(stamps) == 3 and sorted(stamps, key=datetime.fromisoformat) == stamps
    for command in (["logs", "b"], ["scheduler", "task-run-logs", "b"]):
        as_json = easytask(place, *command, "-o", "json").json
        assert yaml.safe_load(easytask(place, *command, "-o", "yaml").out) == as_json
    assert (as_json["stdout"], as_json["stderr"]) == ("one\nthrée\u2028\n", "two")

    scheduled = datetime.fromtimestamp(place.runs("job/b")[0].scheduled_at, UTC).astimezone()
    place.define(group("job", a=task(), b=after("S:a", cmd="echo new")))
    send(place, "REFRESH_GRAPH")
    send(place, "FORCE_RUN_TASK", "job", run_date="2020-01-01")
    until(lambda: easytask(place, "logs", "b", "-d", "20200101", exits=None).out == "new\n")
    for which in (["b", "--run", first], ["--run", first], ["b", "--at", f"{scheduled:%H:%M:%S}"]):
        assert easytask(place, "logs", *which).out == merged
    assert "no run" in easytask(place, "logs", "--run", 999, exits=1).err
    assert "no such run" in easytask(place, "logs", "b", "-d", "20190101", exits=1).err


def test_a_log_that_is_larger_than_memory_is_read_in_every_form(served):
    place = served(single("x", cmd="echo"))
    send(place, "FORCE_RUN_TASK", "x")
    place.wait_for("x", "SUCCESS")
    with files_of(place, "x").stdout.open("ab") as file:
        file.writelines(b"x" * (1 << 20) for _ in range(200))

    def limit_memory():
        resource.setrlimit(resource.RLIMIT_DATA, (150 << 20, 150 << 20))

    for command in (["scheduler", "task-run-logs", "x"], ["logs", "x"]):
        reader = place.spawn(*command, "-o", "json", stdout=subprocess.PIPE, preexec_fn=limit_memory)
        assert sum(map(len, iter(lambda out=reader.stdout: out.read(1 << 20), b""))) > 200 << 20
        assert reader.wait() == 0
    files_of(place, "x").stdout.unlink()


def test_endless_output_waits_at_the_reserve_until_an_operator_makes_room(make_workspace, easytask, tmp_path):
    with mounted(tmp_path / "disk", "mount", "-t", "tmpfs", "-o", "size=60m", "tmpfs") as disk:
        big = single("big", cmd=f"seq -f %0999g 70000; {gated('big')}")
        place = make_workspace(big, single("small", cmd="seq 1000"), root=disk / "work")
        place.serve()
        send(place, "FORCE_RUN_TASK", "big")
        (problem,) = until(lambda: place.read(open_problems))
        assert (problem.kind, problem.name) == ("disk", "big")
        assert "waits for disk space" in place.row("big").reason
        assert 5 << 20 < shutil.disk_usage(disk).free < 7 << 20
        send(place, "FORCE_RUN_TASK", "small")
        place.wait_for("small", "SUCCESS")

        log = files_of(place, "big").stdout
        before = log.read_bytes()
        assert (
            easytask(place, "delete-logs", "-o", "json").json[0]["bytes"] == len(before) == log.stat().st_size
        )
        easytask(place, *shlex.split(problem.summary.partition("To delete them: ")[2])[3:])
        place.open_gate("big")
        place.wait_for("big", "SUCCESS")
        until(lambda: not place.read(open_problems))
        note, _, rest = log.read_bytes().partition(b"\n")
        assert re.search(rb"deleted \d+\.\d MB", note)
        assert before + rest == b"".join(b"%0999d\n" % number for number in range(1, 70001))
        assert easytask(place, "logs", "small").out.endswith("\n1000\n")
        place.clear_away()


def test_a_job_is_adopted_with_its_result_though_the_logs_were_deleted(make_workspace, easytask):
    cmd = f"echo early; echo n=7 > $EASYTASK_OUTPUT; {gated('a')}; echo late >&2; exit 3"
    job = group(a=task(cmd=cmd, success_exit_codes=[3]), b=after("V:a.n == 7"))
    place = make_workspace(job, single("ends", cmd=f"{gated('ends')}; exit 4"))
    scheduler = place.serve()
    send(place, "FORCE_RUN_TASK", "job", "ends")
    until(lambda: place.state("a") == place.state("ends") == "RUNNING")
    place.cli("stop")
    scheduler.wait(PATIENCE)
    shutil.rmtree(place.workspace.logs)
    place.open_gate("ends")
    until(files_of(place, "ends").status.exists)

    place.serve()
    assert any("adopted 1 attempt still running" in each.reason for each in place.events())
    place.open_gate("a")
    place.wait_for("b", "SUCCESS")
    assert [place.runs(name)[0].exit_code for name in ("job/a", "ends")] == [3, 4]
    assert (len(place.starts("a")), easytask(place, "logs", "a").out) == (1, "err | late\n")


def test_terminate_works_in_a_python_without_pidfds(served, monkeypatch):
    monkeypatch.delattr(os, "pidfd_open", raising=False)
    place = served(single("x", cmd=gated("x")))
    send(place, "FORCE_RUN_TASK", "x")
    (pid,) = until(lambda: place.starts("x"))
    send(place, "TERMINATE_TASK", "x")
    place.wait_for("x", "TERMINATED")
    assert not is_running(pid)


def test_secrets_are_written_by_flags_and_init_keeps_the_settings_private(make_workspace, easytask):
    place = make_workspace()
    place.workspace.settings_file.unlink()
    easytask(place, "init")
    assert place.workspace.settings_file.stat().st_mode & 0o777 == 0o600
    easytask(
        place, "tasks", "create", "-n", "x", "-c", "true", "--secrets", "A=file:a", "--secrets", "B=env:B"
    )
    easytask(place, "tasks", "update", "x", "--secrets", "C=file:c", "--unset", "secrets.A")
    assert json.loads(easytask(place, "tasks", "export", "x").out)[0]["secrets"] == {
        "B": "env:B",
        "C": "file:c",
    }


def test_the_note_of_deleted_output_comes_first_though_the_job_writes_at_once(tmp_path):
    workspace = Workspace(tmp_path)
    workspace.state_dir.mkdir()
    attempt = Attempt(key="day/1.1.a", task_run_id=1, number=1, cmd="yes", decided_at=0)
    files = AttemptFiles(workspace.logs, attempt.key)
    with open(files.open(STDOUT), "ab") as log:
        job = subprocess.Popen(["bash", "-c", "while :; do echo line; done"], stdout=log)
    try:
        for _ in range(200):
            until(lambda: files.size(STDOUT) > 200)
            delete_output(workspace, attempt, "ann")
            assert files.stdout.read_bytes().startswith(b"[easytask: ann deleted ")
    finally:
        job.kill()
        job.wait()


def test_not_secret_shows_a_variable_everywhere_and_an_alert_hides_a_password_in_a_url(served, easytask, web):  # noqa: F811
    env = {"PAGE_TOKEN": "page-17", "DB_PASS": "it's/mine"}
    job = single("x", cmd='set -x; : "$DB_PASS" $PAGE_TOKEN //app:it%27s%2Fmine@db; false', env=env)
    hook = f'[notifiers]\nhook = "http://{web.up().address}/"'
    place = served(job, settings=f'not_secret = "PAGE_TOKEN"\nalert = "hook"\n{hook}')
    send(place, "FORCE_RUN_TASK", "x")
    until(lambda: web.requests)
    assert "+ : '***' page-17 //app:***@db" in web.requests[0].json["message"]
    assert easytask(place, "tasks", "get", "x", "-o", "json").json["env"] == env | {"DB_PASS": "***"}
