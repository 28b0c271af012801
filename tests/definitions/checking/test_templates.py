"""`templates`, `extends` and the settings' `[defaults]`."""

import json

import pytest

from easytask_tui.config.settings import Settings
from easytask_tui.config.workspace import Workspace
from easytask_tui.definitions.editing.edits import Editor
from easytask_tui.definitions.incremental_load import read_again
from easytask_tui.definitions.load_by_name import PartialRefresh
from easytask_tui.definitions.loader import read_workspace
from easytask_tui.definitions.stored import stored_job
from easytask_tui.store.columns import of_sources

TEMPLATES = """\
templates:
  - name: careful
    retry_attempts: 2
    env: {A: careful, B: careful, KEY: plain}
  - name: dbt
    extends: careful
    cmd: dbt build
    cron: "0 3 * * *"
    params: {region: eu, mode: full}
  - name: pipeline
    trigger_times: "02:00"
    defaults: {retry_delay: 5m, env: {A: pipeline}}
    tasks:
      - {name: fetch, cmd: ./fetch}
      - {name: load, extends: careful, cmd: ./load, depends_on: fetch}
"""


@pytest.fixture
def read(tmp_path):
    (tmp_path / "jobs").mkdir()

    def read(*definitions, templates=TEMPLATES, settings=""):
        (tmp_path / "easytask.toml").write_text(f'timezone = "UTC"\n{settings}')
        (tmp_path / "jobs/a.json").write_text("\n".join(map(json.dumps, definitions)))
        (tmp_path / "jobs/z.yaml").write_text(templates)
        return read_workspace(Workspace(tmp_path))[0]

    return read


def errors_of(loaded):
    return [(each.file, each.line, each.message.partition("\n")[0]) for each in loaded.errors]


def test_own_fields_win_and_variables_and_parameters_merge(read):
    own = {"every": "1h", "env": {"B": "own"}, "secrets": {"KEY": "env:K"}, "params": {"region": "us"}}
    (job,) = read({"name": "orders", "extends": "dbt", **own}).catalogue.jobs.values()
    task = job.tasks["orders"]
    assert (job.kind, task.cmd, task.retry_attempts) == ("task", "dbt build", 2)
    assert (task.env, task.secrets) == ({"A": "careful", "B": "own"}, {"KEY": "env:K"})
    assert (job.default_params, job.schedule.describe()) == ({"mode": "full", "region": "us"}, "every 1h")


def test_each_group_gets_its_own_members_from_a_template(read):
    us = {"name": "us", "extends": "pipeline", "defaults": {"env": {"C": "us"}}}
    jobs = read({"name": "eu", "extends": "pipeline"}, us).catalogue.jobs
    assert [(each.full_name, each.retry_delay) for each in jobs["eu"].tasks.values()] == [
        ("eu/fetch", 300),
        ("eu/load", 300),
    ]
    assert jobs["us"].tasks["fetch"].env == {"A": "pipeline", "C": "us"}
    assert jobs["us"].tasks["load"].env["A"] == "careful"


def test_the_settings_come_last_and_a_stored_job_needs_neither(read):
    settings = '[defaults]\nretry_attempts = 9\nretry_delay = 1\nteam = "all"\n'
    settings += 'not_before = 01:00:00\nenv = {A = "s", Z = "s"}'
    group = {"name": "eu", "extends": "pipeline", "team": "etl"}
    jobs = read(group, {"name": "plain", "cmd": "x"}, settings=settings).catalogue.jobs
    for built in (
        jobs,
        {name: stored_job(job.document, of_sources(job), Settings(), {}) for name, job in jobs.items()},
    ):
        tasks = [*built["eu"].tasks.values(), built["plain"].tasks["plain"]]
        assert [
            (each.retry_attempts, each.retry_delay, each.team, each.env["A"], each.env["Z"]) for each in tasks
        ] == [
            (9, 300, "etl", "pipeline", "s"),
            (2, 300, "etl", "careful", "s"),
            (9, 1, "all", "s", "s"),
        ]


@pytest.mark.parametrize(
    ("fields", "line", "words"),
    [
        ("retry_attempts: many", 3, 'template "t": "retry_attempts"'),
        ("retries: 1", 3, "unknown key"),
        ("tid: 7", 3, "cannot be in a template"),
        ("extends: t", 3, "leads back to it"),
        ("extends: other", 3, "no template"),
    ],
)
def test_a_fault_in_a_template_is_one_error_at_its_line(read, fields, line, words):
    users = [{"name": name, "extends": "t", "cmd": "x"} for name in "ab"]
    ((file, at, message),) = errors_of(read(*users, templates=f"templates:\n  t:\n    {fields}\n"))
    assert (file, at) == ("jobs/z.yaml", line)
    assert words in message


def test_a_later_check_names_the_line_that_gave_the_value(read):
    loaded = read({"name": "a", "extends": "t"}, templates="templates:\n  t:\n    cmd: x\n    pool: none\n")
    assert errors_of(loaded) == [("jobs/z.yaml", 4, 'task "a" has the unknown pool "none".')]
    loaded = read({"name": "a", "cmd": "x"}, settings='[defaults]\ncwd = "/"\nretry_attempts = "many"')
    assert [each[:2] for each in errors_of(loaded)] == [("easytask.toml", 4)]


def test_an_unknown_template_is_the_only_error(read):
    assert errors_of(read({"name": "a", "extends": "dbtt", "cwd": "/"})) == [
        ("jobs/a.json", 1, 'task "a" extends "dbtt", which is no template.')
    ]


def test_every_kind_of_refresh_takes_a_changed_template(read, tmp_path):
    workspace = Workspace(tmp_path)
    for name in "bcd":
        (tmp_path / f"jobs/{name}.json").write_text(json.dumps({"name": name, "cmd": "x"}))
    before = read({"name": "a", "extends": "dbt"}).catalogue
    (tmp_path / "jobs/z.yaml").write_text(TEMPLATES.replace("dbt build", "dbt run"))
    settings = read_workspace(workspace)[1]
    for loaded, _ in (
        read_again(workspace, settings, before, set),
        PartialRefresh(workspace, settings).apply(before, ["a"]),
    ):
        assert loaded.catalogue.jobs["a"].tasks["a"].cmd == "dbt run"


def test_an_edit_writes_only_the_field_that_it_is_given(read, tmp_path):
    read({"name": "a", "extends": "dbt"})
    editor = Editor(Workspace(tmp_path))
    editor.set_fields("a", {"retry_attempts": 5})
    editor.save()
    assert json.loads((tmp_path / "jobs/a.json").read_text()) == {
        "name": "a",
        "extends": "dbt",
        "retry_attempts": 5,
    }
