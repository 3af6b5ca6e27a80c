"""Export, import and export again give the same campaign, and play continues the same."""

import json
from random import Random

import pytest

from tests.search import SEARCH
from tests.table import text
from tests.transfer.play import (
    STATS,
    begin,
    carried,
    exported,
    importing,
    make,
    random_move,
    with_everything,
)

OWN_ENTRIES = ["/import", "Confirm players"]


async def copy_and_compare(table, name="elsewhere"):
    """Carry the table's campaign to a new channel. Gives that, and the length of the log."""
    first = await exported(table)
    channel = await carried(table, first, name)
    first, second = json.loads(first), json.loads(await exported(table, channel))
    assert second["game"] == first["game"]
    assert second["summary"] == first["summary"]
    assert second["log"][: len(first["log"])] == first["log"]
    assert [entry["action"] for entry in second["log"][len(first["log"]) :]] == OWN_ENTRIES
    return channel, len(first["log"])


async def assert_played_alike(table, channel, logged):
    here, there = json.loads(await exported(table)), json.loads(await exported(table, channel))
    assert there["game"] == here["game"]
    assert there["summary"] == here["summary"]
    for entry in here["log"] + there["log"]:
        del entry["at"]
    assert there["log"][logged + len(OWN_ENTRIES) :] == here["log"][logged:]


@pytest.mark.parametrize("seed", range(3 * SEARCH))
@pytest.mark.parametrize("ruleset", STATS)
async def test_random_play_goes_on_the_same_in_a_copy(table, dice, ruleset, seed):
    random = Random(f"{ruleset} {seed}")
    await begin(table, ruleset)
    scratch = await carried(table, await exported(table), "scratch")
    for _ in range(30):
        dice.always = random.choice([None, None, 1, 100])
        await make(table, table.channel, random_move(random, table, ruleset))
        if random.random() < 0.1:
            await table.slash(table.gm, "undo")
        if random.random() < 0.2:
            await table.wait(random.choice([30, 600]))
        # Whatever state play has reached must import, and come through unchanged.
        data = await exported(table)
        assert not table.is_refusal(reply := await importing(table, data, scratch)), text(reply)
        assert json.loads(await exported(table, scratch))["game"] == json.loads(data)["game"]

    if (await table.game()).world.running:
        # Real time passes between two commands, and would tell the copies apart.
        await table.do(table.gm, "clock", action="pause")
    channel, logged = await copy_and_compare(table)
    for _ in range(15):
        dice.always = random.choice([1, 3, 40, 100])
        move = random_move(random, table, ruleset)
        if move[1] != "clock":
            await make(table, table.channel, move)
            await make(table, channel, move)
    await assert_played_alike(table, channel, logged)


@pytest.mark.parametrize("ruleset", STATS)
async def test_a_campaign_with_everything_in_it(table, dice, ruleset):
    await with_everything(table, dice, ruleset)
    game = await table.game()
    assert (
        game.world.is_waiting
        and game.world.running
        and game.table.reminders
        and game.table.presets
        and game.people.players
    )

    channel, logged = await copy_and_compare(table)

    dice.always = 2
    for place in (table.channel, channel):
        await make(table, place, (table.ann, "Roll mine", None))
        await make(table, place, (table.gm, "Roll the rest", None))
    await assert_played_alike(table, channel, logged)
    arrived = (await table.campaign(channel)).game
    assert arrived.world.clock == game.world.advance.destination

    await table.wait(3600)
    await assert_played_alike(table, channel, logged)
    assert (
        json.loads(await exported(table, channel))["summary"]["clock"] == arrived.world.clock + 60
    )


async def test_an_arrived_advance_can_still_be_amended_in_the_copy(table, dice):
    await table.start("dark-heresy", {"Mira": "T32 WP35 Int30"})
    dice.always = 100
    await table.tap(table.ann, await table.advance("72h"), "Roll mine")
    stop = (await table.game()).world.advance.stopping_point

    channel, _ = await copy_and_compare(table)
    await make(table, channel, (table.gm, "Stop there", None))
    assert (await table.campaign(channel)).game.world.clock == stop

    stopped = await carried(table, await exported(table, channel), "stopped")
    await table.do(table.ann, "roll", channel=stopped, fate=True, dice="1")
    assert (await table.campaign(stopped)).game.world.characters[0].body.fatigue == 2
    await make(table, stopped, (table.gm, "Continue", None))
    advance = (await table.campaign(stopped)).game.world.advance
    assert (advance.start, advance.destination) == (stop, 80 * 60)
