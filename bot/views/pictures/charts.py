"""Draws the forecast and timeline charts, with their alt text. It is safe to call from any thread.

`chart_strips` is imported on first use, so that a bot that draws no charts never loads matplotlib.
"""

from collections.abc import Sequence
from itertools import accumulate
from typing import TYPE_CHECKING, NamedTuple

from rules.engine.facts import ChartPoint
from rules.engine.text.narrator import Narrator
from rules.forecast import Forecast, percent
from rules.gametime import Calendar
from rules.wording import counted

if TYPE_CHECKING:
    from bot.views.pictures.chart_strips import Strips

MAX_CHARTED = 12
MAX_ALT = 1024


class Chart(NamedTuple):
    png: bytes
    alt: str
    # A sentence that names the numbered rows, whose names the font can't draw. Usually empty.
    key: str


def forecast_chart(narrator: Narrator, forecasts: Sequence[Forecast]) -> Chart:
    """Chart each character's chance over time of the game's worst outcome, such as a collapse.

    `forecasts` must not be empty.
    """
    from bot.views.pictures.chart_strips import DRAWING, Strips

    shown, calendar = forecasts[:MAX_CHARTED], narrator.calendar
    start, end = min(f.now for f in shown), max(f.until for f in shown)
    title, cut = (
        f"Chance of {narrator.rules.presentation.downfall}",
        _note_if_some_left_out(len(forecasts)),
    )
    stage = next((f.stages[0].gauge.name for f in shown if f.stages), "")
    notes = [_describe_period(calendar, start, end), "Strips run 0 to 100%.  ● likelier than not"]
    if stage:
        notes.append(f"Numbers mark where each {stage} first begins.")
    with DRAWING:
        strips = Strips(calendar, title, notes + cut, len(shown), start, end, banded=bool(stage))
        for row, forecast in enumerate(shown):
            _draw_forecast_row(strips, row, forecast)
        png = strips.png()
    heading = [f"{title} over time, {_describe_period(calendar, start, end)}.", *cut]
    rows = [_describe_forecast(calendar, forecast) for forecast in shown]
    return Chart(png, _alt_text(heading, rows), _key_to_numbered_rows(strips.numbered))


def _draw_forecast_row(strips: "Strips", row: int, forecast: Forecast) -> None:
    from bot.views.pictures.chart_strips import MUTED, STRIP

    start, end = strips.start, strips.end
    weights, total = forecast.odds.downfalls
    chances_so_far = (weight / total for weight in accumulate(weights.values()))
    levels = [(start, 0.0), *zip(weights, chances_so_far, strict=True)]
    verdict = percent(forecast.odds.chance)
    if (gets_up := forecast.down_until) is not None:
        # The character is down already, so the strip is full until they get up.
        then = [level for minute, level in levels if minute <= gets_up][-1]
        levels = [(start, 1.0), (gets_up, then), *(one for one in levels if one[0] > gets_up)]
        verdict = f"down, then {verdict}" if gets_up < end else "down"
    foot = strips.draw_strip(row, forecast.name, verdict, levels)
    halfway = foot - STRIP / 2
    strips.draw_lines(
        [[(start, halfway), (end, halfway)]], color=MUTED, linewidth=0.5, linestyle=":"
    )
    if (tipping_point := forecast.odds.tipping_point) is not None:
        strips.draw_dot(tipping_point, halfway)
    _mark_stages(strips, forecast, foot)


def _mark_stages(strips: "Strips", forecast: Forecast, foot: float) -> None:
    """Put a notch and a number under the strip where each stage of tiredness begins."""
    from bot.views.pictures.chart_strips import MUTED

    notches = [[(minute, foot), (minute, foot + 0.04)] for minute, _ in forecast.stages]
    strips.draw_lines(notches, color=MUTED, linewidth=0.8)
    # Where numbers would overlap, only that of the later and worse stage is written.
    free_until = float(strips.end)
    for minute, gauge in reversed(forecast.stages):
        if minute <= free_until:
            strips.write(minute, foot + 0.15, str(gauge.value), "center")
            free_until = minute - strips.inches_to_minutes(0.09)


def timeline_chart(
    calendar: Calendar,
    gauge_name: str,
    trails: Sequence[tuple[str, Sequence[ChartPoint]]],
    start: int,
    end: int,
) -> Chart:
    """Chart when each character slept and how tired they were.

    `trails` holds each character's name and recorded points. A strip is blank before its first
    point.
    """
    from bot.views.pictures.chart_strips import DRAWING, INK, RULE, Strips

    shown = [(name, _points_within(points, start, end)) for name, points in trails[:MAX_CHARTED]]
    title, cut = f"Sleep and {gauge_name}", _note_if_some_left_out(len(trails))
    notes = [
        _describe_period(calendar, start, end),
        f"Height is {gauge_name}, from fresh to worst.",
        "Below it: thick bar asleep, thin line awake.",
    ]
    with DRAWING:
        strips = Strips(
            calendar, title, notes + cut, len(shown), start, max(end, start + 1), banded=True
        )
        for row, (name, points) in enumerate(shown):
            levels = [(point.minute, point.tiredness / 100) for point in points]
            foot = strips.draw_strip(row, name, _describe_time_slept(calendar, points, end), levels)
            strips.fill([(point.minute, 1) for point in points[:1]], foot + 0.1, 0.02, RULE)
            strips.fill([(point.minute, point.asleep) for point in points], foot + 0.14, 0.1, INK)
        png = strips.png()
    heading = [f"{title} over time, {_describe_period(calendar, start, end)}.", *cut]
    rows = [_describe_sleep_history(calendar, name, points, end) for name, points in shown]
    return Chart(png, _alt_text(heading, rows), _key_to_numbered_rows(strips.numbered))


def _key_to_numbered_rows(numbered: Sequence[str]) -> str:
    return f"In the chart, {', '.join(numbered)}." if numbered else ""


def _describe_period(calendar: Calendar, start: int, end: int) -> str:
    return f"{calendar.moment(start)} to {calendar.moment(end, start)}"


def _note_if_some_left_out(characters: int) -> list[str]:
    return (
        [f"The first {MAX_CHARTED} of {characters:,} characters."]
        if characters > MAX_CHARTED
        else []
    )


def _points_within(points: Sequence[ChartPoint], start: int, end: int) -> list[ChartPoint]:
    """Return the points from `start` to `end`, keeping only the last of each minute.

    The last point before `start` is moved to `start`, since it still holds then.
    """
    latest = {max(start, point.minute): point for point in points if point.minute <= end}
    return [point._replace(minute=minute) for minute, point in latest.items()]


def _describe_time_slept(calendar: Calendar, points: Sequence[ChartPoint], end: int) -> str:
    if not points:
        return "no record"
    ends = [*(point.minute for point in points[1:]), end]
    asleep = sum(to - point.minute for point, to in zip(points, ends, strict=True) if point.asleep)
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


def _describe_sleep_history(
    calendar: Calendar, name: str, points: Sequence[ChartPoint], end: int
) -> str:
    if not points:
        return f"{name}: no record."
    state = "asleep" if points[-1].asleep else "awake"
    slept = _describe_time_slept(calendar, points, end)
    return f"{name}: {slept}, ends {state} and {points[-1].tiredness}% tired."


def _alt_text(heading: list[str], rows: list[str]) -> str:
    """Join the heading and as many rows' descriptions as fit in Discord's limit for alt text."""
    alt, kept = " ".join(heading + rows), len(rows)
    while len(alt) > MAX_ALT and kept:
        kept -= 1
        alt = " ".join([*heading, *rows[:kept], f"And {counted(len(rows) - kept, 'other')}."])
    return alt
