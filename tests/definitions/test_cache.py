import json
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest

import easytask_tui
from easytask_tui.config.workspace import Workspace
from easytask_tui.definitions import cache, reloading
from easytask_tui.definitions.cache import CatalogueCache
from easytask_tui.definitions.loader import read_workspace
from easytask_tui.definitions.reloading import read_again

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
    "drop": {"cmd": "true", "on_file": {"file": "*.csv"}},
    "monthly": {"cmd": "true", "trigger_times": "07:00", "timezone": "Asia/Tokyo", "run_calendar": "closed"},
}
SECRET = "json://127.0.0.1:9/hunter2"


@pytest.fixture
def workspace(tmp_path):
    for folder in ("jobs", "calendars", ".easytask"):
        (tmp_path / folder).mkdir()
    for name, fields in JOBS.items():
        (tmp_path / f"jobs/{name}.json").write_text(json.dumps({"name": name, **fields}))
    (tmp_path / "calendars/closed.csv").write_text("date,reason\n2027-01-01,closed\n")
    (tmp_path / "easytask.toml").write_text(f'[notifiers]\nhook = "{SECRET}"')
    return Workspace(tmp_path)


def save(workspace):
    loaded, settings = read_workspace(workspace)
    CatalogueCache(workspace).update(loaded.catalogue, settings)
    return loaded.catalogue, settings


def facts(catalogue):
    jobs = [
        {name: getattr(job, name) for name in job.__dataclass_fields__} for job in catalogue.jobs.values()
    ]
    return jobs, catalogue.calendars, catalogue.outlines


def test_what_is_read_back_is_what_was_loaded_and_needs_no_file_checked(workspace, monkeypatch):
    monkeypatch.setattr(cache, "_JOBS_AT_ONCE", 3)
    whole, settings = save(workspace)
    kept = CatalogueCache(workspace).read(settings)
    monkeypatch.delattr(reloading, "read_workspace")
    again = read_again(workspace, settings, kept, set)[0].catalogue
    assert facts(again) == facts(whole)
    assert all(job is kept.jobs[name] for name, job in again.jobs.items())
    assert b"hunter2" not in (workspace.state_dir / "definitions.cache").read_bytes()


def test_a_zone_that_has_no_name_is_kept(workspace, monkeypatch):
    import tzdata

    source = Path(tzdata.__file__).with_name("zoneinfo") / "Asia/Kolkata"
    (workspace.root / "zone").write_bytes(source.read_bytes())
    with monkeypatch.context() as machine:
        machine.setenv("TZ", str(workspace.root / "zone"))
        whole, settings = save(workspace)
    read_workspace(workspace)  # finds the machine's own zone again
    assert whole.jobs["etl"].days.zone is not ZoneInfo("Asia/Kolkata")
    assert facts(CatalogueCache(workspace).read(settings)) == facts(whole)


@pytest.mark.parametrize(
    "setting", ['timezone = "Asia/Tokyo"', 'day_starts = "06:00"', 'heartbeat = "$BEAT"']
)
def test_it_is_not_used_under_other_settings(workspace, setting):
    save(workspace)
    workspace.settings_file.write_text(f"{setting}\n{workspace.settings_file.read_text()}")
    assert CatalogueCache(workspace).read(read_workspace(workspace)[1]) is None


def test_it_is_not_used_by_another_version_of_a_library_or_of_the_source(workspace, monkeypatch):
    _, settings = save(workspace)
    with monkeypatch.context() as upgrade:
        upgrade.setattr(cache, "version", lambda name: "99")
        assert CatalogueCache(workspace).read(settings) is None
    changed, read = Path(easytask_tui.__file__).parent / "schedule/cron.py", Path.read_bytes
    monkeypatch.setattr(Path, "read_bytes", lambda path: read(path) + b"#" * (path == changed))
    assert CatalogueCache(workspace).read(settings) is None


def test_one_that_is_cut_short_anywhere_is_not_used(workspace):
    _, settings = save(workspace)
    path, reader = workspace.state_dir / "definitions.cache", CatalogueCache(workspace)
    whole = path.read_bytes()
    for length in range(len(whole)):
        path.write_bytes(whole[:length])
        assert reader.read(settings) is None


def test_it_is_saved_again_only_when_that_saves_time(workspace):
    for number in range(16):
        (workspace.root / f"jobs/more-{number}.json").write_text(
            json.dumps({"name": f"m{number}", "cmd": "a"})
        )
    _, settings = save(workspace)
    keeper, commands = CatalogueCache(workspace), []
    keeper.read(settings)
    for number in range(3):
        (workspace.root / f"jobs/more-{number}.json").write_text(
            json.dumps({"name": f"m{number}", "cmd": "b"})
        )
        keeper.update(read_workspace(workspace)[0].catalogue, settings)
        commands.append(CatalogueCache(workspace).read(settings).jobs["m0"].tasks["m0"].cmd)
    assert commands == ["a", "a", "b"]


def test_a_file_that_was_empty_then_is_an_error_if_it_has_been_loaded_from_since(workspace):
    (workspace.root / "jobs/later.json").touch()
    kept, settings = save(workspace)
    [error] = read_again(workspace, settings, kept, lambda: {"jobs/later.json"})[0].errors
    assert error.file == "jobs/later.json"
