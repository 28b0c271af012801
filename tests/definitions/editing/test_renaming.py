"""A new name reaches all that names the definition, and says what the old one was."""

import json

import pytest

FILE = """\
- name: etl
  flow: fetch >> [load, 7]  # 7 is an id
  tasks:
    - {name: fetch, cmd: x}
    - {name: load, cmd: x, env: {N: "${V:fetch.rows}"}}
    - {name: post, tid: 7, cmd: x}
- {name: late, task_group: etl, cmd: x, dependency: 'S:etl/fetch or F:post'}
- name: report
  dependency: S:etl
  tasks:
    - {name: load, cmd: x, wait_for: '(S:fetch) and (S:etl/load)'}
    - {name: send, cmd: x, depends_on: load}
"""


@pytest.mark.parametrize(
    ("target", "changes"),
    [
        ("fetch", {"name: fetch, cmd: x": "name: new, cmd: x, renamed_from: FORMER", "fetch": "new"}),
        (
            "etl/load",
            {
                "[load,": "[new,",
                "etl/load": "etl/new",
                "load, cmd: x, env": "new, cmd: x, env",
                '}"}}': '}"}, renamed_from: FORMER}',
            },
        ),
        ("post", {"post": "new"}),
        ("etl", {"etl": "new", "an id\n": "an id\n  renamed_from: FORMER\n"}),
    ],
)
def test_only_what_means_this_definition_changes(open_editor, saved, target, changes):
    editor, expected = open_editor(a_yaml=FILE), FILE
    editor.set_fields(target, {"name": "new"})
    for old, new in changes.items():
        expected = expected.replace(old, new)
    assert saved(editor)["a.yaml"] == expected.replace("FORMER", target.rpartition("/")[2])


def test_former_names_add_up_since_any_of_them_may_be_the_one_that_is_loaded(open_editor, saved):
    editor, told = open_editor(a_json='{"name": "a", "cmd": "x"}'), []
    for old, new in ("ab", "bc", "ca"):
        editor.set_fields(old, {"name": new})
        told.append(json.loads(saved(editor)["a.json"])["renamed_from"])
    assert told == ["a", ["a", "b"], ["b", "c"]]


def test_an_id_that_changes_with_the_name_is_no_help(open_editor, saved):
    editor = open_editor(a_json='{"name": "a", "tid": 1, "cmd": "x"}')
    editor.set_fields("a", {"name": "b", "tid": 2})
    assert json.loads(saved(editor)["a.json"])["renamed_from"] == "a"
