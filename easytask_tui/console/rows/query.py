"""What is typed after `/`: words of a name, and terms such as `state:failed,blocked` or `-team:ops`."""

import re
from collections.abc import Callable, Mapping, Sequence
from fnmatch import fnmatchcase
from functools import cache, partial
from operator import attrgetter

from easytask_tui.config.validation.wording import nearest, quoted
from easytask_tui.console.rows.tree import Tree
from easytask_tui.definitions.names import is_within, section_in
from easytask_tui.definitions.states import State
from easytask_tui.engine.model.rows import Row, Sign

Test = Callable[[Row], object]

_LABELS = ("host", "team", "instance", "section")
_KEYS = ("state", *_LABELS, "is")
_FLAGS: dict[str, Test] = {
    "late": lambda row: not (row.is_member or row.signs.isdisjoint({Sign.LATE, Sign.MISSED})),
    "frozen": attrgetter("frozen"),
    "disabled": attrgetter("disabled"),
    "held": attrgetter("held"),
    "stale": lambda row: row.stale or Sign.EARLIER_STALE in row.signs,
    "bypassed": lambda row: row.bypassed or Sign.WILL_BYPASS in row.signs,
}
_WORD = re.compile(r'(?:"[^"]*"?|[^\s"])+')
_TERM = re.compile(r"([-!]?)(\w+):(.*)")


class Query:
    """A row must meet every part. A part that is still being typed narrows as far as it can."""

    def __init__(self, text: str, tree: Tree, has_problem: Test) -> None:
        self.words: list[str] = []
        self.fault = ""  # why it matches nothing, if it cannot be understood
        self.is_unfinished = False  # a term has no value yet
        self.asks_for: set[str] = set()  # the flags of its `is:` terms
        self._tree, self._flags = tree, {"problem": has_problem, **_FLAGS}
        self._unwanted: list[str] = []
        self._tests: list[tuple[Test, bool]] = []
        try:
            for word in _WORD.findall(text.casefold()):
                self._take(word.replace('"', ""))
        except ValueError as error:
            self.fault = str(error)

    def __bool__(self) -> bool:
        return bool(self.words or self._unwanted or self._tests or self.fault)

    def among(self, nodes: Sequence[int]) -> Sequence[int]:
        names, rows = self._tree.lower_names, self._tree.nodes
        for word in self.words:
            nodes = [node for node in nodes if word in names[node]]
        for word in self._unwanted:
            nodes = [node for node in nodes if word not in names[node]]
        for test, wanted in self._tests:
            nodes = [node for node in nodes if bool(test(rows[node])) is wanted]
        return () if self.fault else nodes

    def _take(self, word: str) -> None:
        term = _TERM.fullmatch(word)
        if term and (term[2] in _KEYS or not self._is_in_a_name(word.removeprefix("!"))):
            values = [value for value in term[3].split(",") if value]
            self.is_unfinished |= not values
            if term.group(1, 2) == ("", "is"):
                self.asks_for |= {flag for flag in self._flags if flag.startswith(tuple(values))}
            test = _test_for(term[2], values, self._flags)
            self._tests += [(test, not term[1])] if values else []
        elif found := section_in(word):
            self._tests.append((partial(_is_in_section, *found), True))
        elif word.startswith("!"):
            self._unwanted += filter(None, [word[1:]])
        elif word:
            self.words.append(word)

    def _is_in_a_name(self, word: str) -> bool:
        return any(word in name for name in self._tree.lower_names)


def _is_in_section(group: str, section: str, row: Row) -> bool:
    return row.job.casefold() == group and is_within((row.section or "").casefold(), section)


def _test_for(key: str, values: Sequence[str], known: Mapping[str, Test]) -> Test:
    if key == "state":
        states = tuple(state for value in values for state in _states(value))
        return lambda row: row.state in states
    if key == "is":
        flags = [known[name] for value in values for name in _starting(value, list(known), "a flag")]
        return flags[0] if len(flags) == 1 else lambda row: any(flag(row) for flag in flags)
    if key not in _LABELS:
        raise _unknown(f"{key}:", [f"{each}:" for each in _KEYS], "a filter")
    patterns = [value.replace("[", "[[]") for value in values]

    @cache
    def fits(label: str | None) -> bool:
        return label is not None and any(fnmatchcase(label.casefold(), each) for each in patterns)

    return lambda row: fits(getattr(row, key))


def _states(value: str) -> list[State]:
    if by_letter := [state for state in State if state.value == value.upper()]:
        return by_letter
    return [
        State[name.upper()] for name in _starting(value, [state.name.lower() for state in State], "a state")
    ]


def _starting(value: str, known: Sequence[str], what: str) -> list[str]:
    if found := [name for name in known if name.startswith(value)]:
        return found
    raise _unknown(value, known, what)


def _unknown(word: str, known: Sequence[str], what: str) -> ValueError:
    guess = nearest(word, known)
    remedy = f"Did you mean {quoted(guess)}?" if guess else f"Use one of {', '.join(known)}"
    return ValueError(f"{quoted(word)} is not {what}. {remedy}")
