"""A command's environment: variables, a folder, and the files named for its output."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from typing import NamedTuple

from easytask_tui.config import file_syntax
from easytask_tui.runners.account import Account
from easytask_tui.runners.order import (
    HIDDEN_PREFIX,
    LARGEST_VARIABLE,
    VALUE_PREFIX,
    Order,
    Rejection,
    Template,
)

# However it is quoted, a value such as `a[$(cmd)]` runs cmd if bash calculates with it.
_COMMAND_IN_SUBSCRIPT = re.compile(r"\w\[.*(\$[({]|`)", re.DOTALL)
_MAY_CALCULATE = re.compile(r"\(\(|[\w$\[]\[|\$\{\w+:[^-=+?]|\blet\b|\b(declare|local|typeset)\s+-")
_NEVER_PATTERNS = ("EASYTASK_FILE", "EASYTASK_ITEM", "EASYTASK_LINE")  # a *, [ or { in their values is text


class Environment(NamedTuple):
    exports: dict[str, str]  # what is set on top of the inherited environment and the profile
    folder: str
    named_files: list[str | None]  # for stdout and stderr
    awaited: str | None  # the pattern of a file sensor

    @property
    def has_one_file(self) -> bool:
        """For both streams, which then share a pipe and so keep their exact order."""
        out, err = self.named_files
        return bool(out and err and os.path.realpath(out) == os.path.realpath(err))


def variables_needed(order: Order) -> list[str]:
    watched = order["watch"] and order["watch"]["pattern"]
    templates = (*order["env"].values(), order["cwd"], order["stdout"], order["stderr"], watched)
    names = (name for template in templates if template for name in template[1::2])
    return sorted({*order["script_variables"], *names})


def environment_for(
    order: Order, account: Account, beneath: Mapping[str, str], secrets: Mapping[str, str]
) -> Environment:
    """Fills in every `${E:NAME}`, given the variables that lie beneath the task's `env`."""
    exports = {**secrets, **order["facts"]}
    beneath = {"HOSTNAME": os.uname().nodename, **beneath}  # bash sets it, but does not export it
    being_filled = set()

    def look_up(name: str) -> str:
        if name in order["env"] and name not in exports and name not in being_filled:
            being_filled.add(name)  # so that PATH can be built on the PATH beneath it
            exports[name] = fill(order["env"][name])
        return exports.get(name, beneath.get(name, ""))

    def required(name: str) -> str:
        if value := look_up(name):
            return value
        if name in exports:
            remedy = f'if that is allowed, write "${name}" in the command'
            raise Rejection(f"${{E:{name}}} is empty, which a placeholder must never be; {remedy}")
        raise Rejection(
            f"${{E:{name}}} is unset or empty; set it in the task's env or profile, or list it in pass_env"
        )

    def fill(template: Template) -> str:
        return "".join(required(piece) if index % 2 else piece for index, piece in enumerate(template))

    def path(template: Template | None) -> str | None:
        return os.path.join(order["workspace"], account.expand_home(fill(template))) if template else None

    for name in order["env"]:
        look_up(name)
    for name in order["script_variables"]:
        value = exports[VALUE_PREFIX + name] = required(name)
        if _COMMAND_IN_SUBSCRIPT.search(value) and _MAY_CALCULATE.search(order["script"]):
            raise Rejection(f"the value of ${{E:{name}}} holds a command, which bash's arithmetic would run")
    folder = path(order["cwd"]) or order["workspace"]
    with account.acting():
        try:
            os.stat(f"{folder}/.")
        except OSError as error:
            raise Rejection(f"cannot enter the folder {folder}: {error.strerror}") from None
    awaited = None
    if watch := order["watch"]:
        as_text = () if watch["is_path"] else (*_NEVER_PATTERNS, *order["secrets"])
        pieces = list(watch["pattern"])
        for index in range(1, len(pieces), 2):
            name = pieces[index]
            pieces[index] = file_syntax.as_text(required(name)) if name in as_text else required(name)
        awaited = account.expand_home("".join(pieces))
    exports = {name: value for name, value in exports.items() if not name.startswith(HIDDEN_PREFIX)}
    _refuse_too_much(account.environment | exports)
    return Environment(exports, folder, [path(order["stdout"]), path(order["stderr"])], awaited)


def _refuse_too_much(variables: Mapping[str, str]) -> None:
    """Linux would say only "Argument list too long"."""
    sizes = {name: len(name) + len(os.fsencode(value)) + 2 for name, value in variables.items()}
    largest = max(sizes, key=sizes.__getitem__)
    if sizes[largest] > LARGEST_VARIABLE or sum(sizes.values()) > os.sysconf("SC_ARG_MAX"):
        raise Rejection(
            f"its variables are too large for a command, and {largest} alone has {sizes[largest]:,} bytes; "
            "read published values from the JSON file $EASYTASK_VALUES, and pass other text in a file"
        )


def open_named_file(path: str, account: Account) -> int:
    # Without O_NONBLOCK, a FIFO that no one reads would hold the supervisor for ever.
    flags = os.O_WRONLY | os.O_APPEND | os.O_CREAT | os.O_NONBLOCK | os.O_NOCTTY
    with account.acting():
        try:
            if not os.path.lexists(folder := os.path.dirname(path)):
                os.makedirs(folder, exist_ok=True)
            return os.open(path, flags, 0o666)
        except OSError as error:
            raise Rejection(f"cannot write to {path}: {error.strerror}") from None
