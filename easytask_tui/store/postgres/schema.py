"""The tables of `tables.py`, as PostgreSQL needs them, and those through which schedulers find each other."""

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Computed,
    Connection,
    Double,
    Enum,
    Index,
    LargeBinary,
    MetaData,
    PrimaryKeyConstraint,
    String,
    Table,
    Text,
    insert,
    inspect,
)

from easytask_tui.store.database import FORMATS, VERSION, DatabaseServer, StoreError
from easytask_tui.store.tables import EVENT, JOURNAL, KNOWN_FILE, Stored

LEASE = Table(
    "easytask_lease",
    MetaData(),
    Column("holder", Text, nullable=False),  # random, for each process
    Column("place", Text, nullable=False),  # its machine and workspace
    Column("expires_at", Double, nullable=False),  # by the database's clock
    Column("commits", BigInteger, nullable=False),
    Column("timeline", Text, nullable=False),  # changes when a replica becomes the primary
    Column("has_standbys", Boolean, nullable=False),
)
PEER = Table(
    "easytask_peer",
    LEASE.metadata,
    Column("place", Text, primary_key=True),
    Column("machine", Text, nullable=False),
    Column("holder", Text, nullable=False),
    Column("lock", Text, nullable=False),  # tells two machines of one name apart
    Column("stage", Text, nullable=False),
    Column("seen_at", Double, nullable=False),
    Column("says", JSON, nullable=False),
)
CALL = Table(
    "easytask_call",
    LEASE.metadata,
    Column("id", Text, primary_key=True),
    Column("place", Text, nullable=False),  # that is to answer
    Column("made_at", Double, nullable=False),
    Column("subject", Text, nullable=False),
    Column("question", LargeBinary, nullable=False),
    Column("is_taken", Boolean, nullable=False),
    Column("answer", LargeBinary),
)
NOW = "extract(epoch FROM clock_timestamp())::float8"
LEASE_LASTS = 10.0
# Or a process that stalls would keep its locks, and no other could take over.
NO_STALLING = f"SET LOCAL idle_in_transaction_session_timeout = '{LEASE_LASTS:g}s'"


def exists(connection: Connection, server: DatabaseServer) -> bool:
    """Raises if the database cannot hold a store."""
    present = set(inspect(connection).get_table_names())
    if LEASE.name in present:
        return True
    if taken := sorted(present & {VERSION.name, *Stored.metadata.tables}):
        raise StoreError(
            f"there can be no store {server}, as another program has the table {taken[0]} there.\n"
            "  Give easytask a database of its own."
        )
    if connection.exec_driver_sql("SHOW server_encoding").scalar() != "UTF8":
        raise StoreError(
            f"there can be no store {server}, as it is not in UTF8.\n  Use `createdb -E UTF8 -T template0`."
        )
    if (connection.dialect.server_version_info or ()) < (14,):
        raise StoreError(f"a store {server} needs PostgreSQL 14 or later")
    return False


def create(connection: Connection) -> None:
    metadata = MetaData()
    for table in Stored.metadata.tables.values():
        _adapt(table.to_metadata(metadata))
    for each in (metadata, LEASE.metadata, VERSION.metadata):
        each.create_all(connection, checkfirst=False)
    connection.execute(insert(VERSION), {"version_num": FORMATS[-1]})
    unheld = {"holder": "", "place": "", "expires_at": 0, "commits": 0, "timeline": "", "has_standbys": False}
    connection.execute(insert(LEASE), unheld)


def _adapt(table: Table) -> None:
    for column in table.columns:
        column.autoincrement = table.name == JOURNAL.name and column.primary_key
        if isinstance(getattr(column.type, "impl_instance", column.type), String | Enum):
            column.type = Text(collation="C")  # queries take names in ranges, by their bytes
    for index in table.indexes:
        index.dialect_options["postgresql"]["where"] = index.dialect_options["sqlite"]["where"]
    # An entry of an ordinary index has room for 2,700 bytes. A key, a path or a line may have more.
    if table.name == EVENT.name:
        (by_key,) = table.indexes
        by_key.dialect_options["postgresql"]["using"] = "hash"
    if table.name == KNOWN_FILE.name:
        table.c.job.primary_key = table.c.name.primary_key = False
        table.append_column(Column("digest", LargeBinary, Computed("sha256(name)", persisted=True)))
        table.append_constraint(PrimaryKeyConstraint("job", "digest"))
        Index("known_file_by_name", table.c.name, postgresql_using="hash")
