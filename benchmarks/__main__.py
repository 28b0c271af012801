import argparse
import os
import platform
import sys
from collections.abc import Collection
from functools import partial

from benchmarks import console, everyday, growth, hosts, peers, postgres, product, remote, scale, watching
from benchmarks.processes import timed
from benchmarks.report import Report
from benchmarks.workloads import CHAIN, FAN_OUT, Graph

IDLE_SECONDS = 30


def _rivals(report: Report, graph: Graph, unit: str) -> list[float]:
    ways = {
        "make": peers.make,
        "make with bash": partial(peers.make, shell="bash"),
        "Luigi": peers.luigi,
        "easytask": product.bare,
        "easytask in a console, 10,000 other tasks": product.embedded,
    }
    return report.by_turns(unit, {name: partial(way, graph) for name, way in ways.items()})


def chain(report: Report, slow_peers: Collection[str]) -> None:
    report.heading(f"Median gap in a chain of {CHAIN.size}")
    make, with_bash, luigi, bare, embedded = _rivals(report, CHAIN, "ms")
    for peer in slow_peers:
        report.figure(peer.title(), getattr(peers, peer)(CHAIN), "ms")
    report.at_most("chain: to make", bare / make, 4.5)
    report.figure("chain: to make with bash", bare / with_bash, "x")
    report.at_most("chain: to Luigi", bare / luigi, 1)
    report.at_most("chain: in a console to bare", embedded / bare, 1.5)


def fan_out(report: Report, slow_peers: Collection[str]) -> None:
    report.heading(f"Fan-out of {FAN_OUT.size}")
    make, with_bash, luigi, bare, embedded = _rivals(report, FAN_OUT, "tasks/s")
    for peer in slow_peers:
        if peer != "cylc":
            report.figure(peer.title(), getattr(peers, peer)(FAN_OUT), "tasks/s")
    report.at_least("fan-out: to make", bare / make, 0.3)
    report.figure("fan-out: to make with bash", bare / with_bash, "x")
    report.at_least("fan-out: to Luigi", bare / luigi, 2)
    report.at_most("fan-out: bare to in a console", bare / embedded, 1.5)


def screen(report: Report, slow_peers: Collection[str]) -> None:
    report.heading("A console, attached")
    with console.served(100) as folder:
        quiet = console.key_to_screen(folder, busy=False)
    with console.served(1_000) as folder:
        few = report.figure("launch to first rows, 1,000 tasks", console.first_rows(folder), "s")
        report.figure("sent to the terminal, idle", console.cost(folder, busy=False).sent, "bytes/s")
    with console.served(100_000) as folder:
        many = report.figure("launch to first rows, 100,000 tasks", console.first_rows(folder), "s")
        busy, cost = console.key_to_screen(folder, busy=True), console.cost(folder, busy=True)
    report.figure("sent to the terminal, busy", cost.sent, "bytes/s")
    report.figure("changes while busy", busy.changes, "a second")
    for what, keys in (("100 quiet tasks", quiet), ("100,000 busy tasks", busy)):
        report.figure(f"key to screen, {what}", keys.median, "ms")
        report.figure("  95th percentile", keys.slow, "ms")
    report.at_most("screen: first rows, 100,000 to 1,000", many / few, 2.5)
    report.at_most("screen: key, busy to quiet", busy.median / quiet.median, 2)
    if "cylc" in slow_peers:
        cylc = report.figure("launch to first rows, cylc tui", peers.cylc_first_rows(report.repeats), "s")
        report.at_most("screen: first rows to cylc tui", few / cylc, 0.6)


def idle(report: Report, slow_peers: Collection[str]) -> None:
    report.heading(f"Idle, with 1,000 tasks, over {IDLE_SECONDS} s")
    uses = {"scheduler": product.idle_alone(IDLE_SECONDS), "both": product.idle_in_console(IDLE_SECONDS)}
    if "airflow" in slow_peers:
        uses["Airflow"] = peers.airflow_idle(IDLE_SECONDS)
    if "cylc" in slow_peers:
        uses["Cylc"] = peers.cylc_idle(IDLE_SECONDS)
    for name, use in uses.items():
        what = {"both": "scheduler and console", "Cylc": "Cylc and its TUI"}.get(name, name)
        report.figure(what, use.cpu, "% of a core")
        report.figure("", use.memory, "MiB")
    if "Airflow" in uses:
        report.at_most("idle: memory to Airflow", uses["scheduler"].memory / uses["Airflow"].memory, 1 / 6)
    if "Cylc" in uses:
        report.at_most("idle: CPU to Cylc", uses["both"].cpu / uses["Cylc"].cpu, 1 / 20)
        report.at_most("idle: memory to Cylc", uses["both"].memory / uses["Cylc"].memory, 1)


def command(report: Report, slow_peers: Collection[str]) -> None:
    report.heading("A whole process")
    with product.freezing() as freeze:
        importing = partial(timed, [sys.executable, "-c", "import sqlmodel"])
        ours, theirs = report.by_turns("s", {"easytask events freeze": freeze, "import sqlmodel": importing})
    report.at_most("command: to importing SQLModel", ours / theirs, 0.5)


def backfill(report: Report, slow_peers: Collection[str]) -> None:
    report.heading("A backfill of 80 one-second dates")
    one = report.figure("one at a time", product.backfilling(80), "s")
    eight = report.figure("--parallel 8", product.backfilling(80, "--parallel", "8"), "s")
    report.at_least("backfill: speed with --parallel 8", one / eight, 6)


def simulation(report: Report, slow_peers: Collection[str]) -> None:
    report.heading("Simulating 1,000 daily tasks")
    week, ten_weeks = (report.figure(f"{days} days", product.simulating(days), "s") for days in (7, 70))
    report.at_most("simulation: ten times the span", ten_weeks / week, 12)


SECTIONS = {
    **{each.__name__.replace("_", "-"): each for each in (chain, fan_out, screen, idle, command, simulation)},
    "backfill": backfill,
    "scale": lambda report, _: scale.measure(report),
    "million": lambda report, _: scale.million(report),
    "everyday": lambda report, _: everyday.measure(report),
    "growth": lambda report, _: growth.measure(report),
    "postgres": lambda report, _: postgres.measure(report),
    "remote": lambda report, _: remote.measure(report),
    "hosts": lambda report, _: hosts.measure(report),
    "watching": lambda report, _: watching.measure(report),
}


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks", description="Exits 1 if a target is missed.")
    parser.add_argument("--only", nargs="+", choices=SECTIONS, default=list(SECTIONS))
    parser.add_argument(
        "--peers", nargs="*", choices=peers.SLOW, default=["prefect", "dagster"], help="beside make and Luigi"
    )
    parser.add_argument("--repeats", type=int, default=5)
    options = parser.parse_args()
    print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}")
    print(", ".join([product.version(), *peers.versions(options.peers)]))
    report = Report(options.repeats)
    for name in options.only:
        SECTIONS[name](report, options.peers)
    if report.missed:
        sys.exit(f"\nMissed: {'; '.join(report.missed)}")


main()
