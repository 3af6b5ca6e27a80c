"""Exact odds of a ruleset's downfall, from the same code that plays the game."""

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
