"""The syntax of what a command writes to `$EASYTASK_OUTPUT`: `key=value`, or `key<<END`, some lines and `END`."""

from __future__ import annotations

import codecs
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

LIMIT = 64 * 1024
_ENTRY = re.compile(r"(.+?)(?:=(?P<value>.*)|<<(?P<end>.+))")
_LONGEST_SHOWN = 60
_FORMS = "A key is letters, digits, _ and -. For several lines, write key<<END, the lines, and then END"


class Unusable(Exception):
    """Nothing of what was written can be trusted. The message says why."""


class Published(NamedTuple):
    text: str
    is_lines: bool  # it came through `key<<END`


def published_in(written: bytes, masked: Callable[[str], str]) -> dict[str, Published]:
    """The last value for a key counts. `masked` is for a line that an error quotes."""

    def refusal(number: int, line: str, fault: str) -> Unusable:
        shown = masked(line)
        if len(shown) > _LONGEST_SHOWN:
            shown = f"{shown[:_LONGEST_SHOWN]}…"
        return Unusable(f"line {number} of $EASYTASK_OUTPUT, {shown!r}, {fault}")

    values, lines = {}, enumerate(_text_of(written).split("\n"), start=1)
    for number, whole in lines:
        line = whole.removesuffix("\r")
        if not line.strip():
            continue
        entry = _ENTRY.fullmatch(line)
        if not entry or not _is_key(entry[1]):
            raise refusal(number, line, f"is not key=value. {_FORMS}")
        if "\r" in line:  # as when the lines end with CR alone
            raise refusal(number, line, "has a carriage return within it. End each line with LF")
        if entry["end"] is None:
            values[entry[1]] = Published(entry["value"], is_lines=False)
        elif (text := _lines_until(entry["end"], lines, has_crlf=line != whole)) is not None:
            values[entry[1]] = Published(text, is_lines=True)
        else:
            raise refusal(number, line, "is never ended. Put the word after << on a line of its own")
    return values


def _text_of(written: bytes) -> str:
    if len(written) > LIMIT:
        raise Unusable("its values in $EASYTASK_OUTPUT are past the limit of 64 KB")
    written = written.removeprefix(codecs.BOM_UTF8)
    try:
        text = written.decode()
    except UnicodeDecodeError as error:
        number = written.count(b"\n", 0, error.start) + 1
        raise Unusable(
            f"line {number} of $EASYTASK_OUTPUT is not UTF-8 text. Convert it with iconv"
        ) from None
    if "\0" in text:
        number = text.count("\n", 0, text.index("\0")) + 1
        raise Unusable(f"line {number} of $EASYTASK_OUTPUT holds a NUL character, which no variable can")
    return text


def _is_key(written: str) -> bool:
    """Unlike `\\w`, an identifier may hold the marks with which many scripts write their vowels."""
    return f"_{written}".replace("-", "_").isidentifier()


def _lines_until(end: str, lines: Iterator[tuple[int, str]], *, has_crlf: bool) -> str | None:
    """A carriage return is part of the text, unless the whole file has Windows line ends."""
    taken: list[str] = []
    for _, whole in lines:
        if (line := whole.removesuffix("\r") if has_crlf else whole) == end:
            return "\n".join(taken)
        taken.append(line)
    return None
