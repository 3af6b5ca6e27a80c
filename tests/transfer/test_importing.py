"""What an export says to scripts, and what an import may and may not do."""

import json

import discord
import pytest

from tests.table import labels, text
from tests.transfer.play import STATS, begin, carried, exported, importing, with_everything

JOHN = {"John": "T50 WP35 Int30"}


async def test_the_summary_of_dark_heresy(table):
    await table.start("dark-heresy", JOHN)
    await table.advance("30h")

    data = json.loads(await exported(table))

    assert data["format"] == 3
    assert json.dumps(data["summary"]) == (
        '{"clock": 1860, "waiting": ["John"], "characters": {"John": '
        '{"asleep": false, "hours_awake": 23.0, "fatigue": 0, "intelligence_loss": 0}}}'
    )


async def test_the_summary_of_other_suns_has_hidden_npcs_and_sleepers(table):
    await table.start("other-suns", {"Kit": "Human CON12 END20"})
    await table.do(table.gm, "character add", name="Spy", stats="Human CON9 END7", npc=True)
    await table.advance("90m")
    await table.do(table.ann, "sleep", duration="8h")
    await table.advance("1h")

    assert await table.summary() == {
        "clock": 630,
        "waiting": [],
        "characters": {
            "Kit": {"asleep": True, "hours_awake": 1.5, "stage": 1, "end": 20},
            "Spy": {"asleep": False, "hours_awake": 2.5, "stage": 1, "end": 7},
        },
    }


async def test_the_summary_is_as_at_the_clock_and_is_ignored_on_import(table, dice):
    await table.start("dark-heresy", JOHN | {"Mira": "T32 WP35 Int30"})
    dice.always = 100
    await table.tap(table.ann, await table.advance("30h"), "Roll mine")
    data = json.loads(await exported(table))
    summary = data["summary"]
    assert (summary["clock"], summary["waiting"]) == (29 * 60, ["Mira"])
    assert (await table.character("John")).body.fatigue == 2
    assert summary["characters"]["John"]["fatigue"] == 0

    channel = await carried(table, data | {"summary": "anything"})

    assert json.loads(await exported(table, channel))["summary"] == summary


@pytest.mark.parametrize("ruleset", STATS)
async def test_over_a_campaign_it_is_for_the_gm_and_one_undo(table, dice, ruleset):
    await begin(table, ruleset)
    other = await exported(table)
    await table.tap(table.gm, await table.slash(table.gm, "campaign delete"), "Delete")
    await table.start("dark-heresy", JOHN)
    await table.advance("30h")
    before = json.loads(await exported(table))

    assert "Only this campaign's GM" in await table.refused(importing(table, other, user=table.ann))
    assert "GM" in await table.refused(table.slash(table.ann, "export"))
    reply = await importing(table, other)
    assert (await table.game()).table.ruleset == ruleset
    assert "John" not in text(await table.do(table.gm, "log"))
    await table.tap(table.gm, await table.do(table.gm, "undo"), "Redo")
    assert json.loads(await exported(table))["game"] == json.loads(other)["game"]
    await table.do(table.gm, "undo")

    after = json.loads(await exported(table))
    assert after["game"] == before["game"]
    assert [e for e in after["log"] if e["action"] != "undid /import"] == before["log"]
    assert "no longer played here" in await table.refused(
        table.tap(table.gm, reply, "Confirm players")
    )
    await table.do(table.ann, "roll")
    assert (await table.game()).world.clock == 38 * 60


async def test_until_confirmed_a_file_pings_nobody_runs_no_timer_and_grants_nothing(table, dice):
    await with_everything(table, dice, "dark-heresy")
    data, before = await exported(table), await table.game()
    await table.tap(table.gm, await table.slash(table.gm, "campaign delete"), "Delete")
    pings, stranger = table.pings(), table.join("Sam")

    reply = await importing(table, data, user=stranger)
    assert "Guard" not in text(reply)
    await table.wait(7 * 24 * 3600)

    for command, options in [("advance", {"time": "1h"}), ("export", {}), ("undo", {})]:
        assert "Confirm players" in await table.refused(table.slash(table.gm, command, **options))
    for command in ("roll", "sleep"):
        assert "Confirm players" in await table.refused(table.slash(table.ann, command))
    await table.refused(importing(table, data))
    await table.refused(table.tap(table.gm, reply, "Confirm players"))
    assert "Guard" not in text(await table.do(table.gm, "status"))
    await table.do(stranger, "advance", time="1h")
    await table.wait(7 * 24 * 3600)
    assert table.pings() == pings
    assert await table.rows("outbox") == []
    assert (await table.game()).world.clock == before.world.clock

    await table.tap(stranger, reply, "Confirm players")

    assert table.pings() == [*pings, [table.ann.id, table.ben.id]]
    assert (await table.game()).people.gms == (stranger.id, *before.people.gms)
    await table.do(table.ann, "roll")
    await table.wait(3 * 24 * 3600)
    assert (await table.game()).world.clock > before.world.advance.destination


async def test_a_running_clock_stands_until_confirmed(table):
    await table.start("dark-heresy", JOHN)
    await table.do(table.gm, "clock", rate="1")
    reply = await importing(table, await exported(table))
    await table.wait(3600)
    assert (await table.summary())["clock"] == 480

    await table.tap(table.gm, reply, "Confirm players")
    await table.wait(3600)

    assert (await table.summary())["clock"] == 540


async def test_in_a_thread_only_the_parents_gm_imports(table):
    await table.start("dark-heresy", JOHN)
    channel = table.env.bot.get_channel(table.channel.id)
    await channel.create_thread(name="aside", type=discord.ChannelType.public_thread)
    await table.env.settle()
    data, (thread,) = await exported(table), table.channel.threads
    await table.refused(importing(table, data, thread, table.ann))
    parent = await table.campaign()

    assert "Confirm players" in labels(await importing(table, data, thread))

    assert await table.campaign() == parent != await table.campaign(thread)


async def test_a_user_named_only_in_an_imported_log_can_be_forgotten(table):
    await table.start("dark-heresy", JOHN)
    await table.do(table.gm, "character remove", who="John")
    channel = await carried(table, await exported(table))

    await table.tap(table.ann, await table.slash(table.ann, "me", forget=True), "Remove my data")

    assert str(table.ann.id).encode() not in await exported(table, channel)
