"""The server's side of a client's reads, with its real processes."""

import http.client
import json
import socket
import threading
import time
from contextlib import ExitStack, closing, suppress
from datetime import date

import psutil
import pytest

from easytask_tui.config.workspace import WorkspaceError
from easytask_tui.engine.model.events import Which
from easytask_tui.service.api import read_process
from easytask_tui.service.api.admission import MOST_CLIENTS
from easytask_tui.service.presence import SchedulerStatus, probe
from easytask_tui.service.reading import wire
from easytask_tui.service.reading.output import BLOCK
from easytask_tui.service.reading.read import Read
from easytask_tui.service.reading.reads import open_reads
from easytask_tui.service.transport import NoAnswer
from easytask_tui.store.records import GridPosition
from tests.support.waiting import until
from tests.support.workspaces import is_running

SECRET = "hunter22hunter22"
PRIVATE = {
    "name": "etl",
    "trigger_times": "03:00",
    "params": {"API_TOKEN": SECRET, "DB_PASSWORD": {"default": SECRET}},
    "defaults": {"env": {"URL": f"postgres://u:{SECRET}@db/x"}},
    "tasks": [
        {
            "name": "a",
            "env": {"PASSWORD": SECRET},
            "cmd": 'echo $PASSWORD; echo "TOKEN=$PASSWORD" >> $EASYTASK_OUTPUT',
        },
        {"name": "b", "call": "called", "with": {"KEY_PASSWORD": SECRET}, "depends_on": ["a"]},
    ],
}
CALLED = {"name": "called", "params": {"KEY_PASSWORD": ""}, "cmd": "echo $KEY_PASSWORD $SHARED_TOKEN; false"}


def processes_of(place):
    def is_a_reader(process):
        with suppress(psutil.NoSuchProcess):
            return process.status() != "zombie" and read_process.__name__ in process.cmdline()

    return list(filter(is_a_reader, psutil.Process(place.scheduler.pid).children()))


def every_read():
    read_process.named("")
    return Read.by_name


def test_no_read_sends_a_secret(listening):
    place = listening(PRIVATE, CALLED, settings=f'[env]\nSHARED_TOKEN = "{SECRET}"\n')
    place.cli("run", "etl", "-p", f"API_TOKEN={SECRET}2", exits=1)
    now, key = time.time(), place.row("etl/a").attempt_key
    given = {
        **dict.fromkeys(["name", "job", "target", "group", "of_group", "around", "also"], "etl"),
        **dict.fromkeys(["run_id", "event_id", "problem_id"], 1),
        **dict.fromkeys(["ids", "run_ids", "task_run_ids", "problem_ids", "further_runs"], (1, 2, 3, 4)),
        **dict.fromkeys(["names", "full_names", "jobs", "targets"], ("etl", "etl/a", "called")),
        **dict.fromkeys(["from_files", "with_conditions", "is_running", "forward"], True),
        **dict.fromkeys(["known", "seen", "team", "store_error"]),
        **dict.fromkeys(["words", "versions", "batches"], ()),
        **dict.fromkeys(["count", "limit", "most_bytes"], 1000),
        "now": now,
        "moment": now,
        "since": 0,
        "until": now + 90_000,
        "day": "2024-01-01",
        "key": key,
        "suffix": ".out",
        "start": 0,
        "task_run_id": 2,
        "position": 0,
        "which": {},
        "last": [1, 0],
        "last_problems": 0,
        "place": ["2000-01-01", 0],
        "bodies": [{"event": "FORCE_RUN_TASK", "target": "etl"}],
    }
    own = {"task": {"target": "a"}, "open_runs": {"also": [1]}, "in_runs": {"run_ids": {"etl": 1}}}
    server, refused = place.server("owner"), []
    for name, read in every_read().items():
        required = (
            each for each, field in wire._parameters(read).model_fields.items() if field.is_required()
        )
        reply = server.read(
            f"/reads/{name}", {each: given[each] for each in required} | own.get(name, {}), None
        )
        assert SECRET.encode() not in reply.body, name
        refused += [name] * (reply.status != 200)
        if reply.status == 200:
            wire.to_result(read, reply.body)
    assert refused == ["documents"]
    assert open_reads(server).output_part(key, ".out", 0, 99) == b"***\n"


def test_a_client_can_name_only_reads_and_the_output_of_attempts(listening):
    place = listening({"name": "x", "cmd": "echo a=1 >> $EASYTASK_OUTPUT; echo out"})
    place.cli("run", "x")
    (place.workspace.state_dir / "private.out").write_text("private")
    server, part = (
        place.server("viewer"),
        {"key": place.row("x").attempt_key, "suffix": ".out", "start": 0, "count": 9},
    )
    for name, body, status in [
        ("fetch", {"query": "SELECT 1"}, 404),
        ("close", {}, 404),
        ("output_part", part | {"suffix": ".values"}, 400),
        ("output_part", part | {"count": BLOCK + 1}, 400),
        ("row", {"name": "x", "more": 1}, 400),
        ("run", {"run_id": 2**70}, 500),
        ("output_part", part, 200),
    ]:
        assert server.read(f"/reads/{name}", body, None).status == status, name
    assert open_reads(server).output_part("../private", ".out", 0, 9) == b""


def test_both_forms_give_the_same_for_long_lists_large_output_and_odd_names(listening):
    many = {"name": "many", "tasks": [{"name": f"t{number}", "cmd": "true"} for number in range(1200)]}
    place = listening(
        many, {"name": "loud", "cmd": "seq 200000"}, {"name": "x", "on_file": "in/*", "cmd": "true"}
    )
    (place.root / "in").mkdir()
    (odd := place.root / "in" / "caf\udce9").touch()
    place.cli("run", "loud")
    until(lambda: odd.exists() and place.runs("x") and place.state("x") == "SUCCESS")
    there = open_reads(place.server())
    with closing(open_reads(place.workspace)) as here:
        assert there.rows() == here.rows() and there.grid_news(GridPosition(), 0) == here.grid_news(
            GridPosition(), 0
        )
        assert there.runs("x") == here.runs("x")
    (output := there.output(place.row("loud").attempt_key)).measure()
    assert output.read(".out", 3, 10**9) == "".join(f"{each}\n" for each in range(1, 200_001)).encode()[3:]


def test_a_read_that_is_given_up_ends_its_process_and_others_go_on(listening):
    place = listening({"name": "often", "every": "1s", "cmd": "true"})
    reads, is_unwanted, now = open_reads(place.server()), threading.Event(), time.time()
    reads.about()
    (first,) = processes_of(place)
    began = first.cpu_times().user
    outcome = []

    def ask():
        with pytest.raises(NoAnswer):
            reads.engine.upcoming(
                now, now + 10**8, 10**8, is_running=True, give_up=lambda _: is_unwanted.is_set()
            )
        outcome.append("given up")

    threading.Thread(target=ask, daemon=True).start()
    until(lambda: first.cpu_times().user > began + 0.3)
    assert reads.row("often").name == "often"
    is_unwanted.set()
    until(lambda: outcome and first not in processes_of(place))
    for each in processes_of(place):
        each.kill()
    until(lambda: not processes_of(place))
    assert reads.engine.why("often", now, Which(run_date=date(2000, 1, 1))).steps
    left = processes_of(place)
    place.scheduler.kill()
    until(lambda: not any(is_running(each.pid) for each in left), "them to end with their scheduler")


def test_past_the_limit_a_client_is_refused_and_those_that_are_in_go_on(listening):
    place = listening({"name": "x", "cmd": "true"})
    first = place.server()
    first.greet()
    with ExitStack() as stack:
        for _ in range(5):  # with no token, they take no place
            stack.enter_context(socket.create_connection(("127.0.0.1", place.port)))
        for _ in range(MOST_CLIENTS - 1):
            other = stack.enter_context(closing(http.client.HTTPConnection("127.0.0.1", place.port)))
            other.request("GET", "/health", headers={"Authorization": "Bearer viewer-secret"})
            assert json.load(other.getresponse())["status"] == "ok"
        with pytest.raises(WorkspaceError, match=f"serves {MOST_CLIENTS} clients at once"):
            place.server().greet()
        assert open_reads(first).row("x") and probe(place.workspace).status is SchedulerStatus.OK
    until(lambda: _is_let_in(place))


def _is_let_in(place):
    try:
        return place.server().greet()
    except WorkspaceError:
        return None
