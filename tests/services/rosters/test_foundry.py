import json
from functools import reduce
from operator import getitem
from pathlib import Path

import pytest

from bot.services.rosters import Recruit, read_roster
from rules.errors import Refusal
from rules.registry import ruleset

SAMPLES = Path(__file__).parent / "samples"
ACTOR = (SAMPLES / "dark-heresy.json").read_bytes()
RULES = ruleset("dark-heresy")
TOUGHNESS = "system.characteristics.toughness"

EXPECTED = {
    "dark-heresy.json": Recruit(
        "Zoë Voss",
        {"toughness": 45, "toughness_bonus": 6, "willpower": 35, "intelligence": 28},
        changes={"fatigue": 2},
    ),
    "dark-heresy-2nd.json": Recruit(
        "Cult Magus",
        {"toughness": 37, "willpower": 50, "willpower_bonus": 8, "intelligence": 33},
        npc=True,
    ),
    "rogue-trader-old.json": Recruit(
        "Captain Hale",
        {"toughness": 36, "willpower": 42, "intelligence": 49},
        changes={"fatigue": 1},
    ),
}


def edited(path, value):
    actor = json.loads(ACTOR)
    *parents, last = path.split(".")
    reduce(getitem, parents, actor)[last] = value
    return json.dumps(actor).encode()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("sample", EXPECTED)
def test_each_system_and_layout_is_read(sample, encoding):
    data = (SAMPLES / sample).read_text("utf-8").encode(encoding)
    assert read_roster(RULES, data) == [EXPECTED[sample]]


def test_only_the_second_edition_system_counts_a_modifier():
    [recruit] = read_roster(RULES, edited(f"{TOUGHNESS}.modifier", 10))
    assert recruit.stats["toughness"] == 45


@pytest.mark.parametrize(
    ("path", "value", "message"),
    [
        ("_stats.systemId", "dnd5e", "don't know the Foundry system “dnd5e”"),
        ("_stats", None, "names no Foundry game system"),
        ("type", "vehicle", "is a vehicle, not a character"),
        ("system", {"damage": "1d10"}, "it has no system.characteristics"),
        ("name", "NPCs", "“NPCs” can't be a name"),
        (f"{TOUGHNESS}.base", None, f"{TOUGHNESS}.base, which is empty"),
        (f"{TOUGHNESS}.base", "high", f"{TOUGHNESS}.base, which is “high”"),
        (f"{TOUGHNESS}.base", 195, "Toughness must be .* not “205”"),
        (f"{TOUGHNESS}.unnatural", 50, "Toughness Bonus must be .* not “54”"),
        ("system.fatigue.value", -1, "Fatigue must be .* not “-1”"),
    ],
)
def test_an_unusable_actor_is_explained(path, value, message):
    with pytest.raises(Refusal, match=message):
        read_roster(RULES, edited(path, value))


def test_a_ruleset_without_those_stats_says_so():
    with pytest.raises(Refusal, match=r"plays Other Suns.* has no Species, CON or END"):
        read_roster(ruleset("other-suns"), ACTOR)


def test_a_campaign_export_is_pointed_to_import():
    with pytest.raises(Refusal, match=r"whole Longwatch campaign.* /import"):
        read_roster(RULES, b'{"format": 1, "summary": {"clock": 0}}')


def test_a_list_of_actors_is_refused():
    with pytest.raises(Refusal, match="one Foundry actor a file"):
        read_roster(RULES, b"[" + ACTOR + b"]")


def test_an_actor_cut_anywhere_is_refused():
    for length in range(1, len(ACTOR.rstrip())):
        with pytest.raises(Refusal, match=r"cut short|not UTF-8"):
            read_roster(RULES, ACTOR[:length])
