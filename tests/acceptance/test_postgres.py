"""A real scheduler with its store in PostgreSQL."""

import os
import re
import shutil
import signal
import socket
import subprocess
import threading
from contextlib import closing, suppress

import pytest

from easytask_tui.service.presence import SchedulerStatus, probe
from tests.support.listening import WebServer
from tests.support.machine import free_port
from tests.support.postgres import PASSWORD
from tests.support.waiting import until
from tests.support.workspaces import counted, gated

CHAIN = {
    "name": "etl",
    "tasks": [
        {"name": "first", "cmd": f"env > env.txt; {gated('first')}"},
        {"name": "second", "cmd": counted("second"), "depends_on": ["first"]},
    ],
}


def setting(url):
    return f'store = "{url}"\n'


def state(place, name):
    return next((row["state"] for row in place.json("status") if row["name"] == name), None)


def begin(place):
    place.cli("events", "force-run", "etl")
    until(lambda: place.starts("first"))


def finish(place):
    place.open_gate("first")
    until(lambda: state(place, "etl") == "SUCCESS")
    assert (len(place.starts("first")), len(place.starts("second"))) == (1, 1)


def fails(place, *arguments):
    return place.cli(*arguments, exits=1).stderr


@pytest.fixture
def url(postgres):
    return postgres.url(postgres.new_database(), postgres.bouncer_port)


def test_the_manuals_way_there_and_back_keeps_the_history_and_what_is_running(make_workspace, url):
    place = make_workspace(CHAIN)
    place.serve()
    begin(place)
    place.workspace.settings_file.write_text(setting(url))
    assert "a scheduler is running" in fails(place, "move-store")
    place.cli("stop")
    assert "move-store" in fails(place, "serve")
    history = place.json("history")
    place.cli("move-store")
    assert "in PostgreSQL already" in fails(place, "move-store")
    assert place.json("history") == history

    place.workspace.settings_file.write_text("")
    assert "history is in PostgreSQL" in fails(place, "serve")
    place.workspace.store_note.rename(aside := place.root / "note")
    assert "history is in PostgreSQL" in fails(place, "serve")
    aside.rename(place.workspace.store_note)
    place.workspace.settings_file.write_text(setting(url))
    place.serve()
    finish(place)

    place.cli("stop")
    history = place.json("history")
    place.cli("move-store", "--to-sqlite")
    assert place.json("history") == history
    assert "history is in SQLite" in fails(place, "serve")
    assert "has been moved" in fails(make_workspace(CHAIN, settings=setting(url)), "serve")
    place.cli("move-store")
    place.cli("run", "etl")
    assert len(place.json("history", "second")) == 2


def test_the_url_reaches_no_job_and_no_file_and_a_reader_needs_none(make_workspace, url):
    place, with_it = make_workspace(CHAIN, settings=setting("$STORE_URL")), os.environ | {"STORE_URL": url}
    assert "$STORE_URL is not set" in fails(place, "serve")
    assert not place.workspace.has_a_store
    scheduler = place.serve(env=with_it)
    begin(place)
    finish(place)
    assert "etl/second" in place.cli("why", "second").stdout
    scheduler.kill()
    scheduler.wait()
    assert "only with the URL" in place.cli("status", exits=3).stderr
    assert "SUCCESS" in place.cli("status", env=with_it).stdout
    place.cli("backup", place.root / "b.db", env=with_it)
    for path in (each for each in place.root.rglob("*") if each.is_file()):
        assert PASSWORD.encode() not in path.read_bytes(), path


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        (PASSWORD, f"{PASSWORD}2", "cannot open the store"),
        (PASSWORD, f"{PASSWORD}@x", "not a URL of PostgreSQL"),
        (PASSWORD, f"a/{PASSWORD}", "not a URL of PostgreSQL"),
        (PASSWORD, f"{PASSWORD}%zz", "not a URL of PostgreSQL"),
        ("postgresql", "mysql", "not a URL of PostgreSQL"),
    ],
)
def test_a_wrong_url_gets_a_message_without_the_password(make_workspace, url, old, new, words):
    told = fails(make_workspace(CHAIN, settings=setting(url.replace(old, new))), "serve")
    assert words in told and PASSWORD not in told


def test_a_database_of_another_program_or_an_emptied_one_is_refused(make_workspace, postgres, url):
    postgres.sql("CREATE TABLE job (id int)", taken := postgres.new_database())
    assert "another program" in fails(make_workspace(CHAIN, settings=setting(postgres.url(taken))), "serve")
    place = make_workspace({"name": "x", "cmd": "true"}, settings=setting(url))
    place.cli("run", "x")
    place.cli("backup", place.root / "b.db")
    place.workspace.settings_file.write_text(setting(postgres.url(postgres.new_database())))
    assert "is empty, and this one has a history" in fails(place, "serve")
    place.cli("restore", place.root / "b.db")
    place.cli("run", "x")
    assert "replaced-" in place.cli("restore", place.root / "b.db").stderr
    assert len(place.json("history")) == 1


def test_an_item_that_is_too_long_to_index_is_rejected_and_the_scheduler_goes_on(make_workspace, url):
    noise = os.urandom(2000).hex()
    members = [
        {"name": name, "cmd": "true", "for_each": [noise[:size]]}
        for name, size in (("fits", 2000), ("not", 4000))
    ]
    place = make_workspace({"name": "g" * 100, "tasks": members}, settings=setting(url))
    results = {each["name"][101:]: each for each in place.json("run", "g" * 100, exits=1)}
    assert (results["fits"]["state"], results["not"]["state"]) == ("SUCCESS", "REJECTED")
    assert "over 2,000 bytes" in results["not"]["reason"]


def test_a_copy_of_the_workspace_cannot_write_beside_it_or_lose_its_jobs(make_workspace, url):
    place, copy = (make_workspace(CHAIN, settings=setting(url)) for _ in range(2))
    place.serve()
    begin(place)
    place.cli("backup", backup := place.root / "b.db")
    for command in (["serve"], ["move-store", "--to-sqlite"], ["restore", backup]):
        assert f"a scheduler is running on this store, in {place.root}" in fails(copy, *command)
    place.cli("stop")
    assert re.search("may still be running in .*: etl/first", fails(copy, "serve"))
    place.serve()
    finish(place)


def test_a_scheduler_that_stalled_past_its_lease_stores_and_starts_nothing(make_workspace, url, postgres):
    ticking = {"name": "tick", "every": "1s", "cmd": counted("tick")}
    place, copy = (make_workspace(ticking, settings=setting(url)) for _ in range(2))
    old = place.serve()
    place.cli("events", "hold", "--all")
    until(lambda: state(place, "tick") not in ("TRIGGER", "STARTED", "RUNNING"))
    old.send_signal(signal.SIGSTOP)
    postgres.sql("UPDATE easytask_lease SET expires_at = 0", url.rpartition("/")[2])
    copy.serve()
    copy.cli("events", "release", "--all")
    before = place.starts("tick")
    old.send_signal(signal.SIGCONT)
    until(lambda: old.poll() == 1, "the old one to stop")
    until(lambda: copy.starts("tick"))
    assert place.starts("tick") == before


def test_while_the_database_is_away_nothing_starts_or_is_lost_and_an_alert_says_so(
    make_workspace, own_cluster
):
    with closing(WebServer().up()) as web:
        notifier = f'[notifiers]\nhook = "json://{web.address}"\n'
        place = make_workspace(CHAIN, settings=setting(own_cluster.url("postgres")) + notifier)
        place.serve(env=os.environ | {"no_proxy": "127.0.0.1"})
        begin(place)
        until(lambda: state(place, "etl/first") == "RUNNING")
        own_cluster.stop()
        place.open_gate("first")
        until(lambda: "cannot reach its database" in str(web.requests))
        assert probe(place.workspace).status is SchedulerStatus.FAILING
        assert "refused: the scheduler cannot" in fails(place, "events", "freeze", "etl")
        assert not place.starts("second")
        own_cluster.start()
        finish(place)
        until(lambda: "has its database again" in str(web.requests))
        assert len(web.requests) == 2 and place.json("health")["ok"]


def test_a_database_that_has_gone_back_stops_the_scheduler(make_workspace, own_cluster):
    place = make_workspace({"name": "x", "cmd": counted("x")}, settings=setting(own_cluster.url("postgres")))
    scheduler, data = place.serve(), own_cluster.folder / "data"
    own_cluster.stop()
    subprocess.run(["cp", "-a", data, behind := own_cluster.folder / "behind"], check=True)
    own_cluster.start()
    until(lambda: "STORE_BACK" in place.cli("events", "list", exits=None).stdout)
    place.cli("run", "x")
    own_cluster.stop()
    shutil.rmtree(data)
    behind.rename(data)
    own_cluster.start()
    until(lambda: scheduler.poll() == 1, "the scheduler to stop")
    assert "has gone back" in fails(place, "serve")
    place.cli("backup", place.root / "b.db")
    place.cli("restore", place.root / "b.db")
    place.serve()
    assert len(place.starts("x")) == 1


class LosingAnAnswer:
    """A relay that passes on the first message with these words, and then hangs up without its answer."""

    def __init__(self, port, words):
        self._port, self._words, self.has_lost_it = port, words, False
        self._listener = socket.create_server(("127.0.0.1", free_port()))
        self.port = self._listener.getsockname()[1]
        threading.Thread(target=self._accept, daemon=True).start()

    def _accept(self):
        with suppress(OSError):
            while True:
                near, far = self._listener.accept()[0], socket.create_connection(("127.0.0.1", self._port))
                is_cut = threading.Event()
                threading.Thread(target=self._ask, args=(near, far, is_cut), daemon=True).start()
                threading.Thread(target=self._answer, args=(far, near, is_cut), daemon=True).start()

    def _ask(self, near, far, is_cut):
        with suppress(OSError):
            while data := near.recv(1 << 20):
                if not self.has_lost_it and all(word in data for word in self._words):
                    self.has_lost_it = True
                    is_cut.set()
                far.sendall(data)
            far.shutdown(socket.SHUT_WR)

    def _answer(self, far, near, is_cut):
        with suppress(OSError), near, far:
            while (data := far.recv(1 << 20)) and not is_cut.is_set():
                near.sendall(data)
            near.shutdown(socket.SHUT_RDWR)

    def close(self):
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()


def test_a_commit_whose_answer_is_lost_runs_its_task_once(make_workspace, postgres):
    launching_the_second = [b"INSERT INTO attempt", b"second.ran", b"COMMIT"]
    with closing(LosingAnAnswer(postgres.port, launching_the_second)) as relay:
        place = make_workspace(CHAIN, settings=setting(postgres.url(postgres.new_database(), relay.port)))
        place.serve()
        begin(place)
        finish(place)
        assert relay.has_lost_it
        assert [each["attempt"] for each in place.json("history", "second")] == [1]


def test_check_refuses_another_kind_of_database_and_does_not_show_its_url(make_workspace):
    told = make_workspace(settings='store = "mysql://batch:hunter2@db/x"').cli("check", exits=1).stdout
    assert "easytask.toml:1" in told
    assert "hunter2" not in told
