"""The replies to commands and taps that start an advance, stop it, or roll its tests."""

from collections.abc import Iterator
from typing import Any

from bot.services.advance.advancing import Advanced, Stopped
from bot.services.advance.rerolling import WhichFailure
from bot.services.advance.rolling import Rolled
from bot.services.advance.sleepless import TOO_LONG_AWAKE
from bot.services.core.campaigns import Done
from bot.services.core.projection import is_secret
from bot.services.core.report import Report, about
from bot.services.core.stored.game import Game
from bot.services.core.unit_of_work import narrator_of
from bot.views import buttons, custom_ids, forms, refusals, reply_endings, reports
from bot.views.advance import card, update
from bot.views.advance.card_text import describe_new_rolls, summarise_runs
from bot.views.buttons import Place
from bot.views.message import Message, embed
from bot.views.text import plain
from rules.engine.character import Character
from rules.gametime import hours
from rules.wording import counted, listed

MOST_HIDDEN_EVENTS_LISTED = 10

RollOrStop = Rolled | Stopped | WhichFailure


def reply_to_advance(done: Done[Advanced]) -> Message:
    """Reply with the new advance's card or, if an open advance was extended, say by how much."""
    game = done.campaign.game
    if minutes := done.result.extended_by:
        length = game.table.calendar.span(minutes, game.world.destination - minutes)
        message = Message(plain(f"The GM adds {length}."), needs_update=True)
    else:
        users = [call.user for call in reply_endings.calls_for_the_channel(done) if call.user]
        message = card.draw_card(done.campaign, users)
    message.then = _private_notes_for_gm(done)
    if done.result.is_cut_short_in_secret:
        end = game.table.calendar.moment(game.world.destination)
        text = f"A secret reminder stops time at {end}. Continue, under GM, goes on from there."
        message.private_answer = text
    return message


def reply_to_advance_from_panel(done: Done[Advanced]) -> Message | None:
    """Like `reply_to_advance`, but an extension gets no public reply, since the card is edited."""
    return _private_notes_for_gm(done) if done.result.extended_by else reply_to_advance(done)


def reply_to_replay_with_routines(done: Done[list[Character]]) -> Message:
    """Say that these characters now have a routine, and that the advance was played again."""
    narrator, first = narrator_of(done.campaign.game.table), done.result[0]
    assert first.routine is not None
    now, names = done.campaign.game.world.clock, listed([one.name for one in done.result])
    habit = narrator.with_plural_for(len(done.result)).describe_routine(first.routine, now)
    return Message(plain(f"{names} {habit}, so I played the advance again."), needs_update=True)


def _private_notes_for_gm(done: Done[Advanced]) -> Message | None:
    """Tell the GM privately what happened to hidden NPCs, and who has no sleep planned."""
    warning = _sleepless_warning(done) if done.result.sleepless else None
    if not (secrets := done.result.secrets):
        return warning
    narrator = narrator_of(done.campaign.game.table, secrets=True)
    lines = [
        about(
            character,
            f"{narrator.describe_event(event)} · {narrator.calendar.moment(event.minute)}",
        )
        for character, event in secrets[:MOST_HIDDEN_EVENTS_LISTED]
    ]
    message = reports.show_without_campaign(Report("Hidden NPCs", lines))
    message.content = "GM details has the rest." if secrets[MOST_HIDDEN_EVENTS_LISTED:] else ""
    message.then = warning
    return message


def _sleepless_warning(done: Done[Advanced]) -> Message:
    """Warn that these characters never go to bed in this advance, and offer them a routine."""
    campaign, sleepless = done.campaign, done.result.sleepless
    message = refusals.private_text(
        f"⚠️ {listed([one.name for one in sleepless])}: no sleep is planned, and this advance "
        f"takes them past {hours(TOO_LONG_AWAKE)} awake. Characters go to bed only when told."
    )
    who = custom_ids.pack_character_ids([one.id for one in sleepless])
    button = buttons.AgainWithRoutines(campaign.game.world.card_id or 0, campaign.last_step, who)
    if len(button.custom_id) <= custom_ids.MAX_CUSTOM_ID:
        message.rows = [[button.to_control()]]
    return message


def reply_to_called_test(done: Done[Report | Advanced]) -> Message:
    """Reply to `/test`: with a card if the test is due now, or else with a report."""
    result = done.result
    if isinstance(result, Report):
        return reports.show(done.with_result(result))
    return reply_to_advance(done.with_result(result))


def reply_to_roll_or_stop(done: Done[Any], place: Place = Place.ELSEWHERE) -> Message:
    """Redraw the card if the tap was on the card. Otherwise reply with a new message."""
    if isinstance(done.result, WhichFailure):
        return _ask_which_failure(done)
    # After "Re-roll anyway", the tapped message is the question, even if the card was tapped first.
    was_confirmed = isinstance(done.result, Rolled) and done.result.was_confirmed
    if place is not Place.CARD or was_confirmed:
        return _reply_to_roll(done) if isinstance(done.result, Rolled) else _reply_to_stop(done)
    message = card.draw_card(done.campaign)
    message.replaces, message.then = True, private_follow_up(done)
    return message


def private_follow_up(done: Done[RollOrStop]) -> Message | None:
    """Return a private note of anything that the redrawn card or panel leaves unsaid, or None."""
    match done.result:
        case Rolled() as rolled:
            notes = " ".join(_notes_on_unused_dice(rolled))
            return refusals.private_text(notes) if notes else None
        case Stopped() as stopped:
            return _reply_to_stop(done.with_result(stopped)) if any(stopped) else None
    return _ask_which_failure(done)


def _reply_to_stop(done: Done[Stopped]) -> Message:
    """Say that the GM has stopped the advance. The update that is added below gives the time."""
    return Message(
        plain(" ".join(["The GM stops the advance.", *_describe_what_stop_cancelled(done.result)])),
        needs_update=True,
    )


def _describe_what_stop_cancelled(stopped: Stopped) -> Iterator[str]:
    if stopped.lapsed:
        yield f"Plans for the arrival are cancelled for {listed(stopped.lapsed)}."
    if rollers := stopped.dice_put_aside:
        yield f"{listed(rollers)} had rolled for later tests. Those dice count when time goes on."
    if count := stopped.reminders_taken_back:
        reminders = counted(count, "reminder above is", "reminders above are")
        yield f"{reminders} for a later time, and will come again."


def _reply_to_roll(done: Done[Rolled]) -> Message:
    """Show the rolls that were just made. The reply is private if they are a hidden NPC's."""
    characters = done.result.characters
    private = is_secret(*characters)
    game = (done.seen if private else done.campaign).game
    advance, narrator = game.world.advance, narrator_of(game.table, secrets=private)
    assert advance is not None
    ids = {character.id for character in characters}
    runs = [run for run in advance.runs if run.start.id in ids]
    events = [(c.id, event) for c, event in done.result.news if event.kind != "turning"]
    footer = _footer_for_rolls(game, done.result)
    if private:
        # A hidden NPC is not on the card, so this reply must also give their condition.
        body = embed("", summarise_runs(narrator, game.world, runs, events), footer)
        return Message(embed=body, rows=[card.next_step_buttons(done.seen)], private=True)
    body = embed("", describe_new_rolls(narrator, game.world, runs, events), footer)
    names = listed([character.name for character in characters])
    once_outdated = plain(f"Rolls for {names}. /log has the dice.")
    results = update.record_shown_results(done.campaign, ids, once_outdated)
    return Message(embed=body, results=results)


def _footer_for_rolls(game: Game, rolled: Rolled) -> str:
    """Say when the rolls were, if a running clock has moved on, and which dice went unused."""
    advance, notes = game.world.advance, []
    if advance and advance.end < game.world.clock:
        end = game.table.calendar.moment(advance.end)
        notes.append(f"That was at {end}, and I rolled any tests since.")
    return " ".join([*notes, *_notes_on_unused_dice(rolled)])


def _notes_on_unused_dice(rolled: Rolled) -> Iterator[str]:
    taken_back = sum(bool(event.withdrawn and event.roll_key) for _, event in rolled.news)
    if rolled.kept_for_later:
        yield "The dice already rolled are kept, and count once the missing ones are in."
    if withdrawn := taken_back - rolled.kept_for_later:
        tests = counted(withdrawn, "later test no longer comes", "later tests no longer come")
        yield f"{tests}, so those dice are withdrawn."
    if rolled.spare_dice:
        yield f"Spare, and not used: {listed([str(die) for die in rolled.spare_dice])}."


def _ask_which_failure(done: Done[Any]) -> Message:
    narrator, here = narrator_of(done.campaign.game.table), card.card_ref(done.campaign)
    entries = forms.menu_entries_for_rolls(narrator, done.result.failures)
    row = buttons.Reroll(*here).to_menu("Pick the failure to re-roll", entries)
    return Message("Which test? The second result stands.", rows=[row], private=True)
