"""A member with `for_each` runs once for each item."""

import json

import pytest

from easytask_tui.definitions.states import BAD, State
from easytask_tui.engine.model.attempts import Ending
from easytask_tui.engine.model.events import Event, Verb, Which
from easytask_tui.engine.simulate.simulation import Assumptions, Simulation
from tests.support.play import after, group, instant, task

ALL = ["load[eu]", "load[us]", "load[apac]"]


def pipeline(fields=None, **load):
    load = after("S:list", **{"for_each": "${V:list.parts}"} | load)
    return group("job", fields, list=task(), load=load, merge=after("S:load"))


def listed(play, parts="eu us apac", *, stored=False, **load):
    run = play(pipeline(**load), stored=stored).force()
    run.launched()
    run.exits("list", publishes={"parts": parts})
    return run


def with_us_failed(play, **options):
    run = listed(play, **options)
    run.exits("load[us]", 1)
    run.finish_all()
    run.launched()
    return run


def item_rows(run):
    return {row.bare_name: row.state.name for row in run.rows.values() if row.is_item}


@pytest.mark.parametrize(
    ("parts", "items"),
    [
        (" eu\tus  eu ", ["eu", "us"]),
        (json.dumps(["a b", "x/y]", "it's", "$(id)", "a b"]), ["a b", "x/y]", "it's", "$(id)"]),
        ('[1.10, 7, true, {"k": [1]}]', ["1.10", "7", "true", '{"k":[1]}']),
    ],
)
def test_each_distinct_item_is_a_task_run_and_dependents_wait_for_all(play, parts, items):
    run = listed(play, parts, stored=True)
    assert [launch.variables["EASYTASK_ITEM"] for launch in run.live.values()] == items
    run.restart()
    for place, item in enumerate(items):
        assert (run.state("load"), run.row("load").done, run.row("job").total) == (State.RUNNING, place, 3)
        run.exits(f"load[{item}]", publishes={"rows": str(place)})
    assert run.launched() == [*(f"load[{item}]" for item in items), "merge"]
    rows = json.loads(run.runs("job")[0].tasks["load"].values["rows"])
    assert rows[: len(items)] == [str(each) for each in range(len(items))]


@pytest.mark.parametrize(
    ("parts", "state", "words"),
    [
        ("", State.SKIPPED, "its list is empty"),
        ("[]", State.SKIPPED, "its list is empty"),
        ("[eu, us]", State.REJECTED, "is not JSON"),
        ('["\\u0000"]', State.REJECTED, "a NUL"),
        ("[" * 100_000, State.REJECTED, "nested too deeply"),
        (" ".join(map(str, range(10_001))), State.REJECTED, "10,001 items, past the limit of 10,000"),
    ],
    ids=range(6),
)
def test_a_list_that_gives_nothing_to_run(play, parts, state, words):
    run = listed(play, parts)
    assert (run.state("load"), run.launched()) == (state, []) and words in run.row("load").reason
    assert run.state("merge") is (State.SKIPPED if state is State.SKIPPED else State.BLOCKED)


def test_a_list_that_holds_a_secret_is_rejected(play):
    run = play(pipeline()).force()
    run.ends("list", Ending.EXITED, 0, values={"parts": "eu ***"}, unmasked={"parts": "eu its-source"})
    assert run.state("load") is State.REJECTED and "holds a secret" in run.row("load").reason


def test_max_parallel_limits_the_items_even_when_forced_and_each_has_its_own_retries(play):
    run = play(group(load=task(for_each=["eu", "us", "apac"], max_parallel=2, retry_attempts=1))).force(
        "load"
    )
    assert run.launched() == ALL[:2] and "max_parallel is 2" in run.row("load[apac]").reason
    run.exits("load[eu]", 1)
    run.finish_all()
    assert [run.row(name).attempt for name in ALL] == [2, 1, 1] and run.state("load") is State.SUCCESS


def test_a_failure_is_one_problem_and_a_rerun_repeats_only_what_failed(play):
    run = with_us_failed(play, stored=True)
    assert run.row("load").reason == "1 of 3 items failed: us" and run.state("merge") is State.BLOCKED
    assert [problem.name for problem in run.engine.board.problems.by_id.values()] == ["job/load"]
    root = run.why("merge").root
    assert (root.name, root.remedy.target) == ("job/load[us]", "job/load")
    assert [each.name for each in run.preview(Verb.RERUN_TASK, "job").effects if each.does == "starts"] == [
        "job/load[us]",
        "job/merge",
    ]
    run.restart()
    run.send(Verb.RERUN_TASK, "job")
    run.finish_all()
    assert run.launched() == ["load[us]", "merge"] and not run.engine.board.problems.by_id
    run.send(Verb.RERUN_TASK, "load")
    assert run.launched() == ALL


@pytest.mark.parametrize(
    "events", [[(Verb.RERUN_TASK, "list")], [(Verb.FORCE_RUN_TASK, "list"), (Verb.RERUN_TASK, "job")]]
)
def test_when_its_input_is_replaced_the_list_is_read_again_and_every_item_runs(play, events):
    run = with_us_failed(play, stored=True)
    for event in events:
        run.send(*event)
    run.restart()
    run.exits("list", publishes={"parts": "eu latam"})
    run.finish_all()
    assert run.launched() == ["list", "load[eu]", "load[latam]", "merge"]
    assert item_rows(run) == {"load[eu]": "SUCCESS", "load[latam]": "SUCCESS"}
    assert run.state("job") is State.SUCCESS and not run.row("job").stale


def test_an_input_that_is_replaced_while_a_rerun_waits_counts_too(play):
    run = with_us_failed(play)
    run.send(Verb.HOLD, "load")
    run.send(Verb.RERUN_TASK, "load")
    run.force("list").exits("list", publishes={"parts": "eu us apac"})
    run.send(Verb.RELEASE, "load")
    assert run.launched() == ["list", *ALL]


def test_a_rerun_follows_a_list_that_was_corrected(play):
    run = play(group(load=task(for_each=["eu", "apca"]))).force()
    run.exits("load[apca]", 1)
    run.finish_all()
    run.load(group(load=task(for_each=["eu", "apac"])))
    run.send(Verb.RERUN_TASK, "job")
    assert item_rows(run) == {"load[eu]": "SUCCESS", "load[apac]": "RUNNING"}


def test_terminating_the_member_stops_what_runs_and_cancels_the_rest(play):
    run = listed(play, max_parallel=1)
    run.exits("load[eu]")
    run.send(Verb.TERMINATE_TASK, "job")
    assert run.state("load") is State.RUNNING
    run.dies("load[us]")
    assert list(item_rows(run).values()) == ["SUCCESS", "TERMINATED", "TERMINATED"]
    assert run.state("load") is run.state("job") is State.TERMINATED


def test_a_freeze_or_a_hold_stops_further_items(play):
    run = listed(play, max_parallel=1)
    run.send(Verb.HOLD, "load")
    run.exits("load[eu]")
    assert not run.live
    run.send(Verb.RELEASE, "load")
    run.send(Verb.FREEZE_TASK, "load")
    run.exits("load[us]")
    assert run.state("load") is run.state("job") is State.FREEZE
    run.send(Verb.UNFREEZE_TASK, "load")
    run.force("load").finish_all()
    assert run.launched() == [*ALL, "merge"]


def test_disabling_the_member_halfway_leaves_it_not_done(play):
    run = listed(play, max_parallel=1)
    run.send(Verb.DISABLE_TASK, "load")
    run.exits("load[eu]")
    assert run.state("merge") is State.BLOCKED


def test_a_bypass_lets_what_follows_go_and_a_later_rerun_does_what_was_left(play):
    run = with_us_failed(play)
    run.send(Verb.BYPASS_TASK, "load")
    run.finish_all()
    run.send(Verb.RERUN_TASK, "load")
    assert run.launched() == ["merge", "load[us]"]


def test_one_item_can_be_terminated_rerun_and_marked(play):
    run = listed(play)
    run.launched()
    run.send(Verb.TERMINATE_TASK, "load[eu]")
    run.dies("load[eu]")
    run.exits("load[us]", 1)
    assert run.row("job").reason == "2 items failed"
    run.exits("load[apac]", 1)
    run.send(Verb.RERUN_TASK, run_id=run.row("load[us]").run_id)
    run.force("load[eu]").finish_all()
    assert run.launched() == ["load[us]", "load[eu]"] and run.state("load") is State.FAILED
    run.send(Verb.MODIFY_TASK_STATUS, "load[apac]", status=State.SKIPPED)
    assert run.launched() == ["merge"] and run.row("load").reason == "3 items, 1 skipped"
    run.finish_all()
    run.send(Verb.MODIFY_TASK_STATUS, "load[eu]", status=State.FAILED)
    assert run.row("merge").stale
    for verb in (Verb.FREEZE_TASK, Verb.HOLD, Verb.DISABLE_TASK):
        assert "send that to its member" in run.refusal(verb, "load[eu]")
    assert "not an item" in run.refusal(Verb.RERUN_TASK, "load[mars]")


def test_one_approval_covers_every_item(play):
    run = listed(play, approval="Load?")
    assert run.launched() == []
    run.send(Verb.APPROVE_TASK, "load")
    assert run.launched() == ALL


def test_the_member_waits_once_and_its_items_get_the_file(play):
    run = listed(play, wait_for={"file": "in/*.csv"}, stored=True)
    run.exits("load", publishes={"file": "in/a.csv"})
    run.restart()
    assert run.launched() == ["load", *ALL]
    assert {(launch.file, launch.awaited) for launch in run.live.values()} == {("in/a.csv", None)}


def test_the_rows_of_items_go_with_their_run(play):
    run = listed(play)
    run.finish_all()
    run.force()
    assert item_rows(run) == {}


def test_a_restored_backup_starts_none_of_the_items_that_were_waiting(play):
    run = listed(play, max_parallel=1, stored=True)
    written_off = run.engine.write_off({}, run.engine.board.last_id)
    run.jump(run.now)
    assert len(written_off.runs) == 1 and not run.live
    assert list(item_rows(run).values()) == ["FAILED", "TERMINATED", "TERMINATED"]


def test_a_simulation_takes_the_list_from_its_assumptions(play):
    suppose = Assumptions(values={"job/list": {"parts": "eu us"}}, failing=frozenset({"job/load[us]"}))
    simulation = Simulation(play(pipeline({"trigger_times": "09:00"})).engine, suppose)
    list(simulation.play(instant("10:00")))
    (run,) = simulation.runs
    assert [task.state.name for task in run.task_runs()] == [
        "SUCCESS",
        "FAILED",
        "SUCCESS",
        "FAILED",
        "BLOCKED",
    ]


def test_a_groups_time_limit_stops_its_items(play):
    run = play(pipeline({"max_run_time": "1h"}, max_parallel=1)).force()
    run.exits("list", publishes={"parts": "eu us"})
    run.until("09:01")
    run.dies("load[eu]")
    assert run.launched() == ["list", "load[eu]"] and run.state("job") in BAD
    assert run.state("load[us]") in BAD


def collecting(play, parts, **options):
    merge = task(depends_on="load", run_if="none_failed", env={"ROWS": "${V:load.rows}"})
    load = after("S:list", for_each="${V:list.parts}", skip_exit_code=99)
    run = play(group(list=task(), load=load, merge=merge), **options).force()
    run.exits("list", publishes={"parts": parts})
    return run


def collected(run):
    return json.loads(run.live["job/merge"].values["V:load.rows"])


def test_an_equal_item_runs_once_and_has_an_entry_for_each_place(play):
    run = collecting(play, "[100, 250, 100]", stored=True)
    run.exits("load[100]", publishes={"rows": "a"})
    run.restart()
    run.exits("load[250]", publishes={"rows": "b"})
    assert collected(run) == ["a", "b", "a"]
    assert run.row("load").reason == "2 items (3 in the list; equal items run once)"


def test_results_come_in_the_order_of_the_new_list_with_null_where_there_is_none(play):
    run = collecting(play, "a b")
    run.finish_all()
    run.send(Verb.RERUN_TASK, "list", downstream=True)
    run.exits("list", publishes={"parts": "z a b c"})
    for item in "bz":
        run.exits(f"load[{item}]", publishes={"rows": item})
    run.exits("load[a]", 99, publishes={"rows": "skipped"})
    run.exits("load[c]")
    assert collected(run) == ["z", None, "b", None]


@pytest.mark.parametrize(("parts", "results"), [("", []), ("[]", []), ("a b", [None, None])])
def test_a_collector_gets_an_array_though_no_item_succeeded(play, parts, results):
    run = collecting(play, parts)
    for item in parts.split() if results else ():
        run.exits(f"load[{item}]", 99)
    assert collected(run) == results
    assert [each.member for each in run.live["job/merge"].upstream] == ["load", "list"]


def test_a_key_that_no_successful_item_published_is_missing(play):
    run = collecting(play, "a")
    run.exits("load[a]", publishes={"rowz": "1"})
    assert run.state("merge") is State.REJECTED


def test_items_made_from_collected_results_keep_their_places(play):
    first, second = task(for_each=["a", "b", "c"]), after("S:first", for_each="${V:first.out}")
    merge = after("S:load", env={"ROWS": "${V:load.rows}"})
    run = play(group(first=first, load=second, merge=merge), stored=True).force()
    run.exits("first[a]", publishes={"out": "x"})
    run.exits("first[b]")
    run.exits("first[c]", publishes={"out": "y z"})
    run.restart()
    assert list(run.live) == ["job/load[x]", "job/load[y z]"]
    for item in ("x", "y z"):
        run.exits(f"load[{item}]", publishes={"rows": item})
    assert collected(run) == ["x", None, "y z"]


def test_a_value_that_came_as_lines_is_taken_line_by_line(play):
    run = play(pipeline(), stored=True).force()
    run.send(Verb.HOLD, "job")
    run.ends("list", Ending.EXITED, 0, values={"parts": "my file.csv"}, line_keys=("parts",))
    run.restart()
    run.send(Verb.RELEASE, "job")
    assert list(run.live) == ["job/load[my file.csv]"]


def test_a_json_object_is_no_list(play):
    run = listed(play, '{"a": 1, "b": 2}')
    assert run.state("load") is State.REJECTED and "JSON object" in run.row("load").reason


@pytest.mark.parametrize("condition", ['V:a.mode == "***"', 'V:a.mode != "full"', "V:a.mode > 1"])
def test_a_condition_on_a_masked_value_is_rejected(play, condition):
    run = play(group(a=task(), b=after(condition))).force()
    run.ends("a", Ending.EXITED, 0, values={"mode": "***"}, unmasked={"mode": "its-source"})
    assert run.state("b") is State.REJECTED and "not_secret" in run.row("b").reason


def test_an_object_goes_by_its_name_unless_another_has_that_too(play):
    items = [{"name": "eu", "size": 1}, {"name": "us", "size": 2}, {"name": "us", "size": 3}]
    run = listed(play, json.dumps(items))
    run.exits(next(iter(run.live.values())).full_name.removeprefix("job/"), 1)
    assert not run.engine.submit(
        Event.of(Verb.TERMINATE_TASK, target="job/load[us]", actor="dana"), run.now
    ).accepted
    run.finish_all()
    assert run.row("load").reason.startswith("1 of 3 items failed: eu")
    assert run.engine.explain("job/load[eu]", Which()).root.state is State.FAILED
    assert run.send("RERUN_TASK", "load[eu]").accepted
    assert len(run.live) == 1
