# ruff: noqa: F401, F811 (fixtures)
from easytask_tui.service.presence import probe
from tests.support.cluster import PASSWORD, broker, machine, make_broker, on, serve
from tests.support.serving import send
from tests.support.ssh_host import ssh_host
from tests.support.waiting import eventually
from tests.support.workspaces import gated


async def test_it_shows_workers_waiting_tasks_and_holds_and_acts_on_them(serve, broker, machine, console):
    worker = machine(broker.url, "db,[b]x").start()
    place = serve(on("db", "dump", gated("dump")), on("vault", "archive", "true"), on("idle", "rare", "true"))
    send(place, "FORCE_RUN_TASK", "dump", "archive")
    place.wait_for("dump", "RUNNING")
    async with console(place.workspace) as seat:
        await seat.press("W")
        await seat.sees("1 worker up", "1 task with no worker")
        await seat.sees("db, [b]x", "● up", "just now", worker.workspace.identity[-8:])
        await seat.sees("archive", "TRIGGER", "waits for a worker on vault")
        await seat.sees("▌ idle", "no worker")
        await seat.sees("easytask worker --queues idle")

        for label, holds in (("hold host", ["host idle"]), ("release host", [])):
            await seat.sees(f"H {label}")
            await seat.press("H", "y")
            await eventually(lambda holds=holds: list(probe(place.workspace).holds) == holds, label)

        await seat.press("down", "down", "down", "down")
        await seat.sees("▌   dump", "RUNNING")
        await seat.press("x", "y")
        await seat.sees("▌ db")  # and not whichever task took its place
        assert place.state("dump") == "TERMINATED"

        broker.kill()
        await seat.sees("broker cannot be reached")
        assert PASSWORD not in seat.text()


async def test_remote_output_is_followed_and_a_silent_worker_is_plain_to_see(serve, broker, machine, console):
    worker = machine(broker.url, "db").start()
    place = serve(on("db", "dump", f"expr 1000 + 1; {gated('a')}; expr 1000 + 2; {gated('b')}"))
    send(place, "FORCE_RUN_TASK", "dump")
    async with console(place.workspace) as seat:
        await seat.sees("1001")
        await seat.press("l")
        await seat.sees("1001")
        worker.open_gate("a")
        await seat.sees("1002")
        await seat.press("escape")
        await seat.sees("1002")

        worker.kill()
        await seat.sees("dump", "RUNNING", "unreachable since")
        await seat.press("w")
        await seat.sees("is silent")
        await seat.press("W")
        await seat.sees("db", "✗ unreachable")
        await seat.press("down", "m", "y")
        await eventually(lambda: place.state("dump") == "SUCCESS", "it to be settled")


async def test_an_ssh_host_shows_why_it_cannot_be_reached(served, ssh_host, console):
    host = ssh_host()
    place = served(on("db", "dump", gated("dump")), settings=host.settings("db"))
    send(place, "FORCE_RUN_TASK", "dump")
    async with console(place.workspace) as seat:
        await seat.press("W")
        await seat.sees("1 SSH host up")
        await seat.sees("db", "● up", "ssh server")
        await seat.sees("dump", "RUNNING")
        host.kill()
        await seat.sees("db", "✗ unreachable")
        await seat.sees("Connection refused")
        await seat.sees("easytask agents test db")


async def test_one_machine_is_one_host_and_a_watcher_cannot_hold_it(served, console):
    place = served({"name": "t", "cmd": "true", "run_on_host": "Alias"}, settings='local_hosts = ["alias"]')
    async with console(place.workspace, watch=True) as seat:
        await seat.press("W")
        await seat.sees("localhost, alias", "● here")
        await seat.press("H")
        await seat.sees("This console is read-only")
        assert "no worker" not in seat.text()
