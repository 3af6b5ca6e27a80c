"""The layout that both charts share: one labelled strip for each character, across game time.

A chart is as wide as a phone. Its background is opaque white, so that it is readable in any Discord
theme. No information is given by colour alone.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from io import BytesIO
from itertools import count
from threading import Lock
from typing import Any, Literal

from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont, get_font
from matplotlib.textpath import text_to_path

from rules.gametime import HOUR, Calendar

# All charts share one figure, so one is drawn at a time.
DRAWING = Lock()

INK, MUTED, RULE, PAPER, TINT = "#1c1e26", "#4f5462", "#b9bdc8", "#f0f1f5", "#f2a65a"
FONT = "DejaVu Sans"
DPI = 200
MOST_TICKS = 6
LONGEST_LABEL = 32

# The sizes of the chart and the heights of its parts, in inches.
WIDTH, MARGIN = 3.6, 0.14
TITLE, NOTE, LABEL, STRIP, UNDER_STRIP, AXIS = 0.36, 0.16, 0.25, 0.4, 0.15, 0.42

# A game minute, and the share of a strip's height (0 to 1) that is filled from then on.
Level = tuple[int, float]

# One figure is reused for every chart. A figure holds reference cycles, so a new one for each chart
# would keep megabytes until the next full garbage collection. All strips share one Axes, which
# draws several times faster than an Axes for each.
_FIGURE = FigureCanvasAgg(Figure(dpi=DPI, facecolor="white")).figure
_AXES = _FIGURE.add_axes((MARGIN / WIDTH, 0, 1 - 2 * MARGIN / WIDTH, 1))
_AXES.set_axis_off()


class Strips:
    """Draws one chart. Its x is in game minutes, and its y is in inches down from the top."""

    def __init__(
        self,
        calendar: Calendar,
        title: str,
        notes: Sequence[str],
        rows: int,
        start: int,
        end: int,
        *,
        banded: bool,
    ) -> None:
        self.calendar, self.start, self.end = calendar, start, end
        # If the font lacks a name's letters, its row is numbered. These sentences say who each
        # number is.
        self.numbered: list[str] = []
        self._header = TITLE + NOTE * len(notes)
        self._row = LABEL + STRIP + (UNDER_STRIP if banded else 0.02)
        floor = self._header + self._row * rows
        for earlier in [*_AXES.collections, *_AXES.lines, *_AXES.texts]:
            earlier.remove()
        _FIGURE.set_size_inches(WIDTH, floor + AXIS)
        _AXES.set(xlim=(start, end), ylim=(floor + AXIS, 0))
        self.write(
            start, 0.25, _shorten_to_fit(title, 11, WIDTH - 2 * MARGIN), size=11, weight="bold"
        )
        for line, note in enumerate(notes):
            self.write(
                start,
                TITLE + 0.08 + NOTE * line,
                _shorten_to_fit(note, 7, WIDTH - 2 * MARGIN),
                color=MUTED,
            )
        self._ticks = _choose_ticks(calendar, start, end)
        self._label_ticks(floor + 0.17)

    def inches_to_minutes(self, inches: float) -> float:
        return inches * (self.end - self.start) / (WIDTH - 2 * MARGIN)

    def draw_strip(self, row: int, name: str, verdict: str, levels: Sequence[Level]) -> float:
        """Draw one character's labelled strip, and return the y of its bottom edge."""
        top = self._header + self._row * row + LABEL
        foot = top + STRIP
        room = WIDTH - 2 * MARGIN - _width(verdict, 9) - 0.08
        label = _keep_drawable_letters(name)
        if label != " ".join(name.split()):
            self.numbered.append(f"No. {row + 1} is {name}")
            label = f"No. {row + 1} {label}"
        self.write(self.start, top - 0.06, _shorten_to_fit(label, 9, room), size=9, weight="bold")
        self.write(self.end, top - 0.06, verdict, "right", size=9)
        self.fill([(self.start, 1)], foot, STRIP, PAPER)
        self.fill(levels, foot, STRIP, TINT)
        grid = [[(minute, top), (minute, foot)] for minute in self._ticks]
        self.draw_lines(grid, color=RULE, linewidth=0.6)
        if levels:
            self.draw_lines([self._step_outline(levels, foot, STRIP)], color=INK, linewidth=1.2)
        return foot

    def fill(self, levels: Sequence[Level], foot: float, height: float, colour: str) -> None:
        """Colour the area under these levels, in a band whose bottom edge is at `foot`."""
        if levels:
            outline = [
                (levels[0][0], foot),
                *self._step_outline(levels, foot, height),
                (self.end, foot),
            ]
            area = PolyCollection([outline], facecolor=colour, linewidth=0, snap=False)
            _AXES.add_collection(area, autolim=False)

    def draw_lines(self, lines: Sequence[Sequence[tuple[float, float]]], **style: Any) -> None:
        _AXES.add_collection(LineCollection(lines, clip_on=False, **style), autolim=False)

    def draw_dot(self, minute: int, y: float) -> None:
        _AXES.plot(minute, y, "o", color=INK, markeredgecolor="white", clip_on=False)

    def write(
        self,
        minute: float,
        y: float,
        text: str,
        align: Literal["left", "center", "right"] = "left",
        **style: Any,
    ) -> None:
        style = {"size": 8, "color": INK, **style}
        _AXES.text(minute, y, text, ha=align, family=FONT, parse_math=False, **style)

    def png(self) -> bytes:
        file = BytesIO()
        _FIGURE.savefig(file, format="png", pil_kwargs={"compress_level": 3})
        return file.getvalue()

    def _step_outline(
        self, levels: Sequence[Level], foot: float, height: float
    ) -> list[tuple[float, float]]:
        """Return the corners of the stepped line that the levels make."""
        ends = [*(minute for minute, _ in levels[1:]), self.end]
        return [
            (minute, foot - height * level)
            for (begins, level), ending in zip(levels, ends, strict=True)
            for minute in (begins, ending)
        ]

    def _label_ticks(self, y: float) -> None:
        calendar, last_day = self.calendar, None
        whole_days = self._ticks[1:] and not any(map(calendar.minute_of_day, self._ticks))
        for minute in self._ticks:
            day = calendar.date(minute, short=True)
            lines = [day] if whole_days else [calendar.time(minute), "" if day == last_day else day]
            last_day = day
            for line, text in enumerate(lines):
                overhang = self.inches_to_minutes(_width(text, 8) / 2 - MARGIN + 0.02)
                centre = max(self.start + overhang, min(self.end - overhang, minute))
                self.write(centre, y + 0.15 * line, text, "center", color=MUTED)


def _choose_ticks(calendar: Calendar, start: int, end: int) -> list[int]:
    """Choose round times to mark on the axis, few enough that their labels don't overlap."""
    widest = max(_width(f"{calendar.date(minute, short=True)}    ", 8) for minute in (start, end))
    most = max(1, min(MOST_TICKS, int((WIDTH - 2 * MARGIN) / widest) - 1))
    length, first, last = calendar.day_length(end), calendar.day(start), calendar.day(end)
    step = next(step for step in _round_tick_intervals(length) if end - start <= step * most)
    days = max(1, step // length)
    midnights = map(calendar.midnight, range(first - first % days, last + 1, days))
    # A day's last tick is left out where it would crowd the next midnight.
    times = range(0, length - step + 1, step) if step < length else (0,)
    return [
        at for midnight in midnights for time in times if start <= (at := midnight + time) <= end
    ]


def _round_tick_intervals(day: int) -> Iterator[int]:
    yield from (
        step for step in (1, 5, 15, 30, HOUR, 2 * HOUR, 3 * HOUR, 6 * HOUR, 12 * HOUR) if step < day
    )
    for power in count():
        yield from (days * 10**power * day for days in (1, 2, 5))


def _keep_drawable_letters(name: str) -> str:
    """Replace the letters that the font lacks with ?, and drop the symbols that it lacks."""
    glyphs = get_font(findfont(_bold(9)))
    drawn = {c for c in name if c.isprintable() and glyphs.get_char_index(ord(c))}
    return " ".join("".join(c if c in drawn else "?" if c.isalnum() else " " for c in name).split())


def _shorten_to_fit(text: str, size: int, room: float) -> str:
    """Shorten text to `room` inches. Cut the middle, since copies of an NPC differ at the end."""
    fitted, kept = text, min(len(text), LONGEST_LABEL)
    while kept > 4 and _width(fitted, size) > room:
        kept -= 2
        fitted = f"{text[: kept - 3]}…{text[-3:]}"
    return fitted


@lru_cache(maxsize=1024)
def _width(text: str, size: int) -> float:
    """Measure text in inches. It is measured as bold, so regular text gets a little spare room."""
    return text_to_path.get_text_width_height_descent(text, _bold(size), ismath=False)[0] / 72


def _bold(size: int) -> FontProperties:
    return FontProperties(family=FONT, weight="bold", size=size)
