"""Where a character stands and what comes next, in a line."""

from typing import NamedTuple

from rules.character import Character, Dose
from rules.events import Text
from rules.gametime import hours, moment, span
from rules.ruleset import Ruleset, Upcoming
from rules.timeline import Timeline
from rules.wording import dotted, signed


class Standing(NamedTuple):
    text: Text
    # The next test's target, which secret rolls leave out.
    target: Text = ""

    def shown(self, *, veil: bool) -> str:
        return self.text if veil or not self.target else f"{self.text} {self.target}"


def standing(timeline: Timeline) -> Standing:
    """`27h awake · Fatigue 2/3 · next test 12:00`, and `vs 22`."""
    rules, body, activity, now = timeline.rules, timeline.body, timeline.activity, timeline.now
    state = dotted(rules.condition(body), *(effect.dose.name for effect in timeline.effects))
    if activity.asleep:
        sleep = activity.knockout if activity.knocked_out(now) else "asleep"
        return Standing(dotted(f"{sleep} until {moment(activity.until or now, now)}", state))
    doing = "on watch" if timeline.watch else "resting" if activity.posture == "resting" else ""
    state = dotted(f"{hours(rules.minutes_awake(body))} awake", doing, state)
    bedtime, coming = next_bedtime(timeline), upcoming(timeline)
    if bedtime is not None and (not coming or bedtime < coming[0][0]):
        return Standing(dotted(state, f"sleeps {moment(bedtime, now)}"))
    if not coming:
        return Standing(state)
    minute, first = coming[0]
    return Standing(dotted(state, f"{first.name} {moment(minute, now)}"), first.target)


def upcoming(timeline: Timeline) -> list[tuple[int, Upcoming]]:
    """What staying awake brings and when, with the effects that will still be running then."""
    rules, body, start = timeline.rules, timeline.body, timeline.suspended_until
    coming = []
    for index, plain in enumerate(rules.upcoming(body, ())):
        minute = start + plain.minutes if plain.minutes else timeline.now
        doses = [effect.dose for effect in timeline.effects if effect.until >= minute]
        modifiers = [(dose.name, dose.modifier) for dose in doses if dose.modifier]
        coming.append((minute, rules.upcoming(body, modifiers)[index] if modifiers else plain))
    return coming


def next_bedtime(timeline: Timeline) -> int | None:
    if timeline.watch:
        return timeline.watch.sleeps[0][0] if timeline.watch.sleeps else None
    return timeline.routine.bedtime if timeline.routine else None


def next_moment(rules: Ruleset, character: Character, now: int) -> int | None:
    """The character's next test, waking, shift or stage change."""
    timeline = Timeline(rules, character, now)
    if character.activity.asleep:
        return character.activity.until
    moments = [minute for minute, _ in upcoming(timeline)]
    planned = (
        next_bedtime(timeline),
        character.activity.until,
        character.watch.until if character.watch else None,
    )
    return min([*moments, *(minute for minute in planned if minute is not None)], default=None)


def describe_dose(rules: Ruleset, dose: Dose, *, veil: bool = False) -> str:
    modifier = "modifies tests" if veil else f"{signed(dose.modifier)} to tests"
    return dotted(
        f"{dose.name} for {span(dose.duration)}",
        modifier if dose.modifier else "",
        "awake clock suspended" if dose.suspends else "",
        f"then a crash of {dose.crash} {rules.crash_unit}" if dose.crash else "",
    )
