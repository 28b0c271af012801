"""Splits the text of an expression into tokens. Any text is accepted, since it is usually unfinished."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

_TOKEN = re.compile(
    r"""(?P<literal>"[^"]*"?|'[^']*'?)
    | (?P<value>[Vv]\s*:)\s*(?P<valued>[^\s():<>=!]*)
    | (?P<letter>[A-Za-z]+\s*:)\s*(?P<name>[^\s():;,&|!<>="']*)
    | (?P<operator>(?i:and|or|not)\b)
    | (?P<bracket>[()])
    | (?P<word>[^\s()"':]+)""",
    re.VERBOSE,
)


class Token(NamedTuple):
    kind: str  # letter, name, operator, bracket, literal or word
    start: int
    end: int


def tokens(text: str) -> Sequence[Token]:
    """A letter has its colon, and is always followed by a name, which may be empty."""
    return tuple(_scan(text))


def _scan(text: str) -> Iterator[Token]:
    for match in _TOKEN.finditer(text):
        if match["value"]:
            name = match["valued"].rpartition(".")[0] or match["valued"]
            yield Token("letter", *match.span("value"))
            yield Token("name", match.start("valued"), match.start("valued") + len(name))
        elif match["letter"]:
            yield Token("letter", *match.span("letter"))
            yield Token("name", *match.span("name"))
        else:
            yield Token(str(match.lastgroup), *match.span())
