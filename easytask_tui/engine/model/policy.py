"""The settings that the engine uses."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, tzinfo

from easytask_tui.config.host_settings import names_of_machine
from easytask_tui.config.settings import Settings
from easytask_tui.config.validation.alerts import Alert, alert
from easytask_tui.config.validation.limits import LONGEST_ITEM_IN_POSTGRES
from easytask_tui.engine.model.holds import HERE


@dataclass(frozen=True, slots=True, kw_only=True)
class Policy:
    zone: tzinfo = UTC
    grace: float = 300
    remind_every: float = 3600
    max_parallel: int = 64
    pools: Mapping[str, int] = field(default_factory=dict)
    own_names: frozenset[str] = frozenset({HERE})  # of this machine
    local_hosts: frozenset[str] = frozenset()
    ssh_hosts: frozenset[str] = frozenset()
    machines: frozenset[str] = frozenset()  # the names of every machine that has a scheduler of this store
    host_slots: Mapping[str, int] = field(default_factory=dict)  # of the hosts that set their own
    alert: Alert = ()  # for jobs that have none of their own
    not_secret: tuple[str, ...] = ()
    shared_folders: bool = False
    longest_item: int | None = None  # in bytes, if the store has a limit
    # Set for a scheduler that serves one command: it fires no triggers, and starts only these jobs.
    only: frozenset[str] | None = None

    @classmethod
    def of(
        cls,
        settings: Settings,
        *,
        machine: str = HERE,
        machines: frozenset[str] = frozenset(),
        only: frozenset[str] | None = None,
    ) -> "Policy":
        return cls(
            zone=settings.zone,
            grace=settings.grace,
            remind_every=settings.remind_every,
            max_parallel=settings.max_parallel,
            pools=settings.pools,
            own_names=names_of_machine(machine).difference(settings.ssh_hosts),
            local_hosts=frozenset(map(str.casefold, settings.local_hosts)),
            ssh_hosts=frozenset(settings.ssh_hosts),
            machines=machines.difference(settings.ssh_hosts),
            host_slots={
                name.casefold(): host.max_parallel
                for name, host in settings.hosts.items()
                if host.max_parallel
            },
            alert=() if settings.alert is None else alert(settings.alert),
            not_secret=settings.not_secret,
            shared_folders=settings.shared_folders,
            longest_item=LONGEST_ITEM_IN_POSTGRES if settings.store else None,
            only=only,
        )

    def is_here(self, host: str | None) -> bool:
        return host is None or host.casefold() in self.own_names or host.casefold() in self.local_hosts

    def is_a_schedulers(self, host: str | None) -> bool:
        """Such a name means its own machine, whichever leads."""
        return host is not None and host.casefold() in self.machines

    def uses_ssh(self, host: str | None) -> bool:
        return host is not None and host.casefold() in self.ssh_hosts

    def host_for(self, name: str | None) -> str:
        """The one name by which a host's slots are counted."""
        return HERE if name is None or self.is_here(name) else name.casefold()

    def slots_on(self, host: str) -> int:
        if not self.host_slots:
            return self.max_parallel
        named = (size for name, size in self.host_slots.items() if self.host_for(name) == host)
        return min(named, default=self.max_parallel)
