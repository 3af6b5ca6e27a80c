"""A rule file's stats to a body and back."""

from collections.abc import Mapping, Sequence
from functools import lru_cache

from msgspec.structs import replace

from rules.engine.ruleset import Adjustable, Reading, Sheet
from rules.errors import Refusal
from rules.gametime import HOUR
from rules.house.body import Sleeper, Stats
from rules.house.file_format import Rule, Stat
from rules.house.schedule import Schedule
from rules.stats import Field, Values, fold, with_defaults


class HouseSheet(Sheet[Sleeper]):
    def __init__(self, rule: Rule) -> None:
        self._rule, self._schedule = rule, Schedule(rule)
        die = rule.test.dice.sides.text if rule.test.dice else None
        self.stats = tuple(_field(key, stat, is_die=key == die) for key, stat in rule.stats.items())
        self.adjustable = {"fatigue": Adjustable(rule.track.name, 1)}
        # Joining after a long time awake is slow, and hundreds of copies of an NPC may do so.
        self._joined = lru_cache(maxsize=1)(self._join)

    def create(self, stats: Values, awake: int) -> Sleeper:
        given = self._stats(stats)
        return self._joined(given, awake) if awake else self._fresh(given)

    def stats_of(self, body: Sleeper) -> Values:
        return dict(body.stats)

    def with_stats(self, body: Sleeper, stats: Values) -> Sleeper:
        was_out, first = self._schedule.is_out(body), self._schedule.first
        after = self._with_stats(body, self._stats(stats), was_out=was_out)
        if was_out:
            # Only the GM brings a character back, however high a new stat puts the limit.
            return replace(after, level=after.limit)
        if body.last_test or first(body.stats, body.level, 1) == first(after.stats, body.level, 1):
            return after
        return self._schedule.first_test_moved(after)

    def adapt_to_new_rules(self, body: Sleeper, previous: Sheet[Sleeper]) -> Sleeper:
        assert isinstance(previous, HouseSheet)
        stats, wait = self._carried_over(body.stats), self._rule.sleep.wait
        body = self._with_stats(body, stats, was_out=previous._schedule.is_out(body))
        if self._formula_texts("wait") != previous._formula_texts("wait"):
            longest = wait.value(stats, body.level, 1) if wait else 0
            body = replace(body, wait=min(body.wait, longest))
        if self._formula_texts("first", "every") == previous._formula_texts("first", "every"):
            return body
        if body.last_test or self._rule.test.every:
            return self._schedule.recounted(body, body.awake)
        return self._schedule.first_test_moved(body)

    def find_import_fault(self, body: Sleeper) -> str:
        if [key for key, _ in body.stats] != list(self._rule.stats):
            return f"stats other than the rule file's {', '.join(self._rule.stats)}"
        for field, (key, value) in zip(self.stats, body.stats, strict=True):
            if not field.low <= value <= field.high:
                return f"{key} {value}, outside {field.low} to {field.high}"
        fits = body.level <= body.limit == self._limit(body.stats)
        return "" if fits else "a level or a limit that doesn't fit their stats"

    def minutes_awake(self, body: Sleeper) -> int:
        return body.awake

    def readings(self, body: Sleeper) -> Sequence[Reading]:
        return (Reading(self._rule.track.name, body.level, 0, body.limit),)

    def summary(self, body: Sleeper) -> Mapping[str, int | float]:
        return {"hours_awake": body.awake / HOUR, "level": body.level}

    def _stats(self, given: Values) -> Stats:
        values = with_defaults(self.stats, given)
        return tuple((field.key, int(values[field.key])) for field in self.stats)

    def _fresh(self, stats: Stats) -> Sleeper:
        return Sleeper(stats, self._limit(stats), 0, self._schedule.first(stats, 0, 1))

    def _join(self, stats: Stats, awake: int) -> Sleeper:
        return self._schedule.moved_on(self._fresh(stats), awake)[0]

    def _formula_texts(self, *keys: str) -> list[str | None]:
        """The text of these keys' formulas, to tell whether a new file has changed them."""
        formulas = dict(self._rule.test) | dict(self._rule.sleep)
        return [formulas[key] and formulas[key].text for key in keys]

    def _limit(self, stats: Stats) -> int:
        return self._rule.track.limit.value(stats, 0, 1)

    def _with_stats(self, body: Sleeper, stats: Stats, *, was_out: bool) -> Sleeper:
        limit = self._limit(stats)
        after = replace(body, stats=stats, limit=limit, level=min(body.level, limit))
        if self._schedule.is_out(after) and not was_out:
            raise Refusal(
                f"A limit of {limit} would take a character at {self._rule.track.name}"
                f" {body.level} out of play. The GM can lower their level first, with /adjust."
            )
        return after

    def _carried_over(self, stats: Stats) -> Stats:
        """Their stats under a new file: any that it lacks are dropped, and new ones default."""
        old, kept = {fold(key): value for key, value in stats}, []
        for field in self.stats:
            value = old.get(fold(field.key), field.default)
            if value is None:
                raise Refusal(
                    f"{field.key} is a new stat, so it needs a default in the file."
                    " /character edit can then give each character their own."
                )
            if not field.low <= int(value) <= field.high:
                raise Refusal(
                    f"{field.key} {value} is outside the new file's {field.low} to {field.high}."
                    " Widen that, or use /character edit first."
                )
            kept.append((field.key, int(value)))
        return tuple(kept)


def _field(key: str, stat: Stat, *, is_die: bool) -> Field:
    return Field(
        key,
        stat.label,
        key,
        low=stat.low,
        high=stat.high,
        usual=stat.usual,
        default=stat.default,
        is_die=is_die,
    )
