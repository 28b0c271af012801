"""The one door: every event is checked against its sender's role here, and recorded with its answer."""

import time
from dataclasses import replace

from easytask_tui.engine.events import Answer, Event, Verb
from easytask_tui.service.log import log
from easytask_tui.service.requests import EventRequest
from easytask_tui.service.roles import Caller
from easytask_tui.service.scheduler import Scheduler
from easytask_tui.store.records import EventRecord


def answer(scheduler: Scheduler, request: EventRequest, caller: Caller) -> list[Answer]:
    """Runs to its end without yielding, so two events never interleave."""
    scheduler.step()
    scheduler.commit()
    if request.key and (earlier := scheduler.reader.events_with_key(caller.name, request.key)):
        return [_as_before(record, request) for record in earlier]

    answers = []
    for event in request.events(caller.name):
        given = _decide(scheduler, event, caller)
        record = EventRecord(
            id=0,
            event=event.verb,
            target=given.target,
            actor=caller.name,
            origin=caller.origin,
            at=time.time(),
            accepted=given.accepted,
            reason=given.reason,
            note=event.note,
            run_id=given.run_id,
            options=request.options,
            key=request.key,
        )
        answers.append(replace(given, id=scheduler.record(record)))
        outcome = "accepted" if given.accepted else "refused"
        log.debug(
            "event %s %s from %s %s: %s", event.verb, given.target or "", caller.name, outcome, given.reason
        )
    scheduler.commit()
    if scheduler.error:
        pending = f"; not stored yet, as the scheduler {scheduler.error}"
        return [replace(each, reason=each.reason + pending) if each.accepted else each for each in answers]
    return answers


def _as_before(record: EventRecord, request: EventRequest) -> Answer:
    if record.event != request.event:
        return Answer(
            accepted=False, reason=f"this key was already used, for event {record.id} ({record.event})"
        )
    return Answer(
        accepted=record.accepted,
        reason=record.reason,
        target=record.target,
        run_id=record.run_id,
        id=record.id,
    )


def _decide(scheduler: Scheduler, event: Event, caller: Caller) -> Answer:
    refusal = caller.why_not(event.verb)
    if not refusal and scheduler.error and event.verb is not Verb.TERMINATE_TASK:
        refusal = f"the scheduler {scheduler.error}"
    if refusal:
        return Answer(accepted=False, reason=refusal, target=event.target)
    if event.verb in (Verb.ENABLE_DEBUG, Verb.DISABLE_DEBUG):
        scheduler.set_debug(event.verb is Verb.ENABLE_DEBUG)
        return Answer(accepted=True, reason=f"debug is {'on' if scheduler.debug else 'off'}")
    return scheduler.submit(event)
