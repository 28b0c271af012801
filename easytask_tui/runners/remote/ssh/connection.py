"""The scheduler's connection to one SSH host, through the system's OpenSSH client."""

from __future__ import annotations

import asyncio
import logging
import os
import re
import signal
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from subprocess import PIPE, Popen

from easytask_tui.config.validation.wording import printable
from easytask_tui.runners.remote.messages import LINE_MARK, PROTOCOL, Reply, WorkerStatus, decoded, encoded
from easytask_tui.runners.remote.ssh import bundle
from easytask_tui.runners.remote.ssh.logins import Logins
from easytask_tui.runners.remote.ssh.route import Destination, NoRoute, SshRoute, route_to
from easytask_tui.runners.remote.transport import Offer

log = logging.getLogger(__name__)

_LONGEST_LOGIN, _LONGEST_SILENCE, _LAST_ERRORS_WITHIN = 30.0, 10.0, 1.0
# Between tries. Servers block clients that fail often, so a host that nothing waits for is tried seldom.
_FIRST_PAUSE, _LONGEST_PAUSE_IF_WANTED, _LONGEST_PAUSE = 0.25, 4.0, 60.0
_LONGEST_LINE = 64 << 20
_LINES_KEPT, _SHOWN_OF_EACH = 4, 200
_SSH_FAILED, _NOT_FOUND = 255, 127
# ssh ends with one code for every failure, so only its words tell a refused login from a host that is down.
_LOGIN_REFUSED = re.compile(rb"Permission denied \(|Too many authentication failures|Authentication failed")


class SshConnection:
    """A `Transport`. `is_wanted` says whether any attempt depends on it."""

    def __init__(
        self,
        name: str,
        destination: Destination,
        logins: Logins,
        workspace: str,
        answer: Callable[[WorkerStatus], Reply | None],
        is_wanted: Callable[[], bool],
    ) -> None:
        self.destination, self._logins = destination, logins
        self.waits_its_turn = self._was_refused = False
        self.is_connected = False
        self.error: str | None = None
        self._name, self._workspace, self._answer, self._is_wanted = name, workspace, answer, is_wanted
        self._input: asyncio.WriteTransport | None = None
        self._errors: deque[str] = deque(maxlen=_LINES_KEPT)
        self._other_output: deque[str] = deque(maxlen=_LINES_KEPT)
        self._pause = _FIRST_PAUSE
        self._task = asyncio.create_task(self._stay_connected())

    def offer(self, queue: str, offer: Offer) -> None:
        self._write(encoded({"protocol": PROTOCOL, "offer": offer}))

    def close(self) -> None:
        self.is_connected = False
        self._task.cancel()

    def _write(self, line: bytes) -> None:
        if self._input and not self._input.is_closing():
            self._input.write(line + b"\n")

    async def _stay_connected(self) -> None:
        while True:
            try:
                error = await self._connect()
            except Exception:
                log.exception("the connection to %s has failed", self._name)
                error = "it sent what could not be dealt with; see the scheduler's log"
            if error != self.error:
                log.warning("the host %s cannot be reached: %s", self._name, error)
            self.error, waited = error, 0.0
            while waited < min(self._pause, self._longest_pause()):
                await asyncio.sleep(_FIRST_PAUSE)
                waited += _FIRST_PAUSE
            self._pause = min(2 * self._pause, _LONGEST_PAUSE)

    def _longest_pause(self) -> float:
        return _LONGEST_PAUSE_IF_WANTED if self._is_wanted() else _LONGEST_PAUSE

    async def _connect(self) -> str:
        """Lasts as long as the connection, and says why it ended."""
        patience = 1.2 * _LONGEST_SILENCE  # the agent's, so that this side gives up first
        first_line = await asyncio.to_thread(bundle.first_line, self._workspace, self._name, patience)
        try:
            route = await asyncio.to_thread(route_to, self.destination)
        except NoRoute as fault:
            return str(fault)
        self.waits_its_turn = True
        end_turn = await self._logins.take_turn(route)
        self.waits_its_turn = False
        try:
            return self._logins.refusal_of(route) or await self._run_ssh(route, first_line, end_turn)
        finally:
            end_turn()

    async def _run_ssh(self, route: SshRoute, first_line: bytes, end_turn: Callable[[], None]) -> str:
        def note_login() -> None:
            self._logins.note_accepted(route)
            end_turn()

        self._errors.clear()
        self._other_output.clear()
        self._was_refused = False
        with ExitStack() as undo:
            try:
                ssh = undo.enter_context(_running(route.command))
            except OSError as error:
                return f"cannot start ssh: {error.strerror}; install the OpenSSH client"
            output, errors = await _reader(ssh.stdout, undo), await _reader(ssh.stderr, undo)
            reading_errors = asyncio.create_task(self._read_errors(errors))
            undo.callback(reading_errors.cancel)
            self._input, _ = await asyncio.get_running_loop().connect_write_pipe(asyncio.Protocol, ssh.stdin)
            undo.callback(self._disconnect)
            self._input.write(first_line)
            try:
                await self._answer_statuses(output, note_login)
            except TimeoutError:
                return self._why_silent()
            # A process that a login script left behind may hold the output open.
            with suppress(TimeoutError):
                async with asyncio.timeout(_LAST_ERRORS_WITHIN):
                    await reading_errors
                    while ssh.poll() is None:
                        await asyncio.sleep(0.01)
            return self._why_ended(route, ssh.poll())

    def _disconnect(self) -> None:
        if self._input and (self._input.get_write_buffer_size() or not self._input.is_closing()):
            self._input.abort()
        self.is_connected, self._input = False, None

    async def _answer_statuses(self, output: asyncio.StreamReader, note_login: Callable[[], None]) -> None:
        async with asyncio.timeout(_LONGEST_LOGIN) as timeout:
            while line := await output.readline():
                if not line.startswith(LINE_MARK):
                    self._other_output.extend(_shown(line))
                elif status := decoded(line.removeprefix(LINE_MARK)):
                    if not self.is_connected:
                        log.info("connected to the host %s", self._name)
                        note_login()
                        self.is_connected, self.error, self._pause = True, None, _FIRST_PAUSE
                        self._errors.clear()
                        self._other_output.clear()
                    # So that no host can claim another's name or tasks.
                    status |= {"worker": f"{self._name}/{status['worker']}", "queues": [self._name]}
                    reply = self._answer(status)
                    self._write(encoded(reply) if reply else b"")  # the agent ends if it receives nothing
                    timeout.reschedule(asyncio.get_running_loop().time() + _LONGEST_SILENCE)

    async def _read_errors(self, errors: asyncio.StreamReader) -> None:
        with suppress(ValueError):  # a line without end
            while line := await errors.readline():
                self._errors.extend(_shown(line))
                self._was_refused |= bool(_LOGIN_REFUSED.search(line))
                if self.is_connected and self._errors:
                    log.warning("on the host %s: %s", self._name, self._errors[-1])

    def _why_silent(self) -> str:
        if self.is_connected:
            return f"it has been silent for {_LONGEST_SILENCE:g} seconds"
        late = f"python3 did not start within {_LONGEST_LOGIN:g} seconds; does a login script wait for input?"
        return " ".join([late, *(self._errors or self._other_output)])

    def _why_ended(self, route: SshRoute, code: int | None) -> str:
        said = list(self._errors or self._other_output)
        if self.is_connected:
            return f"the connection was lost: {said[-1]}" if said else "the connection was lost"
        if code == _NOT_FOUND:
            return (
                f"it needs python3, 3.9 or later, on the PATH of a command run by ssh: {' '.join(said[-1:])}"
            )
        if code == _SSH_FAILED:
            # The last lines may say only that the jump host closed the connection.
            error = " ".join(said if route.has_jump else said[-2:]) or "ssh failed, and gave no reason"
            return self._logins.note_refused(route, error) if self._was_refused else error
        return said[-1] if said else f"the login ended with status {code} before python3 started"


def _shown(line: bytes) -> list[str]:
    text = line[:_SHOWN_OF_EACH].decode(errors="replace").strip()
    return [printable(text)] if text else []


@contextmanager
def _running(command: list[str]) -> Iterator[Popen[bytes]]:
    """Not one of asyncio's, which cannot be ended at once when its loop is closing."""
    # With no terminal and no helper program, not even the ssh for a jump host can prompt.
    environment = {**os.environ, "SSH_ASKPASS_REQUIRE": "never"}
    with Popen(
        command, 0, stdin=PIPE, stdout=PIPE, stderr=PIPE, env=environment, start_new_session=True
    ) as ssh:
        try:
            yield ssh
        finally:
            if ssh.poll() is None:
                os.killpg(ssh.pid, signal.SIGKILL)  # with the ssh for any jump host


async def _reader(pipe: object, undo: ExitStack) -> asyncio.StreamReader:
    reader = asyncio.StreamReader(_LONGEST_LINE)
    transport, _ = await asyncio.get_running_loop().connect_read_pipe(
        lambda: asyncio.StreamReaderProtocol(reader), pipe
    )
    undo.callback(transport.close)
    return reader
