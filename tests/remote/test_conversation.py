"""Each side against a scripted other, for what real ones cannot be made to do on cue."""

import time
from datetime import UTC, date, datetime

import pytest

from easytask_tui.config.settings import Settings
from easytask_tui.definitions.catalogue import Source, Task
from easytask_tui.engine.model.attempts import Ended, Ending, Launch
from easytask_tui.runners.files import AttemptFiles
from easytask_tui.runners.processes import boot_id
from easytask_tui.runners.remote import mirror
from easytask_tui.runners.remote.messages import Assignment, AttemptStatus, Order, Orders, WorkerStatus
from easytask_tui.runners.remote.spool import SpooledAttempt
from tests.support.cluster import on
from tests.support.serving import send
from tests.support.waiting import until
from tests.support.workspaces import counted

NEWS = "easytask:0:news"


def next_on(subscription, kind):
    message = subscription.get_message(timeout=0.2)
    return message and kind.model_validate_json(message["data"])


class ScriptedWorker:
    def __init__(self, broker, place, name, clock_ahead=0):
        self._client, self._name, self._clock_ahead = broker.client, name, clock_ahead
        self._workspace = place.read(lambda reader: reader.scheduler().identity)
        self._orders = broker.client.pubsub(ignore_subscribe_messages=True)
        self._orders.subscribe(f"easytask:0:orders:{name}")

    def now(self):
        return time.time() + self._clock_ahead

    def tells(self, key, **holding):
        """Until it is answered. Gives what it is told to do."""
        stamp = time.monotonic()

        def answer():
            facts = {"host": "db", "queues": ["db"], "running": 0, "load": 0, "clock": self.now()}
            holdings = {self._workspace: {key: AttemptStatus(**holding)}}
            self._client.publish(
                NEWS,
                WorkerStatus(worker=self._name, stamp=stamp, holdings=holdings, **facts).model_dump_json(),
            )
            while orders := next_on(self._orders, Orders):
                if orders.stamp == stamp:
                    return orders.orders[key].do
            return None

        return until(answer, "an order")


def forced(place, name):
    send(place, "FORCE_RUN_TASK", name)
    return place.row(name).attempt_key


@pytest.mark.parametrize("hours", [-5, 5])
def test_a_workers_clock_changes_neither_times_nor_retries(serve, broker, hours):
    place = serve(on("db", "t", "false", retry_attempts=1))
    before, worker = time.time(), ScriptedWorker(broker, place, "w", hours * 3600)
    key = forced(place, "t")
    assert worker.tells(key) == "run"
    began, ended = worker.now(), Ended(key, worker.now(), Ending.EXITED, 1)
    assert worker.tells(key, accepted=True, began=began, ended=ended) == "drop"

    until(lambda: place.row("t").attempt == 2, "the retry")
    first = place.read(lambda reader: reader.attempts(place.row("t").run_id))[0]
    assert before <= first.started_at <= first.finished_at <= time.time()


def test_the_first_bidder_has_it_and_may_not_start_it_late(serve, broker):
    place = serve(on("db", "t", "true", task_accept_expiry_time=5))
    first, second = (ScriptedWorker(broker, place, name) for name in "ab")
    key = forced(place, "t")
    assert (first.tells(key), second.tells(key)) == ("run", "decline")
    until(lambda: first.tells(key) == "expire", "it to expire")
    assert (first.tells(key, accepted=True), second.tells(key)) == ("keep", "decline")


def test_what_is_not_a_message_is_passed_over(serve, broker):
    place = serve(on("db", "t", "true"))
    worker, key = ScriptedWorker(broker, place, "w"), forced(place, "t")
    for junk in (b"\x80\x04not json", b"{}"):
        until(lambda junk=junk: broker.client.publish(NEWS, junk), "the scheduler to listen")
    assert worker.tells(key) == "run"


def test_a_worker_starts_nothing_on_an_old_word(broker, machine, tmp_path):
    def assignment(name):
        task = Task(source=Source("", 0), name=name, full_name=name, cmd=counted(name))
        return Assignment.of(Launch(name, task, 1, 1, date.min, datetime.now(UTC)), tmp_path, Settings())

    host = machine(broker.url, "db")
    (host.workspace.folder / "entries").mkdir(parents=True)
    for name, boot in (("unstarted", boot_id()), ("rebooted", "another boot")):
        host.workspace.add(SpooledAttempt(workspace="w", key=name, boot=boot, assignment=assignment(name)))
    subscription = broker.client.pubsub(ignore_subscribe_messages=True)
    subscription.subscribe(NEWS)
    host.start()

    def endings_after_orders():
        if not (news := next_on(subscription, WorkerStatus)):
            return None
        for age, name, order in (
            (60, "stale", Order(do="run", assignment=assignment("stale"))),
            (0, "expired", Order(do="expire")),
            (0, "wanted", Order(do="run", assignment=assignment("wanted"))),
        ):
            orders = Orders(workspace="w", stamp=news.stamp - age, orders={name: order})
            broker.client.publish(f"easytask:0:orders:{news.worker}", orders.model_dump_json())
        endings = {key: held.ended and held.ended.how for key, held in news.holdings.get("w", {}).items()}
        return endings.get("wanted") and endings

    assert until(endings_after_orders) == {
        "rebooted": Ending.LOST,
        "expired": Ending.REJECTED,
        "wanted": Ending.EXITED,
    }
    assert [path.name for path in host.root.iterdir()] == ["wanted.ran"]
    assert len(host.starts("wanted")) == 1


def test_a_copy_that_falls_far_behind_keeps_the_end_and_says_what_it_left_out(tmp_path):
    there, here = AttemptFiles(tmp_path, "there"), AttemptFiles(tmp_path, "here")
    with there.stdout.open("wb") as output:
        output.seek(100_000_000)
        output.write(b"the end\n")
    while chunk := mirror.next_chunk(there, ".out", mirror.arrived(here, ".out")):
        mirror.append(here, ".out", chunk)
        mirror.append(here, ".out", chunk)  # any message may come twice
    copy = here.stdout.read_bytes()
    assert copy.count(b"only on the worker") == copy.count(b"the end") == 1
    assert len(copy) < 2_000_000
