"""The button that each warning offers."""

from collections.abc import Sequence

from bot.services.core.projection import Known
from bot.services.core.report import Caution, Mend
from bot.views import buttons
from bot.views.advance import card
from bot.views.message import Row
from rules.wording import listed

MOST_IN_A_ROW = 5
_LABELS = {"sleep": "Sleep until rested", "nightly": "Sleep nightly", "longer": "Sleep longer"}
_LABELS_WITHOUT_NAMES = {
    "back": "Back to sleep",
    "share": "Share the shifts out",
    "end rota": "End the rota",
}


def row(campaign: Known, cautions: Sequence[Caution]) -> Row:
    """One button for each way to mend, for everyone whom it would help."""
    mends: dict[str, Mend] = {}
    for mend in filter(None, (caution.mend for caution in cautions)):
        earlier = mends.get(mend.action, Mend(mend.action)).character_ids
        mends[mend.action] = mend._replace(character_ids=(*earlier, *mend.character_ids))
    offered = (_button(campaign, mend) for mend in mends.values())
    fitting = [
        (one, label) for one, label in offered if len(one.custom_id) <= buttons.MAX_CUSTOM_ID
    ]
    return [button.drawn(label) for button, label in fitting[:MOST_IN_A_ROW]]


def _button(campaign: Known, mend: Mend) -> tuple[buttons.Button, str]:
    match mend.action:
        case "rota":
            return buttons.TakeRota(mend.offer), ""
        case "roll":
            return buttons.RollTheRest(*card.where(campaign)), ""
        case "undo":
            return buttons.Undo(step_id=campaign.tag(campaign.revision)), ""
    names = [c.name for c in campaign.game.world.characters if c.id in mend.character_ids]
    label = (
        _LABELS_WITHOUT_NAMES.get(mend.action) or f"{_LABELS[mend.action]}: {listed(names, most=2)}"
    )
    return buttons.MendFor(mend.action, buttons.picking(mend.character_ids)), label
