"""Characters and dice for the rules' tests."""

from zlib import crc32

from rules.engine.character import Character, Identity
from rules.engine.dice import Roll
from rules.engine.text.narrator import Narrator
from rules.engine.timeline import Timeline
from rules.registry import ruleset
from rules.stats import read_stats

BOB = "T32 WP35 Int30"
JOHN = "T50 WP22 Int30"
HUMAN = "Human CON12 END20"


def seat(key, stats, awake=0, now=0, **options):
    rules = ruleset(key, options)
    body = rules.sheet.create(read_stats(rules.sheet.stats, stats), awake)
    return Timeline(rules, Character(Identity(1, "Mira"), body), now)


def acolyte(stats=BOB, awake=0, now=0, **options):
    return seat("dark-heresy", stats, awake, now, **options)


def spacer(stats=HUMAN, awake=0, now=0, **options):
    return seat("other-suns", stats, awake, now, **options)


def reloaded(timeline):
    """A new timeline from the frozen state alone, as the next command would have it."""
    return Timeline(timeline.rules, timeline.character, timeline.now)


def go(timeline, minutes, *rolls):
    """Let time pass on these rolls, then on ones. Returns (minute, test) for each die drawn."""
    faces, met = iter(rolls), []

    def dice(minute, test):
        if test.foregone:
            return Roll()
        met.append((minute, test))
        return Roll((next(faces, 1),))

    timeline.run(timeline.now + minutes, dice)
    return met


def sleep_for(timeline, minutes):
    timeline.sleep(minutes)
    return go(timeline, minutes)


def face(seed, minute, key, sides):
    """A die that depends only on the minute and the test. Even seeds roll low, and last longer."""
    drawn = crc32(f"{seed} {minute} {key}".encode())
    return drawn % (sides if seed % 2 else min(sides, 10)) + 1


def seeded(seed):
    def dice(minute, test):
        keys = [test.key, *(f"{test.key} {die}" for die in range(1, test.dice.needed))]
        faces = tuple(face(seed, minute, key, test.dice.sides) for key in keys)
        return Roll(() if test.foregone else faces)

    return dice


def narrator(timeline, **options):
    return Narrator(timeline.rules, timeline.calendar, **options)


def told(timeline, kind=None):
    return [narrator(timeline).describe_event(e) for e in timeline.events if kind in (None, e.kind)]


def sleeps(timeline):
    """The finished sleeps so far, as (start, end)."""
    spans, start = [], None
    for mark in timeline.chart_points:
        if mark.asleep and start is None:
            start = mark.minute
        elif not mark.asleep and start is not None:
            spans.append((start, mark.minute))
            start = None
    return spans
