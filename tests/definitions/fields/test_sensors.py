import pytest

from easytask_tui.config.settings import Settings
from easytask_tui.definitions.catalogue import FileWait
from easytask_tui.definitions.expression import InState
from easytask_tui.definitions.loader import job_of
from tests.definitions.documents import group

OTHERS = [group("eod", export={"tid": 7}, twin={}), group("more", twin={}), {"name": "alone", "cmd": "true"}]


def test_a_file_sensor_takes_no_command_from_the_defaults(members):
    tasks = members(
        {"defaults": {"cmd": "true"}},
        a={"wait_for": {"file": "in/${E:YYYYMMDD}_*.csv"}},
        b={"wait_for": {"file": "x", "stable_for": "1m"}},
    )
    assert [(task.cmd, task.wait_for) for task in tasks.values()] == [
        ("", FileWait("in/${E:YYYYMMDD}_*.csv", 5)),
        ("", FileWait("x", 60)),
    ]


@pytest.mark.parametrize("name", ["eod/export", "export", "7"])
def test_a_sensor_keeps_the_full_name_even_when_its_job_is_rebuilt_alone(load, name):
    job = load(group("g", {"dependency": "S:more"}, a={"wait_for": f"S:{name}"}), OTHERS).catalogue.jobs["g"]
    for each in (job, job_of(job.source, job.document, Settings(timezone="UTC"))):
        assert (each.tasks["a"].wait_for, each.upstreams) == (InState("S", "eod/export"), ("more", "eod"))


@pytest.mark.parametrize(
    ("wait_for", "fault"),
    [
        ("S:eod/exprot", 'Did you mean "export"'),
        ("S:nowhere/export", "does not exist"),
        ("S:g", "is its own group"),
        ("S:twin", "several tasks"),
        ("S:g/b", "in its own group"),
        ("S:eod/export and F:7", "can never hold"),
        ("V:eod/export.rows > 1", "only a member of the same group can"),
        ("in/feed.csv", '{"file": "in/feed.csv"}'),
        ({"path": "x"}, 'unknown key "path"'),
        ({"stable_for": 1}, 'no "file"'),
        ({"file": "x", "stable_for": -1}, "negative"),
        ({"file": "x", "min_size": "1kB"}, "whole number of bytes"),
        ({"file": "x", "cmd": "true"}, 'unknown key "file"'),
        ({"cmd": "true", "every": 0}, '"every"'),
    ],
)
def test_a_bad_sensor_is_one_error(only_error, wait_for, fault):
    assert fault in only_error(group("g", a={"wait_for": wait_for}, b={}), OTHERS)


def test_two_groups_may_wait_on_each_other_unless_their_tasks_form_a_cycle(load, only_error):
    one = group("g", a={}, b={"wait_for": "S:h/c"})
    assert load(one, group("h", c={"wait_for": "S:g/a"})).catalogue
    assert "cycle: g/b -> h/c -> g/b" in only_error(one, group("h", c={"wait_for": "S:g/b"}))
    assert "cycle: g/b -> h/c -> g -> g/b" in only_error(one, group("h", c={"wait_for": "S:g"}))
    assert load(one, group("h", {"after": "S:g/a"}, c={})).catalogue
    assert "cycle: g -> h -> g" in only_error(one, group("h", {"after": "S:g/b"}, c={}))


@pytest.mark.parametrize(
    ("fields", "fault"),
    [
        ({"after": "S:nowhere"}, "does not exist"),
        ({"after": "S:g/a"}, "one of its own tasks"),
        ({"after": "S:g"}, "cycle: g -> g"),
        ({"after": "V:eod/export.rows > 1"}, "only a member of the same group can"),
        ({"after": "S:alone", "every": "1h"}, "one trigger"),
        ({"after": "S:alone", "dependency": "S:eod"}, "Join the two"),
        ({"dependency": "S:alone"}, "is a single task"),
        ({"dependency": "S:eod/export"}, "is a task of"),
    ],
)
def test_a_bad_after_is_one_error_and_a_dependency_keeps_its_scope(only_error, fields, fault):
    assert fault in only_error(group("g", fields, a={}), OTHERS)


def test_after_counts_in_the_cycle_check_by_whole_jobs(only_error):
    ring = group("g", {"after": "S:h/b"}, a={}), group("h", {"after": "F:g/a"}, b={})
    assert "cycle: g -> h -> g" in only_error(*ring)


def test_sensors_count_in_the_cycle_check(only_error):
    message = only_error(group("g", a={"wait_for": "S:h/b"}), group("h", {"dependency": "S:g"}, b={}))
    assert "cycle: g -> h -> g" in message


@pytest.mark.parametrize(
    ("fields", "fault"),
    [
        ({"on_file": {"path": "in/*"}}, 'unknown key "path"'),
        ({"on_file": "in/${E:YYYYMMDD -1d}.csv"}, "only a run has"),
        ({"on_file": "${E:DAY}/*", "defaults": {"env": {"DAY": "${E:YYYYMMDD}"}}}, "only a run has"),
        ({"on_file": "in/*", "every": "1h"}, "one trigger"),
        ({"on_file": "in/*", "params": {"region": {"type": "integer"}}}, "has no default"),
    ],
)
def test_a_bad_file_trigger_is_one_error(only_error, fields, fault):
    assert fault in only_error(group("g", fields, a={}))


def test_a_group_watches_where_its_defaults_say_with_only_the_variables_that_it_needs(load):
    defaults = {"run_on_host": "db", "env": {"DIR": "${E:TOP}/in", "TOP": "/srv", "F": "${E:EASYTASK_FILE}"}}
    trigger = (
        load(group("g", {"on_file": "${E:DIR}/*", "defaults": defaults}, a={})).catalogue.jobs["g"].watcher
    )
    assert (trigger.run_on_host, list(trigger.env)) == ("db", ["DIR", "TOP"])
