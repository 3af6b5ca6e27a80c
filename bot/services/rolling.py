"""Players answer an advance: with the bot's dice, their own, or a Fate point."""

from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from bot.services import runs, who
from bot.services.advancing import amendable, current
from bot.services.turn import Turn
from rules.advance import Advance, Run, failures, no_dice
from rules.character import Character
from rules.errors import Refusal
from rules.events import Die, Event, die_key
from rules.gametime import moment
from rules.grammar import parse_dice
from rules.ruleset import Test
from rules.timeline import Dice
from rules.wording import listed


class Rolled(NamedTuple):
    characters: Sequence[Character]
    news: runs.News
    spare_dice: Sequence[int] = ()


class FateChoice(NamedTuple):
    """Several failures could be re-rolled, latest first, and the player must say which."""

    failures: runs.News


class EnteredDice:
    """Real dice, used in the order typed."""

    def __init__(self, turn: Turn, text: str) -> None:
        _require_entered_dice(turn)
        self.left = deque(parse_dice(text))

    def __call__(self, minute: int, test: Test) -> Die | None:
        if not self.left:
            return None
        value = self.left.popleft()
        if value > test.sides:
            raise Refusal(
                f"{value} is not on a D{test.sides}, the die for {test.name} at {moment(minute)}. "
                f"Give 1 to {test.sides}. None of these dice was used."
            )
        return Die(value, entered=True)


def roll(turn: Turn, names: str | None, dice: str | None = None, *, fate: bool = False) -> Rolled:
    """`/roll`: all of these characters' tests in this advance, or a re-roll."""
    known_runs = turn.game.advance.runs if turn.game.advance else ()
    likely = [
        r.start.id for r in known_runs if (r.can_spend_fate if fate else r.waiting_at is not None)
    ]
    characters = who.controlled(turn, names, prefer=likely)
    if (dice or fate) and len(characters) > 1:
        raise Refusal("Dice and Fate are for one character at a time. Name just one with who.")
    entered = EnteredDice(turn, dice) if dice else None
    if fate:
        advance = _open_to_fate(turn, None)
        character, failure = _failures(turn, advance, characters)[0]
        rolled = _reroll(turn, advance, character, failure, entered)
    else:
        advance = current(turn, None)
        waiting = _waiting(advance, characters)
        rolled = _answer(
            turn, advance, {run.start.id: entered or runs.random_dice for run in waiting}
        )
    return rolled._replace(spare_dice=list(entered.left) if entered else ())


def roll_mine(turn: Turn, card_id: int) -> Rolled:
    advance, waiting = _mine(turn, card_id)
    return _answer(turn, advance, {run.start.id: runs.random_dice for run in waiting})


def roll_one(turn: Turn, card_id: int, seen: int) -> Rolled:
    advance, waiting = _mine(turn, card_id)
    _require_fresh_tap(turn, seen)
    earliest = min(waiting, key=lambda run: run.waiting_at or 0)
    rolled = False

    def one_die(minute: int, test: Test) -> Die | None:
        nonlocal rolled
        if rolled:
            return None
        rolled = True
        return runs.random_dice(minute, test)

    return _answer(turn, advance, {earliest.start.id: one_die})


def awaiting_dice(turn: Turn, card_id: int) -> list[Run]:
    """Whose dice the **Enter dice** form asks for."""
    _require_entered_dice(turn)
    return _mine(turn, card_id)[1]


def enter_dice(turn: Turn, card_id: int, seen: int, typed: Mapping[int, str]) -> Rolled:
    advance, waiting = _mine(turn, card_id)
    _require_fresh_tap(turn, seen)
    texts = {run.start.id: typed.get(run.start.id, "").strip() for run in waiting}
    answers = {key: EnteredDice(turn, text) for key, text in texts.items() if text}
    if not answers:
        raise Refusal("No dice were given. Type them as they fell: 47 83 00.")
    rolled = _answer(turn, advance, answers)
    return rolled._replace(spare_dice=[die for dice in answers.values() for die in dice.left])


def roll_the_rest(turn: Turn, card_id: int) -> Rolled:
    turn.require_gm("roll for everyone")
    advance = current(turn, card_id)
    if not advance.waiting:
        raise Refusal(f"Nothing is left to roll: this advance arrived at {moment(advance.end)}.")
    return _answer_all(turn, advance, "rolled the rest")


def roll_overdue(turn: Turn, timer: str) -> None:
    """The deadline has passed, unless an answer, an undo or an extension got there first."""
    if timer in turn.campaign.timers and turn.game.open_advance:
        turn.timed_out = True
        _answer_all(turn, turn.game.open_advance, "rolled the rest at the deadline")


def spend_fate(turn: Turn, card_id: int, seen: int, chosen: str = "") -> Rolled | FateChoice:
    """Re-roll the caller's only failure, or the one `chosen` as `character id/die key`."""
    turn.require_confirmed()
    advance = _open_to_fate(turn, card_id)
    mine = who.owned(turn) or (who.party(turn) if turn.is_gm else [])
    if not mine:
        raise Refusal("You have no character in this campaign, so no roll to spend Fate on.")
    candidates = _failures(turn, advance, mine)
    if chosen:
        candidates = [(c, event) for c, event in candidates if fate_key(c, event) == chosen]
        if not candidates:
            raise Refusal("That test is no longer a failure that Fate can re-roll.")
    elif len(candidates) > 1 or candidates[0][0].identity.owner != turn.caller.user_id:
        return FateChoice(candidates)
    else:
        _require_fresh_tap(turn, seen)
    return _reroll(turn, advance, *candidates[0], None)


def fate_key(character: Character, failure: Event) -> str:
    return f"{character.id}/{failure.die}"


def _mine(turn: Turn, card_id: int) -> tuple[Advance, list[Run]]:
    turn.require_confirmed()
    advance, mine = current(turn, card_id), who.owned(turn)
    if not mine:
        hint = "Roll the rest rolls for everyone." if turn.is_gm else "Add one with /character add."
        raise Refusal(f"You have no character in this campaign. {hint}")
    return advance, _waiting(advance, mine)


def _waiting(advance: Advance, characters: Sequence[Character]) -> list[Run]:
    ids, waiting = {character.id for character in characters}, advance.waiting
    if theirs := [run for run in waiting if run.start.id in ids]:
        return theirs
    others = listed([run.start.name for run in waiting])
    state = (
        f"Still waiting for {others}."
        if others
        else f"The advance arrived at {moment(advance.end)}."
    )
    raise Refusal(f"Nothing is left to roll for {listed([c.name for c in characters])}. {state}")


def _answer(
    turn: Turn, advance: Advance, answers: Mapping[int, Dice], action: str = "rolled"
) -> Rolled:
    _note_answer(turn, action)
    characters = [run.start for run in advance.runs if run.start.id in answers]
    return Rolled(characters, runs.carry_on(turn, advance, answers))


def _answer_all(turn: Turn, advance: Advance, action: str) -> Rolled:
    return _answer(
        turn, advance, {run.start.id: runs.random_dice for run in advance.waiting}, action
    )


def _open_to_fate(turn: Turn, card_id: int | None) -> Advance:
    if not turn.rules.has_fate:
        raise Refusal(f"{turn.rules.title} has no Fate points, so every roll stands.")
    return amendable(turn, card_id, "spend Fate")


def _failures(turn: Turn, advance: Advance, characters: Sequence[Character]) -> runs.News:
    ids = {character.id for character in characters}
    found = [
        (run.start, event)
        for run in advance.runs
        if run.start.id in ids and run.can_spend_fate
        for event in failures(runs.replay(turn, advance, run))
    ]
    if not found:
        names = listed([character.name for character in characters])
        raise Refusal(f"This advance has no failed roll for {names} that Fate could still re-roll.")
    return sorted(found, key=lambda item: item[1].minute)[::-1]


def _reroll(
    turn: Turn, advance: Advance, character: Character, failure: Event, entered: EnteredDice | None
) -> Rolled:
    run = next(run for run in advance.runs if run.start.id == character.id)
    others = {key: die for key, die in run.dice.items() if key != failure.die}
    test = runs.replay(turn, advance, replace(run, dice=others)).waiting
    assert test is not None and die_key(failure.minute, test.key) == failure.die
    die = (entered and entered(failure.minute, test)) or runs.random_dice(failure.minute, test)
    second = run.dice | {failure.die: die._replace(replaces=run.dice[failure.die].value)}
    _note_answer(turn, "spent Fate")
    turn.secret = character.hidden
    news = runs.revise(turn, advance, advance, {character.id: entered or no_dice}, lambda _: second)
    return Rolled([character], news)


def _note_answer(turn: Turn, action: str) -> None:
    turn.action = action
    if (card := turn.game.card) and (user := turn.caller.user_id):
        turn.update(card=replace(card, answered=card.answered | {user: turn.revision}))


def _require_fresh_tap(turn: Turn, seen: int) -> None:
    """Refuse a tap on a card that didn't yet show the caller's last answer."""
    if turn.game.card and turn.game.card.answered.get(turn.caller.user_id or 0, 0) > seen:
        raise Refusal("Your last tap already counted. Use the advance's card to go on.")


def _require_entered_dice(turn: Turn) -> None:
    if not turn.game.settings.entered_dice:
        raise Refusal("The GM has turned entered dice off. Tap Roll mine, or /roll without dice.")
