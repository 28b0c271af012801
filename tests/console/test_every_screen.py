"""What holds for every screen. A new one is tried as soon as it is listed in `screens.py`."""

import asyncio
import subprocess
import sys
from itertools import count

import pytest
from rich.cells import cell_len
from rich.color import ColorType

from easytask_tui.console.action import Needs
from easytask_tui.console.actions import ACTIONS
from easytask_tui.console.app import ConsoleApp
from easytask_tui.console.authoring.author import Author
from easytask_tui.console.grid.screen import GridScreen
from easytask_tui.console.keys import actions_of
from easytask_tui.console.look import NO_COLOUR, SIXTEEN
from easytask_tui.console.notices import Notice
from easytask_tui.console.operating.operator import Operator
from easytask_tui.console.screens import SCREENS
from easytask_tui.service.presence import probe
from tests.support.waiting import eventually, until
from tests.support.workspaces import Place, gated, is_running

BY_ID = {action.id: action for action in ACTIONS}
every_screen = pytest.mark.parametrize("name", ["grid", *SCREENS])
ETL = {
    "name": "etl",
    "cron": "0 2 29 2 *",
    "tasks": [
        {"name": "fetch", "cmd": "echo no route to host >&2; exit 3"},
        {"name": "load", "cmd": "true", "dependency": "(S:fetch)"},
        {"name": "slow", "cmd": gated("slow")},
    ],
}


@pytest.fixture(scope="module")
def incident(tmp_path_factory):
    """One task has failed, one is blocked by it, and one is still running."""
    place = Place(tmp_path_factory.mktemp("incident"), [ETL])
    try:
        place.serve()
        place.cli("events", "force-run", "etl")
        place.wait_for("etl/load", "BLOCKED")
        until(lambda: place.starts("slow"))
        yield place
    finally:
        place.clear_away()


def screen_of(name):
    return GridScreen if name == "grid" else SCREENS[name].load()


async def go_to(seat, name):
    """From wherever it is, by way of the failed task."""
    app = seat.app
    for _ in range(10):
        if app.screen is not app.grid_screen or app.screen.prompt:
            await seat.press("escape")
    assert app.screen is app.grid_screen, "Esc leads back to the grid"
    app.show_in_grid("etl/fetch")
    if name != "grid":
        keys = BY_ID[name].key_list
        await (seat.press(keys[0]) if keys else seat.chooses(BY_ID[name].description))


async def arrives(seat, name):
    await go_to(seat, name)
    await eventually(lambda: type(seat.app.screen) is screen_of(name) and not seat.app.screen.is_reading)
    await seat.sees("? help")


def test_every_action_is_done_somewhere():
    def done_by(*doers):
        return {name[3:] for doer in doers for name in dir(doer) if name.startswith("do_")}

    screens = [GridScreen, *map(screen_of, SCREENS)]
    assert len(BY_ID) == len(ACTIONS)
    assert done_by(Operator, Author) == {action.id for action in ACTIONS if action.sends} - set(SCREENS)
    assert done_by(*screens, ConsoleApp, Operator, Author) | set(SCREENS) == set(BY_ID)


def test_the_first_rows_import_no_other_screen():
    script = "import sys, easytask_tui.console.launch; print(*sys.modules)"
    imported = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert not {screen_of(name).__module__ for name in SCREENS} & set(imported.stdout.split())
    assert GridScreen.__module__ in imported.stdout.split()


@every_screen
def test_no_key_does_two_things(name):
    keys = [key for action in actions_of(screen_of(name), ACTIONS) for key in action.shown_keys]
    assert sorted(keys) == sorted(set(keys))


@every_screen
@pytest.mark.parametrize(
    ("environment", "look", "allowed"),
    [
        ({"TERM": "xterm"}, SIXTEEN, {ColorType.DEFAULT, ColorType.STANDARD}),
        ({"TERM": "xterm-256color", "NO_COLOR": "1"}, NO_COLOUR, {ColorType.DEFAULT}),
    ],
    ids=["sixteen", "no-colour"],
)
async def test_it_fits_a_small_plain_terminal_and_survives_resizing(
    incident, console, monkeypatch, name, environment, look, allowed
):
    for variable in ("COLORTERM", "NO_COLOR"):
        monkeypatch.delenv(variable, raising=False)
    for variable, value in environment.items():
        monkeypatch.setenv(variable, value)
    async with console(incident.workspace, size=(80, 24)) as seat:
        assert seat.app.look is look
        await arrives(seat, name)
        styles = {part.style for strip in seat.strips() for part in strip if part.style}
        assert {ink.type for style in styles for ink in (style.color, style.bgcolor) if ink} <= allowed

        for size in [(200, 60), (20, 5), (3, 2), (80, 24)]:
            await seat.resize(*size)
            await seat.press("end", "down", "home")
        await eventually(lambda: "scheduler attached" in seat.lines()[0] and "? help" in seat.lines()[-1])
        assert [cell_len(line) for line in seat.lines()] == [80] * 24
        assert any(line.strip() for line in seat.lines()[2:-1])


@every_screen
async def test_news_may_come_at_any_moment_while_it_opens_and_closes(incident, console, name):
    async def bring_news(app):
        for number in count():
            app.tell(Notice(f"answer {number}"))
            for rows in (None, [app.live.outline.row("etl/fetch")]):
                for listener in app.live.on_rows:
                    listener(rows)
            for listener in app.live.on_status:
                listener()
            await asyncio.sleep(0)

    async def during_news(app, change):
        news = asyncio.create_task(bring_news(app))
        await change()
        news.cancel()
        with pytest.raises(asyncio.CancelledError):
            await news

    async with console(incident.workspace) as seat:
        app = seat.app
        await go_to(seat, "grid")
        await during_news(app, lambda: app.change_theme("light") if name == "grid" else app.open(name))
        await seat.sees("answer")
        if name != "grid":
            await during_news(app, app.pop_screen)
        await seat.sees("▌", "fetch")


@every_screen
async def test_no_key_or_palette_entry_changes_anything_in_watch_mode(
    incident, console, monkeypatch, personal_file, name
):
    def everything():
        paths = (path for path in incident.root.rglob("*") if ".easytask" not in path.parts)
        return incident.events(), {path: path.is_file() and path.read_bytes() for path in paths}

    async def back_there():
        if type(seat.app.screen) is not screen_of(name) or seat.app.screen.prompt:
            await arrives(seat, name)

    monkeypatch.chdir(incident.root)
    for editor in ("EDITOR", "VISUAL"):
        monkeypatch.setenv(editor, f"touch {incident.root}/edited")
    before = everything()
    async with console(incident.workspace, watch=True) as seat:
        await seat.sees("read-only")
        if name != "grid" and BY_ID[name].needs is not Needs.NOTHING:
            await go_to(seat, name)
            assert seat.app.front is seat.app.grid_screen
        else:
            await arrives(seat, name)
            bound = {
                *seat.app.active_bindings,
                *(key for each in seat.app.screen.actions for key in each.key_list),
            }
            assert bound >= set("rRxfdmpuUHcS")
            # Where another screen opens, its own case takes over.
            leaving = [each for each in seat.app.screen.offered() if each.id in {*SCREENS, "quit"} - {name}]
            skipped = {"q", "ctrl+c", "ctrl+q", *(key for each in leaving for key in each.key_list)}
            for key in sorted(bound - skipped | {"ctrl+p"}):
                await seat.press(key, "y")
                await back_there()

            await seat.press(":")
            entries = seat.app.screen.matches
            assert entries and all(entry.needs is Needs.NOTHING for entry in entries)
            for entry in (entry for entry in entries if entry not in leaving):
                await back_there()
                await seat.press(":")
                seat.app.screen.action_move(seat.app.screen.matches.index(entry))
                await seat.press("enter", "y")

    assert everything() == before and not personal_file.exists()
    assert is_running(*incident.starts("slow")) and probe(incident.workspace).is_alive
