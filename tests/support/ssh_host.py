"""A host that is reached by SSH: an OpenSSH server on loopback, and a home folder of its own."""

import shlex
import shutil
import signal
import subprocess
import sys
from contextlib import suppress

import psutil
import pytest

from easytask_tui.runners.remote.spool import Spool
from tests.support.machine import program
from tests.support.sshd import configure_sshd, wait_for_sshd
from tests.support.waiting import until
from tests.support.workspaces import Place

# Hosts may have an older Python than the scheduler, so the oldest that is allowed is used if it is here.
OLDEST_PYTHON = shutil.which("python3.9") or sys.executable


class SshHost(Place):
    """In `config`, it is called `server`."""

    def __init__(self, folder, *options):
        self.root, self.config, self.bin = folder, folder / "ssh_config", folder / "bin"
        self.port, self._options, self._children = configure_sshd(folder), options, []
        self.bin.mkdir()
        (self.bin / "python3").symlink_to(OLDEST_PYTHON)
        self.log_in_with("")
        self.start()

    def log_in_with(self, script):
        (self.root / ".bashrc").write_text(f"PATH={shlex.quote(str(self.bin))}:$PATH\n{script}\n")

    def settings(self, name, config=None):
        return f'[hosts.{name}]\nssh = "server"\nssh_config = "{config or self.config}"\n'

    def called(self, alias):
        """Its part of a configuration that has several hosts."""
        return self.config.read_text().replace("Host server", f"Host {alias}")

    @property
    def workspace(self):
        return Spool(self.root, next(self.root.glob(".local/state/easytask/ssh-*"), self.root))

    def start(self):
        with (self.root / "sshd.log").open("a") as log:
            command = [program("sshd"), "-D", "-e", "-f", self.root / "sshd_config", *self._options]
            self.server = subprocess.Popen(command, stderr=log)
        wait_for_sshd(self.server, self.port)

    def connections(self):
        return psutil.Process(self.server.pid).children() if self.server.poll() is None else []

    def signal_connections(self, number):
        for connection in (connections := self.connections()):
            with suppress(psutil.NoSuchProcess):
                connection.send_signal(number)
        return connections

    def kill(self):
        self.server.send_signal(signal.SIGSTOP)  # so that it takes no new connection meanwhile
        self.signal_connections(signal.SIGKILL)
        self.server.kill()
        self.server.wait()

    def wait_for_start(self, name):
        return until(lambda: self.starts(name), f"{name} to start")[0]


@pytest.fixture
def ssh_host(tmp_path):
    hosts = []

    def make(*options):
        hosts.append(SshHost(tmp_path / f"ssh-host-{len(hosts)}", *options))
        return hosts[-1]

    yield make
    for host in hosts:
        host.kill()
        host.clear_away()
