"""`/effect`: drugs, stasis and the like, with numbers that the GM supplies and can save."""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from bot.services.advance import giving_orders
from bot.services.characters.character_commands import carry_out, reported, subjects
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
    # The duration, once it has been read.
    minutes: int | None = None


@use_case
def give(work: UnitOfWork, names: str | None, typed: TypedEffect, *, save: bool) -> WorkAnd[Report]:
    allowed = [effect_key(dose.name) for dose in work.table.presets if dose.for_players]
    if save or typed != TypedEffect(typed.name) or effect_key(typed.name) not in allowed:
        work.require_gm("give an effect, apart from the presets that players may take")
    if typed.players is not None and not save:
        raise Refusal("players is about a preset, so add save: True.")
    typed = typed._replace(name=clean_text(typed.name, MAX_NAME, "effect name"))
    if typed.duration:
        # Any dice in it are rolled once, for all who take it.
        typed = typed._replace(minutes=_minutes(work, typed.duration, save=save))
    if save:
        dose = _dose(work, typed)
        presets = (*_other_presets(work, dose.name), dose)
        if len(presets) > MAX_PRESETS:
            raise Refusal(f"A campaign keeps {MAX_PRESETS} presets. Free one with action: forget.")
        work = work.with_table(presets=presets)
        if not names:
            line = Line("", work.narrator().describe_dose(dose, work.world.clock))
            footer = "Players can take it themselves, under More." if dose.for_players else ""
            work = work.as_step(f"/effect saved {dose.name}", secret=True)
            return work, Report("Preset saved", [line], footer, private=True)
    return _take(work, names, typed)


def _take(work: UnitOfWork, names: str | None, typed: TypedEffect) -> WorkAnd[Report]:
    secret, present = work.table.settings.secret_rolls, {c.id: c for c in work.world.characters}
    takers = [present[one.id] for one in subjects(work, names)]
    asked = [(one, [TakeDose(_dose(work, typed, one.effects), secret)]) for one in takers]
    work, given = giving_orders.give(work, asked)
    for timeline in (one.before for one in given if not work.is_gm):
        if timeline.activity.knocked_out(timeline.now):
            state = work.narrator().describe_knockout(timeline)
            raise Refusal(f"{timeline.identity.name} is {state}, and only the GM can dose them.")
    return reported(work, "/effect", given)


@use_case
def end(work: UnitOfWork, names: str | None, name: str) -> WorkAnd[Report]:
    """End an effect early, crash and all."""
    work.require_gm("end an effect")
    ending = EndEffect(clean_text(name, MAX_NAME, "effect name"))
    work, report = carry_out(work, "/effect end", subjects(work, names), ending)
    if not report.lines:
        raise Refusal(f"None of them is under {quoted(name)}. /status shows their effects.")
    return work, report


@use_case
def forget(work: UnitOfWork, name: str) -> WorkAnd[Report]:
    work.require_gm("forget a preset")
    presets = _other_presets(work, name)
    if len(presets) == len(work.table.presets):
        raise Refusal(f"There is no preset {quoted(name)}. The name option lists them.")
    work = work.with_table(presets=presets)
    work = work.as_step("/effect forgot a preset", secret=True)
    return work, Report("Preset forgotten", [Line("", name)], private=True)


def names_to_suggest(work: UnitOfWork) -> list[str]:
    running = (effect.dose for character in work.world.characters for effect in character.effects)
    doses = (
        (*work.table.presets, *running)
        if work.is_gm
        else [d for d in work.table.presets if d.for_players]
    )
    return list(dict.fromkeys(dose.name for dose in doses))


def _other_presets(work: UnitOfWork, name: str) -> tuple[Dose, ...]:
    return tuple(dose for dose in work.table.presets if effect_key(dose.name) != effect_key(name))


def _minutes(work: UnitOfWork, duration: str, *, save: bool) -> int | None:
    if tidy(duration) in UNTIL_ENDED:
        return None
    minutes, is_end = work.reader().length_or_end(duration)
    if save and (is_end or work.time_rolls):
        raise Refusal(
            f"A preset keeps one fixed length, and {quoted(duration)} would differ each time. "
            "Save it with one such as 4h. A dose can then be given a duration of its own."
        )
    return minutes


def _dose(work: UnitOfWork, typed: TypedEffect, running: Sequence[Effect] = ()) -> Dose:
    """What is not typed comes from the preset of that name, or else from the dose it renews."""
    name, duration, modifier, suspend, crash, sustain, players, minutes = typed
    known = (*work.table.presets, *(effect.dose for effect in running))
    dose = next((dose for dose in known if effect_key(dose.name) == effect_key(name)), None)
    if duration:
        dose = replace(dose or Dose(name, None), duration=minutes)
    if dose is None:
        raise Refusal(
            f"{quoted(name)} is not a preset, so it needs a duration, such as 4h or until ended."
        )
    dose = replace(
        dose,
        modifier=dose.modifier if modifier is None else modifier,
        suspends=dose.suspends if suspend is None else suspend,
        crash=dose.crash if crash is None else crash,
        sustains=dose.sustains if sustain is None else sustain,
        for_players=dose.for_players if players is None else players,
    )
    if abs(dose.modifier) > MAX_MODIFIER:
        raise Refusal(f"modifier must be from -{MAX_MODIFIER} to {MAX_MODIFIER}, not {modifier}.")
    if not 0 <= dose.crash <= MAX_CRASH:
        unit = work.rules.presentation.crash_unit
        raise Refusal(f"crash is its cost in {unit}, from 0 to {MAX_CRASH:,}, not {crash}.")
    if dose.sustains and not work.rules.presentation.sustain:
        raise Refusal(f"{work.rules.title} has no penalty or collapse to sustain anyone against.")
    if not (dose.modifier or dose.suspends or dose.crash or dose.sustains):
        raise Refusal(
            f"{quoted(name)} would do nothing. Give a modifier, suspend, sustain or crash."
        )
    return dose
