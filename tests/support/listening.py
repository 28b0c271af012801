"""A mail server and a web server on loopback. Each holds its port from the start, and refuses until it is up."""

import asyncio
import base64
import email
import email.policy
import json
import socket
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

import pytest
from aiosmtpd.smtp import SMTP, AuthResult

from tests.support.waiting import POLL


class MailServer:
    def __init__(self):
        self.mails, self.recipients, self.refused, self.busy, self.logins = [], [], set(), set(), []
        self._socket = socket.socket()
        self._socket.bind(("127.0.0.1", 0))
        self.url = f"mailto://127.0.0.1:{self._socket.getsockname()[1]}?from=batch@example.org"
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever)
        self._thread.start()

    def up(self, tls=None, **options):
        options |= {"authenticator": self._log_in, "auth_require_tls": False, "enable_SMTPUTF8": True}
        serving = self._loop.create_server(
            lambda: SMTP(self, hostname="mail", **options), sock=self._socket, ssl=tls
        )
        asyncio.run_coroutine_threadsafe(serving, self._loop).result()
        return self

    def close(self):
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()
        self._socket.close()

    def _log_in(self, server, session, envelope, mechanism, given):
        self.logins.append((given.login.decode(), given.password.decode()))
        return AuthResult(success=True)

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address in self.busy:
            return "450 try later"
        if address in self.refused:
            return "550 no such mailbox"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        self.recipients += envelope.rcpt_tos
        self.mails.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        return "250 OK"


class Request(NamedTuple):
    path: str
    json: dict | None


class WebServer(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler, bind_and_activate=False)
        self.server_bind()
        self.address = f"127.0.0.1:{self.server_port}"
        self.requests, self.status, self.logins = [], 200, []
        self.retry_after, self.times = None, []  # the header; when each request came, on the monotonic clock
        self.moved = {}  # by path: the status and the new place
        self.answering = threading.Event()  # cleared, it takes requests and hangs
        self.answering.set()
        self._thread = threading.Thread(target=self.serve_forever, args=[POLL])

    def up(self):
        self.server_activate()
        self._thread.start()
        return self

    def answer_one(self):
        """Answers the request that hangs. Later ones hang again."""
        earlier, self.answering = self.answering, threading.Event()
        earlier.set()

    def close(self):
        self.answering.set()
        if self._thread.is_alive():
            self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """A scheduler that was stopped leaves a broken pipe."""


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        content = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        status, place = self.server.moved.get(self.path, (self.server.status, None))
        if login := self.headers.get("Authorization"):
            self.server.logins.append(base64.b64decode(login.split()[1]).decode())
        answering = self.server.answering
        retry_after = self.server.retry_after
        self.server.times.append(time.monotonic())
        self.server.requests.append(Request(self.path, json.loads(content) if content else None))
        answering.wait()
        self.send_response(status)
        if retry_after:
            self.send_header("Retry-After", retry_after)
        if place:
            self.send_header("Location", place)
        self.end_headers()
        self.wfile.write(b"ok")

    do_GET = do_POST

    def log_message(self, *_):
        pass


@pytest.fixture
def mail():
    yield (server := MailServer())
    server.close()


@pytest.fixture
def web(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    yield (server := WebServer())
    server.close()
