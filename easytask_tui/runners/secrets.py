"""Reading a task's secrets, on its host and as its user."""

from __future__ import annotations

import codecs
import os
import stat
from collections.abc import Callable, Mapping
from typing import NamedTuple

from easytask_tui.runners.account import Account
from easytask_tui.runners.digest import digest
from easytask_tui.runners.masking import Masks
from easytask_tui.runners.order import FROM_VARIABLE, HIDDEN_PREFIX, LITERAL, UNDECLARED, Order, Rejection

_LARGEST = 64 * 1024

# Given a profile and a variable's name, it gives the value that the profile sets.
AskProfile = Callable[[str, str], str]


class Undeclared(NamedTuple):
    """Where a later task can find a masked variable that was published."""

    checksum: str  # so that no later task gets another value of the same name
    name: str  # empty if no variable held exactly this value
    profile: str  # empty if it was inherited

    @classmethod
    def parse(cls, source: str) -> Undeclared | None:
        return cls(*source.split(":", 3)[1:]) if source.startswith(UNDECLARED) else None

    def read(self, account: Account, ask_profile: AskProfile) -> str:
        remedy = "declare it under `secrets` in the task that publishes it"
        if not self.name:
            raise Rejection(f"it is not the whole value of an inherited or a profile's variable; {remedy}")
        if self.profile:
            value, place = ask_profile(self.profile, self.name), f'the profile "{self.profile}"'
        else:
            value, place = account.environment.get(self.name, ""), "this host's environment"
        if not value or _checksum(value) != self.checksum:
            raise Rejection(
                f"{self.name} in {place} is not the value that was published; run that task again, or {remedy}"
            )
        return value


def source_of(order: Order, inherited: Mapping[str, str], from_profile: Mapping[str, str], value: str) -> str:
    """For a masked value that is not a declared secret. The source is stored, so it holds nothing new."""
    if [value] in order["env"].values() or value in order["facts"].values():
        return LITERAL + value
    for variables, profile in ((inherited, ""), (from_profile, order["profile"] or "")):
        for name in (name for name in variables if variables[name] == value):
            return UNDECLARED + ":".join(Undeclared(_checksum(value), name, profile))
    return UNDECLARED + ":".join(Undeclared("", "", ""))


def _checksum(value: str) -> str:
    """Only 16 bits: enough to notice a change, and too few to confirm a guess."""
    return digest(os.fsencode(value), 2)


def read_secrets(order: Order, account: Account, masks: Masks, ask_profile: AskProfile) -> dict[str, str]:
    """Their values by name. Each is added to the masks."""
    values = {}
    for name, source in order["secrets"].items():
        try:
            values[name] = _value(source, order, account, ask_profile)
        except Rejection as fault:
            which = (
                "a secret in another task's value" if name.startswith(HIDDEN_PREFIX) else f"the secret {name}"
            )
            raise Rejection(f"cannot read {which}: {fault}") from None
        masks.add_secret(values[name], source)
    return values


def mask_environment(variables: Mapping[str, str], order: Order, masks: Masks) -> None:
    """For the variables of a command that is already running."""
    for name, source in order["secrets"].items():
        masks.add_secret(variables.get(name, ""), source)
    masks.add_variables(variables)


def _value(source: str, order: Order, account: Account, ask_profile: AskProfile) -> str:
    place = source.partition(":")[2]
    if source.startswith(LITERAL):
        return place
    if undeclared := Undeclared.parse(source):
        return undeclared.read(account, ask_profile)
    if not source.startswith(FROM_VARIABLE):
        return _from_file(os.path.join(order["workspace"], account.expand_home(place)), account)
    if value := order["secret_variables"].get(place):
        return value
    raise Rejection(f"{place} is unset or empty in the environment of the scheduler or worker on this host")


def _from_file(path: str, account: Account) -> str:
    with account.acting():
        try:
            # Without O_NONBLOCK, a FIFO would hold the supervisor for ever.
            descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK | os.O_NOCTTY)
            try:
                if not stat.S_ISREG(os.fstat(descriptor).st_mode):
                    raise Rejection(f"{path} is not a regular file")
                data = os.read(descriptor, _LARGEST + 1)
            finally:
                os.close(descriptor)
        except OSError as error:
            raise Rejection(f"{path}: {error.strerror}") from None
    if len(data) > _LARGEST:
        raise Rejection(f"{path} is past the limit of 64 KB")
    if b"\0" in data:
        raise Rejection(f"{path} holds a NUL character, which no variable can; save it as UTF-8 text")
    if value := data.removeprefix(codecs.BOM_UTF8).rstrip(b"\r\n"):
        return os.fsdecode(value)
    raise Rejection(f"{path} is empty")
