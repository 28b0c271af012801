"""What the leader does for the other schedulers of its store, and the problems that it has with them."""

import asyncio
import time
from collections.abc import Iterator
from functools import partial

from easytask_tui.config.settings import Settings
from easytask_tui.definitions.catalogue import Catalogue
from easytask_tui.engine.model.problems import ProblemKind
from easytask_tui.service.api import health
from easytask_tui.service.api.reload_plan import OTHER_FILES
from easytask_tui.service.log import log
from easytask_tui.service.peers import machine_agent, relay
from easytask_tui.service.peers.membership import Membership, Says, Topic, says
from easytask_tui.service.peers.supplies import NeededSupplies, Supplies, lacking
from easytask_tui.service.scheduler import Scheduler
from easytask_tui.service.threads import abandonable
from easytask_tui.store.postgres.peers import Peer, PeerStage

_LOOK_EVERY, _PAUSE_AFTER_A_FAULT = 0.5, 5.0
_TO_COPY_FILES = 10.0  # after a reload, before it is a problem that a standby has the old ones


class Leader:
    def __init__(self, scheduler: Scheduler, membership: Membership) -> None:
        self._scheduler, self._membership = scheduler, membership
        self._differs_since: dict[str, float] = {}  # by place
        self._machines = frozenset[str]()  # as the policy has them
        self._supplies = Supplies(profiles={}, variables=[])
        self._needs: tuple[Catalogue, NeededSupplies] | None = None

    async def run(self) -> None:
        scheduler, membership = self._scheduler, self._membership
        membership.answer_with(
            {
                Topic.HTTP: partial(relay.answer, scheduler.workspace),
                Topic.AGENT: partial(machine_agent.answer, scheduler.remote, asyncio.get_running_loop()),
                Topic.FILES: lambda _: str(scheduler.files.own.look().digest).encode(),
            }
        )
        while True:
            try:
                await self._take_a_turn()
            except Exception:  # if this ended, no standby would hear of the tasks that name its machine
                log.exception("the leader's check on its standbys has failed, and will be tried again")
                await asyncio.sleep(_PAUSE_AFTER_A_FAULT)
            await asyncio.sleep(_LOOK_EVERY)

    async def _take_a_turn(self) -> None:
        scheduler, membership = self._scheduler, self._membership
        if membership.machines != self._machines:
            self._machines = membership.machines
            scheduler.renew_policy()
        membership.says = {
            "health": health.of_the_leader(scheduler),
            "machines_with_work": scheduler.remote.machines_with_work(),
        }
        await scheduler.files.compare()
        if membership.roster.has_standbys:
            self._supplies = await abandonable(
                partial(self._own_supplies, scheduler.catalogue, scheduler.settings)
            )
        if not (scheduler.outage.is_under_way or membership.error):
            self._review_problems()

    def _own_supplies(self, catalogue: Catalogue, settings: Settings) -> Supplies:
        if self._needs is None or self._needs[0] is not catalogue:
            self._needs = catalogue, NeededSupplies.of(catalogue, settings)
        return self._needs[1].found_in(self._scheduler.workspace.root)

    def _review_problems(self) -> None:
        scheduler, found = self._scheduler, dict(self._faults())
        for place in scheduler.engine.names_with_condition(ProblemKind.STANDBY) | found.keys():
            scheduler.set_condition(ProblemKind.STANDBY, place, found.get(place))
        scheduler.review_waits_for_another_machine()

    def _faults(self) -> Iterator[tuple[str, str]]:
        """With the place of each."""
        membership = self._membership
        if self._scheduler.files.may_be_older:
            yield membership.place, OTHER_FILES
        for peer in membership.roster.peers.values():
            if peer.place != membership.place and (fault := self._fault_of(peer)):
                yield peer.place, fault

    def _fault_of(self, peer: Peer) -> str | None:
        if peer.stage != PeerStage.SERVING or not self._membership.roster.has_standbys:
            return None
        if not peer.is_alive:
            return "this standby is silent, so it would not take over. Start it, or acknowledge this if it has gone"
        if (difference := self._difference_from(says(peer))) is None:
            self._differs_since.pop(peer.place, None)
            return None
        since = self._differs_since.setdefault(peer.place, time.monotonic())
        return difference if time.monotonic() - since > _TO_COPY_FILES else None

    def _difference_from(self, told: Says) -> str | None:
        if "files" not in told:
            return None
        if told["files"] is None:
            return "this standby's files have errors; run `easytask check` there"
        if told["files"] != self._scheduler.files.loaded_digest():
            return "this standby's files differ from those that are loaded; copy them there"
        return lacking(told["supplies"], self._supplies) if "supplies" in told else None
