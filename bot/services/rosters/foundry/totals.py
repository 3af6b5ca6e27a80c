"""Adds up a Foundry actor's characteristic (a stat) and its bonus, as its own sheet would.

The totals in the export are not used, because they may be out of date, or halved while the actor is
tired. An "advance" is an upgrade that was bought for a characteristic.
"""

from collections.abc import Sequence

from bot.services.rosters.foundry.modifiers import Modifier
from bot.services.rosters.foundry.schema import Object, json_number
from rules.errors import quoted
from rules.stats import Notation

_KNOWN_PARTS = ("base", "advance", "modifier", "total", "value", "bonus", "cost", "xp")


class Unsure(Exception):
    """Raised when a number can't be worked out for certain. Its text tells the user why."""


class StatCalculator:
    """Adds up the characteristics of one actor, in the way that its Foundry system does.

    The way is mostly inferred from the shape of the export, because a fork of a system has a new id
    but the same shape. Methods raise `Unsure` where they would have to guess.
    """

    def __init__(self, notation: Notation, system_id: str, characteristics: Object) -> None:
        self._notation = notation
        self._system = next((known for known in notation.foundry if known.id == system_id), None)
        stats = [stat for stat in characteristics.values() if isinstance(stat, dict)]
        advances = {json_number(stat.get("advance")) or 0 for stat in stats}
        most = len(notation.advances) - 1
        # In some systems `advance` holds the points gained, and in others the number of advances
        # bought. The latter give every characteristic a `modifier`.
        self._may_count_advances = (
            all("modifier" in s for s in stats) and max(advances, default=0) <= most
        )
        # Points come in whole advances, such as fives, so any other number must be a count.
        self._counts_advances = bool(self._system and self._system.counts_advances) or (
            self._may_count_advances
            and any(advance % notation.advance_points for advance in advances)
        )
        self._has_worded_advances = any(stat.get("advance") in notation.advances for stat in stats)

    def total(self, stat: Object, modifiers: Sequence[Modifier]) -> int:
        """A characteristic's total: its base, its advances, its own modifier and the given ones."""
        if stat.get("base") in (None, ""):
            raise Unsure("The export has no base value for it.")
        known = (*_KNOWN_PARTS, self._notation.bonus_part)
        for part, value in stat.items():
            if part not in known and (number := json_number(value)):
                raise Unsure(f"I don't know what its {quoted(part)} of {number} does.")
        modifier = _read_part(stat, "modifier")
        if modifier and not (self._counts_advances or self._may_count_advances):
            raise Unsure(f"I can't tell whether its modifier of {modifier} counts.")
        added = self._sum_modifiers([m for m in modifiers if not m.to_bonus])
        return _read_part(stat, "base") + self._points_from_advances(stat) + modifier + added

    def bonus(self, stat: Object, modifiers: Sequence[Modifier], divisor: int) -> int:
        """A characteristic's bonus: its total divided by `divisor`, plus the `extra_bonus`."""
        total = self.total(stat, [m for m in modifiers if not m.to_sum])
        return total // divisor + self.extra_bonus(stat, modifiers)

    def extra_bonus(self, stat: Object, modifiers: Sequence[Modifier]) -> int:
        """What Unnatural traits and items add to the ordinary bonus."""
        part = self._notation.bonus_part
        nested = stat.get(part)
        extra = _read_part(nested, "base") if isinstance(nested, dict) else _read_part(stat, part)
        # Some forks of the systems that count advances multiply the bonus by `extra`, and others
        # add it. So it is used only if the system is a known one.
        if (
            extra
            and self._may_count_advances
            and not (self._system and self._system.counts_advances)
        ):
            raise Unsure(f"I can't tell whether this system adds its {extra} or multiplies by it.")
        return extra + self._sum_modifiers([m for m in modifiers if m.to_bonus])

    def _points_from_advances(self, stat: Object) -> int:
        words, points = self._notation.advances, self._notation.advance_points
        if stat.get("advance") in words:
            return words.index(stat["advance"]) * points
        advance = _read_part(stat, "advance")
        if self._counts_advances:
            return advance * points
        if advance and (self._may_count_advances or advance % points):
            raise Unsure(f"Its advance of {advance} may be points, or a count of advances.")
        return advance

    def _sum_modifiers(self, modifiers: Sequence[Modifier]) -> int:
        for modifier in modifiers:
            if modifier.amount is None or (
                modifier.by_effect and not self._surely_applies(modifier)
            ):
                raise Unsure(f"I can't work out what {modifier.source} does to it.")
        return sum(modifier.amount or 0 for modifier in modifiers)

    def _surely_applies(self, effect: Modifier) -> bool:
        """Whether this system is known to apply an active effect of this kind.

        Each system applies effects either to the finished totals or to their parts, and never both.
        """
        if self._system:
            return effect.to_sum == self._system.effects_change_totals
        return (self._counts_advances or self._has_worded_advances) and not effect.to_sum


def _read_part(stat: Object, part: str) -> int:
    number = json_number(stat.get(part))
    if number is None:
        raise Unsure(f"Its {part} is {quoted(str(stat[part]))}, which I can't read.")
    return number
