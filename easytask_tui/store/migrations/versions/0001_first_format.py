"""The first format."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

_IS_BAD = sa.text("state IN ('FAILED', 'TERMINATED', 'REJECTED', 'BLOCKED')")


def upgrade() -> None:
    op.create_table(
        "attempt",
        sa.Column("key", sa.String(), nullable=False),
        sa.Column("task_run_id", sa.Integer(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("cmd", sa.String(), nullable=False),
        sa.Column("boot", sa.String(), nullable=False),
        sa.Column("decided_at", sa.Double(), nullable=False),
        sa.Column("host", sa.String()),
        sa.Column("queue", sa.String()),
        sa.Column("worker", sa.String()),
        sa.Column("unheard_since", sa.Double()),
        sa.Column("pid", sa.Integer()),
        sa.Column("started_at", sa.Double()),
        sa.Column("finished_at", sa.Double()),
        sa.Column("ending", sa.String(16)),
        sa.Column("exit_code", sa.Integer()),
        sa.Column("detail", sa.String(), nullable=False),
        sa.PrimaryKeyConstraint("key"),
        sa.UniqueConstraint("task_run_id", "number", name="one_attempt_for_each_number"),
    )
    op.create_table(
        "definition",
        sa.Column("version", sa.String(), nullable=False),
        sa.Column("job", sa.String(), nullable=False),
        sa.Column("document", sa.JSON(), nullable=False),
        sa.Column("sources", sa.JSON(), nullable=False),
        sa.Column("loaded_at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("version"),
    )
    op.create_table(
        "delivery",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("at", sa.Double(), nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("run_id", sa.Integer()),
        sa.Column("status", sa.String(), nullable=False),
        sa.Column("notifier", sa.String(), nullable=False),
        sa.Column("addresses", sa.JSON(), nullable=False),
        sa.Column("subject", sa.String(), nullable=False),
        sa.Column("body", sa.String(), nullable=False),
        sa.Column("tries", sa.Integer(), nullable=False),
        sa.Column("error", sa.String()),
        sa.Column("due_at", sa.Double()),
        sa.Column("delivered_at", sa.Double()),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("ix_delivery_due_at", "delivery", ["due_at"])
    op.create_table(
        "event",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("event", sa.String(), nullable=False),
        sa.Column("target", sa.String()),
        sa.Column("actor", sa.String(), nullable=False),
        sa.Column("origin", sa.String(), nullable=False),
        sa.Column("at", sa.Double(), nullable=False),
        sa.Column("accepted", sa.Boolean(), nullable=False),
        sa.Column("reason", sa.String(), nullable=False),
        sa.Column("note", sa.String()),
        sa.Column("run_id", sa.Integer()),
        sa.Column("options", sa.JSON(), nullable=False),
        sa.Column("key", sa.String()),
        sa.Column("digest", sa.String()),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("ix_event_key", "event", ["key"])
    op.create_table(
        "grid_row",
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("job", sa.String(), nullable=False),
        sa.Column("kind", sa.String(), nullable=False),
        sa.Column("place", sa.Integer(), nullable=False),
        sa.Column("member_place", sa.Integer(), nullable=False),
        sa.Column("id", sa.String()),
        sa.Column("state", sa.String(16), nullable=False),
        sa.Column("reason", sa.String(), nullable=False),
        sa.Column("marks", sa.JSON(), nullable=False),
        sa.Column("run_id", sa.Integer()),
        sa.Column("run_date", sa.Date()),
        sa.Column("started_at", sa.Double()),
        sa.Column("finished_at", sa.Double()),
        sa.Column("attempt", sa.Integer(), nullable=False),
        sa.Column("attempt_key", sa.String()),
        sa.Column("exit_code", sa.Integer()),
        sa.Column("done", sa.Integer(), nullable=False),
        sa.Column("total", sa.Integer(), nullable=False),
        sa.Column("next_at", sa.Double()),
        sa.Column("frozen", sa.Boolean(), nullable=False),
        sa.Column("disabled", sa.Boolean(), nullable=False),
        sa.Column("held", sa.Boolean(), nullable=False),
        sa.Column("ignored", sa.Boolean(), nullable=False),
        sa.Column("section", sa.String()),
        sa.Column("host", sa.String()),
        sa.Column("team", sa.String()),
        sa.Column("instance", sa.String()),
        sa.Column("record", sa.JSON(), nullable=False),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("name"),
    )
    op.create_index("grid_row_in_order", "grid_row", ["place", "job", "member_place"])
    op.create_index("ix_grid_row_job", "grid_row", ["job"])
    op.create_index("ix_grid_row_revision", "grid_row", ["revision"])
    op.create_table(
        "hold",
        sa.Column("scope", sa.String(), nullable=False),
        sa.Column("reason", sa.String(), nullable=False),
        sa.Column("until", sa.Double()),
        sa.PrimaryKeyConstraint("scope"),
    )
    op.create_table(
        "job",
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("version", sa.String(), nullable=False),
        sa.Column("place", sa.Integer(), nullable=False),
        sa.Column("removed", sa.Boolean(), nullable=False),
        sa.Column("adhoc", sa.Boolean(), nullable=False),
        sa.Column("since", sa.Double(), nullable=False),
        sa.Column("cursor", sa.Double(), nullable=False),
        sa.Column("lapse", sa.String()),
        sa.Column("flags", sa.JSON(), nullable=False),
        sa.Column("latest_run_id", sa.Integer()),
        sa.Column("upstreams", sa.String(), nullable=False),
        sa.PrimaryKeyConstraint("name"),
    )
    op.create_table(
        "journal",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("at", sa.Double(), nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("run_id", sa.Integer()),
        sa.Column("state", sa.String(16)),
        sa.Column("reason", sa.String(), nullable=False),
        sa.Column("shown", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("ix_journal_name", "journal", ["name"])
    op.create_table(
        "run",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("job", sa.String(), nullable=False),
        sa.Column("kind", sa.String(), nullable=False),
        sa.Column("version", sa.String(), nullable=False),
        sa.Column("origin", sa.String(16), nullable=False),
        sa.Column("trigger_at", sa.Double()),
        sa.Column("scheduled_at", sa.Double(), nullable=False),
        sa.Column("run_date", sa.Date(), nullable=False),
        sa.Column("opened_at", sa.Double(), nullable=False),
        sa.Column("phase", sa.String(16), nullable=False),
        sa.Column("state", sa.String(16), nullable=False),
        sa.Column("reason", sa.String(), nullable=False),
        sa.Column("count", sa.Integer(), nullable=False),
        sa.Column("cause", sa.String()),
        sa.Column("started_at", sa.Double()),
        sa.Column("finished_at", sa.Double()),
        sa.Column("admitted", sa.Boolean(), nullable=False),
        sa.Column("provisional", sa.Boolean(), nullable=False),
        sa.Column("void", sa.Boolean(), nullable=False),
        sa.Column("outranks_triggers", sa.Boolean(), nullable=False),
        sa.Column("quiet", sa.Boolean(), nullable=False),
        sa.Column("late", sa.Boolean(), nullable=False),
        sa.Column("forced", sa.Boolean(), nullable=False),
        sa.Column("terminated", sa.String()),
        sa.Column("note", sa.String()),
        sa.Column("pairings", sa.JSON(), nullable=False),
        sa.Column("released", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
        sa.UniqueConstraint("job", "trigger_at", name="one_run_for_each_trigger"),
    )
    op.create_index("run_by_date", "run", ["job", "run_date"])
    op.create_index("run_bad", "run", ["state"], sqlite_where=_IS_BAD, postgresql_where=_IS_BAD)
    op.create_index("run_by_job", "run", ["job"])
    op.create_index("run_by_phase", "run", ["phase"])
    op.create_index("run_by_version", "run", ["version"])
    op.create_table(
        "scheduler",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("started_at", sa.Double(), nullable=False),
        sa.Column("stopped_at", sa.Double()),
        sa.Column("identity", sa.String(), nullable=False),
        sa.Column("debug", sa.Boolean(), nullable=False),
        sa.Column("layout", sa.Integer(), nullable=False),
        sa.Column("settings", sa.JSON()),
        sa.Column("calendars", sa.JSON()),
        sa.Column("pruned_at", sa.Double(), nullable=False),
        sa.Column("believed_time", sa.Double(), nullable=False),
        sa.Column("pruned_before", sa.Double(), nullable=False),
        sa.Column("ids_used", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_table(
        "task_run",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("run_id", sa.Integer(), nullable=False),
        sa.Column("full_name", sa.String(), nullable=False),
        sa.Column("state", sa.String(16), nullable=False),
        sa.Column("reason", sa.String(), nullable=False),
        sa.Column("attempt_key", sa.String()),
        sa.Column("failures", sa.Integer(), nullable=False),
        sa.Column("ready_at", sa.Double()),
        sa.Column("wake_at", sa.Double()),
        sa.Column("started_at", sa.Double()),
        sa.Column("finished_at", sa.Double()),
        sa.Column("provisional", sa.Boolean(), nullable=False),
        sa.Column("ignored", sa.Boolean(), nullable=False),
        sa.Column("forced", sa.Boolean(), nullable=False),
        sa.Column("frozen", sa.String()),
        sa.Column("held_back", sa.Boolean(), nullable=False),
        sa.Column("stopping", sa.String()),
        sa.Column("note", sa.String()),
        sa.Column("awaits", sa.JSON(), nullable=False),
        sa.Column("values", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("ix_task_run_full_name", "task_run", ["full_name"])
    op.create_index("task_run_bad", "task_run", ["state"], sqlite_where=_IS_BAD, postgresql_where=_IS_BAD)
    op.create_index("task_run_by_run", "task_run", ["run_id", "full_name"])
    op.create_index(
        "task_run_live",
        "task_run",
        ["id"],
        sqlite_where=sa.text("state IN ('TRIGGER', 'STARTED', 'RUNNING')"),
        postgresql_where=sa.text("state IN ('TRIGGER', 'STARTED', 'RUNNING')"),
    )
    op.create_table(
        "worker",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("host", sa.String(), nullable=False),
        sa.Column("queues", sa.JSON(), nullable=False),
        sa.Column("running", sa.Integer(), nullable=False),
        sa.Column("load", sa.Double(), nullable=False),
        sa.Column("last_seen", sa.Double(), nullable=False),
        sa.Column("reachable", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
