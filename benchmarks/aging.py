"""What a year of use costs, and 2,000 jobs at once: `python -m benchmarks.aging`.

Times are of the processor, the least of several tries, so a busy machine changes them little.
"""

import argparse
import asyncio
import fcntl
import os
import resource
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from datetime import date, timedelta
from functools import partial
from pathlib import Path

import psutil

from benchmarks.aged_store import FREQUENT, age
from benchmarks.processes import run, scratch, wait_until
from benchmarks.product import define, easytask, force, idle_groups, serving
from easytask_tui.config.workspace import Workspace
from easytask_tui.console.launch import prepare_console
from easytask_tui.console.screens import SCREENS
from easytask_tui.definitions.states import BAD, State
from easytask_tui.engine.model.changes import Changes
from easytask_tui.service.presence import probe
from easytask_tui.store.reader import Reader
from easytask_tui.store.records import Delivery
from easytask_tui.store.writer import Extras, Writer
from screenshots import keyboard

MOST = 2.0  # times as long
TRIES = 3
GROUP, MEMBER = "idle-0", "idle-0/t0"
CURSORS = {FREQUENT: [], GROUP: ["down"], MEMBER: ["down", "down"]}
COMMANDS = [
    "scheduler task-statuses",
    "scheduler task-runs -n 50",
    f"scheduler task-runs {FREQUENT} -n 50",
    f"scheduler task-runs {GROUP} -n 50",
    f"scheduler task-runs {MEMBER} -n 50",
    "scheduler task-runs --state FAILED -n 50",
    f"scheduler task-runs -d {date.today() - timedelta(days=200):%Y%m%d} -n 50",  # noqa: DTZ011
    "scheduler upcoming",
    f"why {FREQUENT}",
    f"why {MEMBER}",
    f"events force-run {GROUP} --dry-run",
    "events list -n 50",
    "alerts list -n 50",
    "agents list",
    "tasks list",
]


def make_young(folder: Path) -> None:
    """A thousand tasks, each of which has really run once."""
    folder.mkdir()
    documents = [{"name": FREQUENT, "cmd": "echo done"}, *idle_groups(1000)]
    workspace = define(folder, documents)
    workspace.settings_file.write_text('keep = "400d"\n')
    with serving(folder), closing(Reader(workspace.database)) as reader:
        for document in documents:
            force(folder, document["name"])
        wait_until(lambda: all(row.state is State.SUCCESS for row in reader.rows()), pause=0.5)
        run(easytask(folder, "stop"))
    now = time.time()
    alert = Delivery(1, now, MEMBER, None, "FAILED", "mail", {}, "It failed", "exit 1", 1, delivered_at=now)
    with closing(Writer(workspace.database, "")) as writer:
        writer.commit(Changes(), Extras(deliveries={1: alert}), now)


def start_up(folder: Path) -> float:
    with serving(folder) as scheduler:
        took = sum(psutil.Process(scheduler.pid).cpu_times()[:2])
        run(easytask(folder, "stop"))
    return took


def command(words: str, folder: Path) -> float:
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    run(easytask(folder, *words.split()))
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def screen(action: str | None, keys: list[str], folder: Path) -> float:
    """From the key until it has read all that it shows. With no action, the grid from the console's start."""

    async def opening() -> float:
        began = time.process_time()
        app = prepare_console(Workspace(folder), watch=True)
        async with keyboard.running(app, (120, 40)) as pilot:

            async def settle() -> None:
                await pilot.pause()
                while not app.live.loaded or app.front.is_reading:
                    await pilot.pause(0.02)
                await pilot.pause()

            await settle()
            if action:
                await pilot.press(*keys)
                await settle()
                began = time.process_time()
                await app.screen.run_action(f"perform('{action}')")
                await settle()
                assert app.screen is not app.grid_screen, f"{action} did not open"
            return time.process_time() - began

    return asyncio.run(opening())


def measures() -> Iterator[tuple[str, Callable[[Path], float]]]:
    yield "scheduler start-up", start_up
    for words in COMMANDS:
        yield words, partial(command, words)
    for action in SCREENS:
        SCREENS[action].load()  # so that no try pays for imports
    yield "screen grid", partial(screen, None, [])
    for action in SCREENS:
        aimed = action in ("why", "logs", "timeline", "history", "replay")
        for name, keys in CURSORS.items() if aimed else [(GROUP, CURSORS[GROUP])]:
            yield f"screen {action} on {name}", partial(screen, action, keys)


def compare(folder: Path, rows: int, only: str) -> bool:
    young, old = folder / "young", folder / "old"
    if not old.exists():
        make_young(young)
        shutil.copytree(young, old, ignore=shutil.ignore_patterns("*.fifo", "*.sock"))
        age(Workspace(old).database, rows)
    with closing(Reader(Workspace(old).database)) as reader:
        print(f"{reader.journal_end():,} journal rows, {Workspace(old).database.stat().st_size / 1e9:.1f} GB")
    worst = 0.0
    for name, measure in measures():
        if only in name:
            new, aged = map(min, zip(*((measure(young), measure(old)) for _ in range(TRIES)), strict=True))
            worst = max(worst, aged / new)
            print(f"{name:48} {1000 * new:6.0f} ms {1000 * aged:6.0f} ms {aged / new:5.1f}x", flush=True)
    return worst <= MOST


def crowd(folder: Path, jobs: int) -> None:
    """Each command notes its start and then waits on one lock, which this process holds."""
    folder.mkdir()
    cmd = "echo $EASYTASK_TASK >> started; exec flock --shared gate true"
    members = [{"name": f"t{number}", "cmd": cmd} for number in range(jobs)]
    workspace = define(folder, [{"name": "crowd", "tasks": members}])
    workspace.settings_file.write_text(f"max_parallel = {jobs}\n")
    limited = ["bash", "-c", 'ulimit -n 1024; exec "$@"', "-", *easytask(folder, "serve")]

    def serve() -> subprocess.Popen[bytes]:
        scheduler = subprocess.Popen(limited, stderr=subprocess.DEVNULL)
        stack.callback(scheduler.wait)
        stack.callback(scheduler.kill)
        wait_until(lambda: probe(workspace).is_alive)
        return scheduler

    def wait_for(state: State, what: str) -> None:
        began = time.monotonic()
        wait_until(lambda: all(row.state is state or row.state in BAD for row in reader.rows()), pause=0.5)
        assert {row.state for row in reader.rows()} == {state}
        print(f"{jobs:,} jobs {what} after {time.monotonic() - began:.1f} s")

    with ExitStack() as stack:
        reader = stack.enter_context(closing(Reader(workspace.database)))
        gate = stack.enter_context((folder / "gate").open("w"))
        fcntl.flock(gate, fcntl.LOCK_EX)
        first = serve()
        force(folder, "crowd")
        wait_for(State.RUNNING, "running")
        print(f"the scheduler has {psutil.Process(first.pid).num_fds()} files open")
        first.kill()
        first.wait()
        began = time.monotonic()
        serve()
        recovery = probe(workspace).recovery or ""
        print(f"after {time.monotonic() - began:.1f} s: {recovery}")
        assert f"adopted {jobs:,} attempts" in recovery
        gate.close()
        wait_for(State.SUCCESS, "succeeded")
    assert sorted((folder / "started").read_text().split()) == sorted(f"crowd/t{n}" for n in range(jobs))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=10_000_000, help="of the journal; 0 leaves this out")
    parser.add_argument("--jobs", type=int, default=2000, help="at once; 0 leaves this out")
    parser.add_argument("--only", default="", help="the measures that have this in their names")
    parser.add_argument("--folder", type=Path, help="keep the stores here, for the next time")
    options = parser.parse_args()
    with scratch() as temporary:
        os.environ["XDG_CONFIG_HOME"] = str(temporary)
        if options.jobs:
            crowd(temporary / "crowd", options.jobs)
        if options.rows and not compare((options.folder or temporary).resolve(), options.rows, options.only):
            sys.exit(f"Something takes more than {MOST:g} times as long.")


if __name__ == "__main__":
    main()
