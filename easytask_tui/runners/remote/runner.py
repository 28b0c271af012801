"""The `Runner` for other hosts: the scheduler's side of the protocol, over any transport.

Nearly all happens in `_answer`, for each status that an agent sends. What the status says becomes reports. The attempts
that the agent wins become `Accepted`. Both are stored, and only then does the reply give a decision for each attempt.

For example, an agent bids for `load`: the reply is "run". Its next status has the start: "keep". A later one has the
end and the last output, and once that is stored the reply is "drop".
"""

from __future__ import annotations

import asyncio
import logging
import time
from collections import Counter, deque
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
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
from easytask_tui.runners.files import is_a_look
from easytask_tui.runners.local_runner import report_of, start_in
from easytask_tui.runners.order import Rejection
from easytask_tui.runners.remote.assignment import assignment_to_send
from easytask_tui.runners.remote.attempt import RemoteAttempt
from easytask_tui.runners.remote.connections import Connections
from easytask_tui.runners.remote.messages import (
    PROTOCOL,
    AttemptStatus,
    Decision,
    Reply,
    WorkerStatus,
    encoded,
    queue_of,
)
from easytask_tui.runners.remote.outages import Outages
from easytask_tui.runners.remote.output_copies import OutputCopies
from easytask_tui.runners.remote.restored import RestoredBackup, lost_since_the_backup
from easytask_tui.runners.remote.transport import Offer, Transport
from easytask_tui.runners.remote.workers import SILENCE, Workers
from easytask_tui.runners.runner import EarlierAttempt, Found, no_runner_for

log = logging.getLogger(__name__)

_POLL_INTERVAL = 0.25
_LONGEST_BETWEEN_OFFERS = 10.0
_ENDED_REMEMBERED = 200
_ASSIGNED_AT_ONCE = 1 << 20  # bytes, after which the other assignments wait for the next reply
_ASSIGNED_A_SECOND = 4 << 20  # so that a large one is not sent again while it is still on its way


class SchedulerAccess(NamedTuple):
    """What this runner needs of its scheduler."""

    # Says whether everything is stored now. It may launch, stop and forget attempts before it returns.
    report_now: Callable[[Sequence[Report]], bool]
    has_attempt: Callable[[str], bool]  # in the store, live or not
    store_worker: Callable[[Worker], None]
    set_condition: Callable[[ProblemKind, str, str | None], None]
    is_a_schedulers: Callable[[str], bool] = lambda _: False  # whether a host is the machine of one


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
        self._always_offers = always_offers
        self._workspace, self._settings = workspace, settings
        self._identity, self._scheduler = identity, scheduler
        self._attempts: dict[str, RemoteAttempt] = {}
        self._backup = RestoredBackup(identity, restored_at or 0, self._attempts)
        self._copies = OutputCopies(workspace.logs)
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
        self._track(RemoteAttempt(launch, time.time(), may_have_output=False))

    def adopt(self, launch: Launch, stored: EarlierAttempt) -> Found:
        attempt = RemoteAttempt(
            launch, stored.decided_at, stored.worker, stored.started_at, stored.unreachable
        )
        self._track(replace(attempt, is_restored=stored.decided_at <= self._backup.restored_at))
        return Found.ELSEWHERE

    def stop(self, key: str) -> None:
        """An attempt that was not adopted is dropped as soon as its host reports it, which stops it."""
        if attempt := self._attempts.get(key):
            attempt.stop_wanted = True

    def forget(self, key: str) -> None:
        self._attempts.pop(key, None)

    def _has_attempts_for(self, queue: str) -> bool:
        return any(attempt.queue == queue for attempt in self._attempts.values())

    def _track(self, attempt: RemoteAttempt) -> None:
        self._start_polling()
        attempt = self._attempts.setdefault(attempt.launch.key, attempt)
        # Not at once: if a status is being answered, its agent may get the attempt with no offer.
        asyncio.get_running_loop().call_soon(self._offer, attempt)

    def _offer(self, attempt: RemoteAttempt) -> None:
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

    def _least_busy(self, attempt: RemoteAttempt) -> Transport | None:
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

    def _check(self, attempt: RemoteAttempt) -> Report | None:
        if attempt.worker is None and attempt.is_restored:
            return self._backup.end_if_no_host_has(attempt, self.connections.ssh.get(attempt.queue))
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

    def _end_unaccepted(self, attempt: RemoteAttempt) -> Ended | None:
        """Once it has ended here, no bid for it can succeed, so it never runs later."""
        if attempt.stop_wanted:
            return Ended(attempt.launch.key, time.time(), Ending.STOPPED)
        cause = self._why_rejected(attempt)
        return Ended(attempt.launch.key, time.time(), Ending.REJECTED, detail=cause) if cause else None

    def _why_rejected(self, attempt: RemoteAttempt) -> str | None:
        host, connections = attempt.launch.queue, self.connections
        ssh = connections.ssh.get(attempt.queue)
        is_a_schedulers = self._scheduler.is_a_schedulers(attempt.queue)
        if connections.broker_fault and not (ssh or is_a_schedulers):
            return f'it cannot be sent to "{host}", for the broker cannot be used: {connections.broker_fault}'
        if not attempt.has_expired:
            return None
        limit = span(attempt.launch.task.task_accept_expiry_time)
        if self._backup.would_run_twice(attempt):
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
        if self._backup.restored_at:
            self._backup.note_what_it_lacks(status)
            if found := self._backup.find_attempts(status):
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
        decisions = self._decisions(keys, holdings, worker, is_stored=is_stored)
        if not decisions:
            return None
        return Reply(protocol=PROTOCOL, workspace=self._identity, stamp=status["stamp"], decisions=decisions)

    def _decisions(
        self, keys: Sequence[str], holdings: Mapping[str, AttemptStatus], worker: str, *, is_stored: bool
    ) -> dict[str, Decision]:
        decisions, room = dict[str, Decision](), _ASSIGNED_AT_ONCE
        for key in keys:
            decision = self._decide(key, holdings.get(key, {}), worker, may_assign=is_stored and room > 0)
            if decision and (is_stored or decision["do"] == "stop"):
                decisions[key] = decision
                if decision["do"] == "run":
                    size = len(encoded(decision))
                    room -= size
                    self._attempts[key].assign_at = time.monotonic() + size / _ASSIGNED_A_SECOND
        return decisions

    def _end_those_of_replaced_agents(self, status: WorkerStatus, ssh: str | None) -> None:
        workers = {attempt.worker for attempt in self._attempts.values() if attempt.worker}
        if replaced := {each for each in workers if self._workers.is_replaced_by(each, status, ssh)}:
            detail = "its host's state folder was deleted, and its record with it"
            keys = [key for key, attempt in self._attempts.items() if attempt.worker in replaced]
            self._report([Ended(key, time.time(), Ending.LOST, detail=detail) for key in keys])

    def _won_by(self, status: WorkerStatus, *, over_ssh: bool) -> list[RemoteAttempt]:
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
            and not (attempt.is_restored or self._backup.would_run_twice(attempt))
        ]

    def _has_one_agent(self, queue: str) -> bool:
        if self._scheduler.is_a_schedulers(queue):
            return True  # no offer can reach it
        machines = self.connections.ssh.get(queue)
        return self._workers.serving(queue) == 1 and not (machines and machines.has_several)

    def _reports(self, key: str, held: AttemptStatus, status: WorkerStatus) -> list[Report]:
        attempt = self._attempts.get(key)
        if attempt is None or attempt.worker != status["worker"]:
            return []
        reports: list[Report] = [Unheard(key, None)] if attempt.unreachable else []
        if "known" not in held and attempt.is_restored:
            return [*reports, lost_since_the_backup(key)]
        if "known" not in held:
            attempt.missing_since = attempt.missing_since or time.monotonic()
            if attempt.started_at is not None and time.monotonic() - attempt.missing_since > SILENCE:
                reports.append(Ended(key, time.time(), Ending.LOST, detail="its host no longer knows of it"))
            return reports
        attempt.missing_since = None
        if attempt.started_at is None and (began := start_in(key, held["known"])):
            reports.append(replace(began, at=attempt.on_our_clock(began.at, status)))
        if self._copies.copy(attempt, held) and (end := held["known"].get("end")):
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

    def _decide(self, key: str, held: AttemptStatus, worker: str, *, may_assign: bool) -> Decision | None:
        attempt, is_held = self._attempts.get(key), "known" in held
        if attempt is None or attempt.worker != worker:
            if not is_held:
                return Decision(do="decline")
            # A copy of a workspace has the same identity, and must not stop the original's jobs.
            is_ours = key in self._just_ended or self._scheduler.has_attempt(key)
            if not is_ours:
                return None
            return self._copies.after_its_end(key, held) if attempt is None else Decision(do="drop")
        if attempt.copy_waits:  # with no `has`, no more output is sent
            return Decision(do="stop" if attempt.stop_wanted else "keep")
        if attempt.stop_wanted:
            return Decision(do="stop", has=self._copies.arrived(attempt))
        if attempt.started_at is not None or is_held:
            return Decision(do="keep", has=self._copies.arrived(attempt))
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
