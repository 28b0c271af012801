"""A real terminal, and what it shows."""

import os
import select
import subprocess
import termios
from contextlib import suppress

import pyte

from tests.support.waiting import until


class Terminal:
    def __init__(self, command, *, controlling=True, **variables):
        """A terminal that is not the controlling one sends no SIGHUP when it closes."""
        self._master, slave = os.openpty()
        termios.tcsetwinsize(slave, (24, 80))
        unset = ("COLORTERM", "NO_COLOR", "COLUMNS", "LINES")
        inherited = {name: value for name, value in os.environ.items() if name not in unset}
        self.process = subprocess.Popen(
            ["setsid", *(["--ctty"] if controlling else []), *command],
            stdin=slave,
            stdout=slave,
            stderr=slave,
            env=inherited | {"TERM": "xterm-256color"} | variables,
        )
        self._name = os.ttyname(slave)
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
        os.write(self._master, keys.encode(errors="surrogateescape"))

    def flow(self, action):
        """As XOFF and XON do."""
        slave = os.open(self._name, os.O_RDWR | os.O_NOCTTY)
        termios.tcflow(slave, action)
        os.close(slave)

    def hang_up(self):
        if self._master is not None:
            os.close(self._master)
            self._master = None

    def exit_code(self):
        until(lambda: self.lines() and self.process.poll() is not None, "the console to end")
        self.lines()
        return self.process.returncode
