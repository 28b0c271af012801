"""Other hosts, on loopback, beside the plainest way to run the same commands there."""

import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import partial

from benchmarks import product
from benchmarks.processes import background, run, scratch, wait_until
from benchmarks.report import Report
from benchmarks.workloads import AT_ONCE, CHAIN, FAN_OUT, Graph, command
from tests.support.cluster import Broker, Machine
from tests.support.ssh_host import SshHost

_CELERY = """
import subprocess, sys, celery

app = celery.Celery("plain", broker={url!r})

@app.task(name="shell", ignore_result=True)
def shell(command):
    subprocess.run(["bash", "-c", command], check=True)

if __name__ == "__main__":
    tasks = [shell.si({command!r}) for _ in range({graph.size})]
    (celery.chain if {graph.is_chain} else celery.group)(tasks).delay()
"""


def _easytask(settings: str, graph: Graph) -> float:
    with scratch() as folder:
        group = product.group_of(graph, command(folder))
        group["tasks"] = [member | {"run_on_host": "db"} for member in group["tasks"]]
        product.define(folder, [group]).settings_file.write_text(settings)
        with product.serving(folder):
            product.force(folder)
            wait_until(lambda: graph.has_run(folder), pause=0.2)
        return graph.figure(folder)


def _ssh_loop(host: SshHost, graph: Graph) -> float:
    with scratch() as folder:
        ssh = ["ssh", "-F", host.config, "-S", folder / "shared"]
        with background([*ssh, "-M", "-N", "server"]):
            wait_until((folder / "shared").exists)
            with ThreadPoolExecutor(1 if graph.is_chain else AT_ONCE) as pool:
                list(pool.map(run, [[*ssh, "server", command(folder)]] * graph.size))
        return graph.figure(folder)


def _plain_celery(broker: Broker, graph: Graph) -> float:
    with scratch() as folder:
        (folder / "plain.py").write_text(_CELERY.format(url=broker.url, command=command(folder), graph=graph))
        worker = [
            sys.executable,
            "-m",
            "celery",
            "--workdir",
            folder,
            "-A",
            "plain",
            "worker",
            f"-c{AT_ONCE}",
        ]
        with background([*worker, "--without-mingle", "--without-gossip"]):
            wait_until(lambda: broker.waiting_for_offers() == 2)  # ours is the other
            run([sys.executable, folder / "plain.py"])
            wait_until(lambda: graph.has_run(folder), pause=0.2)
        return graph.figure(folder)


@contextmanager
def servers(queue: str) -> Iterator[tuple[SshHost, Broker]]:
    with scratch() as folder, ExitStack() as undo:
        undo.callback((host := SshHost(folder / "ssh")).kill)
        undo.callback((broker := Broker(folder)).kill)
        undo.callback(Machine(folder / "worker", broker.url, queue).start().clear_away)
        yield host, broker


def measure(report: Report) -> None:
    with servers("db") as (host, broker):
        ways = {
            "SSH": (host.settings("db"), "a loop of ssh", partial(_ssh_loop, host)),
            "Celery": (f'broker = "{broker.url}"', "a plain Celery task", partial(_plain_celery, broker)),
        }
        for graph, shape, unit in ((CHAIN, "chain", "ms"), (FAN_OUT, "fan-out", "tasks/s")):
            for transport, (settings, baseline, plain) in ways.items():
                report.heading(f"A {shape} of {graph.size} over {transport}")
                rivals = {baseline: partial(plain, graph), "easytask": partial(_easytask, settings, graph)}
                theirs, ours = report.by_turns(unit, rivals)
                slower = ours / theirs if graph.is_chain else theirs / ours
                report.at_most(f"{shape} over {transport}: time to {baseline}", slower, 2)
