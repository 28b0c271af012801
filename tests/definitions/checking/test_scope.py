import pytest

from easytask_tui.definitions.expression import show


def group(name, dependency=None, **members):
    tasks = [{"name": member, "cmd": "true", "dependency": needs} for member, needs in members.items()]
    return {"name": name, "dependency": dependency, "tasks": tasks}


OTHERS = [group("etl", fetch=None) | {"gid": 7}, {"name": "solo", "cmd": "true"}]


def test_the_message_for_a_task_of_another_group_says_what_to_do(only_error):
    assert only_error(group("billing", invoice="(S:fetch)"), OTHERS) == (
        'jobs/a.json:8: task "invoice" depends on "fetch", which is in group "etl".\n'
        '  A task can depend only on tasks of its own group. Make "billing" depend on (S:etl).'
    )


@pytest.mark.parametrize(
    ("definition", "message"),
    [
        (group("g", a="S:etl/fetch"), 'which is in group "etl"'),
        (group("g", a="S:etl"), "which is a group"),
        (group("g", a="S:g"), "which is its own group"),
        (group("g", a="S:solo"), "which is a single task"),
        (group("g", a="S:lod", load=None), 'does not exist in group "g".\n  Did you mean "load"?'),
        (group("g", "S:fetch", a=None), 'which is a task of group "etl"'),
        (group("g", "S:a", a=None), "one of its own tasks"),
        (group("g", "S:solo", a=None), "which is a single task"),
        (group("g", "S:ETL", a=None), 'Did you mean "etl"?'),
        ({"name": "t", "cmd": "true", "dependency": "S:solo"}, "single task, which cannot have a dependency"),
        (group("g", a="S:c", b="S:a", c="S:b", d="S:a"), "cycle: a -> c -> b -> a"),
        (group("g", "S:g", a=None), "cycle: g -> g"),
        (group("g", a=None, b="S:a and F:g/a"), "can never hold"),
        (group("etl", a=None), "is used twice"),
        ({"name": "etl", "cmd": "true"}, "is used twice"),
        ({"name": "fetch", "cmd": "true", "task_group": "etl"}, "is used twice"),
        ({"name": "g", "gid": "7"}, 'the gid "7", which is used twice'),
        ({"name": "t", "cmd": "true", "task_group": "elt", "dependency": "S:fetch"}, 'Did you mean "etl"?'),
        ({"name": "t", "cmd": "true", "task_group": "solo"}, "which is a single task"),
        ({"name": "g", "tasks": [{"name": "t", "cmd": "true", "task_group": "etl"}]}, "is nested in"),
    ],
)
def test_each_rule_has_its_own_message(only_error, definition, message):
    assert message in only_error(OTHERS, definition)


def test_full_names_and_ids_become_bare_names(load):
    definition = group("g", "S:7", a=None, b="S:g/a or F:9")
    definition["tasks"][0]["tid"] = 9
    job = load(OTHERS, definition).catalogue.jobs["g"]
    assert show(job.tasks["b"].condition) == "(S:a) or (F:a)"
    assert show(job.dependency) == job.document["dependency"] == "(S:etl)"


def test_depending_on_what_is_inactive_is_a_warning(load):
    definition = group("g", a=None, b="S:a")
    definition["tasks"][0]["active"] = False
    loaded = load(definition)
    assert [problem.severity for problem in loaded.problems] == ["warning"]
    assert 'task "a", which is inactive' in loaded.problems[0].message
    assert loaded.catalogue


def test_a_name_in_a_file_that_cannot_be_parsed_is_not_also_reported_missing(load):
    problems = load('{"name": "etl" "tasks": []}', group("g", "S:etl and S:gone", a=None)).problems
    assert [problem.file for problem in problems] == ["jobs/a.json", "jobs/b.json"]
    assert '"gone"' in problems[1].message


def test_a_misspelt_task_group_is_not_also_reported_by_those_who_need_the_task(only_error):
    stray = {"name": "a", "cmd": "true", "task_grup": "g", "dependency": "S:c"}
    assert 'Did you mean "task_group"?' in only_error(group("g", b="S:a", c=None), stray)


def test_a_chain_ten_thousand_deep_is_put_in_order(load):
    chain = {f"t{n}": f"S:t{n + 1}" for n in range(10_000)} | {"t10000": None}
    assert list(load(group("g", **chain)).catalogue.jobs["g"].tasks) == list(reversed(chain))


def test_a_cycle_ten_thousand_long_is_one_error(only_error):
    assert "(9,950 more)" in only_error(
        group("g", **{f"t{n}": f"S:t{(n + 1) % 10_000}" for n in range(10_000)})
    )


@pytest.mark.parametrize(("prefix", "errors"), [("t", 0), ("wrong", 10_000)])
def test_a_fan_in_ten_thousand_wide_is_ordinary(load, prefix, errors):
    join = " and ".join(f"(S:{prefix}{n})" for n in range(10_000))
    assert len(load(group("g", join=join, **{f"t{n}": None for n in range(10_000)})).problems) == errors
