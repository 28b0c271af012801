"""What a thousand waiting file sensors, or file triggers, cost beside a scheduler that has as many idle tasks."""

import time
from collections.abc import Callable
from typing import Any

from benchmarks.processes import Usage, scratch, usage, wait_until
from benchmarks.product import SETTLING, define, force, serving
from benchmarks.report import Report

_WATCHES, _SECONDS = 1000, 30


def _cost(fields: Callable[[int], dict[str, Any]], *, watches: int, is_a_group: bool = False) -> Usage:
    """Each has a folder of its own, with a file in it that does not match."""
    tasks = [{"name": f"t{number}", **fields(number)} for number in range(_WATCHES)]
    with scratch() as folder:
        for number in range(_WATCHES):
            (folder / f"in/{number}").mkdir(parents=True)
            (folder / f"in/{number}/README").touch()
        workspace = define(folder, [{"name": "graph", "tasks": tasks}] if is_a_group else tasks)
        with serving(folder) as scheduler:
            if is_a_group and watches:
                force(folder)
            for _ in range(2):  # a trigger's first look ends at once
                wait_until(lambda: len(list(workspace.state_dir.glob("watches/*/2*"))) == watches, pause=0.5)
                time.sleep(SETTLING)
            return usage([scheduler.pid], _SECONDS)


def measure(report: Report) -> None:
    report.heading(f"Waiting for files, {_WATCHES:,} times, over {_SECONDS} s")
    kinds: dict[str, tuple[Callable[[int], dict[str, Any]], bool]] = {
        "sensors": (lambda number: {"wait_for": {"file": f"in/{number}/*.csv"}}, True),
        "triggers": (lambda number: {"on_file": f"in/{number}/*.csv", "cmd": "true"}, False),
    }
    for name, (fields, is_a_group) in kinds.items():
        idle = _cost(lambda _: {"cmd": "true"}, watches=0, is_a_group=is_a_group)
        waiting = _cost(fields, watches=_WATCHES, is_a_group=is_a_group)
        report.figure(f"idle, with as many tasks as {name}", idle.memory, "MiB")
        report.figure(name, waiting.memory, "MiB")
        report.at_most(f"watching: memory of {name} to idle", waiting.memory / idle.memory, 1.3)
        report.at_most(f"watching: {name}, share of a core", waiting.cpu / 100, 1 / 20)
