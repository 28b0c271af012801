"""A run whose local steps began on another scheduler's machine."""

from dataclasses import replace

import pytest

from tests.support.play import after, group, single, task

CHAIN = group(a=task(), b=after("S:a"), c=after("S:a"), far=after("S:a", run_on_host="db"))


@pytest.fixture
def begun_on_alpha(play):
    def begin(*documents, **settings):
        (begun := play(*documents, stored=True, **settings)).leads_in("alpha")
        return begun

    return begin


def open_problems(play):
    play.engine.review_waits_for_another_machine(play.now)
    play.jump(play.now)
    return [each.name for each in play.engine.problems.values()]


def running(play):
    return [launch.task.name for launch in play.live.values()]


def test_its_local_steps_wait_until_one_is_forced(begun_on_alpha):
    play = begun_on_alpha(CHAIN)
    play.force()
    play.leads_in("beta")
    play.exits("a")
    assert running(play) == ["far"]
    assert "its run began in alpha" in play.row("b").reason
    play.restart()
    assert open_problems(play) == ["job/b", "job/c"]
    play.force("b")
    assert running(play) == ["far", "b", "c"]
    assert not open_problems(play)


def test_it_goes_on_when_that_machine_leads_again(begun_on_alpha):
    play = begun_on_alpha(CHAIN)
    play.force()
    play.leads_in("beta")
    play.exits("a")
    play.leads_in("alpha")
    assert running(play) == ["far", "b", "c"]


@pytest.mark.parametrize(
    ("job", "settings"),
    [
        (group(a=task(), b=after("S:a")), {"shared_folders": True}),
        (group(a=task(run_on_host="db"), b=after("S:a")), {}),
    ],
)
def test_nothing_waits_for_files_that_it_cannot_lack(begun_on_alpha, job, settings):
    play = begun_on_alpha(job, **settings)
    play.force()
    play.leads_in("beta")
    play.exits("a")
    assert running(play) == ["b"]


def test_a_rerun_waits_too_unless_it_is_of_a_single_task(begun_on_alpha):
    play = begun_on_alpha(group(a=task(), b=after("S:a")), single("one"))
    for name in ("job", "one"):
        play.force(name)
    play.exits("a")
    for name in ("b", "one"):
        play.exits(name, 1)
    play.leads_in("beta")
    for name in ("job", "one"):
        play.send("RERUN_TASK", name)
    assert running(play) == ["one"]


def test_a_step_that_names_the_new_machine_neither_waits_nor_takes_the_run_there(begun_on_alpha):
    play = begun_on_alpha(group(a=task(), b=after("S:a", run_on_host="beta"), c=after("S:b")))
    play.force()
    play.leads_in("beta")
    play.engine.policy = replace(play.engine.policy, own_names=frozenset({"localhost", "beta"}))
    play.exits("a")
    play.exits("b")
    assert "its run began in alpha" in play.row("c").reason
