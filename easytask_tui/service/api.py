"""The Events API: HTTP in front of the door."""

import os
import socket
import struct
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import asdict
from http import HTTPStatus
from typing import Any

from aiohttp import web
from aiohttp.typedefs import Handler
from pydantic import ValidationError

from easytask_tui.service import door, roles
from easytask_tui.service.log import log
from easytask_tui.service.presence import Status
from easytask_tui.service.requests import EventRequest, StopRequest, explain
from easytask_tui.service.roles import Caller, Role
from easytask_tui.service.scheduler import Scheduler
from easytask_tui.service.transport import ORIGIN_HEADER, socket_address

LARGEST_REQUEST = 1 << 20
_CREDENTIALS = struct.Struct("3I")


@asynccontextmanager
async def serving(scheduler: Scheduler) -> AsyncIterator[None]:
    api = _Api(scheduler)
    application = web.Application(client_max_size=LARGEST_REQUEST, middlewares=[_refusals_as_json])
    application.add_routes(
        [web.post("/events", api.events), web.post("/stop", api.stop), web.get("/health", api.health)]
    )
    runner = web.AppRunner(application, access_log=None, logger=log, shutdown_timeout=1)
    await runner.setup()
    path = scheduler.workspace.socket
    path.unlink(missing_ok=True)  # a dead scheduler's: this one holds the lock
    listener = socket.socket(socket.AF_UNIX)
    try:
        with socket_address(scheduler.workspace) as address:
            listener.bind(address)
        path.chmod(0o660)
        await web.SockSite(runner, listener).start()
        yield
    finally:
        with suppress(OSError):
            path.unlink()
        await runner.cleanup()
        listener.close()


def _refuse(status: int, reason: str) -> web.Response:
    return web.json_response({"accepted": False, "reason": reason}, status=status)


@web.middleware
async def _refusals_as_json(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        return await handler(request)
    except ValidationError as invalid:
        return _refuse(HTTPStatus.BAD_REQUEST, explain(invalid))
    except web.HTTPRequestEntityTooLarge as refusal:
        return _refuse(refusal.status, f"a request may have {LARGEST_REQUEST:,} bytes at most")
    except (web.HTTPNotFound, web.HTTPMethodNotAllowed) as refusal:
        routes = (
            f"{route.method} {route.url_for()}"
            for route in request.app.router.routes()
            if route.method != "HEAD"
        )
        return _refuse(refusal.status, f"no such request; there are {', '.join(routes)}")


class _Api:
    def __init__(self, scheduler: Scheduler) -> None:
        self._scheduler = scheduler

    def _caller(self, request: web.Request) -> Caller:
        """The kernel says who it is. Only the kind of client is the caller's own word."""
        peer = request.get_extra_info("socket")
        _, uid, _ = _CREDENTIALS.unpack(
            peer.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, _CREDENTIALS.size)
        )
        claimed = request.headers.get(ORIGIN_HEADER)
        return roles.local_caller(
            uid, claimed if claimed in ("console", "cli") else "api", self._scheduler.workspace
        )

    async def events(self, request: web.Request) -> web.Response:
        caller = self._caller(request)
        wanted = EventRequest.model_validate_json(await request.read())
        answers = door.answer(self._scheduler, wanted, caller)
        accepted = all(answer.accepted for answer in answers)
        reply: dict[str, Any] = {"event": wanted.event, "answers": [asdict(answer) for answer in answers]}
        if len(answers) == 1:
            reply |= asdict(answers[0])
        else:
            count = sum(answer.accepted for answer in answers)
            reply |= {"accepted": accepted, "reason": f"{count} of {len(answers)} accepted"}
        refused = HTTPStatus.FORBIDDEN if caller.why_not(wanted.event) else HTTPStatus.CONFLICT
        return web.json_response(reply, status=HTTPStatus.OK if accepted else refused)

    async def stop(self, request: web.Request) -> web.Response:
        caller = self._caller(request)
        wanted = StopRequest.model_validate_json(await request.read() or b"{}")
        if caller.role is not Role.OWNER:
            return _refuse(HTTPStatus.FORBIDDEN, "only the workspace's owner may stop its scheduler")
        if wanted.handing_over:
            self._scheduler.stop("HAND_OVER", "another scheduler takes over; jobs go on running", caller.name)
        else:
            self._scheduler.stop("STOP", f"stopped from the {caller.origin}; jobs go on running", caller.name)
        return web.json_response({"accepted": True, "reason": "stopping"})

    async def health(self, request: web.Request) -> web.Response:
        scheduler = self._scheduler
        health = {
            "status": Status.FAILING if scheduler.error else Status.OK,
            "since": scheduler.since,
            "mode": scheduler.mode,
            "pid": os.getpid(),
            "role": self._caller(request).role,
            "debug": scheduler.debug,
            "error": scheduler.error,
            "problems": scheduler.problems[:100],
        }
        return web.json_response(
            health, status=HTTPStatus.SERVICE_UNAVAILABLE if scheduler.error else HTTPStatus.OK
        )
