"""Work that is owed runs once, waits, or is named by a problem."""

from datetime import date

import pytest

from easytask_tui.definitions.states import State
from easytask_tui.engine.model.events import Verb, parse_run_date
from tests.engine.scenarios import MON, TUE, is_green, needing, ran, results, settled, work
from tests.support.play import after, group, single, task

S, K, B = State.SUCCESS, State.SKIPPED, State.BLOCKED
AT_TWO = {"trigger_times": "02:00"}
LAST_WEEK = {"first": date(2026, 12, 28), "last": date(2027, 1, 1)}
LAND = single("land", on_file="in/*")


def count(run, name):
    return sum(each.task.name == name for each in run.launches)


# Merging and overlapping


def test_a_slow_follower_has_a_run_for_each_file(start):
    run = start(LAND, single("mid", after="S:land"), single("load", after="S:mid"))
    run.drop(*"abcd")
    assert count(work(work(run, slow=["load"])), "load") == 4 and run.problems() == []


def test_files_that_come_at_one_instant_are_different_work(start):
    run = start(LAND, single("load", after="S:land"))
    for name in "abc":
        run.folder.put(name, run.now + 1)
    run.until(run.now + 2)
    run.exits("land", 1)
    assert count(work(run), "load") == 2 and run.problems() == [("failed", "land", 1)]


def test_a_slow_follower_has_a_run_for_each_trigger_that_is_caught_up(start):
    run = start(single("up", every="1h", catchup="all"), single("dn", after="S:up"))
    run.restart("05:10")
    assert count(work(work(run, slow=["dn"])), "dn") == 5


@pytest.mark.parametrize(
    ("fields", "runs"), [({}, 2), ({"stdout": "${E:HHMM}.log"}, 2), ({"env": {"AT": "${E:HH}"}}, 4)]
)
def test_a_slow_follower_merges_only_runs_that_nothing_tells_apart(start, fields, runs):
    run = start(single("up", every="1h"), single("dn", after="S:up"), single("last", after="S:dn", **fields))
    assert count(work(work(run, "04:10", slow=["dn"])), "dn") == runs and run.problems() == []


def test_a_queue_that_keeps_growing_is_a_problem_until_it_is_empty(start):
    run = start(single("up", every="1m"), single("dn", after="S:up", cmd="load ${E:HHMM}"))
    assert work(run, "00:45", slow=["dn"]).problems() == [("overlapped", "dn", 1)]
    assert count(work(run), "dn") == 15 and run.problems() == []


@pytest.mark.parametrize("on_overlap", ["skip", "queue"])
@pytest.mark.parametrize(
    ("fields", "stays"), [({}, True), ({"self_healing": True}, False), ({"cmd": "true"}, False)]
)
def test_an_overlapped_trigger_that_a_later_run_cannot_stand_for_stays_a_problem(
    start, on_overlap, fields, stays
):
    run = start(single("job", every="1h", on_overlap=on_overlap, **{"cmd": "load ${E:HH:MM}"} | fields))
    work(work(run, "03:10", slow=["job"]), "05:10")
    assert [kind for kind, *_ in run.problems()] == ["overlapped"] * stays


@pytest.mark.parametrize(
    ("verb", "options"), [(Verb.BYPASS_TASK, {}), (Verb.MODIFY_TASK_STATUS, {"status": S})]
)
def test_a_change_to_a_member_does_not_stop_the_next_trigger_from_overlapping(start, verb, options):
    run = work(start(group("job", {"every": "1h"}, a=task(), b=after("S:a"))), "01:10", slow=["a"])
    run.send(verb, "b", **options)
    assert work(run, "02:10", slow=["a"]).problems() == [("overlapped", "job", 1)]


# Triggers from before loading


@pytest.fixture
def mart(start, scheduled_way):
    between = group("mid", {"after": "S:fx"}, convert=task())
    needs = needing("orders/take", scheduled_way, "mart", "build")
    if scheduled_way == "sensor":
        needs["tasks"][0]["wait_for"] += " and S:mid"
    else:
        needs["dependency"] += " and S:mid"
    upstreams = group("orders", AT_TWO, take=task()), group("fx", AT_TWO, rates=task()), between
    return start(*upstreams, needs, single("page", after="F:mart or F:fx"))


def test_a_backfill_that_needs_triggers_from_before_loading_is_blocked_and_says_by_what(mart):
    assert mart.problems() == []
    answer = mart.send(Verb.BACKFILL, "mart", **LAST_WEEK)
    assert "orders (5 dates)" in answer.reason and "fx (5 dates)" in answer.reason
    assert ran(work(mart)) == [] and K not in results(mart, "mart")
    assert sorted(mart.problems()) == [("missed", "fx", 5), ("missed", "orders", 5)]
    span = {"first": answer.offer.options["from"], "last": answer.offer.options["to"]}
    mart.send(Verb.BACKFILL, answer.offer.target, **{name: parse_run_date(day) for name, day in span.items()})
    work(mart).send(Verb.BACKFILL, "fx", downstream=True, **LAST_WEEK)
    assert count(work(mart), "build") == 5 and mart.problems() == []


def test_one_mark_counts_all_of_an_upstreams_triggers_from_before_loading_as_done(mart):
    mart.send(Verb.BACKFILL, "mart", **LAST_WEEK)
    for name in ("orders", "fx"):
        remedy = work(mart).why(name).root.other_remedy
        mart.send(remedy.verb, remedy.target, run_id=remedy.options["run_id"], status=S)
    assert work(mart).launched() == ["build"] * 5 and mart.problems() == []
    mart.send(Verb.BACKFILL, "mart", first=date(2026, 12, 1), last=date(2026, 12, 1))
    assert work(mart).launched() == ["build"]


def test_a_new_task_with_depends_on_past_starts_though_another_job_needs_an_earlier_trigger(start):
    up = group("up", AT_TWO, load=task(depends_on_past=True))
    run = start(up, needing("up/load", "scheduled", "down", "report"), at="03:00")
    assert work(run, "06:00").state("down") is B
    assert ran(work(run, "2027-01-05 06:00")) == ["load Tue 02:00", "report Tue 06:00"]


@pytest.mark.parametrize("repair", ["rerun", "mark"])
def test_a_follower_that_a_trigger_from_before_loading_keeps_back_is_a_problem(start, repair):
    run = start(
        single("a", trigger_times="13:00"),
        single("b", **AT_TWO),
        single("dn", after="S:a and S:b"),
        at="12:00",
    )
    assert settled(run, "14:00").problems() == [("missed", "b", 1)]
    run.send(Verb.RERUN_TASK, "b") if repair == "rerun" else run.send(Verb.MODIFY_TASK_STATUS, "b", status=S)
    assert count(work(run), "dn") == 1 and run.problems() == []


def test_a_backfill_of_triggers_that_a_run_is_blocked_by_opens_the_followers_between(start):
    run = start(
        single("o", **AT_TWO),
        group("mid", {"after": "S:o"}, m=task()),
        needing("mid/m", "scheduled", "mart", "build"),
    )
    for name in ("mart", "o"):
        run.send(Verb.BACKFILL, name, **LAST_WEEK)
    assert count(work(run), "build") == 5 and run.problems() == []


def test_why_offers_each_missed_trigger_until_none_is_left(start):
    run = start(single("job", trigger_times="01:00, 02:00, 03:00"))
    run.restart("04:00")
    for _ in range(3):
        remedy = work(run).why("job").root.remedy
        options = {
            name: parse_run_date(each) if name == "run_date" else each
            for name, each in remedy.options.items()
        }
        run.send(remedy.verb, remedy.target, **options)
    assert count(work(run), "job") == 3 and run.problems() == []


# Backfills


@pytest.mark.parametrize(("failing", "followed"), [(["up"], 1), ([], 0)])
def test_a_backfill_opens_the_followers_that_a_failed_date_is_owed(start, failing, followed):
    run = settled(start(single("up", **AT_TWO), single("dn", after="S:up")), "03:00", failing=failing)
    settled(run, "2027-01-05 03:00").send(Verb.BACKFILL, "up", first=MON, last=MON)
    assert work(run).launched() == ["up"] + ["dn"] * followed


@pytest.mark.parametrize("job", [single("job", **AT_TWO), group("job", AT_TWO, a=task(), b=after("S:a"))])
@pytest.mark.parametrize("is_unfrozen", [True, False])
def test_a_freeze_only_delays_a_backfill(start, job, is_unfrozen):
    run = start(job, at="03:00")
    run.send(Verb.BACKFILL, "job", **LAST_WEEK)
    run.send(Verb.FREEZE_TASK, "job")
    assert len(work(run, "23:00").launched()) == 1
    run.send(Verb.UNFREEZE_TASK, "job") if is_unfrozen else run.until("2027-01-05 00:01")
    assert results(work(run), "job") == [S] * 5 and run.problems() == []


def test_a_backfill_that_a_freeze_delayed_goes_on_at_a_restart_on_the_next_day(start):
    run = start(single("job", **AT_TWO), at="03:00")
    run.send(Verb.FREEZE_TASK, "job")
    run.send(Verb.BACKFILL, "job", **LAST_WEEK)
    run.restart("2027-01-05 01:00")
    assert results(work(run), "job") == [S] * 5


def test_disabling_counts_the_runs_that_it_cancels(start):
    run = start(single("job", **AT_TWO))
    run.send(Verb.BACKFILL, "job", **LAST_WEEK)
    assert "cancelled 4 queued runs" in run.send(Verb.DISABLE_TASK, "job").reason
    assert run.problems() == []


@pytest.mark.parametrize("now", [[single("job", active=False, **AT_TWO)], [single("other")]])
def test_runs_that_a_refresh_cancels_are_a_problem(start, now):
    run = start(single("job", **AT_TWO))
    run.send(Verb.BACKFILL, "job", **LAST_WEEK)
    run.load(*now)
    assert run.problems() == [("missed", "job", 4)]


def test_a_job_that_is_removed_starts_no_rerun_that_was_waiting(start):
    run = settled(start(single("a", **AT_TWO), single("b", after="S:a")), "03:00")
    run.send(Verb.RERUN_TASK, "a", downstream=True)
    run.load(single("a", **AT_TWO))
    assert (work(run).launched(), run.problems()) == (["a"], [("missed", "b", 1)])


def test_downstream_leaves_what_is_stale_only_through_a_job_that_is_disabled(start):
    run = settled(start(single("a", **AT_TWO), single("b", after="S:a"), single("c", after="S:b")), "03:00")
    run.send(Verb.DISABLE_TASK, "b")
    run.send(Verb.RERUN_TASK, "a", downstream=True)
    assert work(run).launched() == ["a"] and run.why("c").root.remedy.verb is Verb.ENABLE_TASK


def test_a_rerun_keeps_to_a_bypass_for_good_that_came_after_the_run(start):
    run = settled(start(group(a=task(), b=after("S:a"))).force())
    run.send(Verb.BYPASS_TASK, "b", always=True)
    run.send(Verb.RERUN_TASK, "a")
    assert work(run).launched() == ["a"]


def test_a_run_that_was_blocked_resumes_when_its_job_is_enabled_after_the_repair(start):
    run = start(group("up", AT_TWO, load=task()), needing("up/load", "scheduled", "down", "report"))
    settled(run, "07:00", failing=["load"]).send(Verb.DISABLE_TASK, "down")
    run.send(Verb.RERUN_TASK, "load")
    settled(run).send(Verb.ENABLE_TASK, "down")
    assert work(run).launched() == ["report"]


# Files


def test_the_queued_files_of_a_job_that_is_removed_are_missed(start):
    run = start(LAND)
    run.send(Verb.HOLD, "land")
    run.drop("a", "b")
    run.load(single("other"))
    assert run.problems() == [("missed", "land", 2)]


def test_each_file_gets_a_run_of_a_join_though_it_came_before_the_other_upstream(start):
    run = start(LAND, single("ref"), single("load", after="S:land and S:ref"))
    run.drop(*"abc")
    assert count(work(work(run).force("ref")), "load") == 3


def test_two_paths_from_one_file_join_once_for_that_file(start):
    run = start(LAND, single("mid", after="S:land"), single("join", after="S:land and S:mid"))
    for name in "abc":
        run.drop(name)
        work(run, slow=["mid"] if name == "b" else [])
    assert [each.scheduled_at for each in run.runs("join")] == [
        each.scheduled_at for each in run.runs("land")
    ]


def test_a_run_that_resumes_does_not_start_on_a_later_file_of_the_same_name(start):
    run = start(group("land", {"on_file": "in/*"}, a=task(), b=after("S:a")))
    run.drop("d.csv")
    run.exits("a", 1)
    run.drop("d.csv", size=2)
    settled(run).send(Verb.MODIFY_TASK_STATUS, "a", run_id=run.runs("land")[0].id, status=S)
    assert (run.launched(), run.problems()) == ([], [("rejected", "land/b", 1)])


def test_a_file_waits_for_the_previous_one_under_depends_on_past(start):
    run = start(LAND | {"depends_on_past": True})
    run.drop("a", "b")
    run.exits("land", 1)
    assert (run.state("land"), run.launched()) == (B, ["land"])
    run.send(Verb.RERUN_TASK, run_id=run.runs("land")[0].id)
    assert [each.file for each in work(run).launches] == ["/in/a", "/in/a", "/in/b"]


@pytest.mark.parametrize("verb", [Verb.RERUN_TASK, Verb.FORCE_RUN_TASK])
def test_a_run_whose_file_a_later_one_has_replaced_runs_again_only_with_its_own(start, verb):
    run = start(LAND)
    run.drop("d.csv")
    run.exits("land", 1)
    run.until("2027-01-05 01:00")
    run.drop("d.csv", size=2)
    monday = work(run).runs("land")[0].id
    assert "--file" in run.refusal(verb, run_id=monday)
    run.folder.put("monday.csv", run.now, is_ready=False)
    run.send(verb, run_id=monday, file="/in/monday.csv")
    assert (work(run).launches[-1].file, run.launches[-1].run_date) == ("/in/monday.csv", MON)
    assert run.problems() == []


# Orders are about work


EOD = single("eod", trigger_times="23:00", wait_for={"file": "in/feed"})


@pytest.mark.parametrize("at", ["23:00", "2027-01-05 00:10"])
@pytest.mark.parametrize("run_date", [None, MON])
def test_a_freeze_on_a_follower_covers_the_run_that_the_open_upstream_will_give(start, at, run_date):
    run = start(EOD, single("print", after="S:eod"))
    run.until(at)
    assert run.send(Verb.FREEZE_TASK, "print", run_date=run_date).offer is None
    run.until("2027-01-05 00:20")
    assert count(work(run, "2027-01-05 12:00"), "print") == 0 and run.state("print") is State.FREEZE


def test_a_freeze_keeps_a_blocked_step_from_starting_after_a_repair_on_the_next_day(start):
    run = work(start(group("job", AT_TWO, a=task(), b=after("S:a"))), "23:00", failing=["a"])
    run.send(Verb.FREEZE_TASK, "b")
    settled(run, "2027-01-05 00:20").send(Verb.RERUN_TASK, "a")
    assert work(run).launched() == ["a"]


def test_a_freeze_of_tomorrow_leaves_tonights_run_alone(start):
    run = start(group("job", {"trigger_times": "23:00"}, a=task(), b=after("S:a")))
    run.send(Verb.FREEZE_TASK, "job", run_date=TUE)
    assert work(work(run, "2027-01-05 00:20", slow=["a"]), "2027-01-05 23:30").launched() == ["a", "b"]


def test_last_nights_run_stays_green_through_the_day_on_which_it_ended(start):
    run = start(single("job", trigger_times="23:00", day_of_week="1000000"))
    settled(work(run, "2027-01-05 00:20", slow=["job"]), "2027-01-05 02:00")
    assert is_green(run) and run.why("job").root.run_date == MON
    run.send(Verb.RERUN_TASK, "job")
    assert ran(work(run)) == ["job 23:00"]
    assert run.send(Verb.BYPASS_TASK, "job").run_id is None
    assert work(run, "2027-01-06 00:00").state("job") is State.IDLE


# Definitions that change under a run


@pytest.mark.parametrize(
    "change", [{"approval": "Pay 1,000?"}, {"cmd": "pay 1000"}, {"env": {"SUM": "1000"}}]
)
@pytest.mark.parametrize("is_approved_first", [False, True])
def test_an_approval_is_for_the_question_and_the_command_that_were_shown(start, change, is_approved_first):
    pay = single("pay", approval="Pay 10?", cmd="pay 10")
    run = start(pay)
    run.send(Verb.HOLD, "pay")
    run.force("pay")
    steps = [lambda: run.load(pay | change), lambda: run.send(Verb.APPROVE_TASK, "pay")]
    for step in reversed(steps) if is_approved_first else steps:
        step()
    run.send(Verb.RELEASE, "pay")
    assert (run.launched(), run.row("pay").reason) == (
        [],
        f"waits for approval: {(pay | change)['approval']}",
    )
    run.send(Verb.APPROVE_TASK, "pay")
    assert run.launched() == ["pay"]


def test_items_keep_their_command_when_their_member_becomes_a_plain_one_until_it_is_rerun(start):
    run = start(group(load=task(for_each=list("abcd"), max_parallel=1, cmd="old"))).force()
    run.load(group(load=task(cmd="new")))
    run.finish_all()
    run.send(Verb.RERUN_TASK, "load")
    assert [each.task.cmd for each in work(run).launches] == ["old"] * 4 + ["new"]


def test_the_engine_names_the_open_runs_that_keep_their_old_members(start):
    run = start(group(a=task(), post=after("S:a"))).force()
    run.load(group(a=task(cmd="other"), post=after("S:a")))
    assert run.engine.runs_of_an_old_shape() == []
    run.load(group(a=task(), check=after("S:a"), post=after("S:check")))
    assert [each.id for each in run.engine.runs_of_an_old_shape()] == [run.row("job").run_id]


@pytest.mark.parametrize(
    ("job", "state"),
    [
        (group(ask={"approval": "Go?", "max_run_time": "1h"}), State.FAILED),
        (group("job", {"max_run_time": "1h"}, ask={"approval": "Go?"}), State.TERMINATED),
        (group("job", {"max_run_time": "1h"}, ask=task(approval="Go?")), State.TERMINATED),
    ],
)
def test_a_time_limit_applies_to_a_wait_for_approval(start, job, state):
    run = start(job).force()
    assert work(run, "01:29").state("ask") is State.ACTIVE
    assert (work(run, "01:31").state("ask"), run.state("job")) == (state, State.FAILED)
