"""Starting what is measured, watching it, and ending it."""

import atexit
import fcntl
import os
import pty
import select
import shutil
import struct
import subprocess
import termios
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import mkdtemp
from typing import NamedTuple

import psutil

PATIENCE = 1800
Command = Sequence[str | Path]


class Usage(NamedTuple):
    cpu: float  # per cent of a core
    memory: float  # MiB, each shared page counted once


@contextmanager
def scratch() -> Iterator[Path]:
    """It stays until the end: ext4 with no journal is slow to make files just after many were deleted."""
    folder = mkdtemp(prefix="bench-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    yield Path(folder)


def wait_until(condition: Callable[[], object], pause: float = 0.05) -> None:
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(pause)


def run(command: Command, folder: Path | None = None, env: Mapping[str, str] | None = None) -> str:
    done = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True, timeout=PATIENCE)
    assert done.returncode == 0, f"{command}: {done.stdout[-2000:]}{done.stderr[-2000:]}"
    return done.stdout


def timed(command: Command) -> float:
    began = time.perf_counter()
    run(command)
    return time.perf_counter() - began


def family(pid: int) -> list[psutil.Process]:
    root = psutil.Process(pid)
    return [root, *root.children(recursive=True)]


def end(process: subprocess.Popen[bytes]) -> None:
    with suppress(psutil.NoSuchProcess):
        for each in family(process.pid):
            with suppress(psutil.NoSuchProcess):
                each.kill()
    process.wait()


@contextmanager
def background(command: Command, env: Mapping[str, str] | None = None) -> Iterator[subprocess.Popen[bytes]]:
    quiet = subprocess.DEVNULL
    process = subprocess.Popen(command, env=env, stdin=quiet, stdout=quiet, stderr=quiet)
    try:
        yield process
    finally:
        end(process)


def usage(pids: Sequence[int], seconds: float, pause: Callable[[float], object] = time.sleep) -> Usage:
    """Of these processes and their descendants."""

    def total(figure: Callable[[psutil.Process], float]) -> float:
        found = 0.0
        for process in (each for pid in pids for each in family(pid)):
            with suppress(psutil.NoSuchProcess):
                found += figure(process)
        return found

    before = total(lambda each: sum(each.cpu_times()[:4]))
    pause(seconds)
    used = total(lambda each: sum(each.cpu_times()[:4])) - before
    return Usage(100 * used / seconds, total(lambda each: each.memory_full_info().pss) / 2**20)


class Terminal:
    """A program on a pseudo-terminal of 120 by 40, as over SSH."""

    def __init__(self, command: Command, env: Mapping[str, str] | None = None) -> None:
        self._master, slave = pty.openpty()
        fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("4H", 40, 120, 0, 0))
        environment = {**(env or os.environ), "TERM": "xterm-256color"}
        environment.pop("COLORTERM", None)
        self.began = time.perf_counter()
        self.process = subprocess.Popen(
            ["setsid", "--ctty", *command], stdin=slave, stdout=slave, stderr=slave, env=environment
        )
        os.close(slave)

    def close(self) -> None:
        end(self.process)
        os.close(self._master)

    def press(self, keys: str) -> None:
        os.write(self._master, keys.encode())

    def read_until(self, text: str) -> float:
        """When that text had been sent."""
        seen = b""
        while text.encode() not in seen:
            assert select.select([self._master], [], [], PATIENCE)[0], f"{text!r} never came"
            seen = seen[-len(text) * 4 :] + os.read(self._master, 1 << 16)
        return time.perf_counter()

    def read_for(self, seconds: float) -> int:
        """How many bytes came."""
        return sum(len(chunk) for _, chunk in self._chunks(seconds))

    def _chunks(self, seconds: float) -> Iterator[tuple[float, bytes]]:
        deadline = time.monotonic() + seconds
        while (left := deadline - time.monotonic()) > 0:
            if select.select([self._master], [], [], left)[0]:
                yield time.perf_counter(), os.read(self._master, 1 << 16)
