"""Replies to everything that starts or answers an advance."""

from typing import Any

from bot.services.advancing import Advanced
from bot.services.campaigns import Done
from bot.services.report import Report, about
from bot.services.rolling import FateChoice, Rolled, fate_key
from bot.views import card, controls, reports
from bot.views.controls import AdvanceButtons
from bot.views.message import Message, embed
from bot.views.summary import ABRIDGED, summary, worth_showing
from rules.gametime import moment, span
from rules.wording import listed

HIDDEN_TURNING_POINTS = 10


def advanced(done: Done[Advanced]) -> Message:
    game = done.campaign.game
    # Those who asked for direct messages are left to the dispatcher.
    pings = [
        reminder.user
        for reminder in done.announcements
        if reminder.kind in ("ping", "alert")
        and reminder.user
        and not game.player(reminder.user).direct_messages
    ]
    message = _extended(done, pings) if done.result.extended_by else card.card(done.campaign, pings)
    secrets = [
        about(character, f"{event.text} · {moment(event.minute)}")
        for character, event in done.result.news
        if character.hidden and event.kind == "turning"
    ]
    if secrets:
        message.then = reports.message_for(Report("Hidden NPCs", secrets[:HIDDEN_TURNING_POINTS]))
        message.then.content = "GM details has the rest." * (len(secrets) > HIDDEN_TURNING_POINTS)
    return message


def _extended(done: Done[Advanced], pings: list[int]) -> Message:
    """The card is edited, which notifies nobody, so an extension's pings come in this."""
    game, pings = done.campaign.game, pings[: card.MAX_PINGS]
    assert game.advance is not None and game.card is not None
    where = "now heading to" if game.is_waiting else "it is now"
    awaited = [user for user in pings if user in game.awaited]
    lines = [
        f"{span(done.result.extended_by)} more: {where} {moment(game.advance.end)}.",
        card.waiting_line(game, game.card, awaited),
        card.alert_line([user for user in pings if user not in awaited]),
    ]
    return Message("\n".join(filter(None, lines)), rows=_ways_on(done), pings=pings)


def redrawn(done: Done[Any]) -> Message:
    """The card itself, in answer to a tap on it."""
    message = card.card(done.campaign)
    message.replaces = True
    if isinstance(done.result, Rolled) and done.result.spare_dice:
        message.then = Message(_spare(done.result), private=True)
    return message


def stopped(done: Done[None]) -> Message:
    game = done.campaign.game
    return Message(f"Stopped at {moment(game.clock)}.", rows=_ways_on(done))


def rolled(done: Done[Rolled]) -> Message:
    """The rolls, in answer to `/roll` or to a tap anywhere but on the card."""
    game, (characters, news, spare) = done.campaign.game, done.result
    assert game.advance is not None
    private = all(character.hidden for character in characters)
    ids = {character.id for character in characters}
    runs = [run for run in game.advance.runs if run.start.id in ids]
    # A player character's turning points lead the summary.
    told = [(c.id, event) for c, event in news if event.kind != "turning" or c.identity.npc]
    events = worth_showing(game.advance, told)
    veil = game.settings.secret_rolls and not private
    awaited = listed([run.start.name for run in game.advance.waiting], most=6)
    footer = [
        f"Waiting for {awaited}." if awaited else f"It is now {moment(game.clock)}.",
        _spare(done.result) if spare else "",
        f"{ABRIDGED}." if len(events) < len(told) else "",
    ]
    body = embed("", summary(game.advance, runs, events, veil=veil), " ".join(filter(None, footer)))
    buttons = _buttons(done)
    rows = [card.last_row(game, runs, buttons)]
    if any(run.waiting_at is not None for run in runs):
        rows.insert(0, buttons.roll(entered_dice=game.settings.entered_dice))
    return Message(embed=body, rows=rows, private=private)


def fate_picker(done: Done[FateChoice]) -> Message:
    veil = done.campaign.game.settings.secret_rolls
    choices = [
        (
            fate_key(character, event),
            f"{moment(event.minute)} · {character.name}",
            _brief(event.shown(veil=veil)),
        )
        for character, event in done.result.failures
    ]
    target = controls.custom_id("fate", *_buttons(done).arguments)
    row = controls.menu(target, "Pick the failure to re-roll", choices)
    return Message("Which test? The second result stands.", rows=[row], private=True)


def _brief(roll: str) -> str:
    """A roll without its modifiers, to fit a menu."""
    working, equals, rest = roll.partition(" = ")
    return f"{working.split()[0]} vs {rest}" if equals else roll


def _buttons(done: Done[Any]) -> AdvanceButtons:
    assert done.campaign.game.card is not None
    return AdvanceButtons(done.campaign.game.card.id, done.campaign.revision)


def _ways_on(done: Done[Any]) -> list[list[controls.Button]]:
    """The card's own buttons, so that nobody has to scroll back to it."""
    game, buttons = done.campaign.game, _buttons(done)
    return [*card.answer_rows(game, buttons), card.last_row(game, (), buttons)]


def _spare(result: Rolled) -> str:
    dice = listed([str(die) for die in result.spare_dice])
    return f"Spare, and not used: {dice}."
