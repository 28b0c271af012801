"""Sending events in the order that they were asked for, and showing the answers."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Protocol

from easytask_tui.config.workspace import WorkspaceError
from easytask_tui.console.base_app import BaseApp
from easytask_tui.console.notices import Notice
from easytask_tui.console.operating.draft import EventDraft, drafts_of
from easytask_tui.console.operating.subject import Subject
from easytask_tui.console.operating.targets import ResolvedTarget, requests_for
from easytask_tui.definitions.names import labelled
from easytask_tui.engine.model.events import Answer
from easytask_tui.service.client import Sender
from easytask_tui.service.presence import SchedulerStatus
from easytask_tui.service.threads import abandonable


class SendingApp(BaseApp, Protocol):
    @property
    def is_typing(self) -> bool: ...

    def subject(self) -> Subject: ...

    def after_sending(self) -> None: ...

    async def show_file_errors(self) -> None: ...


class EventOutbox:
    """The only holder of the Sender."""

    def __init__(
        self, app: SendingApp, sender: Sender, ask: Callable[[EventDraft, str], Awaitable[None]]
    ) -> None:
        """`ask` is given what an answer offers to do next, and why."""
        self._app, self._live, self._sender, self._ask = app, app.live, sender, ask
        self._in_order = asyncio.Lock()

    def send(self, draft: EventDraft, targets: Sequence[ResolvedTarget] = ()) -> None:
        presence = self._live.presence
        if presence and presence.status is SchedulerStatus.SILENT:
            # It would wait in the socket, and might take effect hours later.
            self._app.refuse("The scheduler is not answering; nothing was sent.")
            return
        if presence and presence.status is SchedulerStatus.UNREACHABLE:
            self._app.refuse("The connection is lost; nothing was sent.")
            return
        if draft.names:
            self._app.after_sending()
        self._app.run_worker(self._send(draft, targets), group="events")

    async def _send(self, draft: EventDraft, targets: Sequence[ResolvedTarget]) -> None:
        answers: list[Answer] = []
        failure: list[Notice] = []
        async with self._in_order:
            try:
                for names, options in requests_for(draft, targets):
                    answers += await abandonable(partial(self._sender.send, draft.verb, names, **options))
            except WorkspaceError as error:
                if not answers:
                    self._app.refuse(str(error))
                    return
                failure = [Notice(f"The rest was not sent: {error}", good=False)]
            # Read first, so that the rows already agree with the answer when it is shown.
            await asyncio.gather(self._live.read_rows(), self._live.read_presence())
            if draft.loads_files:
                with suppress(WorkspaceError):
                    await self._live.read_files()
        self._app.tell(*failure, *notices_of(answers))
        for offer in drafts_of(each.offer for each in answers if each.offer):
            reason = next(each.reason for each in answers if each.offer and each.offer.verb is offer.verb)
            await self._ask(offer, f"{reason[:1].upper()}{reason[1:]}.")


def notices_of(answers: Sequence[Answer]) -> list[Notice]:
    """One for each different answer, refusals first."""
    targets: dict[tuple[bool, str], list[str]] = {}
    for answer in sorted(answers, key=lambda each: each.accepted):
        targets.setdefault((answer.accepted, answer.reason), []).extend(filter(None, [answer.target]))
    return [
        Notice(reason if accepted else f"refused: {reason}", accepted, ", ".join(map(labelled, names)))
        for (accepted, reason), names in targets.items()
    ]
