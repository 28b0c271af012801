"""How many may be connected over TCP. However many try, the scheduler keeps descriptors for its jobs."""

import asyncio
from collections.abc import Callable

from aiohttp import web

MOST_CLIENTS = 100
_MOST_CONNECTIONS = 500  # a console has a few, and these include callers that have shown no token yet
_TO_SHOW_A_TOKEN = 10.0


class _Closing(asyncio.Protocol):
    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        transport.close()


class Admission:
    def __init__(self) -> None:
        # For each connection, its client once that is admitted.
        self._clients: dict[web.RequestHandler, object | None] = {}
        self._new: set[web.RequestHandler] = set()  # they may have no transport yet, during TLS's handshake

    def connect(self, handler_for: Callable[[], web.RequestHandler]) -> asyncio.BaseProtocol:
        self._forget_the_closed()
        if len(self._clients) >= _MOST_CONNECTIONS:
            return _Closing()
        handler = handler_for()
        self._clients[handler] = None
        self._new.add(handler)
        asyncio.get_running_loop().call_later(_TO_SHOW_A_TOKEN, self._close_unless_admitted, handler)
        return handler

    def admits(self, handler: web.RequestHandler, client: str | None) -> bool:
        """For a request with a good token. Connections that give the same name are one client."""
        self._new.discard(handler)
        if self._clients.get(handler):
            return True
        self._forget_the_closed()
        admitted = set(filter(None, self._clients.values()))
        if client not in admitted and len(admitted) >= MOST_CLIENTS:
            return False
        self._clients[handler] = client or handler
        return True

    def _close_unless_admitted(self, handler: web.RequestHandler) -> None:
        self._new.discard(handler)
        if not self._clients.get(handler) and handler.transport:
            handler.transport.abort()

    def _forget_the_closed(self) -> None:
        self._clients = {
            each: client for each, client in self._clients.items() if each.transport or each in self._new
        }
