"""Hosts that have only sshd. `tests/runners/test_contract.py` has what all runners share."""

import json
import shlex
import signal
import subprocess
import sys

import psutil
import pytest

from easytask_tui.runners.remote.ssh import bundle
from tests.support.cluster import on, output_of, problems_of
from tests.support.machine import free_port
from tests.support.play import single
from tests.support.serving import send
from tests.support.short_waits import serve_with_short_waits
from tests.support.ssh_host import OLDEST_PYTHON
from tests.support.waiting import until
from tests.support.workspaces import counted, gated, is_running


def test_a_graph_over_three_kinds_of_host_outlives_the_connection_the_scheduler_and_sshd(
    make_workspace, broker, machine, ssh_host
):
    db, etl = ssh_host(), machine(broker.url, "etl").start()
    steps = {"first": None, "cut": "db", "silent": "db", "crash": "db", "worker": "etl", "sshd": "db"}
    tasks, before = [], {}
    for name, host in steps.items():
        tasks.append(on(host, name, f"echo before; {gated(name)}; echo after; exit 3", **before))
        tasks[-1]["success_exit_codes"], before = [3], {"dependency": f"(S:{name})"}
    tasks.append(on("db", "long", gated("long")))
    place = make_workspace(
        {"name": "g", "tasks": tasks}, settings=f'broker = "{broker.url}"\n{db.settings("db")}'
    )
    scheduler = serve_with_short_waits(place)
    send(place, "FORCE_RUN_TASK", "g")
    place.open_gate("first")

    def end_unseen(name):
        db.open_gate(name)
        until(lambda: not is_running(db.starts(name)[0]), f"{name} to end")

    for name in ("cut", "long"):
        db.wait_for_start(name)
    [ssh] = [each for each in psutil.Process(scheduler.pid).children() if each.name() == "ssh"]
    assert len(db.connections()) == 1
    assert "cut" not in " ".join(ssh.cmdline()).replace(str(db.root), "")
    db.signal_connections(signal.SIGKILL)
    end_unseen("cut")

    db.wait_for_start("silent")
    [stalled] = db.signal_connections(signal.SIGSTOP)  # neither end is told that the connection has gone
    end_unseen("silent")

    db.wait_for_start("crash")
    stalled.kill()
    scheduler.kill()
    scheduler.wait()
    end_unseen("crash")
    serve_with_short_waits(place)

    etl.open_gate("worker")
    db.wait_for_start("sshd")
    db.kill()
    end_unseen("sshd")
    until(lambda: place.row("long").reason.startswith("unreachable since"), "the loss to show")
    until(
        lambda: ["Connection refused" in each.summary for each in problems_of(place, "unreachable")] == [True]
    )
    db.start()
    db.open_gate("long")

    place.wait_for("g", "SUCCESS")
    for name, host in steps.items():
        assert [len(each.starts(name)) for each in (place, db, etl)] == [
            host == it for it in (None, "db", "etl")
        ]
        assert (place.row(name).attempt, output_of(place, name)) == (1, "before\nafter\n")
    assert len(db.starts("long")) == 1
    until(lambda: not list(db.workspace.entries()), "the host to forget what was collected")
    assert len(list(db.root.glob(".local/state/easytask/agents/*"))) == 1


def changed(host, name, old, new):
    (config := host.root / f"{name}.config").write_text(host.config.read_text().replace(str(old), str(new)))
    return host.settings(name, config)


def test_each_fault_of_a_host_is_named_and_no_key_is_ever_accepted(make_workspace, easytask, ssh_host):
    good, bare, old, closed = ssh_host("-oDisableForwarding=no"), ssh_host(), ssh_host(), ssh_host()
    good.log_in_with(r"printf 'Welcome \377\n{}\nand no line end'; echo 'a warning' >&2")
    bare.log_in_with("PATH=/nowhere")
    closed.log_in_with("echo 'This account is locked.'; exit 1")
    as_old = "import json, sys; sys.version_info = (3, 6, 8); exec(json.loads(input()))"
    (old.bin / "python3").unlink()
    (old.bin / "python3").write_text(f"#!/bin/sh\nexec {sys.executable} -c '{as_old}'")
    (old.bin / "python3").chmod(0o755)
    known, empty, other = (good.root / name for name in ("known_hosts", "empty", "other"))
    empty.touch()
    other.write_text(f"[127.0.0.1]:{good.port} {(bare.root / 'host.pub').read_text()}")
    careless = "\nStrictHostKeyChecking no"
    (jump := good.root / "jump.config").write_text(
        "Host inner\nProxyJump server\n" + good.config.read_text().replace("Host server", "Host server inner")
    )
    faults = {
        "good": (good.settings("good"), None),
        "jump": (good.settings("jump", jump).replace('"server"', '"inner"'), None),
        "changed": (changed(good, "changed", known, f"{other}{careless}"), "has changed"),
        "unknown": (changed(good, "unknown", known, f"{empty}{careless}"), "host key is known"),
        "user": (changed(good, "user", "User ", "User no-such-"), "Permission denied"),
        "down": (changed(good, "down", f"Port {good.port}", f"Port {free_port()}"), "Connection refused"),
        "config": (good.settings("config", "missing"), "missing: No such file"),
        "bare": (bare.settings("bare"), "needs python3"),
        "old": (old.settings("old"), "its python3 is 3.6"),
        "closed": (closed.settings("closed"), "This account is locked."),
        "unnamed": ("", "[hosts.unnamed]"),
    }
    place = make_workspace(on("unnamed", "t", "true"), settings="".join(text for text, _ in faults.values()))
    found = {
        each["host"]: each["error"] for each in easytask(place, "agents", "test", "-o", "json", exits=1).json
    }
    assert found.keys() == faults.keys()
    for name, (_, fault) in faults.items():
        assert fault in found[name] if fault else found[name] is None, found[name]
    assert empty.read_text() == ""
    assert easytask(place, "agents", "test", "GOOD").out.split()[-2:] == ["good", "ok"]


@pytest.mark.usefixtures("short_waits")
def test_tasks_wait_for_a_host_that_cannot_be_reached_and_say_why(served, easytask, ssh_host):
    host = ssh_host()
    host.log_in_with("echo Welcome; export REGION=eu")
    host.kill()
    place = served(
        on("Db", "late", counted("late"), task_accept_expiry_time=2),
        on("db", "patient", "echo ${E:REGION}"),
        settings=f'pass_env = "REGION"\n{host.settings("DB")}',
    )
    send(place, "FORCE_RUN_TASK", "late", "patient")
    assert place.row("patient").reason == "waits for a connection to db"
    assert "easytask agents test db" in easytask(place, "why", "patient").out
    assert "Connection refused" in place.wait_for("late", "REJECTED").reason

    def listed():
        return [
            (each["name"], each["status"]) for each in easytask(place, "agents", "list", "-o", "json").json
        ]

    until(lambda: listed() == [("db", "unreachable")], "it to be listed")
    assert "Connection refused" in easytask(place, "agents", "list").err
    [problem] = until(lambda: problems_of(place, "unreachable"), "a problem")
    assert (problem.name, "Connection refused" in problem.summary) == ("db", True)

    host.start()
    place.wait_for("patient", "SUCCESS")
    assert (output_of(place, "patient"), host.starts("late"), listed()) == ("eu\n", [], [("db", "up")])
    until(lambda: not problems_of(place, "unreachable"), "the problem to end")

    place.workspace.settings_file.write_text("")
    send(place, "REFRESH_GRAPH")
    until(lambda: not host.connections() and not listed(), "the host to be let go")


@pytest.mark.parametrize(
    ("settings", "fault"),
    [
        ('[hosts.db]\nssh = "-oPort=2"', "not a destination"),
        ('[hosts.db]\nssh = "db -p 2"', "not a destination"),
        ('[hosts.db]\nssh = "batch@db:2222"', "ssh://USER@HOST:PORT"),
        ('[hosts.db]\nssh = "ssh://batch:s3cret@db"', "not a destination"),
        ('[hosts.db]\nssh_config = "x"', 'no "ssh"'),
        ("[hosts.db]\nport = 2", "unknown key"),
        ("[hosts.db]\nmax_parallel = 0", "max_parallel"),
        ("[hosts.db]\n[hosts.DB]", "given twice"),
        ('local_hosts = "db"\n[hosts.db]\nssh = "db"', "means this machine"),
    ],
)
def test_a_bad_host_is_refused(make_workspace, easytask, settings, fault):
    told = "".join(easytask(make_workspace(settings=settings), "check", exits=1))
    assert fault in told
    assert "easytask.toml:" in told
    assert "s3cret" not in told


def test_what_is_sent_needs_only_the_standard_library_of_the_oldest_python():
    root = bundle.modules()[0].parents[1]
    names = [".".join(path.relative_to(root).with_suffix("").parts) for path in bundle.modules()]
    program = f"import sys; sys.path.append({str(root)!r}); import {', '.join(names)}"
    subprocess.run([OLDEST_PYTHON, "-I", "-S", "-B", "-c", program], check=True)


def test_a_file_trigger_watches_on_its_host(served, easytask, ssh_host):
    db = ssh_host()
    (db.root / "old.csv").touch()
    load = single("load", on_file={"file": "*.csv", "stable_for": 0}, run_on_host="db")
    place = served(settings=f'[hosts.db]\nssh = "server"\nssh_config = "{db.config}"\n')
    place.define(load | {"cmd": 'cat "$EASYTASK_FILE" >> seen'})
    easytask(place, "events", "refresh-graph")
    for count, name in enumerate(["a b.csv", "$(c).csv"], 1):
        (db.root / "draft").write_text(name)
        (db.root / "draft").rename(db.root / name)
        until(lambda count=count: [each.state.name for each in place.runs()] == ["SUCCESS"] * count)
    assert (db.root / "seen").read_text() == "a b.csv$(c).csv"


def test_parameters_items_settings_and_secrets_stay_text_on_a_host(served, easytask, ssh_host):
    db, awkward = ssh_host(), "it's $(id) é/*"
    db.log_in_with("export VAULT=open-sesame")
    (db.root / "key").write_text("hunter two\n")
    cmd = 'printf "<%s>" ${E:region} ${E:EASYTASK_ITEM} ${E:SITE} ${E:KEY} ${#KEY} $OTHER "${EASYTASK_FILE##*/}"'
    secrets = {"KEY": "file:key", "OTHER": "env:VAULT"}
    ingest = {
        "name": "ingest",
        "on_file": {"file": "*.csv", "stable_for": 0, "min_size": 1},
        "params": {"region": awkward},
        "defaults": {"run_on_host": "db"},
        "tasks": [
            {"name": "list", "cmd": 'echo "parts=$(cat ${E:EASYTASK_FILE})" >> $EASYTASK_OUTPUT'},
            on("db", "load", cmd, depends_on="list", for_each="${V:list.parts}", secrets=secrets),
        ],
    }
    place = served(settings=db.settings("db") + '[env]\nSITE = "a  ${E:HOME}"\n')
    place.define(ingest)
    easytask(place, "reload")
    (db.root / "a 'b'.csv").write_text(json.dumps(items := ["eu", awkward]))
    place.wait_for("ingest", "SUCCESS")
    for item in items:
        expected = f"<{awkward}><{item}><a  {db.root}><***><10><***><a 'b'.csv>"
        assert output_of(place, f"ingest/load[{item}]") == expected
    easytask(place, "run", "ingest", "-p", "region=us", "--file", str(db.root / "a 'b'.csv"))
    assert output_of(place, "ingest/load[eu]").startswith("<us><eu>")


def test_a_profile_is_never_on_the_hosts_disk_and_is_still_masked_after_both_its_keepers_die(
    served, ssh_host
):
    db = ssh_host()
    place = served(on("db", "x", f"{gated('x')}; echo $DB_PASS", profile="db"), settings=db.settings("db"))
    (place.root / "profiles").mkdir()
    (place.root / "profiles/db").write_text("DB_PASS=hunter22")
    send(place, "FORCE_RUN_TASK", "x")
    command = psutil.Process(db.wait_for_start("x"))
    (entry,) = db.workspace.state_dir.glob("entries/*")
    assert entry.stat().st_mode & 0o777 == 0o600
    assert subprocess.run(["grep", "-r", "hunter22", db.workspace.state_dir]).returncode == 1

    db.kill()
    command.parent().kill()
    db.start()
    (status,) = db.workspace.logs.glob("*/*.status")
    until(lambda: "waits_for_disk" in status.read_text(), "a new supervisor")
    db.open_gate("x")
    place.wait_for("x", "FAILED")
    assert output_of(place, "x") == "***\n"


# Each long message takes longer than a reply stays valid.
SLOW_LINK = """
import sys, time
for line in sys.stdin.buffer:
    if len(line) > 600_000 and b'"do":"run"' in line:
        time.sleep(5.5)
    sys.stdout.buffer.write(line)
    sys.stdout.buffer.flush()
"""


def test_a_task_starts_though_its_upstream_values_take_long_to_arrive(served, ssh_host):
    db = ssh_host()
    (db.bin / "python3").unlink()
    (db.bin / "python3").write_text(
        f'#!/bin/bash\n{sys.executable} -c {shlex.quote(SLOW_LINK)} | {OLDEST_PYTHON} "$@"'
    )
    (db.bin / "python3").chmod(0o755)
    load = {"name": "load", "for_each": list(range(10)), "cmd": "printf out=%60000s x > $EASYTASK_OUTPUT"}
    merge = on("db", "merge", "wc -c < $EASYTASK_VALUES", depends_on="load")
    place = served({"name": "job", "tasks": [load, merge]}, settings=db.settings("db"))
    send(place, "FORCE_RUN_TASK", "job")
    place.wait_for("job", "SUCCESS")
    assert int(output_of(place, "merge")) > 600_000
