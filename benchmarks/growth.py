"""What ten times the input costs in processor time: `python -m benchmarks.growth`.

Each workload gives its seconds for one size, and checks that the work was done.
"""

import argparse
import gc
import sys
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import closing, contextmanager
from datetime import UTC, datetime, timedelta
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import psutil

from benchmarks.driver import Driver
from benchmarks.processes import scratch
from benchmarks.product import define, idle_groups, serving
from benchmarks.report import Report
from easytask_tui.config.settings import Settings
from easytask_tui.config.workspace import Workspace
from easytask_tui.definitions.catalogue import Catalogue
from easytask_tui.definitions.states import State
from easytask_tui.engine.model.events import Verb
from easytask_tui.engine.simulate.outlook import look_ahead
from easytask_tui.engine.simulate.simulation import Simulation
from easytask_tui.importers.jil.estate import Estate
from easytask_tui.importers.jil.importing import plan
from easytask_tui.service import engine_copy, state_folder
from easytask_tui.service.client import Sender
from easytask_tui.store.reader import Reader

HOUR, DAY = 3600, 86_400
START = datetime(2030, 1, 7, 8, tzinfo=UTC)
AT_NINE = {"trigger_times": "09:00"}
REQUESTS = 20  # timed together, since the kernel gives another process's time in hundredths of a second


def group(name: str, fields: dict[str, Any], members: Sequence[str] = ("a",)) -> dict[str, Any]:
    return {"name": name, **fields, "tasks": [{"name": each, "cmd": "true"} for each in members]}


def numbered(prefix: str, count: int) -> list[str]:
    return [f"{prefix}{number}" for number in range(count)]


def all_of(names: Sequence[str]) -> str:
    return " and ".join(f"S:{name}" for name in names)


@contextmanager
def driving(documents: Sequence[dict[str, Any]], **rules: Any) -> Iterator[Driver]:
    with scratch() as folder, closing(Driver(folder / "db", documents, START.timestamp(), **rules)) as driver:
        yield driver


def processor_time(work: Callable[[], object]) -> float:
    gc.collect()
    began = time.process_time()
    work()
    return time.process_time() - began


def marks(size: int) -> float:
    members = numbered("t", size)
    with driving([group("job", AT_NINE, members)], exit_code=lambda _: 1) as driver:
        driver.play(2 * HOUR)
        assert set(driver.states().values()) == {State.FAILED}
        targets = [f"job/{name}" for name in members]
        took = processor_time(lambda: driver.send(Verb.MODIFY_TASK_STATUS, targets, status=State.SUCCESS))
        assert set(driver.states().values()) == {State.SUCCESS} and driver.launched.total() == size
        return took


def items(size: int) -> float:
    load = {"name": "load", "cmd": "true", "for_each": numbered("part-", size), "max_parallel": 8}
    with driving([{"name": "job", **AT_NINE, "tasks": [load]}]) as driver:
        took = processor_time(lambda: driver.play(2 * HOUR))
        assert list(driver.states().values()) == [State.SUCCESS] * (size + 2)
        assert list(driver.launched.values()) == [1] * size
        return took


def fan_in(size: int, dependent: dict[str, Any]) -> float:
    with driving([*(group(name, AT_NINE) for name in numbered("up", size)), dependent]) as driver:
        took = processor_time(lambda: driver.play(2 * HOUR))
        assert set(driver.states().values()) == {State.SUCCESS} and driver.launched.total() == size + 1
        return took


def lookback(size: int) -> float:
    return fan_in(size, group("down", {"dependency": all_of(numbered("up", size)), "lookback": "6h"}))


def sensor(size: int) -> float:
    wait = {"name": "wait", "wait_for": all_of([f"{name}/a" for name in numbered("up", size)])}
    then = {"name": "then", "cmd": "true", "depends_on": "wait"}
    return fan_in(size, {"name": "down", **AT_NINE, "tasks": [wait, then]})


def backfill(size: int) -> float:
    ten_a_day = {"name": "job", "cmd": "true", "cron": "0 14-23 * * *"}
    dates = {"first": START.date() - timedelta(days=size // 10), "last": START.date() - timedelta(days=1)}
    with driving([ten_a_day]) as driver:
        took = processor_time(lambda: (driver.send(Verb.BACKFILL, ["job"], **dates), driver.play(size)))
        results = [run.state for run in driver.reader.runs("job")]
        assert driver.launched["job"] == size and results == [State.SUCCESS] * size
        return took


def dates(size: int) -> float:
    days = {"first": START.date() - timedelta(days=size), "last": START.date() - timedelta(days=1)}
    with driving([group("job", {"trigger_times": "23:00"})]) as driver:
        driver.send(Verb.BACKFILL, ["job"], **days)
        driver.play(HOUR)
        rerun = partial(driver.send, Verb.RERUN_TASK, ["job"], parallel=8, **days)
        took = processor_time(lambda: (rerun(), driver.play(HOUR)))
        assert driver.launched["job/a"] == 2 * size
        assert {run.state for run in driver.reader.runs("job")} == {State.SUCCESS}
        return took


def calls(size: int) -> float:
    each = {
        "name": "each",
        "call": "export",
        "for_each": numbered("c", size),
        "with": {"to": "${E:EASYTASK_ITEM}"},
    }
    export = group("export", {"params": {"to": "all"}, "max_runs": 8})
    with driving([{"name": "job", **AT_NINE, "tasks": [each]}, export]) as driver:
        took = processor_time(lambda: driver.play(2 * HOUR))
        assert driver.launched["export/a"] == size and driver.states()["job"] is State.SUCCESS
        return took


def window(size: int) -> float:
    """The last runs of the window are still to come when the total is due."""
    up = group("up", {"every": "60s", "on_overlap": "queue", "catchup": "all"})
    due = START + timedelta(minutes=size)
    needs_all = {"dependency": "S:up", "lookback": 60 * size, "lookback_runs": "all"}
    total = group("total", {"cron": f"{due.minute} {due.hour} {due.day} * *", **needs_all})
    with driving([up, total], takes=lambda _: 90) as driver:
        took = processor_time(lambda: driver.play(91 * size + 200))
        assert driver.launched["total/a"] == 1 and driver.launched["up/a"] >= size
        return took


def hang(seconds: int) -> float:
    """Every trigger of `up` is overlapped, and every trigger of `down` looks for the run that displaced it."""
    often = {"every": "1s"}
    documents = [group("up", often), group("down", often | {"dependency": "S:up"})]
    with driving(documents, takes=lambda name: seconds if name == "up/a" else 0.5) as driver:
        took = processor_time(lambda: driver.play(seconds))
        assert driver.launched == {"up/a": 1} and len(driver.reader.runs("up")) >= seconds
        driver.play(2)
        assert driver.launched["down/a"]
        return took


def downstream(size: int) -> float:
    names = numbered("job", size)
    chain = [group(later, {"dependency": f"S:{earlier}"}) for earlier, later in pairwise(names)]
    with driving([group("job0", AT_NINE), *chain]) as driver:
        driver.play(2 * HOUR)
        rerun = partial(driver.send, Verb.RERUN_TASK, ["job0/a"], downstream=True)
        took = processor_time(lambda: (rerun(), driver.play(HOUR)))
        assert driver.launched == {f"{name}/a": 2 for name in names}
        assert all(row.state is State.SUCCESS and not row.stale for row in driver.reader.rows())
        return took


def diamonds(size: int) -> float:
    """A scheduled group waits behind followers that branch and join, again and again."""
    documents, last = [group("join0", AT_NINE)], size // 3
    for number in range(1, last + 1):
        sides = [f"left{number}", f"right{number}"]
        documents += (group(side, {"dependency": f"S:join{number - 1}"}) for side in sides)
        documents.append(group(f"join{number}", {"dependency": all_of(sides)}))
    with driving([*documents, group("end", AT_NINE | {"dependency": f"S:join{last}"})]) as driver:
        took = processor_time(lambda: driver.play(2 * HOUR))
        assert list(driver.launched.values()) == [1] * (len(documents) + 1)
        return took


def forecast(jobs: int) -> float:
    """All that the screen reads, for jobs that run twice a day, each at a time of its own."""
    times = (START + timedelta(seconds=1 + number * DAY // 2 // jobs) for number in range(jobs))
    documents = [
        group(f"job{number}", {"cron": f"{at.minute} {at.hour},{(at.hour + 12) % 24} * * *"}, ("a", "b"))
        for number, at in enumerate(times)
    ]
    with driving(documents) as driver:
        now, found = driver.now + 1, []

        def read() -> None:
            engine = engine_copy.copy_of_engine(driver.reader, now)
            simulation = Simulation(engine, engine_copy.as_usual(driver.reader, engine.jobs))
            found.append(look_ahead(simulation, now + DAY))

        took = processor_time(read)
        runs = [run for streak in found[0].streaks for run in streak.runs]
        assert len(runs) == 2 * jobs and all(run.state is State.SUCCESS for run in runs)
        return took


@contextmanager
def served(folder: Path) -> Iterator[Callable[..., float]]:
    """Gives a way to send a request, which returns the scheduler's processor time for it."""
    with serving(folder) as process:
        scheduler, sender = psutil.Process(process.pid), Sender(Workspace(folder), "cli")

        def send(verb: Verb, targets: Sequence[str] = (), **options: Any) -> float:
            before = sum(scheduler.cpu_times()[:2])
            answers = sender.send(verb, targets, **options)
            assert answers and all(answer.accepted for answer in answers), answers
            return sum(scheduler.cpu_times()[:2]) - before

        yield send


def enable(tasks: int) -> float:
    """One member in each 300 tasks."""
    targets = [f"{name}/t50" for name in numbered("idle-", tasks // 300)]
    with scratch() as folder:
        workspace, took = define(folder, idle_groups(tasks)), []
        with served(folder) as send, closing(Reader(workspace.database)) as reader:
            for _ in range(3):
                send(Verb.DISABLE_TASK, targets)
                assert all(reader.row(name).state is State.PASSIVE for name in targets)
                took.append(send(Verb.ENABLE_TASK, targets))
                assert all(reader.row(name).state is State.IDLE for name in targets)
        return sum(took) / len(took)


def history(runs: int) -> float:
    """A refresh and a dated event, when an upstream has had this many runs in the last two days."""
    up = group("up", {"every": f"{2 * DAY // runs}s"})
    documents = [up, group("down", {"trigger_times": "06:00", "dependency": "S:up"})]
    with scratch() as folder:
        workspace, now = define(folder, documents), time.time()
        workspace.settings_file.write_text('timezone = "UTC"\n')
        state_folder.prepare(workspace, None)
        with closing(Driver(workspace.database, documents, now - 2 * DAY)) as driver:
            driver.play(2 * DAY - 1)
            assert driver.launched["up/a"] >= runs - 1
        yesterday = datetime.fromtimestamp(now - DAY, UTC).date().isoformat()
        with served(folder) as send:
            both = (
                send(Verb.REFRESH_GRAPH) + send(Verb.NOTE, ["up"], run_date=yesterday, note="seen")
                for _ in range(REQUESTS)
            )
            return sum(both) / REQUESTS


def jil(jobs: int) -> float:
    """Boxes of 50, each a chain that waits for the box before. From the text to the files' text."""
    lines = []
    for number in range(jobs):
        box, place = number - number % 50, number % 50
        lines.append(f"insert_job: j{number}   job_type: {'CMD' if place else 'BOX'}\nowner: batch@host")
        if place:
            lines.append(
                f"box_name: j{box}\ncommand: run.sh $$DAY\nmachine: host\nstd_out_file: /log/{number}"
            )
            lines += [f"condition: s(j{number - (1 if place > 1 else 2)})"] * (number > 1)
        else:
            lines.append('date_conditions: 1\ndays_of_week: all\nstart_times: "22:00"')
    estate, done = Estate(globals={"DAY": "1"}), []
    with scratch() as folder:

        def work() -> None:
            estate.read("x.jil", "\n".join(lines))
            # A second each, so that the whole chain ends within its night.
            estate.read_durations("x.csv", "\n".join(f"j{number},1" for number in range(jobs)))
            done.append(
                plan(estate, Workspace(folder), Settings(timezone="UTC"), Catalogue({}), active=False)
            )

        took = processor_time(work)
    assert len(done[0].files) == jobs // 50 and all(job["class"] != "needs a hand" for job in done[0].jobs)
    return took


class Workload(NamedTuple):
    measure: Callable[[int], float]
    size: int
    of: str
    most: float = 15  # times the cost, for ten times the size


WORKLOADS = {
    each.measure.__name__: each
    for each in (
        Workload(marks, 100, "failed members marked"),
        Workload(lookback, 100, "groups that one follows with lookback"),
        Workload(sensor, 100, "tasks that one sensor waits for"),
        Workload(items, 1000, "items of one member"),
        Workload(backfill, 1000, "runs backfilled"),
        Workload(dates, 100, "dates rerun, 8 at a time"),
        Workload(calls, 100, "called runs, 8 at a time"),
        Workload(window, 100, "runs in a window that one run needs"),
        Workload(hang, 500, "seconds that an every-second upstream hangs"),
        Workload(downstream, 100, "groups in a chain, rerun downstream"),
        Workload(diamonds, 99, "followers that branch and join, with a run waiting behind them"),
        Workload(forecast, 200, "jobs in a forecast"),
        Workload(jil, 1000, "jobs imported from JIL"),
        Workload(enable, 300, "tasks, of which one in 300 is enabled"),
        Workload(history, 864, "past runs, at a refresh and a dated event", most=2),
    )
}


def measure(report: Report, names: Collection[str] = WORKLOADS) -> None:
    report.heading("Processor time for ten times the input")
    for name in names:
        workload = WORKLOADS[name]
        sizes = workload.size, 10 * workload.size
        # The least counts, since whatever else the machine does can only add to a time.
        rounds = [[workload.measure(size) for size in sizes] for _ in range(min(report.repeats, 3))]
        small, large = map(min, zip(*rounds, strict=True))
        for size, seconds in zip(sizes, (small, large), strict=True):
            report.figure(f"{size:,} {workload.of}", 1000 * seconds, "ms")
        report.at_most(f"growth: {name}", large / small, workload.most)


def main() -> None:
    parser = argparse.ArgumentParser(
        "python -m benchmarks.growth", description="Exits 1 if one grows too fast."
    )
    parser.add_argument("--only", nargs="+", choices=WORKLOADS, default=list(WORKLOADS))
    parser.add_argument("--repeats", type=int, choices=(1, 2, 3), default=3)
    options = parser.parse_args()
    report = Report(options.repeats)
    measure(report, options.only)
    if report.missed:
        sys.exit(f"\nMissed: {'; '.join(report.missed)}")


if __name__ == "__main__":
    main()
