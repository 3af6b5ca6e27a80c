"""Creates the tables of the first release."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "campaigns",
        sa.Column("id", sa.BigInteger, autoincrement=False),
        _required("guild_id", sa.BigInteger),
        _required("channel_id", sa.BigInteger),
        _required("ruleset", sa.Text),
        _required("document", sa.Text),
        sa.PrimaryKeyConstraint("id", name="pk_campaigns"),
        sa.UniqueConstraint("channel_id", name="uq_campaigns_channel_id"),
    )
    _campaign_table(
        "receipts",
        {"revision": sa.BigInteger},
        sa.Column("interaction_id", sa.BigInteger),
        sa.UniqueConstraint("interaction_id", name="uq_receipts_interaction_id"),
    )
    _campaign_table(
        "steps",
        {"depth": sa.Integer},
        _required("step", sa.Text),
        _required("ruleset", sa.Text),
        _required("snapshot", sa.LargeBinary),
    )
    _campaign_table(
        "log",
        {"book": sa.BigInteger, "position": sa.BigInteger},
        sa.Column("actor_id", sa.BigInteger),
        sa.Column("character_id", sa.Integer),
        _required("audience", sa.SmallInteger),
        _required("entry", sa.Text),
    )
    _campaign_table(
        "reminders",
        {"key": sa.Text},
        _required("shard_key", sa.BigInteger),
        _required("due", sa.Double),
        _required("attempts", sa.Integer),
        _required("reminder", sa.Text),
    )
    _campaign_table(
        "messages",
        {"card_id": sa.BigInteger},
        _required("channel_id", sa.BigInteger),
        _required("message_id", sa.BigInteger),
    )
    _campaign_table("notices", {"text": sa.Text})
    _campaign_table("people", {"user_id": sa.BigInteger})
    op.create_index("ix_campaigns_guild_id", "campaigns", ["guild_id"])
    op.create_index("ix_log_character", "log", ["campaign_id", "book", "character_id", "position"])
    op.create_index("ix_reminders_due", "reminders", ["due"])
    op.create_index("ix_people_user_id", "people", ["user_id"])


def _required(name: str, kind: Any) -> sa.Column[Any]:
    return sa.Column(name, kind, nullable=False)


def _campaign_table(name: str, keys: dict[str, Any], *rest: Any) -> None:
    """Create a table whose rows belong to a campaign, and are deleted with that campaign."""
    op.create_table(
        name,
        _required("campaign_id", sa.BigInteger),
        *(_required(key, kind) for key, kind in keys.items()),
        *rest,
        sa.PrimaryKeyConstraint("campaign_id", *keys, name=f"pk_{name}"),
        sa.ForeignKeyConstraint(
            ["campaign_id"], ["campaigns.id"], name=f"fk_{name}_campaign_id", ondelete="CASCADE"
        ),
    )
