import pytest

from easytask_tui.definitions.states import State
from easytask_tui.engine.model.events import Verb
from easytask_tui.engine.model.rows import Sign
from tests.engine.scenarios import HOURLY, TUE, needing, ran, results, settled, stale, states, work
from tests.support.play import after, group, single, task

S, B = State.SUCCESS, State.BLOCKED
BYPASS = Verb.BYPASS_TASK
EOD = group("eod", HOURLY, accrue=task(), fees=after("S:accrue"), post=after("S:fees"))


def fees_that_ran(run):
    return [each for each in ran(run) if each.startswith("fees")]


def test_it_waits_for_its_turn_runs_nothing_and_counts_as_a_success(start):
    run = settled(start(EOD), "01:10", slow=["accrue"])
    assert "01:00" in run.send(BYPASS, "fees").reason
    assert (ran(run), states(run, "fees", "post")) == ([], [State.ACTIVE] * 2)
    assert ran(work(run)) == ["post 01:00"]
    assert states(run, "fees", "eod") == [S, S]
    assert [run.row(name).bypassed for name in ("accrue", "fees", "post")] == [False, True, False]
    assert "bypassed" in run.why("fees").steps[0].reason


def test_it_does_not_let_what_follows_past_a_failure_before_it(start):
    run = settled(start(EOD), "01:10", slow=["accrue"])
    run.send(BYPASS, "fees")
    assert states(work(run, failing=["accrue"]), "fees", "post") == [B, B]
    run.send(Verb.RERUN_TASK, "accrue")
    assert ran(work(run)) == ["accrue 01:00", "post 01:00"]


def test_it_covers_the_failed_run_and_no_later_one(start):
    run = settled(start(EOD), "01:10", failing=["fees"])
    assert "01:00" in run.send(BYPASS, "fees").reason
    assert (ran(work(run)), run.state("eod")) == (["post 01:00"], S)
    assert fees_that_ran(work(run, "02:10")) == ["fees 02:00"] and not run.row("fees").bypassed


@pytest.mark.parametrize("slow", [[], ["post"]], ids=["closed", "open"])
def test_it_covers_the_next_run_if_the_step_has_succeeded_in_this_one(start, slow):
    run = settled(start(EOD), "01:10", slow=slow)
    assert "02:00" in run.send(BYPASS, "fees").reason
    assert Sign.WILL_BYPASS in run.row("fees").signs and not run.row("fees").bypassed
    assert fees_that_ran(work(run, "03:10")) == ["fees 03:00"]
    assert Sign.WILL_BYPASS not in run.row("fees").signs


def test_next_passes_over_the_open_run(start):
    run = settled(start(EOD), "01:10", slow=["accrue"])
    assert "02:00" in run.send(BYPASS, "fees", next=True).reason
    assert fees_that_ran(work(run, "03:10")) == ["fees 01:00", "fees 03:00"]


def test_next_leaves_the_failed_run_failed(start):
    run = settled(start(EOD), "01:10", failing=["fees"])
    run.send(BYPASS, "fees", next=True)
    assert results(work(run, "02:10", failing=["fees"]), "eod") == [State.FAILED, S]


def test_next_is_not_used_up_by_a_trigger_that_opens_no_run(start):
    run = settled(start(EOD), "01:10", slow=["post"])
    run.send(BYPASS, "fees", next=True)
    run.until("02:10")
    assert fees_that_ran(work(run, "04:10")) == ["fees 04:00"]


def test_next_is_not_used_up_by_a_rerun_of_an_earlier_run(start):
    run = settled(start(EOD), "01:10")
    run.send(BYPASS, "fees", next=True)
    run.send(Verb.RERUN_TASK, "fees")
    assert fees_that_ran(work(run, "02:10")) == ["fees 01:00"]


def test_it_covers_the_run_that_is_named(start):
    run = settled(start(EOD), "03:10", failing=["fees"])
    assert "02:00" in run.send(BYPASS, "fees", at="02:00").reason
    assert (ran(work(run)), results(run, "eod")) == (["post 02:00"], [State.FAILED, S, State.FAILED])


def test_it_covers_a_run_to_come_that_is_named(start):
    run = start(EOD)
    assert "02:00" in run.send(BYPASS, "fees", at="02:00").reason
    assert fees_that_ran(work(run, "03:10")) == ["fees 01:00", "fees 03:00"]


def test_it_covers_a_date_to_come(start):
    run = start(group("eod", {"trigger_times": "22:00"}, fees=task()))
    run.send(BYPASS, "fees", run_date=TUE)
    assert ran(work(run, "2027-01-06 23:00")) == ["fees 22:00", "fees Wed 22:00"]


def test_always_lasts_until_it_is_undone(start):
    run = start(EOD)
    run.send(BYPASS, "fees", always=True)
    run.load(EOD | {"description": "changed"})
    assert fees_that_ran(work(run, "03:10")) == [] and results(run, "eod") == [S] * 3
    run.send(BYPASS, "fees", undo=True)
    assert fees_that_ran(work(run, "04:10")) == ["fees 04:00"]
    run.refusal(BYPASS, "fees", undo=True)


def test_always_covers_the_open_run_too(start):
    run = settled(start(EOD), "01:10", slow=["accrue"])
    run.send(BYPASS, "fees", always=True)
    assert ran(work(run)) == ["post 01:00"]


@pytest.mark.parametrize("options", [{}, {"next": True}, {"always": True}])
def test_undo_takes_back_a_bypass_whose_turn_has_not_come(start, options):
    run = settled(start(EOD), "01:10", slow=["accrue"])
    run.send(BYPASS, "fees", **options)
    run.send(BYPASS, "fees", undo=True)
    assert fees_that_ran(work(run, "02:10")) == ["fees 01:00", "fees 02:00"]


def test_a_step_that_is_running_is_not_called_bypassed(start):
    run = settled(start(EOD), "01:10", slow=["fees"])
    run.refusal(BYPASS, "fees")
    assert ran(run) == []


def test_a_bypassed_step_can_be_rerun_for_real(start):
    run = settled(start(EOD), "01:10", failing=["fees"])
    run.send(BYPASS, "fees")
    settled(run).send(Verb.RERUN_TASK, "fees")
    assert ran(work(run)) == ["fees 01:00", "post 01:00"] and not run.row("fees").bypassed


@pytest.mark.parametrize("target", ["fees", "eod"])
def test_another_group_is_free_to_start(start, way, target):
    eod = group("eod", {"trigger_times": "02:00"}, fees=task())
    run = settled(start(eod, needing("eod/fees", way, "down", "report")), "07:00", failing=["fees"])
    run.send(BYPASS, target)
    assert work(run).launched() == ["report"] and not stale(run)


def test_a_missed_trigger_can_be_bypassed(start, scheduled_way):
    run = start(
        group("eod", {"trigger_times": "02:00"}, fees=task()),
        needing("eod/fees", scheduled_way, "down", "report"),
    )
    run.restart("03:00")
    work(run, "07:00").send(BYPASS, "eod", at="02:00")
    assert ran(work(run)) == ["report 06:00"]


def test_a_single_task_can_be_bypassed(start):
    run = start(single("load", **HOURLY))
    run.send(BYPASS, "load")
    assert (ran(work(run, "01:10")), run.state("load"), run.row("load").bypassed) == ([], S, True)
    assert ran(work(run, "02:10")) == ["load 02:00"]


@pytest.mark.parametrize("wait_for", ["S:up/load", {"file": "never.csv"}])
def test_a_waiting_sensor_can_be_bypassed(start, wait_for):
    up = group("up", {"trigger_times": "09:00"}, load=task())
    down = group("down", {"trigger_times": "01:00"}, wait={"wait_for": wait_for}, report=after("S:wait"))
    run = settled(start(up, down), "01:10", slow=["wait"])
    run.send(BYPASS, "wait")
    assert ran(run) == ["report 01:00"]


def test_disabling_a_needed_member_blocks_what_follows_and_offers_a_bypass(start, way):
    run = start(EOD, needing("eod/post", way, "down", "report", "01:30"))
    previewed = run.preview(Verb.DISABLE_TASK, "fees").answers[0]
    answer = run.send(Verb.DISABLE_TASK, "fees")
    assert "post" in answer.reason and "block" in answer.reason.lower()
    assert (answer.offer.verb, answer.offer.target) == (BYPASS, "eod/fees")
    assert (previewed.reason, previewed.offer) == (answer.reason, answer.offer)
    assert ran(work(run, "01:40")) == ["accrue 01:00"]
    assert run.state("post") is B and S not in states(run, "eod", "down")
    run.send(BYPASS, "fees")
    assert work(run).launched() == ["post", "report"]


def test_the_bypass_that_disabling_offers_lets_what_follows_go(start):
    run = start(EOD)
    offer = run.send(Verb.DISABLE_TASK, "fees").offer
    run.send(offer.verb, offer.target, **offer.options)
    assert ran(work(run, "01:10")) == ["accrue 01:00", "post 01:00"]


def test_disabling_a_member_that_nothing_needs_offers_nothing(start):
    assert start(EOD).send(Verb.DISABLE_TASK, "post").offer is None


def test_a_mark_ahead_of_its_turn_starts_what_follows_and_the_preview_offers_a_bypass(start):
    run = settled(start(EOD), "01:10", slow=["accrue"])
    preview = run.preview(Verb.MODIFY_TASK_STATUS, "fees", status=S)
    assert ("eod/post", "starts", True) in [(each.name, each.does, each.at_once) for each in preview.effects]
    assert "accrue" in preview.answers[0].reason and preview.answers[0].offer.verb is BYPASS
    run.send(Verb.MODIFY_TASK_STATUS, "fees", status=S)
    assert (ran(run), run.state("accrue")) == (["post 01:00"], State.RUNNING)
