"""The Events API: HTTP in front of the event handler."""

import asyncio
import json
import time
from collections import Counter
from contextlib import closing
from dataclasses import asdict
from http import HTTPStatus
from typing import Any

from aiohttp import web

from easytask_tui.engine.model.events import Answer
from easytask_tui.engine.model.problems import ProblemKind
from easytask_tui.engine.model.rows import Row
from easytask_tui.service import reports
from easytask_tui.service.api import dry_run, gate, health, reload_plan
from easytask_tui.service.api.admission import Admission
from easytask_tui.service.api.event_handler import EventHandler
from easytask_tui.service.api.file_comparison import FileComparison
from easytask_tui.service.api.gate import CALLER
from easytask_tui.service.api.reads import ProgramReads
from easytask_tui.service.api.requests import EventRequest, StopRequest
from easytask_tui.service.roles import ApiCaller
from easytask_tui.service.scheduler import Scheduler
from easytask_tui.store.reader import Reader


def application(scheduler: Scheduler, admission: Admission) -> web.Application:
    api = _Api(scheduler)
    routes = [
        web.post("/events", api.events),
        web.post("/stop", api.stop),
        web.get("/health", api.health),
        web.get("/status", api.status),
        web.get("/metrics", api.metrics),
        web.get("/differences", api.differences),
        *ProgramReads(scheduler).routes(),
    ]
    return gate.application(scheduler, scheduler.reader.store, admission, routes)


def _reply(request: EventRequest, answers: list[Answer]) -> dict[str, Any]:
    reply = {"event": request.event, "answers": [asdict(answer) for answer in answers]}
    if len(answers) == 1:
        return reply | asdict(answers[0])
    accepted = sum(answer.accepted for answer in answers)
    return reply | {"accepted": accepted == len(answers), "reason": f"{accepted} of {len(answers)} accepted"}


class _Api:
    def __init__(self, scheduler: Scheduler) -> None:
        self._scheduler = scheduler
        self._handler = EventHandler(scheduler)
        self._comparison = FileComparison(scheduler)

    async def events(self, request: web.Request) -> web.Response:
        caller = request[CALLER]
        wanted = EventRequest.model_validate_json(await request.read())
        if wanted.dry_run:
            scheduler = self._scheduler
            if wanted.event in reload_plan.VERBS:
                await scheduler.files.compare()
            scheduler.step()
            scheduler.commit()
            state = scheduler.workspace, scheduler.reader.store, scheduler.settings, scheduler.store_error
            found = await asyncio.to_thread(
                dry_run.run, *state, wanted, caller, time.time(), has_other_files=scheduler.files.may_be_older
            )
            reply = _reply(wanted, found.preview.answers) | found.as_json()
            is_forbidden = any(each.forbidden for each in found.preview.answers)
            return web.json_response(reply, status=HTTPStatus.FORBIDDEN if is_forbidden else HTTPStatus.OK)
        answers = await self._handler.answer(wanted, caller)
        reply = _reply(wanted, answers)
        refused = HTTPStatus.FORBIDDEN if any(each.forbidden for each in answers) else HTTPStatus.CONFLICT
        return web.json_response(reply, status=HTTPStatus.OK if reply["accepted"] else refused)

    async def stop(self, request: web.Request) -> web.Response:
        caller = request[CALLER]
        wanted = StopRequest.model_validate_json(await request.read() or b"{}")
        answer = self._handler.stop(wanted, caller)
        reply = {"accepted": answer.accepted, "reason": answer.reason}
        return web.json_response(reply, status=HTTPStatus.OK if answer.accepted else HTTPStatus.FORBIDDEN)

    async def health(self, request: web.Request) -> web.Response:
        status = HTTPStatus.SERVICE_UNAVAILABLE if self._scheduler.error else HTTPStatus.OK
        return web.json_response(self._health(request[CALLER]), status=status)

    def _health(self, caller: ApiCaller) -> dict[str, Any]:
        scheduler = self._scheduler
        return health.of_the_leader(scheduler) | health.of_the_process(scheduler, scheduler.error, caller)

    async def status(self, request: web.Request) -> web.Response:
        health = self._health(request[CALLER])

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
