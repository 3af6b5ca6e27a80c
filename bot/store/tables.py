"""The schema. A campaign's present is one JSON document; its past and its future are rows.

Where a column has a `key`, that is its name in Python. The database keeps the older name.
"""

from typing import Any

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    SmallInteger,
    Table,
    Text,
)

metadata = MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "uq": "uq_%(table_name)s_%(column_0_name)s",
        "ix": "ix_%(table_name)s_%(column_0_name)s",
    }
)


def _campaign_id() -> Column[Any]:
    owner = ForeignKey("campaigns.id", ondelete="CASCADE")
    return Column("campaign_id", BigInteger, owner, primary_key=True)


campaigns = Table(
    "campaigns",
    metadata,
    # Random, so that an old button can never name a newer campaign.
    Column("id", BigInteger, primary_key=True, autoincrement=False),
    Column("guild_id", BigInteger, nullable=False, index=True),
    Column("channel_id", BigInteger, nullable=False, unique=True),
    Column("ruleset", Text, nullable=False),
    Column("document", Text, nullable=False),
)

# One row per commit. Its keys refuse a write from a stale read, and a repeated interaction.
receipts = Table(
    "receipts",
    metadata,
    _campaign_id(),
    Column("revision", BigInteger, primary_key=True),
    Column("interaction_id", BigInteger, unique=True),
)

# Undo steps, numbered from 1. A snapshot is what lies on the other side of its step.
steps = Table(
    "steps",
    metadata,
    _campaign_id(),
    Column("depth", Integer, key="number", primary_key=True),
    Column("step", Text, nullable=False),
    Column("ruleset", Text, nullable=False),
    Column("snapshot", LargeBinary, nullable=False),
)

log = Table(
    "log",
    metadata,
    _campaign_id(),
    # An import starts a new epoch. The earlier one stays, so that undoing the import can show it.
    Column("book", BigInteger, key="epoch", primary_key=True),
    Column("position", BigInteger, primary_key=True),
    Column("actor_id", BigInteger),
    Column("character_id", Integer),
    Column("audience", SmallInteger, nullable=False),
    Column("entry", Text, nullable=False),
    Index("ix_log_character", "campaign_id", "epoch", "character_id", "position"),
)

# The outbox: everything that is still to be delivered, and the timers.
outbox = Table(
    "reminders",
    metadata,
    _campaign_id(),
    Column("key", Text, primary_key=True),
    # The guild id without its low 22 bits: modulo the shard count, it gives the shard.
    Column("shard_key", BigInteger, nullable=False),
    Column("due", Double, nullable=False, index=True),
    Column("attempts", Integer, nullable=False),
    Column("reminder", Text, key="item", nullable=False),
)

# Where the messages that get edited in place are: each advance's card, and the board.
messages = Table(
    "messages",
    metadata,
    _campaign_id(),
    Column("card_id", BigInteger, primary_key=True),
    Column("channel_id", BigInteger, nullable=False),
    Column("message_id", BigInteger, nullable=False),
)

# The nudges that have been posted and still wait for someone, with a row for each user named.
nudges = Table(
    "nudges",
    metadata,
    _campaign_id(),
    Column("message_id", BigInteger, primary_key=True),
    Column("user_id", BigInteger, primary_key=True),
    Column("channel_id", BigInteger, nullable=False),
    # Whether it is a direct message.
    Column("direct", Boolean, nullable=False),
    # The key of its timer, which the campaign keeps for as long as the nudge stands.
    Column("timer", Text, nullable=False),
)

# What a campaign's GM will be told at their next command.
notices = Table(
    "notices",
    metadata,
    _campaign_id(),
    Column("text", Text, primary_key=True),
    # The user whose words it quotes, so that it goes when they ask to be forgotten.
    Column("author_id", BigInteger),
)

# Everyone a campaign has ever named, so that their data can be found and removed.
people = Table(
    "people",
    metadata,
    _campaign_id(),
    Column("user_id", BigInteger, primary_key=True, index=True),
)
