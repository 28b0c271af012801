"""A lean process that forks supervisors, so that no attempt waits for an interpreter to start.

One spare supervisor is always forked ahead. It reads the next order from standard input itself, so the
cost of forking falls between launches rather than within one. A supervisor that has finished its
attempt offers itself for another, on standard output, which spares the fork altogether.
"""

from __future__ import annotations

import gc
import json
import os
import signal
import socket
import time
from contextlib import suppress
from typing import NoReturn

from easytask_tui.runners import processes
from easytask_tui.runners.order import LENGTH_BYTES
from easytask_tui.runners.supervisor import Supervisor, prepare_process

_ORDERS, _OFFERS = 0, 1


def serve() -> None:
    _forget_inherited_signals()
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # the kernel reaps the supervisors
    processes.boot_id()
    gc.freeze()  # a collection in a supervisor would copy every shared page
    while _spare_took_an_order():
        pass


def _forget_inherited_signals() -> None:
    for number in signal.valid_signals() - {signal.SIGKILL, signal.SIGSTOP, signal.SIGPIPE, signal.SIGXFSZ}:
        signal.signal(number, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_SETMASK, [])


def _spare_took_an_order() -> bool:
    """False at the end of the orders, or if the spare died and may have left half of one unread."""
    receipts, receipt = os.pipe()
    while True:
        try:
            pid = os.fork()
            break
        except (BlockingIOError, MemoryError):  # no room for another process just now
            time.sleep(0.2)
    if pid == 0:
        _run_spare(receipt, receipts)
    os.close(receipt)
    taken = os.read(receipts, 1)
    os.close(receipts)
    return bool(taken)


def _run_spare(receipt: int, receipts: int) -> NoReturn:
    try:
        offers = socket.socket(fileno=_OFFERS)
        signals, identity = prepare_process(), processes.identity_of(os.getpid())
        nothing = os.open(os.devnull, os.O_RDONLY)
        order = _read(int.from_bytes(_read(LENGTH_BYTES), "big"))
        os.dup2(nothing, _ORDERS)
        os.write(receipt, b".")  # cannot fail if the server has died, since `receipts` is still open here
        for descriptor in (nothing, receipt, receipts):
            os.close(descriptor)
        while order and Supervisor(taken := json.loads(order), signals, identity).run():
            order = _next_order(offers, taken["key"])
            with suppress(BlockingIOError):
                os.read(signals, 1 << 16)  # a stop that came too late for the last attempt
    finally:
        os._exit(0)


def _next_order(offers: socket.socket, last_key: str) -> bytes:
    """Nothing, if the scheduler has no use for this process or has gone."""
    ours, theirs = os.pipe()
    socket.send_fds(offers, [last_key.encode()], [theirs])
    os.close(theirs)
    with open(ours, "rb", buffering=0) as pipe:
        return pipe.readall()


def _read(size: int) -> bytes:
    data = b""
    while len(data) < size:
        if not (chunk := os.read(_ORDERS, size - len(data))):
            raise EOFError
        data += chunk
    return data
