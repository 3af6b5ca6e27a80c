"""Campaigns and characters: setting up, changing, and what bad input gets."""

import discord
import pytest

from tests.table import controls, markdown, text

STATS = "T32 WP35 Int30"
MIRA = {"Mira": STATS}

BAD_INPUT = [
    ("character add", {"name": "X", "stats": "T32 WP35"}, "Intelligence is missing"),
    ("character add", {"name": "X", "stats": "T320 WP35 Int30"}, "0 to 200"),
    ("character add", {"name": "X", "stats": "Human CON12 END20"}, "Human"),
    ("character add", {"name": "mira", "stats": STATS}, "already has"),
    ("character add", {"name": "Party", "stats": STATS}, "can't be a name"),
    ("character add", {"name": "x" * 61, "stats": STATS}, "60 characters"),
    ("character add", {"name": "\u200b", "stats": STATS}, "blank"),
    ("character add", {"name": "X", "stats": STATS, "awake": "-2h"}, "negative"),
    ("character add", {"name": "X", "stats": STATS, "copies": 2}, "Only NPCs"),
    ("character add", {"name": "X", "stats": STATS, "npc": True, "copies": 0}, "1 to 250"),
    ("character add", {"name": "X", "stats": STATS, "npc": True, "copies": 251}, "1 to 250"),
    ("character add", {"name": "party,", "stats": STATS}, "can't be a name"),
    ("character add", {"name": ", Mira", "stats": STATS}, "already has"),
    ("character edit", {"who": "Mira", "bench": False}, "already are"),
    ("character edit", {"who": "Mira", "hidden": True}, "Only NPCs"),
    ("character remove", {"who": "Nobody"}, "Nobody"),
    ("campaign create", {"name": "Two", "ruleset": "other-suns"}, "already played here"),
    ("campaign settings", {"option": "coma", "value": "deep"}, "short or long"),
    ("campaign settings", {"option": "recovery", "value": "rate"}, "no option"),
    ("campaign settings", {"nudge": "soon"}, "soon"),
    ("advance", {"time": "2 months"}, "Months"),
    ("advance", {"time": "11y"}, "ten years"),
    ("advance", {"time": "0"}, "no time at all"),
    ("advance", {"time": "25:00"}, "not a time of day"),
    ("advance", {"time": "Day 1 07:00"}, "not later"),
    ("advance", {"time": "2h please"}, "please"),
    ("roll", {"who": "Mira"}, "No tests are due"),
    ("roll", {"who": "Mira", "dice": "4d6"}, "not a die"),
    ("sleep", {"who": "npcs"}, "nobody in"),
    ("sleep", {"who": ","}, "No character"),
    ("wake", {"who": "Mira"}, "Already awake"),
    ("adjust", {"who": "Mira"}, "Say what changes"),
    ("adjust", {"who": "Mira", "end": 1}, "has no end"),
    ("adjust", {"who": "Mira", "fatigue": 10**9}, "1,000 at most"),
    ("watch", {"who": "Mira", "shift": "1m"}, "200 shifts"),
    ("routine", {"who": "Mira", "pattern": "cycle"}, "needs both"),
    ("effect", {"who": "Mira", "name": "recaf"}, "needs a duration"),
    ("effect", {"who": "Mira", "name": "x", "duration": "1h", "modifier": 999}, "-100 to 100"),
    ("effect", {"who": "Mira", "name": "x", "duration": "1h", "crash": -1}, "0 to 1,000"),
    ("remind", {"time": "1h"}, "needs a note"),
    ("remind", {"time": "1h", "note": "x" * 301}, "300 characters"),
    ("clock", {"action": "pause"}, "No clock is running"),
    ("clock", {"rate": "fast"}, "game minutes per real minute"),
    ("me", {"timezone": "Mars"}, "time zone"),
    ("me", {"quiet": "nights"}, "quiet hours"),
    ("forecast", {"time": "31d"}, "30d"),
    ("lookup", {"stats": "Elf", "awake": "3h"}, "Elf"),
]


async def test_bad_input_gets_a_private_message_that_names_the_cause(table):
    await table.start(characters=MIRA)
    for command, options, cause in BAD_INPUT:
        assert cause in await table.refused(table.slash(table.gm, command, **options)), options


async def test_without_a_campaign_commands_say_how_to_start_one_or_need_none(table):
    assert "/campaign create" in await table.refused(table.slash(table.ann, "status"))
    assert await table.ann.autocomplete(table.channel, "sleep", "who", "") == []
    lookup = await table.do(table.ann, "lookup", stats="human con 12", awake="36")
    assert "stage 5" in text(lookup)
    assert "At 21h" in text(await table.do(table.ann, "lookup", stats="T30", awake="0"))
    assert "Niall Shapero" in text(await table.do(table.ann, "rules", ruleset="other-suns"))
    assert "/campaign create" in text(await table.do(table.ann, "help"))


async def test_a_name_pings_nobody_and_formats_nothing(table):
    name = "@everyone **x** <@1>"
    await table.start(characters={name: STATS})
    replies = [await table.advance("3d", mode="auto")]
    replies += [
        await table.do(table.ann, command) for command in ("status", "log", "sleep", "undo")
    ]
    for reply in replies:
        assert name in text(reply)
        assert not any(raw in markdown(reply) for raw in ("@everyone", "**x**", "<@1>"))
    assert table.pings() == []


@pytest.mark.parametrize(
    ("ruleset", "bad", "good", "written"),
    [
        (
            "dark-heresy",
            {"toughness": "3x"},
            {"toughness": "45", "willpower": "30", "intelligence": "28", "toughness_bonus": "8"},
            "T45 WP30 Int28 TB8",
        ),
        (
            "other-suns",
            {"con": "0"},
            {"species": ["H'Reli"], "con": "12", "max_end": "20"},
            "H'Reli CON12 END20",
        ),
    ],
)
async def test_the_form_keeps_what_was_typed_when_it_is_refused(table, ruleset, bad, good, written):
    await table.start(ruleset)
    form = await table.slash(table.ann, "character add", name="Vex", awake="5h")
    refusal = await table.ann.submit_modal(form, good | bad)
    assert "must be a whole number" in text(refusal)

    again = await table.tap(table.ann, refusal, "Try again")
    assert repr(*bad.values()) in repr(again.modal)
    assert written in text(await table.ann.submit_modal(again, good))
    assert (await table.summary())["characters"]["Vex"]["hours_awake"] == 5


async def test_editing_changes_only_what_is_named_and_the_form_can_clear_a_bonus(table):
    await table.start(characters={"Mira": "T45 WP30 Int28 TB8"})
    assert "T45 WP40 Int28 TB8" in text(
        await table.do(table.ann, "character edit", stats="wp40", name="Mira Voss")
    )
    form = await table.slash(table.ann, "character edit")
    values = {"toughness": "45", "willpower": "40", "intelligence": "28", "toughness_bonus": ""}
    await table.ann.submit_modal(form, values)
    assert (await table.character("Mira Voss")).body.sheet.tb == 4


async def test_with_several_characters_a_picker_asks_which(table):
    await table.start(characters=MIRA)
    await table.do(table.ann, "character add", name="Voss, Kell", stats=STATS)
    picker = await table.slash(table.ann, "sleep", duration="2h")
    options = controls(picker)[0]["options"]
    await table.ann.select(picker.response, [options[1]["value"]])
    assert [c.activity.until for c in (await table.game()).world.characters] == [None, 600]
    assert "already used" in await table.refused(
        table.ann.select(picker.response, [options[0]["value"]])
    )
    await table.do(table.ann, "rest", who="voss,kell, MIRA")
    assert [c.activity.posture for c in (await table.game()).world.characters] == ["resting"] * 2


async def test_who_completes_the_last_name_of_a_list(table):
    await table.start(characters={"Mira": STATS, "Milo": STATS})
    offers = await table.gm.autocomplete(table.channel, "sleep", "who", "mira, MI")
    assert [offer["value"] for offer in offers] == ["mira, Milo"]
    times = await table.gm.autocomplete(table.channel, "advance", "time", "1,5h")
    assert [offer["name"] for offer in times] == ["1,5h → Day 1 09:30"]


async def test_a_benched_character_is_frozen_and_goes_on_where_they_stopped(table):
    await table.start(characters=MIRA)
    await table.do(table.ann, "sleep", duration="3h")
    await table.advance("1h")
    await table.do(table.ann, "character edit", bench=True)
    await table.advance("9d")
    assert "bench" in await table.refused(table.slash(table.ann, "wake"))
    await table.do(table.ann, "character edit", bench=False)
    assert "wakes from 3h of sleep" in text(await table.advance("2h"))


async def test_copies_are_numbered_and_grouped_and_a_character_can_be_handed_over(table):
    await table.start(characters=MIRA)
    await table.do(table.gm, "character add", name="Guard", stats=STATS, npc=True, copies=10)
    await table.do(table.gm, "character edit", who="Guard 3", copies=2)
    await table.do(table.gm, "sleep", who="guard")
    guards = (await table.game()).world.characters[1:]
    assert [(c.name, c.activity.asleep) for c in guards] == [
        (f"Guard {n}", True) for n in range(1, 13)
    ]

    await table.do(table.gm, "character edit", who="Mira", player=table.ben)
    await table.do(table.ben, "sleep")
    assert "no character" in await table.refused(table.slash(table.ann, "wake"))


async def test_a_roster_is_all_or_nothing_and_one_undo(table):
    await table.start(characters=MIRA)
    roster = b"Our party\n\nName;T;WP;Int;Fatigue\nAsh;40;30;30;1\nBel;35;30;30;\n"
    for bad, cause in ((b"MIRA;30;30;30;\n", "already has"), (b"Cor;4x;30;30;\n", "4x")):
        attempt = table.slash(table.ben, "character import", file=("r.csv", roster + bad))
        assert cause in await table.refused(attempt)

    reply = await table.do(table.ben, "character import", file=("r.csv", roster))
    assert "Ash · T40 WP30 Int30" in text(reply)
    ash = await table.character("Ash")
    assert (ash.identity.owner, ash.body.fatigue) == (table.ben.id, 1)
    await table.do(table.ben, "undo")
    assert len((await table.game()).world.characters) == 1

    template = (await table.do(table.ben, "character import")).attachments[0]
    await table.do(table.ben, "character import", file=("r.csv", await template.read()))
    assert len((await table.game()).world.characters) > 1


async def test_a_rule_option_changes_play_and_shows_in_the_rules(table):
    await table.start("other-suns", {"Ada": "Human CON12 END20"})
    await table.do(table.gm, "campaign settings", option="Zone Gap", value="SHIFT")
    await table.advance("12h")
    assert (await table.summary())["characters"]["Ada"]["stage"] == 2
    assert "stage 2" in text(await table.do(table.ann, "lookup", stats="Human CON12", awake="12h"))


async def test_a_thread_inherits_its_parents_campaign_until_the_gm_starts_another(table):
    await table.start(characters=MIRA)
    await table.env.bot.get_channel(table.channel.id).create_thread(
        name="scene", type=discord.ChannelType.public_thread
    )
    await table.env.settle()
    (thread,) = table.channel.threads
    card = await table.do(table.gm, "advance", channel=thread, time="21h")
    await table.wait(300)
    assert "Still waiting" in text(table.public(thread)[-1])
    create = {"channel": thread, "name": "Side", "ruleset": "other-suns"}
    assert "open in this thread" in await table.refused(
        table.slash(table.gm, "campaign create", **create)
    )
    await table.tap(table.ann, card, "Roll mine")

    assert "only its GM" in await table.refused(table.slash(table.ann, "campaign create", **create))
    await table.do(table.gm, "campaign create", **create)
    assert ((await table.campaign(thread)).game.table.name, (await table.game()).table.name) == (
        "Side",
        "Vigil",
    )


async def test_a_campaign_moves_to_another_channel_and_is_deleted_only_on_a_tap(table):
    await table.start(characters=MIRA)
    await table.advance("21h")
    other = table.guild.create_text_channel("elsewhere")
    move = {"channel": other, "name": "vigil"}
    assert "GM of none" in await table.refused(table.slash(table.ann, "campaign move", **move))
    await table.do(table.gm, "campaign move", **move)
    assert await table.campaign() is None
    await table.tap(table.ann, table.public(other)[-1], "Roll mine")

    question = await table.slash(table.gm, "campaign delete", channel=other)
    assert await table.campaign(other)
    await table.tap(table.gm, question, "Delete")
    for name in ("campaigns", "log", "steps", "receipts", "outbox", "messages", "people"):
        assert not await table.rows(name), name


async def test_the_form_saves_to_its_character_whatever_is_renamed_meanwhile(table):
    await table.start(characters={"Mira": STATS, "John": STATS})
    form = await table.slash(table.gm, "character edit", who="Mira")
    await table.do(table.ann, "character edit", name="Voss")
    await table.do(table.ben, "character edit", name="Mira")
    await table.gm.submit_modal(form, {"toughness": "60", "willpower": "35", "intelligence": "30"})
    assert [c.body.sheet.toughness for c in (await table.game()).world.characters] == [60, 32]


async def test_a_benched_party_comes_back_by_the_same_name(table):
    await table.start(characters={"Mira": STATS, "John": STATS})
    for bench in (True, False):
        await table.do(table.gm, "character edit", who="party", bench=bench)
    assert [c.benched_at for c in (await table.game()).world.characters] == [None, None]
