"""The table that every list is drawn with."""

from rich.text import Text

from easytask_tui.console.look import NO_COLOUR
from easytask_tui.console.table import Column, Name, Room, TableLayout, by_width
from easytask_tui.definitions.states import State

NAME = Column("NAME", 9)
STATE = Column(" STATE", by_width({0: 3, 50: 14}), short_title="ST")
TOOK = Column("TOOK", by_width({0: 0, 30: 6}), align="right")
TABLE = TableLayout([NAME, STATE, TOOK, Column("NOTE")])
CELLS = [Name("clean-the-orders"), State.FAILED, Text("12s"), Text("no route to the host")]


def drawn(width, cells=CELLS, **options):
    table = TABLE.fit(Room(width), NO_COLOUR)
    return [table.heading().plain, table.line(cells, **options).plain.rstrip()]


def test_the_heading_and_the_cells_follow_the_width():
    assert drawn(56, at_cursor=True) == [
        "  NAME       STATE           TOOK NOTE",
        "▌ clea…ders  F  FAILED        12s no route to the host",
    ]
    assert drawn(34) == [
        "  NAME      ST    TOOK NOTE",
        "  clea…ders  F     12s no route …",
    ]
    assert drawn(26) == [
        "  NAME      ST  NOTE",
        "  clea…ders  F  no route…",
    ]


def test_a_last_cell_has_the_columns_that_got_none():
    assert drawn(34, [Name("a"), Text("it had no part")])[1] == "  a         it had no part"


def test_a_click_hits_the_column_that_is_drawn_there():
    table = TABLE.fit(Room(34), NO_COLOUR)
    heading = table.heading().plain
    assert [table.column_at(heading.index(title)) for title in ("NAME", "ST", "TOOK")] == [NAME, STATE, TOOK]
    assert table.column_at(0) is None
