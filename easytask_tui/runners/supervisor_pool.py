"""Supervisors that have finished one attempt, and can take another."""

import asyncio
import os
import socket
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

_MOST = 16
_KEPT_FOR = 1.0  # seconds, so that an idle scheduler has none
_LONGEST_KEY = 4096


class _IdleSupervisor(NamedTuple):
    last_key: str
    pipe: int  # it takes one order; closed without one, it makes the supervisor exit


class SupervisorPool:
    """One is taken only when its last attempt is known to have ended, so no stop meant for that can reach the next."""

    def __init__(self, loop: asyncio.AbstractEventLoop, has_ended: Callable[[str], bool]) -> None:
        self._loop, self._has_ended = loop, has_ended
        self._idle: list[_IdleSupervisor] = []
        self._wanted_at = 0.0
        self._expiry: asyncio.TimerHandle | None = None
        self._socket, self.far_end = socket.socketpair(type=socket.SOCK_SEQPACKET)
        self._socket.setblocking(False)
        loop.add_reader(self._socket, self._receive)

    def close(self) -> None:
        self._loop.remove_reader(self._socket)
        self._socket.close()
        self.far_end.close()
        self._release_all()

    def give(self, order: bytes) -> bool:
        """Says whether one of them has been given it."""
        self._receive()
        for supervisor in reversed(self._idle):  # the last to have run has the warmest caches
            if self._has_ended(supervisor.last_key):
                self._idle.remove(supervisor)
                self._wanted_at = self._loop.time()
                try:
                    return os.write(supervisor.pipe, order) == len(order)  # half an order starts nothing
                except OSError:
                    return False
                finally:
                    os.close(supervisor.pipe)
        return False

    def _receive(self) -> None:
        with suppress(BlockingIOError):
            while True:
                key, pipes, _, _ = socket.recv_fds(self._socket, _LONGEST_KEY, 1)
                for pipe in pipes:
                    os.set_inheritable(pipe, False)
                    os.set_blocking(pipe, False)
                    self._idle.append(_IdleSupervisor(key.decode(), pipe))
                if len(self._idle) > _MOST:
                    os.close(self._idle.pop(0).pipe)
                self._expiry = self._expiry or self._loop.call_later(_KEPT_FOR, self._release_if_unused)

    def _release_if_unused(self) -> None:
        if self._loop.time() - self._wanted_at < _KEPT_FOR:
            self._expiry = self._loop.call_later(_KEPT_FOR, self._release_if_unused)
        else:
            self._release_all()

    def _release_all(self) -> None:
        if self._expiry:
            self._expiry.cancel()
            self._expiry = None
        while self._idle:
            os.close(self._idle.pop().pipe)
