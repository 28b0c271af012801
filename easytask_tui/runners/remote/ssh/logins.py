"""Paces the logins of all SSH hosts.

By default sshd drops connections once ten are logging in, and many servers block a client whose logins keep failing.
"""

from __future__ import annotations

import asyncio
import time
from collections import defaultdict
from collections.abc import Callable
from typing import NamedTuple

from easytask_tui.runners.remote.ssh.route import SshRoute

_AT_ONCE = 3  # for each server
_LONGEST_TURN = 5.0  # so that hosts that are down do not hold up the others behind their jump host
_FIRST_PAUSE, _LONGEST_PAUSE = 120.0, 900.0  # after a refusal


class Refusal(NamedTuple):
    error: str
    pause: float
    until: float  # on the monotonic clock


class Logins:
    def __init__(self) -> None:
        self._servers = defaultdict[tuple[str, str], asyncio.Semaphore](lambda: asyncio.Semaphore(_AT_ONCE))
        self._untried = defaultdict[str, asyncio.Semaphore](asyncio.Semaphore)
        self._accepted: set[str] = set()
        self._refusals: dict[str, Refusal] = {}

    async def take_turn(self, route: SshRoute) -> Callable[[], None]:
        """Waits for it, and gives the function that ends it. That may be called more than once."""
        held: list[asyncio.Semaphore] = []

        def end() -> None:
            while held:
                held.pop().release()

        try:
            # One name tries first, so that a wrong key is one failed login however many names have it.
            await self._untried[route.login].acquire()
            held.append(self._untried[route.login])
            if route.login in self._accepted:
                end()
            await self._servers[route.server].acquire()
            held.append(self._servers[route.server])
        except asyncio.CancelledError:
            end()
            raise
        asyncio.get_running_loop().call_later(_LONGEST_TURN, end)
        return end

    def refusal_of(self, route: SshRoute) -> str | None:
        """The error of a login that must not be tried again yet."""
        refusal = self._refusals.get(route.login)
        return refusal.error if refusal and time.monotonic() < refusal.until else None

    def note_accepted(self, route: SshRoute) -> None:
        self._accepted.add(route.login)
        self._refusals.pop(route.login, None)

    def note_refused(self, route: SshRoute, said: str) -> str:
        """Gives the error to show."""
        self._accepted.discard(route.login)
        if error := self.refusal_of(route):
            return error
        earlier = self._refusals.get(route.login)
        pause = min(2 * earlier.pause, _LONGEST_PAUSE) if earlier else _FIRST_PAUSE
        error = (
            f"{said} A scheduler waits some minutes before it logs in again; `easytask reload` tries at once."
        )
        self._refusals[route.login] = Refusal(error, pause, time.monotonic() + pause)
        return error

    def forget_refusals(self) -> None:
        self._refusals.clear()
