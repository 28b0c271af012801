"""Delivers and retries alerts. Each notifier has its own queue, so one that is down holds up no other."""

import asyncio
import heapq
import socket
import time
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

from easytask_tui.config.settings import Settings
from easytask_tui.config.validation import alerts
from easytask_tui.config.validation.alerts import AlertRoute
from easytask_tui.config.workspace import Workspace
from easytask_tui.engine.engine import Engine
from easytask_tui.engine.explain.phrases import counted
from easytask_tui.engine.model.changes import Incident, ProblemNews
from easytask_tui.engine.model.problems import Problem, ProblemKind
from easytask_tui.service.alerts import digest, news, retry_after, sending, wording
from easytask_tui.service.alerts.outcome import SendResult
from easytask_tui.service.log import log
from easytask_tui.service.threads import abandonable
from easytask_tui.store.reader import Reader
from easytask_tui.store.records import Delivery

_PAUSE_STEP, _LONGEST_PAUSE = 2.0, 60.0
_LONGEST_TRY = 75  # sockets time out sooner, unless the server answers very slowly
_GIVE_UP_AFTER = 7 * 86_400
_TIME_TO_FINISH, _TIME_TO_HAND_OVER = 10.0, 1.0
TEST = "TEST"


@dataclass
class _NotifierQueue:
    # The alert with the fewest tries goes first, so one bad address blocks nothing. A test goes before all.
    order: list[tuple[int, int]] = field(default_factory=list)  # a heap of tries and ids
    undelivered: dict[int, Delivery] = field(default_factory=dict)
    reminders: dict[int, int] = field(default_factory=dict)  # the problem's id, by the delivery's
    error: str | None = None  # of its last try
    retry_now: asyncio.Event = field(default_factory=asyncio.Event)
    sender: asyncio.Task[None] | None = None
    limit: digest.RateLimit = field(default_factory=digest.RateLimit)
    quiet_until: float = 0  # as its server asked; on the monotonic clock

    @property
    def time_to_wait(self) -> float:
        return max(0, self.quiet_until - time.monotonic())

    async def pause(self, seconds: float) -> None:
        self.retry_now.clear()
        with suppress(TimeoutError):
            await asyncio.wait_for(self.retry_now.wait(), seconds)

    def add(self, delivery: Delivery) -> None:
        self.undelivered[delivery.id] = delivery
        heapq.heappush(self.order, (-1 if delivery.status == TEST else delivery.tries, delivery.id))

    def remove(self, ids: Collection[int]) -> list[Delivery]:
        self.order = sorted(each for each in self.order if each[1] not in ids)
        self.reminders = {each: problem for each, problem in self.reminders.items() if each not in ids}
        return [self.undelivered.pop(each) for each in sorted(ids)]

    def take(self, *, as_digest: bool) -> list[Delivery]:
        """The next to send; for a digest, with all that go to the same addresses."""
        first = self.undelivered[heapq.heappop(self.order)[1]]
        if not as_digest or first.status == TEST:
            return [first]
        rest = (self.undelivered[each] for _, each in self.order)
        alike = (
            each
            for each in rest
            if (each.addresses, set(each.reached)) == (first.addresses, set(first.reached))
        )
        taken = {each.id: each for each in alike if each.status != TEST}
        self.order = sorted(each for each in self.order if each[1] not in taken)
        return [first, *(taken[each] for each in sorted(taken))]


class Outbox:
    def __init__(
        self,
        workspace: Workspace,
        settings: Settings,
        store: Callable[[Delivery], None],
        report: Callable[[str, str | None], None],
    ) -> None:
        """`report` is told why a notifier fails, and None once it does not."""
        self._report = report
        self._workspace, self._settings, self._store = workspace, settings, store
        self._queues: defaultdict[str, _NotifierQueue] = defaultdict(_NotifierQueue)
        self._heartbeat_error: str | None = None
        self._last_id = 0

    def configure(self, settings: Settings) -> None:
        before, self._settings = self._settings, settings
        for name, queue in self._queues.items():  # its URL may have been fixed
            if before.notifiers.get(name) != settings.notifiers.get(name):
                queue.quiet_until = 0
            queue.retry_now.set()

    @property
    def warnings(self) -> list[str]:
        waiting = [
            f"{counted(len(queue.undelivered), 'alert')} cannot be delivered through {name}: {queue.error}"
            for name, queue in self._queues.items()
            if queue.error and queue.undelivered
        ]
        if self._heartbeat_error:
            waiting.append(f"the heartbeat cannot be sent: {self._heartbeat_error}")
        return waiting

    def open(self, reader: Reader, is_healthy: Callable[[], bool]) -> None:
        self._last_id = max((each.id for each in reader.deliveries(1)), default=0)
        for delivery in reader.deliveries(undelivered=True):
            self._enqueue(delivery)
            # Only a server can have asked for more than the usual pause.
            if (wait := (delivery.due_at or 0) - time.time()) > _pause_after(delivery.tries + 1):
                self._queues[delivery.notifier].quiet_until = time.monotonic() + min(
                    wait, retry_after.LONGEST
                )
        self._heartbeats = asyncio.create_task(self._send_heartbeats(is_healthy))

    async def close(self, *, is_last: bool) -> None:
        """Waits briefly for alerts that are being sent. The rest stay in the store for the next scheduler."""
        self._heartbeats.cancel()
        deadline = time.monotonic() + (_TIME_TO_FINISH if is_last else _TIME_TO_HAND_OVER)
        while self._has_untried() and time.monotonic() < deadline:
            await asyncio.sleep(0.02)
        for queue in self._queues.values():
            if queue.sender:
                queue.sender.cancel()

    def _has_untried(self) -> bool:
        return any(
            queue.undelivered and (queue.retry_now.is_set() or not queue.error)
            for queue in self._queues.values()
            if not queue.time_to_wait
        )

    def post(self, incidents: Iterable[Incident], engine: Engine) -> None:
        for incident in incidents:
            run_id = (incident.task or incident.run).id
            footer = news.footer(incident, engine, self._workspace)
            for route in incident.routes:
                words = wording.compose(incident, route, self._workspace, self._settings, footer)
                self._add(wording.name_of(incident), run_id, incident.status, route, *words, incident.problem)

    def post_news(self, all_news: Iterable[ProblemNews]) -> None:
        for each in all_news:
            status, subject, body = news.compose(each, self._workspace, self._settings.zone)
            for route in each.routes:
                words = wording.as_subject(subject), wording.as_text(body)
                self._add(
                    each.problem.name, each.problem.latest.id or None, status, route, *words, each.problem
                )

    def is_failing(self, notifier: str) -> bool:
        return notifier in self._queues and bool(self._queues[notifier].error)

    def dismiss_acknowledged(self, problems: Iterable[Problem]) -> None:
        """Drops the queued reminders of those that are acknowledged. A problem's first alert is still sent."""
        acknowledged = {each.id: each for each in problems if each.acknowledged}
        if not acknowledged:
            return
        for problem in acknowledged.values():
            if problem.kind is ProblemKind.ALERT and problem.goes_on:
                self._dismiss_notifier(problem.name)
        for queue in self._queues.values():
            if ids := {each for each, problem_id in queue.reminders.items() if problem_id in acknowledged}:
                self._store_dismissed(queue.remove(ids))
                queue.retry_now.set()

    def _dismiss_notifier(self, notifier: str) -> None:
        if queue := self._queues.pop(notifier, None):
            if queue.sender:
                queue.sender.cancel()
            self._store_dismissed(queue.undelivered.values())
        self._report(notifier, None)

    def _store_dismissed(self, deliveries: Iterable[Delivery]) -> None:
        for delivery in deliveries:
            self._store(delivery._replace(due_at=None, dismissed=True))

    def post_test(self, notifier: str, actor: str) -> None:
        body = f"{actor} is testing the notifier {notifier} of {self._workspace.root}. Nothing is wrong."
        self._add("", None, TEST, AlertRoute(notifier), "easytask test alert", body)

    def post_to_everyone(self, status: str, subject: str, why: str, *, is_last: bool = False) -> None:
        """For what stops every job. With no `alert` setting it goes through every notifier."""
        settings = self._settings
        usual = (
            alerts.alert(settings.alert)
            if settings.alert is not None
            else map(AlertRoute, settings.notifiers)
        )
        body = f"On {socket.gethostname()}, {why}"
        if is_last:
            self._queues.clear()  # it cannot wait behind a digest
        for route in {route.recipient: route for route in usual}.values():
            self._add("", None, status, route, subject, body)

    def _add(
        self,
        name: str,
        run_id: int | None,
        status: str,
        route: AlertRoute,
        subject: str,
        body: str,
        problem: Problem | None = None,
    ) -> None:
        self._last_id += 1
        body = body.encode(errors="backslashreplace").decode()  # it may have a path that is not UTF-8
        now, destination = time.time(), (route.notifier, dict(route.addresses))
        delivery = Delivery(self._last_id, now, name, run_id, status, *destination, subject, body, due_at=now)
        self._store(delivery)
        self._enqueue(delivery)
        if problem and problem.messages > 1:
            self._queues[route.notifier].reminders[delivery.id] = problem.id

    def _enqueue(self, delivery: Delivery) -> None:
        queue = self._queues[delivery.notifier]
        if not queue.undelivered:
            queue.error = delivery.error
        queue.add(delivery)
        queue.retry_now.set()
        if queue.sender is None or queue.sender.done():
            queue.sender = asyncio.create_task(self._send_all(delivery.notifier, queue))

    async def _send_all(self, notifier: str, queue: _NotifierQueue) -> None:
        failures = 0
        while queue.order:
            is_a_test = queue.undelivered[queue.order[0][1]].status == TEST
            if queue.time_to_wait and not is_a_test:
                await queue.pause(queue.time_to_wait)
                continue
            as_digest = not is_a_test and queue.limit.is_reached(time.monotonic())
            if as_digest:
                await asyncio.sleep(queue.limit.time_to_digest(time.monotonic()))
                if not queue.order:
                    break
            deliveries, settings = queue.take(as_digest=as_digest), self._settings
            message = digest.digest_of(deliveries) if len(deliveries) > 1 else deliveries[0]
            outcome = await _try(partial(sending.send, message, settings))
            if outcome.error and outcome.error != queue.error:
                log.error("an alert cannot be delivered through %s: %s", notifier, outcome.error)
            if outcome.taken and not is_a_test:
                queue.limit.note(time.monotonic(), is_digest=as_digest)
            failures, queue.error = (0, None) if outcome.taken else (failures + 1, outcome.error)
            pause = _pause_after(failures)
            is_same_server = settings.notifiers.get(notifier) == self._settings.notifiers.get(notifier)
            if outcome.taken or (outcome.wait and is_same_server):
                queue.quiet_until = time.monotonic() + outcome.wait
            for delivery in deliveries:
                was_dismissed = queue.undelivered.pop(delivery.id, None) is None  # during this try
                if was_dismissed and not outcome.taken:
                    continue
                self._store(delivery := _after(delivery, outcome, max(pause, queue.time_to_wait)))
                if delivery.due_at is None:
                    queue.reminders.pop(delivery.id, None)
                else:
                    queue.add(delivery)
            if queue.undelivered and not outcome.taken:
                self._report(notifier, queue.error)
            # Every alert has its first try at once.
            if queue.order and queue.order[0][0] > 0 and settings is self._settings:
                await queue.pause(pause)
        self._report(notifier, None)

    async def _send_heartbeats(self, is_healthy: Callable[[], bool]) -> None:
        """It runs on the scheduler's own loop, so heartbeats stop if the scheduler hangs or is not healthy."""
        last, waits = -float("inf"), dict[object, float]()  # what its server asked for, by the setting
        while True:
            settings = self._settings
            pause = max(settings.heartbeat_every, waits.get(settings.heartbeat, 0))
            if settings.heartbeat is None:
                self._heartbeat_error = None
            elif is_healthy() and time.monotonic() - last >= pause:
                last = time.monotonic()
                outcome = await _try(partial(sending.send_heartbeat, settings))
                error, waits = outcome.error, {settings.heartbeat: outcome.wait}
                if outcome.wait:
                    last = time.monotonic()
                if error and error != self._heartbeat_error:
                    log.error("the heartbeat cannot be sent: %s", error)
                self._heartbeat_error = error
            await asyncio.sleep(min(settings.heartbeat_every / 4, 1))


async def _try(work: Callable[[], SendResult]) -> SendResult:
    try:
        return await asyncio.wait_for(abandonable(work), _LONGEST_TRY)
    except TimeoutError:
        return SendResult(False, f"no answer in {_LONGEST_TRY} seconds")
    except RuntimeError as fault:  # no thread can be started
        return SendResult(False, str(fault))


def _pause_after(failures: int) -> float:
    return min(failures * _PAUSE_STEP, _LONGEST_PAUSE)


def _after(delivery: Delivery, outcome: SendResult, pause: float) -> Delivery:
    now = time.time()
    again = not outcome.taken and delivery.status != TEST and now - delivery.at < _GIVE_UP_AFTER
    return delivery._replace(
        tries=delivery.tries + 1,
        error=outcome.error,
        reached=[*delivery.reached, *outcome.reached],
        due_at=now + pause if again else None,
        delivered_at=now if outcome.taken else None,
    )
