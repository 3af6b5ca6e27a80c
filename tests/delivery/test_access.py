"""Servers without the bot, and channels in which it can't post."""

import asyncio
import logging
from unittest.mock import AsyncMock

import discord
import pytest

from bot.services.campaign.data_removal import SECONDS_KEPT
from bot.services.core.caller import Caller
from tests.delivery.sending import SEND
from tests.table import text

DAY = 24 * 3600


def followups(result):
    return "\n".join(map(text, result.followups))


def without(table, *permissions):
    """A channel in which the bot alone lacks these."""
    overwrite = discord.PermissionOverwrite(**dict.fromkeys(permissions, False))
    return table.guild.create_text_channel("shut", overwrites={table.env.bot.user: overwrite})


async def leave(table):
    """SimCord can't remove a bot from a server, so this does what the gateway event would."""
    bot = table.env.bot
    guild = bot.get_guild(table.guild.id)
    bot._connection._remove_guild(guild)
    with table.env.time_context():
        await bot.get_cog("ServersCog").on_guild_remove(guild)


async def test_with_no_bot_user_a_command_gives_the_invite_link(pair):
    await leave(pair)
    answer = await pair.refused(pair.slash(pair.gm, "advance", time="1h"))
    assert f"oauth2/authorize?client_id={pair.env.bot.application_id}&scope=bot" in answer
    assert f"guild_id={pair.guild.id}" in answer


async def test_each_command_there_starts_the_countdown_again(pair):
    await leave(pair)
    await pair.wait(SECONDS_KEPT - DAY)
    await pair.slash(pair.ann, "status")
    await pair.wait(SECONDS_KEPT - DAY)
    assert await pair.campaign()
    await pair.wait(DAY)
    assert not await pair.campaign()


async def test_a_campaign_that_was_played_during_its_countdown_outlasts_it(pair, monkeypatch):
    await leave(pair)
    await pair.wait(20 * DAY)
    with monkeypatch.context() as patch:
        patch.setattr(pair.env.bot.coordinator.membership, "is_member", lambda _: True)
        await pair.advance("1h")
    await pair.wait(SECONDS_KEPT - DAY)
    assert await pair.campaign()
    await pair.wait(DAY)
    assert not await pair.campaign()


async def test_while_a_shard_is_offline_nothing_is_erased_or_refused(pair):
    servers = pair.env.bot.get_cog("ServersCog")
    await leave(pair)
    await servers.on_shard_disconnect(0)
    await pair.do(pair.ann, "status")
    await pair.wait(SECONDS_KEPT + 60)
    assert await pair.campaign()
    await servers.on_shard_resumed(0)
    await pair.wait(600)
    assert not await pair.campaign()


@pytest.mark.parametrize(
    ("permission", "cure"),
    [
        ("view_channel", "View Channel"),
        ("send_messages", "Send Messages"),
        ("embed_links", "Embed"),
    ],
)
async def test_the_gm_hears_at_once_what_the_bot_lacks(table, permission, cure):
    table.channel = without(table, permission)
    created = await table.slash(table.gm, "campaign create", name="Vigil", ruleset="dark-heresy")
    assert f"allow me {cure}" in followups(created)
    assert all(message.ephemeral for message in created.followups)


async def test_nobody_hears_it_twice_even_as_messages_fail(table):
    table.channel = without(table, "send_messages")
    await table.start(characters={"Mira": "T30 WP30 Int30"})
    await table.advance("30h")
    await table.wait(300)
    for user in (table.gm, table.ann):
        assert not (await table.slash(user, "status")).followups


async def test_a_player_who_hears_first_does_not_hear_for_the_gm(table):
    table.channel = without(table, "send_messages")
    await table.start()
    await table.restart()
    users = (table.ann, table.ann, table.gm, table.gm, table.ben)
    heard = [bool((await table.slash(user, "status")).followups) for user in users]
    assert heard == [True, False, True, False, False]


async def test_a_malformed_message_is_a_bug_and_pauses_no_clock(pair, caplog):
    await pair.do(pair.gm, "remind", time="1h", note="Bells")
    await pair.do(pair.gm, "clock", rate="60")
    pair.env.inject_error(*SEND, status=400, code=50035)
    await pair.wait(61)
    (error,) = [record for record in caplog.records if record.levelno == logging.ERROR]
    caplog.clear()
    assert "bug" in error.message and "50035" in error.message
    told = followups(await pair.slash(pair.gm, "status"))
    assert "has it in the log" in told and "Bells" in told and "Allow me" not in told
    assert not (await pair.game()).world.running.paused


async def test_a_gm_gets_a_notice_while_a_players_command_is_looking_for_one(pair):
    await pair.do(pair.gm, "remind", time="1h", note="Bells")
    await pair.do(pair.gm, "clock", rate="60")
    pair.env.inject_error(*SEND, status=403, code=50013)
    await pair.wait(61)
    replies = {user.id: AsyncMock() for user in (pair.ann, pair.gm)}
    give = pair.env.bot.responder._give_notices
    await asyncio.gather(
        *(give(Caller(user, 0, pair.guild.id), reply) for user, reply in replies.items())
    )
    assert [reply.follow_up.await_count for reply in replies.values()] == [0, 1]
