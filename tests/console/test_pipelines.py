"""Parameters, approvals and items, by keys."""

import json

import pytest

from tests.support.play import group, task
from tests.support.waiting import eventually


async def test_a_force_has_a_field_for_each_parameter_and_keys_answer_an_approval(make_workspace, console):
    params = {"region": "eu", "mode": {"choices": ["full", "delta"]}}
    pay = task(approval="Pay ${E:region}?", cmd="echo ${E:region} $mode > paid")
    place = make_workspace(group("job", {"params": params}, pay=pay))
    async with console(place.workspace) as seat:
        await seat.press("r")
        await seat.sees("full, delta")
        await seat.press(*"all", "enter")
        await seat.sees("not one of its choices")
        await seat.press("backspace", "backspace", "backspace", *"full", "enter", "1", *"us", "enter", "y")
        await seat.sees("pay", "waits for approval: Pay us?")
        await seat.press("X", "y")
        await seat.sees("pay", "T  TERMINATED")
        await seat.press("R", "y")
        await seat.sees("pay", "A  ACTIVE")
        await seat.press("V")
        await seat.sees("Approve job?")
        await seat.press("y")
        await seat.sees("pay", "S  SUCCESS")
    assert (place.root / "paid").read_text() == "us full\n"


async def test_items_are_folded_under_their_member_and_each_has_its_output(make_workspace, console):
    load = task(
        for_each=["eu", "a/b c"], cmd='echo "loading $EASYTASK_ITEM"; [ "$EASYTASK_ITEM" = eu ] || [ -e ok ]'
    )
    place = make_workspace(group(load=load, merge=task(depends_on="load")))
    async with console(place.workspace) as seat:
        await seat.press("r", "y", "down")
        await seat.sees("▸ load", "1 of 2 items failed")
        await seat.sees("loading a/b c")
        await seat.press("l")
        await seat.sees("job/load[a/b c]")
        await seat.press("escape", "down")
        assert seat.app.live.outline.focus == "job/merge"
        await seat.press("up", "right", "down")
        await seat.sees("loading eu")
        await seat.press("down")
        await seat.sees("[a/b c]", "F  FAILED")
        for key, words in {
            "l": "loading a/b c",
            "w": "exit 1",
            "g": "for each",
            "h": "merge",
            "t": "merge",
            "P": "load",
            "v": "load",
        }.items():
            await seat.press(key)
            await seat.sees(words)
            await seat.press("escape")
        (place.root / "ok").touch()
        seat.app.live.outline.reveal("job/load[a/b c]")
        await seat.press("R", "y")
        await seat.sees("merge", "S  SUCCESS")
    assert [place.row(f"load[{item}]").attempt for item in load["for_each"]] == [1, 2]


@pytest.mark.parametrize(
    ("key", "signs"),
    [
        ("g", [("1 FAILED",)]),
        ("h", [("▌", "load", "R✗"), ("▸", "1 item failed")]),
        ("t", [("▌", "load", "▆✗"), ("1 item failed: eu",)]),
    ],
)
async def test_an_item_that_has_failed_shows_on_its_member_while_the_others_run(staged, key, signs):
    run = staged(group(load=task(for_each=["eu", "us"]), merge=task(depends_on="load"))).force("job")
    run.until("08:05")
    async with run.watched() as seat:
        await seat.press("down", "right", "down", key)
        await eventually(lambda: not seat.app.front.is_reading)
        assert "FAILED" not in seat.text() and "failed:" not in seat.text()
        run.exits("job/load[eu]", 1)
        for words in signs:
            await seat.sees(*words)
        assert seat.app.screen.subject().name == "job/load"


async def test_an_item_that_is_an_object_goes_by_its_name(staged):
    items = [json.dumps({"rows": 5, "name": name}) for name in ("zürich", "oslo")]
    run = staged(group(parts=task(), load=task(depends_on="parts", for_each="${V:parts.all}"))).force("job")
    run.exits("parts", publishes={"all": f"[{', '.join(items)}]"})
    real = next(name for name in run.live if "rich" in name)
    run.exits(real, 1)
    async with run.operated() as seat:
        await seat.press("/")
        await seat.types("load[zürich]")
        await seat.sees("▌", "[zürich]", " F ")
        await seat.sees("─ job/load[zürich]")
        await seat.press("tab", "tab")
        await seat.sees("item", real.removeprefix("job/load[")[:-1])
        for key, words in {
            "l": "job/load[zürich]",
            "w": "Why job/load[zürich]",
            "t": "failed: zürich",
            "v": "load[zürich]",
            "P": "[zürich]",
        }.items():
            await seat.press(key)
            await seat.sees(words)
            await seat.press("escape")
        await seat.press("R")
        await seat.sees("Rerun job/load[zürich]?")
        await seat.press("y")
        await seat.sees("✓ job/load[zürich]")
    assert run.sent[0][1] == [real] and real in run.live
