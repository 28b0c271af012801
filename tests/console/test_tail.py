import tracemalloc

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from easytask_tui.runners.files import AttemptFiles, Stream
from easytask_tui.service.tail import end_of, safe_lines


@pytest.mark.parametrize(
    ("output", "lines"),
    [
        (b"", []),
        (b"a\r\nb\r\n", ["a", "b"]),
        (b"10%\r50%\r99%\r", ["99%"]),
        (b"\x1b[2J\x1b[Hclear \x1b]52;c;aGk=\x07\x1b(Bclip", ["clear clip"]),
        (b"\x1b]8;;file:///x\x1b\\link\x1b]8;;\x1b\\", ["link"]),
        (b"\xff\x00a\x07\xc2\x9b", ["��a��"]),
        (b"a\tb [bold]", ["a       b [bold]"]),
        (b"\x1b[" + b"1" * 5000 + b"mx", ["x"]),
    ],
)
def test_output_is_tamed(output, lines):
    assert [line.plain for line in safe_lines(output)] == lines


def test_colour_is_kept():
    (line,) = safe_lines(b"\x1b[31mred\x1b[0m plain")
    assert (line.spans[0].end, line.spans[0].style.color.number) == (3, 1)


PIECES = [
    b"\x1b",
    b"[",
    b"]",
    b"31",
    b"m",
    b";",
    b"\r",
    b"\n",
    b"\x07",
    b"\\",
    b"8;;",
    b"\xc2\x9b",
    b"\x00",
    b"a",
]


@settings(derandomize=True, max_examples=500, deadline=None)
@given(st.lists(st.sampled_from(PIECES)).map(b"".join))
def test_no_control_character_gets_through(output):
    assert all(line.plain.isprintable() for line in safe_lines(output))


def test_a_huge_file_is_read_from_its_end(tmp_path):
    with (tmp_path / "log.out").open("wb") as file:
        file.seek(5 << 30)
        file.write(b"\nthe end\n")
    tracemalloc.start()
    lines = end_of(AttemptFiles(tmp_path, "log"), Stream.STDOUT)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert lines[-1].plain == "the end"
    assert peak < 2 << 20
