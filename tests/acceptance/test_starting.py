"""Starting, handing over and stopping."""

import shutil
import signal
import socket
import subprocess

import psutil
import pytest

from easytask_tui.service.presence import Mode, SchedulerStatus, probe
from easytask_tui.service.starting.detach import start_detached
from tests.support.play import after, group, single, task
from tests.support.serving import send
from tests.support.waiting import until
from tests.support.workspaces import EASYTASK, counted, gated

# Imports everything, says so, and starts when its standard input closes.
ON_THE_MARK = """
import sys, easytask_tui.service.starting.scheduler_thread, easytask_tui.service.starting.startup
from easytask_tui.cli.main import main
print(flush=True), sys.stdin.read(), main()
"""


@pytest.mark.parametrize("settings", ["", 'state_dir = "{}/state"'], ids=["here", "elsewhere"])
def test_of_schedulers_that_start_at_one_instant_one_runs(make_workspace, tmp_path, settings):
    tick = single("tick", every="1s", cmd="echo $EASYTASK_RUN_ID >> tick.ran")
    place = make_workspace(tick, settings=settings.format(tmp_path))
    command = [EASYTASK[0], "-c", ON_THE_MARK, "-C", place.root, "serve"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(["sleep", "600"], stdout=subprocess.PIPE) as starter:
        rivals = [subprocess.Popen(command, stdin=starter.stdout, **pipes) for _ in range(2)]
        for rival in rivals:
            rival.stdout.readline()
        starter.kill()
    try:
        (loser,) = until(lambda: [rival for rival in rivals if rival.poll() is not None])
        until(lambda: place.starts("tick"))
        winner = probe(place.workspace).pid
        assert (
            loser.returncode == 1
            and f"already running in {place.root} (process {winner})" in loser.stderr.read()
        )
        assert [each.event for each in place.events()] == ["START"]
    finally:
        for rival in rivals:
            rival.kill()
            rival.communicate()


def taken_port(place, listener):
    token = f'[[api.tokens]]\nname = "ci"\nrole = "viewer"\nsha256 = "{"a" * 64}"'
    place.workspace.settings_file.write_text(
        f'[api]\nlisten = "127.0.0.1:{listener.getsockname()[1]}"\n{token}'
    )


def spoilt_store(place, _):
    place.workspace.state_dir.mkdir()
    place.workspace.database.write_text("not a database, though long enough to be read as one" * 9)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (taken_port, "already in use"),
        (spoilt_store, "not a database"),
        (lambda place, _: place.workspace.state_dir.touch(), "cannot keep the scheduler's state"),
        (lambda place, _: place.workspace.state_dir.symlink_to(place.root / "gone"), "which is not there"),
        (lambda place, _: place.workspace.socket.mkdir(parents=True), "api.sock"),
    ],
    ids=["port", "store", "file", "link", "socket"],
)
def test_a_detached_start_that_fails_says_why_and_never_says_started(make_workspace, easytask, spoil, cause):
    place = make_workspace(single("x"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        spoil(place, listener)
        told = easytask(place, "serve", "--detach", exits=1).err
    assert cause in told and "is running" not in told
    if place.workspace.socket.is_dir():
        assert place.events() == []


def test_a_held_start_starts_nothing_until_it_is_released(make_workspace, easytask):
    place = make_workspace(single("tick", every="1s", cmd=counted("tick")))
    assert "release --all" in easytask(place, "serve", "--detach", "--held").err
    until(lambda: len(place.runs()) >= 2)
    easytask(place, "stop")
    assert "release --all" in easytask(place, "serve", "--detach").err
    assert (place.state("tick"), place.starts("tick")) == ("ACTIVE", [])
    easytask(place, "events", "release", "--all")
    until(lambda: place.starts("tick"))


def test_a_hand_over_keeps_the_loaded_definitions_and_the_running_jobs(served):
    chain = {"a": task(cmd=gated("a")), "b": after("S:a", cmd=counted("b"))}
    place = served(group(**chain), single("x", cmd=counted("loaded")), mode=Mode.EMBEDDED)
    send(place, "FORCE_RUN_TASK", "job")
    place.wait_for("a", "RUNNING")
    place.define(single("x", cmd=counted("half-edited")))
    place.workspace.settings_file.write_text("not toml")
    start_detached(place.workspace, ["--take-over"])
    place.open_gate("a")
    send(place, "FORCE_RUN_TASK", "x")
    place.wait_for("job", "SUCCESS")
    place.wait_for("x", "SUCCESS")
    assert [len(place.starts(name)) for name in ("a", "b", "loaded", "half-edited")] == [1, 1, 1, 0]
    admin = [each.event for each in place.events() if each.origin == "scheduler"]
    assert admin == ["START", "HAND_OVER", "START", "RECOVERY"]


def test_a_service_ignores_a_hang_up_is_never_alive_while_stuck_and_stops_on_sigterm(make_workspace):
    place = make_workspace(single("x"))
    scheduler = place.serve()
    scheduler.send_signal(signal.SIGHUP)
    send(place, "FREEZE_TASK", "x")
    scheduler.send_signal(signal.SIGSTOP)
    until(lambda: psutil.Process(scheduler.pid).status() == psutil.STATUS_STOPPED)
    assert probe(place.workspace, patience=0.1).status is SchedulerStatus.SILENT
    scheduler.send_signal(signal.SIGCONT)
    scheduler.terminate()
    assert (scheduler.wait(), probe(place.workspace).status) == (0, SchedulerStatus.STOPPED)
    assert "SIGTERM" in place.events()[-1].reason


@pytest.mark.parametrize("copies_the_link", [True, False])
def test_a_copy_of_a_workspace_cannot_take_over_its_state_dir(
    make_workspace, easytask, tmp_path, copies_the_link
):
    place = make_workspace(single("x"), settings=f'state_dir = "{tmp_path}/state"')
    easytask(place, "run", "x")
    copy = make_workspace(single("y"), settings=place.workspace.settings_file.read_text())
    if copies_the_link:
        shutil.copy(place.workspace.state_dir, copy.workspace.state_dir, follow_symlinks=False)
    assert str(place.root) in easytask(copy, "run", "y", exits=1).err
    assert place.state("x") == "SUCCESS"
    shutil.rmtree(place.root)  # which makes the copy a move
    easytask(copy, "run", "y")
