"""Replies to everything that starts or answers an advance."""

from typing import Any

from bot.services.advance import rerolling
from bot.services.advance.advancing import Advanced
from bot.services.advance.rolling import Rolled
from bot.services.core.campaigns import Done
from bot.services.core.report import Report, about
from bot.services.core.unit_of_work import narrator_of
from bot.views import buttons, card, reports
from bot.views.card_text import ABRIDGED, summary, worth_showing
from bot.views.message import Message, Row, embed
from bot.views.text import plain
from rules.wording import listed

HIDDEN_TURNING_POINTS = 10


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
        for character, event in done.result.news
        if character.hidden and event.kind == "turning"
    ]
    if secrets:
        message.then = reports.message_for(Report("Hidden NPCs", secrets[:HIDDEN_TURNING_POINTS]))
        message.then.content = "GM details has the rest." if secrets[HIDDEN_TURNING_POINTS:] else ""
    return message


def _extended(done: Done[Advanced], pings: list[int]) -> Message:
    """The card is edited, which notifies nobody, so an extension's pings come in this."""
    game, pings = done.campaign.game, pings[: card.MAX_PINGS]
    assert game.world.advance is not None and game.world.card is not None
    calendar, end = game.table.calendar, game.world.advance.end
    where = "now heading to" if game.world.is_waiting else "it is now"
    awaited = [user for user in pings if user in game.world.awaited]
    lines = [
        plain(
            f"{calendar.span(done.result.extended_by, end)} more: {where} {calendar.moment(end)}."
        ),
        card.waiting_line(game, awaited),
        card.alert_line([user for user in pings if user not in awaited]),
    ]
    return Message("\n".join(filter(None, lines)), rows=_ways_on(done), pings=pings)


def answered(done: Done[Any], *, on_card: bool) -> Message:
    """A tap on the card redraws it. One anywhere else gets a reply of its own."""
    if isinstance(done.result, rerolling.WhichFailure):
        return _failure_picker(done)
    if not on_card:
        return rolled(done) if done.result else _stopped(done)
    message = card.card(done.campaign)
    message.replaces = True
    if isinstance(done.result, Rolled) and done.result.spare_dice:
        message.then = Message(_spare(done.result), private=True)
    return message


def _stopped(done: Done[None]) -> Message:
    game = done.campaign.game
    return Message(
        plain(f"Stopped at {game.table.calendar.moment(game.world.clock)}."), rows=_ways_on(done)
    )


def rolled(done: Done[Rolled]) -> Message:
    """The rolls, in answer to `/roll` or to a tap anywhere but on the card."""
    game, (characters, news, spare) = done.campaign.game, done.result
    assert game.world.advance is not None
    private = all(character.hidden for character in characters)
    ids = {character.id for character in characters}
    runs = [run for run in game.world.advance.runs if run.start.id in ids]
    # A player character's turning points lead the summary.
    told = [(c.id, event) for c, event in news if event.kind != "turning" or c.identity.npc]
    events = worth_showing(game.world.advance, told)
    narrator = narrator_of(game.table, secrets=private)
    awaited = listed([run.start.name for run in game.world.advance.waiting], most=6)
    footer = [
        f"Waiting for {awaited}."
        if awaited
        else f"It is now {narrator.calendar.moment(game.world.clock)}.",
        _spare(done.result) if spare else "",
        f"{ABRIDGED}." if len(events) < len(told) else "",
    ]
    body = embed(
        "", summary(narrator, game.world.advance, runs, events), " ".join(filter(None, footer))
    )
    rows = [card.last_row(game, _place(done))]
    if any(run.waiting_at is not None for run in runs):
        rows.insert(0, card.answer_rows(game, _place(done))[0])
    return Message(embed=body, rows=rows, private=private)


def _failure_picker(done: Done[rerolling.WhichFailure]) -> Message:
    narrator = narrator_of(done.campaign.game.table)
    choices = [
        (
            rerolling.key(c, event),
            f"{narrator.calendar.moment(event.minute)} · {c.name}",
            narrator.brief(event),
        )
        for c, event in done.result.failures
    ]
    row = buttons.Reroll(*_place(done)).menu("Pick the failure to re-roll", choices)
    return Message("Which test? The second result stands.", rows=[row], private=True)


def _place(done: Done[Any]) -> tuple[int, int, bool]:
    return done.campaign.game.world.card_id or 0, done.campaign.revision, False


def _ways_on(done: Done[Any]) -> list[Row]:
    """The card's own buttons, so that nobody has to scroll back to it."""
    game = done.campaign.game
    return [*card.answer_rows(game, _place(done)), card.last_row(game, _place(done))]


def _spare(result: Rolled) -> str:
    dice = listed([str(die) for die in result.spare_dice])
    return f"Spare, and not used: {dice}."
