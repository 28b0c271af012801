"""Supervisors that have seen one attempt through, and offer to take another."""

import asyncio
import os
import socket
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

_MOST = 16
_KEPT_FOR = 1.0  # seconds, so that an idle scheduler has none
_LONGEST_KEY = 4096


class _Volunteer(NamedTuple):
    last_key: str
    pipe: int  # it takes one order; closed without one, it sends the supervisor away


class Volunteers:
    """One is taken only when its last attempt is settled, so no stop meant for that can reach the next."""

    def __init__(self, loop: asyncio.AbstractEventLoop, is_settled: Callable[[str], bool]) -> None:
        self._loop, self._is_settled = loop, is_settled
        self._waiting: list[_Volunteer] = []
        self._wanted_at = 0.0
        self._expiry: asyncio.TimerHandle | None = None
        self._socket, self.far_end = socket.socketpair(type=socket.SOCK_SEQPACKET)
        self._socket.setblocking(False)
        loop.add_reader(self._socket, self._hear)

    def close(self) -> None:
        self._loop.remove_reader(self._socket)
        self._socket.close()
        self.far_end.close()
        self._dismiss_all()

    def give(self, order: bytes) -> bool:
        """Says whether one of them has been given it."""
        self._hear()
        for volunteer in reversed(self._waiting):  # the last to have run has the warmest caches
            if self._is_settled(volunteer.last_key):
                self._waiting.remove(volunteer)
                self._wanted_at = self._loop.time()
                try:
                    return os.write(volunteer.pipe, order) == len(order)  # half an order starts nothing
                except OSError:
                    return False
                finally:
                    os.close(volunteer.pipe)
        return False

    def _hear(self) -> None:
        with suppress(BlockingIOError):
            while True:
                key, pipes, _, _ = socket.recv_fds(self._socket, _LONGEST_KEY, 1)
                for pipe in pipes:
                    os.set_inheritable(pipe, False)
                    os.set_blocking(pipe, False)
                    self._waiting.append(_Volunteer(key.decode(), pipe))
                if len(self._waiting) > _MOST:
                    os.close(self._waiting.pop(0).pipe)
                self._expiry = self._expiry or self._loop.call_later(_KEPT_FOR, self._dismiss_if_idle)

    def _dismiss_if_idle(self) -> None:
        if self._loop.time() - self._wanted_at < _KEPT_FOR:
            self._expiry = self._loop.call_later(_KEPT_FOR, self._dismiss_if_idle)
        else:
            self._dismiss_all()

    def _dismiss_all(self) -> None:
        if self._expiry:
            self._expiry.cancel()
            self._expiry = None
        while self._waiting:
            os.close(self._waiting.pop().pipe)
