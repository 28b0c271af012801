"""After a rename, everything goes on as it would have under the old names."""

import random
import re
from contextlib import ExitStack, closing
from copy import deepcopy
from dataclasses import fields

import pytest

from easytask_tui.definitions.renames import Renames
from easytask_tui.engine.model.events import Refused, Verb
from easytask_tui.engine.model.facts import Fact
from easytask_tui.store import renaming
from tests.support.chaos import disturb, random_workspace
from tests.support.play import Play, group, single, task
from tests.support.seeds import seeded


@pytest.fixture
def play(new_store):
    with ExitStack() as stack:
        yield lambda *documents, stored: stack.enter_context(closing(Play(*documents, store=new_store())))


def with_new_names(documents):
    """Each name gets a prefix, so that they sort as before. Gives the renames, and the documents."""
    renames = Renames(
        {job["name"]: f"new-{job['name']}" for job in documents},
        {
            job["name"]: {each["name"]: f"new-{each['name']}" for each in job.get("tasks", ())}
            for job in documents
        },
    )
    renamed = [renames.of_document(job) | {"renamed_from": job["name"]} for job in documents]
    for member in (each for job in renamed for each in job.get("tasks", ())):
        member["renamed_from"] = member["name"].removeprefix("new-")
    return renamed


def seen(run):
    facts = {(name, key): value for name, row in run.rows.items() for key, value in row._asdict().items()}
    facts |= dict.fromkeys((*run.problems(), *run.live, *run.engine.holds), True)
    return {unprefixed(repr(key)): unprefixed(value) for key, value in facts.items()}


def unprefixed(value):
    if isinstance(value, str):
        return value.replace("new-", "")
    return tuple(map(unprefixed, value)) if isinstance(value, tuple) else value


@seeded(4)
def test_a_random_workspace_goes_on_as_its_twin_that_keeps_its_names(play, seed):
    documents = random_workspace(random.Random(seed))
    twins = [(play(*deepcopy(documents), stored=True), random.Random(seed)) for _ in range(2)]
    for run, rng in twins:
        for _ in range(60):
            disturb(run, rng, may_refresh=False)
        run.restart()
    (kept, _), (renamed, _) = twins
    kept.reload(*documents)
    renamed.reload(*with_new_names(documents))

    assert all(name.startswith("new-") for name in renamed.engine.jobs)
    for _ in range(60):
        assert seen(renamed) == seen(kept)
        for run, rng in twins:
            disturb(run, rng, may_refresh=False)


def test_every_field_of_a_fact_that_looks_like_a_name_is_known_to_be_one_or_not():
    found = {
        (name, field.name)
        for name, kind in Fact.kinds.items()
        for field in fields(kind)
        if re.search("name|member|task|job|upstream|via|needed|expression", field.name)
        and "str" in str(field.type)
    }
    others = {("BadParameter", "name"), ("ForSlot", "name")}  # a slot is looked for afresh at a restart
    assert found - others == renaming.FULL_NAMES | renaming.BARE_OR_FULL_NAMES | renaming.EXPRESSIONS


def test_a_sensor_goes_on_waiting_and_a_question_stands(play):
    def jobs(up, a):
        members = {
            a: task(tid=2),
            "wait": {"wait_for": f"S:{up}"},
            "pay": task(depends_on=a, approval="Pay?", env={"N": f"${{V:{a}.n}}"}),
        }
        return single(up, tid=1), group(**members)

    run = play(*jobs("up", "a"), stored=True).force()
    run.exits("a", publishes={"n": "7"})
    attempt = run.row("wait").attempt_key
    run.reload(*jobs("top", "first"))
    run.send(Verb.APPROVE_TASK, "pay")
    assert (run.row("wait").attempt_key, list(run.live)) == (attempt, ["job/pay"])


def test_two_jobs_can_swap_their_names(play):
    def jobs(first, second):
        return [single(first, tid=1, cmd="one", every="1h"), single(second, tid=2, cmd="two", every="1h")]

    run = play(*jobs("a", "b"), stored=True)
    run.until("09:00")
    run.exits("a", 1)
    run.send(Verb.HOLD, "a")
    run.reload(*jobs("b", "a"))
    assert (run.problems(), list(run.live), list(run.engine.holds)) == (
        [("failed", "b", 1)],
        ["a"],
        ["target b"],
    )


def test_a_member_can_take_the_name_of_one_that_an_earlier_run_had(play):
    run = play(group(x=task(cmd="old"), y=task()), stored=True).force()
    run.exits("x", 1)
    run.exits("y")
    run.reload(group(y=task()))
    run.reload(group(x=task(renamed_from="y")))
    states = {name: each.state.name for name, each in run.runs("job")[0].tasks.items()}
    assert states == {"x.old": "FAILED", "x": "SUCCESS"}


@pytest.mark.parametrize("target", ["job", "job/a"])
@pytest.mark.parametrize(
    ("verb", "state"),
    [
        (Verb.FORCE_RUN_TASK, "running"),
        (Verb.HOLD, "held"),
        (Verb.DISABLE_TASK, "disabled"),
        (Verb.FREEZE_TASK, "frozen"),
        (Verb.BYPASS_TASK, "bypassed"),
    ],
)
def test_a_rename_that_is_not_stated_is_refused_if_an_order_would_be_lost(play, target, verb, state):
    daily = {"trigger_times": "23:00"}
    run = play(group("job", daily, a=task(cmd="load")), stored=True)
    run.send(verb, target)
    with pytest.raises(Refused, match=f'(?s)job, which is {state} .*"renamed_from": "job"'):
        run.reload(group("other", daily, a=task(cmd="load")))
    if target == "job/a":
        with pytest.raises(Refused, match='"renamed_from": "a"'):
            run.reload(group("job", daily, b=task(cmd="load")))
        with pytest.raises(Refused, match="cannot move from one job to another"):
            run.reload(group("job", daily, b=task()), single("a", cmd="load"))
    run.reload(group("other", daily, a=task(cmd="something else")))


def test_a_rename_that_is_not_stated_makes_a_new_job_if_nothing_is_set(play):
    run = play(single("a"), stored=True).force("a")
    run.finish_all()
    run.reload(single("b"))
    assert run.state("b").name == "IDLE"
