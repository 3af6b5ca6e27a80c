"""Private messages that say why not, and offer the way forward."""

from collections.abc import Sequence

from bot.services.core.errors import AdvanceOpen, AreYouSure
from bot.views import buttons
from bot.views.message import Message
from bot.views.text import CONTENT, clip, plain
from rules.engine.character import Character
from rules.errors import Refusal
from rules.wording import listed


def private_text(text: str) -> Message:
    return Message(clip(plain(text), CONTENT), private=True)


def refusal(error: Refusal) -> Message:
    message = private_text(str(error))
    if isinstance(error, AdvanceOpen):
        row = [buttons.RollMine(error.card_id).drawn()] if error.to_roller else []
        if error.to_gm:
            row += [buttons.RollTheRest(error.card_id).drawn(), buttons.Gm().drawn()]
        message.rows = [row]
    return message


def outdated_button() -> Message:
    message = private_text("That button is out of date. These have what can be done now.")
    message.rows = [[buttons.More().drawn(), buttons.Gm().drawn()]]
    return message


def picker(text: str, target: buttons.Button, characters: Sequence[Character]) -> Message:
    message = private_text(text)
    choices = [(str(character.id), character.name, "") for character in characters]
    message.rows = [target.menu("Pick one or more", choices, most=len(choices))]
    return message


def last_chance(warning: str, button: buttons.Button) -> Message:
    """Asks first, for the few things that no undo brings back."""
    message = private_text(warning)
    message.rows = [[button.drawn()]]
    return message


def before_deleting(campaign: tuple[int, str]) -> Message:
    campaign_id, name = campaign
    warning = (
        f"Delete {name} with its characters and log? No undo brings it back; /export saves a copy."
    )
    return last_chance(warning, buttons.DeleteCampaign(campaign_id))


def before_forgetting(left_without_a_gm: Sequence[str]) -> Message:
    warning = (
        "Remove your data from every campaign, on every server? Your characters stay, without a "
        "player, and you lose any GM rights. No undo brings this back."
    )
    if left_without_a_gm:
        warning += (
            f"\n⚠️ You are the only GM of {listed(left_without_a_gm, most=5)}. Nobody will be in "
            "charge there until someone with Manage Server names a GM. /campaign gm names one now."
        )
    return last_chance(warning, buttons.ForgetMe())


def are_you_sure(question: AreYouSure, target: buttons.Button) -> Message:
    message = private_text(str(question))
    message.rows = [[target.drawn(question.label)]]
    return message


def try_again(error: Refusal, target: buttons.Button) -> Message:
    """The button reopens a form as it was filled in."""
    message = refusal(error)
    message.rows = [*message.rows, [target.drawn("Try again")]]
    return message
