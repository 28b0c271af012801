"""All of a host's output reaches the scheduler, however far behind the copy is."""

import hashlib
import signal
import subprocess

import pytest

from easytask_tui.runners.files import AttemptFiles
from tests.support.cluster import on
from tests.support.serving import send
from tests.support.waiting import until
from tests.support.workspaces import gated

FLOOD = "seq -f %0999g 50000"  # 50 MB


@pytest.mark.parametrize("how", ["SUCCESS", "TERMINATED"])
@pytest.mark.parametrize("kind", ["ssh", "worker"])
def test_output_that_was_written_while_the_host_was_cut_off_arrives_whole(
    served, ssh_host, broker, machine, kind, how
):
    host = ssh_host() if kind == "ssh" else machine(broker.url, "db").start()
    settings = host.settings("db") if kind == "ssh" else f'broker = "{broker.url}"'
    place = served(on("db", "t", f"{gated('first')}; {FLOOD}; {gated('last')}"), settings=settings)
    send(place, "FORCE_RUN_TASK", "t")
    place.wait_for("t", "RUNNING")
    signal_host = host.signal_connections if kind == "ssh" else host.process.send_signal
    signal_host(signal.SIGSTOP)
    host.open_gate("first")
    host.wait_for_start("last")
    if how == "SUCCESS":
        host.open_gate("last")
    else:
        send(place, "TERMINATE_TASK", "t")
    signal_host(signal.SIGCONT)

    copy = AttemptFiles(place.workspace.logs, place.wait_for("t", how).attempt_key).stdout
    if how == "SUCCESS":
        assert copy.stat().st_size == 50_000_000
    until(lambda: not list(host.workspace.entries()), "the host to forget what was collected")
    whole = subprocess.run(FLOOD.split(), capture_output=True).stdout
    assert hashlib.sha256(copy.read_bytes()).digest() == hashlib.sha256(whole).digest()
