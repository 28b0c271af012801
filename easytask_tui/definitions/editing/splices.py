"""Replaces parts of a text, and finds its lines and indentation."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from easytask_tui.definitions.reading.json_reader import LINE_END

_BLANK_REST = re.compile(r"[ \t]*(?:\r\n?|\n|\Z)")
_SPACES = re.compile(r"[ \t]*")


class Splice(NamedTuple):
    start: int
    end: int
    text: str = ""


def spliced(text: str, splices: Iterable[Splice]) -> str:
    pieces, at = [], 0
    for splice in sorted(splices, key=lambda splice: splice.start):
        pieces += [text[at : splice.start], splice.text]
        at = max(at, splice.end)
    return "".join(pieces) + text[at:]


def newline(text: str) -> str:
    match = LINE_END.search(text)
    return match[0] if match else "\n"


def line_start(text: str, at: int) -> int:
    feed = text.rfind("\n", 0, at)
    start = max(feed, text.rfind("\r", feed + 1, at)) + 1
    if start == 0 and text.startswith("\ufeff"):
        return 1  # after the byte-order mark
    return start


def line_end(text: str, at: int) -> int:
    match = LINE_END.search(text, at)
    return match.start() if match else len(text)


def after_spaces(text: str, at: int) -> int:
    match = _SPACES.match(text, at)
    assert match  # it matches the empty string
    return match.end()


def before_spaces(text: str, at: int) -> int:
    while at and text[at - 1] in " \t":
        at -= 1
    return at


def indentation(text: str, at: int) -> str:
    start = line_start(text, at)
    return text[start : after_spaces(text, start)]


def starts_line(text: str, at: int) -> bool:
    start = before_spaces(text, at)
    return start == 0 or text[start - 1] in "\r\n\ufeff"


def cut(text: str, start: int, end: int) -> Splice:
    """Removes a part and the spaces beside it, and its lines too if nothing else is on them."""
    rest = _BLANK_REST.match(text, end)
    if not rest:
        return Splice(start, after_spaces(text, end))
    return Splice(before_spaces(text, start), rest.end() if starts_line(text, start) else end)
