"""Redis Sentinel and RabbitMQ on loopback, with TLS."""

import os
import signal
import socket
import subprocess
from contextlib import ExitStack, contextmanager, suppress

import redis

from tests.support.cluster import PASSWORD
from tests.support.machine import free_port, program
from tests.support.waiting import until

SENTINEL_PASSWORD = "of-the-sentinels"


def certificate(folder, name):
    command = [program("openssl"), "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256"]
    command += ["-nodes", "-subj", f"/CN={name}", "-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run([*command, "-keyout", f"{name}.key", "-out", f"{name}.crt"], cwd=folder, check=True)
    return folder / f"{name}.crt"


@contextmanager
def _running(command, **options):
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, start_new_session=True, **options)
    try:
        yield process
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def _listens(port):
    with suppress(ConnectionRefusedError), socket.create_connection(("127.0.0.1", port)):
        return True


class Sentinel(ExitStack):
    """A master, a replica and one sentinel. The URL also names a sentinel that is down."""

    def __init__(self, folder):
        super().__init__()
        self._folder, self._certificate = folder, certificate(folder, "sentinel")
        self._ports = [free_port() for _ in range(3)]
        nodes = (f"sentinels://:{PASSWORD}@127.0.0.1:{port}/2" for port in (free_port(), self._ports[2]))
        self.url = ";".join(nodes) + f"?master_name=main&sentinel_password={SENTINEL_PASSWORD}"
        self.url += f"&ssl_ca_certs={self._certificate}"

    def start(self):
        master, replica, sentinel = self._ports
        common = [
            f"requirepass {PASSWORD}",
            f"masterauth {PASSWORD}",
            'save ""',
            "repl-diskless-sync-delay 0",
        ]
        self._master = self._start("redis-server", master, *common)
        self._start("redis-server", replica, *common, f"replicaof 127.0.0.1 {master}")
        until(lambda: self._client(replica, PASSWORD).info()["master_link_status"] == "up", "the replica")
        rules = [f"monitor main 127.0.0.1 {master} 1", f"auth-pass main {PASSWORD}"]
        rules += ["down-after-milliseconds main 2000", "failover-timeout main 5000"]
        self._start(
            "redis-sentinel",
            sentinel,
            f"requirepass {SENTINEL_PASSWORD}",
            *(f"sentinel {rule}" for rule in rules),
        )
        client = self._client(sentinel, SENTINEL_PASSWORD)
        until(
            lambda: [each["master-link-status"] for each in client.sentinel_slaves("main")] == ["ok"],
            "the sentinel to know the replica",
        )

    def kill_the_master(self):
        self._master.kill()

    def _client(self, port, password):
        options = {"ssl": True, "ssl_ca_certs": self._certificate, "protocol": 2}
        return redis.Redis("127.0.0.1", port, password=password, **options)

    def _start(self, name, port, *lines):
        tls = [f"tls-port {port}", "port 0", "tls-auth-clients no", "tls-replication yes"]
        tls += [f"tls-{kind}-file {self._certificate}" for kind in ("cert", "ca-cert")]
        tls += [f"tls-key-file {self._certificate.with_suffix('.key')}"]
        (config := self._folder / f"{port}.conf").write_text("\n".join(["bind 127.0.0.1", *tls, *lines]))
        process = self.enter_context(_running([program(name), config], cwd=self._folder))
        until(lambda: _listens(port), name)
        return process


_RABBITMQ = """\
listeners.tcp = none
listeners.ssl.1 = 127.0.0.1:{port}
ssl_options.certfile = {folder}/rabbit.crt
ssl_options.keyfile = {folder}/rabbit.key
ssl_options.verify = verify_none
default_vhost = batch
default_user = easytask
default_pass = {password}
default_permissions.configure = {allowed}
default_permissions.write = {allowed}
default_permissions.read = {allowed}
"""


class RabbitMQ(ExitStack):
    """Its one user may use only the names that match `allowed`."""

    def __init__(self, folder, allowed, more_settings=""):
        super().__init__()
        self._port, self._names_port, self._folder = free_port(), free_port(), folder
        self.certificate = certificate(folder, "rabbit")
        self.url = f"amqps://easytask:{PASSWORD}@127.0.0.1:{self._port}/batch?ssl_ca_certs={self.certificate}"
        settings = _RABBITMQ.format(port=self._port, folder=folder, password=PASSWORD, allowed=allowed)
        (folder / "rabbitmq.conf").write_text(settings + more_settings)
        (folder / "plugins").write_text("[].")
        self._server = None

    def start(self):
        # The one in /usr/sbin would switch to the system's own user and folders.
        server, folder = program("/usr/lib/rabbitmq/bin/rabbitmq-server"), self._folder
        if self._server is None:  # or Erlang would start a daemon that listens everywhere, and stays
            self.enter_context(
                _running([program("epmd"), "-address", "127.0.0.1", "-port", str(self._names_port)])
            )
            until(lambda: _listens(self._names_port), "epmd")
        erlang = "+S 1 +sbwt none +sbwtdcpu none +sbwtdio none -kernel inet_dist_use_interface {127,0,0,1}"
        variables = {
            "NODENAME": "test@localhost",
            "CONFIG_FILE": folder / "rabbitmq.conf",
            "CONF_ENV_FILE": folder / "none",
            "ENABLED_PLUGINS_FILE": folder / "plugins",
            "MNESIA_BASE": folder / "data",
            "LOG_BASE": folder / "log",
            "DIST_PORT": free_port(),
            "SERVER_ADDITIONAL_ERL_ARGS": erlang,
        }
        environment = {f"RABBITMQ_{name}": str(value) for name, value in variables.items()}
        environment |= {"PATH": os.environ["PATH"], "HOME": str(folder), "LANG": "C.UTF-8"}
        environment |= {"ERL_EPMD_PORT": str(self._names_port), "ERL_EPMD_ADDRESS": "127.0.0.1"}
        self._environment = environment
        self._server = self.enter_context(_running([server], env=environment, cwd=folder))
        until(lambda: self._server.poll() is not None or _listens(self._port), "RabbitMQ", patience=240)
        assert self._server.poll() is None, "RabbitMQ did not start"

    def control(self, *arguments):
        command = [program("/usr/lib/rabbitmq/bin/rabbitmqctl"), "--quiet", *arguments]
        return subprocess.run(
            command, env=self._environment, check=True, capture_output=True, text=True
        ).stdout

    def kill(self):
        os.killpg(self._server.pid, signal.SIGKILL)
        self._server.wait()
        until(lambda: not _listens(self._port), "RabbitMQ to go")
