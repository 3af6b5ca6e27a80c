"""The tables. A campaign's present state is one JSON document, and all else is rows beside it.

Where a column has a `key`, that is its name in Python. The database keeps the older name.
"""

from typing import Any

from sqlalchemy import (
    BigInteger,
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
    """The first column of every table whose rows are deleted with their campaign."""
    owner = ForeignKey("campaigns.id", ondelete="CASCADE")
    return Column("campaign_id", BigInteger, owner, primary_key=True)


campaigns = Table(
    "campaigns",
    metadata,
    # Ids are random. If they were reused, an old button could act on a newer campaign.
    Column("id", BigInteger, primary_key=True, autoincrement=False),
    Column("guild_id", BigInteger, nullable=False, index=True),
    Column("channel_id", BigInteger, nullable=False, unique=True),
    Column("ruleset", Text, nullable=False),
    Column("document", Text, nullable=False),
)

# Every change to a campaign adds a receipt. Two commands that read the same revision both try to
# add the next one, so only the first is stored. The same goes for an interaction that comes twice.
receipts = Table(
    "receipts",
    metadata,
    _campaign_id(),
    Column("revision", BigInteger, primary_key=True),
    Column("interaction_id", BigInteger, unique=True),
)

# Undo steps, numbered from 1. A snapshot holds what its step changed, as it was before. Once the
# step is undone, it holds what Redo would put back.
steps = Table(
    "steps",
    metadata,
    _campaign_id(),
    Column("depth", Integer, key="number", primary_key=True),
    Column("step", Text, nullable=False),
    Column("ruleset", Text, nullable=False),
    Column("snapshot", LargeBinary, nullable=False),
)

# A row holds a run of consecutive entries that have the same actor, character and audience.
log = Table(
    "log",
    metadata,
    _campaign_id(),
    # An import starts a new epoch. The earlier one stays, so that undoing the import can show it.
    Column("epoch", BigInteger, primary_key=True),
    # Entries are numbered from 0. This is the number of the row's first one.
    Column("position", BigInteger, primary_key=True),
    Column("actor_id", BigInteger),
    Column("character_id", Integer),
    # Who may read it. A higher number is more secret.
    Column("audience", SmallInteger, nullable=False),
    Column("entries", LargeBinary, nullable=False),
    Index("ix_log_character", "campaign_id", "epoch", "character_id", "position"),
)

# Messages that are still to be sent, and timers that are still to fire.
outbox = Table(
    "reminders",
    metadata,
    _campaign_id(),
    Column("key", Text, primary_key=True),
    # See `queries.shard_key`. It lets each process find its own items without a join.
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

# The messages, other than cards, that say who is awaited or where time stands. A row is deleted
# once its message has been edited into something that stays true.
updates = Table(
    "updates",
    metadata,
    _campaign_id(),
    Column("message_id", BigInteger, primary_key=True),
    Column("channel_id", BigInteger, nullable=False),
    # These two are explained in `services/core/stored/posted_updates.py`.
    Column("carrier", Text, nullable=False),
    Column("fingerprint", Text, nullable=False),
)

# What a campaign's GM will be told at their next command.
notices = Table(
    "notices",
    metadata,
    _campaign_id(),
    Column("text", Text, primary_key=True),
    # The user whose words it quotes. The notice is deleted if they ask to be forgotten.
    Column("author_id", BigInteger),
)

# Everyone a campaign has ever named, so that their data can be found and removed.
people = Table(
    "people",
    metadata,
    _campaign_id(),
    Column("user_id", BigInteger, primary_key=True, index=True),
)
