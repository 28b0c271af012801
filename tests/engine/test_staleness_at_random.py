"""Random networks of groups, judged by a model that knows only which command reads which."""

import random

import pytest

from easytask_tui.engine.model.events import Verb
from tests.engine.scenarios import WAYS, is_green, settled, stale
from tests.support.play import after, group, task


def random_network(rng):
    """The groups, and for each command those whose results it reads directly. All come from `g0`."""
    documents = [group("g0", {"trigger_times": "02:00"}, a=task(), b=after("S:a"))]
    reads = {"g0/a": set(), "g0/b": {"g0/a"}}
    for number in range(1, 7):
        name, way = f"g{number}", rng.choice(WAYS)
        upstreams = rng.sample([each["name"] for each in documents], min(number, rng.randint(1, 2)))
        fields = {} if way == "follower" else {"trigger_times": f"02:{5 * number:02}"}
        if way == "sensor":
            needed = {f"{each}/{rng.choice('ab')}" for each in upstreams}
            members = {"wait": {"wait_for": " and ".join(f"S:{each}" for each in sorted(needed))}}
            members["a"] = after("S:wait")
        else:
            needed = {f"{each}/{member}" for each in upstreams for member in "ab"}
            fields["dependency"] = " and ".join(f"S:{each}" for each in upstreams)
            members = {"a": task()}
        documents.append(group(name, fields, **members, b=after("S:a")))
        reads |= {f"{name}/a": needed, f"{name}/b": {f"{name}/a"}}
    return documents, reads


class Model:
    """Each start of a command notes which starts of its inputs it read."""

    def __init__(self, run, reads):
        self._run, self._reads = run, reads

    def out_of_date(self):
        starts, read = dict.fromkeys(self._reads, 0), {}
        for name in (launch.task.full_name for launch in self._run.launches):
            starts[name] += 1
            read[name] = {each: starts[each] for each in self._reads[name]}
        found = set()
        for name in self._reads:
            if any(each in found or starts[each] != number for each, number in read[name].items()):
                found.add(name)
        return found


def finish(run, rng, most=1000):
    for _ in range(most):
        if run.live:
            run.exits(rng.choice(sorted(run.live)))


def stale_commands(run):
    return {name for name in stale(run) if name.endswith(("/a", "/b"))}


@pytest.mark.parametrize("seed", range(15))
def test_stale_is_what_read_an_old_result_and_one_rerun_downstream_clears_it(start, seed):
    rng = random.Random(seed)
    documents, reads = random_network(rng)
    run = settled(start(*documents), "04:00")
    model = Model(run, reads)
    assert is_green(run)
    for _ in range(4):
        run.ask(Verb.RERUN_TASK, rng.choice(list(reads)), downstream=rng.random() < 0.3)
        finish(run, rng, rng.choice([0, 1, 2, 1000]))
    finish(run, rng)
    expected, before = model.out_of_date(), len(run.launches)
    assert stale_commands(run) == expected

    assert run.ask(Verb.RERUN_TASK, "g0", downstream=True).accepted == bool(expected)
    finish(run, rng)
    assert sorted(launch.task.full_name for launch in run.launches[before:]) == sorted(expected)
    assert is_green(run) and not model.out_of_date()
