"""What ssh's own config, a login script or the server's limits must not change."""

import os
import re
import subprocess
from types import SimpleNamespace

import pytest

from easytask_tui.runners.remote.ssh import connection, logins
from easytask_tui.runners.remote.ssh.route import SshRoute
from tests.support.cluster import on, output_of, problems_of
from tests.support.machine import program
from tests.support.serving import send
from tests.support.waiting import until


def faults(easytask, place):
    return {
        each["host"]: each["error"]
        for each in easytask(place, "agents", "test", "-o", "json", exits=None).json
    }


def test_the_agent_is_never_forwarded(served, ssh_host, tmp_path_factory):
    host, socket = ssh_host("-oDisableForwarding=no"), tmp_path_factory.mktemp("agent") / "socket"
    config = host.config.read_text().replace(
        "IdentityAgent none", f"IdentityAgent {socket}\nForwardAgent yes"
    )
    host.config.write_text(config)
    host.log_in_with('echo "[$SSH_AUTH_SOCK]" >> ~/agents')
    with subprocess.Popen([program("ssh-agent"), "-D", "-a", socket], stdout=subprocess.DEVNULL) as agent:
        try:
            until(socket.exists, "the agent")
            subprocess.run(["ssh", "-F", host.config, "server", "true"], check=True, stdin=subprocess.DEVNULL)
            place = served(on("db", "t", "true"), settings=host.settings("db"))
            send(place, "FORCE_RUN_TASK", "t")
            place.wait_for("t", "SUCCESS")
        finally:
            agent.terminate()
    in_a_shell, ours = (host.root / "agents").read_text().split()
    assert in_a_shell != ours == "[]"


@pytest.mark.parametrize(
    "way",
    [
        "ProxyJump gate",
        "ProxyJump %r@gate:{port}",
        "ProxyJump gate,server",
        "ProxyJump server,gate",
        "ProxyJump behind-gate",
        "ProxyCommand ssh -F '{config}' -W %h:%p gate",
    ],
)
def test_a_jump_hosts_key_must_be_known(make_workspace, easytask, ssh_host, way):
    host = ssh_host("-oDisableForwarding=no")
    config, known = host.root / "a 100% config", host.root / "gate_keys"
    known.touch()
    way = way.format(port=host.port, config=str(config).replace("%", "%%"))
    config.write_text(
        f"Host inner\n{way}\nHost behind-gate\nProxyJump gate\nHost gate\nUserKnownHostsFile {known}\n"
        + host.config.read_text().replace(
            "Host server", "Host *\nStrictHostKeyChecking accept-new\nStdinNull yes"
        )
    )
    place = make_workspace(settings=host.settings("db", config).replace('"server"', '"inner"'))
    assert "host key is known" in faults(easytask, place)["db"]
    assert known.read_text() == ""
    known.write_text((host.root / "known_hosts").read_text())
    assert faults(easytask, place) == {"db": None}


def test_a_jump_host_that_jumps_through_itself_is_named(make_workspace, easytask, ssh_host):
    host = ssh_host()
    host.config.write_text(
        "Host server\nProxyJump a\nHost a\nProxyJump b\nHost b\nProxyJump a\nHost *\nHostName 127.0.0.1\n"
    )
    assert "jump" in faults(easytask, make_workspace(settings=host.settings("db")))["db"]


@pytest.mark.parametrize(
    "option", ["StdinNull yes", "SessionType none", "ForkAfterAuthentication yes", "RequestTTY force"]
)
def test_options_for_a_shell_and_a_login_script_that_moves_are_harmless(served, ssh_host, option):
    host = ssh_host()
    host.config.write_text(f"{host.config.read_text()}{option}\n")
    host.log_in_with("cd /usr")
    place = served(on("db", "t", "pwd"), settings=host.settings("db"))
    send(place, "FORCE_RUN_TASK", "t")
    place.wait_for("t", "SUCCESS")
    assert output_of(place, "t") == f"{host.root}\n"


def test_a_login_script_that_takes_the_input_away_is_named(make_workspace, easytask, ssh_host):
    host = ssh_host()
    host.log_in_with(f"exec < {os.devnull}")
    assert "login script" in faults(easytask, make_workspace(settings=host.settings("db")))["db"]


def test_thirty_names_on_one_server_log_in_a_few_at_a_time(make_workspace, easytask, ssh_host):
    host = ssh_host("-oMaxStartups=6")
    place = make_workspace(settings="".join(host.settings(f"db{number}") for number in range(30)))
    assert list(faults(easytask, place).values()) == [None] * 30


def test_a_refused_login_is_not_tried_again_until_its_pause_ends_or_a_reload(served, ssh_host, monkeypatch):
    monkeypatch.setattr(connection, "_LONGEST_PAUSE_IF_WANTED", 0.25)
    turns, refusal_of = [], logins.Logins.refusal_of
    monkeypatch.setattr(logins.Logins, "refusal_of", lambda *given: turns.append(1) or refusal_of(*given))
    host = ssh_host()
    allowed = (host.root / "client.pub").read_text()
    (host.root / "client.pub").unlink()
    place = served(
        on("db0", "t", "true"), settings="".join(host.settings(f"db{number}") for number in range(5))
    )
    send(place, "FORCE_RUN_TASK", "t")
    until(lambda: len(turns) > 30 and problems_of(place, "unreachable"), "many chances to try again")
    assert "Permission denied" in problems_of(place, "unreachable")[0].summary
    assert len(re.findall("authenticating user", (host.root / "sshd.log").read_text())) == 1

    (host.root / "client.pub").write_text(allowed)
    send(place, "REFRESH_GRAPH")
    place.wait_for("t", "SUCCESS")


def test_the_pause_after_a_refusal_is_minutes_and_grows(monkeypatch):
    now, tries = 0, []
    monkeypatch.setattr(logins, "time", SimpleNamespace(monotonic=lambda: now))
    paced, route = logins.Logins(), SshRoute([], ("", ""), "login", False)
    for now in range(0, 3600, 10):
        if not paced.refusal_of(route):
            tries.append(now // 60)
            paced.note_refused(route, "Permission denied.")
    assert tries == [0, 2, 6, 14, 29, 44, 59]
