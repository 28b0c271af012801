"""Making an assignment into an order, on the host that is to run it."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterable
from functools import cache

from easytask_tui.runners.order import FROM_VARIABLE, Assignment, Order, Rejection

ALWAYS_PASSED = ("PATH", "HOME", "USER", "LOGNAME", "LANG")
_DEFAULT_PATH = "/usr/local/bin:/usr/bin:/bin"


def order_for(assignment: Assignment, key: str, root: str, logs: str, *, takeover: bool) -> Order:
    sources = assignment["secrets"].values()
    asked = (source.removeprefix(FROM_VARIABLE) for source in sources if source.startswith(FROM_VARIABLE))
    return Order(
        **assignment,
        key=key,
        logs=logs,
        takeover=takeover,
        workspace=root,
        bash=_bash(),
        secret_variables=_from_environment(asked),
        inherited=_inherited(assignment),
    )


def _from_environment(names: Iterable[str]) -> dict[str, str]:
    return {name: value for name in names if (value := os.environ.get(name)) is not None}


def _inherited(assignment: Assignment) -> dict[str, str]:
    passed = (*ALWAYS_PASSED, *assignment["pass_env"])
    variables = {"PATH": _DEFAULT_PATH} | _from_environment(passed)
    for name, template in assignment["shared_env"].items():
        if unset := [each for each in template[1::2] if not variables.get(each)]:
            raise Rejection(f"${{E:{unset[0]}}} in the [env] setting is unset or empty; list it in pass_env")
        variables[name] = "".join(variables[piece] if at % 2 else piece for at, piece in enumerate(template))
    return variables


@cache
def _bash() -> str:
    return os.path.abspath(shutil.which("bash") or "/bin/bash")
