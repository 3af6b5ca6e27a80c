"""`/help`, `/rules`, `/lookup`, `/log` and `/undo` say what their reader came for."""

import pytest
from discord import app_commands

from tests.table import controls, entries, text

MIRA = {"Mira": "T32 WP35 Int30"}


async def test_the_menu_of_help_reaches_every_command(table):
    card, read = await table.do(table.ann, "help"), ""
    for task in entries(card):
        await table.pick(table.ann, card, task)
        read += text(card)
    commands = [
        c for c in table.env.bot.tree.walk_commands() if isinstance(c, app_commands.Command)
    ]
    assert [c.qualified_name for c in commands if f"`/{c.qualified_name}`" not in read] == []


async def test_help_links_the_hosts_privacy_policy(table):
    table.settings.privacy_policy_url = "https://example.org/privacy"
    assert controls(await table.do(table.ann, "help"))[-1]["url"] == "https://example.org/privacy"


async def test_the_rules_show_only_the_chosen_options(table):
    await table.start()
    assert "hours of sleep missed" in text(await table.do(table.ann, "rules"))
    await table.do(table.gm, "campaign settings", option="short sleep", value="fresh-day")
    assert "hours of sleep missed" not in text(await table.do(table.ann, "rules"))


async def test_with_no_campaign_the_rules_offer_the_other_games(table):
    rules = await table.do(table.ann, "rules")
    await table.pick(table.ann, rules, "Other Suns")
    assert "Stage 3: rest regains 1D6 END an hour" in text(rules)


async def test_lookup_takes_fatigue_and_shows_the_test_at_that_very_hour(table):
    shown = text(await table.do(table.ann, "lookup", stats="T32", awake="24h", fatigue=1))
    assert "Now, at 24h · Toughness 32 +0 second test −10 fatigued = 22" in shown
    assert "−10 to all tests; collapse at 3/3" in shown


async def test_the_log_says_what_changed_and_still_finds_a_removed_character(table):
    await table.start(characters=MIRA)
    await table.do(table.gm, "campaign settings", deadline="2h")
    await table.do(table.gm, "character edit", who="Mira", player=table.ben)
    log = text(await table.do(table.ann, "log"))
    assert "Deadline: I roll after 2h" in log and f"now plays Mira · <@{table.ben.id}>" in log
    await table.do(table.gm, "character remove", who="Mira")
    assert "joins with T32" in text(await table.do(table.ann, "log", who="mira"))


async def test_a_removed_hidden_npc_is_found_by_the_gm_alone(table):
    await table.start()
    await table.do(table.gm, "character add", name="Lurker", stats=MIRA["Mira"], npc=True)
    unknown = await table.refused(table.slash(table.ann, "log", who="Lurker"))
    await table.do(table.gm, "character remove", who="Lurker")
    assert await table.refused(table.slash(table.ann, "log", who="Lurker")) == unknown
    assert "leaves the campaign" in text(await table.do(table.gm, "log", who="Lurker"))


@pytest.mark.parametrize(
    ("command", "options", "restored"),
    [
        ("adjust", {"who": "Mira", "fatigue": 2}, "Mira · 0h awake · Fatigue 0/3"),
        ("campaign settings", {"nudge": "off"}, "Nudge · after 5m"),
        ("character add", {"name": "Kell", "stats": "T30 WP30 Int30"}, "Kell · is gone"),
        ("advance", {"time": "2h"}, "Now Day 1 08:00"),
    ],
)
async def test_undo_says_what_it_restored(table, command, options, restored):
    await table.start(characters=MIRA)
    await table.do(table.gm, command, **options)
    assert restored in text(await table.do(table.gm, "undo"))


async def test_a_forecast_shows_a_collapse_as_down_and_names_what_the_font_lacks(table):
    await table.start(characters={"美咲": "T32 WP35 Int30"})
    await table.do(table.gm, "adjust", who="party", fatigue=3)
    reply = await table.do(table.ann, "forecast", time="12h")
    assert "In the chart, No. 1 is 美咲." in text(reply)
    assert "美咲: down until Day 1 16:00, then 0%" in reply.attachments[0].description
