"""Upgrades stored JSON from version 1 to version 2.

Version 1 kept all of a game's fields side by side, and stored events as finished sentences.
"""

import re
from typing import Any

from bot.services.core.stored.upgrades.plain_json import Json, report_errors_at
from rules.gametime import DAY, HOUR

# In version 2, Dark Heresy gives back a point of Intelligence at most once in this many minutes.
_INTELLIGENCE_WAIT = 20 * HOUR


def upgrade_campaign(campaign: Json) -> Json:
    campaign["game"]["world"]["clock_rolls"] = [
        (character_id, key, _upgrade_roll(die, secret=False))
        for character_id, key, die in campaign["clock_dice"]
    ]
    # `top` was the highest undo step, and `depth` was the highest that had not been undone.
    return campaign | {
        "last_step": campaign["top"],
        "undone_steps": list(range(campaign["top"], campaign["depth"], -1)),
        "named_users": campaign["people"],
    }


def upgrade_game(game: Json) -> Json:
    """Sort the game's fields into `table`, `people` and `world`."""
    _upgrade_bodies(game)
    return {
        "version": 2,
        "table": _make_table(game),
        "people": _pick(game, "gms", "gm_roles", "players", "importer"),
        "world": _make_world(game),
    }


def upgrade_log_entry(entry: Json) -> Json:
    secret = entry.get("veiled") is True
    events = [_upgrade_event(event, secret=secret) for event in entry.get("events", ())]
    return entry | {"version": 2, "events": events}


def _pick(data: Json, *keys: str) -> Json:
    """Copy those of the keys that `data` has."""
    return {key: data[key] for key in keys if key in data}


def _make_table(game: Json) -> Json:
    options = game.get("settings", {}).get("options", {})
    if game["ruleset"] == "dark-heresy":
        # This was the default in version 1, so a campaign that chose nothing keeps playing by it.
        options = {"short_sleep": "fresh-day"} | options
    return _pick(game, "name", "ruleset", "settings", "presets") | {
        "options": options,
        "reminders": game.get("notes", []),
        "log_epoch": game.get("book", 0),
    }


def _make_world(game: Json) -> Json:
    world = _pick(game, "clock", "characters", "card", "running")
    world["reminded_until"] = game.get("notes_told_until", 0)
    if advance := game.get("advance"):
        secret = game.get("settings", {}).get("secret_rolls") is True
        with report_errors_at("advance"):
            world["advance"] = _upgrade_advance(advance, game, secret=secret)
    return world


def _upgrade_bodies(game: Json) -> None:
    """Upgrade every copy of every character's body in place, as of the minute that it is at."""
    clock, advance = game["clock"], game.get("advance") or {}
    with report_errors_at("advance.runs"):
        runs = advance.get("runs", ())
        for run in runs:
            _add_intelligence_wait(run["start"], advance["start"])
        waiting_at = {run["start"]["identity"]["id"]: run.get("waiting_at") for run in runs}
        # While an advance is open, a character who isn't waiting for a roll is already at its end.
        is_open = any(minute is not None for minute in waiting_at.values())
        latest = _end_of_advance(advance) if is_open else clock
    with report_errors_at("characters"):
        for character in game.get("characters", ()):
            times = (
                character.get("benched_at"),
                waiting_at.get(character["identity"]["id"]),
                latest,
            )
            _add_intelligence_wait(character, next(time for time in times if time is not None))


def _add_intelligence_wait(character: Json, now: int) -> None:
    """Work out how long a Dark Heresy character must wait to regain Intelligence again.

    Version 1 stored only the day on which they last regained some. The best guess for the minute
    is when they last woke up, kept within that day.
    """
    body, activity = character["body"], character.get("activity", {})
    day = body.get("intelligence_regained_on")
    if day is None or day > now // DAY:
        return
    awake_until = activity.get("since", now) if activity.get("posture") == "asleep" else now
    woke_at = awake_until - body.get("awake", 0)
    regained_at = max(day * DAY, min(woke_at, (day + 1) * DAY - 1, now))
    body["intelligence_wait"] = max(0, regained_at + _INTELLIGENCE_WAIT - now)


def _upgrade_advance(advance: Json, game: Json, *, secret: bool) -> Json:
    present = {character["identity"]["id"]: character for character in game.get("characters", ())}
    for run in advance["runs"]:
        # The counts were stored as words, such as "2 passed, 1 failed" or "3 rolls".
        counts = re.findall(r"([0-9,]+) (passed|failed|roll)", run.get("tally", ""))
        run |= {name.replace("roll", "rolled"): int(n.replace(",", "")) for n, name in counts}
        run["is_history"] = advance.get("sealed", False)
        run["end"] = present.get(run["start"]["identity"]["id"], run["start"])
        dice, turning_points = run.pop("dice", {}), run.get("turning_points", ())
        run["rolls"] = {key: _upgrade_roll(die, secret=secret) for key, die in dice.items()}
        run["turning_points"] = [_upgrade_event(event, secret=secret) for event in turning_points]
    recent = [
        (character_id, _upgrade_event(event, secret=secret))
        for character_id, event in advance.get("recent", ())
    ]
    return advance | {"recent": recent, "unchecked": not advance.get("sealed")}


def _end_of_advance(advance: Json) -> Any:
    return advance["destination"] if advance.get("stopped_at") is None else advance["stopped_at"]


def _upgrade_roll(die: list[Any], *, secret: bool) -> Json:
    """Convert a list of `[value, entered, replaces]`, whose last items may have been left out."""
    value, entered, replaces = die + [None, False, None][len(die) :]
    earlier_faces = [replaces] if replaces else []
    return {"faces": [value], "entered": entered, "secret": secret, "replaces": earlier_faces}


def _upgrade_event(event: Json, *, secret: bool) -> Json:
    """Keep the event's sentence as a remark. `veiled` was the sentence that players were shown."""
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
