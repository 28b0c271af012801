"""The `Runner` for other hosts: the scheduler's side of the protocol, over any transport."""

from __future__ import annotations

import asyncio
import logging
import time
from collections import Counter, deque
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from easytask_tui.config.settings import Settings, broker_of
from easytask_tui.config.workspace import Workspace
from easytask_tui.engine.explain.phrases import span
from easytask_tui.engine.model.attempts import (
    Accepted,
    Began,
    Ended,
    Ending,
    Launch,
    Report,
    Unheard,
    WaitsForDisk,
    Worker,
)
from easytask_tui.engine.model.problems import ProblemKind
from easytask_tui.runners.files import AttemptFiles, is_a_look
from easytask_tui.runners.local_runner import report_of, start_in
from easytask_tui.runners.logs_folder import decided_at
from easytask_tui.runners.order import Rejection
from easytask_tui.runners.remote import mirror
from easytask_tui.runners.remote.assignment import assignment_to_send
from easytask_tui.runners.remote.connections import Connections
from easytask_tui.runners.remote.messages import (
    PROTOCOL,
    AttemptStatus,
    Chunk,
    Decision,
    Reply,
    WorkerStatus,
    encoded,
    queue_of,
)
from easytask_tui.runners.remote.outages import Outages
from easytask_tui.runners.remote.transport import Offer, Transport
from easytask_tui.runners.remote.workers import SILENCE, Workers
from easytask_tui.runners.reserve import LARGE_OUTPUT, is_down_to_reserve
from easytask_tui.runners.runner import EarlierAttempt, Found, no_runner_for

log = logging.getLogger(__name__)

_POLL_INTERVAL = 0.25
_LONGEST_BETWEEN_OFFERS = 10.0
_ENDED_REMEMBERED = 200
_ASSIGNED_AT_ONCE = 1 << 20  # bytes, after which the other assignments wait for the next reply
_ASSIGNED_A_SECOND = 4 << 20  # so that a large one is not sent again while it is still on its way
_AWAITED_AFTER_A_STOP = 32 << 20  # bytes of output; with more to copy, the result goes first
_GONE_SINCE_THE_BACKUP = (
    "it was running in the backup that was restored, and its host no longer has its result"
)


class SchedulerAccess(NamedTuple):
    """What this runner needs of its scheduler."""

    # Says whether everything is stored now. It may launch, stop and forget attempts before it returns.
    report_now: Callable[[Sequence[Report]], bool]
    has_attempt: Callable[[str], bool]  # in the store, live or not
    store_worker: Callable[[Worker], None]
    set_condition: Callable[[ProblemKind, str, str | None], None]
    is_a_schedulers: Callable[[str], bool] = lambda _: False  # whether a host is the machine of one


@dataclass
class _Attempt:
    """A live attempt, as it has been reported so far."""

    launch: Launch
    decided_at: float
    worker: str | None = None
    started_at: float | None = None
    unreachable: bool = False
    waits_for_disk: bool = False
    copy_waits: bool = False  # for this machine's disk, and not its host's
    stop_wanted: bool = False
    offer_at: float = 0  # on the monotonic clock, as is the next
    missing_since: float | None = None  # from the status of the worker that was running it
    offers: int = 0
    offered_to: str | None = None  # one of an SSH host's machines
    is_restored: bool = False  # it was live in a backup, so it may have run since, and must never be sent
    assign_at: float = 0  # not before this, on the monotonic clock
    may_have_output: bool = True  # in its files on this machine

    @property
    def queue(self) -> str:
        return queue_of(self.launch.queue or "")

    @property
    def has_expired(self) -> bool:
        return time.time() >= self.decided_at + self.launch.task.task_accept_expiry_time

    def on_our_clock(self, moment: float, status: WorkerStatus) -> float:
        """Hosts' clocks may differ, so only the time since that moment is used."""
        now = time.time()
        return min(max(now - (status["clock"] - moment), self.started_at or self.decided_at), now)


class RemoteRunner:
    """With no SSH host, no broker and no attempt, it does nothing."""

    def __init__(
        self,
        workspace: Workspace,
        settings: Settings,
        identity: str,
        known: Sequence[Worker],
        scheduler: SchedulerAccess,
        *,
        always_offers: bool = False,
        restored_at: float | None = None,
    ) -> None:
        """With `always_offers`, even the only agent for a name must get the offer. That tests its queue."""
        self._always_offers, self._restored_at = always_offers, restored_at or 0
        self._not_in_the_backup: dict[str, set[str]] = {}  # by worker: the names of what it is running
        self._workspace, self._settings = workspace, settings
        self._identity, self._scheduler = identity, scheduler
        self._attempts: dict[str, _Attempt] = {}
        self._just_ended = deque[str](maxlen=_ENDED_REMEMBERED)  # these keys need no query of the store
        self._workers = Workers(known, scheduler.store_worker)
        self.connections = Connections(workspace.root, identity, self._answer, self._has_attempts_for)
        self._outages = Outages(scheduler.set_condition, self._workers.ssh_hosts())
        self._offered_unserved: set[str] = set()  # queues that hold an offer, and have no worker
        self._is_open = False
        self._poller: asyncio.Task[None] | None = None

    def configure(self, settings: Settings) -> None:
        self._settings = settings
        if self._is_open:
            self.connections.configure(settings)
            self._outages.review(self.connections)
            if settings.ssh_hosts or broker_of(settings):
                self._start_polling()

    def open(self) -> None:
        self._is_open = True
        self.configure(self._settings)

    def close(self) -> None:
        if self._poller:
            self._poller.cancel()
        self._is_open, self._poller = False, None
        self._attempts.clear()
        self._just_ended.clear()
        self.connections.close()

    def serves(self, launch: Launch, stored: EarlierAttempt | None = None) -> bool:
        """What a host has accepted may be running, even if the settings no longer say how to reach it."""
        if launch.queue is None:
            return False
        is_accepted = stored and stored.worker
        queue = queue_of(launch.queue)
        is_known = queue in self._settings.ssh_hosts or self._scheduler.is_a_schedulers(queue)
        return bool(is_accepted or is_known or broker_of(self._settings))

    def machines_with_work(self) -> list[str]:
        return sorted(
            filter(self._scheduler.is_a_schedulers, {each.queue for each in self._attempts.values()})
        )

    def answer_a_machine(self, status: WorkerStatus, *, takes_more: bool) -> Reply | None:
        """For the agent of a scheduler's machine, whose messages go through the store."""
        return self._answer(status, None, takes_more=takes_more) if self._is_open else None

    def launch(self, launch: Launch) -> None:
        self._track(_Attempt(launch, time.time(), may_have_output=False))

    def adopt(self, launch: Launch, stored: EarlierAttempt) -> Found:
        attempt = _Attempt(launch, stored.decided_at, stored.worker, stored.started_at, stored.unreachable)
        self._track(replace(attempt, is_restored=stored.decided_at <= self._restored_at))
        return Found.ELSEWHERE

    def stop(self, key: str) -> None:
        """An attempt that was not adopted is dropped as soon as its host reports it, which stops it."""
        if attempt := self._attempts.get(key):
            attempt.stop_wanted = True

    def forget(self, key: str) -> None:
        self._attempts.pop(key, None)

    def _has_attempts_for(self, queue: str) -> bool:
        return any(attempt.queue == queue for attempt in self._attempts.values())

    def _track(self, attempt: _Attempt) -> None:
        self._start_polling()
        # Not at once: if a status is being answered, its agent may get the attempt with no offer.
        asyncio.get_running_loop().call_soon(
            self._offer, self._attempts.setdefault(attempt.launch.key, attempt)
        )

    def _offer(self, attempt: _Attempt) -> None:
        now, queue = time.monotonic(), attempt.queue
        if attempt.worker or attempt.is_restored or now < attempt.offer_at:
            return
        transport = self._least_busy(attempt) if queue in self.connections.ssh else self.connections.broker
        if transport and transport.is_connected:
            if not self._workers.serving(queue):
                if queue in self._offered_unserved:
                    return  # or offers would fill the broker for as long as a host is away
                self._offered_unserved.add(queue)
            attempt.offers += 1
            attempt.offer_at = now + min(2.0 * attempt.offers, _LONGEST_BETWEEN_OFFERS)
            transport.offer(queue, Offer(self._identity, attempt.launch.key))

    def _least_busy(self, attempt: _Attempt) -> Transport | None:
        """By this workspace's attempts, then by load. An offer that is not taken up goes to the next."""
        machines = self.connections.ssh[attempt.queue]
        if not (able := machines.able_to_take_tasks()):
            return None
        if len(able) > 1:
            others = (
                each
                for each in self._attempts.values()
                if each is not attempt and not is_a_look(each.launch.key)
            )
            busy = Counter(self._workers.destination_of(each.worker) or each.offered_to for each in others)
            able.sort(key=lambda each: (busy[each], self._workers.load_at(each)))
        attempt.offered_to = able[attempt.offers % len(able)]
        return machines.by_destination[attempt.offered_to]

    def _start_polling(self) -> None:
        if self._poller is None:
            self._workers.start_listening()
            self._poller = asyncio.create_task(self._poll())

    async def _poll(self) -> None:
        while True:
            await asyncio.sleep(_POLL_INTERVAL if self._attempts else 4 * _POLL_INTERVAL)
            self._workers.note_silence()
            for name, machines in self.connections.ssh.items():
                for destination, error in machines.down.items():
                    self._workers.note_error(name, destination, error)
            self._outages.review(self.connections)
            if reports := list(filter(None, map(self._check, self._attempts.values()))):
                self._report(reports)

    def _check(self, attempt: _Attempt) -> Report | None:
        if attempt.worker is None and attempt.is_restored:
            return self._end_if_no_host_has_it(attempt)
        if attempt.worker is None:
            self._offer(attempt)
            return self._end_unaccepted(attempt)
        since = self._workers.silent_since(attempt.worker)
        return None if since is None or attempt.unreachable else Unheard(attempt.launch.key, since)

    def _report(self, reports: Sequence[Report]) -> bool:
        """Says whether they are stored. If not, the scheduler keeps them until they can be."""
        for report in reports:
            attempt = self._attempts[report.key]
            if isinstance(report, Accepted):
                attempt.worker = report.worker
            elif isinstance(report, Began):
                attempt.started_at = report.at
            elif isinstance(report, Unheard):
                attempt.unreachable = report.since is not None
            elif isinstance(report, WaitsForDisk):
                attempt.waits_for_disk = report.waits
            elif isinstance(report, Ended):
                del self._attempts[report.key]
                self._just_ended.appendleft(report.key)
        return self._scheduler.report_now(reports)

    def _end_unaccepted(self, attempt: _Attempt) -> Ended | None:
        """Once it has ended here, no bid for it can succeed, so it never runs later."""
        if attempt.stop_wanted:
            return Ended(attempt.launch.key, time.time(), Ending.STOPPED)
        cause = self._why_rejected(attempt)
        return Ended(attempt.launch.key, time.time(), Ending.REJECTED, detail=cause) if cause else None

    def _why_rejected(self, attempt: _Attempt) -> str | None:
        host, connections = attempt.launch.queue, self.connections
        ssh = connections.ssh.get(attempt.queue)
        is_a_schedulers = self._scheduler.is_a_schedulers(attempt.queue)
        if connections.broker_fault and not (ssh or is_a_schedulers):
            return f'it cannot be sent to "{host}", for the broker cannot be used: {connections.broker_fault}'
        if not attempt.has_expired:
            return None
        limit = span(attempt.launch.task.task_accept_expiry_time)
        if self._would_double(attempt):
            return (
                f'"{host}" is still running it, in an attempt from before the restore that the backup lacks'
            )
        if ssh:
            return f'"{host}" could not be reached within {limit}' + (f": {ssh.error}" if ssh.error else "")
        if is_a_schedulers:
            return f'no scheduler on "{host}" took it within {limit}; start `easytask serve --standby` there'
        if not connections.broker:
            return no_runner_for(host)
        cause = (
            f"; the broker cannot be reached: {connections.broker_error}" if connections.broker_error else ""
        )
        return f'no worker for "{host}" accepted it within {limit}{cause}'

    def _answer(self, status: WorkerStatus, ssh: str | None, *, takes_more: bool = True) -> Reply | None:
        self._workers.note_status(status, ssh)
        self._end_those_of_replaced_agents(status, ssh)
        if self._restored_at:
            self._note_what_the_backup_lacks(status)
            if found := self._find_restored(status):
                self._report(found)
        worker, holdings = status["worker"], status["holdings"].get(self._identity, {})
        theirs = [key for key, attempt in self._attempts.items() if attempt.worker == worker]
        keys = list(dict.fromkeys([*holdings, *theirs]))
        reports = [report for key in keys for report in self._reports(key, holdings.get(key, {}), status)]
        # No host is told to start or to forget anything because of what is not yet stored.
        is_stored = bool(keys) and self._report(reports)
        if takes_more and (won := self._won_by(status, over_ssh=ssh is not None)):
            keys += (attempt.launch.key for attempt in won)
            is_stored = self._report(
                [self._end_unaccepted(each) or self._accept(each.launch, status) for each in won]
            )
        decisions, room = dict[str, Decision](), _ASSIGNED_AT_ONCE
        for key in keys:
            decision = self._decide(key, holdings.get(key, {}), worker, may_assign=is_stored and room > 0)
            if decision and (is_stored or decision["do"] == "stop"):
                decisions[key] = decision
                if decision["do"] == "run":
                    size = len(encoded(decision))
                    room -= size
                    self._attempts[key].assign_at = time.monotonic() + size / _ASSIGNED_A_SECOND
        if not decisions:
            return None
        return Reply(protocol=PROTOCOL, workspace=self._identity, stamp=status["stamp"], decisions=decisions)

    def _end_those_of_replaced_agents(self, status: WorkerStatus, ssh: str | None) -> None:
        workers = {attempt.worker for attempt in self._attempts.values() if attempt.worker}
        if replaced := {each for each in workers if self._workers.is_replaced_by(each, status, ssh)}:
            detail = "its host's state folder was deleted, and its record with it"
            keys = [key for key, attempt in self._attempts.items() if attempt.worker in replaced]
            self._report([Ended(key, time.time(), Ending.LOST, detail=detail) for key in keys])

    def _won_by(self, status: WorkerStatus, *, over_ssh: bool) -> list[_Attempt]:
        """The attempts that this agent has bid for. If it is alone under a name, any status bids for all of them."""
        bids = status["holdings"].get(self._identity, {})
        # A worker may still serve a name that has been given to SSH.
        queues = [queue for queue in status["queues"] if over_ssh or queue not in self.connections.ssh]
        alone = [queue for queue in queues if self._has_one_agent(queue) and not self._always_offers]
        return [
            attempt
            for key, attempt in self._attempts.items()
            if attempt.worker is None
            and attempt.queue in (queues if key in bids else alone)
            and not (attempt.is_restored or self._would_double(attempt))
        ]

    def _has_one_agent(self, queue: str) -> bool:
        if self._scheduler.is_a_schedulers(queue):
            return True  # no offer can reach it
        machines = self.connections.ssh.get(queue)
        return self._workers.serving(queue) == 1 and not (machines and machines.has_several)

    # After a restore

    def _find_restored(self, status: WorkerStatus) -> list[Report]:
        """The backup may not say who took an attempt. Whoever holds it did."""
        holdings, found = status["holdings"].get(self._identity, {}), list[Report]()
        for key, attempt in self._attempts.items():
            if attempt.is_restored and attempt.worker is None and attempt.queue in status["queues"]:
                attempt.missing_since = attempt.missing_since or time.monotonic()
                if "known" in holdings.get(key, {}):
                    found.append(Accepted(key, attempt.launch.queue or status["host"], status["worker"]))
        return found

    def _end_if_no_host_has_it(self, attempt: _Attempt) -> Ended | None:
        """Once one agent of its name has answered, the others have a while to."""
        machines = self.connections.ssh.get(attempt.queue)
        have_answered = (
            attempt.missing_since is not None and time.monotonic() - attempt.missing_since > SILENCE
        )
        if have_answered and not (machines and machines.down):
            return Ended(attempt.launch.key, time.time(), Ending.LOST, detail=_GONE_SINCE_THE_BACKUP)
        return Ended(attempt.launch.key, time.time(), Ending.STOPPED) if attempt.stop_wanted else None

    def _note_what_the_backup_lacks(self, status: WorkerStatus) -> None:
        self._not_in_the_backup[status["worker"]] = {
            held["name"]
            for key, held in status["holdings"].get(self._identity, {}).items()
            if "name" in held and key not in self._attempts and 0 < decided_at(key) <= self._restored_at
        }

    def _would_double(self, attempt: _Attempt) -> bool:
        return any(attempt.launch.task.full_name in names for names in self._not_in_the_backup.values())

    def _reports(self, key: str, held: AttemptStatus, status: WorkerStatus) -> list[Report]:
        attempt = self._attempts.get(key)
        if attempt is None or attempt.worker != status["worker"]:
            return []
        reports: list[Report] = [Unheard(key, None)] if attempt.unreachable else []
        if "known" not in held and attempt.is_restored:
            return [*reports, Ended(key, time.time(), Ending.LOST, detail=_GONE_SINCE_THE_BACKUP)]
        if "known" not in held:
            attempt.missing_since = attempt.missing_since or time.monotonic()
            if attempt.started_at is not None and time.monotonic() - attempt.missing_since > SILENCE:
                reports.append(Ended(key, time.time(), Ending.LOST, detail="its host no longer knows of it"))
            return reports
        attempt.missing_since = None
        if attempt.started_at is None and (began := start_in(key, held["known"])):
            reports.append(replace(began, at=attempt.on_our_clock(began.at, status)))
        if self._copy_output(attempt, held) and (end := held["known"].get("end")):
            detail = end["detail"].encode(errors="replace").decode()  # it may name a file that is not UTF-8
            reports.append(
                replace(report_of(key, end), at=attempt.on_our_clock(end["at"], status), detail=detail)
            )
        elif (attempt.copy_waits or held["known"].get("waits_for_disk", False)) != attempt.waits_for_disk:
            reports.append(WaitsForDisk(key, not attempt.waits_for_disk))
        return reports

    def _accept(self, launch: Launch, status: WorkerStatus) -> Report:
        try:
            assignment_to_send(launch, self._workspace.root, self._settings)
        except Rejection as rejection:
            return Ended(launch.key, time.time(), Ending.REJECTED, detail=str(rejection))
        return Accepted(launch.key, launch.queue or status["host"], status["worker"])

    def _copy_output(self, attempt: _Attempt, held: AttemptStatus) -> bool:
        """Says whether its result need wait no longer for the output that it had when it ended."""
        if output := held.get("output", {}):
            attempt.may_have_output = True
            self._append(attempt.launch.key, output)
        if attempt.copy_waits or (output and sum(self._arrived(attempt).values()) > LARGE_OUTPUT):
            attempt.copy_waits = is_down_to_reserve(self._workspace.logs, was=attempt.copy_waits)
        behind = mirror.behind(held["sizes"], self._arrived(attempt)) if held.get("sizes") else 0
        is_slow = attempt.copy_waits or behind > _AWAITED_AFTER_A_STOP
        return not behind or (attempt.stop_wanted and is_slow)

    def _append(self, key: str, output: Mapping[str, Chunk]) -> None:
        try:
            mirror.append(AttemptFiles(self._workspace.logs, key), output)
        except OSError as error:
            log.error("cannot keep the output of %s, and will keep trying: %s", key, error)

    def _after_its_end(self, key: str, held: AttemptStatus) -> Decision:
        """It has ended here, as when an operator has stopped or marked it. Its output may still be to come."""
        if not held.get("sizes") or is_a_look(key):
            return Decision(do="drop")  # which also stops it
        if output := held.get("output"):
            self._append(key, output)
        has = mirror.arrived(AttemptFiles(self._workspace.logs, key))
        if not mirror.behind(held["sizes"], has):
            return Decision(do="drop")
        # Nothing waits for this copy, so it leaves more room than the reserve.
        is_full = is_down_to_reserve(self._workspace.logs, was=True)
        return Decision(do="keep") if is_full else Decision(do="keep", has=has)

    def _arrived(self, attempt: _Attempt) -> dict[str, int]:
        if not attempt.may_have_output:
            return {}
        return mirror.arrived(AttemptFiles(self._workspace.logs, attempt.launch.key))

    def _decide(self, key: str, held: AttemptStatus, worker: str, *, may_assign: bool) -> Decision | None:
        attempt, is_held = self._attempts.get(key), "known" in held
        if attempt is None or attempt.worker != worker:
            if not is_held:
                return Decision(do="decline")
            # A copy of a workspace has the same identity, and must not stop the original's jobs.
            is_ours = key in self._just_ended or self._scheduler.has_attempt(key)
            if not is_ours:
                return None
            return self._after_its_end(key, held) if attempt is None else Decision(do="drop")
        if attempt.copy_waits:  # with no `has`, no more output is sent
            return Decision(do="stop" if attempt.stop_wanted else "keep")
        if attempt.stop_wanted:
            return Decision(do="stop", has=self._arrived(attempt))
        if attempt.started_at is not None or is_held:
            return Decision(do="keep", has=self._arrived(attempt))
        if attempt.has_expired:
            return Decision(do="expire")  # only the host can say for sure that it has not started
        has_values = held.get("has_values", False)
        if not may_assign or (time.monotonic() < attempt.assign_at and not has_values):
            return None
        launch = attempt.launch
        try:
            assignment = assignment_to_send(launch, self._workspace.root, self._settings)
        except Rejection as rejection:
            log.error("cannot send %s, and will keep trying: %s", launch.task.full_name, rejection)
            return Decision(do="keep")
        if has_values:
            assignment["upstream_values"] = ""
        return Decision(do="run", assignment=assignment)
