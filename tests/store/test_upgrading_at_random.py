"""Random workspaces, played by each earlier release, look the same after the migration and go on from there."""

import json
import random
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import pytest

from easytask_tui.engine.explain.wording import describe
from easytask_tui.engine.model.attempts import Launch
from easytask_tui.engine.model.causes import NotLoaded
from easytask_tui.engine.model.runs import Origin
from easytask_tui.engine.rules import staleness
from tests.support.chaos import disturb
from tests.support.play import Play
from tests.support.seeds import seeds

PLAYS = seeds(5, found=[219])  # that one has a queued failure handler
SAME = ("run_id", "started_at", "finished_at", "attempt", "exit_code", "disabled", "held", "ignored")
SIGNS = {"STALE", "BYPASSED", "WILL_BYPASS", "LATE", "MISSED", "OVERLAPPED", "AWAITS_APPROVAL"}
OF_COMMANDS = ("SUCCESS", "FAILED", "TERMINATED", "REJECTED")
RESULTS = "SELECT id, state FROM run UNION ALL SELECT id, state FROM task_run"


@pytest.fixture(scope="module")
def played(release, tmp_path_factory):
    folder, script = tmp_path_factory.mktemp("played"), Path(__file__).parent / "formats/play_at_random.py"
    subprocess.run([sys.executable, script, folder, *map(str, PLAYS)], cwd=release.folder, check=True)
    return folder


def query(store, text):
    with closing(sqlite3.connect(store)) as connection:
        return connection.execute(text).fetchall()


@pytest.mark.seeded
@pytest.mark.parametrize("seed", PLAYS)
def test_nothing_changes_or_starts_and_then_it_goes_on(release, played, seed, tmp_path, shared_sql):
    before = json.loads((played / f"{seed}.json").read_text())
    store = Path(shutil.copy(played / f"{seed}.db", tmp_path))
    at = datetime.fromtimestamp(before["now"], UTC).replace(tzinfo=None).isoformat()
    with closing(Play(*before["documents"], store=store, at=at, pools={"db": 3})) as run:
        assert run.launches == []
        assert run.engine.live.keys() >= set(before["live"])
        run.rows = {row.name: row for row in run._reader.rows()}
        old, new = dict(query(played / f"{seed}.db", RESULTS)), dict(query(store, RESULTS))
        if release.format == "0001":  # what was skipped, blocked or open there is judged by later rules
            assert {each: new[each] for each, state in old.items() if state in OF_COMMANDS} == {
                each: state for each, state in old.items() if state in OF_COMMANDS
            }
            check_the_words(run, played / f"{seed}.db")
        else:
            if not meets_a_new_rule(run, played / f"{seed}.db", new.keys() - old.keys()):
                assert new == old
                check_the_grid(run, before)
                old_kinds = (list(each) for each in run.problems() if each[0] != "approval")
                assert list(old_kinds) == before["problems"]
            check_staleness(run, played / f"{seed}.db", store)

        launches = (each for each in run.engine.live_instructions() if isinstance(each, Launch))
        run.live = {launch.full_name: launch for launch in launches}
        rng = random.Random(seed)
        for _ in range(40):
            disturb(run, rng, may_refresh=False)


def meets_a_new_rule(run, old_store, added):
    """A trigger from before its schedule was loaded now blocks what needs it, and a teardown is never stale."""
    history = run.engine.board.history
    stale = query(old_store, "SELECT run_id, id FROM task_run WHERE stale IS NOT NULL")
    members = (
        task for run_id, each in stale for task in history.get(run_id).tasks.values() if task.id == each
    )
    blocks = any(isinstance(history.get(each).cause, NotLoaded) for each in added)
    return blocks or any(task.definition.teardown_of for task in members)


def check_the_words(run, old_store):
    """Format 0001 kept only words. The causes that are made from them say the same."""
    kept = "SELECT id, reason FROM run WHERE phase = 'CLOSED' AND NOT provisional AND NOT void"
    for run_id, words in query(old_store, kept + " OR origin = 'MISSED'"):
        if (stored := run.engine.board.history.get(run_id)).origin is not Origin.OVERLAPPED:
            assert describe(stored.cause) == words


def check_the_grid(run, before):
    """A row that showed no run may now show last night's."""
    assert run.rows.keys() >= before["rows"].keys()
    for name, old in before["rows"].items():
        row = run.rows[name]
        if old["run_id"]:
            assert {key: getattr(row, key) for key in SAME} == {key: old[key] for key in SAME}, name
            signs = SIGNS.intersection(sign.name for sign in row.signs)
            assert (row.state.name, signs) == (old["state"], SIGNS.intersection(old["signs"])), name


def check_staleness(run, old_store, store):
    """The stored flag is only a cache now, so every result is compared afresh."""
    board, stale = run.engine.board, set()
    was_stale = {each for (each,) in query(old_store, "SELECT id FROM task_run WHERE stale IS NOT NULL")}
    for (run_id,) in query(store, "SELECT id FROM run"):
        for task in board.history.get(run_id).tasks.values():
            staleness.compare(board, task)
            stale.update([task.id] if task.stale else [])
            if task.definition.teardown_of:
                was_stale.discard(task.id)
    assert stale == was_stale
    run.jump(run.now)
