"""The real command, on a real terminal."""

import os
import re
import select
import signal
import subprocess
import termios
from contextlib import suppress

import pyte
import pytest

from easytask_tui.service.presence import Mode, Status, probe
from tests.support.waiting import until
from tests.support.workspaces import EASYTASK, gated, is_running

TASKS = [{"name": name, "cmd": gated(name)} for name in ("first", "fixer")]


class Terminal:
    def __init__(self, command, **variables):
        self._master, slave = os.openpty()
        termios.tcsetwinsize(slave, (24, 80))
        unset = ("COLORTERM", "NO_COLOR", "COLUMNS", "LINES")
        inherited = {name: value for name, value in os.environ.items() if name not in unset}
        self.process = subprocess.Popen(
            ["setsid", "--ctty", *command],
            stdin=slave,
            stdout=slave,
            stderr=slave,
            env=inherited | {"TERM": "xterm-256color"} | variables,
        )
        os.close(slave)
        self.received = b""
        self._screen = pyte.Screen(80, 24)
        self._stream = pyte.ByteStream(self._screen)

    def lines(self):
        with suppress(OSError):
            while self._master is not None and select.select([self._master], [], [], 0)[0]:
                self.received += (data := os.read(self._master, 1 << 16))
                self._stream.feed(data)
        return self._screen.display

    def sees(self, *words):
        until(lambda: any(all(word in line for word in words) for line in self.lines()), f"{words} on screen")

    def type(self, keys):
        os.write(self._master, keys.encode())

    def hang_up(self):
        if self._master is not None:
            os.close(self._master)
            self._master = None

    def exit_code(self):
        until(lambda: self.lines() and self.process.poll() is not None, "the console to end")
        self.lines()
        return self.process.returncode


@pytest.fixture
def terminal():
    opened = []
    yield lambda command, **variables: opened.append(Terminal(command, **variables)) or opened[-1]
    for each in opened:
        each.hang_up()
        try:
            each.process.wait(30)
        finally:
            each.process.kill()


def test_keys_typed_ahead_run_and_terminate_the_right_task(make_workspace, terminal):
    place = make_workspace(*TASKS)
    screen = terminal(place.command())
    screen.sees("fixer", "IDLE")
    screen.type("/fixer\rry")  # in one burst, and with letters that are also actions
    screen.sees("fixer", "RUNNING")
    (pid,) = until(lambda: place.starts("fixer"))
    screen.type("xy")
    screen.sees("fixer", "TERMINATED")
    assert not is_running(pid)
    screen.type("qs")
    assert screen.exit_code() == 0
    assert [each.event for each in place.events() if each.origin == "console"] == [
        "FORCE_RUN_TASK",
        "TERMINATE_TASK",
    ]
    assert probe(place.workspace).status is Status.STOPPED


@pytest.mark.parametrize("ending", ["hang-up", "SIGTERM"])
def test_a_console_that_is_ended_from_outside_keeps_scheduling(make_workspace, terminal, ending):
    place = make_workspace(*TASKS)
    screen = terminal(place.command())
    screen.sees("scheduler here")
    screen.hang_up() if ending == "hang-up" else screen.process.terminate()
    assert screen.exit_code() == 0
    assert probe(place.workspace).mode is Mode.SERVICE


@pytest.mark.parametrize("ending", ["q", "\x03", "\x11", signal.SIGTERM, signal.SIGHUP, None])
def test_the_demo_leaves_nothing_however_it_ends(terminal, tmp_path, ending):
    screen = terminal([*EASYTASK, "demo"], TMPDIR=str(tmp_path))
    screen.sees("nightly-etl", "RUNNING")
    if ending is None:
        screen.hang_up()
    elif isinstance(ending, str):
        screen.type(ending)
    else:
        screen.process.send_signal(ending)
    assert screen.exit_code() == 0
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("variables", "forbidden"),
    [({"NO_COLOR": "1"}, r"[349][0-8]|10[0-7]"), ({"TERM": "xterm"}, r"[34]8")],
)
def test_it_sends_no_colour_that_the_terminal_lacks(make_workspace, terminal, variables, forbidden):
    place = make_workspace(*({"name": f"t{number}", "cmd": "exit 1"} for number in range(30)))
    screen = terminal(place.command(), **variables)
    screen.sees("t0", "I  IDLE")
    screen.type("ry")
    screen.sees("t0", "F  FAILED")
    screen.type("qs")
    assert screen.exit_code() == 0
    codes = {
        code
        for each in re.findall(rb"\x1b\[([0-9;]*)m", screen.received)
        for code in each.decode().split(";")
    }
    assert "1" in codes and not [code for code in codes if re.fullmatch(forbidden, code)]
