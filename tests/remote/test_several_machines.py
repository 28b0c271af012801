"""One host's name with a list of machines."""

import pytest

from tests.support.cluster import on, problems_of
from tests.support.serving import send
from tests.support.short_waits import serve_with_short_waits
from tests.support.waiting import until
from tests.support.workspaces import counted, gated


@pytest.fixture
def farm(ssh_host, tmp_path):
    one, two = ssh_host(), ssh_host()
    (config := tmp_path / "farm.config").write_text(one.called("one") + two.called("two"))
    return one, two, f'[hosts.farm]\nssh = ["one", "two"]\nssh_config = "{config}"\n'


def test_the_least_busy_machine_gets_each_task_and_none_runs_twice(make_workspace, farm):
    one, two, settings = farm
    names = [f"t{number}" for number in range(6)]
    later = [on("farm", name, gated(name)) for name in ("x", "y")]
    place = make_workspace(
        {"name": "g", "tasks": [on("farm", name, gated(name)) for name in names]},
        {"name": "later", "tasks": later},
        settings=settings,
    )
    serve_with_short_waits(place)
    send(place, "FORCE_RUN_TASK", "g")
    until(lambda: all(one.starts(name) or two.starts(name) for name in names), "all to start")
    on_one, on_two = ([name for name in names if each.starts(name)] for each in (one, two))
    assert (len(on_one), len(on_two)) == (3, 3)

    for name in on_two:
        two.open_gate(name)
        place.wait_for(name, "SUCCESS")
    send(place, "FORCE_RUN_TASK", "later")
    for name in "xy":
        two.wait_for_start(name)
    assert not one.starts("x") + one.starts("y")


def test_a_machine_that_is_down_is_named_and_the_others_do_the_work(make_workspace, farm):
    one, two, settings = farm
    one.kill()
    tasks = [on("farm", name, counted(name)) for name in "abc"]
    place = make_workspace({"name": "g", "tasks": tasks}, settings=settings)
    tried = place.cli("agents", "test", "farm", exits=1)
    assert "farm (one)" in tried.stdout + tried.stderr
    serve_with_short_waits(place)
    send(place, "FORCE_RUN_TASK", "g")
    place.wait_for("g", "SUCCESS")
    assert [len(two.starts(name)) for name in "abc"] == [1, 1, 1]
    [problem] = until(lambda: problems_of(place, "unreachable"), "a problem")
    assert "one: " in problem.summary
    assert "two: " not in problem.summary
    one.start()
    until(lambda: not problems_of(place, "unreachable"), "the problem to end")


def test_what_ran_on_a_lost_machine_is_not_given_to_another(make_workspace, farm):
    one, two, settings = farm
    place = make_workspace({"name": "g", "tasks": [on("farm", "a", gated("a"))]}, settings=settings)
    serve_with_short_waits(place)
    send(place, "FORCE_RUN_TASK", "g")
    [taker] = until(lambda: [each for each in (one, two) if each.starts("a")], "it to start")
    place.wait_for("a", "RUNNING")
    taker.kill()
    until(lambda: place.row("a").reason.startswith("unreachable since"), "the loss to show")
    taker.open_gate("a")
    taker.start()
    place.wait_for("g", "SUCCESS")
    assert len(one.starts("a") + two.starts("a")) == 1
