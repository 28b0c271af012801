"""The processes that answer clients' reads.

In a thread, a forecast would take turns with the scheduler's loop for the interpreter, and slow every job. So
the loop only passes bytes on. A process starts when a read has had to wait, and ends when it has long been idle.
"""

import asyncio
import json
import os
import sys
import time
from asyncio.subprocess import DEVNULL, PIPE, Process
from collections.abc import Callable
from contextlib import nullcontext, suppress
from http import HTTPStatus
from pathlib import Path

from aiohttp import web

from easytask_tui.config.workspace import Workspace
from easytask_tui.service.api import read_process
from easytask_tui.service.api.read_process import QUESTION, ReadRequest, refusal
from easytask_tui.service.reading.read import Read
from easytask_tui.service.roles import ApiCaller
from easytask_tui.service.server import our_version
from easytask_tui.store.database import Location

_MOST_PROCESSES, _MOST_LONG_READS = 4, 2
_START_ANOTHER_AFTER = 0.25
_IDLE_FOR = 600.0
_LARGE_AFTER = 2.0  # a read that took longer has left its process large, so that is not kept
_LONGEST_READ = 600.0
_POLL = 0.2


class ReadPool:
    def __init__(self, workspace: Workspace, store: Location) -> None:
        self._store = "" if isinstance(store, Path) else store.url
        self._command = [sys.executable, "-P", "-m", read_process.__name__, str(workspace.root)]
        self._all: dict[Process, float] = {}  # with when each was last used
        self._idle = asyncio.LifoQueue[Process]()
        self._starting: asyncio.Task[tuple[int, bytes] | None] | None = None
        self._long_reads = asyncio.Semaphore(_MOST_LONG_READS)

    def get_ready(self) -> None:
        if not self._all:
            self._start_another()

    async def respond(self, request: web.Request, caller: ApiCaller) -> web.Response:
        """To `POST /reads/NAME`."""
        if not read_process.named(name := request.match_info["name"]):
            raise web.HTTPNotFound
        body = await request.read()
        status, packed = await self._answer(
            ReadRequest(name, caller, len(body)), body, lambda: request.transport is not None
        )
        kind = "application/jsonl" if status == HTTPStatus.OK else "application/json"
        return web.Response(
            status=status, body=packed, content_type=kind, headers={"Content-Encoding": "gzip"}
        )

    async def _answer(
        self, question: ReadRequest, body: bytes, is_wanted: Callable[[], bool]
    ) -> tuple[int, bytes]:
        """A status, and gzip. A read that is no longer wanted is stopped."""
        asking = asyncio.create_task(self._ask(question, body))
        give_up = time.monotonic() + _LONGEST_READ
        try:
            while is_wanted() and time.monotonic() < give_up:
                if (await asyncio.wait([asking], timeout=_POLL))[0]:
                    return asking.result()
        finally:
            asking.cancel()
        return refusal(
            HTTPStatus.SERVICE_UNAVAILABLE, "the server gave up on this read, as it took ten minutes"
        )

    async def close(self) -> None:
        if self._starting:
            await self._starting
        processes = list(self._all)
        for each in processes:
            self._end(each)
        await asyncio.gather(*(each.wait() for each in processes))

    async def _ask(self, question: ReadRequest, body: bytes) -> tuple[int, bytes]:
        async with self._long_reads if Read.by_name[question.name].is_long else nullcontext():
            for _ in range(2):  # the first may have died while it was idle
                if not isinstance(process := await self._take(), Process):
                    return process
                with suppress(EOFError):
                    return await self._ask_of(process, QUESTION.dump_json(question) + b"\n" + body)
        return refusal(HTTPStatus.SERVICE_UNAVAILABLE, "the server's process for this read has died")

    async def _ask_of(self, process: Process, message: bytes) -> tuple[int, bytes]:
        assert process.stdin
        began = self._all[process] = time.monotonic()
        is_reusable = False
        try:
            process.stdin.write(message)
            reply = await _reply_of(process)
            is_reusable = time.monotonic() - began < _LARGE_AFTER
            return reply
        finally:
            if is_reusable:
                self._put_back(process)
            else:
                self._end(process)

    async def _take(self) -> Process | tuple[int, bytes]:
        """An idle process, or the refusal that says why none can start."""
        starting = None
        while True:
            if starting and starting.done() and (refused := starting.result()) and not self._all:
                return refused
            if not self._all:
                starting = self._start_another()
            try:
                async with asyncio.timeout(_START_ANOTHER_AFTER):
                    process = await self._idle.get()
            except TimeoutError:
                if self._all:
                    starting = self._start_another()
                continue
            if process in self._all and process.returncode is None:
                return process
            self._end(process)

    def _start_another(self) -> "asyncio.Task[tuple[int, bytes] | None] | None":
        if len(self._all) < _MOST_PROCESSES and (self._starting is None or self._starting.done()):
            self._starting = asyncio.create_task(self._start())
        return self._starting

    async def _start(self) -> tuple[int, bytes] | None:
        try:
            # A group of its own, so that the keys of a console's terminal do not signal it.
            process = await asyncio.create_subprocess_exec(
                *self._command,
                our_version(),
                stdin=PIPE,
                stdout=PIPE,
                stderr=DEVNULL,
                cwd="/",
                process_group=0,
            )
            _leave_a_processor_free(process.pid)
            assert process.stdin
            process.stdin.write(json.dumps(self._store).encode() + b"\n")
            status, body = await _reply_of(process)
        except (OSError, EOFError) as error:
            cause = error.strerror if isinstance(error, OSError) else "it ended at once"
            return refusal(
                HTTPStatus.SERVICE_UNAVAILABLE, f"the server cannot start a process to read with: {cause}"
            )
        if status != HTTPStatus.OK:
            return status, body
        self._put_back(process)
        self._end_when_idle(process)
        return None

    def _put_back(self, process: Process) -> None:
        self._all[process] = time.monotonic()
        self._idle.put_nowait(process)

    def _end_when_idle(self, process: Process) -> None:
        if process not in self._all:
            return
        if (left := self._all[process] + _IDLE_FOR - time.monotonic()) > 0:
            asyncio.get_running_loop().call_later(left, self._end_when_idle, process)
        else:
            self._end(process)

    def _end(self, process: Process) -> None:
        self._all.pop(process, None)
        with suppress(ProcessLookupError):
            process.kill()


async def _reply_of(process: Process) -> tuple[int, bytes]:
    assert process.stdout
    status, length = map(int, (await process.stdout.readuntil()).split())
    return status, await process.stdout.readexactly(length)


def _leave_a_processor_free(pid: int) -> None:
    """For the scheduler and the starts of jobs. A low priority does less, and stalls consoles on a busy machine."""
    _, *others = sorted(os.sched_getaffinity(0))
    if others:
        os.sched_setaffinity(pid, others)
