"""Replacing secrets with `***` in output that comes in pieces."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from typing import NamedTuple
from urllib.parse import unquote

from easytask_tui.config.sensitive import MASKED, SHORTEST, is_sensitive, passwords_in
from easytask_tui.runners.order import HIDDEN, VALUE_PREFIX
from easytask_tui.runners.secret_forms import SecretForm, encoded_forms, escaped_form

_MASKED = MASKED.encode()
_SHORTEST_SECRET = 4
_ASSIGNMENT = re.compile(r"""\b(\w{1,200})=((?:'[^'\n]*'|"[^"\n]*"|\\.|[^\s;'"\\])+)""")
_PRINTED_ASSIGNMENT = re.compile(r"""\b(\w{1,200})=([^\s;'"][^\s;]*)""")  # as by `env`, which quotes nothing
_QUOTED = re.compile(r"""'([^']*)'|"([^"]*)"|\\(.)""")
_SHOWN_ANYWAY = ("EASYTASK_ITEM", "EASYTASK_FILE", "EASYTASK_LINE")  # in the names of rows and runs


class Holder(NamedTuple):
    """The value that a masked text is, or is a part of."""

    value: str
    source: str | None  # from which a later task can read it again, if it is a declared secret


class Masks:
    """The values that one attempt must not show. `not_secret` names variables that only look secret."""

    def __init__(self, not_secret: Collection[str] = ()) -> None:
        self._not_secret = not_secret
        self._holders: dict[str, Holder] = {}  # by secret
        self._declared: list[str] = []
        self._unsearched: list[Mapping[str, str]] = []  # until there is something to mask
        self._forms: dict[SecretForm, Holder] | None = None

    def add_secret(self, value: str, source: str) -> None:
        if len(value) >= _SHORTEST_SECRET:
            self._declared.append(value)
            self._holders[value], self._forms = Holder(value, source), None
            self._add(inner_secrets(value), self._holders[value])

    def add_variables(self, variables: Mapping[str, str]) -> None:
        """Only what `config/sensitive.py` takes for a secret is masked."""
        self._unsearched.append(variables)

    def add_assignments(self, text: str) -> None:
        """From shell code or its trace, for when the shell cannot be asked."""
        for name, word in _ASSIGNMENT.findall(text):
            self.add_variables({name: _QUOTED.sub(r"\1\2\3", word)})
        for name, word in _PRINTED_ASSIGNMENT.findall(text):
            self.add_variables({name: word})

    def masked(self, data: bytes) -> bytes:
        pattern = self._pattern_for(data)
        return pattern.sub(_MASKED, data) if pattern else data

    def masked_text(self, text: str) -> str:
        return os.fsdecode(self.masked(os.fsencode(text)))

    def found_in(self, text: str) -> list[str]:
        pattern = self._pattern_for(data := os.fsencode(text))
        return list(map(os.fsdecode, pattern.findall(data))) if pattern else []

    def with_sources(self, text: str, source_of: Callable[[str, Holder], tuple[str, str]]) -> str:
        """Each secret is replaced by its source, between two `HIDDEN`.

        `source_of` is given what was found. It returns the part of that to replace, and the source of that part.
        """

        def replacement(match: re.Match[bytes]) -> bytes:
            forms, found = self._all_forms(), os.fsdecode(match[0])
            form = next(each for each in forms if each.is_all_of(match[0]))
            part, source = source_of(found, forms[form])
            return os.fsencode(found.replace(part, f"{HIDDEN}{source}{HIDDEN}"))

        pattern = self._pattern_for(data := os.fsencode(text))
        return os.fsdecode(pattern.sub(replacement, data)) if pattern else text

    def split(self, data: bytes) -> tuple[bytes, bytes]:
        """What can be shown now, masked; and the end of it, if that may be the start of a secret."""
        starts = sorted(start for form in self._all_forms() for start in form.unfinished_in(data))
        pattern = self._pattern_for(data)
        if starts and pattern:
            for match in pattern.finditer(data):
                if starts and match.start() < starts[0] < match.end():
                    starts = [start for start in starts if start >= match.end()]
        cut = starts[0] if starts else len(data)
        return pattern.sub(_MASKED, data[:cut]) if pattern else data[:cut], data[cut:]

    def _pattern_for(self, data: bytes) -> re.Pattern[bytes] | None:
        """Of only the forms that may be there, which is usually none."""
        lacking: set[int] = set()
        patterns = [form.pattern for form in self._all_forms() if form.may_be_in(data, lacking)]
        return re.compile(b"|".join(patterns)) if patterns else None

    def _all_forms(self) -> dict[SecretForm, Holder]:
        """The longest secret comes first, so that it wins over one that it starts with."""
        self._search_variables()
        if self._forms is None:
            forms = [
                (len(secret), form, holder)
                for secret, holder in self._holders.items()
                for form in (escaped_form(secret), *encoded_forms(secret))
            ]
            # An unquoted `echo $KEY` changes the line breaks, and drops the spaces at each end.
            lines = {
                line.strip(): holder
                for secret, holder in self._holders.items()
                for line in secret.splitlines()
            }
            forms += [
                (len(line), escaped_form(line), holder)
                for line, holder in lines.items()
                if len(line) >= SHORTEST and line not in self._holders
            ]
            self._forms = {form: holder for _, form, holder in sorted(forms, key=lambda each: -each[0])}
        return self._forms

    def _search_variables(self) -> None:
        unsearched, self._unsearched = self._unsearched, []
        for name, value in (each for variables in unsearched for each in variables.items()):
            name = name.removeprefix(VALUE_PREFIX)
            if name in self._not_secret or name in _SHOWN_ANYWAY:
                continue
            secrets = [value] if is_sensitive(name, value) else []
            secrets += inner_secrets(value)
            # If it holds a declared secret, only that part is masked, so that a later task can rebuild it.
            undeclared = (each for each in secrets if not any(known in each for known in self._declared))
            self._add(undeclared, Holder(value, None))

    def _add(self, secrets: Iterator[str], holder: Holder) -> None:
        for secret in secrets:
            if secret not in self._holders:
                self._holders[secret], self._forms = holder, None


def inner_secrets(value: str) -> Iterator[str]:
    """The passwords in a URL or a connection string: as they are written, and as a program would decode them."""
    spans = sorted(passwords_in(value))
    furthest = dict(spans)
    for start, end in spans:
        password = value[start:end]
        if len(password) < SHORTEST:  # alone, "test" would be found everywhere, so it goes with its user
            if end < furthest[start]:
                continue
            password = value[:end].rpartition("://")[2]
        if len(password) >= _SHORTEST_SECRET:
            yield password
        if len(decoded := unquote(password, errors="surrogateescape")) >= SHORTEST:
            yield decoded
