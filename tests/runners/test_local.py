import os
import socket
import subprocess

import psutil
import pytest

from easytask_tui.config.settings import Settings
from easytask_tui.engine.model.attempts import Ending
from easytask_tui.runners import processes, status
from easytask_tui.runners.files import fifo_beside
from easytask_tui.runners.local_runner import LocalRunner
from easytask_tui.runners.runner import EarlierAttempt, Found
from tests.support.waiting import eventually

GATED = "echo ran >> runs; until [ -e go ]; do sleep 0.02; done; exit 3"


async def fork_server_of(host):
    attempt = host.start("sleep 600")
    return psutil.Process((await attempt.began()).pid).parent().parent()


@pytest.mark.parametrize("name", ["localhost", socket.gethostname().upper(), "db1"])
async def test_this_hosts_names_run_here(host, name):
    host.runner.configure(Settings(local_hosts=("db1",)))
    assert (await host.run("true", run_on_host=name)).end.exit_code == 0


async def test_an_attempt_for_another_host_that_was_stored_with_no_queue_is_rejected(host):
    attempt = host.start("touch ran", run_on_host="db1")
    assert attempt.reports == []  # never from inside the call
    end = await attempt.ended()
    assert end.how is Ending.REJECTED
    assert all(word in end.detail for word in ("db1", "local_hosts", "broker"))
    assert not host.has("ran")


async def test_two_runners_given_the_same_launches_run_each_once(host):
    rival = LocalRunner(host.workspace, Settings(), lambda report: None)
    rival.open()
    attempts = [host.decide(f"echo {number} >> runs") for number in range(40)]
    for attempt in attempts:
        rival.launch(attempt.launch)
        host.runner.launch(attempt.launch)
    for attempt in attempts:
        await attempt.ended()
    rival.close()
    assert sorted(map(int, host.read("runs").split())) == list(range(40))


async def test_after_a_reboot_an_unclaimed_attempt_is_lost_for_good(host):
    attempt = host.decide("touch ran")
    assert host.runner.adopt(attempt.launch, EarlierAttempt(may_have_run=True)) is Found.LOST
    assert (await attempt.ended()).how is Ending.LOST
    host.restart()
    assert host.runner.adopt(attempt.launch, EarlierAttempt()) is Found.LOST


async def test_a_command_without_its_supervisor_is_stopped_without_being_adopted(host):
    attempt = host.start("sleep 600 & sleep 600")
    await attempt.began()
    await eventually(lambda: len(host.processes()) == 3)
    host.restart()
    await attempt.kill("supervisor")
    host.runner.stop(attempt.key)
    await eventually(lambda: not host.processes())


@pytest.mark.usefixtures("quick_poll")
async def test_with_supervisor_and_command_both_killed_it_is_lost(host):
    attempt = host.start("sleep 600")
    await attempt.began()
    await attempt.kill("supervisor", "command")
    assert (await attempt.ended()).how is Ending.LOST


@pytest.mark.parametrize("differing", ["boot", "start"])
async def test_a_stranger_with_the_same_pid_is_never_signalled(host, differing):
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as stranger:
        boot, pid, start = processes.find(stranger.pid).identity.split(":")
        earlier = f"earlier:{pid}:{start}" if differing == "boot" else f"{boot}:{pid}:{int(start) - 1}"
        attempt = host.decide("touch ran")
        status.append(attempt.files, {"supervisor": earlier, "command": earlier})
        assert (
            host.runner.adopt(attempt.launch, EarlierAttempt(may_have_run=differing == "boot")) is Found.LOST
        )
        host.runner.stop(attempt.key)
        assert (await attempt.ended()).how is Ending.LOST
    assert stranger.returncode == 0


async def test_silence_is_not_death(host, monkeypatch):
    monkeypatch.setattr("easytask_tui.runners.local.POLL_INTERVAL", 0.001)
    end = (await host.run("sleep 0.5")).end
    assert (end.how, end.exit_code) == (Ending.EXITED, 0)


async def test_notifications_alone_bring_the_result(host, monkeypatch):
    monkeypatch.setattr("easytask_tui.runners.local.POLL_INTERVAL", 600)
    assert (await host.run("exit 3")).end.exit_code == 3


@pytest.mark.usefixtures("quick_poll")
async def test_polling_alone_brings_the_result(host):
    os.unlink(fifo_beside(host.workspace.logs))
    assert (await host.run("exit 3")).end.exit_code == 3


async def test_deleting_the_logs_does_not_run_a_command_again(host):
    attempt = host.start(GATED)
    await attempt.began()
    attempt.files.status.unlink()
    host.runner.launch(attempt.launch)
    host.write("go")
    assert (await attempt.ended()).exit_code == 3
    assert host.read("runs") == "ran\n"


@pytest.mark.usefixtures("quick_poll")
async def test_orders_lost_with_the_fork_server_are_sent_again(host):
    server = await fork_server_of(host)
    server.suspend()
    attempt = host.start("echo ran")
    server.kill()
    assert (await attempt.ended()).exit_code == 0
    assert attempt.stdout == "ran\n"


async def test_the_fork_server_keeps_no_zombie_and_leaves_with_its_runner(host, monkeypatch):
    monkeypatch.setattr("easytask_tui.runners.supervisor_pool._KEPT_FOR", 0.01)
    server = await fork_server_of(host)
    await host.run("true")
    await eventually(lambda: len(server.children()) == 1)  # the sleeper's supervisor
    host.runner.close()
    await eventually(lambda: not server.is_running())
    assert len(host.processes()) == 1


async def test_a_burst_of_large_orders_costs_the_scheduler_no_descriptors(host):
    before = psutil.Process().num_fds()
    attempts = [host.start("exec sleep 600 #" + "x" * 50_000) for _ in range(40)]
    for attempt in attempts:
        await attempt.began()
    assert psutil.Process().num_fds() <= before


@pytest.mark.usefixtures("quick_poll")
async def test_logs_that_cannot_be_made_reject_the_task(host):
    host.workspace.logs.write_text("not a folder")
    attempt = await host.run("touch ran")
    assert attempt.end.how is Ending.REJECTED
    assert "cannot keep its status" in attempt.end.detail
    assert not host.has("ran")


@pytest.mark.usefixtures("quick_poll")
async def test_nothing_starts_on_a_full_disk_until_it_is_freed(host, log_disk, caplog):
    log_disk.fill()
    attempt = host.start("echo ran >> runs", task_accept_expiry_time=0.1)
    await eventually(lambda: "No space left" in caplog.text)
    assert not host.has("runs")
    log_disk.free()
    assert (await attempt.ended()).exit_code == 0
    assert host.read("runs") == "ran\n"
