"""`/sleep`, `/wake`, `/rest`, `/routine`, **Back to sleep** and **Stay up**.

Each gives an order, which is carried out now or when an open advance arrives.
"""

from collections.abc import Sequence
from itertools import chain
from typing import Literal, TypeVar

from msgspec.structs import replace

from bot.services.advance.giving_orders import Given, as_on_arrival, give
from bot.services.characters import broken_nights, cautions
from bot.services.characters.character_commands import (
    chosen_characters,
    report_given,
)
from bot.services.core import who
from bot.services.core.report import Line, Report, about
from bot.services.core.unit_of_work import UnitOfWork
from bot.services.core.use_case import WorkAnd, use_case
from rules.engine import waking
from rules.engine.character import Character
from rules.engine.orders import BackToSleep, Rest, SetRoutine, Sleep, SleepPlan, StayUp, Wake
from rules.engine.schedule import usual_bedtime
from rules.errors import Refusal
from rules.gametime.typed_text import tidy
from rules.wording import listed

SleepOrRest = TypeVar("SleepOrRest", Sleep, Rest)
# The orders that a panel has buttons for.
Command = Literal["sleep", "rest", "wake", "back to sleep", "stay up"]

_DEEDS: dict[Command, SleepPlan] = {
    "sleep": Sleep(),
    "rest": Rest(),
    "wake": Wake(),
    "back to sleep": BackToSleep(),
    "stay up": StayUp(),
}
_NAMES_IN_THE_LOG: dict[type, str] = {
    Sleep: "/sleep",
    Rest: "/rest",
    Wake: "/wake",
    SetRoutine: "/routine",
    BackToSleep: "Back to sleep ·",
    StayUp: "Stay up ·",
}
_NOTHING_TO_DO: dict[type, str] = {
    Wake: "Already awake: {}.",
    BackToSleep: "No broken sleep is left for {} to go back to. Sleep starts a new one.",
    StayUp: "No night's sleep is planned for {}, so there is none to skip.",
}


@use_case
def sleep(work: UnitOfWork, names: str | None, duration: str | None = None) -> WorkAnd[Report]:
    """`/sleep`: go to sleep for the typed time, or else until rested."""
    return _give_to_named(work, names, _with_duration(work, Sleep(), duration))


@use_case
def rest(work: UnitOfWork, names: str | None, duration: str | None = None) -> WorkAnd[Report]:
    """`/rest`: rest awake for the typed time, or else until the next sleep or order."""
    return _give_to_named(work, names, _with_duration(work, Rest(), duration))


@use_case
def wake(work: UnitOfWork, names: str | None, until: str | None = None) -> WorkAnd[Report]:
    """`/wake`: get up. With `until`, stay up to that time and then follow the plan again."""
    end = work.reader(work.world.destination).future_time(until) if until else None
    return _give_to_named(work, names, Wake(until=end))


@use_case
def order_all(work: UnitOfWork, command: Command, *, whole_party: bool) -> WorkAnd[Report]:
    """For a panel's button: give the order to all whom it would affect.

    Those are taken from the whole party, or else from the caller's own characters.
    """
    work.require_confirmed()
    if whole_party:
        work.require_gm("give the whole party an order")
    arrived, deed = as_on_arrival(work), _DEEDS[command]
    characters = who.party(arrived) if whole_party else who.owned(arrived)
    if not (affected := [one for one in characters if _would_affect(arrived, one, deed)]):
        raise _refusal_for_no_effect(deed, characters)
    return _give_each(work, "party" if whole_party else None, [(one, deed) for one in affected])


@use_case
def back_to_sleep(work: UnitOfWork) -> WorkAnd[Report]:
    """For the button under a `/wake`: send back to sleep those woken whom the caller controls."""
    picked = [one for one in who.known(work) if one.id in work.caller.picked]
    mine = [one.id for one in picked if work.is_gm or one.owner == work.caller.user_id]
    characters = chosen_characters(work.picking(mine) if mine else work, None)
    return _give_each(work, None, [(one, BackToSleep()) for one in characters])


@use_case
def set_routine(
    work: UnitOfWork,
    names: str | None,
    pattern: Literal["nightly", "catnap", "cycle", "none"],
    at: str | None = None,
    awake: str | None = None,
    asleep: str | None = None,
) -> WorkAnd[Report]:
    """`/routine`: take up a sleeping habit, or drop it if the pattern is "none"."""
    if pattern == "cycle" and not (awake and asleep):
        raise Refusal("A cycle needs both awake and asleep, such as awake: 4h asleep: 30m.")
    if pattern == "nightly" and awake:
        raise Refusal("A nightly routine takes at and asleep. For a time awake, use cycle.")
    if pattern == "none" and (at or awake or asleep):
        raise Refusal("none ends a routine, and takes no times. Leave them out.")
    reader = work.reader(work.world.destination)
    usual = usual_bedtime(work.table.calendar, reader.now) if pattern == "nightly" else None
    hour = reader.time_of_day(at) if at else usual
    minutes_awake = reader.duration(awake) if awake else None
    minutes_asleep = reader.duration(asleep) if asleep else None
    habit = None if pattern == "none" else pattern
    return _give_to_named(work, names, SetRoutine(habit, hour, minutes_awake, minutes_asleep))


@use_case
def sleep_longer(work: UnitOfWork) -> WorkAnd[Report]:
    """For a warning's button: change the characters' routines so that they sleep until rested."""
    longer: list[tuple[Character, SleepPlan]] = []
    for character in chosen_characters(work, None):
        if (habit := character.routine) is None:
            raise Refusal(f"{character.name} keeps no routine now, so none can be longer.")
        pattern = "cycle" if habit.pattern == "catnap" else habit.pattern
        longer.append((character, SetRoutine(pattern, habit.at, habit.awake)))
    return _give_each(work, None, longer)


def useful_commands(
    arrived: UnitOfWork, characters: Sequence[Character], commands: Sequence[Command]
) -> list[Command]:
    """The commands that would affect any of these characters, and so deserve a button.

    `arrived` is the game as it will be once any open advance has arrived.
    """
    return [
        command
        for command in commands
        if any(_would_affect(arrived, character, _DEEDS[command]) for character in characters)
    ]


def _would_affect(arrived: UnitOfWork, character: Character, deed: SleepPlan) -> bool:
    """Whether the deed is of any use now. Waking someone who is awake is not, for example."""
    if not who.is_active(arrived, character):
        return False
    timeline, activity = arrived.timeline(character), character.activity
    if activity.knocked_out(timeline.now):
        is_deep = activity.knockout in timeline.simulation.deep_knockouts
        return isinstance(deed, Wake) and arrived.is_gm and not is_deep
    match deed:
        case Sleep():
            return not activity.asleep
        case Rest():
            return activity.posture != "resting"
        case Wake():
            is_keeping_a_night = timeline.situation.on_watch and not waking.is_on_all_day_rota(
                timeline
            )
            return activity.posture != "awake" or is_keeping_a_night
        case BackToSleep():
            return timeline.interruption is not None and not activity.asleep
        case StayUp():
            return timeline.interruption is None and waking.end_of_next_night(timeline) is not None
    return True


def _with_duration(work: UnitOfWork, deed: SleepOrRest, duration: str | None) -> SleepOrRest:
    """The deed with the typed length or end. With none typed, it is left as it is."""
    if tidy(duration or "") in ("", "until rested", "rested"):
        return deed
    minutes, is_end = work.reader(work.world.destination).length_or_end(duration or "")
    # "Until dawn" must still mean dawn if the GM moves the end of the open advance.
    if is_end and work.world.is_waiting:
        return replace(deed, until=work.world.destination + minutes)
    return replace(deed, minutes=minutes)


def _give_to_named(work: UnitOfWork, names: str | None, deed: SleepPlan) -> WorkAnd[Report]:
    """Give the deed to the characters whom `names` means.

    If nobody is named, the caller's characters whom the deed would affect are preferred.
    """
    work.require_confirmed()
    arrived = as_on_arrival(work)
    mine = [one for one in who.owned(arrived) if who.is_active(arrived, one)]
    candidates = [] if names or work.caller.picked else mine or who.party(arrived)
    affected = [one.id for one in candidates if _would_affect(arrived, one, deed)]
    characters = who.controlled(arrived, names, prefer=affected)
    return _give_each(work, names, [(character, deed) for character in characters])


def _give_each(
    work: UnitOfWork, names: str | None, asked: Sequence[tuple[Character, SleepPlan]]
) -> WorkAnd[Report]:
    """Give each character their deed, and reply with any warnings. All deeds are of one type."""
    arrived, kind = as_on_arrival(work), asked[0][1]
    asked = broken_nights.complete_deeds(arrived, asked)
    characters = [character for character, _ in asked]
    who.require_in_play(work, characters)
    rouses = isinstance(kind, Wake | Rest)
    skipped = _check_knocked_out(arrived, names, characters) if rouses else {}
    work, given = give(work, [(one, [deed]) for one, deed in asked if one.id not in skipped])
    if not (given or skipped):
        raise _refusal_for_no_effect(kind, characters)
    work, report = report_given(work, _NAMES_IN_THE_LOG[type(kind)], given)
    report.private = not report.lines
    report.lines += skipped.values()
    return _add_advice(work, report, kind, given)


def _add_advice(
    work: UnitOfWork, report: Report, kind: SleepPlan, given: Sequence[Given]
) -> WorkAnd[Report]:
    checked = given[: cautions.MOST_CHECKED]
    report.cautions += broken_nights.advise_after_order(work, kind, checked)
    found = (cautions.warn_of_useless_order(one.deeds[0], one.before, one.after) for one in checked)
    return cautions.add_cautions(work, report, chain.from_iterable(found))


def _refusal_for_no_effect(deed: SleepPlan, characters: Sequence[Character]) -> Refusal:
    names = listed([character.name for character in characters]) or "anyone here"
    return Refusal(_NOTHING_TO_DO.get(type(deed), "That does nothing for {} now.").format(names))


def _check_knocked_out(
    arrived: UnitOfWork, names: str | None, characters: Sequence[Character]
) -> dict[int, Line]:
    """Refuse a player who wakes someone knocked out. For the GM, say who is left asleep.

    A deep knockout, such as a coma, ends only if the GM names the character, and not for a word
    like "party". Each character who is skipped for that reason gets a line, under their id.
    """
    in_groups, skipped = who.reached_by_group(arrived, names), {}
    for character in characters:
        if not character.activity.knocked_out(arrived.world.clock):
            continue
        state = arrived.narrator().describe_knockout(arrived.timeline(character))
        if not arrived.is_gm:
            raise Refusal(f"{character.name} is {state}, and only the GM can wake them.")
        is_deep = character.activity.knockout in arrived.rules.simulation.deep_knockouts
        if is_deep and character.id in in_groups:
            text = f"is {state}, which ends only if you name them"
            skipped[character.id] = about(character, text)
    return skipped
