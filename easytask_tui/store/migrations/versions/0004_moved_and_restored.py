"""A store says whether it was moved to another, and when it was last restored. This is the first for PostgreSQL."""

import sqlalchemy as sa
from alembic import op

revision, down_revision = "0004", "0003"


def upgrade() -> None:
    op.add_column("scheduler", sa.Column("restored_at", sa.Double))
    op.add_column("scheduler", sa.Column("moved", sa.Boolean, nullable=False, server_default="0"))
