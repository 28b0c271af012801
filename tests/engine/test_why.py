from datetime import date

from easytask_tui.definitions.states import State
from easytask_tui.engine.model.events import Verb
from tests.support.play import after, group, single, task

ETL = group(
    "etl",
    {"trigger_times": "09:00"},
    fetch=task(),
    audit=task(),
    merge=after("(S:fetch) and not (F:audit)"),
    publish=after("S:merge"),
)
BILLING = group("billing", {"trigger_times": "09:10", "dependency": "S:etl"}, invoice=task())


def chain_of(why):
    return [step.name for step in why.steps]


def test_a_block_is_followed_across_groups_to_the_failure(play):
    run = play(ETL, BILLING, single("unrelated"), stored=True)
    run.until("09:30")
    run.exits("fetch", code=2)
    run.exits("audit")
    why = run.why("invoice")
    assert chain_of(why) == ["billing/invoice", "billing", "etl", "etl/fetch"]
    assert (why.root.exit_code, why.root.remedy.verb, why.root.remedy.target) == (
        2,
        Verb.RERUN_TASK,
        "etl/fetch",
    )


def test_each_part_of_an_expression_is_marked(play):
    run = play(ETL, stored=True).force("etl")
    run.exits("fetch")
    why = run.why("merge")
    assert [(part.text, part.truth) for part in why.steps[0].expression] == [
        ("all of", None),
        ("(S:fetch)", True),
        ("not (F:audit)", None),
    ]
    assert (why.root.name, why.root.state, why.root.remedy) == ("etl/audit", State.RUNNING, None)


def test_one_plain_dependency_is_one_line(play):
    run = play(group("g", a=task(), b=task(depends_on=["a"])), stored=True).force("g")
    assert [(part.depth, part.text) for part in run.why("b").steps[0].expression] == [(0, "a succeeded")]


def test_a_failure_outranks_what_is_merely_running(play):
    run = play(ETL, stored=True).force("etl")
    run.exits("audit", code=1)
    assert chain_of(run.why("publish")) == ["etl/publish", "etl/merge", "etl/audit"]


def test_a_freeze_a_hold_and_a_slot_each_offer_their_way_out(play):
    run = play(ETL, single("x"), stored=True, max_parallel=1).force("x")
    run.send(Verb.FREEZE_TASK, "fetch")
    run.force("etl")
    assert run.why("publish").root.remedy.verb is Verb.UNFREEZE_TASK
    assert run.why("audit").root.facts == ["taken by x"]
    run.send(Verb.HOLD, all=True)
    assert (run.why("audit").root.remedy.verb, run.why("audit").root.remedy.options) == (
        Verb.RELEASE,
        {"all": True},
    )


def test_an_idle_row_names_its_trigger_and_the_holiday_before_it(play):
    run = play(single("x", trigger_times="09:00", calendar="US_HOLIDAYS"), at="2027-01-18 08:00", stored=True)
    trigger, holiday = run.why("x").root.facts
    assert ("2027-01-19 09:00" in trigger, "Martin Luther King" in holiday) == (True, True)


def test_a_group_with_no_schedule_points_at_the_run_that_did_not_open_it(play):
    run = play(ETL, group("report", {"dependency": "S:etl"}, send=task()), stored=True).force("etl")
    run.exits("fetch", code=1)
    run.exits("audit")
    assert chain_of(run.why("report")) == ["report", "etl", "etl/fetch"]


def test_the_remedy_for_an_earlier_run_names_it_by_id(play):
    run = play(single("x", trigger_times="09:00"), stored=True)
    run.until("09:00")
    run.exits("x", code=1)
    run.until("2027-01-05 09:00")
    assert run.why("x", date(2027, 1, 4)).root.remedy.options == {"run_id": run.runs("x")[0].tasks["x"].id}


def test_a_long_chain_and_a_wide_expression_stay_short(play):
    chain = {f"t{n}": after(f"S:t{n - 1}") for n in range(1, 1500)}
    run = play(group(t0=task(), **chain, last=task(depends_on=list(chain))), stored=True).force()
    run.exits("t0", code=1)
    why = run.why("t1499")
    assert (len(why.steps) + why.left_out, len(why.steps), why.root.name) == (1500, 8, "job/t0")
    assert len(run.why("last").steps[0].expression) < 20


def test_a_run_that_passes_its_deadline_is_marked_and_goes_on(play):
    run = play(single("x", trigger_times="23:00", must_finish_by="06:00"), stored=True)
    run.until("23:30")
    run.restart()
    run.until("2027-01-05 05:59")
    assert run.row("x").marks == ()
    run.until("2027-01-05 06:00")
    assert (run.state("x"), run.row("x").marks) == (State.RUNNING, ("late: it was to finish by 06:00",))


def test_the_rerun_that_is_offered_reaches_the_failed_run_and_not_a_later_one(play):
    run = play(group("etl", {"trigger_times": ["09:00", "10:00"]}, fetch=task()), BILLING, stored=True)
    run.until("09:30")
    run.exits("fetch", code=2)
    assert run.why("billing").root.remedy.verb is Verb.RERUN_TASK

    run.until("10:05")
    run.exits("fetch")
    why = run.why("billing")
    assert (why.root.name, why.root.state) == ("etl/fetch", State.FAILED)
    run.send(why.root.remedy.verb, why.root.remedy.target, **why.root.remedy.options)
    assert run.live["etl/fetch"].scheduled.hour == 9


def test_days_that_rule_out_a_run_are_named(play):
    never = single("never", trigger_times="10:00", day_of_week="0000000")
    run = play(
        never, group("etl", {"trigger_times": "09:00"}, weekly=task(day_of_week="0000001")), stored=True
    )
    (fact,) = run.why("never").root.facts
    assert "no trigger to come" in fact and "10:00 on no day" in fact
    assert "it is due only on Sun" in run.why("weekly").root.facts
