"""One class for each kind of button. Its fields are its custom id, so it works after a restart.

discord.py's `DynamicItem` would leave a tap unanswered once an edit has replaced the button, which
on a card happens at every roll.
"""

from collections.abc import Collection, Iterator, Sequence
from enum import IntEnum
from typing import Annotated, ClassVar, Literal

import discord
import msgspec
from discord import ButtonStyle, ui
from msgspec.structs import astuple

from bot.views.message import Control, Message, Row
from bot.views.text import clip

PREFIX = "lw"
MAX_CHOICES = 25
# How many buttons fit side by side.
MOST_ON_A_PHONE = 4
# Discord allows 100 characters, of which a stamp takes 7.
MAX_CUSTOM_ID = 93

Number = Annotated[int, msgspec.Meta(ge=0, le=2**63 - 1)]
# Characters, as `picking` writes them.
Picked = Annotated[str, msgspec.Meta(pattern=r"^[0-9]{1,9}\+[0-9a-f]+$")]


class Place(IntEnum):
    """What a button is on, which says what its tap redraws."""

    ELSEWHERE = 0
    CARD = 1
    MORE = 2
    GM = 3

    @property
    def is_a_panel(self) -> bool:
        return self in (Place.MORE, Place.GM)


class Button(msgspec.Struct, frozen=True, array_like=True):
    """A subclass's `tag` is on posted messages, and never changes.

    Only the last field may be None. It is then left out of the custom id.
    """

    label: ClassVar[str] = ""
    style: ClassVar[ButtonStyle] = ButtonStyle.secondary

    @property
    def custom_id(self) -> str:
        fields = (value for value in astuple(self) if value is not None)
        values = (int(value) if isinstance(value, int) else value for value in fields)
        return ":".join(map(str, (PREFIX, self.__struct_config__.tag, *values)))

    def drawn(self, label: str = "") -> Control:
        label = clip(label or self.label, 80)
        return ui.Button(style=self.style, label=label, custom_id=self.custom_id)

    def menu(self, prompt: str, choices: Sequence[tuple[str, str, str]], most: int = 1) -> Row:
        offered = options(choices)
        most = min(most, len(offered))
        return [
            ui.Select(
                custom_id=self.custom_id, placeholder=prompt, options=offered, max_values=most
            )
        ]


class OnAdvance(Button, frozen=True):
    card_id: Number
    # The revision that the message showed.
    seen: Number = 0
    place: Place = Place.ELSEWHERE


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
    # The minute that its label names. Without one, it stops wherever time stands at the tap.
    minute: Number | None = None


class StopThere(OnAdvance, frozen=True, tag="there"):
    label = "Stop there"
    # The minute that its label names. A menu has none, because each choice names its own.
    minute: Number | None = None


class Continue(OnAdvance, frozen=True, tag="continue"):
    label, style = "Continue", ButtonStyle.primary


class CorrectDie(OnAdvance, frozen=True, tag="correct"):
    label = "Correct a die"


class CorrectionForm(OnAdvance, frozen=True, tag="corrected"):
    pass


class Details(OnAdvance, frozen=True, tag="details"):
    label = "Details"


class GmDetails(OnAdvance, frozen=True, tag="secrets"):
    label = "GM details"


class OnTable(Button, frozen=True):
    """Acts on the campaign as it stands at the tap."""

    place: Place = Place.ELSEWHERE


class More(OnTable, frozen=True, tag="more"):
    label = "More"


class Gm(OnTable, frozen=True, tag="gm"):
    label = "GM"


class Sleep(OnTable, frozen=True, tag="sleep"):
    label = "Sleep"


class Wake(OnTable, frozen=True, tag="wake"):
    label = "Wake"


class Rest(OnTable, frozen=True, tag="relax"):
    label = "Rest"


class TakePreset(OnTable, frozen=True, tag="take"):
    pass


class Forecast(OnTable, frozen=True, tag="odds"):
    label = "Forecast"


class MoveTime(OnTable, frozen=True, tag="advance"):
    time: str = "1h"


class PartySleeps(OnTable, frozen=True, tag="bedtime"):
    label = "Party sleeps"


class WakeParty(OnTable, frozen=True, tag="rouse"):
    label = "Wake party"


class BackToSleep(OnTable, frozen=True, tag="back"):
    label, style = "Back to sleep", ButtonStyle.primary


class StayUp(OnTable, frozen=True, tag="stayup"):
    label = "Stay up"


class SetAWatch(OnTable, frozen=True, tag="camp"):
    label = "Set a watch"


class EndRotas(OnTable, frozen=True, tag="endrotas"):
    label = "End rotas"


class EndTests(OnTable, frozen=True, tag="endtests"):
    label = "End tests"


class Undo(OnTable, frozen=True, tag="undo"):
    label = "Undo"
    step_id: Number = 0


class MendFor(Button, frozen=True, tag="mend"):
    action: Literal["sleep", "nightly", "longer", "back", "share", "end rota"]
    who: Picked


class AgainWithRoutines(Button, frozen=True, tag="again"):
    label, style = "Sleep nightly, and play it again", ButtonStyle.primary
    card_id: Number
    # The number of the advance's undo step.
    step: Number
    who: Picked


class TakeRota(Button, frozen=True, tag="rota"):
    label = "Take that rota"
    offer: str


class HandOver(Button, frozen=True, tag="player"):
    who: Picked


class DetailsPage(Button, frozen=True, tag="page"):
    card_id: Number
    for_gm: bool
    number: Number


class Redo(Button, frozen=True, tag="redo"):
    label = "Redo"
    step_id: Number


class LogPage(Button, frozen=True, tag="log"):
    # Where the page starts, counted from 1. The newest page is 0.
    before: Number
    who: str


class TimelineChart(Button, frozen=True, tag="timeline"):
    label = "Timeline"
    who: str


class DownloadLog(Button, frozen=True, tag="download"):
    label = "Download"
    who: str


class RuleTopic(Button, frozen=True, tag="topic"):
    ruleset: str


class OtherRules(Button, frozen=True, tag="rules"):
    pass


class RuleFile(Button, frozen=True, tag="rulefile"):
    label = "Download the rule file"
    ruleset: str


class HelpTask(Button, frozen=True, tag="help"):
    pass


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


def _kinds(base: type[Button]) -> Iterator[type[Button]]:
    for kind in base.__subclasses__():
        yield from _kinds(kind) if kind.__subclasses__() else [kind]


KINDS = {kind.__struct_config__.tag: kind for kind in _kinds(Button)}


def stamped(custom_id: str, stamp: str) -> str:
    """With the name of its campaign, so that it never acts on another. A card's id does as well."""
    prefix, tag, _ = _parts(custom_id)
    if prefix != PREFIX or "card_id" in KINDS[tag].__struct_fields__:
        return custom_id
    return custom_id.replace(PREFIX, f"{PREFIX}.{stamp}", 1)


def stamp_of(custom_id: str) -> str:
    return _parts(custom_id)[0].partition(".")[2]


def _parts(custom_id: str) -> tuple[str, str, str]:
    prefix, tag, rest = (*custom_id.split(":", 2), "", "")[:3]
    return prefix, tag, rest


def read(custom_id: str) -> Button | None:
    prefix, tag, rest = _parts(custom_id)
    if prefix.partition(".")[0] != PREFIX or (kind := KINDS.get(tag)) is None:
        return None
    # Version 0.2 stamped nothing. The ids in its buttons could mean anyone in a newer campaign.
    if prefix == PREFIX and kind in (HandOver, MendFor, TakeRota):
        return None
    # Only the last field may hold a colon.
    values = rest.split(":", len(kind.__struct_fields__) - 1)
    try:
        return msgspec.convert([tag, *values], kind, strict=False)
    except msgspec.ValidationError:
        return None


def picking(ids: Collection[int]) -> str:
    """The lowest id, and a bit for each from there on, so that a crowd fits a custom id."""
    return f"{min(ids)}+{sum(1 << (key - min(ids)) for key in set(ids)):x}"


def picked(text: str) -> tuple[int, ...]:
    lowest, bits = text.split("+")
    flags = reversed(f"{int(bits, 16):b}")
    return tuple(key for key, flag in enumerate(flags, int(lowest)) if flag == "1")


def options(choices: Sequence[tuple[str, str, str]]) -> list[discord.SelectOption]:
    """From (value, label, description). Menus show plain text."""
    return [
        discord.SelectOption(
            value=value, label=clip(label, 100), description=clip(about, 100) or None
        )
        for value, label, about in choices[:MAX_CHOICES]
    ]


def link(label: str, url: str) -> Control:
    return ui.Button(label=label, url=url)


def joined(rows: Sequence[Row], last: Row) -> list[Row]:
    """The rows and then `last`, which shares the row before it if a phone has room."""
    rows = [row for row in rows if row]
    if rows and len(rows[-1]) + len(last) <= MOST_ON_A_PHONE:
        return [*rows[:-1], [*rows[-1], *last]]
    return [*rows, last]


def stamp_all(shown: Message | ui.Modal | None, stamp: str) -> None:
    """Every control of a message, and of those that go with it."""
    if isinstance(shown, ui.Modal):
        shown.custom_id = stamped(shown.custom_id, stamp)
    elif shown:
        for control in (control for row in shown.rows for control in row):
            if isinstance(control, ui.Button | ui.Select | ui.UserSelect) and control.custom_id:
                control.custom_id = stamped(control.custom_id, stamp)
        stamp_all(shown.panel, stamp)
        stamp_all(shown.then, stamp)
