"""Two real schedulers on one store in PostgreSQL."""

import json
import os
import signal
import socket
import subprocess
import sys
from contextlib import closing
from datetime import datetime
from itertools import pairwise

import psycopg
import pytest

from easytask_tui.service.presence import probe
from easytask_tui.service.roles import digest_of
from tests.support import pair
from tests.support.cluster import on
from tests.support.listening import WebServer
from tests.support.machine import free_port, program
from tests.support.network import cable_to_a_namespace
from tests.support.pair import copy_of, leads, problems, stands_by, wait_for, wait_to_lead
from tests.support.postgres import Cluster
from tests.support.releases import first_with_a_standby  # noqa: F401
from tests.support.ssh_host import ssh_host  # noqa: F401
from tests.support.waiting import until
from tests.support.workspaces import counted, gated, is_running

CHAIN = {
    "name": "etl",
    "tasks": [
        {"name": "first", "cmd": f"echo it began; {gated('first')}"},
        {"name": "second", "cmd": counted("second"), "depends_on": ["first"]},
    ],
}


@pytest.fixture
def store(postgres):
    return f'store = "{postgres.url(postgres.new_database(), postgres.bouncer_port)}"\n'


@pytest.fixture
def two(make_workspace, store, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")

    def make(*definitions, settings="", store=store):
        one = make_workspace(*definitions, settings=store + settings)
        other = copy_of(make_workspace, one)
        for each in (one, other):
            each.scheduler = each.serve("--standby")
        assert leads(one)
        assert stands_by(other)
        return one, other

    return make


def begin(place, through=None):
    (through or place).cli("events", "force-run", "etl")
    wait_for(place, "etl/first", "RUNNING")


def seconds_fired(place):
    runs = place.json("history", "tick", "--limit", "1000")
    return sorted(datetime.fromisoformat(each["scheduled_at"]).timestamp() for each in runs)


def test_the_manuals_way_from_one_machine_to_two(make_workspace, store):
    one = make_workspace(CHAIN)
    one.serve()
    begin(one)
    one.cli("stop")
    assert "needs a store in PostgreSQL" in one.cli("serve", "--standby", exits=1).stderr
    one.workspace.settings_file.write_text(f"{store}shared_folders = true\n")
    one.cli("move-store")
    one.cli("init", "--service", "--standby")
    assert "serve --standby" in next(one.root.glob("*.service")).read_text()
    other = copy_of(make_workspace, one)
    for each in (one, other):
        each.serve("--standby")
    assert [
        (each.json("health")["standby"], bool(each.json("health")["active"])) for each in (one, other)
    ] == [
        (False, True),
        (True, True),
    ]
    assert "it began" in other.cli("logs", "first").stdout
    assert (
        "a scheduler is running"
        in copy_of(make_workspace, one).cli("move-store", "--to-sqlite", exits=1).stderr
    )

    one.cli("stop")
    wait_to_lead(other)
    one.open_gate("first")
    wait_for(other, "etl", "SUCCESS")
    assert [len(each.starts(name)) for each in (one, other) for name in ("first", "second")] == [1, 0, 0, 1]
    assert not other.json("problems")
    assert "TAKEOVER" in [each["event"] for each in other.json("events", "list")]

    one.serve("--standby")
    one.cli("stop", "--all")
    for each in (one, other):
        each.cli("health", exits=3)
        assert "serve --standby" in each.cli("serve", exits=1).stderr
    one.cli("move-store", "--to-sqlite")


def test_a_killed_leader_is_replaced_and_its_command_is_never_started_again(two):
    with closing(WebServer().up()) as web:
        tick = {"name": "tick", "cmd": "true", "every": "2s", "catchup": "all"}
        one, other = two(CHAIN, tick, settings=f'[notifiers]\nhook = "json://{web.address}/"\n')
        begin(one, through=other)
        one.scheduler.kill()
        wait_to_lead(other)
        until(lambda: "has taken over" in str(web.requests), "the alert")
    wait_for(other, "etl/first", "RUNNING", "unreachable since")
    until(lambda: problems(other, "standby"), "the silent one's problem")
    assert "does not answer" in other.cli("logs", "first", exits=1).stderr
    one.open_gate("first")
    until(lambda: not is_running(one.starts("first")[0]))

    one.serve("--standby")
    wait_for(other, "etl/first", "SUCCESS")
    wait_for(other, "etl/second", "ACTIVE", "its run began in")
    until(
        lambda: [each["name"] for each in other.json("problems")] == ["etl/second"], "only the run's problem"
    )
    assert "it began" in json.dumps(other.json("why", "first"))
    one.cli("events", "force-run", "second")
    wait_for(other, "etl", "SUCCESS")
    until(lambda: not other.json("problems"))
    assert [len(each.starts(name)) for each in (one, other) for name in ("first", "second")] == [1, 0, 0, 1]
    assert {later - earlier for earlier, later in pairwise(seconds_fired(other))} == {2}


def test_a_leader_that_wakes_starts_nothing_and_stands_by(make_workspace, store, ssh_host):  # noqa: F811
    db = ssh_host()
    job = {
        "name": "etl",
        "tasks": [
            on("db", "first", f"echo before; {gated('first')}; echo after"),
            {"name": "second", "cmd": counted("second"), "depends_on": ["first"]},
        ],
    }
    one = make_workspace(job, settings=store + db.settings("db"))
    other = copy_of(make_workspace, one)
    plain = one.serve()
    other.serve("--standby")
    begin(one)
    plain.send_signal(signal.SIGSTOP)
    sent = other.spawn("events", "note", "etl", "meanwhile")
    wait_to_lead(other)
    assert sent.wait() == 0
    db.open_gate("first")
    wait_for(other, "etl", "SUCCESS")
    plain.send_signal(signal.SIGCONT)
    until(lambda: stands_by(one), "it to stand by")
    assert [len(db.starts("first")), len(one.starts("second")), len(other.starts("second"))] == [1, 0, 1]
    assert [each["event"] for each in one.json("events", "list")].count("NOTE") == 1
    assert other.cli("logs", "first").stdout.split() == ["before", "after"]


def test_a_command_on_the_other_machine_can_be_terminated_also_while_that_is_silent(two):
    both = {"name": "etl", "tasks": [{"name": name, "cmd": gated(name)} for name in ("first", "other")]}
    one, other = two(both)
    begin(one)
    wait_for(one, "etl/other", "RUNNING")
    one.cli("stop")
    wait_to_lead(other)
    other.cli("events", "terminate", "first")
    wait_for(other, "etl/first", "TERMINATED")
    assert not is_running(one.starts("first")[0])
    other.cli("stop", "--all")
    assert "still running" in other.cli("move-store", "--to-sqlite", exits=1).stderr

    other.serve("--standby")
    standby = one.serve("--standby")
    standby.kill()
    wait_for(other, "etl/other", "RUNNING", "unreachable since")
    for _ in range(2):
        other.cli("events", "terminate", "other")
    wait_for(other, "etl/other", "TERMINATED")
    assert is_running(one.starts("other")[0])
    one.serve("--standby")
    until(lambda: not is_running(one.starts("other")[0]), "it to be stopped")


def test_other_files_are_loaded_only_when_they_are_accepted(two):
    one, other = two(CHAIN)
    one.define(CHAIN, {"name": "new", "cmd": "true"})
    assert "these differ" in other.cli("reload", exits=1).stderr
    one.cli("reload")
    until(lambda: "files differ" in str(problems(one, "standby")), "the problem", 30)
    one.cli("stop")
    wait_to_lead(other)
    assert "new" in pair.rows(other)
    until(lambda: "--accept-files" in str(problems(other, "standby")))
    for refused in (["reload"], ["reload", "--dry-run"], ["events", "refresh-group", "etl"]):
        done = other.cli(*refused, exits=1)
        assert "--accept-files" in done.stdout + done.stderr
    other.cli("events", "disable", "new")
    other.cli("events", "enable", "new")
    assert "new" in other.cli("reload", "--accept-files", "--dry-run").stdout
    other.cli("reload", "--accept-files")
    assert "new" not in pair.rows(other)
    until(lambda: not problems(other, "standby"))
    other.cli("reload")


@pytest.mark.parametrize("is_in_the_first_folder", [False, True])
def test_known_files_do_not_fire_again_and_unknown_ones_do(
    make_workspace, store, tmp_path, is_in_the_first_folder
):
    one = make_workspace(settings=store)
    (inbox := (one.root if is_in_the_first_folder else tmp_path) / "inbox").mkdir()
    cmd = f'basename "$EASYTASK_FILE" >> {tmp_path}/seen'
    one.define({"name": "load", "cmd": cmd, "on_file": {"file": f"{inbox}/*", "stable_for": 0}})
    other = copy_of(make_workspace, one)
    for each in (one, other):
        each.serve("--standby")

    def seen():
        return (tmp_path / "seen").read_text().split() if (tmp_path / "seen").exists() else []

    (inbox / "a").touch()
    until(lambda: seen() == ["a"])
    wait_for(one, "load", "SUCCESS")
    one.cli("stop", "--all")
    (inbox / "b").touch()
    other.serve("--standby")
    until(lambda: "b" in seen())
    wait_for(other, "load", "SUCCESS")
    other.cli("stop")
    (inbox / "c").touch()
    one.serve("--standby")
    until(lambda: "c" in seen())
    assert seen() == ["a", "b", "c"]


def test_a_client_with_several_urls_goes_on_and_a_standby_keeps_to_the_stored_roles(make_workspace, store):
    def settings(port, role):
        token = f'[[api.tokens]]\nname = "ops"\nrole = "{role}"\nsha256 = "{digest_of("secret")}"\n'
        return f'{store}[api]\nlisten = "127.0.0.1:{port}"\n{token}'

    ports = free_port(), free_port()
    one, other = (
        make_workspace(CHAIN, settings=settings(port, role))
        for port, role in zip(ports, ("operator", "owner"), strict=True)
    )
    for each in (one, other):
        each.serve("--standby")

    def ask(urls, *arguments, exits=0):
        env = os.environ | {
            "EASYTASK_TOKEN": "secret",
            "EASYTASK_SERVER": ",".join(f"http://127.0.0.1:{each}" for each in urls),
        }
        return pair.run(*arguments, env=env, exits=exits)

    assert "owner" in ask(ports[1:], "stop", exits=1)
    ask(ports[1:], "events", "hold", "--all")
    one.cli("stop")
    ask(ports, "events", "release", "--all")
    assert "etl/second" in ask(ports, "status")
    sent = [
        (each["event"], each["actor"]) for each in other.json("events", "list") if "token" in each["actor"]
    ]
    assert sorted(sent) == [("HOLD", "token:ops"), ("RELEASE", "token:ops")]


def test_a_leader_that_is_cut_from_the_database_gives_way_and_its_command_goes_on(make_workspace):
    with cable_to_a_namespace() as cable, closing(Cluster(address=cable.near_address)) as cluster:
        one = make_workspace(
            CHAIN, settings=f'store = "{cluster.start().url("postgres")}"\nshared_folders = true\n'
        )
        other = copy_of(make_workspace, one)
        namespaces = "unshare", "--uts", "--mount-proc", "--pid", "--kill-child"
        as_alpha = [*cable.inside, *namespaces, "sh", "-c", 'hostname alpha && exec "$@"', "sh"]
        one._children.append(subprocess.Popen([*as_alpha, *one.command("serve", "--standby")]))
        wait_to_lead(one)
        other.serve("--standby")
        until(lambda: probe(other.workspace).active == "alpha")
        begin(other)
        cable.pull()
        wait_to_lead(other)
        assert other.json("health")["active"] == socket.gethostname()
        one.cli("health", exits=1)
        wait_for(other, "etl/first", "RUNNING", "unreachable since")
        one.open_gate("first")
        cable.plug_in()
        wait_for(other, "etl", "SUCCESS")
        assert stands_by(one)
        assert [len(each.starts(name)) for each in (one, other) for name in ("first", "second")] == [
            1,
            0,
            0,
            1,
        ]
        other.cli("stop", "--all")


def test_a_restart_of_the_database_causes_no_takeover(two, own_cluster):
    one, other = two(CHAIN, store=f'store = "{own_cluster.url("postgres")}"\n')
    begin(one)
    own_cluster.sql("UPDATE easytask_lease SET expires_at = expires_at - 7")
    own_cluster.stop()
    until(lambda: not other.json("health", exits=None)["ok"], "the standby to be unwell")
    one.open_gate("first")
    own_cluster.start()
    wait_for(other, "etl", "SUCCESS")
    until(lambda: probe(other.workspace).status == "ok", "the standby to read the store again")
    assert (leads(one), stands_by(other), len(one.starts("second"))) == (True, True, 1)


@pytest.mark.parametrize("is_synchronous", [False, True])
def test_everything_is_held_if_the_leader_and_the_primary_are_lost_together(
    make_workspace, own_cluster, is_synchronous
):
    declared = f"synchronous_replication = {str(is_synchronous).lower()}"
    one = make_workspace(CHAIN, settings=f'store = "{own_cluster.url("postgres")}"\n{declared}\n')
    other = copy_of(make_workspace, one)
    leader = one.serve("--standby")
    promote = own_cluster.copy_as_a_replica()
    begin(one)
    leader.kill()
    promote()
    other.serve("--standby")
    wait_to_lead(other)
    assert ("failed over" in other.json("health")["holds"].get("everything", "")) != is_synchronous


@pytest.mark.parametrize("how", [signal.SIGSTOP, 0], ids=["suspended", "only its loop is stuck"])
def test_a_leader_that_hangs_in_the_middle_of_a_commit_stores_and_starts_nothing(
    make_workspace, postgres, how
):
    url = postgres.url(postgres.new_database())
    one = make_workspace({"name": "x", "cmd": counted("x")}, settings=f'store = "{url}"\n')
    other = copy_of(make_workspace, one)
    leader, _ = one.serve("--standby"), other.serve("--standby")
    with psycopg.connect(url) as blocker, psycopg.connect(url, autocommit=True) as watcher:
        blocker.execute("LOCK TABLE attempt IN SHARE MODE")
        sent = other.spawn("events", "force-run", "x")
        waits = "SELECT 1 FROM pg_locks WHERE NOT granted AND relation = 'attempt'::regclass"
        until(lambda: watcher.execute(waits).fetchone(), "the commit to be under way")
        leader.send_signal(how)
        until(
            lambda: watcher.execute(
                "SELECT 1 FROM easytask_lease WHERE place LIKE %s", [f"{other.root} %"]
            ).fetchone()
        )
    assert sent.wait() == 0
    wait_for(other, "x", "SUCCESS")
    leader.send_signal(signal.SIGCONT)
    until(lambda: stands_by(one), "it to stand by")
    assert (len(one.starts("x")), len(other.starts("x")), len(other.json("history", "x"))) == (0, 1, 1)


@pytest.mark.parametrize("offset", ["-8s", "+40s"])
def test_clocks_that_differ_cause_no_takeover_and_neither_lose_nor_repeat_a_trigger(
    make_workspace, store, offset
):
    one = make_workspace({"name": "tick", "cmd": "true", "every": "2s", "catchup": "all"}, settings=store)
    other = copy_of(make_workspace, one)
    one.serve("--standby")
    shifted = [program("faketime"), "--exclude-monotonic", "-f", offset, *other.command("serve", "--standby")]
    other._children.append(subprocess.Popen(shifted))
    until(lambda: stands_by(other) and len(seconds_fired(other)) > 1)
    assert leads(one)
    one.cli("stop")
    before = len(seconds_fired(other))
    until(lambda: len(seconds_fired(other)) > before + 1, "the standby to fire")
    other.cli("stop")
    assert {later - earlier for earlier, later in pairwise(seconds_fired(other))} == {2}


def test_a_standby_of_an_older_version_is_unwell_and_never_leads(make_workspace, postgres):
    database = postgres.new_database()
    one = make_workspace(CHAIN, settings=f'store = "{postgres.url(database)}"\n')
    other = copy_of(make_workspace, one)
    _, older = one.serve("--standby"), other.serve("--standby")
    postgres.sql("UPDATE alembic_version SET version_num = '9999'", database)
    until(lambda: "newer version" in other.cli("health", exits=None).stderr)
    other.cli("health", exits=1)
    one.cli("stop")
    assert older.wait() == 1


def test_a_machine_with_no_api_does_not_listen_and_loses_no_token(make_workspace, store):
    port = free_port()
    token = f'[[api.tokens]]\nname = "ops"\nrole = "viewer"\nsha256 = "{digest_of("secret")}"\n'
    one = make_workspace(CHAIN, settings=f'{store}[api]\nlisten = "127.0.0.1:{port}"\n{token}')
    other = make_workspace(CHAIN, settings=store)
    for each in (one, other):
        each.serve("--standby")
    one.cli("stop")
    wait_to_lead(other)
    other.cli("events", "enable", "etl")
    one.serve("--standby")
    env = os.environ | {"EASYTASK_TOKEN": "secret", "EASYTASK_SERVER": f"http://127.0.0.1:{port}"}
    assert "etl/second" in pair.run("status", env=env)


def test_a_machines_name_means_that_machine_whichever_leads(make_workspace, store, tmp_path):
    (inbox := tmp_path / "inbox").mkdir()
    steps = [
        on("alpha", "first", f"echo it began; {gated('first')}"),
        on("beta", "second", gated("second")) | {"depends_on": ["first"]},
    ]
    watcher = on("alpha", "load", counted("load")) | {"on_file": {"file": f"{inbox}/*", "stable_for": 0}}
    alpha, beta = (
        make_workspace(
            {"name": "etl", "tasks": steps},
            watcher,
            settings=f'{store}shared_folders = true\nlocal_hosts = "{name}"\n',
        )
        for name in ("alpha", "beta")
    )
    for each in (beta, alpha):
        each.serve("--standby")
    (inbox / "a").touch()
    wait_for(beta, "load", "SUCCESS")
    begin(beta)
    assert "it began" in beta.cli("logs", "first").stdout

    beta.cli("stop")
    (inbox / "b").touch()
    wait_to_lead(alpha)
    alpha.open_gate("first")
    wait_for(alpha, "etl/first", "SUCCESS")
    until(lambda: len(alpha.starts("load")) == 2, "the file that came during the takeover")
    beta.serve("--standby")
    wait_for(alpha, "etl/second", "RUNNING")
    beta.cli("stop")
    beta.open_gate("second")
    wait_for(alpha, "etl", "SUCCESS")
    started = [len(each.starts(name)) for each in (alpha, beta) for name in ("first", "second", "load")]
    assert started == [1, 0, 2, 0, 1, 0]


def test_a_standby_that_lacks_a_variable_or_has_another_profile_is_a_problem(
    make_workspace, store, monkeypatch
):
    one = make_workspace(
        {"name": "x", "cmd": "true", "profile": "db", "secrets": {"KEY": "env:DB_KEY"}}, settings=store
    )
    (one.root / "profiles").mkdir(exist_ok=True)
    (one.root / "profiles/db").write_text("DB=new\n")
    other = copy_of(make_workspace, one)
    (other.root / "profiles/db").write_text("DB=old\n")
    with monkeypatch.context() as with_it:
        with_it.setenv("DB_KEY", "secret")
        one.serve("--standby")
    other.serve("--standby")
    until(lambda: "lacks $DB_KEY" in str(problems(one, "standby")), "the problem", 30)
    other.cli("stop")
    monkeypatch.setenv("DB_KEY", "secret")
    other.serve("--standby")
    until(lambda: "profiles differ" in str(problems(one, "standby")), "the problem", 30)
    (other.root / "profiles/db").write_text("DB=new\n")
    until(lambda: not problems(one, "standby"))


def test_an_upgrade_of_one_machine_at_a_time(make_workspace, store, first_with_a_standby):  # noqa: F811
    def serve_the_old_version(place):
        command = [sys.executable, "-m", "easytask_tui", "-C", place.root, "serve", "--standby"]
        place._children.append(subprocess.Popen(command, cwd=first_with_a_standby))
        until(lambda: probe(place.workspace).is_alive)

    one = make_workspace(CHAIN, settings=f"{store}shared_folders = true\n")
    other = copy_of(make_workspace, one)
    for each in (one, other):
        serve_the_old_version(each)
    one.cli("events", "force-run", "etl")
    until(lambda: one.starts("first"))
    other.cli("stop")
    other._children.append(subprocess.Popen(other.command("serve", "--standby")))
    until(lambda: probe(other.workspace).standby)
    one.cli("stop")
    wait_to_lead(other)
    one.serve("--standby")
    one.open_gate("first")
    wait_for(other, "etl", "SUCCESS")
    assert [len(each.starts(name)) for each in (one, other) for name in ("first", "second")] == [1, 0, 0, 1]
    assert "MIGRATION" in [each["event"] for each in one.json("events", "list")]
