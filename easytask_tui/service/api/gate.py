"""What every request passes first, at a leader and at a standby: who is calling, and whether they are let in."""

import os
import socket
import struct
from collections.abc import Iterable
from http import HTTPStatus
from typing import Protocol

from aiohttp import web
from aiohttp.typedefs import Handler
from pydantic import ValidationError

from easytask_tui.config.settings import Settings
from easytask_tui.config.workspace import Workspace
from easytask_tui.service import roles
from easytask_tui.service.api.admission import MOST_CLIENTS, Admission
from easytask_tui.service.api.read_pool import ReadPool
from easytask_tui.service.api.reads import NotFound
from easytask_tui.service.api.requests import explain
from easytask_tui.service.log import log
from easytask_tui.service.peers import relay
from easytask_tui.service.roles import ApiCaller
from easytask_tui.service.server import CLIENT_HEADER, VERSION_HEADER, our_version
from easytask_tui.service.transport import ORIGIN_HEADER, BadRequest
from easytask_tui.store.database import Location, StoreError

LARGEST_REQUEST = 1 << 20
CALLER = web.RequestKey("caller", ApiCaller)
IS_RELAYED = web.RequestKey("is_relayed", bool)
_CREDENTIALS = struct.Struct("3I")


class Served(Protocol):
    workspace: Workspace
    owner: int
    settings: Settings


def application(
    served: Served, store: Location, admission: Admission, routes: Iterable[web.RouteDef]
) -> web.Application:
    gate = _Gate(served, store, admission)
    made = web.Application(client_max_size=LARGEST_REQUEST, middlewares=[gate.identify, _refusals_as_json])
    made.add_routes([web.post("/reads/{name}", gate.read), *routes])
    made.on_shutdown.append(gate.close)
    return made


def refuse(status: int, reason: str, **headers: str) -> web.Response:
    return web.json_response({"accepted": False, "reason": reason}, status=status, headers=headers)


@web.middleware
async def _refusals_as_json(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        if (request.content_length or 0) > LARGEST_REQUEST:
            raise web.HTTPRequestEntityTooLarge(LARGEST_REQUEST, request.content_length or 0)
        return await handler(request)
    except ValidationError as invalid:
        return refuse(HTTPStatus.BAD_REQUEST, explain(invalid, is_an_event=request.method == "POST"))
    except NotFound as missing:
        return refuse(HTTPStatus.NOT_FOUND, str(missing))
    except (BadRequest, web.RequestPayloadError) as bad:
        return refuse(HTTPStatus.BAD_REQUEST, str(bad))
    except StoreError as error:
        return refuse(HTTPStatus.SERVICE_UNAVAILABLE, str(error))
    except web.HTTPRequestEntityTooLarge as refusal:
        return refuse(refusal.status, f"a request may have {LARGEST_REQUEST:,} bytes at most")
    except (web.HTTPNotFound, web.HTTPMethodNotAllowed) as refusal:
        routes = (each for each in request.app.router.routes() if each.method != "HEAD")
        known = ", ".join(f"{route.method} {route.resource.canonical}" for route in routes if route.resource)
        return refuse(refusal.status, f"no such request; there are {known}")


class _Gate:
    def __init__(self, served: Served, store: Location, admission: Admission) -> None:
        self._served, self._admission = served, admission
        self._reads = ReadPool(served.workspace, store)

    @web.middleware
    async def identify(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        """On the socket, the kernel says who is calling. The caller only says which kind of client it is."""
        served, peer = self._served, request.get_extra_info("socket")
        claimed = request.headers.get(ORIGIN_HEADER)
        origin = claimed if claimed in ("console", "cli") else "api"
        if peer is not None and peer.family == socket.AF_UNIX:
            credentials = peer.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, _CREDENTIALS.size)
            pid, uid, _ = _CREDENTIALS.unpack(credentials)
            request[IS_RELAYED] = pid == os.getpid() and relay.CALLER_HEADER in request.headers
            request[CALLER] = (
                relay.CALLER.validate_json(request.headers[relay.CALLER_HEADER])
                if request[IS_RELAYED]
                else roles.local_caller(uid, origin, served.owner, served.settings)
            )
            return await handler(request)
        scheme, _, token = request.headers.get("Authorization", "").partition(" ")
        caller = roles.token_caller(token.strip(), f"{origin} {request.remote}", served.settings)
        if caller is None or scheme.lower() != "bearer":
            log.warning("refused a request from %s with no known token", request.remote)
            told = "send a token from the [api] settings, as `Authorization: Bearer TOKEN`"
            return refuse(HTTPStatus.UNAUTHORIZED, told, **{"WWW-Authenticate": "Bearer"})
        request[CALLER] = caller
        refusal = self._refusal_on_tcp(request)
        response = await handler(request) if refusal is None else refusal
        response.headers[VERSION_HEADER] = our_version()
        return response

    def _refusal_on_tcp(self, request: web.Request) -> web.Response | None:
        if request.headers.get(VERSION_HEADER, our_version()) != our_version():
            return refuse(
                HTTPStatus.BAD_REQUEST, f"this is easytask {our_version()}; install the same version"
            )
        if self._admission.admits(request.protocol, request.headers.get(CLIENT_HEADER)):
            if request.headers.get(ORIGIN_HEADER) == "console":
                self._reads.get_ready()  # while the console is still starting
            return None
        told = f"it serves {MOST_CLIENTS} clients at once, and has that many; try again later, or close a console"
        refusal = refuse(HTTPStatus.SERVICE_UNAVAILABLE, told, **{"Retry-After": "5"})
        refusal.force_close()
        return refusal

    async def read(self, request: web.Request) -> web.Response:
        return await self._reads.respond(request, request[CALLER])

    async def close(self, _: web.Application) -> None:
        await self._reads.close()
