"""An OpenSSH server on loopback, with keys and settings of its own."""

import getpass
import socket
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path

from tests.support.machine import free_port, need_root, program
from tests.support.waiting import until

_SERVER = """\
ListenAddress 127.0.0.1:{port}
HostKey {folder}/host
AuthorizedKeysFile {folder}/client.pub
PidFile none
AuthenticationMethods publickey
StrictModes no
DisableForwarding yes
PermitUserRC no
SetEnv HOME={folder}
Subsystem sftp internal-sftp
"""
_CLIENT = """\
Host server
HostName 127.0.0.1
Port {port}
User {user}
IdentityFile {folder}/client
IdentitiesOnly yes
IdentityAgent none
UserKnownHostsFile {folder}/known_hosts
BatchMode yes
KexAlgorithms curve25519-sha256
"""


def configure_sshd(folder):
    """Gives the port."""
    need_root("sshd")
    port = free_port()
    folder.mkdir()
    Path("/run/sshd").mkdir(mode=0o755, exist_ok=True)  # sshd confines its unprivileged half to this
    for key in ("host", "client"):
        subprocess.run(
            [program("ssh-keygen"), "-q", "-t", "ed25519", "-N", "", "-f", folder / key], check=True
        )
    (folder / "known_hosts").write_text(f"[127.0.0.1]:{port} {(folder / 'host.pub').read_text()}")
    (folder / "sshd_config").write_text(_SERVER.format(folder=folder, port=port))
    (folder / "ssh_config").write_text(_CLIENT.format(folder=folder, port=port, user=getpass.getuser()))
    return port


def wait_for_sshd(server, port):
    def listens():
        assert server.poll() is None, "sshd did not start"
        with suppress(ConnectionRefusedError), socket.create_connection(("127.0.0.1", port)):
            return True

    until(listens, "sshd")


@contextmanager
def running_sshd(folder):
    """Gives the client's configuration file, in which the host is called `server`."""
    port = configure_sshd(folder)
    with subprocess.Popen([program("sshd"), "-D", "-e", "-f", folder / "sshd_config"]) as server:
        try:
            wait_for_sshd(server, port)
            yield folder / "ssh_config"
        finally:
            server.terminate()
