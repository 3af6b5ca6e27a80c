"""The forecast and timeline charts, with their alt text. Safe to call from any thread.

`chart_strips` is imported on first use, so that an idle bot doesn't carry matplotlib.
"""

from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from rules.engine.facts import ChartPoint
from rules.engine.text.narrator import Narrator
from rules.forecast import Forecast, percent
from rules.gametime import Calendar
from rules.wording import counted

MAX_CHARTED = 12
MAX_ALT = 1024


class Chart(NamedTuple):
    png: bytes
    alt: str
    # Who the rows are whose names the font lacks.
    key: str


def forecast_chart(narrator: Narrator, forecasts: Sequence[Forecast]) -> Chart:
    """Each character's chance of the downfall over time. There must be at least one."""
    from bot.views.pictures.chart_strips import DRAWING, MUTED, STRIP, Strips

    shown, calendar = forecasts[:MAX_CHARTED], narrator.calendar
    start, end = min(f.now for f in shown), max(f.until for f in shown)
    title, cut = f"Chance of {narrator.rules.presentation.downfall}", _cut(len(forecasts))
    stage = next((f.stages[0].gauge.name for f in shown if f.stages), "")
    notes = [_period(calendar, start, end), "Strips run 0 to 100%.  ● likelier than not"]
    if stage:
        notes.append(f"Numbers mark where each {stage} first begins.")
    with DRAWING:
        strips = Strips(calendar, title, notes + cut, len(shown), start, end, banded=bool(stage))
        for row, forecast in enumerate(shown):
            weights, total = forecast.odds.downfalls
            running = (weight / total for weight in accumulate(weights.values()))
            levels = [(start, 0.0), *zip(weights, running, strict=True)]
            verdict = percent(forecast.odds.chance)
            if (rises := forecast.down_until) is not None:
                then = [level for minute, level in levels if minute <= rises][-1]
                levels = [(start, 1.0), (rises, then), *(one for one in levels if one[0] > rises)]
                verdict = f"down, then {verdict}" if rises < end else "down"
            foot = strips.strip(row, forecast.name, verdict, levels)
            even = foot - STRIP / 2
            strips.lines([[(start, even), (end, even)]], color=MUTED, linewidth=0.5, linestyle=":")
            if (tipping_point := forecast.odds.tipping_point) is not None:
                strips.dot(tipping_point, even)
            notches = [[(minute, foot), (minute, foot + 0.04)] for minute, _ in forecast.stages]
            strips.lines(notches, color=MUTED, linewidth=0.8)
            # Where the numbers would overlap, the worst stage keeps its own.
            free_until = float(end)
            for minute, gauge in reversed(forecast.stages):
                if minute <= free_until:
                    strips.write(minute, foot + 0.15, str(gauge.value), "center")
                    free_until = minute - strips.minutes_in(0.09)
        png = strips.png()
    heading = [f"{title} over time, {_period(calendar, start, end)}.", *cut]
    rows = [_describe_forecast(calendar, forecast) for forecast in shown]
    return Chart(png, _alt(heading, rows), _key(strips.numbered))


def timeline_chart(
    calendar: Calendar,
    gauge_name: str,
    trails: Sequence[tuple[str, Sequence[ChartPoint]]],
    start: int,
    end: int,
) -> Chart:
    """Who was awake, asleep and how tired. A strip is blank before its first mark."""
    from bot.views.pictures.chart_strips import DRAWING, INK, RULE, Strips

    shown = [(name, _within(marks, start, end)) for name, marks in trails[:MAX_CHARTED]]
    title, cut = f"Sleep and {gauge_name}", _cut(len(trails))
    notes = [
        _period(calendar, start, end),
        f"Height is {gauge_name}, from fresh to worst.",
        "Below it: thick bar asleep, thin line awake.",
    ]
    with DRAWING:
        strips = Strips(
            calendar, title, notes + cut, len(shown), start, max(end, start + 1), banded=True
        )
        for row, (name, marks) in enumerate(shown):
            levels = [(mark.minute, mark.tiredness / 100) for mark in marks]
            foot = strips.strip(row, name, _slept(calendar, marks, end), levels)
            strips.fill([(mark.minute, 1) for mark in marks[:1]], foot + 0.1, 0.02, RULE)
            strips.fill([(mark.minute, mark.asleep) for mark in marks], foot + 0.14, 0.1, INK)
        png = strips.png()
    heading = [f"{title} over time, {_period(calendar, start, end)}.", *cut]
    rows = [_describe_trail(calendar, name, marks, end) for name, marks in shown]
    return Chart(png, _alt(heading, rows), _key(strips.numbered))


def _key(numbered: Sequence[str]) -> str:
    return f"In the chart, {', '.join(numbered)}." if numbered else ""


def _period(calendar: Calendar, start: int, end: int) -> str:
    return f"{calendar.moment(start)} to {calendar.moment(end, start)}"


def _cut(characters: int) -> list[str]:
    return (
        [f"The first {MAX_CHARTED} of {characters:,} characters."]
        if characters > MAX_CHARTED
        else []
    )


def _within(marks: Sequence[ChartPoint], start: int, end: int) -> list[ChartPoint]:
    """The last mark of each minute in the period, with the one in force at its start."""
    latest = {max(start, mark.minute): mark for mark in marks if mark.minute <= end}
    return [mark._replace(minute=minute) for minute, mark in latest.items()]


def _slept(calendar: Calendar, marks: Sequence[ChartPoint], end: int) -> str:
    if not marks:
        return "no record"
    ends = [*(mark.minute for mark in marks[1:]), end]
    asleep = sum(to - mark.minute for mark, to in zip(marks, ends, strict=True) if mark.asleep)
    return f"slept {calendar.span(asleep, end)}" if asleep else "no sleep"


def _describe_forecast(calendar: Calendar, forecast: Forecast) -> str:
    tipping_point = forecast.odds.tipping_point
    likely = (
        ""
        if tipping_point is None
        else f", likelier than not from {calendar.moment(tipping_point)}"
    )
    down = (
        f"down until {calendar.moment(forecast.down_until)}, then " if forecast.down_until else ""
    )
    return f"{forecast.name}: {down}{percent(forecast.odds.chance)}{likely}."


def _describe_trail(calendar: Calendar, name: str, marks: Sequence[ChartPoint], end: int) -> str:
    if not marks:
        return f"{name}: no record."
    state = "asleep" if marks[-1].asleep else "awake"
    return f"{name}: {_slept(calendar, marks, end)}, ends {state} and {marks[-1].tiredness}% tired."


def _alt(heading: list[str], rows: list[str]) -> str:
    """As many whole rows as fit."""
    alt, kept = " ".join(heading + rows), len(rows)
    while len(alt) > MAX_ALT and kept:
        kept -= 1
        alt = " ".join([*heading, *rows[:kept], f"And {counted(len(rows) - kept, 'other')}."])
    return alt
