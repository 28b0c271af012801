"""Commands on a machine with no workspace."""

import json
import os
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from easytask_tui.service import server
from easytask_tui.service.roles import user_name
from tests.support.machine import free_port
from tests.support.remote import Link
from tests.support.waiting import until
from tests.support.workspaces import EASYTASK, counted, gated

ETL = {
    "name": "etl",
    "trigger_times": "03:00",
    "timezone": "Asia/Tokyo",
    "team": "DATA",
    "params": {"region": "eu"},
    "tasks": [
        {"name": "fetch", "cmd": "echo rows; echo 'odd \\xff' >&2; echo n=3 >> $EASYTASK_OUTPUT"},
        {"name": "load", "cmd": "echo no table >&2; exit 4", "depends_on": ["fetch"]},
    ],
}
READING = [
    "status",
    "status etl -s failed",
    "problems",
    "history",
    "history etl --attempts",
    "why etl",
    "why --run 1",
    "logs etl",
    "logs fetch --run 1",
    "scheduler task-run-logs fetch",
    "events list --target etl",
    "events get 1",
    "alerts list",
    "agents list",
    "tasks list",
    "tasks list --files",
    "tasks get load",
    "groups list",
    "groups get etl",
    "rerun etl --dry-run",
    "rerun --filter is:problem --dry-run",
    "events enable 'etl/*' --dry-run",
    "reload --dry-run",
    "scheduler upcoming --within 2d",
    "scheduler logs",
    "status nothing",
    "why nothing",
    "logs --run 99",
]


def test_every_command_that_reads_prints_what_it_does_on_the_server(listening, from_afar, easytask):
    place = listening(ETL)
    place.cli("run", "etl", exits=1)
    for line in (f"{each} -o {form}" for each in READING for form in ("table", "json")):
        here = easytask(place, *line.replace("'", "").split(), exits=None)
        there = from_afar(place.url, line, "owner", exits=None)
        assert here.out or here.err
        as_a_user = [each.replace("token:the-owner", user_name(os.geteuid())) for each in there]
        assert as_a_user == list(here), line
    assert "etl/load" in from_afar(place.url, "handover", "viewer").out
    assert json.loads(from_afar(place.url, "tasks export").out) == place.json("tasks", "export")
    assert from_afar(place.url, "health -o json", "viewer").json["role"] == "viewer"


def test_events_are_sent_and_followed_with_the_tokens_role(listening, from_afar):
    place = listening({"name": "x", "trigger_times": "00:00", "timezone": "UTC", "cmd": counted("x")})
    assert from_afar(place.url, "run x -o json").json[0]["state"] == "SUCCESS"
    assert (
        "2 of 2 ended" in from_afar(place.url, "events backfill x --from 20240101 --to 20240102 --wait").err
    )
    for dry_run in ("", "--dry-run"):
        assert "is a viewer" in "".join(
            from_afar(place.url, f"events force-run x {dry_run}", "viewer", exits=1)
        )
    assert len(place.starts("x")) == 3
    assert (place.events()[-1].actor, place.events()[-1].origin) == ("token:the-viewer", "cli 127.0.0.1")
    place.define({"name": "new", "cmd": "true"})
    assert "in the files, but not loaded" in from_afar(place.url, "events force-run new", exits=1).err
    assert "only the workspace's owner" in from_afar(place.url, "stop", exits=1).err
    from_afar(place.url, "stop", "owner")
    assert "cannot connect" in from_afar(place.url, "status", exits=3).err
    assert from_afar(place.url, "health -o json", exits=3).json["status"] == "unreachable"


def test_the_answer_the_alert_why_and_history_give_one_id(make_workspace, easytask):
    place = make_workspace({"name": "x", "cmd": "false"}, ETL)
    place.serve()
    for job, task in (("x", "x"), ("etl", "etl/load")):
        (answer,) = easytask(place, "events", "force-run", job, "-o", "json").json
        place.wait_for(job, "FAILED")
        why, runs = place.json("why", job), place.json("history", job)
        assert why["run_id"] == runs[0]["run_id"] == answer["run_id"]
        assert {each["group_run_id"] or each["run_id"] for each in runs} == {answer["run_id"]}
        assert why["root_cause"]["remedy"]["command"].endswith(f"{task} --run {answer['run_id']}")


def test_which_scheduler_is_meant(listening, make_workspace, from_afar):
    far, near = listening({"name": "far", "cmd": "true"}), make_workspace({"name": "near", "cmd": "true"})
    assert "near" in from_afar(far.url, f"-C {near.root} status").out
    assert "far" in from_afar("nonsense", f"--server {far.url}/ status", EASYTASK_DIR=near.root).out
    assert "both set" in from_afar(far.url, "status", exits=1, EASYTASK_DIR=near.root).err
    assert "not both" in from_afar(far.url, f"-C {near.root} --server {far.url} status", exits=2).err
    from_afar(far.url, "check", EASYTASK_DIR=near.root)
    for line in (
        "check",
        "init",
        "demo",
        "serve",
        "backup b",
        "tasks delete far",
        "calendars list",
        "delete-logs",
    ):
        assert "takes no --server" in from_afar("", f"--server {far.url} {line}", exits=1).err, line


@pytest.mark.parametrize(
    ("url", "token", "words"),
    [
        ("http://batch.invalid:8750", "t", "in clear. Nothing was sent"),
        ("http://127.0.0.1.invalid", "t", "in clear"),
        ("batch:8750", "t", "not a server's URL"),
        ("https://batch:port", "t", "not a server's URL"),
        ("https://dana:hunter22@batch", "t", "has a login in it"),
        ("https://batch.invalid", "", "needs a token"),
        ("https://batch.invalid", "two\nlines", "needs a token"),
    ],
)
def test_a_bad_url_or_token_is_refused_before_any_connection(from_afar, monkeypatch, url, token, words):
    monkeypatch.setattr("socket.getaddrinfo", lambda *_: pytest.fail("it tried to connect"))
    printed = from_afar(url, "status", exits=1, EASYTASK_TOKEN=token)
    assert words in printed.err and "hunter22" not in printed.err


def test_the_certificate_is_checked(listening, from_afar):
    place = listening({"name": "x", "cmd": "true"}, tls=True)
    trusted = {"SSL_CERT_FILE": place.root / "api.crt"}
    assert "not trusted" in from_afar(place.url, "status", exits=1, SSL_CERT_FILE="").err
    assert "not trusted" in from_afar(f"https://localhost:{place.port}", "status", exits=1, **trusted).err
    assert "cannot use" in from_afar(place.url, "status", exits=1, SSL_CERT_FILE="/no/file").err
    assert "does not know the token" in from_afar(place.url, "status", "unknown", exits=1, **trusted).err
    assert "Check the path" in from_afar(f"{place.url}/wrong", "status", exits=1, **trusted).err
    assert "use https://" in from_afar(f"http://127.0.0.1:{place.port}", "status", exits=1).err
    assert "IDLE" in from_afar(place.url, "status", **trusted).out


def test_another_version_gets_a_clear_message_and_sends_nothing(listening, from_afar, monkeypatch):
    place = listening({"name": "x", "cmd": "true"})
    theirs = server.our_version()
    monkeypatch.setattr(server, "our_version", lambda: "9.9")
    assert (
        f"runs easytask {theirs}, and this is version 9.9"
        in from_afar(place.url, "events freeze x", exits=1).err
    )
    assert place.state("x") == "IDLE"


def test_a_server_that_is_something_else_is_sent_no_event(from_afar):
    asked = []

    class Other(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.end_headers()

        def log_request(self, *_):
            asked.append(self.path)

    with HTTPServer(("127.0.0.1", free_port()), Other) as other:
        threading.Thread(target=other.handle_request, daemon=True).start()
        told = from_afar(f"http://127.0.0.1:{other.server_port}", "events freeze x", exits=1).err
    assert ("an earlier version of easytask, or something else" in told, asked) == (True, ["/health"])


def test_a_log_is_followed_across_a_lost_connection(listening, tmp_path):
    place = listening({"name": "x", "cmd": f"echo one; {gated('x')}; echo two"})
    link, printed = Link(place.port), tmp_path / "printed"
    place.cli("events", "force-run", "x")
    variables = os.environ | {"EASYTASK_TOKEN": "viewer-secret"}
    command = [*EASYTASK, "--server", link.url, "logs", "x", "-f"]
    with (
        printed.open("w") as file,
        subprocess.Popen(command, env=variables, stdout=file, stderr=file) as child,
    ):
        try:
            until(lambda: "one" in printed.read_text())
            link.cut()
            until(lambda: "The connection is lost" in printed.read_text())
            place.open_gate("x")
            link.mend()
            assert child.wait(60) == 0
        finally:
            child.kill()
            link.cut()
    assert printed.read_text().endswith("It is back.\ntwo\n")
