"""What each attempt used of its host."""

import sqlalchemy as sa
from alembic import op

revision, down_revision = "0005", "0004"


def upgrade() -> None:
    op.add_column("attempt", sa.Column("cpu_seconds", sa.Double))
    op.add_column("attempt", sa.Column("peak_memory_bytes", sa.BigInteger))
