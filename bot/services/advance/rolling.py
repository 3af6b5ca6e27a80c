"""Use cases that roll the tests that an advance waits for, with the bot's dice or typed ones."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from bot.services.advance import replay
from bot.services.advance.advancing import latest_advance
from bot.services.advance.entered_dice import EnteredDice, require_allowed
from bot.services.core import who
from bot.services.core.consequences import Acted, Answered, DeadlinePassed
from bot.services.core.unit_of_work import UnitOfWork
from bot.services.core.use_case import WorkAnd, query, use_case
from rules.engine.advance import Advance, Run
from rules.engine.character import Character
from rules.engine.dice import Roll, Roller, Test
from rules.errors import Refusal
from rules.wording import listed


class Rolled(NamedTuple):
    characters: Sequence[Character]
    news: replay.News
    # Typed dice that no test needed.
    spare_dice: Sequence[int] = ()
    # After a re-roll: how many later rolls are put aside until an earlier test has its dice.
    kept_for_later: int = 0
    # The caller was asked whether they were sure, so their last tap was on that question.
    was_confirmed: bool = False


@use_case
def roll(work: UnitOfWork, names: str | None, dice: str | None = None) -> WorkAnd[Rolled]:
    """`/roll`: roll every test that the named characters owe in the open advance."""
    opened = work.world.open_advance
    likely = [run.start.id for run in opened.waiting] if opened else []
    characters = who.controlled(work, names, prefer=likely)
    if dice and len(characters) > 1:
        raise Refusal("Dice are for one character at a time. Name just one with who.")
    if dice:
        require_allowed(work)
    answer = EnteredDice(work, dice) if dice else work.dice.roll
    waiting = _waiting_runs_of(work, latest_advance(work, None), characters)
    return _apply_dice(work, {run.start.id: answer for run in waiting})


@use_case
def roll_mine(work: UnitOfWork, card_id: int) -> WorkAnd[Rolled]:
    return _apply_dice(
        work, {run.start.id: work.dice.roll for run in _callers_waiting_runs(work, card_id)}
    )


@use_case
def roll_one(work: UnitOfWork, card_id: int, seen: int) -> WorkAnd[Rolled]:
    """Roll only the caller's earliest test. `seen` is the revision that their card showed."""
    earliest = min(_callers_waiting_runs(work, card_id), key=lambda run: run.waiting_at or 0)
    require_fresh_tap(work, seen)

    def first_only(minute: int, test: Test) -> Roll | None:
        awaited = earliest.waiting_for
        is_first = awaited and (minute, test.key) == (earliest.waiting_at, awaited.key)
        return work.dice.roll(minute, test) if is_first else None

    return _apply_dice(work, {earliest.start.id: first_only})


@query
def awaiting_dice(work: UnitOfWork, card_id: int) -> list[Run]:
    """The caller's characters who owe a test, for the **Enter dice** form."""
    require_allowed(work)
    return _callers_waiting_runs(work, card_id)


@use_case
def enter_dice(
    work: UnitOfWork, card_id: int, seen: int, typed: Mapping[str, str]
) -> WorkAnd[Rolled]:
    """Use the dice from the **Enter dice** form. `typed` has the text for each character's id."""
    ids = [run.start.id for run in _callers_waiting_runs(work, card_id)]
    require_fresh_tap(work, seen)
    require_allowed(work)
    answers = {key: EnteredDice(work, typed[str(key)]) for key in ids if str(key) in typed}
    if not answers:
        example = work.rules.presentation.dice_example
        raise Refusal(f"No dice were given. Type them as they fell: {example}.")
    return _apply_dice(work, answers)


@use_case
def roll_the_rest(work: UnitOfWork, card_id: int) -> WorkAnd[Rolled]:
    work.require_gm("roll for everyone")
    advance = latest_advance(work, card_id)
    if not advance.waiting:
        raise Refusal(f"Nothing is left to roll: it arrived at {work.moment(advance.end)}.")
    return _apply_dice(work, _bots_dice_for_all(work, advance), "rolled the rest")


def roll_at_deadline(work: UnitOfWork) -> UnitOfWork:
    if advance := work.world.open_advance:
        work = work.plus(DeadlinePassed(work.world.awaited))
        return _apply_dice(
            work, _bots_dice_for_all(work, advance), "rolled the rest at the deadline"
        )[0]
    return work


def roll_for(work: UnitOfWork, user: int) -> UnitOfWork:
    """Roll all that a user owes, when they have turned on `roll_for_me` or are leaving."""
    waiting = work.world.advance.waiting if work.world.advance else ()
    answers = {run.start.id: work.dice.roll for run in waiting if run.start.owner == user}
    return _apply_dice(work, answers)[0] if answers else work


def with_answer_noted(work: UnitOfWork, action: str) -> UnitOfWork:
    """Log that the caller rolled, and note the revision for `require_fresh_tap`."""
    if (card := work.world.card) and (user := work.caller.user_id):
        work = work.with_world(card=replace(card, answered=card.answered | {user: work.revision}))
    return work.plus(Acted(action), Answered())


def require_fresh_tap(work: UnitOfWork, seen: int) -> None:
    """Refuse a tap on a card that was drawn, at revision `seen`, before the caller last rolled.

    Otherwise a double tap would roll a second test that the player has not seen yet.
    """
    if work.world.card and work.world.card.answered.get(work.caller.user_id or 0, 0) > seen:
        raise Refusal("Your last tap already counted. Use the advance's card to go on.")


def _bots_dice_for_all(work: UnitOfWork, advance: Advance) -> dict[int, Roller]:
    return {run.start.id: work.dice.roll for run in advance.waiting}


def _callers_waiting_runs(work: UnitOfWork, card_id: int) -> list[Run]:
    work.require_confirmed()
    advance, mine = latest_advance(work, card_id), who.owned(work)
    if not mine:
        hint = "Roll the rest rolls for everyone." if work.is_gm else "Add one with /character add."
        raise Refusal(f"You have no character in this campaign. {hint}")
    return _waiting_runs_of(work, advance, mine)


def _waiting_runs_of(
    work: UnitOfWork, advance: Advance, characters: Sequence[Character]
) -> list[Run]:
    """The runs of these characters that wait for dice. Refuses if there are none."""
    ids, waiting = {character.id for character in characters}, advance.waiting
    if theirs := [run for run in waiting if run.start.id in ids]:
        return theirs
    others = listed([run.start.name for run in waiting])
    arrived = f"The advance arrived at {work.moment(advance.end)}."
    state = f"Still waiting for {others}." if others else arrived
    raise Refusal(f"Nothing is left to roll for {listed([c.name for c in characters])}. {state}")


def _apply_dice(
    work: UnitOfWork, answers: Mapping[int, Roller], action: str = "rolled"
) -> WorkAnd[Rolled]:
    advance = latest_advance(work, None)
    work, news = replay.play_further(with_answer_noted(work, action), advance, answers)
    spare = [die for dice in answers.values() if isinstance(dice, EnteredDice) for die in dice.left]
    return work, Rolled([run.start for run in advance.runs if run.start.id in answers], news, spare)
