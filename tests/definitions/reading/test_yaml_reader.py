import json

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from easytask_tui.config.workspace import Workspace
from easytask_tui.definitions.loader import read_workspace
from easytask_tui.definitions.reading.yaml_reader import read_yaml


@pytest.fixture
def load_yaml(tmp_path):
    def load_yaml(text):
        (tmp_path / "jobs").mkdir(exist_ok=True)
        (tmp_path / "jobs/a.yml").write_bytes(text.encode())
        return read_workspace(Workspace(tmp_path))[0]

    return load_yaml


def documents(loaded):
    assert loaded.catalogue, loaded.problems
    return [job.document for job in loaded.catalogue.jobs.values()]


@settings(derandomize=True, database=None, deadline=None)
@given(
    st.dictionaries(
        st.text().filter(lambda key: key != "<<"),
        st.recursive(st.none() | st.text(), st.lists, max_leaves=5),
    ),
    st.booleans(),
)
def test_what_pyyaml_writes_is_read_back(value, flow):
    assert read_yaml("a.yaml", yaml.safe_dump(value, default_flow_style=flow)) == [value]


@pytest.mark.parametrize("saved_as", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_bare_values_mean_what_they_say(saved_as, load_yaml):
    text = """\
name: no
cmd: true
tid: 007
day_of_week: 0111110
trigger_times: 10:30
description: 2027-01-01
active: no
retry_attempts: 2
team: ~
env: {VERSION: 3.10, active: on, MODE: 0755}
"""
    assert documents(load_yaml(saved_as(text))) == [
        {
            "name": "no",
            "cmd": "true",
            "tid": "007",
            "day_of_week": "0111110",
            "trigger_times": "10:30",
            "description": "2027-01-01",
            "active": False,
            "retry_attempts": 2,
            "env": {"VERSION": "3.10", "active": "on", "MODE": "0755"},
        }
    ]


def test_documents_anchors_and_merge_keys(load_yaml):
    text = """\
---
# nothing here
---
x-careful: &careful {retry_attempts: &two 2, team: ops}
x-loud: &loud {team: dev, cmd: echo}
tasks:
  - {<<: [*careful, *loud], name: *two}
  - {team: own, <<: *loud, name: b}
---
- name: c
  cmd: |
    one
    two
...
"""
    assert documents(load_yaml(text)) == [
        {"name": "2", "retry_attempts": 2, "team": "ops", "cmd": "echo"},
        {"name": "b", "team": "own", "cmd": "echo"},
        {"name": "c", "cmd": "one\ntwo\n"},
    ]


@pytest.mark.parametrize(
    "pairs",
    [
        [("name", "a"), ("cmd", "x"), ("cmd", "y")],
        [("name", "a"), ("cmd", "x"), ("retry_attemps", 1)],
        [("name", "a"), ("cmd", "x"), ("timezone", "Mars/Olympus")],
        [("name", "a b"), ("cmd", "x"), ("day_of_week", "111")],
        [("name", "a"), ("tasks", [{"name": "b", "cmd": "x", "dependency": "(S:b)"}])],
    ],
)
def test_errors_are_those_of_json(pairs, load_yaml, tmp_path):
    in_yaml = load_yaml("".join(f"{key}: {json.dumps(value)}\n" for key, value in pairs))
    (tmp_path / "jobs/a.yml").unlink()
    (tmp_path / "jobs/a.json").write_text(
        "{" + ",\n".join(f'"{key}": {json.dumps(value)}' for key, value in pairs) + "}"
    )
    in_json, _ = read_workspace(Workspace(tmp_path))
    assert in_yaml.catalogue is None
    assert [(each.line, each.message) for each in in_yaml.problems] == [
        (each.line, each.message) for each in in_json.problems
    ]


@pytest.mark.parametrize(
    ("second_line", "words"),
    [
        ("cron: */5 * * * *", "Put quotes round a value that starts with *"),
        ("cron: @daily", "Put quotes round a value that starts with *"),
        ("cmd: echo a: b", 'a value that holds ": "'),
        ("cmd: ! grep -q x log", "for a tag"),
        ("cmd: !!python/object/apply:os.getcwd []", "for a tag"),
        ('cmd: "grep \\d"', "each backslash"),
        ('cmd: "open\nteam: a', "Close the quotes"),
        ("calendar: [a", "Close the bracket"),
        ("\tcmd: x", "tab"),
        ("cmd:x\nteam: a", "key: value"),
        ("cmd: \x1b[31m", "cannot hold the character"),
        ("cmd: *nowhere", "no whole anchor"),
        ("tasks: &ring [*ring]", "no whole anchor"),
        ("cmd:\xa0x\nteam: a", "no-break space"),
        ("```", "Markdown fence"),
        ("<<: text", "nothing to merge"),
        ("cmd: {{ template }}", "key is not text"),
    ],
)
def test_bad_syntax_is_placed_and_named(second_line, words, load_yaml):
    (problem,) = load_yaml(f"name: é\n{second_line}\n").problems
    assert (problem.file, problem.line) == ("jobs/a.yml", 2)
    assert words in problem.message
