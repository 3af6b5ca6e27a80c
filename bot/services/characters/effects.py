"""`/effect`: drugs, stasis and the like, with numbers that the GM supplies and can save."""

from typing import NamedTuple

from msgspec.structs import replace

from bot.services.characters.character_commands import carry_out, subjects
from bot.services.core.report import Line, Report
from bot.services.core.stored.limits import MAX_PRESETS
from bot.services.core.unit_of_work import UnitOfWork
from bot.services.core.use_case import Change, use_case
from rules.engine.character import MAX_CRASH, MAX_MODIFIER, Dose
from rules.engine.timeline import Timeline
from rules.errors import Refusal, quoted
from rules.names import MAX_NAME, clean_text, name_key


class TypedEffect(NamedTuple):
    """What the GM typed. The rest comes from the preset of that name, if there is one."""

    name: str
    duration: str | None = None
    modifier: int | None = None
    suspend: bool | None = None
    crash: int | None = None


@use_case
def give(work: UnitOfWork, names: str | None, typed: TypedEffect, *, save: bool) -> Change[Report]:
    work.require_gm("give an effect")
    dose = _dose(work, typed)
    if save:
        presets = (*_other_presets(work, dose.name), dose)
        if len(presets) > MAX_PRESETS:
            raise Refusal(f"A campaign keeps {MAX_PRESETS} presets. Free one with action: forget.")
        work = work.with_table(presets=presets)
    if save and not names:
        line = Line("", work.narrator().dose(dose, work.world.clock))
        work = work.as_step(f"/effect saved {dose.name}", secret=True)
        return work, Report("Preset saved", [line], private=True)
    secret, timelines = work.table.settings.secret_rolls, subjects(work, names)
    return carry_out(work, "/effect", timelines, lambda one: one.take(dose, secret=secret))


@use_case
def end(work: UnitOfWork, names: str | None, name: str) -> Change[Report]:
    """End an effect early, crash and all."""
    work.require_gm("end an effect")

    def wear_off(timeline: Timeline) -> None:
        for effect in timeline.effects:
            if name_key(effect.dose.name) == name_key(name):
                timeline.end_effect(effect)

    work, report = carry_out(work, "/effect end", subjects(work, names), wear_off)
    if not report.lines:
        raise Refusal(f"None of them is under {quoted(name)}. /status shows their effects.")
    return work, report


@use_case
def forget(work: UnitOfWork, name: str) -> Change[Report]:
    work.require_gm("forget a preset")
    presets = _other_presets(work, name)
    if len(presets) == len(work.table.presets):
        raise Refusal(f"There is no preset {quoted(name)}. The name option lists them.")
    work = work.with_table(presets=presets)
    work = work.as_step("/effect forgot a preset", secret=True)
    return work, Report("Preset forgotten", [Line("", name)], private=True)


def known_names(work: UnitOfWork) -> list[str]:
    running = (effect.dose for character in work.world.characters for effect in character.effects)
    doses = (*work.table.presets, *running) if work.is_gm else ()
    return list(dict.fromkeys(dose.name for dose in doses))


def _other_presets(work: UnitOfWork, name: str) -> tuple[Dose, ...]:
    return tuple(dose for dose in work.table.presets if name_key(dose.name) != name_key(name))


def _dose(work: UnitOfWork, typed: TypedEffect) -> Dose:
    name, duration, modifier, suspend, crash = typed
    name = clean_text(name, MAX_NAME, "effect name")
    dose = next(
        (dose for dose in work.table.presets if name_key(dose.name) == name_key(name)), None
    )
    if duration:
        dose = replace(
            dose or Dose(name, 1), duration=work.reader().length_or_end(duration).minutes
        )
    if dose is None:
        raise Refusal(f"{quoted(name)} is not a preset, so it needs a duration, such as 4h.")
    dose = replace(
        dose,
        modifier=dose.modifier if modifier is None else modifier,
        suspends=dose.suspends if suspend is None else suspend,
        crash=dose.crash if crash is None else crash,
    )
    if abs(dose.modifier) > MAX_MODIFIER:
        raise Refusal(f"modifier must be from -{MAX_MODIFIER} to {MAX_MODIFIER}, not {modifier}.")
    if not 0 <= dose.crash <= MAX_CRASH:
        unit = work.rules.presentation.crash_unit
        raise Refusal(f"crash is its cost in {unit}, from 0 to {MAX_CRASH:,}, not {crash}.")
    if not (dose.modifier or dose.suspends or dose.crash):
        raise Refusal(f"{quoted(name)} would do nothing. Give a modifier, suspend or crash.")
    return dose
