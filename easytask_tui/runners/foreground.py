"""One attempt with no scheduler, for `easytask try`.

A real supervisor runs it, so the environment, the masking and the time limit are those of a scheduled attempt. Its
files are in a temporary folder.
"""

import asyncio
import os
import shlex
import signal
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple, TypeAlias

from easytask_tui.config.sensitive import MASKED, shown_values
from easytask_tui.config.workspace import Workspace
from easytask_tui.runners.files import AttemptFiles, Stream
from easytask_tui.runners.local import LocalAttempts
from easytask_tui.runners.order import VALUE_PREFIX, Assignment, Rejection
from easytask_tui.runners.status import End, Status

KEY = "try/1"
_POLL = 0.02
_READ_AT_ONCE = 1 << 20
_STOPPED_BY = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT)

# Builtins alone, since a profile may change PATH. Two NULs set it apart from what a profile prints.
_REPORT = (
    "builtin printf '\\0\\0%s\\0%s\\0' {command} \"$PWD\"; IFS=$'\\n'; for _easytask_name in $(builtin compgen -e); "
    'do builtin printf \'%s=%s\\0\' "$_easytask_name" "${{!_easytask_name-}}"; done'
)
_NOT_SHOWN = ("_", "SHLVL", "PWD", "OLDPWD", "EASYTASK_OUTPUT", "EASYTASK_VALUES")

Show: TypeAlias = Callable[[Stream, bytes], object]


class Setting(NamedTuple):
    """What a command would start with, masked."""

    command: str
    folder: str
    variables: dict[str, str]


@dataclass(frozen=True)
class _WithTemporaryState(Workspace):
    temporary: Path

    @cached_property
    def state_dir(self) -> Path:
        return self.temporary


def run(workspace: Workspace, assignment: Assignment, show: Show) -> End:
    """`show` gets the output as it comes. A signal that would end this process stops the command first."""
    with TemporaryDirectory(prefix="easytask-try-", ignore_cleanup_errors=True) as folder:
        return asyncio.run(_run(_WithTemporaryState(workspace.root, Path(folder)), assignment, show))


def setting_of(workspace: Workspace, assignment: Assignment, command: str, show: Show) -> Setting:
    """Only a shell can tell what a profile sets, so one is started with a report in place of the command."""
    printed = bytearray()
    report = assignment.copy()
    report["script"] = _REPORT.format(command=shlex.quote(command))
    report["stdout"] = report["stderr"] = None
    end = run(
        workspace,
        report,
        lambda stream, data: printed.extend(data) if stream is Stream.STDOUT else show(stream, data),
    )
    if (end["how"], end["exit_code"]) != ("exited", 0):
        raise Rejection(end["detail"] or f"its shell {end['how']} before it could report")
    command, folder, *lines = os.fsdecode(bytes(printed)).rpartition("\0\0")[2].split("\0")[:-1]
    # A secret is masked here even if it is too short to mask in output.
    variables = {
        name: MASKED if name in assignment["secrets"] else value
        for name, _, value in (line.partition("=") for line in sorted(lines))
        if name not in _NOT_SHOWN and not name.startswith(VALUE_PREFIX)
    }
    return Setting(command, folder, shown_values(variables, assignment["not_secret"]))


async def _run(workspace: Workspace, assignment: Assignment, show: Show) -> End:
    loop = asyncio.get_running_loop()
    ended: asyncio.Future[End] = loop.create_future()

    def note(key: str, before: Status, now: Status) -> None:
        if "end" in now:
            ended.set_result(now["end"])

    attempts, output = LocalAttempts(workspace, note), _Output(AttemptFiles(workspace.logs, KEY), show)
    attempts.open()
    for number in _STOPPED_BY:
        loop.add_signal_handler(number, attempts.stop, KEY)
    attempts.launch(KEY, lambda: assignment)
    try:
        while True:
            was_over = ended.done()
            has_more = output.show_next()
            if was_over and not has_more:
                return ended.result()
            await asyncio.wait([ended], timeout=0 if has_more else _POLL)
    finally:
        if not ended.done():  # its output can no longer be shown, as after `| head`
            attempts.stop(KEY)
            await ended
        attempts.close()


class _Output:
    def __init__(self, files: AttemptFiles, show: Show) -> None:
        self._files, self._show = files, show
        self._shown = dict.fromkeys(Stream, 0)

    def show_next(self) -> bool:
        """Says whether there is more already."""
        has_more = False
        for stream, shown in self._shown.items():
            if self._files.size(stream.suffix) > shown:
                with open(self._files.path(stream.suffix), "rb") as file:
                    data = os.pread(file.fileno(), _READ_AT_ONCE, shown)
                self._shown[stream] += len(data)
                has_more |= len(data) == _READ_AT_ONCE
                self._show(stream, data)
        return has_more
