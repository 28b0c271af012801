import json
import random
from contextlib import closing
from datetime import date

import pytest
from sqlalchemy import text

from easytask_tui.config.settings import Settings
from easytask_tui.definitions.states import State
from easytask_tui.engine.model.events import Verb
from easytask_tui.store import past, pruning
from easytask_tui.store.archive import Archive
from easytask_tui.store.reader import Reader
from easytask_tui.store.records import Delivery, EventRecord
from tests.support.chaos import disturb, random_workspace
from tests.support.play import Play, after, group, single, task
from tests.support.seeds import seeded

DAY = 86_400


@pytest.fixture
def path(new_store):
    return new_store()


@pytest.fixture
def play(path):
    made = []

    def make(*documents):
        made.append(Play(*documents, store=path))
        return made[-1]

    yield make
    for each in made:
        each.close()


@pytest.fixture
def ask(path):
    def rows(sql):
        with closing(Reader(path)) as reader, reader.snapshot() as connection:
            return [_plain(*row) for row in connection.execute(text(sql))]

    return rows


def _plain(*row):
    values = tuple(str(each) if isinstance(each, date) else each for each in row)
    return values[0] if len(values) == 1 else values


def live_through(run, days):
    for _ in range(days):
        run.until(run.now + DAY)
        run.finish_all()


def prune(run, keep):
    for _ in run.pruning(keep).steps():
        pass


def test_old_runs_go_with_all_that_belongs_to_them(play, ask):
    run = play(group("job", {"trigger_times": "07:59"}, a=task(), b=after("S:a")))
    live_through(run, 10)
    prune(run, 2.5 * DAY)
    assert ask("SELECT run_date FROM run") == ["2027-01-12", "2027-01-13", "2027-01-14"]
    assert ask("SELECT count(*) FROM task_run") == ask("SELECT count(*) FROM attempt") == [6]
    old = ask(f"SELECT name FROM journal WHERE at < {run.now - 2.5 * DAY} ORDER BY name")
    assert old == ["job", "job/a", "job/b"]


@pytest.mark.parametrize("new_store", ["sqlite"], indirect=True)
def test_the_file_stops_growing(play, ask):
    run = play(group("job", {"trigger_times": "07:59"}, **{f"t{n}": task() for n in range(5)}))
    pages = []
    for _ in range(6):
        live_through(run, 10)
        prune(run, 10 * DAY)
        pages += ask("PRAGMA page_count")
    assert pages[5] - pages[2] < (pages[1] - pages[0]) / 2


def test_current_runs_stay_with_their_stories_however_old(play, ask, path):
    run = play(single("failed"), single("running"), single("busy", trigger_times="07:59"))
    run.force("failed").exits("failed")
    run.force("failed").exits("failed", code=3)
    run.force("running")
    for _ in range(5):
        run.until(run.now + DAY)
        run.exits("busy")
    prune(run, DAY)
    assert ask("SELECT job, state FROM run WHERE job != 'busy'") == [
        ("failed", "FAILED"),
        ("running", "RUNNING"),
    ]
    with closing(Reader(path)) as reader:
        assert "".join(entry.state.value for entry in reader.story("failed")) == "AZDRF"
    rows = dict(run.rows)
    run.restart()
    assert run.rows == rows


def test_a_lookback_still_finds_a_run_that_is_older_than_keep(play):
    run = play(
        group("weekly", {"cron": "0 9 * * 1"}, w=task()),
        group("report", {"cron": "0 9 * * 6", "dependency": "S:weekly", "lookback": "7d"}, r=task()),
    )
    run.until("09:00")
    run.exits("w")
    run.until("2027-01-08 08:00")
    run.force("weekly", run_date=date(2027, 1, 10)).exits("w", code=1)
    prune(run, 3600)
    run.restart()
    run.until("2027-01-09 09:00")
    assert run.state("report") is State.RUNNING


def test_the_upstream_of_a_blocked_run_can_still_be_mended(play):
    run = play(
        group("feed", {"trigger_times": "09:00"}, f=task()),
        group("close", {"cron": "0 10 4 * *", "dependency": "S:feed"}, c=task()),
    )
    run.until("09:00")
    run.exits("f", code=1)
    live_through(run, 12)
    prune(run, DAY)
    run.restart()
    assert run.state("close") is State.BLOCKED
    run.send(Verb.MODIFY_TASK_STATUS, "f", status=State.SUCCESS, run_date=date(2027, 1, 4))
    assert run.state("close") is State.RUNNING


def test_a_failure_blocks_the_next_due_run_however_long_that_takes(play, ask):
    weekly = task(depends_on_past=True, day_of_week="1000000")
    run = play(group("job", {"trigger_times": "09:00"}, daily=task(), weekly=weekly))
    run.until("09:00")
    run.exits("weekly", code=1)
    run.finish_all()
    run.send(Verb.ACKNOWLEDGE, all=True)
    live_through(run, 6)
    prune(run, DAY / 2)
    run.restart()
    live_through(run, 1)
    assert run.state("weekly") is State.BLOCKED
    run.send(Verb.MODIFY_TASK_STATUS, "weekly", status=State.SUCCESS, run_date=date(2027, 1, 4))
    assert run.state("weekly") is State.RUNNING
    live_through(run, 3)
    prune(run, DAY / 2)
    assert ask("SELECT run_date FROM run") == ["2027-01-14"]


def test_a_failure_that_a_new_run_has_replaced_blocks_nothing_after_pruning(play):
    weekly = task(depends_on_past=True, day_of_week="1000000")
    run = play(group("job", {"trigger_times": "09:00"}, daily=task(), weekly=weekly))
    run.until("09:00")
    run.exits("weekly", code=1)
    run.finish_all()
    run.force()
    run.finish_all()
    live_through(run, 6)
    prune(run, DAY / 2)
    run.restart()
    live_through(run, 1)
    assert run.state("weekly") is State.SUCCESS


def fail_a_weekly_call(play):
    """The calling job runs every day, so neither of the two runs is the latest of its job."""
    load = group("load", run=task(cmd="load", depends_on_past=True))
    steps = {"weekly": {"call": "load", "day_of_week": "1000000"}, "daily": {"call": "load"}}
    run = play(load, group("job", {"trigger_times": "09:00"}, **steps))
    run.until("09:00")
    run.finish("load", 1)
    run.finish_all()
    assert (run.state("job/weekly"), run.state("job/daily")) == (State.FAILED, State.SUCCESS)
    run.send(Verb.ACKNOWLEDGE, all=True)
    live_through(run, 6)
    return run, load


def test_a_called_run_that_failed_blocks_the_next_call_of_its_step(play, ask):
    run, _ = fail_a_weekly_call(play)
    prune(run, DAY / 2)
    assert ask("SELECT job FROM run WHERE run_date < '2027-01-10' ORDER BY id") == ["job", "load"]
    run.restart()
    live_through(run, 1)
    assert (run.state("job/weekly"), run.state("job/daily")) == (State.FAILED, State.SUCCESS)
    prune(run, DAY / 2)
    assert ask("SELECT DISTINCT run_date FROM run") == ["2027-01-11"]


def test_it_goes_once_its_step_is_removed(play, ask):
    run, load = fail_a_weekly_call(play)
    run.load(load, group("job", {"trigger_times": "09:00"}, daily={"call": "load"}))
    prune(run, DAY / 2)
    assert ask("SELECT DISTINCT run_date FROM run") == ["2027-01-10"]


def test_a_failure_with_custom_parameters_blocks_the_next_run_with_the_same(play, ask):
    run = play(group("job", {"params": {"region": "eu"}}, load=task(depends_on_past=True)))
    run.force(params={"region": "us"})
    run.exits("load", code=1)
    run.send(Verb.ACKNOWLEDGE, all=True)
    for region in ("asia", "africa"):
        run.force(params={"region": region})
        live_through(run, 1)
    prune(run, DAY / 2)
    run.restart()
    run.force(params={"region": "us"})
    assert run.state("load") is State.BLOCKED
    run.send(Verb.ACKNOWLEDGE, all=True)
    run.force(params={"region": "asia"})
    live_through(run, 1)
    prune(run, DAY / 2)
    assert ask("SELECT run_date FROM run") == ["2027-01-06", "2027-01-06"]


def test_a_pruned_trigger_does_not_fire_again_when_the_clock_goes_back(play):
    run = play(single("x", trigger_times="07:59", catchup="all"))
    live_through(run, 5)
    prune(run, 1)
    run.launched()
    run.restart("2027-01-05 07:00")
    live_through(run, 3)
    assert run.launched() == []


def test_a_version_goes_with_its_last_run(play, ask):
    run = play(single("x", cmd="first"), single("y", cmd="old"))
    run.force("x").force("y").finish_all()
    run.load(single("x", cmd="second"), single("y", cmd="new"))
    live_through(run, 3)
    run.force("x").finish_all()
    prune(run, DAY)
    assert sorted(json.loads(each)["cmd"] for each in ask("SELECT document FROM definition")) == [
        "new",
        "old",
        "second",
    ]


def test_events_and_alerts_go_but_not_a_waiting_alert_a_fresh_key_or_the_last_id(play, ask):
    run = play(single("x"))
    for number, age in enumerate([9 * DAY, 9 * DAY, -99 * DAY, 5 * DAY, 3600, 3000], 1):
        at = run.now - age
        run.extras.events.append(EventRecord(number, "NOTE", "x", "dana", "cli", at, True, ""))
        due = at if number == 2 else None
        run.extras.deliveries[number] = Delivery(number, at, "x", 1, "FAILED", "n", {}, "", "", due_at=due)
    run.jump(run.now)
    prune(run, 60)
    assert ask("SELECT id FROM event ORDER BY id") == [3, 5, 6]
    assert ask("SELECT id FROM delivery ORDER BY id") == [2, 3, 6]


def test_each_step_is_small_and_leaves_no_half_of_a_run(play, ask, monkeypatch):
    monkeypatch.setattr(pruning, "ROWS_IN_A_STEP", 4)
    run = play(group("job", {"trigger_times": "07:59"}, **{f"t{n}": task() for n in range(10)}))
    live_through(run, 3)
    size = "SELECT (SELECT count(*) FROM task_run) + (SELECT count(*) FROM journal)"
    (first,) = (before,) = ask(size)
    for _ in run.pruning(1).steps():
        (now,) = ask(size)
        assert before - now <= 4
        assert set(ask("SELECT (SELECT count(*) FROM task_run WHERE run_id = run.id) FROM run")) == {10}
        before = now
    assert before < first / 2


class Undated(Play):
    """An event that names a pruned run is rightly refused."""

    def ask(self, verb, target=None, **options):
        if options.keys().isdisjoint({"run_date", "run_id", "at"}) and verb is not Verb.BACKFILL:
            return super().ask(verb, target, **options)
        return None


@seeded(4)
def test_pruning_changes_neither_what_runs_nor_the_replay_of_what_is_kept(tmp_path, seed):
    def history(pruned):
        rng, path, keep = random.Random(seed), tmp_path / f"{pruned}.db", 7200
        with closing(Undated(*random_workspace(rng), store=path)) as run, closing(Reader(path)) as reader:
            for step in range(120):
                disturb(run, rng)
                if step % 10 == 9:
                    if pruned:
                        prune(run, keep)
                    run.restart()
            replay = [
                each
                for each in past.shown_at(reader, past.mark_at(reader, run.now - keep).position)
                if each.state
            ]
            return [each.key for each in run.launches], run.rows, replay

    assert history(pruned=True) == history(pruned=False)


@seeded(3)
def test_pruning_changes_nothing_that_depends_on_past_lets_start(tmp_path, seed):
    def launches(pruned):
        rng = random.Random(seed)

        def seldom():
            return {"day_of_week": rng.choice(["1000000", "1001000", "0000010", "1111111"])}

        params = {"params": {"region": "eu"}}
        load = group("load", params, run=task(depends_on_past=True))
        middle = group("middle", params, inner={"call": "load"})
        steps = {
            "own": task(depends_on_past=True, **seldom()),
            "plain": {"call": "load", **seldom()},
            "deep": {"call": "middle", **seldom()},
            "each": {"call": "load", "for_each": ["a", "b"], "with": {"region": "${E:EASYTASK_ITEM}"}},
        }
        steps["each"] |= seldom()
        job = group("job", {"trigger_times": "09:00", **params}, daily=task(), **steps)
        with closing(Play(load, middle, job, store=tmp_path / f"{pruned}.db")) as run:
            for _ in range(16):
                run.until(run.now + DAY)
                if rng.random() < 0.2:
                    target = rng.choice(["job", "load"])
                    run.ask(Verb.FORCE_RUN_TASK, target, params=rng.choice([{}, {"region": "us"}]))
                while run.live:
                    run.exits(next(iter(run.live)), code=int(rng.random() < 0.1))
                run.ask(Verb.ACKNOWLEDGE, all=True)
                if pruned:
                    prune(run, DAY / 2)
                run.restart()
            return [each.key for each in run.launches]

    assert launches(pruned=True) == launches(pruned=False)


def test_a_run_can_be_asked_about_while_it_is_pruned_and_afterwards(play, ask, path, monkeypatch):
    monkeypatch.setattr(pruning, "ROWS_IN_A_STEP", 1)
    run = play(group("job", {"trigger_times": "07:59"}, a=task(), old=task()))
    live_through(run, 1)
    run.load(group("job", {"trigger_times": "07:59"}, a=task()))
    live_through(run, 4)
    with closing(Reader(path)) as reader:
        shown = past.beside(reader, "job", past.last(reader, "job").place, -9)[0]
        assert past.names(reader, "job", [shown.version]) == ["job", "job/a", "job/old"]
        for _ in run.pruning(DAY).steps():
            whole = Archive(reader, Settings()).whole_run(shown.id)
            assert whole is None or list(whole[0].tasks) == ["a", "old"]
            assert past.names(reader, "job", [shown.version])[:2] == ["job", "job/a"]
        assert past.head(reader, shown.id) is whole is None
        assert past.names(reader, "job", [shown.version]) == ["job", "job/a"]
    assert ask("SELECT count(*) FROM definition") == [1]
