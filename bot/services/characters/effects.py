"""`/effect`: drugs, stasis and the like, with numbers that the GM supplies and can save."""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from bot.services.advance import giving_orders
from bot.services.characters.character_commands import (
    chosen_characters,
    give_and_report,
    report_given,
)
from bot.services.core.report import Line, Report
from bot.services.core.stored.limits import MAX_PRESETS
from bot.services.core.unit_of_work import UnitOfWork
from bot.services.core.use_case import WorkAnd, use_case
from rules.engine.character import MAX_CRASH, MAX_MODIFIER, Dose, Effect, EndEffect, TakeDose
from rules.errors import Refusal, quoted
from rules.gametime.typed_text import tidy
from rules.names import MAX_NAME, clean_text, effect_key

UNTIL_ENDED = ("until ended", "permanent", "forever", "trait", "always")


class TypedEffect(NamedTuple):
    """The options of `/effect`."""

    name: str
    duration: str | None = None
    modifier: int | None = None
    suspend: bool | None = None
    crash: int | None = None
    sustain: bool | None = None
    players: bool | None = None
    # `duration` in minutes, which `give` fills in. None means "until ended".
    minutes: int | None = None


@use_case
def give(work: UnitOfWork, names: str | None, typed: TypedEffect, *, save: bool) -> WorkAnd[Report]:
    """Give the characters an effect. With `save`, also keep it as a preset for later."""
    if save or not _is_preset_for_players(work, typed):
        work.require_gm("give an effect, apart from the presets that players may take")
    if typed.players is not None and not save:
        raise Refusal("players is about a preset, so add save: True.")
    typed = typed._replace(name=clean_text(typed.name, MAX_NAME, "effect name"))
    if typed.duration:
        # A duration such as "1d5 hours" is rolled here, once for everyone who takes the effect.
        typed = typed._replace(minutes=_read_duration(work, typed.duration, save=save))
    if save:
        dose = _make_dose(work, typed)
        work = _save_preset(work, dose)
        if not names:
            return _report_saved_preset(work, dose)
    return _give_doses(work, names, typed)


def _is_preset_for_players(work: UnitOfWork, typed: TypedEffect) -> bool:
    """Whether only a name was typed, and it is that of a preset which players may take."""
    allowed = [effect_key(dose.name) for dose in work.table.presets if dose.for_players]
    return typed == TypedEffect(typed.name) and effect_key(typed.name) in allowed


def _save_preset(work: UnitOfWork, dose: Dose) -> UnitOfWork:
    presets = (*_other_presets(work, dose.name), dose)
    if len(presets) > MAX_PRESETS:
        raise Refusal(f"A campaign keeps {MAX_PRESETS} presets. Free one with action: forget.")
    return work.with_table(presets=presets)


def _report_saved_preset(work: UnitOfWork, dose: Dose) -> WorkAnd[Report]:
    line = Line("", work.narrator().describe_dose(dose, work.world.clock))
    footer = "Players can take it themselves, under More." if dose.for_players else ""
    work = work.as_step(f"/effect saved {dose.name}", secret=True)
    return work, Report("Preset saved", [line], footer, private=True)


def _give_doses(work: UnitOfWork, names: str | None, typed: TypedEffect) -> WorkAnd[Report]:
    """Dose each chosen character. Only the GM may dose one who is knocked out."""
    secret, present = work.table.settings.secret_rolls, {c.id: c for c in work.world.characters}
    takers = [present[one.id] for one in chosen_characters(work, names)]
    asked = [(one, [TakeDose(_make_dose(work, typed, one.effects), secret)]) for one in takers]
    work, given = giving_orders.give(work, asked)
    for timeline in (one.before for one in given if not work.is_gm):
        if timeline.activity.knocked_out(timeline.now):
            state = work.narrator().describe_knockout(timeline)
            raise Refusal(f"{timeline.identity.name} is {state}, and only the GM can dose them.")
    return report_given(work, f"/effect {typed.name} ·", given)


@use_case
def end(work: UnitOfWork, names: str | None, name: str) -> WorkAnd[Report]:
    """End an effect early. Its crash still happens."""
    work.require_gm("end an effect")
    ending = EndEffect(clean_text(name, MAX_NAME, "effect name"))
    work, report = give_and_report(work, "/effect end", chosen_characters(work, names), ending)
    if not report.lines:
        raise Refusal(f"None of them is under {quoted(name)}. /status shows their effects.")
    return work, report


@use_case
def forget(work: UnitOfWork, name: str) -> WorkAnd[Report]:
    """Delete a preset. Characters who are under its effect stay under it."""
    work.require_gm("forget a preset")
    presets = _other_presets(work, name)
    if len(presets) == len(work.table.presets):
        raise Refusal(f"There is no preset {quoted(name)}. The name option lists them.")
    work = work.with_table(presets=presets)
    work = work.as_step("/effect forgot a preset", secret=True)
    return work, Report("Preset forgotten", [Line("", name)], private=True)


def names_to_suggest(work: UnitOfWork) -> list[str]:
    """Effect names for autocomplete. A player gets only the presets that players may take."""
    running = (effect.dose for character in work.world.characters for effect in character.effects)
    doses = (
        (*work.table.presets, *running)
        if work.is_gm
        else [d for d in work.table.presets if d.for_players]
    )
    return list(dict.fromkeys(dose.name for dose in doses))


def _other_presets(work: UnitOfWork, name: str) -> tuple[Dose, ...]:
    """The campaign's presets, apart from the one with this name."""
    return tuple(dose for dose in work.table.presets if effect_key(dose.name) != effect_key(name))


def _read_duration(work: UnitOfWork, duration: str, *, save: bool) -> int | None:
    """The typed duration in minutes, or None for "until ended"."""
    if tidy(duration) in UNTIL_ENDED:
        return None
    minutes, is_end = work.reader().length_or_end(duration)
    if save and (is_end or work.time_rolls):
        raise Refusal(
            f"A preset keeps one fixed length, and {quoted(duration)} would differ each time. "
            "Save it with one such as 4h. A dose can then be given a duration of its own."
        )
    return minutes


def _make_dose(work: UnitOfWork, typed: TypedEffect, running: Sequence[Effect] = ()) -> Dose:
    """Make a dose from the typed options.

    An option that was left out comes from the preset of that name, or else from the `running`
    effect that this dose renews.
    """
    name = typed.name
    known = (*work.table.presets, *(effect.dose for effect in running))
    dose = next((dose for dose in known if effect_key(dose.name) == effect_key(name)), None)
    if typed.duration:
        dose = replace(dose or Dose(name, None), duration=typed.minutes)
    if dose is None:
        raise Refusal(
            f"{quoted(name)} is not a preset, so it needs a duration, such as 4h or until ended."
        )
    dose = replace(
        dose,
        modifier=dose.modifier if typed.modifier is None else typed.modifier,
        suspends=dose.suspends if typed.suspend is None else typed.suspend,
        crash=dose.crash if typed.crash is None else typed.crash,
        sustains=dose.sustains if typed.sustain is None else typed.sustain,
        for_players=dose.for_players if typed.players is None else typed.players,
    )
    _check_dose(work, dose, name)
    return dose


def _check_dose(work: UnitOfWork, dose: Dose, name: str) -> None:
    """Refuse a dose whose numbers are out of range, or that would do nothing in this game."""
    modifier, crash = dose.modifier, dose.crash
    if abs(modifier) > MAX_MODIFIER:
        raise Refusal(f"modifier must be from -{MAX_MODIFIER} to {MAX_MODIFIER}, not {modifier}.")
    if not 0 <= crash <= MAX_CRASH:
        unit = work.rules.presentation.crash_unit
        raise Refusal(f"crash is its cost in {unit}, from 0 to {MAX_CRASH:,}, not {crash}.")
    if dose.sustains and not work.rules.presentation.sustain:
        raise Refusal(f"{work.rules.title} has no penalty or collapse to sustain anyone against.")
    if not (dose.modifier or dose.suspends or dose.crash or dose.sustains):
        raise Refusal(
            f"{quoted(name)} would do nothing. Give a modifier, suspend, sustain or crash."
        )
