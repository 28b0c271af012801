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
"""


@contextmanager
def running_sshd(folder):
    """Gives the client's configuration file, in which the host is called `server`."""
    need_root("sshd")
    sshd, port = program("sshd"), free_port()
    folder.mkdir()
    Path("/run/sshd").mkdir(mode=0o755, exist_ok=True)  # sshd confines its unprivileged half to this
    for key in ("host", "client"):
        subprocess.run(
            [program("ssh-keygen"), "-q", "-t", "ed25519", "-N", "", "-f", folder / key], check=True
        )
    (folder / "known_hosts").write_text(f"[127.0.0.1]:{port} {(folder / 'host.pub').read_text()}")
    (folder / "sshd_config").write_text(_SERVER.format(folder=folder, port=port))
    (folder / "ssh_config").write_text(_CLIENT.format(folder=folder, port=port, user=getpass.getuser()))

    def listens():
        assert server.poll() is None, "sshd did not start"
        with suppress(ConnectionRefusedError), socket.create_connection(("127.0.0.1", port)):
            return True

    with subprocess.Popen([sshd, "-D", "-e", "-f", folder / "sshd_config"]) as server:
        try:
            until(listens, "sshd")
            yield folder / "ssh_config"
        finally:
            server.terminate()
