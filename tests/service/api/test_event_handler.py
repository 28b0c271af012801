from concurrent.futures import ThreadPoolExecutor

import pytest

from easytask_tui.engine.engine import Engine
from easytask_tui.service import local_files
from easytask_tui.service.api import event_handler
from tests.support.play import after, group, single, task
from tests.support.serving import post, send
from tests.support.waiting import until
from tests.support.workspaces import counted, gated

FORCE = {"event": "FORCE_RUN_TASK", "target": "x"}


def test_a_repeat_with_the_same_key_gets_the_first_answer_even_after_a_restart(served, easytask):
    place = served(single("x", cmd=counted("x")))
    first = post(place, FORCE | {"key": "deploy-1"})
    place.wait_for("x", "SUCCESS")
    assert post(place, FORCE | {"key": "deploy-1"}) == first
    easytask(place, "stop")
    served(root=place.root)
    assert post(place, FORCE | {"key": "deploy-1"}) == first
    assert len(place.runs()) == 1
    assert post(place, FORCE | {"key": "deploy-2"}).json["run_id"] != first.json["run_id"]


def test_a_key_cannot_be_used_for_another_request(served):
    place = served(single("x"))
    post(place, {"event": "FREEZE_TASK", "target": "x", "key": "k"})
    reply = post(place, FORCE | {"key": "k"})
    assert (reply.status, "different request" in reply.json["reason"], place.runs()) == (409, True, [])


@pytest.mark.parametrize("body", [FORCE, {"event": "REFRESH_GRAPH"}])
def test_repeats_that_arrive_together_act_once(served, body):
    place = served(single("x"))
    with ThreadPoolExecutor(8) as pool:
        replies = set(pool.map(lambda _: post(place, body | {"key": "k"}), range(8)))
    assert [reply.status for reply in replies] == [200]
    assert len(place.events()) == 2


@pytest.mark.parametrize("second", [{"file": "a.csv"}, {}])
def test_a_request_waits_for_one_with_its_key_that_is_looking_at_a_file(served, monkeypatch, second):
    place = served(single("x", on_file="in/*.csv"))
    (place.root / "a.csv").touch()
    arrived, answer, look = [], event_handler.EventHandler.answer, local_files.file_to_force

    def slowly(*given):
        until(lambda: len(arrived) == 2, "the second request")
        return look(*given)

    monkeypatch.setattr(local_files, "file_to_force", slowly)
    monkeypatch.setattr(
        event_handler.EventHandler, "answer", lambda *each: arrived.append(1) or answer(*each)
    )
    with ThreadPoolExecutor() as pool:
        first = pool.submit(post, place, FORCE | {"key": "k", "file": "a.csv"})
        until(lambda: arrived, "the first request")
        reply = post(place, FORCE | {"key": "k"} | second)
    assert first.result().status == 200
    assert reply == first.result() if second else "different request" in reply.json["reason"]
    assert [each.event for each in place.events()] == ["START", "FORCE_RUN_TASK"]


def test_a_long_request_lets_others_through_and_its_repeat_finishes_it(served, monkeypatch, easytask):
    place = served(single("x"), single("y"), single("z"))
    body = {"event": "FORCE_RUN_TASK", "targets": ["x", "y"], "key": "k"}
    with ThreadPoolExecutor() as pool, monkeypatch.context() as patch:
        patch.setattr(event_handler, "_LONGEST_TURN", 0)
        patch.setattr(event_handler, "_PAUSE", 600)
        cut_short = pool.submit(post, place, body)
        place.wait_for("x", "SUCCESS")
        send(place, "FORCE_RUN_TASK", "z")
        place.wait_for("z", "SUCCESS")
        easytask(place, "stop")
        until(cut_short.done)
    assert place.state("y") == "IDLE"
    served(root=place.root)
    assert [each["target"] for each in post(place, body).json["answers"]] == ["x", "y"]
    place.wait_for("y", "SUCCESS")
    assert sorted(run.name for run in place.runs()) == ["x", "y", "z"]


@pytest.mark.parametrize(("method", "event"), [("submit", "DISABLE_TASK"), ("load", "REFRESH_GRAPH")])
def test_an_event_that_fails_half_way_is_undone_and_scheduling_goes_on(served, monkeypatch, method, event):
    place = served(group(a=task(cmd=gated("a")), b=after("S:a", cmd=counted("b"))), single("x"))
    send(place, "FORCE_RUN_TASK", "job")
    place.wait_for("a", "RUNNING")
    place.define(single("y"))
    real = getattr(Engine, method)

    def faulty(*arguments):
        real(*arguments)
        raise RuntimeError("a bug")

    with monkeypatch.context() as patch:
        patch.setattr(Engine, method, faulty)
        reply = post(place, {"event": event, "targets": ["x"] if method == "submit" else []})
    assert (reply.status, "scheduler logs" in reply.json["reason"]) == (409, True)
    place.open_gate("a")
    place.wait_for("job", "SUCCESS")
    assert (place.state("x"), len(place.starts("a")), len(place.starts("b"))) == ("IDLE", 1, 1)
    assert [each.accepted for each in place.events() if each.event == event] == [False]
    assert "RuntimeError: a bug" in place.workspace.scheduler_log.read_text()
