"""A forecast in a few short lines of plain text."""

from fractions import Fraction

from rules.engine.text.narrator import Narrator
from rules.forecast.odds import HALF, Spread
from rules.forecast.outlook import Advice, Forecast
from rules.gametime import Calendar, hours
from rules.wording import dotted, sentence

# The range shown for a measure leaves out the futures at each end, up to this share of them.
TAIL = Fraction(1, 10)


def percent(chance: Fraction) -> str:
    """`39.8%`. Only a certainty is `0%` or `100%`."""
    if 0 < chance < Fraction(1, 1000):
        return "under 0.1%"
    if Fraction(999, 1000) < chance < 1:
        return "over 99.9%"
    return f"{round(chance * 1000) / 10:g}%"


def forecast_lines(narrator: Narrator, forecast: Forecast) -> list[str]:
    """Up to five lines, without the character's name."""
    if narrator.rules.simulation.is_out(forecast.character.body):
        return ["Out of play"]
    lines = (
        _headline(narrator, forecast),
        _timing(narrator.calendar, forecast),
        _final_state(narrator, forecast),
        _stages(narrator.calendar, forecast),
        _advice(narrator.calendar, forecast),
    )
    return [sentence(line) for line in lines if line]


def _headline(narrator: Narrator, forecast: Forecast) -> str:
    rules, character, odds = narrator.rules, forecast.character, forecast.odds
    by, chance = narrator.calendar.moment(forecast.until, forecast.now), percent(odds.chance)
    if not rules.simulation.is_down(character.body, character.activity):
        return f"chance of {rules.presentation.downfall} by {by}: {chance}"
    words, knockout = rules.presentation, character.activity.knockout
    already = f"now: {words.knocked_out(knockout) if knockout else words.downfall}"
    if odds.downfalls.chances.get(forecast.now) == 1:
        return dotted(already, f"no recovery by {by}")
    return dotted(already, f"chance of {rules.presentation.downfall} again by {by}: {chance}")


def _timing(calendar: Calendar, forecast: Forecast) -> str:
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


def _final_state(narrator: Narrator, forecast: Forecast) -> str:
    """Their likely state at the end, or at the downfall for those who don't last."""
    odds, downfall = forecast.odds, narrator.rules.presentation.downfall
    measures = dotted(*(_likely(name, spread) for name, spread in odds.measures.items()))
    end = narrator.calendar.moment(forecast.until, forecast.now)
    if not measures:
        return ""
    if not any(forecast.now < minute < forecast.until for minute in odds.downfalls.weights):
        return f"at {end}: {measures}"
    if odds.chance < 1:
        return f"at {end}, or at {downfall} if sooner: {measures}"
    # With one measure, a certain downfall already says what it will be.
    return f"at {downfall}: {measures}" if len(odds.measures) > 1 else ""


def _likely(name: str, spread: Spread) -> str:
    """The median, and the range that holds at least eight futures in ten."""
    if len(spread.weights) == 1:
        return f"{name} {min(spread.weights)}"
    low, middle, high = map(spread.first_past, (TAIL, HALF, 1 - TAIL))
    return f"{name} likely {middle}" + (f" ({low}–{high})" if low != high else "")


def _stages(calendar: Calendar, forecast: Forecast) -> str:
    parts: list[str] = []
    seen_from = forecast.now
    for minute, gauge in forecast.stages:
        name = "" if parts else f"{gauge.name} "
        parts.append(f"{name}{gauge.value} at {calendar.moment(minute, seen_from)}")
        seen_from = minute
    return dotted(*parts)


def _advice(calendar: Calendar, forecast: Forecast) -> str:
    activity = forecast.character.activity
    if activity.knocked_out(forecast.now):
        until = calendar.moment(activity.knockout_until, forecast.now)
        return f"only the GM can wake them before {until}"
    if not forecast.odds.chance:
        return ""
    if forecast.mid_advance:
        return "the dice already rolled are counted"
    if not forecast.advice:
        return "forecast a shorter time to see what sleep would do"
    choices = ", ".join(_choice(advice, asleep=activity.asleep) for advice in forecast.advice)
    return f"risk {'if woken' if activity.asleep else 'if they sleep now'}: {choices}"


def _choice(advice: Advice, *, asleep: bool) -> str:
    length = f"{hours(advice.minutes)} more" if asleep else hours(advice.minutes)
    kind = "a nap" if advice.choice == "nap" else f"a {advice.choice} sleep"
    when = "now" if advice.choice == "wake" else f"after {length} ({kind})"
    return f"{percent(advice.chance)} {when}"
