"""Sending events: what is asked first, and how the answers are told."""

import asyncio
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from datetime import date
from typing import TYPE_CHECKING

from easytask_tui.console import questions
from easytask_tui.console.dialogs.dialog import Choice, Dialog
from easytask_tui.console.notices import Notice
from easytask_tui.definitions.workspace import WorkspaceError
from easytask_tui.engine.events import Answer, Verb
from easytask_tui.engine.wording import some
from easytask_tui.service.client import Sender
from easytask_tui.service.presence import Status

if TYPE_CHECKING:
    from easytask_tui.console.app import ConsoleApp


class Operator:
    """The only holder of the Sender. A read-only console has no Operator."""

    def __init__(self, app: "ConsoleApp", sender: Sender) -> None:
        self._app, self._live, self._sender = app, app.live, sender
        self._in_order = asyncio.Lock()

    async def ask(self, verb: Verb, names: Sequence[str], preface: str = "") -> None:
        try:
            days = await asyncio.to_thread(questions.days_of, self._live, names)
        except WorkspaceError as error:
            return self._app.tell(Notice(str(error), good=False))
        aims = questions.aims(self._live, verb, names, days)

        async def confirmed() -> None:
            if _dates(questions.aims(self._live, verb, names, days)) != _dates(aims):
                return await self.ask(verb, names, "This changed while the question was open.")
            return self.send(verb, names)

        if not aims:
            return self._app.tell(Notice(f"{some(names)}: no longer there; nothing was sent", good=False))
        if self._app.is_typing:
            return None  # an offer comes unbidden, and must not catch a `y` meant for something else
        question = questions.question(self._app.look, verb, aims, preface)
        choices = [
            Choice("y", "y", question.deed, confirmed),
            Choice("enter,escape,n", "enter, esc", "cancel"),
        ]
        await self._app.push_screen(Dialog(self._app.look, question.title, question.body, choices))
        return None

    def send(self, verb: Verb, names: Sequence[str] = ()) -> None:
        presence = self._live.presence
        if presence and presence.status is Status.SILENT:
            # It would wait in the socket, and might take effect hours later.
            self._app.tell(Notice("The scheduler is not answering; nothing was sent.", good=False))
            return
        if names:
            self._app.clear_selection()
        self._app.run_worker(self._send(verb, names), group="events")

    async def _send(self, verb: Verb, names: Sequence[str]) -> None:
        async with self._in_order:
            try:
                answers = await _abandonable(lambda: self._sender.send(verb, names))
            except WorkspaceError as error:
                self._app.tell(Notice(str(error), good=False))
                return
            # The screen agrees with an answer by the time that it is shown.
            await asyncio.gather(self._live.read_rows(), self._live.read_presence())
        self._app.tell(*notices_of(answers))
        for offer in dict.fromkeys(answer.offer for answer in answers if answer.offer):
            offered = [each for each in answers if each.offer is offer]
            targets = [each.target for each in offered if each.target]
            await self.ask(offer, targets, f"{offered[0].reason.capitalize()}.")


def notices_of(answers: Sequence[Answer]) -> list[Notice]:
    """One for each different answer, refusals first."""
    targets: dict[tuple[bool, str], list[str]] = {}
    for answer in sorted(answers, key=lambda each: each.accepted):
        targets.setdefault((answer.accepted, answer.reason), []).extend(filter(None, [answer.target]))
    return [
        Notice(reason if accepted else f"refused: {reason}", accepted, ", ".join(names))
        for (accepted, reason), names in targets.items()
    ]


def _dates(aims: Sequence[questions.Aim]) -> list[tuple[str, date | None]]:
    return [(aim.row.name, aim.run_date) for aim in aims]


async def _abandonable(send: Callable[[], list[Answer]]) -> list[Answer]:
    """Python waits for a pool's threads before it exits, and a stuck scheduler must not prevent quitting."""
    future: Future[list[Answer]] = Future()

    def work() -> None:
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(send())
            except Exception as error:
                future.set_exception(error)

    threading.Thread(target=work, daemon=True).start()
    return await asyncio.wrap_future(future)
