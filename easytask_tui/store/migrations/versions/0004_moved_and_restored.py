"""The first for PostgreSQL: whether a store was moved, when it was last restored, and which scheduler ran what.

A hold may also be set ahead.
"""

import sqlalchemy as sa
from alembic import op

revision, down_revision = "0004", "0003"


def upgrade() -> None:
    op.add_column("scheduler", sa.Column("restored_at", sa.Double))
    op.add_column("scheduler", sa.Column("moved", sa.Boolean, nullable=False, server_default="0"))
    for table in ("scheduler", "run", "attempt"):
        op.add_column(table, sa.Column("place", sa.String))
    op.rename_table("hold", "old_hold")
    op.create_table(
        "hold",
        sa.Column("scope", sa.String, primary_key=True),
        sa.Column("reason", sa.String, nullable=False),
        sa.Column("until", sa.Double),
        sa.Column("since", sa.Double, primary_key=True),
    )
    op.execute("INSERT INTO hold SELECT scope, reason, until, 0 FROM old_hold")
    op.drop_table("old_hold")
