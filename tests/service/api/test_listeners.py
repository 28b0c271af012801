"""The API on TCP."""

import http.client
import ssl

import pytest

from easytask_tui.config.workspace import WorkspaceError
from easytask_tui.service.roles import digest_of
from tests.support.machine import free_port
from tests.support.play import single
from tests.support.remote import TLS, api, make_a_certificate
from tests.support.serving import exchange, send

FREEZE = {"event": "FREEZE_TASK", "target": "x"}
ADHOC = {"event": "ADHOC_TASK", "name": "once", "cmd": "true"}


def call(port, token, path, body=None):
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    return exchange(http.client.HTTPConnection("127.0.0.1", port), path, body, **headers)


def test_a_token_gives_its_role_and_its_name(served):
    port = free_port()
    place = served(single("x"), settings=api(port, "owner", "operator", "viewer"))
    for token, statuses in {
        None: [401, 401, 401],
        "wrong-\xe9": [401, 401, 401],
        digest_of("owner-secret"): [401, 401, 401],
        "viewer-secret": [200, 403, 403],
        "operator-secret": [200, 200, 403],
        "owner-secret": [200, 200, 200],
    }.items():
        calls = [("/metrics", None), ("/events", FREEZE), ("/events", ADHOC)]
        assert [call(port, token, *each).status for each in calls] == statuses, token
    last = place.events()[-1]
    assert (last.actor, last.origin) == ("token:the-owner", "api 127.0.0.1")
    kept = b"".join(path.read_bytes() for path in place.workspace.state_dir.glob("*.log"))
    assert b"no known token" in kept and b"-secret" not in kept


def test_a_refresh_adds_and_revokes_tokens_at_once_and_says_when_a_restart_is_needed(served):
    port = free_port()
    place = served(single("x"), settings=api(port, "operator"))
    place.workspace.settings_file.write_text(api(port, "viewer"))
    assert "next start" not in send(place, "REFRESH_GRAPH").reason
    assert [call(port, f"{role}-secret", "/health").status for role in ("operator", "viewer")] == [401, 200]
    place.workspace.settings_file.write_text("")
    assert "next start" in send(place, "REFRESH_GRAPH").reason
    assert call(port, "viewer-secret", "/health").status == 401


def test_the_token_command_prints_what_the_settings_need(make_workspace, served, easytask):
    port, place = free_port(), make_workspace(single("x"))
    printed = easytask(place, "token", "deploy", "--role", "operator")
    served(root=place.root, settings=api(port) + printed.err[printed.err.index("[[") :])
    assert call(port, printed.out.strip(), "/events", FREEZE).status == 200
    assert printed.out.strip() not in printed.err


def test_with_a_certificate_it_speaks_only_tls(make_workspace, served):
    port, root = free_port(), make_workspace(single("x")).root
    with pytest.raises(WorkspaceError, match=r"api\.crt"):
        served(root=root, settings=api(port, "viewer", more=TLS))

    make_a_certificate(root)
    served(root=root, settings=api(port, "viewer", more=TLS))
    trusting = ssl.create_default_context(cafile=root / "api.crt")
    connection = http.client.HTTPSConnection("127.0.0.1", port, context=trusting)
    assert exchange(connection, "/health", Authorization="Bearer viewer-secret").json["role"] == "viewer"
    with pytest.raises((ConnectionError, http.client.HTTPException)):
        call(port, "viewer-secret", "/health")
