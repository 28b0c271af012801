"""What an auditor asks for: all that touched one job, as a spreadsheet, long after its runs have gone."""

import csv
import io

import pytest

from easytask_tui.engine.model.changes import Changes
from easytask_tui.store.pruning import Pruning
from easytask_tui.store.reader import Reader
from easytask_tui.store.records import EventRecord
from easytask_tui.store.writer import Extras, Writer
from tests.support.play import after, group, single, task
from tests.support.serving import send

UP = group("up", a=task(), b=after("S:a"))


def test_the_events_of_a_target_include_what_reached_it_and_what_changed_its_definition(served, easytask):
    def events_of(target):
        return [
            each["event"] for each in easytask(place, "events", "list", "--target", target, "-o", "json").json
        ]

    place = served(UP, single("down", after="S:up"), single("down2"))
    send(place, "FORCE_RUN_TASK", "up")
    place.wait_for("down", "SUCCESS")
    send(place, "RERUN_TASK", "up/a", downstream=True)
    place.define(UP, single("down", after="S:up", cmd="echo new"), single("down2"))
    send(place, "REFRESH_GRAPH")
    send(place, "REFRESH_GRAPH")
    assert events_of("down") == ["START", "RERUN_TASK", "REFRESH_GRAPH"]
    assert events_of("up/b") == ["START", "FORCE_RUN_TASK", "RERUN_TASK"]
    assert events_of("down2") == ["START"]


@pytest.mark.parametrize(
    ("note", "cell"),
    [("=1+1", "'=1+1"), ("@SUM(A1)", "'@SUM(A1)"), ("-2", "'-2"), ('a, "b"\nc é', 'a, "b"\nc é')],
)
def test_text_stays_text_in_csv(served, easytask, note, cell):
    place = served(single("x"))
    send(place, "HOLD", "x", note=note)
    *_, last = csv.DictReader(io.StringIO(easytask(place, "events", "list", "-o", "csv").out))
    assert (last["note"], last["accepted"], last["run_id"]) == (cell, "true", "")


def test_listings_print_csv_with_a_heading(served, easytask):
    place = served(single("x", cmd="echo =1"))
    easytask(place, "run", "x")
    for command, key in [("status", "name"), ("history", "name"), ("tasks list", "name"), ("logs x", "text")]:
        (row,) = csv.DictReader(io.StringIO(easytask(place, *command.split(), "-o", "csv").out))
        assert row[key] in ("x", "'=1")
    assert easytask(place, "problems", "-o", "csv").out.startswith("id,kind,name,")


def test_keep_audit_keeps_events_for_longer(tmp_path):
    day, now = 86_400, 1_800_000_000
    writer, reader = Writer(tmp_path / "db", "boot"), Reader(tmp_path / "db")
    events = [
        EventRecord(n, "NOTE", "x", "dana", "cli", now - age * day, True, "")
        for n, age in enumerate([9, 5, 2, 0], 1)
    ]
    writer.commit(Changes(), Extras(events=events, scheduler={"started_at": now}), now)
    list(Pruning(writer, now - day, now, lambda *_: True, events_stay=6 * day).steps())
    assert [reader.event(each.id) is not None for each in events] == [False, True, True, True]
    writer.close()
    reader.close()


def test_keep_audit_cannot_be_shorter_than_keep(make_workspace, easytask):
    printed = easytask(make_workspace(single("x"), settings='keep_audit = "30d"'), "check", exits=1)
    assert "shorter than" in printed.out + printed.err
