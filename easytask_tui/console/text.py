"""Users' text, made safe to draw and cut to size. Widths are in cells, not characters."""

from rich.cells import cell_len, set_cell_size
from rich.text import Text

from easytask_tui.config.validation.wording import printable


def one_line(text: str) -> str:
    return printable(" ".join(text.split()))


def lines_of(text: str) -> list[str]:
    return [printable(line.expandtabs(4)) for line in text.split("\n")]


def shortened(name: str, width: int) -> str:
    """Cut in the middle: long names tend to differ at the end."""
    name = printable(name)
    if cell_len(name) <= width:
        return name
    end = set_cell_size(name[::-1], max(width - 1, 0) // 2).rstrip()[::-1]
    return f"{set_cell_size(name, max(width - 1 - cell_len(end), 0)).rstrip()}…{end}"


def ending(text: str, width: int) -> str:
    """Cut at the start, as a line is while it is typed."""
    text = printable(text[-2 * width :]) if width > 0 else ""
    return text if cell_len(text) <= width else f"…{set_cell_size(text[::-1], width - 1)[::-1]}"


def fitted(text: Text, width: int) -> Text:
    """Exactly this wide."""
    if width <= 0:
        return Text()
    text = Text.assemble(text)
    text.truncate(width, overflow="ellipsis", pad=True)
    return text


def spread(left: Text, right: Text, width: int) -> Text:
    """Puts one text at each end of a line. The left one is cut if room is short."""
    return Text.assemble(fitted(left, width - right.cell_len), right)


def has_every_word(text: str, query: str) -> bool:
    text = text.casefold()
    return all(word in text for word in query.casefold().split())
