import shutil
import sqlite3
import stat
from contextlib import closing

import pytest

from easytask_tui.service.client import Sender
from easytask_tui.service.presence import Mode
from easytask_tui.service.starting.startup import open_scheduler
from easytask_tui.store.reader import Reader
from tests.support.play import group, single
from tests.support.serving import send
from tests.support.waiting import until
from tests.support.workspaces import counted, gated


@pytest.fixture
def file(tmp_path):
    return tmp_path / "odd ?#% backup.db"


def stop(place):
    Sender(place.workspace, "cli").stop_scheduler()


def run(place, name):
    send(place, "FORCE_RUN_TASK", name)
    return place.wait_for(name, "SUCCESS")


def test_a_backup_taken_under_load_is_whole_private_and_one_file(served, easytask, tmp_path):
    members = {f"t{n}": {"cmd": "true"} for n in range(150)}
    place = served(group("job", {"max_parallel": 2}, **members))
    send(place, "FORCE_RUN_TASK", "job")
    file = tmp_path / "backups" / "b.db"
    file.parent.mkdir()
    for _ in range(4):
        easytask(place, "backup", file, "--force")
        with closing(Reader(file)) as reader:
            head, *rows = reader.rows()
            done = [each.name for each in reader.members_of(head.run_id) if each.state.name == "SUCCESS"]
        assert done == [row.name for row in rows if row.state.name == "SUCCESS"]
        assert head.done == len(done)
    assert list(file.parent.iterdir()) == [file]
    assert stat.S_IMODE(file.stat().st_mode) == 0o600


def test_a_backup_overwrites_nothing_by_accident(served, easytask, file, tmp_path):
    place, other = served(single("x")), served(single("y"))
    easytask(place, "backup", file)
    before = file.read_bytes()
    assert "--force" in easytask(place, "backup", file, exits=1).err
    assert file.read_bytes() == before
    for target, words in [
        (place.root / "jobs" / "jobs.json", "is not a backup"),
        (other.workspace.database, "is not a backup"),
        (place.workspace.database, "among the state"),
        (tmp_path, "is a folder"),
        (tmp_path / "no" / "b.db", "No such file or directory"),
    ]:
        assert words in easytask(place, "backup", target, "--force", exits=1).err


def test_with_no_store_there_is_nothing_to_back_up(make_workspace, easytask, file):
    assert "nothing to back up" in easytask(make_workspace(single("x")), "backup", file, exits=1).err
    assert not file.exists()


@pytest.mark.parametrize("store", ["whole", "damaged", "gone with its logs"])
def test_after_a_restore_nothing_runs_twice(served, easytask, file, store):
    place = served(
        group("etl", a={"cmd": gated("a")}, b={"cmd": counted("b"), "dependency": "S:a"}),
        group("after", {"dependency": "S:etl or T:etl"}, c={"cmd": counted("c")}),
        single("tick", every="1s", catchup="all", cmd="true"),
        single("fresh"),
    )
    send(place, "FORCE_RUN_TASK", "etl")
    place.wait_for("a", "RUNNING")
    easytask(place, "backup", file)
    place.open_gate("a")
    place.wait_for("after", "SUCCESS")
    ticks = len(place.runs("tick"))
    until(lambda: len(place.runs("tick")) >= ticks + 3)
    send(place, "DISABLE_TASK", "tick")
    until(lambda: all(each.finished_at for each in place.runs()))
    stop(place)
    before, last_event = place.runs(), place.events()[-1].id
    ran = [each for each in before if each.started_at]
    if store == "damaged":
        for path in place.workspace.state_dir.glob("easytask.db*"):
            path.write_bytes(b"noise" * 999)
    elif store != "whole":
        shutil.rmtree(place.workspace.state_dir)

    told = easytask(place, "restore", file).err
    assert "\n  etl, " in told
    assert "will not be run:\n  tick: " in told
    assert ("DISABLE_TASK tick" in told) == ("\n  after: 1" in told) == (store == "whole")
    restored = {each.run_id for each in place.runs()}
    place.serve()
    fresh = run(place, "fresh")
    until(lambda: any(each.started_at and each.run_id not in restored for each in place.runs("tick")))

    assert [len(place.starts(name)) for name in "abc"] == [1, 1, 1]
    assert [place.state(name) for name in ("etl", "b", "after")] == ["TERMINATED", "TERMINATED", "IDLE"]
    assert place.state("a") == ("FAILED" if store.startswith("gone") else "SUCCESS")
    new_ticks = {
        each.scheduled_at for each in place.runs("tick") if each.started_at and each.run_id not in restored
    }
    assert not new_ticks & {each.scheduled_at for each in ran if each.name == "tick"}
    if not store.startswith("gone"):
        assert fresh.run_id > max(each.run_id for each in ran)
    if store == "whole":
        (aside,) = place.workspace.state_dir.glob("replaced-*/easytask.db")
        with closing(Reader(aside)) as reader:
            assert reader.runs() == before
        assert [each.event for each in place.events() if each.id == last_event + 1] == ["RESTORE"]

    send(place, "RERUN_TASK", "etl")
    place.wait_for("after", "SUCCESS")


def test_ids_made_since_the_backup_are_not_given_again_and_a_restore_can_be_undone(served, easytask, file):
    place = served(single("x"), single("y"))
    easytask(place, "backup", file)
    dropped = run(place, "x").run_id
    stop(place)
    easytask(place, "restore", file)
    assert place.runs() == []
    (aside,) = place.workspace.state_dir.glob("replaced-*/easytask.db")
    with closing(open_scheduler(place.workspace, Mode.SERVICE)) as scheduler:
        assert scheduler.engine.board.new_id() > dropped
    easytask(place, "restore", aside)
    assert [each.run_id for each in place.runs()] == [dropped]


def test_a_restore_waits_for_the_scheduler_and_its_commands(served, easytask, file):
    place = served(single("x", cmd=gated("x")))
    easytask(place, "backup", file)
    send(place, "FORCE_RUN_TASK", "x")
    place.wait_for("x", "RUNNING")
    assert "easytask stop" in easytask(place, "restore", file, exits=1).err
    stop(place)
    (pid,) = until(lambda: place.starts("x"))
    assert str(pid) in easytask(place, "restore", file, exits=1).err
    assert place.state("x") == "RUNNING"


def cut_short(file):
    file.write_bytes(file.read_bytes()[:20_000])


def from_the_future(file):
    with closing(sqlite3.connect(file)) as database, database:
        database.execute("UPDATE alembic_version SET version_num = '9999'")


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (cut_short, "malformed"),
        (from_the_future, "newer version"),
        (lambda file: file.write_text("some notes\n" * 99), "not a database"),
        (lambda file: file.write_text(""), "is not a store"),
        (lambda file: file.unlink(), "is not a file"),
    ],
)
def test_a_bad_backup_is_refused_and_changes_nothing(served, easytask, file, spoil, words):
    place = served(single("x"))
    easytask(place, "backup", file)
    run(place, "x")
    stop(place)
    spoil(file)
    names = sorted(place.workspace.state_dir.iterdir())
    assert words in easytask(place, "restore", file, exits=1).err
    assert (place.state("x"), sorted(place.workspace.state_dir.iterdir())) == ("SUCCESS", names)
