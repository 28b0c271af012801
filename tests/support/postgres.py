"""PostgreSQL and PgBouncer on loopback, as the Unix user that Debian gives them."""

import os
import shutil
import signal
import subprocess
import tempfile
from contextlib import closing, suppress
from glob import glob
from pathlib import Path
from uuid import uuid4

import psycopg
import pytest

from easytask_tui.store.postgres.server import Postgres
from tests.support.machine import cannot_run, free_port, program
from tests.support.waiting import until

PASSWORD = "pass-of-the-store"
# A locale that sorts unlike bytes, as most real ones do.
_LOCALE = "-E UTF8 --locale C --locale-provider icu --icu-locale en-US"


class Cluster:
    def __init__(self, *, syncs=False, address="127.0.0.1"):
        self.address = address
        self._programs = max(glob("/usr/lib/postgresql/*/bin"), default=None) or cannot_run(
            "PostgreSQL is not installed"
        )
        self.folder, self.port = Path(tempfile.mkdtemp(prefix="easytask-postgres-")), free_port()
        self._as_its_user = {"cwd": self.folder, **({"user": "postgres"} if os.geteuid() == 0 else {})}
        self._options = [] if syncs else ["-F"]
        self._server = self._bouncer = None
        (self.folder / "password").write_text(PASSWORD)
        if os.geteuid() == 0:
            shutil.chown(self.folder, "postgres")
        options = f"-D data -U batch --pwfile password -A md5 -N {_LOCALE}".split()
        subprocess.run(
            [f"{self._programs}/initdb", *options], check=True, capture_output=True, **self._as_its_user
        )

        with (self.folder / "data" / "pg_hba.conf").open("a") as rules:
            rules.write("host all all samenet md5\n")

    def copy_as_a_replica(self):
        """One that gets nothing more. Gives what puts it in the place of the primary, and promotes it."""
        subprocess.run(
            [
                f"{self._programs}/pg_basebackup",
                "-d",
                self.url("postgres"),
                "-D",
                "replica",
                "-c",
                "fast",
                "-N",
            ],
            check=True,
            **self._as_its_user,
        )

        def promote():
            self.stop()
            (self.folder / "data").rename(self.folder / "lost")
            (self.folder / "replica").rename(self.folder / "data")
            (self.folder / "data" / "standby.signal").touch()
            self.start().sql("SELECT pg_promote()")

        return promote

    def url(self, database, port=None):
        return f"postgresql://batch:{PASSWORD}@{self.address}:{port or self.port}/{database}"

    def _answers(self, port):
        with suppress(psycopg.OperationalError), psycopg.connect(self.url("postgres", port)):
            return True

    def start(self):
        command = [
            f"{self._programs}/postgres",
            "-D",
            "data",
            "-h",
            self.address,
            "-p",
            str(self.port),
            "-k",
            "",
        ]
        self._server = subprocess.Popen(
            [*command, *self._options], stderr=subprocess.DEVNULL, **self._as_its_user
        )
        until(lambda: self._answers(self.port), "PostgreSQL")
        return self

    def stop(self):
        """As a crash does."""
        if self._server:
            self._server.send_signal(signal.SIGQUIT)
            self._server.wait()

    def sql(self, statement, database="postgres"):
        with psycopg.connect(self.url(database), autocommit=True) as connection:
            connection.execute(statement)

    def new_database(self):
        name = f"test_{uuid4().hex[:8]}"
        self.sql(f"CREATE DATABASE {name}")
        return name

    def start_pgbouncer(self):
        """With few connections to the server, clients really share them."""
        self.bouncer_port = free_port()
        (self.folder / "users").write_text(f'"batch" "{PASSWORD}"\n')
        lines = [
            "[databases]",
            f"* = host=127.0.0.1 port={self.port}",
            "[pgbouncer]",
            "listen_addr = 127.0.0.1",
        ]
        lines += [
            f"listen_port = {self.bouncer_port}",
            "unix_socket_dir =",
            "auth_type = md5",
            "auth_file = users",
        ]
        lines += ["pool_mode = transaction", "default_pool_size = 4", "server_idle_timeout = 2"]
        (self.folder / "pgbouncer.ini").write_text("\n".join(lines))
        command = [program("pgbouncer"), "pgbouncer.ini"]
        self._bouncer = subprocess.Popen(command, stderr=subprocess.DEVNULL, **self._as_its_user)
        until(lambda: self._answers(self.bouncer_port), "PgBouncer")

    def close(self):
        if self._bouncer:
            self._bouncer.kill()
            self._bouncer.wait()
        self.stop()
        shutil.rmtree(self.folder)


@pytest.fixture(scope="session")
def postgres():
    """One for all the tests that leave it running."""
    cluster = Cluster()
    try:
        cluster.start().start_pgbouncer()
        yield cluster
    finally:
        cluster.close()


@pytest.fixture
def own_cluster():
    """For a test that stops it."""
    with closing(Cluster()) as cluster:
        yield cluster.start()


@pytest.fixture(params=["sqlite", "postgres"])
def new_store(request, tmp_path):
    """Gives the place of a store that is not made yet. PostgreSQL is reached through PgBouncer."""

    def new():
        if request.param == "sqlite":
            return tmp_path / f"odd ?#% {uuid4().hex}.db"
        cluster = request.getfixturevalue("postgres")
        return Postgres(cluster.url(cluster.new_database(), cluster.bouncer_port))

    return new
