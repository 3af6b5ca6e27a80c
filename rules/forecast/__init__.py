"""Works out the exact odds that a character goes down, using the same code that plays the game.

The "downfall" is the bad end that a ruleset defines, such as a collapse. A "future" is one way that
the dice can fall. `walk.py` follows every future, and `text.py` puts the result into words.
"""

from rules.forecast.odds import Odds, Spread
from rules.forecast.outlook import Advice, Forecast, Stage, forecast
from rules.forecast.text import forecast_lines, percent
from rules.forecast.walk import MAX_FORECAST, MAX_STEPS, Settled, odds

__all__ = [
    "MAX_FORECAST",
    "MAX_STEPS",
    "Advice",
    "Forecast",
    "Odds",
    "Settled",
    "Spread",
    "Stage",
    "forecast",
    "forecast_lines",
    "odds",
    "percent",
]
