"""Sourcing a profile in the command's own shell.

The shell sources the profile, reports its variables for placeholders and for masking, and waits. The
supervisor then either rejects the attempt or sends the rest of the script. Every message ends with a NUL.
"""

from __future__ import annotations

import os
import shlex
import socket
from contextlib import suppress

from easytask_tui.config.profiles import MOST_READ, fault_in, places_for
from easytask_tui.runners.account import Account
from easytask_tui.runners.command import CHANNEL, OwnCommand
from easytask_tui.runners.environment import Environment
from easytask_tui.runners.order import Order, Rejection

# Standard error is hidden during the exchange, or a profile's `set -x` would print secrets into the log.
_SCRIPT = """\
builtin cd {workspace} 2>/dev/null; builtin export -n _easytask_profile; set -a; . {profile}
{{ builtin printf '%s\\0' "$?" {variables} >&{channel}; set +a
for _easytask_name in {every_name}; do case "${{_easytask_name}}" in _|_easytask_*|BASH*) ;; *)
builtin printf '%s=%s\\0' "$_easytask_name" "${{!_easytask_name-}}";; esac; done >&{channel}
builtin printf '\\0' >&{channel}
IFS= TMOUT= builtin read -rd '' -u {channel} _easytask_setup || exit 126
IFS= TMOUT= builtin read -rd '' -u {channel} _easytask_command || exit 126
exec {channel}>&-; eval "$_easytask_setup"; }} 2>/dev/null ||
{{ echo "easytask: cannot set env and cwd after the profile; is a variable read-only?" >&2; exit 126; }}
eval "$_easytask_command"
"""
_FIRST_LETTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_"
_EVERY_NAME = " ".join(f'"${{!{first}@}}"' for first in _FIRST_LETTERS)
PROFILE_TEXT = "_easytask_profile"
_FROM_TEXT = f'<(builtin printf %s "${PROFILE_TEXT}")'


class Profile:
    """`text` is given if the profile came from another host. `wanted` names variables to report."""

    def __init__(
        self, name: str, text: str | None, wanted: list[str], order: Order, account: Account
    ) -> None:
        self._order, self._text, self._variables = order, text, wanted
        self._received = b""
        self.path = _find(name, order["workspace"], account) if text is None else name
        # In the environment, since anyone can read a command line.
        self._exports = order["facts"] | ({} if text is None else {PROFILE_TEXT: text})
        self.channel, self._shell_end = socket.socketpair()
        self.hung_up = False
        self.fault = ""

    def close(self) -> None:
        self.channel.close()
        self._shell_end.close()

    def start(self, account: Account, output: dict[int, int]) -> OwnCommand:
        with self._shell_end:
            descriptors = output | {CHANNEL: self._shell_end.fileno()}
            return OwnCommand(account, self._order["bash"], self._script(), self._exports, "/", descriptors)

    def _script(self) -> str:
        return _SCRIPT.format(
            workspace=shlex.quote(self._order["workspace"]),
            profile=_FROM_TEXT if PROFILE_TEXT in self._exports else shlex.quote(self.path),
            variables=" ".join(f'"${{{name}-}}"' for name in self._variables),
            channel=CHANNEL,
            every_name=_EVERY_NAME,
        )

    def variables(self) -> dict[str, str] | None:
        """The variables after the profile, or None until the shell has sent them."""
        with suppress(BlockingIOError):
            while chunk := self.channel.recv(65536, socket.MSG_DONTWAIT):
                self._received += chunk
            self.hung_up = True
        messages = self._received.split(b"\0")[:-1]
        count = len(self._variables)
        if len(messages) < count + 2 or messages[-1]:
            return None
        status, *values = map(os.fsdecode, messages)
        if status not in ("0", "1"):  # a last line such as `[ -f x ] && . x` leaves 1
            self.fault = f"the profile {self.path} failed with status {status}; see the task's stderr"
        others = (each.partition("=") for each in values[count:-1])
        return dict(zip(self._variables, values)) | {name: value for name, _, value in others}

    def text(self, account: Account) -> str:
        if self._text is not None:
            return self._text
        with account.acting(), suppress(OSError), open(self.path, "rb") as file:
            return os.fsdecode(file.read(MOST_READ))
        return ""

    def proceed(self, environment: Environment) -> None:
        exports = shlex.join(f"{name}={value}" for name, value in environment.exports.items())
        setup = f"builtin cd {shlex.quote(environment.folder)} && builtin export {exports}"
        script = ("exec 2>&1; " if environment.has_one_file else "") + self._order["script"]
        with suppress(ConnectionError):  # the shell has been killed, as its exit status will show
            self.channel.sendall(os.fsencode(f"{setup}\0{script}\0"))


def _find(name: str, workspace: str, account: Account) -> str:
    candidates = places_for(name, workspace, account.expand_home)
    found = next((path for path in candidates if os.path.isfile(path)), None)
    if found is None:
        raise Rejection(f'there is no profile "{name}"; looked for {", ".join(dict.fromkeys(candidates))}')
    with account.acting():
        try:
            with open(found, "rb") as file:
                content = file.read(MOST_READ)
        except OSError as error:
            raise Rejection(f"cannot read the profile {found}: {error.strerror}") from None
    if fault := fault_in(content):
        raise Rejection(f"the profile {found} {'. '.join(fault)}")
    return found
