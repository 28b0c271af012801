"""What was loaded once can always be read again, whatever has changed since."""

import json
import sqlite3
from contextlib import closing

import pytest

from easytask_tui.definitions.checking import field_rules
from easytask_tui.definitions.checking.jobs import version_of
from easytask_tui.service.presence import probe
from tests.support.play import after, group, single, task
from tests.support.serving import send
from tests.support.waiting import until
from tests.support.workspaces import counted

UTC = 'timezone = "UTC"\n'


def run_and_stop(place, name):
    scheduler = place.serve()
    place.cli("run", name)
    place.cli("stop")
    scheduler.wait()


def store_as(place, **fields):
    """As a version with other checks, or a machine with other time zones, would have stored the one job."""
    with closing(sqlite3.connect(place.workspace.database)) as store, store:
        document = json.loads(store.execute("SELECT document FROM definition").fetchone()[0]) | fields
        store.execute("UPDATE definition SET document = ?", [json.dumps(document)])
        for table in ("definition", "job", "run"):
            store.execute(f"UPDATE {table} SET version = ?", [version_of(document)])


def break_the_files(place):
    (place.root / "jobs/broken.json").write_text("{")


@pytest.mark.parametrize("then", ["kept", "deleted"])
def test_a_version_that_the_new_settings_would_refuse_is_still_read(make_workspace, then):
    weekly = single("weekly", cron="0 9 * * mon")
    place = make_workspace(weekly | {"day_of_week": "1000000"}, single("other"), settings=UTC)
    place.serve()
    place.cli("run", "weekly")
    place.define(weekly, single("other"))
    place.workspace.settings_file.write_text(UTC + 'day_starts = "12:00"')
    place.cli("reload")
    place.cli("stop")
    if then == "deleted":
        place.define(single("other"))

    place.serve()
    place.cli("run", "other")
    assert [run.state.name for run in place.runs("weekly")] == ["SUCCESS"]
    if then == "kept":
        place.cli("why", "weekly")
        place.cli("events", "rerun", "weekly", "--dry-run")


def test_a_version_whose_calendars_and_pool_have_gone_can_be_rerun(make_workspace):
    days = {"cron": "0 3 * * *", "run_calendar": "paydays", "calendar": "closed"}
    member = task(cmd=counted("a"), pool="db")
    place = make_workspace(group("g", days, a=member), settings=UTC + "[pools]\ndb = 1")
    (place.root / "calendars").mkdir()
    for name in ("paydays", "closed"):
        (place.root / f"calendars/{name}.csv").write_text("2020-01-31\n")
    run_and_stop(place, "g")
    for name in ("paydays", "closed"):
        (place.root / f"calendars/{name}.csv").unlink()
    place.define(group("g", a=task(cmd=counted("a"))))
    place.workspace.settings_file.write_text(UTC)

    place.serve()
    place.cli("rerun", "g/a")
    until(lambda: len(place.starts("a")) == 2, "a to run again")


def test_a_check_that_a_later_version_adds_refuses_only_the_files(make_workspace, served, monkeypatch):
    place = make_workspace(group("g", a=task(), b=after("S:a", cmd=counted("b"))))
    run_and_stop(place, "g")
    (place.workspace.state_dir / "definitions.cache").unlink()
    monkeypatch.setattr(
        field_rules, "problems_of", lambda draft, _: [draft.problem("name", "new", "Fix it.")]
    )

    served(root=place.root)
    assert "Fix it." in "".join(probe(place.workspace).problems)
    send(place, "RERUN_TASK", "g/a", downstream=True)
    until(lambda: len(place.starts("b")) == 2, "b to run again")


def test_text_that_is_refused_now_runs_as_it_was_written(make_workspace):
    place = make_workspace(single("x"))
    run_and_stop(place, "x")
    store_as(place, cmd='echo "$A" > seen', env={"A": "kept", "not a name": "1"}, description="a\0b")
    break_the_files(place)

    place.serve()
    place.cli("run", "x")
    assert (place.root / "seen").read_text() == "kept\n"


@pytest.mark.parametrize(
    "fields",
    [{"timezone": "Mars/Olympus"}, {"of_an_old_version": 1}, {"cmd": None, "wait_for": {"url": "x"}}],
)
def test_a_field_that_cannot_be_parsed_keeps_its_job_from_starting_until_a_reload(make_workspace, fields):
    place = make_workspace(single("x", cmd=counted("x")))
    run_and_stop(place, "x")
    store_as(place, **fields)
    break_the_files(place)

    place.serve()
    fault = f'the "{list(fields)[-1]}" of its loaded definition can no longer be read'
    assert f"x cannot run: {fault}" in "".join(probe(place.workspace).problems)
    send(place, "FORCE_RUN_TASK", "x")
    assert fault in place.wait_for("x", "REJECTED").reason
    place.cli("history", "x")

    (place.root / "jobs/broken.json").unlink()
    place.cli("reload")
    place.cli("rerun", "x")
    until(lambda: len(place.starts("x")) == 2, "x to run again")


def test_a_stored_setting_that_cannot_be_read_gives_way_to_the_file(make_workspace):
    place = make_workspace(single("x"), settings=UTC)
    run_and_stop(place, "x")
    with closing(sqlite3.connect(place.workspace.database)) as store, store:
        store.execute(
            "UPDATE scheduler SET settings = json_set(settings, '$.timezone', 'Mars/Olympus', '$.old', 1)"
        )
    place.cli("history", "x")
    place.serve()
    place.cli("run", "x")
