"""Every known host, each followed by its tasks."""

import socket
from collections import defaultdict
from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple, TypeAlias

from easytask_tui.config.settings import settings_from_store
from easytask_tui.engine.model.attempts import Worker
from easytask_tui.engine.model.holds import HERE, on_host
from easytask_tui.engine.model.policy import Policy
from easytask_tui.schedule.days import Instant
from easytask_tui.store import hosts
from easytask_tui.store.hosts import LiveAttempt
from easytask_tui.store.reader import Reader


class HostStatus(IntEnum):
    """The most urgent first."""

    UNREACHABLE = 1
    NO_WORKER = 2
    UP = 3
    LOCAL = 4


class Host(NamedTuple):
    """A worker, a name that has none, or this machine."""

    names: Sequence[str]
    status: HostStatus
    worker: Worker | None
    attempts: Sequence[LiveAttempt]
    holds: dict[str, str]  # the reason, for each of its names that is held

    def entries(self) -> list["HostOrAttempt"]:
        return [self, *self.attempts]


HostOrAttempt: TypeAlias = Host | LiveAttempt


def identity_of(entry: HostOrAttempt) -> str | int:
    if isinstance(entry, LiveAttempt):
        return entry.run_id
    return f"worker {entry.worker.id}" if entry.worker else on_host(entry.names[0])


def read_hosts(reader: Reader, now: Instant) -> list[Host]:
    policy = Policy.of(settings_from_store(reader.scheduler().settings), machine=socket.gethostname())
    workers, holds = hosts.recent_workers(reader, now), hosts.holds(reader, now)
    taken: dict[str | None, list[LiveAttempt]] = defaultdict(list)  # by worker; None is this machine
    waiting: dict[str, list[LiveAttempt]] = defaultdict(list)  # by name
    for attempt in hosts.live_attempts(reader):
        if attempt.queue and not attempt.worker:
            waiting[attempt.queue.casefold()].append(attempt)
        else:
            taken[attempt.worker].append(attempt)

    def host(names: Sequence[str], status: HostStatus, worker: Worker | None, own: list[LiveAttempt]) -> Host:
        attempts = own + [attempt for name in names for attempt in waiting.pop(name, [])]
        held = {name: holds[on_host(name)] for name in names if on_host(name) in holds}
        return Host(names, status, worker, attempts, held)

    # What waits is listed under the worker that is likeliest to take it.
    found = [
        host(each.queues, HostStatus.UP if each.reachable else HostStatus.UNREACHABLE, each, taken[each.id])
        for each in sorted(workers, key=lambda each: not each.reachable)
    ]
    named = {name.casefold() for name in hosts.hosts_named(reader)}
    named |= {scope.removeprefix(on_host("")) for scope in holds if scope.startswith(on_host(""))}
    unserved = {name for name in named if not policy.is_here(name)}.difference(
        *(each.queues for each in workers)
    )
    found += [host([name], HostStatus.NO_WORKER, None, []) for name in unserved | waiting.keys()]
    found.append(host([HERE, *sorted(policy.local_hosts - {HERE})], HostStatus.LOCAL, None, taken[None]))
    return sorted(found, key=lambda each: (each.status, each.names, identity_of(each)))
