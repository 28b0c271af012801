from dataclasses import replace
from datetime import date

import pytest

from easytask_tui.definitions.states import State
from easytask_tui.engine.model.events import Verb
from tests.engine.scenarios import MON, TUE, needing, ran, results, run_at, settled, states, work
from tests.support.play import after, group, instant, task

S, K, B = State.SUCCESS, State.SKIPPED, State.BLOCKED
AT_TWO = {"trigger_times": "02:00"}
UP = group("up", AT_TWO, load=task())
HOLIDAY = "2027-01-18"  # a Monday


def groups_below(between, way):
    """Groups with no schedule, and then `down`, which triggers at 06:00 and needs `up/load` through them."""
    documents, needed = [], "up/load"
    for name in ("first", "second")[:between]:
        documents.append(needing(needed, "follower", name, f"{name}-step"))
        needed = f"{name}/{name}-step"
    return [*documents, needing(needed, way, "down", "report")]


@pytest.fixture(params=[0, 2], ids="{} between".format)
def below(request, scheduled_way):
    return groups_below(request.param, scheduled_way)


@pytest.fixture(params=[1, 2], ids="{} between".format)
def far_below(request, scheduled_way):
    return groups_below(request.param, scheduled_way)


# Not due


@pytest.mark.parametrize(
    "fields",
    [{"day_of_week": "0111111"}, {"calendar": "US_HOLIDAYS"}, {"ordinal_day": "last friday of every month"}],
)
def test_a_day_off_skips_what_needs_it_at_once(start, below, fields):
    run = work(start(UP | fields, *below, at=f"{HOLIDAY} 00:30"), f"{HOLIDAY} 06:00")
    assert (states(run, "down", "report"), ran(run)) == ([K, K], [])


def test_a_skip_exit_code_skips_what_needs_it(start, below):
    run = work(start(group("up", AT_TWO, load=task(skip_exit_code=1)), *below), "06:00", failing=["load"])
    assert states(run, "down", "report") == [K, K]


def test_a_mark_as_skipped_skips_what_needs_it(start, below):
    run = work(start(UP, *below), "06:00", failing=["load"])
    run.send(Verb.MODIFY_TASK_STATUS, "load", status=K)
    assert states(run, "down", "report") == [K, K]


def test_a_skip_is_passed_on_as_soon_as_it_is_known(start, below):
    run = work(start(group("up", AT_TWO, load=task(skip_exit_code=1)), *below), "06:30", slow=["load"])
    assert run.state("report") is State.ACTIVE
    run.exits("load", code=1)
    assert states(run, "down", "report") == [K, K]


@pytest.mark.parametrize("load", [after("F:check"), task(calendar="US_HOLIDAYS")], ids=["branch", "calendar"])
def test_a_sensor_on_a_member_that_was_not_due_is_skipped_while_its_group_still_runs(start, load):
    up = group("up", AT_TWO, check=task(), load=load, long=task())
    run = start(up, needing("up/load", "sensor", "down", "report"), at=f"{HOLIDAY} 00:30")
    assert states(work(run, f"{HOLIDAY} 06:00", slow=["long"]), "report-input", "report", "down") == [K] * 3


def test_a_follower_that_does_not_follow_that_day_was_not_due_whatever_its_upstream_did(start, scheduled_way):
    mid = needing("up/load", "follower", "mid", "clean", day_of_week="0000100")
    run = start(UP, mid, needing("mid/clean", scheduled_way, "down", "report"))
    assert work(run, "06:00", failing=["load"]).state("report") is K


# Due, and not done


@pytest.mark.parametrize("repair", ["rerun", "mark", "bypass"])
def test_a_failure_further_up_blocks_until_it_is_repaired(start, far_below, repair):
    run = settled(start(UP, *far_below), "06:00", failing=["load"])
    assert run.state("report") is B and run.state("down") is not K
    assert run.why("report").root.name == "up/load"
    match repair:
        case "rerun":
            run.send(Verb.RERUN_TASK, "load")
        case "mark":
            run.send(Verb.MODIFY_TASK_STATUS, "load", status=S)
        case "bypass":
            run.send(Verb.BYPASS_TASK, "load")
    assert ran(work(run))[-1] == "report 06:00" and run.state("down") is S


def test_a_block_by_a_failure_further_up_outlasts_the_day(start, far_below):
    run = settled(start(UP, *far_below), "2027-01-05 01:00", failing=["load"])
    assert run.state("report") is B
    run.send(Verb.RERUN_TASK, "load")
    assert ran(work(run))[-1] == "report 06:00"


@pytest.mark.parametrize("repair", ["rerun", "force", "mark", "bypass", "backfill"])
def test_a_missed_trigger_blocks_until_it_is_run_marked_or_bypassed(start, below, repair):
    run = start(UP, *below)
    run.restart("03:00")
    assert work(run, "06:00").state("report") is B
    assert run.why("report").root.name.startswith("up")
    verb, options = {
        "rerun": (Verb.RERUN_TASK, {"at": "02:00"}),
        "force": (Verb.FORCE_RUN_TASK, {}),
        "mark": (Verb.MODIFY_TASK_STATUS, {"status": S, "at": "02:00"}),
        "bypass": (Verb.BYPASS_TASK, {"at": "02:00"}),
        "backfill": (Verb.BACKFILL, {"first": MON, "last": MON, "downstream": True}),
    }[repair]
    run.send(verb, "up", **options)
    assert ran(work(run)).count("report 06:00") == 1 and run.state("down") is S


def test_a_disabled_group_blocks_until_it_is_run(start, below):
    run = start(UP, *below)
    run.send(Verb.DISABLE_TASK, "up")
    assert work(run, "06:00").state("report") is B
    assert ran(work(run.force("up")))[-1] == "report 06:00"


def test_a_disabled_group_with_no_schedule_blocks(start, scheduled_way):
    run = start(
        UP,
        needing("up/load", "follower", "mid", "clean"),
        needing("mid/clean", scheduled_way, "down", "report"),
    )
    run.send(Verb.DISABLE_TASK, "mid")
    assert work(run, "06:00").state("report") is B


def test_a_group_that_was_disabled_at_its_trigger_and_enabled_since_still_blocks(start, below):
    run = start(UP, *below)
    run.send(Verb.DISABLE_TASK, "up")
    work(run, "03:00").send(Verb.ENABLE_TASK, "up")
    assert work(run, "06:00").state("report") is B


def test_a_disabled_group_was_not_due_on_its_day_off(start, below):
    run = start(UP | {"day_of_week": "0111111"}, *below)
    run.send(Verb.DISABLE_TASK, "up")
    assert work(run, "06:00").state("report") is K


def test_a_run_that_was_replaced_blocks(start, scheduled_way):
    up = group("up", {"trigger_times": "02:00, 07:00"}, load=task())
    run = start(up, needing("up/load", scheduled_way, "down", "report"))
    run.send(Verb.HOLD, "up")
    assert work(run, "07:10").state("report") is B
    run.send(Verb.RELEASE, "up")
    settled(run).send(Verb.RERUN_TASK, "up", at="02:00")
    assert ran(work(run)) == ["load 02:00", "report 06:00"]


def test_a_trigger_overlapped_by_the_day_before_blocks_until_it_is_run(start, below):
    run = work(start(UP, *below), "2027-01-05 03:00", slow=["load"])
    assert "report Tue 06:00" not in ran(work(run, "2027-01-05 06:00"))
    assert run.why("report", run_date=TUE).steps[0].state is B
    run.send(Verb.RERUN_TASK, "up", run_date=TUE, at="02:00")
    launched = ran(work(run))
    assert (launched[0], launched[-1]) == ("load Tue 02:00", "report Tue 06:00")


def test_an_overlapped_trigger_stands_for_the_run_that_displaced_it_on_the_same_date(start, below):
    up = group("up", {"trigger_times": "02:00, 03:00"}, load=task())
    run = work(start(up, *below), "04:00", slow=["load"])
    assert ran(work(run, "06:00"))[-1] == "report 06:00"


@pytest.mark.parametrize(("between", "way"), [(0, "scheduled"), (1, "scheduled"), (1, "sensor")])
def test_every_run_that_a_repair_unblocks_resumes_oldest_first(start, between, way):
    *followers, down = groups_below(between, way)
    run = start(UP, *followers, down | {"trigger_times": "03:00, 04:00, 05:00"})
    settled(run, "05:10", failing=["load"]).send(Verb.RERUN_TASK, "load")
    assert ran(work(run))[-3:] == ["report 03:00", "report 04:00", "report 05:00"]
    assert results(run, "down") == [S] * 3


def test_a_sensor_on_a_task_that_has_itself_failed_waits_for_the_repair(start):
    run = settled(start(UP, *groups_below(0, "sensor")), "07:00", failing=["load"])
    assert run.state("report-input") is State.RUNNING
    run.send(Verb.RERUN_TASK, "load")
    assert ran(work(run)) == ["load 02:00", "report 06:00"]


def test_why_follows_a_block_through_a_group_with_no_schedule(start):
    run = start(
        group("EOD", {"trigger_times": "22:00"}, close=task()),
        group("MONTH_END", {"dependency": "S:EOD"}, total=task()),
        group("QTR", {"trigger_times": "23:00", "dependency": "S:MONTH_END"}, file=task()),
    )
    why = work(run, "2027-01-05 01:00", failing=["close"]).why("QTR")
    assert run.state("QTR") is B
    assert why.root.name == "EOD/close" and "MONTH_END" in why.steps[0].reason
    assert "day_starts" not in str(why)


# Looking back


@pytest.mark.parametrize("day_off", [{"calendar": "US_HOLIDAYS"}, {"day_of_week": "0111100"}])
def test_lookback_passes_over_triggers_that_were_not_due(start, scheduled_way, day_off):
    up = group("up", {"trigger_times": "22:00", "day_of_week": "1111100"} | day_off, load=task())
    down = needing("up/load", scheduled_way, "down", "report", lookback="4d", day_of_week="0100000")
    run = work(start(up, down, at="2027-01-15 12:00"), "2027-01-19 06:00")
    assert ran(run) == ["load Fri 22:00", "report Tue 06:00"]
    run.send(Verb.RERUN_TASK, "load", run_date=date(2027, 1, 15))
    assert run.row("report").stale


def test_lookback_does_not_pass_over_a_trigger_that_was_missed(start, scheduled_way):
    up = group("up", {"trigger_times": "22:00"}, load=task())
    down = needing("up/load", scheduled_way, "down", "report", lookback="4d", day_of_week="0010000")
    run = work(start(up, down), "23:00")
    run.restart("2027-01-06 01:00")
    assert work(run, "2027-01-06 06:00").state("report") is B


# Disabled members


def with_disabled(start, *names, **members):
    run = start(group("job", AT_TWO, **members))
    for name in names:
        run.send(Verb.DISABLE_TASK, name)
    return work(run, "02:10")


@pytest.mark.parametrize(
    "needs",
    [
        after("K:off"),
        *(task(depends_on="off", run_if=rule) for rule in ("none_failed", "all_done", "all_skipped")),
        task(depends_on=["off", "on"], run_if="none_failed_min_one_success"),
        task(depends_on=["off", "on"], run_if="one_success"),
        after("S:off or S:on"),
    ],
)
def test_what_accepts_a_skip_accepts_a_disabled_member(start, needs):
    run = with_disabled(start, "off", off=task(), on=task(), then=needs)
    assert states(run, "then", "job") == [S, S]


def test_a_disabled_member_that_nothing_needs_leaves_its_group_green(start):
    assert with_disabled(start, "off", on=task(), off=after("S:on")).state("job") is S


def test_a_member_that_is_inactive_in_its_definition_blocks_like_a_disabled_one(start):
    assert with_disabled(start, off=task(active=False), then=after("S:off")).state("then") is B


def test_a_disabled_member_on_a_branch_not_taken_blocks_nothing(start):
    run = with_disabled(start, "off", on=task(), off=after("F:on"), then=after("S:off"))
    assert states(run, "then", "job") == [K, S]


@pytest.mark.parametrize(
    "needs", [after("S:off or S:other"), task(depends_on=["off", "other"], run_if="one_success")]
)
def test_in_an_or_a_disabled_operand_is_not_due_unless_all_are_disabled(start, needs):
    members = {"on": task(), "off": task(), "then": needs}
    assert with_disabled(start, "off", other=after("F:on"), **members).state("then") is K
    assert with_disabled(start, "off", "other", other=task(), **members).state("then") is B


@pytest.mark.parametrize(
    "handler",
    [
        task(depends_on="last", run_if="one_failed"),
        task(depends_on="last", run_if="all_failed"),
        after("F:last"),
    ],
)
def test_a_block_that_only_disabling_caused_sets_off_no_handler(start, handler):
    run = with_disabled(start, "off", off=task(), then=after("S:off"), last=after("S:then"), page=handler)
    assert (states(run, "then", "last"), ran(run)) == ([B, B], [])


def test_nor_does_it_set_off_a_group_that_handles_failures(start):
    job = group("job", AT_TWO, off=task(active=False), then=after("S:off"))
    assert ran(work(start(job, group("handler", {"dependency": "F:job"}, page=task())), "03:00")) == []


def test_a_block_that_a_failure_also_caused_does(start):
    members = {"off": task(active=False), "bad": task(), "then": after("S:off and S:bad")}
    run = start(group("job", AT_TWO, **members, page=task(depends_on="then", run_if="one_failed")))
    assert ran(work(run, "02:10", failing=["bad"])) == ["bad 02:00", "page 02:00"]


@pytest.mark.parametrize(
    "verb", [Verb.FORCE_RUN_TASK, Verb.MODIFY_TASK_STATUS, Verb.BYPASS_TASK, Verb.RERUN_TASK]
)
def test_what_a_disabled_member_blocked_resumes_when_that_is_run_marked_or_bypassed(start, verb):
    run = with_disabled(start, "off", off=task(), then=after("S:off"))
    if verb is Verb.RERUN_TASK:
        run.send(Verb.ENABLE_TASK, "off")
    run.send(verb, "off", **({"status": S} if verb is Verb.MODIFY_TASK_STATUS else {}))
    assert states(work(run), "then", "job") == [S, S]


def test_a_sensor_on_a_disabled_member_blocks(start):
    up = group("up", AT_TWO, load=task(active=False), other=task())
    run = work(start(up, needing("up/load", "sensor", "down", "report")), "06:00")
    assert states(run, "up", "report-input", "report") == [S, B, B]
    assert ran(work(run.force("load")))[-1] == "report 06:00"


# A sensor in a run that an upstream run opened

FEEDS = group("FEEDS", {"trigger_times": "18:00"}, load=task())
OPENED = group("down", {"dependency": "S:FEEDS"}, wait={"wait_for": "S:FEEDS/load"}, report=after("S:wait"))


def test_a_sensor_sees_the_run_that_was_forced_before_its_trigger(start):
    run = work(start(FEEDS, OPENED, at="12:00").force("FEEDS"))
    assert states(run, "wait", "report") == [S, S]


def test_a_sensor_keeps_to_the_run_that_opened_its_own_when_a_later_one_has_failed(start):
    run = start(FEEDS | {"trigger_times": "18:00, 19:00"}, OPENED, at="12:00")
    run.send(Verb.HOLD, "down")
    work(run, "19:10", failing=["load 19:00"]).send(Verb.RELEASE, "down")
    assert run_at(work(run), "down", "18:00").state is S


def test_triggers_that_a_restore_skipped_are_not_done(start, below):
    run = start(UP, *below)
    run.now = instant("03:00")
    run.engine.apply_reports([], run.now)
    run.engine.policy = replace(run.engine.policy, only=frozenset())
    run.engine.write_off({}, ids_used=0)
    run.jump(run.now)
    run.restart()
    assert (work(run, "06:00").state("report"), ran(run)) == (B, [])
    run.send(Verb.RERUN_TASK, "up", at="02:00")
    assert ran(work(run))[-1] == "report 06:00"
