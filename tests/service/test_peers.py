"""The parts that serve other schedulers go on after a fault, and hold up no stop. The database is a mock."""

import asyncio
import errno
import subprocess
import threading
from contextlib import closing
from pathlib import Path
from unittest.mock import AsyncMock, Mock

import pytest

from easytask_tui.runners import processes, status
from easytask_tui.runners.files import AttemptFiles
from easytask_tui.runners.remote.spool import Spool, SpooledAttempt
from easytask_tui.service.peers import machine_agent
from easytask_tui.service.peers.machine_agent import MachineAgent
from easytask_tui.service.peers.own_files import LeaderFiles
from easytask_tui.service.starting import leader
from tests.support.waiting import eventually, until

DISK_FULL = OSError(errno.ENOSPC, "No space left on device")


@pytest.fixture
def workspace(make_workspace):
    workspace = make_workspace().workspace
    (workspace.state_dir / "agent").mkdir(parents=True)
    return workspace


def fail_once(monkeypatch, owner, name):
    real, faults = getattr(owner, name), [DISK_FULL]

    def failing(*arguments, **options):
        if faults:
            raise faults.pop()
        return real(*arguments, **options)

    monkeypatch.setattr(owner, name, failing)
    return faults


@pytest.mark.parametrize(
    ("owner", "name"),
    [(Path, "write_text"), (machine_agent, "Agent"), (MachineAgent, "_ask_the_leader")],
    ids=["taking its folder", "starting", "sending"],
)
def test_the_agent_reaches_the_leader_after_a_fault(workspace, monkeypatch, owner, name):
    peers = Mock(**{"ask.return_value": b""})
    monkeypatch.setattr(machine_agent, "Peers", lambda _: peers)
    faults = fail_once(monkeypatch, owner, name)
    with closing(MachineAgent(workspace, Mock())):
        until(lambda: peers.ask.called, "a status", 15)
    assert not faults


def test_a_command_that_was_killed_with_its_supervisor_is_not_running(workspace):
    spool = Spool.take(workspace.root, ["here"], workspace.state_dir / "agent")
    spool.add(entry := SpooledAttempt("workspace", "2027-01-01/1.1.a", processes.boot_id(), {}))
    spool.release()
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as child:
        identity = processes.identity_of(child.pid)
        status.append(
            AttemptFiles(spool.logs, entry.local_key), {"supervisor": identity, "command": identity}
        )
        assert machine_agent.is_running_commands(workspace)
    assert not machine_agent.is_running_commands(workspace)
    assert machine_agent.has_commands(workspace)


async def test_the_leader_still_tells_of_work_after_a_fault(monkeypatch):
    monkeypatch.setattr(leader, "_PAUSE_AFTER_A_FAULT", 0)
    monkeypatch.setattr(leader.health, "of_the_leader", lambda _: {})
    scheduler, membership = Mock(), Mock(**{"roster.has_standbys": False})
    scheduler.files.compare = AsyncMock(side_effect=DISK_FULL)
    leading = asyncio.create_task(leader.Leader(scheduler, membership).run())
    await eventually(lambda: scheduler.files.compare.called)
    scheduler.remote.machines_with_work.return_value = ["alpha"]
    await eventually(lambda: membership.says["machines_with_work"] == ["alpha"])
    leading.cancel()


def test_files_that_do_not_answer_hold_up_no_stop():
    is_looking, may_answer, answers = threading.Event(), threading.Event(), []

    def look():
        is_looking.set()
        answers.append(may_answer.wait(15))

    async def stop_meanwhile():
        comparing = asyncio.create_task(files.compare())
        await eventually(is_looking.is_set)
        comparing.cancel()

    files = LeaderFiles(Mock(look=look), Mock())
    files.may_be_older = True
    asyncio.run(stop_meanwhile())
    assert not answers
    may_answer.set()
