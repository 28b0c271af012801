"""Seeded damage to good input. Every reader must answer with a result or with problems, and never raise."""

import json
from contextlib import suppress
from random import Random

import pytest

from easytask_tui.config.workspace import Workspace, WorkspaceError
from easytask_tui.definitions.editing.edits import Editor
from easytask_tui.definitions.fields.models import GroupFields, TaskFields
from easytask_tui.definitions.loader import read_workspace
from tests.definitions.documents import group

pytestmark = pytest.mark.usefixtures("in_utc")

ROUNDS = 400
SCRAPS = [
    *"\"'\\{}[](),:;#%&*!|>-=/@$?.~ \t\r\n0\0\x1b\x85\ufeffé٣²😀",
    *(
        "\r\n",
        "/*",
        "//",
        "<<: ",
        "*a",
        "&a ",
        "---\n",
        "- ",
        "? ",
        "!!str ",
        "${",
        "\\u",
        "\\ud800",
        ">>",
        "<<",
    ),
    *(
        "null",
        "true",
        "NaN",
        "1e999",
        "-1",
        "00",
        "24:00",
        "60",
        "0000",
        "9999",
        "9" * 30,
        " not ",
        "name",
        "tasks",
    ),
]
FILES = {
    "jobs/a.json": """// c
{"groups": [{"name": "g", "id": 1, "cron": "@daily", "defaults": {"env": {"A": "b"}},
  "tasks": [{"name": "a", "cmd": "x", "non_mandatory_fields": {"retry_attempts": 2}},]}],
 "tasks": [{"name": "b", "task_group": 1, "dependency": "(S:a)", "wait_for": {"file": "f"}}]} /* d */ []""",
    "jobs/a.yaml": """x-a: &a {cmd: x, env: {A: 'b'}}
groups:
- name: g  # c
  trigger_times: [09:00, "10:30"]
  tasks:
    - <<: *a
      name: a
      description: |
        text
---
{name: b, task_group: g, <<: [*a], depends_on: [a]}
""",
    "calendars/c.csv": 'date,end,reason\n2027-01-01,,"New, year"\n2027-03-04 10:00,2027-03-04 12:00,x\n25 Dec 2027\n',
    "easytask.toml": 'timezone = "UTC"\ngrace = "5m"\nday_starts = 12:00:00\npass_env = ["A"]\n[pools]\np = 2\n',
}
FIELDS = {
    "flow": "a >> [b, c] << d",
    "success_when": '(S:a) and not (F:b or V:c.rows >= 1.5) or V:d.k == "x"',
    "cron": "*/15 1-5,7 29 feb,mar mon-fri",
    "trigger_times": "(09:00, 14:30:15)",
    "run_frequency": "22:00-02:00-30",
    "every": "1h30m",
    "day_of_week": "0111110",
    "ordinal_day": "last business day of every month",
    "timezone": "Europe/London",
    "calendar": "US_HOLIDAYS",
    "day_starts": "12:00",
}
ODD_VALUES = [
    True,
    0,
    -1,
    1.5,
    1e308,
    10**40,
    "x",
    "\ud800",
    [[]],
    [None],
    [1, "a"],
    [{}],
    {"a": None},
    {"file": [1]},
]


def damaged(text):
    """Each result once, since many seeds do the same damage to a short text."""
    results = {}
    for seed in range(ROUNDS):
        rng, result = Random(seed), text
        for _ in range(rng.choice([1, 1, 2, 5])):
            at, other = rng.randrange(len(result) + 1), rng.randrange(len(result) + 1)
            put = rng.choice(
                ["", rng.choice(SCRAPS), rng.choice(SCRAPS), result[other : other + rng.randrange(30)]]
            )
            result = result[:at] + put + result[at + rng.choice([0, 0, 1, 2, 8]) :]
        results[result] = None
    return list(results)


@pytest.fixture
def loads(tmp_path):
    def loads(file, text):
        (tmp_path / file).parent.mkdir(exist_ok=True)
        (tmp_path / file).write_bytes(text.encode())
        print(ascii(text))
        loaded, _ = read_workspace(Workspace(tmp_path))
        assert (loaded.catalogue is None) == any(problem.severity == "error" for problem in loaded.problems)
        assert all(str(problem).replace("\n", "").isprintable() for problem in loaded.problems)
        return loaded.catalogue is not None

    return loads


@pytest.mark.parametrize("file", FILES)
def test_damaged_files(file, loads):
    assert loads(file, FILES[file])
    assert {loads(file, text) for text in damaged(FILES[file])} == {True, False}


@pytest.mark.parametrize("key", FIELDS)
def test_damaged_fields(key, loads):
    def text_with(value):
        trigger = (
            {} if key in ("cron", "trigger_times", "run_frequency", "every") else {"trigger_times": "09:00"}
        )
        return json.dumps(group("g", trigger | {key: value}, a={}, b={}, c={}, d={}))

    assert loads("jobs/a.json", text_with(FIELDS[key]))
    assert {loads("jobs/a.json", text_with(value)) for value in damaged(FIELDS[key])} == {True, False}


def test_values_of_every_kind_in_every_field(loads):
    groups = [group("g", a={}) | {key: value} for key in GroupFields.model_fields for value in ODD_VALUES]
    tasks = [group("g", a={key: value}) for key in TaskFields.model_fields for value in ODD_VALUES]
    assert {loads("jobs/a.json", json.dumps(each)) for each in groups + tasks} == {True, False}


@pytest.mark.parametrize("file", ["jobs/a.json", "jobs/a.yaml"])
def test_editing_damaged_files(file, tmp_path):
    (tmp_path / "jobs").mkdir()
    edited = 0
    for text in damaged(FILES[file]):
        (tmp_path / file).write_bytes(text.encode())
        print(ascii(text))
        with suppress(WorkspaceError):
            editor = Editor(Workspace(tmp_path))
            editor.set_fields("b", {"team": "t", "env": {"B": "c"}, "dependency": None})
            editor.create("task", {"name": "new", "cmd": "x", "task_group": "g"})
            editor.delete("a", cascade=True)
            editor.save()
            edited += 1
    assert edited
