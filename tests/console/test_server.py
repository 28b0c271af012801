"""A console on a machine with no workspace, with a real scheduler at the other end."""

import signal

import pytest

from easytask_tui.console import live
from easytask_tui.console.launch import prepare_console
from easytask_tui.service import server
from tests.console.conftest import seated_at
from tests.support.remote import Link
from tests.support.waiting import eventually
from tests.support.workspaces import EASYTASK, gated

TASK = {"name": "a", "cmd": f"echo the first line; {gated('a')}; exit 3"}


@pytest.fixture(autouse=True)
def short_remote_polls(monkeypatch):
    monkeypatch.setattr(live, "_REMOTE_POLL", 0.05)


async def test_a_failure_is_seen_explained_and_rerun(listening):
    place = listening(TASK, settings='timezone = "Asia/Tokyo"\n')
    async with seated_at(prepare_console(place.server()), (100, 30)) as seat:
        await seat.sees(f"127.0.0.1:{place.port}", "scheduler connected", "JST")
        await seat.press("r")
        await seat.sees("starts", "a")
        await seat.press("y", "l")
        await seat.sees("the first line")
        place.open_gate("a")
        await seat.press("escape")
        await seat.sees("a", "F  FAILED")
        await seat.press("w")
        await seat.sees("exit 3")
        await seat.press("R", "y", "escape", "e")
        await eventually(lambda: len(place.starts("a")) == 2)
        assert "edit" not in seat.lines()[-1] and seat.app.is_on_grid


@pytest.mark.parametrize(("role", "watch"), [("viewer", False), ("owner", True)])
async def test_a_viewer_and_watch_are_read_only(listening, role, watch):
    async with seated_at(prepare_console(listening(TASK).server(role), watch=watch), (100, 30)) as seat:
        await seat.press("f")
        await seat.sees("This console is read-only")


async def test_a_lost_connection_shows_and_the_console_carries_on(listening):
    place = listening(TASK, {"name": "b", "cmd": "true"})
    link = Link(place.port)
    try:
        async with seated_at(prepare_console(place.server(url=link.url)), (100, 30)) as seat:
            await seat.press("r", "y", "l")
            await seat.sees("the first line")
            await seat.sees("RUNNING")
            link.cut()
            await seat.sees("RUNNING", "not live")
            await seat.sees("the first line")
            await seat.press("escape", "a")
            await seat.sees("have not been read")
            await seat.press("escape")
            await seat.sees("connection lost")
            await seat.sees("No connection since", "This screen is not live")
            for key in "lwhtngoa":
                await seat.press(key, "escape")
            await seat.press("down", "f")
            await seat.sees("▌", " b ")
            place.cli("run", "b")
            await seat.press("h")
            await seat.sees("cannot connect")
            link.mend()
            await seat.sees("History of b")
            await eventually(lambda: "cannot connect" not in seat.text())
            await seat.press("escape")
            await seat.sees("b", "S  SUCCESS")
            await seat.sees("scheduler connected")
    finally:
        link.cut()
    assert "FREEZE_TASK" not in [each.event for each in place.events()]


async def test_the_cursor_moves_while_the_scheduler_hangs(listening, monkeypatch):
    monkeypatch.setattr(server, "_TO_CONNECT", 0.5)
    place = listening(TASK, {"name": "b", "cmd": "true"})
    async with seated_at(prepare_console(place.server()), (100, 30)) as seat:
        place.scheduler.send_signal(signal.SIGSTOP)
        await seat.press("down")
        await seat.sees("▌", " b ")
        await seat.sees("connection lost")
        place.scheduler.send_signal(signal.SIGCONT)
        place.cli("run", "b")
        await seat.sees("b", "S  SUCCESS")


def test_on_a_terminal_it_quits_at_once_and_leaves_the_scheduler(listening, terminal):
    place = listening(TASK)
    seat = terminal(EASYTASK, EASYTASK_SERVER=place.url, EASYTASK_TOKEN="operator-secret")
    seat.sees("a", "IDLE")
    seat.type("q")
    assert (seat.exit_code(), place.scheduler.poll()) == (0, None)
