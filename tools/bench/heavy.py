"""Inputs that the bot accepts, and that cause about as much work as its limits allow."""

from random import Random

from bot.services.characters.forecasting import MAX_FORECAST_CHARACTERS
from rules.engine.best_rota import MOST_SHIFTS, MOST_WATCHERS
from tools.bench.samples import LARGE, Sample

FORECAST_CAST = MAX_FORECAST_CHARACTERS
# With `largest_party`, this comes close to the limit on the days of one advance.
LONGEST_ADVANCE = "120d"

# The most watchers and shifts for which the bot searches for the best rota.
LARGEST_SEARCHED_ROTA = ", ".join(
    " + ".join(f"Hero {number}" for number in range(shift, MOST_WATCHERS + 1, MOST_SHIFTS))
    for shift in range(1, MOST_SHIFTS + 1)
)

# The slowest rule file: a test every ten minutes, with 20 dice and formulas of nearly 100
# operations on exact fractions.
_TERM = "(VIGOUR / 7 + A / 11 - B / 13 + C / 17 - D / 19 + level / 3 - n / 23) / 9"
_STAT = '[stats.{0}]\nlabel = "Stat {0}"\nlow = -1000\nhigh = 1000\ndefault = 1\n'
RULE_FILE = f"""
title = "Hard going"
{"".join(map(_STAT.format, ("VIGOUR", "A", "B", "C", "D")))}
[track]
name = "Strain"
limit = 100
at_limit = "drops"
knockout = 1

[test]
name = "Grind"
first = "1 / 6"
every = "1 / 6"
dice = "10d100"
at_least = "450 + {_TERM}"
modifiers = {{ one = "{_TERM}", two = "{_TERM}", three = "{_TERM}", four = "{_TERM}" }}
worst_of_two = "{_TERM} < 9"

[sleep]
hours = 8
""".encode()


def largest_party(chance: Random) -> Sample:
    return Sample(chance, "dark-heresy", LARGE)


def tireless(chance: Random) -> Sample:
    """The hardest party to forecast. With END 999 they roll every hour, and never collapse."""
    return Sample(chance, "other-suns", FORECAST_CAST, stats={"max_end": 999})
