"""A real Redis, and real workers that share nothing with the scheduler but its URL."""

import os
import shutil
import signal
import subprocess
from contextlib import suppress

import psutil
import pytest
import redis

from easytask_tui.runners.files import AttemptFiles
from easytask_tui.runners.remote import agent
from easytask_tui.runners.remote.spool import Spool
from easytask_tui.store.problems import open_problems
from tests.support import forking
from tests.support.machine import free_port, program
from tests.support.waiting import until
from tests.support.workspaces import Place

PASSWORD = "correct-horse-battery"


def on(host, name, cmd, **fields):
    return {"name": name, "cmd": cmd, "run_on_host": host, **fields}


def offers_for(host):
    """The key of its list in Redis."""
    return f"easytask:easytask.host.{host}"


def all_have_ended(place):
    """Whether each status file of that place has its end."""
    return all(b'"end"' in path.read_bytes() for path in place.workspace.logs.glob("*/*.status"))


def problems_of(place, kind):
    return [problem for problem in place.read(open_problems) if problem.kind == kind]


def output_of(place, name):
    return AttemptFiles(place.workspace.logs, place.row(name).attempt_key).stdout.read_text()


class Broker:
    """It keeps nothing on disk, so a restart forgets every message."""

    def __init__(self, folder, *options, also_on=None):
        self.port, self._folder, self._options = free_port(), folder, options
        self._addresses = ["127.0.0.1", *filter(None, [also_on])]
        self.url = self.url_at("127.0.0.1")
        self.client = redis.Redis.from_url(self.url, retry=None)
        self.start()

    def url_at(self, address):
        return f"redis://:{PASSWORD}@{address}:{self.port}/0"

    def start(self):
        command = [program("redis-server"), "--port", str(self.port), "--bind", *self._addresses]
        command += ["--save", "", "--requirepass", PASSWORD, *self._options]
        self._process = subprocess.Popen(command, cwd=self._folder, stdout=subprocess.DEVNULL)
        until(self._answers, "Redis")

    def _answers(self):
        with suppress(redis.ConnectionError):
            return self.client.ping()

    def kill(self):
        self._process.kill()
        self._process.wait()

    def waiting_for_offers(self):
        return sum(client["cmd"] == "brpop" for client in self.client.client_list())


def _worker_with(variables, root, *arguments):
    os.environ.update(variables)
    agent._BUSY = 0.2  # output and stops wait for the next status
    forking.easytask(root, *arguments)


class Machine(Place):
    """A worker's host. Its commands start in `root`, which is no workspace."""

    def __init__(self, folder, url, queues, inside=(), *, forks=False):
        self.root, self.state_home, self.log = folder / "home", folder / "state", folder / "worker.log"
        self.root.mkdir(parents=True)
        self.workspace = Spool(self.root, self.state_home / "easytask" / "worker-1")
        self.queues, self._inside, self._children = queues, inside, []
        self._forks = forks  # which is quicker than a new Python
        self.environment = {"EASYTASK_BROKER": url, "XDG_STATE_HOME": str(self.state_home)}

    def command(self, *arguments):
        return [*self._inside, *super().command(*arguments)]

    def start(self, **options):
        arguments = "worker", "--queues", self.queues
        with self.log.open("a") as log:
            if self._forks and not (self._inside or options):
                self.process = forking.Forked(
                    _worker_with, self.environment, self.root, *arguments, stdout=log, stderr=log
                )
                self._children.append(self.process)
            else:
                environment = os.environ | self.environment
                self.process = self.spawn(*arguments, env=environment, stdout=log, stderr=log, **options)
        return self

    def kill(self):
        self.process.kill()
        self.process.wait()

    def stall(self):
        self.process.send_signal(signal.SIGSTOP)

    def resume(self):
        self.process.send_signal(signal.SIGCONT)

    def clear_commands(self):
        """Ends them and removes what they made. The worker goes on."""
        while claimants := list(self.claimants()):
            for claimant in claimants:
                with suppress(psutil.NoSuchProcess):
                    for process in [*claimant.children(recursive=True), claimant]:
                        process.kill()
        shutil.rmtree(self.root)
        self.root.mkdir()

    def held(self):
        return list(self.workspace.entries())

    def wait_for_start(self, name):
        return until(lambda: self.starts(name), f"{name} to start")[0]

    def wait_for_end(self):
        until(lambda: not list(self.claimants()), "its commands to end")


@pytest.fixture
def make_broker(tmp_path):
    brokers = []

    def make(*options, **keywords):
        brokers.append(Broker(tmp_path, *options, **keywords))
        return brokers[-1]

    yield make
    for broker in brokers:
        broker.kill()


@pytest.fixture
def broker(make_broker):
    return make_broker()


@pytest.fixture
def machine(tmp_path):
    """Makes hosts. `start()` starts the worker."""
    machines = []

    def make(url, queues, **options):
        machines.append(Machine(tmp_path / f"machine-{len(machines)}", url, queues, forks=True, **options))
        return machines[-1]

    yield make
    for each in machines:
        each.clear_away()
        assert "Traceback" not in (each.log.read_text() if each.log.exists() else "")


@pytest.fixture
def serve(served, broker):
    """A scheduler on a thread, with the broker in its settings."""
    return lambda *definitions, settings="": served(
        *definitions, settings=f'broker = "{broker.url}"\n{settings}'
    )
