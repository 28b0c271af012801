import json
import os
import shutil
import sqlite3
from contextlib import closing

import pytest

from tests.support.play import single
from tests.support.waiting import until

LOAD = single("load", on_file={"file": "in/*.csv", "stable_for": 0}, cmd='basename "$EASYTASK_FILE" >> ran')


def ran(place):
    return (place.root / "ran").read_text().splitlines() if (place.root / "ran").exists() else []


def drop(place, *names):
    (place.root / "in").mkdir(exist_ok=True)
    for name in names:
        (place.root / "in" / name).touch()


def test_a_refresh_counts_the_files_already_there_and_a_force_runs_one(served, easytask):
    place = served(single("other"))
    drop(place, "a.csv", "b.csv")
    place.define(LOAD)
    assert "load: 2 files already there" in easytask(place, "events", "refresh-graph").err
    refused = easytask(place, "events", "force-run", "load", "--file", "in/c.csv", exits=1)
    assert "there is no file" in refused.out + refused.err
    assert "b.csv" in easytask(place, "events", "force-run", "load", "--file", "in/b.csv", "--dry-run").out
    easytask(place, "run", "load", "--file", "in/b.csv")
    (listed,) = easytask(place, "scheduler", "task-runs", "-o", "json").json
    assert (ran(place), listed["file"]) == (["b.csv"], f"{place.root}/in/b.csv")
    played = easytask(place, "simulate", "--from", "now", "--to", "1h", "--file", "load=x.csv", "-o", "json")
    assert [each["state"] for each in played.json] == ["SUCCESS"]


def test_after_a_restore_unknown_files_are_listed_and_not_fired(make_workspace, easytask):
    place = make_workspace(LOAD)
    scheduler = place.serve()
    drop(place, "known.csv")
    place.wait_for("load", "SUCCESS")
    easytask(place, "backup", place.root / "backup.db")
    drop(place, "since.csv")
    until(lambda: [each.state.name for each in place.runs()] == ["SUCCESS"] * 2)
    easytask(place, "stop")
    scheduler.wait()
    told = easytask(place, "restore", place.root / "backup.db").err
    assert ("since.csv" in told, "known.csv" in told) == (True, False)
    drop(place, "new.csv")
    place.serve()
    until(lambda: len(ran(place)) == 3)
    (problem,) = easytask(place, "problems", "-o", "json").json
    assert (ran(place)[-1], problem["kind"], "since.csv" in problem["summary"]) == ("new.csv", "missed", True)


def watching(pattern, **fields):
    return LOAD | {"on_file": {"file": pattern, "stable_for": 0}} | fields


def stop(place, scheduler):
    place.cli("stop")
    scheduler.wait()


def runs_after_one_more(place, name):
    """Files run in their order of arrival, so all that will run has run once this one has."""
    (place.root / name).touch()
    until(lambda: ran(place)[-1:] == [name.rpartition("/")[2]])
    return ran(place)[:-1]


@pytest.mark.parametrize(
    "changed", [watching("in/*"), watching("*.{csv,txt}", cwd="in"), watching("${E:IN}/*", env={"IN": "in"})]
)
def test_after_a_change_a_file_runs_if_the_earlier_watch_matched_it_too(make_workspace, changed):
    place = make_workspace(LOAD)
    scheduler = place.serve()
    drop(place, "done.csv")
    place.wait_for("load", "SUCCESS")
    stop(place, scheduler)
    drop(place, "came.csv", "other.txt")
    place.define(changed | {"cmd": f'basename "$EASYTASK_FILE" >> {place.root}/ran'})
    place.serve()
    assert runs_after_one_more(place, "in/last.csv") == ["done.csv", "came.csv"]


@pytest.mark.parametrize("how", ["reload", "restart"])
@pytest.mark.parametrize("where", ["easytask.toml", "drop.sh"])
def test_a_variable_that_moves_the_watch_counts_as_a_changed_pattern(make_workspace, where, how):
    def point_at(folder):
        (place.root / where).write_text(("[env]\n" if where.endswith("toml") else "") + f'DROP="{folder}"')

    place = make_workspace(watching("${E:DROP}/*.csv", profile="drop.sh"))
    (place.root / "drop.sh").touch()
    point_at("in")
    scheduler = place.serve()
    drop(place, "a.csv")
    place.wait_for("load", "SUCCESS")
    shutil.copytree(place.root / "in", place.root / "copy")
    point_at("copy")
    if how == "reload":
        assert "load: 1 file already there" in place.cli("reload").stderr
    else:
        stop(place, scheduler)
        place.serve()
    assert runs_after_one_more(place, "copy/b.csv") == ["a.csv"]


def test_a_moved_workspace_runs_what_came_meanwhile_and_nothing_again(make_workspace, tmp_path):
    place = make_workspace(LOAD, root=tmp_path / "here")
    scheduler = place.serve()
    drop(place, "done.csv")
    place.wait_for("load", "SUCCESS")
    stop(place, scheduler)
    drop(place, "came.csv")
    place = make_workspace(LOAD, root=place.root.rename(tmp_path / "there[1]"))
    place.serve()
    assert runs_after_one_more(place, "in/last.csv") == ["done.csv", "came.csv"]


def test_a_link_that_is_pointed_at_an_older_file_just_like_the_last_runs_again(served):
    place = served(LOAD)
    drop(place)
    for name in ("older", "newer"):
        (place.root / name).touch()
        os.utime(place.root / name, (5, 5))
    for count, name in enumerate(("newer", "older"), start=1):
        (place.root / "link").symlink_to(place.root / name)
        (place.root / "link").rename(place.root / "in/l.csv")
        until(lambda count=count: [each.state.name for each in place.runs()] == ["SUCCESS"] * count)
    assert (runs_after_one_more(place, "in/last.csv"), place.json("problems")) == (["l.csv"] * 2, [])


def test_on_upgrade_what_only_the_new_syntax_matches_is_counted_and_does_not_fire(make_workspace):
    place = make_workspace(watching("in/**/*.csv"))
    scheduler = place.serve()
    until(lambda: stored_baseline(place).get("scope"))
    stop(place, scheduler)
    with closing(sqlite3.connect(place.workspace.database)) as store, store:  # as an older version left it
        store.execute("UPDATE job SET baseline = json_remove(baseline, '$.scope')")
    (place.root / "in/x/y").mkdir(parents=True)
    drop(place, "top.csv", "x/came.csv", "x/y/deep.csv")
    place.serve()
    assert runs_after_one_more(place, "in/last.csv") == ["came.csv"]
    told = "2 files already there will not fire, since only this version's pattern syntax matches them"
    assert told in place.cli("events", "list", "-o", "json").stdout


def stored_baseline(place):
    with closing(sqlite3.connect(f"file:{place.workspace.database}?mode=ro", uri=True)) as store:
        return json.loads(store.execute("SELECT baseline FROM job").fetchone()[0])
