"""Each side against a scripted other, for what real ones cannot be made to do on cue."""

import asyncio
import time
from contextlib import suppress
from datetime import UTC, date, datetime

import pytest
from pydantic import SecretStr

from easytask_tui.config.broker import read_broker
from easytask_tui.config.settings import Settings
from easytask_tui.definitions.catalogue import Source, Task
from easytask_tui.engine.model.attempts import Launch
from easytask_tui.runners.assignment import assignment_for
from easytask_tui.runners.files import AttemptFiles
from easytask_tui.runners.processes import boot_id
from easytask_tui.runners.remote import mirror
from easytask_tui.runners.remote.broker import parts
from easytask_tui.runners.remote.broker.link import STATUSES, BrokerLink, replies_to
from easytask_tui.runners.remote.messages import PROTOCOL
from easytask_tui.runners.remote.spool import SpooledAttempt
from easytask_tui.runners.status import ending
from tests.support.cluster import on
from tests.support.serving import send
from tests.support.waiting import until
from tests.support.workspaces import counted


class Script:
    """A real link, on a loop that turns only while the test waits for a message."""

    def __init__(self, broker, address):
        async def connect():
            self.messages = asyncio.Queue()
            self.link = BrokerLink(read_broker(SecretStr(broker.url)), address, self.messages.put_nowait)

        self.loop = asyncio.Runner()
        self.loop.run(connect())

    def next(self):
        with suppress(TimeoutError):
            return self.loop.run(asyncio.wait_for(self.messages.get(), 0.2))


@pytest.fixture
def script(broker):
    scripts = []

    def make(address):
        scripts.append(Script(broker, address))
        return scripts[-1]

    yield make
    for each in scripts:
        each.link.close()
        each.loop.close()


class ScriptedWorker:
    def __init__(self, script, place, name, clock_ahead=0):
        self._script, self._name, self._clock_ahead = script(replies_to(name)), name, clock_ahead
        self._workspace = place.read(lambda reader: reader.scheduler().identity)

    def connect(self):
        until(lambda: self._script.link.is_connected, "the broker")
        return self

    def now(self):
        return time.time() + self._clock_ahead

    def tells(self, key, **holding):
        """Until it is answered. Gives what it is told to do."""
        stamp = time.monotonic()

        def answer():
            facts = {"protocol": PROTOCOL, "host": "db", "queues": ["db"], "running": 0, "load": 0}
            facts["origin"] = {"place": f"{self._name}-", "made_at": 0}
            facts |= {"worker": self._name, "stamp": stamp, "clock": self.now()}
            self._script.link.send(STATUSES, {**facts, "holdings": {self._workspace: {key: holding}}})
            while reply := self._script.next():
                if reply["stamp"] == stamp:
                    return reply["decisions"][key]["do"]
            return None

        return until(answer, "a decision")


def forced(place, name):
    send(place, "FORCE_RUN_TASK", name)
    return place.row(name).attempt_key


@pytest.mark.parametrize("hours", [-5, 5])
def test_a_workers_clock_changes_neither_times_nor_retries(serve, script, hours):
    place = serve(on("db", "t", "false", retry_attempts=1))
    before, worker = time.time(), ScriptedWorker(script, place, "w", hours * 3600)
    key = forced(place, "t")
    assert worker.tells(key) == "run"
    known = {
        "command": "boot:1:1",
        "began": worker.now(),
        "end": ending("exited", "", 1) | {"at": worker.now()},
    }
    assert worker.tells(key, known=known) == "drop"

    until(lambda: place.row("t").attempt == 2, "the retry")
    first = place.read(lambda reader: reader.attempts(place.row("t").run_id))[0]
    assert before <= first.started_at <= first.finished_at <= time.time()


def test_the_first_bidder_has_it_and_may_not_start_it_late(serve, script):
    place = serve(on("db", "t", "true", task_accept_expiry_time=2))
    first, second = (ScriptedWorker(script, place, name).connect() for name in "ab")
    key = forced(place, "t")
    assert (first.tells(key), second.tells(key)) == ("run", "decline")
    until(lambda: first.tells(key) == "expire", "it to expire")
    assert (first.tells(key, known={}), second.tells(key)) == ("keep", "decline")


def test_what_is_not_a_message_is_passed_over(serve, script, broker):
    place = serve(on("db", "t", "true"))
    worker, key = ScriptedWorker(script, place, "w"), forced(place, "t")
    for junk in (b"\x80\x04not json", b"{}"):
        until(
            lambda junk=junk: broker.client.publish(f"easytask:/0.{STATUSES}", junk),
            "the scheduler to listen",
        )
    stranger = script("easytask.stranger").link
    for junk in ([], {"protocol": PROTOCOL + 1}, {"protocol": PROTOCOL}):
        until(lambda junk=junk: stranger.send(STATUSES, junk), "a connection")
    assert worker.tells(key) == "run"


def test_a_worker_starts_nothing_on_an_old_word(broker, machine, script):
    def assignment(name):
        task = Task(source=Source("", 0), name=name, full_name=name, cmd=counted(name))
        return assignment_for(Launch(name, task, 1, 1, date.min, datetime.now(UTC)), Settings())

    host = machine(broker.url, "db")
    (host.workspace.folder / "entries").mkdir(parents=True)
    for name, boot in (("unstarted", boot_id()), ("rebooted", "another boot")):
        host.workspace.add(SpooledAttempt(workspace="w", key=name, boot=boot, assignment=assignment(name)))
    scheduler = script(STATUSES)
    host.start()

    def endings_after_replies():
        if not (status := scheduler.next()):
            return None
        for age, name, decision in (
            (60, "stale", {"do": "run", "assignment": assignment("stale")}),
            (0, "expired", {"do": "expire"}),
            (0, "wanted", {"do": "run", "assignment": assignment("wanted")}),
        ):
            reply = {"protocol": PROTOCOL, "workspace": "w", "stamp": status["stamp"] - age}
            scheduler.link.send(replies_to(status["worker"]), {**reply, "decisions": {name: decision}})
        ends = {key: held["known"].get("end") for key, held in status["holdings"].get("w", {}).items()}
        return ends.get("wanted") and {key: end and end["how"] for key, end in ends.items()}

    assert until(endings_after_replies) == {"rebooted": "lost", "expired": "rejected", "wanted": "exited"}
    assert [path.name for path in host.root.iterdir()] == ["wanted.ran"]
    assert len(host.starts("wanted")) == 1


def test_a_copy_that_is_deleted_while_a_chunk_is_on_its_way_starts_again(tmp_path):
    there, here = AttemptFiles(tmp_path, "there"), AttemptFiles(tmp_path, "here")
    there.stdout.write_text("one\ntwo\n")
    mirror.append(here, mirror.next_chunks(there, {".out": 4}))
    mirror.append(here, mirror.next_chunks(there, mirror.arrived(here)))
    assert here.stdout.read_text() == "one\ntwo\n"


def test_a_long_message_comes_whole_among_others_or_not_at_all():
    one, other = (list(parts.split(each * (2 * parts.LARGEST_PART + 1))) for each in (b"a", b"b"))
    joiner = parts.Joiner()
    arriving = [one[0], other[0], one[1], b"short", other[2], one[2]]
    assert [len(whole) for whole in map(joiner.whole, arriving) if whole] == [5, 2 * parts.LARGEST_PART + 1]
