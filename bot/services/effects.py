"""`/effect`: drugs, stasis and the like, with numbers that the GM supplies and can save."""

from dataclasses import replace
from typing import NamedTuple

from bot.services import orders
from bot.services.limits import MAX_PRESETS
from bot.services.report import Line, Report
from bot.services.turn import Turn
from rules.character import MAX_CRASH, MAX_MODIFIER, MAX_NAME, Dose
from rules.errors import Refusal, quoted
from rules.grammar import parse_duration
from rules.names import clean_text, name_key
from rules.standing import describe_dose
from rules.timeline import Timeline


class Prescription(NamedTuple):
    """What the GM typed. The rest comes from the preset of that name, if there is one."""

    name: str
    duration: str | None = None
    modifier: int | None = None
    suspend: bool | None = None
    crash: int | None = None


def give(turn: Turn, names: str | None, prescription: Prescription, *, save: bool) -> Report:
    turn.require_gm("give an effect")
    dose = _dose(turn, prescription)
    text = describe_dose(turn.rules, dose)
    if save:
        presets = (*_other_presets(turn, dose.name), dose)
        if len(presets) > MAX_PRESETS:
            raise Refusal(f"A campaign keeps {MAX_PRESETS} presets. Free one with action: forget.")
        turn.update(presets=presets)
    if save and not names:
        turn.record(f"/effect saved {dose.name}", secret=True)
        return Report("Preset saved", [Line("", text)], private=True)

    def take(timeline: Timeline) -> None:
        timeline.take(dose)
        timeline.tell(text, veiled=describe_dose(turn.rules, dose, veil=True))

    return orders.give(turn, "/effect", orders.subjects(turn, names), take)


def end(turn: Turn, names: str | None, name: str) -> Report:
    """End an effect early, crash and all."""
    turn.require_gm("end an effect")

    def wear_off(timeline: Timeline) -> None:
        for effect in timeline.effects:
            if name_key(effect.dose.name) == name_key(name):
                timeline.end_effect(effect)

    report = orders.give(turn, "/effect end", orders.subjects(turn, names), wear_off)
    if not report.lines:
        raise Refusal(f"None of them is under {quoted(name)}. /status shows their effects.")
    return report


def forget(turn: Turn, name: str) -> Report:
    turn.require_gm("forget a preset")
    presets = _other_presets(turn, name)
    if len(presets) == len(turn.game.presets):
        raise Refusal(f"There is no preset {quoted(name)}. The name option lists them.")
    turn.update(presets=presets)
    turn.record("/effect forgot a preset", secret=True)
    return Report("Preset forgotten", [Line("", name)], private=True)


def known_names(turn: Turn) -> list[str]:
    running = (effect.dose for character in turn.game.characters for effect in character.effects)
    doses = (*turn.game.presets, *running) if turn.is_gm else ()
    return list(dict.fromkeys(dose.name for dose in doses))


def _other_presets(turn: Turn, name: str) -> tuple[Dose, ...]:
    return tuple(dose for dose in turn.game.presets if name_key(dose.name) != name_key(name))


def _dose(turn: Turn, prescription: Prescription) -> Dose:
    name, duration, modifier, suspend, crash = prescription
    name = clean_text(name, MAX_NAME, "effect name")
    dose = next((dose for dose in turn.game.presets if name_key(dose.name) == name_key(name)), None)
    if duration:
        dose = replace(dose or Dose(name, 1), duration=parse_duration(duration))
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
        unit = turn.rules.crash_unit
        raise Refusal(f"crash is its cost in {unit}, from 0 to {MAX_CRASH:,}, not {crash}.")
    if not (dose.modifier or dose.suspends or dose.crash):
        raise Refusal(f"{quoted(name)} would do nothing. Give a modifier, suspend or crash.")
    return dose
