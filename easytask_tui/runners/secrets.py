"""Reading a task's `secrets`, on its host and as its user."""

from __future__ import annotations

import codecs
import os
import stat
from collections.abc import Mapping

from easytask_tui.runners.account import Account
from easytask_tui.runners.masking import Masks
from easytask_tui.runners.order import FROM_VARIABLE, HIDDEN_PREFIX, LITERAL, Order, Rejection

_LARGEST = 64 * 1024


def read_secrets(order: Order, account: Account, masks: Masks) -> dict[str, str]:
    """Their values by name. Each is added to the masks."""
    values = {}
    for name, source in order["secrets"].items():
        try:
            values[name] = _value(source, order, account)
        except Rejection as fault:
            which = (
                "a secret in another task's value" if name.startswith(HIDDEN_PREFIX) else f"the secret {name}"
            )
            raise Rejection(f"cannot read {which}: {fault}") from None
        if source.startswith(LITERAL):
            masks.add_variables({"SECRET": values[name]})
        else:
            masks.add_secret(values[name], source)
    return values


def mask_environment(variables: Mapping[str, str], order: Order, masks: Masks) -> None:
    """For the variables of a command that is already running."""
    for name, source in order["secrets"].items():
        masks.add_secret(variables.get(name, ""), source)
    masks.add_variables(variables)


def _value(source: str, order: Order, account: Account) -> str:
    place = source.partition(":")[2]
    if source.startswith(LITERAL):
        return place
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
