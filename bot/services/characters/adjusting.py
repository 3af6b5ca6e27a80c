"""`/adjust`: changes a character's numbers by hand, for whatever the rules don't cover."""

from collections.abc import Mapping

from bot.services.characters.character_commands import (
    chosen_characters,
    give_and_report,
)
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
    """Add signed amounts to the named characters' numbers. A player may record only harm.

    `numbers` has the command's options such as `fatigue`, with None for those left out.
    """
    changes = {key: value for key, value in numbers.items() if value is not None}
    _check_amounts(work, changes)
    if awake or not _is_only_harm(work, changes):
        work.require_gm("adjust that: a player can record only harm to their own character")
    if awake:
        changes["awake"] = work.reader().signed_duration(awake)
    if not (changes or note):
        options = _list_options(work)
        raise Refusal(f"Say what changes: {options}. Numbers are signed, such as 1 or -2.")
    text = clean_text(note, MAX_NOTE_TEXT, "note") if note else ""
    adjustment = Adjust(tuple(changes.items()), text)
    work, report = give_and_report(work, "/adjust", chosen_characters(work, names), adjustment)
    if not report.lines:
        raise Refusal("That would change nothing: they are at that limit already.")
    return work, report


def _check_amounts(work: UnitOfWork, changes: Mapping[str, int]) -> None:
    """Refuse a number that this ruleset doesn't have, or an amount that is too large."""
    for key, value in changes.items():
        if key not in work.rules.sheet.adjustable:
            raise Refusal(f"{work.rules.title} has no {key}. Adjust {_list_options(work)}.")
        if abs(value) > MAX_ADJUSTMENT:
            raise Refusal(f"{key} can change by {MAX_ADJUSTMENT:,} at most, not by {value:,}.")


def _is_only_harm(work: UnitOfWork, changes: Mapping[str, int]) -> bool:
    """Whether there is a change, and every change leaves the character worse off."""
    adjustable = work.rules.sheet.adjustable
    return bool(changes) and all(value * adjustable[key].harm > 0 for key, value in changes.items())


def _list_options(work: UnitOfWork) -> str:
    return listed([*work.rules.sheet.adjustable, "awake"], "or")
