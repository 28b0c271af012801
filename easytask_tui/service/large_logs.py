"""Finding the logs that take the most space, and deleting one when an operator asks."""

import os
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from rich.filesize import decimal

from easytask_tui.config.workspace import Workspace
from easytask_tui.engine.model.runs import Attempt
from easytask_tui.runners import logs_folder
from easytask_tui.runners.files import MARKS, OUTPUT, SKIPPED, AttemptFiles
from easytask_tui.service.reports import iso
from easytask_tui.store.records import RunRecord


class LargeLog(NamedTuple):
    run_id: int  # of a task run
    name: str
    size: int  # of all its attempts


def largest_logs(
    workspace: Workspace, run_with: Callable[[int], RunRecord | None], count: int
) -> list[LargeLog]:
    sizes: Counter[int] = Counter()
    for day in logs_folder.days_in(workspace.logs):
        for file in logs_folder.files_of(workspace.logs, day):
            if file.suffix in OUTPUT:
                sizes[file.task_run_id] += AttemptFiles(workspace.logs, file.key).size(file.suffix)
    runs = ((run_with(run_id), size) for run_id, size in sizes.most_common(count))
    return [LargeLog(run.run_id, run.name, size) for run, size in runs if run]


def delete_output(workspace: Workspace, attempt: Attempt, actor: str) -> int:
    """Says how many bytes. The files are emptied and not removed, since a supervisor may have them open."""
    files = AttemptFiles(workspace.logs, attempt.key)
    sizes = {stream: size for stream in OUTPUT if (size := files.size(stream))}
    for stream, size in sizes.items():
        note = f"[easytask: {actor} deleted {decimal(size)} of output at {iso(time.time())}]\n".encode()
        _replace_with(note, files.path(stream))
        if attempt.queue:  # or the copy would be made again
            _append(files, stream + SKIPPED, b"%d\n" % (size - len(note)))
    with suppress(FileNotFoundError):
        os.truncate(files.path(MARKS), 0)
    return sum(sizes.values())


def _replace_with(note: bytes, path: str) -> None:
    """The note is in place before the rest goes, so whatever a running job appends comes after it."""
    with open(path, "r+b", buffering=0) as file:
        try:
            file.write(note)
        except OSError:  # a full disk that copies on write has no room until the file is emptied
            file.truncate(0)
            file.write(note)
        else:
            file.truncate(len(note))


def _append(files: AttemptFiles, suffix: str, data: bytes) -> None:
    with open(files.open(suffix), "ab") as file:
        file.write(data)
