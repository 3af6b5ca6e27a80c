"""`/adjust`: signed changes, for what these rules don't cover. Players record their own harm."""

from collections.abc import Mapping

from bot.services.characters.character_commands import carry_out, subjects
from bot.services.core.report import Report
from bot.services.core.stored.limits import MAX_ADJUSTMENT, MAX_NOTE_TEXT
from bot.services.core.unit_of_work import UnitOfWork
from bot.services.core.use_case import WorkAnd, use_case
from rules.engine.character import Adjust
from rules.errors import Refusal
from rules.names import clean_text
from rules.wording import listed


@use_case
def adjust(
    work: UnitOfWork,
    names: str | None,
    numbers: Mapping[str, int | None],
    awake: str | None,
    note: str | None,
) -> WorkAnd[Report]:
    changes = {key: value for key, value in numbers.items() if value is not None}
    allowed = listed([*work.rules.sheet.adjustable, "awake"], "or")
    for key, value in changes.items():
        if key not in work.rules.sheet.adjustable:
            raise Refusal(f"{work.rules.title} has no {key}. Adjust {allowed}.")
        if abs(value) > MAX_ADJUSTMENT:
            raise Refusal(f"{key} can change by {MAX_ADJUSTMENT:,} at most, not by {value:,}.")
    harmful = [value * work.rules.sheet.adjustable[key].harm > 0 for key, value in changes.items()]
    if awake or not (harmful and all(harmful)):
        work.require_gm("adjust that: a player can record only harm to their own character")
    if awake:
        changes["awake"] = work.reader().signed_duration(awake)
    if not (changes or note):
        raise Refusal(f"Say what changes: {allowed}. Numbers are signed, such as 1 or -2.")
    text = clean_text(note, MAX_NOTE_TEXT, "note") if note else ""
    adjustment = Adjust(tuple(changes.items()), text)
    work, report = carry_out(work, "/adjust", subjects(work, names), adjustment)
    if not report.lines:
        raise Refusal("That would change nothing: they are at that limit already.")
    return work, report
