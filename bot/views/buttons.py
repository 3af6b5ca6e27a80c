"""One class for each kind of button, menu and form.

A button's fields are written into its custom id, so it still works after the bot restarts.
`custom_ids.py` reads them back, and `cogs/button_table.py` says what each kind does.

discord.py's `DynamicItem` is not used. It leaves a tap unanswered once an edit has replaced the
button, and a card is edited at every roll.
"""

from collections.abc import Iterator, Sequence
from enum import IntEnum
from typing import Annotated, ClassVar, Literal

import msgspec
from discord import ButtonStyle, ui
from msgspec.structs import astuple

from bot.views.controls import MenuEntry, select_options
from bot.views.message import Control, Row
from bot.views.text import clip

PREFIX = "lw"

Number = Annotated[int, msgspec.Meta(ge=0, le=2**63 - 1)]
# Character ids, as `custom_ids.pack_character_ids` writes them.
PackedIds = Annotated[str, msgspec.Meta(pattern=r"^[0-9]{1,9}\+[0-9a-f]+$")]


class Place(IntEnum):
    """The kind of message that a button is on, which decides what is redrawn after a tap."""

    # Any other message, such as the reply to a command.
    ELSEWHERE = 0
    CARD = 1
    # The private panels that the More and GM buttons open.
    MORE = 2
    GM = 3

    @property
    def is_a_panel(self) -> bool:
        return self in (Place.MORE, Place.GM)


class Button(msgspec.Struct, frozen=True, array_like=True):
    """The base of every kind of button, menu and form.

    Never change a subclass's `tag` or the order of its fields: messages that are already posted
    hold them. Only the last field may be None, and it is then left out of the custom id.
    """

    label: ClassVar[str] = ""
    style: ClassVar[ButtonStyle] = ButtonStyle.secondary

    @property
    def custom_id(self) -> str:
        fields = (value for value in astuple(self) if value is not None)
        values = (int(value) if isinstance(value, int) else value for value in fields)
        return ":".join(map(str, (PREFIX, self.__struct_config__.tag, *values)))

    def to_control(self, label: str = "", style: ButtonStyle | None = None) -> Control:
        """Return the discord.py button. The label and the style default to the class's own."""
        label = clip(label or self.label, 80)
        return ui.Button(style=style or self.style, label=label, custom_id=self.custom_id)

    def to_menu(self, prompt: str, choices: Sequence[MenuEntry], most: int = 1) -> Row:
        """Return a row with a drop-down menu in which up to `most` entries can be picked."""
        offered = select_options(choices)
        most = min(most, len(offered))
        return [
            ui.Select(
                custom_id=self.custom_id, placeholder=prompt, options=offered, max_values=most
            )
        ]


class OnAdvance(Button, frozen=True):
    """A button that acts on one advance, which is named by the id of that advance's card."""

    card_id: Number
    # The campaign's revision when the button was drawn. It shows whether the tap was made before
    # the user could see their own last roll.
    seen: Number = 0
    place: Place = Place.ELSEWHERE


class RollMine(OnAdvance, frozen=True, tag="mine"):
    label, style = "Roll mine", ButtonStyle.primary


class RollOne(OnAdvance, frozen=True, tag="one"):
    label = "Roll one"


class EnterDice(OnAdvance, frozen=True, tag="dice"):
    label = "Enter dice"


class DiceForm(OnAdvance, frozen=True, tag="entered"):
    """The form that Enter dice opens."""


class Reroll(OnAdvance, frozen=True, tag="fate"):
    """Spends a re-roll, such as a Fate point. As a menu, it picks the failed test to re-roll."""


class RollTheRest(OnAdvance, frozen=True, tag="rest"):
    label = "Roll the rest"


class StopHere(OnAdvance, frozen=True, tag="here"):
    label = "Stop here"
    # The game minute to stop at. With None, the advance stops wherever time stands at the tap.
    minute: Number | None = None


class StopThere(OnAdvance, frozen=True, tag="there"):
    label = "Stop there"
    # The game minute to stop at. It is None in a menu, where each entry holds its own minute.
    minute: Number | None = None


class Continue(OnAdvance, frozen=True, tag="continue"):
    label, style = "Continue", ButtonStyle.primary


class CorrectDie(OnAdvance, frozen=True, tag="correct"):
    label = "Correct a die"


class CorrectionForm(OnAdvance, frozen=True, tag="corrected"):
    """The form that Correct a die opens."""


class Details(OnAdvance, frozen=True, tag="details"):
    label = "Details"


class GmDetails(OnAdvance, frozen=True, tag="secrets"):
    label = "GM details"


class OnTable(Button, frozen=True):
    """A button that acts on the campaign as it is at the tap, however old its message is."""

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
    """A menu of the saved effects, such as drugs, that players may take."""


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


class ApplyRemedy(Button, frozen=True, tag="mend"):
    """The button under a warning, which fixes the problem for the characters in `who`."""

    action: Literal["sleep", "nightly", "longer", "back", "share", "end rota"]
    who: PackedIds


class AgainWithRoutines(Button, frozen=True, tag="again"):
    """Takes back an advance, gives these characters a nightly routine, and advances again."""

    label, style = "Sleep nightly, and play it again", ButtonStyle.primary
    card_id: Number
    # The undo step that the advance made.
    step: Number
    who: PackedIds


class TakeRota(Button, frozen=True, tag="rota"):
    label = "Take that rota"
    offer: str


class HandOver(Button, frozen=True, tag="player"):
    """A menu of users, which picks the player for the characters in `who`."""

    who: PackedIds


class DetailsPage(Button, frozen=True, tag="page"):
    card_id: Number
    for_gm: bool
    number: Number


class Redo(Button, frozen=True, tag="redo"):
    label = "Redo"
    step_id: Number


class LogPage(Button, frozen=True, tag="log"):
    # The position in the log at which the page starts, counted from 1. Use 0 for the newest page.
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
    """The menu under `/rules` that switches to another game's rules."""


class RuleFile(Button, frozen=True, tag="rulefile"):
    label = "Download the rule file"
    ruleset: str


class HelpTask(Button, frozen=True, tag="help"):
    """The menu of tasks under `/help`."""


class ConfirmPlayers(Button, frozen=True, tag="confirm"):
    label, style = "Confirm players", ButtonStyle.primary
    log_epoch: Number


class DeleteCampaign(Button, frozen=True, tag="delete"):
    label, style = "Delete", ButtonStyle.danger
    campaign_id: Number


class ForgetMe(Button, frozen=True, tag="forget"):
    label, style = "Remove my data", ButtonStyle.danger


class Resume(Button, frozen=True, tag="later"):
    """Continues a command that asked a question. The responder holds it in memory by `token`."""

    token: str


def _leaf_subclasses(base: type[Button]) -> Iterator[type[Button]]:
    for kind in base.__subclasses__():
        yield from _leaf_subclasses(kind) if kind.__subclasses__() else [kind]


# Every kind of button, by its tag.
KINDS = {kind.__struct_config__.tag: kind for kind in _leaf_subclasses(Button)}
