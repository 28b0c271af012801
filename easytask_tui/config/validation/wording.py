"""Shows a user's text in a message, and suggests a fix for a typo. Every command imports this, so it stays light."""

import difflib
import heapq
from collections.abc import Iterable

_LONGEST_SHOWN = 120
_SHORTLIST_LENGTH = 20


def quoted(text: str) -> str:
    """A user's text, short enough and safe to print within a message."""
    return f'"{printable(text[:_LONGEST_SHOWN])}{"…" if len(text) > _LONGEST_SHOWN else ""}"'


def printable(text: str) -> str:
    if text.isprintable():
        return text
    return "".join(character if character.isprintable() else ascii(character)[1:-1] for character in text)


def nearest(word: str, candidates: Iterable[str]) -> str | None:
    """The candidate that is most like the word, if any is close."""
    word = word[:_LONGEST_SHOWN].casefold()
    fragments = {*word, *(word[index : index + 2] for index in range(len(word) - 1))}

    # difflib is too slow for thousands of names, so shared letters and pairs of them make a shortlist.
    def similarity(candidate: str) -> tuple[int, int, str]:
        shared = sum(map(candidate.casefold().__contains__, fragments))
        return shared, -abs(len(candidate) - len(word)), candidate

    shortlist = {name.casefold(): name for name in heapq.nlargest(_SHORTLIST_LENGTH, candidates, similarity)}
    return next((shortlist[match] for match in difflib.get_close_matches(word, shortlist, 1)), None)


def did_you_mean(word: str, candidates: Iterable[str]) -> str:
    """Empty if none is close."""
    guess = nearest(word, candidates)
    return f"Did you mean {quoted(guess)}?" if guess else ""
