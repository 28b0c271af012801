"""Tasks on a worker, through a real scheduler. `tests/runners/test_contract.py` has what all runners share."""

import os
import shlex
import signal
import subprocess

import pytest

from tests.support.cluster import PASSWORD, on, output_of, problems_of
from tests.support.machine import mounted
from tests.support.serving import send
from tests.support.waiting import PATIENCE, until
from tests.support.workspaces import gated, is_running


@pytest.fixture
def worker(broker, machine):
    return machine(broker.url, "DB")


def test_a_profile_travels_as_plain_text_and_variables_are_the_workers_own(serve, worker):
    worker.environment |= {"REGION": "eu", "CELERY_BROKER_URL": "memory://"}
    worker.start()
    place = serve(
        on("Db", "read", "echo $GREETING ${E:REGION} $SITE", profile="shop"),
        settings='pass_env = ["REGION"]\nenv = {GREETING = "bye", SITE = "${E:REGION}-1"}',
    )
    (place.root / "profiles").mkdir()
    (place.root / "profiles" / "shop.sh").write_text("\ufeffexport GREETING=hello\r\n")
    send(place, "FORCE_RUN_TASK", "read")
    place.wait_for("read", "SUCCESS")
    assert output_of(place, "read") == "hello eu eu-1\n"


def test_items_and_parameters_reach_a_worker_as_text(serve, worker):
    worker.start()
    load = on("db", "load", 'echo ${E:region} "$EASYTASK_ITEM"', for_each=["a/b", "$(id) *"])
    place = serve({"name": "job", "params": {"region": "eu"}, "tasks": [load]})
    send(place, "FORCE_RUN_TASK", "job", params={"region": "it's `id`"})
    place.wait_for("job", "SUCCESS")
    for item in load["for_each"]:
        assert output_of(place, f"job/load[{item}]") == f"it's `id` {item}\n"


def test_terminate_leaves_no_process_even_after_the_worker_was_restarted(serve, worker):
    worker.start()
    stubborn = shlex.quote("trap '' TERM; echo $$ >> tree.ran; sleep 600")
    cmd = f"(setsid bash -c {stubborn} &); sleep 600 & echo $! >> tree.ran; "
    place = serve(on("db", "tree", cmd + gated("tree")), settings="kill_grace = 0.1")
    send(place, "FORCE_RUN_TASK", "tree")
    until(lambda: len(set(worker.starts("tree"))) == 3, "the whole tree")
    worker.process.send_signal(signal.SIGTERM)
    assert worker.process.wait(PATIENCE) == 0
    send(place, "TERMINATE_TASK", "tree")
    assert all(map(is_running, worker.starts("tree")))

    worker.start()
    place.wait_for("tree", "TERMINATED")
    assert not any(map(is_running, worker.starts("tree")))
    worker.wait_for_end()


def test_output_is_followed_as_it_comes_and_all_of_it_is_kept(serve, worker):
    worker.start()
    place = serve(on("db", "talk", f"echo first; {gated('talk')}; seq 500000; printf '\\xff'"))
    send(place, "FORCE_RUN_TASK", "talk")
    run_id = place.row("talk").run_id
    follower = place.spawn(
        "scheduler", "task-run-logs", run_id, "--follow", stdout=subprocess.PIPE, bufsize=0
    )
    assert follower.stdout.readline() == b"first\n"
    worker.open_gate("talk")
    rest, _ = follower.communicate(timeout=PATIENCE)
    assert rest == subprocess.check_output(["seq", "500000"]) + b"\xff"


def test_an_ad_hoc_command_runs_on_each_host_named(serve, worker, broker, machine, easytask):
    other = machine(broker.url, "etl,web").start()
    worker.start()
    place = serve(on("db", "unused", "true"))
    easytask(place, "events", "adhoc", "--name", "where", "--cmd", "pwd", "--queues", "db,web,localhost")
    place.wait_for("where", "SUCCESS")
    found = [output_of(place, f"where/{host}").strip() for host in ("db", "web", "localhost")]
    assert found == [str(each.root) for each in (worker, other, place)]

    listed = easytask(place, "agents", "list", "-o", "json").json
    assert sorted((each["queues"], each["status"]) for each in listed) == [
        (["db"], "up"),
        (["etl", "web"], "up"),
    ]
    assert all(each["last_seen"] and each["load"] >= 0 for each in listed)


def test_the_password_is_kept_nowhere(serve, worker, broker, easytask):
    worker.environment["COPY"] = broker.url
    worker.start()
    place = serve(on("db", "env", "env; cat /proc/$PPID/environ"), settings='pass_env = ["COPY"]')
    send(place, "ENABLE_DEBUG")
    send(place, "FORCE_RUN_TASK", "env")
    place.wait_for("env", "SUCCESS")
    assert "EASYTASK_TASK=env" in output_of(place, "env")
    broker.kill()
    until(lambda: "cannot be reached" in worker.log.read_text(), "the worker to notice")
    told = until(lambda: easytask(place, "agents", "list").err, "the scheduler to notice")
    assert f"127.0.0.1:{broker.port}" in told

    assert PASSWORD not in told + easytask(place, "scheduler", "health", "-o", "json").out
    # Another process reads them: closing the store's file here would drop this one's locks on it.
    folders = [place.workspace.state_dir, worker.state_home, worker.log]
    found = subprocess.run(
        ["grep", "-rlF", "-D", "skip", PASSWORD, *map(os.fspath, folders)], capture_output=True
    )
    assert (found.returncode, found.stdout) == (1, b"")


def test_a_secret_is_read_and_masked_on_the_worker_and_its_log_keeps_its_order(
    serve, broker, worker, easytask
):
    worker.environment |= {"VAULT": "open-sesame", "COPY": broker.url}
    worker.start()
    cmd = f"echo $KEY >&2; {gated('x')}; echo ${{#KEY}}"
    url = on("db", "url", "true", secrets={"URL": "env:COPY"})
    place = serve(on("db", "x", cmd, secrets={"KEY": "env:VAULT"}), url)
    send(place, "FORCE_RUN_TASK", "x", "url")
    until(lambda: easytask(place, "logs", "x", exits=None).out)
    worker.open_gate("x")
    place.wait_for("x", "SUCCESS")
    assert easytask(place, "logs", "x").out == "err | ***\n11\n"
    place.wait_for("url", "REJECTED")


def test_the_copy_of_a_large_output_waits_at_the_schedulers_reserve(
    make_workspace, broker, worker, easytask, tmp_path
):
    worker.start()
    with mounted(tmp_path / "disk", "mount", "-t", "tmpfs", "-o", "size=24m", "tmpfs") as disk:
        big = on("db", "big", "seq -f %0999g 25000")
        place = make_workspace(big, settings=f'broker = "{broker.url}"', root=disk / "work")
        place.serve()
        send(place, "FORCE_RUN_TASK", "big")
        (problem,) = until(lambda: problems_of(place, "disk"))
        assert "delete-logs" in problem.summary and place.state("big") == "RUNNING"
        before = output_of(place, "big")
        easytask(place, "delete-logs", place.row("big").run_id)
        place.wait_for("big", "SUCCESS")
        assert (before + output_of(place, "big").partition("\n")[2]).split() == [
            f"{n:0999}" for n in range(1, 25001)
        ]
        place.clear_away()
