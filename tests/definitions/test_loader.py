import json
import random
import subprocess
import sys

import pytest

from easytask_tui.config.settings import Settings
from easytask_tui.config.validation.problems import InvalidDefinitions
from easytask_tui.definitions.catalogue import Source
from easytask_tui.definitions.fields.models import GroupFields, TaskFields
from easytask_tui.definitions.loader import job_of, load_documents
from tests.definitions.documents import group

SETTINGS = Settings(timezone="UTC")
GROUPS = [
    {"name": "etl", "gid": 1, "cron": "0 2 * * *", "defaults": {"env": {"A": "b"}}},
    {"name": "report", "dependency": "(S:1)", "tasks": [{"name": "mail", "cmd": "true"}]},
]
TASKS = [
    {"name": "load", "task_group": "etl", "cmd": "echo ${E:HH}", "dependency": "(S:fetch) or not (F:fetch)"},
    {"name": "fetch", "task_group": "etl", "cmd": "true", "max_run_time": "2m"},
    {"name": "solo", "cmd": "true", "run_frequency": "09:00-17:00-30"},
]


def test_every_problem_is_reported_in_order_of_file_and_line(load):
    first = '{"name": "g", "dependency": "S:gone",\n"cron": "x"}\n{"name": "t", "cmd": 1, "task_group": "g"}'
    loaded = load(first, "\n{", '{"name": "u", "tid": 1}')
    places = [(problem.file[5], problem.line) for problem in loaded.problems]
    assert places == [("a", 1), ("a", 2), ("a", 3), ("b", 2), ("c", 1)]
    assert (loaded.catalogue, loaded.groups, loaded.tasks) == (None, 1, 2)


REQUIRED = {"params": {"region": {}}}
READS_A = {"env": {"X": "${V:a.n}"}}
ALERT_WITH_Z = {"integrations": {"init": {"vault_path_key": "n"}, "action": {"send": {"body": "${V:z.n}"}}}}


@pytest.mark.parametrize(
    ("definitions", "faults"),
    [
        ([group("g", REQUIRED | {"cron": "x"}, a={})], ["five fields", "has no default"]),
        ([group("g", REQUIRED, a={"env": {"region": "x"}, "cwd": 1})], ["also a parameter", "not text"]),
        (
            [group("g", a={"cwd": 1}), group("h", REQUIRED | {"dependency": "S:g"}, a={})],
            ["not text", "has no default"],
        ),
        ([group("g", a={}, b=READS_A, c={"dependency": "S:z"})], ["not upstream", "does not exist"]),
        ([group("g", b=READS_A | {"dependency": "S:z"})], ["not a task of its group", "does not exist"]),
        ([group("g", {"alert": ALERT_WITH_Z}, a={"dependency": "S:a"})], ["not a task of its run", "cycle"]),
        (
            [group("g", {"cron": "@daily", "every": 9, "ordinal_day": "x", "day_of_week": "1111100"}, a={})],
            ["one trigger", "Give a position", "Each chooses the days"],
        ),
        # Here the one error may be the cause of any other, so no other is reported.
        ([group("h", REQUIRED | {"dependency": "S:gone"}, a={})], ["does not exist"]),
        ([group("h", REQUIRED | {"after": "S:"}, a={})], ["unexpected"]),
        ([group("g", {"params": 1}, a={}), group("h", REQUIRED | {"after": "S:g"}, a={})], ["not an object"]),
        ([group("g", a={}, b={"dependency": "S:aa"}, c=READS_A | {"dependency": "S:b"})], ["does not exist"]),
        ([group("g", {"flow": "aa >> b"}, a={}, b=READS_A)], ["does not exist"]),
        ([group("g", a={"dependency": "S:b"}, b=READS_A | {"dependency": "S:a"})], ["cycle"]),
        ([group("g", b=READS_A), {"name": "a", "cmd": "x", "task_group": "gg"}], ["does not exist"]),
    ],
)
def test_one_error_hides_no_other_and_causes_no_false_one(load, definitions, faults):
    errors = [each.message for each in load(definitions).errors]
    assert len(errors) == len(faults) and all(any(fault in each for each in errors) for fault in faults), (
        errors
    )


def test_a_plain_workspace_imports_no_library_that_it_does_not_use(load, tmp_path, in_utc):
    load(group("g", {"trigger_times": "09:00"}, a={}, b={}, c={"dependency": "(S:a) and (F:b)"}))
    code = (
        "import sys; from easytask_tui.definitions.loader import Workspace, read_workspace;"
        "assert read_workspace(Workspace.find())[0].catalogue; print(*sys.modules)"
    )
    imported = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True).split()
    assert not {"holidays", "icalendar", "lark", "croniter", "yaml", "tzlocal"}.intersection(imported)


def test_stored_documents_load_as_the_same_jobs(load):
    catalogue = load(GROUPS, TASKS).catalogue
    stored = [(job.source, json.loads(json.dumps(job.document))) for job in catalogue.jobs.values()]
    restored = load_documents(stored, SETTINGS, {task.full_name: task.source for task in catalogue.tasks()})

    def facts(job):
        return job.name, job.version, job.source, job.schedule, job.dependency, list(job.tasks.items())

    assert list(map(facts, restored.catalogue.jobs.values())) == list(map(facts, catalogue.jobs.values()))


def test_one_job_loads_without_the_groups_that_it_depends_on(load):
    report = load(GROUPS, TASKS).catalogue.jobs["report"]
    assert load_documents([(report.source, report.document)], SETTINGS).catalogue is None
    alone = job_of(report.source, report.document, SETTINGS)
    assert (alone.version, alone.dependency) == (report.version, report.dependency)


def test_one_job_that_is_not_valid_raises():
    with pytest.raises(InvalidDefinitions, match=r'a\.json:3: task "t" has no "cmd"'):
        job_of(Source("a.json", 3), {"name": "t", "cwd": "/"}, SETTINGS)


def assert_loaded_or_explained(loaded):
    assert (loaded.catalogue is None) == any(problem.severity == "error" for problem in loaded.problems)
    for problem in loaded.problems:
        fault, remedy = problem.message.split("\n  ")
        assert (fault + remedy).isprintable()


def test_damaged_text_gives_problems_and_never_raises(load):
    rng, text = random.Random(1), json.dumps(GROUPS + TASKS)
    for _ in range(1000):
        at = rng.randrange(len(text))
        scrap = rng.choice(["", *'{}[]",:\\#/*()-0ß\n\x1b', "null", "not ", "\\ud800"])
        assert_loaded_or_explained(load(text[:at] + scrap + text[at + rng.randrange(3) :]))


def test_any_value_in_any_field_gives_problems_and_never_raises(load):
    keys = [
        *TaskFields.model_fields,
        *GroupFields.model_fields,
        "id",
        "non_mandatory_fields",
        "groups",
        "\ud800",
    ]
    values = [True, -1, 10**90, 1.5, float("inf"), " ", "x" * 500, "\ud800", "\0", "(,)", [[]], [1], [{}]]
    for key in dict.fromkeys(keys):
        for value in [*values, {"\ud800": 1}, {"a": {}}]:
            nested = {"name": "n", "defaults": {key: value}, "tasks": [{"name": "m", "cmd": "x", key: value}]}
            assert_loaded_or_explained(load([GROUPS[0] | {key: value}, TASKS[2] | {key: value}, nested]))
