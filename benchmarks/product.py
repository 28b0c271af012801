"""easytask, driven as a user would, with every default left alone."""

import json
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from datetime import UTC, date, datetime, timedelta
from itertools import cycle
from pathlib import Path
from typing import Any

from benchmarks.processes import Terminal, Usage, background, run, scratch, timed, usage, wait_until
from benchmarks.workloads import AT_ONCE, Graph, command
from easytask_tui.config.workspace import Workspace
from easytask_tui.engine.model.events import Verb
from easytask_tui.service.client import Sender
from easytask_tui.service.presence import probe

EASYTASK = Path(sys.executable).with_name("easytask")
FIRST_ROW = "t0"
SETTLING = 5  # seconds, for the work of starting to be over


def easytask(folder: Path, *arguments: str) -> list[str | Path]:
    return [EASYTASK, "-C", folder, *arguments]


def idle_groups(tasks: int) -> list[dict[str, Any]]:
    """Chains of a hundred that are due on no day soon."""
    members = [
        {"name": f"t{n}", "cmd": "true", "dependency": f"(S:t{n - 1})" if n else None} for n in range(100)
    ]
    return [{"name": f"idle-{n}", "cron": "0 3 29 2 *", "tasks": members} for n in range(tasks // 100)]


def group_of(graph: Graph, cmd: str) -> dict[str, Any]:
    upstream = graph.upstream
    members = [{"name": name, "cmd": cmd, "depends_on": upstream.get(name)} for name in graph.names]
    return {"name": "graph", "max_parallel": AT_ONCE, "tasks": members}


def define(folder: Path, documents: Sequence[dict[str, Any]]) -> Workspace:
    (folder / "jobs").mkdir(exist_ok=True)
    (folder / "jobs" / "jobs.json").write_text(json.dumps(documents, indent=1))
    return Workspace(folder)


@contextmanager
def serving(folder: Path) -> Iterator[subprocess.Popen[bytes]]:
    with background(easytask(folder, "serve")) as process:
        wait_until(lambda: probe(Workspace(folder)).is_alive)
        yield process


def force(folder: Path, name: str = "graph") -> None:
    (answer,) = Sender(Workspace(folder), "cli").send(Verb.FORCE_RUN_TASK, [name])
    assert answer.accepted, answer.reason


def bare(graph: Graph, settings: Callable[[], str] = str) -> float:
    with scratch() as folder:
        define(folder, [group_of(graph, command(folder))]).settings_file.write_text(settings())
        with serving(folder):
            force(folder)
            wait_until(lambda: graph.has_run(folder), pause=0.2)
        return graph.figure(folder)


def embedded(graph: Graph) -> float:
    """In a console that shows the graph as it runs, with 10,000 other tasks loaded."""
    with scratch() as folder:
        workspace = define(folder, [group_of(graph, command(folder)), *idle_groups(10_000)])
        with closing(Terminal(easytask(folder))) as terminal:
            terminal.read_until(FIRST_ROW)
            wait_until(lambda: probe(workspace).is_alive)
            terminal.read_for(3)
            force(folder)
            while not graph.has_run(folder):
                terminal.read_for(0.2)
        return graph.figure(folder)


def idle_alone(seconds: float) -> Usage:
    with scratch() as folder:
        define(folder, idle_groups(1000))
        with serving(folder) as scheduler:
            time.sleep(SETTLING)
            return usage([scheduler.pid], seconds)


def idle_in_console(seconds: float) -> Usage:
    with scratch() as folder:
        define(folder, idle_groups(1000))
        with closing(Terminal(easytask(folder))) as terminal:
            terminal.read_until(FIRST_ROW)
            terminal.read_for(SETTLING)
            return usage([terminal.process.pid], seconds, terminal.read_for)


@contextmanager
def freezing() -> Iterator[Callable[[], float]]:
    """Gives a way to time `events freeze`, on another group each time."""
    with scratch() as folder:
        names = cycle(group["name"] for group in idle_groups(10_000))
        define(folder, idle_groups(10_000))
        with serving(folder):
            yield lambda: timed(easytask(folder, "events", "freeze", next(names)))


def simulating(days: int) -> float:
    with scratch() as folder:
        define(folder, [group | {"cron": "0 3 * * *"} for group in idle_groups(1000)])
        first = date(2030, 1, 1)
        span = ("--from", str(first), "--to", f"{first + timedelta(days=days)} 00:00")
        return timed(easytask(folder, "simulate", *span, "-o", "json"))


def backfilling(dates: int, *options: str) -> float:
    """The seconds of a whole `backfill --wait`, for a job that sleeps for one."""
    first, last = (str(datetime.now(UTC).date() - timedelta(days)) for days in (dates + 1, 2))
    with scratch() as folder:
        define(folder, [{"name": "job", "trigger_times": "09:00", "cmd": "sleep 1"}])
        with serving(folder):
            return timed(
                easytask(
                    folder, "events", "backfill", "job", "--from", first, "--to", last, "--wait", *options
                )
            )


def version() -> str:
    return run([EASYTASK, "--version"]).strip()
