"""What tables and plain text show of a run, and what the forms for programs keep."""

import csv
import re
import shlex
import sys

import pytest
import yaml

from tests.support.play import group, task

EU = '{"name":"eu","database":"db/1"}'


@pytest.fixture
def place(make_workspace):
    items = [{"name": "eu", "database": "db/1"}, {"database": "nameless"}]
    return make_workspace(group("etl", load=task(for_each=items, cmd="true")))


def table(text):
    headings, *lines = text.splitlines()
    starts = [found.start() for found in re.finditer(r"\S+( \S+)*", headings)]
    spans = list(zip(starts, [*starts[1:], None], strict=True))
    return [{headings[start:end].strip(): line[start:end].strip() for start, end in spans} for line in lines]


def test_history_shows_the_run_date_and_fits_a_terminal_of_80_columns(make_workspace, easytask, monkeypatch):
    place = make_workspace(group("nightly", load=task(cmd="exit 3")))
    easytask(place, "run", "nightly", "-d", "20200106", exits=1)
    monkeypatch.setenv("COLUMNS", "80")
    (piped,) = table(easytask(place, "history").out)
    assert (piped["RUN DATE"], piped["EXIT CODE"]) == ("2020-01-06", "3")

    monkeypatch.setenv("NO_COLOR", "1")
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    narrow = easytask(place, "history")
    assert max(map(len, narrow.out.splitlines())) <= 80
    kept = "RUN ID", "NAME", "STATE", "RUN DATE", "STARTED", "REASON"
    assert table(narrow.out) == [{heading: piped[heading] for heading in kept}]
    assert "EXIT CODE" in narrow.err

    monkeypatch.setenv("COLUMNS", "200")
    wide = easytask(place, "history")
    assert (table(wide.out), wide.err) == ([piped], "")


def test_people_read_an_item_by_its_name_and_programs_get_all_of_it(place, easytask):
    whole, nameless = f"etl/load[{EU}]", 'etl/load[{"database":"nameless"}]'
    ran = easytask(place, "run", "etl")
    printed = [easytask(place, *each).out for each in (["status"], ["history"], ["history", "--attempts"])]
    for text in (ran.out, ran.err, *printed):
        assert "etl/load[eu]" in text and nameless in text and whole not in text
    assert easytask(place, "why", whole).out.startswith("etl/load[eu] is SUCCESS")

    assert easytask(place, "why", whole, "-o", "json").json["name"] == whole
    for command in ("status", "history"):
        as_json = easytask(place, command, "-o", "json").json
        as_yaml = yaml.safe_load(easytask(place, command, "-o", "yaml").out)
        as_csv = csv.DictReader(easytask(place, command, "-o", "csv").out.splitlines())
        for records in (as_json, as_yaml, as_csv):
            assert whole in [each["name"] for each in records]


def test_a_command_that_is_offered_names_the_whole_item(served, easytask):
    load = task(
        for_each=[{"name": "eu", "database": "db/1"}, "slow"], cmd='[ "$EASYTASK_ITEM" = slow ] && sleep 60'
    )
    place = served(group("etl", load=load))
    easytask(place, "events", "force-run", "etl")
    place.wait_for(f"etl/load[{EU}]", "FAILED")
    heading, *_, offer = easytask(place, "why", f"etl/load[{EU}]").out.splitlines()
    assert heading.startswith("etl/load[eu] is FAILED")
    assert shlex.quote(f"etl/load[{EU}]") in offer
