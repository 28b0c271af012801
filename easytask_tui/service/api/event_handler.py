"""Applies requests to the live scheduler, and records each event with its answer."""

import asyncio
import time
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import replace
from weakref import WeakValueDictionary

from easytask_tui.config.sensitive import shown_values
from easytask_tui.definitions.names import section_in
from easytask_tui.engine.explain.files import about_earlier_files, awaits_a_listing, is_being_counted
from easytask_tui.engine.model.events import Answer
from easytask_tui.schedule.days import Instant
from easytask_tui.service import saved_outlines
from easytask_tui.service.api import reload_plan
from easytask_tui.service.api.deciding import Decider
from easytask_tui.service.api.requests import EventRequest, StopRequest
from easytask_tui.service.log import log
from easytask_tui.service.roles import ApiCaller, Role
from easytask_tui.service.scheduler import Scheduler
from easytask_tui.store.database import StoreAway, StoreError
from easytask_tui.store.records import EventRecord

# An event on a member of a huge group may cost a pass over that group, and a request may have thousands.
_LONGEST_TURN, _PAUSE = 0.25, 0.02
_FILE_COUNT_TIMEOUT, _TRIGGERS_LISTED = 5.0, 10

_FAULT = "a fault in easytask cut this short, and what was half done is undone; see `easytask scheduler logs`"


class _CutShort(StoreError):
    pass


def _check_for_an_outage(scheduler: Scheduler, failures_before: int) -> None:
    if scheduler.outage.failures != failures_before:
        raise _CutShort(
            "the database failed meanwhile, so this may or may not have been stored. "
            "When it is back, `easytask events list` shows which"
        )


class EventHandler:
    def __init__(self, scheduler: Scheduler) -> None:
        self._scheduler = scheduler
        self._long_request = asyncio.Lock()
        self._keys_in_use = WeakValueDictionary[tuple[str, str], asyncio.Lock]()

    async def answer(self, request: EventRequest, caller: ApiCaller) -> list[Answer]:
        """Requests with one key take turns, so that each finds what the one before has recorded."""
        if not request.key:
            return await self._answer(request, caller)
        async with self._keys_in_use.setdefault((caller.name, request.key), asyncio.Lock()):
            return await self._answer(request, caller)

    async def _answer(self, request: EventRequest, caller: ApiCaller) -> list[Answer]:
        """Refreshes and requests with several targets let the loop go on meanwhile, and take turns."""
        scheduler = self._scheduler
        is_a_refresh = request.event in reload_plan.VERBS
        is_long = is_a_refresh or len(request.all_targets) > 1 or any(map(section_in, request.all_targets))
        async with self._long_request if is_long else nullcontext():
            if is_a_refresh:
                await scheduler.files.compare()
            scheduler.step()
            scheduler.commit()
            if scheduler.outage.is_under_way:
                raise StoreError(f"refused: the scheduler {scheduler.store_error}")
            earlier = scheduler.buffer.events_with_key(caller.name, request.key) if request.key else []
            decider = Decider(
                scheduler, request, caller, earlier, has_other_files=scheduler.files.may_be_older
            )
            jobs = scheduler.engine.jobs.values() if is_a_refresh else ()
            before = {job.baseline.at for job in jobs if job.baseline}
            began, settings = scheduler.engine.board.now, scheduler.settings
            answers = await self._decide_all(decider, request, caller)
            if is_a_refresh and any(each.accepted for each in answers):
                if request.accept_files:
                    scheduler.files.may_be_older = False
                scheduler.engine.restart_scans(has_new_settings=scheduler.settings != settings)
                scheduler.step()
                scheduler.commit()
                answers = await self._with_file_counts(answers, before, began)
                await asyncio.to_thread(
                    saved_outlines.save, scheduler.workspace, scheduler.catalogue, scheduler.settings
                )
            return decider.final_answers(answers)

    async def _with_file_counts(
        self, answers: list[Answer], before: set[Instant], began: Instant
    ) -> list[Answer]:
        """Adds how many files each new file trigger found already there. It waits briefly for the watcher."""
        jobs = self._scheduler.engine.jobs.values()
        watching = [job for job in jobs if job.baseline and not job.why_disabled()]
        # Only a listing shows whether the settings or a profile have changed what a trigger watches.
        give_up = time.monotonic() + _FILE_COUNT_TIMEOUT
        while time.monotonic() < give_up and any(awaits_a_listing(job, began) for job in watching):
            await asyncio.sleep(_PAUSE)
        new = [job for job in watching if job.baseline and job.baseline.at not in before]
        while time.monotonic() < give_up and any(map(is_being_counted, new)):
            await asyncio.sleep(_PAUSE)
        told = [f"{job.name}: {about_earlier_files(job)}" for job in new[:_TRIGGERS_LISTED]]
        if len(new) > _TRIGGERS_LISTED:
            told.append(f"{len(new) - _TRIGGERS_LISTED:,} more triggers")
        last = max(place for place, each in enumerate(answers) if each.accepted)
        answers[last] = replace(answers[last], reason="; ".join([answers[last].reason, *told]))
        return answers

    def stop(self, request: StopRequest, caller: ApiCaller) -> Answer:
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

    async def _decide_all(self, decider: Decider, request: EventRequest, caller: ApiCaller) -> list[Answer]:
        scheduler, answers, began = self._scheduler, list[Answer](), time.monotonic()
        failures = scheduler.outage.failures
        try:
            if decider.needs_files:
                await asyncio.to_thread(decider.read_files)
            for event in decider.events:
                if answers and time.monotonic() - began >= _LONGEST_TURN:
                    scheduler.commit()
                    await asyncio.sleep(_PAUSE)
                    began = time.monotonic()
                _check_for_an_outage(scheduler, failures)
                answer = decider.decide(event)
                loaded = decider.reloads.get(event.target) if answer.accepted else None
                differences = []
                if isinstance(loaded, reload_plan.Reload):
                    differences = loaded.details()
                    answer = replace(answer, reached=(*answer.reached, *loaded.differences.reached))
                answers.append(self._record(answer, request, caller, differences))
        except _CutShort:
            raise
        except StoreAway as error:
            scheduler.outage.note(error)
        except Exception:
            log.exception("%s failed; going back to what is stored", request.event)
            undone = {record.id for record in scheduler.buffer.unstored.events}
            await scheduler.start_over()
            answers = [answer for answer in answers if answer.id not in undone]
            for event in decider.events[len(answers) :]:
                refusal = Answer(accepted=False, reason=_FAULT, target=event.target)
                answers.append(self._record(refusal, request, caller))
        scheduler.commit()
        _check_for_an_outage(scheduler, failures)
        await scheduler.rows_stored()
        return answers

    def _record(
        self, answer: Answer, request: EventRequest, caller: ApiCaller, differences: Sequence[str] = ()
    ) -> Answer:
        outcome = "accepted" if answer.accepted else "refused"
        log.debug(
            "event %s %s from %s %s: %s",
            request.event,
            answer.target or "",
            caller.name,
            outcome,
            answer.reason,
        )
        params = shown_values(request.params or {}, self._scheduler.settings.not_secret)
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
            options=request.options | ({"params": params} if params else {}),
            key=request.key,
            digest=request.digest if request.key else None,
            differences=differences,
            forbidden=answer.forbidden,
            reached=answer.reached,
        )
        return replace(answer, id=self._scheduler.buffer.record(record))
