"""Rows to fill a store with, and ways to look at what it holds."""

from sqlalchemy import select, text

from bot.store import tables
from bot.store.engines import create_engine, parse_url
from bot.store.writes import Op, Write


def campaign(key, guild_id=1, channel_id=None, document="{}"):
    row = {"id": key, "guild_id": guild_id, "channel_id": channel_id or key}
    return Write(Op.ADD_CAMPAIGN, row | {"ruleset": "any", "document": document})


def receipt(key, revision, interaction_id=None):
    row = {"campaign_id": key, "revision": revision, "interaction_id": interaction_id}
    return Write(Op.ADD_RECEIPT, row)


def person(key, user_id):
    return Write(Op.ADD_PERSON, {"campaign_id": key, "user_id": user_id})


def outbox_item(key, shard_key, due):
    row = {"campaign_id": key, "key": "ping", "shard_key": shard_key, "due": due}
    return Write(Op.ADD_OUTBOX_ITEM, row | {"attempts": 0, "item": "{}"})


def log_row(key, position, character_id, audience=0):
    row = {"campaign_id": key, "epoch": 0, "position": position, "actor_id": None, "entries": b""}
    return Write(Op.ADD_LOG, row | {"character_id": character_id, "audience": audience})


def family(key):
    """A campaign with a row in every other table, and its id wherever an id goes."""
    own = {"campaign_id": key}
    entry = {"epoch": key, "position": key, "actor_id": key, "character_id": 1, "audience": 0}
    update = {"message_id": key, "channel_id": key}
    return [
        campaign(key, key),
        receipt(key, key, key),
        person(key, key),
        outbox_item(key, key >> 22, 1_800_000_000.125),
        Write(Op.ADD_STEP, own | {"number": 1, "step": "{}", "ruleset": "any", "snapshot": b"\0"}),
        Write(Op.ADD_LOG, own | entry | {"entries": b"\0\xff"}),
        Write(Op.ADD_MESSAGE, own | {"card_id": key, "channel_id": key, "message_id": key}),
        Write(Op.ADD_UPDATE, own | update | {"carrier": "{}", "fingerprint": ""}),
        Write(Op.ADD_NOTICE, own | {"text": "Ünï 🌙'; DROP TABLE log; --", "author_id": key}),
    ]


async def column(database, values):
    return sorted(row[0] for row in await database.read(select(values)))


async def contents(database):
    held = {}
    for name, table in tables.metadata.tables.items():
        rows = await database.read(select(table).order_by(*table.primary_key))
        held[name] = [dict(zip(table.c.keys(), row, strict=True)) for row in rows]
    return held


async def directly(url, work):
    """Run a statement, or a function of a connection, as another program would."""
    engine = create_engine(parse_url(url), "migrator")
    try:
        async with engine.begin() as connection:
            if isinstance(work, str):
                return await connection.execute(text(work))
            return await connection.run_sync(work)
    finally:
        await engine.dispose()
