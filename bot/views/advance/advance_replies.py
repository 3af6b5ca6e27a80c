"""Replies to everything that starts or answers an advance."""

from collections.abc import Iterator
from typing import Any

from bot.services.advance.advancing import Advanced, Stopped
from bot.services.advance.rerolling import WhichFailure
from bot.services.advance.rolling import Rolled
from bot.services.advance.sleepless import TOO_LONG_AWAKE
from bot.services.core.campaigns import Done
from bot.services.core.projection import is_secret
from bot.services.core.report import Report, about
from bot.services.core.unit_of_work import narrator_of
from bot.views import buttons, forms, leading_on, refusals, reports
from bot.views.advance import card, update
from bot.views.advance.card_text import rolls_just_made, summary
from bot.views.buttons import Place
from bot.views.message import Message, embed
from bot.views.text import plain
from rules.engine.character import Character
from rules.gametime import hours
from rules.wording import counted, listed

HIDDEN_TURNING_POINTS = 10

Answer = Rolled | Stopped | WhichFailure


def advanced(done: Done[Advanced]) -> Message:
    """A new advance is answered with its card, and a longer one with the update."""
    game = done.campaign.game
    if minutes := done.result.extended_by:
        length = game.table.calendar.span(minutes, game.world.destination - minutes)
        message = Message(plain(f"The GM adds {length}."), needs_update=True)
    else:
        users = [call.user for call in leading_on.calls_in(done) if call.user]
        message = card.card(done.campaign, users)
    message.then = _for_the_gm(done)
    if done.result.is_cut_short_in_secret:
        end = game.table.calendar.moment(game.world.destination)
        text = f"A secret reminder stops time at {end}. Continue, under GM, goes on from there."
        message.private_answer = text
    return message


def advanced_from_panel(done: Done[Advanced]) -> Message | None:
    """A tap needs no public answer. If nobody new is awaited, edits tell of a longer advance."""
    return _for_the_gm(done) if done.result.extended_by else advanced(done)


def played_again(done: Done[list[Character]]) -> Message:
    narrator, first = narrator_of(done.campaign.game.table), done.result[0]
    assert first.routine is not None
    now, names = done.campaign.game.world.clock, listed([one.name for one in done.result])
    habit = narrator.with_plural_for(len(done.result)).describe_routine(first.routine, now)
    return Message(plain(f"{names} {habit}, so I played the advance again."), needs_update=True)


def _for_the_gm(done: Done[Advanced]) -> Message | None:
    """The private messages that follow an advance, if there are any."""
    warning = _sleepless_warning(done) if done.result.sleepless else None
    if not (secrets := done.result.secrets):
        return warning
    narrator = narrator_of(done.campaign.game.table, secrets=True)
    lines = [
        about(
            character,
            f"{narrator.describe_event(event)} · {narrator.calendar.moment(event.minute)}",
        )
        for character, event in secrets[:HIDDEN_TURNING_POINTS]
    ]
    message = reports.message_for(Report("Hidden NPCs", lines))
    message.content = "GM details has the rest." if secrets[HIDDEN_TURNING_POINTS:] else ""
    message.then = warning
    return message


def _sleepless_warning(done: Done[Advanced]) -> Message:
    campaign, sleepless = done.campaign, done.result.sleepless
    message = refusals.private_text(
        f"⚠️ {listed([one.name for one in sleepless])}: no sleep is planned, and this advance "
        f"takes them past {hours(TOO_LONG_AWAKE)} awake. Characters go to bed only when told."
    )
    who = buttons.picking([one.id for one in sleepless])
    button = buttons.AgainWithRoutines(campaign.game.world.card_id or 0, campaign.last_step, who)
    message.rows = [[button.drawn()]] if len(button.custom_id) <= buttons.MAX_CUSTOM_ID else []
    return message


def test_called(done: Done[Report | Advanced]) -> Message:
    """One that is due now has a card."""
    result = done.result
    return (
        reports.show(done.with_result(result))
        if isinstance(result, Report)
        else advanced(done.with_result(result))
    )


def answered(done: Done[Any], place: Place = Place.ELSEWHERE) -> Message:
    """A tap on the card redraws it. A command, or a tap anywhere else, gets a reply of its own."""
    if isinstance(done.result, WhichFailure):
        return _ask_which_failure(done)
    if place is not Place.CARD or (isinstance(done.result, Rolled) and done.result.was_confirmed):
        return _rolled(done) if isinstance(done.result, Rolled) else _stopped(done)
    message = card.card(done.campaign)
    message.replaces, message.then = True, unsaid_by_the_card(done)
    return message


def unsaid_by_the_card(done: Done[Answer]) -> Message | None:
    """For a tap whose result shows on the card or on a panel. Mostly there is nothing to add."""
    match done.result:
        case Rolled() as rolled:
            notes = " ".join(_notes(rolled))
            return refusals.private_text(notes) if notes else None
        case Stopped() as stopped:
            return _stopped(done.with_result(stopped)) if any(stopped) else None
    return _ask_which_failure(done)


def _stopped(done: Done[Stopped]) -> Message:
    """The update says where time has stopped."""
    return Message(
        plain(" ".join(["The GM stops the advance.", *_losses(done.result)])), needs_update=True
    )


def _losses(stopped: Stopped) -> Iterator[str]:
    if stopped.lapsed:
        yield f"Plans for the arrival are cancelled for {listed(stopped.lapsed)}."
    if rollers := stopped.dice_put_aside:
        yield f"The later dice of {listed(rollers)} are put aside, and count when time goes on."


def _rolled(done: Done[Rolled]) -> Message:
    characters = done.result.characters
    private = is_secret(*characters)
    game = (done.seen if private else done.campaign).game
    advance, narrator = game.world.advance, narrator_of(game.table, secrets=private)
    assert advance is not None
    ids = {character.id for character in characters}
    runs = [run for run in advance.runs if run.start.id in ids]
    news = [(c.id, event) for c, event in done.result.news if event.kind != "turning"]
    notes = list(_notes(done.result))
    if advance.end < game.world.clock:
        end = narrator.calendar.moment(advance.end)
        notes.insert(0, f"That was at {end}, and I rolled any tests since.")
    if private:
        # A hidden NPC is on no card, so this has to say how they stand too.
        body = embed("", summary(narrator, game.world, runs, news), " ".join(notes))
        return Message(embed=body, rows=[card.ways_on(done.seen)], private=True)
    body = embed("", rolls_just_made(narrator, game.world, runs, news), " ".join(notes))
    later = plain(f"Rolls for {listed([one.name for one in characters])}. /log has the dice.")
    return Message(embed=body, results=update.shown_results(done.campaign, ids, later))


def _notes(rolled: Rolled) -> Iterator[str]:
    taken_back = sum(bool(event.withdrawn and event.roll_key) for _, event in rolled.news)
    if rolled.kept_for_later:
        yield "The dice already rolled are kept, and count once the missing ones are in."
    if withdrawn := taken_back - rolled.kept_for_later:
        tests = counted(withdrawn, "later test no longer comes", "later tests no longer come")
        yield f"{tests}, so those dice are withdrawn."
    if rolled.spare_dice:
        yield f"Spare, and not used: {listed([str(die) for die in rolled.spare_dice])}."


def _ask_which_failure(done: Done[Any]) -> Message:
    choices = forms.roll_choices(narrator_of(done.campaign.game.table), done.result.failures)
    row = buttons.Reroll(*card.where(done.campaign)).menu("Pick the failure to re-roll", choices)
    return Message("Which test? The second result stands.", rows=[row], private=True)
