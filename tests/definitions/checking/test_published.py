from decimal import Decimal

import pytest

from easytask_tui.config.placeholders import fill
from easytask_tui.definitions.checking.contradictions import can_never_hold
from easytask_tui.definitions.expression import And, Compare, InState, Not, show
from easytask_tui.definitions.parsing import parse
from tests.definitions.documents import group


@pytest.mark.parametrize(
    ("text", "expression"),
    [
        ("V:count.rows > 1000", Compare("count", "rows", ">", Decimal(1000))),
        ("( v : load.v1.2.rows<=-1.50e3 )", Compare("load.v1.2", "rows", "<=", Decimal(-1500))),
        ('V:a.zone == "eu) or (x"', Compare("a", "zone", "==", "eu) or (x")),
        ("V:a.zone != '\"7\"'", Compare("a", "zone", "!=", '"7"')),
        ('S:a and not V:a.b == ""', And((InState("S", "a"), Not(Compare("a", "b", "==", ""))))),
    ],
)
def test_a_comparison_parses_and_shows(text, expression):
    assert parse(text) == parse(show(expression)) == expression


@pytest.mark.parametrize(
    ("text", "never"),
    [
        ("V:a.n > 1 and F:a", True),
        ("not V:a.n > 1 and K:a", True),
        ("V:a.n > 1 and S:a", False),
        ("V:a.n > 1 and not V:a.n > 5", False),
    ],
)
def test_a_comparison_needs_a_success(text, never):
    assert can_never_hold(parse(text)) is never


def test_only_members_compare_values(members, only_error):
    assert members(a={"tid": 7}, b={"dependency": "V:7.n > 1"})["b"].condition.name == "a"
    assert "only a member" in only_error([group("g", a={}), group("h", {"dependency": "V:g.n > 1"}, a={})])


def test_env_reads_the_values_of_anything_upstream_by_name_or_id(members):
    env = {"X": "${V:1st.rows}/${V:7.rows} ${V:1:2}"}
    tasks = members({"flow": "1st >> b >> c"}, **{"1st": {"tid": 7}}, b={}, c={"env": env})
    assert "".join(fill(tasks["c"].env["X"], {"V:1st.rows": "12"})) == "12/12 ${V:1:2}"


def test_a_teardown_reads_the_values_of_its_setup(members):
    assert members(a={}, b={"teardown_of": "a", "env": {"X": "${V:a.id}"}})["b"].env == {"X": "${V:a.id}"}


@pytest.mark.parametrize(
    ("fields", "fault"),
    [
        ({"cmd": "echo ${V:a.n}"}, '"env": {"VALUE": "${V:a.n}"}'),
        ({"stdout": "${V:a.n}"}, 'only in "env"'),
        ({"env": {"X": "${V:a.n}"}}, "not upstream"),
        ({"env": {"X": "${V:b.n}"}}, "not upstream"),
        ({"env": {"X": "${V:z.n}"}}, "not a task of its group"),
        ({"env": {"X": "${V:a}"}}, "unknown placeholder"),
        ({"env": {"X": "${V:a.n}"}, "dependency": "S:a and"}, "ends where"),
    ],
)
def test_a_value_that_could_not_be_there_is_one_error(only_error, fields, fault):
    assert fault in only_error(group("g", a={}, b=fields))


def test_a_single_task_has_no_values_to_read(only_error):
    assert "single task" in only_error({"name": "t", "cmd": "true", "env": {"X": "${V:a.n}"}})
