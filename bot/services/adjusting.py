"""`/adjust`: the GM's signed changes, for what happens outside these rules."""

from collections.abc import Mapping

from bot.services import orders
from bot.services.limits import MAX_ADJUSTMENT, MAX_NOTE_TEXT
from bot.services.report import Report
from bot.services.turn import Turn
from rules.errors import Refusal
from rules.grammar import parse_signed_duration
from rules.names import clean_text
from rules.wording import listed


def adjust(
    turn: Turn, names: str, numbers: Mapping[str, int | None], awake: str | None, note: str | None
) -> Report:
    turn.require_gm("adjust a character")
    changes = {key: value for key, value in numbers.items() if value is not None}
    allowed = listed([*turn.rules.adjustable, "awake"], "or")
    for key, value in changes.items():
        if key not in turn.rules.adjustable:
            raise Refusal(f"{turn.rules.title} has no {key}. Adjust {allowed}.")
        if abs(value) > MAX_ADJUSTMENT:
            raise Refusal(f"{key} can change by {MAX_ADJUSTMENT:,} at most, not by {value:,}.")
    if awake:
        changes["awake"] = parse_signed_duration(awake)
    if not (changes or note):
        raise Refusal(f"Say what changes: {allowed}. Numbers are signed, such as 1 or -2.")
    text = clean_text(note, MAX_NOTE_TEXT, "note") if note else ""
    timelines = orders.subjects(turn, names)
    return orders.give(turn, "/adjust", timelines, lambda timeline: timeline.adjust(changes, text))
