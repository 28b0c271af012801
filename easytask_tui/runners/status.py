"""An attempt's status file: lines of JSON, only ever appended, each adding to what is known.

Whoever writes the first line has claimed the attempt, and no one else may start it. Nothing is synced:
what was written outlives any process, and after a reboot an attempt with no status counts as lost.
A supervisor keeps the file open, so that it can be recovered if someone deletes it.
"""

from __future__ import annotations

import fcntl
import json
import os
import signal
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Literal, TypedDict

from easytask_tui.runners.files import STATUS, AttemptFiles, fifo_beside
from easytask_tui.runners.processes import Identity, send

# What tells the supervisor in a status to stop its command. TERM is left to mean a shutdown.
STOP_SIGNAL = signal.SIGUSR1

_HELD = 243  # the supervisor's descriptor: a fixed number, so that one look at each process finds it

_READ_AT_ONCE = 1 << 14
_decode = json.JSONDecoder().raw_decode

# The values of the engine's `Ending`, which is too heavy for a supervisor to import.
How = Literal["exited", "timed out", "stopped", "rejected", "lost", "spoiled"]


class _End(TypedDict):
    at: float
    how: How
    exit_code: int | None
    detail: str
    values: dict[str, str]  # masked


class End(_End, total=False):
    unmasked: dict[str, str]  # the values that hold secrets, with the source of each in its place
    line_keys: list[str]  # those that were published with `key<<END`
    cpu_seconds: float
    peak_memory_bytes: int  # of its largest process


class Status(TypedDict, total=False):
    supervisor: Identity
    deadline: float | None  # on the monotonic clock, which all the processes of one boot share
    command: Identity
    pipes: list[int]  # the inodes of the command's stdout and stderr
    values_file: str  # if it is not beside the status
    named_files: list[str | None]  # for stdout and stderr
    began: float
    waits_for_disk: bool
    watch: str  # the file by which it was handed to the host's file watcher, which is now its supervisor
    stopping: How
    end: End


def ending(how: How, detail: str = "", exit_code: int | None = None) -> End:
    return End(at=time.time(), how=how, exit_code=exit_code, detail=detail, values={})


def read(files: AttemptFiles) -> Status:
    """Empty while the attempt is unclaimed."""
    try:
        descriptor = os.open(files.path(STATUS), os.O_RDONLY)
    except (FileNotFoundError, NotADirectoryError):
        return Status()
    try:
        return _parse(descriptor)
    finally:
        os.close(descriptor)


def append(files: AttemptFiles, update: Status) -> None:
    descriptor = files.open(STATUS)
    try:
        _write(descriptor, update)
    finally:
        os.close(descriptor)


def hold(files: AttemptFiles, update: Status, *, when: Callable[[Status], bool]) -> bool:
    """`claim`, for a supervisor. If it wins, it keeps the file open until `release`."""
    descriptor = files.open(STATUS)
    os.dup2(descriptor, _HELD, inheritable=False)
    os.close(descriptor)
    fcntl.flock(_HELD, fcntl.LOCK_EX)
    if won := when(_parse(_HELD)):
        _write(_HELD, update)
    fcntl.flock(_HELD, fcntl.LOCK_UN)
    return won


def held() -> Status:
    return _parse(_HELD)


def append_to_held(update: Status) -> None:
    _write(_HELD, update)


def put_back(files: AttemptFiles) -> None:
    """If the held file has been deleted or moved, all that it says is written where it belongs."""
    with suppress(FileNotFoundError, NotADirectoryError):
        if os.path.samestat(os.fstat(_HELD), os.stat(files.path(STATUS))):
            return
    with suppress(FileNotFoundError, NotADirectoryError):  # the whole state folder has moved or gone
        append(files, held())


def was_deleted() -> bool:
    return not os.fstat(_HELD).st_nlink


def release() -> None:
    os.close(_HELD)


def recover(files: AttemptFiles) -> Status:
    """`read`, but a deleted status is first put back from its supervisor, if that is alive."""
    if known := read(files):
        return known
    state_folder = os.path.realpath(os.path.dirname(files.logs))
    folders = (f"{state_folder}/", f"{os.path.realpath(files.logs)}/")
    name = f"/{files.key}{STATUS}"
    for link in (f"/proc/{pid}/fd/{_HELD}" for pid in os.listdir("/proc") if pid.isdigit()):
        with suppress(OSError):
            target = os.readlink(link).removesuffix(" (deleted)")
            if target.startswith(folders) and target.endswith(name):
                with open(link, "rb") as file:
                    known = _parse(file.fileno())
                if known:
                    claim(files, known)
    return read(files) or known


def notify(logs: str, key: str) -> None:
    with suppress(OSError):  # no scheduler is listening, or it is busy and will find out when it polls
        fifo = os.open(fifo_beside(logs), os.O_WRONLY | os.O_NONBLOCK)
        try:
            os.write(fifo, f"{key}\n".encode())
        finally:
            os.close(fifo)


def ask_to_stop(known: Status) -> None:
    if "watch" in known:
        with suppress(FileNotFoundError):
            os.unlink(known["watch"])
    send(known["supervisor"], STOP_SIGNAL)


def is_unclaimed(status: Status) -> bool:
    return not status


def claim(
    files: AttemptFiles, update: Status, *, when: Callable[[Status], bool] = is_unclaimed, wait: bool = True
) -> bool:
    """Appends only if the condition holds, with every other claimant shut out. Says whether it did."""
    descriptor = files.open(STATUS)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX if wait else fcntl.LOCK_EX | fcntl.LOCK_NB)
        if won := when(_parse(descriptor)):
            _write(descriptor, update)
        return won
    except BlockingIOError:
        return False
    finally:
        os.close(descriptor)


def _parse(descriptor: int) -> Status:
    content = b""
    while len(chunk := os.pread(descriptor, _READ_AT_ONCE, len(content))) == _READ_AT_ONCE:
        content += chunk
    status = Status()
    for line in (content + chunk).decode(errors="replace").split("\n")[1:]:
        try:
            status.update(_decode(line)[0])
        except ValueError:  # cut short by a full disk or a power cut
            continue
    return status


def _write(descriptor: int, update: Status) -> None:
    # The line break comes first, so that a line that was cut short cannot damage the next.
    unwritten = b"\n" + json.dumps(update).encode()
    while unwritten:
        unwritten = unwritten[os.write(descriptor, unwritten) :]
