"""Adds and removes items between brackets, laid out as their neighbours are: JSON, and YAML's flow style."""

import re
from collections.abc import Callable, Collection, Iterator

from easytask_tui.definitions.editing.splices import (
    Splice,
    before_spaces,
    cut,
    indentation,
    newline,
    starts_line,
)
from easytask_tui.definitions.reading.json_reader import Array, Object

_COMMENT = r"(?://|\#)[^\r\n]*+|/\*[\s\S]*?\*/"
_COMMA = re.compile(rf"(?:\s|{_COMMENT})*+,")
_REST_OF_LINE = re.compile(rf"(?:[ \t]|{_COMMENT})*+(?=[\r\n])")


def insert(
    text: str, holder: Object | Array, after: int, written: Callable[[bool], list[str]]
) -> list[Splice]:
    """`written` gives the new items, told whether each will start a line."""
    items = holder.items_at
    if not items:
        return [Splice(holder.start + 1, holder.start + 1, ", ".join(written(False)))]
    start, end = items[after]
    if not starts_line(text, start):
        return [Splice(end, end, ", ".join(["", *written(False)]))]
    added = ("\n" + ",\n".join(written(True))).replace("\n", newline(text) + indentation(text, start))
    comma = _COMMA.match(text, end)
    at = comma.end() if comma else end
    if rest := _REST_OF_LINE.match(text, at):
        at = rest.end()  # a comment stays beside its item
    return [Splice(at, at, f"{added},")] if comma else [Splice(end, end, ","), Splice(at, at, added)]


def remove(text: str, holder: Object | Array, unwanted: Collection[int]) -> Iterator[Splice]:
    items = holder.items_at
    for index in unwanted:
        start, end = items[index]
        comma = _COMMA.match(text, end)
        if comma and comma[0].strip() != ",":  # a comment lies between the two
            yield Splice(comma.end() - 1, comma.end())
            yield cut(text, start, end)
        elif comma or starts_line(text, start):
            yield cut(text, start, comma.end() if comma else end)
        else:
            yield Splice(before_spaces(text, start), end)
    # Strict JSON stays strict: the item that is now the last loses its comma.
    kept = [index for index in range(len(items)) if index not in unwanted]
    if kept and not _COMMA.match(text, items[-1][1]) and (comma := _COMMA.match(text, items[kept[-1]][1])):
        following = items[kept[-1] + 1][0]
        is_beside = not text[comma.end() : following].strip(" \t")
        yield Splice(comma.end() - 1, following if is_beside else comma.end())
