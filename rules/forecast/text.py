"""Puts a forecast into a few short lines of plain text."""

from fractions import Fraction

from rules.engine.text.narrator import Narrator
from rules.forecast.odds import HALF, Spread
from rules.forecast.outlook import Advice, Forecast
from rules.gametime import Calendar, hours
from rules.wording import dotted, sentence

# The range shown for a measure leaves out this share of the lowest results, and of the highest.
TAIL = Fraction(1, 10)


def percent(chance: Fraction) -> str:
    """Write a chance like `39.8%`. It is never rounded to `0%` or `100%` unless it is certain."""
    if 0 < chance < Fraction(1, 1000):
        return "under 0.1%"
    if Fraction(999, 1000) < chance < 1:
        return "over 99.9%"
    return f"{round(chance * 1000) / 10:g}%"


def forecast_lines(narrator: Narrator, forecast: Forecast) -> list[str]:
    """Describe a forecast in up to five lines, which don't include the character's name."""
    if narrator.rules.simulation.is_out(forecast.character.body):
        return ["Out of play"]
    lines = (
        _describe_chance(narrator, forecast),
        _describe_timing(narrator.calendar, forecast),
        _describe_final_state(narrator, forecast),
        _describe_stages(narrator.calendar, forecast),
        _describe_advice(narrator.calendar, forecast),
    )
    return [sentence(line) for line in lines if line]


def _describe_chance(narrator: Narrator, forecast: Forecast) -> str:
    """The first line: the chance of the downfall, or of another if the character is down now."""
    rules, character, odds = narrator.rules, forecast.character, forecast.odds
    by, chance = narrator.calendar.moment(forecast.until, forecast.now), percent(odds.chance)
    if not rules.simulation.is_down(character.body, character.activity):
        return f"chance of {rules.presentation.downfall} by {by}: {chance}"
    words, knockout = rules.presentation, character.activity.knockout
    already = f"now: {words.knocked_out(knockout) if knockout else words.downfall}"
    if odds.downfalls.chances.get(forecast.now) == 1:
        return dotted(already, f"no recovery by {by}")
    return dotted(already, f"chance of {rules.presentation.downfall} again by {by}: {chance}")


def _describe_timing(calendar: Calendar, forecast: Forecast) -> str:
    """Say when the risk of the downfall begins, and when it becomes likely or certain."""
    now, tipping_point = forecast.now, forecast.odds.tipping_point
    first = min(forecast.odds.downfalls.weights, default=None)
    if first is None or tipping_point == now:
        return ""
    is_certain = forecast.odds.chance == 1 and tipping_point == max(forecast.odds.downfalls.weights)
    likely = "certain by" if is_certain else "likelier than not from"
    return dotted(
        f"first risk at {calendar.moment(first, now)}" if first not in (now, tipping_point) else "",
        "" if tipping_point is None else f"{likely} {calendar.moment(tipping_point, now)}",
    )


def _describe_final_state(narrator: Narrator, forecast: Forecast) -> str:
    """Give the character's likely measures at the end, or at the downfall if that comes first."""
    odds, downfall = forecast.odds, narrator.rules.presentation.downfall
    measures = dotted(*(_describe_measure(name, spread) for name, spread in odds.measures.items()))
    end = narrator.calendar.moment(forecast.until, forecast.now)
    if not measures:
        return ""
    if not any(forecast.now < minute < forecast.until for minute in odds.downfalls.weights):
        return f"at {end}: {measures}"
    if odds.chance < 1:
        return f"at {end}, or at {downfall} if sooner: {measures}"
    # If the downfall is certain and there is only one measure, its value then is obvious.
    return f"at {downfall}: {measures}" if len(odds.measures) > 1 else ""


def _describe_measure(name: str, spread: Spread) -> str:
    """Give a measure's median, and a range that it is at least 80% likely to fall in."""
    if len(spread.weights) == 1:
        return f"{name} {min(spread.weights)}"
    low, middle, high = map(spread.quantile, (TAIL, HALF, 1 - TAIL))
    return f"{name} likely {middle}" + (f" ({low}–{high})" if low != high else "")


def _describe_stages(calendar: Calendar, forecast: Forecast) -> str:
    """List the times at which tiredness rises without a roll. Only the first names the gauge."""
    parts: list[str] = []
    seen_from = forecast.now
    for minute, gauge in forecast.stages:
        name = "" if parts else f"{gauge.name} "
        parts.append(f"{name}{gauge.value} at {calendar.moment(minute, seen_from)}")
        seen_from = minute
    return dotted(*parts)


def _describe_advice(calendar: Calendar, forecast: Forecast) -> str:
    """Say what sleeping now would do to the risk, or why that is not shown."""
    activity = forecast.character.activity
    if activity.knocked_out(forecast.now):
        until = calendar.moment(activity.knockout_until, forecast.now)
        return f"only the GM can wake them before {until}"
    if not forecast.odds.chance:
        return ""
    if forecast.mid_advance:
        return "the dice already rolled are counted" if forecast.counts_rolled_dice else ""
    if not forecast.advice:
        return "forecast a shorter time to see what sleep would do"
    choices = ", ".join(
        _describe_sleep(advice, asleep=activity.asleep) for advice in forecast.advice
    )
    return f"risk {'if woken' if activity.asleep else 'if they sleep now'}: {choices}"


def _describe_sleep(advice: Advice, *, asleep: bool) -> str:
    """Write one piece of advice, such as `12% after 4h (a short sleep)`."""
    length = f"{hours(advice.minutes)} more" if asleep else hours(advice.minutes)
    kind = "a nap" if advice.choice == "nap" else f"a {advice.choice} sleep"
    when = "now" if advice.choice == "wake" else f"after {length} ({kind})"
    return f"{percent(advice.chance)} {when}"
