"""Asking every host what it has run for a workspace. Nothing is started, stopped or collected."""

from __future__ import annotations

import asyncio
import time
from collections import Counter
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from easytask_tui.config.settings import Settings
from easytask_tui.runners.files import is_a_look
from easytask_tui.runners.remote.connections import Connections
from easytask_tui.runners.remote.messages import PROTOCOL, Reply, WorkerStatus

_PATIENCE = 10.0
_FOR_UNKNOWN_WORKERS = 3.0  # longer than an idle agent's pause between statuses
_POLL = 0.05


class Survey(NamedTuple):
    started: dict[str, Counter[str]]  # by host: how many attempts of each task
    running: dict[str, tuple[str, str]]  # by key: the host and the task
    silent: dict[str, str]  # by host: why


async def ask_hosts(
    root: Path, settings: Settings, identity: str, since: float, workers: Collection[str]
) -> Survey:
    """`workers` are those on the broker that are expected to answer."""
    found, answered, began = Survey({}, {}, {}), set[str](), time.monotonic()

    def answer(status: WorkerStatus, ssh: str | None) -> Reply | None:
        host = status["queues"][0] if ssh else status["worker"]
        agent = f"{host} {ssh}" if ssh else host
        for key, held in status["holdings"].get(identity, {}).items():
            if "name" in held and not is_a_look(key):
                found.running[key] = host, held["name"]
        if agent in answered:
            return None
        if (started := status.get("started", {}).get(identity)) is not None:
            found.started.setdefault(host, Counter()).update(started)
            answered.add(agent)
            return None
        return Reply(
            protocol=PROTOCOL,
            workspace=identity,
            stamp=status["stamp"],
            decisions={},
            started_within=time.time() - since,
        )

    def silent() -> dict[str, str | None]:
        """With the cause, if it is known."""
        over_ssh = {
            f"{name} ({destination})" if machines.has_several else name: connection.error
            for name, machines in connections.ssh.items()
            for destination, connection in machines.by_destination.items()
            if f"{name} {destination}" not in answered
        }
        return over_ssh | {worker: connections.broker_error for worker in workers if worker not in answered}

    connections = Connections(root, identity, answer, lambda _: True)
    try:
        connections.configure(settings)
        least = _FOR_UNKNOWN_WORKERS if connections.broker else 0
        while (waited := time.monotonic() - began) < least or (
            None in silent().values() and waited < _PATIENCE
        ):
            await asyncio.sleep(_POLL)
        found.silent.update({host: cause or "it did not answer" for host, cause in silent().items()})
    finally:
        connections.close()
    return found
