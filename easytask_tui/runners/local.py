"""Running attempts on this machine.

The status files are the truth, and everything here follows from reading one: a supervisor's notification,
a stop and the regular poll all lead to `_check`, which is safe to call at any time and any number of times.

It also runs on SSH hosts, so it and all that it imports keep to the standard library of Python 3.9.
"""

from __future__ import annotations

import asyncio
import errno
import logging
import os
import signal
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache

from easytask_tui.config.workspace import Workspace
from easytask_tui.runners import processes, status
from easytask_tui.runners.command import command_in
from easytask_tui.runners.dispatch import Dispatcher
from easytask_tui.runners.files import MARKS, OUTPUT, STATUS, AttemptFiles, fifo_beside, is_a_look
from easytask_tui.runners.host_order import order_for
from easytask_tui.runners.order import Assignment, Rejection
from easytask_tui.runners.status import End, Status, ending
from easytask_tui.runners.values import remove_values_files

log = logging.getLogger(__name__)

POLL_INTERVAL = 1.0
_POLLED_AT_ONCE = 20
_WATCHES_POLLED_EVERY = 60  # polls, while their watcher lives
_PIPE_CAPACITY = 1 << 16
_LASTING_FAULTS = (errno.EACCES, errno.EPERM, errno.EROFS, errno.ENOENT, errno.ENOTDIR)


@dataclass
class _LocalAttempt:
    key: str
    files: AttemptFiles
    assignment: Callable[[], Assignment]  # as it is now; it may raise a `Rejection`
    known: Status = field(default_factory=Status)  # never forgotten, even if the file is deleted
    instead_of_starting: End | None = None
    stop_wanted: bool = False
    first_ordered: float | None = None
    last_ordered: float | None = None
    reported: Status = field(default_factory=Status)
    last_error: str = ""

    def refresh(self) -> bool:
        """Reads the status. Says whether the command lives on with no supervisor."""
        self.known.update(status.read(self.files))
        supervisor = self.known.get("supervisor")
        if "end" in self.known or supervisor is None or processes.is_alive(supervisor):
            return False
        self.known.update(status.read(self.files))  # it may have written more before it went
        if "end" in self.known or self.known["supervisor"] != supervisor:
            return False
        if (command := command_in(self.known)) and processes.is_alive(command):
            return True
        same_boot = processes.is_of_this_boot(supervisor)
        cause = "its supervisor and command are gone" if same_boot else "the machine restarted while it ran"
        self.known["end"] = ending("lost", f"{cause}, and no exit status was left")
        remove_values_files(self.files, self.known)
        return False


def _stop_unadopted(files: AttemptFiles) -> None:
    known = status.recover(files)
    if "end" in known or "supervisor" not in known:
        return
    if processes.is_alive(known["supervisor"]):
        status.ask_to_stop(known)
        return
    if command := command_in(known):
        # With no launch there is no order for a new supervisor, and so nothing to time a grace period.
        everyone = processes.everyone()
        for process in processes.with_descendants([p for p in everyone if p.identity == command], everyone):
            processes.send(process.identity, signal.SIGKILL)
    remove_values_files(files, known)


class LocalAttempts:
    """`report` gets a key, and that attempt's old and new status. No method here calls it before returning."""

    def __init__(self, workspace: Workspace, report: Callable[[str, Status, Status], None]) -> None:
        self._workspace = workspace
        self._root = str(workspace.root)
        # Not through a link, which could be deleted while a command runs.
        self._logs = os.path.join(os.path.realpath(workspace.state_dir), workspace.logs.name)
        self._report = report
        self._attempts: dict[str, _LocalAttempt] = {}
        self._undelivered: deque[tuple[str, Status, Status]] = deque()
        self._poller: asyncio.Task[None] | None = None
        self._fifo: int | None = None

    def open(self) -> None:
        self._loop = asyncio.get_running_loop()
        self._dispatcher = Dispatcher(self._loop, lambda key: key not in self._attempts)
        self._workspace.state_dir.mkdir(mode=0o700, exist_ok=True)
        path = fifo_beside(self._logs)
        with suppress(FileNotFoundError):  # a copy of the folder may have made a plain file of it
            os.unlink(path)
        os.mkfifo(path, 0o600)
        self._fifo = os.open(path, os.O_RDWR | os.O_NONBLOCK)  # as a writer too, so it never ends
        self._loop.add_reader(self._fifo, self._read_notifications, self._fifo)
        self._dispatcher.connect()

    def close(self) -> None:
        if self._fifo is None:
            return
        self._loop.remove_reader(self._fifo)
        os.close(self._fifo)
        self._fifo = None
        self._dispatcher.close()
        self._attempts.clear()
        self._undelivered.clear()
        if self._poller is not None:
            self._poller.cancel()
            self._poller = None

    def launch(self, key: str, assignment: Callable[[], Assignment]) -> None:
        # A new attempt has no status to read. If it has one after all, the claim fails and the poll reads it.
        is_new = key not in self._attempts
        self._check(self._track(key, assignment), read=not is_new)

    def adopt(self, key: str, assignment: Callable[[], Assignment], *, may_have_run: bool) -> Status | None:
        """Gives its status, or None if that cannot be read just now."""
        attempt = self._track(key, assignment)
        if may_have_run:
            detail = "it left no status, as after a reboot, so whether it ran is not known"
            attempt.instead_of_starting = ending("lost", detail)
        self._loop.call_soon(self._check, attempt)  # after any stop that is already on its way
        try:
            attempt.known.update(status.recover(attempt.files))
            attempt.refresh()
        except OSError:
            return None
        return attempt.known

    def stop(self, key: str) -> None:
        if attempt := self._attempts.get(key):
            attempt.stop_wanted = True
            attempt.instead_of_starting = attempt.instead_of_starting or ending("stopped")
            self._check(attempt)
            return
        try:
            _stop_unadopted(AttemptFiles(self._logs, key))
        except OSError as error:
            log.error("cannot stop the attempt %s: %s", key, error)

    def forget(self, key: str) -> None:
        if key in self._attempts:
            self.stop(key)

    def _track(self, key: str, assignment: Callable[[], Assignment]) -> _LocalAttempt:
        if self._poller is None or self._poller.done():
            self._poller = self._loop.create_task(self._poll())
        files = AttemptFiles(self._logs, key)
        return self._attempts.setdefault(key, _LocalAttempt(key, files, assignment))

    def _read_notifications(self, fifo: int) -> None:
        with suppress(BlockingIOError):
            for key in dict.fromkeys(os.read(fifo, _PIPE_CAPACITY).decode(errors="replace").splitlines()):
                if attempt := self._attempts.get(key):
                    self._check(attempt)

    async def _poll(self) -> None:
        """Finds what notifications cannot: a missed notification, a dead supervisor, a lost order."""
        turn = 0
        while self._attempts:
            await asyncio.sleep(POLL_INTERVAL)
            turn = (turn + 1) % _WATCHES_POLLED_EVERY
            for count, attempt in enumerate(self._to_poll(turn), 1):
                self._check(attempt)
                if count % _POLLED_AT_ONCE == 0:
                    await asyncio.sleep(0)

    def _to_poll(self, turn: int) -> list[_LocalAttempt]:
        is_alive = cache(processes.is_alive)
        return [
            each
            for place, each in enumerate(self._attempts.values())
            if "watch" not in each.known
            or each.stop_wanted
            or place % _WATCHES_POLLED_EVERY == turn
            or not is_alive(each.known["supervisor"])
        ]

    def _check(self, attempt: _LocalAttempt, *, read: bool = True) -> None:
        key = attempt.key
        if self._attempts.get(key) is not attempt:
            return
        try:
            if read and attempt.refresh():
                self._order(attempt, takeover=True)
            elif not attempt.known:
                self._start_or_end(attempt)
            if attempt.stop_wanted and "supervisor" in attempt.known and "end" not in attempt.known:
                status.ask_to_stop(attempt.known)
        except (OSError, Rejection) as error:
            if str(error) != attempt.last_error:
                attempt.last_error = str(error)
                log.error("cannot check on the attempt %s, and will keep trying: %s", key, error)
        self._report_progress(attempt)

    def _start_or_end(self, attempt: _LocalAttempt) -> None:
        if attempt.instead_of_starting is None:
            try:
                self._check_can_start(attempt)
                self._order(attempt)
                return
            except Rejection as rejection:
                end = ending("rejected", str(rejection))
        else:
            end = attempt.instead_of_starting
        try:
            # An order may be on its way even now. Only the claim makes sure that it starts nothing.
            if not status.claim(attempt.files, {"end": end}, wait=False):
                return  # the supervisor that won will notify
        except OSError as error:
            if error.errno not in _LASTING_FAULTS:  # otherwise no supervisor can claim it either
                attempt.first_ordered = None  # time spent on a full disk does not count towards its expiry
                raise
        attempt.known["end"] = end

    def _check_can_start(self, attempt: _LocalAttempt) -> None:
        if attempt.first_ordered is None:
            return
        try:
            os.close(attempt.files.open(STATUS))
        except OSError as error:
            if error.errno not in _LASTING_FAULTS:
                raise
            raise Rejection(f"cannot keep its status in {error.filename}: {error.strerror}") from None
        if time.monotonic() - attempt.first_ordered > (limit := attempt.assignment()["accept_within"]):
            raise Rejection(f"no supervisor took it up within {limit:g} seconds")

    def _order(self, attempt: _LocalAttempt, *, takeover: bool = False) -> None:
        now = time.monotonic()
        if attempt.last_ordered and (self._dispatcher.is_busy or now - attempt.last_ordered < POLL_INTERVAL):
            return
        attempt.first_ordered, attempt.last_ordered = attempt.first_ordered or now, now
        self._dispatcher.send(
            order_for(attempt.assignment(), attempt.key, self._root, self._logs, takeover=takeover)
        )

    def _report_progress(self, attempt: _LocalAttempt) -> None:
        if attempt.known != attempt.reported:
            before, attempt.reported = attempt.reported, attempt.known.copy()
            if not self._undelivered:
                self._loop.call_soon(self._deliver)
            self._undelivered.append((attempt.key, before, attempt.reported))
        if "end" in attempt.known:
            del self._attempts[attempt.key]
            if is_a_look(attempt.key):
                for suffix in (STATUS, MARKS, *OUTPUT):
                    with suppress(OSError):
                        os.unlink(attempt.files.path(suffix))

    def _deliver(self) -> None:
        while self._undelivered:
            self._report(*self._undelivered.popleft())
