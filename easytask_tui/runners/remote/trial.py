"""Trying hosts as a job would: each is given a command that does nothing, by a runner of its own."""

from __future__ import annotations

import asyncio
import tempfile
import time
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple
from uuid import uuid4

from easytask_tui.config.host_settings import HostSettings
from easytask_tui.config.settings import Settings
from easytask_tui.definitions.catalogue import Source, Task
from easytask_tui.engine.model.attempts import Ended, Ending, Launch, Report
from easytask_tui.runners.logs_folder import day_of
from easytask_tui.runners.remote.messages import queue_of
from easytask_tui.runners.remote.runner import RemoteRunner, SchedulerAccess
from easytask_tui.runners.remote.spool import Spool
from easytask_tui.runners.runner import no_runner_for

_WORKER_WITHIN, _ALL_WITHIN, _TURN_WITHIN = 10.0, 45.0, 3600.0
_POLL_INTERVAL = 0.05
_TIME_FOR_LAST_REPLY = 0.2  # without that reply, the host would keep the result


class HostTrial(NamedTuple):
    host: str
    fault: str | None


async def try_hosts(root: Path, settings: Settings, hosts: Sequence[str]) -> list[HostTrial]:
    machines: dict[str, HostSettings | None] = {}  # each is tried as if it had a name of its own
    for name in hosts:
        if (host := settings.ssh_hosts.get(queue_of(name))) and len(host.ssh) > 1:
            machines |= {f"{name} ({each})": host.model_copy(update={"ssh": (each,)}) for each in host.ssh}
        else:
            machines[name] = host
    settings = settings.model_copy(update={"hosts": {name: host for name, host in machines.items() if host}})
    ends: dict[str, Ended] = {}

    def report_now(reports: Sequence[Report]) -> bool:
        ends.update({report.key: report for report in reports if isinstance(report, Ended)})
        return True

    async def try_host(host: str) -> HostTrial:
        ssh = runner.connections.ssh.get(queue_of(host))
        launch = _launch(host, _TURN_WITHIN if ssh else _WORKER_WITHIN)
        if not runner.serves(launch):
            return HostTrial(host, no_runner_for(host))
        runner.launch(launch)
        give_up_at, transport = time.monotonic() + _ALL_WITHIN, ssh or runner.connections.broker
        while (end := ends.get(launch.key)) is None:
            if transport and transport.error:
                if transport is runner.connections.broker:
                    return HostTrial(host, f"the broker cannot be reached: {transport.error}")
                return HostTrial(host, transport.error)
            if ssh and ssh.waits_its_turn:
                give_up_at = time.monotonic() + _ALL_WITHIN
            if time.monotonic() > give_up_at:
                return HostTrial(
                    host, f"a command that does nothing did not end within {_ALL_WITHIN:g} seconds"
                )
            await asyncio.sleep(_POLL_INTERVAL)
        await asyncio.sleep(_TIME_FOR_LAST_REPLY)
        succeeded = end.how is Ending.EXITED and end.exit_code == 0
        return HostTrial(host, None if succeeded else end.detail or f"bash exited with {end.exit_code}")

    with tempfile.TemporaryDirectory() as folder:
        access = SchedulerAccess(report_now, ends.__contains__, lambda _: None, lambda *_: None)
        # Paths in the settings start from the real workspace, and nothing is written there.
        runner = RemoteRunner(Spool(root, Path(folder)), settings, "test", [], access, always_offers=True)
        runner.open()
        try:
            return await asyncio.gather(*map(try_host, machines))
        finally:
            runner.close()


def _launch(host: str, patience: float) -> Launch:
    now, name = datetime.now(UTC), "agents-test"
    task = Task(source=Source("", 0), name=name, full_name=name, cmd="true", task_accept_expiry_time=patience)
    return Launch(f"{day_of(now.timestamp())}/{uuid4().hex}", task, 0, 1, now.date(), now, queue=host)
