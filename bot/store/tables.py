"""The database's tables.

A campaign's present state is one JSON document. Its history, and the messages that it has yet to
send, are rows in other tables. Where a column has a `key`, that is its name in Python, and the
database keeps an older name.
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


def _campaign_id_column() -> Column[Any]:
    """Make the first column of a table whose rows are deleted with their campaign."""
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

# Every change to a campaign adds a receipt with the next revision number. If two commands read the
# same revision, both try to add the same receipt, and the database refuses the second. It also
# refuses a second receipt for an interaction that Discord delivers twice.
receipts = Table(
    "receipts",
    metadata,
    _campaign_id_column(),
    Column("revision", BigInteger, primary_key=True),
    Column("interaction_id", BigInteger, unique=True),
)

# Undo steps, numbered from 1. `snapshot` holds the old values of whatever the step changed. After
# the step is undone, `snapshot` holds the new values instead, for Redo.
steps = Table(
    "steps",
    metadata,
    _campaign_id_column(),
    Column("depth", Integer, key="number", primary_key=True),
    Column("step", Text, nullable=False),
    Column("ruleset", Text, nullable=False),
    Column("snapshot", LargeBinary, nullable=False),
)

# The campaign's log. To save space, one row holds several consecutive entries, compressed together.
# They all have the same actor, character and audience.
log = Table(
    "log",
    metadata,
    _campaign_id_column(),
    # Which of the campaign's logs the row is in. An import starts a new log, with a higher epoch.
    # The earlier log is kept, so that undoing the import can bring it back.
    Column("epoch", BigInteger, primary_key=True),
    # Entries are numbered from 0. This is the number of the first entry in the row.
    Column("position", BigInteger, primary_key=True),
    Column("actor_id", BigInteger),
    Column("character_id", Integer),
    # Who may read the entries. A higher number is more secret.
    Column("audience", SmallInteger, nullable=False),
    Column("entries", LargeBinary, nullable=False),
    Index("ix_log_character", "campaign_id", "epoch", "character_id", "position"),
)

# Messages that are still to be sent, and timers that are still to fire. The table is called
# "reminders" in the database only. Reminders set with `/remind` are in the campaign's document.
outbox = Table(
    "reminders",
    metadata,
    _campaign_id_column(),
    Column("key", Text, primary_key=True),
    # `queries.shard_key` of the campaign's server. It lets each process find the items of its own
    # shards without a join.
    Column("shard_key", BigInteger, nullable=False),
    Column("due", Double, nullable=False, index=True),
    Column("attempts", Integer, nullable=False),
    Column("reminder", Text, key="item", nullable=False),
)

# The Discord message that shows each advance's card, and the campaign's board. The bot edits these
# messages as the game goes on.
messages = Table(
    "messages",
    metadata,
    _campaign_id_column(),
    Column("card_id", BigInteger, primary_key=True),
    Column("channel_id", BigInteger, nullable=False),
    Column("message_id", BigInteger, nullable=False),
)

# The Discord messages, other than cards, that say whose rolls are awaited or what the game time is.
# The bot edits such a message when it stops being true. The row is deleted once the message has
# been edited into something that stays true.
updates = Table(
    "updates",
    metadata,
    _campaign_id_column(),
    Column("message_id", BigInteger, primary_key=True),
    Column("channel_id", BigInteger, nullable=False),
    # `carrier` and `fingerprint` are explained in `services/core/stored/posted_updates.py`.
    Column("carrier", Text, nullable=False),
    Column("fingerprint", Text, nullable=False),
)

# Private messages that a campaign's GM will be shown at their next command.
notices = Table(
    "notices",
    metadata,
    _campaign_id_column(),
    Column("text", Text, primary_key=True),
    # The user whose words the notice quotes. It is deleted if that user asks to be forgotten.
    Column("author_id", BigInteger),
)

# Every user whose id a campaign has stored, so that a user's data can be found and removed.
people = Table(
    "people",
    metadata,
    _campaign_id_column(),
    Column("user_id", BigInteger, primary_key=True, index=True),
)
