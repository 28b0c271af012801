"""Reading a task's secrets, on its host and as its user."""

from __future__ import annotations

import codecs
import os
import stat
from collections.abc import Callable, Mapping
from typing import NamedTuple

from easytask_tui.runners.account import Account
from easytask_tui.runners.digest import digest
from easytask_tui.runners.masking import Holder, Masks, inner_secrets
from easytask_tui.runners.order import (
    FROM_VARIABLE,
    HIDDEN_PREFIX,
    LITERAL,
    SPELLED,
    SPELLED_AS,
    UNDECLARED,
    Order,
    Rejection,
)
from easytask_tui.runners.profile import PROFILE_TEXT
from easytask_tui.runners.secret_forms import usual_spellings

_LARGEST = 64 * 1024
_UNKNOWN = f"{UNDECLARED}::"  # an `Undeclared` with nothing in it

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
            fault = "it is not the whole value of an inherited or a profile's variable, or has an unusual encoding"
            raise Rejection(f"{fault}; {remedy}, and publish it as it is")
        if self.profile:
            value, place = ask_profile(self.profile, self.name), f'the profile "{self.profile}"'
        else:
            value, place = account.environment.get(self.name, ""), "this host's environment"
        if not value or _checksum(value) != self.checksum:
            raise Rejection(
                f"{self.name} in {place} is not the value that was published; run that task again, or {remedy}"
            )
        return value


def source_of(
    order: Order, inherited: Mapping[str, str], from_profile: Mapping[str, str], found: str, holder: Holder
) -> tuple[str, str]:
    """For `Masks.with_sources`. The source is stored, so it holds nothing new."""
    # A URL that `env` builds from parts has no source, but its password may have one.
    for value in (holder.value, *inner_secrets(holder.value)):
        source = holder.source or _source_of_variable(order, inherited, from_profile, value)
        spellings = _spellings_of(value)
        spelling = max((each for each in spellings if each in found), key=len, default=None)
        if source and spelling == value:
            return value, source
        if source and spelling:
            return spelling, f"{SPELLED}{spellings.index(spelling)}_{_checksum(spelling)}:{source}"
    return found, _UNKNOWN


def _spellings_of(value: str) -> list[str]:
    return [spelling for secret in (value, *inner_secrets(value)) for spelling in usual_spellings(secret)]


def _spelled(value: str, how: str) -> str:
    place, _, checksum = how.partition("_")
    for spelling in _spellings_of(value)[int(place) :][:1]:
        if _checksum(spelling) == checksum:
            return spelling
    raise Rejection("it is not the value that was published; run that task again")


def _source_of_variable(
    order: Order, inherited: Mapping[str, str], from_profile: Mapping[str, str], value: str
) -> str | None:
    written = (text for template in order["env"].values() for text in template[::2])
    if value in order["facts"].values() or any(value in text for text in written):
        return LITERAL + value
    for variables, profile in ((inherited, ""), (from_profile, order["profile"] or "")):
        for name in (name for name in variables if variables[name] == value):
            return UNDECLARED + ":".join(Undeclared(_checksum(value), name, profile))
    return None


def _checksum(value: str) -> str:
    """Only 16 bits: enough to notice a change, and too few to confirm a guess."""
    return digest(os.fsencode(value), 2)


def read_secrets(order: Order, account: Account, masks: Masks, ask_profile: AskProfile) -> dict[str, str]:
    """Their values by name. Each is added to the masks."""
    values = {}
    for name, source in order["secrets"].items():
        is_published = name.startswith(HIDDEN_PREFIX)
        try:
            values[name] = _value(source, order, account, ask_profile)
            masks.add_secret(values[name], source)
            if is_published and SPELLED_AS in name:
                values[name] = _spelled(values[name], name.partition(SPELLED_AS)[2])
        except Rejection as fault:
            which = "a secret in another task's value" if is_published else f"the secret {name}"
            raise Rejection(f"cannot read {which}: {fault}") from None
    return values


def mask_environment(variables: Mapping[str, str], order: Order, masks: Masks) -> None:
    """For the variables of a command that is already running."""
    for name, source in order["secrets"].items():
        masks.add_secret(variables.get(name, ""), source)
    for name, template in order["env"].items():
        # The source of another task's secret may be out of reach now.
        if any(each.startswith(HIDDEN_PREFIX) for each in template[1::2]):
            masks.add_secret(variables.get(name, ""), _UNKNOWN)
    masks.add_assignments(variables.get(PROFILE_TEXT, ""))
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
