import json

import pytest

from easytask_tui.config.workspace import WorkspaceError
from tests.definitions.documents import group


@pytest.mark.parametrize(
    ("suffix", "before", "fields", "after"),
    [
        ("json", '{"name": "a", "cmd": "x"}', {"team": "t"}, '{"name": "a", "cmd": "x", "team": "t"}'),
        ("json", '{"team": "t", "name": "a", "pool": null}', {"team": None, "pool": None}, '{"name": "a"}'),
        ("json", '{\n\t"name": "a" // why\n}', {"team": "t"}, '{\n\t"name": "a", // why\n\t"team": "t"\n}'),
        ("json", '{\r\n "name": "a",\r\n}', {"team": "t"}, '{\r\n "name": "a",\r\n "team": "t",\r\n}'),
        ("json", '{\n "name": "a",\n "team": "t"\n}', {"team": None}, '{\n "name": "a"\n}'),
        ("json", '{"id": 1, "name": "a"}', {"gid": 2}, '{"id": 2, "name": "a"}'),
        ("json", '{"name": "a", "team": ""}', {"team": "t"}, '{"name": "a", "team": "t"}'),
        (
            "json",
            '{"name": "a", "max_parallel": "few"}',
            {"max_parallel": 2},
            '{"name": "a", "max_parallel": 2}',
        ),
        ("yaml", "name: a  # why\nteam: 'x'\n", {"team": "t"}, "name: a  # why\nteam: 't'\n"),
        ("yaml", "name: a", {"day_of_week": "0111110"}, "name: a\nday_of_week: '0111110'"),
        ("yaml", "name: a\nteam:  # none yet\n", {"team": "t"}, "name: a\nteam: t  # none yet\n"),
        ("yaml", "- team: t\n  name: a\n", {"team": None}, "- name: a\n"),
        (
            "yaml",
            "name: a\ndescription: >\n  b\n  c\n\n# d\n",
            {"description": "e"},
            "name: a\ndescription: e\n\n# d\n",
        ),
        (
            "yaml",
            "name: a\ntrigger_times:\n- 9:00\n",
            {"trigger_times": ["08:00", "10:30"]},
            "name: a\ntrigger_times:\n- 08:00\n- '10:30'\n",
        ),
        (
            "yaml",
            "name: a\ntrigger_times: # b\n- 9:00\n",
            {"trigger_times": "08:00"},
            "name: a\ntrigger_times: 08:00 # b\n",
        ),
        ("yaml", "{name: a, team}", {"team": "b, c"}, "{name: a, team: 'b, c'}"),
    ],
)
def test_an_edit_is_laid_out_as_a_person_would(suffix, before, fields, after, open_editor, saved):
    editor = open_editor(**{f"a_{suffix}": before})
    editor.set_fields("a", fields)
    assert saved(editor) == {f"a.{suffix}": after}


SHARED = """\
- &base
  name: a
  cmd: x
  team: ops
  env: &env {A: one}
- <<: *base
  name: b
- {name: c, cmd: y, env: *env}
"""


@pytest.mark.parametrize(
    "fields",
    [{"cmd": "z"}, {"name": "z"}, {"pool": "p"}, {"team": None}, {"env": {"A": "two"}}, {"env": None}],
)
def test_a_change_that_an_alias_would_spread_is_refused(fields, open_editor):
    editor = open_editor(a_yaml=SHARED)
    with pytest.raises(WorkspaceError, match=r"a.yaml:\d: .*YAML anchor"):
        editor.set_fields("a", fields)
    with pytest.raises(WorkspaceError, match="YAML anchor"):
        editor.delete("a")
    assert editor.changes() == {}


def test_what_only_uses_an_anchor_can_be_changed(open_editor, saved):
    editor = open_editor(a_yaml=SHARED)
    editor.set_all({"b": {"cmd": "z", "team": None}, "c": {"env": {"A": "two"}}})
    expected = SHARED.replace("env: *env", "env: {A: two}")
    assert saved(editor)["a.yaml"] == expected.replace("name: b\n", "name: b\n  cmd: z\n  team: null\n")


def test_a_member_goes_beside_the_others_and_anything_else_in_a_file_of_its_own(open_editor, saved):
    flat = '{"name": "flat", "gid": 7}\n{"name": "a", "cmd": "x", "task_group": 7}\n'
    editor = open_editor(
        flat_json=flat, solo_json='{"name": "other", "cmd": "x"}', empty_yaml="name: empty\n"
    )
    editor.create("task", {"name": "b", "cmd": "y", "task_group": "flat"})
    editor.create("task", {"name": "c", "cmd": "y", "task_group": "empty"})
    editor.create("task", {"name": "solo", "cmd": "y", "team": None})
    files = saved(editor)
    assert json.loads(files["flat.json"].removeprefix(flat))["name"] == "b"
    assert files["empty.yaml"] == "name: empty\ntasks:\n  - name: c\n    cmd: y\n"
    assert json.loads(files["solo-2.json"]) == {"name": "solo", "cmd": "y"}


@pytest.mark.parametrize("file", ["elsewhere.json", "jobs/../a.json", "jobs/.hidden/a.json", "jobs/a.txt"])
def test_a_file_that_would_not_be_loaded_is_refused(file, open_editor):
    with pytest.raises(WorkspaceError, match="never be loaded"):
        open_editor().create("group", {"name": "g"}, file)


def test_a_group_goes_with_its_members_only_by_cascade(open_editor, saved):
    later = group("later", {"dependency": "(S:7) and (S:other)"}, x={})
    editor = open_editor(
        g_json=json.dumps(group("g", {"gid": 7}, a={})),
        b_yaml="name: b\ncmd: x\ntask_group: g\n",
        rest_json=json.dumps([group("other", x={}), later]),
    )
    with pytest.raises(WorkspaceError, match="--cascade"):
        editor.delete("g")
    assert editor.delete("g", cascade=True) == (["g", "g/b", "g/a"], ["later"])
    assert saved(editor) == {
        "rest.json": json.dumps([group("other", x={}), later | {"dependency": "(S:other)"}])
    }


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ({"dependency": "S:x"}, {}),
        ({"dependency": "S:a and not F:x"}, {"dependency": "(S:a)"}),
        ({"dependency": "F:a or F:x"}, {"dependency": "(F:a)"}),
        ({"dependency": "S:a or S:x"}, {"dependency": "(S:a)"}),
        ({"depends_on": ["a", "x"], "run_if": "one_failed"}, {"depends_on": ["a"], "run_if": "one_failed"}),
        ({"depends_on": "x", "run_if": "all_done"}, {}),
    ],
)
def test_cascade_takes_a_task_out_of_what_depended_on_it(before, after, open_editor, saved):
    editor = open_editor(g_json=json.dumps(group("g", a={}, x={}, b=before)))
    editor.delete("x", cascade=True)
    assert json.loads(saved(editor)["g.json"]) == group("g", a={}, b=after)


@pytest.mark.parametrize(
    "handler",
    [
        {"dependency": "F:x"},
        {"dependency": "S:a and not S:x"},
        {"dependency": "V:x.rows > 0"},
        {"depends_on": "x", "run_if": "one_failed"},
    ],
)
def test_cascade_never_sets_a_handler_loose(handler, open_editor):
    editor = open_editor(g_json=json.dumps(group("g", a={}, x={}, rollback=handler)))
    with pytest.raises(WorkspaceError, match=r'"rollback" .* would run when it should not'):
        editor.delete("x", cascade=True)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("a >> x >> b", "a >> b"),
        (["b << [a, x]"], ["b << a"]),
        ("a >> x << b", "a\nb"),
        ("x >> [a, b]", "[a, b]"),
    ],
)
def test_cascade_closes_up_a_flow(before, after, open_editor, saved):
    editor = open_editor(g_json=json.dumps(group("g", {"flow": before}, a={}, x={}, b={})))
    editor.delete("x", cascade=True)
    assert json.loads(saved(editor)["g.json"])["flow"] == after
