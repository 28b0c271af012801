"""Knowing a process for certain: by its boot, its pid and its start time, since pids are used again."""

from __future__ import annotations

import os
import signal
import time
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from typing import NamedTuple

Identity = str  # "boot:pid:start"

_NANOSECONDS_IN_A_TICK = 10**9 // os.sysconf("SC_CLK_TCK")
_clock_agrees: list[bool] = []  # once it has been checked


class Process(NamedTuple):
    identity: Identity
    pid: int
    parent: int
    group: int
    session: int


@cache
def boot_id() -> str:
    with open("/proc/sys/kernel/random/boot_id", "rb") as file:
        return file.read().decode().strip()


def is_of_this_boot(identity: Identity) -> bool:
    return identity.startswith(boot_id())


def find(pid: int) -> Process | None:
    """The live process that has this pid now. A zombie is not one."""
    try:
        process, is_dead = _read(pid)
    except (FileNotFoundError, ProcessLookupError, PermissionError):
        return None
    return None if is_dead else process


def identity_of(pid: int) -> Identity:
    """For this process or a child, which has one until it is reaped, even if it has ended."""
    return _read(pid)[0].identity


def ticks() -> int:
    """The time, as the kernel gives a process's start."""
    return time.clock_gettime_ns(time.CLOCK_BOOTTIME) // _NANOSECONDS_IN_A_TICK


def identity_of_new(pid: int, before: int) -> Identity:
    """For a child that was started after `ticks` gave `before`. Within one tick, that saves reading /proc."""
    if ticks() != before:
        return identity_of(pid)
    worked_out = f"{boot_id()}:{pid}:{before}"
    if not _clock_agrees:  # some emulated kernels count a start in another way
        _clock_agrees.append(worked_out == identity_of(pid))
    return worked_out if _clock_agrees[0] else identity_of(pid)


def _read(pid: int) -> tuple[Process, bool]:
    descriptor = os.open(f"/proc/{pid}/stat", os.O_RDONLY)
    try:
        line = os.read(descriptor, 4096)
    finally:
        os.close(descriptor)
    state, parent, group, session, *rest = line.rpartition(b")")[2].split(maxsplit=20)
    identity = f"{boot_id()}:{pid}:{int(rest[15])}"
    return Process(identity, pid, int(parent), int(group), int(session)), state in b"ZX"


def pid_of(identity: Identity) -> int:
    return int(identity.split(":")[1])


def is_alive(identity: Identity) -> bool:
    process = find(pid_of(identity))
    return process is not None and process.identity == identity


def send(identity: Identity, *signals: signal.Signals) -> None:
    """Signals that very process, if it lives, and never a later holder of its pid."""
    if not is_alive(identity):
        return
    pid = pid_of(identity)
    try:
        send_to, handle = signal.pidfd_send_signal, os.pidfd_open(pid)
    except (AttributeError, OSError):  # this Python, kernel or container has no pidfds
        with suppress(ProcessLookupError, PermissionError):
            for number in signals:
                if is_alive(identity):
                    os.kill(pid, number)
        return
    try:
        with suppress(ProcessLookupError, PermissionError):
            if is_alive(identity):  # so the handle was opened on the right one
                for number in signals:
                    send_to(handle, number)
    finally:
        os.close(handle)


def environment_of(pid: int) -> dict[str, str]:
    """As it was when the process started its program."""
    with suppress(OSError), open(f"/proc/{pid}/environ", "rb") as file:
        pairs = (os.fsdecode(each).partition("=") for each in file.read().split(b"\0"))
        return {name: value for name, _, value in pairs}
    return {}


def everyone() -> list[Process]:
    return [process for name in os.listdir("/proc") if name.isdigit() and (process := find(int(name)))]


def with_descendants(roots: Iterable[Process], among: Iterable[Process]) -> list[Process]:
    children = defaultdict(list)
    for process in among:
        children[process.parent].append(process)
    family = list(roots)
    for process in family:
        family += children.pop(process.pid, [])
    return list(dict.fromkeys(family))
