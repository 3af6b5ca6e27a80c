"""What types can't check in an export: that its parts refer to, and agree with, one another."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from zoneinfo import available_timezones

from msgspec import to_builtins
from msgspec.structs import replace

from bot.services.advance import replay
from bot.services.advance.changed_rules import is_same_story, recheck, retell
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
# Well inside the bounds of the stored types, so that no play can carry a number past them.
LARGEST_NUMBER = 10**11


def checked(work: UnitOfWork, version: int) -> UnitOfWork:
    """Check the imported game, and work its advance out afresh from its rolls."""
    table, world = work.table, work.world
    fields = {field.key: field for field in RULESETS[table.ruleset].options}
    for key, value in table.options.items():
        _require(key in fields, f"it has an unknown rule option, {quoted(key)}")
        _require(fields[key].read(str(value)) == value, f"its option {key} is misspelt")
    _check_rule_file(work)
    for text in (table.name, *(dose.name for dose in table.presets)):
        _require_tidy(text)
    for reminder in table.reminders:
        _require_tidy(reminder.text, MAX_NOTE_TEXT)
    _require(world.clock <= LARGEST_NUMBER, "its clock is past the end of the calendar")
    zones = {player.timezone for player in work.game.people.players.values()}
    unknown = zones and zones - available_timezones()
    _require(not unknown, f"{quoted(min(unknown, default=''))} is no time zone")
    names = {name_key(character.name) for character in world.characters}
    ids = {character.id for character in world.characters}
    _require(
        len(names) == len(ids) == len(world.characters), "two characters share a name or an id"
    )
    waiting = {run.start.id for run in world.advance.waiting} if world.advance else set()
    for character in world.characters:
        # Those who wait for a roll are checked at the advance's start, and replayed from there.
        if character.id not in waiting:
            _check_character(work, character, world.destination)
    in_advance = {run.start.id for run in world.advance.runs} if world.advance else set()
    orders = (*world.orders, *world.later_orders)
    ordered = {order.character_id for order in orders}.union(world.obeyed)
    _require(ordered <= in_advance, "it has an order for someone who is in no advance")
    return _with_advance_checked(work, world.advance, version) if world.advance else work


def _check_rule_file(work: UnitOfWork) -> None:
    key, text = work.table.ruleset, work.table.rule_file
    check = RULESETS[key].check_file
    _require(bool(text) == bool(check), f"{key} {'needs a' if check else 'takes no'} rule file")
    try:
        if check:
            check(text, work.effort)
    except Refusal as mistake:
        raise Refusal(f"I can't use that export's rule file. {mistake}") from None


def _with_advance_checked(work: UnitOfWork, advance: Advance, version: int) -> UnitOfWork:
    _require(advance.start <= advance.end <= advance.destination, "its advance runs backwards")
    ids = {run.start.id for run in advance.runs}
    _require(len(ids) == len(advance.runs), "its advance has a character twice")
    _require(all(key in ids for key, _ in advance.recent), "its advance tells of a stranger")
    _require(len(advance.recent) <= replay.RECENT_EVENTS, "its advance has too many recent events")
    if advance.waiting:
        _check_open(work, advance, version)
        return recheck(work)
    # A finished advance is history: at worst, it can no longer be amended.
    if _agrees(work, advance) and advance.end <= work.world.clock:
        with suppress(Refusal):
            _check_starts(work, advance)
            return recheck(work)
    runs = tuple(replace(run, is_history=True) for run in advance.runs)
    return work.with_world(advance=replace(advance, runs=runs, unchecked=False))


def _check_open(work: UnitOfWork, advance: Advance, version: int) -> None:
    _check_starts(work, advance)
    in_step = advance.clock == work.world.clock
    in_step &= work.world.amendable >= {r.start.id for r in advance.waiting} or version < VERSION
    _require(
        in_step and _agrees(work, advance), "its characters or clock don't match its open advance"
    )
    for run in advance.runs:
        name = run.start.name
        _require(run.waiting_at is None or bool(run.start.owner), f"a die of {name}'s is missing")
        if version == VERSION:
            played = retell(work, advance, run)
            _require(played.rolls.keys() >= run.rolls.keys(), f"{name} has a die that fits no test")
            fits = is_same_story(work, run, played) and played.timeline.character == run.end
            _require(fits, f"the dice of {name} don't lead to their state in the file")


def _check_starts(work: UnitOfWork, advance: Advance) -> None:
    for run in advance.runs:
        _check_character(work, run.start, advance.start)
    check_size(work, advance)


def _agrees(work: UnitOfWork, advance: Advance) -> bool:
    """Whether those who count as unchanged since the advance really are, but for time."""
    present = {character.id: character for character in work.world.characters}
    drifted = work.world.destination > advance.end
    return all(
        run.start.identity == run.end.identity
        and (
            now.id in work.world.obeyed
            or (now.identity == run.end.identity if drifted else now == run.end)
        )
        for run in advance.runs
        if (now := present.get(run.start.id)) and now.changes == run.start.changes
    )


def _check_character(work: UnitOfWork, character: Character, now: int) -> None:
    identity, activity, name = character.identity, character.activity, quoted(character.name)
    now = now if character.benched_at is None else character.benched_at
    _require(clean_name(identity.name) == identity.name, f"the name {name} has stray characters")
    _require(
        not identity.group or clean_group(identity.group) == identity.group,
        f"{name} has a bad group",
    )
    _require(identity.id <= LARGEST_CHARACTER_ID, f"the id of {name} is too large")
    state = to_builtins(character) | {"identity": None}
    _require(all(abs(n) <= LARGEST_NUMBER for n in _numbers(state)), f"{name} has an absurd number")
    fault = work.rules.sheet.find_import_fault(character.body)
    _require(not fault, f"{name} has {fault}")
    _require(identity.npc or not is_secret(character), f"{name} is hidden, but not an NPC")
    _require(not (identity.npc and identity.owner), f"{name} is an NPC with a player")
    _require(activity.since <= now, f"{name} starts to be {activity.posture} in the future")
    if activity.posture != "resting":
        _require(activity.asleep == (activity.until is not None), f"{name} has a wrong waking time")
    for effect in character.effects:
        _require_tidy(effect.dose.name)
    ends = [effect.until for effect in character.effects if effect.until is not None]
    # A repeating test waits through a rest, and is put off only as that ends.
    waited = now - activity.since if activity.posture == "resting" else 0
    ends += [called.due + (waited if called.every else 0) for called in character.called_tests]
    minutes = [planned.minute for planned in character.planned]
    _require(minutes == sorted(minutes), f"the changes that wait for {name} are out of order")
    ends += minutes
    ends += [] if character.up_until is None else [character.up_until]
    if interruption := character.interruption:
        _require(interruption.at <= now, f"{name} is woken in the future")
        ends.append(interruption.until)
    if rota := character.rota:
        edges = [0, *(minute for shift in rota.shifts for minute in shift), rota.length, rota.every]
        _require(all(a <= b for a, b in pairwise(edges)), f"the rota of {name} is out of order")
        ends.append(rota.next_start)
    ids = {called.id for called in character.called_tests}
    _require(len(ids) == len(character.called_tests), f"two tests of {name} share an id")
    ends += [] if activity.until is None else [activity.until]
    if watch := character.tonights_watch:
        edges = [*(minute for sleep in watch.sleeps for minute in sleep), watch.until]
        _require(all(a <= b for a, b in pairwise(edges)), f"the watch of {name} is out of order")
    ends += [character.watch.next_change(now)] if character.watch else []
    overdue = any(end < now for end in ends) or _has_missed_a_test(work.timeline(character, now))
    _require(not overdue, f"{name} has a test, a waking or an effect that is overdue")


def _has_missed_a_test(timeline: Timeline) -> bool:
    """One who was benched in an advance may still owe a test, but never two of one kind."""
    if (owed := timeline.due()) is None:
        return False
    timeline.answer(owed, as_if_passed(timeline.now, owed))
    following = timeline.due()
    return following is not None and following.key == owed.key


def _numbers(value: object) -> Iterator[int]:
    if isinstance(value, dict | tuple | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _numbers(part)
    elif isinstance(value, int):
        yield value


def _require_tidy(text: str, longest: int = MAX_NAME) -> None:
    _require(clean_text(text, longest, "text") == text, f"{quoted(text)} has stray characters")


def _require(holds: bool, fault: str) -> None:
    if not holds:
        raise Refusal(f"That export doesn't add up: {fault}. Nothing was changed.")
