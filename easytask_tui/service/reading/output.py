"""The output of attempts, and the scheduler's own log."""

import os
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Annotated, Literal, NamedTuple, TypeAlias, cast

from pydantic import Field

from easytask_tui.config.workspace import WorkspaceError
from easytask_tui.runners import status
from easytask_tui.runners.files import MARKS, OUTPUT, STATUS, STDERR, STDOUT, AttemptFiles, Readable
from easytask_tui.runners.merged_log import START, LogPosition, MergedLog, Piece
from easytask_tui.service import stores
from easytask_tui.service.peers import relay
from easytask_tui.service.reading.read import Local, Read, ReadSet
from easytask_tui.service.reading.remote import Remote
from easytask_tui.store import places
from easytask_tui.store.postgres.peers import Peers

BLOCK = 256 * 1024
_BLOCKS_KEPT = 32
# The other files of an attempt hold values that are not masked.
Suffix: TypeAlias = Literal[".out", ".err", ".marks"]
_Offset: TypeAlias = Annotated[int, Field(ge=0, lt=2**62)]
_Count: TypeAlias = Annotated[int, Field(ge=0, le=BLOCK)]


def files_of(local: Local, key: str) -> Readable | None:
    """Only the store's own keys become paths. Output stays where it was written, and is fetched from there."""
    if not local.known_attempts([key]):
        return None
    here = AttemptFiles(local.workspace.logs, key)
    if (elsewhere := _scheduler_that_has(local, key, here)) is None:
        return here
    reads = OutputReads(elsewhere)
    found = AttemptOutput(partial(reads.output_sizes, key), partial(reads.output_part, key))
    found.measure()
    return found


def _scheduler_that_has(local: Local, key: str, here: AttemptFiles) -> Remote | None:
    if isinstance(local.store, Path) or any(os.path.exists(here.path(each)) for each in (STATUS, *OUTPUT)):
        return None
    if (place := places.place_of(local, key)) in (None, stores.place_of(local.workspace)):
        return None
    local.peers = local.peers or Peers(local.store)
    return Remote(relay.ThroughTheStore(local.peers, str(place), relay.owner_of(local.workspace)))


def files_if_at_hand(local: Local, key: str) -> Readable | None:
    with suppress(WorkspaceError):
        return files_of(local, key)
    return None


def sizes(local: Local, key: str) -> dict[str, int]:
    """Of one moment."""
    if (files := files_of(local, key)) is None:
        return {}
    log = MergedLog(files)
    return {STDOUT: log.end.out, STDERR: log.end.err, MARKS: log.marks.size}


def part(local: Local, key: str, suffix: Suffix, start: _Offset, count: _Count) -> bytes:
    return files.read(suffix, start, count) if (files := files_of(local, key)) else b""


class OutputReads(ReadSet):
    output_sizes = Read(sizes)
    output_part = Read(part)


def last_lines(
    local: Local, key: str, count: _Count, most_bytes: _Count, seen: LogPosition | None
) -> tuple[LogPosition, list[Piece]] | None:
    """With where the output ends. None if that is still at `seen`."""
    if (files := files_of(local, key)) is None:
        return START, []
    log = MergedLog(files)
    return None if log.end == seen else (log.end, log.last_lines(count, most_bytes))


def has_ended(local: Local, task_run_id: int, key: str) -> bool:
    """Its own file knows first, and also while no scheduler runs."""
    is_open = any(each.key == key and not each.ending for each in local.attempts(task_run_id))
    return not is_open or "end" in status.read(AttemptFiles(local.workspace.logs, key))


class LogPart(NamedTuple):
    start: int
    data: bytes

    @property
    def end(self) -> int:
        return self.start + len(self.data)


def scheduler_log(local: Local, start: int) -> LogPart:
    """To its end. A negative `start` counts from there."""
    with suppress(FileNotFoundError), local.workspace.scheduler_log.open("rb") as file:
        size = file.seek(0, 2)
        if start > size:  # it was rotated
            start = 0
        elif start < 0:
            start = max(size + start, 0)
        return LogPart(file.seek(start), file.read())
    return LogPart(0, b"")


class AttemptOutput:
    """An attempt's files as they were when last measured. It reads them a block at a time, and keeps the last few."""

    def __init__(
        self, sizes: Callable[[], dict[str, int]], part: Callable[[Suffix, int, int], bytes]
    ) -> None:
        self._read_sizes, self._read_part = sizes, part
        self._sizes: dict[str, int] = {}
        self._blocks: dict[tuple[str, int], bytes] = {}  # the last that was used comes last
        self._changing = threading.Lock()

    def measure(self) -> None:
        found = self._read_sizes()
        if any(found.get(suffix, 0) < size for suffix, size in self._sizes.items()):  # it has been deleted
            self._blocks = {}
        self._sizes = found

    def size(self, suffix: str) -> int:
        return self._sizes.get(suffix, 0)

    def read(self, suffix: str, start: int, count: int) -> bytes:
        end = min(start + count, self.size(suffix))
        firsts = range(start - start % BLOCK, end, BLOCK) if start < end else ()
        return b"".join(self._block(suffix, first)[max(start - first, 0) : end - first] for first in firsts)

    def _block(self, suffix: str, first: int) -> bytes:
        blocks = self._blocks
        known = blocks.get((suffix, first), b"")
        if (missing := min(self.size(suffix) - first, BLOCK) - len(known)) > 0:
            known += self._read_part(cast(Suffix, suffix), first + len(known), missing)
        with self._changing:
            blocks.pop((suffix, first), None)
            blocks[suffix, first] = known
            if len(blocks) > _BLOCKS_KEPT:
                del blocks[next(iter(blocks))]
        return known
