"""Every statement that changes the database."""

from enum import Enum
from typing import Any, NamedTuple

from sqlalchemy import Delete, Table, bindparam, delete, insert, update

from bot.store import tables


def _delete(table: Table, *columns: str) -> Delete:
    """Build a DELETE for the rows that have a write's values in all of these columns."""
    return delete(table).where(*(table.c[name] == bindparam(name) for name in columns))


_campaigns, _log, _outbox = tables.campaigns.c, tables.log.c, tables.outbox.c


class Op(Enum):
    """The kinds of write. A commit runs them in this order, whatever order it was given them in.

    So dropping a row and adding one with the same key, in one commit, always replaces it.
    """

    # Most writes given to `Database.commit_later` drop an outbox item, and they run just before the
    # next commit's own writes. With this kind first, those drops and the commit's own drops are
    # neighbours, and can share one statement.
    DROP_OUTBOX_ITEM = _delete(tables.outbox, "campaign_id", "key")
    DROP_CAMPAIGN = _delete(tables.campaigns, "id")
    ADD_CAMPAIGN = insert(tables.campaigns)
    ADD_RECEIPT = insert(tables.receipts)
    # An UPDATE can't have a `bindparam` with the name of one of its table's columns. So the updates
    # here say `campaign`, `user` and `item_key` to choose their rows.
    SAVE_CAMPAIGN = update(tables.campaigns).where(_campaigns.id == bindparam("campaign"))
    DROP_STEP = _delete(tables.steps, "campaign_id", "number")
    ADD_STEP = insert(tables.steps)
    DROP_LATER_LOGS = _delete(tables.log, "campaign_id").where(_log.epoch > bindparam("epoch"))
    ADD_LOG = insert(tables.log)
    FORGET_ACTOR = (
        update(tables.log)
        .where(_log.campaign_id == bindparam("campaign"), _log.actor_id == bindparam("user"))
        .values(actor_id=None)
    )
    ADD_OUTBOX_ITEM = insert(tables.outbox)
    MOVE_OUTBOX_ITEM = update(tables.outbox).where(
        _outbox.campaign_id == bindparam("campaign"), _outbox.key == bindparam("item_key")
    )
    DROP_MESSAGE = _delete(tables.messages, "campaign_id", "card_id")
    ADD_MESSAGE = insert(tables.messages)
    DROP_UPDATE = _delete(tables.updates, "campaign_id", "message_id")
    ADD_UPDATE = insert(tables.updates)
    DROP_NOTICE = _delete(tables.notices, "campaign_id", "text")
    DROP_NOTICES_BY = _delete(tables.notices, "campaign_id", "author_id")
    ADD_NOTICE = insert(tables.notices)
    ADD_PERSON = insert(tables.people)
    DROP_PERSON = _delete(tables.people, "campaign_id", "user_id")


class Write(NamedTuple):
    """A statement, and the values for its columns and its `bindparam`s."""

    op: Op
    row: dict[str, Any]
