"""A standby while another leads. It answers reads, passes other requests on, and watches the lease."""

import asyncio
import time
from collections.abc import Callable
from contextlib import closing
from functools import partial
from http import HTTPStatus

from aiohttp import web

from easytask_tui.config.settings import Settings
from easytask_tui.config.workspace import Workspace, WorkspaceError
from easytask_tui.engine.model.events import Verb
from easytask_tui.service import state_folder, stores, taking_the_store
from easytask_tui.service.api import gate, health, reload_plan
from easytask_tui.service.api.admission import Admission
from easytask_tui.service.api.gate import CALLER, IS_RELAYED, refuse
from easytask_tui.service.api.listeners import Listeners
from easytask_tui.service.api.requests import EventRequest
from easytask_tui.service.lock import Lock
from easytask_tui.service.log import log, logging_to
from easytask_tui.service.peers import relay
from easytask_tui.service.peers.membership import Membership, Topic, says
from easytask_tui.service.peers.own_attempts import OwnAttempts
from easytask_tui.service.peers.own_files import OwnFiles, for_this_machine
from easytask_tui.service.presence import Mode
from easytask_tui.service.roles import ApiCaller, Role
from easytask_tui.service.server import HttpReply
from easytask_tui.service.starting import result_reporter
from easytask_tui.service.threads import abandonable
from easytask_tui.store.archive import loaded_settings
from easytask_tui.store.database import DatabaseServer, StoreAway, StoreError
from easytask_tui.store.postgres.peers import Silent
from easytask_tui.store.reader import Reader

_POLL, _LOOK_AT_FILES_EVERY = 0.05, 1.0
_FOR_THE_LEADER_TO_RECONNECT = 4.0  # or each restart of the database could cause a takeover
_FOR_A_NEW_LEADER = 40.0
_HOW_TO_TELL = "`easytask events list` shows whether this took effect"


def _without_rights(own: Settings) -> Settings:
    """Its own files may have a token or a role that was revoked."""
    return own.model_copy(update={"api": None, "operators": (), "roles": {}})


class Standby:
    """`run` blocks the thread that calls it. Any thread, or a signal handler, may call `stop`."""

    mode = Mode.SERVICE

    def __init__(
        self, workspace: Workspace, server: DatabaseServer, lock: Lock, own: Settings, files: OwnFiles
    ) -> None:
        self.workspace, self.owner, self.since = workspace, workspace.owner, time.time()
        self._own_settings, self.settings = own, _without_rights(own)
        self.is_stopped = False
        self._server, self._lock, self._files = server, lock, files
        self._cannot_read: str | None = None
        self._read_settings()
        state_folder.share(workspace, self.settings.share_with)
        self._listeners = Listeners(workspace, own.api)
        try:
            self._membership = Membership(workspace, server).join(as_standby=True)
        except StoreError:
            self._listeners.close()
            raise
        self.last_leader = self._membership.roster.leader

    def stop(self, reason: str) -> None:
        log.info("the standby is %s", reason)
        self.is_stopped = True

    def run(self, on_ready: Callable[[list[str]], None]) -> None:
        """Until it is stopped, or no one leads."""
        try:
            with logging_to(self.workspace):
                asyncio.run(self._wait(on_ready))
        finally:
            if self.is_stopped:
                with result_reporter.leaving(self.workspace, self._membership):
                    self._membership.close()
            else:
                self._membership.close()

    async def _wait(self, on_ready: Callable[[list[str]], None]) -> None:
        membership, own = self._membership, OwnAttempts(self.workspace, self._server)
        following, looking = asyncio.create_task(own.follow()), asyncio.create_task(self._keep_looking())
        async with self._listeners.serving(self._application):
            membership.answer_with(
                {Topic.HTTP: partial(relay.answer, self.workspace), Topic.ATTEMPTS: own.answer}
            )
            told = f"Standing by in {self.workspace.root}, while the scheduler in {membership.roster.leader} leads."
            log.info(told)
            on_ready([told])
            await self._until_the_lease_is_free()
        looking.cancel()
        following.cancel()

    async def _until_the_lease_is_free(self) -> None:
        membership, note, not_before = self._membership, stores.StoreNote(self.workspace), 0.0
        commits, _ = note.read() or (0, None)
        while not self.is_stopped:
            if membership.error:
                not_before = time.monotonic() + _FOR_THE_LEADER_TO_RECONNECT
            elif membership.is_replaced:
                raise WorkspaceError("the standby has stopped, as its store was replaced; start it again")
            elif membership.roster.commits > commits:
                note.count(commits := membership.roster.commits)
            if membership.roster.leader is None and time.monotonic() > not_before:
                return
            await asyncio.sleep(_POLL)

    async def _keep_looking(self) -> None:
        while True:
            await abandonable(self._read_settings)
            seen = await abandonable(self._files.look)
            self._membership.says = {"files": seen.digest, "supplies": seen.supplies}
            self._lock.beat()
            await asyncio.sleep(_LOOK_AT_FILES_EVERY)

    def _read_settings(self) -> None:
        try:
            with closing(Reader(self._server)) as reader:
                self.settings = for_this_machine(loaded_settings(reader), self._own_settings, self.workspace)
            taking_the_store.note_as_its_own(self.workspace, self._server)
            self._cannot_read = None
        except WorkspaceError as error:
            self._cannot_read = str(error)
            if not isinstance(error, StoreAway):  # as with another version's store, which still takes events
                self.settings = _without_rights(self._own_settings)

    # Requests

    def _application(self, admission: Admission) -> web.Application:
        routes = [
            web.get("/health", self._health),
            web.post("/stop", self._stop),
            web.post("/events", self._event),
            web.get("/{path:.+}", self._pass_on),
        ]
        return gate.application(self, self._server, admission, routes)

    async def _health(self, request: web.Request) -> web.Response:
        roster, error = self._membership.roster, self._membership.error or self._cannot_read
        leader = None if error else roster.peers.get(roster.leader or "")
        if not (error or leader):
            error = "is a standby, and no scheduler leads"
        facts = dict(health.WITH_NO_LEADER)
        if leader:
            facts |= says(leader).get("health", {}) | {"active": leader.machine}
        facts |= health.of_the_process(self, error, request[CALLER]) | {"standby": True}
        return web.json_response(facts, status=HTTPStatus.SERVICE_UNAVAILABLE if error else HTTPStatus.OK)

    async def _stop(self, request: web.Request) -> web.Response:
        if request[CALLER].role is not Role.OWNER:
            return refuse(HTTPStatus.FORBIDDEN, "only the workspace's owner may stop its scheduler")
        self.stop(f"stopped by {request[CALLER].name}")
        return web.json_response({"accepted": True, "reason": "stopping"})

    async def _event(self, request: web.Request) -> web.Response:
        wanted = EventRequest.model_validate_json(await request.read())
        loads_files = wanted.event in reload_plan.VERBS - {Verb.ENABLE_TASK}
        is_from_here = IS_RELAYED in request  # the socket's callers see this machine's files
        if loads_files and is_from_here and (leader := self._membership.roster.leader):
            theirs = await abandonable(partial(self._membership.peers.ask, leader, Topic.FILES))
            if theirs.decode() != str((await abandonable(self._files.look)).digest):
                told = f"nothing was loaded: only the files in {leader} can be, and these differ; copy them there"
                return refuse(HTTPStatus.CONFLICT, told)
        return await self._pass_on(request, may_repeat=bool(wanted.key or wanted.dry_run))

    async def _pass_on(self, request: web.Request, *, may_repeat: bool = True) -> web.Response:
        if request.get(IS_RELAYED):
            return refuse(HTTPStatus.MISDIRECTED_REQUEST, "this scheduler no longer leads")
        body = await request.read() if request.method == "POST" else None
        reply = await self._ask_the_leader(request.raw_path, body, request[CALLER], may_repeat=may_repeat)
        kind = "text/plain; version=0.0.4" if request.path == "/metrics" else "application/json"
        return web.Response(
            status=reply.status, body=reply.body, headers={"Content-Type": f"{kind}; charset=utf-8"}
        )

    async def _ask_the_leader(
        self, path: str, body: bytes | None, caller: ApiCaller, *, may_repeat: bool
    ) -> HttpReply:
        membership, give_up = self._membership, time.monotonic() + _FOR_A_NEW_LEADER
        while time.monotonic() < give_up:
            if membership.error:
                raise StoreAway(f"refused: this standby {membership.error}")
            try:
                if leader := membership.roster.leader:
                    reply = await abandonable(
                        partial(relay.ask, membership.peers, leader, path, body, caller)
                    )
                    if reply.status != HTTPStatus.MISDIRECTED_REQUEST:
                        return reply
            except StoreAway as error:
                raise StoreAway(f"this standby {error}; {_HOW_TO_TELL}") from None
            except Silent as silence:
                if silence.was_taken and not may_repeat:
                    raise StoreError(f"{silence}; {_HOW_TO_TELL}") from None
            await asyncio.sleep(_POLL)
        raise StoreError(f"no scheduler leads; {_HOW_TO_TELL}")
