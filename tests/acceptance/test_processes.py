"""Faults that befall supervisors and commands, with a real scheduler watching."""

import os
import signal
import subprocess
import time
from pathlib import Path

import psutil
import pytest

from easytask_tui.runners import local
from easytask_tui.service.presence import probe
from tests.support.machine import cannot_run
from tests.support.play import after, group, single, task
from tests.support.serving import send
from tests.support.waiting import until
from tests.support.workspaces import counted, gated, is_running


def running(place, name):
    """The command's pid, once the store has it as running."""
    place.wait_for(name, "RUNNING")
    return until(lambda: place.starts(name))[-1]


def kill_with_supervisor(pid):
    supervisor = psutil.Process(pid).ppid()
    os.kill(supervisor, signal.SIGKILL)
    os.killpg(os.getpgid(pid), signal.SIGKILL)
    until(lambda: not psutil.pid_exists(pid) and not psutil.pid_exists(supervisor), "both to be reaped")


@pytest.fixture
def stranger_with():
    """Starts a process under a chosen pid. Any signal that a stop sends would end it."""
    started = []

    def attempt(pid):
        try:
            Path("/proc/sys/kernel/ns_last_pid").write_text(str(pid - 1))
        except OSError as error:
            cannot_run(f"choosing a pid needs root: {error}")
        started.append(subprocess.Popen(["sleep", "600"], start_new_session=True))
        if started[-1].pid == pid:
            return started[-1]
        started[-1].kill()
        return None

    yield lambda pid: until(lambda: attempt(pid), f"the pid {pid}")
    for process in started:
        process.kill()
        process.wait()


def test_when_all_are_killed_and_a_stranger_takes_the_pid_it_is_lost(make_workspace, stranger_with):
    place = make_workspace(single("x", every="1s", cmd=gated("x"), retry_attempts=3, max_run_time=600))
    scheduler = place.serve()
    pid = running(place, "x")
    run_id = place.row("x").run_id
    scheduler.kill()
    scheduler.wait()
    kill_with_supervisor(pid)
    stranger = stranger_with(pid)

    place.serve()
    lost = place.read(lambda reader: reader.run(run_id))
    assert (lost.state.name, lost.attempt, "lost" in lost.reason) == ("FAILED", 1, True)
    assert lost.finished_at >= lost.started_at
    until(lambda: len(place.starts("x")) == 2, "the next trigger")
    send(place, "TERMINATE_TASK", "x")
    until(lambda: not is_running(place.starts("x")[1]))
    assert stranger.poll() is None


def test_no_second_copy_starts_while_a_command_outlives_its_supervisor(served):
    place = served(single("x", every="1s", cmd=gated("x"), retry_attempts=3))
    pid = running(place, "x")
    psutil.Process(pid).parent().kill()
    triggers = len(place.runs())
    until(lambda: len(place.runs()) >= triggers + 3)
    assert (place.starts("x"), is_running(pid), place.state("x")) == ([pid], True, "RUNNING")
    place.open_gate("x")
    until(lambda: len(place.starts("x")) > 1, "the next trigger")


def test_silence_is_not_death(served, monkeypatch):
    monkeypatch.setattr(local, "POLL_INTERVAL", 0.005)
    place = served(single("x", cmd="sleep 1.5", task_accept_expiry_time=1))
    send(place, "FORCE_RUN_TASK", "x")
    place.wait_for("x", "SUCCESS")


def test_a_command_that_times_out_gets_one_attempt_for_each_trigger(served):
    place = served(single("x", every="1s", cmd="echo $EASYTASK_RUN_ID >> x.ran; sleep 60", max_run_time=0.5))
    until(lambda: len(place.starts("x")) >= 3)
    failed = [run for run in place.runs() if run.state.name == "FAILED"]
    assert len(failed) >= 2 and all(run.attempt == 1 and "timed out" in run.reason for run in failed)
    assert len(set(starts := place.starts("x"))) == len(starts)


@pytest.mark.parametrize(
    ("command", "state"), [(gated("x"), "RUNNING"), (f"{counted('x')}; false", "RESTARTING")]
)
def test_what_is_terminated_is_never_retried(served, command, state):
    place = served(single("x", cmd=command, retry_attempts=3, retry_delay="1h"))
    send(place, "FORCE_RUN_TASK", "x")
    place.wait_for("x", state)
    (pid,) = until(lambda: place.starts("x"))
    send(place, "TERMINATE_TASK", "x")
    place.wait_for("x", "TERMINATED")
    (run,) = place.runs()
    assert (run.attempt, place.starts("x"), is_running(pid)) == (1, [pid], False)


def test_a_start_says_what_was_adopted_collected_lost_and_missed(make_workspace):
    members = {name: task(cmd=gated(name)) for name in ("lives", "ends", "dies")}
    place = make_workspace(
        group(**members, next=after("S:ends", cmd=counted("next"))),
        single("tick", every="1s"),
    )
    scheduler = place.serve()
    send(place, "FORCE_RUN_TASK", "job")
    send(place, "HOLD", "tick")  # its triggers pass, and it adds no attempt to the counts
    until(lambda: place.state("tick") == "ACTIVE")
    pids = {name: running(place, name) for name in members}
    scheduler.kill()
    scheduler.wait()
    supervisor = psutil.Process(pids["ends"]).ppid()
    place.open_gate("ends")
    until(lambda: not is_running(supervisor))
    kill_with_supervisor(pids["dies"])
    killed_at = time.time()
    until(lambda: time.time() > killed_at + 2, "two triggers to pass")

    told = place.cli("serve", "--detach").stderr
    summary = probe(place.workspace).recovery
    assert summary in told and summary == place.events()[-1].reason
    for words in ("without stopping", "adopted 1 attempt", "collected 1 attempt", "lost 1 attempt", "missed"):
        assert words in summary
    place.wait_for("next", "SUCCESS")
    assert [place.state(name) for name in members] == ["RUNNING", "SUCCESS", "FAILED"]
