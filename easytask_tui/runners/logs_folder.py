"""The files of all attempts together: a folder for each day, in UTC, on which some were decided."""

import os
import re
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from easytask_tui.runners.files import is_a_look

_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_FILE = re.compile(r"((\d+)\.\d+\.([0-9a-f]+))(\.(?:status|values|upstream|marks|(?:out|err)(?:\.skipped)?))")
_AT_ONCE = 500


class LogFile(NamedTuple):
    key: str
    suffix: str
    task_run_id: int
    decided_at: float


def day_of(instant: float) -> str:
    return datetime.fromtimestamp(max(instant, 0), UTC).date().isoformat()


def days_in(logs: Path) -> list[str]:
    return sorted(day.name for day in logs.glob("*/") if _DAY.fullmatch(day.name))


def files_of(logs: Path, day: str) -> Iterator[LogFile]:
    """Only those that easytask made, whatever else has been put there."""
    with os.scandir(logs / day) as entries:
        for entry in entries:
            if match := _FILE.fullmatch(entry.name):
                name, task_run_id, milliseconds, suffix = match.groups()
                yield LogFile(f"{day}/{name}", suffix, int(task_run_id), int(milliseconds, 16) / 1000)


def prune(logs: Path, horizon: float, known: Callable[[Collection[str]], Collection[str]]) -> None:
    """Deletes what was last written before the horizon, unless `known` gives its attempt's key back."""
    last_day = day_of(horizon)
    for day in (day for day in days_in(logs) if day <= last_day):
        old = (file for file in files_of(logs, day) if file.decided_at < horizon)
        while files := list(islice(old, _AT_ONCE)):
            kept = known({file.key for file in files})
            for path in (f"{logs}/{file.key}{file.suffix}" for file in files if file.key not in kept):
                with suppress(FileNotFoundError):
                    if os.lstat(path).st_mtime < horizon:
                        os.unlink(path)
        if day < last_day:
            with suppress(OSError):  # something in it is kept
                (logs / day).rmdir()


def decided_at(key: str) -> float:
    """When an attempt was decided, which its key tells. 0 for a look, or a key of another form."""
    with suppress(ValueError):
        return 0 if is_a_look(key) else int(key.rpartition(".")[2], 16) / 1000
    return 0
