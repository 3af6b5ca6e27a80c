"""Hidden NPCs and secret rolls against Fate, typed options, old buttons and handovers."""

import pytest

from bot.services.core.report import Line, Report
from bot.services.core.use_case import use_case
from tests.table import PostedApart, button, text

STATS = "T32 WP35 Int30"


@pytest.fixture(autouse=True)
async def campaign(table):
    await table.start(characters={"Mira": STATS, "John": "T50 WP22 Int30"})
    await table.do(table.gm, "character add", name="Cultist", stats=STATS, npc=True)


def seen(table):
    return "\n".join(text(message) for message in table.channel.history(viewer=table.ann))


async def test_the_status_of_hidden_npcs_alone_is_private(table):
    await table.do(table.gm, "character add", name="Ghoul", stats=STATS, npc=True)
    before = seen(table)
    assert "Cultist" in text(await table.do(table.gm, "status", who="npcs"))
    assert seen(table) == before


@pytest.mark.parametrize("hidden_in_the_advance", [True, False])
async def test_fate_shows_nothing_that_was_taken_while_hidden(table, dice, hidden_in_the_advance):
    dice.always = 100

    async def dose():
        await table.do(table.gm, "effect", who="Cultist", name="Obscura", duration="9d", crash=1)

    if hidden_in_the_advance:
        await dose()
    else:
        await table.do(table.gm, "character edit", who="Cultist", hidden=False)
    await table.do(table.gm, "adjust", who="Mira", fatigue=2)
    await table.advance("30h")
    await table.tap_if_offered(table.gm, table.channel, "Roll the rest")
    await table.do(table.gm, "character edit", who="Cultist", hidden=not hidden_in_the_advance)
    if not hidden_in_the_advance:
        await dose()

    await table.do(table.ann, "roll", fate=True, dice="1")

    assert (await table.game()).world.is_waiting
    await table.do(table.ann, "status")
    await table.slash(table.ann, "status", who="Cultist")
    await table.tap_if_offered(table.ann, table.channel, "Details")
    assert "Obscura" not in seen(table)


@pytest.mark.parametrize(
    ("command", "options", "is_secret"),
    [
        ("sleep", {"who": "Mira, Cultist"}, True),
        ("sleep", {"who": "party, npcs"}, True),
        ("sleep", {"who": "party except Cultist"}, True),
        ("status", {"who": "Mira, Cultist"}, True),
        ("sleep", {"who": "party"}, False),
        ("status", {}, False),
        ("test", {"who": "Mira", "modifier": -10}, False),
    ],
)
async def test_options_that_name_a_hidden_npc_are_never_above_a_public_reply(
    table, command, options, is_secret
):
    result = await table.slash(table.gm, command, **options)
    assert isinstance(result, PostedApart) == is_secret
    assert "Mira" in text(result)
    assert "Cultist" not in seen(table)


@pytest.mark.parametrize(
    ("command", "options"),
    [
        ("test", {"modifier": 3}),
        ("test", {"dc": 17}),
        ("test", {"step": 2, "every": "1h"}),
        ("effect", {"name": "Tea", "duration": "1h", "modifier": 3}),
    ],
)
async def test_nor_are_the_numbers_of_secret_rolls(table, command, options):
    table.channel = table.guild.create_text_channel("other")
    await table.start("dnd-5e-2014", {"Mira": "CON2"})
    await table.do(table.gm, "campaign settings", secret_rolls=True)
    assert isinstance(await table.slash(table.gm, command, who="Mira", **options), PostedApart)
    assert len([message for message in table.public() if "Mira" in text(message)]) == 2


async def test_a_feature_that_forgets_about_hidden_npcs_gives_none_away(table, monkeypatch):
    @use_case
    def careless(work, names, duration):
        npc = next(one for one in work.world.characters if one.name == names)
        work = work.with_timelines([work.timeline(npc)]).as_step(f"/rest {names}")
        return work, Report("", [Line(names, "rests")])

    monkeypatch.setattr("bot.services.characters.sleeping.rest", careless)
    assert (await table.slash(table.gm, "rest", who="Cultist")).response.ephemeral
    await table.do(table.ann, "log")
    assert "Cultist" not in seen(table)


async def test_no_control_acts_on_another_campaign_than_its_own(table):
    roster = ("r.csv", b"Name,Player,T,WP,Int\nAsh,Zed,40,30,30\n")
    menu = (await table.slash(table.gm, "character import", file=roster)).followups[-1]
    status = await table.do(table.ann, "status")
    await table.tap(table.gm, await table.slash(table.gm, "campaign delete"), "Delete")
    await table.start(characters={"Mira": STATS})
    await table.do(table.gm, "character add", name="Spy", stats=STATS, npc=True, copies=4)

    custom_id = menu.components[0]["components"][0]["custom_id"]
    for attempt in (
        table.gm.select(menu, [table.cat], custom_id=custom_id),
        table.ann.click(status, custom_id=button(status, "Sleep")),
    ):
        assert "no longer played here" in await table.refused(attempt)


async def test_a_bot_can_be_neither_gm_nor_player(table):
    robot = table.guild.add_member(table.env.create_user("Robot", bot=True))
    for command, options in (
        ("campaign gm", {"user": robot}),
        ("character edit", {"who": "Mira", "player": robot}),
        ("character add", {"name": "Kell", "stats": STATS, "player": robot}),
    ):
        assert "is a bot" in await table.refused(table.slash(table.gm, command, **options))


async def test_a_handover_that_may_leave_nobody_in_charge_asks_first(table):
    role = table.guild.create_role("Keepers")
    question = await table.slash(table.gm, "campaign gm", role=role, only=True)
    assert "has no GM until" in text(question)
    assert (await table.game()).people.gms == (table.gm.id,)
    await table.tap(table.gm, question, "Hand it over")
    assert (await table.game()).people.gm_roles == (role.id,)


async def test_a_sole_gm_is_warned_before_being_forgotten(table):
    assert "only GM of Vigil" in text(await table.slash(table.gm, "me", forget=True))
    await table.do(table.gm, "campaign gm", user=table.cat)
    assert "only GM" not in text(await table.slash(table.gm, "me", forget=True))


async def test_an_unchanged_pace_keeps_a_custom_nudge_and_deadline(table):
    await table.do(table.gm, "campaign settings", nudge="10m", deadline="2h")
    await table.do(table.gm, "campaign settings", pace="live")
    settings = (await table.game()).table.settings
    assert (settings.nudge, settings.deadline) == (10, 120)


async def test_only_an_advance_that_is_taken_back_is_said_to_be(table):
    await table.do(table.gm, "test", who="Mira")
    await table.do(table.gm, "undo")
    assert "The test at Day 1 08:00 was taken back" in seen(table)
    await table.advance("30h")
    imported = await table.do(table.gm, "import", file=("e.json", await table.export()))
    await table.tap(table.gm, imported, "Confirm players")
    assert "advance to Day 2 14:00 was taken back" not in seen(table)


async def test_a_test_given_to_a_hidden_npc_keeps_its_name_secret_after_the_reveal(table):
    await table.do(table.gm, "character add", name="Guard", stats=STATS, npc=True)
    await table.do(table.gm, "test", who="Guard", name="Possession", every="1h", modifier=-10)
    await table.do(table.gm, "character edit", who="Guard", hidden=False)
    await table.advance("2h")
    assert (await table.character("Guard")).called_tests
    asked = [await table.do(table.ann, name, who="Guard") for name in ("status", "log")]
    assert not any("Possession" in text(message) for message in (*table.public(), *asked))
