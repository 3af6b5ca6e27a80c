"""Turns a character's stats into a body under a rule file, and reads numbers off that body."""

from collections.abc import Mapping, Sequence
from functools import lru_cache

from msgspec.structs import replace

from rules.engine.ruleset import Adjustable, Reading, Sheet
from rules.errors import Refusal
from rules.gametime import HOUR
from rules.house.body import Sleeper, Stats
from rules.house.file_format import Rule, Stat
from rules.house.schedule import TestSchedule
from rules.stats import Field, Values, fold, with_defaults


class HouseSheet(Sheet[Sleeper]):
    """The `Sheet` of a rule file. That protocol gives the contract of each public method."""

    def __init__(self, rule: Rule) -> None:
        self._rule, self._schedule = rule, TestSchedule(rule)
        die = rule.test.dice.sides.text if rule.test.dice else None
        self.stats = tuple(
            _stat_as_field(key, stat, is_die=key == die) for key, stat in rule.stats.items()
        )
        self.adjustable = {"fatigue": Adjustable(rule.track.name, 1)}
        # Making a body that has been awake for a long time is slow, and hundreds of copies of one
        # NPC may be added at once. So the last one made is cached.
        self._cached_tired_body = lru_cache(maxsize=1)(self._tired_body)

    def create(self, stats: Values, awake: int) -> Sleeper:
        given = self._complete_stats(stats)
        return self._cached_tired_body(given, awake) if awake else self._rested_body(given)

    def stats_of(self, body: Sleeper) -> Values:
        return dict(body.stats)

    def with_stats(self, body: Sleeper, stats: Values) -> Sleeper:
        was_out, first = self._schedule.is_out(body), self._schedule.first
        after = self._replace_stats(body, self._complete_stats(stats), was_out=was_out)
        if was_out:
            # Only the GM brings a character back, however high a new stat puts the limit.
            return replace(after, level=after.limit)
        has_first_moved = first(body.stats, body.level, 1) != first(after.stats, body.level, 1)
        if has_first_moved and not body.last_test:
            return self._schedule.reschedule_first_test(after)
        return after

    def adapt_to_new_rules(self, body: Sleeper, previous: Sheet[Sleeper]) -> Sleeper:
        assert isinstance(previous, HouseSheet)
        stats = self._fit_stats_to_file(body.stats)
        body = self._replace_stats(body, stats, was_out=previous._schedule.is_out(body))
        if self._formula_texts("wait") != previous._formula_texts("wait"):
            body = self._shorten_wait(body)
        if self._formula_texts("first", "every") != previous._formula_texts("first", "every"):
            body = self._reschedule_tests(body)
        return body

    def find_import_fault(self, body: Sleeper) -> str:
        if [key for key, _ in body.stats] != list(self._rule.stats):
            return f"stats other than the rule file's {', '.join(self._rule.stats)}"
        for field, (key, value) in zip(self.stats, body.stats, strict=True):
            if not field.low <= value <= field.high:
                return f"{key} {value}, outside {field.low} to {field.high}"
        fits = body.level <= body.limit == self._limit_for(body.stats)
        return "" if fits else "a level or a limit that doesn't fit their stats"

    def minutes_awake(self, body: Sleeper) -> int:
        return body.awake

    def readings(self, body: Sleeper) -> Sequence[Reading]:
        return (Reading(self._rule.track.name, body.level, 0, body.limit),)

    def summary(self, body: Sleeper) -> Mapping[str, int | float]:
        return {"hours_awake": body.awake / HOUR, "level": body.level}

    def _complete_stats(self, given: Values) -> Stats:
        """The given stats in the file's order, with defaults for any that were left out."""
        values = with_defaults(self.stats, given)
        return tuple((field.key, int(values[field.key])) for field in self.stats)

    def _rested_body(self, stats: Stats) -> Sleeper:
        return Sleeper(stats, self._limit_for(stats), 0, self._schedule.first(stats, 0, 1))

    def _tired_body(self, stats: Stats, awake: int) -> Sleeper:
        """A new body that has been awake for `awake` minutes, and has passed every roll so far."""
        return self._schedule.advance_without_rolls(self._rested_body(stats), awake)[0]

    def _shorten_wait(self, body: Sleeper) -> Sleeper:
        """Cut the time until a rest can remove levels again down to what this file allows."""
        wait = self._rule.sleep.wait
        longest = wait.value(body.stats, body.level, 1) if wait else 0
        return replace(body, wait=min(body.wait, longest))

    def _reschedule_tests(self, body: Sleeper) -> Sleeper:
        """Work out the next test again, because this file has other times for its tests."""
        if body.last_test or self._rule.test.every:
            return self._schedule.recount_tests(body, body.awake)
        return self._schedule.reschedule_first_test(body)

    def _formula_texts(self, *keys: str) -> list[str | None]:
        """The text of these keys' formulas, to tell whether a new file has changed them."""
        formulas = dict(self._rule.test) | dict(self._rule.sleep)
        return [formulas[key] and formulas[key].text for key in keys]

    def _limit_for(self, stats: Stats) -> int:
        return self._rule.track.limit.value(stats, 0, 1)

    def _replace_stats(self, body: Sleeper, stats: Stats, *, was_out: bool) -> Sleeper:
        """Give a body new stats, and the limit that follows from them.

        Raises a `Refusal` if a lower limit would take a character who is in play out of it.
        """
        limit = self._limit_for(stats)
        after = replace(body, stats=stats, limit=limit, level=min(body.level, limit))
        if self._schedule.is_out(after) and not was_out:
            raise Refusal(
                f"A limit of {limit} would take a character at {self._rule.track.name}"
                f" {body.level} out of play. The GM can lower their level first, with /adjust."
            )
        return after

    def _fit_stats_to_file(self, stats: Stats) -> Stats:
        """Fit a character's stats from the previous rule file to this one.

        A stat that this file lacks is dropped, and a new stat takes its default. Raises a `Refusal`
        if a new stat has no default, or if a value is outside this file's range.
        """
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


def _stat_as_field(key: str, stat: Stat, *, is_die: bool) -> Field:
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
