"""`/campaign settings`: shows or changes a campaign's name, settings and rule options."""

from collections.abc import Iterator
from math import inf
from typing import NamedTuple

from msgspec.structs import replace

from bot.services.advance.changed_rules import recheck
from bot.services.core.commit.timers import deadline
from bot.services.core.projection import is_secret
from bot.services.core.report import Caution, Line, Remedy, Report, about
from bot.services.core.settings_lines import settings_lines
from bot.services.core.stored.game import Pace, Settings
from bot.services.core.unit_of_work import UnitOfWork
from bot.services.core.use_case import WorkAnd, use_case
from rules.engine.best_rota import foresee_night
from rules.engine.timeline import Timeline
from rules.errors import Refusal, quoted
from rules.gametime import HOUR
from rules.gametime.grammar import real_delay
from rules.names import MAX_NAME, clean_text, means_off
from rules.registry import RULESETS
from rules.stats import Field
from rules.wording import dotted, listed

# For each pace, the real minutes until the nudge and until the deadline. None is no deadline.
PACES: dict[Pace, tuple[int, int | None]] = {"live": (5, None), "post": (24 * HOUR, 48 * HOUR)}


class SettingsChange(NamedTuple):
    """What the GM typed. None leaves a setting as it is."""

    name: str | None = None
    pace: Pace | None = None
    nudge: str | None = None
    deadline: str | None = None
    entered_dice: bool | None = None
    secret_rolls: bool | None = None
    board: bool | None = None
    option: str | None = None
    value: str | None = None


def with_pace(settings: Settings, pace: Pace) -> Settings:
    """Return the settings with this pace, and with the pace's usual nudge and deadline."""
    nudge, deadline = PACES[pace]
    return replace(settings, pace=pace, nudge=nudge, deadline=deadline)


@use_case
def change_settings(work: UnitOfWork, change: SettingsChange) -> WorkAnd[Report]:
    """Apply what the GM typed. If they typed nothing, show the settings."""
    before = settings_lines(work)
    if change == SettingsChange():
        return work, Report(work.table.name, before, private=True)
    work.require_gm("change its settings")
    name = clean_text(change.name, MAX_NAME, "name") if change.name else work.table.name
    work = work.with_table(name=name, settings=_apply_change(work.table.settings, change))
    under_old_rules = work
    if change.option or change.value:
        work = _set_rule_option(work, change.option or "", change.value or "")
    lines = settings_lines(work)
    changes = [f"{line.subject}: {line.text}" for line in lines if line not in before]
    action = ", ".join([f"Name: {name}", *changes] if change.name else changes) or "as they were"
    report = Report(name, lines)
    if change.option:
        report.lines += describe_changed_prospects(under_old_rules, work)
    if (card := work.world.card) and _deadline_has_passed(work):
        work = work.with_world(card=replace(card, asked_at=work.caller.now))
        text = "For the open advance that deadline had already passed, so it counts from now."
        report.cautions.append(Caution(text, Remedy("roll")))
    return work.as_step(f"/campaign settings · {action}"), report


def _deadline_has_passed(work: UnitOfWork) -> bool:
    """Whether an open advance is already past its deadline, as the settings now stand."""
    return work.world.is_waiting and (deadline(work.game) or inf) <= work.caller.now


def find_option(work: UnitOfWork, name: str) -> Field | None:
    return next((one for one in RULESETS[work.table.ruleset].options if one.is_called(name)), None)


def adapt_characters_to_rules(work: UnitOfWork, changed: UnitOfWork) -> UnitOfWork:
    """Carry every character over from the rules of `work` to the rules of `changed`."""
    work.require_arrived()
    adopt, previous = changed.rules.sheet.adapt_to_new_rules, work.rules.sheet
    adopted = [replace(c, body=adopt(c.body, previous)) for c in work.world.characters]
    timelines = [changed.timeline(character) for character in adopted]
    for timeline in timelines:
        timeline.recalculate_waking_time()
    # Only characters who really differ are marked as changed, so the rest can still re-roll.
    pairs = zip(timelines, work.world.characters, strict=True)
    return recheck(changed.with_timelines([new for new, old in pairs if new.character != old]))


def describe_changed_prospects(work: UnitOfWork, changed: UnitOfWork) -> Iterator[Line]:
    """Yield a line for each character whose next test, or present sleep, the new rules change."""
    for old, new in zip(work.world.playing, changed.world.playing, strict=True):
        was, now = work.timeline(old), changed.timeline(new)
        for_gm = is_secret(new) or work.table.settings.secret_rolls
        before, after = (
            _describe_prospects(work, was, for_gm),
            _describe_prospects(changed, now, for_gm),
        )
        if before != after:
            yield about(new, f"{after}\nBefore: {before}", for_gm=for_gm)


def _describe_prospects(work: UnitOfWork, timeline: Timeline, for_gm: bool) -> str:
    """Say what a character's present sleep or watch will earn, or else what test comes next."""
    narrator = work.narrator(secrets=for_gm)
    if not (timeline.activity.asleep or timeline.watch):
        return f"next: {narrator.describe_what_comes_next(timeline) or 'no test'}"
    return dotted(
        narrator.describe_activity(timeline), narrator.describe_prospect(foresee_night(timeline))
    )


def _apply_change(settings: Settings, change: SettingsChange) -> Settings:
    if change.pace and change.pace != settings.pace:
        settings = with_pace(settings, change.pace)
    typed = {name: text for name in ("nudge", "deadline") if (text := getattr(change, name))}
    delays = {name: None if means_off(text) else real_delay(text) for name, text in typed.items()}
    switches = {name: getattr(change, name) for name in ("entered_dice", "secret_rolls", "board")}
    return replace(settings, **delays, **{n: on for n, on in switches.items() if on is not None})


def _set_rule_option(work: UnitOfWork, name: str, value: str) -> UnitOfWork:
    option = find_option(work, name)
    if option is None:
        keys = listed([one.key for one in RULESETS[work.table.ruleset].options], "or") or "none"
        raise Refusal(f"{work.rules.title} has no option {quoted(name)}. Its options: {keys}.")
    options = work.table.options | {option.key: option.read(value)}
    return adapt_characters_to_rules(work, work.with_table(options=options))
