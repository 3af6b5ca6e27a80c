"""The one chain of upgraders, for documents, undo snapshots, log entries and exports.

Each works on plain JSON and raises it by one version. A released one never changes its meaning.
"""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from hashlib import sha256
from typing import Any, NamedTuple

from bot.services.core.stored.game import VERSION, Campaign
from bot.services.core.stored.ordinary_bonuses import drop_ordinary_bonuses
from bot.services.core.stored.records import LogEntry
from rules.engine.character import MAX_SHIFTS
from rules.gametime import DAY, HOUR
from rules.registry import RULESETS

Json = dict[str, Any]

_SIDES = ("start", "end")
# The files that came with version 2, by their SHA-256. They threw a broken rest away.
_SHIPPED_IN_2 = {
    "5239a789653dd9ace3a7d4840f40d8ba0359d0768815b8c086f7d9cf5048494b": "dnd-5e-2014",
    "00042fb06cfbcd0d19d660be98ff3a0cb17764a46ac51243812f7fa95b2c9233": "dnd-5e-2024",
    "41c42406e8b86275f42654b366cb288031788d10a06c77991bff78eb8e0ffcf4": "pathfinder-2e",
}


class Upgrader(NamedTuple):
    campaign: Callable[[Json], Json]
    game: Callable[[Json], Json]
    log_entry: Callable[[Json], Json]


def upgrade(model: type, data: Json, version: int) -> Json:
    if version not in CHAIN:
        raise ValueError(f"version {version} is not one that this release reads")
    for upgrader in (CHAIN[earlier] for earlier in range(version, VERSION)):
        with _at(""):
            if model is Campaign:
                data = upgrader.campaign(data | {"game": upgrader.game(data["game"])})
            else:
                data = upgrader.log_entry(data) if model is LogEntry else upgrader.game(data)
    return data


@contextmanager
def _at(place: str) -> Iterator[None]:
    """An upgrader trusts the shape of what it gets. This says where that was wrong."""
    try:
        yield
    except (LookupError, TypeError, AttributeError) as error:
        fault = f"it has no {error}" if isinstance(error, KeyError) else "it has the wrong shape"
        raise ValueError(f"{fault} - at `${place and '.'}{place}`") from error


def _campaign_1(campaign: Json) -> Json:
    rolls = [(who, key, _roll_1(die, False)) for who, key, die in campaign["clock_dice"]]
    campaign["game"]["world"]["clock_rolls"] = rolls
    return campaign | {
        "last_step": campaign["top"],
        "undone_steps": list(range(campaign["top"], campaign["depth"], -1)),
        "named_users": campaign["people"],
    }


def _game_1(game: Json) -> Json:
    """Version 1 was flat, so each part finds its own fields and ignores the rest."""
    settings, clock, advance = game.get("settings", {}), game["clock"], game.get("advance") or {}
    options = settings.get("options", {})
    if game["ruleset"] == "dark-heresy":
        options = {"short_sleep": "fresh-day"} | options
    with _at("advance.runs"):
        runs = advance.get("runs", ())
        for run in runs:
            _body_1(run["start"], advance["start"])
        reached = {run["start"]["identity"]["id"]: run.get("waiting_at") for run in runs}
        ahead = _end_1(advance) if any(at is not None for at in reached.values()) else clock
    with _at("characters"):
        for character in game.get("characters", ()):
            times = (character.get("benched_at"), reached.get(character["identity"]["id"]), ahead)
            _body_1(character, next(time for time in times if time is not None))

    def only(*keys: str) -> Json:
        return {key: game[key] for key in keys if key in game}

    table = only("name", "ruleset", "settings", "presets") | {"options": options}
    table |= {"reminders": game.get("notes", []), "log_epoch": game.get("book", 0)}
    world = only("clock", "characters", "card", "running")
    world["reminded_until"] = game.get("notes_told_until", 0)
    if advance:
        with _at("advance"):
            world["advance"] = _advance_1(advance, game, settings.get("secret_rolls") is True)
    people = only("gms", "gm_roles", "players", "importer")
    return {"version": 2, "table": table, "people": people, "world": world}


def _body_1(character: Json, now: int) -> None:
    """Version 1 kept only the day on which Int came back. The last waking is the best guess."""
    body, activity = character["body"], character.get("activity", {})
    day = body.get("intelligence_regained_on")
    if day is not None and day <= now // DAY:
        counted_to = activity.get("since", now) if activity.get("posture") == "asleep" else now
        regained = min(counted_to - body.get("awake", 0), (day + 1) * DAY - 1, now)
        body["intelligence_wait"] = max(0, max(regained, day * DAY) + 20 * HOUR - now)


def _advance_1(advance: Json, game: Json, secret: bool) -> Json:
    present = {character["identity"]["id"]: character for character in game.get("characters", ())}
    for run in advance["runs"]:
        counts = re.findall(r"([0-9,]+) (passed|failed|roll)", run.get("tally", ""))
        run |= {name.replace("roll", "rolled"): int(n.replace(",", "")) for n, name in counts}
        run["is_history"] = advance.get("sealed", False)
        run["end"] = present.get(run["start"]["identity"]["id"], run["start"])
        run["rolls"] = {key: _roll_1(die, secret) for key, die in run.pop("dice", {}).items()}
        run["turning_points"] = [_event_1(event, secret) for event in run.get("turning_points", ())]
    recent = [(who, _event_1(event, secret)) for who, event in advance.get("recent", ())]
    return advance | {"recent": recent, "unchecked": not advance.get("sealed")}


def _end_1(advance: Json) -> Any:
    return advance["destination"] if advance.get("stopped_at") is None else advance["stopped_at"]


def _roll_1(die: list[Any], secret: bool) -> Json:
    value, entered, replaces = die + [None, False, None][len(die) :]
    again = [replaces] if replaces else []
    return {"faces": [value], "entered": entered, "secret": secret, "replaces": again}


def _log_entry_1(entry: Json) -> Json:
    events = [_event_1(event, entry.get("veiled") is True) for event in entry.get("events", ())]
    return entry | {"version": 2, "events": events}


def _event_1(event: Json, secret: bool) -> Json:
    withdrawn = event["text"].startswith("withdrawn: ")
    texts = (event["text"], event.get("veiled", "") if secret else "")
    text, public = (each.removeprefix("withdrawn: ") for each in texts)
    return {
        "minute": event["minute"],
        "kind": "note" if event["kind"] == "withdrawn" else event["kind"],
        "facts": [{"is": "remark", "text": text, "public": public}],
        "roll_key": event.get("die", ""),
        "withdrawn": withdrawn,
    }


def _game_2(game: Json) -> Json:
    table, world = game["table"], game["world"]
    with _at("table"):
        digest = sha256(table.get("rule_file", "").encode(errors="replace")).hexdigest()
    if (key := _SHIPPED_IN_2.get(digest)) and (shipped := RULESETS[key].rule_file):
        table |= {"rule_file": shipped(), "rule_file_corrected": True}
    with _at("world"):
        runs = world["advance"]["runs"] if world.get("advance") else ()
        for character in (*world.get("characters", ()), *(r[s] for r in runs for s in _SIDES)):
            _watch_2(character, world["clock"])
            if table["ruleset"] == "dark-heresy":
                character["body"] = drop_ordinary_bonuses(character["body"])
        if runs:
            world["advance"]["unchecked"] = True
        # An undo step lists orders of its own.
        for holder in (world, game.get("covers") or {}):
            holder["orders"] = [_order_2(order) for order in holder.get("orders", ())]
    return game | {"version": 3}


def _order_2(order: Json) -> Json:
    deed = order | {"is": order["command"]}
    if order["command"] == "routine":
        deed |= {"is": "setroutine", "asleep": order.get("minutes")}
    return {"character_id": order["character_id"], "deed": deed}


def _watch_2(character: Json, clock: int) -> None:
    """Version 2 did not record what kind of rota a watch was, or that a sleep was part of it."""
    watch, rota, activity = (character.get(key) for key in ("watch", "rota", "activity"))
    # Version 1's upgrader lists one character in two places, so this may see them twice.
    if not watch or "kind" in watch:
        return
    activity = activity or {}
    is_long = watch["until"] - max(clock, activity.get("since", 0)) >= DAY
    watch["kind"] = "all day" if is_long or (rota and rota["every"] == rota["length"]) else "night"
    if activity.get("posture") == "asleep" and not activity.get("knockout"):
        activity["by"] = "rota"
        end = min(activity["until"], watch["sleeps"][0][0] if watch["sleeps"] else watch["until"])
        watch["sleeps"] = [[activity.get("since", 0), end], *watch["sleeps"]][:MAX_SHIFTS]


def _unchanged(data: Json) -> Json:
    return data


# By the version that each one reads.
CHAIN = {
    1: Upgrader(_campaign_1, _game_1, _log_entry_1),
    2: Upgrader(_unchanged, _game_2, lambda entry: entry | {"version": 3}),
}
