import json
from datetime import UTC, datetime, timedelta

import pytest
from rich.cells import cell_len
from rich.color import ColorType

from tests.support.waiting import eventually
from tests.support.workspaces import counted

GROUP = {"name": "etl", "tasks": [{"name": name, "cmd": "true"} for name in ("fetch", "名前")]}


async def fills(seat, *answers):
    for answer in answers:
        await seat.types(answer)


async def test_an_empty_workspace_offers_the_form_and_the_task_then_fires(make_workspace, console):
    place = make_workspace(settings='timezone = "UTC"')
    (place.root / "jobs").rmdir()
    async with console(place.workspace, size=(80, 24)) as seat:
        await seat.sees("Press N to make one with a form.")
        await seat.press("N", "ctrl+s")
        await seat.sees("Not saved. It needs a name.")
        await fills(seat, "tick", counted("tick"))
        await seat.press(*"23:6")
        await seat.sees("not a time of day")
        await seat.press("backspace", *"59:59")
        today = datetime.now(UTC)
        for days in range(1, 5):
            await seat.sees(f"{today + timedelta(days):%a %Y-%m-%d}  23:59:59 UTC")
        assert seat.text().count("23:59:59 UTC") == 5
        await seat.press("ctrl+u", *"1s", "ctrl+s")
        await seat.sees("added tick")
        await eventually(lambda: place.starts("tick"))
    saved = json.loads((place.root / "jobs" / "tick.json").read_text())
    assert saved == {"name": "tick", "cmd": counted("tick"), "every": "1s"}


async def test_a_group_is_made_and_then_its_members(make_workspace, console):
    place = make_workspace({"name": "lone", "cmd": "true"})
    async with console(place.workspace) as seat:
        await seat.chooses("new task")
        await seat.press("up", "left", "down", *"lone")
        await seat.sees("The name is taken")
        await seat.press("ctrl+u", *"etl", "ctrl+s")
        await seat.sees("added etl")

        await seat.press("N")  # the cursor has gone to the new group
        await seat.sees("● member of a group")
        await fills(seat, "fetch", "exit 1")
        await seat.press("ctrl+s")
        await seat.sees("added etl/fetch")

        await seat.press("N")
        await fills(seat, "patch", "true", "")
        await seat.press(*"(F:f", "right")
        await seat.sees("It starts when fetch has failed.")
        await seat.press("ctrl+s")
        await seat.sees("added etl/patch")
        seat.app.show_in_grid("etl")
        await seat.press("r", "y")
        await eventually(lambda: place.state("etl/patch") == "SUCCESS")


async def test_text_is_edited_in_place_and_stays_text(make_workspace, console):
    place = make_workspace()
    async with console(place.workspace) as seat:
        await seat.press("N", *"ac", "left", "b", "home", "delete", "end", "d", "tab")
        seat.paste("echo [red]one\necho \x1b[2Jtwo three")
        await seat.press("ctrl+w")
        await seat.sees("echo [red]one↵echo �[2Jtwo")
        await seat.press("ctrl+s")
        await seat.sees("added bcd")
    assert (
        json.loads((place.root / "jobs" / "bcd.json").read_text())["cmd"] == "echo [red]one\necho \x1b[2Jtwo"
    )


async def test_someone_who_may_not_write_the_files_is_offered_none_of_it(
    make_workspace, console, monkeypatch
):
    place = make_workspace(GROUP)
    async with console(place.workspace) as seat:
        assert {"edit", "build", "create"} <= {action.id for action in seat.app.screen.offered()}
        monkeypatch.setattr(
            "os.access", lambda *_: False
        )  # no mode keeps root out, and tests may run as root
        assert not {"edit", "build", "create"} & {action.id for action in seat.app.screen.offered()}
        await seat.press("b", "e", "N")
        await seat.sees("You may not write the files.")
        assert seat.app.screen is seat.app.grid_screen


@pytest.mark.parametrize(
    ("environment", "allowed"),
    [
        ({"TERM": "xterm"}, {ColorType.DEFAULT, ColorType.STANDARD}),
        ({"TERM": "xterm-256color", "NO_COLOR": "1"}, {ColorType.DEFAULT}),
    ],
    ids=["sixteen", "no-colour"],
)
@pytest.mark.parametrize("keys", ["b space", "b tab", "N x tab y tab tab"])
async def test_each_sheet_fits_a_plain_terminal_and_survives_resizing(
    make_workspace, console, monkeypatch, keys, environment, allowed
):
    for variable in ("COLORTERM", "NO_COLOR"):
        monkeypatch.delenv(variable, raising=False)
    for variable, value in environment.items():
        monkeypatch.setenv(variable, value)
    async with console(make_workspace(GROUP).workspace, size=(80, 24)) as seat:
        await seat.press("down", *keys.split())
        seat.paste("(S:名前) and (F:名前) and " * 40)
        await seat.sees("ctrl+s save")
        styles = {part.style for strip in seat.strips() for part in strip if part.style}
        assert {ink.type for style in styles for ink in (style.color, style.bgcolor) if ink} <= allowed
        for size in [(200, 60), (20, 5), (3, 2), (80, 24)]:
            await seat.resize(*size)
            await seat.press("home", "down", "up", "end", "backspace")
        await eventually(lambda: "ctrl+s save" in seat.lines()[-2])
        assert [cell_len(line) for line in seat.lines()] == [80] * 24
