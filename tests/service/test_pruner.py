import os
import time

import pytest

from easytask_tui.runners import logs_folder
from easytask_tui.service import log, pruner, scheduler
from tests.support.play import single
from tests.support.serving import send
from tests.support.waiting import until

DAY = 86_400


def test_a_jump_costs_a_few_days_of_ninety_and_steady_time_makes_up_for_an_outage():
    keep, now = 90 * DAY, 1e9
    assert pruner.believed_time(now, 3600, now + 3600, keep) == now + 3600
    assert pruner.believed_time(now, 3650 * DAY, now + 3650 * DAY, keep) < now + 4 * DAY
    assert pruner.believed_time(now, -DAY, now - DAY, keep) == now - DAY
    assert pruner.believed_time(now, 20, now + 20, keep=30, watched=20) == now + 20  # after a slow pass
    believed, step = now, 30 * DAY
    for _ in range(10 * 24):
        now += step
        believed, step = pruner.believed_time(believed, step, now, keep), 3600
    assert believed == now


def run_once(place, name):
    before = place.row(name).run_id
    send(place, "FORCE_RUN_TASK", name)
    until(lambda: (row := place.row(name)).run_id != before and row.state.name == "SUCCESS")
    return place.row(name).attempt_key


def test_a_scheduler_prunes_runs_and_their_logs_but_not_the_files_that_a_task_names(served):
    place = served(single("x", cmd="echo hello", stdout=".easytask/logs/mine.out"), settings='keep = "1s"')
    *_, last = (run_once(place, "x") for _ in range(3))
    logs = place.workspace.logs
    until(lambda: {str(path.relative_to(logs).with_suffix("")) for path in logs.glob("*/*")} == {last})
    assert len(place.runs()) == 1
    assert (logs / "mine.out").read_text() == "hello\n" * 3


def test_a_scheduler_whose_clock_jumps_ten_years_keeps_its_history(served, monkeypatch):
    monkeypatch.setattr(pruner, "_LONGEST_BETWEEN_PASSES", 0.05)
    monkeypatch.setattr(scheduler, "_LONGEST_SLEEP", 0.05)
    place = served(single("x"))
    for _ in range(3):
        run_once(place, "x")
    real = time.time
    monkeypatch.setattr(time, "time", lambda: real() + 3650 * DAY)
    for _ in range(3):
        now = time.time()
        until(lambda now=now: place.read(lambda reader: reader.scheduler().pruned_at) > now)
    assert len(place.runs()) == len(list(place.workspace.logs.glob("*/*.status"))) == 3


def test_only_old_files_of_forgotten_attempts_are_deleted(tmp_path):
    kept = ["1970-01-02/2.1.ff.out", "1970-01-02/notes.out", "1970-01-02/3.1.ff.out", "mine/4.1.ff.out"]
    for name in ["1970-01-01/1.1.ff.status", "1970-01-01/1.1.ff.err.skipped", *kept]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
        os.utime(tmp_path / name, (0, 20 * DAY if "/3." in name else 0))
    logs_folder.prune(tmp_path, 10 * DAY, lambda keys: {"1970-01-02/2.1.ff"})
    assert {str(path.relative_to(tmp_path)) for path in tmp_path.rglob("*")} == {*kept, "1970-01-02", "mine"}


def test_the_schedulers_own_log_is_bounded(make_workspace, monkeypatch):
    monkeypatch.setattr(log, "_LARGEST", 1000)
    workspace = make_workspace().workspace
    workspace.state_dir.mkdir()
    with log.logging_to(workspace):
        for number in range(1000):
            log.log.info("line %d", number)
    assert sum(path.stat().st_size for path in workspace.state_dir.iterdir()) <= 4000
    assert workspace.scheduler_log.read_text().endswith("line 999\n")


@pytest.mark.parametrize("written", ["90", '"90"', '"6m"', '"3M"'])
def test_a_keep_that_may_have_meant_days_or_months_is_refused(make_workspace, easytask, written):
    printed = easytask(make_workspace(single("x"), settings=f"keep = {written}"), "check", exits=1)
    assert 'as in keep = "90d"' in printed.out + printed.err
