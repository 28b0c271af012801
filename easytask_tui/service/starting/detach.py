"""Starting a scheduler in the background, and knowing for certain whether it started."""

import json
import os
import subprocess
import sys
import threading
from collections.abc import Sequence

from easytask_tui.config.workspace import Workspace, WorkspaceError


def start_detached(workspace: Workspace, options: Sequence[str] = ()) -> list[str]:
    """Returns once it answers on its socket, with what it has to say. Raises with the cause if it cannot."""
    reading, writing = os.pipe()
    command = [sys.executable, "-P", "-m", "easytask_tui", "-C", str(workspace.root), "serve"]
    with open(reading, "rb") as pipe:
        try:
            child = subprocess.Popen(
                [*command, "--tell", str(writing), *options],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                cwd="/",
                pass_fds=[writing],
                start_new_session=True,
            )
        finally:
            os.close(writing)
        told = pipe.read()
    threading.Thread(target=child.wait, daemon=True).start()
    if not told:
        raise WorkspaceError("the scheduler ended as it started.\n  Run `easytask serve` to see why.")
    started, messages = json.loads(told)
    if not started:
        raise WorkspaceError("\n".join(messages))
    return list(messages)


def tell_parent(descriptor: int, *, started: bool, messages: Sequence[str]) -> None:
    """The parent may be gone by now, as when a hang-up killed it."""
    try:
        with open(descriptor, "w") as pipe:
            json.dump([started, messages], pipe)
    except BrokenPipeError:
        pass
