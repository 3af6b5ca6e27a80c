"""A characteristic's total and bonus, as the actor's own sheet adds them up.

Stored totals are left unread: they are stale, or halved while the actor is tired.
"""

from collections.abc import Sequence

from bot.services.rosters.foundry.modifiers import Modifier
from bot.services.rosters.foundry.schema import Object, whole_number
from rules.errors import quoted
from rules.stats import Notation

_KNOWN_PARTS = ("base", "advance", "modifier", "total", "value", "bonus", "cost", "xp")


class Unsure(Exception):
    """A number that can't be worked out. The text says why."""


class Layout:
    """How an actor's system adds up its characteristics.

    This is told mostly from the export's shape, since a fork has a new id but the same shape.
    """

    def __init__(self, notation: Notation, system_id: str, characteristics: Object) -> None:
        self._notation = notation
        self._system = next((known for known in notation.foundry if known.id == system_id), None)
        stats = [stat for stat in characteristics.values() if isinstance(stat, dict)]
        advances = {whole_number(stat.get("advance")) or 0 for stat in stats}
        most = len(notation.advances) - 1
        # `advance` holds either the points gained, or how many advances were bought.
        self._may_count_advances = (
            all("modifier" in s for s in stats) and max(advances, default=0) <= most
        )
        # Points come in fives, so any other number must be how many were bought.
        self._counts_advances = bool(self._system and self._system.counts_advances) or (
            self._may_count_advances
            and any(advance % notation.advance_points for advance in advances)
        )
        self._has_worded_advances = any(stat.get("advance") in notation.advances for stat in stats)

    def total(self, stat: Object, modifiers: Sequence[Modifier]) -> int:
        if stat.get("base") in (None, ""):
            raise Unsure("The export has no base value for it.")
        known = (*_KNOWN_PARTS, self._notation.bonus_part)
        for part, value in stat.items():
            if part not in known and (number := whole_number(value)):
                raise Unsure(f"I don't know what its {quoted(part)} of {number} does.")
        modifier = _number(stat, "modifier")
        if modifier and not (self._counts_advances or self._may_count_advances):
            raise Unsure(f"I can't tell whether its modifier of {modifier} counts.")
        added = self._added([m for m in modifiers if not m.to_bonus])
        return _number(stat, "base") + self._advance(stat) + modifier + added

    def bonus(self, stat: Object, modifiers: Sequence[Modifier], divisor: int) -> int:
        total = self.total(stat, [m for m in modifiers if not m.to_sum])
        return total // divisor + self.extra_bonus(stat, modifiers)

    def extra_bonus(self, stat: Object, modifiers: Sequence[Modifier]) -> int:
        """What Unnatural traits and items add to the ordinary bonus."""
        part = self._notation.bonus_part
        nested = stat.get(part)
        extra = _number(nested, "base") if isinstance(nested, dict) else _number(stat, part)
        # Among the systems that count advances, some forks multiply the bonus by this number.
        if (
            extra
            and self._may_count_advances
            and not (self._system and self._system.counts_advances)
        ):
            raise Unsure(f"I can't tell whether this system adds its {extra} or multiplies by it.")
        return extra + self._added([m for m in modifiers if m.to_bonus])

    def _advance(self, stat: Object) -> int:
        words, points = self._notation.advances, self._notation.advance_points
        if stat.get("advance") in words:
            return words.index(stat["advance"]) * points
        advance = _number(stat, "advance")
        if self._counts_advances:
            return advance * points
        if advance and (self._may_count_advances or advance % points):
            raise Unsure(f"Its advance of {advance} may be points, or a count of advances.")
        return advance

    def _added(self, modifiers: Sequence[Modifier]) -> int:
        for modifier in modifiers:
            if modifier.amount is None or (modifier.by_effect and not self._applies(modifier)):
                raise Unsure(f"I can't work out what {modifier.source} does to it.")
        return sum(modifier.amount or 0 for modifier in modifiers)

    def _applies(self, effect: Modifier) -> bool:
        """Whether the effect surely counts. A system applies them to sums or parts, never both."""
        if self._system:
            return effect.to_sum == self._system.effects_change_totals
        return (self._counts_advances or self._has_worded_advances) and not effect.to_sum


def _number(stat: Object, part: str) -> int:
    number = whole_number(stat.get(part))
    if number is None:
        raise Unsure(f"Its {part} is {quoted(str(stat[part]))}, which I can't read.")
    return number
