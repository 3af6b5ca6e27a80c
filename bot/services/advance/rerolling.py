"""A failed test is rolled again, once, for whatever the game spends on that."""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from bot.services.advance import replay
from bot.services.advance.advancing import current
from bot.services.advance.elapsed_time import bring_forward
from bot.services.advance.entered_dice import EnteredDice
from bot.services.advance.rolling import Rolled, require_fresh_tap, with_answer_noted
from bot.services.core import who
from bot.services.core.events import Acted
from bot.services.core.unit_of_work import UnitOfWork
from bot.services.core.use_case import Change, use_case
from rules.engine.character import Character
from rules.engine.dice import no_dice
from rules.engine.facts import Event, Tested
from rules.errors import Refusal
from rules.wording import listed


class WhichFailure(NamedTuple):
    """Several could be re-rolled, latest first, and the player must say which."""

    failures: replay.News


@use_case
def reroll_latest(work: UnitOfWork, names: str | None, dice: str | None = None) -> Change[Rolled]:
    runs = work.world.advance.runs if work.world.advance else ()
    likely = [run.start.id for run in runs if run.has_failure_to_reroll]
    characters = who.controlled(work, names, prefer=likely)
    if len(characters) > 1:
        raise Refusal("A re-roll is for one character at a time. Name just one with who.")
    entered = EnteredDice(work, dice) if dice else None
    return _reroll(work, *_failures(work, None, characters)[0], entered)


@use_case
def reroll(
    work: UnitOfWork, card_id: int, seen: int, chosen: str = ""
) -> Change[Rolled | WhichFailure]:
    """Re-roll the caller's only failure, or the one `chosen` by its `key`."""
    work.require_confirmed()
    mine = who.owned(work) or (who.party(work) if work.is_gm else [])
    if not mine:
        raise Refusal("You have no character in this campaign, so nothing to re-roll.")
    candidates = _failures(work, card_id, mine)
    if chosen:
        candidates = [(c, event) for c, event in candidates if key(c, event) == chosen]
        if not candidates:
            raise Refusal("That test is no longer a failure that can be re-rolled.")
    elif len(candidates) > 1 or candidates[0][0].owner != work.caller.user_id:
        return work, WhichFailure(candidates)
    else:
        require_fresh_tap(work, seen)
    return _reroll(work, *candidates[0], None)


def key(character: Character, roll: Event) -> str:
    return f"{character.id}/{roll.roll_key}"


def _failures(
    work: UnitOfWork, card_id: int | None, characters: Sequence[Character]
) -> replay.News:
    name, names = work.rules.presentation.reroll, listed([c.name for c in characters])
    if not name:
        raise Refusal(f"{work.rules.title} has no re-rolls, so every roll stands.")
    advance, ids = current(work, card_id), {character.id for character in characters}
    failed = [run for run in advance.runs if run.start.id in ids and run.has_failure_to_reroll]
    if not failed:
        raise Refusal(f"This advance has no failed roll for {names} that {name} could re-roll.")
    amendable = work.world.amendable
    found = [
        (run.start, event)
        for run in failed
        if run.start.id in amendable
        for event in replay.replay(work, advance, run).failures
    ]
    if not found:
        raise Refusal(f"It is too late to spend {name}: play has moved on for {names}.")
    return sorted(found, key=lambda item: item[1].minute)[::-1]


def _reroll(
    work: UnitOfWork, character: Character, failure: Event, entered: EnteredDice | None
) -> Change[Rolled]:
    advance, world, first = current(work, None), work.world, failure.facts[0]
    assert isinstance(first, Tested)
    asked = failure.minute, first.test
    roll = (entered and entered(*asked)) or replay.random_dice(*asked)
    secret = first.roll.secret or work.table.settings.secret_rolls
    second = {failure.roll_key: replace(roll, secret=secret, replaces=first.roll.faces)}
    action = f"spent {work.rules.presentation.reroll}"
    work = work.plus(Acted(action, True)) if character.hidden else with_answer_noted(work, action)
    answers = {character.id: entered or no_dice}
    work, news = replay.revise(work, advance, advance, answers, lambda run: run.rolls | second)
    if world.clock > advance.end:
        # A running clock has gone on since, and stays where it is.
        (arrived,) = (c for c in work.world.characters if c.id == character.id)
        times = {
            "clock": world.clock,
            "running": world.running,
            "reminded_until": world.reminded_until,
        }
        work, meanwhile = bring_forward(work.with_world(**times), [arrived], advance.end)
        news += meanwhile
    return work, Rolled([character], news, list(entered.left) if entered else ())
