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
