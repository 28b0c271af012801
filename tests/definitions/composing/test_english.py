import pytest

from easytask_tui.definitions.composing.english import in_english
from easytask_tui.definitions.expression import RULES, Rule
from easytask_tui.definitions.parsing import parse


def said(condition):
    return "\n".join("  " * depth + words for depth, words in in_english(condition))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("S:a", "a has succeeded"),
        ("S:a and (S:b and S:c)", "a, b and c have all succeeded"),
        ("F:a or F:b", "a or b has failed"),
        ("not F:a", "a has succeeded or been skipped"),
        ("not not R:a", "a is RUNNING"),
        ("not (S:a or S:b)", "a and b have both ended without success"),
        ("not (V:a.rows > 10)", "a has succeeded with its rows at most 10"),
        ('V:a.mode != "full"', 'a has succeeded with its mode other than "full"'),
        (
            "S:a or F:b and K:c",
            "any of these holds:\n  a has succeeded\n  all of these hold:\n    b has failed\n    c has been skipped",
        ),
    ],
)
def test_an_expression_in_words(text, words):
    assert said(parse(text)) == words


def test_no_two_rules_read_alike():
    assert len({said(Rule(rule, ("a", "b"))) for rule in RULES}) == len(RULES)


def test_a_wide_fan_in_stays_one_short_line():
    text = " and ".join(f"S:t{number}" for number in range(5000))
    assert said(parse(text)) == "t0, t1, t2, t3, t4, t5, t6, t7 and 4,992 more have all succeeded"
