"""Copying an attempt's output from its host, so that it can be read as local output is."""

import os
from contextlib import suppress

from easytask_tui.runners.files import STDERR, STDOUT, AttemptFiles
from easytask_tui.runners.remote.messages import Chunk

STREAMS = (STDOUT, STDERR)
LARGEST_CHUNK = 256 * 1024
# A copy that falls further behind than this skips ahead: the end matters most.
_FURTHEST_BEHIND = 128 * LARGEST_CHUNK
_SKIPPED = ".skipped"  # beside a copy: how much shorter it is than the original


def size_of(files: AttemptFiles, stream: str) -> int:
    with suppress(FileNotFoundError):
        return os.stat(files.path(stream)).st_size
    return 0


def sizes_of(files: AttemptFiles) -> tuple[int, int]:
    return size_of(files, STDOUT), size_of(files, STDERR)


def next_chunk(files: AttemptFiles, stream: str, has: int) -> Chunk | None:
    size = size_of(files, stream)
    if size <= has:
        return None
    offset = has if size - has <= _FURTHEST_BEHIND else size - 4 * LARGEST_CHUNK
    with open(files.path(stream), "rb") as file:
        return Chunk(offset=offset, data=os.pread(file.fileno(), LARGEST_CHUNK, offset))


def arrived(files: AttemptFiles, stream: str) -> int:
    """How far into the original the copy reaches."""
    with suppress(FileNotFoundError, ValueError), open(files.path(stream + _SKIPPED)) as note:
        return size_of(files, stream) + sum(map(int, note))
    return size_of(files, stream)


def append(files: AttemptFiles, stream: str, chunk: Chunk) -> None:
    gap = chunk.offset - arrived(files, stream)
    with open(files.open(stream), "ab") as copy:
        if gap > 0:
            marker = f"\n[easytask: {gap:,} bytes came too fast to be copied, and are only on the worker]\n".encode()
            with open(files.open(stream + _SKIPPED), "a") as note:
                print(gap - len(marker), file=note)
            copy.write(marker)
        copy.write(chunk.data[max(0, -gap) :])
