"""Writing the order for a launch."""

import os
import shutil
from collections.abc import Mapping, Sequence
from functools import cache
from typing import NamedTuple

from easytask_tui.config.placeholders import Variable, fill, filled_so_far, run_facts
from easytask_tui.config.workspace import Workspace
from easytask_tui.definitions.catalogue import FileWait
from easytask_tui.engine.model.attempts import Launch
from easytask_tui.runners.order import Order, Rejection, Template, Watch
from easytask_tui.runners.quoting import script_for

ALWAYS_PASSED = ("PATH", "HOME", "USER", "LOGNAME", "LANG")
_DEFAULT_PATH = "/usr/local/bin:/usr/bin:/bin"


class CommandSettings(NamedTuple):
    """What a command gets from its workspace, wherever it runs."""

    pass_env: Sequence[str]
    kill_grace: float
    profile_text: str | None = None  # for a host that does not have the workspace's profiles


def order_for(
    launch: Launch, workspace: Workspace, terms: CommandSettings, *, takeover: bool = False
) -> Order:
    task = launch.task
    facts = run_facts(task.name, task.tid, launch.run_date, launch.scheduled)
    command = _template(task.cmd, facts)
    wait = task.wait_for if isinstance(task.wait_for, FileWait) else None
    passed = (*ALWAYS_PASSED, *terms.pass_env)
    return Order(
        key=launch.key,
        logs=str(workspace.logs),
        takeover=takeover,
        workspace=str(workspace.root),
        bash=_bash(),
        script=script_for(command),
        script_variables=command[1::2],
        user=task.run_as_user,
        profile=task.profile and filled_so_far(task.profile, facts),
        profile_text=terms.profile_text,
        inherited={"PATH": _DEFAULT_PATH} | {name: os.environ[name] for name in passed if name in os.environ},
        env={name: _template(value, {**facts, **launch.values}) for name, value in task.env.items()},
        facts={
            **launch.variables,
            "EASYTASK_TASK": task.full_name,
            "EASYTASK_TASK_NAME": task.name,
            "EASYTASK_GROUP": task.full_name.rpartition("/")[0],
            "EASYTASK_RUN_DATE": facts["E:YYYYMMDD"],
            "EASYTASK_RUN_ID": str(launch.run_id),
            "EASYTASK_ATTEMPT": str(launch.number),
        },
        cwd=_template(task.cwd, facts) if task.cwd else None,
        stdout=_template(task.stdout, facts) if task.stdout else None,
        stderr=_template(task.stderr, facts) if task.stderr else None,
        max_run_time=task.max_run_time,
        kill_grace=terms.kill_grace,
        watch=Watch(pattern=_template(wait.pattern, facts), stable_for=wait.stable_for) if wait else None,
    )


def _template(text: str, facts: Mapping[str, str]) -> Template:
    if "\0" in text:
        raise Rejection("its definition holds a NUL character, which no command can be given; remove it")
    template = [""]
    for piece in fill(text, facts):
        if isinstance(piece, Variable):
            template += [piece.name, ""]
        else:
            template[-1] += piece
    return template


@cache
def _bash() -> str:
    return os.path.abspath(shutil.which("bash") or "/bin/bash")
