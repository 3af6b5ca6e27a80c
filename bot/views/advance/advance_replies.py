"""Replies to everything that starts or answers an advance."""

from collections.abc import Iterator
from typing import Any

from bot.services.advance.advancing import Advanced, Stopped
from bot.services.advance.rerolling import WhichFailure, WouldDiscard
from bot.services.advance.rolling import Rolled
from bot.services.advance.sleepless import TOO_LONG_AWAKE
from bot.services.core.campaigns import Done
from bot.services.core.projection import is_secret
from bot.services.core.report import Report, about
from bot.services.core.unit_of_work import narrator_of
from bot.views import buttons, forms, refusals, reports
from bot.views.advance import card
from bot.views.advance.card_text import summary, worth_showing
from bot.views.buttons import Place
from bot.views.message import Message, Row, embed
from bot.views.text import plain
from rules.engine.character import Character
from rules.gametime import hours
from rules.wording import counted, listed

HIDDEN_TURNING_POINTS = 10

Answer = Rolled | Stopped | WhichFailure | WouldDiscard


def advanced(done: Done[Advanced]) -> Message:
    game, narrator = done.campaign.game, narrator_of(done.campaign.game.table, secrets=True)
    # Those who asked for direct messages are left to the dispatcher.
    pings = [
        item.user
        for item in done.announcements
        if item.kind in ("ping", "alert")
        and item.user
        and not game.player(item.user).direct_messages
    ]
    message = _extended(done, pings) if done.result.extended_by else card.card(done.campaign, pings)
    secrets = [
        about(character, f"{narrator.event(event)} · {narrator.calendar.moment(event.minute)}")
        for character, event in done.result.secrets
    ]
    if secrets:
        message.then = reports.message_for(Report("Hidden NPCs", secrets[:HIDDEN_TURNING_POINTS]))
        message.then.content = "GM details has the rest." if secrets[HIDDEN_TURNING_POINTS:] else ""
    if done.result.sleepless:
        (message.then or message).then = _sleepless_warning(done)
    if done.result.is_cut_short_in_secret:
        end = narrator.calendar.moment(game.world.destination)
        text = f"A secret reminder stops time at {end}. Continue, under GM, goes on from there."
        message.private_answer = text
    return message


def played_again(done: Done[list[Character]]) -> Message:
    world, calendar = done.campaign.game.world, done.campaign.game.table.calendar
    narrator, first = narrator_of(done.campaign.game.table), done.result[0]
    assert first.routine is not None
    habit = narrator.of_several(len(done.result)).routine(first.routine, world.clock)
    where = "Still heading to" if world.is_waiting else "It is now"
    text = (
        f"{listed([one.name for one in done.result])} {habit}, so I played the advance again. "
        f"{where} {calendar.moment(world.destination)}."
    )
    return Message(plain(text), rows=_ways_on(done))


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
    if isinstance(done.result, WhichFailure | WouldDiscard):
        return _question(done)
    if place is not Place.CARD:
        return _rolled(done) if isinstance(done.result, Rolled) else _stopped(done)
    message = card.card(done.campaign)
    message.replaces, message.then = True, aside(done)
    return message


def aside(done: Done[Answer]) -> Message | None:
    """What the card, which shows the result, would leave unsaid."""
    match done.result:
        case Rolled() as rolled:
            notes = " ".join(_notes(rolled))
            return refusals.private_text(notes) if notes else None
        case Stopped() as stopped:
            return _stopped(done.with_result(stopped)) if any(stopped) else None
    return _question(done)


def _extended(done: Done[Advanced], pings: list[int]) -> Message:
    """The card is edited, which notifies nobody, so an extension's pings come in this."""
    game, pings = done.campaign.game, pings[: card.MAX_PINGS]
    assert game.world.advance is not None
    calendar, end = game.table.calendar, game.world.advance.end
    where = "now heading to" if game.world.is_waiting else "it is now"
    awaited = [user for user in pings if user in game.world.awaited]
    length = calendar.span(done.result.extended_by, end)
    lines = [
        plain(f"{length} more: {where} {calendar.moment(end)}."),
        card.waiting_line(game, awaited),
        card.alert_line([user for user in pings if user not in awaited]),
    ]
    return Message("\n".join(filter(None, lines)), rows=_ways_on(done), pings=pings)


def _stopped(done: Done[Stopped]) -> Message:
    world, calendar = done.campaign.game.world, done.campaign.game.table.calendar
    where = "It will stop at" if world.is_waiting else "Stopped at"
    text = f"{where} {calendar.moment(world.destination)}."
    if lapsed := done.result.lapsed:
        text += f" The orders for the arrival have lapsed, for {listed(lapsed)}."
    if rollers := done.result.dice_put_aside:
        text += f" The later dice of {listed(rollers)} are put aside, and count when time goes on."
    return Message(plain(text), rows=_ways_on(done))


def _rolled(done: Done[Rolled]) -> Message:
    characters, news = done.result.characters, done.result.news
    private = is_secret(*characters)
    game = (done.seen if private else done.campaign).game
    assert game.world.advance is not None
    ids = {character.id for character in characters}
    runs = [run for run in game.world.advance.runs if run.start.id in ids]
    # Turning points lead the summary.
    told = [(c.id, event) for c, event in news if event.kind != "turning"]
    narrator = narrator_of(game.table, secrets=private)
    awaited = listed([run.start.name for run in game.world.advance.waiting], most=6)
    now = f"It is now {narrator.calendar.moment(game.world.clock)}."
    if (end := game.world.advance.end) < game.world.clock:
        now = f"That was at {narrator.calendar.moment(end)}, and I rolled any tests since. {now}"
    footer = " ".join([f"Waiting for {awaited}." if awaited else now, *_notes(done.result)])
    text = summary(narrator, game.world, runs, worth_showing(game.world.advance, told))
    if any(run.waiting_at is not None for run in runs):
        rows = _ways_on(done)
    else:
        rows = [
            card.table_row(game, card.where(done.campaign) if ids & game.world.can_reroll else None)
        ]
    return Message(embed=embed("", text, footer), rows=rows, private=private)


def _notes(rolled: Rolled) -> Iterator[str]:
    taken_back = sum(bool(event.withdrawn and event.roll_key) for _, event in rolled.news)
    if rolled.kept_for_later:
        yield "The dice already rolled are kept, and count once the missing ones are in."
    if withdrawn := taken_back - rolled.kept_for_later:
        tests = counted(withdrawn, "later test no longer comes", "later tests no longer come")
        yield f"{tests}, so those dice are withdrawn."
    if rolled.spare_dice:
        yield f"Spare, and not used: {listed([str(die) for die in rolled.spare_dice])}."


def _question(done: Done[Any]) -> Message:
    narrator, place = narrator_of(done.campaign.game.table), card.where(done.campaign)
    if isinstance(done.result, WhichFailure):
        choices = forms.roll_choices(narrator, done.result.failures)
        row = buttons.Reroll(*place).menu("Pick the failure to re-roll", choices)
        return Message("Which test? The second result stands.", rows=[row], private=True)
    chosen, dice, minute = done.result
    warning = (
        f"If this passes, the test at {narrator.calendar.moment(minute)} no longer comes, and the "
        f"{narrator.rules.presentation.reroll} spent on it is lost. Nothing is rolled yet."
    )
    return refusals.last_chance(warning, buttons.RerollAnyway(*place, dice, chosen))


def _ways_on(done: Done[Any]) -> list[Row]:
    """The card's own buttons, so that nobody has to scroll back to it."""
    game, place = done.campaign.game, card.where(done.campaign)
    offers_reroll = game.world.card and game.world.card.offers_reroll
    return card.answer_rows(game, place) or [card.table_row(game, place if offers_reroll else None)]
