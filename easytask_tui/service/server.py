"""A scheduler on another machine, reached over HTTP with a token."""

import gzip
import http.client
import ipaddress
import json
import os
import socket
import ssl
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cache, cached_property, partial
from http import HTTPStatus
from typing import Any, NamedTuple, TypeAlias, TypeVar
from urllib.parse import urlsplit

from easytask_tui.config.workspace import Workspace, WorkspaceError
from easytask_tui.service import transport
from easytask_tui.service.transport import ORIGIN_HEADER, NoAnswer, NoScheduler

SERVER_VARIABLE, TOKEN_VARIABLE = "EASYTASK_SERVER", "EASYTASK_TOKEN"
VERSION_HEADER, CLIENT_HEADER = "X-EasyTask-Version", "X-EasyTask-Client"

_Answer = TypeVar("_Answer")
_TO_CONNECT, _FOR_A_TAKEOVER = 5.0, 20.0
_KEPT_CONNECTIONS = 4
_DEAD_LINK_AFTER = 10  # seconds in which the other machine acknowledges nothing
_POLL = 0.1
_FOR_ITS_ISSUER = "If you trust its issuer, name that certificate's file in $SSL_CERT_FILE."
_FOR_A_CERTIFICATE = {  # by OpenSSL's code
    10: "It has expired, so its owner must renew it.",
    **dict.fromkeys((62, 64), "Use a name in the URL that the certificate has."),
}


@cache
def our_version() -> str:
    from importlib.metadata import version

    return version("easytask-tui")


class HttpReply(NamedTuple):
    status: int
    body: bytes


class Server:
    """Threads may share one."""

    def __init__(self, url: str, token: str, origin: str = "cli") -> None:
        """`url` may be several, with commas between: a leader and its standbys."""
        self._token, self._origin = token.strip(), origin
        urls = [each.strip().rstrip("/") for each in url.split(",") if each.strip()] or [url]
        self._addresses = list(map(_address_of, urls))
        self._address = self._addresses[0]
        if not (self._token and self._token.isascii() and self._token.isprintable()):
            fault = ", and that has characters that no token has" if self._token else ""
            raise WorkspaceError(
                f"{self.url} needs a token in ${TOKEN_VARIABLE}{fault}.\n"
                "  Its owner makes one with `easytask token NAME`."
            )
        self._name = os.urandom(8).hex()  # so that all its connections count as one client
        self._idle: dict[_Address, list[http.client.HTTPConnection]] = {each: [] for each in self._addresses}
        self._reading: set[socket.socket] = set()
        self._health: dict[str, Any] | None = None
        self._clock_is_ahead_by = 0.0
        self.last_heard: float | None = None
        self._trouble: WorkspaceError | None = None  # since it last failed to tell its health

    @property
    def url(self) -> str:
        return self._address.url

    def now(self) -> float:
        """By the scheduler's clock."""
        return time.time() + self._clock_is_ahead_by

    def greet(self) -> dict[str, Any]:
        """What it last said of its health. This comes before anything else, to find another version early."""
        return self._health or self._through_a_takeover(lambda: self.health(2 * _TO_CONNECT))

    def health(self, patience: float) -> dict[str, Any]:
        asked_at = time.time()
        try:
            health = self._as_json(self._exchange("/health", None, patience))
        except (NoScheduler, NoAnswer) as trouble:
            self._trouble = trouble
            for each in list(self._reading):  # they would wait in vain
                _shut(each)
            raise
        if "time" not in health:
            raise WorkspaceError(
                f"the API is not at {self.url}.\n  Check the path in the URL, or leave it out."
            )
        # It read its clock between the question and the answer. Within that, ours is as good.
        nearest = min(max(health["time"], asked_at), time.time())
        self._clock_is_ahead_by = health["time"] - nearest
        self._health, self.last_heard, self._trouble = health, self.now(), None
        return health

    def request(self, path: str, body: Mapping[str, Any] | None, patience: float) -> dict[str, Any]:
        if path == "/health":
            return self.health(max(patience, _TO_CONNECT))
        self.greet()
        ask = partial(self._exchange, path, body, patience)
        return self._as_json(ask() if path == "/stop" else self._through_a_takeover(ask))

    def read(self, path: str, body: Mapping[str, Any], give_up: Callable[[], object] | None) -> HttpReply:
        """It waits as long as the scheduler is there, or until `give_up` says so."""
        self.greet()
        # A console keeps asking for the health, and its keys must not wait meanwhile.
        if self._trouble and self._origin == "console":
            raise NoAnswer(str(self._trouble))
        return self._through_a_takeover(lambda: self._exchange(path, body, None, give_up))

    def _through_a_takeover(self, ask: Callable[[], _Answer]) -> _Answer:
        """A standby does not listen while it loads the state. A console asks again by itself."""
        waits = len(self._addresses) > 1 and self._origin != "console"
        until = time.monotonic() + _FOR_A_TAKEOVER
        while waits and time.monotonic() < until:
            with suppress(NoScheduler, NoAnswer):
                return ask()
            time.sleep(_POLL)
        return ask()

    def close(self) -> None:
        for idle in self._idle.values():
            while idle:
                idle.pop().close()

    def not_understood(self) -> WorkspaceError:
        return WorkspaceError(
            f"the answer of {self.url} makes no sense to easytask {our_version()}.\n"
            "  Check the URL, and install the same release on both machines."
        )

    def _as_json(self, reply: HttpReply) -> dict[str, Any]:
        try:
            return dict(json.loads(reply.body))
        except (ValueError, TypeError):
            raise self.not_understood() from None

    def _exchange(
        self,
        path: str,
        body: Mapping[str, Any] | None,
        patience: float | None,
        give_up: Callable[[], object] | None = None,
    ) -> HttpReply:
        """With the next URL, if one fails. An event has a key, so a repeat is harmless."""
        first = self._addresses.index(self._address)
        in_turn = self._addresses[first:] + self._addresses[:first]
        troubles, unwell = list[WorkspaceError](), None
        if path == "/stop":  # or it could stop another scheduler than the one that was meant
            in_turn = in_turn[:1]
        for address in in_turn:
            self._address = address
            try:
                reply = self._exchange_with(address, path, body, patience, give_up)
            except (NoScheduler, NoAnswer) as trouble:
                troubles.append(trouble)
            else:
                if reply.status != HTTPStatus.SERVICE_UNAVAILABLE:
                    return reply
                unwell = reply
            if give_up and give_up():
                break
        if unwell:
            return unwell
        kind = NoAnswer if any(isinstance(each, NoAnswer) for each in troubles) else NoScheduler
        raise kind("; ".join(map(str, troubles)))

    def _exchange_with(
        self,
        address: "_Address",
        path: str,
        body: Mapping[str, Any] | None,
        patience: float | None,
        give_up: Callable[[], object] | None,
    ) -> HttpReply:
        connection, is_reused = self._connection(address)
        try:
            with self._waiting_on(connection.sock, patience, give_up):
                content = None if body is None else json.dumps(body)
                connection.request("POST" if content else "GET", address.path + path, content, self._headers)
                response = connection.getresponse()
                data = response.read()
        except (OSError, http.client.HTTPException) as error:
            connection.close()
            # The other end may have closed it while it was idle.
            if is_reused and not isinstance(error, TimeoutError) and not (give_up and give_up()):
                self.close()
                return self._exchange_with(address, path, body, patience, give_up)
            may_want_tls = isinstance(error, ConnectionResetError) and not (address.has_tls or self._health)
            hint = ".\n  If the server has a certificate, use https://." if may_want_tls else ""
            raise NoAnswer(f"there is no answer from {self.url} ({_cause(error)}){hint}") from None
        if response.will_close or len(self._idle[address]) >= _KEPT_CONNECTIONS:
            connection.close()
        else:
            self._idle[address].append(connection)
        reply = HttpReply(response.status, data)
        self._check(reply, response)
        return reply._replace(body=gzip.decompress(data)) if response.getheader("Content-Encoding") else reply

    def _check(self, reply: HttpReply, response: http.client.HTTPResponse) -> None:
        version = response.getheader(VERSION_HEADER)
        if reply.status == HTTPStatus.UNAUTHORIZED:
            raise WorkspaceError(
                f"{self.url} does not know the token in ${TOKEN_VARIABLE}.\n"
                "  Its owner adds one under [api] in the settings, and then runs `easytask reload`."
            )
        if version is None and reply.status >= HTTPStatus.BAD_GATEWAY:  # from a proxy in front of it
            raise NoScheduler(f"{self.url} has no scheduler behind it (HTTP {reply.status})")
        if version != our_version():
            theirs = f"easytask {version}" if version else "an earlier version of easytask, or something else"
            raise WorkspaceError(
                f"{self.url} runs {theirs}, and this is version {our_version()}.\n"
                "  Install the same version on both machines."
            )
        if response.getheader("Retry-After"):
            raise WorkspaceError(f"{self.url}: {self._as_json(reply)['reason']}")

    @cached_property
    def _headers(self) -> dict[str, str]:
        return {
            "Authorization": f"Bearer {self._token}",
            "Content-Type": "application/json",
            ORIGIN_HEADER: self._origin,
            VERSION_HEADER: our_version(),
            CLIENT_HEADER: self._name,
        }

    @contextmanager
    def _waiting_on(
        self, sock: socket.socket, patience: float | None, give_up: Callable[[], object] | None
    ) -> Iterator[None]:
        sock.settimeout(patience)
        is_done = threading.Event()

        def watch() -> None:
            while give_up and not is_done.wait(_POLL):
                if give_up():
                    _shut(sock)

        if give_up:
            threading.Thread(target=watch, daemon=True).start()
        if patience is None:
            self._reading.add(sock)
        try:
            yield
        finally:
            is_done.set()
            self._reading.discard(sock)

    @cached_property
    def _tls(self) -> ssl.SSLContext:
        named = os.environ.get("SSL_CERT_FILE")
        try:
            return ssl.create_default_context(cafile=named or None)
        except OSError as error:
            raise WorkspaceError(f"cannot use {named}, from $SSL_CERT_FILE: {_cause(error)}") from None

    def _connection(self, address: "_Address") -> tuple[http.client.HTTPConnection, bool]:
        """Also says whether it was used before."""
        with suppress(IndexError):
            return self._idle[address].pop(), True
        host, port, has_tls = address.host, address.port, address.has_tls
        connection = (
            http.client.HTTPSConnection(host, port, timeout=_TO_CONNECT, context=self._tls)
            if has_tls
            else http.client.HTTPConnection(host, port, timeout=_TO_CONNECT)
        )
        try:
            connection.connect()
            peer = connection.sock.getpeername()[0]
        except ssl.SSLCertVerificationError as error:
            remedy = _FOR_A_CERTIFICATE.get(error.verify_code, _FOR_ITS_ISSUER)
            raise WorkspaceError(
                f"the certificate of {self.url} is not trusted ({error.verify_message}), "
                f"so nothing was sent.\n  {remedy}"
            ) from None
        except OSError as error:
            connection.close()
            raise NoScheduler(f"cannot connect to {self.url} ({_cause(error)})") from None
        if not (has_tls or _is_loopback(peer)):
            connection.close()
            raise _in_clear(self.url)
        _notice_a_dead_link(connection.sock)
        return connection, False


Place: TypeAlias = Workspace | Server


def request(
    place: Place,
    path: str,
    body: Mapping[str, Any] | None = None,
    *,
    origin: str = "cli",
    patience: float = 120,
) -> dict[str, Any]:
    """A GET, or with a body a POST."""
    if isinstance(place, Server):
        return place.request(path, body, patience)
    return transport.request(place, path, body, origin=origin, patience=patience)


def now_at(place: Place) -> float:
    if isinstance(place, Workspace):
        return time.time()
    place.greet()
    return place.now()


class _Address(NamedTuple):
    url: str
    host: str
    port: int | None
    path: str  # under which a proxy serves it
    has_tls: bool


def _address_of(url: str) -> _Address:
    if "@" in url:  # so the URL is not shown
        raise WorkspaceError(
            f"the server's URL has a login in it.\n  Put the token in ${TOKEN_VARIABLE} instead."
        )
    with suppress(ValueError):
        parts = urlsplit(url)
        is_plain = url.isascii() and url.isprintable() and not set(url) & set(" ?#")
        if is_plain and parts.scheme in ("http", "https") and parts.hostname:
            parts.hostname.encode("idna")
            if parts.scheme == "http" and not (parts.hostname == "localhost" or _is_loopback(parts.hostname)):
                raise _in_clear(url)
            has_tls = parts.scheme == "https"
            return _Address(url, parts.hostname, parts.port or (443 if has_tls else 80), parts.path, has_tls)
    raise WorkspaceError(
        f"{url!r} is not a server's URL.\n  Give one such as https://batch.example.com:8750."
    )


def _is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return False


def _in_clear(url: str) -> WorkspaceError:
    return WorkspaceError(
        f"{url} is not a loopback address, so http:// would send the token in clear. Nothing was sent.\n"
        "  Use https://, or a tunnel such as `ssh -L 8750:127.0.0.1:8750 HOST`."
    )


def _notice_a_dead_link(sock: socket.socket) -> None:
    """A read may rightly take minutes, so no time limit could tell."""
    sock.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
    sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_KEEPIDLE, _DEAD_LINK_AFTER // 2)
    sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_KEEPINTVL, 1)
    sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, 1000 * _DEAD_LINK_AFTER)


def _shut(sock: socket.socket) -> None:
    """Wakes the thread that waits on it. The TLS socket's own method is not for another thread."""
    with suppress(OSError):
        socket.socket.shutdown(sock, socket.SHUT_RDWR)


def _cause(error: Exception) -> str:
    if isinstance(error, TimeoutError):
        return "timed out"
    if isinstance(error, ssl.SSLError) and error.reason == "WRONG_VERSION_NUMBER":
        return "it does not speak TLS; if it is on this machine or behind a tunnel, use http://"
    if isinstance(error, ssl.SSLError) and error.reason:
        return f"TLS: {error.reason.replace('_', ' ').lower()}"
    return getattr(error, "strerror", None) or str(error) or type(error).__name__
