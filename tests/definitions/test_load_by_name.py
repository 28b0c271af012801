import json

import pytest

from easytask_tui.config.settings import Settings
from easytask_tui.config.workspace import Workspace
from easytask_tui.definitions.differences import compare
from easytask_tui.definitions.load_by_name import PartialRefresh, refresh_calendars
from easytask_tui.definitions.names import UnknownName
from tests.definitions.documents import group

SETTINGS = Settings(timezone="UTC")
ETL = group("etl", fetch={}, load={"depends_on": "fetch"})
SOLO = {"name": "solo", "cmd": "true"}
ELSEWHERE = {"name": "audit", "cmd": "true", "task_group": "etl"}


@pytest.fixture
def before(load):
    return load(ETL, SOLO, ELSEWHERE).catalogue


@pytest.fixture
def refresh(tmp_path, before):
    """Rewrites some files, refreshes one name, and gives the summary of what changed, or else the problems."""

    def refresh(name, **files):
        for letter, content in files.items():
            (tmp_path / f"jobs/{letter}.json").write_text(
                content if isinstance(content, str) else json.dumps(content)
            )
        refresh.loaded = loaded = PartialRefresh(Workspace(tmp_path), SETTINGS).apply(before, [name])[0]
        return (
            compare(before, loaded.catalogue).summary()
            if loaded.catalogue
            else "\n".join(map(str, loaded.problems))
        )

    return refresh


@pytest.mark.parametrize(
    ("name", "summary"),
    [
        ("etl/fetch", "changed etl/fetch"),
        ("new", "added etl/new"),
        ("load", "removed etl/load"),
        ("audit", "nothing changed"),
        ("etl", "added etl/new; changed etl, etl/fetch; removed etl/load"),
        ("solo", "removed solo"),
        ("other", "added other"),
    ],
)
def test_only_what_is_named_is_reloaded(refresh, name, summary):
    edited = group("etl", {"team": "data"}, new={}, fetch={"cmd": "false"})
    assert refresh(name, a=edited, b=SOLO | {"name": "other"}) == summary


def test_a_new_member_takes_its_place_and_other_jobs_are_the_same_objects(refresh, before):
    refresh("new", a=group("etl", fetch={}, new={}, load={}))
    jobs = refresh.loaded.catalogue.jobs
    assert list(jobs["etl"].tasks) == ["fetch", "new", "load", "audit"]
    assert jobs["solo"] is before.jobs["solo"]
    assert jobs["etl"].tasks["audit"].source.file == "jobs/c.json"


def test_faults_elsewhere_do_not_stop_it(refresh):
    edited = group("etl", {"cron": "bad"}, fetch={"cmd": "false"}, load={"retry_attempts": -1})
    assert refresh("fetch", a=edited, b="{broken") == "changed etl/fetch"


def test_it_is_checked_against_what_is_loaded(refresh):
    assert "does not exist" in refresh("fetch", a=group("etl", load={}))
    assert "cycle" in refresh("fetch", a=group("etl", fetch={"depends_on": "load"}, load={}))
    assert "Refresh the group" in refresh("x", d=group("fresh", x={}))


def test_its_own_faults_stop_it(refresh, tmp_path):
    assert 'jobs/b.json:1: task "solo": "retry_attempts"' in refresh("solo", b=SOLO | {"retry_attempts": -1})
    assert "used twice" in refresh("solo", b=[SOLO, SOLO])
    (tmp_path / "jobs").chmod(0o777)
    assert "world-writable" in refresh("solo", b=SOLO)


@pytest.mark.parametrize("name", ["audit", "etl"])
@pytest.mark.parametrize(
    "text", ["{broken", '"text"', {"nmae": "audit", "cmd": "true"}, ELSEWHERE | {"task_group": "elt"}]
)
def test_what_a_fault_may_hide_is_not_taken_as_gone(refresh, name, text):
    assert refresh(name, c=text).startswith("jobs/c.json:1: ")


def test_a_name_that_is_nowhere_is_unknown(refresh):
    with pytest.raises(UnknownName, match='Did you mean "solo"'):
        refresh("sollo")


def test_calendars_change_only_when_they_are_refreshed_or_newly_named(tmp_path, load, write_calendar):
    workspace = Workspace(tmp_path)
    write_calendar("old", "2027-01-01")
    before = load(ETL, SOLO | {"calendar": "old"}).catalogue
    write_calendar("old", "2027-01-02,Moved")
    write_calendar("new", "2027-01-03")
    load(ETL, SOLO | {"calendar": ["old", "new"]})

    calendars = (
        PartialRefresh(workspace, SETTINGS).apply(before, ["solo"])[0].catalogue.jobs["solo"].calendars
    )
    assert [calendar.holidays[0].start.day for calendar in calendars] == [1, 3]

    after = refresh_calendars(workspace, SETTINGS, before).catalogue
    assert compare(before, after).details(9) == [
        "solo: changed",
        '- calendar old: ["2027-01-01"]',
        '+ calendar old: ["2027-01-02 Moved"]',
    ]
    assert after.jobs["etl"] is before.jobs["etl"]

    (tmp_path / "calendars/old.csv").unlink()
    assert "unknown calendar" in refresh_calendars(workspace, SETTINGS, before).problems[0].message
