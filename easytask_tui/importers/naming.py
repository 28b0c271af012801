"""Names that are valid here, and not yet in use."""

import re
from collections.abc import Iterable, Iterator

from easytask_tui.definitions.names import numbered


def valid_name(text: str, otherwise: str = "job") -> str:
    return re.sub(r"[^\w.-]+", "-", text).strip(".") or otherwise


class FreeNames:
    def __init__(self, taken: Iterable[str]) -> None:
        self._taken = set(taken)
        self._untried: dict[str, Iterator[str]] = {}

    def take(self, wanted: str) -> str:
        """The name itself if it is free, else the same with a number."""
        untried = self._untried.setdefault(wanted, numbered(wanted))
        name = next(each for each in untried if each not in self._taken)
        self._taken.add(name)
        return name
