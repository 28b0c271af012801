"""Every event is checked against its sender's role here, and recorded with its answer."""

import asyncio
import time
from contextlib import nullcontext
from dataclasses import replace

from easytask_tui.engine.explain.phrases import some
from easytask_tui.engine.model.events import Answer, Event, Refused, Verb
from easytask_tui.service.api import refreshing
from easytask_tui.service.api.refreshing import Refresher
from easytask_tui.service.api.requests import EventRequest, StopRequest
from easytask_tui.service.log import log
from easytask_tui.service.roles import Caller, Role
from easytask_tui.service.scheduler import Scheduler
from easytask_tui.store.records import EventRecord

# An event on a member of a huge group may cost a pass over that group, and a request may have thousands.
_LONGEST_TURN, _OTHERS_TURN = 0.25, 0.02

_FAULT = "a fault in easytask cut this short, and what was half done is undone; see `easytask scheduler logs`"


class EventHandler:
    def __init__(self, scheduler: Scheduler) -> None:
        self._scheduler = scheduler
        self.refresher = Refresher(scheduler)
        self._long_request = asyncio.Lock()

    async def answer(self, request: EventRequest, caller: Caller) -> list[Answer]:
        """Only a request that reads the files or has several targets ever yields, and those take turns."""
        scheduler = self._scheduler
        events = request.events(caller.name, scheduler.settings)
        is_long = request.event in refreshing.VERBS or len(events) > 1
        async with self._long_request if is_long else nullcontext():
            scheduler.step()
            scheduler.commit()
            earlier = scheduler.buffer.events_with_key(caller.name, request.key) if request.key else []
            if earlier and earlier[0].digest != request.digest:
                reason = f"this key belongs to a different request: event {earlier[0].id}"
                return [Answer(accepted=False, reason=reason)]
            # A request that was cut short is finished by its repeat.
            answers = [
                *map(_as_before, earlier),
                *await self._in_turn(events[len(earlier) :], request, caller),
            ]
        if scheduler.buffer.error:
            pending = f"; not stored yet, as the scheduler {scheduler.buffer.error}"
            return [
                replace(each, reason=each.reason + pending) if each.accepted else each for each in answers
            ]
        return answers

    def stop(self, request: StopRequest, caller: Caller) -> Answer:
        scheduler = self._scheduler
        if caller.role is not Role.OWNER:
            reason = "only the workspace's owner may stop its scheduler"
            refusal = EventRecord(0, "STOP", None, caller.name, caller.origin, time.time(), False, reason)
            scheduler.buffer.record(refusal)
            scheduler.commit()
            return Answer(accepted=False, reason=reason)
        if request.handing_over:
            scheduler.stop("HAND_OVER", "another scheduler takes over; jobs go on running", caller.name)
        else:
            scheduler.stop("STOP", f"stopped from the {caller.origin}; jobs go on running", caller.name)
        return Answer(accepted=True, reason="stopping")

    async def _in_turn(self, events: list[Event], request: EventRequest, caller: Caller) -> list[Answer]:
        scheduler, answers, began = self._scheduler, list[Answer](), time.monotonic()
        try:
            for event in events:
                if answers and time.monotonic() - began >= _LONGEST_TURN:
                    scheduler.commit()
                    await asyncio.sleep(_OTHERS_TURN)
                    began = time.monotonic()
                answers.append(self._record(await self._decide(event, request, caller), request, caller))
        except Exception:
            log.exception("%s failed; going back to what is stored", request.event)
            undone = {record.id for record in scheduler.buffer.unstored.events}
            await scheduler.start_over()
            answers = [answer for answer in answers if answer.id not in undone]
            for event in events[len(answers) :]:
                refusal = Answer(accepted=False, reason=_FAULT, target=event.target)
                answers.append(self._record(refusal, request, caller))
        scheduler.commit()
        return answers

    async def _decide(self, event: Event, request: EventRequest, caller: Caller) -> Answer:
        scheduler = self._scheduler
        try:
            if refusal := caller.why_not(event.verb):
                raise Refused(refusal)
            if scheduler.buffer.error and event.verb is not Verb.TERMINATE_TASK:
                raise Refused(f"the scheduler {scheduler.buffer.error}")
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
        if not known:
            raise Refused("the settings have no notifier; add one under [notifiers] in easytask.toml")
        if notifier not in (None, *known):
            raise Refused(
                f"there is no such notifier under [notifiers] in the settings, which have {some(known)}"
            )
        chosen = [notifier] if notifier else known
        for each in chosen:
            self._scheduler.outbox.post_test(each, actor)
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
        return replace(answer, id=self._scheduler.buffer.record(record))


def _as_before(record: EventRecord) -> Answer:
    return Answer(
        accepted=record.accepted,
        reason=record.reason,
        target=record.target,
        run_id=record.run_id,
        id=record.id,
    )
