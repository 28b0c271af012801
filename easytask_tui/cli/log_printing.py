"""Printing a log of any size, which may still be growing: an attempt's output, or the scheduler's own log."""

import codecs
import json
import re
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from typing import Any, TextIO

from easytask_tui.cli.output import Format, print_csv
from easytask_tui.config.workspace import WorkspaceError
from easytask_tui.engine.model.runs import Attempt
from easytask_tui.runners.files import Stream
from easytask_tui.runners.merged_log import START, STDERR_LABEL, MergedLog, Piece
from easytask_tui.service import reports
from easytask_tui.service.reading.reads import Reads
from easytask_tui.service.reports import iso
from easytask_tui.store.records import RunRecord

POLL = 0.1
# Every control character but tab, line ends and the start of a colour sequence.
_CONTROLS = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1a\x1c-\x1f\x7f-\x9f]|\x1b(?!\[[0-9;]*m)")
# JSON's strings are YAML's too, but for these characters.
_NOT_IN_YAML = re.compile("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")
_KEYS_OF_A_LINE = "at", "stream", "text"
_NO_TIME = "-".ljust(len(iso(0) or ""))


class Sink:
    """A pipe gets the bytes as they are. A terminal gets text and colour, and no other control sequence."""

    def __init__(self, file: TextIO) -> None:
        self._file = file
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace") if file.isatty() else None

    def write(self, data: bytes) -> None:
        if self._decoder:
            self._file.write(_CONTROLS.sub("\N{REPLACEMENT CHARACTER}", self._decoder.decode(data)))
        else:
            self._file.buffer.write(data)
        self._file.flush()


def attempt_of(reads: Reads, run: RunRecord, number: int | None) -> Attempt:
    attempts = {each.number: each for each in reads.attempts(run.run_id)}
    if chosen := attempts.get(number or run.attempt):
        return chosen
    if reads.items_of(run.run_id):
        raise WorkspaceError(
            f"only the items of {run.name} have output; `easytask history {run.name}` lists them"
        )
    which = f"no attempt {number}" if attempts else f"not started: {run.state.name} {run.reason}"
    raise WorkspaceError(f"task run {run.run_id} ({run.name}) has {which}")


def pieces_of(
    reads: Reads,
    run: RunRecord,
    attempt: Attempt,
    only: Stream | None,
    *,
    follow: bool,
) -> Iterator[Piece]:
    files = reads.output(attempt.key)
    reached = START
    while True:
        over = not follow or reads.has_ended(run.run_id, attempt.key)
        files.measure()
        log = MergedLog(files, only)
        if log.end.out < reached.out or log.end.err < reached.err:  # it has been deleted
            reached = START
        yield from log.pieces(reached)
        if over:
            return
        reached = log.end
        time.sleep(POLL)


def print_apart(pieces: Iterator[Piece]) -> None:
    """Kept stdout goes to stdout, and kept stderr to stderr."""
    sinks = {Stream.STDOUT: Sink(sys.stdout), Stream.STDERR: Sink(sys.stderr)}
    for piece in pieces:
        sinks[piece.stream].write(piece.data)


def print_merged(pieces: Iterator[Piece], *, labelled: bool, times: bool) -> None:
    sink = Sink(sys.stdout)
    unfinished: Stream | None = None  # the stream of the last line, if that has no end yet
    for stream, at, data in pieces:
        label = f"{iso(at) or _NO_TIME} " if times else ""
        if labelled and stream is Stream.STDERR:
            label += STDERR_LABEL
        lead = f"\n{label}" if unfinished else label
        if stream is unfinished:  # it goes on with that line
            lead = ""
        sink.write(lead.encode() + data[:-1].replace(b"\n", f"\n{label}".encode()) + data[-1:])
        unfinished = None if data.endswith(b"\n") else stream


def print_streams(facts: Mapping[str, Any], logs: Mapping[Stream, MergedLog], form: Format) -> None:
    """One object, with each stream as one text. CSV has a row for each line."""
    if form is Format.CSV:
        records = ({**facts, **reports.line_of(each)} for log in logs.values() for each in log.lines())
        print_csv(records, [*facts, *_KEYS_OF_A_LINE])
        return
    write, escaped, is_json = sys.stdout.write, _escaper(form), form is Format.JSON
    lead, between, end = ("{\n  ", ",\n  ", "\n}\n") if is_json else ("", "\n", "\n")
    key = json.dumps if is_json else str
    write(lead + between.join(f"{key(name)}: {escaped(value)}" for name, value in facts.items()))
    for stream, log in logs.items():
        write(f'{between}{key(stream.value)}: "')
        for text in codecs.iterdecode((piece.data for piece in log.pieces()), "utf-8", "replace"):
            write(escaped(text)[1:-1])
        write('"')
    write(end)


def print_lines(log: MergedLog, form: Format) -> None:
    """A list, with a record for each line."""
    if form is Format.CSV:
        print_csv(map(reports.line_of, log.lines()), _KEYS_OF_A_LINE)
        return
    write, escaped, is_json = sys.stdout.write, _escaper(form), form is Format.JSON
    lead, between, end = ("[\n  ", ",\n  ", "\n]\n") if is_json else ("- ", "\n- ", "\n")
    count = 0
    for count, record in enumerate(map(reports.line_of, log.lines()), 1):
        write((lead if count == 1 else between) + escaped(record))
    write(end if count else "[]\n")


def _escaper(form: Format) -> Callable[[Any], str]:
    if form is Format.JSON:
        return json.dumps
    return lambda value: _NOT_IN_YAML.sub(
        lambda match: f"\\u{ord(match[0]):04x}", json.dumps(value, ensure_ascii=False)
    )
