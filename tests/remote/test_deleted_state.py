"""A host whose state folder is deleted goes on, and what it no longer knows of is lost."""

import shutil
import signal

import psutil
import pytest

from tests.support.cluster import on, problems_of
from tests.support.serving import send
from tests.support.waiting import until
from tests.support.workspaces import counted, gated, is_running

pytestmark = pytest.mark.usefixtures("short_waits")
TASKS = on("db", "long", gated("long"), retry_attempts=1), on("db", "next", counted("next"))


def loses_one_and_runs_the_next(place, host, delete):
    send(place, "FORCE_RUN_TASK", "long")
    pid = host.wait_for_start("long")
    place.wait_for("long", "RUNNING")
    supervisor = psutil.Process(pid).parent()
    try:
        delete()
        send(place, "FORCE_RUN_TASK", "next")
        place.wait_for("next", "SUCCESS")
        assert "state folder was deleted" in place.wait_for("long", "FAILED").reason
        assert len(host.starts("long")) == len(host.starts("next")) == 1
        until(lambda: not problems_of(place, "unreachable"), "no problem of the host to be left")
    finally:  # no status file names them any more
        supervisor.kill()
        host.open_gate("long")
        until(lambda: not is_running(pid), "the command to end")


@pytest.mark.parametrize("when", ["connected", "cut off"])
def test_an_ssh_host(served, ssh_host, when):
    host = ssh_host()

    def delete():
        stalled = host.signal_connections(signal.SIGSTOP) if when == "cut off" else []
        shutil.rmtree(host.root / ".local")
        for connection in stalled:
            connection.kill()

    loses_one_and_runs_the_next(place := served(*TASKS, settings=host.settings("db")), host, delete)
    assert [(each["name"], each["status"]) for each in place.json("agents", "list")] == [("db", "up")]


@pytest.mark.parametrize("when", ["running", "stopped", "only its entries"])
def test_a_worker(serve, broker, machine, when):
    worker = machine(broker.url, "db").start()

    def delete():
        if when == "stopped":
            worker.kill()
        shutil.rmtree(
            worker.workspace.folder / "entries" if when == "only its entries" else worker.state_home
        )
        if when == "stopped":
            worker.start()

    loses_one_and_runs_the_next(serve(*TASKS), worker, delete)


def test_another_worker_on_the_machine_does_not_make_a_silent_ones_attempt_lost(serve, broker, machine):
    first, place = machine(broker.url, "db").start(), serve(*TASKS)
    send(place, "FORCE_RUN_TASK", "long")
    place.wait_for("long", "RUNNING")
    first.kill()
    until(lambda: place.row("long").reason.startswith("unreachable"), "the silence to show")
    machine(broker.url, "db").start()
    send(place, "FORCE_RUN_TASK", "next")
    place.wait_for("next", "SUCCESS")
    first.start().open_gate("long")
    place.wait_for("long", "SUCCESS")
