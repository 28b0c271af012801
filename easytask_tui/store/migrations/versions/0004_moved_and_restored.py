"""The first for PostgreSQL: whether a store was moved, when it was last restored, and which scheduler ran what."""

import sqlalchemy as sa
from alembic import op

revision, down_revision = "0004", "0003"


def upgrade() -> None:
    op.add_column("scheduler", sa.Column("restored_at", sa.Double))
    op.add_column("scheduler", sa.Column("moved", sa.Boolean, nullable=False, server_default="0"))
    for table in ("scheduler", "run", "attempt"):
        op.add_column(table, sa.Column("place", sa.String))
