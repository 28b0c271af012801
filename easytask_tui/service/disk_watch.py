"""Making a problem of each attempt that waits for disk space, with what would free some."""

import asyncio
import shlex
from collections.abc import Callable
from contextlib import closing
from functools import partial

from rich.filesize import decimal

from easytask_tui.config.workspace import Workspace
from easytask_tui.engine.engine import Engine
from easytask_tui.engine.model.problems import ProblemKind
from easytask_tui.runners.reserve import is_down_to_reserve
from easytask_tui.service import stores
from easytask_tui.service.large_logs import largest_logs
from easytask_tui.service.threads import abandonable
from easytask_tui.store.database import StoreError
from easytask_tui.store.reader import Reader

_LOOK_EVERY = 1.0
_LOGS_NAMED = 3


async def watch_disk(
    workspace: Workspace,
    engine: Callable[[], Engine],
    set_condition: Callable[[ProblemKind, str, str | None], None],
) -> None:
    # One from before a restart is over, unless its runner says by the first look that it still waits.
    told = engine().names_with_condition(ProblemKind.DISK)
    while True:
        await asyncio.sleep(_LOOK_EVERY)
        hosts = {task.full_name: task.attempt and task.attempt.queue for task in engine().waiting_for_disk}
        for name in told - hosts.keys():
            set_condition(ProblemKind.DISK, name, None)
        new, told = hosts.keys() - told, set(hosts)
        if not new:
            continue
        is_low = is_down_to_reserve(workspace.logs, was=True)
        here = [name for name in new if is_low or hosts[name] is None]
        offer = await abandonable(partial(_offer, workspace)) if here else ""
        for name in new:
            where = "the disk for logs" if name in here else f"the disk for logs on {hosts[name]}"
            remedy = offer if name in here else "Free some space there, or terminate it"
            set_condition(ProblemKind.DISK, name, f"it waits, because {where} is nearly full. {remedy}")


def _offer(workspace: Workspace) -> str:
    try:
        with closing(Reader(stores.in_use(workspace))) as reader:
            logs = largest_logs(workspace, reader.run, _LOGS_NAMED)
    except (StoreError, OSError):
        logs = []
    # Deleting a small log would lose it and free nothing.
    logs = [each for each in logs if each.size * 100 >= logs[0].size]
    if not logs:
        return "Free some space, or terminate it"
    listed = ", ".join(f"{each.name} {decimal(each.size)} (run {each.run_id})" for each in logs)
    command = ["easytask", "-C", str(workspace.root), "delete-logs", *(str(each.run_id) for each in logs)]
    return f"The largest logs: {listed}. To delete them: {shlex.join(command)}"
