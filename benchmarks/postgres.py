"""The store in PostgreSQL, on loopback and with every commit synced, beside SQLite; and takeovers."""

import shutil
import time
from contextlib import closing
from functools import partial
from pathlib import Path

from benchmarks import product
from benchmarks.processes import background, scratch, wait_until
from benchmarks.report import Report
from benchmarks.scale import write_chains
from benchmarks.workloads import CHAIN, FAN_OUT
from easytask_tui.config.workspace import Workspace
from easytask_tui.service.presence import probe
from tests.support.postgres import Cluster


def measure(report: Report) -> None:
    with closing(Cluster(syncs=True)) as cluster:
        cluster.start()

        def setting() -> str:
            return f'store = "{cluster.url(cluster.new_database())}"\n'

        for name, graph, unit in (("chain", CHAIN, "ms"), ("fan-out", FAN_OUT, "tasks/s")):
            report.heading(f"A {name} on PostgreSQL")
            ways = {
                "SQLite": partial(product.bare, graph),
                "PostgreSQL": partial(product.bare, graph, setting),
            }
            on_sqlite, on_postgres = report.by_turns(unit, dict(ways))
            slowing = on_postgres / on_sqlite if graph is CHAIN else on_sqlite / on_postgres
            report.at_most(f"postgres: time of a {name} to SQLite's", slowing, 2)
        report.heading("From the leader's end until the standby answers as the leader")
        report.at_most("postgres: seconds after a stop", _takeover(setting(), 1_000, is_killed=False), 3)
        report.at_most("postgres: seconds after a kill", _takeover(setting(), 1_000, is_killed=True), 15)
        report.at_most("postgres: the same, 100,000 tasks", _takeover(setting(), 100_000, is_killed=True), 30)


def _takeover(settings: str, tasks: int, *, is_killed: bool) -> float:
    with scratch() as one, scratch() as other:
        write_chains(one, tasks)
        Workspace(one).settings_file.write_text(settings)
        shutil.copytree(one, other, dirs_exist_ok=True)
        with background(product.easytask(one, "serve", "--standby")) as leader:
            wait_until(lambda: _leads(one))
            with background(product.easytask(other, "serve", "--standby")):
                wait_until(lambda: probe(Workspace(other)).standby)
                time.sleep(product.SETTLING + tasks / 10_000)  # in which it reads its own files
                began = time.perf_counter()
                (leader.kill if is_killed else leader.terminate)()
                wait_until(lambda: _leads(other))
                return time.perf_counter() - began


def _leads(folder: Path) -> bool:
    return (found := probe(Workspace(folder))).is_alive and not found.standby
