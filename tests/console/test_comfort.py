"""Getting about the grid: the next problem, filters, sorting, sections, the mouse, keys and themes."""

import pytest
from textual.events import MouseScrollDown

from easytask_tui.console.look import NIGHT
from easytask_tui.console.personal.themes import COLOUR_BLIND, DAY
from tests.support.serving import send
from tests.support.waiting import eventually

ETL = {
    "name": "etl",
    "tasks": [
        {"name": "merge", "cmd": "true", "dependency": "(S:pull)", "section": "transform"},
        {"name": "pull", "cmd": "exit 3", "section": "extract", "team": "ops"},
        {"name": "copy", "cmd": "true", "section": "extract"},
    ],
}
SINGLES = [{"name": name, "cmd": "true"} for name in ("zebra", "aardvark")]


@pytest.fixture(autouse=True)
def colourful_terminal(monkeypatch):
    monkeypatch.setenv("TERM", "xterm-256color")
    monkeypatch.delenv("NO_COLOR", raising=False)


def is_above(seat, upper, lower):
    return seat.text().index(upper) < seat.text().index(lower)


async def fail_etl(seat):
    await seat.press("r", "y")
    await seat.sees("merge", "B  BLOCKED")
    await seat.sees("copy", "S  SUCCESS")
    await seat.sees("etl", "F  FAILED")


async def test_one_key_goes_to_the_cause_through_a_fold_and_from_another_screen(make_workspace, console):
    async with console(make_workspace(ETL).workspace) as seat:
        await seat.press(".")
        await seat.sees("no open problems")
        await fail_etl(seat)
        await seat.press("z", ".")
        await seat.sees("▌", "pull", "FAILED")
        await seat.press("a", ".")
        await seat.sees("▌", "pull", "FAILED")  # what it blocks is no problem of its own


async def test_a_filter_follows_the_states_and_explains_a_slip(make_workspace, console):
    place = make_workspace(ETL, *SINGLES)
    async with console(place.workspace) as seat:
        await seat.press("/")
        await seat.types("state:failed team:ops")
        await seat.sees("Nothing matches", "just now")
        send(place, "FORCE_RUN_TASK", "etl")
        await seat.sees("pull", "FAILED")
        assert "copy" not in seat.text() and "zebra" not in seat.text()
        await seat.press("/")
        await seat.types("state:fialed")
        await seat.sees('"fialed" is not a state', 'Did you mean "failed"?')


async def test_sorting_keeps_the_cursor_on_its_row(make_workspace, console):
    async with console(make_workspace(*SINGLES).workspace) as seat:
        await seat.press("s")
        await seat.sees("NAME↓")
        await seat.sees("▌", "zebra")
        assert is_above(seat, "aardvark", "zebra")


async def test_a_section_folds_to_a_summary_and_an_action_on_it_names_its_members(make_workspace, console):
    place = make_workspace(ETL)
    async with console(place.workspace) as seat:
        await fail_etl(seat)
        await seat.press("down", "down", "left")
        await seat.sees("▌", "▸ extract", "FAILED", "1 failed", "1 success")
        assert "copy" not in seat.text()
        await seat.press("f")
        await seat.sees("etl/copy")
        await seat.sees("etl/pull")
        assert "etl/merge" not in seat.text()


async def test_clicks_move_fold_sort_and_press_the_footer(make_workspace, console):
    place = make_workspace(*SINGLES, ETL)
    async with console(place.workspace, size=(120, 30)) as seat:
        await seat.clicks("▾ etl")
        await seat.sees("▌ ▸ etl")
        await seat.clicks("▸ etl", beside=3, times=2)
        await seat.sees("▌ ▾ etl")
        await seat.clicks("NAME")
        await seat.sees("NAME↓")
        assert is_above(seat, "aardvark", "zebra")
        await seat.clicks("aardvark")
        await seat.sees("▌", "aardvark")
        await seat.clicks("f freeze", times=2)
        await seat.sees("aardvark", "O  FREEZE")
    assert [event.event for event in place.events() if event.target] == ["FREEZE_TASK"]


async def test_the_wheel_takes_the_cursor_along(make_workspace, console):
    place = make_workspace(*({"name": f"task-{number:02}", "cmd": "true"} for number in range(60)))
    async with console(place.workspace) as seat:
        for _ in range(2):
            seat.app.post_message(MouseScrollDown(None, 10, 5, 0, 0, 0, False, False, False))
        await seat.sees("▌", "task-06")
        assert "task-05" not in seat.text()


async def test_a_remapped_key_replaces_the_usual_one_everywhere(make_workspace, console, personal_file):
    personal_file.write_text('[keys]\nfreeze = "ctrl+f"\nclear = "backspace"\nhelp = ["f1", "?"]\n')
    place = make_workspace(*SINGLES)
    async with console(place.workspace, size=(160, 50)) as seat:
        await seat.sees("ctrl+f freeze", "f1 help")
        await seat.press("f", "/", "a", "a", "escape", "ctrl+f")
        await seat.sees("aardvark", "O  FREEZE")
        await seat.press("f1")
        await seat.sees("ctrl+f", "Freeze for the day")
    assert place.state("zebra") == "IDLE"


async def test_a_theme_comes_from_the_file_and_changes_with_nothing_lost(
    make_workspace, console, personal_file
):
    personal_file.write_text('theme = "light"')
    async with console(make_workspace(*SINGLES).workspace) as seat:
        assert seat.app.look is DAY
        await seat.press("down", "space")
        for theme, look in [("dark", NIGHT), ("colour-blind", COLOUR_BLIND), ("dark", NIGHT), ("light", DAY)]:
            await seat.chooses(f"theme {theme}")
            await seat.sees("▌●", "aardvark")
            await eventually(
                lambda look=look: next(iter(seat.strips()[0])).style.bgcolor.name == look.theme.panel
            )
        assert len(seat.app.live.on_rows) == 1
        await seat.press("f")
        await seat.sees("aardvark", "O  FREEZE")
    assert personal_file.read_text() == 'theme = "light"'
