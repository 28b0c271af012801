"""Expressions and `run_if` rules, as docs/dependencies.md gives them. None is "unknown"."""

import re
from typing import NamedTuple

from tests.referee.facts import BAD, FINISHED

_TRUE_OF = {"SUCCESS": "S", "FAILED": "F", "REJECTED": "FE", "TERMINATED": "T", "SKIPPED": "K"}


class InState(NamedTuple):
    letter: str
    name: str

    def names(self):
        return [self.name]

    def truth(self, states, values):
        state = states[self.name]
        if state not in _TRUE_OF or (state, self.letter) == ("TERMINATED", "F"):
            return None
        return self.letter in _TRUE_OF[state]

    def wants_success(self):
        return self.letter == "S"


class Above(NamedTuple):
    """`V:name.key > limit`"""

    name: str
    key: str
    limit: float

    def names(self):
        return [self.name]

    def truth(self, states, values):
        value = values(self.name).get(self.key)
        if self.key == "exit_code" and states[self.name] in ("SUCCESS", "FAILED", "SKIPPED"):
            return None if value is None and states[self.name] != "SUCCESS" else (value or 0) > self.limit
        return float(value) > self.limit if states[self.name] == "SUCCESS" and value else None

    def wants_success(self):
        return False


class Joined(NamedTuple):
    word: str  # "and", "or" or "not"
    parts: tuple

    def names(self):
        return list(dict.fromkeys(name for part in self.parts for name in part.names()))

    def truth(self, states, values):
        truths = [part.truth(states, values) for part in self.parts]
        if self.word == "not":
            return None if truths[0] is None else not truths[0]
        decisive = self.word == "or"
        if decisive in truths:
            return decisive
        return None if None in truths else not decisive

    def wants_success(self):
        return self.word != "not" and all(part.wants_success() for part in self.parts)


class Rule(NamedTuple):
    run_if: str
    upstream: tuple

    def names(self):
        return list(self.upstream)

    def truth(self, states, values):
        found = {states[name] for name in self.upstream}
        is_over = found <= FINISHED
        is_met = {
            "all_success": found == {"SUCCESS"},
            "all_failed": found <= BAD,
            "all_skipped": found == {"SKIPPED"},
            "all_done": is_over,
            "all_done_min_one_success": is_over and "SKIPPED" not in found and "SUCCESS" in found,
            "one_success": "SUCCESS" in found,
            "one_failed": bool(found & BAD),
            "one_done": bool(found & {"SUCCESS", "FAILED", "TERMINATED", "REJECTED"}),
            "none_failed": is_over and not found & BAD,
            "none_skipped": is_over and "SKIPPED" not in found,
            "none_failed_min_one_success": is_over and not found & BAD and "SUCCESS" in found,
        }[self.run_if]
        return is_met or (False if is_over else None)

    def wants_success(self):
        return self.run_if in ("all_success", "one_success")


def takes_any(condition):
    """Whether one of the things that it names can be enough."""
    if isinstance(condition, Rule):
        return condition.run_if.startswith("one_")
    return isinstance(condition, Joined) and (condition.word != "and" or any(map(takes_any, condition.parts)))


def parse(text, rename):
    """`rename` turns each name into the one that the judge knows it by."""
    words = re.findall(r"[()]|[^\s()]+", text)[::-1]

    def joined(word, part):
        parts = [part()]
        while words and words[-1] == word:
            words.pop()
            parts.append(part())
        return Joined(word, tuple(parts)) if len(parts) > 1 else parts[0]

    def either():
        return joined("or", lambda: joined("and", single))

    def single():
        word = words.pop()
        if word == "not":
            return Joined("not", (single(),))
        if word == "(":
            inner = either()
            words.pop()
            return inner
        letter, name = word.split(":")
        if letter != "V":
            return InState(letter, rename(name))
        name, key = name.split(".")
        words.pop()
        return Above(rename(name), key, float(words.pop()))

    return either()
