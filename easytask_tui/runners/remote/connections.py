"""The scheduler's transports: one for each SSH host, and the broker for every other host."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from easytask_tui.config.broker import Broker, read_broker
from easytask_tui.config.secrets import Unavailable
from easytask_tui.config.settings import Settings, broker_of
from easytask_tui.runners.remote.messages import Reply, WorkerStatus
from easytask_tui.runners.remote.ssh.connection import SshConnection
from easytask_tui.runners.remote.ssh.logins import Logins
from easytask_tui.runners.remote.ssh.machines import Machines
from easytask_tui.runners.remote.ssh.route import Destination

if TYPE_CHECKING:
    from easytask_tui.runners.remote.broker.link import BrokerLink


class Connections:
    """`answer` is given a status, and the SSH destination that it came from. With no broker, Celery is not imported."""

    def __init__(
        self,
        root: Path,
        identity: str,
        answer: Callable[[WorkerStatus, str | None], Reply | None],
        is_wanted: Callable[[str], bool],
    ) -> None:
        self._root, self._identity, self._answer, self._is_wanted = root, identity, answer, is_wanted
        self.ssh: dict[str, Machines] = {}
        self._logins = Logins()
        self.broker: BrokerLink | None = None
        self.broker_fault: str | None = None  # why it cannot even be tried

    @property
    def broker_error(self) -> str | None:
        return self.broker.error if self.broker else self.broker_fault

    def configure(self, settings: Settings) -> None:
        hosts = settings.ssh_hosts
        self._logins.forget_refusals()  # a refresh tries again at once
        for name in self.ssh.keys() - hosts.keys():
            self.ssh.pop(name).close()
        for name, host in hosts.items():
            machines = self.ssh.setdefault(name, Machines())
            machines.configure(Destination.each_of(host, self._root), partial(self._connect, name))
        try:
            self.broker_fault = None
            self._use_broker(read_broker(setting) if (setting := broker_of(settings)) else None)
        except Unavailable as fault:
            self.broker_fault = str(fault)
        except ModuleNotFoundError:
            self.broker_fault = "Celery is not installed; install easytask-tui with its extra `celery`"

    def close(self) -> None:
        while self.ssh:
            self.ssh.popitem()[1].close()
        self._use_broker(None)

    def _connect(self, name: str, destination: Destination) -> SshConnection:
        def answer(status: WorkerStatus) -> Reply | None:
            return self._answer(status, destination.name)

        return SshConnection(
            name, destination, self._logins, self._identity, answer, partial(self._is_wanted, name)
        )

    def _use_broker(self, broker: Broker | None) -> None:
        if self.broker and self.broker.broker != broker:
            self.broker.close()
            self.broker = None
        if broker and not self.broker:
            from easytask_tui.runners.remote.broker.link import STATUSES, BrokerLink, replies_to

            def answer(status: WorkerStatus) -> None:
                if reply := self._answer(status, None):
                    link.send(replies_to(status["worker"]), reply)

            self.broker = link = BrokerLink(broker, STATUSES, answer)
