"""`/watch`: a rota of shifts, alone or in teams, once or until ended."""

from collections import defaultdict
from collections.abc import Sequence

from msgspec.structs import replace

from bot.services.characters import cautions
from bot.services.characters.character_commands import carry_out, subjects, told
from bot.services.core import who
from bot.services.core.report import Caution, Line, Mend, Report
from bot.services.core.unit_of_work import UnitOfWork
from bot.services.core.use_case import Change, use_case
from rules.engine.best_rota import best_rota, night_of
from rules.engine.character import Character
from rules.engine.facts import GotUp, LayDown, Remark
from rules.engine.schedule import Span, rota, stand_watch
from rules.engine.timeline import Timeline
from rules.errors import Refusal
from rules.gametime import HOUR, hours
from rules.names import means_off
from rules.wording import dotted, listed

NIGHT = 8 * HOUR
_SLEEPS = {"full": "a full sleep", "short": "a short sleep", "nap": "only naps"}

Teams = Sequence[Sequence[Character]]


@use_case
def watch(
    work: UnitOfWork,
    names: str,
    duration: str | None = None,
    shift: str | None = None,
    every: str | None = None,
) -> Change[Report]:
    timelines, reader = subjects(work, names), work.reader()
    if every and means_off(every):
        return _end(work, timelines)
    teams, turn = who.teams(work, names), reader.duration(shift) if shift else None
    interval = reader.interval(every) if every else None
    if duration:
        length = reader.length_or_end(duration).minutes
    else:
        # Repeating shifts of a set length make a whole round.
        length = turn * len(teams) if turn and interval else min(NIGHT, interval or NIGHT)
    return _post(work, teams, length, turn, interval)


@use_case
def take_offer(work: UnitOfWork, offer: str) -> Change[Report]:
    """`offer` is as `_offer` writes it: the night, its repeat, and the teams by id."""
    try:
        length, every, order = offer.split("/")
        ids = [[int(key) for key in team.split("+")] for team in order.split(",")]
        picking = replace(
            work, caller=replace(work.caller, picked=tuple(k for team in ids for k in team))
        )
        by_id = {timeline.character.id: timeline.character for timeline in subjects(picking, None)}
        teams = [[by_id[key] for key in team] for team in ids]
        minutes = int(length)
        interval = int(every)
    except (ValueError, KeyError):
        raise Refusal("That offer is out of date. Give /watch again.") from None
    return _post(work, teams, minutes, None, interval or None)


@use_case
def end_all(work: UnitOfWork) -> Change[Report]:
    work.require_gm("end every rota")
    work.require_arrived()
    return _end(work, [work.timeline(character) for character in work.world.playing])


def _post(
    work: UnitOfWork, teams: Teams, length: int, turn: int | None, every: int | None
) -> Change[Report]:
    now, watchers = work.world.clock, {c.id: c for team in teams for c in team}
    _check(work, list(watchers.values()), length, every)
    duties: dict[int, list[Span]] = defaultdict(list)
    for team, shifts in zip(teams, rota(len(teams), now, length, turn), strict=True):
        for character in team:
            duties[character.id] += shifts
    report = Report(f"Watch until {work.moment(now + length)}", footer="/advance plays the night.")
    timelines = []
    if every:
        interval = work.table.calendar.span(every, now)
        report.footer = f"It repeats every {interval}, until every: off."
    all_rested = True
    for character in watchers.values():
        timelines.append(timeline := work.timeline(character))
        stand_watch(timeline, sorted(duties[character.id]), now + length, teams[0][0].id, every)
        line, rested = _line(work, timeline, sorted(duties[character.id]), now + length)
        report.lines.append(line)
        all_rested &= rested
    for timeline in _left_behind(work, watchers):
        timeline.watch = timeline.rota = None
        timeline.tell(Remark("leaves the earlier rota, which this one replaces"))
        timelines.append(timeline)
        report.lines.append(told(work, timeline))
    if length <= work.table.calendar.day_length(now):
        report.cautions += _offer(work, teams, length, every, all_rested=all_rested)
    work = work.keeping(timelines).as_step_for("/watch", list(watchers.values()))
    return cautions.cautioned(work, report, cautions.about_state(work, timelines))


def _check(work: UnitOfWork, watchers: Sequence[Character], length: int, every: int | None) -> None:
    if len({watcher.hidden for watcher in watchers}) > 1:
        raise Refusal(
            "The gaps in that rota would give a hidden NPC away. "
            "Give the hidden ones a rota of their own, or reveal them first."
        )
    who.require_in_play(work, watchers)
    if every and every < max(length, HOUR):
        raise Refusal(f"This rota can repeat every {hours(max(length, HOUR))} at the soonest.")


def _end(work: UnitOfWork, timelines: Sequence[Timeline]) -> Change[Report]:
    """Those who shared a rota with any of these leave it too. A sleep under way goes on."""

    def leave(timeline: Timeline) -> None:
        if timeline.watch or timeline.rota:
            timeline.watch = timeline.rota = None
            timeline.tell(Remark("leaves the watch rota"))

    others = _left_behind(work, {one.character.id: one.character for one in timelines})
    work, report = carry_out(work, "/watch ended ·", [*timelines, *others], leave)
    if not report.lines:
        raise Refusal("None of them is on a rota. /status with who shows anyone's.")
    return work, report


def _left_behind(work: UnitOfWork, watchers: dict[int, Character]) -> list[Timeline]:
    """Those who shared a rota with any of these, and are not among them."""

    def rotas(c: Character) -> set[tuple[bool, int, int]]:
        keys = [c.watch and c.watch.rota_key, c.rota and (c.rota.first_watcher, c.rota.next_start)]
        return {(c.hidden, *key) for key in keys if key}

    earlier = set().union(*map(rotas, watchers.values()))
    left = [c for c in work.world.playing if c.id not in watchers and rotas(c) & earlier]
    if not work.is_gm and (theirs := [c.name for c in left if c.owner != work.caller.user_id]):
        raise Refusal(f"That would end the rota of {listed(theirs)}, which only the GM can do.")
    return [work.timeline(character) for character in left]


def _line(
    work: UnitOfWork, timeline: Timeline, shifts: list[Span], until: int
) -> tuple[Line, bool]:
    """A watcher's part, and whether it gives them a full sleep."""
    events = [
        e
        for e in timeline.events
        if type(e.facts[0]) is not LayDown and e.facts[0] != GotUp("asleep", 0)
    ]
    line, activity, missed = told(work, timeline, events), timeline.activity, ""
    if activity.knocked_out(timeline.now) and shifts and shifts[0][0] < activity.knockout_until:
        missed = f"⚠️ {work.narrator().knockout(timeline)}, so nobody keeps watch for them till then"
    sleeps, best, falls = night_of(timeline, until)
    prospect = (
        f"{_SLEEPS[best]} ({listed([hours(n) for n in sleeps], most=3)})" if best else "no sleep"
    )
    if falls:
        prospect = f"⚠️ {work.rules.presentation.downfall} on watch, whatever the dice"
    return line._replace(text=dotted(line.text, missed, prospect)), best == "full" and not falls


def _offer(
    work: UnitOfWork, teams: Teams, length: int, every: int | None, *, all_rested: bool
) -> list[Caution]:
    if len({character.id for team in teams for character in team}) < sum(map(len, teams)):
        return []  # The search gives everyone one shift.
    best = best_rota([[work.timeline(character) for character in team] for team in teams])
    none = "No night of up to a day gives everyone a full sleep."
    if len(teams) == 1:
        return [Caution(f"{none} With one shift, nobody sleeps.", mild=True)]
    if best is None or (all_rested and (best.short or best.minutes >= length)):
        return []
    ordered = [teams[index] for index in best.order]
    if not best.minutes or (best.short and (best.minutes, ordered) == (length, list(teams))):
        return [Caution(none, mild=True)]
    order = ", ".join(" + ".join(character.name for character in team) for team in ordered)
    plan = f"{hours(best.minutes)}, in the order {order}"
    if short := [character.name for index in best.short for character in teams[index]]:
        text = f"{none} The best is {plan}, which leaves {listed(short)} short."
    else:
        text = f"The shortest night with a full sleep for everyone is {plan}."
    ids = ",".join("+".join(str(character.id) for character in team) for team in ordered)
    taking = Mend("rota", offer=f"{best.minutes}/{every or 0}/{ids}")
    return [Caution(text, taking if every is None or best.minutes <= every else None, mild=True)]
