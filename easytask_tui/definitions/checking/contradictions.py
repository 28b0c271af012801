"""Finds expressions that are true in no combination of states.

Under Kleene's rules `not` can be pushed down to the atoms, where it asks for false in place of true. Each
atom then only narrows the states that its name may be in, and the search tries the ways through the `or`s.
A comparison narrows, in the same way, the places that its value may have among the literals that it meets.
"""

from collections import defaultdict
from collections.abc import Hashable, Mapping
from decimal import Decimal
from typing import NamedTuple, TypeAlias

from easytask_tui.definitions.expression import (
    OPERATORS,
    And,
    Compare,
    Expression,
    InState,
    Not,
    Or,
    Rule,
    atoms,
)
from easytask_tui.definitions.states import State, letter_truth

_STATES_WHERE = {
    (letter.value, truth): frozenset(state for state in State if letter_truth(letter.value, state) is truth)
    for letter in State
    for truth in (True, False)
}
# The search is exponential at worst, so its steps are limited in proportion to the expression.
_BASE_STEPS, _STEPS_AN_ATOM = 5000, 20
_MOST_LITERALS = 100  # for one value


class _Among(NamedTuple):
    name: Hashable  # of a task, a group or a value
    states: frozenset[State | int]


class _All(NamedTuple):
    goals: list["_Goal"]


class _Either(NamedTuple):
    goals: list["_Goal"]


_Goal: TypeAlias = _Among | _All | _Either
_Possible: TypeAlias = dict[Hashable, frozenset[State | int]]
_Literals: TypeAlias = Mapping[Hashable, set[Decimal | str]]


def can_never_hold(expression: Expression) -> bool:
    """True only when that is proved. A search that would take too long answers False."""
    named = [atom.name for atom in atoms(expression)]
    if len(set(named)) == len(named):
        return False
    literals: _Literals = defaultdict(set)
    for atom in atoms(expression):
        if isinstance(atom, Compare):
            literals[_value_in(atom)].add(atom.literal)
    return _Search(steps=_BASE_STEPS + _STEPS_AN_ATOM * len(named)).refutes(_goal(expression, literals))


def _value_in(comparison: Compare) -> Hashable:
    """A value that is compared both as text and as a number counts as two values."""
    return comparison.name, comparison.key, isinstance(comparison.literal, str)


def _places(comparison: Compare, literals: _Literals, truth: bool) -> _Goal:
    """The literals, in order, have the odd places. The even ones are whatever lies around them."""
    value, holds = _value_in(comparison), OPERATORS[comparison.operator]
    if len(literals[value]) > _MOST_LITERALS:
        return _All([])
    own = 2 * sorted(literals[value]).index(comparison.literal) + 1
    places = range(2 * len(literals[value]) + 1)
    return _Among(value, frozenset(place for place in places if holds(place, own) == truth))


def _goal(expression: Expression, literals: _Literals, truth: bool = True) -> _Goal:
    match expression:
        case InState(letter, name):
            return _Among(name, _STATES_WHERE[letter, truth])
        case Compare() if expression.is_of_the_exit_code:
            return _places(expression, literals, truth)
        case Compare(name):
            # True or false, it needs a task that succeeded.
            return _All([_Among(name, _STATES_WHERE["S", True]), _places(expression, literals, truth)])
        case Rule():
            return _All([])
        case Not(operand):
            return _goal(operand, literals, not truth)
        case And(operands) | Or(operands):
            goals = [_goal(operand, literals, truth) for operand in operands]
            return _All(goals) if isinstance(expression, And) == truth else _Either(goals)


class _Search:
    def __init__(self, steps: int) -> None:
        self._steps = steps

    def refutes(self, goal: _Goal) -> bool:
        untried: list[tuple[_Goal, list[_Either], _Possible]] = [(goal, [], {})]
        while untried:
            if self._steps < 0:
                return False
            goal, choices, possible = untried.pop()
            self._steps -= len(choices) + len(possible)
            choices, possible = list(choices), dict(possible)
            if not self._assume(goal, choices, possible):
                continue
            if not choices:
                return False
            ways = [[way for way in choice.goals if self._is_open(way, possible)] for choice in choices]
            narrowest = min(range(len(ways)), key=lambda index: len(ways[index]))
            del choices[narrowest]
            untried += [(way, choices, possible) for way in ways[narrowest]]
        return True

    def _assume(self, goal: _Goal, choices: list[_Either], possible: _Possible) -> bool:
        """Narrows the possible states and puts choices aside. False if a name is left with no state."""
        self._steps -= 1
        if isinstance(goal, _Among):
            possible[goal.name] = possible.get(goal.name, goal.states) & goal.states
            return bool(possible[goal.name])
        if isinstance(goal, _All):
            return all(self._assume(part, choices, possible) for part in goal.goals)
        choices.append(goal)
        return True

    def _is_open(self, goal: _Goal, possible: _Possible) -> bool:
        self._steps -= 1
        if isinstance(goal, _Among):
            return not goal.states.isdisjoint(possible.get(goal.name, goal.states))
        parts = (self._is_open(part, possible) for part in goal.goals)
        return all(parts) if isinstance(goal, _All) else any(parts)
