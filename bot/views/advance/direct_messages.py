"""The direct messages for players who asked for those in place of pings in the channel."""

from collections.abc import Sequence

from bot.services.core.projection import Known
from bot.services.core.stored.outbox_items import Arrived, Call
from bot.services.core.stored.posted_updates import Carrier
from bot.views.controls import link_button
from bot.views.message import Message
from bot.views.text import bold, plain
from rules.engine.advance import Run
from rules.wording import dotted, listed

MOST_NAMES = 5


def draw_call_to_roll(campaign: Known, user: int, card_url: str) -> Message:
    names = [run.start.name for run in _runs_of(campaign, user) if run.waiting_at is not None]
    return _message_with_link(
        campaign, f"Tests are due for {listed(names, most=MOST_NAMES)}.", card_url
    )


def carrier_for_call_to_roll(campaign: Known, user: int, card_url: str) -> Carrier:
    """Return the record to store about a call to roll, so that it can be edited after the roll."""
    old_text = dotted(bold(campaign.game.table.name), "An earlier call for rolls.")
    card_id = campaign.game.world.card_id
    return Carrier(card_id, old_text=old_text, card_url=card_url, direct_to=user)


def draw_notice(campaign: Known, user: int, calls: Sequence[Call], card_url: str) -> Message:
    """Tell a user with nothing to roll that the bot rolled for them, or who grew more tired."""
    if any(isinstance(call, Arrived) for call in calls):
        return _message_with_link(campaign, "The deadline passed, so I rolled for you.", card_url)
    names = [run.start.name for run in _runs_of(campaign, user) if run.alerted]
    return _message_with_link(
        campaign, f"Growing more tired: {listed(names, most=MOST_NAMES)}.", card_url
    )


def _runs_of(campaign: Known, user: int) -> list[Run]:
    advance = campaign.game.world.advance
    return [run for run in (advance.runs if advance else ()) if run.start.owner == user]


def _message_with_link(campaign: Known, text: str, card_url: str) -> Message:
    content = f"{dotted(bold(campaign.game.table.name), plain(text))}\n{card_url}"
    return Message(content, rows=[[link_button("Open the card", card_url)]])
