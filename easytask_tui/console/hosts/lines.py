"""The words of the hosts screen."""

from collections import Counter
from collections.abc import Sequence

from rich.text import Text

from easytask_tui.console.drawing import labelled
from easytask_tui.console.live import Live
from easytask_tui.console.look import Look
from easytask_tui.console.text import in_columns, one_line, shortened
from easytask_tui.definitions.states import State
from easytask_tui.engine.explain.phrases import counted, span
from easytask_tui.service.reading.hosts import Host, HostOrAttempt, HostStatus
from easytask_tui.store.hosts import LiveAttempt

_JUST_NOW = 10  # seconds; a healthy worker is stored only every five


def _widths(width: int) -> tuple[int, ...]:
    """Of host, status, tasks, load and last seen. The worker has what is left."""
    return min(max(width // 4, 12), 44), 14, 7, 5, 10


def _columns(width: int, *cells: Text) -> Text:
    return in_columns(cells, _widths(width), " " if width < 110 else "  ")


class Painter:
    def __init__(self, live: Live, look: Look) -> None:
        self._live, self._look = live, look

    def title(self, hosts: Sequence[Host]) -> Text:
        look, tally = self._look, Counter(host.status for host in hosts)
        waiting = sum(
            attempt.state is State.TRIGGER
            for host in hosts
            if host.status < HostStatus.UP
            for attempt in host.attempts
        )
        over_ssh = [host.status for host in hosts if host.worker and host.worker.ssh]
        ssh_up, is_known = over_ssh.count(HostStatus.UP), not self._live.is_outdated
        unserved = "waiting" if over_ssh else "with no worker"
        workers_up = tally[HostStatus.UP] - ssh_up
        parts = [
            (f"{counted(ssh_up, 'SSH host')} up", is_known and ssh_up, look.muted),
            (f"{counted(workers_up, 'worker')} up", is_known and (workers_up or not over_ssh), look.muted),
            (
                f"{tally[HostStatus.UNREACHABLE]:,} unreachable",
                tally[HostStatus.UNREACHABLE],
                f"bold {look.bad}",
            ),
            (
                f"{counted(waiting, 'task')} {unserved}",
                waiting,
                f"bold {look.warning}",
            ),
        ]
        shown = (Text(words, style) for words, count, style in parts if count)
        return Text("   ").join([Text(" Hosts", look.strong), *shown])

    def heading(self, width: int) -> Text:
        titles = map(Text, ("HOST", " STATUS", "  TASKS", " LOAD", " LAST SEEN", "WORKER"))
        return Text.assemble("  ", _columns(width, *titles), style=self._look.muted)

    def line(self, entry: HostOrAttempt, width: int, *, at_cursor: bool) -> Text:
        look, room = self._look, _widths(width)[0]
        if isinstance(entry, Host):
            name, cells = Text(shortened(", ".join(entry.names), room), look.strong), self._host(entry)
        else:
            name, cells = Text(f"  {shortened(entry.name, room - 2)}"), self._attempt(entry)
        if at_cursor:
            name.stylize(look.cursor_name)
        drawn = Text.assemble(" ", _columns(width, name, *cells))
        if self._live.is_outdated:
            drawn.stylize("dim")
        return drawn

    def _host(self, host: Host) -> list[Text]:
        look, worker = self._look, host.worker
        is_up = worker and worker.reachable
        # A worker may run the tasks of other workspaces too.
        tasks = worker.running if worker and is_up else len(host.attempts)
        held = Text(" held ", look.caution) if host.holds else Text()
        which = Text(one_line(f"ssh {worker.ssh}" if worker.ssh else worker.id) if worker else "", look.muted)
        return [
            self._status(host),
            Text(f"{tasks:>7,}"),
            Text(
                f"{worker.load:5.2f}" if worker and is_up else "",
                look.warning if worker and worker.load > 1 else "",
            ),
            Text(
                f" {self._last_seen(worker.last_seen)}" if worker else "", look.muted if is_up else look.bad
            ),
            Text(" ").join(filter(None, [held, which])),
        ]

    def _status(self, host: Host) -> Text:
        look = self._look
        if host.status is HostStatus.LOCAL:
            return Text(" ● here", look.muted)
        if self._live.is_outdated:  # only a running scheduler hears from workers
            return Text(" ○ unknown", look.muted)
        if host.status is HostStatus.NO_WORKER:
            return Text(" ○ no worker", f"bold {look.bad}" if host.attempts else look.warning)
        if host.status is HostStatus.UNREACHABLE:
            return Text(" ✗ unreachable", f"bold {look.bad}")
        return Text(" ● up", look.good)

    def _last_seen(self, moment: float) -> str:
        clock = self._live.clock
        if not moment:
            return "never"
        return "just now" if clock.now() - moment < _JUST_NOW else clock.moment(moment)

    def _attempt(self, attempt: LiveAttempt) -> list[Text]:
        took = span(max(int(self._live.as_of - attempt.since), 1))
        reason = Text(f"  {one_line(attempt.reason)}", self._look.muted)
        return [self._look.badge(attempt.state), Text.assemble(f"{took:>7}", reason)]

    def in_full(self, host: Host) -> list[Text]:
        look, worker = self._look, host.worker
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
            facts.append(("last seen", self._live.clock.in_full(worker.last_seen), ""))
        return labelled(facts, 11, look)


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
