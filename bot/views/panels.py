"""The private panels behind the More and GM buttons. A panel is redrawn after each tap on it."""

from collections.abc import Callable
from typing import Any, TypeVar

import discord

from bot.services.core.campaigns import Done
from bot.services.core.projection import Known, is_secret
from bot.services.core.stored.records import Step
from bot.services.core.unit_of_work import narrator_of
from bot.services.panels import GmPanel, PlayerPanel
from bot.views import buttons, controls, custom_ids, reports
from bot.views.advance import card
from bot.views.buttons import Button, Place
from bot.views.controls import MenuEntry
from bot.views.message import Control, Message, Row, embed
from bot.views.text import DESCRIPTION, bold, fit_lines, plain
from rules.engine.character import Character
from rules.engine.facts import Event
from rules.engine.text.narrator import Narrator

T = TypeVar("T")

# The label of each button that moves time, and what it passes to `/advance`.
TIME_STEPS = {"+1h": "1h", "+8h": "8h", "+1d": "1d", "Dawn": "dawn", "Next": "next"}
MOST_STOPS_LISTED = 8
_PLAYERS_ORDERS = {
    "back to sleep": buttons.BackToSleep,
    "sleep": buttons.Sleep,
    "wake": buttons.Wake,
    "rest": buttons.Rest,
    "stay up": buttons.StayUp,
}
_PARTY_ORDERS = _PLAYERS_ORDERS | {"sleep": buttons.PartySleeps, "wake": buttons.WakeParty}


def draw_more_panel(done: Done[PlayerPanel]) -> Message:
    """Draw a player's panel: how their characters stand, and all that they can do now."""
    campaign, panel = done.campaign, done.result
    rows = [
        _rolling_row(campaign, panel),
        [_PLAYERS_ORDERS[order](Place.MORE).to_control() for order in panel.orders],
        _information_row(campaign, panel),
    ]
    if panel.presets:
        presets = [MenuEntry(name, name) for name in panel.presets]
        rows.append(buttons.TakePreset(Place.MORE).to_menu("Take…", presets))
    return Message(embed=_more_panel_embed(campaign, panel), rows=rows, private=True)


def draw_gm_panel(done: Done[GmPanel]) -> Message:
    """Draw the GM's panel, which may name hidden NPCs."""
    campaign, panel = done.seen, done.result
    narrator = narrator_of(campaign.game.table, secrets=True)
    here = card.card_ref(campaign, Place.GM)
    rows = [
        _finish_or_stop_row(campaign, panel, narrator),
        _menu_of_stops(here, panel, narrator),
        _advance_time_row(panel),
        _party_orders_row(panel),
        _housekeeping_row(campaign, panel),
    ]
    title = f"GM · now {narrator.calendar.moment(campaign.game.world.clock)}"
    return Message(embed=embed(title, _gm_text(done, narrator)), rows=rows, private=True)


def draw_after_tap(done: Done[tuple[T, Any]], view: Callable[[Done[T]], Message | None]) -> Message:
    """Redraw the tapped panel, and add the message that `view` makes of the result, if any."""
    result, state = done.result
    panel = _redraw_panel(done.with_result(state))
    if message := view(done.with_result(result)):
        message.panel = panel
    return message or panel


def attach_panel_to_refusal(panel: Done[GmPanel | PlayerPanel], refusal: Message) -> Message:
    """Have the panel redrawn along with a refusal, since the refused button was out of date."""
    refusal.panel = _redraw_panel(panel)
    custom_ids.stamp_controls(refusal, panel.campaign.stamp)
    return refusal


def _redraw_panel(done: Done[Any]) -> Message:
    if done.result is None:
        panel = Message("This panel is no longer yours.", private=True)
    else:
        panel = draw_gm_panel(done) if isinstance(done.result, GmPanel) else draw_more_panel(done)
    panel.replaces = True
    return panel


def _rolling_row(campaign: Known, panel: PlayerPanel) -> Row:
    game, here = campaign.game, card.card_ref(campaign, Place.MORE)
    row = _buttons_that_apply(
        (buttons.RollMine(*here), panel.can_roll),
        (buttons.RollOne(*here), panel.can_roll),
        (buttons.EnterDice(*here), panel.can_roll and game.table.settings.entered_dice),
    )
    return row + (card.reroll_buttons(game, here) if panel.can_reroll else [])


def _information_row(campaign: Known, panel: PlayerPanel) -> Row:
    here = card.card_ref(campaign, Place.MORE)
    row = _buttons_that_apply(
        (buttons.Forecast(Place.MORE), panel.can_forecast),
        (buttons.Details(*here), campaign.game.world.advance is not None),
    )
    return row + _undo_button(campaign, Place.MORE, panel.to_undo)


def _more_panel_embed(campaign: Known, panel: PlayerPanel) -> discord.Embed:
    game, notes = campaign.game, []
    if panel.orders and game.world.is_waiting:
        notes.append("Orders given now are for the moment of arrival.")
    if panel.to_undo:
        notes.append(f"Undo takes back {panel.to_undo.action}.")
    lines = list(reports.lines_as_outline(panel.lines))
    lines = lines or ["You have no character here. Add one with /character add."]
    title = f"Now {game.table.calendar.moment(game.world.clock)}"
    return embed(title, fit_lines(lines, DESCRIPTION, "in Details").strip(), " ".join(notes))


def _finish_or_stop_row(campaign: Known, panel: GmPanel, narrator: Narrator) -> Row:
    """Return the buttons that finish the latest advance, stop it early, or continue it."""
    world, here = campaign.game.world, card.card_ref(campaign, Place.GM)
    moment = narrator.calendar.near_moment
    row = _buttons_that_apply((buttons.RollTheRest(*here), world.is_waiting))
    if panel.can_stop:
        row.append(
            buttons.StopHere(*here, world.clock).to_control(f"Stop here: {moment(world.clock)}")
        )
    if world.continue_to and panel.can_continue:
        row.append(buttons.Continue(*here).to_control(f"Continue to {moment(world.continue_to)}"))
    if panel.stops:
        # Offer the first turning point of a player's character, or of an NPC if there is none.
        character, event = min(panel.stops, key=lambda stop: stop[0].identity.npc)
        label = f"Stop there: {_describe_stop(narrator, character, event)}"
        row.append(buttons.StopThere(*here, event.minute).to_control(label))
    return row


def _menu_of_stops(here: card.CardRef, panel: GmPanel, narrator: Narrator) -> Row:
    """Return a menu of the turning points at which the GM can stop, if there are several."""
    if len(panel.stops) < 2:
        return []
    # Two stops can share a minute, but no two values in a menu may be the same.
    choices = [
        MenuEntry(f"{event.minute}/{number}", _describe_stop(narrator, character, event))
        for number, (character, event) in enumerate(panel.stops[: controls.MAX_CHOICES])
    ]
    return buttons.StopThere(*here).to_menu("Stop at another turning point", choices)


def _advance_time_row(panel: GmPanel) -> Row:
    labels = [label for label in TIME_STEPS if label != "Next" or panel.can_go_to_next]
    row = [buttons.MoveTime(Place.GM, TIME_STEPS[label]).to_control(label) for label in labels]
    return row if panel.can_advance else []


def _party_orders_row(panel: GmPanel) -> Row:
    row = _buttons_that_apply((buttons.SetAWatch(Place.GM), panel.can_set_a_watch))
    return row + [_PARTY_ORDERS[order](Place.GM).to_control() for order in panel.orders]


def _housekeeping_row(campaign: Known, panel: GmPanel) -> Row:
    """Return the buttons that end rotas and tests, show details, correct a die and undo."""
    here = card.card_ref(campaign, Place.GM)
    row = _buttons_that_apply(
        (buttons.EndRotas(Place.GM), panel.has_rotas),
        (buttons.EndTests(Place.GM), panel.has_called_tests),
        (buttons.GmDetails(*here), campaign.game.world.advance is not None),
        (buttons.CorrectDie(*here), panel.can_correct),
    )
    return row + _undo_button(campaign, Place.GM, panel.to_undo)


def _gm_text(done: Done[GmPanel], narrator: Narrator) -> str:
    panel, awaited = done.result, card.describe_who_is_awaited(done.seen.game)
    lines = [plain(awaited)] if awaited else []
    stops = []
    for character, event in panel.stops[:MOST_STOPS_LISTED]:
        hidden = " (hidden)" if is_secret(character) else ""
        stops.append(f"⚠️ {plain(_describe_stop(narrator, character, event))}{hidden}")
    if stops:
        later = len(panel.stops) - len(stops)
        lines.append(fit_lines(stops, DESCRIPTION // 2, "in GM details", later))
    if panel.can_go_to_next:
        lines.append(f"{bold('Next')} goes to the next test, waking or shift.")
    if panel.to_undo:
        lines.append(f"{bold('Undo')} takes back {plain(panel.to_undo.action)}")
    return "\n\n".join(lines) or "Move time on, or wait for the players to add characters."


def _describe_stop(narrator: Narrator, character: Character, event: Event) -> str:
    _, headline = narrator.headline(event)
    return f"{character.name} {headline}, {narrator.calendar.near_moment(event.minute)}"


def _undo_button(campaign: Known, place: Place, step: Step | None) -> list[Control]:
    return [buttons.Undo(place, campaign.tag(step.id)).to_control()] if step else []


def _buttons_that_apply(*candidates: tuple[Button, bool]) -> list[Control]:
    return [button.to_control() for button, applies in candidates if applies]
