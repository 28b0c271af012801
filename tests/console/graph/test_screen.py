"""The `g` screen."""

from textual.events import MouseDown, MouseScrollDown, MouseUp

from easytask_tui.config.workspace import WorkspaceError
from easytask_tui.service.reading import graphs
from tests.support.serving import send
from tests.support.waiting import eventually
from tests.support.workspaces import gated

ETL = {
    "name": "etl",
    "tasks": [
        {"name": "fetch", "cmd": gated("fetch")},
        {"name": "clean", "cmd": "test -e fixed", "depends_on": ["fetch"], "section": "[b]tidy"},
        {"name": "dedupe", "cmd": "true", "depends_on": ["fetch"], "section": "[b]tidy"},
        {"name": "page", "cmd": "true", "dependency": "(F:clean)"},
    ],
}
REPORT = {"name": "report", "tasks": [{"name": "ready", "wait_for": "(S:etl/clean)"}]}


async def test_a_failure_is_found_along_the_edges_and_fixed_from_the_graph(served, console):
    place = served(ETL)
    send(place, "FORCE_RUN_TASK", "etl")
    async with console(place.workspace, size=(80, 24)) as seat:
        await seat.press("g")
        await seat.sees("┃ R  fetch")
        place.open_gate("fetch")
        await seat.sees("F  clean", " F ─", "S  page")
        await seat.press("right")
        await seat.sees("┃ F  clean", " F ━")
        await seat.sees("exit 1")
        (place.root / "fixed").touch()
        await seat.press("R")
        await seat.sees("etl/clean")
        await eventually(lambda: not seat.app.front.is_reading)
        await seat.press("y")
        await seat.sees("┃ S  clean")
        await seat.press("o")
        await seat.sees("▌", "clean", "SUCCESS")
        await seat.press("g", "G")
        await seat.sees("Its run succeeded.")


async def test_sections_fold_and_sensors_and_groups_are_a_key_away(served, console):
    place = served(ETL, REPORT)
    async with console(place.workspace, watch=True) as seat:
        await seat.press("g", "/", *"dedu", "enter", "enter")
        await seat.sees("┃ I  ▸ [b]tidy (2)")
        assert [row.name for row in seat.app.screen.subject().rows] == ["etl/clean", "etl/dedupe"]
        await seat.press("G", "right")
        await seat.sees("etl", "━ sensor on clean ━", "┃ I  report")
        await seat.press("enter", "end", "left")
        await seat.sees("┃ I  etl/clean", "sensor", "ready")
        await seat.press("enter")
        await seat.sees("Graph of etl")
        await seat.sees("┃ I  clean")
        for size in [(20, 5), (3, 2), (40, 12)]:
            await seat.resize(*size)
            await seat.press("left", "down", "right", "right")
        await seat.sees("┃ I ")


async def test_an_open_run_keeps_the_graph_that_it_opened_with(served, console):
    first, second = {"name": "first", "cmd": gated("first")}, {"name": "second", "cmd": "true"}
    place = served({"name": "etl", "tasks": [first, second | {"dependency": "(S:first)"}]})
    send(place, "FORCE_RUN_TASK", "etl")
    async with console(place.workspace) as seat:
        await seat.press("g")
        await seat.sees("first", "━━►", "second")
        place.define({"name": "etl", "tasks": [first, second | {"dependency": "not (F:first)"}]})
        send(place, "REFRESH_GRAPH")
        await seat.sees("as its run opened")
        assert "not F" not in seat.text()
        place.open_gate("first")
        await seat.sees("first", "not F", "second")


async def test_a_click_takes_the_cursor_and_the_wheel_only_the_view(served, console):
    place = served({"name": "wide", "tasks": [{"name": f"t{each:02}", "cmd": "true"} for each in range(30)]})
    async with console(place.workspace, size=(80, 24)) as seat:
        await seat.press("g")
        line = await seat.sees("t02")
        x, y = line.index("t02"), seat.lines().index(line)
        for kind in (MouseDown, MouseUp):
            seat.app.post_message(kind(None, x, y, 0, 0, 1, False, False, False))
        await seat.sees("┃ I  t02")
        for _ in range(40):
            seat.app.post_message(MouseScrollDown(None, x, y, 0, 0, 0, False, False, False))
        await seat.sees("t29")
        assert seat.app.screen.subject().rows[0].name == "wide/t02"


async def test_definitions_that_cannot_be_read_are_not_taken_for_none(make_workspace, console, monkeypatch):
    def unreadable(*_):
        raise WorkspaceError("cannot read the store")

    place = make_workspace(ETL)
    async with console(place.workspace) as seat:
        await seat.sees("fetch")
        with monkeypatch.context() as patch:
            patch.setattr(graphs, "_versions", unreadable)
            await seat.press("down", "g", "right", "down", "left", "enter", "z", "full_stop")
            await seat.sees("cannot read the store")
        await seat.sees("┃ I  fetch")
