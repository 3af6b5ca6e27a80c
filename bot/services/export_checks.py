"""What types can't check in an export: that its parts refer to, and agree with, one another."""

from collections.abc import Iterator
from dataclasses import astuple, replace
from itertools import pairwise

from bot.services import runs
from bot.services.advancing import check_size
from bot.services.limits import MAX_ADVANCE_DICE, MAX_NOTE_TEXT
from bot.services.players import timezones
from bot.services.turn import Turn
from rules.advance import Advance, summarise
from rules.character import MAX_NAME, Character
from rules.errors import Refusal, quoted
from rules.names import clean_group, clean_name, clean_text, name_key
from rules.registry import RULESETS
from rules.stats import Values

LARGEST_CHARACTER_ID = 10**9
# Well inside the bounds of the stored types, so that no play can carry a number past them.
LARGEST_NUMBER = 10**11


def check_options(ruleset: str, options: Values) -> None:
    fields = {field.key: field for field in RULESETS[ruleset].options}
    for key, value in options.items():
        _require(key in fields, f"it has an unknown rule option, {quoted(key)}")
        _require(fields[key].read(str(value)) == value, f"its option {key} is misspelt")


def check_game(turn: Turn) -> None:
    """Check the turn's game, and work its advance out afresh from its dice."""
    game = turn.game
    for text in (game.name, *(dose.name for dose in game.presets)):
        _require_tidy(text)
    for note in game.notes:
        _require_tidy(note.text, MAX_NOTE_TEXT)
    _require(game.clock <= LARGEST_NUMBER, "its clock is past the end of the calendar")
    for player in game.players.values():
        _require(
            player.timezone in timezones().values(), f"{quoted(player.timezone)} is no time zone"
        )
    names = {name_key(character.name) for character in game.characters}
    ids = {character.id for character in game.characters}
    _require(len(names) == len(ids) == len(game.characters), "two characters share a name or an id")
    if game.advance:
        turn.update(advance=_replayed(turn, game.advance))
    for character in game.characters:
        # Those in an open advance were checked at its start, and replayed from there.
        if not turn.game.is_waiting or character.benched_at is not None:
            _check_character(turn, character, game.clock)


def _replayed(turn: Turn, advance: Advance) -> Advance:
    _require(advance.start <= advance.end <= advance.destination, "its advance runs backwards")
    ids = {run.start.id for run in advance.runs}
    _require(len(ids) == len(advance.runs), "its advance has a character twice")
    _require(all(key in ids for key, _ in advance.recent), "its advance tells of a stranger")
    _require(len(advance.recent) <= runs.RECENT_EVENTS, "its advance has too many recent events")
    _require(sum(len(run.dice) for run in advance.runs) <= MAX_ADVANCE_DICE, "it has too many dice")
    check_size(turn, advance)
    fresh, ends = [], set()
    for run in advance.runs:
        _check_character(turn, run.start, advance.start)
        played = runs.replay(turn, advance, run)
        _require(played.dice == run.dice, f"{run.start.name} has a die that fits no test")
        if played.waiting:
            awaited = run.start.identity.owner and not played.waiting.rolled_by_bot
            _require(
                bool(awaited) and not advance.sealed, f"a die of {run.start.name}'s is missing"
            )
        fresh.append(summarise(run.start, played))
        ends.add(played.timeline.character)
    advance = replace(advance, runs=tuple(fresh))
    playing = {character for character in turn.game.characters if character.benched_at is None}
    agrees = ends == playing and advance.clock == turn.game.clock
    _require(agrees or not advance.waiting, "its characters or clock don't match its open advance")
    # Someone edited the file after the advance arrived, which is a change like any other.
    return advance if agrees else replace(advance, sealed=True)


def _check_character(turn: Turn, character: Character, now: int) -> None:
    identity, activity, name = character.identity, character.activity, quoted(character.name)
    now = now if character.benched_at is None else character.benched_at
    _require(clean_name(identity.name) == identity.name, f"the name {name} has stray characters")
    _require(
        not identity.group or clean_group(identity.group) == identity.group,
        f"{name} has a bad group",
    )
    _require(identity.id <= LARGEST_CHARACTER_ID, f"the id of {name} is too large")
    state = astuple(character)[1:]
    _require(all(abs(n) <= LARGEST_NUMBER for n in _numbers(state)), f"{name} has an absurd number")
    _require(identity.npc or not identity.hidden, f"{name} is hidden, but not an NPC")
    _require(not (identity.npc and identity.owner), f"{name} is an NPC with a player")
    _require(activity.since <= now, f"{name} starts to be {activity.posture} in the future")
    if activity.posture != "resting":
        _require(activity.asleep == (activity.until is not None), f"{name} has a wrong waking time")
    for effect in character.effects:
        _require_tidy(effect.dose.name)
    ends = [effect.until for effect in character.effects]
    ends += [] if activity.until is None else [activity.until]
    if watch := character.watch:
        edges = [*(minute for sleep in watch.sleeps for minute in sleep), watch.until]
        _require(all(a <= b for a, b in pairwise(edges)), f"the watch of {name} is out of order")
        ends.append(edges[0])
    overdue = turn.rules.due(character.body, "awake", ()) or any(end < now for end in ends)
    _require(not overdue, f"{name} has a test, a waking or an effect that is overdue")


def _numbers(values: tuple[object, ...]) -> Iterator[int]:
    for value in values:
        if isinstance(value, tuple):
            yield from _numbers(value)
        elif isinstance(value, int):
            yield value


def _require_tidy(text: str, longest: int = MAX_NAME) -> None:
    _require(clean_text(text, longest, "text") == text, f"{quoted(text)} has stray characters")


def _require(holds: bool, fault: str) -> None:
    if not holds:
        raise Refusal(f"That export doesn't add up: {fault}. Nothing was changed.")
