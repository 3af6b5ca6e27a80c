"""Replaces the table `nudges` with `updates`.

The new table lists every message that says whose rolls are awaited or what the game time is, so
that the bot can edit the message when it stops being true.
"""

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
    # The copied nudges get no card id, so the bot treats them as out of date. At the campaign's
    # next change, it replaces their text with `old_text`.
    copying = sa.text(
        "INSERT INTO updates (campaign_id, message_id, channel_id, carrier, fingerprint) "
        "SELECT DISTINCT campaign_id, message_id, channel_id, :carrier, '' FROM nudges"
    )
    op.execute(copying.bindparams(carrier='{"old_text":"-# An earlier call for rolls."}'))
    op.drop_table("nudges")
    # An outbox item of the kind "answered" asked for a nudge to be edited. The kind "update"
    # replaces it, and asks the same for every message in the new table.
    renaming = sa.text("UPDATE reminders SET reminder = replace(reminder, :old, :new)")
    op.execute(renaming.bindparams(old='"kind":"answered"', new='"kind":"update"'))
