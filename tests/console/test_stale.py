"""Green means done: what is stale or bypassed never looks like a plain success."""

import pytest
from rich.style import Style

from easytask_tui.console.look import NIGHT
from easytask_tui.console.personal.themes import THEMES
from easytask_tui.console.shown import Success
from easytask_tui.definitions.states import State
from easytask_tui.engine.model.events import Verb
from tests.support.play import group, single, task
from tests.support.waiting import eventually

FEEDS = group("feeds", {"trigger_times": "09:00"}, load=task())
LEDGER = group("ledger", {"dependency": "S:feeds"}, post=task())
REPORTS = group("reports", {"dependency": "S:ledger"}, send=task())


@pytest.fixture
def run(staged, monkeypatch):
    monkeypatch.delenv("NO_COLOR", raising=False)
    run = staged(FEEDS, LEDGER, REPORTS, single("other"))
    run.until("09:01")
    while run.live:
        run.until(run.now + 60)
        run.exits(next(iter(run.live)))
    run.launched()
    return run


def green(seat):
    """All that is on screen in the colour of a success."""
    colour = Style.parse(NIGHT.ink(State.SUCCESS)).color.triplet
    segments = (segment for strip in seat.strips()[1:] for segment in strip)
    return "".join(
        each.text
        for each in segments
        if each.style and each.style.color and each.style.color.triplet == colour
    ).strip()


@pytest.mark.parametrize(
    ("keys", "sign"),
    [
        ("", "!  STALE"),
        ("w", "is STALE"),
        ("g", " STALE "),
        ("v", "2 STALE"),
        ("h", "[!]"),
        ("t", "!  STALE"),
        ("l", "!  STALE"),
        ("P", "!  STALE"),
    ],
)
async def test_no_screen_draws_a_stale_result_green(run, keys, sign):
    run.send(Verb.MODIFY_TASK_STATUS, "feeds/load", status=State.FAILED)
    async with run.watched((100, 30), look=NIGHT) as seat:
        await seat.press("/", *"post", "enter", "escape", *keys)
        await seat.sees(sign)
        await eventually(lambda: not seat.app.front.is_reading)
        # But for an attempt's exit code, the timeline's legend, and how replay says that the row once was.
        assert green(seat) == {"l": "exit 0", "t": "▆▆", "P": "S  SUCCESS"}.get(keys, "")


async def test_a_plain_success_is_green(run):
    async with run.watched(look=NIGHT) as seat:
        await seat.sees("3 SUCCESS")
        assert "SUCCESS" in green(seat)


async def test_stale_is_counted_found_and_a_problem_until_it_has_run_again(run):
    async with run.watched() as seat:
        run.send(Verb.RERUN_TASK, "feeds/load")
        run.finish_all()
        await seat.sees("2 STALE", "1 SUCCESS")
        await seat.press(".")
        assert seat.app.live.outline.focus == "ledger"
        await seat.press("/", *"is:stale")
        await seat.sees("4 of 7")
        await seat.press("escape")
        run.send(Verb.RERUN_TASK, "ledger", downstream=True)
        run.finish_all()
        await seat.sees("3 SUCCESS")
        await seat.press(".")
        await seat.sees("no open problems")


async def test_one_confirmed_rerun_brings_all_downstream_up_to_date(run):
    async with run.operated() as seat:
        await seat.press("down", "R")
        await seat.sees("Becomes stale", "ledger")
        await seat.press("D")
        await seat.sees("starts", "reports/send")
        assert "Becomes stale" not in seat.text()
        await seat.press("y")
        await eventually(lambda: run.live)
        run.finish_all()
        await seat.sees("3 SUCCESS")
    assert run.launched() == ["load", "post", "send"]


async def test_a_bypassed_step_says_so(staged):
    run = staged(FEEDS)
    run.send(Verb.BYPASS_TASK, "load")
    run.until("09:01")
    async with run.watched() as seat:
        await seat.sees("load", ">  BYPASSED")
        await seat.sees("1 BYPASSED")
        await seat.press("down", "h")
        await seat.sees("load", "[>]")


@pytest.mark.parametrize("look", [look for looks in THEMES.values() for look in looks])
def test_every_theme_sets_stale_apart(look):
    stale, good = look.badges[Success.STALE], look.badges[State.SUCCESS]
    assert all(ours != theirs for ours, theirs in zip(stale, good, strict=True))


async def test_a_single_task_that_is_stale_now_is_not_said_to_have_been_so_earlier(staged):
    run = staged(single("up"), single("dn", after="S:up"))
    run.force("up").finish_all()
    run.send(Verb.RERUN_TASK, "up")
    run.finish_all()
    async with run.watched() as seat:
        await seat.sees("1 problem")
        await seat.sees("dn", "stale: it ran")
        assert "earlier" not in seat.text()
