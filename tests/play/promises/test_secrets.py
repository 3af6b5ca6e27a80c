"""No public surface betrays a hidden NPC, or a secret die or target."""

import re

from tests.table import controls, text

STATS = "T32 WP35 Int30"


async def everything_a_player_sees(table, card):
    """Every message, file, suggestion and refusal that a player can get at."""
    ann, seen = table.ann, []

    async def read(result):
        for message in (result.response, *result.followups):
            seen.extend([text(message), repr(controls(message))])
            for file in message.attachments:
                seen.append(file.description or (await file.read()).decode())
        return result

    for command in ("status", "forecast", "remind", "campaign settings", "clock", "export"):
        await read(await table.slash(ann, command))
    for command in ("status", "forecast", "log", "sleep", "character remove"):
        for who in ("party", "npcs", "Mira", "Nobody"):
            result = await read(await table.slash(ann, command, who=who))
            if command == "character remove" and not table.is_refusal(result):
                await read(await table.slash(ann, "undo"))
    more = await read(await table.tap(ann, card, "More"))
    await read(await table.tap(ann, more, "Details"))
    await read(await table.tap(ann, card, "GM"))
    log = await read(await table.slash(ann, "log"))
    for label in ("Download", "Timeline"):
        await read(await table.tap(ann, log, label))
    for command, option in (("status", "who"), ("effect", "name"), ("remind", "cancel")):
        seen.append(repr(await ann.autocomplete(table.channel, command, option, "")))
    return "\n".join([*seen, *map(text, table.public())])


async def with_a_lurker(table):
    await table.start(characters={"Mira": STATS})
    lurker = {"name": "Zargoth", "stats": "T17 WP35 Int30", "npc": True, "group": "Cultists"}
    assert (await table.do(table.gm, "character add", **lurker)).ephemeral


async def test_no_surface_names_a_hidden_npc(table, dice):
    await with_a_lurker(table)
    await table.do(table.gm, "campaign settings", board=True)
    dice.always = 100
    for command, options in (
        ("effect", {"who": "Zargoth", "name": "Obscura", "duration": "1h", "modifier": 5}),
        ("adjust", {"who": "Mira, Zargoth", "intelligence": -5}),
        ("watch", {"who": "Zargoth"}),
        ("wake", {"who": "party, npcs"}),
        ("undo", {}),
        ("wake", {"who": "Cultists, Mira"}),
        ("character edit", {"who": "Zargoth", "copies": 2}),
        ("undo", {}),
        ("forecast", {"who": "Mira, npcs"}),
        ("status", {}),
        ("advance", {"time": "2d", "mode": "auto"}),
        ("roll", {"who": "Zargoth", "fate": True}),
        ("undo", {}),
    ):
        await table.do(table.gm, command, **options)
    card = await table.advance("22h")
    assert "Zargoth" in text(await table.tap(table.gm, card, "GM details"))
    await table.tap(table.gm, card, "Roll the rest")

    seen = await everything_a_player_sees(table, card)
    assert "Mira" in seen
    assert not re.search("zargoth|cultist|obscura|Toughness 17", seen, re.IGNORECASE)


async def test_asking_for_a_hidden_npc_is_the_same_as_asking_for_nobody(table):
    await with_a_lurker(table)
    for command in ("status", "sleep", "log", "forecast", "roll"):
        hidden = await table.refused(table.slash(table.ann, command, who="Zargoth"))
        absent = await table.refused(table.slash(table.ann, command, who="Xyzzyyy"))
        assert hidden.replace("Zargoth", "Xyzzyyy") == absent


async def test_a_command_about_hidden_npcs_alone_posts_nothing_and_next_ignores_them(table):
    await with_a_lurker(table)
    await table.do(table.gm, "campaign settings", board=True)
    before = [(message.id, message.edited_at) for message in table.public()]
    await table.do(table.gm, "sleep", who="npcs", duration="1h")
    undone = await table.do(table.gm, "undo")
    await table.tap(table.gm, undone, "Redo")
    assert [(message.id, message.edited_at) for message in table.public()] == before
    await table.advance("next")
    assert (await table.game()).world.advance.end == 480 + 21 * 60


async def test_a_hidden_name_never_blocks_a_players_and_the_gm_is_told(table):
    await with_a_lurker(table)
    reply = await table.slash(table.ben, "character add", name="zargoth", stats=STATS)
    assert (reply.ephemeral, reply.followups) == (False, [])
    assert [c.name for c in (await table.game()).world.characters] == [
        "Mira",
        "Zargoth 1",
        "zargoth",
    ]

    (notice,) = (await table.slash(table.gm, "help")).followups
    assert notice.ephemeral
    assert "Zargoth 1" in text(notice)
    assert not (await table.slash(table.gm, "help")).followups


async def test_a_revealed_npc_is_public_from_then_on(table):
    await with_a_lurker(table)
    await table.advance("20h")
    assert not (
        await table.do(table.gm, "character edit", who="Zargoth", hidden=False)
    ).flags.ephemeral
    assert "Zargoth" in text(await table.do(table.ann, "status"))
    assert "Toughness 17" not in text(await table.do(table.ann, "log", who="Zargoth"))
    assert "Only their player or the GM" in await table.refused(
        table.slash(table.ann, "sleep", who="Zargoth")
    )


async def test_secret_rolls_show_effects_but_neither_dice_nor_targets(table, dice):
    await table.start()
    await table.do(table.gm, "campaign settings", secret_rolls=True, board=True)
    await table.do(table.ann, "character add", name="Mira", stats=STATS)
    await table.do(table.gm, "effect", who="Mira", name="Recaf", duration="3d", modifier=7)
    dice.always = 97
    await table.advance("24h", mode="auto")
    await table.do(table.gm, "undo")
    card = await table.advance("25h")
    form = await table.tap(table.ann, card, "Enter dice")
    await table.tap(table.ann, card, "Roll one")
    await table.do(table.ann, "roll")
    picker = await table.tap(table.ann, card, "Spend Fate")
    assert "rolled 97" in text(await table.tap(table.gm, card, "GM details"))
    assert "rolled 97" in text(await table.do(table.gm, "log"))
    await table.do(table.gm, "status", who="Mira")
    await table.do(table.gm, "forecast")

    seen = await everything_a_player_sees(table, card) + repr([form.modal, controls(picker)])
    assert "failed · Fatigue 1/3" in seen
    assert not re.search(r"\b97\b|vs \d|= \d|\+7|degree|Chance of", seen)


async def test_the_board_drops_an_npc_who_is_hidden_again_and_ignores_their_events(table):
    await with_a_lurker(table)
    await table.do(table.gm, "character edit", who="Zargoth", hidden=False)
    await table.do(table.gm, "campaign settings", board=True)
    board = table.public()[-1].id
    await table.do(table.gm, "character edit", who="Zargoth", hidden=True)
    await table.do(table.gm, "sleep", who="Zargoth", duration="1h")
    await table.do(table.gm, "clock", rate="60")
    await table.wait(120)

    assert not (await table.character("Zargoth")).activity.asleep
    (shown,) = [text(message) for message in table.public() if message.id == board]
    assert "Zargoth" not in shown
    assert "Day 1 08:00" in shown


async def test_a_players_name_or_group_never_takes_the_gms_orders_for_a_hidden_group(table):
    await with_a_lurker(table)
    await table.do(table.ben, "character add", name="Cultists", stats=STATS)
    assert "Cultists NPCs" in text((await table.slash(table.gm, "help")).followups[0])
    await table.do(table.ann, "character edit", group="cultists npcs")
    assert (await table.character("Zargoth")).identity.group == "Cultists NPCs NPCs"


async def test_a_revealed_npc_keeps_its_group_and_old_name_secret(table):
    await with_a_lurker(table)
    await table.do(table.gm, "character edit", who="Zargoth", name="Merchant", hidden=False)
    seen = await everything_a_player_sees(table, await table.advance("1h"))
    assert "Merchant" in seen
    assert not re.search("zargoth|cultist", seen, re.IGNORECASE)


async def test_a_secret_roll_stays_secret_and_a_later_one_is_not(table, dice):
    await table.start(characters={"Mira": STATS})
    await table.do(table.gm, "campaign settings", secret_rolls=True)
    card = await table.advance("24h")
    await table.do(table.ann, "roll", dice="97")
    await table.do(table.gm, "campaign settings", secret_rolls=False)
    await table.do(table.ann, "roll", dice="11 12")
    details = text(await table.tap(table.ann, card, "Details"))
    assert "97" not in details + text(card)
    assert "entered 11" in details


async def test_a_secret_test_that_cannot_pass_still_asks_for_its_die(table):
    await table.start()
    await table.do(table.gm, "campaign settings", secret_rolls=True)
    await table.do(table.ann, "character add", name="Mira", stats=STATS, awake="38h")
    assert "Toughness · 09:00" in text(await table.advance("1h"))
    assert (await table.summary())["waiting"] == ["Mira"]


async def test_other_suns_keeps_a_secret_modifier_out_of_the_status(table):
    await table.start("other-suns")
    await table.do(table.gm, "campaign settings", secret_rolls=True)
    await table.do(table.ann, "character add", name="Ada", stats="Human CON12 END20", awake="43h")
    await table.do(table.gm, "effect", who="Ada", name="Stim", duration="5h", modifier=77)
    assert "77" not in text(await table.do(table.ann, "status", who="Ada"))
    assert "−77 Stim" in text(await table.do(table.gm, "status", who="Ada"))


async def test_a_rota_may_not_mix_hidden_and_visible(table):
    await with_a_lurker(table)
    assert "hidden NPC" in await table.refused(table.slash(table.gm, "watch", who="Mira, Zargoth"))


async def test_a_players_undo_redo_and_fate_ignore_hidden_steps(table, dice):
    await with_a_lurker(table)
    dice.always = 100
    card = await table.advance("21h", mode="auto")
    await table.do(table.ann, "sleep")
    await table.do(table.gm, "adjust", who="Zargoth", intelligence=-7)
    undone = await table.do(table.ann, "undo")
    await table.do(table.gm, "adjust", who="Zargoth", intelligence=-1)
    await table.tap(table.ann, undone, "Redo")
    await table.do(table.ann, "undo")
    dice.always = 1
    await table.tap(table.ann, card, "Spend Fate")

    characters = (await table.summary())["characters"]
    assert (characters["Mira"]["fatigue"], characters["Zargoth"]["intelligence_loss"]) == (0, 8)
    await table.do(table.gm, "undo")
    assert (await table.summary())["characters"]["Zargoth"]["intelligence_loss"] == 7


async def test_a_roster_row_marked_npc_under_another_heading_stays_hidden(table):
    await table.start()
    roster = b"Name,Type,T,WP,Int\nMira,PC,32,35,30\nThe Informer,NPC,40,30,30\n"
    await table.do(table.gm, "character import", file=("r.csv", roster))
    assert (await table.character("The Informer")).hidden
    assert "Informer" not in "".join(map(text, table.public()))


async def test_a_secret_reroll_that_fails_again_still_shows_that_fate_was_spent(table, dice):
    await table.start(characters={"Mira": STATS})
    await table.do(table.gm, "campaign settings", secret_rolls=True)
    card, dice.always = await table.advance("22h"), 97
    await table.tap(table.ann, card, "Roll mine")
    await table.tap(table.ann, card, "Spend Fate")
    assert "Toughness · again with Fate · failed" in text(card) and "97" not in text(card)
