"""A worker or a broker that fails is never silent."""

import pytest

from tests.support.cluster import on, problems_of
from tests.support.machine import free_port
from tests.support.serving import get, send
from tests.support.waiting import until
from tests.support.workspaces import counted, gated

pytestmark = pytest.mark.usefixtures("short_waits")


def test_a_broker_that_is_full_or_a_replica_is_a_problem_and_both_sides_recover(serve, broker, machine):
    worker = machine(broker.url, "db").start()
    place = serve(on("db", "t", counted("t")), on("db", "hasty", counted("hasty"), task_accept_expiry_time=1))
    faults = {
        "maxmemory": (("CONFIG", "SET", "maxmemory", 1), ("CONFIG", "SET", "maxmemory", 0)),
        "read only replica": (("REPLICAOF", "127.0.0.1", free_port()), ("REPLICAOF", "NO", "ONE")),
    }
    for number, (cause, (spoil, fix)) in enumerate(faults.items(), 1):
        until(broker.waiting_for_offers, "the worker")
        broker.client.execute_command(*spoil)
        send(place, "FORCE_RUN_TASK", "t")
        [problem] = until(lambda: problems_of(place, "broker"), "a problem")
        assert cause in problem.summary
        send(place, "FORCE_RUN_TASK", "hasty")
        assert cause in place.wait_for("hasty", "REJECTED").reason

        broker.client.execute_command(*fix)
        place.wait_for("t", "SUCCESS")
        until(lambda: not problems_of(place, "broker"), "the problem to end")
        assert (len(worker.starts("t")), worker.starts("hasty"), worker.process.poll()) == (number, [], None)


def test_a_killed_worker_is_a_problem_and_an_alert_until_it_is_back(serve, broker, machine, web):
    worker = machine(broker.url, "db").start()
    hook = f'alert = "hook"\n[notifiers]\nhook = "http://{web.up().address}/"'
    place = serve(on("Db", "t", gated("t")), settings=hook)
    send(place, "FORCE_RUN_TASK", "t")
    place.wait_for("t", "RUNNING")
    worker.kill()

    [alert] = until(lambda: web.requests, "an alert")
    assert "unreachable" in alert.json["message"]
    assert [problem.name for problem in problems_of(place, "unreachable")] == ["db"]
    assert get(place, "/health").json["open_problems"] == 1

    worker.start()
    until(lambda: len(web.requests) == 2, "the news that it is resolved")
    worker.open_gate("t")
    place.wait_for("t", "SUCCESS")
    assert (problems_of(place, "unreachable"), len(worker.starts("t"))) == ([], 1)
