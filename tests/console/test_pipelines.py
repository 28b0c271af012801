"""Parameters, approvals and items, by keys."""

from tests.support.play import group, task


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
