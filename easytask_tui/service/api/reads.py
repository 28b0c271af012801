"""What programs can read: runs, problems, why, output and the audit trail. `openapi.json` describes each."""

import asyncio
import time
from collections.abc import Callable
from contextlib import closing
from functools import partial
from importlib import resources
from typing import Annotated, Any, TypeVar

from aiohttp import web
from pydantic import AwareDatetime, BaseModel, ConfigDict, Field

from easytask_tui.config.sensitive import shown_values
from easytask_tui.definitions.names import UnknownName
from easytask_tui.definitions.states import FINISHED
from easytask_tui.engine.model.events import Refused, Which
from easytask_tui.runners.files import Stream
from easytask_tui.runners.merged_log import MergedLog
from easytask_tui.service import engine_copy, reports
from easytask_tui.service.api.requests import Name, RunDate, StateWord, TimeOfDay
from easytask_tui.service.explanations import why_record
from easytask_tui.service.reading import output
from easytask_tui.service.reading.read import Local
from easytask_tui.service.scheduler import Scheduler
from easytask_tui.service.transport import BadRequest
from easytask_tui.store import audit, problems
from easytask_tui.store.reader import Reader
from easytask_tui.store.records import RunRecord

_READS_AT_ONCE = 2  # more would only take the processor from the scheduler's loop
_POLL = 0.1
_MOST_LOG_BYTES = 4 << 20
_Found = TypeVar("_Found")
_Id = Annotated[int, Field(gt=0, lt=2**63)]
_Limit = Annotated[int, Field(gt=0, le=10_000)]


class NotFound(Exception):
    pass


class _Query(BaseModel):
    model_config = ConfigDict(extra="forbid")


class RunsQuery(_Query):
    target: Name | None = None
    run_date: RunDate | None = None
    state: StateWord | None = None
    limit: _Limit = 100


class RunQuery(_Query):
    id: _Id
    wait: Annotated[float, Field(ge=0, le=3600)] = 0


class LogsQuery(_Query):
    id: _Id
    tail: _Limit = 1000
    attempt: _Id | None = None
    stream: Stream | None = None


class WhyQuery(_Query):
    target: Name | None = None
    run_id: _Id | None = None
    run_date: RunDate | None = None
    at: TimeOfDay | None = None


class EventsQuery(_Query):
    since: AwareDatetime | None = None
    until: AwareDatetime | None = None
    actor: Name | None = None
    target: Name | None = None
    limit: _Limit = 100


_Parsed = TypeVar("_Parsed", bound=_Query)


def _parsed(kind: type[_Parsed], request: web.Request) -> _Parsed:
    return kind.model_validate({**request.query, **request.match_info})


class ProgramReads:
    def __init__(self, scheduler: Scheduler) -> None:
        self._scheduler = scheduler
        self._turns = asyncio.Semaphore(_READS_AT_ONCE)

    def routes(self) -> list[web.RouteDef]:
        return [
            web.get("/runs", self.runs),
            web.get("/runs/{id}", self.run),
            web.get("/runs/{id}/logs", self.logs),
            web.get("/problems", self.problems),
            web.get("/why", self.why),
            web.get("/events", self.events),
            web.get("/openapi.json", self.description),
        ]

    async def _read(self, read: Callable[[Local], _Found]) -> _Found:
        """In a thread and on a connection of its own, so that the loop never waits behind it."""

        def read_and_close() -> _Found:
            with closing(Local(self._scheduler.workspace, self._scheduler.reader.store)) as reader:
                return read(reader)

        async with self._turns:
            try:
                return await asyncio.to_thread(read_and_close)
            except (UnknownName, Refused) as unknown:
                raise NotFound(str(unknown)) from None

    def _record(self, run: RunRecord) -> dict[str, Any]:
        return reports.run_of(
            run._replace(params=shown_values(run.params, self._scheduler.settings.not_secret))
        )

    async def runs(self, request: web.Request) -> web.Response:
        query = _parsed(RunsQuery, request)

        def read(reader: Reader) -> list[dict[str, Any]]:
            name = query.target and audit.full_name(reader, query.target)
            found = reader.runs(
                name, run_date=query.run_date, state=query.state, limit=query.limit, with_items=True
            )
            return list(map(self._record, found))

        return web.json_response({"runs": await self._read(read)})

    async def run(self, request: web.Request) -> web.Response:
        query = _parsed(RunQuery, request)
        give_up = time.monotonic() + query.wait
        while True:
            # The engine is asked first, as that costs next to nothing however many wait.
            is_last_try = time.monotonic() >= give_up
            if is_last_try or not self._scheduler.engine.is_under_way(query.id):
                found = await self._read(partial(self._whole, query.id))
                if is_last_try or found["ended"]:
                    return web.json_response(found)
            if request.transport is None:
                raise BadRequest("the client has gone")
            await asyncio.sleep(_POLL)

    def _whole(self, run_id: int, reader: Reader) -> dict[str, Any]:
        """A task run is its own one task, before any items."""
        is_closed = reader.is_closed(run_id)  # first, so that all that is read after it has ended too
        run = _stored(reader, run_id)
        tasks = reader.members_of(run_id) or [run, *reader.items_of(run_id)]
        values = reader.values_of([each.run_id for each in tasks])
        has_ended = is_closed or (run_id in values and run.state in FINISHED)
        listed = [
            self._record(each) | {"values": values[each.run_id]} for each in tasks if each.run_id in values
        ]
        return self._record(run) | {"ended": has_ended, "tasks": listed}

    async def logs(self, request: web.Request) -> web.Response:
        query = _parsed(LogsQuery, request)

        def read(reader: Local) -> dict[str, Any]:
            run = _stored(reader, query.id)
            if run.kind == "group":
                raise NotFound(f"run {query.id} is of the group {run.name}; only its tasks have output")
            run = next(iter(reader.members_of(query.id)), run)  # the run of a single task
            attempts = {each.number: each for each in reader.attempts(run.run_id)}
            if (attempt := attempts.get(query.attempt or run.attempt)) is None:
                raise NotFound(f"run {query.id} of {run.name} has no such attempt; it is {run.state.name}")
            files = output.files_of(reader, attempt.key)
            assert files
            log = MergedLog(files, query.stream)
            lines = map(reports.line_of, log.last_lines(query.tail, _MOST_LOG_BYTES))
            return {"run_id": run.run_id, "name": run.name, "attempt": attempt.number, "lines": list(lines)}

        return web.json_response(await self._read(read))

    async def problems(self, request: web.Request) -> web.Response:
        _parsed(_Query, request)

        def read(reader: Reader) -> list[dict[str, Any]]:
            return [
                reports.problem_of(each, (run.id for run in problems.runs_of(reader, each.id)))
                for each in problems.open_problems(reader)
            ]

        return web.json_response({"problems": await self._read(read)})

    async def why(self, request: web.Request) -> web.Response:
        query = _parsed(WhyQuery, request)
        if not (query.target or query.run_id) or (query.run_id and (query.run_date or query.at)):
            raise BadRequest("give a target, with or without run_date and at; or a run_id")

        def read(reader: Local) -> dict[str, Any]:
            name = query.target or _stored(reader, query.run_id or 0).name
            which = Which(run_id=query.run_id, run_date=query.run_date, at=query.at)
            return why_record(
                engine_copy.explain(reader, name, time.time(), which),
                partial(output.files_if_at_hand, reader),
            )

        return web.json_response(await self._read(read))

    async def events(self, request: web.Request) -> web.Response:
        query = _parsed(EventsQuery, request)
        since, until = (each.timestamp() if each else None for each in (query.since, query.until))

        def read(reader: Reader) -> list[dict[str, Any]]:
            name = query.target and audit.full_name(reader, query.target)
            found = audit.events(
                reader, since=since, until=until, actor=query.actor, target=name, limit=query.limit
            )
            return list(map(reports.event_of, found))

        return web.json_response({"events": await self._read(read)})

    async def description(self, request: web.Request) -> web.Response:
        return web.json_response(text=resources.files(__package__).joinpath("openapi.json").read_text())


def _stored(reader: Reader, run_id: int) -> RunRecord:
    if (run := reader.run(run_id)) is None:
        raise NotFound(f"there is no run {run_id}, or it is no longer kept")
    return run
