"""Supervisors that have finished one attempt, and can take another."""

from __future__ import annotations

import asyncio
import os
import socket
import sys
from collections.abc import Callable, Iterator
from itertools import chain
from typing import NamedTuple

from easytask_tui.runners.order import DESCRIPTOR_BYTES

_MOST = 16
_KEPT_FOR = 1.0  # seconds, so that an idle scheduler has none
_LONGEST_KEY = 4096
_ONE_PIPE = socket.CMSG_LEN(DESCRIPTOR_BYTES)


class _IdleSupervisor(NamedTuple):
    last_key: str
    pipe: int  # it takes one order; closed without one, it makes the supervisor exit


class SupervisorPool:
    """A supervisor is used again only once its last attempt is known to have ended, so no stop can reach the next."""

    def __init__(self, loop: asyncio.AbstractEventLoop, has_ended: Callable[[str], bool]) -> None:
        self._loop, self._has_ended = loop, has_ended
        self._idle: list[_IdleSupervisor] = []
        self._was_used = False
        self._review: asyncio.TimerHandle | None = None
        self._socket, self.far_end = socket.socketpair(type=socket.SOCK_SEQPACKET)
        self._socket.setblocking(False)
        loop.add_reader(self._socket, self._start_reviewing)

    def close(self) -> None:
        if self._review:
            self._review.cancel()
        self._loop.remove_reader(self._socket)
        self._socket.close()
        self.far_end.close()
        self._keep(0)

    def give(self, order: bytes) -> bool:
        """Says whether an idle supervisor has been given the order."""
        # The last to have run has the warmest caches.
        for supervisor in chain(reversed(self._idle), self._receive()):
            if self._has_ended(supervisor.last_key):
                self._idle.remove(supervisor)
                self._was_used = True
                try:
                    return os.write(supervisor.pipe, order) == len(order)  # half an order starts nothing
                except OSError:
                    return False
                finally:
                    os.close(supervisor.pipe)
        return False

    def _receive(self) -> Iterator[_IdleSupervisor]:
        """Adds to the idle ones, one at a time, those that have offered themselves."""
        while True:
            try:
                key, attached, _, _ = self._socket.recvmsg(_LONGEST_KEY, _ONE_PIPE, socket.MSG_CMSG_CLOEXEC)
            except BlockingIOError:
                return
            for _, _, pipe in attached:
                if pipe:  # unless this process may open no more files
                    self._idle.append(_IdleSupervisor(key.decode(), int.from_bytes(pipe, sys.byteorder)))
                    self._keep(_MOST)
                    yield self._idle[-1]

    def _start_reviewing(self) -> None:
        """From now on offers are read only when needed, so that each does not wake the loop."""
        self._loop.remove_reader(self._socket)
        self._was_used = True
        self._release_unused()

    def _release_unused(self) -> None:
        list(self._receive())
        if self._was_used:
            self._review = self._loop.call_later(_KEPT_FOR, self._release_unused)
        else:
            self._keep(0)
            self._loop.add_reader(self._socket, self._start_reviewing)
        self._was_used = False

    def _keep(self, count: int) -> None:
        while len(self._idle) > count:
            os.close(self._idle.pop(0).pipe)
