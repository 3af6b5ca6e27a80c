"""Reads a rule file that a GM uploads, and handles `/campaign rules`, which replaces the file."""

import json
import re
from collections.abc import Awaitable, Callable, Iterator

from msgspec.structs import replace

from bot.services.advance import replay
from bot.services.campaign.rule_preview import preview_rules
from bot.services.campaign.settings import adapt_characters_to_rules, describe_changed_prospects
from bot.services.core.caller import Caller
from bot.services.core.campaigns import Campaigns, Done
from bot.services.core.report import Line, Report, about
from bot.services.core.unit_of_work import UnitOfWork
from bot.services.core.use_case import WorkAnd, service, slow_use_case
from rules.engine.advance import Run
from rules.engine.character import Character
from rules.errors import Refusal
from rules.registry import HOUSE, RULESETS
from rules.wording import dotted, listed, number

# Downloads the file that the user attached to the command.
Upload = Callable[[], Awaitable[bytes]]

MAX_RULE_BYTES = 32 * 2**10


async def load_starting_file(key: str, fetch: Upload | None) -> str:
    """Return a new campaign's rule file: the upload, or else the one shipped for the ruleset.

    The result is empty for a ruleset that uses no file.
    """
    if fetch:
        _require_file_based(key)
        return _decode_rule_file(await fetch())
    if key == HOUSE:
        raise Refusal(
            f"{HOUSE} plays a rule of your own, so attach its file as rules."
            f" /rules ruleset: {HOUSE} offers one to start from."
        )
    shipped = RULESETS[key].rule_file
    return shipped() if shipped else ""


def check_file(work: UnitOfWork) -> None:
    """Refuse the table's file if it has a mistake. Call this before using `work.rules`."""
    if check := RULESETS[work.table.ruleset].check_file:
        check(work.table.rule_file, work.effort)


@service
async def replace_rules(campaigns: Campaigns, caller: Caller, fetch: Upload) -> Done[Report]:
    """Replace the campaign's rule file with an upload, and carry the characters over to it."""
    return await _replace_rules(await fetch())(campaigns, caller)


@slow_use_case
def _replace_rules(work: UnitOfWork, data: bytes) -> WorkAnd[Report]:
    work.require_gm("change its rules")
    _require_file_based(work.table.ruleset)
    work.require_arrived()
    changed = work.with_table(rule_file=_decode_rule_file(data))
    if changed.table == work.table:
        raise Refusal("That is the file in force already, so nothing changed.")
    check_file(changed)
    carried = [
        line for c in work.world.characters for line in _describe_level_changes(work, changed, c)
    ]
    changed = adapt_characters_to_rules(work, _mark_changed_runs_as_history(work, changed))
    carried += describe_changed_prospects(work, changed)
    footer = dotted("Levels and clocks are kept", *_describe_stat_changes(work, changed))
    report = Report(changed.rules.title, preview_rules(changed) + carried, footer)
    return changed.as_step(f"/campaign rules · {changed.rules.title}"), report


def _require_file_based(key: str) -> None:
    if not RULESETS[key].check_file:
        keys = listed([key for key, blueprint in RULESETS.items() if blueprint.check_file], "or")
        raise Refusal(
            f"{key} takes no rule file: /campaign settings has its options."
            f" A file needs a campaign whose ruleset is {keys}."
        )


def _decode_rule_file(data: bytes) -> str:
    """Decode an uploaded file, and give it Unix line endings."""
    try:
        return re.sub("\r\n?", "\n", data.decode(json.detect_encoding(data)))
    except UnicodeError:
        raise Refusal(
            "That file is not UTF-8 text. Save the rule as plain text, with the encoding UTF-8."
        ) from None


def _describe_level_changes(
    work: UnitOfWork, changed: UnitOfWork, character: Character
) -> Iterator[Line]:
    """Say if the new rules lower this character's level, or return the character to play.

    `work` has the old rules and `changed` the new. Refuses new rules that don't fit the character.
    """
    old, new = work.rules, changed.rules
    try:
        body = new.sheet.adapt_to_new_rules(character.body, old.sheet)
    except Refusal as refusal:
        raise Refusal(f"That file doesn't fit {character.name}. {refusal}") from None
    (before, *_), (after, *_) = old.sheet.readings(character.body), new.sheet.readings(body)
    if before.value != after.value:
        yield about(character, f"{after.name} {before.value} → {after.value}, the new limit")
    if old.simulation.is_out(character.body) and not new.simulation.is_out(body):
        yield about(character, "is back in play")


def _describe_stat_changes(work: UnitOfWork, changed: UnitOfWork) -> Iterator[str]:
    """Say which stats the new rules drop, add or give another default."""
    old, new = ({field.key: field for field in w.rules.sheet.stats} for w in (work, changed))
    yield from (f"{key} is dropped" for key in old if key not in new)
    for key, field in new.items():
        if isinstance(field.default, int) and key not in old:
            yield f"everyone has {key} {number(field.default)}"
        elif field.default is not None and field.default != old[key].default:
            yield f"the new default of {key} is for newcomers only"


def _mark_changed_runs_as_history(work: UnitOfWork, changed: UnitOfWork) -> UnitOfWork:
    """Mark the runs of the last advance that would go differently under the new rules.

    Such a run is never replayed, so its rolls keep the targets that they were made against.
    """
    if (advance := work.world.advance) is None:
        return changed

    def mark(run: Run) -> Run:
        if run.is_history:
            return run
        old, new = (replay.replay(each, advance, run).timeline.events for each in (work, changed))
        return replace(run, is_history=old != new)

    return changed.with_world(advance=replace(advance, runs=tuple(map(mark, advance.runs))))
