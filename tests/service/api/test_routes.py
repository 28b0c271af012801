import json
import re
from contextlib import closing
from datetime import datetime

import pytest

from easytask_tui.service.api.gate import LARGEST_REQUEST
from tests.support.play import after, group, single, task
from tests.support.serving import connect, exchange, get, post, send

FREEZE = {"event": "FREEZE_TASK", "target": "x"}
# A body, and what the refusal must name.
MALFORMED = [
    (b"", "Invalid JSON"),
    (b"event=FREEZE_TASK", "Invalid JSON"),
    (b'{"event": "FREEZE_TASK", "target": "\xff"}', "Invalid JSON"),
    (b'{"event": "FREEZE_TASK", "target": "\\ud800"}', "Invalid JSON"),
    (b"[" * 100_000, "Invalid JSON"),
    (b"[]", "object"),
    ({}, "event"),
    ({"event": "FREEZE"}, "FREEZE_TASK"),
    ({"event": "START"}, "event"),
    (FREEZE | {"target": ""}, "target"),
    (FREEZE | {"target": ["x"]}, "target"),
    (FREEZE | {"target": "x\0"}, "NUL"),
    (FREEZE | {"actor": "someone else"}, "actor"),
    (FREEZE | {"run_date": "03/04/2027"}, "YYYYMMDD"),
    (FREEZE | {"run_date": "00010101"}, "1971"),
    (FREEZE | {"status": "SUCCESS"}, "takes no status"),
    (FREEZE | {"note": "n" * 5000}, "note"),
    ({"event": "ENABLE_DEBUG", "target": "x"}, "takes no target"),
    ({"event": "MODIFY_TASK_STATUS", "target": "x", "status": "GREAT"}, "status"),
    ({"event": "HOLD", "all": True, "until": "soon"}, "until"),
    ({"event": "HOLD", "all": True, "until": "9" * 400 + "d"}, "until"),
    ({"event": "HOLD", "all": True, "until": "9999-12-31T23:59-23:00"}, "until"),
]


@pytest.fixture
def place(served):
    return served(single("x", every="1d", tid=7), group(a=task(cmd="exit 3"), b=after("S:a")))


def test_an_event_is_answered_and_recorded(place):
    reply = post(place, {"event": "FREEZE_TASK", "target": 7, "note": "disk swap"})
    assert (reply.status, reply.json["accepted"], reply.json["target"]) == (200, True, "x")
    record = place.events()[-1]
    assert (record.id, record.origin, record.note) == (reply.json["id"], "api", "disk swap")
    assert place.state("x") == "FREEZE"


def test_each_target_gets_its_own_answer(place):
    reply = post(place, {"event": "FREEZE_TASK", "targets": ["x", "nobody", "a"]})
    assert (reply.status, reply.json["reason"]) == (409, "2 of 3 accepted")
    assert [each["accepted"] for each in reply.json["answers"]] == [True, False, True]
    assert [each.target for each in place.events()[1:]] == ["x", "nobody", "job/a"]


def test_an_event_that_lacks_something_is_refused_with_a_reason(place):
    incomplete = ["FORCE_RUN_TASK", "ENABLE_TASK", "REFRESH_TASK_DEFINITION", "HOLD", "RELEASE", "ADHOC_TASK"]
    bodies = [{"event": event} for event in incomplete]
    bodies += [{"event": event, "target": "x"} for event in ("MODIFY_TASK_STATUS", "NOTE")]
    for body in bodies:
        assert post(place, body).status == 409, body
    assert len([each for each in place.events() if not each.accepted and each.reason]) == len(bodies)


def test_a_malformed_request_gets_400_and_changes_nothing(place):
    for body, named in MALFORMED:
        reply = post(place, body)
        assert reply.status == 400 and named in reply.json["reason"], (str(body)[:80], reply)
    assert post(place, b"not compressed", **{"Content-Encoding": "gzip"}).status == 400
    assert [each.event for each in place.events()] == ["START"]


def test_an_oversized_request_gets_413_however_it_is_sent(place):
    body = json.dumps(FREEZE).encode().ljust(LARGEST_REQUEST + 1)
    announced = post(place, b"", **{"Content-Length": str(1 << 40)})
    for reply in (announced, post(place, body), post(place, iter([body]))):
        assert (reply.status, "1,048,576 bytes" in reply.json["reason"]) == (413, True)
    assert post(place, body[:-1]).status == 200


def test_an_unknown_request_lists_the_known_ones(place):
    for path, status in (("/", 404), ("/stop", 405)):
        reply = get(place, path)
        assert (reply.status, "POST /events" in reply.json["reason"]) == (status, True)


def test_a_caller_that_stalls_or_speaks_no_http_holds_no_one_up(place):
    with closing(connect(place)) as stalled, closing(connect(place)) as babbling:
        stalled.send(b"POST /events HTTP/1.1\r\nHost: x\r\nContent-Length: 99\r\n\r\n{")
        babbling.send(b"FREEZE_TASK x\n\n")
        assert b" 400 " in babbling.sock.recv(100)
        assert post(place, FREEZE).status == 200
    send(place, "UNFREEZE_TASK", "x")
    assert "the scheduler has failed" not in place.workspace.scheduler_log.read_text()


def test_status_and_health_say_how_things_stand(place):
    send(place, "FORCE_RUN_TASK", "job")
    place.wait_for("job", "FAILED")
    health, status = get(place, "/health"), get(place, "/status").json
    assert (health.status, health.json["status"], health.json["role"]) == (200, "ok", "owner")
    assert datetime.fromisoformat(health.json["since"]).utcoffset() is not None
    assert status["counts"] == {"IDLE": 1, "FAILED": 1, "BLOCKED": 1}
    assert {each["name"]: each["reason"] for each in status["tasks"]}["job/a"] == "exit 3"


def test_metrics_are_prometheus_text(place):
    send(place, "FORCE_RUN_TASK", "job")
    place.wait_for("job", "FAILED")
    send(place, "ADHOC_TASK", name="one-off.1", cmd="true")
    text = exchange(connect(place), "/metrics").text
    sample = r'\1(?:\{[a-z_]+="[^"\\\n]*"\})? -?[0-9.e+]+\n'
    family = rf"# HELP ([a-z_]+) [^\\\n]+\n# TYPE \1 gauge\n(?:{sample})*"
    assert re.fullmatch(f"(?:{family})+", text)
    samples = [line.split() for line in text.splitlines() if not line.startswith("#")]
    values = {series: float(value) for series, value in samples}
    assert len(values) == len(samples)
    assert values['easytask_tasks{state="BLOCKED"}'] == values['easytask_ended_badly{name="job"}'] == 1
    assert values['easytask_next_trigger_time_seconds{name="x"}'] == place.row("x").next_at
