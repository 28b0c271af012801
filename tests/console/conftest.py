import asyncio
from contextlib import ExitStack, asynccontextmanager
from zoneinfo import ZoneInfo

import pytest
from textual.events import MouseDown, MouseUp, Paste
from textual.pilot import Pilot

from easytask_tui.console import live
from easytask_tui.console.app import ConsoleApp
from easytask_tui.console.clock import Clock
from easytask_tui.console.launch import prepare_console
from easytask_tui.console.live import Live
from easytask_tui.service.api.requests import EventRequest
from easytask_tui.service.on_disk import OnDisk
from easytask_tui.service.presence import Mode, Presence, SchedulerStatus
from easytask_tui.service.roles import Role
from screenshots import keyboard
from tests.support.over_http import reads_over_http
from tests.support.play import Play
from tests.support.serving import served  # noqa: F401
from tests.support.terminals import Terminal
from tests.support.waiting import eventually


class Seat:
    """An operator at a console, who has only the keys and the screen."""

    def __init__(self, app):
        self.app = app

    async def press(self, *keys):
        """After a key that sends an event, the next waits for the answer."""
        for key in keys:
            await keyboard.press(self.app, key)
            for worker in [each for each in self.app.workers if each.group == "events"]:
                await worker.wait()

    async def resize(self, width, height):
        await Pilot(self.app).resize_terminal(width, height)
        await keyboard.settle(self.app)

    async def clicks(self, words, beside=0, times=1):
        """On the first place that has these words."""
        line = await self.sees(words)
        x, y = line.index(words) + beside, self.lines().index(line)
        for event in (MouseDown, MouseUp) * times:  # as from a terminal, which names no widget
            self.app.post_message(event(None, x, y, 0, 0, 1, False, False, False))
        await keyboard.settle(self.app)

    def strips(self):
        return self.app.screen._compositor.render_strips()

    def lines(self):
        return [strip.text for strip in self.strips()]

    def text(self):
        return "\n".join(self.lines())

    async def sees(self, *words):
        """On one line."""
        try:
            return await eventually(
                lambda: next((line for line in self.lines() if all(word in line for word in words)), None)
            )
        except BaseException:
            print(f"Waiting for {words} on:\n{self.text()}")
            raise

    async def types(self, text):
        """Into a prompt, and then Enter."""
        self.paste(text)
        await self.press("enter")

    async def chooses(self, command):
        await self.press(":")
        await self.types(command)

    def paste(self, text):
        self.app.post_message(Paste(text))


@asynccontextmanager
async def seated_at(app, size):
    async with keyboard.running(app, size):
        await eventually(lambda: app.live.presence and app.live.loaded, "the console")
        await keyboard.settle(app)
        yield Seat(app)


@pytest.fixture(autouse=True)
def short_polls(monkeypatch):
    """For a console in the test's own process. One on a terminal keeps the usual intervals."""
    monkeypatch.setattr(live, "POLL", 0.05)
    monkeypatch.setattr(live, "_PROBE_EVERY", 0.25)
    monkeypatch.setattr(live, "_COMPARE_EVERY", 0.5)
    monkeypatch.setattr("easytask_tui.console.detail.view._QUIET_POLL", 0.5)


@pytest.fixture(autouse=True)
def personal_file(tmp_path_factory, monkeypatch):
    """Where the console looks for its user's settings. No test reads those of whoever runs it."""
    folder = tmp_path_factory.mktemp("config")
    (folder / "easytask").mkdir()
    monkeypatch.setenv("XDG_CONFIG_HOME", str(folder))
    return folder / "easytask" / "console.toml"


@pytest.fixture(params=["local", "http"])
def form(request, monkeypatch):
    """Each test of a console in its own process runs over both forms of the reads."""
    with ExitStack() as stack:
        if request.param == "http":
            monkeypatch.setattr(live, "open_reads", stack.enter_context(reads_over_http()))
        yield request.param


@pytest.fixture
def console(form):
    @asynccontextmanager
    async def sit_at(workspace, size=(100, 30), **options):
        app = prepare_console(workspace, **options)
        try:
            async with seated_at(app, size) as seat:
                yield seat
        finally:
            if app.embedding:
                await asyncio.to_thread(app.embedding.stop)

    return sit_at


@pytest.fixture
def terminal():
    opened = []
    yield lambda command, **variables: opened.append(Terminal(command, **variables)) or opened[-1]
    for each in opened:
        each.hang_up()
        try:
            each.process.wait(30)
        finally:
            each.process.kill()


class PlayedSender:
    """Gives each request to the engine of a Play, on the test's own thread."""

    def __init__(self, run):
        self._run, self._loop = run, asyncio.get_running_loop()
        self.sent = []

    def send(self, verb, targets=(), **options):
        async def submit():
            request = EventRequest.model_validate({"event": verb, "targets": targets, **options})
            events = request.events("dana", self._run.settings)
            answers = [self._run.engine.submit(each, self._run.now) for each in events]
            self._run.jump(self._run.now)
            self.sent.append((verb, list(targets), options))
            return answers

        return asyncio.run_coroutine_threadsafe(submit(), self._loop).result()


@pytest.fixture
def staged(make_workspace, form):
    """The engine on a virtual clock, storing into a workspace. `run.watched()` is a console on both.

    `run.operated()` is one that can send events, and `run.sent` is what it has sent.
    """
    plays = []

    def stage(*definitions, **options):
        workspace = make_workspace().workspace
        workspace.state_dir.mkdir(exist_ok=True)
        run = Play(*definitions, store=workspace.database, **options)
        alive = Presence(SchedulerStatus.OK, run.now, Mode.SERVICE)

        @asynccontextmanager
        async def watched(size=(80, 24), sender=None, look=None):
            clock = Clock(ZoneInfo("UTC"), lambda: run.now)
            app = ConsoleApp(
                Live(workspace, clock, Role.OWNER, lambda _: alive, lambda _: OnDisk()), sender, look=look
            )
            async with seated_at(app, size) as seat:
                yield seat

        def operated(size=(80, 24)):
            sender = PlayedSender(run)
            run.sent = sender.sent
            return watched(size, sender)

        run.workspace, run.watched, run.operated = workspace, watched, operated
        plays.append(run)
        return run

    yield stage
    for each in plays:
        each.close()
