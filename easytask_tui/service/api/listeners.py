"""Where the API listens: always on the workspace's socket, and on TCP if the settings say so."""

import asyncio
import socket
import ssl
from collections.abc import AsyncIterator, Callable
from contextlib import ExitStack, asynccontextmanager, suppress
from functools import partial

from aiohttp import web

from easytask_tui.config.api_settings import Api
from easytask_tui.config.workspace import Workspace, WorkspaceError
from easytask_tui.service.api.admission import Admission
from easytask_tui.service.log import log
from easytask_tui.service.server import our_version
from easytask_tui.service.transport import listening_since, socket_address

_HOW_TO_FIX = "\n  Fix [api] in easytask.toml."
_TO_SHAKE_HANDS = 5.0
_SILENT_CLIENT_AFTER = 60  # seconds in which it acknowledges nothing, or takes none of its answer


class Listeners:
    """Binding comes before anything is started, so a scheduler that could not be reached never runs."""

    def __init__(self, workspace: Workspace, api_settings: Api | None) -> None:
        self._workspace = workspace
        if api_settings:
            our_version()  # now, since another may be installed while it runs
        self._tls = _tls(workspace, api_settings) if api_settings else None
        with ExitStack() as on_failure:
            self._tcp = on_failure.enter_context(_bind_tcp(api_settings)) if api_settings else None
            self._local = on_failure.enter_context(socket.socket(socket.AF_UNIX))
            _bind_local(self._local, workspace)
            self._made_at = listening_since(workspace)
            on_failure.pop_all()

    def close(self) -> None:
        """Also if it has never served, so that the next can bind."""
        for each in filter(None, (self._tcp, self._local)):
            each.close()

    @asynccontextmanager
    async def serving(self, application: Callable[[Admission], web.Application]) -> AsyncIterator[None]:
        workspace, admission = self._workspace, Admission()
        runner = web.AppRunner(application(admission), access_log=None, logger=log, shutdown_timeout=1)
        await runner.setup()
        on_tcp = None
        try:
            await web.SockSite(runner, self._local).start()
            if self._tcp and runner.server:
                on_tcp = await asyncio.get_running_loop().create_server(
                    partial(admission.connect, runner.server),
                    sock=self._tcp,
                    ssl=self._tls,
                    ssl_handshake_timeout=_TO_SHAKE_HANDS if self._tls else None,
                )
            yield
        finally:
            with suppress(OSError):
                if listening_since(workspace) == self._made_at:  # or it is another scheduler's
                    workspace.socket.unlink()
            if on_tcp:
                on_tcp.close()
            await runner.cleanup()


def _bind_local(listener: socket.socket, workspace: Workspace) -> None:
    try:
        workspace.socket.unlink(missing_ok=True)  # a dead scheduler's: this one holds the lock
        with socket_address(workspace) as address:
            listener.bind(address)
        workspace.socket.chmod(0o660)
    except OSError as error:
        raise WorkspaceError(f"cannot listen on {workspace.socket}: {error.strerror}") from None


def _bind_tcp(settings: Api) -> socket.socket:
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    try:
        listener = socket.create_server((settings.host, settings.port), family=family)
    except OSError as error:
        raise WorkspaceError(
            f"cannot serve the API on {settings.listen}: {error.strerror}{_HOW_TO_FIX}"
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_KEEPIDLE, _SILENT_CLIENT_AFTER // 2)
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_KEEPINTVL, _SILENT_CLIENT_AFTER // 6)
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, 1000 * _SILENT_CLIENT_AFTER)
    return listener


def _tls(workspace: Workspace, settings: Api) -> ssl.SSLContext | None:
    if not (settings.certificate and settings.private_key):
        return None
    certificate, key = workspace.root / settings.certificate, workspace.root / settings.private_key
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    try:
        context.load_cert_chain(certificate, key, password="")
    except OSError as error:
        wanted = "a PEM certificate and its unencrypted key"
        raise WorkspaceError(
            f"cannot use {certificate} and {key} as {wanted}: {error.strerror}{_HOW_TO_FIX}"
        ) from None
    return context
