"""Errors that get a special reply, such as a refusal with buttons that let the user go on."""

from collections.abc import Sequence

from rules.engine.character import Character
from rules.errors import Refusal


class AdvanceOpen(Refusal):
    """The command must wait for the open advance. The reply offers buttons that finish it."""

    def __init__(self, text: str, card_id: int, *, to_gm: bool, to_roller: bool) -> None:
        super().__init__(text)
        self.card_id = card_id
        self.to_gm, self.to_roller = to_gm, to_roller


class WhichCharacter(Refusal):
    """The command could mean several characters. The reply offers a menu of them."""

    def __init__(self, choices: Sequence[Character]) -> None:
        super().__init__("Which character?")
        self.choices = choices


class AreYouSure(Refusal):
    """The command would do something that no undo reverses. The reply offers to do it anyway."""

    def __init__(self, warning: str, label: str, about: str = "") -> None:
        """`about` comes back as `Caller.sure_about`, to tell what the caller has agreed to."""
        super().__init__(warning)
        self.label, self.about = label, about


class AlreadyDone(Exception):
    """Discord delivered an interaction twice, and the first delivery has been answered."""


class Damaged(Exception):
    """A campaign's document can't be read. It can still be deleted, or imported over."""

    def __init__(self, campaign_id: int, guild_id: int, channel_id: int, document: str) -> None:
        super().__init__(f"campaign {campaign_id} can't be read")
        self.campaign_id, self.guild_id, self.channel_id = campaign_id, guild_id, channel_id
        self.document = document
