"""**More** and **GM**: private panels, which are redrawn in place after each tap on them."""

from collections.abc import Callable
from typing import Any, TypeVar

from bot.services.core.campaigns import Done
from bot.services.core.projection import is_secret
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
from rules.wording import listed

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
        (buttons.Forecast(), panel.can_forecast),
        (buttons.Details(*place), game.world.advance is not None),
    )
    rows: list[Row] = [
        [*rolling, *([card.reroll_button(game, place)] if panel.can_reroll else [])],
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
    footer = (
        "Orders given now are for the moment of arrival."
        if orders and game.world.is_waiting
        else ""
    )
    title = f"Now {game.table.calendar.moment(game.world.clock)}"
    body = embed(title, fitted(lines, DESCRIPTION, "in Details").strip(), footer)
    return Message(embed=body, rows=rows, private=True)


def gm(done: Done[GmPanel]) -> Message:
    campaign, panel, place = done.seen, done.result, card.where(done.campaign, Place.GM)
    world, narrator = campaign.game.world, narrator_of(campaign.game.table, secrets=True)
    moment, advance = narrator.calendar.near_moment, world.advance
    ending = _offered((buttons.RollTheRest(*place), world.is_waiting))
    if panel.can_stop:
        ending.append(
            buttons.StopHere(*place, world.clock).drawn(f"Stop here: {moment(world.clock)}")
        )
    if world.onward and panel.can_continue:
        ending.append(buttons.Continue(*place).drawn(f"Continue to {moment(world.onward)}"))
    earliest = enumerate(panel.stops[: buttons.MAX_CHOICES])
    stops = [(f"{e.minute}/{n}", _stop(narrator, c, e), "") for n, (c, e) in earliest]
    menu: Row = []
    if stops:
        character, event = next(
            (stop for stop in panel.stops if not stop[0].identity.npc), panel.stops[0]
        )
        ending.append(
            buttons.StopThere(*place, event.minute).drawn(
                f"Stop there: {_stop(narrator, character, event)}"
            )
        )
        menu = (
            buttons.StopThere(*place).menu("Stop at another turning point", stops)
            if stops[1:]
            else []
        )
    steps = [
        label for label in STEPS if panel.can_advance and (label != "Next" or panel.can_go_to_next)
    ]
    party = _offered((buttons.SetAWatch(Place.GM), panel.can_set_a_watch))
    party += [_PARTY_ORDERS[order](Place.GM).drawn() for order in panel.orders]
    records = _offered(
        (buttons.EndRotas(Place.GM), panel.has_rotas),
        (buttons.EndTests(Place.GM), panel.has_called_tests),
        (buttons.GmDetails(*place), advance is not None),
        (buttons.CorrectDie(*place), panel.can_correct),
        (
            buttons.Undo(Place.GM, campaign.tag(panel.to_undo.id if panel.to_undo else 0)),
            panel.to_undo is not None,
        ),
    )
    time = [buttons.MoveTime(Place.GM, STEPS[label]).drawn(label) for label in steps]
    body = embed(f"GM · now {narrator.calendar.moment(world.clock)}", _gm_text(done, narrator))
    return Message(embed=body, rows=[ending, menu, time, party, records], private=True)


def after_tap(done: Done[tuple[T, Any]], view: Callable[[Done[T]], Message | None]) -> Message:
    """The panel as it now stands, and then whatever `view` has to say of the tap."""
    result, state = done.result
    if state is None:
        panel = Message("This panel is no longer yours.", private=True)
    else:
        panel = (
            gm(done.with_result(state))
            if isinstance(state, GmPanel)
            else more(done.with_result(state))
        )
    panel.replaces = True
    if message := view(done.with_result(result)):
        message.panel = panel
    return message or panel


def _gm_text(done: Done[GmPanel], narrator: Narrator) -> str:
    world, panel, lines = done.seen.game.world, done.result, []
    if advance := world.open_advance:
        awaited = listed([run.start.name for run in advance.waiting], most=6)
        lines.append(
            plain(f"Heading to {narrator.calendar.moment(advance.end)}, and waiting for {awaited}.")
        )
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


def _offered(*candidates: tuple[Button, bool]) -> list[Control]:
    return [button.drawn() for button, applies in candidates if applies]
