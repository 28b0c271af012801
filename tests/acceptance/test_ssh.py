"""The console under a real sshd, on a connection that drops or stalls."""

import os
import shlex
import signal
import subprocess
import termios

import psutil
import pyte
import pytest

from easytask_tui.service.presence import Mode, probe
from tests.support.machine import program
from tests.support.play import after, group, single, task
from tests.support.waiting import until
from tests.support.workspaces import counted, gated, is_running

DEFINITIONS = (
    group(
        "chain",
        fetch=task(cmd=gated("fetch")),
        clean=after("S:fetch", cmd=counted("clean")),
        load=after("S:clean"),
    ),
    single("tick", every="1s", cmd=counted("tick")),
)


class Login:
    def __init__(self, ssh_config, place):
        remote = f"stty rows 24 cols 100; exec {shlex.join(place.command())}"
        self.client = subprocess.Popen(
            [program("ssh"), "-F", ssh_config, "-tt", "server", remote],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
            env={"TERM": "xterm-256color"},
        )
        os.set_blocking(self.client.stdout.fileno(), False)
        self._screen = pyte.Screen(100, 24)
        self._stream = pyte.ByteStream(self._screen)

    def sees(self, *words):
        def is_shown():
            self._stream.feed(self.client.stdout.read() or b"")
            return any(all(word in line for word in words) for line in self._screen.display)

        until(is_shown, f"{words} on screen")

    def type(self, keys):
        self.client.stdin.write(keys.encode())


@pytest.fixture
def log_in(ssh_config, make_workspace):
    logins = []
    yield lambda place: logins.append(Login(ssh_config, place)) or logins[-1]
    for login in logins:
        with login.client:
            login.client.kill()


def in_mid_run(place, log_in):
    """A login whose console runs the scheduler and has set the chain off, and that console's process."""
    login = log_in(place)
    login.sees("scheduler here")
    login.sees("chain", "IDLE")
    login.type("ry")
    login.sees("fetch", "RUNNING")
    presence = probe(place.workspace)
    assert presence.mode is Mode.EMBEDDED
    return login, psutil.Process(presence.pid)


def assert_work_goes_on(place):
    ticks = len(place.starts("tick"))
    place.open_gate("fetch")
    place.wait_for("chain", "SUCCESS")
    until(lambda: len(place.starts("tick")) > ticks + 1, "the next triggers")
    assert (len(place.starts("fetch")), len(place.starts("clean"))) == (1, 1)


def test_the_client_is_killed_in_mid_run_and_nothing_is_lost(make_workspace, log_in):
    place = make_workspace(*DEFINITIONS)
    login, console = in_mid_run(place, log_in)
    login.client.kill()
    until(lambda: not is_running(console.pid), "the console to end")
    assert probe(place.workspace).mode is Mode.SERVICE
    assert_work_goes_on(place)

    again = log_in(place)
    for name in ("chain", "fetch", "clean", "load"):
        again.sees(name, "SUCCESS")
    again.type("a")
    again.sees("HAND_OVER")


def test_a_terminal_that_stops_reading_delays_no_job(make_workspace, log_in):
    place = make_workspace(*DEFINITIONS)
    login, console = in_mid_run(place, log_in)
    login.client.send_signal(signal.SIGSTOP)
    # The connection's buffers would take minutes to fill. This is the terminal once they have.
    terminal = os.open(f"/proc/{console.pid}/fd/1", os.O_RDWR | os.O_NOCTTY)
    termios.tcflow(terminal, termios.TCOOFF)
    os.close(terminal)
    assert_work_goes_on(place)
    assert probe(place.workspace).pid == console.pid

    login.client.kill()
    until(lambda: not is_running(console.pid), "the console to end")
    assert probe(place.workspace).mode is Mode.SERVICE
