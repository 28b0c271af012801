"""Lending the terminal to another program, as a shell does.

The program gets a process group of its own. So its Ctrl-C ends only it, and when it stops its whole group, as
vi and nano do on Ctrl-Z, the scheduler in this process goes on until it has been handed over.
"""

import asyncio
import os
import signal
import subprocess
import termios
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress

from easytask_tui.config.validation.wording import printable
from easytask_tui.console.lifetime.terminal import until_in_foreground

_TERMINAL = 0
_ERASE_LINE = "\r\x1b[K"
_POLL = 0.03
_TIME_TO_SAVE = 3.0  # seconds
_WANTS_THE_TERMINAL = (signal.SIGTTIN, signal.SIGTTOU)


async def lend_terminal(command: Sequence[str], on_stop: Callable[[], Awaitable[None]]) -> int:
    """Returns its exit code. `on_stop` returns when it may go on. The console must have left the terminal."""
    modes = termios.tcgetattr(_TERMINAL)
    # The program may have a window of its own, and leave this one blank.
    _say(f"Waiting for {printable(os.path.basename(command[0]))} to close… ")
    child = subprocess.Popen(command, process_group=0)
    try:
        while True:
            _put_in_front(child.pid)
            os.killpg(child.pid, signal.SIGCONT)
            if (stopped_by := await _until_it_stops(child)) is None:
                _say(_ERASE_LINE)
                return child.returncode
            if stopped_by not in _WANTS_THE_TERMINAL:
                _put_in_front(os.getpgrp())
                await on_stop()
                await until_in_foreground()
    finally:
        if child.poll() is None:
            _hang_up(child)
        if _is_in_front(child.pid):
            _put_in_front(os.getpgrp())
            with suppress(termios.error):  # one that crashed may have left it raw
                termios.tcsetattr(_TERMINAL, termios.TCSANOW, modes)


async def _until_it_stops(child: subprocess.Popen[bytes]) -> int | None:
    """The signal that stopped it, or None if it has ended."""
    while child.poll() is None:
        with suppress(ChildProcessError):
            if stop := os.waitid(os.P_PID, child.pid, os.WSTOPPED | os.WNOHANG):
                return stop.si_status
        await asyncio.sleep(_POLL)
    return None


def _hang_up(child: subprocess.Popen[bytes]) -> None:
    """The console is ending. On this signal an editor keeps what is unsaved, for recovery."""
    for number in (signal.SIGHUP, signal.SIGCONT):
        os.killpg(child.pid, number)
    with suppress(subprocess.TimeoutExpired):
        child.wait(_TIME_TO_SAVE)


def _say(text: str) -> None:
    with suppress(OSError):
        os.write(2, text.encode())


def _is_in_front(group: int) -> bool:
    with suppress(OSError):
        return os.tcgetpgrp(_TERMINAL) == group
    return False


def _put_in_front(group: int) -> None:
    # Unless SIGTTOU is blocked, tcsetpgrp stops a background process.
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGTTOU})
    with suppress(OSError):  # it has hung up, or is not this process's controlling terminal
        os.tcsetpgrp(_TERMINAL, group)
    signal.pthread_sigmask(signal.SIG_SETMASK, mask)
