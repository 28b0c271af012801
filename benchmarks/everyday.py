"""What the other workloads lack: calendars, date templates, mistakes, secrets and long logs. In processor time."""

import base64
import random
import resource
import subprocess
import timeit
from collections.abc import Callable, Sequence
from pathlib import Path
from time import process_time
from typing import Any

from benchmarks.processes import scratch
from benchmarks.product import define, easytask
from benchmarks.report import Report
from easytask_tui.console.logs.file import ShownLog
from easytask_tui.console.logs.pager import Pager, text_of
from easytask_tui.runners.files import AttemptFiles, Stream
from easytask_tui.runners.marks import MARKS, OutputMark
from easytask_tui.runners.masking import Masks

GROUPS, MEMBERS = 1000, 10
_LINE = b"2030-01-07 09:00:00 \x1b[32mINFO\x1b[0m loaded part %06d of the table into the warehouse\n"


def _plain(number: int) -> dict[str, Any]:
    members = [
        {"name": f"t{n}", "cmd": f"run {number} {n}", "dependency": f"S:t{n - 1}" if n else None}
        for n in range(MEMBERS)
    ]
    return {"name": f"g{number}", "tasks": members}


def _scheduled(number: int) -> dict[str, Any]:
    """One of twenty schedules. Half of the groups need one of the first twenty."""
    group = _plain(number) | {
        "calendar": "NYSE",
        "timezone": ("Europe/London", "America/New_York")[number % 2],
    }
    members = group["tasks"]
    for member in members:
        member["cmd"] += " --from ${E:YYYYMMDD -1d} --to ${E:YYYY-MM-DD}"
    members[5]["dependency"] = "S:t4 or F:t3"
    members[7]["not_before"] = "07:00"
    if number % 10 == 3:
        group |= {"trigger_times": "06:00", "ordinal_day": "last business day of every month"}
    else:
        group["cron"] = f"{number % 4 * 15} {number % 5 + 1} * * 1-5"
        members[9]["day_of_week"] = "0000100"
    return group | {"dependency": f"S:g{number % 20}"} if number >= 20 and number % 2 else group


def _misspelt(number: int) -> dict[str, Any]:
    group = _plain(number)
    return group | {"timezone": "Europe/Londn", "tasks": [each | {"retrys": 2} for each in group["tasks"]]}


def _checking(groups: Sequence[dict[str, Any]], exit_code: int = 0) -> float:
    def spent() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    with scratch() as folder:
        define(folder, groups)
        before = spent()
        done = subprocess.run(easytask(folder, "check"), capture_output=True, text=True, check=False)
        assert done.returncode == exit_code and f"{GROUPS * MEMBERS:,} tasks" in done.stdout, done
        return spent() - before


def _least(work: Callable[[], object], times: int) -> float:
    return min(timeit.repeat(work, timer=process_time, number=times, repeat=3)) / times


def _masking() -> float:
    """Megabytes a second, in pieces the size of a pipe."""
    chance, masks = random.Random(0), Masks()
    secrets = [base64.b64encode(chance.randbytes(24)) for _ in range(5)]
    for secret in secrets:
        masks.add_secret(secret.decode(), "bench")
    assert secrets[0] not in masks.masked(secrets[0])
    piece = base64.encodebytes(chance.randbytes(48_000))  # it has every letter, so none rules a secret out
    return len(piece) / 1e6 / _least(lambda: masks.split(piece), 100)


def _first_masking() -> float:
    """The seconds that each attempt spends on a secret the size of a private key."""
    key = base64.encodebytes(random.Random(0).randbytes(1200)).decode()

    def work() -> None:
        masks = Masks()
        masks.add_secret(key, "bench")
        masks.split(_LINE % 0)

    return _least(work, 10)


def _paging(folder: Path, lines: int = 5000) -> tuple[float, float]:
    """The seconds to read the last page of a log, and to scroll by a line."""
    files, size = AttemptFiles(folder, "1-1"), len(_LINE % 0)
    output = Path(files.path(Stream.STDOUT.suffix))
    output.parent.mkdir(parents=True, exist_ok=True)
    output.write_bytes(b"".join(_LINE % n for n in range(lines)))
    marks = (OutputMark(n, size * n, 0).packed() for n in range(1, lines + 1))
    Path(files.path(MARKS)).write_bytes(b"".join(marks))

    def opened() -> Pager:
        pager = Pager(ShownLog(files))
        pager.width, pager.height = 120, 36
        assert len(pager.rows()) == pager.height
        return pager

    pager = opened()
    opening = _least(opened, 3)
    return opening, _least(lambda: (pager.scroll(-1), [text_of(row.line) for row in pager.rows()]), 50)


def measure(report: Report) -> None:
    report.heading(f"Checking {GROUPS * MEMBERS:,} tasks in {GROUPS:,} groups, in processor time")
    plain, scheduled, misspelt = report.by_turns(
        "s",
        {
            "plain": lambda: _checking([_plain(n) for n in range(GROUPS)]),
            "with schedules, a calendar and date templates": lambda: _checking(
                [_scheduled(n) for n in range(GROUPS)]
            ),
            "with the same mistakes throughout": lambda: _checking([_misspelt(n) for n in range(GROUPS)], 1),
        },
    )
    report.at_most("everyday: with schedules to plain", scheduled / plain, 2)
    report.at_most("everyday: with mistakes to plain", misspelt / plain, 2)
    report.heading("Output, in processor time")
    report.figure("masking five secrets", _masking(), "MB/s")
    report.figure("preparing to mask a private key", 1000 * _first_masking(), "ms")
    with scratch() as folder:
        opening, scrolling = _paging(folder)
    report.figure("reading the last page of a log", 1000 * opening, "ms")
    report.figure("scrolling it by a line", 1000 * scrolling, "ms")
