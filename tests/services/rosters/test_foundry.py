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
    assert read_roster(RULES, data)[:2] == ([EXPECTED[sample]], [])


def actor(system="dark-heresy", toughness=None, shape=None, **more):
    """Toughness 35 before its advance. `shape` is what every characteristic has."""
    stat = {"base": 35, "advance": 0, "unnatural": 0, **(shape or {})}
    characteristics = {
        "toughness": stat | (toughness or {}),
        "willpower": stat,
        "intelligence": stat,
    }
    return {
        "name": "Kest",
        "system": {"characteristics": characteristics},
        "_stats": {"systemId": system},
        **more,
    }


def change(part, value=10, **how):
    return {"key": f"{TOUGHNESS}.{part}", "value": str(value), **(how or {"mode": 2})}


def effect(*changes, **more):
    return {"name": "Hide", "changes": changes, **more}


def item(*effects, kind="trait", **system):
    return {"_id": "i1", "name": "Graft", "type": kind, "system": system, "effects": effects}


def read(document):
    return read_roster(RULES, json.dumps(document).encode())


COUNTED = {"modifier": 0}
WORDED = {"advance": "none", "unnatural": {"base": 0}}
HIDE = effect(change("total"), change("bonus", 1))
KEYED = {"characteristic": {"toughness": {"characteristicModifier": 10, "unnaturalModifier": 2}}}
LISTED = {"characteristic": [{"propertyKey": "toughness", "valueBonus": 5, "unnaturalBonus": 1}]}
SINCE_14 = {"system": {"changes": [change("modifier", 7, type="subtract")]}}

TOTALS = {
    "a fork": (actor("deathwatch", {"advance": 10, "unnatural": 4}), 45, 8),
    "no system": (actor(None, {"advance": 5}), 40, None),
    "a fork that counts advances": (
        actor("fork", {"advance": 2, "modifier": 1}, COUNTED),
        46,
        None,
    ),
    "five advances": (actor("dark-heresy-2nd", {"advance": 5}, COUNTED), 60, None),
    "advances in words": (
        actor("rogue-trader", {"advance": "trained", "unnatural": {"base": 2}}, WORDED),
        50,
        7,
    ),
    "keyed modifiers": (actor("rogue-trader", items=[item(modifiers=KEYED)]), 45, 6),
    "listed modifiers": (actor("rogue-trader", {}, WORDED, items=[item(modifiers=LISTED)]), 40, 5),
    "an actor's effect": (actor(effects=[HIDE]), 45, None),
    "an item's effect": (actor(items=[item(HIDE, equipped=True)]), 45, None),
    "an effect that leaves the bonus": (actor(effects=[effect(change("total"))]), 45, 3),
    "an effect on a part": (actor("rogue-trader", effects=[effect(change("base"))]), 45, None),
    "a mode with a point": (actor(effects=[effect(change("bonus", 2, mode=2.0))]), 35, 5),
    "Foundry 14": (actor("dark-heresy-2nd", {}, COUNTED, effects=[SINCE_14]), 28, None),
    "a copied effect": (
        actor(items=[item(HIDE)], effects=[HIDE | {"origin": "Actor.a.Item.i1"}]),
        45,
        None,
    ),
    "disabled": (actor(effects=[HIDE | {"disabled": True}]), 35, None),
    "expired": (actor(effects=[HIDE | {"duration": {"expired": True}}]), 35, None),
    "for a target": (actor(items=[item(HIDE | {"transfer": False})]), 35, None),
    "unequipped": (actor(items=[item(HIDE, modifiers=KEYED, equipped=False)]), 35, None),
    "another key": (actor(effects=[effect({"key": "system.size", "mode": 5})]), 35, None),
}


@pytest.mark.parametrize("kind", TOTALS)
def test_a_total_is_the_one_on_the_sheet(kind):
    document, toughness, bonus = TOTALS[kind]
    [kest] = read(document).recruits
    assert (kest.stats["toughness"], kest.stats.get("toughness_bonus")) == (toughness, bonus)
    assert (kest.stats["willpower"], kest.unknown) == (35, {})


T, TB = "toughness", "toughness_bonus"
UNSURE = {
    "no base": (actor(toughness={"base": None}), [T], "no base value"),
    "a word": (actor(toughness={"base": "high"}), [T], "base is “high”"),
    "a new advance": (actor(toughness={"advance": "heroic", "unnatural": 1}), [T, TB], "“heroic”"),
    "points or a count": (actor("fork", {"advance": 5}, COUNTED), [T], "points, or a count"),
    "odd points": (actor("fork", {"advance": 2}), [T], "points, or a count"),
    "a stray modifier": (actor(toughness={"modifier": 10}), [T], "modifier of 10"),
    "a fork's own part": (actor("fork", {"damage": 6}), [T], "“damage” of 6"),
    "a multiplier": (actor("fork", {"unnatural": 2}, COUNTED), [TB], "adds its 2 or multiplies"),
    "an override": (actor(effects=[effect(change("bonus", mode=5))]), [TB], "“Hide”"),
    "a formula": (actor(items=[item(effect(change("base", "@psy")))]), [T], "“Graft”"),
    "too late to count": (actor(effects=[effect(change("base"))]), [T], "“Hide”"),
    "a fork's effect": (actor("fork", effects=[HIDE]), [T, TB], "“Hide”"),
    "a carried drug": (actor(items=[item(HIDE, kind="drug")]), [T, TB], "“Graft”"),
    "not installed": (actor(items=[item(modifiers=KEYED, installed=False)]), [T, TB], "“Graft”"),
    "a fork's modifier": (
        actor(items=[item(modifiers={"characteristics": {"toughness": 5}})]),
        [T],
        "“Graft”",
    ),
}


@pytest.mark.parametrize("kind", UNSURE)
def test_a_total_that_is_in_doubt_is_left_to_ask_for(kind):
    document, keys, reason = UNSURE[kind]
    [kest] = read(document).recruits
    assert list(kest.unknown) == keys
    assert all(reason in why for why in kest.unknown.values())
    assert not kest.stats.keys() & set(keys)
    assert kest.stats["willpower"] == 35


def test_a_doubt_names_the_character_and_the_stat():
    [kest] = read(actor(toughness={"base": None})).recruits
    assert kest.unknown == {T: "Kest's Toughness: The export has no base value for it."}


def test_the_remarks_say_what_was_added_and_left_out():
    spare = item(HIDE, equipped=False) | {"name": "Spare"}
    document = actor(items=[item(modifiers=KEYED), spare], effects=[effect(change("total", -3))])
    assert read(document).remarks == [
        "Toughness includes −3 from “Hide” and +10 from “Graft”.",
        "Toughness leaves out what is not equipped: “Spare”.",
        "Toughness Bonus includes +2 from “Graft”.",
        "Toughness Bonus leaves out what is not equipped: “Spare”.",
    ]


@pytest.mark.parametrize("kind", ["npc", "NPC", "npcV2", "dh2-npc", "horde", "creature"])
def test_a_forks_npc_is_an_npc(kind):
    assert read(actor("fork", type=kind)).recruits[0].npc


@pytest.mark.parametrize(
    ("path", "value", "message"),
    [
        ("type", "voidship", "is a “voidship”, not a character"),
        ("system.characteristics", {"might": {}}, "has no Toughness, Willpower or Intelligence"),
        ("system", {"damage": "1d10"}, "it has no system.characteristics"),
        ("name", "NPCs", "“NPCs” can't be a name"),
        ("items", "many", "actor's items, which is “many”"),
        (f"{TOUGHNESS}.base", 195, "Toughness must be .* not “205”"),
        (f"{TOUGHNESS}.unnatural", 50, "Toughness Bonus must be .* not “54”"),
        ("system.fatigue.value", -1, "Fatigue must be .* not “-1”"),
    ],
)
def test_an_unusable_actor_is_explained(path, value, message):
    with pytest.raises(Refusal, match=message):
        read_roster(RULES, edited(path, value))


def test_a_ruleset_without_those_stats_says_so():
    with pytest.raises(Refusal, match=r"plays Other Suns.* no JSON files.* Human CON12 END20"):
        read_roster(ruleset("other-suns"), ACTOR)


DND_ACTOR = {"name": "Tamsin", "type": "character", "system": {"abilities": {"con": {"value": 13}}}}
PATHBUILDER = {"success": True, "build": {"name": "Wren", "class": "Bard", "level": 2}}


@pytest.mark.parametrize("document", [DND_ACTOR, PATHBUILDER, [PATHBUILDER]])
@pytest.mark.parametrize(
    ("key", "advice"),
    [
        ("dnd-5e-2024", "Type /character add with their name and their Constitution save bonus"),
        ("pathfinder-2e", "Type /character add with their name, which is all"),
        ("dark-heresy", "type /character add with .* T32 WP35 Int30"),
    ],
)
def test_another_tools_file_is_refused_with_what_to_type(document, key, advice):
    with pytest.raises(Refusal, match=advice):
        read_roster(ruleset(key), json.dumps(document).encode())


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
