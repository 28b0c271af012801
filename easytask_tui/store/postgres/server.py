"""Connecting to PostgreSQL. No state outlasts a transaction, so that PgBouncer's transaction mode works."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict
from psycopg.types.string import StrDumperUnknown
from sqlalchemy import Engine, create_engine
from sqlalchemy.exc import DBAPIError

from easytask_tui.config.secrets import STORE_SCHEMES
from easytask_tui.store.database import StoreAway, StoreError

# The scheduler's loop waits for these, so a machine that has gone must be noticed soon. The URL may give others.
_DEFAULTS = {
    "connect_timeout": "4",
    "keepalives_idle": "2",
    "keepalives_interval": "1",
    "tcp_user_timeout": "5000",
    "application_name": "easytask",
}
_HIDDEN = "user", "password", "sslpassword"


class _WithoutNul(StrDumperUnknown):
    """PostgreSQL's text cannot hold that character, and a commit that had one could never be stored."""

    def dump(self, obj: str) -> bytes:
        return obj.replace("\0", "\N{SYMBOL FOR NULL}").encode()


class Postgres:
    def __init__(self, url: str) -> None:
        try:
            if not url.startswith(STORE_SCHEMES) or url.partition("?")[0].count("@") > 1:
                raise psycopg.ProgrammingError
            self.url, self._options = url, _DEFAULTS | conninfo_to_dict(url)
            if re.search(
                "[@/]", str(self._options.get("dbname"))
            ):  # or a part of the password would be shown
                raise psycopg.ProgrammingError
        except psycopg.Error:  # its message quotes the URL
            raise StoreError(
                "the `store` setting is not a URL of PostgreSQL.\n"
                "  Write postgresql://USER:PASSWORD@HOST/DATABASE, with %40 for @ and %2F for / in the password."
            ) from None

    def __str__(self) -> str:
        return f"in PostgreSQL ({self._options.get('dbname') or 'the default database'})"

    def connect(self) -> psycopg.Connection[Any]:
        """Values are put into the SQL here, as the server would take only 65,535 and would prepare statements."""
        options: Any = self._options | {"client_encoding": "UTF8"}
        connection = psycopg.connect(cursor_factory=psycopg.ClientCursor, prepare_threshold=None, **options)
        connection.adapters.register_dumper(str, _WithoutNul)
        return connection

    def open(self, *, writable: bool = False) -> Engine:
        """To read, each transaction sees one commit."""
        database = create_engine(
            "postgresql+psycopg://",
            creator=self.connect,
            pool_size=1,
            pool_pre_ping=True,
            use_native_hstore=False,
            isolation_level="READ COMMITTED" if writable else "REPEATABLE READ",
        )
        return database if writable else database.execution_options(postgresql_readonly=True)

    @contextmanager
    def explained(self, doing: str) -> Iterator[None]:
        try:
            yield
        except (DBAPIError, psycopg.Error) as error:
            cause = str(error.orig if isinstance(error, DBAPIError) else error).strip().partition("\n")[0]
            for secret in filter(None, map(self._options.get, _HIDDEN)):
                cause = re.sub(rf"(?<!\w){re.escape(str(secret))}(?!\w)", "…", cause)
            raise StoreAway(f"cannot {doing} the store {self}: {cause}") from None
