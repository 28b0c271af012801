"""What the main screen shows."""

from rich.cells import cell_len

from easytask_tui.console.grid import cells
from tests.support.waiting import eventually
from tests.support.workspaces import gated


def group(name, size):
    return {"name": name, "tasks": [{"name": f"task-{number:05}", "cmd": "true"} for number in range(size)]}


async def test_the_output_follows_both_streams_and_stays_text(make_workspace, console):
    noisy = r"printf '[bold]x[/] \033]0;title\007\033[2J10%%\r[red]99%%\n'; "
    place = make_workspace({"name": "a", "cmd": f"seq 500 >&2; {gated('a')}; {noisy}echo later; sleep 600"})
    async with console(place.workspace, size=(80, 24)) as seat:
        await seat.press("r", "y")
        await seat.sees("err │ 500")
        place.open_gate("a")
        await seat.sees("out │ [red]99%")
        await seat.sees("out │ later")
        assert "\x1b" not in seat.text()
        await seat.press("K")
        await eventually(lambda: "out │ later" not in seat.text())


async def test_a_group_shows_why_its_member_failed_and_tab_shows_the_rest(make_workspace, console):
    broken = {"name": "load", "cmd": "echo '[/] no such table' >&2; exit 3", "retry_attempts": 1}
    place = make_workspace({"name": "etl", "defaults": {"team": "data"}, "tasks": [broken]})
    async with console(place.workspace, size=(80, 24)) as seat:
        await seat.press("r", "y")
        await seat.sees("etl", "FAILED")
        await seat.sees("load err │ [/] no such table")
        await seat.sees("load", "FAILED", "exit 3, attempt 2 of 2")
        await seat.press("down", "tab")
        await seat.sees("attempt 1", "exit 3")
        await seat.sees("ran", broken["cmd"])
        await seat.press("tab")
        await seat.sees("cmd", broken["cmd"])
        await seat.sees("team", "data")


async def test_wide_and_long_names_keep_the_columns_in_line_at_any_size(make_workspace, console):
    names = ["short", "日次バックアップ", "夜" * 50, "x" * 100 + "-end"]
    place = make_workspace(*({"name": name, "cmd": "true"} for name in names))
    async with console(place.workspace) as seat:
        for size in [(200, 60), (20, 5), (3, 2), (60, 20), (81, 24), (80, 24)]:
            await seat.resize(*size)
            await seat.press("end", "home")
            if size[0] >= 60:
                rows = [line for line in seat.lines() if " I " in line and "─" not in line][:4]
                assert len(rows) == 4 and len({cell_len(line.partition(" I ")[0]) for line in rows}) == 1
                assert "-end" in rows[3] and all("runs when forced" in line for line in rows)


async def test_keys_move_fold_and_filter(make_workspace, console):
    place = make_workspace(group("first", 100), group("second", 3))
    async with console(place.workspace, size=(80, 24)) as seat:
        await seat.press("j", "j", "k", "pagedown", "pagedown")
        await seat.sees("first/", "RECENT")
        await seat.sees("▌", "task-00024")
        await seat.press("left")
        await seat.sees("▌ ▸ first")
        await seat.press("/", *"fir 00077", "enter")
        await seat.sees("▌", "task-00077")
        assert "second" not in seat.text()
        await seat.press("escape")
        await seat.sees("task-00076")
        await seat.sees("▌", "task-00077")
        await seat.press("/", *"nothing")
        await seat.sees("No name has “nothing” in it")


async def test_only_the_lines_on_screen_are_drawn(make_workspace, console, monkeypatch):
    place = make_workspace(group("big", 2000))
    drawn, cells_of = set(), cells.cells_of
    monkeypatch.setattr(cells, "cells_of", lambda row, *rest: drawn.add(row.name) or cells_of(row, *rest))
    async with console(place.workspace, size=(80, 24)) as seat:
        await seat.press("end")
        await seat.sees("▌", "task-01999")
    assert 0 < len(drawn) < 60


async def test_only_the_cells_that_change_are_sent_to_the_terminal(make_workspace, console, monkeypatch):
    place = make_workspace({"name": "a", "cmd": gated("a")}, group("quiet", 5))
    async with console(place.workspace) as seat:
        await seat.press("r", "y")
        await seat.sees("a", "RUNNING", "1s")
        grid, regions = seat.app.screen.query_one("#grid"), []
        monkeypatch.setattr(grid, "refresh", lambda *where, **_: regions.append(where))
        grid.redraw()
        await eventually(lambda: len(regions) > 1, "the time that it has taken to go up")
        assert [region for (region,) in regions if region.y != 1 or region.x < 30] == []


async def test_a_removed_group_that_is_still_running_keeps_its_members_together(make_workspace, console):
    place = make_workspace({"name": "old", "tasks": [{"name": "slow", "cmd": gated("slow")}]})
    async with console(place.workspace) as seat:
        await seat.press("r", "y")
        await seat.sees("slow", "RUNNING")
    place.define(group("new", 1))
    async with console(place.workspace) as seat:
        outline = seat.app.live.outline
        assert [outline.at(line).name for line in range(4)] == ["new", "new/task-00000", "old", "old/slow"]
