"""Random graphs in random orders, judged by a plain reading of the rules that shares no engine code."""

import random
from collections import Counter

import pytest

from easytask_tui.config.settings import Settings
from easytask_tui.definitions.catalogue import Source
from easytask_tui.definitions.expression import And, InState, Not, Or, names, show
from easytask_tui.definitions.loader import load_documents
from easytask_tui.engine.model.attempts import Ending
from tests.support.chaos import disturb, random_workspace
from tests.support.play import group, task

MEANING = {
    "SUCCESS": {"S": True},
    "FAILED": {"F": True},
    "REJECTED": {"F": True, "E": True},
    "TERMINATED": {"F": None, "T": True},
    "SKIPPED": {"K": True},
}
BAD = {"FAILED", "REJECTED", "TERMINATED", "BLOCKED"}
ENDINGS = {
    "SUCCESS": (Ending.EXITED, 0),
    "FAILED": (Ending.EXITED, 1),
    "REJECTED": (Ending.REJECTED, None),
    "TERMINATED": (Ending.STOPPED, 143),
}


def truth(expression, states):
    match expression:
        case InState(letter, name):
            return MEANING[states[name]].get(letter, False) if states.get(name) in MEANING else None
        case Not(operand):
            return {True: False, False: True, None: None}[truth(operand, states)]
    truths = [truth(operand, states) for operand in expression.operands]
    decisive = isinstance(expression, Or)
    return decisive if decisive in truths else None if None in truths else not decisive


def random_expression(rng, earlier, depth=2):
    if depth == 0 or rng.random() < 0.3:
        return InState(rng.choice("SSSSFFTEK"), rng.choice(earlier))
    if rng.random() < 0.25:
        return Not(random_expression(rng, earlier, depth - 1))
    return rng.choice([And, Or])(
        tuple(random_expression(rng, earlier, depth - 1) for _ in range(rng.randint(2, 3)))
    )


def as_group(conditions, limit=None):
    members = {name: task(dependency=each and show(each)) for name, each in conditions.items()}
    return group("job", {"max_parallel": limit}, **members)


def random_graph(rng):
    conditions = {}
    while len(conditions) < 10:
        expression = random_expression(rng, list(conditions)) if conditions and rng.random() < 0.8 else None
        grown = conditions | {f"t{len(conditions)}": expression}
        if load_documents([(Source("x", 1), as_group(grown))], Settings(timezone="UTC")).catalogue:
            conditions = grown
    return conditions


def expected_outcome(conditions, fates):
    states = {}
    for name, expression in conditions.items():
        if expression is None or truth(expression, states):
            states[name] = fates[name]
        else:
            mended = {each: "SUCCESS" if states[each] in BAD else states[each] for each in names(expression)}
            states[name] = "BLOCKED" if truth(expression, mended) else "SKIPPED"
    return states


@pytest.mark.parametrize("seed", range(60))
def test_outcomes_follow_the_rules_in_any_order(play, seed):
    rng = random.Random(seed)
    conditions = random_graph(rng)
    fates = {name: rng.choice(["SUCCESS"] * 5 + list(ENDINGS)) for name in conditions}
    for _ in range(4):
        shuffled = dict(rng.sample(list(conditions.items()), len(conditions)))
        run = play(as_group(shuffled, rng.choice([None, 1, 3]))).force()
        starts = Counter()
        while run.live:
            states = {name: run.state(name).name for name in conditions}
            for name in run.launched():
                starts[name] += 1
                assert conditions[name] is None or truth(conditions[name], states), f"{name} started early"
            name = rng.choice(list(run.live.values())).task.name
            run.ends(name, *ENDINGS[fates[name]])
        assert set(starts.values()) == {1}
        assert {name: run.state(name).name for name in conditions} == expected_outcome(conditions, fates)


@pytest.mark.parametrize("seed", range(150))
def test_the_invariants_hold_under_any_events(play, seed):
    rng = random.Random(seed)
    run = play(*random_workspace(rng), max_parallel=rng.choice([1, 3, 64]))
    for _ in range(120):
        disturb(run, rng)
    assert len({launch.key for launch in run.launches}) == len(run.launches) > 0


@pytest.mark.parametrize("seed", range(12))
def test_restarts_change_nothing(play, seed):
    documents = random_workspace(random.Random(seed))
    steady, restarted = (play(*documents, stored=True) for _ in range(2))
    for step in range(60):
        for run in (steady, restarted):
            disturb(run, random.Random(f"{seed} {step}"))
        if step % 3 == 0:
            restarted.restart()
        assert summary(restarted) ^ summary(steady) == set()


def summary(run):
    starts = Counter((launch.task.full_name, launch.scheduled, launch.number) for launch in run.launches)
    return {
        *starts.items(),
        *((name, row.state, row.run_date, row.next_at) for name, row in run.rows.items()),
    }
