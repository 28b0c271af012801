"""Consoles that reach a scheduler of 100,000 tasks over TLS. Here they share its processors, which real ones do not."""

import http.client
import ssl
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from itertools import cycle, pairwise
from pathlib import Path
from statistics import median
from unittest.mock import patch

from benchmarks import console
from benchmarks.processes import Terminal, background, scratch, wait_until
from benchmarks.product import FIRST_ROW, define, force, group_of, idle_groups, serving
from benchmarks.report import Report
from benchmarks.workloads import CHAIN, command
from easytask_tui.config.workspace import Workspace, WorkspaceError
from easytask_tui.service.api.admission import MOST_CLIENTS
from easytask_tui.service.reading.reads import open_reads
from easytask_tui.service.server import Server
from tests.support.machine import free_port
from tests.support.remote import TLS, api, make_a_certificate

TASKS, CONSOLES, DELAY = 100_000, 20, 0.05
_TOKEN = "operator-secret"
_RANGES = cycle(["\x1b[C", "\x1b[D"])  # the keys for further and nearer
_TICKING = {"name": "tick", "every": "1s", "cmd": "true"}


def _variables(folder: Path, port: int) -> dict[str, str]:
    url = f"https://127.0.0.1:{port}"
    return {"EASYTASK_SERVER": url, "EASYTASK_TOKEN": _TOKEN, "SSL_CERT_FILE": str(folder / "api.crt")}


@contextmanager
def _behind_a_slow_link(folder: Path, port: int) -> Iterator[Mapping[str, str]]:
    near = free_port()
    with background([sys.executable, "-m", "benchmarks.slow_link", str(near), str(port), str(DELAY)]):
        wait_until(
            lambda: subprocess.run(["ss", "-Hltn", f"sport = {near}"], capture_output=True).stdout != b""
        )
        yield _variables(folder, near)


def _chain(folder: Path, consoles: list[Terminal], repeats: int) -> float:
    def once() -> float:
        (folder / "stamps").unlink(missing_ok=True)
        for each in consoles[:1]:
            each.press(next(_RANGES))  # another range, so that a forecast is being made all the time
        _read(consoles, 1)
        force(folder)
        while not CHAIN.has_run(folder):
            _read(consoles, 0.2)
        return CHAIN.figure(folder)

    return median(once() for _ in range(repeats))


def _read(consoles: list[Terminal], seconds: float) -> None:
    time.sleep(seconds)
    for each in consoles:
        each.read_for(0.001)


@contextmanager
def _not_reading(folder: Path, port: int) -> Iterator[None]:
    """It has asked for the whole grid several times, which is more than the kernel's buffers hold."""
    trusting = ssl.create_default_context(cafile=folder / "api.crt")
    with closing(http.client.HTTPSConnection("127.0.0.1", port, context=trusting)) as connection:
        connection.connect()
        request = f"POST /reads/rows HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {_TOKEN}\r\n\r\n"
        connection.sock.sendall(10 * request.encode())
        yield


@contextmanager
def _crowd(folder: Path, port: int) -> Iterator[list[Terminal]]:
    with ExitStack() as stack:
        consoles: list[Terminal] = []
        for _ in range(CONSOLES - 1):
            consoles.append(stack.enter_context(closing(console.Screen(folder, _variables(folder, port)))))
            consoles[-1].read_until(FIRST_ROW)
            consoles[-1].press(".")  # it is answered only once every row has been read
            consoles[-1].read_until("no open problems")
            _read(consoles, 0)
        stack.enter_context(_not_reading(folder, port))
        consoles[0].press("n")
        _read(consoles, 3)
        yield consoles


def _refusal(folder: Path, port: int) -> float:
    variables = _variables(folder, port)
    with patch.dict("os.environ", variables), ExitStack() as stack:
        for _ in range(MOST_CLIENTS + 1):
            server, began = (
                stack.enter_context(closing(Server(variables["EASYTASK_SERVER"], _TOKEN))),
                time.perf_counter(),
            )
            try:
                server.greet()
            except WorkspaceError:
                return 1000 * (time.perf_counter() - began)
    raise AssertionError("none was refused")


def measure(report: Report) -> None:
    report.heading(f"Consoles on a server with {TASKS:,} tasks")
    with scratch() as folder:
        port = free_port()
        define(folder, [*idle_groups(TASKS), group_of(CHAIN, command(folder)), _TICKING])
        (folder / "easytask.toml").write_text(api(port, "operator", more=TLS))
        make_a_certificate(folder)
        with serving(folder):
            here = report.figure("first rows, local", console.first_rows(folder), "s")
            keys = report.figure(
                "key to screen, local", console.key_to_screen(folder, busy=False, rounds=2).median, "ms"
            )
            with _behind_a_slow_link(folder, port) as server:
                cold = report.figure(
                    "first rows, 50 ms each way, the first time", console.first_rows(folder, server, 1), "s"
                )
                there = report.figure("first rows, 50 ms each way", console.first_rows(folder, server), "s")
                far = console.key_to_screen(folder, server, busy=False, rounds=2)
            report.figure("key to screen, 50 ms each way", far.median, "ms")
            report.figure("  95th percentile", far.slow, "ms")
            report.at_most("remote: first rows to local", max(cold, there) / here, 3)
            report.at_most("remote: key to local", far.median / keys, 2)
            alone, began = (
                report.figure("gap in a chain, alone", _chain(folder, [], report.repeats), "ms"),
                time.time(),
            )
            with _crowd(folder, port) as consoles:
                crowded = report.figure(
                    f"with {CONSOLES} consoles", _chain(folder, consoles, report.repeats), "ms"
                )
            report.at_most("remote: chain, with consoles to alone", crowded / alone, 1.5)
            report.figure(f"refusal of client {MOST_CLIENTS + 1}", _refusal(folder, port), "ms")
        with closing(open_reads(Workspace(folder))) as reads:
            ran = [
                run.scheduled_at for run in reads.runs("tick") if run.started_at and run.scheduled_at >= began
            ]
        report.figure("triggers of a job that runs each second", len(ran), "ran")
        report.at_most(
            "remote: longest time between two, to one second", max(b - a for a, b in pairwise(ran)), 1
        )
