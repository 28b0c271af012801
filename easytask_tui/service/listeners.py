"""Where the API listens: always on the workspace's socket, and on TCP if the settings say so."""

import socket
import ssl
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from aiohttp import web

from easytask_tui.definitions.workspace import WorkspaceError
from easytask_tui.service import api
from easytask_tui.service.log import log
from easytask_tui.service.presence import Mode
from easytask_tui.service.scheduler import Scheduler
from easytask_tui.service.transport import socket_address


class Listeners:
    """Binding comes before anything is started, so a scheduler that could not be reached never runs."""

    def __init__(self, scheduler: Scheduler) -> None:
        self._scheduler = scheduler
        self._tcp: socket.socket | None = None
        self._tls: ssl.SSLContext | None = None
        workspace, settings = scheduler.workspace, scheduler.settings.api
        if settings and scheduler.mode is not Mode.ONE_SHOT:
            try:
                if settings.certificate:
                    self._tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
                    key = settings.private_key and workspace.root / settings.private_key
                    self._tls.load_cert_chain(workspace.root / settings.certificate, key, password="")
                family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
                self._tcp = socket.create_server((settings.host, settings.port), family=family)
            except OSError as error:
                raise WorkspaceError(
                    f"cannot serve the API on {settings.listen}: {error}\n  Mend [api] in easytask.toml."
                ) from None

    @asynccontextmanager
    async def serving(self) -> AsyncIterator[None]:
        workspace = self._scheduler.workspace
        runner = web.AppRunner(
            api.application(self._scheduler), access_log=None, logger=log, shutdown_timeout=1
        )
        await runner.setup()
        workspace.socket.unlink(missing_ok=True)  # a dead scheduler's: this one holds the lock
        local = socket.socket(socket.AF_UNIX)
        try:
            with socket_address(workspace) as address:
                local.bind(address)
            workspace.socket.chmod(0o660)
            await web.SockSite(runner, local).start()
            if self._tcp:
                await web.SockSite(runner, self._tcp, ssl_context=self._tls).start()
            yield
        finally:
            with suppress(OSError):
                workspace.socket.unlink()
            await runner.cleanup()
            local.close()
