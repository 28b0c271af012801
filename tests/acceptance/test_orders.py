"""Work is done once, and never against an operator's order."""

from tests.support.desk import clock, dated, day, job, soon, step
from tests.support.play import group
from tests.support.waiting import until

NIGHTLY = {"trigger_times": "23:00"}


def test_a_join_runs_once_when_its_upstream_is_repaired(open_desk):
    desk = open_desk(
        group("up", a=step(), b=step(depends_on="a")),
        job("mid", step(after="S:up")),
        job("j", step(after="S:up/a and S:mid")),
        job("last", step(after="S:j")),
    )
    desk.do("force-run up")
    desk.forget()
    desk.fail("up/b")
    desk.do("force-run up")
    desk.mend("up/b")
    desk.do("rerun up --downstream")
    assert desk.story("mid", "j", "last") == [
        f"{name} {what}" for name in ("mid", "j", "last") for what in ("began", "ended")
    ]
    assert desk.problems() == []


def test_a_rerun_does_not_load_a_later_file_of_the_same_name(open_desk):
    desk = open_desk(
        job("load", step("$(cat $EASYTASK_FILE)", on_file={"file": "in/*.csv", "stable_for": 0}))
    )
    desk.fail("load", "monday")
    desk.write("monday.csv", "monday")
    desk.write("in/d.csv", "monday")
    desk.sees("load", "FAILED")
    desk.write("in/d.csv", "tuesday")
    desk.sees("load", "SUCCESS")
    desk.mend("load", "monday")
    [problem] = desk.json("problems")
    assert "--file" in desk.send(f"rerun --run {problem['run_id']}", exits=1)
    assert desk.problems() == [("failed", "load")]
    desk.send(f"rerun --run {problem['run_id']} --file {desk.root / 'monday.csv'}")
    desk.begins("load", 3)
    desk.rest()
    assert (desk.began("load"), desk.problems()) == (["monday", "tuesday", "monday"], [])


def test_items_keep_their_command_when_the_member_becomes_a_plain_one(open_desk):
    desk = open_desk(group("g", load=step("old", for_each=list("abcd"), max_parallel=1)))
    desk.stall("g/load[a]")
    desk.send("force-run g")
    desk.begins("g/load[a]")
    desk.reload(group("g", load=step("new")))
    desk.let_go("g/load[a]")
    desk.rest()
    assert [entry[1:] for entry in desk.journal() if entry[0] == "began"] == [
        (f"g/load[{item}]", "old") for item in "abcd"
    ]
    desk.forget()
    desk.do("rerun g/load")
    assert desk.journal() == [("began", "g/load", "new"), ("ended", "g/load", "new")]


def backfilling(open_desk):
    """A backfill of five dates, which is on its second."""
    dates = [day(offset) for offset in range(-5, 0)]
    desk = open_desk(job("etl", dated(**NIGHTLY)))
    desk.stall("etl", dates[1])
    desk.send(f"backfill etl --from {dates[0]} --to {dates[-1]}")
    desk.begins("etl", 2)
    return desk, dates


def test_a_freeze_only_delays_a_backfill(open_desk):
    desk, dates = backfilling(open_desk)
    desk.send("freeze etl")
    desk.let_go("etl", dates[1])
    desk.rest()
    assert desk.began("etl") == dates[:2]
    desk.restart()
    desk.do("unfreeze etl")
    assert (desk.began("etl"), desk.history("etl"), desk.problems()) == (dates, ["SUCCESS"] * 5, [])


def test_disabling_counts_the_backfill_that_it_cancels(open_desk):
    desk, dates = backfilling(open_desk)
    assert "cancelled 3 queued runs" in desk.send("disable etl")
    desk.let_go("etl", dates[1])
    desk.rest()
    desk.do("enable etl")
    assert (desk.began("etl"), desk.problems()) == (dates[:2], [])


def late_evening(open_desk, *followers):
    """`eod` has started, and runs into the next working day, which starts seconds later."""
    desk = open_desk(job("eod", dated()), *followers)
    desk.stall("eod")
    evening, turn = soon(), soon(2)
    fields = {"day_starts": turn}
    desk.reload(job("eod", dated(trigger_times=evening, **fields)), *[each | fields for each in followers])
    desk.begins("eod")
    return desk, lambda: until(lambda: clock() > turn, "the day to turn")


def test_a_frozen_follower_stays_frozen_when_its_upstream_ends_the_next_day(open_desk):
    followers = [job(name, dated(after="S:eod")) for name in ("print", "fax", "mail")]
    desk, wait_for_morning = late_evening(open_desk, *followers)
    desk.send("freeze print")
    desk.send(f"freeze fax -d {day(-1)}")
    wait_for_morning()
    desk.let_go("eod")
    desk.rest()
    assert (desk.began("print"), desk.began("fax"), desk.began("mail")) == ([], [], [day(-1)])
    assert (desk.shown("print"), desk.shown("fax"), desk.problems()) == ("FREEZE", "FREEZE", [])


def test_a_run_that_ended_after_midnight_is_green_and_is_what_a_rerun_means(open_desk):
    desk, wait_for_morning = late_evening(open_desk)
    wait_for_morning()
    desk.let_go("eod")
    desk.rest()
    assert desk.shown("eod") == "SUCCESS"
    assert "eod is SUCCESS" in desk.cli("why eod")
    desk.do("rerun eod")
    assert desk.began("eod") == [day(-1)] * 2


def test_a_trigger_still_overlaps_a_run_whose_member_was_bypassed_or_marked(open_desk):
    def jobs(times):
        return [group(name, {"trigger_times": times}, a=step(), b=step(depends_on="a")) for name in "gh"]

    desk = open_desk(*jobs("23:00"))
    desk.stall("g/a")
    desk.stall("h/a")
    desk.reload(*jobs(soon()))
    desk.begins("g/a")
    desk.send("bypass g/b")
    desk.send("modify-status h/b -s SUCCESS")
    desk.reload(*jobs(soon()))
    until(lambda: desk.problems() == [("overlapped", "g"), ("overlapped", "h")], "the overlaps")
    desk.let_go("g/a")
    desk.let_go("h/a")
    desk.rest()
    assert sorted(desk.story("g/a", "g/b", "h/a", "h/b")) == [
        "g/a began",
        "g/a ended",
        "h/a began",
        "h/a ended",
    ]


def test_nothing_follows_a_single_task_that_is_forced_alone(open_desk):
    desk = open_desk(job("up", step()), job("dn", step(after="S:up")))
    desk.do("force-run up --alone")
    assert (desk.began("up"), desk.began("dn"), desk.problems()) == ([""], [], [])
