"""`/status` and the board: everyone as at the campaign clock."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from bot.services.advance import replay
from bot.services.core import who
from bot.services.core.projection import is_secret, secret, visible
from bot.services.core.report import Line, Report, about
from bot.services.core.settings_lines import clock_state
from bot.services.core.unit_of_work import UNCONFIRMED, UnitOfWork
from bot.services.core.use_case import query
from rules.engine.advance import Run
from rules.engine.character import Character
from rules.engine.facts import RestKept
from rules.engine.schedule import routine_with_lengths
from rules.engine.text.narrator import Narrator
from rules.engine.timeline import Timeline
from rules.engine.upcoming import foresee_tests
from rules.gametime import hours
from rules.stats import write_stats
from rules.wording import dotted


@query
def status(work: UnitOfWork, names: str | None) -> Report:
    characters = who.named(work, names) if names else who.known(work)
    # If a hidden NPC counted, a short line for one character would show that another was named.
    counted = visible(characters) or characters
    if not names or len(counted) > 1:
        return overview(work, characters, is_everyone=not names)
    # A GM who asks about one character wants the secret targets too.
    private = is_secret(*counted) or (work.table.settings.secret_rolls and work.is_gm)
    seen = work if private else work.public()
    (timeline,) = replay.at_clock(seen, _as_in(seen, counted))
    details = close_up(seen, seen.narrator(secrets=private), timeline)
    lines = [line._replace(for_gm=private) for line in details]
    lines += _standings(work, [one for one in characters if one not in counted])
    return Report(_title(work), lines, private=private)


def overview(work: UnitOfWork, characters: Sequence[Character], *, is_everyone: bool) -> Report:
    public = work.public()
    lines = _standings(public, _as_in(public, characters))
    if is_everyone and not lines:
        lines.append(Line("", "Nobody is here yet. Join with /character add."))
    lines += _standings(work, secret(characters))
    footer = [f"Clock {clock_state(work)}." if work.world.running else ""]
    if work.game.people.importer is not None:
        footer.append(UNCONFIRMED)
    return Report(_title(work), lines, " ".join(footer).strip())


def _as_in(work: UnitOfWork, characters: Sequence[Character]) -> list[Character]:
    """Those of them whom this copy of the game has, as it has them."""
    there = {character.id: character for character in work.world.characters}
    return [there[character.id] for character in characters if character.id in there]


def _standings(work: UnitOfWork, characters: Sequence[Character]) -> list[Line]:
    timelines = replay.at_clock(work, characters)
    return [state_line(work, work.narrator_for(timeline), timeline) for timeline in timelines]


def state_line(work: UnitOfWork, narrator: Narrator, timeline: Timeline) -> Line:
    """As at the campaign clock. What an open advance has in store for them goes `below`."""
    advance = work.world.open_advance
    run = advance.run_of(timeline.identity.id) if advance else None
    if run is None:
        return about(timeline, narrator.describe_state(timeline))
    in_store = "\n".join(_in_store(work, narrator, run))
    return about(timeline, narrator.describe_state(timeline, coming=""))._replace(below=in_store)


def _in_store(work: UnitOfWork, narrator: Narrator, run: Run) -> Iterator[str]:
    world, key = work.world, run.start.id
    now, arrival = world.clock, world.destination
    turning_points = [event for event in run.turning_points if event.minute > now]
    if worst := max(turning_points, key=narrator.headline, default=None):
        when = narrator.calendar.moment(worst.minute, now)
        yield f"⚠️ Already rolled: {narrator.headline(worst)[1]} at {when}"
    if run.waiting_at is not None:
        yield f"🎲 To roll: {narrator.describe_awaited_test(run, now)}"
    elif now < arrival:
        arrived = work.timeline(world.character(key) or run.end, arrival)
        yield f"On arrival: {narrator.status_line(arrived, now)}"
    for order in world.orders_of(key):
        yield f"Then {narrator.describe_order(order, arrival)}"


def close_up(work: UnitOfWork, narrator: Narrator, timeline: Timeline) -> list[Line]:
    """One character, with what comes next and why."""
    character, sheet, now = timeline.character, timeline.rules.sheet, timeline.now
    moment = narrator.calendar.moment
    lines = [
        state_line(work, narrator, timeline),
        Line("Stats", write_stats(sheet.stats, sheet.stats_of(character.body))),
    ]
    arrived = not work.world.is_waiting
    if not (character.benched or timeline.is_out):
        lines.append(Line("Plan", narrator.describe_plan(timeline)))
    if character.activity.asleep:
        waking = timeline.fork()
        waking.get_up()
        lines.append(Line("If woken now", narrator.describe_event(waking.events[0])))
    else:
        # While an advance is open, its dice have settled these or are about to.
        for minute, test, _ in narrator.sort_worst_first(
            foresee_tests(timeline).coming if arrived else []
        ):
            when = f"{moment(minute, now)}, in {hours(minute - now)}" if minute > now else "Now"
            lines.append(Line(when, narrator.explain_test(test)))
        needed = timeline.simulation.sleep_needed(character.body)
        lines.append(Line("Needs", f"{hours(needed)} of sleep to be rested"))
    for effect in narrator.known_effects(timeline):
        left = replace(effect.dose, duration=None if effect.until is None else effect.until - now)
        lines.append(
            Line("Effect", narrator.describe_dose(left, now, shows_modifier=narrator.shows_targets))
        )
    if character.routine:
        lines.append(
            Line(
                "Routine",
                narrator.describe_routine(routine_with_lengths(timeline, character.routine), now),
            )
        )
    if kept := timeline.simulation.kept_rest(character.body):
        lines.append(
            Line(
                "Broken rest",
                narrator.describe_fact(RestKept(kept.minutes, now + kept.minutes_left), now),
            )
        )
    if character.watch:
        lines.append(Line("Watch", f"on the rota until {moment(character.watch.until, now)}"))
    if rota := character.rota:
        every, again = narrator.calendar.span(rota.every, now), moment(rota.next_start, now)
        lines.append(Line("Rota", f"every {every}, next at {again}"))
    if character.owner:
        lines.append(Line("Player", "", users=(character.owner,)))
    return lines


def _title(work: UnitOfWork) -> str:
    return dotted(work.table.name, work.moment(work.world.clock))
