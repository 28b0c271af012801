"""The syntax of a file pattern, which is that of bash with `globstar`. Supervisors import this."""

from __future__ import annotations

import re
from fnmatch import fnmatchcase

ANY_FOLDERS = "**"
MOST_ALTERNATIVES = 1000

_SET = r"\[[!^]?\]?(?:\[:\w+:\]|[^\]/])*\]"  # within which a brace or a comma is text
_SETS = re.compile(_SET)
_TOKENS = re.compile(rf"{_SET}|[{{,}}]")
_RANGE = re.compile(
    r"(?:(-?[0-9]{1,18})\.\.(-?[0-9]{1,18})|([a-zA-Z])\.\.([a-zA-Z]))(?:\.\.-?([0-9]{1,18}))?"
)
_CLASS = re.compile(r"\[:(\w+):\]")
_CLASSES = {
    "digit": "0-9",
    "xdigit": "0-9a-fA-F",
    "lower": "a-z",
    "upper": "A-Z",
    "alpha": "a-zA-Z",
    "alnum": "a-zA-Z0-9",
    "blank": " \t",
    "space": " \t\n\r",
}


class BadPattern(ValueError):
    """The message is worded to follow the pattern."""


def as_text(text: str) -> str:
    """A pattern that matches only this text."""
    return re.sub(r"[*?\[{,}]", r"[\g<0>]", text)


def as_written(pattern: str) -> str:
    """It undoes `as_text`."""
    return re.sub(r"\[([*?\[{,}])\]", r"\1", pattern)


def alternatives(pattern: str) -> list[str]:
    """What its braces stand for, each with only `*`, `?` and `[...]` as `fnmatch` reads them, and `**/`."""
    done: list[str] = []
    pending = [pattern]
    while pending:
        if expanded := _first_braces_expanded(each := pending.pop()):
            pending += reversed(expanded)
        else:
            plain = _SETS.sub(_plain_set, each)
            ends_with_any_folders = each.rpartition("/")[2] == ANY_FOLDERS
            done.append(f"{plain}/*" if ends_with_any_folders else plain)
        if len(done) + len(pending) > MOST_ALTERNATIVES:
            raise BadPattern(f"has braces that stand for more than {MOST_ALTERNATIVES:,} patterns")
    return list(dict.fromkeys(done))


def matches(pattern: str, path: str) -> bool:
    """For one of the `alternatives`."""
    names = path.split("/")
    reached = {0}  # how many of the names the steps so far can stand for
    for step in pattern.split("/"):
        if step == ANY_FOLDERS:
            for count, name in enumerate(names):
                if count in reached and not _is_hidden(name):
                    reached.add(count + 1)
        else:
            reached = {
                count + 1 for count in reached if count < len(names) and _matches_name(step, names[count])
            }
    return len(names) in reached


def _matches_name(step: str, name: str) -> bool:
    if _is_hidden(name) and not step.startswith("."):
        return step == name
    return fnmatchcase(name, step)


def _is_hidden(name: str) -> bool:
    """No wildcard matches it."""
    return not name or name[0] == "."


def within(root: str, path: str) -> str:
    """Relative to the root if it is under that, and else as it is."""
    return "" if path == root else path.removeprefix(root.rstrip("/") + "/")


def _first_braces_expanded(pattern: str) -> list[str]:
    """Empty if it has none. As in bash, braces with no comma and no range are text."""
    opened: list[list[int]] = []  # for each brace, its place and those of its commas
    found: tuple[int, int, list[str]] | None = None
    for token in _TOKENS.finditer(pattern):
        if token[0] == "{":
            opened.append([token.start()])
        elif token[0] == "," and opened:
            opened[-1].append(token.start())
        elif token[0] == "}" and opened:
            edges = [*opened.pop(), token.start()]
            choices = [pattern[start + 1 : end] for start, end in zip(edges, edges[1:])]
            choices = choices if len(choices) > 1 else _range(choices[0])
            if choices and (found is None or edges[0] < found[0]):  # the outermost
                found = edges[0], token.end(), choices
    return [pattern[: found[0]] + choice + pattern[found[1] :] for choice in found[2]] if found else []


def _range(written: str) -> list[str]:
    """`1..12`, `01..12`, `0..30..5` or `a..f`. It stops just past the limit."""
    if not (match := _RANGE.fullmatch(written)):
        return []
    first, last = map(int, match.group(1, 2)) if match[1] else map(ord, match.group(3, 4))
    direction = 1 if first <= last else -1
    numbers = range(first, last + direction, direction * (int(match[5] or 1) or 1))[: MOST_ALTERNATIVES + 1]
    if not match[1]:
        return [as_text(chr(number)) for number in numbers]
    is_padded = any(re.match("-?0[0-9]", end) for end in match.group(1, 2))
    return [str(number).zfill(max(map(len, match.group(1, 2))) if is_padded else 0) for number in numbers]


def _plain_set(match: re.Match[str]) -> str:
    def members(named: re.Match[str]) -> str:
        if named[1] not in _CLASSES:
            raise BadPattern(f"has the class {named[0]}, which is not one of {', '.join(_CLASSES)}")
        return _CLASSES[named[1]]

    inside = _CLASS.sub(members, match[0][1:-1])
    return f"[!{inside[1:]}]" if inside.startswith("^") and inside != "^" else f"[{inside}]"
