"""After a rename, everything goes on as it would have under the old names."""

import random
from copy import deepcopy

import pytest

from easytask_tui.definitions.renames import Renames
from easytask_tui.engine.model.events import Refused, Verb
from tests.engine.conftest import empty_store, play  # noqa: F401
from tests.support.chaos import SEEDS, disturb, random_workspace
from tests.support.play import group, single, task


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
    fields = {(name, key): value for name, row in run.rows.items() for key, value in row._asdict().items()}
    fields |= dict.fromkeys((*run.problems(), *run.live, *run.engine.holds), True)
    return {unprefixed(repr(key)): unprefixed(value) for key, value in fields.items()}


def unprefixed(value):
    if isinstance(value, str):
        return value.replace("new-", "")
    return tuple(map(unprefixed, value)) if isinstance(value, tuple) else value


@pytest.mark.parametrize("seed", range(SEEDS or 12))
def test_a_random_workspace_goes_on_as_its_twin_that_keeps_its_names(play, seed):  # noqa: F811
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


def test_two_jobs_can_swap_their_names(play):  # noqa: F811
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


def test_a_member_can_take_the_name_of_one_that_an_earlier_run_had(play):  # noqa: F811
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
def test_a_rename_that_is_not_stated_is_refused_if_an_order_would_be_lost(play, target, verb, state):  # noqa: F811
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


def test_a_rename_that_is_not_stated_makes_a_new_job_if_nothing_is_set(play):  # noqa: F811
    run = play(single("a"), stored=True).force("a")
    run.finish_all()
    run.reload(single("b"))
    assert run.state("b").name == "IDLE"
