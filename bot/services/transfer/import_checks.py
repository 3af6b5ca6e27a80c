"""Checks that the parts of an imported game agree with one another.

An export can be edited by hand. Its types and ranges are checked as it is read, but those checks
can't see, for example, that two characters share an id. Every check here raises `Refusal`.
"""

from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from zoneinfo import available_timezones

from msgspec import to_builtins
from msgspec.structs import replace

from bot.services.advance import replay
from bot.services.advance.changed_rules import is_same_story, play_under_new_rules, recheck
from bot.services.advance.size import check_size
from bot.services.core.projection import is_secret
from bot.services.core.stored.game import VERSION
from bot.services.core.stored.limits import MAX_NOTE_TEXT
from bot.services.core.unit_of_work import UnitOfWork
from rules.engine.advance import Advance
from rules.engine.character import Character
from rules.engine.dice import as_if_passed
from rules.engine.timeline import Timeline
from rules.errors import Refusal, quoted
from rules.names import MAX_NAME, clean_group, clean_name, clean_text, name_key
from rules.registry import RULESETS

LARGEST_CHARACTER_ID = 10**9
# The largest number that an import may hold. The stored types allow much larger ones, so that
# playing on from here can't take a number out of range.
LARGEST_NUMBER = 10**11


def check_imported_game(work: UnitOfWork, version: int) -> UnitOfWork:
    """Check the imported game, and return it with its advance worked out again from its rolls.

    `version` is the format of the file that the game came from.
    """
    world = work.world
    _check_table(work)
    _require(world.clock <= LARGEST_NUMBER, "its clock is past the end of the calendar")
    _check_time_zones(work)
    _check_characters(work)
    _check_orders(work)
    return _check_and_replay_advance(work, world.advance, version) if world.advance else work


def _check_table(work: UnitOfWork) -> None:
    table = work.table
    fields = {field.key: field for field in RULESETS[table.ruleset].options}
    for key, value in table.options.items():
        _require(key in fields, f"it has an unknown rule option, {quoted(key)}")
        _require(fields[key].read(str(value)) == value, f"its option {key} is misspelt")
    _check_rule_file(work)
    for text in (table.name, *(dose.name for dose in table.presets)):
        _require_tidy(text)
    for reminder in table.reminders:
        _require_tidy(reminder.text, MAX_NOTE_TEXT)


def _check_time_zones(work: UnitOfWork) -> None:
    zones = {player.timezone for player in work.game.people.players.values()}
    # Listing the known zones reads the disk, so it is skipped if there is nothing to check.
    unknown = zones and zones - available_timezones()
    _require(not unknown, f"{quoted(min(unknown, default=''))} is no time zone")


def _check_characters(work: UnitOfWork) -> None:
    world = work.world
    names = {name_key(character.name) for character in world.characters}
    ids = {character.id for character in world.characters}
    _require(
        len(names) == len(ids) == len(world.characters), "two characters share a name or an id"
    )
    waiting = {run.start.id for run in world.advance.waiting} if world.advance else set()
    for character in world.characters:
        # A character who waits for a roll is checked as of the advance's start instead.
        if character.id not in waiting:
            _check_character(work, character, world.destination)


def _check_orders(work: UnitOfWork) -> None:
    world = work.world
    in_advance = {run.start.id for run in world.advance.runs} if world.advance else set()
    orders = (*world.orders, *world.later_orders)
    ordered = {order.character_id for order in orders}.union(world.obeyed)
    _require(ordered <= in_advance, "it has an order for someone who is in no advance")


def _check_rule_file(work: UnitOfWork) -> None:
    key, text = work.table.ruleset, work.table.rule_file
    check = RULESETS[key].check_file
    _require(bool(text) == bool(check), f"{key} {'needs a' if check else 'takes no'} rule file")
    try:
        if check:
            check(text, work.effort)
    except Refusal as mistake:
        raise Refusal(f"I can't use that export's rule file. {mistake}") from None


def _check_and_replay_advance(work: UnitOfWork, advance: Advance, version: int) -> UnitOfWork:
    _require(advance.start <= advance.end <= advance.destination, "its advance runs backwards")
    ids = {run.start.id for run in advance.runs}
    _require(len(ids) == len(advance.runs), "its advance has a character twice")
    _require(all(key in ids for key, _ in advance.recent), "its advance tells of a stranger")
    _require(len(advance.recent) <= replay.RECENT_EVENTS, "its advance has too many recent events")
    if advance.waiting:
        _check_open_advance(work, advance, version)
        return recheck(work)
    # A finished advance that fails these checks is not refused. Its runs are marked as history
    # instead, which only means that they can't be re-rolled or corrected.
    if _characters_match_advance(work, advance) and advance.end <= work.world.clock:
        with suppress(Refusal):
            _check_start_of_advance(work, advance)
            return recheck(work)
    runs = tuple(replace(run, is_history=True) for run in advance.runs)
    return work.with_world(advance=replace(advance, runs=runs, unchecked=False))


def _check_open_advance(work: UnitOfWork, advance: Advance, version: int) -> None:
    """Check that an advance that waits for rolls can be played on from the file's state.

    A file of an earlier format is not required to replay to the same result, since the rules may
    have changed. `recheck` deals with any difference.
    """
    _check_start_of_advance(work, advance)
    in_step = advance.clock == work.world.clock
    in_step &= work.world.amendable >= {r.start.id for r in advance.waiting} or version < VERSION
    _require(
        in_step and _characters_match_advance(work, advance),
        "its characters or clock don't match its open advance",
    )
    for run in advance.runs:
        name = run.start.name
        _require(run.waiting_at is None or bool(run.start.owner), f"a die of {name}'s is missing")
        if version == VERSION:
            played = play_under_new_rules(work, advance, run)
            _require(played.rolls.keys() >= run.rolls.keys(), f"{name} has a die that fits no test")
            fits = is_same_story(work, run, played) and played.timeline.character == run.end
            _require(fits, f"the dice of {name} don't lead to their state in the file")


def _check_start_of_advance(work: UnitOfWork, advance: Advance) -> None:
    for run in advance.runs:
        _check_character(work, run.start, advance.start)
    check_size(work, advance)


def _characters_match_advance(work: UnitOfWork, advance: Advance) -> bool:
    """Whether each character who counts as unchanged is as the advance left them.

    If time has moved on since the advance, only their identity is compared.
    """
    present = {character.id: character for character in work.world.characters}
    time_has_moved_on = work.world.destination > advance.end
    return all(
        run.start.identity == run.end.identity
        and (
            now.id in work.world.obeyed
            or (now.identity == run.end.identity if time_has_moved_on else now == run.end)
        )
        for run in advance.runs
        if (now := present.get(run.start.id)) and now.changes == run.start.changes
    )


def _check_character(work: UnitOfWork, character: Character, now: int) -> None:
    """Check that the character's state is possible at the game minute `now`."""
    now = now if character.benched_at is None else character.benched_at
    name = quoted(character.name)
    _check_identity(character, name)
    state = to_builtins(character) | {"identity": None}
    is_in_range = all(abs(number) <= LARGEST_NUMBER for number in _all_integers_in(state))
    _require(is_in_range, f"{name} has an absurd number")
    fault = work.rules.sheet.find_import_fault(character.body)
    _require(not fault, f"{name} has {fault}")
    _check_activity(character, name, now)
    for effect in character.effects:
        _require_tidy(effect.dose.name)
    _check_plans(character, name)
    is_overdue = any(minute < now for minute in _scheduled_minutes(character, now))
    is_overdue = is_overdue or _has_missed_a_test(work.timeline(character, now))
    _require(not is_overdue, f"{name} has a test, a waking or an effect that is overdue")


def _check_identity(character: Character, name: str) -> None:
    identity = character.identity
    _require(clean_name(identity.name) == identity.name, f"the name {name} has stray characters")
    _require(
        not identity.group or clean_group(identity.group) == identity.group,
        f"{name} has a bad group",
    )
    _require(identity.id <= LARGEST_CHARACTER_ID, f"the id of {name} is too large")
    _require(identity.npc or not is_secret(character), f"{name} is hidden, but not an NPC")
    _require(not (identity.npc and identity.owner), f"{name} is an NPC with a player")


def _check_activity(character: Character, name: str, now: int) -> None:
    activity = character.activity
    _require(activity.since <= now, f"{name} starts to be {activity.posture} in the future")
    if activity.posture != "resting":
        _require(activity.asleep == (activity.until is not None), f"{name} has a wrong waking time")
    if character.interruption:
        _require(character.interruption.at <= now, f"{name} is woken in the future")


def _check_plans(character: Character, name: str) -> None:
    """Check the character's planned changes, rota, called tests and watch."""
    minutes = [planned.minute for planned in character.planned]
    _require(_is_in_order(minutes), f"the changes that wait for {name} are out of order")
    if rota := character.rota:
        edges = [0, *(minute for shift in rota.shifts for minute in shift), rota.length, rota.every]
        _require(_is_in_order(edges), f"the rota of {name} is out of order")
    ids = {called.id for called in character.called_tests}
    _require(len(ids) == len(character.called_tests), f"two tests of {name} share an id")
    if watch := character.tonights_watch:
        edges = [*(minute for sleep in watch.sleeps for minute in sleep), watch.until]
        _require(_is_in_order(edges), f"the watch of {name} is out of order")


def _is_in_order(minutes: list[int]) -> bool:
    return all(earlier <= later for earlier, later in pairwise(minutes))


def _scheduled_minutes(character: Character, now: int) -> Iterator[int]:
    """Yield each minute at which something is set to happen to the character."""
    activity = character.activity
    yield from (effect.until for effect in character.effects if effect.until is not None)
    # A repeating test waits while the character rests, and its time is moved only when they get up.
    rested = now - activity.since if activity.posture == "resting" else 0
    yield from (called.due + (rested if called.every else 0) for called in character.called_tests)
    yield from (planned.minute for planned in character.planned)
    yield from (minute for minute in (character.up_until, activity.until) if minute is not None)
    if character.interruption:
        yield character.interruption.until
    if character.rota:
        yield character.rota.next_start
    if character.watch:
        yield character.watch.next_change(now)


def _has_missed_a_test(timeline: Timeline) -> bool:
    """Whether the same test is due twice over, which shows that one was skipped.

    One due test is allowed, because a character who was benched during an advance may still owe it.
    """
    if (owed := timeline.due()) is None:
        return False
    timeline.answer(owed, as_if_passed(timeline.now, owed))
    following = timeline.due()
    return following is not None and following.key == owed.key


def _all_integers_in(value: object) -> Iterator[int]:
    if isinstance(value, dict | tuple | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _all_integers_in(part)
    elif isinstance(value, int):
        yield value


def _require_tidy(text: str, longest: int = MAX_NAME) -> None:
    """Refuse text that a command would have cleaned up or refused, had a user typed it."""
    _require(clean_text(text, longest, "text") == text, f"{quoted(text)} has stray characters")


def _require(holds: bool, fault: str) -> None:
    if not holds:
        raise Refusal(f"That export doesn't add up: {fault}. Nothing was changed.")
