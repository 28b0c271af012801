import os
import signal

import psutil
import pytest

from easytask_tui.engine.model.attempts import Ending
from easytask_tui.runners import processes, supervisor_pool
from easytask_tui.runners.status import STOP_SIGNAL
from tests.support.waiting import eventually


@pytest.fixture(autouse=True)
def kept_for_long(monkeypatch):
    monkeypatch.setattr(supervisor_pool, "_KEPT_FOR", 600)


async def idle_supervisor_after(host, cmd, **fields):
    supervisor = (await host.run(cmd, **fields)).status["supervisor"]
    pool = host.runner._attempts._dispatcher._pool
    await eventually(lambda: list(pool._receive()) or pool._idle)
    return supervisor


async def test_a_supervisor_takes_attempt_after_attempt_and_keeps_nothing_of_any(host):
    host.write("profiles/p.sh", "FROM_PROFILE=1")
    supervisor = await idle_supervisor_after(host, "true")
    process = psutil.Process(processes.pid_of(supervisor))
    fields = {"stdout": "named", "cwd": "profiles", "profile": "p", "env": {"SECRET": "x"}}
    assert await idle_supervisor_after(host, "echo out; echo err >&2", **fields) == supervisor
    await eventually(lambda: not process.open_files())
    assert process.cwd() == "/"
    attempt = await host.run('echo "[$SECRET$FROM_PROFILE]"; exit 4')
    assert attempt.status["supervisor"] == supervisor
    assert (attempt.stdout, attempt.stderr, attempt.end.exit_code) == ("[]\n", "", 4)
    assert host.read("named") == "out\n"


async def test_another_users_rights_do_not_carry_over(host, other_user):
    supervisor = await idle_supervisor_after(host, "true", run_as_user=other_user.pw_name)
    attempt = await host.run("id -u")
    assert (attempt.status["supervisor"], attempt.stdout) == (supervisor, f"{os.geteuid()}\n")


async def test_a_stop_that_came_too_late_does_not_reach_the_next_attempt(host):
    supervisor = await idle_supervisor_after(host, "true")
    processes.send(supervisor, STOP_SIGNAL)
    attempt = await host.run("true")
    assert (attempt.status["supervisor"], attempt.end.how) == (supervisor, Ending.EXITED)


async def test_one_that_left_a_child_behind_takes_no_other(host):
    attempt = await host.run("sleep 600 >/dev/null 2>&1 &")
    await eventually(lambda: not processes.is_alive(attempt.status["supervisor"]))
    assert [process.name() for process in host.processes()] in (["sleep"], ["bash"])


@pytest.mark.usefixtures("quick_poll")
async def test_an_order_for_one_that_has_died_goes_to_a_new_one(host):
    supervisor = await idle_supervisor_after(host, "true")
    processes.send(supervisor, signal.SIGKILL)
    assert (await host.run("echo ran")).stdout == "ran\n"


async def test_an_order_too_large_for_its_pipe_runs_once(host):
    await idle_supervisor_after(host, "true")
    await host.run("echo ran >> runs #" + "x" * 100_000)
    assert host.read("runs") == "ran\n"


async def test_one_that_is_not_needed_leaves(host, monkeypatch):
    monkeypatch.setattr(supervisor_pool, "_KEPT_FOR", 0.01)
    supervisor = (await host.run("true")).status["supervisor"]
    await eventually(lambda: not processes.is_alive(supervisor))
