"""Replacing secrets with `***` in output that comes in pieces."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Mapping

from easytask_tui.config.sensitive import MASKED, SHORTEST, is_sensitive
from easytask_tui.runners.order import HIDDEN

_MASKED = MASKED.encode()
_SHORTEST_SECRET = 4
_ASSIGNMENT = re.compile(r"""\b(\w{1,200})=(?:'([^'\n]*)'|"([^"\n]*)"|([^\s;]+))""")


class Masks:
    """The values that one attempt must not show."""

    def __init__(self) -> None:
        # Each declared secret has the source from which a later task can read it again.
        self._sources: dict[bytes, str | None] = {}
        self._declared: list[str] = []
        self._unsearched: list[Mapping[str, str]] = []  # until there is something to mask
        self._pattern: re.Pattern[bytes] | None = None

    def add_secret(self, value: str, source: str) -> None:
        if len(value) >= _SHORTEST_SECRET:
            self._declared.append(value)
            self._add(value, source)

    def add_variables(self, variables: Mapping[str, str]) -> None:
        """Only those whose names say that they are secret are masked."""
        self._unsearched.append(variables)

    def _search_variables(self) -> None:
        unsearched, self._unsearched = self._unsearched, []
        for name, value in (each for variables in unsearched for each in variables.items()):
            # If it holds a declared secret, only that part is masked, so that a later task can rebuild it.
            if is_sensitive(name, value) and not any(secret in value for secret in self._declared):
                self._add(value, None)

    def add_assignments(self, text: str) -> None:
        """From shell code or its trace, for when the shell cannot be asked."""
        for name, *values in _ASSIGNMENT.findall(text):
            self.add_variables({name: "".join(values)})

    def _add(self, value: str, source: str | None) -> None:
        self._sources[os.fsencode(value)] = source
        # An unquoted `echo $KEY` changes the line breaks, and drops the spaces at each end.
        for line in map(str.strip, value.splitlines()):
            if len(line) >= SHORTEST:
                self._sources.setdefault(os.fsencode(line), None)
        self._pattern = None

    def masked(self, data: bytes) -> bytes:
        return self._compiled().sub(_MASKED, data) if self._are_in(data) else data

    def with_sources(self, data: bytes, source_of: Callable[[str], str]) -> bytes:
        """Each secret is replaced by its source, between two `HIDDEN`. `source_of` is for undeclared ones."""

        def replacement(match: re.Match[bytes]) -> bytes:
            source = self._sources[match[0]] or source_of(os.fsdecode(match[0]))
            return os.fsencode(f"{HIDDEN}{source}{HIDDEN}")

        return self._compiled().sub(replacement, data) if self._are_in(data) else data

    def split(self, data: bytes) -> tuple[bytes, bytes]:
        """What can be shown now, masked; and the end of it, if that may be the start of a secret."""
        self._search_variables()
        starts = sorted(start for secret in self._sources for start in _unfinished(secret, data))
        if starts and self._are_in(data):
            for match in self._compiled().finditer(data):
                if starts and match.start() < starts[0] < match.end():
                    starts = [start for start in starts if start >= match.end()]
        cut = starts[0] if starts else len(data)
        return self.masked(data[:cut]), data[cut:]

    def _are_in(self, data: bytes) -> bool:
        self._search_variables()
        return any(secret in data for secret in self._sources)

    def _compiled(self) -> re.Pattern[bytes]:
        if self._pattern is None:
            self._pattern = re.compile(
                b"|".join(map(re.escape, sorted(self._sources, key=len, reverse=True)))
            )
        return self._pattern


def _unfinished(secret: bytes, data: bytes) -> list[int]:
    """The places from which the rest of the data is a beginning of the secret."""
    places, place = [], max(len(data) - len(secret), -1)
    while (place := data.find(secret[:1], place + 1)) >= 0:
        if secret.startswith(data[place:]):
            places.append(place)
    return places
