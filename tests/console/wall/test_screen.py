"""The `v` screen."""

from textual.events import MouseDown, MouseUp

from tests.support.serving import send
from tests.support.waiting import eventually

ETL = {
    "name": "etl",
    "tasks": [
        {"name": "fetch", "cmd": "exit 3"},
        {"name": "merge", "cmd": "true", "depends_on": ["fetch"]},
    ],
}
LAST = {"name": "last", "cmd": "exit 4"}


def crowd(groups, size):
    tasks = [{"name": f"t{task}", "cmd": "true"} for task in range(size)]
    return [{"name": f"g{group}", "tasks": tasks} for group in range(groups)]


async def test_among_more_tasks_than_cells_every_failure_shows_and_is_named(served, console):
    place = served(ETL, *crowd(20, 100), LAST)
    async with console(place.workspace, size=(80, 24), watch=True) as seat:
        await seat.press("/", *"g7", "enter", "v")
        await seat.sees("No problems")
        await seat.sees("the worst of")
        send(place, "FORCE_RUN_TASK", "etl", "last")
        await seat.sees("│ 2 problems")
        cells, listed = zip(
            *(line.split("│") for line in seat.lines() if "│" in line and "(!)" not in line), strict=True
        )
        assert "".join(cells).count("F") == 2
        assert [line.strip("▌ ") for line in listed[1:5:2]] in (["etl/fetch", "last"], ["last", "etl/fetch"])
        for size in [(20, 5), (3, 2), (200, 60)]:
            await seat.resize(*size)
            await seat.press("end", "up", "left", "home")
        await seat.sees("etl", "F B")


async def test_keys_act_on_the_task_at_the_cursor_which_outlasts_a_refresh(served, console):
    place = served(*crowd(2, 3), ETL)
    send(place, "FORCE_RUN_TASK", "etl")
    async with console(place.workspace) as seat:
        await seat.press("v", "right", "f", "y")
        await seat.sees("g0/t1", "FREEZE")
        place.define(ETL, *crowd(2, 3), LAST)
        send(place, "REFRESH_GRAPH")
        await seat.sees("single tasks", "last")
        await seat.sees("g0/t1", "FREEZE")
        line = await seat.sees("I  last")
        for kind in (MouseDown, MouseUp):
            seat.app.post_message(
                kind(None, line.index("last"), seat.lines().index(line), 0, 0, 1, False, False, False)
            )
        await seat.sees("last", "IDLE")
        await seat.press("full_stop", "enter")
        await seat.sees("▌", "fetch", "FAILED")


async def test_a_change_of_one_task_repaints_one_cell(served, console, monkeypatch):
    place = served(*crowd(20, 100))
    async with console(place.workspace, size=(160, 30), watch=True) as seat:
        await seat.press("v")
        await seat.sees("g19", "···")
        cells, repainted = seat.app.screen.cells, []
        refresh = cells.refresh
        monkeypatch.setattr(
            cells, "refresh", lambda *parts, **how: (repainted.append(parts), refresh(*parts, **how))
        )
        send(place, "FREEZE_TASK", "g7/t50")
        await seat.sees("g7", "·O·")
        await eventually(lambda: repainted)
        assert [[part.area for part in parts] for parts in repainted] == [[1]]
