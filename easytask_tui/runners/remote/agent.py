"""A host's side of the protocol."""

from __future__ import annotations

import asyncio
import logging
import os
import socket
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from easytask_tui.runners import status
from easytask_tui.runners.files import AttemptFiles
from easytask_tui.runners.local import LocalAttempts
from easytask_tui.runners.processes import boot_id
from easytask_tui.runners.remote import mirror
from easytask_tui.runners.remote.messages import (
    PROTOCOL,
    AgentOrigin,
    AttemptStatus,
    Decision,
    Reply,
    WorkerStatus,
)
from easytask_tui.runners.remote.spool import Spool, SpooledAttempt
from easytask_tui.runners.status import End, Status, ending

log = logging.getLogger(__name__)

_BUSY, _IDLE = 0.5, 2.0  # seconds between statuses when nothing happens
# Seconds for each held attempt, so that changes share a status when statuses are long.
_PAUSE_FOR_EACH = 0.0005
_FEW = 2  # held attempts, up to which each change is sent at once
_ANSWER_AWAITED = 0.05
_BID_LASTS = 30.0
_REPLY_LASTS = 5.0
_LARGE_VALUES, _VALUES_KEPT = 1 << 18, 600.0  # further copies of them may be ahead of the next answer
_CHUNKS_AT_ONCE = 4
_PRUNE_EVERY = 3600.0
_RESULT_KEPT = 90 * 86_400  # if no scheduler ever collects it


@dataclass
class _HeldAttempt:
    entry: SpooledAttempt | None  # None for what was stopped or refused before it could start
    known: Status = field(default_factory=Status)
    sizes: dict[str, int] = field(default_factory=dict)  # of its output when it ended
    has: dict[str, int] | None = None  # what the scheduler last said that it has of the output

    @property
    def has_ended(self) -> bool:
        return "end" in self.known


class Agent:
    """It is made and used on one event loop. `send` says whether there was a connection to send on."""

    def __init__(self, queues: Sequence[str], spool: Spool, send: Callable[[WorkerStatus], bool]) -> None:
        self._queues, self._spool, self._send = list(queues), spool, send
        self._identity, self._origin = spool.identity, AgentOrigin(place=spool.place, made_at=spool.made_at)
        self._held: dict[tuple[str, str], _HeldAttempt] = {}  # by workspace and key
        self._by_local_key: dict[str, _HeldAttempt] = {}
        self._bids: dict[tuple[str, str], float] = {}
        self._values: dict[tuple[str, str], str] = {}  # for some bids: their $EASYTASK_VALUES
        self._to_tell: dict[str, dict[str, int]] = {}
        self._logs, self._processors = str(spool.logs), os.cpu_count() or 1
        self._changed, self._answered = asyncio.Event(), asyncio.Event()
        self._attempts = LocalAttempts(spool, self._note_change)

    def bid(self, workspace: str, key: str, lasts: float = _BID_LASTS) -> None:
        self._bids[workspace, key] = time.monotonic() + lasts
        self._changed.set()

    def apply(self, reply: Reply) -> None:
        # A reply that was delayed may be out of date: an operator may have acted since.
        if not 0 <= time.monotonic() - reply["stamp"] < _REPLY_LASTS:
            self._keep_large_values(reply)
            return
        self._answered.set()
        workspace, to_start = reply["workspace"], []
        if "started_within" in reply:
            self._to_tell[workspace] = self._spool.started_since(
                workspace, time.time() - reply["started_within"]
            )
            self._changed.set()
        for key, decision in reply["decisions"].items():
            self._bids.pop((workspace, key), None)
            kept = self._values.pop((workspace, key), "")
            if decision["do"] != "run" or (workspace, key) in self._held:
                self._carry_out(workspace, key, decision)
            elif values := decision["assignment"]["upstream_values"] or kept:
                decision["assignment"]["upstream_values"] = values
                to_start.append(SpooledAttempt(workspace, key, boot_id(), decision["assignment"]))
        if to_start:
            self._start(to_start)

    def _keep_large_values(self, late: Reply) -> None:
        """They may be why it is late. The scheduler is asked again, and then answers without them."""
        for key, decision in late["decisions"].items():
            is_large = (
                decision["do"] == "run" and len(decision["assignment"]["upstream_values"]) > _LARGE_VALUES
            )
            if is_large and (late["workspace"], key) not in self._held:
                self._values[late["workspace"], key] = decision["assignment"]["upstream_values"]
                self.bid(late["workspace"], key, _VALUES_KEPT)

    async def run(self, is_intact: Callable[[], bool]) -> None:
        """Returns once its files have been deleted. Only a new agent, with a new identity, can go on safely."""
        self._attempts.open()
        pruning = asyncio.create_task(self._prune())
        try:
            for entry in self._spool.entries():
                self._adopt(entry)
            await self._send_statuses(is_intact)
        finally:
            pruning.cancel()
            self._attempts.close()

    def _adopt(self, entry: SpooledAttempt) -> None:
        rebooted = entry.boot != boot_id()
        if rebooted or status.recover(self._files(entry)):
            self._hold(entry)
            self._attempts.adopt(entry.local_key, entry.get_assignment, may_have_run=True)
        else:
            # It never started, and only the scheduler knows whether it still should.
            self._spool.remove(entry)

    def _files(self, entry: SpooledAttempt) -> AttemptFiles:
        return AttemptFiles(self._logs, entry.local_key)

    def _hold(self, entry: SpooledAttempt) -> _HeldAttempt:
        held = _HeldAttempt(entry)
        self._held[entry.workspace, entry.key] = self._by_local_key[entry.local_key] = held
        return held

    def _note_change(self, local_key: str, _: Status, known: Status) -> None:
        if (held := self._by_local_key.get(local_key)) and held.entry:
            held.known = known
            if held.has_ended:
                held.sizes = mirror.sizes_of(self._files(held.entry))
            self._changed.set()

    async def _send_statuses(self, is_intact: Callable[[], bool]) -> None:
        loop = asyncio.get_running_loop()
        while is_intact():  # before each, since a status is also a bid
            self._changed.clear()
            self._answered.clear()
            is_idle = self._send(self._status()) and not (self._held or self._bids)
            alarm = loop.call_later(_IDLE if is_idle else _BUSY, self._changed.set)
            if len(self._held) > _FEW:
                await asyncio.sleep(_PAUSE_FOR_EACH * (len(self._held) - _FEW))
                # Or a busy scheduler would fall ever further behind, answering statuses that are out of date.
                give_up = loop.call_later(_ANSWER_AWAITED, self._answered.set)
                await self._answered.wait()
                give_up.cancel()
            await self._changed.wait()
            alarm.cancel()

    def _status(self) -> WorkerStatus:
        now, room = time.monotonic(), _CHUNKS_AT_ONCE * mirror.LARGEST_CHUNK
        self._bids = {bid: until for bid, until in self._bids.items() if until > now}
        self._values = {bid: values for bid, values in self._values.items() if bid in self._bids}
        holdings: dict[str, dict[str, AttemptStatus]] = {}
        for workspace, key in self._bids:
            has_values = (workspace, key) in self._values
            holdings.setdefault(workspace, {})[key] = AttemptStatus(has_values=True) if has_values else {}
        # What has ended goes first, so that another attempt's output never delays its result.
        for (workspace, key), held in sorted(self._held.items(), key=lambda each: not each[1].has_ended):
            output = {}
            if held.entry and held.has is not None and room > 0:
                files = self._files(held.entry)
                # Output that has been deleted since must not keep its result waiting.
                held.sizes = {name: min(size, files.size(name)) for name, size in held.sizes.items()}
                if output := mirror.next_chunks(files, held.has):
                    held.has = None
                    room -= sum(len(chunk["data"]) for chunk in output.values())
            holdings.setdefault(workspace, {})[key] = AttemptStatus(
                known=held.known, sizes=held.sizes, output=output
            )
            if held.entry and not held.has_ended:
                holdings[workspace][key]["name"] = held.entry.assignment["name"]
        started, self._to_tell = self._to_tell, {}
        return WorkerStatus(
            started=started,
            protocol=PROTOCOL,
            worker=self._identity,
            origin=self._origin,
            host=socket.gethostname(),
            queues=self._queues,
            running=sum(not held.has_ended for held in self._held.values()),
            load=round(os.getloadavg()[0] / self._processors, 2),
            clock=time.time(),
            stamp=now,
            holdings=holdings,
        )

    def _carry_out(self, workspace: str, key: str, decision: Decision) -> None:
        held, do = self._held.get((workspace, key)), decision["do"]
        if held is None:
            if do == "stop":
                self._end_unstarted(workspace, key, ending("stopped"))
            elif do == "expire":
                cause = "its host took it, and was then out of reach until it was too late to start"
                self._end_unstarted(workspace, key, ending("rejected", cause))
        elif do == "drop" and held.has_ended:
            self._forget(workspace, key)
        elif held.entry and do != "decline":
            if do in ("stop", "drop"):
                self._attempts.stop(held.entry.local_key)
            held.has = decision.get("has")
            if held.has is not None:
                behind = sum(mirror.sizes_of(self._files(held.entry)).values()) - sum(held.has.values())
                if behind > (0 if held.has_ended else mirror.LARGEST_CHUNK):
                    self._changed.set()

    def _forget(self, workspace: str, key: str) -> None:
        if entry := self._held.pop((workspace, key)).entry:
            del self._by_local_key[entry.local_key]
            self._spool.remove(entry)

    def _start(self, entries: list[SpooledAttempt]) -> None:
        try:
            self._spool.add(*entries)
            self._spool.note_starts(entries)
        except OSError as error:
            cause = f"its host cannot write to {self._spool.folder}: {error.strerror}"
            for entry in entries:
                self._end_unstarted(entry.workspace, entry.key, ending("rejected", cause))
            return
        for entry in entries:
            self._hold(entry).has = {}
            self._attempts.launch(entry.local_key, entry.get_assignment)
            log.info("starting %s", entry.assignment["name"])

    def _end_unstarted(self, workspace: str, key: str, end: End) -> None:
        self._held[workspace, key] = _HeldAttempt(None, Status(end=end))
        self._changed.set()

    async def _prune(self) -> None:
        while True:
            for (workspace, key), held in list(self._held.items()):
                if held.has_ended and held.known["end"]["at"] < time.time() - _RESULT_KEPT:
                    self._forget(workspace, key)
            await asyncio.to_thread(self._spool.prune, set(self._by_local_key))
            await asyncio.sleep(_PRUNE_EVERY)
