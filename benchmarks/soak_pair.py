"""The soak with two schedulers on PostgreSQL. The leader is killed, stopped or suspended, again and again."""

import os
import shutil
import signal
import time
from collections import Counter
from multiprocessing.process import BaseProcess
from pathlib import Path

from benchmarks import soak_faults
from benchmarks.processes import wait_until
from benchmarks.soak_run import BETWEEN_EVENTS, Soak
from easytask_tui.config.workspace import Workspace, WorkspaceError
from easytask_tui.service.client import Sender
from easytask_tui.service.presence import probe
from easytask_tui.store.postgres.server import Postgres
from tests.support.cluster import Broker
from tests.support.postgres import Cluster
from tests.support.ssh_host import SshHost

_LONGEST_LEAD = 2.0
_WAYS = {signal.SIGKILL: 6, signal.SIGTERM: 3, signal.SIGSTOP: 1}


class PairSoak(Soak):
    def __init__(self, folder: Path, seed: int, fault: str | None, host: SshHost, broker: Broker) -> None:
        super().__init__(folder, seed, fault, host, broker)
        self._cluster = Cluster().start()
        self._store = Postgres(url := self._cluster.url("postgres"))
        settings = self._workspace.settings_file
        settings.write_text(f'store = "{url}"\nshared_folders = true\n{settings.read_text()}')
        (second := folder / "second").mkdir()
        shutil.copy(settings, second)
        for name in ("jobs", "in"):
            (second / name).symlink_to(folder / name)
        self._leader, self._standby = self._workspace, Workspace(second)
        self._running: dict[Path, BaseProcess] = {}
        self._operator.troubles = (WorkspaceError,)
        self._ways: Counter[str] = Counter()

    def close(self) -> None:
        for each in self._running.values():
            each.kill()
            each.join()
        self._cluster.close()

    def storm(self, kills: int) -> None:
        for each in (self._leader, self._standby):
            self._join(each)
        for (way,) in (self._rng.choices(list(_WAYS), list(_WAYS.values())) for _ in range(kills)):
            self._operator.sender = Sender(self._rng.choice([self._leader, self._standby]), "cli")
            until = time.monotonic() + self._rng.uniform(0, _LONGEST_LEAD)
            while time.monotonic() < until:
                self._operator.act()
                time.sleep(BETWEEN_EVENTS)
            self._read_now_and_then()
            self._replace_the_leader(way)
            self._kills += way == signal.SIGKILL
            self._ways[way.name] += 1
            self._read_now_and_then()
        self._operator.sender = Sender(self._leader, "cli")
        print(f"{kills} takeovers: {dict(self._ways)}")

    def _replace_the_leader(self, way: signal.Signals) -> None:
        old, new = self._leader, self._standby
        process = self._running[old.root]
        pid = process.pid
        assert pid
        os.kill(pid, way)
        if way != signal.SIGSTOP:
            process.join()
            assert process.exitcode in (0, -9), "a scheduler ended by itself"
        if way == signal.SIGKILL:  # as ten seconds would
            self._cluster.sql("UPDATE easytask_lease SET expires_at = 0")
        self._operator.sender = Sender(new, "cli")
        self._operator.act()
        wait_until(lambda: (found := probe(new)).is_alive and not found.standby)
        if way == signal.SIGSTOP:
            os.kill(pid, signal.SIGCONT)
            wait_until(lambda: probe(old).standby)
        else:
            self._join(old)
        self._leader, self._standby = new, old

    def _join(self, workspace: Workspace) -> None:
        arguments = workspace.root, self._fault, "--standby"
        process = self._running[workspace.root] = self._processes.Process(
            target=soak_faults.serve, args=arguments
        )
        process.start()
        wait_until(lambda: probe(workspace).pid == process.pid)

    def calm(self, seconds: float, runs: int) -> None:
        """It takes no samples. Growth is the other mode's to judge."""
        until = time.monotonic() + seconds
        while time.monotonic() < until or self._task_runs() < runs:
            self._operator.act()
            time.sleep(BETWEEN_EVENTS)
            self._read_now_and_then()

    def _errors(self) -> list[str]:
        """A leader that wakes rightly says that it lost its lease."""
        return [
            each for each in super()._errors() if not each.endswith("nothing will start until it is back")
        ]
