"""Whether a command would give a secret away by its options alone.

Discord lets anyone open the command above a public reply, and read what was typed.
"""

from bot.services.core import projection, who
from bot.services.core.unit_of_work import UnitOfWork
from rules.engine.character import Character
from rules.errors import Refusal
from rules.names import effect_key

SECRET_WITH_SECRET_ROLLS = frozenset({"modifier", "dc", "step"})


def names_a_secret(start: UnitOfWork) -> bool:
    """Whether the options show a secret die, or a GM's hidden NPC, secret effect or modifier.

    `start` is the campaign before the command changed it.
    """
    options = start.caller.options
    if start.table.settings.secret_rolls and "dice" in options:
        return True
    if not start.is_gm:
        return False
    if start.table.settings.secret_rolls and not SECRET_WITH_SECRET_ROLLS.isdisjoint(options):
        return True
    picked = (one for one in start.world.characters if one.id in start.caller.picked)
    if projection.is_secret(*picked) or _ends_a_secret_effect(start):
        return True
    if "who" not in options or not any(one.identity.npc for one in start.world.characters):
        return False
    meant, meant_to_players = (
        _named_or_nobody(work, options["who"]) for work in (start, start.public())
    )
    if [one.id for one in meant] != [one.id for one in meant_to_players]:
        return True
    return "group" in options and any(one.identity.npc for one in meant)


def _ends_a_secret_effect(start: UnitOfWork) -> bool:
    """Players never learn the name of an effect that an NPC took while hidden."""
    options = start.caller.options
    effects = (effect for one in start.world.characters for effect in one.effects)
    secrets = {effect_key(effect.dose.name) for effect in effects if effect.secret}
    return options.get("action") == "end" and effect_key(options.get("name", "")) in secrets


def _named_or_nobody(work: UnitOfWork, names: str) -> list[Character]:
    try:
        return who.named(work, names, benched_too=True)
    except Refusal:
        return []
