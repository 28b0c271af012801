"""`easytask serve`: a scheduler that leads, and with a store in PostgreSQL also stands by, in turns."""

import gc
import time
from collections.abc import Callable
from contextlib import ExitStack, closing

from easytask_tui.config.settings import Settings, read_settings
from easytask_tui.config.workspace import Workspace, WorkspaceError
from easytask_tui.service import state_folder, stores, taking_the_store
from easytask_tui.service.peers.machine_agent import MachineAgent
from easytask_tui.service.peers.membership import lock_identity
from easytask_tui.service.peers.own_files import OwnFiles
from easytask_tui.service.presence import Mode
from easytask_tui.service.scheduler import Scheduler
from easytask_tui.service.starting.scheduler_thread import SchedulerThread
from easytask_tui.service.starting.standby import Standby
from easytask_tui.service.starting.startup import AsStandby, open_as_standby, open_scheduler, take_lock
from easytask_tui.store.database import DatabaseServer, LeaseHeld, StoreAway, present_format
from easytask_tui.store.postgres.peers import Peers, PeerStage

_TRY_AGAIN_AFTER = 0.5


class ServiceProcess:
    """Any thread, or a signal handler, may call `stop`."""

    def __init__(
        self, workspace: Workspace, announce: Callable[[list[str]], None], when_stoppable: Callable[[], None]
    ) -> None:
        self._workspace, self._announce, self._when_stoppable = workspace, announce, when_stoppable
        self._role: SchedulerThread | Standby | None = None
        self._stopped_for: str | None = None
        self._has_started = False
        self._last_leader: str | None = None  # until a takeover from it has gone through

    def stop(self, reason: str) -> None:
        self._stopped_for = reason
        if self._role:
            self._role.stop(reason)

    def alone(self, *, take_over: bool, held: bool) -> None:
        """If a standby joins and replaces it, it becomes one."""
        try:
            scheduler = open_scheduler(self._workspace, Mode.SERVICE, take_over=take_over, held=held)
            was_replaced = self._lead(scheduler)
            if not was_replaced:
                return
        except (taking_the_store.OnlyForStandbys, LeaseHeld):
            if not take_over:  # from a console that was leading when the standby joined
                raise
        self.as_standby(held=False)

    def as_standby(self, *, held: bool) -> None:
        workspace = self._workspace
        if (server := stores.in_the_settings(workspace)) is None:
            raise WorkspaceError(
                "a standby needs a store in PostgreSQL.\n"
                "  Give `store` in easytask.toml, and move the history there with `easytask move-store`."
            )
        own = read_settings(workspace)
        state_folder.prepare(workspace, own.state_dir)
        with ExitStack() as at_the_end:
            lock = take_lock(workspace, Mode.SERVICE, take_over=False)
            at_the_end.callback(lock.release)
            if not self._has_started:
                _check_before_joining(workspace, server)
            at_the_end.enter_context(closing(MachineAgent(workspace, server)))
            standby = AsStandby(lock, own, OwnFiles(workspace))
            while not self._stopped_for and self._take_a_turn(server, standby, held=held):
                held = False

    def _take_a_turn(self, server: DatabaseServer, standby: AsStandby, *, held: bool) -> bool:
        """Leads if the lease is free, and otherwise stands by. Says whether there is to be another turn."""
        try:
            try:
                scheduler = open_as_standby(self._workspace, standby, held=held)
                self._last_leader = scheduler.taken_from or self._last_leader
                scheduler.taken_from = self._last_leader
                return self._lead(scheduler, standby.settings)
            except LeaseHeld:
                if held:
                    raise WorkspaceError(
                        "another scheduler leads, so --held would hold nothing.\n"
                        "  Leave it out, and use `easytask events hold --all`."
                    ) from None
            waiting = Standby(self._workspace, server, *standby)
            self._last_leader = waiting.last_leader
            self._take_on(waiting)
            waiting.run(self._started)
            return not waiting.is_stopped
        except StoreAway:
            if not self._has_started:
                raise
            time.sleep(_TRY_AGAIN_AFTER)
            return True

    def _lead(self, scheduler: Scheduler, own: Settings | None = None) -> bool:
        """Says whether a standby has replaced it."""
        host = SchedulerThread(scheduler, own)
        self._take_on(host)
        host.run(lambda: self._started(host.greeting()))
        if host.was_replaced and scheduler.membership and scheduler.membership.roster.has_standbys:
            gc.unfreeze()  # so that its engine can go
            return True
        host.check_ending()
        return False

    def _take_on(self, role: SchedulerThread | Standby) -> None:
        self._role = role
        self._when_stoppable()
        if self._stopped_for:
            role.stop(self._stopped_for)

    def _started(self, messages: list[str]) -> None:
        if isinstance(self._role, SchedulerThread):
            self._last_leader = None
            gc.freeze()  # a pass over a million tasks would hold up triggers for seconds
        gc.enable()
        self._has_started = True
        self._announce(messages)


def _check_before_joining(workspace: Workspace, server: DatabaseServer) -> None:
    if present_format(server) is None:
        return
    taking_the_store.note_as_its_own(workspace, server)
    with closing(Peers(server)) as peers:
        twin = peers.roster().peers.get(stores.place_of(workspace))
    if twin is None or not twin.is_alive:
        return
    if twin.stage == PeerStage.SERVING and twin.lock != lock_identity(workspace):
        raise WorkspaceError(
            f"another scheduler of this store is in {twin.place}, or was a moment ago.\n"
            "  Two machines of one name need folders of different names."
        )
