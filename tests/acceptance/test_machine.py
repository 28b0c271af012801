"""What the machine can do to a workspace: its state deleted, moved or emptied, its files emptied, its zone changed."""

import os
import shutil
import signal
import subprocess
import zoneinfo
from copy import copy
from datetime import UTC, datetime
from pathlib import Path

import pytest

from easytask_tui.config.workspace import Workspace
from easytask_tui.service import lock, on_disk
from easytask_tui.service.presence import probe
from tests.support.play import single
from tests.support.serving import send
from tests.support.waiting import PATIENCE, until
from tests.support.workspaces import Place, counted, gated


def with_a_hook(web):
    return f'[notifiers]\nhook = "http://{web.up().address}/"'


def test_a_scheduler_whose_state_is_deleted_starts_nothing_more_and_leaves_the_next_alone(
    make_workspace, web
):
    tick = single("tick", cmd="echo $EASYTASK_RUN_ID >> ids", every="1s")
    place = make_workspace(tick, settings=with_a_hook(web))
    first = place.serve(stderr=subprocess.PIPE, text=True)
    place.wait_for("tick", "SUCCESS")
    first.send_signal(signal.SIGSTOP)
    place.workspace.state_dir.rename(place.root / "gone")
    shutil.rmtree(place.root / "gone", ignore_errors=True)  # the last tick may still be writing there
    second = place.serve("--held")
    before = (place.root / "ids").read_text()
    first.send_signal(signal.SIGCONT)

    assert "scheduler.lock was replaced" in first.communicate(timeout=PATIENCE)[1]
    assert (first.returncode, (place.root / "ids").read_text()) == (1, before)
    assert [each.json["title"] for each in web.requests] == ["easytask has stopped: its state is lost"]
    assert probe(place.workspace).pid == second.pid
    send(place, "RELEASE", all=True)
    place.wait_for("tick", "SUCCESS")


@pytest.mark.parametrize(
    "harm",
    [os.unlink, lambda store: os.unlink(f"{store}-wal"), lambda store: os.truncate(store, 0)],
    ids=["store deleted", "log deleted", "store emptied"],
)
def test_so_does_one_whose_store_is_harmed(served, web, harm):
    place = served(settings=with_a_hook(web))
    harm(place.workspace.database)
    assert "easytask.db" in until(lambda: web.requests)[0].json["message"]
    until(lambda: not lock.is_held(place.workspace))


def test_a_job_outlives_a_move_of_its_workspace(make_workspace, web):
    job = single("long", cmd=f"echo n=1 > $EASYTASK_OUTPUT; {gated('long')}; echo after; exit 7")
    old = make_workspace(job, settings=with_a_hook(web))
    first = old.serve()
    send(old, "FORCE_RUN_TASK", "long")
    old.wait_for("long", "RUNNING")
    until(lambda: old.starts("long"))
    new = copy(old)
    new.root = old.root.rename(old.root.with_name("moved"))
    new.workspace = Workspace(new.root)
    try:
        assert first.wait(PATIENCE) == 1 and not old.root.exists()
        assert "still be running: long" in web.requests[0].json["message"]
        new.serve()
        assert "adopted 1 attempt" in probe(new.workspace).recovery
        new.open_gate("long")
        assert (new.wait_for("long", "FAILED").exit_code, len(new.starts("long"))) == (7, 1)
        assert "after" in new.cli("scheduler", "task-run-logs", "long").stdout
    finally:
        new.clear_away()
        new.root.rename(old.root)


def test_a_damaged_store_is_refused_with_both_ways_out(make_workspace, easytask, tmp_path):
    place = make_workspace(single("x", cmd=counted("x")))
    store = place.workspace.database
    easytask(place, "run", "x")
    easytask(place, "backup", tmp_path / "copy.db")
    for left in (b"", store.read_bytes()[:50], b"not a store" * 1000):
        store.write_bytes(left)
        Path(f"{store}-wal").unlink(missing_ok=True)
        for command in (["run", "x"], ["scheduler", "task-statuses"]):
            said = easytask(place, *command, exits=1).err
            assert "easytask restore" in said and "afresh" in said
        assert store.read_bytes() == left
    store.write_bytes(b"")
    assert "easytask restore" in place.cli("serve", exits=1).stderr
    easytask(place, "restore", tmp_path / "copy.db")
    assert len(place.runs("x")) == 1
    store.unlink()
    easytask(place, "run", "x")
    assert (len(place.runs("x")), len(place.starts("x"))) == (1, 2)


@pytest.mark.parametrize("put", [os.symlink, shutil.copy], ids=["linked", "copied"])
def test_a_reload_applies_the_machines_new_zone_and_says_so(make_workspace, tmp_path, put):
    def set_zone(name):
        (tmp_path / "localtime").unlink(missing_ok=True)
        put(
            next(path for each in zoneinfo.TZPATH if (path := Path(each, name)).exists()),
            tmp_path / "localtime",
        )

    def hours():
        return [datetime.fromtimestamp(place.row(name).next_at, UTC).hour for name in ("here", "fixed")]

    set_zone("Asia/Tokyo")
    place = make_workspace(
        single("here", trigger_times="12:00"), single("fixed", trigger_times="12:00", timezone="UTC")
    )
    place.serve(env=os.environ | {"TZ": str(tmp_path / "localtime")})
    assert (send(place, "REFRESH_GRAPH").reason, hours()) == ("nothing changed", [3, 12])
    set_zone("Asia/Dubai")
    assert (on_disk.ask(place.workspace).changed, hours()) == (["here"], [3, 12])
    assert "time zone changed" in send(place, "REFRESH_GRAPH").reason
    assert (hours(), send(place, "REFRESH_GRAPH").reason) == ([8, 12], "nothing changed")


@pytest.mark.parametrize("blank", ["", "\ufeff\n"])
def test_an_emptied_file_is_an_error_if_anything_loaded_needs_it(make_workspace, easytask, blank):
    place = make_workspace(single("x", cmd=counted("x"), calendar="days"))
    (place.root / "calendars").mkdir()
    for unused in ("calendars/other.csv", "jobs/other.json", "jobs/other.yaml"):
        (place.root / unused).write_text(blank)
    calendar, jobs = place.root / "calendars/days.csv", place.root / "jobs/jobs.json"
    calendar.write_text("2020-12-25\n")
    assert "0 errors, 3 warnings" in easytask(place, "check").out
    place.serve()
    for path, partly in ((calendar, ["refresh-calendar"]), (jobs, ["refresh-task", "x"])):
        whole = path.read_text()
        path.write_text(blank)
        for command in (["check"], ["events", "refresh-graph"], ["events", *partly]):
            assert f"{path.name}: this file is empty" in "".join(easytask(place, *command, exits=1))
        path.write_text(whole)
    easytask(place, "stop")
    jobs.write_text(blank)
    assert "this file is empty" in easytask(place, "run", "x").err and len(place.starts("x")) == 1
    jobs.write_text("[]")
    easytask(place, "check")


def test_a_calendar_in_use_that_has_run_out_is_a_problem_until_it_is_filled_in(make_workspace, easytask, web):
    def problems():
        return [(each["kind"], each["name"]) for each in easytask(place, "problems", "-o", "json").json]

    place = make_workspace(single("x", calendar="days"), settings=f'alert = "hook"\n{with_a_hook(web)}')
    (place.root / "calendars").mkdir()
    for name in ("days", "unused"):
        (place.root / f"calendars/{name}.csv").write_text("2019-12-25\n2020-12-25\n")
    place.serve()
    assert until(problems) == [("calendar", "days")]
    assert "easytask reload" in until(lambda: web.requests)[0].json["message"]
    (place.root / "calendars/days.csv").write_text("".join(f"{year}-12-25\n" for year in range(2019, 2100)))
    easytask(place, "reload")
    until(lambda: not problems())


def test_backups_work_in_paths_that_are_not_utf8(tmp_path, web):
    odd = tmp_path / os.fsdecode(b"caf\xe9")
    place = Place(odd / "ops", [single("x", cmd="false", alert="hook")], with_a_hook(web))
    place.cli("run", "x", exits=1)
    place.cli("backup", odd / os.fsdecode(b"\xff?.db"))
    place.cli("restore", odd / os.fsdecode(b"\xff?.db"))
    assert (len(place.runs("x")), place.events()[-1].event, len(web.requests)) == (1, "RESTORE", 1)
