"""Which runner gets an attempt."""

from tests.support.cluster import on
from tests.support.serving import send
from tests.support.workspaces import counted, gated


def test_a_host_that_no_runner_serves_is_rejected_until_a_broker_is_set(served, broker, machine):
    place = served(on("db1", "x", counted("x"), retry_attempts=1))
    send(place, "FORCE_RUN_TASK", "x")
    reason = place.wait_for("x", "REJECTED").reason
    assert all(word in reason for word in ("db1", "local_hosts", "broker"))

    worker = machine(broker.url, "db1").start()
    place.workspace.settings_file.write_text(f'broker = "{broker.url}"')
    send(place, "REFRESH_GRAPH")
    send(place, "FORCE_RUN_TASK", "x")
    place.wait_for("x", "SUCCESS")
    assert (len(worker.starts("x")), place.starts("x")) == (1, [])


def test_without_its_broker_only_what_no_worker_has_accepted_is_rejected(
    serve, served, broker, machine, easytask
):
    worker = machine(broker.url, "db").start()
    place = serve(on("db", "taken", gated("taken")), on("away", "waiting", "true"))
    send(place, "FORCE_RUN_TASK", "taken", "waiting")
    place.wait_for("taken", "RUNNING")
    easytask(place, "stop")

    served(root=place.root)
    place.wait_for("waiting", "REJECTED")
    assert place.state("taken") == "RUNNING"
    place.workspace.settings_file.write_text(f'broker = "{broker.url}"')
    send(place, "REFRESH_GRAPH")
    worker.open_gate("taken")
    place.wait_for("taken", "SUCCESS")
    assert len(worker.starts("taken")) == 1
