"""How one member's or group's dependency is written now, and the fields that would change it.

Ticking keeps the form that the file uses. `depends_on` with a rule is not quite the expression that looks
like it (a rule counts TERMINATED as failed), so neither is turned into the other by itself.
"""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from easytask_tui.config.validation.problems import BadValue
from easytask_tui.definitions.checking.draft import Draft
from easytask_tui.definitions.composing.candidates import CandidateChecker
from easytask_tui.definitions.composing.snapshot import FilesSnapshot
from easytask_tui.definitions.expression import (
    TEARDOWN_RULE,
    USUAL_RULE,
    And,
    Expression,
    InState,
    Or,
    Rule,
    renamed,
)
from easytask_tui.definitions.expression import names as names_in

_KEYS = ("dependency", "depends_on", "run_if")


class RuleChoice(NamedTuple):
    label: str
    letter: str
    joint: type[And] | type[Or]


CHOICES = {  # by the rule that is closest in meaning
    "all_success": RuleChoice("all succeed", "S", And),
    "all_failed": RuleChoice("all fail", "F", And),
    "one_success": RuleChoice("any succeeds", "S", Or),
    "one_failed": RuleChoice("any fails", "F", Or),
}


class Ticks(NamedTuple):
    rule: str = USUAL_RULE
    names: tuple[str, ...] = ()


def expression_of(ticks: Ticks) -> Expression | None:
    _, letter, joint = CHOICES.get(ticks.rule, CHOICES[USUAL_RULE])
    operands = tuple(InState(letter, name) for name in ticks.names)
    return joint(operands) if len(operands) > 1 else next(iter(operands), None)


def ticks_of(condition: Expression | None) -> Ticks | None:
    """None if the condition cannot be written as ticks."""
    if condition is None:
        return Ticks()
    operands = condition.operands if isinstance(condition, And | Or) else (condition,)
    for rule, (_, letter, joint) in CHOICES.items():
        is_joined_so = len(operands) == 1 or isinstance(condition, joint)
        if is_joined_so and all(isinstance(each, InState) and each.letter == letter for each in operands):
            return Ticks(rule, tuple(names_in(condition)))
    return None


class Dependency:
    def __init__(self, snapshot: FilesSnapshot, draft: Draft) -> None:
        """This changes the drafts of the draft's group, so the snapshot cannot be used for that group again."""
        self._snapshot, self.draft = snapshot, draft
        self.peers = snapshot.peers(draft)
        self.written = {key: draft.written[key] for key in _KEYS if key in draft.written}
        self.is_teardown = "teardown_of" in draft.values
        self._inherited_rule = self._rule_in_defaults() or USUAL_RULE
        # Without its own fields, the draft needs only what a `flow` or its `teardown_of` gives it.
        own = {key: draft.values.pop(key) for key in _KEYS if key in draft.values}
        scope = snapshot.scope
        graph = scope.check_group(draft.group) if draft.group else scope.check_between_groups()
        self.checker = CandidateChecker(snapshot, draft, graph)
        self.fixed: Sequence[str] = graph[draft.name or ""] if draft.group else ()  # by a flow, or as a setup
        self.is_a_rule = bool(self.fixed or "depends_on" in own)

        expression = own.get("dependency")
        if self.is_a_rule:
            rule = TEARDOWN_RULE if self.is_teardown else own.get("run_if", self._inherited_rule)
            listed = map(self._name_for, (*own.get("depends_on", ()), *names_in(expression)))
            self.ticks: Ticks | None = Ticks(rule, tuple(dict.fromkeys(listed)))
        else:
            meant = {name: self._name_for(name) for name in names_in(expression)}
            self.ticks = ticks_of(expression and renamed(expression, meant))

    @property
    def rules(self) -> list[str]:
        """The rules that may be chosen: the usual four, and the present rule."""
        if self.is_teardown:
            return [TEARDOWN_RULE]
        return list(dict.fromkeys([*CHOICES, *([self.ticks.rule] if self.ticks else [])]))

    @property
    def has_rule_from_defaults(self) -> bool:
        return self.is_a_rule and "run_if" not in self.written and self._rule_in_defaults() is not None

    def differs_from(self, fields: Mapping[str, Any]) -> bool:
        return any(fields.get(key) != self.written.get(key) for key in _KEYS)

    def condition_of(self, ticks: Ticks) -> Expression | None:
        if not self.is_a_rule:
            return expression_of(ticks)
        needs = tuple(dict.fromkeys((*self.fixed, *ticks.names)))
        return Rule(ticks.rule, needs) if needs else None

    def fields_for_rule(self, ticks: Ticks) -> dict[str, Any]:
        """Only the fields that change. None removes a field."""
        assert self.is_a_rule and self.ticks
        fields: dict[str, Any] = {}
        if set(ticks.names) != set(self.ticks.names):
            fields |= {"depends_on": list(ticks.names) or None, "dependency": None}
        if not (ticks.names or self.fixed):
            fields["run_if"] = None
        elif ticks.rule != self.ticks.rule:
            fields["run_if"] = None if ticks.rule == self._inherited_rule else ticks.rule
        return self._changing(fields)

    def fields_for_text(self, text: str) -> dict[str, Any]:
        return self._changing({"dependency": text.strip() or None, "depends_on": None, "run_if": None})

    def _changing(self, fields: dict[str, Any]) -> dict[str, Any]:
        return {key: value for key, value in fields.items() if value != self.written.get(key)}

    def _rule_in_defaults(self) -> str | None:
        defaults = self.draft.group and self.draft.group.defaults
        return defaults.values.get("run_if") if defaults else None

    def _name_for(self, written: str) -> str:
        with suppress(BadValue):
            return self._snapshot.scope.upstream(self.draft, written).name or written
        return written
