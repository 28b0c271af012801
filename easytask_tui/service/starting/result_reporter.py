"""The process that stays when a scheduler is stopped, to tell the next leader how this machine's commands end.

It takes the stopped scheduler's row in the roster, and no new work. It ends once every result is stored, or a scheduler
starts here, or no command is running and there has been no leader for some seconds.
"""

import asyncio
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from easytask_tui.config.workspace import Workspace
from easytask_tui.service import stores
from easytask_tui.service.peers import machine_agent
from easytask_tui.service.peers.machine_agent import MachineAgent
from easytask_tui.service.peers.membership import Membership, Topic
from easytask_tui.service.peers.own_attempts import OwnAttempts
from easytask_tui.store import places
from easytask_tui.store.database import StoreError
from easytask_tui.store.postgres.peers import PeerStage
from easytask_tui.store.reader import Reader

_LOOK_EVERY = 0.2
_FOR_A_LEADER = 5.0  # after that, the results wait in their files for a scheduler here


@contextmanager
def leaving(workspace: Workspace, membership: Membership) -> Iterator[None]:
    """For a scheduler that has been stopped. The caller closes its membership inside this."""
    membership.stage = PeerStage.FINISHING if _has_commands(workspace, membership) else PeerStage.LEFT
    yield
    if membership.stage is PeerStage.FINISHING:
        _start(workspace, membership.holder)


def _has_commands(workspace: Workspace, membership: Membership) -> bool:
    if membership.error or not membership.roster.has_standbys:
        return False
    with suppress(StoreError), closing(Reader(membership.server)) as reader:
        return machine_agent.has_commands(workspace) or bool(places.live_in(reader, membership.place))
    return False


def _start(workspace: Workspace, holder: str) -> None:
    subprocess.Popen(
        [sys.executable, "-P", "-m", __name__, str(workspace.root), holder],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        cwd="/",
        start_new_session=True,
    )


async def _report(workspace: Workspace, holder: str) -> None:
    server = stores.in_the_settings(workspace)
    assert server
    membership = Membership(workspace, server, holder)
    membership.stage = PeerStage.FINISHING
    if membership.start().is_replaced:
        return
    own, led_at = OwnAttempts(workspace, server), time.monotonic()
    membership.answer_with({Topic.ATTEMPTS: own.answer})
    following = asyncio.create_task(own.follow())
    with closing(MachineAgent(workspace, server, takes_more=False)):
        while not membership.is_replaced and (machine_agent.has_commands(workspace) or not following.done()):
            if membership.roster.leader:
                led_at = time.monotonic()
            elif time.monotonic() - led_at > _FOR_A_LEADER and _have_all_ended(workspace, own):
                break
            await asyncio.sleep(_LOOK_EVERY)
    membership.stage = PeerStage.LEFT
    membership.close()


def _have_all_ended(workspace: Workspace, own: OwnAttempts) -> bool:
    return own.have_all_ended and not machine_agent.is_running_commands(workspace)


if __name__ == "__main__":
    asyncio.run(_report(Workspace(Path(sys.argv[1])), sys.argv[2]))
