"""The charts: what they draw, what they say, and what they put up with."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO

import pytest
from PIL import Image, ImageColor

from bot.views.pictures.chart_strips import TINT
from bot.views.pictures.charts import MAX_ALT, MAX_CHARTED, forecast_chart, timeline_chart
from rules.engine.character import Character, Identity
from rules.engine.facts import ChartPoint
from rules.engine.text.narrator import Narrator
from rules.engine.timeline import Timeline
from rules.forecast import forecast
from rules.gametime import DAY, HOUR, LONGEST, Calendar
from rules.registry import RULESETS, ruleset
from rules.stats import usual_values

pytestmark = pytest.mark.filterwarnings("error")

DAYS = Calendar()
AWKWARD = ["$x$", r"$\nonsense{$", "_a_b", "🐈", "李小龍", "W" * 60, "a\nb\0", "\u200b", "مرحبا"]
NIGHT = [ChartPoint(0, False, 0), ChartPoint(10 * HOUR, False, 50), ChartPoint(16 * HOUR, True, 50)]


def chart_of(names, hours=30, key="dark-heresy"):
    rules = ruleset(key)
    body = rules.sheet.create(usual_values(rules.sheet.stats), 0)
    party = [Character(Identity(1, name), body) for name in names]
    forecasts = [forecast(Timeline(rules, each, 0), hours * HOUR) for each in party]
    return forecast_chart(Narrator(rules, DAYS), forecasts)


def picture(chart):
    return Image.open(BytesIO(chart.png))


def tinted_pixels(chart):
    counts = {colour: n for n, colour in picture(chart).convert("RGB").getcolors(2**24)}
    return counts.get(ImageColor.getrgb(TINT), 0)


def test_matplotlib_waits_for_the_first_chart():
    check = "import sys, bot.views.pictures.charts; sys.exit('matplotlib' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0


def test_a_forecast_is_opaque_and_described():
    chart = chart_of(["Bob"])
    assert picture(chart).convert("RGBA").getextrema()[3] == (255, 255)
    assert chart.alt == (
        "Chance of collapse or coma over time, Day 1 00:00 to Day 2 06:00. "
        "Bob: 80.8%, likelier than not from Day 2 06:00."
    )


def test_the_shading_follows_the_chance():
    safe, risky, doomed = (tinted_pixels(chart_of(["Bob"], hours)) for hours in (20, 33, 99))
    assert 0 == safe < risky < doomed


@pytest.mark.parametrize("key", RULESETS)
def test_names_are_only_text(key):
    charts = (
        chart_of(AWKWARD, 60, key),
        timeline_chart(DAYS, "x", [(n, NIGHT) for n in AWKWARD], 0, DAY),
    )
    for chart in charts:
        assert "李小龍" in chart.alt
        image = picture(chart).convert("L")
        right_edge = image.crop((image.width - 2, 0, image.width, image.height))
        assert right_edge.getextrema() == (255, 255)


def test_a_crowd_is_cut_short_and_says_so():
    trails = [(f"{'x' * 57} {number}", NIGHT) for number in range(40)]
    crowd, dozen = (
        timeline_chart(DAYS, "stage", trails[:size], 0, DAY) for size in (40, MAX_CHARTED)
    )
    assert "The first 12 of 40 characters." in crowd.alt
    assert len(crowd.alt) <= MAX_ALT
    assert crowd.alt.endswith("others.")
    assert 0 < picture(crowd).height - picture(dozen).height < 50


def test_a_timeline_counts_only_its_own_period():
    trails = [("Early", NIGHT), ("Late", [ChartPoint(22 * HOUR, False, 20)]), ("New", [])]
    assert timeline_chart(DAYS, "Fatigue", trails, 20 * HOUR, 23 * HOUR).alt == (
        "Sleep and Fatigue over time, Day 1 20:00 to 23:00. "
        "Early: slept 3h, ends asleep and 50% tired. "
        "Late: no sleep, ends awake and 20% tired. New: no record."
    )


@pytest.mark.parametrize("length", [0, 1, 100, LONGEST])
def test_a_timeline_of_any_length(length):
    assert (
        tinted_pixels(timeline_chart(DAYS, "Fatigue", [("Bob", NIGHT)], DAY, DAY + length)) > 10_000
    )


def test_threads_draw_the_same_chart():
    with ThreadPoolExecutor(3) as pool:
        assert len(set(pool.map(chart_of, [["Bob", "Mira"]] * 3))) == 1
