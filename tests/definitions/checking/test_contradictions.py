import itertools
import random

import pytest

from easytask_tui.definitions.checking.contradictions import can_never_hold
from easytask_tui.definitions.expression import And, InState, Not, Or
from easytask_tui.definitions.parsing import parse
from easytask_tui.definitions.states import State, letter_truth


@pytest.mark.parametrize(
    "text",
    [
        "(S:a) and (F:a)",
        "(S:a) and not (S:a)",
        "((S:a) or (S:b)) and (F:a) and (F:b)",
        "(T:a) and not (F:a)",
        "not (S:a or not S:a)",
        "V:a.n > 10 and V:a.n < 9",
        "V:a.n >= 5 and V:a.n <= 5.0 and not V:a.n == 5",
        'V:a.mode == "full" and V:a.mode == "quick"',
    ],
)
def test_a_contradiction_is_found(text):
    assert can_never_hold(parse(text))


@pytest.mark.parametrize(
    "text",
    [
        "(F:a) and (E:a)",
        "(S:a) or (F:a)",
        "not (S:a) and not (F:a)",
        "V:a.n > 9 and V:a.n < 10",
        "V:a.n > 10 and V:a.m < 9",
        'V:a.n == 1 and V:a.n == "01"',
        'V:a.mode != "full" and V:a.mode != "quick"',
    ],
)
def test_what_some_state_makes_true_is_let_through(text):
    assert not can_never_hold(parse(text))


def truth(expression, states):
    match expression:
        case InState(letter, name):
            return {False: 0, None: 0.5, True: 1}[letter_truth(letter, states[name])]
        case Not(operand):
            return 1 - truth(operand, states)
    return (min if isinstance(expression, And) else max)(truth(each, states) for each in expression.operands)


def random_expression(rng, depth):
    if depth == 0:
        return InState(rng.choice("SSFFTEKRB"), rng.choice("ab"))
    operands = tuple(random_expression(rng, rng.randrange(depth)) for _ in range(rng.randint(2, 3)))
    return rng.choice([And(operands), And(operands), Or(operands), Not(operands[0])])


def test_the_search_agrees_with_trying_every_state():
    rng = random.Random(1)
    worlds = [{"a": a, "b": b} for a, b in itertools.product(State, State)]
    for expression in (random_expression(rng, 4) for _ in range(300)):
        assert can_never_hold(expression) == all(truth(expression, world) < 1 for world in worlds)


def test_a_search_that_would_be_exponential_is_given_up():
    harmless = " and ".join(f"(S:a{n} or F:a{n})" for n in range(200))
    hopeless = "(S:x or F:x or K:x) and (R:x or I:x or A:x)"
    assert can_never_hold(parse(hopeless))
    assert not can_never_hold(parse(f"{harmless} and {hopeless}"))
