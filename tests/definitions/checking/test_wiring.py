import random

import pytest

from easytask_tui.definitions.expression import RULES, Rule, names
from tests.definitions.documents import group
from tests.support.seeds import seeded


def needs(tasks):
    return {name: " ".join(sorted(names(task.condition))) for name, task in tasks.items() if task.condition}


@pytest.mark.parametrize(
    ("written", "rule"),
    [
        *((rule, rule) for rule in RULES),
        (None, "all_success"),
        ("AT_LEAST_ONE_SUCCESS", "one_success"),
        ("at_least_one_failed", "one_failed"),
    ],
)
def test_depends_on_and_run_if_make_a_rule(members, written, rule):
    tasks = members(c={"depends_on": ["a", 7, "g/b"], "run_if": written}, a={}, b={"tid": 7})
    assert tasks["c"].condition == Rule(rule, ("a", "b"))
    assert list(tasks) == ["a", "b", "c"]


@pytest.mark.parametrize(
    "flow", ["a >> [b, c] >> d", "d<<[b,c,]<<a", ["a >> b >> d", "d << c << a"], "a >> [b, c]\nb >> d << c"]
)
def test_a_flow_fills_in_depends_on(members, flow):
    assert needs(members({"flow": flow}, a={}, b={}, c={}, d={})) == {"b": "a", "c": "a", "d": "b c"}


def test_a_flow_adds_to_depends_on_and_takes_the_members_rule_or_the_default(members):
    fields = {"flow": "a >> [c, d]", "defaults": {"run_if": "all_done"}}
    tasks = members(fields, a={}, b={}, c={"depends_on": "b", "run_if": "one_done"}, d={})
    assert [task.condition for task in tasks.values()] == [
        None,
        None,
        Rule("one_done", ("b", "a")),
        Rule("all_done", ("a",)),
    ]


def test_a_section_stands_for_its_members(members):
    clean = {"section": "clean up"}
    assert needs(members({"flow": "a >> clean up >> d"}, a={}, b=clean, c=clean, d={})) == {
        "b": "a",
        "c": "a",
        "d": "b c",
    }


def test_the_usual_rule_may_be_written_on_a_first_task(members):
    assert members(a={"run_if": "ALL_SUCCESS"})["a"].condition is None


@pytest.mark.parametrize(
    ("fields", "b", "fault"),
    [
        ({"flow": "a >> bb"}, {}, '"bb", which does not exist in group "g"'),
        ({"flow": "a >> >> b"}, {}, "lacks a name"),
        ({"flow": "a -> b"}, {}, "neither a name nor a list"),
        ({"flow": "a >> [b"}, {}, "neither a name nor a list"),
        ({"flow": "a >> b >> a"}, {}, "cycle: a -> b -> a"),
        ({"flow": "a >> b"}, {"section": "a"}, "both a task and a section"),
        ({"flow": "a >> b"}, {"dependency": "F:a"}, 'both "dependency" and a place'),
        ({}, {"dependency": "F:a", "depends_on": "a"}, 'both "dependency" and "depends_on"'),
        ({}, {"dependency": "F:a", "run_if": "all_done"}, 'both "dependency" and "run_if"'),
        ({}, {"run_if": "all_done"}, "depends on nothing"),
        ({}, {"depends_on": "a", "run_if": "all_sucess"}, 'Did you mean "all_success"'),
        ({}, {"depends_on": "b"}, "cycle: b -> b"),
        ({}, {"teardown_of": "nothing"}, "does not exist"),
        ({}, {"teardown_of": "b"}, "cycle: b -> b"),
        ({}, {"teardown_of": "a", "run_if": "one_failed"}, '"run_if" would be ignored'),
        ({}, {"teardown_of": "a", "dependency": "F:a"}, "condition would be ignored"),
        ({"success_when": "S:a or S:c"}, {}, '"success_when" "c", which does not exist'),
        ({"success_when": "S:a and F:a"}, {}, "can never hold"),
    ],
)
def test_what_cannot_be_meant_is_one_error(only_error, fields, b, fault):
    assert fault in only_error(group("g", fields, a={}, b=b))


@pytest.mark.parametrize(
    "fields", [{"depends_on": "a"}, {"teardown_of": "a"}, {"not_before": "02:00"}, {"run_if": "all_done"}]
)
def test_a_single_task_has_no_place_in_a_flow(only_error, fields):
    assert "is a single task" in only_error({"name": "t", "cmd": "true", **fields})


def test_a_flow_between_two_very_wide_sections_is_refused(only_error):
    tasks = {f"{side}{number}": {"section": side} for side in "xy" for number in range(1001)}
    assert "limit of 1,000,000" in only_error(group("g", {"flow": "x >> y"}, **tasks))


@pytest.mark.parametrize("own", [{"depends_on": "check"}, {"dependency": "(S:check)"}])
def test_a_teardown_waits_for_everything_between_it_and_its_setup(members, own):
    tasks = members(
        {"flow": ["stop >> copy >> migrate >> check", "stop >> aside", "other >> migrate"]},
        stop={"tid": 1},
        copy={},
        migrate={},
        check={},
        aside={},
        other={},
        start={"teardown_of": 1, **own},
    )
    assert (tasks["start"].teardown_of, tasks["start"].condition.rule) == ("stop", "all_done")
    assert needs(tasks)["start"] == "check copy migrate stop"


@pytest.mark.parametrize("own", [{}, {"depends_on": "stop"}])
def test_with_no_work_of_its_own_a_teardown_follows_all_that_follows_its_setup(members, own):
    tasks = members(
        {"flow": "stop >> [copy, migrate] >> announce << start"},
        start={"teardown_of": "stop", **own},
        tidy={"teardown_of": "stop"},
        stop={},
        copy={},
        migrate={},
        announce={},
    )
    assert needs(tasks)["start"] == "copy migrate stop"
    assert needs(tasks)["tidy"] == "announce copy migrate stop"


@seeded(40)
def test_teardowns_never_make_a_cycle(members, seed):
    rng, tasks = random.Random(seed), {"t0": {}}
    for number in range(1, 14):
        fields = {"depends_on": rng.sample(list(tasks), min(number, rng.choice([0, 0, 1, 2])))}
        tasks[f"t{number}"] = fields | (
            {"teardown_of": rng.choice(list(tasks))} if rng.random() < 0.4 else {}
        )
    assert members(**tasks).keys() == tasks.keys()
