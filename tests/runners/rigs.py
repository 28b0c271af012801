"""Each kind of runner, with what it needs around it. To add a kind, write a `Rig` and list it in `RIGS`."""

import time
from datetime import UTC, date, datetime
from itertools import count
from uuid import uuid4

from easytask_tui.config.settings import Settings
from easytask_tui.definitions.catalogue import Source, Task
from easytask_tui.engine.model.attempts import Accepted, Began, Ended, Launch
from easytask_tui.runners.files import AttemptFiles
from easytask_tui.runners.local_runner import LocalRunner
from easytask_tui.runners.remote.runner import RemoteRunner, SchedulerAccess
from easytask_tui.runners.runner import EarlierAttempt
from tests.support.waiting import eventually


class Rig:
    """Plays the scheduler's part. `place` is the workspace, and `site` is where commands start."""

    host = None

    def __init__(self, place, fixture):
        self.place = self.site = place
        self.settings = {"kill_grace": 0.1}
        self.reports, self.keys, self.runner = [], set(), None
        self._numbers = count(1)
        place.workspace.state_dir.mkdir()

    def make_runner(self, settings):
        raise NotImplementedError

    def restart(self):
        if self.runner:
            self.runner.close()
        self.runner = self.make_runner(Settings(**self.settings))
        self.runner.open()

    def decide(self, cmd, values=None, **fields):
        task = Task(name="load", full_name="etl/load", source=Source("jobs/etl.json", 1), cmd=cmd, **fields)
        key, scheduled = f"2026-03-09/{next(self._numbers)}.2.abc", datetime(2026, 3, 10, 2, 30, tzinfo=UTC)
        self.keys.add(key)
        return Launch(key, task, 7, 2, date(2026, 3, 9), scheduled, values or {}, self.host)

    def start(self, cmd, **fields):
        launch = self.decide(cmd, **fields)
        assert self.runner.serves(launch)
        self.runner.launch(launch)
        return launch

    def adopt(self, launch):
        accepted, began = self.report(launch, Accepted), self.report(launch, Began)
        stored = EarlierAttempt(time.time(), bool(accepted), accepted and accepted.worker, began and began.at)
        assert self.runner.serves(launch, stored)
        return self.runner.adopt(launch, stored)

    def kinds(self, launch):
        return [type(each) for each in self.reports if each.key == launch.key]

    def report(self, launch, kind):
        return next((each for each in self.reports if each.key == launch.key and type(each) is kind), None)

    async def began(self, launch):
        return await eventually(lambda: self.report(launch, Began), "it to begin")

    async def ended(self, launch):
        return await eventually(lambda: self.report(launch, Ended), "it to end")

    def files(self, launch):
        return AttemptFiles(self.place.workspace.logs, launch.key)


class LocalRig(Rig):
    def make_runner(self, settings):
        return LocalRunner(self.place.workspace, settings, self.reports.append)


class RemoteRig(Rig):
    host = "Db"

    def __init__(self, place, fixture):
        super().__init__(place, fixture)
        self._workers, self._identity = {}, uuid4().hex

    def make_runner(self, settings):
        def report_now(reports):
            self.reports += reports
            return True

        def store_worker(worker):
            self._workers[worker.id] = worker

        access = SchedulerAccess(report_now, self.keys.__contains__, store_worker, lambda *_: None)
        return RemoteRunner(self.place.workspace, settings, self._identity, [*self._workers.values()], access)


class SshRig(RemoteRig):
    def __init__(self, place, fixture):
        super().__init__(place, fixture)
        self.site = fixture("ssh_host")()
        (state := self.site.root / ".local/state/easytask").mkdir(parents=True)
        (state / "agents").symlink_to(fixture("compiled_agents"))
        self.settings["hosts"] = {"DB": {"ssh": "server", "ssh_config": str(self.site.config)}}


class CeleryRig(RemoteRig):
    def __init__(self, place, fixture):
        super().__init__(place, fixture)
        self.site = fixture("worker")
        self.settings["broker"] = self.site.environment["EASYTASK_BROKER"]


RIGS = {"local": LocalRig, "ssh": SshRig, "celery": CeleryRig}
