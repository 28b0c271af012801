"""Keys that forgive, and what 80 by 24 has room for."""

import pytest

from easytask_tui.engine.model.events import Verb
from tests.support.play import after, group, single, task
from tests.support.waiting import eventually


@pytest.fixture
def run(staged):
    steps = {"fetch": task(cmd="fetch " * 60), "clean-the-orders": after("S:fetch")}
    return staged(group("etl", **steps), single("late", trigger_times="23:30"), at="01:00")


async def test_only_the_grid_freezes_at_once_and_neither_q_nor_enter_does_harm(run):
    run.force("etl")
    async with run.operated() as seat:
        await seat.press("l", "f", "f", "q", "v", "f")
        await seat.sees("Freeze etl")
        await seat.press("enter")
        await seat.sees("Press y to freeze")
        await seat.press("q", "q")
        assert seat.app.is_on_grid and seat.app.is_running and not run.sent
        await seat.press("f")
        assert (await eventually(lambda: run.sent))[0][0] is Verb.FREEZE_TASK


async def test_the_palette_knows_other_schedulers_words(run):
    words = {"retry": "rerun", "pause": "disable", "kill": "terminate", "trigger": "force_run"}
    words |= {"skip": "bypass", "reload": "refresh", "describe": "why"}
    async with run.operated() as seat:
        await seat.press(":")
        for word, action in words.items():
            await seat.press("ctrl+u")
            seat.paste(word)
            await eventually(lambda typed=word: seat.app.screen.prompt.text == typed)
            assert seat.app.screen.matches[0].id == action


async def test_a_small_screen_shows_what_matters_first(run):
    async with run.operated() as seat:
        await seat.sees("r run", "x terminate", "f freeze", "d debug", "? help", "q quit")
        assert "IDLE" not in await seat.sees("late", "23:30")
        await seat.press("?")
        for line in ("Go to the next problem", "Rerun it", "Bypass", "Filter by name", "Quit"):
            await seat.sees(line)
        await seat.press("escape", "r")
        await seat.sees("starts", "etl/clean-the-orders")
