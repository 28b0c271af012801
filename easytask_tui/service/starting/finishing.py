"""The process that stays when a scheduler is stopped, to tell the next leader how this machine's commands end."""

import asyncio
import subprocess
import sys
import time
from pathlib import Path

from easytask_tui.config.workspace import Workspace
from easytask_tui.service import stores
from easytask_tui.service.peers.membership import Membership, Subject
from easytask_tui.service.peers.own_attempts import OwnAttempts
from easytask_tui.store.postgres.peers import Stage

_LOOK_EVERY = 0.2
_FOR_A_LEADER = 5.0  # after that, the results wait in their files for a scheduler here


def start(workspace: Workspace, holder: str) -> None:
    subprocess.Popen(
        [sys.executable, "-P", "-m", __name__, str(workspace.root), holder],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        cwd="/",
        start_new_session=True,
    )


async def _finish(workspace: Workspace, holder: str) -> None:
    """It ends at once if a scheduler starts here."""
    server = stores.in_the_settings(workspace)
    assert server
    membership = Membership(workspace, server, holder)
    membership.stage = Stage.FINISHING
    if membership.start().is_replaced:
        return
    own, led_at = OwnAttempts(workspace, server), time.monotonic()
    membership.answer_with({Subject.ATTEMPTS: own.answer})
    following = asyncio.create_task(own.follow())
    while not (following.done() or membership.is_replaced):
        if membership.roster.leader:
            led_at = time.monotonic()
        elif own.have_all_ended and time.monotonic() - led_at > _FOR_A_LEADER:
            break
        await asyncio.sleep(_LOOK_EVERY)
    membership.close(Stage.LEFT)


if __name__ == "__main__":
    asyncio.run(_finish(Workspace(Path(sys.argv[1])), sys.argv[2]))
