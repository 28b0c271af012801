"""Whatever the layout, an edit says what was asked and touches nothing else."""

import json
import re
from random import Random

import pytest
import yaml

from easytask_tui.config.workspace import Workspace
from easytask_tui.definitions.checking.draft_reader import WRAPPER
from easytask_tui.definitions.loader import read_workspace
from tests.definitions.editing.layouts import AWKWARD, Layout, some_fields, some_task

pytestmark = pytest.mark.usefixtures("in_utc")

ROUNDS = 150


@pytest.fixture(params=["json", "yaml"])
def rounds(request, tmp_path, open_editor):
    def each_round():
        for seed in range(ROUNDS):
            for path in tmp_path.glob("jobs/*"):
                path.unlink()
            layout = Layout(rng := Random(seed), request.param)
            print(f"seed {seed}")
            yield rng, layout, open_editor(**{f"a_{request.param}": layout.text})

    return each_round()


def text_after(editor, layout):
    return next((after for name, (_, after) in editor.changes().items() if "/a." in name), layout.text)


def tasks_in(tmp_path):
    loaded, _ = read_workspace(Workspace(tmp_path))
    assert loaded.catalogue, loaded.problems
    documents = [job.document for job in loaded.catalogue.jobs.values()]
    members = {f"g/{each['name']}": each for group in documents for each in group.get("tasks", ())}
    return members | {each["name"]: each for each in documents if "cmd" in each}


def notes(text):
    return re.findall(r"note\d+", text)


def is_within(shorter, longer):
    characters = iter(longer)
    return all(character in characters for character in shorter)


def has_one_line_end(text, layout):
    return set(re.findall(r"\r?\n|\r", text)) <= {layout.line_end}


def test_a_new_value_replaces_just_the_old_one(rounds, tmp_path):
    for rng, layout, editor in rounds:
        name, command = rng.choice(sorted(layout.tasks)), rng.choice(AWKWARD)
        span = editor.index.find(name).fields.spans["cmd"]
        editor.set_fields(name, {"cmd": command})
        after = text_after(editor, layout)
        assert after.startswith(layout.text[: span.value]) and after.endswith(layout.text[span.end :])
        editor.save()
        assert tasks_in(tmp_path) == layout.tasks | {name: layout.tasks[name] | {"cmd": command}}


def test_adding_takes_nothing_away(rounds, tmp_path):
    for rng, layout, editor in rounds:
        name, new = rng.choice(sorted(layout.tasks)), some_task(rng, "new")
        fields = some_fields(rng) | layout.tasks[name]
        editor.set_fields(name, fields)
        editor.create("task", new | {"task_group": "g"})
        after = text_after(editor, layout)
        assert is_within(layout.text, after) and has_one_line_end(after, layout)
        editor.save()
        assert tasks_in(tmp_path) == layout.tasks | {name: fields, "g/new": new}


def test_removing_adds_nothing_and_keeps_every_comment_outside_what_goes(rounds, tmp_path):
    for rng, layout, editor in rounds:
        name, doomed = rng.sample(sorted(layout.tasks), 2)
        keys = [key for key in layout.tasks[name] if key not in ("name", "cmd") and rng.random() < 0.7]
        draft, gone = editor.index.find(name), editor.index.find(doomed).fields
        spans = [(draft.fields if key in draft.fields else draft.fields[WRAPPER]).spans[key] for key in keys]
        inside = [layout.text[gone.start : gone.end], *(layout.text[span.key : span.end] for span in spans)]
        editor.set_fields(name, dict.fromkeys(keys))
        editor.delete(doomed)
        after = text_after(editor, layout)
        assert is_within(after, layout.text) and has_one_line_end(after, layout)
        assert notes(after) == [note for note in notes(layout.text) if note not in notes(" ".join(inside))]
        editor.save()
        expected = layout.tasks | {
            name: {key: each for key, each in layout.tasks[name].items() if key not in keys}
        }
        assert tasks_in(tmp_path) == {key: each for key, each in expected.items() if key != doomed}


def test_any_mix_of_changes_says_what_was_asked(rounds, tmp_path):
    for rng, layout, editor in rounds:
        wanted = {
            name: {"name": each["name"], "cmd": "x", **some_fields(rng)}
            for name, each in layout.tasks.items()
        }
        editor.set_all({name: dict.fromkeys(layout.tasks[name]) | wanted[name] for name in wanted})
        editor.save()
        assert tasks_in(tmp_path) == wanted
        editor.delete("g", cascade=True)
        editor.save()
        assert tasks_in(tmp_path) == {name: each for name, each in wanted.items() if "/" not in name}


@pytest.mark.parametrize(
    ("suffix", "write", "read"), [("json", json.dumps, json.loads), ("yaml", yaml.safe_dump, yaml.safe_load)]
)
def test_other_programs_read_the_result_alike(suffix, write, read, open_editor, saved):
    for seed in range(ROUNDS):
        rng = Random(seed)
        tasks = [{"name": name, "cmd": "x", **some_fields(rng)} for name in "abc"]
        tasks = [each | {"description": "d", "env": {"A": "a"}} for each in tasks]
        editor = open_editor(**{f"a_{suffix}": write(tasks, indent=rng.choice([None, 2, 4]))})
        changed, new = some_task(rng, "a"), some_task(rng, "d")
        editor.set_fields("a", dict.fromkeys(tasks[0]) | changed)
        editor.delete("c")
        editor.create("task", new, file=f"jobs/a.{suffix}")
        assert read(saved(editor)[f"a.{suffix}"]) == [changed, tasks[1], new]
