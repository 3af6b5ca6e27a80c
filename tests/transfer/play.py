"""Random play, and the steps of carrying a campaign from one channel to another."""

import json

from tests.table import labels, text

STATS = {
    "dark-heresy": ["T32 WP35 Int30", "T45 WP30 Int28 TB8", "T12 WP20 Int10", "T60 WP95 Int45"],
    "other-suns": ["Human CON12 END20", "Human CON1 END4", "H'Reli CON9 END30", "Ata'a CON18 END9"],
}
OPTIONS = {
    "dark-heresy": [("coma", "long"), ("short_sleep", "delay")],
    "other-suns": [("recovery", "periods"), ("rest_minutes", "5")],
}
ADJUSTABLE = {"dark-heresy": ["fatigue", "intelligence"], "other-suns": ["end"]}
NAMES = ["Mira", "@everyone **x**", 'Zoë "]}" \\ 🌙', "Guard 1"]
TIMES = ["1m", "90m", "4h", "9h", "23h", "30h", "3d", "6d", "next"]


def random_move(random, table, ruleset):
    """A user, a command or a button's label, and options. The bot may well refuse it."""
    pick, gm, player = random.choice, table.gm, random.choice(table.players[:3])
    who, time, stats = pick([*NAMES, "party", "npcs"]), pick(TIMES[:-1]), pick(STATS[ruleset])
    dose = {"name": pick(["Recaf", "Stimm"]), "duration": time, "crash": pick([0, 1, 9])}
    dose |= {
        "modifier": pick([-20, 10]),
        "suspend": pick([False, True]),
        "save": pick([False, True]),
    }
    option, value = pick(OPTIONS[ruleset])
    advancing = [
        (gm, "advance", {"time": pick(TIMES)}),
        (gm, "advance", {"time": pick(TIMES), "mode": pick(["play", "auto", "downtime"])}),
        (player, "roll", pick([{}, {"dice": "3"}, {"fate": True}])),
        (player, pick(["Roll mine", "Roll one"]), None),
        (gm, pick(["Roll the rest", "Stop here"]), None),
        (gm, pick(["Roll the rest", "Stop there", "Continue"]), None),
    ]
    changing = [
        (gm, pick(["sleep", "rest"]), {"who": who, **pick([{}, {"duration": time}])}),
        (gm, "wake", {"who": who}),
        (gm, "watch", {"who": "party", "duration": time, **pick([{}, {"shift": "2h"}])}),
        (gm, "routine", {"who": who, "pattern": pick(["nightly", "catnap", "none"])}),
        (gm, "routine", {"who": who, "pattern": "cycle", "awake": time, "asleep": "3h"}),
        (gm, "effect", {"who": who, **dose}),
        (gm, "effect", {"who": who, "name": dose["name"], "action": "end"}),
        (gm, "adjust", {"who": who, pick(ADJUSTABLE[ruleset]): pick([-9, -1, 1, 9])}),
        (gm, "adjust", {"who": who, "awake": pick(["", "-"]) + time}),
        (gm, "character edit", {"who": who, "bench": pick([False, True])}),
        (gm, "character edit", {"who": who, "stats": stats}),
        (gm, "character edit", {"who": "Guard 1", **pick([{"hidden": False}, {"player": player}])}),
        (gm, "character remove", {"who": pick(NAMES)}),
        (player, "character add", {"name": pick(NAMES), "stats": stats, "awake": time}),
        (player, "remind", {"time": time, "note": "Bells", **pick([{}, {"every": "1d"}])}),
        (player, "me", pick([{"roll_for_me": pick([False, True])}, {"timezone": "Europe/Oslo"}])),
        (
            gm,
            "campaign settings",
            pick([{"option": option, "value": value}, {"secret_rolls": True}]),
        ),
        (gm, "clock", pick([{"rate": "60"}, {"action": "pause"}, {"date": "Day 2 03:00"}])),
    ]
    return pick(pick([advancing, changing]))


async def begin(table, ruleset):
    """Three player characters and two hidden NPCs."""
    await table.start(ruleset, dict(zip(NAMES[:3], STATS[ruleset], strict=False)))
    stats = STATS[ruleset][-1]
    await table.do(table.gm, "character add", name="Guard", stats=stats, npc=True, copies=2)


async def make(table, channel, move):
    user, name, options = move
    if options is not None:
        await table.slash(user, name, channel, **options)
    else:
        await table.tap_if_offered(user, channel, name)


async def exported(table, channel=None, user=None):
    reply = (await table.slash(user or table.gm, "export", channel)).response
    assert reply.ephemeral
    return await reply.attachments[0].read()


def importing(table, data, channel=None, user=None):
    data = data if isinstance(data, bytes) else json.dumps(data).encode()
    return table.slash(user or table.gm, "import", channel, file=("campaign.json", data))


async def carried(table, data, name="elsewhere"):
    """A new channel that holds the export's campaign, with its players confirmed."""
    channel = table.guild.create_text_channel(name)
    reply = await importing(table, data, channel)
    assert "Confirm players" in labels(reply), text(reply)
    await table.tap(table.gm, reply, "Confirm players")
    return channel


async def with_everything(table, dice, ruleset):
    """A campaign that uses every feature, in the middle of an advance."""
    gm = table.gm
    await begin(table, ruleset)
    await table.do(gm, "campaign gm", user=table.players[4], role=table.guild.create_role("GMs"))
    option, value = OPTIONS[ruleset][0]
    await table.do(gm, "campaign settings", pace="post", option=option, value=value)
    await table.do(table.ben, "me", timezone="Europe/Oslo", quiet="23:00-07:00")
    await table.advance("2h", mode="auto")
    await table.do(gm, "character edit", who=NAMES[2], bench=True)
    await table.do(gm, "routine", who="Guard 2", pattern="nightly", at="23:00")
    await table.do(gm, "watch", who="npcs", duration="9d", shift="8h")
    await table.do(gm, "effect", name="Recaf", who="Mira", duration="3d", modifier=1, save=True)
    await table.do(gm, "adjust", who="party", awake="16h", note="A long march")
    await table.do(table.ann, "remind", time="20d", note="The gates open", every="1d")
    await table.do(gm, "clock", rate="1")
    dice.always = 90
    await table.advance("7d")
    await table.do(table.ann, "roll", dice="4")
    if ruleset == "dark-heresy":
        await table.do(table.ann, "roll", dice="99")
        await table.do(table.ann, "roll", fate=True)
