"""Two streams and their marks, read as one log: here, on screen, and as a copy from another host."""

import random

from easytask_tui.console.logs.file import ShownLog
from easytask_tui.runners.files import MARKS, AttemptFiles, Stream
from easytask_tui.runners.marks import OutputMark
from easytask_tui.runners.merged_log import MergedLog, excerpt
from easytask_tui.runners.remote import mirror
from tests.support.seeds import seeded

OUT, ERR = Stream


def write(files, writes):
    for at, (stream, data) in enumerate(writes):
        with open(files.path(MARKS), "ab") as marks, open(files.path(stream.suffix), "ab") as file:
            marks.write(OutputMark(at, *(files.size(each.suffix) for each in Stream)).packed())
            file.write(data)


def texts(lines):
    return [(line.stream, line.data.decode()) for line in lines]


@seeded(10)
def test_every_reader_gives_the_order_of_writing(tmp_path, monkeypatch, seed):
    dice, files, copy = random.Random(seed), AttemptFiles(tmp_path, "a"), AttemptFiles(tmp_path, "copy")
    writes = [
        (dice.choice([OUT, ERR]), bytes(dice.choices(b"ab\n", k=dice.randint(1, 9)))) for _ in range(600)
    ]
    write(files, writes)
    log = MergedLog(files)
    assert [(stream, data) for stream, _, data in log.pieces()] == writes

    on_screen = ShownLog(files)
    found = list(dict.fromkeys(map(on_screen.line_at, range(on_screen.size))))
    assert [(each.stream, each.at, each.data.removesuffix(b"\n")) for each in found] == list(log.lines())

    monkeypatch.setattr(mirror, "LARGEST_CHUNK", 100)
    while chunks := mirror.next_chunks(files, mirror.arrived(copy)):
        mirror.append(copy, chunks)
        mirror.append(copy, chunks)  # any message may come twice
    assert list(MergedLog(copy).lines()) == list(log.lines())


def test_a_log_from_before_marks_is_stdout_and_then_stderr(tmp_path):
    files = AttemptFiles(tmp_path, "a")
    files.stdout.write_text("one\ntwo")
    files.stderr.write_text("three\n")
    assert list(MergedLog(files).lines()) == [(OUT, None, b"one"), (OUT, None, b"two"), (ERR, None, b"three")]
    assert ShownLog(files).line_at(7).data == b"three\n"


def test_an_excerpt_keeps_an_error_that_much_output_followed(tmp_path):
    write(files := AttemptFiles(tmp_path, "a"), [(ERR, b"no route\n"), (OUT, b"row\n" * 5000)])
    assert texts(excerpt(files, 4, 4096)) == [(ERR, "no route"), (OUT, "…"), (OUT, "row"), (OUT, "row")]
