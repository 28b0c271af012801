"""Green means that a step ran on the present result of all that it needs."""

import pytest

from easytask_tui.definitions.states import State
from easytask_tui.engine.model.events import Verb
from tests.engine.scenarios import MON, TUE, is_green, ran, results, settled, stale, work
from tests.support.play import after, group, single, task

S, K, B = State.SUCCESS, State.SKIPPED, State.BLOCKED
AT_TWO = {"trigger_times": "02:00"}
UP = group("up", AT_TWO, load=task())
LISTED = {"list": task(), "load": task(depends_on="list", for_each="${V:list.parts}")}


def test_downstream_waits_for_the_member_that_is_rerun_though_another_that_it_needs_is_done(start):
    run = settled(
        start(group("up", AT_TWO, a=task(), b=task()), single("dn", after="S:up/a and S:up/b")), "03:00"
    )
    run.send(Verb.RERUN_TASK, "up/b", downstream=True)
    assert work(run, slow=["b"]).launched() == ["b"]
    assert work(run).launched() == ["dn"] and is_green(run)


@pytest.mark.parametrize("dn", [single("dn", after="S:up"), group("dn", {"after": "S:up"}, step=task())])
def test_a_follower_forced_while_its_upstream_is_rerun_is_stale_and_downstream_reaches_it(start, dn):
    run = settled(start(UP, dn), "03:00")
    run.send(Verb.RERUN_TASK, "load", downstream=True)
    work(run.force("dn"), slow=["load"])
    assert "dn" in stale(settled(run))
    run.send(Verb.RERUN_TASK, "up", downstream=True)
    assert len(work(run).launched()) == 1 and is_green(run) and run.problems() == []


def test_a_follower_forced_while_its_upstream_first_runs_is_replaced_by_the_run_that_it_is_owed(start):
    run = work(start(UP, single("dn", after="S:up")), "02:30", slow=["load"])
    settled(run.force("dn"), slow=["load"])
    assert work(run).launched() == ["dn"] and is_green(run) and run.problems() == []


@pytest.mark.parametrize("needs", [{"dependency": "S:slow"}, {"wait_for": "S:up/load"}])
def test_a_step_forced_past_what_it_waits_for_is_stale_once_that_succeeds(start, needs):
    run = work(
        start(UP, group("job", AT_TWO, slow=task(), next=task(**needs))), "02:10", slow=["slow", "load"]
    )
    assert not stale(work(run.force("next"), slow=["slow", "load"]))
    assert stale(work(run)) == {"job", "job/next"}


@pytest.mark.parametrize(("parts", "is_stale"), [("eu us", True), ("", False)])
def test_a_member_skipped_for_an_empty_list_is_stale_only_if_it_would_now_run(start, parts, is_stale):
    run = start(group(**LISTED)).force()
    run.exits("list", publishes={"parts": ""})
    run.force("list").exits("list", publishes={"parts": parts})
    assert (run.state("load"), run.row("load").stale) == (K, is_stale)
    if is_stale:
        settled(run).send(Verb.RERUN_TASK, "job")
        run.finish_all()
        assert run.launched() == ["load[eu]", "load[us]"] and is_green(run)


def test_what_followed_a_skip_runs_again_when_the_step_succeeds(start):
    run = start(group("g", AT_TWO, fetch=task(skip_exit_code=1), other=task()), single("dn", after="S:g"))
    settled(run, "03:00", failing=["fetch"]).send(Verb.RERUN_TASK, "fetch", downstream=True)
    assert work(run).launched() == ["fetch", "dn"] and is_green(run)


def test_a_repeated_skip_leaves_what_followed_it_current(start):
    run = start(group("g", AT_TWO, fetch=task(skip_exit_code=1), other=task()), single("dn", after="S:g"))
    settled(run, "03:00", failing=["fetch"]).send(Verb.RERUN_TASK, "fetch")
    assert stale(run) == {"dn"}
    assert not stale(work(run, failing=["fetch"])) and run.problems() == []


def test_a_good_item_of_a_member_whose_failure_is_tolerated_is_an_input(start):
    run = start(group("g", each=task(for_each=["x", "y"], ignore_failure=True)), single("dn", after="S:g"))
    run.force("g").exits("g/each[x]", 1)
    run.finish_all()
    run.launched()
    run.send(Verb.RERUN_TASK, "each[y]", downstream=True)
    run.finish_all()
    assert (run.launched(), stale(run)) == (["each[y]", "dn"], set())


@pytest.mark.parametrize(("status", "is_stale"), [(K, True), (S, False)])
def test_a_change_to_one_item_is_a_new_result_of_its_member(start, status, is_stale):
    run = start(group(each=task(for_each=["x", "y"]), total=after("S:each"))).force()
    run.finish_all()
    run.send(Verb.MODIFY_TASK_STATUS, "each[x]", status=status)
    assert run.row("total").stale == is_stale


def test_a_failed_item_that_is_marked_skipped_passes_on_no_value(start):
    run = start(
        group(each=task(for_each=["x", "y"]), total=after("S:each", env={"N": "${V:each.n}"}))
    ).force()
    run.exits("job/each[x]", 1, publishes={"n": "1"})
    run.exits("job/each[y]", publishes={"n": "2"})
    run.send(Verb.MODIFY_TASK_STATUS, "each[x]", status=K)
    assert '"1"' not in run.live["job/total"].values["V:each.n"]


def test_a_value_from_further_up_is_an_input_even_past_a_skip(start):
    use = task(depends_on="branch", run_if="none_failed", env={"N": "${V:count.n}"})
    run = start(group(count=task(), branch=after("F:count"), use=use)).force()
    run.exits("count", publishes={"n": "1"})
    work(run).force("count").exits("count", publishes={"n": "2"})
    assert stale(run) == {"job", "job/use"}


@pytest.mark.parametrize(
    ("needs", "is_stale"), [({"run_if": "all_done"}, True), ({"run_if": "one_failed"}, False)]
)
def test_a_repair_makes_stale_what_ran_in_spite_of_the_failure_and_not_what_ran_because_of_it(
    start, needs, is_stale
):
    run = work(start(group(load=task(), then=task(depends_on="load", **needs))).force(), failing=["load"])
    assert work(run.force("load")).row("then").stale == is_stale


def test_a_setup_that_is_repeated_and_a_teardown_are_nothing_to_go_stale_on(start):
    members = {"up": task(), "a": after("S:up"), "b": after("S:up"), "down": task(teardown_of="up")}
    run = settled(start(group(**members)).force())
    run.send(Verb.RERUN_TASK, "a")
    assert not stale(run)
    assert work(run).launched() == ["up", "a", "down"] and is_green(run)
    assert stale(work(run.force("up"))) == {"job", "job/a", "job/b"}


def test_a_mark_accepts_stale_inputs_and_with_that_what_followed(start):
    run = settled(start(UP, single("mid", after="S:up"), single("dn", after="S:mid")), "03:00")
    run.send(Verb.RERUN_TASK, "load")
    work(run).send(Verb.MODIFY_TASK_STATUS, "mid", status=S)
    assert is_green(run) and run.problems() == []
    run.send(Verb.RERUN_TASK, "load")
    assert stale(run) == {"mid", "dn"}


def test_nothing_starts_on_a_member_of_a_running_run_that_downstream_will_replace(start):
    mid = group("mid", {"after": "S:up"}, a=task(), long=task())
    run = start(UP, mid, single("x", after="S:mid/a"), single("join", after="S:up and S:x"))
    settled(run, "03:00", slow=["long"]).send(Verb.RERUN_TASK, "load", downstream=True)
    assert work(run, slow=["long"]).launched() == ["load"]
    assert work(run).launched() == ["a", "long", "x", "join"] and is_green(run)


# The previous run


@pytest.fixture(params=["task", "group"])
def six_dates(request, start):
    total = task(depends_on_past=True)
    job = single("total", **total, **AT_TWO) if request.param == "task" else group("g", AT_TWO, total=total)
    return settled(start(job), "2027-01-09 03:00")


def test_downstream_reruns_the_later_runs_of_a_running_total_in_order(six_dates):
    six_dates.send(Verb.RERUN_TASK, "total", run_date=TUE, downstream=True)
    assert ran(work(six_dates)) == [f"total {day} 02:00" for day in ("Tue", "Wed", "Thu", "Fri", "Sat")]
    assert is_green(six_dates) and six_dates.problems() == []


@pytest.mark.parametrize("repair", ["offer", "mark"])
def test_a_stale_chain_is_one_problem_that_one_event_ends(six_dates, repair):
    six_dates.send(Verb.RERUN_TASK, "total", run_date=TUE)
    ((kind, _, count),) = settled(six_dates).problems()
    assert (kind, count) == ("stale", 4)
    if repair == "mark":
        six_dates.send(Verb.MODIFY_TASK_STATUS, "total", run_date=TUE.replace(day=6), status=S)
    else:
        remedy = six_dates.why("total").root.remedy
        six_dates.send(remedy.verb, remedy.target, **remedy.options)
    assert len(ran(work(six_dates))) == (4 if repair == "offer" else 0)
    assert is_green(six_dates) and six_dates.problems() == []


def test_why_offers_one_event_that_repairs_all_the_earlier_runs_that_are_stale(start):
    run = settled(start(UP, single("dn", after="S:up"), single("last", after="S:dn")), "2027-01-06 03:00")
    for day in (MON, TUE):
        run.send(Verb.RERUN_TASK, "load", run_date=day)
    remedy = settled(run).why("last").root.remedy
    run.send(remedy.verb, remedy.target, **remedy.options)
    assert sorted(ran(work(run))) == ["dn 02:00", "dn Tue 02:00", "last 02:00", "last Tue 02:00"]
    assert run.problems() == [] and "nothing" in run.refusal(Verb.RERUN_TASK, "dn", stale=True)


# Which runs go together


def with_region(name, **fields):
    return single(name, params={"r": fields.pop("r", "eu")}, **fields)


def followed(run):
    return [each.variables["r"] for each in work(run).launches if each.task.name == "dn"]


@pytest.mark.parametrize("declared", ["eu", "apac", {}])
def test_a_follower_pairs_runs_that_agree_on_their_parameters(start, declared):
    run = start(*(with_region(name, r=declared) for name in "ab"), with_region("dn", after="S:a and S:b"))
    run.force("b", params={"r": "eu"}).exits("b", 1)
    run.force("b", params={"r": "us"}).exits("b")
    assert followed(run.force("a", params={"r": "eu"})) == []
    assert followed(run.force("a", params={"r": "us"})) == ["us"]


def test_scheduled_upstreams_forced_with_the_same_values_open_a_run_for_those(start):
    upstreams = (with_region(name, **AT_TWO) for name in "ab")
    run = work(start(*upstreams, with_region("dn", after="S:a and S:b")), "03:00")
    assert followed(run.force("a", params={"r": "us"})) == ["eu"]
    assert followed(run.force("b", params={"r": "us"})) == ["eu", "us"] and not stale(run)


@pytest.mark.parametrize("forced_at", ["09:00", "22:30"])
def test_a_run_forced_ahead_does_not_stand_in_beside_a_scheduled_run(start, forced_at):
    upstreams = single("a", trigger_times="23:00"), single("b", trigger_times="22:00")
    run = work(start(*upstreams, single("dn", after="S:a and S:b"), single("own", after="S:a")), forced_at)
    assert [each for each in ran(work(run.force("a"), "23:30")) if each.startswith("dn")] == ["dn 23:00"]
    assert results(run, "own") == [S, S]


def test_a_join_runs_once_when_its_upstream_is_forced_fails_and_is_repaired(start):
    up = group("up", AT_TWO, a=task(), b=after("S:a"))
    followers = (
        single("mid", after="S:up"),
        single("j", after="S:up/a and S:mid"),
        single("last", after="S:j"),
    )
    run = settled(start(up, *followers), "03:00")
    assert work(run.force("up"), failing=["b"]).launched() == ["a", "b"]
    run.send(Verb.RERUN_TASK, "up", downstream=True)
    assert work(run).launched() == ["b", "mid", "j", "last"] and is_green(run) and run.problems() == []


@pytest.mark.parametrize("downstream", [True, False])
def test_a_sensor_on_a_follower_sees_the_run_that_the_repair_of_a_forced_run_gives(start, downstream):
    mid, sensing = (
        group("mid", {"after": "S:up"}, m=task()),
        single("s", trigger_times="04:00", wait_for="S:mid/m"),
    )
    run = settled(start(UP, mid, sensing), "05:00")
    settled(run.force("up"), failing=["load"]).send(Verb.RERUN_TASK, "up", downstream=downstream)
    if not downstream:
        work(run).send(Verb.RERUN_TASK, "s")
    assert work(run).launched() == ["load", "m", "s"] and is_green(run)


def test_a_single_task_that_runs_alone_opens_no_follower(start):
    run = start(single("a"), single("dn", after="S:a")).force("a", alone=True)
    assert work(run).launched() == ["a"]
