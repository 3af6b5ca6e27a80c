"""Whatever a campaign holds, everything sent for it fits Discord's limits."""

import csv
import io
import re

import pytest

from bot.services.core.stored.outbox_items import Nudge
from bot.views.advance import card, update
from bot.views.text import length, phone_lines
from tests.table import entries, labels, text

ROSTERS = {
    "dark-heresy": {"Toughness": 45, "Willpower": 35, "Intelligence": 30},
    "other-suns": {"Species": "H'Reli", "CON": 10, "END": 60},
}
FILLERS = {"markdown": "*_~|`", "emoji": "😴🛌🌙🚀🦊"}
TEXT_LIMITS = {"content": 2000, "title": 256, "label": 100, "text": 2048}


def check(payload):
    """Walks any request's body."""
    if isinstance(payload, list):
        for item in payload:
            check(item)
    if not isinstance(payload, dict):
        return
    for key, limit in TEXT_LIMITS.items():
        assert length(payload.get(key) or "") <= limit, key
    assert len(payload.get("custom_id", "")) <= 100
    for embed in payload.get("embeds") or ():
        fields = embed.get("fields", [])
        parts = [embed.get("title", ""), embed.get("description", "")]
        parts += [embed.get("footer", {}).get("text", "")]
        parts += [field["name"] + field["value"] for field in fields]
        assert length(embed.get("description", "")) <= 4096
        assert all(length(field["value"]) <= 1024 for field in fields)
        assert length("".join(parts)) <= 6000
    assert len(payload.get("components") or ()) <= 5
    assert len(payload.get("options") or ()) <= 25
    check(list(payload.values()))


async def crowd(table, ruleset, count, filler):
    """A campaign of characters with 60-character names, all of them Ann's."""
    await table.do(table.gm, "campaign create", name=filler * 12, ruleset=ruleset)
    roster, stats = io.StringIO(), ROSTERS[ruleset]
    names = [f"{number:03}{filler * 12}"[:60] for number in range(count)]
    csv.writer(roster).writerows([["Name", *stats], *([name, *stats.values()] for name in names)])
    await table.do(table.ann, "character import", file=("roster.csv", roster.getvalue().encode()))
    assert [character.name for character in (await table.game()).world.characters] == names
    return names


@pytest.mark.parametrize("ruleset", ROSTERS)
@pytest.mark.parametrize(("count", "filler"), [(50, "markdown"), (50, "emoji"), (250, "markdown")])
async def test_a_crowded_month_fits(table, ruleset, count, filler):
    names = await crowd(table, ruleset, count, FILLERS[filler])
    advance = await table.advance("30d")
    assert "🎲" in text(advance)
    await table.tap(table.ann, advance, "Enter dice")
    await table.do(table.ann, "roll", who=names[-1])
    assert names[-1] in text(advance), "the latest roller is never the one left out"
    await table.do(table.ann, "status")
    await table.wait(300)
    nudge = table.public()[-1]
    await table.tap(table.ann, nudge, "Roll mine")
    assert text(advance).startswith("Now Day 31 08:00")
    assert "more under More, Details" in text(advance)
    details = await table.tap(table.ann, advance, "Details")
    assert "Next" in labels(details)
    if "Spend Fate" in labels(advance):
        await table.tap(table.ann, advance, "Spend Fate")
    for command in ("log", "status", "undo"):
        await table.do(table.gm, command)
    await table.do(table.gm, "log", who=names[0])
    await table.do(table.gm, "campaign settings", board=True)
    check([request.json for request in table.env.http_requests if request.method != "PUT"])


async def test_a_call_to_the_most_players_and_gms_fits(table):
    await table.start(characters={"Mira": "T32 WP35 Int30"}, pace="post")
    await table.advance("30h")
    campaign = await table.campaign()
    users = [2**63 - number for number in range(1, card.MAX_PINGS + 1)]
    nudges = [Nudge(str(user), 1, user) for user in users]
    carrier = update.carrier_for_lone_update(campaign, nudges, "https://discord.com")
    calls = update.calls_that_fit(campaign, carrier, nudges)
    check({"content": update.draw_with_update(campaign, carrier, calls).message.content})
    alerted = card.draw_card(campaign, [*users, *(user - 1000 for user in users)])
    assert len(alerted.pings) == card.MAX_PINGS - 1
    check({"content": alerted.content})


@pytest.mark.parametrize("ruleset", ROSTERS)
async def test_a_rulebook_is_shown_whole(table, ruleset):
    rules = await table.do(table.ann, "rules", ruleset=ruleset)
    assert phone_lines(text(rules)) <= 32
    assert len(entries(rules)) > 1
    for topic in entries(rules):
        await table.pick(table.ann, rules, topic)
        assert "more in" not in text(rules)


@pytest.mark.parametrize("count", [20, 50, 250])
async def test_a_card_counts_everyone_whom_it_leaves_out(table, count):
    names = await crowd(table, "dark-heresy", count, FILLERS["emoji"])
    card = text(await table.advance("30h", mode="auto"))
    left_out = re.search(r"…and (\d+) more", card)
    assert sum(name in card for name in names) + int(left_out[1] if left_out else 0) == count
