"""`easytask stop --all`."""

import time
from contextlib import closing, suppress
from pathlib import Path

from easytask_tui.config.workspace import Workspace
from easytask_tui.service import lock, stores
from easytask_tui.service.peers import relay
from easytask_tui.service.transport import NoAnswer
from easytask_tui.store.postgres.peers import Peers, PeerStage, Silent

_PATIENCE, _POLL = 60, 0.1


def stop_all(workspace: Workspace) -> list[str]:
    """The leader goes last, so that none takes over. Gives the place of each."""
    stopped, give_up = dict[str, None](), time.monotonic() + _PATIENCE
    server = stores.in_use(workspace)
    assert not isinstance(server, Path)
    with closing(Peers(server)) as peers:
        while True:
            roster = peers.roster()
            alive = [
                each.place
                for each in roster.peers.values()
                if each.is_alive and each.stage == PeerStage.SERVING
            ]
            if not alive and not lock.is_held(workspace):
                return list(stopped)
            if time.monotonic() > give_up:
                raise NoAnswer(f"the scheduler in {alive[0] if alive else workspace.root} has not stopped")
            standbys = [each for each in alive if each != roster.leader]
            for place in standbys or alive:
                with suppress(Silent):
                    relay.ask(peers, place, "/stop", b"{}", relay.owner_of(workspace), _PATIENCE)
                stopped[place] = None
            time.sleep(_POLL)
