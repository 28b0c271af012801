"""A dry run gives the answer that the event itself then gets."""

import re
import time
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest

from easytask_tui.engine.model.events import Verb
from easytask_tui.service import on_disk, roles
from easytask_tui.service.api import dry_run
from easytask_tui.service.api.requests import EventRequest
from easytask_tui.service.reading.reads import open_reads
from easytask_tui.store.database import StoreError
from easytask_tui.store.writer import Writer
from tests.support.listening import WebServer
from tests.support.play import after, group, single, task
from tests.support.serving import post, send
from tests.support.workspaces import gated

THREE_DAYS_AGO = datetime.now(UTC) - timedelta(days=3)
DAY = f"{THREE_DAYS_AGO:%Y%m%d}"
ON_SEVERAL = {"targets": ["x", "job/b", "nobody", "job", "job/a"]}
# Any other event is tried on several targets.
OPTIONS = {
    Verb.ENABLE_DEBUG: {},
    Verb.DISABLE_DEBUG: {},
    Verb.REFRESH_GRAPH: {},
    Verb.REFRESH_CALENDAR: {},
    Verb.MODIFY_TASK_STATUS: ON_SEVERAL | {"status": "SUCCESS"},
    Verb.NOTE: ON_SEVERAL | {"note": "seen"},
    Verb.BACKFILL: ON_SEVERAL | {"from": DAY, "to": DAY},
    Verb.TEST_ALERT: {"name": "hook"},
    Verb.ACKNOWLEDGE: {"all": True},
    Verb.ACCEPT_CLOCK: {},
    Verb.ADHOC_TASK: {"name": "once", "cmd": "true"},
}


def definitions(cmd="true", **b):
    job = group(a=task(cmd=gated("a")), b=after("S:a", cmd=cmd, **b))
    return (
        job,
        single("x", cmd=cmd, trigger_times=f"{THREE_DAYS_AGO - timedelta(hours=1):%H:%M}"),
        single("y"),
    )


@pytest.fixture
def web():
    with closing(WebServer().up()) as server:
        yield server


@pytest.fixture
def place(web, served):
    """`job/a` is running, and the files have changed."""
    settings = f'timezone = "UTC"\n[notifiers]\nhook = "json://{web.address}"'
    place = served(*definitions(), settings=settings)
    send(place, "FORCE_RUN_TASK", "job")
    place.wait_for("a", "RUNNING")
    place.define(*definitions("echo new"))
    return place


def gist(answers):
    """Without the time of a new run, which is the second in which the event came."""
    return [
        (each["accepted"], re.sub(r"(?<=new run of )[\d-]+ [\d:]+", "", each["reason"]), each["target"])
        for each in answers
    ]


def asked(place, body):
    """As the CLI and the console ask."""
    with closing(open_reads(place.workspace)) as reads:
        return dry_run.ask(place.workspace, reads, EventRequest.model_validate(body), time.time()).as_json()


def agreed(place, **body):
    """Tries a request both ways and then sends it. Gives which of its events were accepted."""
    before = place.events(), place.read(lambda reader: reader.rows())
    by_client, by_api = asked(place, body), post(place, body | {"dry_run": True}).json
    assert (place.events(), place.read(lambda reader: reader.rows())) == before
    real = post(place, body).json
    assert gist(by_client["answers"]) == gist(by_api["answers"]) == gist(real["answers"])
    assert (by_api["accepted"], by_api["reason"]) == (real["accepted"], real["reason"])
    return [each["accepted"] for each in real["answers"]]


@pytest.mark.parametrize("verb", Verb)
def test_every_event_agrees(place, verb):
    if verb is Verb.RELEASE:
        send(place, "HOLD", "x")
    if verb is Verb.UNFREEZE_TASK:
        send(place, "FREEZE_TASK", "job/b")
    if verb is Verb.RERUN_TASK:
        send(place, "FORCE_RUN_TASK", "x")
        place.wait_for("x", "SUCCESS")
    if verb in (Verb.APPROVE_TASK, Verb.REJECT_TASK):
        place.define(*definitions()[:1], single("x", approval="Go on?"))
        send(place, "REFRESH_GRAPH")
        send(place, "FORCE_RUN_TASK", "x")
    is_for_a_wrong_clock = verb is Verb.ACCEPT_CLOCK
    assert any(agreed(place, event=verb, **OPTIONS.get(verb, ON_SEVERAL))) != is_for_a_wrong_clock


def test_every_event_agrees_for_a_viewer(place, monkeypatch):
    def viewer(uid, origin, owner, settings):
        return roles.ApiCaller("audit", roles.Role.VIEWER, origin)

    monkeypatch.setattr(roles, "local_caller", viewer)
    monkeypatch.setattr(dry_run, "local_caller", viewer)
    for verb in Verb:
        assert not any(agreed(place, event=verb, **OPTIONS.get(verb, ON_SEVERAL)))
    assert post(place, {"event": "REFRESH_GRAPH", "dry_run": True}).status == 403


@pytest.mark.parametrize(
    "body",
    [
        {"event": "TEST_ALERT", "name": "nobody"},
        {"event": "ADHOC_TASK", "name": "y", "cmd": "true"},
        {"event": "ADHOC_TASK", "name": "once"},
        {"event": "REFRESH_GRAPH", "fingerprint": "out of date"},
        {"event": "REFRESH_TASK_DEFINITION"},
        {"event": "FREEZE_TASK"},
    ],
)
def test_refusals_agree(place, body):
    assert agreed(place, **body) == [False]


def test_events_that_read_the_files_agree_while_one_has_an_error(place):
    place.define(*definitions(retry_attempts="many"))
    assert agreed(place, event="ENABLE_TASK", target="b") == [False]
    assert agreed(place, event="ENABLE_TASK", targets=["x", "b", "y"]) == [True, False, True]
    assert agreed(place, event="REFRESH_GRAPH") == [False]


def test_a_refresh_agrees_on_its_fingerprint_and_on_settings(place):
    place.workspace.settings_file.write_text("max_parallel = 3\n" + place.workspace.settings_file.read_text())
    seen = on_disk.ask(place.workspace).fingerprint
    assert '+ cmd: "echo new"' in asked(place, {"event": "REFRESH_GRAPH"})["differences"]
    assert agreed(place, event="REFRESH_GRAPH", fingerprint=seen) == [True]


def test_a_key_that_was_used_agrees(place):
    send(place, "FREEZE_TASK", "b", key="k")
    assert agreed(place, event="FREEZE_TASK", target="b", key="k") == [True]
    assert agreed(place, event="DISABLE_TASK", target="b", key="k") == [False]


def test_they_agree_while_nothing_can_be_stored(place, monkeypatch):
    def full(*_):
        raise StoreError("cannot write its store: the disk is full")

    monkeypatch.setattr(Writer, "commit", full)
    post(place, {"event": "HOLD", "target": "y"})  # it is refused if another commit has failed first
    assert agreed(place, event="FORCE_RUN_TASK", target="y") == [False]
    assert agreed(place, event="TERMINATE_TASK", target="a") == [True]


def test_with_no_scheduler_the_command_gives_the_same_answers(place, easytask):
    place.define(*definitions("echo new", retry_attempts="many"))
    commands = [["enable", "x", "b"], ["terminate", "job"], ["refresh-graph"]]

    def tried(command):
        exits = 0 if command[0] == "terminate" else 1
        return easytask(place, "events", *command, "--dry-run", "-o", "json", exits=exits).json["answers"]

    with_one = [gist(tried(command)) for command in commands]
    easytask(place, "stop")
    assert [gist(tried(command)) for command in commands] == with_one


def test_secrets_that_are_not_stored_do_not_look_changed(place, easytask):
    easytask(place, "stop")
    assert asked(place, {"event": "REFRESH_GRAPH"})["answers"][0]["reason"] == "changed job/b, x"


def test_enabling_shows_the_effects_of_the_reloaded_definition(place):
    send(place, "DISABLE_TASK", "b")
    effects = asked(place, {"event": "ENABLE_TASK", "target": "b"})["effects"]
    assert [(each["name"], each["does"], each["detail"]) for each in effects] == [
        ("job/b", "starts", "echo new")
    ]
