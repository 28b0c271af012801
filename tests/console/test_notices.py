"""A notice of a present fact goes as soon as that stops being true."""

import pytest

from tests.support.play import group, task


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        (".", "There are no open problems."),
        ("i", "No problem is open here."),
        ("v.", "No task or group has a problem."),
        ("g.", "No problem is open in this graph."),
    ],
)
async def test_it_goes_when_a_problem_opens(staged, keys, words):
    run = staged(group(a=task())).force("job")
    async with run.operated() as seat:
        await seat.press(*keys)
        await seat.sees(words)
        run.exits("a", 1)
        await seat.sees("FAILED")
        await seat.press("home")
        assert words not in seat.text()


async def test_an_answer_stays_whatever_happens_next(staged):
    run = staged(group(a=task()))
    async with run.operated() as seat:
        await seat.press("r", "y")
        answer = await seat.sees("✓ job")
        run.exits("a", 1)
        await seat.sees("1 problem")
        assert answer in seat.lines()
