"""A restart builds the jobs from the store, and checks only the files that have changed."""

import json

import pytest

from easytask_tui.definitions import incremental_load
from easytask_tui.definitions.incremental_load import read_again
from easytask_tui.definitions.loader import read_workspace
from easytask_tui.service import saved_outlines
from easytask_tui.service.presence import Mode
from easytask_tui.service.saved_outlines import with_what_is_stored
from easytask_tui.service.starting.startup import open_scheduler

JOBS = {
    "etl": {
        "cron": "0 3 * * 1-5",
        "calendar": ["NYSE", "closed"],
        "params": {"region": {"default": "emea"}},
        "defaults": {"env": {"A": "1"}, "alert": "hook", "retry_on": [3]},
        "tasks": [
            {"name": "fetch", "wait_for": {"file": "in/*.csv"}},
            {"name": "load", "cmd": "true", "dependency": "(S:fetch) and (V:fetch.rows > 1.5)"},
        ],
    },
    "report": {"dependency": "S:etl", "must_finish_by": "06:00", "tasks": [{"name": "send", "cmd": "true"}]},
    "clean": {
        "tasks": [
            {"name": "up", "cmd": "true", "tid": "7"},
            {"name": "use", "cmd": "true", "dependency": "S:7"},
            {"name": "down", "cmd": "true", "teardown_of": "up"},
        ]
    },
    "drop": {"cmd": "true", "on_file": {"file": "*.csv"}},
    "monthly": {"cmd": "true", "trigger_times": "07:00", "timezone": "Asia/Tokyo", "run_calendar": "closed"},
}
SECRET = "json://127.0.0.1:9/hunter2"


@pytest.fixture
async def workspace(make_workspace):
    place = make_workspace(settings=f'[defaults]\nretry_attempts = 2\n[notifiers]\nhook = "{SECRET}"')
    for folder in ("jobs", "calendars"):
        (place.root / folder).mkdir(exist_ok=True)
    for name, fields in JOBS.items():
        (place.root / f"jobs/{name}.json").write_text(json.dumps({"name": name, **fields}))
    (place.root / "calendars/closed.csv").write_text("date,reason\n2027-01-01,closed\n")
    scheduler = open_scheduler(place.workspace, Mode.ONE_SHOT)
    scheduler.commit()
    await scheduler.rows_stored()
    scheduler.close()
    return place.workspace


def facts(catalogue):
    jobs = [
        {name: getattr(job, name) for name in job.__dataclass_fields__} for job in catalogue.jobs.values()
    ]
    return jobs, catalogue.calendars, catalogue.outlines


def test_it_gives_what_a_whole_load_does_and_checks_no_file(workspace, monkeypatch):
    whole, settings = read_workspace(workspace)
    kept = with_what_is_stored(workspace, settings)
    monkeypatch.delattr(incremental_load, "read_workspace")
    again = read_again(workspace, settings, kept, set)[0].catalogue
    assert facts(again) == facts(whole.catalogue)
    assert all(job is kept.jobs[name] for name, job in again.jobs.items())
    assert b"hunter2" not in (workspace.state_dir / "definitions.cache").read_bytes()


@pytest.mark.parametrize(
    "setting", ['timezone = "Asia/Tokyo"', 'day_starts = "06:00"', 'heartbeat = "$BEAT"']
)
def test_it_is_not_used_under_other_settings(workspace, setting):
    workspace.settings_file.write_text(f"{setting}\n{workspace.settings_file.read_text()}")
    assert with_what_is_stored(workspace, read_workspace(workspace)[1]) is None


def test_it_is_not_used_by_another_version(workspace, monkeypatch):
    monkeypatch.setattr(saved_outlines, "our_version", lambda: "99")
    assert with_what_is_stored(workspace, read_workspace(workspace)[1]) is None


@pytest.mark.parametrize("edit", [lambda text: text.replace("true", "false"), lambda text: f"\n{text}"])
def test_it_is_not_used_if_the_store_never_got_those_jobs(workspace, edit):
    path = workspace.root / "jobs/drop.json"
    path.write_text(edit(path.read_text()))
    loaded, settings = read_workspace(workspace)
    saved_outlines.save(workspace, loaded.catalogue, settings)
    assert with_what_is_stored(workspace, settings) is None


def test_one_that_is_cut_short_is_not_used(workspace):
    path, settings = workspace.state_dir / "definitions.cache", read_workspace(workspace)[1]
    whole = path.read_bytes()
    for length in range(0, len(whole), 50):
        path.write_bytes(whole[:length])
        assert with_what_is_stored(workspace, settings) is None


def test_a_file_that_was_empty_then_is_an_error_if_it_has_been_loaded_from_since(workspace):
    (workspace.root / "jobs/later.json").touch()
    kept, settings = read_workspace(workspace)
    [error] = read_again(workspace, settings, kept.catalogue, lambda: {"jobs/later.json"})[0].errors
    assert error.file == "jobs/later.json"
