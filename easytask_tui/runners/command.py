"""A command's processes: starting the first, and reaching all of them to stop them."""

from __future__ import annotations

import os
import signal
import subprocess
import time
from collections.abc import Sequence
from contextlib import suppress

from easytask_tui.runners import processes
from easytask_tui.runners.account import Account
from easytask_tui.runners.order import Rejection
from easytask_tui.runners.processes import Identity, Process
from easytask_tui.runners.status import Status

# The command holds the reading ends of its own output, so a supervisor's death sends it no SIGPIPE.
# These numbers are clear of the ones that scripts pick, such as 9 and 200, and of bash's own 255.
_KEPT_PIPES = (240, 241)
CHANNEL = 242

_IGNORED_BY_PYTHON = (signal.SIGPIPE, signal.SIGXFSZ)
_ASK_TO_END = (signal.SIGTERM, signal.SIGCONT)
_TIME_FOR_THE_GROUP = 0.1


class Pipes:
    """For a command's stdout and stderr."""

    def __init__(self) -> None:
        (out, out_end), (err, err_end) = os.pipe(), os.pipe()
        self.reading, self.writing = (out, err), (out_end, err_end)
        self.inodes = [os.fstat(out).st_ino, os.fstat(err).st_ino]

    def for_command(self, account: Account, *, as_one: bool = False) -> dict[int, int]:
        """The descriptors to give it, by the numbers that it gets them as."""
        (out, err), (out_end, err_end) = self.reading, self.writing
        account.give(out)  # or the user could not open /dev/stdout
        account.give(err)
        return {1: out_end, 2: out_end if as_one else err_end, _KEPT_PIPES[0]: out, _KEPT_PIPES[1]: err}


class OwnCommand:
    """A command that this supervisor starts. Whatever it orphans becomes the supervisor's child.

    Every shell starts here, also the one that sources a profile. A supervisor goes on to other attempts, so what is
    meant for one command, such as a limit, must be set on the child and never on this process.
    """

    poll_interval: float | None = None  # SIGCHLD says when to look

    def __init__(
        self,
        account: Account,
        bash: str,
        script: str,
        exports: dict[str, str],
        folder: str,
        descriptors: dict[int, int],
    ) -> None:
        self.returncode: int | None = None
        self.cpu_seconds, self.peak_memory_bytes = 0.0, 0  # of the processes that have ended
        self._popen: subprocess.Popen[bytes] | None = None
        before = processes.ticks()
        try:
            with account.acting():
                os.chdir(folder)
            self.pid = self._spawn(account, bash, script, account.environment | exports, descriptors)
        except (OSError, ValueError) as error:
            raise Rejection(f"cannot start {bash}: {getattr(error, 'strerror', None) or error}") from None
        finally:
            os.chdir("/")
        self.identity = processes.identity_of_new(self.pid, before)

    def _spawn(
        self,
        account: Account,
        bash: str,
        script: str,
        environment: dict[str, str],
        descriptors: dict[int, int],
    ) -> int:
        arguments = ["bash", "-c", script]
        if not account.is_another_user:
            actions = [(os.POSIX_SPAWN_DUP2, ours, theirs) for theirs, ours in descriptors.items()]
            try:  # much quicker than Popen
                return os.posix_spawn(
                    bash,
                    arguments,
                    environment,
                    file_actions=actions,
                    setsid=True,
                    setsigdef=_IGNORED_BY_PYTHON,
                )
            except NotImplementedError:  # this Python was built for a C library that has no `setsid` here
                pass
        passed = [os.dup2(ours, theirs) for theirs, ours in descriptors.items() if theirs > 2]
        try:
            # It is kept, since a Popen that is dropped would reap the command and lose its exit status.
            self._popen = subprocess.Popen(
                arguments,
                executable=bash,
                env=environment,
                stdout=descriptors[1],
                stderr=descriptors[2],
                pass_fds=passed,
                start_new_session=True,
                **account.credentials,
            )
        finally:
            for descriptor in passed:
                os.close(descriptor)
        return self._popen.pid

    def is_running(self) -> bool:
        return self.any_left() and self.returncode is None

    @property
    def has_ended(self) -> bool:
        return self.returncode is not None

    def any_left(self) -> bool:
        try:
            while (child := os.wait4(-1, os.WNOHANG))[0]:
                self.cpu_seconds += child[2].ru_utime + child[2].ru_stime
                self.peak_memory_bytes = max(self.peak_memory_bytes, child[2].ru_maxrss * 1024)
                if child[0] == self.pid and self.returncode is None:
                    self.returncode = os.waitstatus_to_exitcode(child[1])
                    if self._popen:
                        self._popen.returncode = self.returncode
        except ChildProcessError:
            return False
        return True

    def terminate(self) -> None:
        whole_group = self.returncode is None  # until it is reaped, its pid can be no one else's
        if whole_group:
            _ask_group_to_end(self.pid)
            # That is nearly always enough, and saves reading the whole process table.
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
        self.has_ended = False  # when it was last asked
        self._known = {identity}
        self._inodes = inodes
        self.pipes: Sequence[int | None] = [self._reopen(inode) for inode in inodes]

    def is_running(self) -> bool:
        self.has_ended = not processes.is_alive(self._identity)
        return not self.has_ended

    def any_left(self) -> bool:
        return bool(self._family())

    def environments(self) -> list[dict[str, str]]:
        return [processes.environment_of(process.pid) for process in self._family()]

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
            or _is_pipe(f"/proc/{process.pid}/fd/{_KEPT_PIPES[0]}", self._inodes[0])
        )
        family = processes.with_descendants(roots, table)
        self._known = {process.identity for process in family}
        return family

    def _reopen(self, inode: int) -> int | None:
        with suppress(OSError):
            if path := _descriptor_of(self.pid, inode):
                return os.open(path, os.O_RDONLY | os.O_NONBLOCK)
        return None


def command_in(known: Status) -> Identity | None:
    """If a supervisor dies between starting its command and naming it, the command is found by its pipe."""
    if "command" in known or "pipes" not in known or not processes.is_of_this_boot(known["supervisor"]):
        return known.get("command")
    holders = [each for each in processes.everyone() if _descriptor_of(each.pid, known["pipes"][0])]
    pids = {holder.pid for holder in holders}
    return next((holder.identity for holder in holders if holder.parent not in pids), None)


def _descriptor_of(pid: int, inode: int) -> str | None:
    """The path by which that process's end of a pipe can be opened."""
    folder = f"/proc/{pid}/fd"
    with suppress(OSError):
        for number in sorted(map(int, os.listdir(folder)), reverse=True):
            if _is_pipe(f"{folder}/{number}", inode):
                return f"{folder}/{number}"
    return None


def _ask_group_to_end(group: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        for number in _ASK_TO_END:
            os.killpg(group, number)


def _is_pipe(link: str, inode: int) -> bool:
    try:
        return os.readlink(link) == f"pipe:[{inode}]"
    except OSError:
        return False
