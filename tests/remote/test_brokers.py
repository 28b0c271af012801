"""Each kind of broker fails in mid-run, and nothing is lost or run twice."""

import re
from pathlib import Path

import pytest

from tests.support.brokers import SENTINEL_PASSWORD, RabbitMQ, Sentinel, certificate
from tests.support.cluster import PASSWORD, on, output_of
from tests.support.serving import send
from tests.support.waiting import until
from tests.support.workspaces import counted, gated

MANUAL = (Path(__file__).parents[2] / "docs" / "hosts.md").read_text()
LATER = [f"later{number}" for number in range(10)]


def run_through(served, machine, url, fail, recover):
    """One task ends during the failure, one outlasts it, and ten are offered during it."""
    workers = [machine(url, "db").start() for _ in range(2)]
    tasks = [on("db", name, f"echo before; {gated(name)}; echo after") for name in ("ends", "outlasts")]
    tasks += [{"name": "here", "cmd": gated("here")}]
    tasks += [on("db", name, counted(name), dependency="(S:here)") for name in LATER]
    place = served({"name": "g", "tasks": tasks}, settings=f'broker = "{url}"')
    send(place, "FORCE_RUN_TASK", "g")
    for name in ("ends", "outlasts"):
        place.wait_for(name, "RUNNING")

    fail()
    place.open_gate("here")
    for worker in workers:
        worker.open_gate("ends")
    place.wait_for(LATER[-1], "TRIGGER")
    recover()
    for name in ("ends", *LATER):
        place.wait_for(name, "SUCCESS")
    for worker in workers:
        worker.open_gate("outlasts")

    place.wait_for("g", "SUCCESS")
    for name in ("ends", "outlasts", *LATER):
        assert sum(len(worker.starts(name)) for worker in workers) == 1
    assert output_of(place, "ends") == output_of(place, "outlasts") == "before\nafter\n"
    until(lambda: not any(worker.held() for worker in workers), "the workers to forget what was collected")
    assert [worker.process.poll() for worker in workers] == [None, None]
    logs = place.workspace.scheduler_log.read_text() + workers[0].log.read_text()
    assert "the broker cannot be reached" in logs
    assert PASSWORD not in logs and SENTINEL_PASSWORD not in logs


def test_a_sentinel_failover_loses_and_doubles_nothing(served, machine, tmp_path):
    with Sentinel(tmp_path) as sentinel:
        sentinel.start()
        run_through(served, machine, sentinel.url, sentinel.kill_the_master, recover=lambda: None)


@pytest.mark.timeout(600)
def test_a_rabbitmq_restart_loses_and_doubles_nothing_with_the_manuals_user_and_tls(
    served, machine, make_workspace, easytask, tmp_path
):
    allowed = re.search(r"^allowed='(.*)'$", MANUAL, re.MULTILINE)[1]
    with RabbitMQ(tmp_path, allowed) as rabbit:
        rabbit.start()
        wrong = {
            "certificate verify failed": rabbit.url.replace(
                "rabbit.crt", certificate(tmp_path, "other").name
            ),
            "mismatch": rabbit.url.replace("127.0.0.1", "localhost"),
            "ACCESS_REFUSED": rabbit.url.replace(PASSWORD, "mistyped"),
        }
        for cause, url in wrong.items():
            told = easytask(make_workspace(settings=f'broker = "{url}"'), "agents", "test", "db", exits=1).err
            assert cause in told
            assert "mistyped" not in told
        run_through(served, machine, rabbit.url, rabbit.kill, rabbit.start)


def test_another_programs_queue_and_keys_are_left_alone(serve, broker, machine, easytask):
    broker.client.lpush("db", "another program's message")
    machine(broker.url, "db").start()
    place = serve(on("db", "t", "true"))
    send(place, "FORCE_RUN_TASK", "t")
    place.wait_for("t", "SUCCESS")
    assert easytask(place, "agents", "test", "-o", "json").json == [
        {"host": "db", "status": "ok", "error": None}
    ]
    assert broker.client.llen("db") == 1
    names = [*broker.client.keys(), *broker.client.pubsub_channels()]
    assert [name for name in names if not name.startswith(b"easytask:")] == [b"db"]
