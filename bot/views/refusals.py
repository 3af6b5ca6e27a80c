"""Private messages that refuse a request, or ask a question before it is carried out."""

from collections.abc import Sequence

from discord import ButtonStyle

from bot.services.core.errors import AdvanceOpen, AreYouSure
from bot.views import buttons
from bot.views.controls import MenuEntry
from bot.views.message import Message
from bot.views.text import CONTENT, clip, plain
from rules.engine.character import Character
from rules.errors import Refusal
from rules.wording import listed


def private_text(text: str) -> Message:
    """Return a message that shows this plain text only to the user who acted."""
    return Message(clip(plain(text), CONTENT), private=True)


def draw_refusal(error: Refusal) -> Message:
    """Word a refusal. If unfinished rolls are the cause, add the buttons that finish them."""
    message = private_text(str(error))
    if isinstance(error, AdvanceOpen):
        row = [buttons.RollMine(error.card_id).to_control()] if error.to_roller else []
        if error.to_gm:
            row += [buttons.RollTheRest(error.card_id).to_control(), buttons.Gm().to_control()]
        message.rows = [row]
    return message


def draw_outdated_button() -> Message:
    message = private_text("That button is out of date. These have what can be done now.")
    message.rows = [[buttons.More().to_control(), buttons.Gm().to_control()]]
    return message


def ask_which_characters(
    text: str, target: buttons.Button, characters: Sequence[Character]
) -> Message:
    message = private_text(text)
    choices = [MenuEntry(str(character.id), character.name) for character in characters]
    message.rows = [target.to_menu("Pick one or more", choices, most=len(choices))]
    return message


def _ask_to_confirm(warning: str, button: buttons.Button) -> Message:
    """Show a warning with a button that goes ahead. This is only for what can't be undone."""
    message = private_text(warning)
    message.rows = [[button.to_control()]]
    return message


def ask_before_deleting(campaign: tuple[int, str]) -> Message:
    campaign_id, name = campaign
    warning = (
        f"Delete {name} with its characters and log? No undo brings it back; /export saves a copy."
    )
    return _ask_to_confirm(warning, buttons.DeleteCampaign(campaign_id))


def ask_before_forgetting(left_without_a_gm: Sequence[str]) -> Message:
    """Ask a user to confirm removing their data, and name the campaigns that would have no GM."""
    warning = (
        "Remove your data from every campaign, on every server? Your characters stay, without a "
        "player, and you lose any GM rights. No undo brings this back."
    )
    if left_without_a_gm:
        warning += (
            f"\n⚠️ You are the only GM of {listed(left_without_a_gm, most=5)}. Nobody will be in "
            "charge there until someone with Manage Server names a GM. /campaign gm names one now."
        )
    return _ask_to_confirm(warning, buttons.ForgetMe())


def ask_if_sure(question: AreYouSure, target: buttons.Button) -> Message:
    """Show a use case's warning, with a red button that goes ahead anyway."""
    message = private_text(str(question))
    message.rows = [[target.to_control(question.label, ButtonStyle.danger)]]
    return message


def draw_refusal_with_retry(error: Refusal, target: buttons.Button) -> Message:
    """Word a refusal, with a Try again button that reopens the form as it was filled in."""
    message = draw_refusal(error)
    message.rows = [*message.rows, [target.to_control("Try again")]]
    return message
