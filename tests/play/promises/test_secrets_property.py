"""One game is played twice, with a secret difference. All that a player can see must be equal."""

import re
from itertools import zip_longest
from random import Random

import pytest

from tests.search import SEARCH
from tests.table import controls, labels, text
from tests.transfer.play import OPTIONS, STATS

TIMES = ["1m", "45m", "4h", "9h", "23h", "30h"]
LOOKS = ["status", "log", "remind", "clock", "campaign settings"]
CARD_BUTTONS = ["Roll mine", "Roll one", "Spend Fate", "Details", "More", "Sleep", "Wake", "Rest"]


def visible_move(random, table, ruleset):
    """A user, a command or a button's label, and its options."""
    pick, gm, player = random.choice, table.gm, random.choice([table.ann, table.ben])
    who, time = pick(["Mira", "John", "party"]), pick(TIMES)
    option, value = pick(OPTIONS[ruleset])
    dose = {"name": "Recaf", "duration": time, "modifier": 3, "crash": 1}
    return pick([
        *[(gm, "advance", {"time": pick([*TIMES, "next"])})] * 3,
        (gm, "advance", {"time": time, "mode": pick(["auto", "downtime"])}),
        *[(player, pick(CARD_BUTTONS), None)] * 4,
        *[(gm, "Roll the rest", None)] * 3,
        (gm, pick(["Party sleeps", "Wake party", "+8h", "Stop here"]), None),
        (gm, "test", {"who": who, **pick([{}, {"every": "2h", "step": -10}])}),
        (player, "adjust", {"fatigue": 1}),
        (player, "roll", pick([{}, {"fate": True}])),
        *[(player, pick(["sleep", "rest"]), {"duration": time})] * 2,
        (player, "wake", {}),
        (player, "routine", {"pattern": pick(["nightly", "catnap", "none"])}),
        *[(player, "undo", {})] * 3,
        *[(player, "Redo", None)] * 2,
        (player, "me", {"roll_for_me": pick([False, True])}),
        (player, "remind", {"time": time, "note": "Bells"}),
        (player, "character add", {"name": "Lurker", "stats": STATS[ruleset][0]}),
        (player, "status", {"who": who}),
        (gm, "watch", {"who": "party", **pick([{}, {"every": "1d"}])}),
        (gm, "effect", {"who": who, **dose}),
        (gm, "campaign settings", {"option": option, "value": value}),
        *[(gm, "clock", pick([{"rate": "60"}, {"rate": "600"}, {"action": "pause"}]))] * 2,
    ])  # fmt: skip


def hidden_move(random, ruleset):
    pick, time = random.choice, random.choice(TIMES)
    return pick([
        ("character add", {"name": "Lurker", "stats": STATS[ruleset][2], "npc": True, "copies": 1}),
        (pick(["sleep", "rest"]), {"who": "npcs", "duration": time}),
        ("wake", {"who": "npcs"}),
        ("watch", {"who": "npcs"}),
        ("adjust", {"who": "npcs", "awake": time}),
        ("effect", {"who": "npcs", "name": "Obscura", "duration": time, "crash": 9}),
        ("routine", {"who": "npcs", "pattern": "catnap"}),
    ])  # fmt: skip


class Game:
    """One of the two playings, in a channel of its own."""

    def __init__(self, table, name):
        self.table, self.channel = table, table.guild.create_text_channel(name)

    async def start(self, ruleset, **settings):
        self.table.channel = self.channel
        await self.table.start(ruleset, dict(zip(["Mira", "John"], STATS[ruleset], strict=False)))
        await self.table.do(self.table.gm, "campaign settings", board=True, **settings)

    async def make(self, user, name, options):
        if options is not None:
            return await self.table.slash(user, name, self.channel, **options)
        return await self.table.tap_if_offered(user, self.channel, name)

    def seen(self):
        """Every message that either player has, with its controls, and each post or edit."""
        messages = [
            (
                text(m),
                labels(m),
                [o.get("description") for c in controls(m) for o in c.get("options", ())],
            )
            for player in (self.table.ann, self.table.ben)
            for m in self.channel.history(viewer=player)
        ]
        route = f"/channels/{self.channel.id}/"
        sent = [r.method for r in self.table.env.http_requests if r.path.startswith(route)]
        return [*messages, sent]

    async def files(self):
        log = await self.table.do(self.table.ann, "log", channel=self.channel)
        download = await self.table.tap(self.table.ann, log, "Download")
        return await download.response.attachments[0].read()


async def play_both(table, random, ruleset, games, before_each):
    for _ in range(45):
        move, face = visible_move(random, table, ruleset), random.choice([1, 1, 99])
        for game in games:
            await game.make(*await before_each(game, move, face))
        if random.random() < 0.3:
            await table.wait(random.choice([7, 60, 400]))
        look = (table.ann, random.choice(LOOKS), {})
        for game in games if random.random() < 0.2 else ():
            await game.make(*look)
        for one, other in zip_longest(games[0].seen(), games[1].seen()):
            assert one == other, move
    assert await games[0].files() == await games[1].files()


@pytest.mark.parametrize("seed", range(3 * SEARCH))
@pytest.mark.parametrize("ruleset", STATS)
async def test_hidden_npcs_change_nothing_that_a_player_sees(table, dice, ruleset, seed):
    random, games = Random(f"{ruleset} {seed}"), [Game(table, "plain"), Game(table, "haunted")]
    for game in games:
        await game.start(ruleset)
    await table.do(table.gm, "character add", name="Lurker", stats=STATS[ruleset][1], npc=True)

    async def before_each(game, move, face):
        dice.always = face
        if (await table.campaign(game.channel)).game.world.running:
            # Any command brings the clock up to date, a moment before its timer would have.
            await game.make(table.gm, "log", {})
        if game is games[1] and random.random() < 0.5:
            reply = await game.make(table.gm, *hidden_move(random, ruleset))
            if not table.is_refusal(reply) and random.random() < 0.3:
                await game.make(table.gm, "undo", {})
        return move

    await play_both(table, random, ruleset, games, before_each)
    assert any(c.hidden for c in (await table.game()).world.characters)


@pytest.mark.parametrize("seed", range(3 * SEARCH))
async def test_secret_dice_and_targets_change_nothing_that_a_player_sees(table, dice, seed):
    random, games = Random(seed), [Game(table, "one"), Game(table, "other")]
    for game in games:
        await game.start("dark-heresy", secret_rolls=True)

    async def before_each(game, move, face):
        user, name, options = move
        # A running clock rolls for both games at once, so there the dice can't differ.
        differs = game is games[1] and not (await table.game()).world.running
        dice.always = 100 if face == 99 and differs else face
        return user, name, options | {"modifier": 4} if name == "effect" and differs else options

    await play_both(table, random, "dark-heresy", games, before_each)
    for game in games:
        await game.make(table.gm, "Roll the rest", None)
        await game.make(table.gm, "campaign settings", {"secret_rolls": False})
        await game.make(table.ann, "Details", None)
    assert await games[0].files() == await games[1].files()
    assert not re.search(r"rolled \d", repr(games[1].seen()))
