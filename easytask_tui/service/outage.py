"""A time in which the database server is away, and what is said of it."""

import time

from easytask_tui.engine.explain.phrases import span
from easytask_tui.engine.model.problems import Key
from easytask_tui.service.alerts.outbox import Outbox

ALERT_AFTER = 3.0  # so that a quick restart of the database wakes no one


class Outage:
    def __init__(self) -> None:
        self.is_over = False  # it answers again, and the scheduler is reading what it holds
        self.conditions: dict[
            Key, str | None
        ] = {}  # of hosts and notifiers, for the engine to be told afterwards
        self._since, self._was_told = time.monotonic(), False

    def tell_if_long(self, outbox: Outbox, error: str) -> None:
        if not self._was_told and time.monotonic() - self._since >= ALERT_AFTER:
            self._was_told = True
            told = f"the scheduler {error}. Nothing starts until the database is back. Jobs that are running go on."
            outbox.post_to_everyone("STORE", "easytask cannot reach its database", told)

    def end(self, outbox: Outbox) -> str:
        told = f"the database is back, after {span(round(time.monotonic() - self._since))}"
        if self._was_told:
            outbox.post_to_everyone("RESOLVED", "easytask has its database again", f"{told}.")
        return told
