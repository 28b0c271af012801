"""What could be typed at the cursor of an expression."""

from collections.abc import Iterable
from typing import NamedTuple

from easytask_tui.definitions.composing.tokens import tokens

_OPERATORS = ("and", "or")


class Completion(NamedTuple):
    word: str  # a name or an operator
    start: int
    end: int
    text: str  # replaces the text from start to end


def completions(text: str, cursor: int, in_scope: Iterable[str]) -> list[Completion]:
    """A name where a condition should be becomes a whole `(S:name)`."""
    before = [
        each for each in tokens(text) if each.start < cursor or (each.kind, each.start) == ("name", cursor)
    ]
    is_in_a_token = bool(before) and before[-1].end >= cursor and before[-1].kind != "bracket"
    here = before.pop() if is_in_a_token else None
    start, end = (here.start, here.end) if here else (cursor, cursor)
    typed = text[start:cursor]
    if here and here.kind == "name":
        is_left_open = len(before) > 1 and text[before[-2].start] == "(" and not text[end:].strip()
        closing = ")" if is_left_open and text[before[-1].start] not in "Vv" else ""
        return [Completion(name, start, end, name + closing) for name in matching(typed, in_scope)]
    if here and here.kind not in ("word", "operator"):
        return []
    last = before[-1] if before else None
    if last and last.kind != "operator" and text[last.start : last.end] != "(":
        gap = "" if text[:start].endswith(" ") else " "
        operators = (each for each in _OPERATORS if each.startswith(typed.lower()))
        return [Completion(each, start, end, f"{gap}{each} ") for each in operators]
    found = [Completion(name, start, end, f"(S:{name})") for name in matching(typed, in_scope)]
    return [Completion("not", start, end, "not "), *found] if typed and "not".startswith(typed) else found


def matching(typed: str, names: Iterable[str]) -> list[str]:
    """The names that contain the text, in any case. An exact match is first, then names that start with it."""
    folded = typed.casefold()
    found = [name for name in names if folded in name.casefold()]
    return sorted(found, key=lambda name: (name != typed, not name.casefold().startswith(folded)))
