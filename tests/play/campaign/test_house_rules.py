"""Campaigns that play by a rule file."""

import json

import pytest

from rules.registry import ruleset
from tests.rules.house.files import NIGHT_SHIFT, night_shift
from tests.table import labels, markdown, text

MIRA = {"Mira": "GRIT12"}


def upload(rule=NIGHT_SHIFT, encoding="utf-8"):
    return "rule.toml", rule.encode(encoding)


def create(table, ruleset="house", **options):
    return table.slash(table.gm, "campaign create", name="Vigil", ruleset=ruleset, **options)


def replace_rule(table, rule):
    return table.slash(table.gm, "campaign rules", file=upload(rule))


async def state(table, name="Mira"):
    one = (await table.summary())["characters"][name]
    return one["level"], one["hours_awake"]


async def test_the_reply_says_the_rule_back_with_first_tests_and_odds(table):
    reply = text(await create(table, rules=upload()))
    for words in (
        "stats like GRIT10",
        "Grit test at 20h awake, then every 4h.",
        "Strain 2 and up: −2 to all rolls",
        "At 20h · Grit test: 3d6 vs 10 · 50% to pass",
        "At 24h, after 1 failure · Grit test: 3d6 vs 10 −1 strained −1 long haul = 8 · 25.9% to",
        # Both tests are failed: 1/2 × 160/216.
        "By 24h: 37%",
    ):
        assert words in reply
    assert (await table.game()).table.rule_file == NIGHT_SHIFT


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
async def test_a_file_as_notepad_saves_it(table, encoding):
    await table.start("house", rules=upload(NIGHT_SHIFT.replace("\n", "\r\n"), encoding))
    assert (await table.game()).table.rule_file == NIGHT_SHIFT


async def test_a_campaign_is_not_created_on_a_missing_or_bad_file(table):
    for options, cause in (
        ({}, "attach its file as rules"),
        ({"ruleset": "dark-heresy", "rules": upload()}, "dark-heresy takes no rule file"),
        ({"rules": upload(night_shift(every="\nevry = 4"))}, "Did you mean every?"),
        ({"rules": upload(night_shift(every='"4 // level"'))}, "by zero when level is 0"),
        ({"rules": upload("")}, "has no keys"),
        ({"rules": upload("#" * 40_000)}, "32,768 at most"),
        ({"rules": upload('title = "Café"', "cp1252")}, "not UTF-8"),
        ({"rules": ("rule.toml", b'title = "\xed\xa0\x80"')}, "not UTF-8"),
    ):
        assert cause in await table.refused(create(table, **options))
    await table.start()
    assert "takes no rule file" in await table.refused(replace_rule(table, NIGHT_SHIFT))


async def test_a_rule_whose_odds_are_too_much_work_still_plays(table):
    rule = night_shift(first=1, every='"(11 + level) / 60"', limit=20, at_most=14, modifiers=None)
    assert "Too much work" in text(await create(table, rules=upload(rule)))
    await table.do(table.ann, "character add", name="Mira", stats="GRIT12")
    await table.advance("2h", mode="auto")
    assert (await state(table))[1] == 2


async def test_an_advance_that_failures_could_make_huge_is_refused(table):
    rule = night_shift(every='"1/6 if level else 100"', failure='"not level"')
    await table.start("house", MIRA, rules=upload(rule))
    assert "100,000 dice" in await table.refused(table.slash(table.gm, "advance", time="700d"))


async def test_entered_dice_a_reroll_and_undo(table, dice):
    await table.start("house", MIRA, rules=upload())
    card = await table.advance("24h")
    assert "takes 3 dice" in await table.refused(table.slash(table.ann, "roll", dice="13"))
    await table.do(table.ann, "roll", dice="6 4 3")
    dice.always = 4
    await table.tap(table.ann, card, "Roll mine")
    assert await state(table) == (2, 24)
    reply = await table.do(table.ann, "roll", fate=True, dice="3 3 4")
    assert "entered 3, 3, 4 with Luck (was 4, 4, 4) · total 10: passed" in text(reply)
    assert await state(table) == (1, 24)
    await table.do(table.gm, "undo")
    assert await state(table) == (0, 0)


async def test_a_dnd_party_from_a_roster_keeps_watch_and_a_routine(table):
    await table.start("dnd-5e-2014")
    assert (await table.game()).table.rule_file == ruleset("dnd-5e-2014").rule_file
    roster = b"Name,CON,REST,Exhaustion,Awake\nA,2,,2,14\nB,-1,4,1,14\nC,+5,,1,14\nD,0,,,14\n"
    await table.do(table.gm, "character import", file=("party.csv", roster))
    await table.do(table.gm, "watch", who="party", duration="8h")
    await table.advance("8h")
    assert [await state(table, name) for name in "ABCD"] == [(1, 0), (0, 0), (0, 0), (0, 0)]

    await table.do(table.gm, "routine", who="party", pattern="nightly", at="08:00", asleep="7h")
    await table.advance("3d")
    assert await state(table, "A") == (0, 0)
    assert "has no re-rolls" in await table.refused(
        table.slash(table.gm, "roll", who="A", fate=True)
    )


async def test_wake_breaks_a_rest(table):
    await table.start("pathfinder-2e", {"Mira": "REST8"})
    await table.advance("16h01")
    assert table.pings()[-1] == [table.ann.id]
    for _ in range(2):
        await table.do(table.ann, "sleep")
        await table.advance("5h")
        await table.do(table.ann, "wake")
    assert (await state(table))[0] == 1
    await table.do(table.ann, "sleep")
    await table.advance("8h")
    assert await state(table) == (0, 0)


async def test_the_dead_are_left_out_until_the_gm_brings_them_back(table, dice):
    await table.start("dnd-5e-2024", {"Mira": "CON2", "Bo": "CON2"})
    assert "24.5%" in text(await table.do(table.ann, "forecast", time="144h"))
    await table.do(table.gm, "effect", who="Mira", name="Draught", duration="1h", crash=5)
    dice.always = 1
    await table.advance("24h", mode="auto")
    await table.do(table.gm, "sleep", who="party")
    assert [one["asleep"] for one in (await table.summary())["characters"].values()] == [
        False,
        True,
    ]
    await table.advance("1w", mode="downtime")
    assert [(await state(table, name))[0] for name in ("Mira", "Bo")] == [6, 0]
    await table.do(table.gm, "adjust", who="Mira", fatigue=-1)
    await table.advance("1w", mode="downtime")
    assert await state(table) == (0, 0)


async def test_secret_rolls_and_hidden_npcs_stay_secret(table, dice):
    await table.start("house", {"Mira": "GRIT17"}, rules=upload(night_shift(at_most='"GRIT + 1"')))
    await table.do(table.gm, "character add", name="Zargoth", stats="GRIT18", npc=True)
    await table.do(table.gm, "campaign settings", secret_rolls=True)
    await table.do(table.gm, "adjust", who="Zargoth", fatigue=3)
    shown, dice.always = len(table.public()), 5
    # She can't fail, and not being asked would tell her so.
    await table.tap(table.ann, await table.advance("20h"), "Roll mine")
    await table.do(table.gm, "campaign rules", file=upload(night_shift(limit=2)))
    seen = [await table.do(table.ann, command) for command in ("status", "log")]
    seen = "\n".join(map(text, [*seen, *table.public()[shown:]]))
    assert "Grit test · passed" in seen
    assert not any(secret in seen for secret in ("Zargoth", "vs 18", "5, 5, 5", "total 15"))
    assert (await state(table, "Zargoth"))[0] == 2


async def test_a_running_clock_asks_for_the_test(table, dice):
    await table.start("house", MIRA, rules=upload())
    await table.do(table.gm, "clock", rate="60")
    await table.wait(21 * 60)
    assert (await table.summary())["waiting"] == ["Mira"]
    await table.do(table.ann, "roll", dice="6 6 6")
    assert await state(table) == (1, 20)


async def test_a_new_file_keeps_levels_clocks_and_the_past_and_is_one_undo(table, dice):
    await table.start("house", MIRA, rules=upload())
    await table.advance("26h")
    await table.do(table.ann, "roll", dice="6 6 6 6 6 6")
    before, wits = await table.game(), '18\n[stats.WITS]\nlabel = "Wits"\nlow = 0\nhigh = 5'
    assert "in force already" in await table.refused(replace_rule(table, NIGHT_SHIFT))
    assert "doesn't fit Mira. WITS is a new stat" in await table.refused(
        replace_rule(table, night_shift(high=wits))
    )
    changes = {"dice": '"d20"', "at_most": '\nat_least = "WITS + n"', "reroll": None, "first": 3}
    rule = night_shift(high=f"{wits}\ndefault = 2", limit=1, **changes)
    reply = text(await replace_rule(table, rule))
    for words in ("Roll d20 for at least", "Mira · Strain 2 → 1", "everyone has WITS 2"):
        assert words in reply
    assert await state(table) == (1, 26)
    assert "3d6 vs 12 · entered 6, 6, 6 · total 18" in text(await table.do(table.ann, "log"))
    assert "DC 9" in text(await table.do(table.ann, "status"))

    await table.do(table.gm, "undo")
    after = await table.game()
    assert (after.table, after.world.characters) == (before.table, before.world.characters)
    await table.advance("2h")
    assert "advance is open" in await table.refused(replace_rule(table, rule))


async def test_a_finished_advance_is_not_retold_against_new_targets(table):
    await table.start("house", MIRA, rules=upload())
    await table.advance("20h")
    await table.do(table.ann, "roll", dice="1 1 1")
    for rule, is_history in ((night_shift(title='"New"'), False), (night_shift(at_most=9), True)):
        await table.do(table.gm, "campaign rules", file=upload(rule))
        assert (await table.game()).world.advance.runs[0].is_history == is_history


async def test_an_export_is_whole_with_an_advance_open(table):
    await table.start("house", MIRA, rules=upload())
    await table.advance("24h")
    await table.do(table.ann, "roll", dice="6 6 6")
    exported, table.channel = await table.export(), table.guild.create_text_channel("elsewhere")
    await table.do(table.gm, "import", file=("vigil.json", exported))
    assert await table.summary() == json.loads(exported)["summary"]
    await table.do(table.gm, "roll", who="Mira", dice="4 4 3")
    assert await state(table) == (2, 24)


async def test_an_export_with_a_bad_rule_or_body_is_refused(table):
    await table.start("house", MIRA, rules=upload())
    exported = await table.export()
    for part, changes, cause in (
        ("table", {"rule_file": "title = "}, "not TOML"),
        ("table", {"rule_file": night_shift(every='"4 // level"')}, "divides by zero"),
        ("table", {"rule_file": ""}, "house needs a rule file"),
        ("body", {"stats": []}, "has stats other than the rule file's GRIT"),
        ("body", {"stats": [["GRIT", 12], ["GRIT", 12]]}, "stats other than"),
        ("body", {"stats": [["min", 12]]}, "is wrong at"),
        ("body", {"stats": [["GRIT", 19]]}, "GRIT 19, outside 3 to 18"),
        ("body", {"level": 4}, "a level or a limit"),
        ("body", {"limit": 9}, "a level or a limit"),
    ):
        game = (document := json.loads(exported))["game"]
        (game["table"] if part == "table" else game["world"]["characters"][0]["body"]).update(
            changes
        )
        file = "vigil.json", json.dumps(document).encode()
        assert cause in await table.refused(table.slash(table.gm, "import", file=file))


async def test_a_rules_texts_stay_text(table, dice):
    odd = "'@everyone <@1> _{0}_ $\\x$ `a'"
    keys = dict.fromkeys(["title", "label", "at_limit", "reroll"], odd)
    rule = night_shift(**keys, levels=f"[{odd}]", modifiers=f"{{ {odd} = -1 }}")
    rule = rule.replace('"Strain"', odd).replace('"Grit test"', odd) + f"\n# Source: {odd}"
    await table.start("house", MIRA, rules=upload(rule))
    dice.always = 6
    await table.tap(table.ann, await table.advance("29h"), "Roll mine")
    replies = [await table.do(table.ann, one) for one in ("status", "forecast", "log", "rules")]
    assert all(odd[1:-1] in text(reply) for reply in replies[:3])
    mistake = await replace_rule(table, f"{odd} = 1\n{rule}")
    for message in (*replies, *table.public(), mistake.response):
        footers = [embed.footer.text or "" for embed in message.embeds]
        shown = markdown(message).removesuffix("".join(footers))
        assert not any(live in shown for live in ("@everyone", "<@1>", " _{0}_", " `a"))
    assert {user for users in table.pings() for user in users} <= {table.ann.id}
    template = await table.do(table.gm, "character import")
    assert b",@" not in await template.attachments[0].read()


async def test_one_who_is_out_of_play_takes_no_orders(table):
    await table.start("dnd-5e-2014", {"Brann": "CON2"})
    await table.do(table.gm, "adjust", who="Brann", fatigue=6)
    status = await table.do(table.ann, "status")
    assert "Brann · out of play · Exhaustion 6/6" in text(status)
    assert "Out of play" in await table.refused(table.tap(table.ann, status, "Sleep"))
    assert "Sleep" not in labels(await table.panel(table.ann, status, "More"))


async def test_one_who_dies_on_a_rota_leaves_it_and_is_called_to_no_test(table):
    await table.start("dnd-5e-2024", {"Brann": "CON2", "Pip": "CON0"})
    await table.do(table.gm, "watch", who="party", every="1d")
    await table.do(table.gm, "adjust", who="Brann", fatigue=6)
    assert "Brann · out of play · Exhaustion 6/6\nDead" in text(await table.advance("5h"))
    assert not (await table.character("Brann")).activity.asleep
    assert "Out of play" in await table.refused(table.slash(table.gm, "test", who="Brann"))


async def test_undoing_a_new_file_gives_the_reroll_back(table):
    await table.start("dnd-5e-2024", {"Brann": "CON2"})
    card = await table.advance("24h")
    await table.do(table.ann, "roll", dice="1")
    harder = ruleset("dnd-5e-2024").rule_file.replace("5 + 5 * n", "6 + 5 * n")
    await table.do(table.gm, "campaign rules", file=("harder.toml", harder.encode()))
    assert "Spend Inspiration" not in labels(card)
    undone = await table.do(table.gm, "undo")
    assert "Spend Inspiration" in labels(card)
    await table.tap(table.gm, undone, "Redo")
    assert "Spend Inspiration" not in labels(card)


async def test_a_called_test_says_that_one_at_the_limit_is_spared(table):
    rule = "\n".join(line for line in NIGHT_SHIFT.splitlines() if not line.startswith("knockout"))
    await table.start("house", MIRA, rules=upload(rule))
    await table.do(table.gm, "adjust", who="Mira", fatigue=20)
    assert "skipped at the limit" in text(await table.do(table.gm, "test", who="Mira"))
