"""The `A` screen, and the banner that leads to it."""

from tests.support.listening import web  # noqa: F401
from tests.support.play import group, task
from tests.support.serving import send


async def test_an_undelivered_alert_is_seen_from_the_grid_and_followed_until_it_arrives(served, console, web):  # noqa: F811
    place = served(
        group("etl", other=task(), fetch=task(cmd=r"printf '[red]no route\033[2J' >&2; exit 3")),
        settings=f'alert = "hook"\n[notifiers]\nhook = "json://{web.address}/s3cret"',
    )
    async with console(place.workspace, size=(120, 30), watch=True) as seat:
        await seat.press("A")
        await seat.sees("No alerts yet")
        await seat.press("escape")
        send(place, "FORCE_RUN_TASK", "etl")
        await seat.sees("1 alert cannot be delivered through hook", "press A")

        await seat.press("A")
        await seat.sees("etl/fetch FAILED", "hook", "retrying", "Connection refused")
        await seat.sees("[red]no route")
        assert "s3cret" not in seat.text() and "\x1b" not in seat.text()
        for size in [(20, 5), (3, 2), (120, 30)]:
            await seat.resize(*size)
            await seat.press("end", "home")

        web.up()
        send(place, "REFRESH_GRAPH")
        await seat.sees("etl/fetch FAILED", "hook", "✓ delivered")
        await seat.press("enter")
        assert seat.app.screen is seat.app.grid_screen
        assert [row.name for row in seat.app.screen.subject().rows] == ["etl/fetch"]
