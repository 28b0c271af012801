"""Copying an attempt's output from its host, so that it can be read as local output is."""

from __future__ import annotations

import os
from base64 import b64decode, b64encode
from collections.abc import Mapping
from contextlib import suppress

from easytask_tui.runners.files import MARKS, OUTPUT, SKIPPED, AttemptFiles
from easytask_tui.runners.marks import Marks, OutputMark, unpacked
from easytask_tui.runners.remote.messages import Chunk

LARGEST_CHUNK = 256 * 1024
_MOST_MARKS = 10_000  # in one message; output whose marks are left out is shown stream by stream


def sizes_of(files: AttemptFiles) -> dict[str, int]:
    return {stream: size for stream in OUTPUT if (size := files.size(stream))}


def next_chunks(files: AttemptFiles, has: Mapping[str, int]) -> dict[str, Chunk]:
    chunks = {stream: chunk for stream in OUTPUT if (chunk := _next_chunk(files, stream, has.get(stream, 0)))}
    if chunks and (marks := _marks_of(files, has, chunks)):
        chunks[MARKS] = Chunk(offset=0, data=b64encode(marks).decode())
    return chunks


def _marks_of(files: AttemptFiles, has: Mapping[str, int], chunks: Mapping[str, Chunk]) -> bytes:
    """The marks that the copy reaches with these chunks, and did not reach before."""
    marks = Marks(files)

    def reached(lengths: Mapping[str, int]) -> int:
        out, err = (lengths.get(stream, has.get(stream, 0)) for stream in OUTPUT)
        return marks.count_while(lambda mark: mark.out <= out and mark.err <= err and mark[1:] != (out, err))

    first = reached({stream: chunk["offset"] for stream, chunk in chunks.items()})
    last = reached(
        {stream: chunk["offset"] + len(b64decode(chunk["data"])) for stream, chunk in chunks.items()}
    )
    return b"".join(marks[index].packed() for index in range(max(first, last - _MOST_MARKS), last))


def _next_chunk(files: AttemptFiles, stream: str, has: int) -> Chunk | None:
    size = files.size(stream)
    if size <= has:
        return None
    with open(files.path(stream), "rb") as file:
        return Chunk(offset=has, data=b64encode(os.pread(file.fileno(), LARGEST_CHUNK, has)).decode())


def arrived(files: AttemptFiles) -> dict[str, int]:
    """How far into each original its copy reaches."""
    return {stream: reach for stream in OUTPUT if (reach := _reach(files, stream))}


def behind(sizes: Mapping[str, int], has: Mapping[str, int]) -> int:
    return sum(max(0, size - has.get(stream, 0)) for stream, size in sizes.items())


def _reach(files: AttemptFiles, stream: str) -> int:
    with suppress(FileNotFoundError, ValueError), open(files.path(stream + SKIPPED)) as note:
        return files.size(stream) + sum(map(int, note))
    return files.size(stream)


def append(files: AttemptFiles, chunks: Mapping[str, Chunk]) -> None:
    if any(chunks[stream]["offset"] > _reach(files, stream) for stream in OUTPUT if stream in chunks):
        return  # the copy has been deleted since these were asked for, and the next reply asks anew
    if MARKS in chunks:  # first, so that no reader sees the output out of order
        _append_marks(files, chunks)
    for stream in filter(chunks.__contains__, OUTPUT):
        _append(files, stream, chunks[stream])


def _append_marks(files: AttemptFiles, chunks: Mapping[str, Chunk]) -> None:
    """With the lengths of the copy, which lacks what `delete-logs` took. Any message may come twice."""
    out_skipped, err_skipped = (_reach(files, stream) - files.size(stream) for stream in OUTPUT)
    known, new = Marks(files), []
    last = known[len(known) - 1] if known else None
    for at, out, err in unpacked(b64decode(chunks[MARKS]["data"])):
        least = last or OutputMark(0, 0, 0)
        mark = OutputMark(at, max(out - out_skipped, least.out), max(err - err_skipped, least.err))
        if last is None or mark[1:] != last[1:]:
            new.append(last := mark)
    with open(files.open(MARKS), "ab") as copy:
        copy.write(b"".join(mark.packed() for mark in new))


def _append(files: AttemptFiles, stream: str, chunk: Chunk) -> None:
    repeated = _reach(files, stream) - chunk["offset"]
    with open(files.open(stream), "ab") as copy:
        copy.write(b64decode(chunk["data"])[repeated:])
