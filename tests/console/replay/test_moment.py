"""Replay shows what was live."""

import random
from contextlib import closing
from zoneinfo import ZoneInfo

import pytest

from easytask_tui.console import live as live_module
from easytask_tui.console.replay.moment import read_moment
from easytask_tui.console.rows.outline import Outline
from easytask_tui.console.rows.tree import Tree
from easytask_tui.definitions.moments import parse_past
from tests.support.chaos import disturb, random_workspace
from tests.support.play import instant
from tests.support.seeds import seeded


def as_shown(rows):
    return {row.name: (row.kind, row.state, row.reason, row.run_id, row.stale) for row in rows}


@seeded(5)
def test_replay_equals_the_states_that_were_live(staged, seed):
    rng = random.Random(seed)
    run, live = staged(*random_workspace(rng)), {}
    for step in range(60):
        if step >= 57:  # last, since `disturb` needs every job
            documents = random_workspace(rng)
            run.load(*documents[: rng.randint(1, 4)], *documents[4:])  # groups may wait for the single tasks
        elif rng.random() < 0.05:
            run.restart()
        else:
            disturb(run, rng)
        live[run.now] = as_shown(run.rows.values())

    with closing(live_module.open_reads(run.workspace)) as reads:
        outline, moment = Outline(), None

        def go_to(mark):
            nonlocal moment
            moment = read_moment(reads, mark, moment, run.rows.get)
            (outline.replace if isinstance(moment.rows, Tree) else outline.update)(moment.rows)
            return as_shown(outline.rows)

        for at in rng.sample(list(live), len(live)):
            assert go_to(reads.mark_at(at)) == live[at]

        stepped, mark = {}, reads.last_change()
        while mark:
            stepped[mark.at] = go_to(mark)
            earlier = reads.step(mark.position, forward=False)
            assert not earlier or reads.step(earlier.position, forward=True).at <= mark.at
            mark = earlier
        for at, shown in live.items():
            assert stepped[max(each for each in stepped if each <= at)] == shown


@pytest.mark.parametrize(
    ("typed", "shown", "meant"),
    [
        ("2:05", "2027-01-02 23:00", "2027-01-02 02:05"),
        ("00:00", "07:00", "00:00"),
        ("23:30:15", "07:00", "2027-01-03 23:30:15"),
        ("2h", "2027-01-01 00:00", "06:00"),
        ("-90m", "07:00", "06:30"),
        (" 1d ago", "07:00", "2027-01-03 08:00"),
        ("now", "07:00", "08:00"),
        ("2027-01-03 02:05", "07:00", "2027-01-03 02:05"),
        ("2027-01-03T02:05Z", "07:00", "2027-01-03 02:05"),
    ],
)
def test_a_typed_time_is_in_the_past(typed, shown, meant):
    assert parse_past(typed, instant(shown), instant("08:00"), ZoneInfo("UTC")) == instant(meant)


@pytest.mark.parametrize("typed", ["2027-01-05 02:00", "soon", "", "25:00"])
def test_anything_else_is_refused(typed):
    with pytest.raises(ValueError, match=r"yet to come|not a time"):
        parse_past(typed, instant("07:00"), instant("08:00"), ZoneInfo("UTC"))
