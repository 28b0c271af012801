r"""The forms in which tools print a secret.

Most tools leave letters and digits alone, and escape some of the rest. No two agree on which: for `a'b/c`, bash
prints `a'\''b/c`, a URL has `a%27b/c` or `a'b%2Fc`, and JSON may have `a'b\/c`. So a form is not one text but a row of
*steps*, each with all the ways to write it. That one row covers every such tool.

Base64 and hexadecimal change every character, and are forms of their own. Base64 has three, because it depends on
how many bytes come before the secret, as in `user:password`.
"""

from __future__ import annotations

import ctypes
import json
import os
import re
from binascii import b2a_base64
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, lru_cache
from urllib.parse import quote, quote_plus

Step = tuple[bytes, ...]  # the longest first

_PIECES = re.compile(r"([A-Za-z0-9]+)|(.)\2*", re.DOTALL)
_LETTERS_AND_DIGITS = re.compile(rb"[A-Za-z0-9]+")
_OTHER_SPELLINGS = {
    "'": (r"'\''", "'\"'\"'", r"'\\''", r"'\"'\"'", r"'\'\\\'\''", "''", "&apos;"),
    '"': ('""', "&quot;"),
    "\\": ("\\" * 8,),
    "&": ("&amp;",),
    "<": ("&lt;",),
    ">": ("&gt;",),
    " ": ("+",),
    "%": ("%%",),
    "$": ("$$",),
    "\n": ("\r\n", r"\\n"),
}
_FOR_URLS = {"+": "-", "/": "_"}  # base64's other alphabet
_LINE_BREAK: Step = (b"\r\n", b"\\n", b"\n", b"")
# Encoders wrap their lines, but not this early. Output is searched for this much of an encoded secret.
_UNBROKEN_BASE64, _UNBROKEN_HEX = 24, 32
_OPENING = 4  # bytes, by which the start of a form is found

# About three times as quick as `in`, which makes up for searching for several forms of each secret.
_memmem = ctypes.CDLL(None).memmem
_memmem.argtypes, _memmem.restype = [ctypes.c_char_p, ctypes.c_size_t] * 2, ctypes.c_void_p


class SecretForm:
    """`clues` are texts that each occurrence holds. They are far quicker to search for than the pattern."""

    def __init__(self, clues: list[bytes], steps: Callable[[], Iterable[Step]], longest: int) -> None:
        self._clues = sorted(clues, key=len, reverse=True)
        self._bytes = frozenset(b"".join(clues))
        self._steps, self._longest = steps, longest
        self._openings = {spelling[:_OPENING] for spelling in next(iter(steps()))}
        self._cut_openings = tuple({each[:size] for each in self._openings for size in range(1, len(each))})

    @cached_property
    def pattern(self) -> bytes:
        steps = (b"|".join(map(re.escape, step)) for step in self._steps())
        return b"".join(b"(?:%s)" % step if b"|" in step else step for step in steps)

    def is_all_of(self, data: bytes) -> bool:
        return self.may_be_in(data, set()) and re.fullmatch(self.pattern, data) is not None

    def may_be_in(self, data: bytes, lacking: set[int]) -> bool:
        """`lacking` collects bytes that the data does not have. Most output lacks many, and one is enough."""
        if not lacking.isdisjoint(self._bytes):
            return False
        for byte in self._bytes:
            if byte not in data:
                lacking.add(byte)
                return False
        return all(_memmem(data, len(data), clue, len(clue)) for clue in self._clues)

    def unfinished_in(self, data: bytes) -> list[int]:
        """The places from which the rest of the data is a beginning of this form."""
        places = []
        if data.endswith(self._cut_openings):
            places += [len(data) - len(each) for each in self._cut_openings if data.endswith(each)]
        for opening in self._openings:
            place = data.find(opening, -self._longest)
            while place >= 0:
                if self._runs_past_the_end(data, place):
                    places.append(place)
                place = data.find(opening, place + 1)
        return places

    def _runs_past_the_end(self, data: bytes, start: int) -> bool:
        places = {start}
        for step in self._steps():
            if any(
                len(data) - at < len(each) and each.startswith(data[at:]) for at in places for each in step
            ):
                return True
            if not (
                places := {at + len(each) for at in places for each in step if data.startswith(each, at)}
            ):
                break
        return False


def escaped_form(secret: str) -> SecretForm:
    """As it is, or with any of its punctuation escaped."""
    # A run of one sign is one step. Otherwise a search could try every way to split a run of backslashes.
    steps = [
        (match[1].encode(),) if match[1] else tuple(each * len(match[0]) for each in _spellings(match[2]))
        for match in _PIECES.finditer(secret)
    ]
    clues = _LETTERS_AND_DIGITS.findall(os.fsencode(secret))
    return SecretForm(clues, lambda: steps, sum(len(step[0]) for step in steps))


def encoded_forms(secret: str) -> list[SecretForm]:
    data = os.fsencode(secret)
    forms = [_encoded_form(text, _UNBROKEN_HEX) for text in dict.fromkeys((data.hex(), data.hex().upper()))]
    for before in range(3):
        middle = _base64_middle(data, before)
        # The usual ends: the secret comes last, or only a line break follows it.
        ends = [_base64(bytes(before) + data + after).partition(middle)[2] for after in (b"", b"\n")]
        forms.append(_encoded_form(middle, _UNBROKEN_BASE64, [*ends, *(end.rstrip("=") for end in ends)]))
    return forms


def usual_spellings(secret: str) -> list[str]:
    """Those that a later task can make again. A published value names one by its place here, so add at the end."""
    data = os.fsencode(secret)
    return [
        secret,
        *(quote(data, safe) for safe in ("", "/", "!'()*", "$&+,;=", " +")),
        quote_plus(data),
        *(json.dumps(secret, ensure_ascii=is_ascii)[1:-1] for is_ascii in (True, False)),
        *(secret.replace("'", quoted) for quoted in ("''", r"'\''", "'\"'\"'")),
        data.hex(),
        data.hex().upper(),
        *(_base64_middle(data, before) for before in range(3)),
    ]


def _base64(data: bytes) -> str:
    return b2a_base64(data, newline=False).decode()


def _base64_middle(data: bytes, before: int) -> str:
    """The characters that the data alone decides, if that many bytes come before it. Each holds six bits."""
    return _base64(bytes(before) + data)[-(-8 * before // 6) : 8 * (before + len(data)) // 6]


def _encoded_form(text: str, unbroken: int, ends: Iterable[str] = ()) -> SecretForm:
    last = _step(["", *ends])

    def steps() -> Iterator[Step]:
        for match in _PIECES.finditer(text[:unbroken]):
            yield from [(match[1].encode(),)] if match[1] else map(_encoded_spellings, match[0])
        for character in text[unbroken:]:
            yield from (_LINE_BREAK, _encoded_spellings(character))
        yield last

    signs = text.count("+") + text.count("/")
    longest = 3 * len(text) + signs * len(_encoded_spellings("/")[0]) + len(last[0])
    return SecretForm(_LETTERS_AND_DIGITS.findall(text[:unbroken].encode()), steps, longest)


def _encoded_spellings(character: str) -> Step:
    if character not in _FOR_URLS:
        return (character.encode(),)
    code = ord(character)
    return _step(
        [character, _FOR_URLS[character], f"\\{character}", f"%{code:X}", f"%{code:x}", f"\\u00{code:X}"]
    )


@lru_cache(maxsize=1024)
def _spellings(sign: str) -> Step:
    """The ways to write a character that is not an ASCII letter or digit."""
    data, code = os.fsencode(sign), ord(sign)
    wide = sign.encode("utf-16-be", "surrogatepass").hex(" ", 2).split()
    by_byte = ("%{:02X}", "%{:02x}", "%25{:02X}", "\\x{:02x}", "\\x{:02X}", "\\{:03o}")
    return _step(
        [
            *("\\" * count + sign for count in range(4)),  # three are a backslash that was escaped again
            *("".join(map(form.format, data)) for form in by_byte),
            *("".join(f"\\u{case(half)}" for half in wide) for case in (str.lower, str.upper)),
            *(f"&#{number};" for number in (code, f"{code:03}", f"x{code:x}", f"x{code:X}")),
            sign.encode("unicode_escape").decode(),
            *_OTHER_SPELLINGS.get(sign, ()),
        ]
    )


def _step(spellings: Iterable[str]) -> Step:
    return tuple(sorted(dict.fromkeys(map(os.fsencode, spellings)), key=len, reverse=True))
