"""One class for each kind of button. Its fields are its custom id, so it works after a restart.

discord.py's `DynamicItem` would leave a tap unanswered once an edit has replaced the button, which
on a card happens at every roll.
"""

from collections.abc import Sequence
from typing import Annotated, Any, ClassVar

import discord
import msgspec
from discord import ButtonStyle
from msgspec.structs import astuple

from bot.views.message import Row
from bot.views.text import clip

PREFIX = "lw"
MAX_CHOICES = 25

Number = Annotated[int, msgspec.Meta(ge=0, le=2**63 - 1)]
Control = discord.ui.Button[Any]


class Button(msgspec.Struct, frozen=True, array_like=True):
    """A subclass's `tag` is on posted messages, and never changes."""

    label: ClassVar[str] = ""
    style: ClassVar[ButtonStyle] = ButtonStyle.secondary

    @property
    def custom_id(self) -> str:
        values = (int(value) if type(value) is bool else value for value in astuple(self))
        return ":".join(map(str, (PREFIX, self.__struct_config__.tag, *values)))

    def drawn(self, label: str = "") -> Control:
        label = clip(label or self.label, 80)
        return discord.ui.Button(label=label, style=self.style, custom_id=self.custom_id)

    def menu(self, prompt: str, choices: Sequence[tuple[str, str, str]], most: int = 1) -> Row:
        """A menu of (value, label, description). Menus show plain text."""
        options = [
            discord.SelectOption(
                value=value, label=clip(label, 100), description=clip(about, 100) or None
            )
            for value, label, about in choices[:MAX_CHOICES]
        ]
        most = min(most, len(options))
        return [
            discord.ui.Select(
                custom_id=self.custom_id, placeholder=prompt, options=options, max_values=most
            )
        ]


class OnAdvance(Button, frozen=True):
    card_id: Number
    # The revision that the message showed.
    seen: Number = 0
    on_card: bool = False


class RollMine(OnAdvance, frozen=True, tag="mine"):
    label, style = "Roll mine", ButtonStyle.primary


class RollOne(OnAdvance, frozen=True, tag="one"):
    label = "Roll one"


class EnterDice(OnAdvance, frozen=True, tag="dice"):
    label = "Enter dice"


class DiceForm(OnAdvance, frozen=True, tag="entered"):
    pass


class Reroll(OnAdvance, frozen=True, tag="fate"):
    pass


class RollTheRest(OnAdvance, frozen=True, tag="rest"):
    label = "Roll the rest"


class StopHere(OnAdvance, frozen=True, tag="here"):
    label = "Stop here"


class StopThere(OnAdvance, frozen=True, tag="there"):
    label = "Stop there"


class Continue(OnAdvance, frozen=True, tag="continue"):
    label, style = "Continue", ButtonStyle.primary


class Details(OnAdvance, frozen=True, tag="details"):
    label = "Details"


class GmDetails(OnAdvance, frozen=True, tag="secrets"):
    label = "GM details"


class DetailsPage(Button, frozen=True, tag="page"):
    card_id: Number
    for_gm: bool
    number: Number


class Redo(Button, frozen=True, tag="redo"):
    label = "Redo"
    step_id: Number


class LogPage(Button, frozen=True, tag="log"):
    before: Number
    who: str


class TimelineChart(Button, frozen=True, tag="timeline"):
    label = "Timeline"
    who: str


class DownloadLog(Button, frozen=True, tag="download"):
    label = "Download"
    who: str


class ConfirmPlayers(Button, frozen=True, tag="confirm"):
    label, style = "Confirm players", ButtonStyle.primary
    log_epoch: Number


class DeleteCampaign(Button, frozen=True, tag="delete"):
    label, style = "Delete", ButtonStyle.danger
    campaign_id: Number


class ForgetMe(Button, frozen=True, tag="forget"):
    label, style = "Remove my data", ButtonStyle.danger


class Resume(Button, frozen=True, tag="later"):
    """Goes on with a command that is held in memory."""

    token: str


KINDS = {
    kind.__struct_config__.tag: kind
    for base in (Button, OnAdvance)
    for kind in base.__subclasses__()
    if kind is not OnAdvance
}


def read(custom_id: str) -> Button | None:
    prefix, tag, rest = (*custom_id.split(":", 2), "", "")[:3]
    if prefix != PREFIX or (kind := KINDS.get(tag)) is None:
        return None
    # Only the last field may hold a colon.
    values = rest.split(":", len(kind.__struct_fields__) - 1)
    try:
        return msgspec.convert([tag, *values], kind, strict=False)
    except msgspec.ValidationError:
        return None


def link(label: str, url: str) -> Control:
    return discord.ui.Button(label=label, url=url)
