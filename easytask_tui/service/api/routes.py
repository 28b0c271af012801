"""The Events API: HTTP in front of the event handler."""

import asyncio
import json
import os
import socket
import struct
import time
from collections import Counter
from contextlib import closing
from dataclasses import asdict
from http import HTTPStatus
from typing import Any

from aiohttp import web
from aiohttp.typedefs import Handler
from pydantic import ValidationError

from easytask_tui.config import machine_zone
from easytask_tui.engine.model.events import Answer
from easytask_tui.engine.model.problems import ProblemKind
from easytask_tui.engine.model.rows import Row
from easytask_tui.service import reports, roles
from easytask_tui.service.api import dry_run
from easytask_tui.service.api.admission import MOST_CLIENTS, Admission
from easytask_tui.service.api.event_handler import EventHandler
from easytask_tui.service.api.file_comparison import FileComparison
from easytask_tui.service.api.read_pool import ReadPool
from easytask_tui.service.api.reads import NotFound, ProgramReads
from easytask_tui.service.api.requests import EventRequest, StopRequest, explain
from easytask_tui.service.log import log
from easytask_tui.service.presence import Status
from easytask_tui.service.roles import Caller
from easytask_tui.service.scheduler import Scheduler
from easytask_tui.service.server import CLIENT_HEADER, VERSION_HEADER, our_version
from easytask_tui.service.transport import ORIGIN_HEADER, BadRequest
from easytask_tui.store.database import StoreError
from easytask_tui.store.reader import Reader

LARGEST_REQUEST = 1 << 20
_CREDENTIALS = struct.Struct("3I")
_CALLER = web.RequestKey("caller", Caller)


def application(scheduler: Scheduler, admission: Admission) -> web.Application:
    api = _Api(scheduler, admission)
    made = web.Application(client_max_size=LARGEST_REQUEST, middlewares=[api.identify, _refusals_as_json])
    made.add_routes(
        [
            web.post("/events", api.events),
            web.post("/stop", api.stop),
            web.get("/health", api.health),
            web.get("/status", api.status),
            web.get("/metrics", api.metrics),
            web.get("/differences", api.differences),
            web.post("/reads/{name}", api.read),
            *ProgramReads(scheduler).routes(),
        ]
    )
    made.on_shutdown.append(api.close)
    return made


def _reply(request: EventRequest, answers: list[Answer]) -> dict[str, Any]:
    reply = {"event": request.event, "answers": [asdict(answer) for answer in answers]}
    if len(answers) == 1:
        return reply | asdict(answers[0])
    accepted = sum(answer.accepted for answer in answers)
    return reply | {"accepted": accepted == len(answers), "reason": f"{accepted} of {len(answers)} accepted"}


def _refuse(status: int, reason: str, **headers: str) -> web.Response:
    return web.json_response({"accepted": False, "reason": reason}, status=status, headers=headers)


@web.middleware
async def _refusals_as_json(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        if (request.content_length or 0) > LARGEST_REQUEST:
            raise web.HTTPRequestEntityTooLarge(LARGEST_REQUEST, request.content_length or 0)
        return await handler(request)
    except ValidationError as invalid:
        return _refuse(HTTPStatus.BAD_REQUEST, explain(invalid, is_an_event=request.method == "POST"))
    except NotFound as missing:
        return _refuse(HTTPStatus.NOT_FOUND, str(missing))
    except (BadRequest, web.RequestPayloadError) as bad:
        return _refuse(HTTPStatus.BAD_REQUEST, str(bad))
    except StoreError as error:
        return _refuse(HTTPStatus.SERVICE_UNAVAILABLE, str(error))
    except web.HTTPRequestEntityTooLarge as refusal:
        return _refuse(refusal.status, f"a request may have {LARGEST_REQUEST:,} bytes at most")
    except (web.HTTPNotFound, web.HTTPMethodNotAllowed) as refusal:
        routes = (each for each in request.app.router.routes() if each.method != "HEAD")
        known = ", ".join(f"{route.method} {route.resource.canonical}" for route in routes if route.resource)
        return _refuse(refusal.status, f"no such request; there are {known}")


class _Api:
    def __init__(self, scheduler: Scheduler, admission: Admission) -> None:
        self._scheduler, self._admission = scheduler, admission
        self._reads = ReadPool(scheduler.workspace, scheduler.reader.store)
        self._handler = EventHandler(scheduler)
        self._comparison = FileComparison(scheduler)

    @web.middleware
    async def identify(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        """On the socket, the kernel says who is calling. The caller only says which kind of client it is."""
        scheduler, peer = self._scheduler, request.get_extra_info("socket")
        claimed = request.headers.get(ORIGIN_HEADER)
        origin = claimed if claimed in ("console", "cli") else "api"
        if peer is not None and peer.family == socket.AF_UNIX:
            credentials = peer.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, _CREDENTIALS.size)
            _, uid, _ = _CREDENTIALS.unpack(credentials)
            request[_CALLER] = roles.local_caller(uid, origin, scheduler.owner, scheduler.settings)
            return await handler(request)
        scheme, _, token = request.headers.get("Authorization", "").partition(" ")
        caller = roles.token_caller(token.strip(), f"{origin} {request.remote}", scheduler.settings)
        if caller is None or scheme.lower() != "bearer":
            log.warning("refused a request from %s with no known token", request.remote)
            told = "send a token from the [api] settings, as `Authorization: Bearer TOKEN`"
            return _refuse(HTTPStatus.UNAUTHORIZED, told, **{"WWW-Authenticate": "Bearer"})
        request[_CALLER] = caller
        refusal = self._refusal_on_tcp(request)
        response = await handler(request) if refusal is None else refusal
        response.headers[VERSION_HEADER] = our_version()
        return response

    def _refusal_on_tcp(self, request: web.Request) -> web.Response | None:
        if request.headers.get(VERSION_HEADER, our_version()) != our_version():
            return _refuse(
                HTTPStatus.BAD_REQUEST, f"this is easytask {our_version()}; install the same version"
            )
        if self._admission.admits(request.protocol, request.headers.get(CLIENT_HEADER)):
            if request.headers.get(ORIGIN_HEADER) == "console":
                self._reads.get_ready()  # while the console is still starting
            return None
        told = f"it serves {MOST_CLIENTS} clients at once, and has that many; try again later, or close a console"
        refusal = _refuse(HTTPStatus.SERVICE_UNAVAILABLE, told, **{"Retry-After": "5"})
        refusal.force_close()
        return refusal

    async def read(self, request: web.Request) -> web.Response:
        return await self._reads.respond(request, request[_CALLER])

    async def close(self, _: web.Application) -> None:
        await self._reads.close()

    async def events(self, request: web.Request) -> web.Response:
        caller = request[_CALLER]
        wanted = EventRequest.model_validate_json(await request.read())
        if wanted.dry_run:
            scheduler = self._scheduler
            scheduler.step()
            scheduler.commit()
            state = scheduler.workspace, scheduler.reader.store, scheduler.settings, scheduler.store_error
            found = await asyncio.to_thread(dry_run.run, *state, wanted, caller, time.time())
            reply = _reply(wanted, found.preview.answers) | found.as_json()
            is_forbidden = any(each.forbidden for each in found.preview.answers)
            return web.json_response(reply, status=HTTPStatus.FORBIDDEN if is_forbidden else HTTPStatus.OK)
        answers = await self._handler.answer(wanted, caller)
        reply = _reply(wanted, answers)
        refused = HTTPStatus.FORBIDDEN if any(each.forbidden for each in answers) else HTTPStatus.CONFLICT
        return web.json_response(reply, status=HTTPStatus.OK if reply["accepted"] else refused)

    async def stop(self, request: web.Request) -> web.Response:
        caller = request[_CALLER]
        wanted = StopRequest.model_validate_json(await request.read() or b"{}")
        answer = self._handler.stop(wanted, caller)
        reply = {"accepted": answer.accepted, "reason": answer.reason}
        return web.json_response(reply, status=HTTPStatus.OK if answer.accepted else HTTPStatus.FORBIDDEN)

    async def health(self, request: web.Request) -> web.Response:
        status = HTTPStatus.SERVICE_UNAVAILABLE if self._scheduler.error else HTTPStatus.OK
        return web.json_response(self._health(request[_CALLER]), status=status)

    def _health(self, caller: Caller) -> dict[str, Any]:
        scheduler = self._scheduler
        return {
            "status": Status.FAILING if scheduler.error else Status.OK,
            "since": reports.iso(scheduler.since),
            "time": time.time(),
            "timezone": machine_zone.name_of(scheduler.settings.zone),
            "mode": scheduler.mode,
            "pid": os.getpid(),
            "role": caller.title,
            "roles": [each._asdict() for each in caller.grants],
            "debug": scheduler.debug,
            "error": scheduler.error,
            "store_error": scheduler.store_error,
            "open_problems": len(scheduler.engine.problems),
            "problems": scheduler.problems[:100],
            "holds": {hold.scope: hold.reason for hold in scheduler.engine.holds.values()},
            "warnings": scheduler.warnings,
            "broker_warning": scheduler.broker_warning,
            "recovery": scheduler.recovery,
        }

    async def status(self, request: web.Request) -> web.Response:
        health = self._health(request[_CALLER])

        def write() -> str:
            rows = self._rows()
            counts = Counter(row.state.name for row in rows if row.kind == "task")
            return json.dumps({**health, "counts": counts, "tasks": [reports.status_of(row) for row in rows]})

        return web.json_response(text=await asyncio.to_thread(write))

    async def metrics(self, request: web.Request) -> web.Response:
        scheduler = self._scheduler
        can_store, holds = not scheduler.buffer.error, len(scheduler.engine.holds)
        problems = Counter(problem.kind.value for problem in scheduler.engine.problems.values())
        problems.update(dict.fromkeys(ProblemKind, 0))
        text = await asyncio.to_thread(
            lambda: reports.metrics(
                self._rows(), problems, since=scheduler.since, can_store=can_store, holds=holds
            )
        )
        return web.Response(text=text, headers={"Content-Type": "text/plain; version=0.0.4; charset=utf-8"})

    async def differences(self, request: web.Request) -> web.Response:
        return web.json_response(vars(await self._comparison.on_disk()))

    def _rows(self) -> list[Row]:
        """On a connection of its own, so that the loop never waits behind a long read."""
        with closing(Reader(self._scheduler.reader.store)) as reader:
            return reader.rows()
