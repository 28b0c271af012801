"""A green step was made from the present result of all that it needs."""

import pytest

from tests.support.desk import dated, day, job, soon, step
from tests.support.play import group

STALE = "SUCCESS (stale)"


def listing(**load):
    """`g/list` publishes the words in the file `parts`, and `g/load` runs for each."""
    return {
        "list": step(then='echo "parts=$(cat parts)" >> $EASYTASK_OUTPUT'),
        "load": step(
            then='echo "got=$EASYTASK_ITEM" >> $EASYTASK_OUTPUT',
            depends_on="list",
            for_each="${V:list.parts}",
            **load,
        ),
    }


def test_downstream_waits_for_the_member_that_is_rerun(open_desk):
    desk = open_desk(group("up", a=step(), b=step()), job("dn", step(after="S:up/a and S:up/b")))
    desk.do("force-run up")
    desk.forget()
    desk.stall("up/b")
    desk.send("rerun up/b --downstream")
    desk.begins("up/b")
    desk.rest("up", "up/b")
    desk.restart()
    desk.let_go("up/b")
    desk.rest()
    assert desk.story("up/b", "dn") == ["up/b began", "up/b ended", "dn began", "dn ended"]
    assert (desk.shown("dn"), desk.problems()) == ("SUCCESS", [])


def test_a_follower_forced_while_its_upstream_is_redone_is_not_green_on_the_old_input(open_desk):
    desk = open_desk(job("up", step(then="cp source data")), job("dn", step("$(cat data)", after="S:up")))
    desk.write("source", "old")
    desk.do("force-run up")
    desk.write("source", "new")
    desk.stall("up")
    desk.send("rerun up --downstream")
    desk.send("force-run dn")
    desk.rest("up")
    assert (desk.began("dn"), desk.shown("dn")) == (["old", "old"], STALE)
    desk.let_go("up")
    desk.rest()
    assert (desk.shown("dn"), desk.problems()) == (STALE, [("stale", "dn")])
    desk.do("rerun up --downstream")
    assert (desk.began("dn"), desk.shown("dn"), desk.problems()) == (["old", "old", "new"], "SUCCESS", [])


def test_a_member_forced_past_a_slow_one_is_stale_when_that_ends(open_desk):
    desk = open_desk(group("g", slow=step(), next=step(depends_on="slow")))
    desk.stall("g/slow")
    desk.send("force-run g")
    desk.send("force-run g/next")
    desk.rest("g", "g/slow")
    desk.let_go("g/slow")
    desk.rest()
    assert desk.shown("g/next") == STALE
    desk.take_offer("g/next")
    desk.rest()
    assert (len(desk.began("g/slow")), len(desk.began("g/next"))) == (1, 2)
    assert (desk.shown("g/next"), desk.problems()) == ("SUCCESS", [])


def test_a_skip_for_an_empty_list_is_stale_once_the_list_has_items(open_desk):
    desk = open_desk(group("g", **listing()))
    desk.write("parts", "[]")
    desk.do("force-run g")
    assert desk.shown("g/load") == "SKIPPED"
    desk.write("parts", "eu us")
    desk.do("force-run g/list")
    assert desk.shown("g/load") == "SKIPPED (stale)"
    desk.do("rerun g")
    assert (desk.began("g/load[eu]"), desk.began("g/load[us]")) == ([""], [""])
    assert (desk.shown("g/load"), desk.problems()) == ("SUCCESS", [])


def test_a_follower_runs_again_when_a_member_that_skipped_succeeds(open_desk):
    desk = open_desk(group("g", fetch=step(skip_exit_code=9), other=step()), job("dn", step(after="S:g")))
    desk.fail("g/fetch", code=9)
    desk.do("force-run g")
    assert len(desk.began("dn")) == 1
    desk.mend("g/fetch")
    desk.forget()
    desk.do("rerun g/fetch --downstream")
    assert desk.story("g/fetch", "dn") == ["g/fetch began", "g/fetch ended", "dn began", "dn ended"]
    assert (desk.shown("dn"), desk.problems()) == ("SUCCESS", [])


def test_a_follower_runs_again_when_an_item_beside_a_tolerated_failure_does(open_desk):
    desk = open_desk(group("g", **listing(ignore_failure=True)), job("dn", step(after="S:g")))
    desk.write("parts", "good bad")
    desk.fail("g/load[bad]")
    desk.do("force-run g")
    desk.forget()
    desk.do("rerun g/load[good] --downstream")
    assert desk.story("g/load[good]", "g/load[bad]", "dn") == [
        *("g/load[good] began", "g/load[good] ended", "dn began", "dn ended")
    ]
    assert desk.shown("dn") == "SUCCESS"


def summing():
    return group("g", **listing(), sum=step("$GOT", depends_on="load", env={"GOT": "${V:load.got}"}))


def test_marking_a_good_item_skipped_makes_stale_what_used_its_value(open_desk):
    desk = open_desk(summing())
    desk.write("parts", "eu us")
    desk.do("force-run g")
    desk.do("modify-status g/load[us] -s SKIPPED")
    assert desk.shown("g/sum") == STALE
    desk.take_offer("g/sum")
    desk.rest()
    assert (desk.began("g/sum"), desk.problems()) == (['["eu", "us"]', '["eu", null]'], [])


def test_the_values_of_a_failed_item_that_is_marked_skipped_are_not_collected(open_desk):
    definition = summing()
    definition["tasks"][1]["cmd"] += "\n[ $EASYTASK_ITEM = eu ]"
    desk = open_desk(definition)
    desk.write("parts", "eu us")
    desk.do("force-run g")
    assert desk.shown("g/sum") == "BLOCKED"
    desk.do("modify-status g/load[us] -s SKIPPED")
    assert (desk.began("g/sum"), desk.problems()) == (['["eu", null]'], [])


def test_downstream_carries_a_running_total_through_the_later_dates(open_desk):
    dates = [day(offset) for offset in range(-6, 0)]
    desk = open_desk(job("total", dated(trigger_times="23:00", depends_on_past=True)))
    desk.do(f"backfill total --from {dates[0]} --to {dates[-1]}")
    desk.forget()
    desk.do(f"rerun total -d {dates[1]} --downstream")
    assert desk.began("total") == dates[1:]
    assert (desk.history("total"), desk.problems()) == (["SUCCESS"] * 6, [])


def test_a_follower_pairs_runs_that_agree_on_their_parameters(open_desk):
    params = {"r": "all"}
    desk = open_desk(
        job("a", step("$r", params=params)),
        job("b", step("$r", params=params)),
        job("dn", step("$r", params=params, after="S:a and S:b")),
    )
    desk.fail("b", "eu")
    for line in ("b -p r=eu", "b -p r=us", "a -p r=eu"):
        desk.do(f"force-run {line}")
    assert desk.began("dn") == []
    desk.do("force-run a -p r=us")
    assert desk.began("dn") == ["us"]
    desk.mend("b", "eu")
    desk.take_offer("b")
    desk.rest()
    assert (desk.began("dn"), desk.problems()) == (["us", "eu"], [])


def test_a_force_ahead_of_a_trigger_does_not_stand_in_for_it(open_desk):
    def jobs(a_at, b_at):
        return (
            job("a", step(trigger_times=a_at)),
            job("b", step(trigger_times=b_at)),
            job("dn", step(after="S:a and S:b")),
        )

    desk = open_desk(*jobs("23:00", "22:00"))
    desk.do("force-run a")
    desk.reload(*jobs("23:00", b_at := soon()))
    desk.begins("b")
    desk.rest()
    assert desk.began("dn") == []
    desk.reload(*jobs(soon(), b_at))
    desk.begins("a", 2)
    desk.rest()
    assert (len(desk.began("dn")), desk.shown("dn"), desk.problems()) == (1, "SUCCESS", [])


@pytest.mark.parametrize("question", ["Pay 99?", "Pay 10?"])
def test_an_approval_is_for_the_question_and_the_command_that_were_shown(open_desk, question):
    desk = open_desk(job("pay", step("10", approval="Pay 10?")))
    desk.send("force-run pay")
    desk.reload(job("pay", step("99", approval=question)))
    desk.do("approve pay")
    assert (desk.began("pay"), desk.shown("pay")) == ([], "ACTIVE")
    assert question in desk.cli("why pay")
    desk.do("approve pay")
    assert desk.began("pay") == ["99"]


def test_the_offer_for_last_weeks_stale_runs_repairs_them_all(open_desk):
    dates = [day(-7), day(-6), day(-5)]
    desk = open_desk(job("up", dated(trigger_times="23:00")), job("dn", dated(after="S:up")))
    desk.do(f"backfill up --from {dates[0]} --to {dates[-1]} --downstream")
    for date in dates:
        desk.do(f"rerun up -d {date}")
    desk.do("force-run up")
    assert (desk.history("dn"), desk.problems()) == ([STALE] * 3 + ["SUCCESS"], [("stale", "dn")])
    desk.forget()
    desk.take_offer("dn")
    desk.rest()
    assert (desk.began("up"), desk.began("dn"), desk.problems()) == ([], dates, [])


def test_a_filter_finds_last_weeks_stale_runs(open_desk):
    desk = open_desk(job("up", dated(trigger_times="23:00")), job("dn", dated(after="S:up")))
    desk.do(f"backfill up --from {day(-7)} --to {day(-7)} --downstream")
    desk.do(f"rerun up -d {day(-7)}")
    desk.do("force-run up")
    desk.forget()
    desk.do("rerun --filter is:stale")
    assert (desk.began("dn"), desk.problems()) == ([day(-7)], [])


def test_a_reload_names_the_open_run_that_keeps_its_old_shape(open_desk):
    desk = open_desk(group("g", load=step(), post=step(depends_on="load")))
    desk.stall("g/load")
    desk.send("force-run g")
    answer = desk.reload(
        group("g", load=step(), check=step(depends_on="load"), post=step(depends_on="check"))
    )
    assert "keeps its old" in answer
    desk.let_go("g/load")
    desk.rest()
    assert (desk.began("g/check"), desk.began("g/post")) == ([], [""])


def test_what_waits_for_a_redo_that_fails_is_blocked_until_it_is_repaired(open_desk):
    desk = open_desk(job("up", step()), job("mid", step(after="S:up")), job("dn", step(after="S:mid")))
    desk.do("force-run up")
    desk.fail("up")
    desk.forget()
    desk.do("rerun up --downstream")
    assert (desk.shown("mid"), desk.shown("dn"), desk.problems()) == (
        "BLOCKED",
        "BLOCKED",
        [("failed", "up")],
    )
    desk.mend("up")
    desk.take_offer("dn")
    desk.rest()
    assert desk.story("mid", "dn") == ["mid began", "mid ended", "dn began", "dn ended"]
    assert desk.problems() == []


def test_the_offer_for_a_follower_of_a_running_total_repairs_every_date(open_desk):
    desk = open_desk(
        job("total", dated(depends_on_past=True, trigger_times="23:00")),
        job("report", dated(after="S:total")),
    )
    desk.do(f"backfill total --from {day(-4)} --to {day(-1)} --downstream")
    desk.do(f"rerun total -d {day(-3)}")
    desk.forget()
    desk.take_offer("report")
    desk.rest()
    assert (sorted(desk.began("report")), desk.problems()) == ([day(-3), day(-2), day(-1)], [])
