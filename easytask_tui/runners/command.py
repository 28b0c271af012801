"""A command's processes: starting the first, and reaching all of them to stop them."""

import os
import signal
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import NoReturn

from easytask_tui.runners import processes, status
from easytask_tui.runners.account import Account
from easytask_tui.runners.files import AttemptFiles, is_disk_full
from easytask_tui.runners.order import Rejection
from easytask_tui.runners.processes import Identity, Process

# The command holds the reading ends of its own output, so a supervisor's death sends it no SIGPIPE.
# These numbers are clear of the ones that scripts pick, such as 9 and 200, and of bash's own 255.
_KEPT_PIPES = (240, 241)
CHANNEL = 242

_ASK_TO_END = (signal.SIGTERM, signal.SIGCONT)
_TIME_FOR_THE_GROUP = 0.1


class OwnCommand:
    """A command that this supervisor starts. Whatever it orphans becomes the supervisor's child."""

    poll_interval: float | None = None  # SIGCHLD says when to look

    def __init__(
        self,
        files: AttemptFiles,
        account: Account,
        program: str,
        script: str,
        environment: Mapping[str, str],
        folder: str,
        channel: int | None = None,
    ) -> None:
        self.returncode: int | None = None
        (out, out_end), (err, err_end), (complaints, complain) = os.pipe(), os.pipe(), os.pipe()
        self.pipes: Sequence[int | None] = (out, err)
        descriptors = {1: out_end, 2: err_end, _KEPT_PIPES[0]: out, _KEPT_PIPES[1]: err}
        if channel is not None:
            descriptors[CHANNEL] = channel
        account.give(out)  # or the user could not open /dev/stdout
        account.give(err)
        inodes = [os.fstat(out).st_ino, os.fstat(err).st_ino]
        supervisor = os.getpid()
        self.pid = os.fork()
        if self.pid == 0:
            try:
                _announce(files, inodes, supervisor)
                _execute(account, program, script, environment, folder, descriptors)
            except Exception as error:
                os.write(complain, os.fsencode(getattr(error, "strerror", None) or str(error)))
            finally:
                os._exit(126)
        for end in (out_end, err_end, complain):
            os.close(end)
        complaint = os.read(complaints, 4096)
        os.close(complaints)
        if complaint:
            os.waitpid(self.pid, 0)
            raise Rejection(f"cannot start {program}: {os.fsdecode(complaint)}")

    def is_running(self) -> bool:
        self.any_left()
        return self.returncode is None

    def any_left(self) -> bool:
        try:
            while (child := os.waitpid(-1, os.WNOHANG))[0]:
                if child[0] == self.pid and self.returncode is None:
                    self.returncode = os.waitstatus_to_exitcode(child[1])
        except ChildProcessError:
            return False
        return True

    def terminate(self) -> None:
        whole_group = self.returncode is None  # until it is reaped, its pid can be no one else's
        if whole_group:
            _ask_group_to_end(self.pid)
            # That nearly always does it, and spares reading the whole process table.
            give_up = time.monotonic() + _TIME_FOR_THE_GROUP
            while self.any_left() and time.monotonic() < give_up:
                time.sleep(0.005)
        for process in self._family():
            if not (whole_group and process.group == self.pid):
                processes.send(process.identity, *_ASK_TO_END)

    def kill(self) -> None:
        for process in self._family():
            processes.send(process.identity, signal.SIGKILL)

    def _family(self) -> list[Process]:
        table, me = processes.everyone() if self.any_left() else [], os.getpid()
        return processes.with_descendants((process for process in table if process.parent == me), table)


class OrphanedCommand:
    """A command whose own supervisor has died. Only a parent can learn an exit status, so there is none."""

    poll_interval: float | None = 0.2
    returncode = None

    def __init__(self, identity: Identity, inodes: Sequence[int]) -> None:
        self.pid = processes.pid_of(identity)
        self._identity = identity
        self._known = {identity}
        self._pipe_names = [f"pipe:[{inode}]" for inode in inodes]
        self.pipes: Sequence[int | None] = [self._reopen(name) for name in self._pipe_names]

    def is_running(self) -> bool:
        return processes.is_alive(self._identity)

    def any_left(self) -> bool:
        return bool(self._family())

    def terminate(self) -> None:
        for process in self._family():
            processes.send(process.identity, *_ASK_TO_END)

    def kill(self) -> None:
        for process in self._family():
            processes.send(process.identity, signal.SIGKILL)

    def _family(self) -> list[Process]:
        """Its orphans went to init. They are known by their session, or by the pipe that they hold."""
        table = processes.everyone()
        sessions = {process.session for process in table if process.identity in self._known}
        roots = (
            process
            for process in table
            if process.session in sessions
            or _target(f"/proc/{process.pid}/fd/{_KEPT_PIPES[0]}") == self._pipe_names[0]
        )
        family = processes.with_descendants(roots, table)
        self._known = {process.identity for process in family}
        return family

    def _reopen(self, pipe_name: str) -> int | None:
        folder = f"/proc/{self.pid}/fd"
        with suppress(OSError):
            for number in sorted(map(int, os.listdir(folder)), reverse=True):
                if _target(f"{folder}/{number}") == pipe_name:
                    return os.open(f"{folder}/{number}", os.O_RDONLY | os.O_NONBLOCK)
        return None


def _announce(files: AttemptFiles, inodes: list[int], supervisor: int) -> None:
    """Whoever finds the supervisor dead and then no command in the status can be sure that none will run."""
    while True:
        try:
            status.append(files, {"command": processes.myself(), "pipes": inodes})
            break
        except OSError as error:
            if not is_disk_full(error):
                raise
            time.sleep(0.2)
    if os.getppid() != supervisor:
        os._exit(126)


def _execute(
    account: Account,
    program: str,
    script: str,
    environment: Mapping[str, str],
    folder: str,
    descriptors: Mapping[int, int],
) -> NoReturn:
    os.setsid()
    for number, descriptor in descriptors.items():
        os.dup2(descriptor, number)
    account.become()
    os.chdir(folder)
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    os.execve(program, ["bash", "-c", script], environment)


def _ask_group_to_end(group: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        for number in _ASK_TO_END:
            os.killpg(group, number)


def _target(link: str) -> str | None:
    try:
        return os.readlink(link)
    except OSError:
        return None
