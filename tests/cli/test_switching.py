"""Sections as targets, and a cut-over that lasts."""

import json

import pytest

from tests.support.waiting import until
from tests.support.workspaces import counted


def member(name, section=None, **fields):
    return {"name": name, "cmd": counted(name), **({"section": section} if section else {}), **fields}


EOD = {
    "name": "EOD",
    "tasks": [
        member("load"),
        member("fees", "FEES", depends_on="load"),
        member("eu", "FEES/EU", depends_on="fees"),
        member("other", "FEESX"),
    ],
}


@pytest.fixture
def place(make_workspace):
    (made := make_workspace(EOD, {"name": "off", "cmd": "true", "active": False})).serve()
    return made


def targets(place, *arguments, **options):
    return [each["target"] for each in place.json("events", *arguments, **options)]


def test_a_section_stands_for_its_members_and_the_sections_inside(place):
    assert targets(place, "hold", "EOD/FEES/") == ["EOD/fees", "EOD/eu"]
    assert targets(place, "release", "EOD/FEES/EU/") == ["EOD/eu"]
    assert targets(place, "release", "EOD/FEES/") == ["EOD/fees"]
    assert [each["name"] for each in place.json("status", "EOD/FEES/")] == ["EOD/fees", "EOD/eu"]
    place.cli("events", "hold", "EOD/FEE/", exits=1)
    assert "it has FEES" in place.cli("status", "EOD/FEE/", exits=1).stderr
    place.cli("run", "EOD")
    assert "eu" in place.cli("rerun", "EOD/FEES/", "--dry-run").stdout
    assert targets(place, "rerun", "EOD/FEES/") == ["EOD/fees"]
    until(lambda: len(place.starts("eu")) == 2)
    assert [len(place.starts(name)) for name in ("load", "fees", "other")] == [1, 2, 1]


def test_a_window_is_sent_by_its_times_and_shows_in_the_handover(place):
    (answer,) = place.json("events", "hold", "EOD", "--from", "2999-01-01T23:00", "--until", "02:00")
    assert "from 2999-01-01 23:00" in answer["reason"]
    assert "until 2999-01-02 02:00" in answer["reason"]
    assert "held from" in place.cli("handover").stdout
    assert not place.json("health")["holds"]
    assert "from:" in place.cli("events", "hold", "EOD", "--from", "soon", exits=1).stderr
    place.cli("events", "hold", "EOD", "--from", "2h", "--dry-run")


def test_what_is_only_enabled_is_named_until_it_is_saved(place):
    def said():
        done = [place.cli(*each) for each in (["check", "--strict"], ["tasks", "export"])]
        return ["off: enabled" in each.stderr for each in done] + [bool(place.json("handover")["not_saved"])]

    place.cli("events", "enable", "off")
    assert said() == [True] * 3
    place.cli("events", "enable", "*", "--save")
    assert said() == [False] * 3
    assert json.loads((place.root / "jobs/jobs.json").read_text()) == [
        EOD,
        {"name": "off", "cmd": "true", "active": True},
    ]
    assert place.json("tasks", "export")[1].get("active") is not False
    place.cli("events", "disable", "EOD/FEES/", "--save")
    assert [each.get("active") for each in place.json("tasks", "export", "--files")[0]["tasks"]] == [
        None,
        False,
        False,
        None,
    ]
    place.cli("stop")
    place.cli("events", "enable", "EOD/fees", "--save", exits=3)


@pytest.mark.parametrize(("off", "on"), [(False, True), ("false", "true"), (0, 1)])
def test_a_switch_is_compared_with_active_however_that_is_written(make_workspace, off, on):
    members = [member("inherits"), member("own", active=on)]
    place = make_workspace(
        member("off", active=off), member("on"), {"name": "g", "defaults": {"active": off}, "tasks": members}
    )
    place.serve()
    place.cli("events", "enable", "off", "g/inherits")
    place.cli("events", "disable", "on", "g/own")
    assert place.json("check")["active_in_the_scheduler"] == {
        "off": True,
        "g/inherits": True,
        "on": False,
        "g/own": False,
    }
