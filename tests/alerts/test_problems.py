"""Problems and their alerts, through a real scheduler to real servers."""

import sqlite3
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest

from easytask_tui.service.alerts import digest
from easytask_tui.service.transport import request
from tests.support.play import group, single, task
from tests.support.serving import send
from tests.support.waiting import until


def hook(web, top=""):
    return f'alert = "hook"\n{top}\n[notifiers]\nhook = "http://{web.up().address}/in"\n'


def titles(web):
    return [posted["title"] for _, posted in web.requests]


def problems(place):
    return place.json("problems")


def test_a_problem_is_listed_reminded_of_and_resolved_and_never_fails_health(served, web):
    place = served(single("x", cmd="test -e fixed"), settings=hook(web, "remind_every = 0.3"))
    send(place, "FORCE_RUN_TASK", "x")
    until(lambda: titles(web)[:2] == ["x FAILED"] * 2)
    (listed,) = problems(place)
    assert (listed["kind"], listed["name"], listed["count"], "exit 1" in listed["summary"]) == (
        "failed",
        "x",
        1,
        True,
    )
    assert f"ack {listed['id']}" in web.requests[0][1]["message"]
    health = request(place.workspace, "/health")
    assert (health["status"], health["open_problems"]) == ("ok", 1)
    (place.root / "fixed").touch()
    send(place, "RERUN_TASK", run_id=listed["run_id"])
    until(lambda: titles(web)[-1] == "x RESOLVED")
    assert problems(place) == []


def outcomes(place, name):
    return [each.outcome for each in place.read(lambda reader: reader.deliveries()) if each.name == name]


def acknowledge(place, name):
    (problem,) = (each for each in problems(place) if each["name"] == name)
    send(place, "ACKNOWLEDGE", str(problem["id"]))


def test_a_reminder_behind_the_rate_limit_is_not_sent_after_an_acknowledgement(served, web, monkeypatch):
    monkeypatch.setattr(digest, "MOST_MESSAGES", 1)
    monkeypatch.setattr(digest, "SHORTEST_WAIT", 600)
    place = served(
        single("x", cmd="false"), single("y", cmd="false"), settings=hook(web, "remind_every = 0.2")
    )
    send(place, "FORCE_RUN_TASK", "x")
    until(lambda: outcomes(place, "x")[:2] == ["delivered", "sending"])
    send(place, "FORCE_RUN_TASK", "y")
    until(lambda: len(outcomes(place, "y")) > 1)
    acknowledge(place, "x")
    assert (set(outcomes(place, "x")[1:]), set(outcomes(place, "y"))) == ({"dismissed"}, {"sending"})
    acknowledge(place, "y")
    first, *reminders = outcomes(place, "y")
    assert (first, set(reminders), titles(web)) == ("sending", {"dismissed"}, ["x FAILED"])


@pytest.mark.parametrize(("status", "outcome"), [(500, "dismissed"), (200, "delivered")])
def test_a_reminder_that_is_being_sent_at_an_acknowledgement_is_not_tried_again(served, web, status, outcome):
    place = served(
        single("x", cmd="false"), single("y", cmd="false"), settings=hook(web, "remind_every = 0.2")
    )
    web.answering.clear()
    send(place, "FORCE_RUN_TASK", "x")
    until(lambda: web.requests and len(outcomes(place, "x")) > 1)
    web.status = status
    web.answer_one()
    until(lambda: len(web.requests) == 2)
    acknowledge(place, "x")
    web.status = 200
    web.answering.set()
    send(place, "FORCE_RUN_TASK", "y")
    until(lambda: outcomes(place, "y")[:2] == ["delivered"] * 2)
    assert (outcomes(place, "x")[:2], titles(web).count("x FAILED")) == (["delivered", outcome], 2)


def test_many_failures_at_once_are_ten_messages_and_a_digest_that_names_the_rest(served, web, monkeypatch):
    monkeypatch.setattr(digest, "SHORTEST_WAIT", 0.5)
    members = {f"t{number}": task(run_on_host="nowhere") for number in range(1000)}
    place = served(group(**members), settings=hook(web, "max_parallel = 1000"))
    send(place, "FORCE_RUN_TASK", "job")
    until(lambda: len(web.requests) > 10)
    words = (
        " ".join(posted["title"] + " " + posted["message"] for _, posted in web.requests)
        .replace(",", "")
        .split()
    )
    assert (len(web.requests), {f"job/{name}" for name in members} <= set(words)) == (11, True)
    assert "acknowledged 1,000 problems" in place.cli("ack", "--all", "--note", "seen").stderr


def test_a_notifier_that_fails_is_a_problem_whose_acknowledgement_dismisses_its_alerts(served, web):
    settings = hook(web).replace('alert = "hook"', 'alert = ["hook", "gone"]') + 'gone = "NOT_SET_IN_TESTS"'
    place = served(single("x", cmd="false"), settings=settings)
    send(place, "FORCE_RUN_TASK", "x")
    until(lambda: titles(web) == ["x FAILED", "gone ALERT"])
    place.cli("ack", problems(place)[1]["id"])
    stuck = [each for each in place.read(lambda reader: reader.deliveries()) if each.notifier == "gone"]
    assert ([each.outcome for each in stuck], len(problems(place))) == (["dismissed"], 1)


def test_a_late_run_says_what_it_waits_for(served, web):
    soon = datetime.now(UTC) + timedelta(seconds=4)
    job = group("job", {"must_finish_by": f"{soon:%H:%M:%S}"}, feed={"wait_for": {"file": "in.csv"}})
    place = served(job, settings=hook(web, 'timezone = "UTC"'))
    send(place, "FORCE_RUN_TASK", "job")
    until(lambda: titles(web) == ["job LATE"])
    assert "It waits for job/feed, which is RUNNING: waits for in.csv" in web.requests[0][1]["message"]


def test_a_clock_that_was_ahead_fails_health_until_it_is_accepted(make_workspace, web):
    place = make_workspace(single("x", every="1s"), settings=hook(web))
    place.serve()
    place.cli("stop")
    with closing(sqlite3.connect(place.workspace.database)) as database, database:
        database.execute("UPDATE job SET cursor = cursor + 365 * 86400")
    place.serve()
    until(lambda: "clock CLOCK" in titles(web))
    assert "events accept-clock" in web.requests[titles(web).index("clock CLOCK")][1]["message"]
    assert request(place.workspace, "/health")["status"] == "failing"
    before = len(place.runs("x"))
    place.cli("events", "accept-clock")
    until(lambda: len(place.runs("x")) > before)
    assert request(place.workspace, "/health")["status"] == "ok"
