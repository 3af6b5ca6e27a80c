"""What an actor's items and active effects do to its characteristics."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from bot.services.rosters.foundry.schema import Actor, Effect, Item, Object, whole_number
from rules.errors import quoted

_KEY = re.compile(r"(?:system|data)\.characteristics\.(\w+)(?:\.(.+))?")
# The modes of a change that add or subtract. Before Foundry 14, mode 2 meant add.
_SIGNS = {2: 1, "add": 1, "subtract": -1}
# The parts that a sheet adds up, the sums that it makes of them, and keys that hold no number.
_PARTS = ("base", "modifier", "itemBonus.valueBonus")
_SUMS = ("total", "bonus")
_DISPLAY = ("label", "short", "cost", "aptitudes")


class Modifier(NamedTuple):
    """One change to a characteristic. `source` names the item or effect, as a reply does."""

    source: str
    characteristic: str
    # It changes the characteristic's bonus, and not its total.
    to_bonus: bool
    # None if it is not a plain addition, or may not apply.
    amount: int | None
    by_effect: bool = False
    # It changes a sum after that was added up, so a change to the total doesn't reach the bonus.
    to_sum: bool = False
    equipped: bool = True


def modifiers_of(actor: Actor, bonus_part: str) -> Iterator[Modifier]:
    for effect in actor.effects:
        yield from _of_effect(effect, effect.name, bonus_part)
    # Older Foundry copies an item's effects to the actor. Those must not be counted twice.
    copied = {(effect.origin.rpartition(".")[2], effect.name) for effect in actor.effects}
    for item in actor.items:
        modifiers = list(_of_item(item, bonus_part))
        for effect in item.effects:
            if effect.transfer and not (item.id and (item.id, effect.name) in copied):
                modifiers += _of_effect(effect, item.name, bonus_part)
        for modifier in modifiers:
            yield modifier._replace(
                amount=None if _may_be_idle(item) else modifier.amount,
                equipped=item.system.get("equipped") is not False,
            )


def _may_be_idle(item: Item) -> bool:
    """A drug or a loose implant. Some systems count one that is merely carried, and some don't."""
    is_loose = item.system.get("installed") in (False, "no")
    return is_loose or item.type in ("drug", "consumable") or bool(item.system.get("containerId"))


def _of_effect(effect: Effect, name: str, bonus_part: str) -> Iterator[Modifier]:
    if effect.disabled or effect.expired:
        return
    bonus_parts = (bonus_part, f"{bonus_part}.base", f"itemBonus.{bonus_part}Bonus")
    for change in effect.changes:
        key = _KEY.fullmatch(change.key.strip())
        if not key or key[2] in _DISPLAY:
            continue
        part = key[2]
        sign = _SIGNS.get(whole_number(change.mode) or str(change.mode))
        amount = whole_number(change.value)
        is_plain = part in _PARTS + bonus_parts + _SUMS
        yield Modifier(
            quoted(name) if name else "an effect",
            key[1],
            to_bonus=part in (*bonus_parts, "bonus"),
            amount=sign * amount if is_plain and sign and amount is not None else None,
            by_effect=True,
            to_sum=part in _SUMS,
        )


def _of_item(item: Item, bonus_part: str) -> Iterator[Modifier]:
    """The modifiers on the item itself, which are a list, or an object keyed by characteristic."""
    modifiers, source = item.system.get("modifiers"), quoted(item.name) if item.name else "an item"
    if not isinstance(modifiers, dict):
        return
    found = modifiers.get("characteristic") or modifiers.get("characteristics")
    if isinstance(found, list):
        found = dict(enumerate(found))
    for key, entry in found.items() if isinstance(found, dict) else ():
        if isinstance(entry, dict):
            yield from _of_entry(source, key, entry, bonus_part)
        elif entry:
            yield Modifier(source, str(key), to_bonus=False, amount=None)


def _of_entry(source: str, key: object, entry: Object, bonus_part: str) -> Iterator[Modifier]:
    """An item's entry for one characteristic. Each system has its own names for the parts."""
    name = str(entry.get("propertyKey") or entry.get("characteristic") or entry.get("id") or key)
    for part, value in entry.items():
        if part in ("characteristicModifier", "valueBonus", "characteristicBonus"):
            yield Modifier(source, name, to_bonus=False, amount=whole_number(value))
        elif part in (f"{bonus_part}Modifier", f"{bonus_part}Bonus"):
            yield Modifier(source, name, to_bonus=True, amount=whole_number(value))
        elif whole_number(value):
            yield Modifier(source, name, to_bonus=False, amount=None)
