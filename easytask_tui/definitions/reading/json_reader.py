"""Reads JSON as people write it, and remembers where everything was written.

Comments, trailing commas and several values in a row are accepted. The standard parser does none of
that, gives no positions, and keeps the last of two equal keys in silence.
"""

import json
import re
from array import array
from bisect import bisect_right
from functools import cached_property
from typing import Any, NamedTuple

from easytask_tui.config.validation.limits import MAX_DEFINITIONS, MAX_NESTING
from easytask_tui.config.validation.problems import InvalidDefinitions, error
from easytask_tui.config.validation.wording import quoted

_GAP = r"[\s\ufeff]*+(?:(?:(?://|\#)[^\r\n]*+|/\*[\s\S]*?\*/)[\s\ufeff]*+)*+"
_STRING = r'"[^"\\\r\n]*+(?:\\.[^"\\\r\n]*+)*+"'
_SKIP = re.compile(_GAP)
_KEY = re.compile(rf"({_STRING}){_GAP}(:)?{_GAP}")
_COMMA = re.compile(rf"{_GAP}(,)?{_GAP}")
_QUOTED = re.compile(_STRING)
_WORD = re.compile(r"[\w.+-]+")
_NUMBER = re.compile(r"-?(?:(?:0|[1-9][0-9]{0,99})(?P<fraction>(?:\.[0-9]+)?(?:[eE][+-]?[0-9]+)?))")
LINE_END = re.compile(r"\r\n?|\n")
_CONSTANTS = {"true": True, "false": False, "null": None, "NaN": float("nan"), "Infinity": float("inf")}


class LineNumbers:
    def __init__(self, text: str) -> None:
        self.text = text

    @cached_property
    def _starts(self) -> "array[int]":
        return array("L", (match.end() for match in LINE_END.finditer(self.text)))

    def number(self, offset: int) -> int:
        return bisect_right(self._starts, offset) + 1


class Span(NamedTuple):
    """Offsets in the decoded text, its byte-order mark and carriage returns included."""

    key: int
    value: int
    end: int


class Object(dict[str, Any]):
    """A JSON object, with the place of each key. Of a repeated key it keeps the first value."""

    __slots__ = ("end", "lines", "repeats", "spans", "start")

    def __init__(self, lines: LineNumbers, start: int) -> None:
        self.lines = lines
        self.start = self.end = start
        self.spans: dict[str, Span] = {}
        self.repeats: list[tuple[str, int]] = []  # each repeated key, and its line

    def line_of(self, key: str) -> int:
        return self.lines.number(self.spans[key].key)

    @property
    def own_spans(self) -> dict[str, Span]:
        """The spans of the keys that are written in this object itself."""
        return self.spans

    @property
    def items_at(self) -> list[tuple[int, int]]:
        return [(span.key, span.end) for span in self.own_spans.values()]


class Array(list[Any]):
    __slots__ = ("items_at", "lines", "start")

    def __init__(self, lines: LineNumbers, start: int = 0) -> None:
        self.lines, self.start = lines, start
        self.items_at: list[tuple[int, int]] = []  # where each starts and ends

    def line_of(self, index: int) -> int:
        return self.lines.number(self.items_at[index][0])


class PastALimit(InvalidDefinitions):
    """The text is too large or too deep to read."""


class TooDeep(PastALimit):
    def __init__(self, file: str, line: int) -> None:
        fault = f"this is nested deeper than the limit of {MAX_NESTING} levels"
        super().__init__([error(file, line, fault, "Look for brackets that are never closed.")])


class TooManyDefinitions(PastALimit):
    def __init__(self, file: str) -> None:
        fault = f"this file takes the workspace past the limit of {MAX_DEFINITIONS:,} definitions"
        super().__init__([error(file, None, fault, "Split the workspace in two.")])


def read_json(file: str, text: str, room: int = MAX_DEFINITIONS) -> Array:
    """The values at the top of the text. `room` is how many definitions it may hold."""
    if min(text.count("{"), text.count('"name"')) > room:
        raise TooManyDefinitions(file)
    return _JsonReader(file, text, room).values()


class _JsonReader:
    """Each method takes the offset of a value's first character and returns the offset after its last."""

    def __init__(self, file: str, text: str, room: int) -> None:
        self._file, self._text, self._room = file, text, room
        self._lines = LineNumbers(text)

    def values(self) -> Array:
        values = Array(self._lines)
        at = self._skip(0)
        while at < len(self._text):
            at, _ = self._after_item(self._append(values, at, depth=0))
        return values

    def _value(self, at: int, depth: int) -> tuple[Any, int]:
        if match := _QUOTED.match(self._text, at):
            return self._string(match[0], at), match.end()
        opening = self._text[at : at + 1]
        if opening not in ("{", "["):
            return self._word(at)
        if depth == MAX_NESTING:
            raise TooDeep(self._file, self._lines.number(at))
        return self._object(at, depth + 1) if opening == "{" else self._array(at, depth + 1)

    def _object(self, start: int, depth: int) -> tuple[Object, int]:
        fields = Object(self._lines, start)
        at, separated = self._skip(start + 1), True
        while match := _KEY.match(self._text, at):
            key = self._string(match[1], at)
            if not separated:
                raise self._fault(at, f"a comma is missing before {quoted(key)}", _COMMA_OR_QUOTE)
            if not match[2]:
                raise self._fault(at, f"{quoted(key)} has no colon after it", 'Write "key": value.')
            value, end = self._value(match.end(), depth)
            if key in fields:
                fields.repeats.append((key, self._lines.number(at)))
            else:
                fields[key], fields.spans[key] = value, Span(at, match.end(), end)
            at, separated = self._after_item(end)
        if not self._text.startswith("}", at):
            raise self._unexpected(at, 'a key in double quotes or "}"' if separated else '"," or "}"', start)
        fields.end = at + 1
        return fields, fields.end

    def _array(self, start: int, depth: int) -> tuple[Array, int]:
        items = Array(self._lines, start)
        at, separated = self._skip(start + 1), True
        while not self._text.startswith("]", at):
            if not separated or at == len(self._text):
                raise self._unexpected(at, '"," or "]"', start)
            at, separated = self._after_item(self._append(items, at, depth))
        return items, at + 1

    def _append(self, items: Array, at: int, depth: int) -> int:
        value, end = self._value(at, depth)
        items.append(value)
        items.items_at.append((at, end))
        if isinstance(value, Object) and ("name" in value or not value):
            self._room -= 1
        if self._room < 0 or len(items) > MAX_DEFINITIONS:
            raise TooManyDefinitions(self._file)
        return end

    def _string(self, literal: str, at: int) -> str:
        if "\\" not in literal:
            return literal[1:-1]
        try:
            text: str = json.loads(literal, strict=False)
        except json.JSONDecodeError:
            fault = "this string has a backslash that JSON gives no meaning"
            raise self._fault(at, fault, r"Write \\ for each backslash that you mean.") from None
        return text

    def _word(self, at: int) -> tuple[Any, int]:
        if not (match := _WORD.match(self._text, at)):
            raise self._unexpected(at, "a value")
        if match[0] in _CONSTANTS:
            return _CONSTANTS[match[0]], match.end()
        if number := _NUMBER.fullmatch(match[0]):
            return (float if number["fraction"] else int)(match[0]), match.end()
        remedy = "Put text in double quotes, and digits that start with 0 too. Write true, false and null so."
        raise self._fault(at, f"{quoted(match[0])} is not a JSON value", remedy)

    def _skip(self, at: int) -> int:
        match = _SKIP.match(self._text, at)
        assert match  # it matches the empty string
        return match.end()

    def _after_item(self, at: int) -> tuple[int, bool]:
        match = _COMMA.match(self._text, at)
        assert match
        return match.end(), match[1] is not None

    def _unexpected(self, at: int, expected: str, opened: int | None = None) -> InvalidDefinitions:
        found = self._text[at : at + 1]
        if not found:
            if opened is None:
                return self._fault(at, "the file ends where a value should be", "Complete it.")
            fault = f'this "{self._text[opened]}" is never closed'
            return self._fault(opened, fault, "Add the closing bracket, or see if the file was cut short.")
        if self._text.startswith("/*", at):
            return self._fault(at, "this comment is never closed", 'End it with "*/".')
        if found == '"' and not _QUOTED.match(self._text, at):
            return self._fault(at, "this string does not end on its line", r"Close it. A line break is \n.")
        remedy = _REMEDIES.get(found, _COMMA_OR_QUOTE)
        return self._fault(at, f"expected {expected}, but found {quoted(found)}", remedy)

    def _fault(self, at: int, fault: str, remedy: str) -> InvalidDefinitions:
        return InvalidDefinitions([error(self._file, self._lines.number(at), fault, remedy)])


_COMMA_OR_QUOTE = r"Check the commas, brackets and quotes just before it. A quote inside a string is \"."
_REMEDIES = dict.fromkeys("'‘’“”„", 'JSON needs straight double quotes: "like this".')
_REMEDIES["`"] = "Remove any Markdown fence (```), and keep what is between the fences."
