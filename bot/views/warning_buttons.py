"""The buttons under a report's warnings, each of which fixes the problem in one tap."""

from collections.abc import Sequence

from bot.services.core.projection import Known
from bot.services.core.report import Caution, Remedy
from bot.views import buttons, custom_ids
from bot.views.advance import card
from bot.views.message import Row
from rules.wording import listed

MOST_IN_A_ROW = 5
# The label for each kind of remedy. The characters' names are added after these three.
_LABELS = {"sleep": "Sleep until rested", "nightly": "Sleep nightly", "longer": "Sleep longer"}
_LABELS_WITHOUT_NAMES = {
    "back": "Back to sleep",
    "share": "Share the shifts out",
    "end rota": "End the rota",
}


def remedy_buttons(campaign: Known, cautions: Sequence[Caution]) -> Row:
    """Return one button for each kind of remedy, which acts on all the characters who need it."""
    remedies: dict[str, Remedy] = {}
    for remedy in filter(None, (caution.remedy for caution in cautions)):
        earlier = remedies.get(remedy.action, Remedy(remedy.action)).character_ids
        remedies[remedy.action] = remedy._replace(character_ids=(*earlier, *remedy.character_ids))
    offered = (_button_and_label(campaign, remedy) for remedy in remedies.values())
    fitting = [
        (one, label) for one, label in offered if len(one.custom_id) <= custom_ids.MAX_CUSTOM_ID
    ]
    return [button.to_control(label) for button, label in fitting[:MOST_IN_A_ROW]]


def _button_and_label(campaign: Known, remedy: Remedy) -> tuple[buttons.Button, str]:
    """Return the button for a remedy, with its label or "" to use the button's own."""
    match remedy.action:
        case "rota":
            return buttons.TakeRota(remedy.offer), ""
        case "roll":
            return buttons.RollTheRest(*card.card_ref(campaign)), ""
        case "undo":
            return buttons.Undo(step_id=campaign.tag(campaign.revision)), ""
    names = [c.name for c in campaign.game.world.characters if c.id in remedy.character_ids]
    label = _LABELS_WITHOUT_NAMES.get(remedy.action)
    label = label or f"{_LABELS[remedy.action]}: {listed(names, most=2)}"
    who = custom_ids.pack_character_ids(remedy.character_ids)
    return buttons.ApplyRemedy(remedy.action, who), label
