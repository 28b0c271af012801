import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

from easytask_tui.cli.main import app
from easytask_tui.config.workspace import WorkspaceError
from tests.definitions.documents import group

SAMPLES = Path(__file__).parents[2] / "sample_configs"


@pytest.fixture
def place(make_workspace):
    return make_workspace(group("etl", {"gid": 1}, fetch={"tid": 1}, load={"dependency": "(S:fetch)"}))


def run(place, *arguments, **options):
    """In this process, since there are many. A refusal is raised."""
    return CliRunner().invoke(
        app, ["-C", *map(str, (place.root, *arguments))], catch_exceptions=False, **options
    )


def done(place, *arguments, **options):
    return {
        each["name"]: each["change"]
        for each in json.loads(run(place, *arguments, "-o", "json", **options).stdout)
    }


def exported(place):
    return {each["name"]: each for each in json.loads(run(place, "tasks", "export", "--files").stdout)}


def test_what_is_created_runs_after_a_refresh_and_not_before(place):
    place.serve()
    said = place.cli("tasks", "create", "--name", "new", "--cmd", "touch ran", "--host", "localhost").stderr
    assert "jobs/new.json" in said and "easytask reload" in said
    place.cli("run", "new", exits=1)
    place.cli("events", "refresh-graph")
    place.cli("run", "new")
    assert (place.root / "ran").exists()


def test_a_flag_sets_its_field(place):
    schedule = ["-z", "UTC", "--trigger-times", "09:00,14:30", "--day-of-week", "0111110"]
    run(
        place,
        "groups",
        "create",
        "-n",
        "no",
        *schedule,
        "--inactive",
        "--profile",
        "p",
        "--dependency",
        "S:etl",
    )
    options = ["--max-run-time", "30", "--env", "A=b=c", "--env", "N=1", "--ignore-failure"]
    assert done(place, "tasks", "create", "-n", "007", "-c", "true", "-g", "no", *options) == {
        "no/007": "created"
    }
    task = {
        "name": "007",
        "cmd": "true",
        "max_run_time": 30,
        "env": {"A": "b=c", "N": "1"},
        "ignore_failure": True,
    }
    assert exported(place)["no"] == {
        "name": "no",
        "timezone": "UTC",
        "trigger_times": "09:00,14:30",
        "day_of_week": "0111110",
        "active": False,
        "defaults": {"profile": "p"},
        "dependency": "S:etl",
        "tasks": [task],
    }


def test_update_changes_only_what_is_given(place):
    run(place, "tasks", "update", "1", "--env", "A=a", "--env", "B=b", "--team", "ops", "--retry-delay", "5m")
    run(place, "tasks", "update", "-n", "fetch", "--env", "C=c", "--unset", "env.A", "--team", "")
    run(place, "tasks", "update", "load", "--name", "store", "--unset", "dependency")
    run(place, "groups", "update", "1", "--cron", "@daily")
    fetch = {"tid": 1, "env": {"B": "b", "C": "c"}, "retry_delay": "5m"}
    assert exported(place) == {
        "etl": group("etl", {"gid": 1, "cron": "@daily"}, fetch=fetch, store={"renamed_from": "load"})
    }
    assert done(place, "groups", "update", "etl", "--cron", "@daily") == {}


def test_fields_may_come_from_a_file(place, tmp_path):
    (file := tmp_path / "task.yaml").write_text("name: audit\ncmd: x\ntask_group: 1\nteam: ops\npool:\n")
    assert done(place, "tasks", "create", "-f", file) == {"etl/audit": "created"}
    with pytest.raises(WorkspaceError, match=r'task.yaml:1: task "audit" exists already'):
        run(place, "tasks", "create", "-f", file)
    assert done(place, "tasks", "update", "audit", "-f", "-", input='{"team": null, "retry_attempts": 1}')
    assert exported(place)["etl"]["tasks"][-1] == {"name": "audit", "cmd": "x", "retry_attempts": 1}


def test_delete_needs_cascade_for_what_others_need(place):
    assert "--cascade" in place.cli("tasks", "delete", "fetch", exits=1).stderr
    assert done(place, "tasks", "delete", "fetch", "--cascade") == {
        "etl/fetch": "deleted",
        "etl/load": "updated",
    }
    assert done(place, "groups", "delete", "etl", "--cascade") == {"etl": "deleted", "etl/load": "deleted"}
    assert exported(place) == {}


def test_a_dry_run_shows_the_difference_and_writes_nothing(place):
    before = exported(place)
    assert (
        '+        "cmd": "sleep 1",'
        in run(place, "tasks", "update", "load", "-c", "sleep 1", "--dry-run").stdout
    )
    assert exported(place) == before


@pytest.mark.parametrize(
    ("arguments", "given", "words"),
    [
        ("tasks create -n etl -c x", None, "used twice"),
        ("tasks create -n a", None, 'needs a "cmd"'),
        ("tasks create -n ../a -c x", None, "cannot hold"),
        ("tasks create -n a -c x -g elt", None, "does not exist"),
        ("tasks update fetch --dependency S:load", None, "cycle"),
        ("tasks update fetch --trigger-times 09:00", None, "no schedule of its own"),
        ("tasks update fetch --name load", None, "used twice"),
        ("tasks delete etl", None, "is a group"),
        ("tasks create -f -", '{"name": "a"}', 'needs a "cmd"'),
        ("groups create -f -", '{"name": "a", "cmd": "x"}', "a field of tasks"),
        ("tasks update -f -", '{"name": "fetc", "cmd": "x"}', 'Did you mean "etl/fetch"'),
        ("tasks import -", '{"name": "a", "cmd": "x"}\n{"name": "b", "cmd": 1}', r"\(standard input\):2:"),
        ("tasks import -", '{"name": "a", "cmd": "x", "cmd": "y"}', "twice"),
        ("tasks import -", '{"name": "etl", "cmd": "x"}', "has the name of group"),
        ("tasks import -", "", "no definitions"),
    ],
)
def test_a_refusal_leaves_the_files_alone(arguments, given, words, place):
    before = {path: path.read_text() for path in place.root.glob("jobs/*")}
    with pytest.raises(WorkspaceError, match=words):
        run(place, *arguments.split(), input=given)
    assert {path: path.read_text() for path in place.root.glob("jobs/*")} == before


@pytest.mark.parametrize(
    "arguments",
    [
        "create -c x",
        "create -f a.json -c x",
        "update fetch",
        "update fetch --unset cdm",
        "update fetch --env A",
        "update fetch -c x -c y",
    ],
)
def test_wrong_usage(arguments, place):
    assert run(place, "tasks", *arguments.split()).exit_code == 2


@pytest.mark.parametrize("form", ["json", "yaml"])
@pytest.mark.parametrize("sample", sorted(path.parent.name for path in SAMPLES.glob("*/jobs")))
def test_export_then_import_gives_the_same_definitions(sample, form, make_workspace, tmp_path):
    place, file = make_workspace(), tmp_path / f"backup.{form}"
    shutil.copytree(
        SAMPLES / sample, place.root, dirs_exist_ok=True, ignore=shutil.ignore_patterns(".*", "work")
    )
    before = exported(place)
    file.write_text(run(place, "tasks", "export", "-o", form).stdout)
    assert done(place, "tasks", "import", file) == {}
    shutil.rmtree(place.root / "jobs")
    assert set(done(place, "tasks", "import", file).values()) == {"created"}
    assert exported(place) == before


def test_import_makes_what_exists_as_the_file_says_and_deletes_nothing(place):
    incoming = {
        "groups": [{"id": 1, "name": "etl"}],
        "tasks": [
            {"name": "load", "cmd": "y", "task_group": 1},
            {"name": "new", "cmd": "z", "task_group": "etl"},
        ],
    }
    assert done(place, "tasks", "import", "-", input=json.dumps(incoming)) == {
        "etl/new": "created",
        "etl/load": "updated",
    }
    assert exported(place) == {
        "etl": group("etl", {"gid": 1}, fetch={"tid": 1}, load={"cmd": "y"}, new={"cmd": "z"})
    }


def test_sending_an_event_imports_nothing_that_writing_needs(place):
    command = [sys.executable, "-X", "importtime", *place.command("events", "freeze", "etl")[1:]]
    imported = {
        line.split()[-1]
        for line in subprocess.run(command, capture_output=True, text=True).stderr.splitlines()
    }
    assert "easytask_tui.cli.definition_reads" in imported
    assert not imported & {"easytask_tui.cli.definition_edits", "pydantic", "yaml"}
