"""Reading and searching a file from byte offsets alone."""

import random
import tracemalloc

import pytest

from easytask_tui.console.logs.file import STRIDE, ShownLog
from easytask_tui.console.logs.pager import Pager, as_typed, text_of
from easytask_tui.console.logs.search import CHUNK, LogSearch
from easytask_tui.runners.files import AttemptFiles
from tests.support.seeds import seeded


@pytest.fixture
def log(tmp_path):
    def holding(data):
        (tmp_path / "log.out").write_bytes(data)
        return ShownLog(AttemptFiles(tmp_path, "log"))

    return holding


def random_text(seed):
    dice = random.Random(seed)
    lengths = (0, 1, 79, 80, 500, STRIDE - 1, STRIDE, STRIDE + 1, 3 * STRIDE)
    lines = ("".join(dice.choices(dice.choice(["ab", "a é日"]), k=dice.choice(lengths))) for _ in range(12))
    return "\n".join(["first", *lines, "last"])


@seeded(20)
def test_scrolling_either_way_shows_every_character_once(log, seed):
    text = random_text(seed)
    pager = Pager(log(text.encode()))
    pager.height = 1
    upwards = pager.rows()
    while upwards[-1].place != (0, 0):
        pager.scroll(-1)
        upwards += pager.rows()
    downwards = []
    while not pager.is_following:
        downwards += pager.rows()
        pager.scroll(1)
    assert downwards == upwards[::-1]
    assert as_typed(downwards) == text


def test_a_colour_holds_on_the_lines_after_it(log):
    line = log(b"\x1b[31mone\ntwo\n").line_at(10)
    text = text_of(line)
    assert (text.plain, text.spans[0].style.color.number) == ("two", 1)


def test_binary_bytes_reach_the_screen_as_text_of_the_right_width(log):
    pager = Pager(log(random.Random(1).randbytes(50_000)))
    pager.height = 2000
    for row in pager.rows():
        shown = text_of(row.line)[row.first : row.last]
        assert shown.cell_len <= pager.width
        assert not any(each < " " or "\x7f" <= each <= "\x9f" for each in shown.plain)


def test_five_gigabytes_on_one_line_are_read_in_little_memory(tmp_path):
    with (tmp_path / "log.out").open("wb") as file:
        file.seek(5 * 10**9)
        file.write(b"the end\n")
    tracemalloc.start()
    try:
        pager = Pager(ShownLog(AttemptFiles(tmp_path, "log")))
        assert as_typed(pager.rows()).endswith("the end")
        pager.reveal(10**9)
        assert any(row.line.start <= 10**9 < row.line.end for row in pager.rows())
        assert tracemalloc.get_traced_memory()[1] < 2**21
    finally:
        tracemalloc.stop()


def test_a_file_that_shrinks_or_goes_is_shown_as_it_now_is(log, tmp_path):
    pager = Pager(log(b"line\n" * 1000))
    pager.scroll(-5)
    (tmp_path / "log.out").write_text("short\n")
    pager.file.measure()
    assert as_typed(pager.rows()) == "short"
    (tmp_path / "log.out").unlink()
    pager.file.measure()
    assert pager.rows() == []


@pytest.mark.parametrize("backwards", [False, True])
@pytest.mark.parametrize("at", [0, CHUNK - 3, CHUNK, 2 * CHUNK + 9])
def test_search_sees_through_case_colours_and_the_edge_of_a_chunk(log, at, backwards):
    file = log(b"." * at + "É: \x1b[1;32mClean (1)".encode() + b"\xff" * CHUNK)
    for origin in (0, at, at + 1, file.size):
        search = LogSearch(file, "é: clean (", origin, backwards=backwards)
        assert search.run() == at
        assert search.went_round(at) == (origin <= at if backwards else origin > at)


def test_a_cancelled_search_finds_nothing(log):
    search = LogSearch(log(b"needle"), "needle", 0, backwards=False)
    search.cancel()
    assert search.run() is None
