"""The demo's graphs are the first that most people see."""

import shutil
from importlib import resources

from tests.support.waiting import eventually


async def test_each_graph_of_the_demo_fits_a_small_screen(make_workspace, console):
    place = make_workspace()
    for path in (resources.files("easytask_tui") / "demo" / "jobs").iterdir():
        shutil.copyfile(path, place.root / "jobs" / path.name)
    async with console(place.workspace, size=(80, 24)) as seat:
        groups = [row.name for row in seat.app.live.outline.rows if row.kind == "group"]
        assert groups[0] == "nightly-etl"
        for name in groups:
            seat.app.show_in_grid(name)
            for key, title in (("g", name), ("G", "groups")):
                await seat.press(key)
                await eventually(lambda: not seat.app.screen.is_reading)
                assert " more " not in await seat.sees(f"Graph of {title}")
