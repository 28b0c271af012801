"""The `a` screen."""

from itertools import pairwise

from easytask_tui.console.audit.window import REACH
from easytask_tui.engine.model.events import Verb
from easytask_tui.service.client import Sender
from easytask_tui.service.roles import user_name
from tests.support.serving import send

TASKS = [{"name": name, "cmd": "true"} for name in ("one", "two")]


async def test_events_appear_as_they_come_with_who_from_where_answer_and_note(served, console):
    place = served(*TASKS)
    async with console(place.workspace, size=(160, 30), watch=True) as seat:
        await seat.press("a")
        await seat.sees("START", "scheduler", "started as a service")
        place.cli("events", "freeze", "one", "--note", "[red]swap\x1b[2J")
        await seat.sees(
            "FREEZE_TASK", "one", user_name(place.workspace.owner), "cli", "✓", "[red]swap", "frozen"
        )
        place.cli("events", "terminate", "two", "--note", "word " * 60 + "end", exits=1)
        await seat.sees("TERMINATE_TASK", "✗")
        await seat.sees("refused", "nothing of two is running")
        await seat.sees("word end")
        assert "\x1b" not in seat.text()
        for size in [(20, 5), (3, 2), (80, 24)]:
            await seat.resize(*size)
            await seat.press("end", "home")
        await seat.sees("▌", "TERMINATE_TASK")
        await seat.press("escape")
        await seat.sees("one", "O  FREEZE")


async def test_keys_act_on_the_target_of_the_event_that_the_cursor_holds(served, console):
    place = served(*TASKS)
    send(place, "FREEZE_TASK", "two")
    async with console(place.workspace) as seat:
        await seat.press("a")
        send(place, "FREEZE_TASK", "one")
        await seat.sees("FREEZE_TASK", "one")
        await seat.press("f", "y")
        await seat.sees("✓ two: unfrozen")
        await seat.press("end", "r")
        await seat.sees("no task or group under the cursor")
        await seat.press("/", *"two cli", "enter", "enter")
        await seat.sees("▌", "two", "UNFREEZE")
        assert seat.app.screen is seat.app.grid_screen
    assert place.state("one") == "FREEZE"


async def test_any_number_of_events_are_walked_and_searched_through_a_small_window(served, console):
    place = served(*TASKS)
    count = 5 * REACH
    Sender(place.workspace, "cli").send(Verb.TERMINATE_TASK, ["one"], note="100% first")
    Sender(place.workspace, "cli").send(Verb.REFRESH_CALENDAR, note="1000")
    Sender(place.workspace, "cli").send(Verb.FREEZE_TASK, [f"t{number}" for number in range(count)])
    async with console(place.workspace, size=(120, 60)) as seat:
        await seat.press("a")
        window = seat.app.screen.window
        ids = [window.current.id]
        while ids[-1] > 1:
            await seat.press("pagedown")
            assert window.current.id < ids[-1] and len(window.events) <= 2 * REACH
            ids.append(window.current.id)
        assert len({earlier - later for earlier, later in pairwise(ids[:-1])}) == 1
        await seat.press("home")
        await seat.sees("▌", f"t{count - 1}")
        await seat.press("/", *"100% REFUSED", "enter")
        await seat.sees("▌", "TERMINATE_TASK", "100% first")
        assert len(window.events) == 1
        await seat.press("/", *"no such")
        await seat.sees("No event has")
