"""**More** and **GM**: private panels, which are redrawn in place after each tap on them."""

from collections.abc import Callable
from typing import Any, TypeVar

from bot.services.core.campaigns import Done
from bot.services.core.projection import Known, is_secret
from bot.services.core.stored.records import Step
from bot.services.core.unit_of_work import narrator_of
from bot.services.panels import GmPanel, PlayerPanel
from bot.views import buttons, reports
from bot.views.advance import card
from bot.views.buttons import Button, Place
from bot.views.message import Control, Message, Row, embed
from bot.views.text import DESCRIPTION, bold, fitted, plain
from rules.engine.character import Character
from rules.engine.facts import Event
from rules.engine.text.narrator import Narrator

T = TypeVar("T")

STEPS = {"+1h": "1h", "+8h": "8h", "+1d": "1d", "Dawn": "dawn", "Next": "next"}
MOST_STOPS_LISTED = 8
_PLAYERS_ORDERS = {
    "back to sleep": buttons.BackToSleep,
    "sleep": buttons.Sleep,
    "wake": buttons.Wake,
    "rest": buttons.Rest,
    "stay up": buttons.StayUp,
}
_PARTY_ORDERS = _PLAYERS_ORDERS | {"sleep": buttons.PartySleeps, "wake": buttons.WakeParty}


def more(done: Done[PlayerPanel]) -> Message:
    game, panel, place = done.campaign.game, done.result, card.where(done.campaign, Place.MORE)
    rolling = _offered(
        (buttons.RollMine(*place), panel.can_roll),
        (buttons.RollOne(*place), panel.can_roll),
        (buttons.EnterDice(*place), panel.can_roll and game.table.settings.entered_dice),
    )
    orders = [_PLAYERS_ORDERS[order](Place.MORE).drawn() for order in panel.orders]
    looking = _offered(
        (buttons.Forecast(Place.MORE), panel.can_forecast),
        (buttons.Details(*place), game.world.advance is not None),
    )
    looking += _undo_button(done.campaign, Place.MORE, panel.to_undo)
    rows: list[Row] = [
        [*rolling, *(card.reroll_buttons(game, place) if panel.can_reroll else [])],
        orders,
        looking,
    ]
    if panel.presets:
        rows.append(
            buttons.TakePreset(Place.MORE).menu(
                "Take…", [(name, name, "") for name in panel.presets]
            )
        )
    lines = list(reports.outline(panel.lines)) or [
        "You have no character here. Add one with /character add."
    ]
    notes = (
        ["Orders given now are for the moment of arrival."]
        if orders and game.world.is_waiting
        else []
    )
    notes += [f"Undo takes back {panel.to_undo.action}."] if panel.to_undo else []
    title = f"Now {game.table.calendar.moment(game.world.clock)}"
    body = embed(title, fitted(lines, DESCRIPTION, "in Details").strip(), " ".join(notes))
    return Message(embed=body, rows=rows, private=True)


def gm(done: Done[GmPanel]) -> Message:
    campaign, panel = done.seen, done.result
    narrator = narrator_of(campaign.game.table, secrets=True)
    here = card.where(campaign, Place.GM)
    rows = [
        _ways_to_end(campaign, panel, narrator),
        _other_stops(here, panel, narrator),
        _time_steps(panel),
        _party_orders(panel),
        _records(campaign, panel),
    ]
    title = f"GM · now {narrator.calendar.moment(campaign.game.world.clock)}"
    return Message(embed=embed(title, _gm_text(done, narrator)), rows=rows, private=True)


def after_tap(done: Done[tuple[T, Any]], view: Callable[[Done[T]], Message | None]) -> Message:
    """The panel as it now stands, and then whatever `view` has to say of the tap."""
    result, state = done.result
    panel = _redrawn(done.with_result(state))
    if message := view(done.with_result(result)):
        message.panel = panel
    return message or panel


def after_refusal(panel: Done[GmPanel | PlayerPanel], refusal: Message) -> Message:
    refusal.panel = _redrawn(panel)
    buttons.stamp_all(refusal, panel.campaign.stamp)
    return refusal


def _redrawn(done: Done[Any]) -> Message:
    if done.result is None:
        panel = Message("This panel is no longer yours.", private=True)
    else:
        panel = gm(done) if isinstance(done.result, GmPanel) else more(done)
    panel.replaces = True
    return panel


def _ways_to_end(campaign: Known, panel: GmPanel, narrator: Narrator) -> Row:
    """To finish the latest advance, to stop it, or to go on after a stop."""
    world, here = campaign.game.world, card.where(campaign, Place.GM)
    moment = narrator.calendar.near_moment
    row = _offered((buttons.RollTheRest(*here), world.is_waiting))
    if panel.can_stop:
        row.append(buttons.StopHere(*here, world.clock).drawn(f"Stop here: {moment(world.clock)}"))
    if world.onward and panel.can_continue:
        row.append(buttons.Continue(*here).drawn(f"Continue to {moment(world.onward)}"))
    if panel.stops:
        # The first of a player's character or, failing that, of an NPC.
        character, event = min(panel.stops, key=lambda stop: stop[0].identity.npc)
        label = f"Stop there: {_stop(narrator, character, event)}"
        row.append(buttons.StopThere(*here, event.minute).drawn(label))
    return row


def _other_stops(here: card.Where, panel: GmPanel, narrator: Narrator) -> Row:
    if len(panel.stops) < 2:
        return []
    # Two stops can share a minute, but no two values in a menu may be the same.
    choices = [
        (f"{event.minute}/{number}", _stop(narrator, character, event), "")
        for number, (character, event) in enumerate(panel.stops[: buttons.MAX_CHOICES])
    ]
    return buttons.StopThere(*here).menu("Stop at another turning point", choices)


def _time_steps(panel: GmPanel) -> Row:
    labels = [label for label in STEPS if label != "Next" or panel.can_go_to_next]
    row = [buttons.MoveTime(Place.GM, STEPS[label]).drawn(label) for label in labels]
    return row if panel.can_advance else []


def _party_orders(panel: GmPanel) -> Row:
    row = _offered((buttons.SetAWatch(Place.GM), panel.can_set_a_watch))
    return row + [_PARTY_ORDERS[order](Place.GM).drawn() for order in panel.orders]


def _records(campaign: Known, panel: GmPanel) -> Row:
    here = card.where(campaign, Place.GM)
    row = _offered(
        (buttons.EndRotas(Place.GM), panel.has_rotas),
        (buttons.EndTests(Place.GM), panel.has_called_tests),
        (buttons.GmDetails(*here), campaign.game.world.advance is not None),
        (buttons.CorrectDie(*here), panel.can_correct),
    )
    return row + _undo_button(campaign, Place.GM, panel.to_undo)


def _gm_text(done: Done[GmPanel], narrator: Narrator) -> str:
    panel, awaited = done.result, card.who_is_awaited(done.seen.game)
    lines = [plain(awaited)] if awaited else []
    if stops := [
        f"⚠️ {plain(_stop(narrator, character, event))}{' (hidden)' if is_secret(character) else ''}"
        for character, event in panel.stops[:MOST_STOPS_LISTED]
    ]:
        later = len(panel.stops) - len(stops)
        lines.append(fitted(stops, DESCRIPTION // 2, "in GM details", later))
    if panel.can_go_to_next:
        lines.append(f"{bold('Next')} goes to the next test, waking or shift.")
    if panel.to_undo:
        lines.append(f"{bold('Undo')} takes back {plain(panel.to_undo.action)}")
    return "\n\n".join(lines) or "Move time on, or wait for the players to add characters."


def _stop(narrator: Narrator, character: Character, event: Event) -> str:
    _, news = narrator.headline(event)
    return f"{character.name} {news}, {narrator.calendar.near_moment(event.minute)}"


def _undo_button(campaign: Known, place: Place, step: Step | None) -> list[Control]:
    return [buttons.Undo(place, campaign.tag(step.id)).drawn()] if step else []


def _offered(*candidates: tuple[Button, bool]) -> list[Control]:
    return [button.drawn() for button, applies in candidates if applies]
