import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from easytask_tui.definitions.expression import And, BadExpression, InState, Not, Or, show
from easytask_tui.definitions.grammar import parse_by_grammar
from easytask_tui.definitions.parsing import parse
from easytask_tui.definitions.states import State

A, B, C = (InState("S", name) for name in "abc")

expressions = st.recursive(
    st.builds(
        InState,
        st.sampled_from([state.value for state in State]),
        st.sampled_from(["a", "and", "not", "or-else", "1.2", "g/t", "कार्य"]),
    ),
    lambda inner: (
        st.builds(Not, inner)
        | st.builds(And, st.lists(inner, min_size=2, max_size=3).map(tuple))
        | st.builds(Or, st.lists(inner, min_size=2, max_size=3).map(tuple))
    ),
    max_leaves=12,
)


def test_not_binds_tighter_than_and_and_that_tighter_than_or():
    assert parse("not S:a and S:b or S:c") == Or((And((Not(A), B)), C))


def test_case_spacing_and_brackets_round_an_atom_do_not_matter():
    assert parse("( s : a )AND NOT((S:b))") == parse("(S:a and not S:b)") == And((A, Not(B)))


@settings(derandomize=True, database=None, deadline=None)
@given(expressions)
def test_what_is_shown_parses_back(expression):
    assert parse(show(expression)) == parse_by_grammar(show(expression)) == expression


@pytest.mark.parametrize(
    ("text", "column", "fault"),
    [
        ("", 1, "ends where a condition"),
        ("(S:a) and", 10, "ends where a condition"),
        ("(S:a) and (S:b", 11, "never closed"),
        ("S:a)", 4, "never opened"),
        ("(S:a))", 6, "never opened"),
        ("(S:a) (S:b)", 7, "no operator"),
        ("(S:a) and or (S:b)", 11, "where a condition should be"),
        ("(S:a) && (S:b)", 7, 'unexpected "&&"'),
        ("fetch", 1, 'unexpected "fetch"'),
        ("(S:a) or (X:b)", 11, 'unknown state letter "X"'),
        ("(V:a.rows)", 2, "compared with nothing"),
        ("V:rows > 1", 3, "not a task, a dot and a key"),
        ("V:a.rows = 1", 10, "unknown operator"),
        ("V:a.zone == eu", 13, "neither a number nor text in quotes"),
        ("V:a.rows > NaN", 12, "neither a number nor text in quotes"),
        ('V:a.zone < "eu"', 12, "needs a number"),
        ("(" * 101 + "S:a" + ")" * 101, 101, "limit of 100 levels"),
        ("not " * 101 + "S:a", 401, "limit of 100 levels"),
    ],
)
def test_bad_syntax_is_placed_and_named(text, column, fault):
    with pytest.raises(BadExpression, match=fault) as raised:
        parse(text)
    assert raised.value.column == column


def test_the_limit_is_on_depth_and_not_on_length():
    assert parse("(" * 100 + "S:a" + ")" * 100) == A
    assert len(parse(" and ".join(["not (S:a or not S:b)"] * 200)).operands) == 200
