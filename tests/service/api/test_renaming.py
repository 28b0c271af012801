"""A job or a member under a new name is the same one, with real schedulers and commands."""

import pytest

from easytask_tui.service.presence import probe
from easytask_tui.store.problems import open_problems
from tests.support.play import after, group, single, task
from tests.support.serving import send
from tests.support.waiting import until
from tests.support.workspaces import counted, gated

DROP = {"file": "in/*.csv", "stable_for": 0}


@pytest.fixture(params=["by a reload", "by a start"])
def load(request):
    def load(place):
        if request.param == "by a reload":
            place.cli("reload")
        else:
            place.cli("stop")
            place.serve()

    return load


def serving(make_workspace, *definitions):
    place = make_workspace(*definitions)
    (place.root / "in").mkdir()
    place.serve()
    return place


def problems(place):
    return [(each.kind, each.name) for each in place.read(open_problems)]


def names(place):
    return [row.name for row in place.read(lambda reader: reader.rows())]


def deliver(place, job, *files):
    for name in files:
        before = len(place.runs(job))
        (place.root / "in" / name).touch()
        until(lambda before=before: len(place.runs(job)) > before, f"the run of {name}")


@pytest.mark.parametrize("identity", [{"tid": 7}, {}])
def test_a_running_job_keeps_its_attempt_and_its_history(make_workspace, load, identity):
    place = serving(make_workspace, single("a", cmd=f"echo said; {gated('a')}", every="1s", **identity))
    running = place.wait_for("a", "RUNNING")
    place.cli("tasks", "update", "a", "--name", "b")
    load(place)

    assert (names(place), place.row("b").attempt_key) == (["b"], running.attempt_key)
    triggers = len(place.runs("b"))
    until(lambda: len(place.runs("b")) > triggers + 1, "two more triggers")
    assert len(place.starts("a")) == 1
    overlapped, missed = ("overlapped", "b"), ("missed", "b")  # a slow start misses a trigger
    assert sorted(problems(place)) in ([overlapped], [missed, overlapped])
    send(place, "DISABLE_TASK", "b")
    place.open_gate("a")
    until(lambda: place.runs("b")[0].state.name == "SUCCESS")
    assert (place.runs("b")[0].run_id, place.runs("a")) == (running.run_id, [])
    assert "said" in place.cli("logs", "b", "--run", running.run_id).stdout


@pytest.mark.parametrize("target", ["g", "g/a"])
def test_what_operators_have_set_stays(make_workspace, load, target):
    place = serving(make_workspace, group("g", {"cron": "0 3 29 2 *"}, a=task(), b=task()))
    for event in ("FREEZE_TASK", "HOLD", "DISABLE_TASK"):
        send(place, event, target)
    send(place, "BYPASS_TASK", "g/b", always=True)
    for old, new in (("g/a", "x"), ("g/b", "y")):
        place.cli("tasks", "update", old, "--name", new)
    place.cli("groups", "update", "g", "--name", "h")
    before = place.read(lambda reader: reader.rows())
    load(place)

    after = place.read(lambda reader: reader.rows())
    assert [row.name for row in after] == ["h", "h/x", "h/y"]
    assert [row._replace(name="", job="") for row in after] == [
        row._replace(name="", job="") for row in before
    ]
    send(place, "RELEASE", {"g": "h", "g/a": "h/x"}[target])


def test_a_failure_is_repaired_under_the_new_names_and_what_follows_goes_on(make_workspace, load):
    place = serving(
        make_workspace,
        group(
            "up",
            a=task(cmd="echo n=7 >> $EASYTASK_OUTPUT"),
            b=after("S:a", cmd="[ -e fixed ] && echo $N > seen", env={"N": "${V:a.n}"}),
        ),
        single("dn", after="S:up/b", cmd=counted("dn")),
    )
    place.cli("run", "up", exits=1)
    place.cli("tasks", "update", "up/a", "--name", "first")
    place.cli("tasks", "update", "up/b", "--name", "second")
    place.cli("groups", "update", "up", "--name", "top")
    load(place)

    assert problems(place) == [("failed", "top/second")]
    assert "top/second" in place.cli("why", "dn").stdout
    (place.root / "fixed").touch()
    place.cli("rerun", "top")
    place.wait_for("dn", "SUCCESS")
    assert ((place.root / "seen").read_text(), place.row("top/second").attempt, problems(place)) == (
        "7\n",
        2,
        [],
    )

    place.cli("tasks", "update", "dn", "--name", "below")
    load(place)
    place.cli("rerun", "top/first")
    assert place.row("below").stale
    until(lambda: place.state("top") == "SUCCESS")
    send(place, "RERUN_TASK", "top/first", downstream=True)
    until(lambda: len(place.starts("dn")) == 2 and place.state("below") == "SUCCESS", "the repair")
    assert problems(place) == []


def test_a_file_trigger_keeps_its_queue_and_knows_its_files(make_workspace, load):
    place = serving(make_workspace, single("a", on_file=DROP, cmd="basename $EASYTASK_FILE >> seen"))
    deliver(place, "a", "1.csv")
    place.wait_for("a", "SUCCESS")
    send(place, "HOLD", "a")
    deliver(place, "a", "2.csv", "3.csv")
    place.cli("tasks", "update", "a", "--name", "b")
    load(place)

    deliver(place, "b", "4.csv")
    assert (place.root / "seen").read_text().split() == ["1.csv"]
    send(place, "RELEASE", "b")
    until(lambda: [run.state.name for run in place.runs("b")] == ["SUCCESS"] * 4)
    assert (place.root / "seen").read_text().split() == ["1.csv", "2.csv", "3.csv", "4.csv"]


def test_a_held_file_trigger_cannot_be_renamed_without_saying_so(make_workspace):
    job = single("a", on_file=DROP, cmd=counted("a"))
    place = serving(make_workspace, job)
    send(place, "HOLD", "a")
    deliver(place, "a", "1.csv", "2.csv")
    place.define(job | {"name": "b"})
    for options in (["--dry-run"], []):
        told = place.cli("reload", *options, exits=1)
        assert "jobs/jobs.json:2: b has the commands of a, which is" in told.stdout + told.stderr
        assert 'give it "renamed_from": "a"' in told.stdout + told.stderr

    place.cli("stop")
    place.serve()
    assert names(place) == ["a"] and "renamed_from" in probe(place.workspace).problems[0]

    place.define(job | {"name": "b", "renamed_from": "a"})
    assert "renamed a to b" in place.cli("reload", "--dry-run").stdout
    assert names(place) == ["a"]
    assert send(place, "REFRESH_GRAPH").reason == "renamed a to b"
    send(place, "RELEASE", "b")
    until(lambda: len(place.starts("a")) == 2)


def test_a_dry_run_of_a_rename_ends_and_starts_nothing(make_workspace):
    place = serving(make_workspace, single("a", tid=1), single("dn", after="S:a"))
    send(place, "HOLD", "a")
    send(place, "FORCE_RUN_TASK", "a")
    unchanged = place.json("reload", "--dry-run")
    place.cli("tasks", "update", "a", "--name", "b")
    renamed = place.json("reload", "--dry-run")
    assert renamed["differences"] == ["b: renamed from a"]
    assert {key for key in renamed if renamed[key] != unchanged[key]} == {"differences", "answers"}


@pytest.mark.parametrize("target", ["g", "h", "g/a"])
def test_a_refresh_of_one_definition_takes_both_sides_of_its_rename(make_workspace, target):
    place = serving(make_workspace, group("g", a=task()), single("other"))
    place.cli("run", "g")
    place.define(group("h", {"renamed_from": "g"}, a=task()), single("other"), single("new"))
    assert "load that first" in place.cli("events", "enable", "g", exits=1).stderr
    assert send(place, "REFRESH_TASK_DEFINITION", target).reason == "renamed g to h"
    assert (names(place), place.state("h/a")) == (["h", "h/a", "other"], "SUCCESS")


def test_a_refresh_of_one_definition_cannot_leave_another_with_the_old_name(make_workspace):
    place = serving(make_workspace, single("a"), single("dn", after="S:a"))
    place.cli("tasks", "update", "a", "--name", "b")
    assert (
        "with all that names it: easytask reload" in place.cli("events", "refresh-task", "b", exits=1).stderr
    )
    send(place, "REFRESH_TASK_DEFINITION", "b", "dn")
    assert names(place) == ["b", "dn"]


def test_what_had_the_new_name_goes_on_under_another(make_workspace):
    place = serving(make_workspace, single("etl", cmd=gated("etl")), single("next", cmd="echo next"))
    place.cli("run", "next")
    send(place, "FORCE_RUN_TASK", "etl")
    place.wait_for("etl", "RUNNING")
    place.define(single("etl", cmd="echo next", renamed_from="next"))
    assert "renamed next to etl; removed etl; the earlier etl" in place.cli("reload").stderr
    assert (place.state("etl"), place.state("etl.old")) == ("SUCCESS", "RUNNING")
    place.open_gate("etl")
    until(lambda: [run.state.name for run in place.runs("etl.old")] == ["SUCCESS"])
