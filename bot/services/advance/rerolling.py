"""Replaces a roll: by a re-roll that a player pays for (Fate), or by the GM's correction."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from bot.services.advance import replay
from bot.services.advance.advancing import latest_advance
from bot.services.advance.between_advances import play_again
from bot.services.advance.entered_dice import EnteredDice, require_allowed
from bot.services.advance.rolling import Rolled, require_fresh_tap, with_answer_noted
from bot.services.core import who
from bot.services.core.consequences import Acted, Answered
from bot.services.core.errors import AreYouSure
from bot.services.core.projection import is_secret
from bot.services.core.unit_of_work import UnitOfWork
from bot.services.core.use_case import WorkAnd, query, use_case
from rules.engine.advance import Played, Run, play
from rules.engine.character import Character
from rules.engine.dice import Roll, Roller, Test, as_if_passed, no_dice
from rules.engine.facts import Event, Tested
from rules.engine.text.typed_dice import Mistyped
from rules.errors import Refusal
from rules.wording import listed


class WhichFailure(NamedTuple):
    """The failures that could be re-rolled, latest first. The player must choose one."""

    failures: replay.News


Rerolled = Rolled | WhichFailure


@use_case
def reroll_latest(
    work: UnitOfWork, names: str | None, dice: str | None = None
) -> WorkAnd[Rerolled]:
    """`/roll fate`: re-roll one character's latest failure, with typed `dice` if any are given."""
    characters = who.controlled(work, names, prefer=list(work.world.can_reroll))
    if len(characters) > 1:
        raise Refusal("A re-roll is for one character at a time. Name just one with who.")
    return _reroll(work, *_failures_to_reroll(work, None, characters)[0], dice or "")


@use_case
def reroll(work: UnitOfWork, card_id: int, seen: int, chosen: str = "") -> WorkAnd[Rerolled]:
    """Re-roll the caller's only failure, or the one `chosen` by its `key`."""
    work.require_confirmed()
    mine = who.known(work) if work.is_gm and chosen else rerolls_for(work)
    if not mine:
        raise Refusal("You have no character in this campaign, so nothing to re-roll.")
    candidates = _failures_to_reroll(work, card_id, mine)
    if chosen:
        candidates = [(c, event) for c, event in candidates if key(c, event) == chosen]
        if not candidates:
            raise Refusal("That test is no longer a failure that can be re-rolled.")
    elif len(candidates) > 1 or candidates[0][0].owner != work.caller.user_id:
        return work, WhichFailure(candidates)
    else:
        require_fresh_tap(work, seen)
    return _reroll(work, *candidates[0], dice="")


@query
def correctable_rolls(work: UnitOfWork, card_id: int) -> replay.News:
    """The rolls that players typed in and the GM can still correct, latest first."""
    work.require_gm("correct a die")

    def entered(played: Played) -> list[Event]:
        return [
            e for e in played.timeline.events if e.roll_key and played.rolls[e.roll_key].entered
        ]

    latest_advance(work, card_id)
    if found := _chosen_rolls(work, with_entered_dice(work), entered):
        return found
    raise Refusal("This advance has no entered die that can still be corrected.")


@use_case
def correct(work: UnitOfWork, card_id: int, chosen: str, dice: str) -> WorkAnd[Rolled]:
    """Put the right `dice` in place of a mistyped roll, which is `chosen` by its `key`."""
    found = [pair for pair in correctable_rolls.act(work, card_id)[1] if key(*pair) == chosen]
    if not found:
        raise Refusal("That die can no longer be corrected.")
    (character, event), entered = found[0], EnteredDice(work, dice)
    first = _tested(event)
    right = entered(event.minute, first.test)
    if right is None or entered.left or right.faces == first.roll.faces:
        raise Mistyped("Give just the dice of that one test, as they really fell.")
    roll = replace(first.roll, faces=right.faces, mistyped=first.roll.faces)
    work = work.plus(Acted("corrected a die", is_secret(character)), Answered())
    work, news = _with_roll_replaced(work, character, event, roll, no_dice)
    return work, Rolled(
        [character], news, kept_for_later=_count_kept_for_later(work, character, news)
    )


def rerolls_for(work: UnitOfWork) -> list[Character]:
    """Those for whom the caller may re-roll: their own, or the party for a GM with none."""
    return who.owned(work) or (who.party(work) if work.is_gm else [])


def with_entered_dice(work: UnitOfWork) -> set[int]:
    """The ids of the characters who have a typed roll that can still be corrected."""
    runs = work.world.advance.runs if work.world.advance else ()
    ids = {
        run.start.id
        for run in runs
        if any(roll.entered and roll.faces for roll in run.rolls.values())
    }
    return ids & work.world.amendable


def key(character: Character, roll: Event) -> str:
    """The value that stands for one roll in a menu."""
    return f"{character.id}/{roll.roll_key}"


def _failures_to_reroll(
    work: UnitOfWork, card_id: int | None, characters: Sequence[Character]
) -> replay.News:
    name, names = work.rules.presentation.reroll, listed([c.name for c in characters])
    if not name:
        raise Refusal(f"{work.rules.title} has no re-rolls, so every roll stands.")
    advance, ids = latest_advance(work, card_id), {character.id for character in characters}
    if not any(run.start.id in ids and run.has_failure_to_reroll for run in advance.runs):
        raise Refusal(f"This advance has no failed roll for {names} that {name} could re-roll.")
    if found := _chosen_rolls(work, ids & work.world.can_reroll, lambda played: played.failures):
        return found
    raise Refusal(f"It is too late to spend {name}: play has moved on for {names}.")


def _chosen_rolls(
    work: UnitOfWork, ids: set[int], choose: Callable[[Played], list[Event]]
) -> replay.News:
    """Play these characters' runs again, and list the rolls that `choose` picks, latest first."""
    advance = latest_advance(work, None)
    runs = (run for run in advance.runs if run.start.id in ids)
    found = [(run.start, e) for run in runs for e in choose(replay.replay(work, advance, run))]
    return sorted(found, key=lambda item: item[1].minute)[::-1]


def _reroll(work: UnitOfWork, character: Character, failure: Event, dice: str) -> WorkAnd[Rerolled]:
    if dice:
        require_allowed(work)
    first, entered = _tested(failure), EnteredDice(work, dice) if dice else None
    _ask_before_discarding_a_reroll(work, character, failure)
    asked = failure.minute, first.test
    roll = (entered and entered(*asked)) or work.dice.roll(*asked)
    secret = first.roll.secret or work.table.settings.secret_rolls
    action = f"spent {work.rules.presentation.reroll}"
    if is_secret(character):
        work = work.plus(Acted(action, secret=True))
    else:
        work = with_answer_noted(work, action)
    roll = replace(
        first.roll,
        faces=roll.faces,
        entered=roll.entered,
        secret=secret,
        replaces=first.roll.faces,
        mistyped=(),
    )
    work, news = _with_roll_replaced(work, character, failure, roll, entered or no_dice)
    spare = list(entered.left) if entered else []
    kept = _count_kept_for_later(work, character, news)
    return work, Rolled([character], news, spare, kept, was_confirmed=work.caller.is_sure)


def _ask_before_discarding_a_reroll(work: UnitOfWork, character: Character, failure: Event) -> None:
    """Ask first if passing this test would cancel a later one that was also re-rolled."""
    this_test = f"{work.world.card_id}/{key(character, failure)}"
    if work.caller.is_sure:
        # Play may have gone on since the question, so that the latest failure is another test.
        if work.caller.sure_about != this_test:
            raise Refusal("Play has moved on since I asked, so nothing was re-rolled. Ask again.")
    elif (minute := _later_reroll_at_stake(work, character, failure)) is not None:
        warning = (
            f"If this passes, the test at {work.table.calendar.moment(minute)} no longer comes, "
            f"and the {work.rules.presentation.reroll} spent on it is lost. Nothing is rolled yet."
        )
        raise AreYouSure(warning, "Re-roll anyway", about=this_test)


def _later_reroll_at_stake(work: UnitOfWork, character: Character, failure: Event) -> int | None:
    """The minute of a later, re-rolled test that would no longer come if this one passed."""
    run = _run_of(work, character)
    if not any(roll.replaces for roll in run.rolls.values()):
        return None
    others = {name: roll for name, roll in run.known_rolls.items() if name != failure.roll_key}
    kept = _tests_that_come(work, run, others)
    events = replay.replay(work, latest_advance(work, None), run).timeline.events
    lost = (e for e in events if e.roll_key and e.roll_key not in kept and _tested(e).roll.replaces)
    return next((event.minute for event in lost), None)


def _count_kept_for_later(work: UnitOfWork, character: Character, news: replay.News) -> int:
    """How many of the rolls just withdrawn will count again once the waiting test is rolled."""
    run = _run_of(work, character)
    if run.waiting_at is None:
        return 0
    coming = _tests_that_come(work, run, run.known_rolls)
    return sum(event.withdrawn and event.roll_key in coming for _, event in news)


def _tests_that_come(work: UnitOfWork, run: Run, rolls: Mapping[str, Roll]) -> Collection[str]:
    """The roll keys of the tests that a run reaches on `rolls`, if all others are passed."""
    advance = latest_advance(work, None)

    def pass_unless_foregone(minute: int, test: Test) -> Roll:
        is_known = test.foregone and not work.table.settings.secret_rolls
        return Roll() if is_known else as_if_passed(minute, test)

    return play(work.timeline(run.start, advance.start), advance, rolls, pass_unless_foregone).rolls


def _run_of(work: UnitOfWork, character: Character) -> Run:
    run = latest_advance(work, None).run_of(character.id)
    assert run is not None
    return run


def _with_roll_replaced(
    work: UnitOfWork, character: Character, event: Event, roll: Roll, later_dice: Roller
) -> WorkAnd[replay.News]:
    """Put `roll` in place of an event's roll, and play the character again from the start.

    A later test that has no dice yet takes them from `later_dice`.
    """
    advance, world, old = latest_advance(work, None), work.world, _run_of(work, character)
    new = replace(old, rolls=old.rolls | {event.roll_key: roll})
    amended = replace(advance, runs=tuple(new if run is old else run for run in advance.runs))
    work, news = replay.revise(work, advance, amended, {character.id: later_dice})
    if world.clock <= advance.end:
        return work, news
    # A running clock has moved on since the advance. Keep it there, and catch the character up.
    work = work.with_world(
        clock=world.clock, running=world.running, reminded_until=world.reminded_until
    )
    work, meanwhile = play_again(work, [character.id], may_roll=True)
    return work, news + meanwhile


def _tested(event: Event) -> Tested:
    assert isinstance(event.facts[0], Tested)
    return event.facts[0]
