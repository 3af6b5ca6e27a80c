"""Finds the changes that a Foundry actor's items and active effects make to its stats.

Foundry calls a stat a "characteristic". It has a total, such as Toughness 42, and a bonus, such as
Toughness Bonus 4.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from bot.services.rosters.foundry.schema import ActiveEffect, Actor, Item, Object, json_number
from rules.errors import quoted

_KEY = re.compile(r"(?:system|data)\.characteristics\.(\w+)(?:\.(.+))?")
# The sign of each mode of change that adds or subtracts. Before Foundry 14, mode 2 meant add.
_SIGNS = {2: 1, "add": 1, "subtract": -1}
# Keys within a characteristic: the parts that are added up, the sums that are made from those, and
# keys that are only for display.
_PARTS = ("base", "modifier", "itemBonus.valueBonus")
_SUMS = ("total", "bonus")
_DISPLAY = ("label", "short", "cost", "aptitudes")


class Modifier(NamedTuple):
    """One change to a characteristic. `source` names the item or effect, for use in a reply."""

    source: str
    characteristic: str
    # Whether it changes the characteristic's bonus, and not its total.
    to_bonus: bool
    # The amount added. It is None if the change is not a plain addition, or may not be in force.
    amount: int | None
    # Whether it comes from an active effect, and not from an item's own list of modifiers.
    by_effect: bool = False
    # Whether it is applied after the parts are added up. Such a change to the total doesn't affect
    # the bonus.
    to_sum: bool = False
    equipped: bool = True


def modifiers_of(actor: Actor, bonus_part: str) -> Iterator[Modifier]:
    """Yield every change that the actor's effects and items make to its characteristics.

    `bonus_part` is the key under which this game stores an addition to a bonus.
    """
    for effect in actor.effects:
        yield from _modifiers_of_effect(effect, effect.name, bonus_part)
    # Older Foundry copies an item's effects to the actor. Those must not be counted twice.
    copied = {(effect.origin.rpartition(".")[2], effect.name) for effect in actor.effects}
    for item in actor.items:
        modifiers = list(_modifiers_of_item(item, bonus_part))
        for effect in item.effects:
            if effect.transfer and not (item.id and (item.id, effect.name) in copied):
                modifiers += _modifiers_of_effect(effect, item.name, bonus_part)
        for modifier in modifiers:
            yield modifier._replace(
                amount=None if _may_be_inactive(item) else modifier.amount,
                equipped=item.system.get("equipped") is not False,
            )


def _may_be_inactive(item: Item) -> bool:
    """Whether this is a drug, an implant that isn't installed, or an item in a container.

    Some Foundry systems apply such an item's modifiers while it is only carried, and some don't.
    """
    is_loose = item.system.get("installed") in (False, "no")
    return is_loose or item.type in ("drug", "consumable") or bool(item.system.get("containerId"))


def _modifiers_of_effect(effect: ActiveEffect, name: str, bonus_part: str) -> Iterator[Modifier]:
    if effect.disabled or effect.expired:
        return
    bonus_parts = (bonus_part, f"{bonus_part}.base", f"itemBonus.{bonus_part}Bonus")
    for change in effect.changes:
        key = _KEY.fullmatch(change.key.strip())
        if not key or key[2] in _DISPLAY:
            continue
        part = key[2]
        sign = _SIGNS.get(json_number(change.mode) or str(change.mode))
        amount = json_number(change.value)
        is_plain = part in _PARTS + bonus_parts + _SUMS
        yield Modifier(
            quoted(name) if name else "an effect",
            key[1],
            to_bonus=part in (*bonus_parts, "bonus"),
            amount=sign * amount if is_plain and sign and amount is not None else None,
            by_effect=True,
            to_sum=part in _SUMS,
        )


def _modifiers_of_item(item: Item, bonus_part: str) -> Iterator[Modifier]:
    """Yield an item's own modifiers, which may be a list or an object keyed by characteristic."""
    modifiers, source = item.system.get("modifiers"), quoted(item.name) if item.name else "an item"
    if not isinstance(modifiers, dict):
        return
    found = modifiers.get("characteristic") or modifiers.get("characteristics")
    if isinstance(found, list):
        found = dict(enumerate(found))
    for key, entry in found.items() if isinstance(found, dict) else ():
        if isinstance(entry, dict):
            yield from _modifiers_of_entry(source, key, entry, bonus_part)
        elif entry:
            yield Modifier(source, str(key), to_bonus=False, amount=None)


def _modifiers_of_entry(
    source: str, key: object, entry: Object, bonus_part: str
) -> Iterator[Modifier]:
    """Yield the modifiers in an item's entry for one characteristic.

    Each system has its own names for the parts. A number under an unknown name gives a modifier
    with no amount, so that the stat is asked for and not guessed.
    """
    name = str(entry.get("propertyKey") or entry.get("characteristic") or entry.get("id") or key)
    for part, value in entry.items():
        if part in ("characteristicModifier", "valueBonus", "characteristicBonus"):
            yield Modifier(source, name, to_bonus=False, amount=json_number(value))
        elif part in (f"{bonus_part}Modifier", f"{bonus_part}Bonus"):
            yield Modifier(source, name, to_bonus=True, amount=json_number(value))
        elif json_number(value):
            yield Modifier(source, name, to_bonus=False, amount=None)
