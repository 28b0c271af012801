"""An event reaches the run that was on screen, and no other."""

from datetime import timedelta

import pytest

from easytask_tui.definitions.states import State
from easytask_tui.engine.model.events import Verb
from tests.support.play import after, group, instant, single, task
from tests.support.waiting import eventually

HOURLY = single("rates", cron="0 * * * *", cmd="fetch ${E:HHMM}")
CHAIN = group("eod", {"trigger_times": "09:00"}, accrue=task(), fees=after("S:accrue"), post=after("S:fees"))


def fail_at_three(staged):
    run = staged(HOURLY, at="01:30")
    for hour in range(2, 8):
        run.until(f"{hour:02}:01")
        run.exits("rates", int(hour == 3))
    return run


def states(run, job):
    return "".join(each.state.value for each in run.runs(job))


@pytest.mark.parametrize("screen", ["", "enter", "l", "w", "P t"])
async def test_an_earlier_run_of_the_day_is_rerun_from_any_screen_that_shows_it(staged, screen):
    run = fail_at_three(staged)
    async with run.operated() as seat:
        await seat.press("h", *["left"] * 4, *screen.split(), "R")
        await seat.sees("rates", "FAILED", "run of 2027-01-04 03:00")
        await seat.sees("rates: fetch 0300")
        await seat.press("y")
        await eventually(lambda: run.live)
    assert run.live["rates"].scheduled.timestamp() == instant("03:00")
    run.finish_all()
    assert states(run, "rates") == "SSSSSS"


@pytest.mark.parametrize("screen", ["", "w", "v", "g", "t", "l", "h", "n", "W down"])
async def test_terminating_a_run_that_has_ended_spares_the_next(staged, screen):
    run = staged(HOURLY | {"on_overlap": "queue"}, at="08:30")
    run.until("10:01")
    async with run.operated() as seat:
        for key in screen.split():
            await seat.press(key)
            await eventually(lambda: not seat.app.front.is_reading)
        await seat.press(*["left"] * (screen == "h"), *["home"] * (screen == "n"), "x")
        await seat.sees("run of 2027-01-04 09:00")
        run.exits("rates")
        await seat.sees("would be refused")
        await seat.press("y")
        await seat.sees("✗ rates: refused")
    assert run.live and not run.stopping


async def test_a_typed_date_is_sent_as_the_run_that_the_question_showed(staged):
    run = staged(single("a", trigger_times="09:00,10:00", skip_exit_code=99))
    for time, code in (("09:01", 1), ("10:01", 99)):
        run.until(time)
        run.exits("a", code)
    run.until("2027-01-05 08:00")
    async with run.operated() as seat:
        await seat.press("m", "d", *"20270104", "enter")
        line = await seat.sees("run of 2027-01-04")
        await seat.press("y")
        await eventually(lambda: run.sent)
    assert states(run, "a") == ("SK" if "09:00" in line else "FS")
    assert set(run.sent[0][2]) == {"run_id", "status"}


async def test_each_selected_row_goes_with_its_own_run(staged):
    run = staged(CHAIN, single("other", trigger_times="09:00"))
    run.until("09:01")
    async with run.operated((100, 40)) as seat:
        await seat.press("down", "space", "down", "space", "end", "space", "x")
        await seat.sees("stops", "other")
        await seat.sees("TERMINATED", "eod/fees")
        await seat.press("y")
        await eventually(lambda: len(run.sent) == 2)
    assert [(names, options["run_id"]) for _, names, options in run.sent] == [
        (["eod/accrue", "eod/fees"], run.runs("eod")[0].id),
        (["other"], run.runs("other")[0].id),
    ]


async def test_on_the_grid_a_force_is_for_now_and_a_freeze_for_the_day(staged):
    run = fail_at_three(staged)
    async with run.operated() as seat:
        await seat.press("r", "y", "f")
        await eventually(lambda: len(run.sent) == 2)
    assert [options for _, _, options in run.sent] == [{}, {}]


async def test_terminating_a_backfill_on_the_grid_cancels_all_of_it(staged):
    run = staged(single("a", trigger_times="09:00"))
    first, last = (run.engine.jobs["a"].definition.days.date_of(run.now - days * 86400) for days in (3, 1))
    run.send(Verb.BACKFILL, "a", first=first, last=last)
    async with run.operated() as seat:
        await seat.press("x")
        await seat.sees("the rest of its backfill")
        await seat.press("y")
        await eventually(lambda: run.stopping)
    run.dies("a")
    assert states(run, "a") == "TTT"


@pytest.mark.parametrize("key", "Rr")
async def test_an_overlapped_trigger_is_run_from_history_with_its_own_time(staged, key):
    run = staged(HOURLY, at="08:30")
    run.until("10:30")
    run.exits("rates")
    async with run.operated() as seat:
        await seat.press("h", "right", key)
        await seat.sees("rates", "run of 2027-01-04 10:00")
        await seat.sees("rates: fetch 1000")
        await seat.press("y")
        await eventually(lambda: run.live)
    assert run.live["rates"].scheduled.timestamp() == instant("10:00")


async def test_a_missed_trigger_is_run_from_history_with_its_own_time(staged):
    run = staged(HOURLY | {"catchup": "none"}, at="08:30")
    run.restart("09:45")
    async with run.operated() as seat:
        await seat.press("h", "R")
        await seat.sees("rates: fetch 0900")
        await seat.press("y")
        await eventually(lambda: run.live)


@pytest.mark.parametrize(
    ("key", "words", "bypassed"),
    [
        ("", "2027-01-04 09:00", [True, False, False]),
        ("x", "next run", [False, True, False]),
        ("a", "every run", [True] * 3),
    ],
)
async def test_a_step_is_bypassed_in_this_run_the_next_or_always(staged, key, words, bypassed):
    run = staged(CHAIN)
    run.until("09:01")
    async with run.operated() as seat:
        await seat.press("down", "down", "B", *key)
        await seat.sees("eod/fees", words)
        await seat.press("y")
        await eventually(lambda: run.sent)
    for day in (5, 6, 7):
        run.finish_all()
        run.until(f"2027-01-{day:02} 09:01")
    assert [bool(each.tasks["fees"].bypassed) for each in run.runs("eod")[:3]] == bypassed


async def test_a_bypass_that_is_to_come_is_found_and_undone(staged):
    run = staged(CHAIN)
    run.send(Verb.BYPASS_TASK, "fees", always=True)
    async with run.operated() as seat:
        await seat.press("/", *"is:bypassed", "enter", "B")
        await seat.sees("Undo the bypass of eod/fees?")
        await seat.press("y")
        await eventually(lambda: run.sent)
    run.until("09:01")
    run.finish_all()
    assert run.launched() == ["accrue", "fees", "post"]


@pytest.mark.parametrize("key", "pm")
async def test_a_bypass_is_taken_from_the_preview_even_when_typed_ahead(staged, key):
    run = staged(CHAIN)
    run.until("09:01")
    async with run.operated() as seat:
        await seat.press("down", "down", key)
        await seat.sees("o bypass instead")
        await seat.press("escape", key, "o", "y")
        await eventually(lambda: run.sent)
    assert [verb for verb, _, _ in run.sent] == [Verb.BYPASS_TASK]
    assert run.launched() == ["accrue"]
    run.finish_all()
    assert (run.launched(), run.state("eod")) == (["post"], State.SUCCESS)


async def test_a_bypass_is_offered_after_a_needed_step_is_disabled(staged):
    run = staged(CHAIN)
    run.until("09:01")
    async with run.operated() as seat:
        await seat.press("down", "down", "p", "y")
        await seat.sees("Bypass eod/fees?")
        await seat.press("y")
        await eventually(lambda: len(run.sent) == 2)
    run.finish_all()
    assert run.launched() == ["accrue", "post"]


async def test_a_freeze_that_covers_no_run_offers_the_date_that_does(staged):
    run = staged(single("nightly", trigger_times="02:00"), at="17:00")
    async with run.operated() as seat:
        await seat.press("f")
        await seat.sees("nightly", "│", "on 2027-01-05")
        await seat.press("y")
        await eventually(lambda: len(run.sent) == 2)
    run.until("2027-01-05 02:30")
    assert run.launched() == []


def three_dates_at_once(staged):
    run = staged(single("a", trigger_times="09:00"))
    first, last = (run.engine.jobs["a"].definition.days.date_of(run.now - days * 86400) for days in (4, 1))
    run.send(Verb.BACKFILL, "a", first=first, last=last, parallel=3)
    return run, first, last


async def test_the_open_runs_are_listed_and_a_key_goes_to_the_one_at_the_cursor(staged):
    run, first, last = three_dates_at_once(staged)
    async with run.operated() as seat:
        await seat.press("o")
        await seat.sees("▌", "RUNNING", str(first))
        await seat.sees("ACTIVE", str(last))
        await seat.press("down", "x", "y")
        await eventually(lambda: run.stopping)
        ((_, _, options),) = run.sent
    assert run.engine.board.history.get(options["run_id"]).run_date == first + timedelta(days=1)


async def test_a_terminate_on_the_grid_is_for_the_run_shown_unless_all_are_chosen(staged):
    run, first, _ = three_dates_at_once(staged)
    async with run.operated() as seat:
        await seat.press("x")
        await seat.sees(f"run of {first}")
        await seat.press("a")
        await seat.sees("every open run")
        await seat.press("y")
        await eventually(lambda: len(run.stopping) == 3)


async def test_a_rerun_can_be_given_dates_and_how_many_run_at_once(staged):
    run, first, last = three_dates_at_once(staged)
    run.finish_all()
    async with run.operated() as seat:
        await seat.press("R", "f")
        for typed in (first, last):
            await seat.types(str(typed))
        await seat.press("p")
        await seat.types("2")
        await seat.sees(f"every run from {first} to {last}")
        await seat.press("y")
        await seat.sees("reruns 4 runs")
    assert len(run.running()) == 2


async def test_a_step_that_is_not_repeatable_runs_again_only_once_its_name_is_typed(staged):
    run = staged(single("post", trigger_times="09:00", repeatable=False))
    run.until("09:01")
    run.exits("post", 1)
    run.until("09:02")
    async with run.operated() as seat:
        await seat.press("R")
        await seat.sees("is not repeatable")
        await seat.press("y")
        await seat.sees("✗ post: refused")
        assert not run.live
        await seat.press("R")
        await seat.sees("P repeat")
        await seat.press("P", *"post", "enter", "y")
        await eventually(lambda: run.live)
