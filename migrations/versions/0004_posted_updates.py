"""Every message that says who is awaited or where time stands is remembered, not only nudges."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.create_table(
        "updates",
        sa.Column("campaign_id", sa.BigInteger, nullable=False),
        sa.Column("message_id", sa.BigInteger, nullable=False),
        sa.Column("channel_id", sa.BigInteger, nullable=False),
        sa.Column("carrier", sa.Text, nullable=False),
        sa.Column("fingerprint", sa.Text, nullable=False),
        sa.PrimaryKeyConstraint("campaign_id", "message_id", name="pk_updates"),
        sa.ForeignKeyConstraint(
            ["campaign_id"], ["campaigns.id"], name="fk_updates_campaign_id", ondelete="CASCADE"
        ),
    )
    # These name no card, so each counts as an older update, and is ended at the next change.
    copying = sa.text(
        "INSERT INTO updates (campaign_id, message_id, channel_id, carrier, fingerprint) "
        "SELECT DISTINCT campaign_id, message_id, channel_id, :carrier, '' FROM nudges"
    )
    op.execute(copying.bindparams(carrier='{"old_text":"-# An earlier call for rolls."}'))
    op.drop_table("nudges")
    # The outbox item that asked for a nudge to be edited now asks that for every update.
    renaming = sa.text("UPDATE reminders SET reminder = replace(reminder, :old, :new)")
    op.execute(renaming.bindparams(old='"kind":"answered"', new='"kind":"update"'))
