"""Commits share a transaction, and still succeed or fail one by one."""

import asyncio

import pytest

from bot.store import tables
from bot.store.errors import BrokenConstraint, Conflict, StorageError
from bot.store.queries import Queries, Shards, shard_key
from bot.store.writes import Op, Write
from tests.store.rows import campaign, column, contents, family, outbox_item, person, receipt

pytestmark = pytest.mark.databases


async def test_a_conflict_fails_its_own_unit_and_no_neighbour(database):
    await database.commit([campaign(1), receipt(1, 1)])
    stale = {0, 17, 18, 49}
    units = [[campaign(100 + n), receipt(1 if n in stale else 100 + n, 1)] for n in range(50)]

    outcomes = await asyncio.gather(*map(database.commit, units), return_exceptions=True)

    assert [type(o) for o in outcomes] == [
        Conflict if n in stale else type(None) for n in range(50)
    ]
    kept = [1, *(100 + n for n in range(50) if n not in stale)]
    assert await column(database, tables.campaigns.c.id) == kept
    assert await column(database, tables.receipts.c.campaign_id) == kept


async def test_of_rivals_in_one_batch_exactly_one_is_stored(database):
    await database.commit([campaign(1)])
    rivals = [[receipt(1, 2), person(1, user)] for user in range(20)]

    outcomes = await asyncio.gather(*map(database.commit, rivals), return_exceptions=True)

    (winner,) = [user for user, outcome in enumerate(outcomes) if outcome is None]
    assert await column(database, tables.people.c.user_id) == [winner]


async def test_a_long_unit_that_fails_at_its_last_row_leaves_nothing(database):
    await database.commit(family(1))
    before = await contents(database)
    people = [person(2, user) for user in [*range(3000), 0]]

    with pytest.raises(BrokenConstraint, match="people"):
        await database.commit([campaign(2), receipt(2, 1), *people])

    assert await contents(database) == before


async def test_an_interaction_is_stored_once_across_campaigns(database):
    await database.commit([campaign(1), campaign(2), receipt(1, 1, interaction_id=7)])
    with pytest.raises(Conflict):
        await database.commit([receipt(2, 1, interaction_id=7)])
    await database.commit([receipt(2, 1), receipt(2, 2)])
    assert [await Queries(database).has_receipt(key) for key in (7, 8)] == [True, False]


async def test_a_campaign_takes_its_rows_with_it_and_gets_no_more(database):
    await database.commit(family(1))
    alone = await contents(database)
    await database.commit(family(2))

    await database.commit([Write(Op.DROP_CAMPAIGN, {"id": 2})])
    with pytest.raises(Conflict):
        await database.commit([receipt(2, 9)])

    assert await contents(database) == alone


async def test_every_id_has_64_bits(connect):
    largest = 2**63 - 1
    writes = family(largest)
    await (await connect()).commit(writes)

    database = await connect()
    stored = [row for rows in (await contents(database)).values() for row in rows]
    assert len(stored) == len(writes) == len(tables.metadata.tables)
    assert all(write.row in stored for write in writes)
    queries = Queries(database)
    assert (await queries.campaign_in(largest)).document == "{}"
    assert await queries.campaign(largest - 1) is None
    assert (await queries.message((largest, largest))).message_id == largest
    assert (
        await queries.campaigns_naming(largest) == await queries.campaign_ids(largest) == [largest]
    )


@pytest.mark.parametrize("ids", [[0], [1], [2, 4], [0, 1, 2, 3, 4]])
async def test_a_process_sees_only_the_servers_of_its_shards(database, ids):
    # Low bits all set: rounding, or a float's precision, would move these to the next shard.
    guilds = [((2**41 - 20 + n) << 22) + 2**22 - 1 for n in range(15)]
    for key, guild in enumerate(guilds, 1):
        await database.commit([campaign(key, guild), outbox_item(key, shard_key(guild), due=key)])
    ours = {key: guild for key, guild in enumerate(guilds, 1) if (guild >> 22) % 5 in ids}

    queries = Queries(database, Shards(5, ids))

    assert [row.campaign_id for row in await queries.outbox_due(99)] == list(ours)
    assert await queries.next_due(0) == min(ours)
    assert await queries.next_due(max(ours)) is None
    assert await queries.guild_ids(0, 99) == list(ours.values())
    assert await queries.guilds_with_item("ping") == set(ours.values())


@pytest.mark.parametrize(
    "bug",
    [
        person(1, 1),
        campaign(1, channel_id=99),
        Write(Op.ADD_NOTICE, {"campaign_id": 1, "text": None}),
        Write(Op.DROP_PERSON, {"campaign_id": 1}),
        person(1, 2**64),
        campaign(9, document="\ud800"),
        campaign(9, document=object()),
    ],
    ids=[
        "a key",
        "an id",
        "a null",
        "a missing value",
        "a huge number",
        "half a character",
        "a wrong type",
    ],
)
async def test_a_bug_is_no_conflict_or_outage_and_fails_no_neighbour(database, bug):
    await database.commit(family(1))
    units = [[campaign(2)], [receipt(1, 2), bug], [campaign(3)], [campaign(4)]]

    outcomes = await asyncio.gather(*map(database.commit, units), return_exceptions=True)

    assert isinstance(error := outcomes.pop(1), Exception)
    assert not isinstance(error, Conflict | StorageError)
    assert (outcomes, database.failure) == ([None] * 3, None)
    assert await column(database, tables.campaigns.c.id) == [1, 2, 3, 4]
    assert await column(database, tables.receipts.c.revision) == [1]


@pytest.mark.parametrize(
    "loser",
    [
        [campaign(2, channel_id=1), receipt(2, 1)],
        [person(2, 1)],
        [receipt(1, 1), person(1, 1)],
        [campaign(1, channel_id=5), receipt(1, 1)],
        [campaign(1, channel_id=5), receipt(1, 2, interaction_id=1)],
    ],
    ids=["a channel", "a deleted campaign", "a revision", "a key before it", "an interaction"],
)
async def test_a_lost_race_is_a_conflict_whichever_key_it_trips_first(database, loser):
    await database.commit(family(1))
    with pytest.raises(Conflict):
        await database.commit(loser)


async def test_units_that_clash_only_by_sharing_statements_are_both_stored(database):
    await database.commit(family(1))
    row = {"campaign_id": 1, "text": "again"}
    replace = [Write(Op.DROP_NOTICE, row), Write(Op.ADD_NOTICE, row)]
    await asyncio.gather(database.commit(replace), database.commit(replace))
    assert "again" in await column(database, tables.notices.c.text)
