"""A small process that forks supervisors, so that no attempt waits for an interpreter to start.

When an order arrives on standard input, it forks a supervisor, which reads that order. A supervisor that has
finished its attempt offers itself for another on standard output, and then no fork is needed.
"""

from __future__ import annotations

import gc
import json
import os
import select
import signal
import socket
import sys
import time
from typing import NoReturn

from easytask_tui.runners import processes
from easytask_tui.runners.order import DESCRIPTOR_BYTES, LENGTH_BYTES, Order
from easytask_tui.runners.supervisor import Supervisor, caught_signals, prepare_process

_ORDERS, _OFFERS = 0, 1


def serve() -> None:
    _forget_inherited_signals()
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # the kernel reaps the supervisors
    processes.boot_id()
    gc.freeze()  # a collection in a supervisor would copy every shared page
    while _new_supervisor_took_an_order():
        pass


def _forget_inherited_signals() -> None:
    for number in signal.valid_signals() - {signal.SIGKILL, signal.SIGSTOP, signal.SIGPIPE, signal.SIGXFSZ}:
        signal.signal(number, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_SETMASK, [])


def _new_supervisor_took_an_order() -> bool:
    """False at the end of the orders, or if the supervisor died and may have left half of one unread."""
    select.select([_ORDERS], [], [])
    receipts, receipt = os.pipe()
    while True:
        try:
            pid = os.fork()
            break
        except (BlockingIOError, MemoryError):  # no room for another process just now
            time.sleep(0.2)
    if pid == 0:
        _supervise(receipt, receipts)
    os.close(receipt)
    taken = os.read(receipts, 1)
    os.close(receipts)
    return bool(taken)


def _supervise(receipt: int, receipts: int) -> NoReturn:
    try:
        offers = socket.socket(fileno=_OFFERS)
        signals, identity = prepare_process(), processes.identity_of(os.getpid())
        nothing = os.open(os.devnull, os.O_RDONLY)
        order = _read_order(_ORDERS)
        os.dup2(nothing, _ORDERS)
        os.write(receipt, b".")  # cannot fail if the server has died, since `receipts` is still open here
        for descriptor in (nothing, receipt, receipts):
            os.close(descriptor)
        while Supervisor(order, signals, identity).run():
            order = _next_order(offers, order["key"])
            caught_signals(signals)  # drops a stop that came too late for the last attempt
    finally:
        os._exit(0)


def _next_order(offers: socket.socket, last_key: str) -> Order:
    ours, theirs = os.pipe()
    os.set_blocking(theirs, False)
    pipe = (socket.SOL_SOCKET, socket.SCM_RIGHTS, theirs.to_bytes(DESCRIPTOR_BYTES, sys.byteorder))
    offers.sendmsg([last_key.encode()], [pipe])
    os.close(theirs)
    order = _read_order(ours)
    os.close(ours)
    return order


def _read_order(descriptor: int) -> Order:
    """Raises `EOFError` if the scheduler has gone, or has no use for this process."""
    size = int.from_bytes(_read(descriptor, LENGTH_BYTES), "big")
    order: Order = json.loads(_read(descriptor, size).decode())
    return order


def _read(descriptor: int, size: int) -> bytes:
    data = bytearray()  # an order with upstream values can have many megabytes
    while len(data) < size:
        if not (chunk := os.read(descriptor, size - len(data))):
            raise EOFError
        data += chunk
    return bytes(data)
