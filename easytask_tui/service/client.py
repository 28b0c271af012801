"""Sends events to the scheduler. A console that is given no Sender cannot change anything."""

import os
import time
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from easytask_tui.config.workspace import WorkspaceError
from easytask_tui.engine.model.events import Answer, Remedy, Verb
from easytask_tui.service.presence import SchedulerStatus, probe, settled
from easytask_tui.service.server import Place, request
from easytask_tui.service.transport import NoAnswer, NoScheduler

_STOP_PATIENCE = 30
_POLL = 0.02


class Sender:
    def __init__(self, place: Place, origin: str) -> None:
        self._place, self._origin = place, origin

    def send(self, verb: Verb, targets: Sequence[str] = (), **options: Any) -> list[Answer]:
        """One answer for each target. The options are those of `POST /events`, as JSON values."""
        body = {"event": verb, "targets": list(targets), "key": os.urandom(12).hex()}
        body |= {name: value for name, value in options.items() if value is not None}
        try:
            reply = self._post("/events", body)
        except (NoScheduler, NoAnswer) as trouble:
            # It may be starting or handing over. The key makes a second try harmless.
            if not settled(self._place).is_alive:
                if isinstance(trouble, NoAnswer):
                    raise NoAnswer(
                        f"{trouble}; `easytask events list` shows whether it took effect"
                    ) from None
                raise
            reply = self._post("/events", body)
        if "answers" not in reply:
            raise WorkspaceError(reply["reason"])
        return [_answer(each) for each in reply["answers"]]

    def stop_scheduler(self, *, handing_over: bool = False) -> None:
        """Returns once it has let go of the workspace. Its jobs go on running."""
        stopping = settled(self._place)
        reply = self._post("/stop", {"handing_over": handing_over})
        if not reply["accepted"]:
            raise WorkspaceError(reply["reason"])
        deadline = time.monotonic() + _STOP_PATIENCE
        while (now := probe(self._place)).status is SchedulerStatus.SILENT or (
            now.is_alive and now.since == stopping.since
        ):
            if time.monotonic() > deadline:
                raise NoAnswer(f"the scheduler (process {stopping.pid}) agreed to stop, and has not")
            time.sleep(_POLL)

    def _post(self, path: str, body: dict[str, Any]) -> dict[str, Any]:
        return request(self._place, path, body, origin=self._origin)


def _answer(reply: dict[str, Any]) -> Answer:
    offer = reply["offer"]
    return replace(Answer(**reply), offer=offer and Remedy(**offer | {"verb": Verb(offer["verb"])}))
