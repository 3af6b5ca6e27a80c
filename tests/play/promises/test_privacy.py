"""Removing a user's data, and a server's."""

import zlib

from bot.store.tables import metadata
from tests.table import text

PAIR = {"Mira": "T32 WP35 Int30", "John": "T50 WP22 Int30"}
DAY = 24 * 3600


async def dump(table):
    database = table.env.bot.database
    await database.flush()
    rows = [row for each in metadata.sorted_tables for row in await database.read(each.select())]
    return repr([zlib.decompress(v) if isinstance(v, bytes) else v for row in rows for v in row])


async def test_a_user_can_have_every_trace_of_them_removed(table):
    await table.start(characters=PAIR)
    await table.do(table.ann, "me", timezone="Asia/Tokyo")
    await table.do(table.ann, "remind", time="9d", note="Feed the cat")
    await table.do(table.gm, "campaign gm", user=table.ann)
    card = await table.advance("30h")
    await table.tap(table.ann, card, "Roll one")
    assert str(table.ann.id) in await dump(table)

    question = await table.slash(table.ann, "me", forget=True)
    assert "1 campaign" in text(await table.tap(table.ann, question, "Remove my data"))
    stored = await dump(table)
    assert not any(trace in stored for trace in (str(table.ann.id), "Tokyo", "Feed the cat"))
    assert (await table.summary())["waiting"] == ["John"]
    await table.tap(table.ben, card, "Roll mine")
    assert not (await table.game()).world.is_waiting
    await table.do(table.gm, "undo")
    assert (await table.summary())["clock"] == 480
    assert str(table.ann.id) not in await dump(table)


async def test_a_servers_data_goes_thirty_days_after_the_bot_leaves(table):
    await table.start(characters=PAIR)
    bot = table.env.bot
    guild = bot.get_guild(table.guild.id)

    # SimCord can't remove a bot from a server, so this does what the gateway event would.
    async def gateway_says(event):
        cache = bot._connection
        (cache._remove_guild if event == "guild_remove" else cache._add_guild)(guild)
        await getattr(bot.get_cog("ServersCog"), f"on_{event}")(guild)

    await gateway_says("guild_remove")
    await table.wait(29 * DAY)
    await gateway_says("guild_join")
    await table.wait(2 * DAY)
    await gateway_says("guild_remove")
    await table.wait(30 * DAY - 1)
    assert await table.campaign()
    await table.wait(1)
    assert await dump(table) == "[]"


async def test_forgetting_a_player_leaves_an_extensions_rolls_to_survive_its_undo(table):
    await table.start(characters=PAIR)
    await table.advance("23h")
    await table.do(table.ben, "roll", dice="99")
    await table.advance("30m")
    await table.do(table.ann, "roll", dice="2")
    await table.do(table.ben, "roll", fate=True, dice="1")
    await table.tap(table.ann, await table.slash(table.ann, "me", forget=True), "Remove my data")
    await table.do(table.gm, "undo")
    runs = (await table.game()).world.advance.runs
    assert [die.faces[0] for run in runs for die in run.rolls.values()] == [2, 1]


async def test_forgetting_takes_reminders_that_await_a_retry_or_went_undelivered(table):
    await table.start()
    await table.do(table.ann, "remind", time="1h", note="Refused words")
    await table.do(table.ann, "remind", time="2h", note="Retried words")
    await table.do(table.gm, "clock", rate="60")
    table.env.inject_error("POST", "/channels/*/messages", status=403, times=1)
    await table.wait(61)
    assert any("Refused words" in row.text for row in await table.rows("notices"))
    # The GM's command would show the notice and remove it, were this follow-up to arrive.
    table.env.inject_error("POST", "/webhooks/*", status=404, times=1)
    table.env.inject_error("POST", "/channels/*/messages", status=503, times=1)
    await table.advance("1h")

    await table.tap(table.ann, await table.slash(table.ann, "me", forget=True), "Remove my data")
    await table.wait(600)
    assert "words" not in await dump(table) + "".join(map(text, table.public()))
