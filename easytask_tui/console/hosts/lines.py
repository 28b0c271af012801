"""The words of the hosts screen."""

from collections import Counter
from collections.abc import Sequence

from rich.text import Text

from easytask_tui.console.clock import Clock
from easytask_tui.console.drawing import fact_lines
from easytask_tui.console.live import Live
from easytask_tui.console.look import Look
from easytask_tui.console.table import BADGE_WIDTH, Cell, Column, Name, TableLayout, by_width
from easytask_tui.console.text import one_line
from easytask_tui.definitions.states import State
from easytask_tui.engine.explain.phrases import counted, span
from easytask_tui.service.reading.hosts import Host, HostOrAttempt, HostStatus
from easytask_tui.store.hosts import LiveAttempt

_JUST_NOW = 10  # seconds; a healthy worker is stored only every five
_GAP = by_width({0: 1, 110: 2})
TABLE = TableLayout(
    [
        Column("HOST", lambda room: min(max(room.width // 4, 12), 44), gap=_GAP),
        Column(" STATUS", BADGE_WIDTH, gap=_GAP),
        Column("TASKS", 7, align="right", gap=_GAP),
        Column(" LOAD", 5, gap=_GAP),
        Column(" LAST SEEN", 10, gap=_GAP),
        Column("WORKER"),
    ]
)


def title(hosts: Sequence[Host], live: Live, look: Look) -> Text:
    tally = Counter(host.status for host in hosts)
    over_ssh = [host.status for host in hosts if host.worker and host.worker.ssh]
    parts = [Text(" Hosts", look.strong)]
    if not live.is_outdated:
        ssh_up = over_ssh.count(HostStatus.UP)
        workers_up = tally[HostStatus.UP] - ssh_up
        if ssh_up:
            parts.append(Text(f"{counted(ssh_up, 'SSH host')} up", look.muted))
        if workers_up or not over_ssh:
            parts.append(Text(f"{counted(workers_up, 'worker')} up", look.muted))
    if unreachable := tally[HostStatus.UNREACHABLE]:
        parts.append(Text(f"{unreachable:,} unreachable", f"bold {look.bad}"))
    down = (host for host in hosts if host.status < HostStatus.UP)
    if waiting := sum(attempt.state is State.TRIGGER for host in down for attempt in host.attempts):
        how = "waiting" if over_ssh else "with no worker"
        parts.append(Text(f"{counted(waiting, 'task')} {how}", f"bold {look.warning}"))
    return Text("   ").join(parts)


def cells_of(entry: HostOrAttempt, live: Live, look: Look) -> Sequence[Cell]:
    return _of_host(entry, live, look) if isinstance(entry, Host) else _of_attempt(entry, live, look)


def _of_host(host: Host, live: Live, look: Look) -> Sequence[Cell]:
    tasks, load, last_seen = len(host.attempts), Text(), Text()
    about = [Text(" held ", look.caution)] if host.holds else []
    if worker := host.worker:
        last_seen = Text(
            f" {_last_seen(worker.last_seen, live.clock)}", look.muted if worker.reachable else look.bad
        )
        about.append(Text(one_line(f"ssh {worker.ssh}" if worker.ssh else worker.id), look.muted))
        if worker.reachable:
            tasks = worker.running  # it may run the tasks of other workspaces too
            load = Text(f"{worker.load:5.2f}", look.warning if worker.load > 1 else "")
    name = Name(", ".join(host.names), look.strong)
    return name, _status(host, live, look), Text(f"{tasks:,}"), load, last_seen, Text(" ").join(about)


def _status(host: Host, live: Live, look: Look) -> Text:
    if host.status is HostStatus.LOCAL:
        return Text(" ● here", look.muted)
    if live.is_outdated:  # only a running scheduler hears from workers
        return Text(" ○ unknown", look.muted)
    if host.status is HostStatus.NO_WORKER:
        return Text(" ○ no worker", f"bold {look.bad}" if host.attempts else look.warning)
    if host.status is HostStatus.UNREACHABLE:
        return Text(" ✗ unreachable", f"bold {look.bad}")
    return Text(" ● up", look.good)


def _last_seen(moment: float, clock: Clock) -> str:
    if not moment:
        return "never"
    return "just now" if clock.now() - moment < _JUST_NOW else clock.moment(moment)


def _of_attempt(attempt: LiveAttempt, live: Live, look: Look) -> Sequence[Cell]:
    took = span(max(int(live.as_of - attempt.since), 1))
    reason = Text(f" {one_line(attempt.reason)}", look.muted)
    return Name(attempt.name, before=Text("  ")), attempt.state, Text(took), reason


def in_full(host: Host, live: Live, look: Look) -> list[Text]:
    worker = host.worker
    facts: list[tuple[str, str | None, str]] = [
        *(("hold", reason, look.warning) for reason in host.holds.values()),
        ("cause", worker.error if worker else None, look.bad),
        ("to fix", _advice(host), ""),
    ]
    if worker:
        facts.append(
            ("ssh", worker.ssh, "") if worker.ssh else ("worker", f"{worker.id}, on {worker.host}", "")
        )
    if worker and worker.last_seen:
        facts.append(("last seen", live.clock.in_full(worker.last_seen), ""))
    return fact_lines(facts, 11, look)


def _advice(host: Host) -> str:
    command = f"`easytask worker --queues {','.join(host.names)}`"
    if host.status is HostStatus.NO_WORKER:
        return (
            f"Give `ssh` under [hosts.{host.names[0]}], or start {command} there, with a broker set. "
            "If it is this machine, list it in local_hosts."
        )
    if host.status is HostStatus.UNREACHABLE:
        tasks = " Its tasks may still be running: they end when it is back, or when you mark them."
        over_ssh = host.worker and host.worker.ssh
        check = f"then `easytask agents test {host.names[0]}`" if over_ssh else f"and {command} on it"
        return f"Check that host, {check}.{tasks if host.attempts else ''}"
    return ""
