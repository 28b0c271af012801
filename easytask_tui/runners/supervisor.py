"""The process that runs one attempt to its end, whether or not a scheduler is running.

It claims the attempt in the status file, and does nothing if another has. Then it starts the command, copies its
output, and appends the end. If a supervisor dies and its command lives on, a new one takes over: that can still stop
the command and keep its output, but cannot learn its exit code.

This module and all that it imports use only the standard library of Python 3.9, and import nothing late.
"""

from __future__ import annotations

import ctypes
import os
import select
import signal
import time
from contextlib import closing, suppress
from functools import partial

from easytask_tui.config import file_syntax
from easytask_tui.runners import file_watcher, lines, processes, status
from easytask_tui.runners.account import Account
from easytask_tui.runners.command import OrphanedCommand, OwnCommand, Pipes, command_in
from easytask_tui.runners.environment import Environment, environment_for, open_named_file, variables_needed
from easytask_tui.runners.files import AttemptFiles, is_disk_full
from easytask_tui.runners.followed_logs import FollowedLogs
from easytask_tui.runners.masking import Holder, Masks
from easytask_tui.runners.memory_kills import MemoryKills
from easytask_tui.runners.order import Order, Rejection
from easytask_tui.runners.output import Output
from easytask_tui.runners.profile import Profile
from easytask_tui.runners.published import Unusable, published_in
from easytask_tui.runners.secrets import mask_environment, read_secrets, source_of
from easytask_tui.runners.status import STOP_SIGNAL, End, How, Status, ending
from easytask_tui.runners.values import ValuesFiles, remove_values_files

_PR_SET_CHILD_SUBREAPER = 36
_prctl = ctypes.CDLL(None).prctl
_memory_kills = MemoryKills()

_RETRY_INTERVAL = 0.2
_NOTIFY_DELAY = 0.05  # so that one notification covers a brief command's start and its end
_PROFILE_HELD_FOR = 3.0  # then a slow profile's output is shown, masked by the assignments in its text
_LONGEST_PAUSE = 86_400
_LONGEST_SHUTDOWN = 90  # what systemd allows between TERM and KILL


def prepare_process() -> int:
    """Prepares this process to supervise. Returns a pipe that gives the number of each signal caught."""
    os.setsid()
    _prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    signals, wakeup = os.pipe2(os.O_NONBLOCK | os.O_CLOEXEC)
    signal.set_wakeup_fd(wakeup, warn_on_full_buffer=False)
    for number in (signal.SIGCHLD, signal.SIGTERM, STOP_SIGNAL):
        signal.signal(number, lambda *_: None)
    return signals


def caught_signals(signals: int) -> bytes:
    """The number of each signal since the last call."""
    try:
        return os.read(signals, 1 << 16)
    except BlockingIOError:
        return b""


class Supervisor:
    def __init__(self, order: Order, signals: int, identity: processes.Identity) -> None:
        self._order = order
        self._signals = signals
        self._identity = identity
        self._logs = FollowedLogs(order["logs"])
        self._files = AttemptFiles(self._logs, order["key"])
        self._masks = Masks(order.get("not_secret", ()))  # an older spool has none
        self._output = Output(self._files, self._masks, is_taken_over=order["takeover"])
        self._command: OwnCommand | OrphanedCommand | None = None
        self._writing_ends: tuple[int, ...] = ()
        self._values: ValuesFiles | None = None
        self._inherited: dict[str, str] = {}
        self._from_profile: dict[str, str] = {}
        self._awaited: tuple[Environment, Account, dict[str, str]] | None = None
        self._unrecorded = Status()
        self._deadline: float | None = None
        self._interruption: How | None = None
        self._has_stopped = False  # whether the command has been told to end
        self._shutdown_until = 0.0
        self._notify_at: float | None = None

    def run(self) -> bool:
        """Says whether nothing is left of the attempt, so that this process can take another."""
        rejection = None
        try:
            if not (self._take_over() if self._order["takeover"] else self._start()):
                return False
        except Rejection as error:
            if not self._interruption:  # which may be why it could not be set up
                rejection = ending("rejected", self._masks.masked_text(str(error)))
        end: End | None = self._with_values(self._wait_for_end())
        # A sensor's script is empty: its shell only brings the profile's variables.
        if self._awaited and end and end["how"] == "exited":
            end = file_watcher.watch(self._order, *self._awaited, self._identity, self._signals)
        if end is None:
            return False
        if isinstance(self._command, OwnCommand) and not self._awaited:
            end["cpu_seconds"] = round(self._command.cpu_seconds, 3)
            end["peak_memory_bytes"] = self._command.peak_memory_bytes
        self._record({"end": rejection or end})
        # A background child may write for as long as it likes.
        while self._unrecorded or self._output.is_open or self._output.is_backed_up:
            self._pause()
            if isinstance(self._command, OwnCommand):
                self._command.any_left()
        self._output.close()
        status.release()
        self._logs.close()
        is_ordinary = not (rejection or self._interruption or self._shutdown_until)
        return is_ordinary and isinstance(self._command, OwnCommand) and not self._command.any_left()

    def _start(self) -> bool:
        order, pipes = self._order, Pipes()
        if order["max_run_time"]:
            self._deadline = time.monotonic() + order["max_run_time"]
        claim = Status(supervisor=self._identity, deadline=self._deadline, pipes=pipes.inodes)
        if not status.hold(self._files, claim, when=status.is_unclaimed):
            return False
        self._output.read_from(pipes.reading)
        # While these stay open, the command's exit wakes this process once, and not also for each pipe.
        self._writing_ends = pipes.writing
        _memory_kills.note_start()
        self._start_claimed(pipes)
        return True

    def _start_claimed(self, pipes: Pipes) -> None:
        order = self._order
        account = Account(order["user"], order["inherited"])
        self._values = ValuesFiles(self._files, account)
        self._values.make(order["upstream_values"])
        order["facts"] |= {"EASYTASK_OUTPUT": self._values.output, "EASYTASK_VALUES": self._values.upstream}
        secrets = read_secrets(order, account, self._masks, partial(self._ask_profile, account))
        self._inherited = account.environment
        self._masks.add_variables(account.environment)
        if order["profile"]:
            with closing(self._own_profile(order["profile"], account)) as profile:
                self._start_after(profile, account, secrets, pipes)
            return
        environment = environment_for(order, account, account.environment, secrets)
        self._prepare(environment, account)
        self._read_signals()
        if not self._is_interrupted():
            began, descriptors = time.time(), pipes.for_command(account, as_one=environment.has_one_file)
            self._command = command = OwnCommand(
                account, order["bash"], order["script"], environment.exports, environment.folder, descriptors
            )
            self._record({"command": command.identity, "began": began}, urgent=False)

    def _own_profile(self, name: str, account: Account) -> Profile:
        return Profile(name, self._order["profile_text"], variables_needed(self._order), self._order, account)

    def _start_after(self, profile: Profile, account: Account, secrets: dict[str, str], pipes: Pipes) -> None:
        self._output.hold()
        self._command = shell = profile.start(account, pipes.for_command(account))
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
        self._from_profile = variables
        self._masks.add_variables(variables)
        if profile.fault:
            raise Rejection(profile.fault)
        environment = environment_for(self._order, account, variables, secrets)
        self._prepare(environment, account)
        self._output.release()
        self._record({"began": time.time()}, urgent=False)
        profile.proceed(environment)

    def _ask_profile(self, account: Account, name: str, variable: str) -> str:
        """Sources another task's profile in a shell of its own, whose output is dropped."""
        text = self._order.get("secret_profiles", {}).get(name)  # an older spool has none
        with closing(Profile(name, text, [variable], self._order, account)) as profile:
            with open(os.devnull, "wb") as nowhere:
                shell = profile.start(account, {1: nowhere.fileno(), 2: nowhere.fileno()})
            variables = self._await_profile(profile, shell, float("inf")) or {}
        # The shell exits now that its channel is closed. What the profile started lives on, as it always does.
        while shell.is_running():
            if self._is_interrupted():
                self._stop_everything(shell)
            else:
                self._pause()
        return variables.get(variable, "")

    def _await_profile(self, profile: Profile, shell: OwnCommand, until: float) -> dict[str, str] | None:
        while (variables := profile.variables()) is None:
            left = until - time.monotonic()
            if left <= 0 or self._is_interrupted() or not shell.is_running():
                break
            self._pause(min(left, _LONGEST_PAUSE), also=None if profile.hung_up else profile.channel.fileno())
        return variables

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
        self._command = orphan = OrphanedCommand(command, known["pipes"])
        self._output.read_from(orphan.pipes)
        for variables in orphan.environments():
            mask_environment(variables, self._order, self._masks)
        self._masks.add_variables({name: "".join(text) for name, text in self._order["env"].items()})
        with suppress(Rejection):  # the attempt's own files still get the output
            account = Account(self._order["user"], self._order["inherited"])
            self._output.hold()
            self._read_secrets_again(account)
            self._output.release()
            self._copy_output(known.get("named_files", []), account)
        self._record({"began": known.get("began", time.time()), "waits_for_disk": False})
        return True

    def _read_secrets_again(self, account: Account) -> None:
        """For masking. What a shell sets after its profile is not in the environment that it started with."""
        order = self._order
        if order["profile"]:
            with suppress(Rejection), closing(self._own_profile(order["profile"], account)) as profile:
                self._masks.add_assignments(profile.text(account))
        with suppress(Rejection):
            read_secrets(order, account, self._masks, partial(self._ask_profile, account))

    def _prepare(self, environment: Environment, account: Account) -> None:
        self._masks.add_variables(environment.exports)
        self._copy_output(environment.named_files, account)
        if environment.awaited:
            path = os.path.join(environment.folder, file_syntax.as_written(environment.awaited))
            secrets = {
                each: self._masks.with_sources(each, self._source_of) for each in self._masks.found_in(path)
            }
            self._awaited = environment, account, secrets

    def _source_of(self, found: str, holder: Holder) -> tuple[str, str]:
        return source_of(self._order, self._inherited, self._from_profile, found, holder)

    def _with_values(self, end: End) -> End:
        if self._values is None:
            remove_values_files(self._files, status.held())  # that of the supervisor that died, if any
            return end
        try:
            if self._order.get("lists_lines"):  # an older spool has none
                self._add_lines(self._values.take(lines.LIMIT), end)
            elif written := self._values.take():
                self._add_values(written, end)
        except Unusable as fault:
            if end["how"] == "exited":
                return self._spoiled(end["detail"] or str(fault), end["exit_code"])
        return end

    def _add_lines(self, written: bytes, end: End) -> None:
        if end["exit_code"] == 0 or len(written) > lines.LIMIT:
            end["values"]["lines"] = lines.lines_in(written, self._masks.masked_text)
        else:
            end["detail"] = end["detail"] or lines.last_error(self._files)

    def _add_values(self, written: bytes, end: End) -> None:
        masks = self._masks
        end["unmasked"], end["line_keys"] = {}, []
        for written_key, (text, is_lines) in published_in(written, masks.masked_text).items():
            key = masks.masked_text(written_key)
            end["values"][key] = masks.masked_text(text)
            if end["values"][key] != text:
                end["unmasked"][key] = masks.with_sources(text, self._source_of)
            if is_lines:
                end["line_keys"].append(key)

    def _spoiled(self, fault: str, exit_code: int | None) -> End:
        """A command that failed anyway keeps its own result, and its retries."""
        has_succeeded = exit_code in self._order["success_exit_codes"]
        return ending("spoiled" if has_succeeded else "exited", self._masks.masked_text(fault), exit_code)

    def _copy_output(self, paths: list[str | None], account: Account) -> None:
        for which, path in enumerate(paths):
            if path:
                self._output.copy_to(which, path, open_named_file(path, account))
        if any(paths):
            self._record({"named_files": paths}, urgent=False)

    def _wait_for_end(self) -> End:
        command = self._command
        while command and command.is_running() and not self._is_interrupted():
            self._pause(command.poll_interval)
        for descriptor in self._writing_ends:
            os.close(descriptor)
        if command is None:
            return ending(self._interruption or "rejected")
        # A stop that came after the command had ended stops what it left, and does not change its result.
        has_ended_itself = command.has_ended and not self._has_stopped
        self._read_signals()  # a shutdown's signal may have come since the last pause
        if self._interruption:
            self._stop_everything(command)
        self._output.copy_the_rest()
        while self._output.is_backed_up and not self._is_interrupted():
            self._pause(reading=False)
        self._deadline = None
        is_cut_short = self._output.is_backed_up or not has_ended_itself
        return self._ending_for(command.returncode, self._interruption if is_cut_short else None)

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
        # A shell gives this code too, for a step of its script that was killed.
        if exit_code == 128 + signal.SIGKILL and _memory_kills.have_risen():
            detail = "killed by the kernel: out of memory"
        if exit_code is None:
            return ending("lost", "its supervisor was killed, so how the command ended is not known")
        if exit_code and time.monotonic() < self._shutdown_until:
            return ending("lost", "it and its supervisor were told to end, as in a shutdown", exit_code)
        if fault := self._output.named_file_fault:
            return self._spoiled(fault, exit_code)
        return ending("exited", detail, exit_code)

    def _is_interrupted(self) -> bool:
        if not self._interruption and self._deadline is not None and time.monotonic() >= self._deadline:
            self._interruption = "timed out"
        return self._interruption is not None

    def _pause(self, at_most: float | None = None, *, also: int | None = None, reading: bool = True) -> None:
        """Waits until anything happens, and copies the output that came."""
        output, waited = self._output, self._output.waits_for_disk
        limit = at_most or _LONGEST_PAUSE
        if self._unrecorded or output.is_backed_up or waited:
            limit = min(limit, _RETRY_INTERVAL)
        for due in (self._deadline, self._notify_at):
            if due:
                limit = min(limit, max(0, due - time.monotonic()))
        watched = [self._signals] if also is None else [self._signals, also]
        if reading:
            watched += output.pipes_to_read()
        ready, _, _ = select.select(watched, [], [], limit)
        self._logs.may_have_moved()
        if self._signals in ready:
            self._read_signals()
        output.copy(ready)
        if output.waits_for_disk != waited:
            self._record({"waits_for_disk": output.waits_for_disk})
        elif self._unrecorded:
            self._record({})
        if self._notify_at and time.monotonic() >= self._notify_at:
            with suppress(OSError):  # the next urgent record tries again
                status.put_back(self._files)
            self._notify()

    def _read_signals(self) -> None:
        caught = caught_signals(self._signals)
        if STOP_SIGNAL in caught:
            self._interruption = self._interruption or "stopped"
        if signal.SIGTERM in caught:  # a shutdown signals the command too, so this only explains its end
            self._shutdown_until = time.monotonic() + _LONGEST_SHUTDOWN

    def _record(self, update: Status, *, urgent: bool = True) -> None:
        self._unrecorded.update(update)
        try:
            status.append_to_held(self._unrecorded)
            if urgent:
                status.put_back(self._files)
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
