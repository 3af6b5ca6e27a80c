"""What a player who asked for direct messages gets, in place of a ping in the channel."""

from collections.abc import Sequence

from bot.services.core.projection import Known
from bot.services.core.stored.outbox_items import Arrived, Call
from bot.services.core.stored.posted_updates import Carrier
from bot.views.buttons import link
from bot.views.message import Message
from bot.views.text import bold, plain
from rules.engine.advance import Run
from rules.wording import dotted, listed

MOST_NAMES = 5


def rolls_are_due(campaign: Known, user: int, card_url: str) -> Message:
    names = [run.start.name for run in _runs_of(campaign, user) if run.waiting_at is not None]
    return _message(campaign, f"Tests are due for {listed(names, most=MOST_NAMES)}.", card_url)


def carrier(campaign: Known, user: int, card_url: str) -> Carrier:
    """For `rolls_are_due`, which has to be edited once they no longer are."""
    old_text = dotted(bold(campaign.game.table.name), "An earlier call for rolls.")
    card_id = campaign.game.world.card_id
    return Carrier(card_id, old_text=old_text, card_url=card_url, direct_to=user)


def news(campaign: Known, user: int, calls: Sequence[Call], card_url: str) -> Message:
    """For a user who has nothing to roll."""
    if any(isinstance(call, Arrived) for call in calls):
        return _message(campaign, "The deadline passed, so I rolled for you.", card_url)
    names = [run.start.name for run in _runs_of(campaign, user) if run.alerted]
    return _message(campaign, f"Growing more tired: {listed(names, most=MOST_NAMES)}.", card_url)


def _runs_of(campaign: Known, user: int) -> list[Run]:
    advance = campaign.game.world.advance
    return [run for run in (advance.runs if advance else ()) if run.start.owner == user]


def _message(campaign: Known, text: str, card_url: str) -> Message:
    content = f"{dotted(bold(campaign.game.table.name), plain(text))}\n{card_url}"
    return Message(content, rows=[[link("Open the card", card_url)]])
