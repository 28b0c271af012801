"""Alembic's entry point. The caller brings the connection, and owns the transaction."""

from alembic import context

from easytask_tui.store.tables import Stored

context.configure(context.config.attributes["connection"], target_metadata=Stored.metadata)
with context.begin_transaction():
    context.run_migrations()
