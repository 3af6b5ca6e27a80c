"""The layout that both charts share: one labelled strip per character, over game time.

It is drawn at the width of a phone, on opaque white so that Discord's theme doesn't matter.
Nothing is told by colour alone.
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

# In inches, measured down from the top.
WIDTH, MARGIN = 3.6, 0.14
TITLE, NOTE, LABEL, STRIP, UNDER_STRIP, AXIS = 0.36, 0.16, 0.25, 0.4, 0.15, 0.42

# From this minute on, this share of the strip's height.
Level = tuple[int, float]

# A figure is full of cycles, so one for each chart would keep its megabytes until a rare full
# garbage collection. One bare Axes for every strip draws several times faster than one for each.
_FIGURE = FigureCanvasAgg(Figure(dpi=DPI, facecolor="white")).figure
_AXES = _FIGURE.add_axes((MARGIN / WIDTH, 0, 1 - 2 * MARGIN / WIDTH, 1))
_AXES.set_axis_off()


class Strips:
    """A figure whose x is game minutes, and whose y is inches down from the top."""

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
        # Says who each row is that had to go by its number.
        self.numbered: list[str] = []
        self._header = TITLE + NOTE * len(notes)
        self._row = LABEL + STRIP + (UNDER_STRIP if banded else 0.02)
        floor = self._header + self._row * rows
        for earlier in [*_AXES.collections, *_AXES.lines, *_AXES.texts]:
            earlier.remove()
        _FIGURE.set_size_inches(WIDTH, floor + AXIS)
        _AXES.set(xlim=(start, end), ylim=(floor + AXIS, 0))
        self.write(start, 0.25, _fitted(title, 11, WIDTH - 2 * MARGIN), size=11, weight="bold")
        for line, note in enumerate(notes):
            self.write(
                start, TITLE + 0.08 + NOTE * line, _fitted(note, 7, WIDTH - 2 * MARGIN), color=MUTED
            )
        self._ticks = _ticks(calendar, start, end)
        self._label_ticks(floor + 0.17)

    def minutes_in(self, inches: float) -> float:
        return inches * (self.end - self.start) / (WIDTH - 2 * MARGIN)

    def strip(self, row: int, name: str, verdict: str, levels: Sequence[Level]) -> float:
        """Draw one character's row, and give the y of its foot."""
        top = self._header + self._row * row + LABEL
        foot = top + STRIP
        room = WIDTH - 2 * MARGIN - _width(verdict, 9) - 0.08
        label = _drawable(name)
        if label != " ".join(name.split()):
            self.numbered.append(f"No. {row + 1} is {name}")
            label = f"No. {row + 1} {label}"
        self.write(self.start, top - 0.06, _fitted(label, 9, room), size=9, weight="bold")
        self.write(self.end, top - 0.06, verdict, "right", size=9)
        self.fill([(self.start, 1)], foot, STRIP, PAPER)
        self.fill(levels, foot, STRIP, TINT)
        grid = [[(minute, top), (minute, foot)] for minute in self._ticks]
        self.lines(grid, color=RULE, linewidth=0.6)
        if levels:
            self.lines([self._steps(levels, foot, STRIP)], color=INK, linewidth=1.2)
        return foot

    def fill(self, levels: Sequence[Level], foot: float, height: float, colour: str) -> None:
        if levels:
            outline = [(levels[0][0], foot), *self._steps(levels, foot, height), (self.end, foot)]
            area = PolyCollection([outline], facecolor=colour, linewidth=0, snap=False)
            _AXES.add_collection(area, autolim=False)

    def lines(self, lines: Sequence[Sequence[tuple[float, float]]], **style: Any) -> None:
        _AXES.add_collection(LineCollection(lines, clip_on=False, **style), autolim=False)

    def dot(self, minute: int, y: float) -> None:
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

    def _steps(
        self, levels: Sequence[Level], foot: float, height: float
    ) -> list[tuple[float, float]]:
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
                overhang = self.minutes_in(_width(text, 8) / 2 - MARGIN + 0.02)
                centre = max(self.start + overhang, min(self.end - overhang, minute))
                self.write(centre, y + 0.15 * line, text, "center", color=MUTED)


def _ticks(calendar: Calendar, start: int, end: int) -> list[int]:
    """Round times, few enough for their labels to stay apart."""
    widest = max(_width(f"{calendar.date(minute, short=True)}    ", 8) for minute in (start, end))
    most = max(1, min(MOST_TICKS, int((WIDTH - 2 * MARGIN) / widest) - 1))
    length, first, last = calendar.day_length(end), calendar.day(start), calendar.day(end)
    step = next(step for step in _round_steps(length) if end - start <= step * most)
    days = max(1, step // length)
    midnights = map(calendar.midnight, range(first - first % days, last + 1, days))
    # A day's last tick is left out where it would crowd the next midnight.
    times = range(0, length - step + 1, step) if step < length else (0,)
    return [
        at for midnight in midnights for time in times if start <= (at := midnight + time) <= end
    ]


def _round_steps(day: int) -> Iterator[int]:
    yield from (
        step for step in (1, 5, 15, 30, HOUR, 2 * HOUR, 3 * HOUR, 6 * HOUR, 12 * HOUR) if step < day
    )
    for power in count():
        yield from (days * 10**power * day for days in (1, 2, 5))


def _drawable(name: str) -> str:
    """As much of a name as the font has."""
    glyphs = get_font(findfont(_bold(9)))
    drawn = {c for c in name if c.isprintable() and glyphs.get_char_index(ord(c))}
    return " ".join("".join(c if c in drawn else "?" if c.isalnum() else " " for c in name).split())


def _fitted(text: str, size: int, room: float) -> str:
    """Cut from the middle, since copies of an NPC differ only at the end."""
    fitted, kept = text, min(len(text), LONGEST_LABEL)
    while kept > 4 and _width(fitted, size) > room:
        kept -= 2
        fitted = f"{text[: kept - 3]}…{text[-3:]}"
    return fitted


@lru_cache(maxsize=1024)
def _width(text: str, size: int) -> float:
    """In inches, and in bold, which leaves plain text a little air."""
    return text_to_path.get_text_width_height_descent(text, _bold(size), ismath=False)[0] / 72


def _bold(size: int) -> FontProperties:
    return FontProperties(family=FONT, weight="bold", size=size)
