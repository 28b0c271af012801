"""The process that runs one attempt to its end, whether or not a scheduler is running.

This module and all that it imports use only the standard library of Python 3.9, and import nothing late.
"""

from __future__ import annotations

import ctypes
import os
import select
import signal
import time
from contextlib import closing, suppress

from easytask_tui.runners import file_watcher, processes, status
from easytask_tui.runners.account import Account
from easytask_tui.runners.command import OrphanedCommand, OwnCommand, command_in
from easytask_tui.runners.environment import Environment, environment_for, open_named_file
from easytask_tui.runners.files import AttemptFiles, is_disk_full
from easytask_tui.runners.followed_logs import FollowedLogs
from easytask_tui.runners.masking import Masks
from easytask_tui.runners.order import Order, Rejection
from easytask_tui.runners.output import Output
from easytask_tui.runners.profile import Profile
from easytask_tui.runners.secrets import mask_environment, read_secrets
from easytask_tui.runners.status import STOP_SIGNAL, End, How, Status, ending
from easytask_tui.runners.values import Unusable, ValuesFile

_PR_SET_CHILD_SUBREAPER = 36
_prctl = ctypes.CDLL(None).prctl

_RETRY_INTERVAL = 0.2
_NOTIFY_DELAY = 0.05  # so that one notification tells of a brief command's start and of its end
_PROFILE_HELD_FOR = 3.0  # after which a slow profile's output is shown, masked by what its text tells
_LONGEST_PAUSE = 86_400
_LONGEST_SHUTDOWN = 90  # what systemd allows between TERM and KILL


def prepare_process() -> int:
    """Makes this process fit to supervise. Returns a pipe that gives the number of each signal caught."""
    os.setsid()
    _prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    signals, wakeup = os.pipe2(os.O_NONBLOCK | os.O_CLOEXEC)
    signal.set_wakeup_fd(wakeup, warn_on_full_buffer=False)
    for number in (signal.SIGCHLD, signal.SIGTERM, STOP_SIGNAL):
        signal.signal(number, lambda *_: None)
    return signals


class Supervisor:
    def __init__(self, order: Order, signals: int, identity: processes.Identity) -> None:
        self._order = order
        self._signals = signals
        self._identity = identity
        self._logs = FollowedLogs(order["logs"])
        self._files = AttemptFiles(self._logs, order["key"])
        self._masks = Masks()
        self._output = Output(self._files, self._masks, is_taken_over=order["takeover"])
        self._command: OwnCommand | OrphanedCommand | None = None
        self._values: ValuesFile | None = None
        self._awaited: tuple[Environment, Account] | None = None
        self._unrecorded = Status()
        self._deadline: float | None = None
        self._interruption: How | None = None
        self._has_stopped = False  # whether the command has been told to end
        self._shutdown_until = 0.0
        self._notify_at: float | None = None

    def run(self) -> bool:
        """Says whether nothing is left of the attempt, so that this process is fit for another."""
        rejection = None
        try:
            if not (self._take_over() if self._order["takeover"] else self._start()):
                return False
        except Rejection as error:
            rejection = ending("rejected", os.fsdecode(self._masks.masked(os.fsencode(str(error)))))
        end: End | None = self._with_values(self._wait_for_end())
        # A sensor's script is empty: its shell only brings the profile's variables.
        if self._awaited and end and end["how"] == "exited":
            end = file_watcher.watch(self._order, *self._awaited, self._identity, self._signals)
        if end is None:
            return False
        self._record({"end": rejection or end})
        # A background child may write for as long as it likes.
        while self._unrecorded or self._output.is_open or self._output.is_backed_up:
            self._pause()
            if isinstance(self._command, OwnCommand):
                self._command.any_left()
        self._output.close()
        status.let_go()
        self._logs.close()
        is_ordinary = not (rejection or self._interruption or self._shutdown_until)
        return is_ordinary and isinstance(self._command, OwnCommand) and not self._command.any_left()

    def _start(self) -> bool:
        order = self._order
        if order["max_run_time"]:
            self._deadline = time.monotonic() + order["max_run_time"]
        claim = Status(supervisor=self._identity, deadline=self._deadline)
        if not status.hold(self._files, claim, when=status.is_unclaimed):
            return False
        account = Account(order["user"], order["inherited"])
        self._values = ValuesFile(self._files, account)
        order["facts"]["EASYTASK_OUTPUT"] = self._values.path
        secrets = read_secrets(order, account, self._masks)
        self._masks.add_variables(account.environment)
        if order["profile"]:
            profile = Profile(order["profile"], order, account)
            with closing(profile.channel):
                self._start_after(profile, account, secrets)
            return True
        environment = environment_for(order, account, account.environment, secrets)
        self._prepare(environment, account)
        self._read_signals()
        if not self._is_interrupted():
            began = time.time()
            command = self._spawn(
                account,
                order["script"],
                environment.exports,
                environment.folder,
                one_pipe=environment.has_one_file,
            )
            self._record({"command": command.identity, "began": began}, urgent=False)
        return True

    def _start_after(self, profile: Profile, account: Account, secrets: dict[str, str]) -> None:
        self._output.hold()
        with closing(profile.shell_end):
            shell = self._spawn(account, profile.script, profile.exports, "/", profile.shell_end.fileno())
        self._record({"command": shell.identity}, urgent=False)
        variables = self._await_profile(profile, shell, time.monotonic() + _PROFILE_HELD_FOR)
        if variables is None:
            self._masks.add_assignments(profile.text(account))
            self._output.release()
            variables = self._await_profile(profile, shell, float("inf"))
        if self._is_interrupted():
            self._stop_everything(shell)
            return
        if variables is None:
            raise Rejection(f"the profile {profile.path} ended the shell; see the task's stderr")
        self._masks.add_variables(variables)
        if profile.fault:
            raise Rejection(profile.fault)
        environment = environment_for(self._order, account, variables, secrets)
        self._prepare(environment, account)
        self._output.release()
        self._record({"began": time.time()}, urgent=False)
        profile.proceed(environment)

    def _await_profile(self, profile: Profile, shell: OwnCommand, until: float) -> dict[str, str] | None:
        while (variables := profile.variables()) is None:
            left = until - time.monotonic()
            if left <= 0 or self._is_interrupted() or not shell.is_running():
                break
            self._pause(min(left, _LONGEST_PAUSE), also=None if profile.hung_up else profile.channel.fileno())
        return variables

    def _spawn(
        self,
        account: Account,
        script: str,
        exports: dict[str, str],
        folder: str,
        channel: int | None = None,
        *,
        one_pipe: bool = False,
    ) -> OwnCommand:
        bash, environment = self._order["bash"], account.environment | exports
        try:
            command = OwnCommand(
                self._files, account, bash, script, environment, folder, channel, one_pipe=one_pipe
            )
        except OSError as error:
            raise Rejection(f"cannot start a process: {error.strerror}") from None
        self._watch(command)
        return command

    def _take_over(self) -> bool:
        def is_orphaned(known: Status) -> bool:
            return "pipes" in known and "end" not in known and not processes.is_alive(known["supervisor"])

        command = command_in(status.read(self._files))
        if not command or not status.hold(
            self._files, {"supervisor": self._identity, "command": command}, when=is_orphaned
        ):
            return False
        known = status.read(self._files)
        self._deadline, self._interruption = known["deadline"], known.get("stopping")
        self._has_stopped = "stopping" in known
        orphan = OrphanedCommand(command, known["pipes"])
        self._watch(orphan)
        self._find_secrets_of(orphan)
        with suppress(Rejection):  # the attempt's own files still get the output
            account = Account(self._order["user"], self._order["inherited"])
            self._copy_output(known.get("named_files", []), account)
        self._record({"began": known.get("began", time.time()), "waits_for_disk": False})
        return True

    def _find_secrets_of(self, orphan: OrphanedCommand) -> None:
        """They were known only to the supervisor that died."""
        order = self._order
        for variables in orphan.environments():
            mask_environment(variables, order, self._masks)
        # What a shell sets after its profile is not in the environment that it started with.
        self._masks.add_variables({name: "".join(text) for name, text in order["env"].items()})
        with suppress(Rejection):
            account = Account(order["user"], order["inherited"])
            read_secrets(order, account, self._masks)
            if order["profile"]:
                profile = Profile(order["profile"], order, account)
                with closing(profile.channel), closing(profile.shell_end):
                    self._masks.add_assignments(profile.text(account))

    def _watch(self, command: OwnCommand | OrphanedCommand) -> None:
        self._command = command
        self._output.read_from(command.pipes)

    def _prepare(self, environment: Environment, account: Account) -> None:
        self._masks.add_variables(environment.exports)
        self._copy_output(environment.named_files, account)
        if environment.awaited:
            self._awaited = environment, account

    def _with_values(self, end: End) -> End:
        try:
            end["values"], unmasked = self._values.take(self._masks) if self._values else ({}, {})
            if unmasked:
                end["unmasked"] = unmasked
        except Unusable as fault:
            if end["how"] == "exited" and not end["exit_code"]:
                return ending("spoiled", str(fault), end["exit_code"])
        return end

    def _copy_output(self, paths: list[str | None], account: Account) -> None:
        for which, path in enumerate(paths):
            if path:
                self._output.copy_to(which, path, open_named_file(path, account))
        if any(paths):
            self._record({"named_files": paths}, urgent=False)

    def _wait_for_end(self) -> End:
        command = self._command
        if command is None:
            return ending(self._interruption or "rejected")
        while (is_running := command.is_running()) and not self._is_interrupted():
            self._pause(command.poll_interval)
        # A stop that came after the command had ended stops what it left, and does not change its result.
        has_ended_itself = not is_running and not self._has_stopped
        self._read_signals()  # a shutdown's may have come since the last pause
        if self._interruption:
            self._stop_everything(command)
        self._output.copy_the_rest()
        while self._output.is_backed_up and not self._is_interrupted():
            self._pause(reading=False)
        self._deadline = None
        counts = self._output.is_backed_up or not has_ended_itself
        return self._ending_for(command.returncode, self._interruption if counts else None)

    def _stop_everything(self, command: OwnCommand | OrphanedCommand) -> None:
        assert self._interruption
        self._deadline, self._has_stopped = None, True
        self._record({"stopping": self._interruption})
        kill_at = time.monotonic() + self._order["kill_grace"]
        command.terminate()
        while command.any_left():
            if time.monotonic() >= kill_at:
                command.kill()
            self._pause(_RETRY_INTERVAL)

    def _ending_for(self, returncode: int | None, interruption: How | None) -> End:
        exit_code, detail = returncode, ""
        if returncode is not None and returncode < 0:
            exit_code, detail = 128 - returncode, f"killed by {_signal_name(-returncode)}"
        if interruption:
            return ending(interruption, detail, exit_code)
        if exit_code is None:
            return ending("lost", "its supervisor was killed, so how the command ended is not known")
        if exit_code and time.monotonic() < self._shutdown_until:
            return ending("lost", "it and its supervisor were told to end, as in a shutdown", exit_code)
        if fault := self._output.named_file_fault:
            return ending("exited" if exit_code else "spoiled", fault, exit_code)
        return ending("exited", detail, exit_code)

    def _is_interrupted(self) -> bool:
        if not self._interruption and self._deadline is not None and time.monotonic() >= self._deadline:
            self._interruption = "timed out"
        return self._interruption is not None

    def _pause(self, at_most: float | None = None, *, also: int | None = None, reading: bool = True) -> None:
        """Waits until anything happens, and copies the output that came."""
        limits = [at_most or _LONGEST_PAUSE]
        limits += (max(0, due - time.monotonic()) for due in (self._deadline, self._notify_at) if due)
        output, waited = self._output, self._output.waits_for_disk
        if self._unrecorded or output.is_backed_up or waited:
            limits.append(_RETRY_INTERVAL)
        pipes = output.pipes_to_read() if reading else []
        watched = [descriptor for descriptor in (self._signals, also, *pipes) if descriptor is not None]
        ready, _, _ = select.select(watched, [], [], min(limits))
        if self._signals in ready:
            self._read_signals()
        output.copy(ready)
        if output.waits_for_disk != waited:
            self._record({"waits_for_disk": output.waits_for_disk})
        elif self._unrecorded:
            self._record({})
        if self._notify_at and time.monotonic() >= self._notify_at:
            self._notify()

    def _read_signals(self) -> None:
        with suppress(BlockingIOError):
            caught = os.read(self._signals, 4096)
            if STOP_SIGNAL in caught:
                self._interruption = self._interruption or "stopped"
            if signal.SIGTERM in caught:  # a shutdown signals the command too, so this only explains its end
                self._shutdown_until = time.monotonic() + _LONGEST_SHUTDOWN

    def _record(self, update: Status, *, urgent: bool = True) -> None:
        self._unrecorded.update(update)
        try:
            status.append_to_held(self._files, self._unrecorded)
        except OSError as error:
            if is_disk_full(error):
                return
        self._unrecorded = Status()
        if urgent:
            self._notify()
        else:
            self._notify_at = self._notify_at or time.monotonic() + _NOTIFY_DELAY

    def _notify(self) -> None:
        self._notify_at = None
        status.notify(os.fspath(self._logs), self._order["key"])


def _signal_name(number: int) -> str:
    try:
        return signal.Signals(number).name
    except ValueError:
        return f"signal {number}"
