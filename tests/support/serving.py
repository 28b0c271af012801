"""A real scheduler and the real commands in the test's own process, which saves starting Python for each."""

import http.client
import json
import socket
import sys
import threading
from contextlib import closing
from typing import NamedTuple

import pytest

from easytask_tui.cli.main import main
from easytask_tui.engine.model.events import Verb
from easytask_tui.service.client import Sender
from easytask_tui.service.presence import Mode
from easytask_tui.service.starting.scheduler_thread import SchedulerThread
from easytask_tui.service.starting.startup import open_scheduler
from easytask_tui.service.transport import socket_address
from tests.support.waiting import PATIENCE


@pytest.fixture
def served(make_workspace):
    """Like `make_workspace`, with a scheduler on a thread."""
    hosts = []

    def serve(*definitions, mode=Mode.SERVICE, **options):
        place = make_workspace(*definitions, **options)
        hosts.append(SchedulerThread(open_scheduler(place.workspace, mode)))
        threading.Thread(target=hosts[-1].run, daemon=True).start()
        hosts[-1].ready.wait()
        return place

    yield serve
    for host in hosts:
        host.stop("the test is over")
        assert host.done.wait(PATIENCE), "the scheduler did not stop"


class Printed(NamedTuple):
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def easytask(capsys, monkeypatch):
    def run(place, *arguments, exits=0):
        monkeypatch.setattr(sys, "argv", ["easytask", "-C", str(place.root), *map(str, arguments)])
        capsys.readouterr()
        with pytest.raises(SystemExit) as exit_:
            main()
        printed = Printed(*capsys.readouterr())
        assert exits in (None, exit_.value.code), printed
        return printed

    return run


def send(place, event, *targets, **options):
    """An event that must be accepted."""
    answers = Sender(place.workspace, "cli").send(Verb(event), targets, **options)
    assert all(answer.accepted for answer in answers), answers
    return answers[0]


class Reply(NamedTuple):
    status: int
    text: str

    @property
    def json(self):
        return json.loads(self.text)


def connect(place):
    connection = http.client.HTTPConnection("localhost")
    connection.sock = socket.socket(socket.AF_UNIX)
    with socket_address(place.workspace) as address:
        connection.sock.connect(address)
    return connection


def exchange(connection, path, body=None, **headers):
    """A GET, or with a body a POST. A dictionary goes as JSON, and anything else as it is."""
    with closing(connection):
        content = json.dumps(body) if isinstance(body, dict) else body
        connection.request("GET" if body is None else "POST", path, content, headers)
        response = connection.getresponse()
        return Reply(response.status, response.read().decode())


def get(place, path):
    return exchange(connect(place), path)


def post(place, body, **headers):
    return exchange(connect(place), "/events", body, **headers)
