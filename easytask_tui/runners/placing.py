"""Making an assignment into an order, on the host that is to run it."""

import os
import shutil
from functools import cache

from easytask_tui.config.workspace import Workspace
from easytask_tui.runners.order import Assignment, Order

ALWAYS_PASSED = ("PATH", "HOME", "USER", "LOGNAME", "LANG")
_DEFAULT_PATH = "/usr/local/bin:/usr/bin:/bin"


def order_for(assignment: Assignment, key: str, workspace: Workspace, *, takeover: bool) -> Order:
    passed = (*ALWAYS_PASSED, *assignment["pass_env"])
    return Order(
        **assignment,
        key=key,
        logs=str(workspace.logs),
        takeover=takeover,
        workspace=str(workspace.root),
        bash=_bash(),
        inherited={"PATH": _DEFAULT_PATH} | {name: os.environ[name] for name in passed if name in os.environ},
    )


@cache
def _bash() -> str:
    return os.path.abspath(shutil.which("bash") or "/bin/bash")
