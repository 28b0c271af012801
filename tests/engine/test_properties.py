"""Random graphs in random orders, judged by a plain reading of the rules that shares no engine code."""

import random
import sys
from collections import Counter

import pytest

from easytask_tui.config.settings import Settings
from easytask_tui.definitions.catalogue import Source
from easytask_tui.definitions.expression import And, InState, Not, Or, names, show
from easytask_tui.definitions.loader import load_documents
from easytask_tui.engine.explain import phrases, wording
from easytask_tui.engine.model.attempts import Ending
from easytask_tui.engine.model.events import Verb
from tests.support.chaos import GROUPS, disturb, random_workspace
from tests.support.play import group, task
from tests.support.seeds import seeded

ALERTS = {"alert": "pager", "notifiers": {"pager": "URL"}}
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
            repaired = {
                each: "SUCCESS" if states[each] in BAD else states[each] for each in names(expression)
            }
            states[name] = "BLOCKED" if truth(expression, repaired) else "SKIPPED"
    return states


@seeded(60)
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


@seeded(150)
def test_the_invariants_hold_under_any_events(play, seed):
    rng = random.Random(seed)
    run = play(
        *random_workspace(rng), max_parallel=rng.choice([1, 3, 64]), hosts={"db1": {"max_parallel": 2}}
    )
    for _ in range(120):
        disturb(run, rng)
    if not run.launches:
        pytest.skip("nothing ran in this workspace")
    assert len({launch.key for launch in run.launches}) == len(run.launches)


@seeded(12, found=[19])
def test_restarts_change_nothing(play, seed):
    documents = random_workspace(random.Random(seed))
    steady, restarted = play(*documents, **ALERTS), play(*documents, stored=True, **ALERTS)
    for step in range(80):
        for run in (steady, restarted):
            disturb(run, random.Random(f"{seed} {step}"))
            run.jump(run.now)
        if (seed + step) % 3 == 0:
            restarted.restart()
        assert summary(restarted) ^ summary(steady) == set()


def summary(run):
    starts = Counter((launch.full_name, launch.scheduled, launch.number) for launch in run.launches)
    return {
        *starts.items(),
        *run.problems(),
        (len(run.incidents), len(run.news)),
        *(
            (each.job.name, each.due_at, each.origin, each.state, each.is_stale)
            for name in GROUPS
            for each in run.runs(name)
        ),
        *((name, row.state, row.run_date, row.next_at, row.signs) for name, row in run.rows.items()),
    }


@seeded(10)
def test_no_wording_changes_any_outcome(play, monkeypatch, seed):
    def outcome():
        rng = random.Random(seed)
        run = play(*random_workspace(rng))
        for _ in range(120):
            disturb(run, rng)
        return summary(run), [row.reason for row in run.rows.values()]

    plain, plain_words = outcome()
    worded = {wording.describe, wording.reason_of, phrases.some, phrases.when, phrases.span}
    for module in [each for name, each in sys.modules.items() if name.startswith("easytask_tui.engine")]:
        for name, value in list(vars(module).items()):
            if callable(value) and value in worded:
                monkeypatch.setattr(module, name, lambda *_: "other words")
    reworded, other_words = outcome()
    assert (reworded == plain, other_words == plain_words) == (True, False)


def pipeline(rng):
    """Groups that follow, wait for or sense earlier ones, and all that each task stands on directly."""
    documents, stands_on, tasks_of = [], {}, {}
    for place in range(6):
        name, members = f"g{place}", {}
        upstreams = rng.sample(sorted(tasks_of), min(place, rng.randint(0, 2)))
        fields = {"dependency": " and ".join(f"S:{each}" for each in upstreams)}
        if not upstreams or rng.random() < 0.5:
            fields["trigger_times"] = "09:00"
        elsewhere = [each for tasks in tasks_of.values() for each in tasks]
        for number in range(rng.randint(1, 3)):
            needs = rng.sample(sorted(members), min(number, rng.randint(0, 2)))
            sensed = [rng.choice(elsewhere)] if elsewhere and rng.random() < 0.3 else []
            work = {"wait_for": f"S:{sensed[0]}"} if sensed else task()
            members[f"t{number}"] = {**work, "dependency": " and ".join(f"S:{each}" for each in needs)}
            whole_groups = (each for upstream in upstreams for each in tasks_of[upstream])
            stands_on[f"{name}/t{number}"] = {*(f"{name}/{each}" for each in needs), *sensed, *whole_groups}
        tasks_of[name] = [f"{name}/{each}" for each in members]
        documents.append(group(name, fields, **members))
    for above in stands_on.values():  # each comes after what it stands on
        above |= {further for each in above for further in stands_on[each]}
    return documents, stands_on


@seeded(40)
def test_all_that_stood_on_a_replaced_success_is_stale_and_reruns_once_in_order(play, seed):
    rng = random.Random(seed)
    documents, stands_on = pipeline(rng)
    run = play(*documents, stored=seed % 4 == 0)
    run.until("09:00")
    run.finish_all()
    run.until("2027-01-05 03:00")
    commands = {launch.task.full_name for launch in run.launches}
    root, on = rng.choice(sorted(commands)), {"run_date": run.launches[0].run_date}
    after = {name for name, above in stands_on.items() if root in above}
    before = len(run.launches)
    if rng.random() < 0.5:
        run.send(Verb.FORCE_RUN_TASK, root, **on)
        run.finish_all()
        assert {name for name in stands_on if run.row(name).stale} == after
        assert run.ask(Verb.RERUN_TASK, root[:2], downstream=True, **on).accepted == bool(after)
    else:
        run.send(Verb.RERUN_TASK, root, downstream=True, **on)
    while run.live:
        assert not any(stands_on[name] & run.live.keys() for name in run.live), "out of order"
        run.exits(rng.choice(sorted(run.live)))
    again = [launch.task.full_name for launch in run.launches[before:]]
    assert sorted(again) == sorted({root, *(after & commands)})
    assert all(stands_on[name].isdisjoint(again[place:]) for place, name in enumerate(again))
    assert {(each.state.name, each.is_stale) for name in documents for each in run.runs(name["name"])} == {
        ("SUCCESS", False)
    }
