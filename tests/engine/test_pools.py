"""Amounts of pools, and the order of the queue."""

import random
from collections import Counter

import pytest

from easytask_tui.engine.model.events import Verb
from tests.support.play import after, group, single, task
from tests.support.seeds import seeded

POOLS = {"db": 4, "tape": 1}


def test_a_task_takes_its_amount_of_every_pool_or_of_none(play):
    members = {"a": {"db": 2, "tape": 1}, "b": {"db": 1, "tape": 1}, "c": "db", "d": "db"}
    run = play(
        group(**{name: task(pool=pool) for name, pool in members.items()}), pools=POOLS, stored=True
    ).force()
    assert run.launched() == ["a", "c"]
    assert run.why("d").root.facts == ["taken by job/a and job/c", "behind job/b"]
    run.exits("a")
    assert run.launched() == ["b", "d"]


def test_a_higher_priority_goes_first_and_a_refresh_changes_it_for_those_that_wait(play):
    def job(last):
        return group(
            "job", {"priority": 1}, a=task(priority=-1), b=task(), c=task(priority=9), d=task(priority=last)
        )

    run = play(job(0), max_parallel=1, stored=True).force()
    run.load(job(5))
    run.restart()
    run.finish_all()
    assert run.launched() == ["c", "d", "b", "a"]


@pytest.mark.parametrize("way_out", [Verb.TERMINATE_TASK, Verb.HOLD])
def test_small_requests_wait_behind_a_large_one_for_as_long_as_it_waits(play, way_out):
    run = play(group(a=task(pool="db"), large=task(pool={"db": 4}), b=task(pool="db")), pools=POOLS).force()
    assert run.launched() == ["a"]
    assert run.row("large").reason == "waits for 4 slots: the size of the pool db is 4"
    run.send(way_out, "large")
    assert run.launched() == ["b"]


@pytest.mark.parametrize("large", [{"db": 4}, {"db": 3, "tape": 1}])
def test_a_stream_of_urgent_small_requests_overtakes_a_large_one_only_five_times(play, large):
    small = [single(f"s{number}", pool={"db": 2}, priority=9) for number in range(9)]
    run = play(
        *(group(each["name"].upper(), **{each["name"]: each}) for each in small),
        group(large=task(pool=large)),
        pools=POOLS,
        stored=True,
    )
    run.force("S0").force()
    for number in range(1, 7):
        run.until(run.now + 60)
        run.force(f"S{number}").restart()
        run.exits(f"s{number - 1}")
    assert run.launched() == ["s0", "s1", "s2", "s3", "s4", "s5", "large"]


@seeded(20)
def test_no_pool_is_ever_overdrawn_and_everything_runs(play, seed):
    rng, sizes, members = random.Random(seed), {"a": 3, "b": 2, "c": 5}, {}
    for number in range(30):
        pool = {name: rng.randint(1, sizes[name]) for name in rng.sample(sorted(sizes), rng.randint(0, 3))}
        needs = f"S:t{rng.randrange(number)}" if number and rng.random() < 0.6 else None
        members[f"t{number}"] = after(needs, pool=pool, priority=rng.randint(0, 2))
    run = play(group(**members), pools=sizes, max_parallel=rng.choice([2, 64])).force()
    while run.live:
        assert sum((Counter(each.task.pool) for each in run.live.values()), Counter()) <= Counter(sizes)
        run.until(run.now + 1)
        run.exits(rng.choice(sorted(run.live)))
    assert sorted(run.launched()) == sorted(members)


@pytest.mark.parametrize(("before", "now", "starts"), [(None, "tape", []), ("tape", None, ["b"])])
def test_a_running_task_counts_against_the_pool_that_a_refresh_gives_it(start, before, now, starts):
    run = start(single("a", pool=before), group(b=task(pool="tape")), pools=POOLS).force("a")
    run.load(single("a", pool=now), group(b=task(pool="tape")))
    assert run.force().launched() == ["a", *starts]
    run.exits("a")
    assert list(run.live) == ["job/b"]


def test_a_running_task_keeps_its_slot_on_the_host_where_it_runs(start):
    run = start(single("a"), group(b=task()), max_parallel=1).force("a")
    run.load(single("a", run_on_host="db1"), group(b=task()))
    assert run.force().launched() == ["a"]
