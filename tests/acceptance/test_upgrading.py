"""Each earlier release, run for real from the repository's history, hands its work to today's code."""

import sqlite3
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest

from easytask_tui.definitions.states import State
from easytask_tui.store.database import FORMATS
from easytask_tui.store.problems import open_problems
from tests.support.cluster import broker, machine, make_broker, on, output_of  # noqa: F401
from tests.support.play import group, single
from tests.support.serving import send
from tests.support.waiting import PATIENCE, until
from tests.support.workspaces import counted, gated, is_running

only_the_second = pytest.mark.parametrize("release", ["82a9c7e"], indirect=True)


class Released:
    """The release's scheduler and commands in a workspace."""

    def __init__(self, place, release):
        self._place, self._folder, self._format = place, release.folder, release.format
        self._scheduler = place.serve(cwd=release.folder)

    def cli(self, *arguments):
        return self._place.cli(*arguments, cwd=self._folder).stdout

    def _last_state(self, name):
        """Straight from its store, since starting the release for each look would take a second."""
        table, column = ("task_run", "full_name") if "/" in name else ("run", "job")
        query = f"SELECT state FROM {table} WHERE {column} = ? ORDER BY id DESC"
        with closing(
            sqlite3.connect(f"{self._place.workspace.database.as_uri()}?mode=ro", uri=True)
        ) as store:
            return next((state for (state,) in store.execute(query, [name])), None)

    def wait_for(self, name, state):
        until(lambda: self._last_state(name) == state, f"{name} to be {state} in the release")

    def stop(self):
        self.cli("stop")
        self._scheduler.wait()
        assert format_of(self._place.workspace.database) == self._format


def format_of(database):
    with closing(sqlite3.connect(database)) as connection:
        return connection.execute("SELECT version_num FROM alembic_version").fetchone()[0]


def last(place, name):
    return [each for each in place.runs(name) if each.name == name][-1]


@pytest.mark.parametrize("ends", ["before the start", "after the start"])
def test_a_running_job_is_adopted_with_its_exit_code_and_can_be_rerun(make_workspace, release, ends):
    load = {"cmd": f"{gated('load')}; [ -e fixed ] || exit 7"}
    place = make_workspace(group("etl", load=load, post={"cmd": counted("post"), "depends_on": "load"}))
    old = Released(place, release)
    old.cli("events", "force-run", "etl")
    old.wait_for("etl/load", "RUNNING")
    (pid,) = until(lambda: place.starts("load"))
    old.stop()
    if ends == "before the start":
        place.open_gate("load")
        until(lambda: not is_running(pid))

    place.serve()
    assert format_of(place.workspace.database) == FORMATS[-1]
    if ends == "after the start":
        assert place.state("load") == "RUNNING" and is_running(pid)
        place.open_gate("load")
    failed = place.wait_for("etl", "FAILED")
    assert (place.row("load").exit_code, place.state("post"), place.starts("load")) == (7, "BLOCKED", [pid])

    (place.root / "fixed").touch()
    send(place, "RERUN_TASK", "etl", run_id=failed.run_id)
    assert place.wait_for("etl", "SUCCESS").run_id == failed.run_id
    assert (place.row("load").attempt, len(place.starts("load")), len(place.starts("post"))) == (2, 2, 1)


def test_a_backup_that_the_release_wrote_restores(make_workspace, release, tmp_path):
    place = make_workspace(single("good", cmd=counted("good")), single("bad", cmd="[ -e fixed ]"))
    old, backup = Released(place, release), tmp_path / "backup.db"
    old.cli("events", "force-run", "good", "bad")
    old.wait_for("good", "SUCCESS")
    old.wait_for("bad", "FAILED")
    old.cli("backup", backup)
    old.stop()
    written = backup.read_bytes()
    place.cli("run", "good")

    place.cli("restore", backup)
    assert [each.state for each in place.runs("good")] == [State.SUCCESS]
    assert backup.read_bytes() == written
    (place.root / "fixed").touch()
    place.serve()
    send(place, "RERUN_TASK", "bad")
    assert place.wait_for("bad", "SUCCESS").attempt == 2
    assert len(place.starts("good")) == 2


@pytest.fixture
def linked(make_workspace, release):
    """An upstream and three kinds of dependent, which the release is to run for yesterday's triggers."""
    now = datetime.now(UTC)
    far_from_now, day = (
        {"trigger_times": f"{now + timedelta(hours=12):%H}:00"},
        f"{now - timedelta(1):%Y%m%d}",
    )
    place = make_workspace(
        group("up", far_from_now, load={"cmd": "[ ! -e broken ]"}),
        group("follower", {"dependency": "S:up"}, a={"cmd": counted("a")}),
        group("scheduled", far_from_now | {"dependency": "S:up"}, b={"cmd": counted("b")}),
        group(
            "watcher",
            far_from_now,
            wait={"wait_for": "S:up/load"},
            c={"cmd": counted("c"), "depends_on": "wait"},
        ),
        settings='timezone = "UTC"',
    )
    return place, Released(place, release), day


DEPENDENTS = ["follower/a", "scheduled/b", "watcher/c"]


def test_a_rerun_makes_the_releases_runs_stale_and_downstream_repeats_them(linked):
    place, old, day = linked
    old.cli("events", "backfill", "up", "--from", day, "--to", day, "--downstream")
    for name in DEPENDENTS:
        old.wait_for(name, "SUCCESS")
    old.stop()

    place.serve()
    assert not any(last(place, name).stale for name in DEPENDENTS)
    send(place, "RERUN_TASK", "up/load", run_date=day)
    until(lambda: last(place, "up").state is State.SUCCESS)
    assert all(last(place, name).stale for name in DEPENDENTS)
    assert [len(place.starts(name)) for name in "abc"] == [1, 1, 1]

    send(place, "RERUN_TASK", "up/load", run_date=day, downstream=True)
    until(lambda: all(last(place, name).state is State.SUCCESS for name in DEPENDENTS))
    assert not any(last(place, name).stale for name in DEPENDENTS)
    assert [len(place.starts(name)) for name in "abc"] == [2, 2, 2]


def test_a_run_that_was_blocked_in_the_release_resumes(linked):
    place, old, day = linked
    (place.root / "broken").touch()
    old.cli("events", "backfill", "up", "--from", day, "--to", day, "--downstream")
    old.wait_for("scheduled", "BLOCKED")
    old.wait_for("watcher/wait", "RUNNING")
    old.stop()

    (place.root / "broken").unlink()
    place.serve()
    send(place, "RERUN_TASK", "up", run_date=day)
    until(lambda: all(place.starts(name) for name in "abc"))
    until(lambda: all(last(place, name).state is State.SUCCESS for name in DEPENDENTS))
    assert [len(place.starts(name)) for name in "abc"] == [1, 1, 1]


def test_a_workers_jobs_and_results_are_adopted_by_the_new_worker(make_workspace, release, broker, machine):  # noqa: F811
    names = ("ended", "running", "stopped")
    tasks = [on("db", name, f"echo before; {gated(name)}; echo after; exit 7") for name in names]
    place = make_workspace({"name": "g", "tasks": tasks}, settings=f'broker = "{broker.url}"')
    worker, old = machine(broker.url, "db").start(cwd=release.folder), Released(place, release)
    old.cli("events", "force-run", "g")
    for name in names:
        old.wait_for(f"g/{name}", "RUNNING")
    old.stop()
    worker.kill()
    worker.open_gate("ended")
    until(lambda: not is_running(worker.wait_for_start("ended")))

    worker.start()
    place.serve()
    send(place, "TERMINATE_TASK", "stopped")
    place.wait_for("stopped", "TERMINATED")
    worker.open_gate("running")
    for name in ("ended", "running"):
        assert (place.wait_for(name, "FAILED").reason, output_of(place, name)) == (
            "exit 7",
            "before\nafter\n",
        )
    assert [len(worker.starts(name)) for name in names] == [1, 1, 1]
    assert not is_running(worker.starts("stopped")[0])
    until(lambda: not worker.held(), "the worker to forget what was collected")


def test_file_sensors_of_the_release_go_on_waiting(make_workspace, release):
    place = make_workspace(*({"name": name, "wait_for": {"file": name, "stable_for": 0}} for name in "xy"))
    old = Released(place, release)
    old.cli("events", "force-run", "x", "y")
    for name in "xy":
        old.wait_for(name, "RUNNING")
    old.stop()
    supervisors = {each.pid for each in place.claimants()}
    (place.root / "x").touch()
    place.serve()
    place.wait_for("x", "SUCCESS")
    (place.root / "y").touch()
    place.wait_for("y", "SUCCESS")
    until(lambda: not any(map(is_running, supervisors)), "the release's supervisors to end")


@only_the_second
def test_waiting_files_questions_items_and_problems_are_kept(make_workspace, release):
    each = {
        "for_each": ["x", "y"],
        "max_parallel": 1,
        "cmd": f"echo $EASYTASK_ITEM >> items; {gated('each')}",
    }
    place = make_workspace(
        single("drop", on_file={"file": "*.csv", "stable_for": 0}, cmd="basename $EASYTASK_FILE >> files"),
        single("pay", approval="Pay?", cmd=counted("pay")),
        single("bad", cmd="[ -e fixed ]"),
        group("g", each=each),
    )
    old = Released(place, release)
    old.cli("events", "force-run", "pay", "bad", "g")
    (place.root / "1.csv").touch()
    old.wait_for("drop", "SUCCESS")
    old.cli("events", "hold", "drop")
    (place.root / "2.csv").touch()
    for name, state in {"drop": "ACTIVE", "bad": "FAILED", "g/each[x]": "RUNNING"}.items():
        old.wait_for(name, state)
    old.stop()
    (place.root / "3.csv").touch()

    place.serve()
    problems = [(each.kind, each.name) for each in place.read(open_problems)]
    assert problems == [("failed", "bad"), ("approval", "pay")]
    (place.root / "fixed").touch()
    place.open_gate("each")
    for event, target in (("RELEASE", "drop"), ("APPROVE_TASK", "pay"), ("RERUN_TASK", "bad")):
        send(place, event, target)
    for name in ("pay", "bad", "g"):
        place.wait_for(name, "SUCCESS")
    until(lambda: [run.state for run in place.runs("drop")] == [State.SUCCESS] * 3)
    assert (place.root / "files").read_text().split() == ["1.csv", "2.csv", "3.csv"]
    assert ((place.root / "items").read_text().split(), place.read(open_problems)) == (["x", "y"], [])


@only_the_second
def test_a_running_total_from_the_release_goes_stale_and_is_repaired_in_order(make_workspace, release):
    now = datetime.now(UTC)
    days = [f"{now - timedelta(back):%Y%m%d}" for back in (3, 2, 1)]
    total = {"trigger_times": f"{now + timedelta(hours=12):%H}:00", "depends_on_past": True}
    place = make_workspace(
        single("total", cmd="echo $EASYTASK_RUN_DATE >> dates", **total), settings='timezone = "UTC"'
    )
    old = Released(place, release)
    old.cli("events", "backfill", "total", "--from", days[0], "--to", days[-1])
    until(lambda: (place.root / "dates").exists() and (place.root / "dates").read_text().split() == days)
    old.wait_for("total", "SUCCESS")
    old.stop()

    place.serve()
    send(place, "RERUN_TASK", "total", run_date=days[0], downstream=True)
    until(lambda: (place.root / "dates").read_text().split() == days * 2)


@only_the_second
def test_a_store_that_the_release_could_no_longer_open_starts_again(make_workspace, release):
    weekly = single("weekly", cron="0 9 * * mon")
    place = make_workspace(weekly | {"day_of_week": "1000000"}, settings='timezone = "UTC"')
    old = Released(place, release)
    old.cli("run", "weekly")
    place.define(weekly)
    place.workspace.settings_file.write_text('timezone = "UTC"\nday_starts = "12:00"')
    old.cli("reload")
    old.stop()
    assert "never fires" in place.cli("serve", cwd=release.folder, exits=None, timeout=PATIENCE).stderr

    place.serve()
    place.cli("run", "weekly")
    assert [run.state for run in place.runs("weekly")] == [State.SUCCESS] * 2
