"""The one door: every event is checked against its sender's role here, and recorded with its answer."""

import asyncio
import time
from contextlib import nullcontext
from dataclasses import replace

from easytask_tui.engine.events import Answer, Event, Refused, Verb
from easytask_tui.engine.wording import some
from easytask_tui.service import refreshing
from easytask_tui.service.log import log
from easytask_tui.service.refreshing import Refresher
from easytask_tui.service.requests import EventRequest, StopRequest
from easytask_tui.service.roles import Caller, Role
from easytask_tui.service.scheduler import Scheduler
from easytask_tui.store.records import EventRecord

_FAULT = "a fault in easytask cut this short, and what was half done is undone; see `easytask scheduler logs`"


class Door:
    def __init__(self, scheduler: Scheduler) -> None:
        self._scheduler = scheduler
        self.refresher = Refresher(scheduler)
        self._reading_files = asyncio.Lock()

    async def answer(self, request: EventRequest, caller: Caller) -> list[Answer]:
        """Only an event that reads the files ever yields, so no two others interleave."""
        scheduler = self._scheduler
        events = request.events(caller.name, scheduler.settings)
        async with self._reading_files if request.event in refreshing.VERBS else nullcontext():
            scheduler.step()
            scheduler.commit()
            if request.key and (earlier := scheduler.ledger.events_with_key(caller.name, request.key)):
                return _as_before(earlier, request)
            try:
                answers = [
                    self._record(await self._decide(event, request, caller), request, caller)
                    for event in events
                ]
            except Exception:
                log.exception("%s failed; going back to what is stored", request.event)
                await scheduler.start_over()
                answers = [self._record(Answer(accepted=False, reason=_FAULT), request, caller)]
            scheduler.commit()
        if scheduler.ledger.error:
            pending = f"; not stored yet, as the scheduler {scheduler.ledger.error}"
            return [
                replace(each, reason=each.reason + pending) if each.accepted else each for each in answers
            ]
        return answers

    def stop(self, request: StopRequest, caller: Caller) -> Answer:
        scheduler = self._scheduler
        if caller.role is not Role.OWNER:
            reason = "only the workspace's owner may stop its scheduler"
            refusal = EventRecord(0, "STOP", None, caller.name, caller.origin, time.time(), False, reason)
            scheduler.ledger.record(refusal)
            scheduler.commit()
            return Answer(accepted=False, reason=reason)
        if request.handing_over:
            scheduler.stop("HAND_OVER", "another scheduler takes over; jobs go on running", caller.name)
        else:
            scheduler.stop("STOP", f"stopped from the {caller.origin}; jobs go on running", caller.name)
        return Answer(accepted=True, reason="stopping")

    async def _decide(self, event: Event, request: EventRequest, caller: Caller) -> Answer:
        scheduler = self._scheduler
        try:
            if refusal := caller.why_not(event.verb):
                raise Refused(refusal)
            if scheduler.ledger.error and event.verb is not Verb.TERMINATE_TASK:
                raise Refused(f"the scheduler {scheduler.ledger.error}")
            if event.verb in (Verb.ENABLE_DEBUG, Verb.DISABLE_DEBUG):
                scheduler.set_debug(event.verb is Verb.ENABLE_DEBUG)
                return Answer(accepted=True, reason=f"debug is {'on' if scheduler.debug else 'off'}")
            if event.verb is Verb.TEST_ALERT:
                return self._test_alert(request.name, event.actor)
            if event.verb in refreshing.VERBS:
                refreshed = await self.refresher.refresh(event, request.fingerprint)
                if event.verb is not Verb.ENABLE_TASK:
                    return refreshed
            if event.verb is Verb.ADHOC_TASK:
                event = replace(event, job=request.adhoc_job(scheduler.settings))
        except Refused as refused:
            return Answer(accepted=False, reason=str(refused), target=event.target or request.name)
        return scheduler.submit(event)

    def _test_alert(self, notifier: str | None, actor: str) -> Answer:
        known = list(self._scheduler.settings.notifiers)
        if not known or notifier not in (None, *known):
            raise Refused(
                f"there is no such notifier under [notifiers] in the settings, which have {some(known)}"
            )
        chosen = [notifier] if notifier else known
        for each in chosen:
            self._scheduler.courier.post_test(each, actor)
        return Answer(accepted=True, reason=f"sending a test alert through {some(chosen)}")

    def _record(self, answer: Answer, request: EventRequest, caller: Caller) -> Answer:
        outcome = "accepted" if answer.accepted else "refused"
        log.debug(
            "event %s %s from %s %s: %s",
            request.event,
            answer.target or "",
            caller.name,
            outcome,
            answer.reason,
        )
        record = EventRecord(
            id=0,
            event=request.event,
            target=answer.target,
            actor=caller.name,
            origin=caller.origin,
            at=time.time(),
            accepted=answer.accepted,
            reason=answer.reason,
            note=request.note,
            run_id=answer.run_id,
            options=request.options,
            key=request.key,
            digest=request.digest if request.key else None,
        )
        return replace(answer, id=self._scheduler.ledger.record(record))


def _as_before(records: list[EventRecord], request: EventRequest) -> list[Answer]:
    if records[0].digest != request.digest:
        return [
            Answer(accepted=False, reason=f"this key belongs to a different request: event {records[0].id}")
        ]
    return [
        Answer(accepted=each.accepted, reason=each.reason, target=each.target, run_id=each.run_id, id=each.id)
        for each in records
    ]
