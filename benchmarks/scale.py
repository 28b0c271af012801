"""Large workspaces: starting, refreshing, and asking about one task. Each file holds one chain of 100.

No two commands are alike.
"""

import json
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import psutil

from benchmarks.processes import Terminal, scratch, timed, usage, wait_until
from benchmarks.product import FIRST_ROW, easytask, idle_groups, serving
from benchmarks.report import Report
from easytask_tui.config.workspace import Workspace
from easytask_tui.engine.model.events import Event, Verb
from easytask_tui.engine.simulate.outlook import look_ahead
from easytask_tui.engine.simulate.simulation import Simulation
from easytask_tui.schedule.series import DAY
from easytask_tui.service import engine_copy
from easytask_tui.service.client import Sender
from easytask_tui.store.reader import Reader

# Its command writes when it started. With no catch-up, a trigger that is missed leaves a gap.
_TICK = {"name": "tick", "every": "1s", "cmd": "date +%s.%N >> ticks"}


class Started(NamedTuple):
    seconds: float  # until it answers
    cpu: float
    memory: float  # MiB
    process: psutil.Process


def write_chains(folder: Path, tasks: int, cmd: str = "true") -> None:
    (folder / "jobs").mkdir(exist_ok=True)
    (folder / "jobs/tick.json").write_text(json.dumps(_TICK))
    for group in idle_groups(tasks):
        tasks_of_it = [
            each | {"cmd": f"{cmd} --job {group['name']} --step {each['name']}"} for each in group["tasks"]
        ]
        text = json.dumps(group | {"tasks": tasks_of_it}, indent=1)
        (folder / "jobs" / f"{group['name']}.json").write_text(text)


def _cpu(process: psutil.Process) -> float:
    return sum(process.cpu_times()[:2])


@contextmanager
def _started(folder: Path) -> Iterator[Started]:
    began = time.perf_counter()
    with serving(folder) as scheduler:
        process = psutil.Process(scheduler.pid)
        yield Started(time.perf_counter() - began, _cpu(process), usage([process.pid], 0.1).memory, process)
        Sender(Workspace(folder), "cli").stop_scheduler()


def _refresh(folder: Path, scheduler: psutil.Process) -> float:
    before = _cpu(scheduler)
    (answer,) = Sender(Workspace(folder), "cli").send(Verb.REFRESH_GRAPH)
    assert answer.accepted and "changed" in answer.reason, answer.reason
    return _cpu(scheduler) - before


def _longest_gap(folder: Path, work: Callable[[], object]) -> float:
    """Between two starts of the every-second job. From 2 seconds, a trigger has been missed."""

    def ticks() -> list[float]:
        return list(map(float, (folder / "ticks").read_text().split())) if (folder / "ticks").exists() else []

    def two_more() -> None:
        wanted = len(ticks()) + 2
        wait_until(lambda: len(ticks()) >= wanted)

    two_more()
    first = len(ticks()) - 1
    work()
    two_more()
    return max(later - earlier for earlier, later in pairwise(ticks()[first:]))


def _questions(folder: Path) -> dict[str, float]:
    """Processor time, the least of five tries."""
    job, now = "idle-1", time.time()

    def forecast() -> None:
        engine = engine_copy.copy_of_engine(reader, now, [job])
        look_ahead(Simulation(engine, engine_copy.as_usual(reader, engine.jobs)), now + DAY)

    def took(ask: Callable[[], object]) -> float:
        began = time.process_time()
        ask()
        return time.process_time() - began

    force = Event.of(Verb.FORCE_RUN_TASK, target=f"{job}/t0", actor="benchmark")
    with closing(Reader(Workspace(folder).database)) as reader:
        questions: dict[str, Callable[[], object]] = {
            "why": lambda: engine_copy.explain(reader, f"{job}/t50", now),
            "preview": lambda: engine_copy.play(reader, [force], now),
            "forecast": forecast,
        }
        return {name: min(took(ask) for _ in range(5)) for name, ask in questions.items()}


def _first_start(report: Report, tasks: int, started: Started) -> None:
    report.figure(f"first start, {tasks:,} tasks", started.seconds, "s")
    report.figure("  memory", started.memory, "MiB")


def measure(report: Report) -> None:
    report.heading("From 1,000 to 100,000 tasks")
    checks, starts, questions = {}, {}, {}
    for tasks in (1_000, 10_000, 100_000):
        with scratch() as folder:
            write_chains(folder, tasks)
            checks[tasks] = report.figure(f"check, {tasks:,} tasks", timed(easytask(folder, "check")), "s")
            with _started(folder) as starts[tasks]:
                _first_start(report, tasks, starts[tasks])
                if tasks == 100_000:
                    _refreshes(report, folder, tasks, starts[tasks])
            questions[tasks] = _questions(folder)
            with _started(folder) as again:
                report.figure("  restart", again.seconds, "s")
    small, large = starts[10_000], starts[100_000]
    report.at_most("scale: restart to first start", again.cpu / large.cpu, 1 / 2)
    report.at_most("scale: check, 100,000 to 10,000", checks[100_000] / checks[10_000], 12)
    report.at_most("scale: first start, 100,000 to 10,000", large.seconds / small.seconds, 12)
    report.at_most("scale: memory to 350 MiB", large.memory / 350, 1)
    for name, few in questions[1_000].items():
        many = report.figure(f"{name} for one task, among 100,000", 1000 * questions[100_000][name], "ms")
        report.at_most(f"scale: {name}, 100,000 to 1,000", many / (1000 * few), 2)


def _refreshes(report: Report, folder: Path, tasks: int, started: Started) -> None:
    one = folder / "jobs/idle-7.json"
    one.write_text(one.read_text().replace('"true', '"echo', 1))
    took = report.figure("refresh after one file changes, processor", _refresh(folder, started.process), "s")
    report.at_most("scale: that refresh to a first start", took / started.cpu, 0.1)
    # A job before all others moves every row, and every command changes.
    write_chains(folder, tasks, "false")
    (folder / "jobs/first.json").write_text(json.dumps({"name": "first", "cmd": "true"}))
    gap = _longest_gap(folder, lambda: _refresh(folder, started.process))
    report.at_most("scale: longest tick while all files change, to 1 s", gap, 1.99)


def million(report: Report) -> None:
    report.heading("From 100,000 to 1,000,000 tasks")
    starts = []
    for tasks in (100_000, 1_000_000):
        with scratch() as folder:
            write_chains(folder, tasks)
            with _started(folder) as started:
                starts.append(started)
                _first_start(report, tasks, started)
                gap = _longest_gap(folder, lambda: _open_console(report, folder))
                report.at_most(f"million: longest tick among {tasks:,}, to 1 s", gap, 1.99)
    report.at_most("million: first start", starts[1].seconds / starts[0].seconds, 11)
    report.at_most("million: memory", starts[1].memory / starts[0].memory, 11)


def _open_console(report: Report, folder: Path) -> None:
    with closing(Terminal(easytask(folder))) as terminal:
        report.figure("  launch to first rows", terminal.read_until(FIRST_ROW) - terminal.began, "s")
        terminal.read_for(10)
