"""Copying an attempt's output from its host, so that it can be read as local output is."""

from __future__ import annotations

import os
from base64 import b64decode, b64encode
from collections.abc import Mapping
from contextlib import suppress

from easytask_tui.runners.files import OUTPUT, AttemptFiles
from easytask_tui.runners.remote.messages import Chunk

LARGEST_CHUNK = 256 * 1024
# A copy that falls further behind than this skips ahead: the end matters most.
_FURTHEST_BEHIND = 128 * LARGEST_CHUNK
_SKIPPED = ".skipped"  # beside a copy: how much shorter it is than the original


def size_of(files: AttemptFiles, stream: str) -> int:
    with suppress(FileNotFoundError):
        return os.stat(files.path(stream)).st_size
    return 0


def sizes_of(files: AttemptFiles) -> dict[str, int]:
    return {stream: size for stream in OUTPUT if (size := size_of(files, stream))}


def next_chunks(files: AttemptFiles, has: Mapping[str, int]) -> dict[str, Chunk]:
    return {stream: chunk for stream in OUTPUT if (chunk := _next_chunk(files, stream, has.get(stream, 0)))}


def _next_chunk(files: AttemptFiles, stream: str, has: int) -> Chunk | None:
    size = size_of(files, stream)
    if size <= has:
        return None
    offset = has if size - has <= _FURTHEST_BEHIND else size - 4 * LARGEST_CHUNK
    with open(files.path(stream), "rb") as file:
        return Chunk(offset=offset, data=b64encode(os.pread(file.fileno(), LARGEST_CHUNK, offset)).decode())


def arrived(files: AttemptFiles) -> dict[str, int]:
    """How far into each original its copy reaches."""
    return {stream: reach for stream in OUTPUT if (reach := _reach(files, stream))}


def _reach(files: AttemptFiles, stream: str) -> int:
    with suppress(FileNotFoundError, ValueError), open(files.path(stream + _SKIPPED)) as note:
        return size_of(files, stream) + sum(map(int, note))
    return size_of(files, stream)


def append(files: AttemptFiles, chunks: Mapping[str, Chunk]) -> None:
    for stream in filter(chunks.__contains__, OUTPUT):
        _append(files, stream, chunks[stream])


def _append(files: AttemptFiles, stream: str, chunk: Chunk) -> None:
    gap = chunk["offset"] - _reach(files, stream)
    with open(files.open(stream), "ab") as copy:
        if gap > 0:
            marker = f"\n[easytask: {gap:,} bytes came too fast to be copied, and are only on the worker]\n".encode()
            with open(files.open(stream + _SKIPPED), "a") as note:
                print(gap - len(marker), file=note)
            copy.write(marker)
        copy.write(b64decode(chunk["data"])[max(0, -gap) :])
