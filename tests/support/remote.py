"""A scheduler that listens on TCP, and a user on another machine, who has only its URL and a token."""

import os
import shlex
import socket
import subprocess
import sys
import threading
from contextlib import suppress

import pytest

from easytask_tui.cli.main import main
from easytask_tui.service.roles import digest_of
from easytask_tui.service.server import Server
from tests.support.machine import free_port, program
from tests.support.serving import Printed

TLS = 'certificate = "api.crt"\nprivate_key = "api.key"\n'


def api(port, *roles, more=""):
    """Settings with a token for each role, which is the role's name and then `-secret`."""
    tokens = (
        f'[[api.tokens]]\nname = "the-{role}"\nrole = "{role}"\nsha256 = "{digest_of(f"{role}-secret")}"\n'
        for role in roles
    )
    return f'[api]\nlisten = "127.0.0.1:{port}"\n{more}{"".join(tokens)}'


def make_a_certificate(root):
    request = "req -x509 -newkey ed25519 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    files = ["-keyout", "api.key", "-out", "api.crt"]
    subprocess.run([program("openssl"), *request.split(), *files], cwd=root, check=True, capture_output=True)


class Link:
    """A relay on this machine that keeps all that the scheduler sends, and can be cut."""

    def __init__(self, port):
        self._port, self._sockets, self.received = port, [], bytearray()
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.mend()

    def mend(self):
        self._sockets.append(listener := socket.create_server(("127.0.0.1", self.port)))
        threading.Thread(target=self._accept, args=[listener], daemon=True).start()

    def cut(self):
        while self._sockets:
            with self._sockets.pop(0) as each, suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)

    def _accept(self, listener):
        with suppress(OSError):
            while True:
                near, far = listener.accept()[0], socket.create_connection(("127.0.0.1", self._port))
                self._sockets += near, far
                for way in ((near, far, bytearray()), (far, near, self.received)):
                    way[1].setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    threading.Thread(target=self._copy, args=way, daemon=True).start()

    def _copy(self, source, sink, kept):
        with suppress(OSError):
            while data := source.recv(1 << 16):
                kept += data
                sink.sendall(data)
            sink.shutdown(socket.SHUT_WR)


@pytest.fixture
def listening(make_workspace):
    """Like `make_workspace`, with a scheduler process that has a token for each built-in role."""
    servers = []

    def serve(*definitions, settings="", roles=("owner", "operator", "viewer"), tls=False):
        port = free_port()
        place = make_workspace(*definitions, settings=settings + api(port, *roles, more=TLS * tls))
        if tls:
            make_a_certificate(place.root)
        place.port, place.url, place.scheduler = port, f"http{'s' * tls}://127.0.0.1:{port}", place.serve()

        def server(role="operator", url=place.url):
            servers.append(Server(url, f"{role}-secret"))
            return servers[-1]

        place.server = server
        return place

    yield serve
    for each in servers:
        each.close()


@pytest.fixture
def from_afar(capsys, monkeypatch, tmp_path):
    """Runs a command line in an empty folder."""
    (tmp_path / "elsewhere").mkdir()
    monkeypatch.chdir(tmp_path / "elsewhere")

    def run(url, line, role="operator", exits=0, **variables):
        with monkeypatch.context() as patch:
            for name, value in {
                "EASYTASK_SERVER": url,
                "EASYTASK_TOKEN": f"{role}-secret",
                **variables,
            }.items():
                patch.setenv(name, str(value))
            patch.setattr(sys, "argv", ["easytask", *shlex.split(line)])
            capsys.readouterr()
            with pytest.raises(SystemExit) as exit_:
                main()
        printed = Printed(*capsys.readouterr())
        assert exits in (None, exit_.value.code), printed
        assert not os.listdir(), "it wrote a file"
        return printed

    return run
