import os
import pwd
import shutil
import subprocess
import tempfile
from contextlib import suppress
from datetime import UTC, date, datetime
from itertools import count
from pathlib import Path

import psutil
import pytest

from easytask_tui.config.settings import Settings
from easytask_tui.config.workspace import Workspace
from easytask_tui.definitions.catalogue import Source, Task
from easytask_tui.engine.model.attempts import Began, Ended, Launch
from easytask_tui.runners import processes, status
from easytask_tui.runners.files import AttemptFiles
from easytask_tui.runners.local_runner import LocalRunner
from tests.support.machine import cannot_run
from tests.support.waiting import eventually, until


class Attempt:
    def __init__(self, host, launch):
        self._host = host
        self.launch = launch
        self.key = launch.key
        self.files = AttemptFiles(host.workspace.logs, launch.key)

    @property
    def reports(self):
        return [report for report in self._host.reports if report.key == self.key]

    @property
    def status(self):
        return status.read(self.files)

    @property
    def stdout(self):
        return self.files.stdout.read_text() if self.files.stdout.exists() else ""

    @property
    def stderr(self):
        return self.files.stderr.read_text() if self.files.stderr.exists() else ""

    async def began(self):
        return await self._report(Began)

    async def ended(self):
        self.end = await self._report(Ended)
        return self.end

    async def says(self, text):
        await eventually(lambda: text in self.stdout, f"{text!r} on stdout")

    async def kill(self, *roles):
        """Kills its "supervisor", its "command" or both, in that order."""
        identities = [self.status[role] for role in roles]
        for identity in identities:
            psutil.Process(processes.pid_of(identity)).kill()
        until(lambda: not any(map(processes.is_alive, identities)))

    async def _report(self, kind):
        return await eventually(lambda: next((r for r in self.reports if isinstance(r, kind)), None), kind)


class Host:
    """A workspace with a runner, as the scheduler would use them."""

    def __init__(self, root):
        self.root = root
        self.workspace = Workspace(root)
        self.reports = []
        self.attempts = []
        self.runner = None
        self._numbers = count(1)

    def restart(self, **settings):
        if self.runner:
            self.runner.close()
        self.runner = LocalRunner(self.workspace, Settings(**settings), self.reports.append)
        self.runner.open()

    def write(self, name, text=""):
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        (self.root / name).write_text(text)

    def read(self, name):
        return (self.root / name).read_text()

    def has(self, name):
        return (self.root / name).exists()

    def decide(self, cmd, **fields):
        task = Task(name="load", full_name="etl/load", source=Source("jobs/etl.json", 1), cmd=cmd, **fields)
        key = f"2026-03-09/{next(self._numbers)}.2.abc"
        launch = Launch(key, task, 7, 2, date(2026, 3, 9), datetime(2026, 3, 10, 2, 30, tzinfo=UTC))
        self.attempts.append(Attempt(self, launch))
        return self.attempts[-1]

    def start(self, cmd, **fields):
        attempt = self.decide(cmd, **fields)
        self.runner.launch(attempt.launch)
        return attempt

    async def run(self, cmd, **fields):
        attempt = self.start(cmd, **fields)
        await attempt.ended()
        return attempt

    def processes(self):
        """Every live process that a command of this workspace has started."""
        found = []
        for process in psutil.process_iter(["name"]):
            with suppress(psutil.Error):
                if process.cwd() == str(self.root) and "EASYTASK_TASK" in process.environ():
                    found.append(process)
        return found

    def clean_up(self):
        self.runner.close()
        supervisors = [known["supervisor"] for a in self.attempts if "supervisor" in (known := a.status)]

        def all_gone():
            for process in self.processes():
                with suppress(psutil.Error):
                    process.kill()
            return not self.processes() and not any(map(processes.is_alive, supervisors))

        until(all_gone, "the supervisors to leave")


@pytest.fixture
def root():
    """Not pytest's own folder, which other users cannot enter."""
    path = Path(tempfile.mkdtemp(prefix="easytask test's ")).resolve()
    path.chmod(0o755)
    yield path
    shutil.rmtree(path)


@pytest.fixture
async def host(root):
    host = Host(root)
    host.restart()
    yield host
    host.clean_up()


@pytest.fixture
def quick_poll(monkeypatch):
    """For what only the poll can find, such as a killed supervisor."""
    monkeypatch.setattr("easytask_tui.runners.local.POLL_INTERVAL", 0.1)


@pytest.fixture
def other_user():
    if os.geteuid() != 0:
        cannot_run("switching user needs root")
    return pwd.getpwnam("daemon")


class SmallDisk:
    def __init__(self, path):
        self._ballast = path / "ballast"

    def fill(self):
        with pytest.raises(OSError, match="No space"):
            self._ballast.write_bytes(bytes(2 << 20))

    def free(self):
        self._ballast.unlink(missing_ok=True)


@pytest.fixture
def log_disk(host):
    """The workspace's logs, on a disk that can be filled."""
    logs = host.workspace.logs
    logs.mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=1m", "tmpfs", logs]).returncode != 0:
        cannot_run("mounting a small disk needs root")
    disk = SmallDisk(logs)
    yield disk
    disk.free()
    subprocess.run(["umount", "--lazy", logs], check=True)
