"""Work that came due runs, still waits, or is named by a problem."""

import os
import struct
import time
import zoneinfo

import pytest

from tests.support.desk import clock, dated, day, job, soon, step
from tests.support.play import group
from tests.support.waiting import until

FILES = {"file": "in/*.csv", "stable_for": 0}
NIGHTLY = {"trigger_times": "23:00"}


def on_file(**fields):
    return step("${EASYTASK_FILE##*/}", on_file=FILES, **fields)


def test_a_slow_follower_runs_once_for_each_file(open_desk):
    desk = open_desk(job("land", on_file()), job("load", step(after="S:land")))
    desk.stall("load")
    for number in range(4):
        desk.write(f"in/{number}.csv", "data")
    desk.begins("land", 4)
    desk.rest("load")
    desk.restart()
    desk.let_go("load")
    desk.rest()
    assert (desk.history("load"), len(desk.began("load")), desk.problems()) == (["SUCCESS"] * 4, 4, [])


def test_a_slow_follower_runs_once_for_each_trigger_that_is_caught_up(open_desk):
    follower = job("load", step(after="S:up"))
    desk = open_desk(job("up", step()), follower)
    desk.stall("load")
    times = [soon(seconds) for seconds in range(3)]
    desk.reload(job("up", step(trigger_times=times, catchup="all")), follower)
    desk.stop()
    until(lambda: clock() > times[-1], "the last trigger to pass")
    desk.start()
    desk.begins("up", 3)
    desk.rest("load")
    desk.let_go("load")
    desk.rest()
    assert (desk.history("load"), len(desk.began("load")), desk.problems()) == (["SUCCESS"] * 3, 3, [])


@pytest.fixture
def zones(tmp_path):
    """A folder for time zones of the test's own."""
    folder = tmp_path / "zones"
    folder.mkdir()
    zoneinfo.reset_tzpath([str(folder), *zoneinfo.TZPATH])
    yield folder
    zoneinfo.reset_tzpath()


def write_zone(path, noon):
    """A zone in which that instant is 12:00:00, so that nobody has to wait for a real minute to turn."""
    header = b"TZif" + bytes(16) + struct.pack(">6l", 0, 0, 0, 0, 1, 4)
    path.write_bytes(header + struct.pack(">lBB", 12 * 3600 - noon % 86400, 0, 0) + b"OWN\0")


def test_a_later_success_closes_an_overlap_only_if_no_placeholder_tells_the_two_apart(open_desk, zones):
    desk = open_desk(job("plain", step()))
    desk.stop()
    desk.start(env=os.environ | {"PYTHONTZPATH": os.pathsep.join(zoneinfo.TZPATH)})
    names = ["plain", "skips", "queues"]
    for name in names:
        desk.stall(name)
    write_zone(zones / "Own", noon := int(time.time()) + 5)
    often = {"every": "1s", "timezone": "Own"}
    desk.reload(
        job("plain", step(**often)),
        job("skips", step("${E:HH:MM}", **often)),
        job("queues", step("${E:HH:MM}", on_overlap="queue", **often)),
    )
    until(lambda: desk.problems() == [("overlapped", name) for name in sorted(names)], "the overlaps")
    until(lambda: time.time() > noon + 1, "the next minute")
    for name in names:
        desk.let_go(name)
    until(lambda: all(desk.history(name).count("SUCCESS") >= 3 for name in names), "later successes")
    assert desk.began("skips")[:2] == ["11:59", "12:00"]
    desk.send("disable plain skips queues")
    assert {("overlapped", "queues"), ("overlapped", "skips")} == set(desk.problems())


@pytest.mark.parametrize("need", ["dependency", "sensor"])
def test_a_backfill_is_blocked_by_triggers_from_before_its_upstreams_were_loaded(open_desk, need):
    dates = [day(-3), day(-2), day(-1)]
    needs = "S:orders and S:fx"
    desk = open_desk(
        group("orders", {"trigger_times": "21:00"}, get=dated()),
        group("fx", {"trigger_times": "22:00"}, get=dated()),
        group("mart", NIGHTLY | {"dependency": needs}, build=dated())
        if need == "dependency"
        else group("mart", NIGHTLY, wait={"wait_for": needs}, build=dated(depends_on="wait")),
    )
    waiter = "mart" if need == "dependency" else "mart/build"
    assert desk.problems() == []
    answer = desk.do(f"backfill mart --from {dates[0]} --to {dates[-1]}")
    assert "orders" in answer and "fx" in answer
    assert desk.history(waiter) == ["BLOCKED"] * 3
    assert desk.problems() == [("missed", "fx"), ("missed", "orders")]
    desk.do("modify-status fx -s SUCCESS")
    desk.do(f"backfill orders --from {dates[0]} --to {dates[-1]}")
    assert (desk.began("fx/get"), desk.began("mart/build"), desk.problems()) == ([], dates, [])


def test_a_backfill_with_downstream_names_the_other_upstream_that_has_no_runs(open_desk):
    desk = open_desk(
        group("orders", {"trigger_times": "21:00"}, get=dated()),
        group("fx", {"trigger_times": "22:00"}, get=dated()),
        group("mart", NIGHTLY | {"dependency": "S:orders and S:fx"}, build=dated()),
    )
    assert "fx" in desk.do(f"backfill orders --from {day(-3)} --to {day(-1)} --downstream")
    assert (desk.history("mart"), desk.problems()) == (["BLOCKED"] * 3, [("missed", "fx")])
    desk.take_offer(f"mart -d {day(-3)}")
    desk.rest()
    assert desk.began("mart/build")[:1] == [day(-3)]


def test_a_backfill_of_a_date_that_failed_runs_its_follower(open_desk):
    desk = open_desk(job("up", dated(**NIGHTLY)), job("dn", dated(after="S:up")))
    desk.fail("up")
    desk.do(f"backfill up --from {day(-1)} --to {day(-1)} --downstream")
    desk.mend("up")
    desk.do(f"backfill up --from {day(-2)} --to {day(-1)}")
    assert (desk.began("dn"), desk.problems()) == ([day(-1)], [])


def test_two_scheduled_jobs_forced_with_one_value_open_one_follower(open_desk):
    params = {"r": "eu"}
    desk = open_desk(
        job("a", step(params=params, trigger_times="22:00")),
        job("b", step(params=params, **NIGHTLY)),
        job("dn", step("$r", params=params, after="S:a and S:b")),
    )
    desk.do("force-run a b -p r=us")
    assert (desk.began("dn"), desk.problems()) == (["us"], [])


def test_removing_a_job_with_queued_files_is_a_missed_problem(open_desk):
    other = job("other", step("other"))
    desk = open_desk(job("land", on_file()), other)
    desk.send("hold land")
    desk.write("in/a.csv", "data")
    desk.write("in/b.csv", "data")
    until(lambda: len(desk.history("land")) == 2, "both files to queue")
    desk.reload(other)
    assert [(each["kind"], each["name"], each["count"]) for each in desk.json("problems")] == [
        ("missed", "land", 2)
    ]


def test_a_sensor_on_a_followers_member_goes_on_after_the_chain_is_repaired(open_desk):
    def jobs(at):
        return (
            job("up", step(trigger_times=at)),
            group("mid", {"after": "S:up"}, m=step()),
            job("s", step(trigger_times=at, wait_for="S:mid/m")),
        )

    desk = open_desk(*jobs("23:00"))
    desk.reload(*jobs(soon()))
    desk.begins("s")
    desk.rest()
    desk.fail("up")
    desk.do("force-run up")
    desk.mend("up")
    desk.forget()
    desk.do("rerun up --downstream")
    assert desk.story("mid/m", "s") == ["mid/m began", "mid/m ended", "s began", "s ended"]
    assert (desk.shown("s"), desk.problems()) == ("SUCCESS", [])


def test_a_file_is_blocked_by_the_failure_of_the_one_before(open_desk):
    desk = open_desk(job("land", on_file(depends_on_past=True)))
    desk.fail("land", "a.csv")
    desk.write("in/a.csv", "data")
    desk.sees("land", "FAILED")
    desk.write("in/b.csv", "data")
    desk.sees("land", "BLOCKED")
    assert desk.began("land") == ["a.csv"]
    desk.mend("land", "a.csv")
    desk.take_offer("land")
    desk.begins("land", 3)
    desk.rest()
    assert (desk.began("land"), desk.problems()) == (["a.csv", "a.csv", "b.csv"], [])


def test_the_time_limit_of_an_approval_with_no_command_applies(open_desk):
    desk = open_desk({"name": "ask", "approval": "Go?", "max_run_time": "1s"})
    desk.send("force-run ask")
    desk.sees("ask", "FAILED")
    assert "timed out" in desk.cli("problems")


def test_a_groups_time_limit_counts_the_approval_that_it_starts_with(open_desk):
    desk = open_desk(group("g", {"max_run_time": "1s"}, ask={"approval": "Go?"}, go=step(depends_on="ask")))
    desk.send("force-run g")
    desk.sees("g", "FAILED")
    assert (desk.began("g/go"), desk.problems()) == ([], [("failed", "g")])


def test_a_follower_runs_once_both_upstreams_from_before_loading_are_backfilled(open_desk):
    desk = open_desk(
        job("a", dated(**NIGHTLY)), job("b", dated(**NIGHTLY)), job("dn", dated(after="S:a and S:b"))
    )
    answer = desk.do(f"backfill a --from {day(-2)} --to {day(-1)} --downstream")
    desk.do(answer.split("easytask events ")[1])
    assert (desk.began("dn"), desk.problems()) == ([day(-2), day(-1)], [])


def test_the_backfill_that_an_answer_offers_reaches_through_a_follower(open_desk):
    desk = open_desk(
        job("orders", dated(trigger_times="21:00")),
        group("mid", {"after": "S:orders"}, clean=dated()),
        group("mart", NIGHTLY | {"dependency": "S:mid"}, build=dated()),
    )
    answer = desk.do(f"backfill mart --from {day(-2)} --to {day(-1)}")
    desk.do(answer.split("easytask events ")[1])
    assert (desk.began("mart/build"), desk.problems()) == ([day(-2), day(-1)], [])


def test_a_run_that_resumes_does_not_load_a_later_file_of_the_same_name(open_desk):
    desk = open_desk(job("load", step("$(cat $EASYTASK_FILE)", on_file=FILES, depends_on_past=True)))
    desk.fail("load", "sunday")
    desk.write("in/a.csv", "sunday")
    desk.sees("load", "FAILED")
    desk.write("in/d.csv", "monday")
    desk.sees("load", "BLOCKED")
    desk.write("in/d.csv", "tuesday")
    until(lambda: len(desk.history("load")) == 3, "the new file's run")
    desk.mend("load", "sunday")
    desk.send(f"rerun --run {desk.json('history load')[0]['run_id']}")
    until(lambda: desk.history("load")[-1] == "SUCCESS", "the last file to load")
    assert (desk.began("load"), desk.problems()) == (["sunday", "sunday", "tuesday"], [])


def test_files_that_came_before_the_other_upstream_each_get_a_follower(open_desk):
    desk = open_desk(job("land", on_file()), job("ref", step()), job("load", step(after="S:land and S:ref")))
    for number in range(3):
        desk.write(f"in/{number}.csv", "data")
    desk.begins("land", 3)
    desk.rest()
    desk.do("force-run ref")
    assert (len(desk.began("load")), desk.problems()) == (3, [])
