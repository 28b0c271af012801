"""What a console may do, and how it stands to its scheduler."""

import asyncio
import os
import shutil
import signal
import sqlite3
import threading
from dataclasses import replace

import pytest

from easytask_tui.config.workspace import Workspace, WorkspaceError
from easytask_tui.console.actions import ACTIONS
from easytask_tui.console.lifetime.embedding import Embedding
from easytask_tui.service.presence import Mode, Presence, SchedulerStatus, probe
from easytask_tui.service.roles import Grant
from tests.support.serving import send
from tests.support.waiting import eventually
from tests.support.workspaces import counted, gated

TASK = {"name": "a", "cmd": gated("a")}


async def test_watch_mode_neither_hints_at_nor_explains_what_it_cannot_do(served, console):
    place = served(TASK)
    async with console(place.workspace, size=(140, 60), watch=True) as seat:
        assert "terminate" not in seat.text()
        await seat.press("?")
        await seat.sees("Filter by name")
        assert "Terminate" not in seat.text()


async def test_a_schedulers_warnings_stand_in_the_banner_while_they_last(served, console):
    place = served(TASK)
    async with console(place.workspace) as seat:
        warnings = ("the broker cannot be reached: [b]refused",)
        seat.app.live._probe = lambda workspace: replace(
            probe(workspace), warnings=warnings, broker_trouble=warnings[0]
        )
        await seat.sees("The broker cannot be reached: [b]refused")
        seat.app.live._probe = probe
        await eventually(lambda: "broker" not in seat.text())


async def test_watch_mode_never_starts_a_scheduler(make_workspace, console):
    place = make_workspace(TASK)
    async with console(place.workspace, watch=True) as seat:
        await seat.press("S", ":", *"start")
        await seat.sees("No command matches")
    assert not place.workspace.state_dir.exists()


async def test_a_viewer_gets_the_read_only_console(served, console):
    place = served(TASK)
    async with console(place.workspace) as seat:
        seat.app.live._probe = lambda workspace: replace(probe(workspace), role="viewer")
        await seat.sees("read-only")
        await seat.press("f")
        await seat.sees("This console is read-only")
    assert place.state("a") == "IDLE"


async def test_the_palette_does_what_the_key_does(make_workspace, console):
    place = make_workspace(TASK)
    async with console(place.workspace) as seat:
        await seat.sees("scheduler here")
        await seat.press(":", *"freez", "enter")
        await seat.sees("a", "O  FREEZE")


async def test_a_dead_scheduler_is_shown_and_restarts_only_when_asked(make_workspace, console):
    place = make_workspace(TASK)
    scheduler = place.serve()
    async with console(place.workspace) as seat:
        await seat.sees("scheduler attached")
        assert "start scheduler" not in seat.text()
        scheduler.kill()
        await seat.sees("No scheduler since", "not live")
        await seat.press("f")
        await seat.sees("no scheduler is running")
        assert probe(place.workspace).status is SchedulerStatus.STOPPED
        await seat.press("S")
        await seat.sees("scheduler here")
        assert probe(place.workspace).pid == os.getpid()


async def test_nothing_is_sent_to_a_scheduler_that_does_not_answer(make_workspace, console):
    place = make_workspace(TASK)
    scheduler = place.serve()
    async with console(place.workspace) as seat:
        scheduler.send_signal(signal.SIGSTOP)
        await seat.sees("not answering", "not live")
        await seat.press("f")
        await seat.sees("nothing was sent")
        scheduler.send_signal(signal.SIGCONT)
        await seat.sees("scheduler attached")
    assert place.state("a") == "IDLE"


async def test_a_new_store_replaces_the_old_one_on_screen(make_workspace, console):
    place = make_workspace({"name": "old", "cmd": "true"})
    scheduler = place.serve()
    async with console(place.workspace, watch=True) as seat:
        await seat.sees("old", "IDLE")
        scheduler.terminate()
        scheduler.wait()
        shutil.rmtree(place.workspace.state_dir)
        place.define({"name": "new", "cmd": "true"})
        place.serve()
        await seat.sees("new", "IDLE")


async def test_with_embed_off_it_neither_starts_a_scheduler_nor_offers_to(make_workspace, console):
    place = make_workspace(TASK, settings="embed = false")
    async with console(place.workspace) as seat:
        await seat.sees("Nothing has been loaded here yet")
        await seat.press("S")
        assert "Press S" not in seat.text()
    assert not place.workspace.state_dir.exists()


async def test_a_folder_that_is_no_workspace_gets_advice_and_stays_empty(tmp_path, console):
    async with console(Workspace(tmp_path)) as seat:
        await seat.sees("easytask init")
        for action in ACTIONS:
            if action.keys and action.id != "quit":
                await seat.press(action.keys.split(",")[0])
    assert list(tmp_path.iterdir()) == []


async def test_a_workspace_with_no_definitions_gets_an_example_and_quits_at_once(make_workspace, console):
    async with console(make_workspace().workspace) as seat:
        await seat.sees("No jobs are defined yet")
        await seat.press("q")
        assert seat.app.return_code == 0


async def test_broken_files_are_refused_at_first_and_later_shown_beside_the_old_ones(make_workspace, console):
    place = make_workspace({"name": "a", "cmd": "true", "cron": "never"})
    with pytest.raises(WorkspaceError, match="cron"):
        async with console(place.workspace):
            pass
    place.define(TASK)
    async with console(place.workspace):
        pass
    place.define({"name": "a", "cmd": "true", "cron": "never"})
    async with console(place.workspace) as seat:
        await seat.sees("Files not loaded: 1 error")
        await seat.press("!")
        await seat.sees("jobs/jobs.json:")
        await seat.sees("e, enter edit")


async def test_a_store_that_cannot_be_written_is_shown(served, console):
    place = served({"name": "a", "cmd": counted("a"), "every": "1s"})
    async with console(place.workspace, size=(200, 30)) as seat:
        other = sqlite3.connect(place.workspace.database, isolation_level=None)
        other.execute("BEGIN IMMEDIATE")
        await seat.sees("database is locked")
        other.close()
        await seat.sees("scheduler attached")


async def test_quitting_asks_and_by_default_hands_over(make_workspace, console):
    place = make_workspace(TASK)
    async with console(place.workspace) as seat:
        await seat.press("r", "y")
        await seat.sees("a", "RUNNING")
        await seat.press("q", "escape", "q")
        await seat.sees("keep scheduling in the background")
        await seat.press("enter")
        await eventually(lambda: seat.app.return_value)
    assert probe(place.workspace).mode is Mode.SERVICE
    place.open_gate("a")
    place.wait_for("a", "SUCCESS")
    assert len(place.starts("a")) == 1


async def test_a_hand_over_that_fails_keeps_the_console_scheduling(make_workspace, console, monkeypatch):
    place = make_workspace(TASK)
    async with console(place.workspace) as seat:
        monkeypatch.setattr("sys.executable", "/bin/false")
        await seat.press("q", "enter")
        await seat.sees("No background scheduler could start")
        assert probe(place.workspace).mode is Mode.EMBEDDED


async def test_a_hand_over_raises_no_alarm_in_another_console(make_workspace, console):
    place = make_workspace(TASK)
    first = Embedding(place.workspace)
    first.open()
    threading.Thread(target=first.run).start()
    try:
        async with console(place.workspace, watch=True) as seat:
            live, seen = seat.app.live, set()
            live.on_status.append(lambda: seen.add(live.presence.status))
            handing_over = asyncio.create_task(asyncio.to_thread(first.hand_over))
            while not handing_over.done():  # far oftener than it would by itself, so as to hit the gap
                await live.read_presence()
            await eventually(lambda: live.presence.mode is Mode.SERVICE and not live.is_outdated)
            assert seen == {SchedulerStatus.OK}
    finally:
        first.stop()


async def test_a_probe_that_a_stopping_scheduler_leaves_unanswered_is_no_alarm(served, console, monkeypatch):
    def left_unanswered(workspace):
        workspace.socket.unlink(missing_ok=True)
        return Presence(SchedulerStatus.SILENT)

    place = served(TASK)
    async with console(place.workspace) as seat:
        live = seat.app.live
        async with live._probing:
            monkeypatch.setattr("easytask_tui.console.live._SLOW_ANSWER", 0)
            live._probe = left_unanswered
        await live.read_presence()
        assert (live.presence.status, live.is_unconfirmed) == (SchedulerStatus.OK, True)


async def test_after_a_crash_it_reconnects_and_shows_what_was_recovered(make_workspace, console):
    place = make_workspace(TASK)
    scheduler = place.serve()
    async with console(place.workspace, size=(160, 30)) as seat:
        await seat.press("r", "y")
        await seat.sees("a", "R  RUNNING")
        scheduler.kill()
        await seat.sees("No scheduler since")
        place.serve()
        await seat.sees("ended without stopping", "adopted 1 attempt")
        await seat.sees("scheduler attached")
        await seat.press("escape")
        await eventually(lambda: "adopted" not in seat.text())


async def test_only_the_owner_is_offered_ad_hoc_commands(served, console):
    place = served(TASK)
    async with console(place.workspace) as seat:
        seat.app.live._probe = lambda workspace: replace(probe(workspace), role="operator")
        await seat.app.live.read_presence()
        await seat.press(":", *"adhoc")
        await seat.sees("No command matches")
        await seat.press("escape", "f")
        await seat.sees("a", "O  FREEZE")


async def test_only_the_actions_that_a_role_allows_are_shown(served, console):
    place = served({"name": "ours", "cmd": "true", "team": "PAY"}, {"name": "theirs", "cmd": "true"})
    role = {"role": "pay", "grants": (Grant("pay", ("FORCE_RUN_TASK",), ("PAY",)),)}
    async with console(place.workspace) as seat:
        seat.app.live._probe = lambda workspace: replace(probe(workspace), **role)
        await eventually(lambda: "R rerun" not in seat.text())
        await seat.sees("r run")
        await seat.press("down", "r")
        await seat.sees("None of your roles allows that here.")
        assert "r run" not in seat.text()


async def test_an_approval_is_offered_only_to_its_role(served, console):
    asking = {"name": "pay", "cmd": "true", "approval": {"question": "Pay?", "by": "payments"}}
    place = served(asking, settings='[roles.payments]\nusers = ["nobody"]\n')
    send(place, "FORCE_RUN_TASK", "pay")
    async with console(place.workspace) as seat:
        await seat.sees("Pay?")
        await seat.press("V")
        await seat.sees("None of your roles allows that here.")
        grants = (Grant("payments", ("APPROVE_TASK",), None),)
        seat.app.live._probe = lambda workspace: replace(probe(workspace), grants=grants)
        await seat.app.live.read_presence()
        await seat.press("V")
        await seat.sees("Approve pay?")
