import pytest

from easytask_tui.definitions.composing.dependency import Ticks
from easytask_tui.definitions.expression import Rule
from tests.definitions.documents import group


@pytest.fixture
def of(dependency):
    return lambda fields, around=None: dependency(
        "g/x", group("g", around, a={"tid": 1}, b={}, c={}, x=fields)
    )


@pytest.mark.parametrize(
    ("fields", "ticks"),
    [
        ({}, Ticks()),
        ({"dependency": "f:1"}, Ticks("all_failed", ("a",))),
        ({"dependency": "(S:b) OR (S:g/a)"}, Ticks("one_success", ("b", "a"))),
        ({"dependency": "S:a and F:b"}, None),
        ({"dependency": "not S:a"}, None),
        ({"depends_on": "1, b", "run_if": "none_failed"}, Ticks("none_failed", ("a", "b"))),
    ],
)
def test_what_is_written_is_ticked_if_it_has_that_shape(of, fields, ticks):
    assert of(fields).ticks == ticks


def test_a_rule_stays_a_rule_and_only_what_changes_is_written(of):
    rule = of({"depends_on": ["a"], "run_if": "none_failed"})
    assert rule.rules[-1] == "none_failed" and rule.fields_for_rule(rule.ticks) == {}
    assert rule.fields_for_rule(Ticks("none_failed", ("a", "b"))) == {"depends_on": ["a", "b"]}
    assert rule.fields_for_rule(Ticks("one_failed", ("a",))) == {"run_if": "one_failed"}
    assert rule.fields_for_rule(Ticks("one_failed")) == {"depends_on": None, "run_if": None}
    assert rule.fields_for_text("S:b") == {"dependency": "S:b", "depends_on": None, "run_if": None}


def test_a_rule_from_the_defaults_is_overridden_on_the_member(of):
    rule = of({"depends_on": ["a"]}, {"defaults": {"run_if": "all_done"}})
    assert rule.has_rule_from_defaults and rule.ticks.rule == "all_done"
    assert rule.fields_for_rule(Ticks("all_success", ("a",))) == {"run_if": "all_success"}


def test_what_a_flow_gives_is_fixed_and_can_be_added_to(of):
    flowing = of({}, {"flow": "a >> x >> c"})
    assert list(flowing.fixed) == ["a"] and flowing.checker.would_make_a_cycle("c")
    assert flowing.condition_of(Ticks(names=("b",))) == Rule("all_success", ("a", "b"))
    assert flowing.fields_for_rule(Ticks(names=("b",))) == {"depends_on": ["b"]}


def test_a_teardown_keeps_its_setup_and_its_rule(of):
    teardown = of({"teardown_of": "a", "dependency": "S:b"})
    assert (list(teardown.fixed), teardown.rules) == (["a"], ["all_done"])
    assert teardown.fields_for_rule(Ticks("all_done", ("c",))) == {"depends_on": ["c"], "dependency": None}
