"""The last release, run for real from the repository's history, hands its work to today's code."""

import compileall
import sqlite3
import subprocess
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest

from easytask_tui.definitions.states import State
from tests.support.cluster import broker, machine, make_broker, on, output_of  # noqa: F401
from tests.support.play import group, single
from tests.support.serving import send
from tests.support.waiting import until
from tests.support.workspaces import counted, gated, is_running

RELEASE = "356c6a1"


@pytest.fixture(scope="module")
def release(request, tmp_path_factory):
    """A folder in which `python -m easytask_tui` is the release."""
    command = ["git", "archive", RELEASE, "easytask_tui"]
    try:
        archive = subprocess.run(command, cwd=request.config.rootpath, capture_output=True, check=True)
    except (OSError, subprocess.CalledProcessError):
        pytest.skip(f"this is not a git clone that has the commit {RELEASE}")
    folder = tmp_path_factory.mktemp("release")
    subprocess.run(["tar", "-x"], cwd=folder, input=archive.stdout, check=True)
    compileall.compile_dir(folder, quiet=1)
    return folder


class Released:
    """The release's scheduler and commands in a workspace."""

    def __init__(self, place, folder):
        self._place, self._folder = place, folder
        self._scheduler = place.serve(cwd=folder)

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
        assert format_of(self._place.workspace.database) == "0001"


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
    assert format_of(place.workspace.database) != "0001"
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
    worker, old = machine(broker.url, "db").start(cwd=release), Released(place, release)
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


def test_file_sensors_of_the_release_give_way_to_the_watcher(make_workspace, release):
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
    until(lambda: not any(map(is_running, supervisors)), "the release's supervisors to end")
    (place.root / "y").touch()
    place.wait_for("y", "SUCCESS")
