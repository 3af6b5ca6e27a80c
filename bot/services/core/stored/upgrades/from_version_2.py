"""Upgrades stored JSON from version 2 to version 3."""

from hashlib import sha256

from bot.services.core.stored.upgrades.plain_json import Json, report_errors_at
from rules.engine.character import MAX_SHIFTS
from rules.gametime import DAY
from rules.registry import RULESETS

# The rule files that came with version 2, by their SHA-256. They had a mistake: a rest that was
# interrupted counted for nothing.
_SHIPPED_RULE_FILES = {
    "5239a789653dd9ace3a7d4840f40d8ba0359d0768815b8c086f7d9cf5048494b": "dnd-5e-2014",
    "00042fb06cfbcd0d19d660be98ff3a0cb17764a46ac51243812f7fa95b2c9233": "dnd-5e-2024",
    "41c42406e8b86275f42654b366cb288031788d10a06c77991bff78eb8e0ffcf4": "pathfinder-2e",
}


def upgrade_campaign(campaign: Json) -> Json:
    """Return the campaign as it is, since the fields around its game did not change."""
    return campaign


def upgrade_game(game: Json) -> Json:
    table, world = game["table"], game["world"]
    _replace_shipped_rule_file(table)
    with report_errors_at("world"):
        runs = world["advance"]["runs"] if world.get("advance") else ()
        in_runs = [run[side] for run in runs for side in ("start", "end")]
        for character in (*world.get("characters", ()), *in_runs):
            _upgrade_watch(character, world["clock"])
            if table["ruleset"] == "dark-heresy":
                character["body"] = drop_ordinary_bonuses(character["body"])
        if runs:
            world["advance"]["unchecked"] = True
        # An undo snapshot has a second list of orders, in `covers`.
        for holder in (world, game.get("covers") or {}):
            holder["orders"] = [_upgrade_order(order) for order in holder.get("orders", ())]
    return game | {"version": 3}


def upgrade_log_entry(entry: Json) -> Json:
    return entry | {"version": 3}


def drop_ordinary_bonuses(body: Json) -> Json:
    """Copy a Dark Heresy body, leaving out any bonus that is just its stat's tens digit.

    Version 2 stored a Toughness Bonus of 3 beside Toughness 38 as if it were unusual. Dropping it
    changes no test, as long as every copy of the body is upgraded: the character's own, and both
    in each run of an advance.
    """
    sheet = dict(body["sheet"])
    for stat in ("toughness", "willpower"):
        if sheet.get(f"{stat}_bonus") == sheet[stat] // 10:
            del sheet[f"{stat}_bonus"]
    return body | {"sheet": sheet}


def _replace_shipped_rule_file(table: Json) -> None:
    """Give the table today's rule file, if it has an unedited one that came with version 2."""
    with report_errors_at("table"):
        digest = sha256(table.get("rule_file", "").encode(errors="replace")).hexdigest()
    if (key := _SHIPPED_RULE_FILES.get(digest)) and (shipped := RULESETS[key].rule_file):
        table |= {"rule_file": shipped(), "rule_file_corrected": True}


def _upgrade_order(order: Json) -> Json:
    deed = order | {"is": order["command"]}
    if order["command"] == "routine":
        deed |= {"is": "setroutine", "asleep": order.get("minutes")}
    return {"character_id": order["character_id"], "deed": deed}


def _upgrade_watch(character: Json, clock: int) -> None:
    """Fill in whether a watch is for a night or all day, and that a sleep is part of the watch.

    Version 2 recorded neither, so both are inferred. The character is changed in place.
    """
    watch, rota, activity = (character.get(key) for key in ("watch", "rota", "activity"))
    # The upgrade from version 1 puts the same dict in `characters` and at the end of a run, so
    # this function may be given a character that it has already upgraded.
    if not watch or "kind" in watch:
        return
    activity = activity or {}
    is_long = watch["until"] - max(clock, activity.get("since", 0)) >= DAY
    watch["kind"] = "all day" if is_long or (rota and rota["every"] == rota["length"]) else "night"
    if activity.get("posture") == "asleep" and not activity.get("knockout"):
        activity["by"] = "rota"
        end = min(activity["until"], watch["sleeps"][0][0] if watch["sleeps"] else watch["until"])
        watch["sleeps"] = [[activity.get("since", 0), end], *watch["sleeps"]][:MAX_SHIFTS]
