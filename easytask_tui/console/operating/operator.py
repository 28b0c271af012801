"""What each action that sends an event does. A read-only console has no Operator."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from textual.worker import Worker, WorkerError

from easytask_tui.config.workspace import WorkspaceError
from easytask_tui.console.notices import Notice
from easytask_tui.console.operating.draft import EventDraft, drafts_of
from easytask_tui.console.operating.question import Question
from easytask_tui.console.operating.sending import EventOutbox, SendingApp
from easytask_tui.console.operating.subject import Subject
from easytask_tui.console.operating.targets import ResolvedTarget, resolve
from easytask_tui.console.shown import Success
from easytask_tui.definitions.names import labelled
from easytask_tui.definitions.states import State
from easytask_tui.engine.explain.phrases import some
from easytask_tui.engine.model.events import OPTIONS, Remedy, Verb
from easytask_tui.engine.model.holds import host_of
from easytask_tui.engine.model.rows import Sign
from easytask_tui.service.client import Sender
from easytask_tui.service.threads import abandonable
from easytask_tui.store.problems import ProblemRecord

_KEYS_CAN_WAIT = 2.0  # seconds
_DONE = {State.SUCCESS, State.SKIPPED, *Success}


class Operator:
    def __init__(self, app: SendingApp, sender: Sender) -> None:
        self._app, self._live = app, app.live
        self._outbox = EventOutbox(app, sender, self._ask)

    async def do_force_run(self, subject: Subject) -> None:
        await self._ask_about(subject, Verb.FORCE_RUN_TASK)

    async def do_force_alone(self, subject: Subject) -> None:
        if others := [row.name for row in subject.rows if not row.is_member]:
            self._app.refuse(f"{some(others)}: only a member of a group can run alone")
        else:
            await self._ask_about(subject, Verb.FORCE_RUN_TASK, alone=True)

    async def do_rerun(self, subject: Subject) -> None:
        await self._ask_about(subject, Verb.RERUN_TASK)

    async def do_terminate(self, subject: Subject) -> None:
        await self._ask_about(subject, Verb.TERMINATE_TASK)

    async def do_mark(self, subject: Subject) -> None:
        await self._ask_about(subject, Verb.MODIFY_TASK_STATUS, status=State.SUCCESS.name)

    async def do_bypass(self, subject: Subject) -> None:
        """It starts on the likeliest choice: a run where the step has yet to succeed, else the next."""
        draft = subject.draft(Verb.BYPASS_TASK)
        if not self._has_rows(subject) or (found := await self._resolve(draft)) is None:
            return
        if subject.is_current and all(Sign.WILL_BYPASS in row.signs for row in subject.rows):
            draft = draft.bypassing("undo")
        elif subject.is_current and all(not each.run or each.state in _DONE for each in found):
            draft = draft.bypassing("next")
        await self._ask(draft)

    async def do_approve(self, subject: Subject) -> None:
        await self._ask_about(subject, Verb.APPROVE_TASK)

    async def do_reject(self, subject: Subject) -> None:
        await self._ask_about(subject, Verb.REJECT_TASK)

    async def do_acknowledge(self, subject: Subject) -> None:
        if problems := self._problems_of(subject):
            await self._ask(EventDraft(Verb.ACKNOWLEDGE, problems=problems))
        else:
            self._app.refuse("No problem is open here.", lambda: not self._problems_of(self._app.subject()))

    def _problems_of(self, subject: Subject) -> list[ProblemRecord]:
        """A group stands for its members too."""
        if subject.problem:
            return [subject.problem]
        names = {row.name for row in subject.rows}
        return [
            each
            for each in self._live.outline.problems
            if each.job and not names.isdisjoint((each.name, each.job))
        ]

    async def do_acknowledge_all(self, _: Subject) -> None:
        """By their ids, so that one which opens while the question is read stays open."""
        outline = self._live.outline
        if outline.problems:
            await self._ask(EventDraft(Verb.ACKNOWLEDGE, problems=outline.problems.records))
        else:
            self._app.refuse("There are no open problems.", lambda: not outline.problems)

    async def do_accept_clock(self, _: Subject) -> None:
        await self._ask(EventDraft(Verb.ACCEPT_CLOCK))

    async def do_note(self, subject: Subject) -> None:
        await self._ask_about(subject, Verb.NOTE)

    async def do_backfill(self, subject: Subject) -> None:
        """A member has no triggers of its own, so it stands for its group."""
        if self._has_rows(subject):
            await self._ask(EventDraft(Verb.BACKFILL, list(dict.fromkeys(row.job for row in subject.rows))))

    async def take(self, remedy: Remedy) -> None:
        await self._ask(drafts_of([remedy])[0])

    async def do_freeze(self, subject: Subject) -> None:
        """For the day. If the subject is another run than the grid shows, for that run only."""
        verb = Verb.UNFREEZE_TASK if "freeze" in subject.undoing() else Verb.FREEZE_TASK
        if self._app.is_on_grid and subject.is_current and len(subject.rows) == 1:
            self._outbox.send(EventDraft(verb, [row.name for row in subject.rows]))
        elif subject.is_current or subject.run_date:
            await self._ask_about(subject._replace(run_id=None), verb)
        elif self._has_rows(subject) and (found := await self._resolve(subject.draft(verb))):
            is_frozen = all(each.state is State.FREEZE for each in found)
            await self._ask_about(subject, Verb.UNFREEZE_TASK if is_frozen else Verb.FREEZE_TASK)

    async def do_disable(self, subject: Subject) -> None:
        await self._ask_about(
            subject, Verb.ENABLE_TASK if "disable" in subject.undoing() else Verb.DISABLE_TASK
        )

    async def do_hold(self, subject: Subject) -> None:
        await self._ask_about(subject, Verb.RELEASE if "hold" in subject.undoing() else Verb.HOLD)

    async def do_hold_host(self, _: Subject) -> None:
        await self._ask(EventDraft(Verb.HOLD))

    async def do_release_host(self, _: Subject) -> None:
        scopes = self._live.presence.holds if self._live.presence else {}
        hosts = list(filter(None, map(host_of, scopes)))
        await self._ask(EventDraft(Verb.RELEASE).given(host=hosts[0] if len(hosts) == 1 else None))

    async def do_hold_all(self, _: Subject) -> None:
        await self._ask(EventDraft(Verb.HOLD).given(all=True))

    async def do_release_all(self, _: Subject) -> None:
        await self._ask(EventDraft(Verb.RELEASE).given(all=True))

    async def do_adhoc(self, _: Subject) -> None:
        clock = self._live.clock
        await self._ask(EventDraft(Verb.ADHOC_TASK).given(name=f"adhoc-{clock.local(clock.now()):%H%M%S}"))

    async def do_debug(self, _: Subject) -> None:
        is_on = self._live.presence and self._live.presence.debug
        self._outbox.send(EventDraft(Verb.DISABLE_DEBUG if is_on else Verb.ENABLE_DEBUG))

    async def do_refresh(self, _: Subject) -> None:
        await self._compare_first(EventDraft(Verb.REFRESH_GRAPH))

    async def do_refresh_one(self, subject: Subject) -> None:
        groups = all(row.kind == "group" for row in subject.rows)
        verb = Verb.REFRESH_TASK_GROUP_DEFINITION if groups else Verb.REFRESH_TASK_DEFINITION
        if self._has_rows(subject):
            await self._compare_first(subject.draft(verb))

    async def do_refresh_calendars(self, _: Subject) -> None:
        await self._ask(EventDraft(Verb.REFRESH_CALENDAR))

    async def offer_refresh(self, preface: str) -> None:
        await self._compare(EventDraft(Verb.REFRESH_GRAPH), preface)

    def refresh_now(self, name: str, kind: str) -> None:
        """With no question: for a change that the operator has just made, and seen."""
        verb = Verb.REFRESH_TASK_GROUP_DEFINITION if kind == "group" else Verb.REFRESH_TASK_DEFINITION
        self._outbox.send(EventDraft(verb, [name]))

    async def _compare_first(self, draft: EventDraft) -> None:
        """Keys that were typed ahead wait for the question, but not for a scheduler that is slow to read."""
        comparing = self._app.run_worker(self._compare(draft), group="comparing", exclusive=True)
        done, _ = await asyncio.wait([asyncio.create_task(_ended(comparing))], timeout=_KEYS_CAN_WAIT)
        if not done:
            self._app.tell(
                Notice(
                    "Waiting for the scheduler to read the files…", holds=lambda: not comparing.is_finished
                )
            )

    async def _compare(self, draft: EventDraft, preface: str = "") -> None:
        try:
            files = await self._live.read_files()
        except WorkspaceError as error:
            return self._app.refuse(str(error))
        if files.problems and not draft.names:
            return await self._app.show_file_errors()
        preface = "The files have errors, so no differences can be shown." if files.problems else preface
        return await self._ask(draft.given(fingerprint=files.fingerprint), preface)

    async def _ask_about(self, subject: Subject, verb: Verb, **options: Any) -> None:
        if self._has_rows(subject):
            await self._ask(subject.draft(verb).given(**options))

    def _has_rows(self, subject: Subject) -> bool:
        if not subject.rows:
            self._app.refuse(
                "There is no task or group under the cursor.", lambda: not self._app.subject().rows
            )
        return bool(subject.rows)

    async def _ask(self, draft: EventDraft, preface: str = "") -> None:
        found = await self._resolve(draft)
        if found and "params" in OPTIONS[draft.verb]:
            from easytask_tui.console.operating.parameters import fields_for  # the first rows need none of it

            draft = replace(draft, parameters=await abandonable(partial(fields_for, self._live.reads, found)))
        # An offer can appear at any time, and must not catch a `y` meant for something else.
        if found is not None and not self._app.is_typing:
            await self._app.push_screen(
                Question(self._live, self._app.look, draft, found, preface, self._confirmed)
            )

    async def _confirmed(self, draft: EventDraft, shown: Sequence[ResolvedTarget]) -> None:
        found = await self._resolve(draft)
        if found is None:
            return
        if [(each.row.name, each.words) for each in found] == [(each.row.name, each.words) for each in shown]:
            self._outbox.send(draft, shown)
        else:
            await self._ask(draft, "This changed while the question was open.")

    async def _resolve(self, draft: EventDraft) -> list[ResolvedTarget] | None:
        """Returns None, and shows the reason, if there is nothing to ask about."""
        try:
            found = await resolve(self._live, draft)
        except WorkspaceError as error:
            self._app.refuse(str(error))
            return None
        if draft.names and not found:
            self._app.refuse(f"{some([*map(labelled, draft.names)])}: no longer there; nothing was sent")
            return None
        return found


async def _ended(worker: Worker[None]) -> None:
    with suppress(WorkerError):
        await worker.wait()
