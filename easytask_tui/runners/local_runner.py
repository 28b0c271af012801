"""The `Runner` for this machine."""

from __future__ import annotations

import socket
from collections.abc import Callable
from functools import partial

from easytask_tui.config.host_settings import names_of_machine
from easytask_tui.config.settings import Settings
from easytask_tui.config.workspace import Workspace
from easytask_tui.engine.model.attempts import Accepted, Began, Ended, Ending, Launch, Report, WaitsForDisk
from easytask_tui.runners import processes
from easytask_tui.runners.assignment import assignment_for
from easytask_tui.runners.local import LocalAttempts
from easytask_tui.runners.order import Assignment, Rejection
from easytask_tui.runners.runner import EarlierAttempt, Found, no_runner_for
from easytask_tui.runners.status import End, Status


def report_of(key: str, end: End) -> Ended:
    return Ended(
        key,
        end["at"],
        Ending(end["how"]),
        end["exit_code"],
        end["detail"],
        end["values"],
        end.get("unmasked", {}),
        tuple(end.get("line_keys", ())),
        end.get("cpu_seconds"),
        end.get("peak_memory_bytes"),
    )


def start_in(key: str, known: Status) -> Began | None:
    if "began" in known and "command" in known:
        return Began(key, known["began"], processes.pid_of(known["command"]))
    return None


class LocalRunner:
    def __init__(self, workspace: Workspace, settings: Settings, report: Callable[[Report], None]) -> None:
        self._settings, self._report = settings, report
        self._host = socket.gethostname()
        self._attempts = LocalAttempts(workspace, self._report_change)

    def configure(self, settings: Settings) -> None:
        self._settings = settings

    def open(self) -> None:
        self._attempts.open()

    def close(self) -> None:
        self._attempts.close()

    def serves(self, launch: Launch, stored: EarlierAttempt | None = None) -> bool:
        return launch.queue is None

    def launch(self, launch: Launch) -> None:
        self._attempts.launch(launch.key, partial(self._assignment, launch))

    def adopt(self, launch: Launch, stored: EarlierAttempt) -> Found:
        assignment = partial(self._assignment, launch, may_have_run=stored.may_have_run)
        known = self._attempts.adopt(launch.key, assignment, may_have_run=stored.may_have_run)
        if known is None:
            return Found.RUNNING  # it may be, and the poll will try again
        if not known:
            return Found.LOST if stored.may_have_run else Found.UNSTARTED
        if "end" in known:
            return Found.LOST if known["end"]["how"] == "lost" else Found.ENDED
        return Found.RUNNING

    def stop(self, key: str) -> None:
        self._attempts.stop(key)

    def forget(self, key: str) -> None:
        self._attempts.forget(key)

    def _assignment(self, launch: Launch, *, may_have_run: bool = False) -> Assignment:
        host = launch.task.run_on_host
        # The settings may have changed since it was decided, and format 0001 set no queue without a broker.
        if host and not may_have_run and not self._is_here(host):
            raise Rejection(no_runner_for(host))
        return assignment_for(launch, self._settings)

    def _is_here(self, host: str) -> bool:
        return host.casefold() in names_of_machine(self._host, self._settings.local_hosts)

    def _report_change(self, key: str, before: Status, now: Status) -> None:
        if "supervisor" in now and "supervisor" not in before:
            self._report(Accepted(key, self._host))
        if (began := start_in(key, now)) and not start_in(key, before):
            self._report(began)
        if (waits := now.get("waits_for_disk", False)) != before.get("waits_for_disk", False):
            self._report(WaitsForDisk(key, waits))
        if "end" in now:
            self._report(report_of(key, now["end"]))
