"""`/status` and the board: how characters stand at the time on the campaign's clock."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from bot.services.advance import replay
from bot.services.advance.newcomers import JOINING, describe_present_state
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
    """A line for each character, or full details if just one is named."""
    characters = who.named(work, names) if names else who.known(work)
    # Hidden NPCs aren't counted here. Otherwise, if the GM named Mira and a hidden NPC, players
    # would see the short form for Mira alone and could tell that someone else was named.
    counted = visible(characters) or characters
    if not names or len(counted) > 1:
        return overview(work, characters, is_everyone=not names)
    # A GM who asks about one character wants the secret targets too.
    private = is_secret(*counted) or (work.table.settings.secret_rolls and work.is_gm)
    seen = work if private else work.public()
    (timeline,) = replay.at_clock(seen, _same_characters_in(seen, counted))
    details = _describe_in_detail(seen, seen.narrator(secrets=private), timeline)
    lines = [line._replace(for_gm=private) for line in details]
    lines += _state_lines(work, [one for one in characters if one not in counted])
    return Report(_title(work), lines, private=private)


def overview(work: UnitOfWork, characters: Sequence[Character], *, is_everyone: bool) -> Report:
    """A line for each character. Those of hidden NPCs come last, and are for the GM alone."""
    public = work.public()
    lines = _state_lines(public, _same_characters_in(public, characters))
    if is_everyone and not lines:
        lines.append(Line("", "Nobody is here yet. Join with /character add."))
    lines += _state_lines(work, secret(characters))
    footer = [f"Clock {clock_state(work)}." if work.world.running else ""]
    if work.game.people.importer is not None:
        footer.append(UNCONFIRMED)
    return Report(_title(work), lines, " ".join(footer).strip())


def _same_characters_in(work: UnitOfWork, characters: Sequence[Character]) -> list[Character]:
    """These characters as `work` has them. Its public copy has no hidden NPCs or NPC groups."""
    there = {character.id: character for character in work.world.characters}
    return [there[character.id] for character in characters if character.id in there]


def _state_lines(work: UnitOfWork, characters: Sequence[Character]) -> list[Line]:
    timelines = replay.at_clock(work, characters)
    return [state_line(work, work.narrator_for(timeline), timeline) for timeline in timelines]


def state_line(work: UnitOfWork, narrator: Narrator, timeline: Timeline) -> Line:
    """How a character stands at the clock's time, with the rest of any open advance below."""
    advance = work.world.open_advance
    run = advance.run_of(timeline.identity.id) if advance else None
    if run is None:
        return about(timeline, narrator.describe_state(timeline))
    state = describe_present_state(work, narrator, timeline, coming="")
    ahead = "\n".join(_describe_rest_of_advance(work, narrator, run))
    return about(timeline, state)._replace(below=ahead)


def _describe_rest_of_advance(work: UnitOfWork, narrator: Narrator, run: Run) -> Iterator[str]:
    """What the open advance still holds for the character: rolls, the arrival, and orders."""
    world, character_id = work.world, run.start.id
    now, arrival = world.clock, world.destination
    turning_points = [event for event in run.turning_points if event.minute > now]
    if worst := max(turning_points, key=narrator.headline, default=None):
        when = narrator.calendar.moment(worst.minute, now)
        yield f"⚠️ Already rolled: {narrator.headline(worst)[1]} at {when}"
    orders = world.orders_of(character_id)
    has_yet_to_join = any(order.deed == JOINING for order in orders)
    if run.waiting_at is not None:
        yield f"🎲 To roll: {narrator.describe_awaited_test(run, now)}"
    elif now < arrival and not has_yet_to_join:
        arrived = work.timeline(world.character(character_id) or run.end, arrival)
        yield f"On arrival: {narrator.status_line(arrived, now)}"
    for order in orders:
        if order.deed != JOINING:
            yield f"Then {narrator.describe_order(order, arrival)}"


def _describe_in_detail(work: UnitOfWork, narrator: Narrator, timeline: Timeline) -> list[Line]:
    """All about one character: their state, stats, plan, coming tests, effects and player."""
    character, sheet = timeline.character, timeline.rules.sheet
    lines = [
        state_line(work, narrator, timeline),
        Line("Stats", write_stats(sheet.stats, sheet.stats_of(character.body))),
    ]
    if not (character.benched or timeline.is_out):
        lines.append(Line("Plan", narrator.describe_plan(timeline)))
    if character.activity.asleep:
        woken = timeline.fork()
        woken.get_up()
        has_slept = character.activity.since < timeline.now
        waking = narrator.describe_event(woken.events[0]) if has_slept else "has had no sleep yet"
        lines.append(Line("If woken now", waking))
    else:
        # While an advance is open, the first line says what its dice have settled instead.
        if not work.world.is_waiting:
            lines += _describe_coming_tests(narrator, timeline)
        lines.append(Line("Needs", f"{hours(timeline.sleep_needed())} of sleep to be rested"))
    lines += _describe_effects(narrator, timeline)
    lines += _describe_sleep_plans(narrator, timeline)
    if character.owner:
        lines.append(Line("Player", "", users=(character.owner,)))
    return lines


def _describe_coming_tests(narrator: Narrator, timeline: Timeline) -> Iterator[Line]:
    now = timeline.now
    for coming in narrator.sort_worst_first(foresee_tests(timeline).coming):
        when = "Now"
        if coming.minute > now:
            time = narrator.calendar.moment(coming.minute, now)
            when = f"{time}, in {hours(coming.minute - now)}"
        yield Line(when, narrator.explain_test(coming.test))


def _describe_effects(narrator: Narrator, timeline: Timeline) -> Iterator[Line]:
    """A line for each running effect, with the time that it has left."""
    now = timeline.now
    for effect in narrator.known_effects(timeline):
        left = replace(effect.dose, duration=None if effect.until is None else effect.until - now)
        text = narrator.describe_dose(left, now, shows_modifier=narrator.shows_targets)
        yield Line("Effect", text)


def _describe_sleep_plans(narrator: Narrator, timeline: Timeline) -> Iterator[Line]:
    """A line each for the character's routine, broken rest, present watch and repeating rota."""
    now, calendar = timeline.now, narrator.calendar
    if timeline.routine:
        routine = routine_with_lengths(timeline, timeline.routine)
        yield Line("Routine", narrator.describe_routine(routine, now))
    if kept := timeline.simulation.kept_rest(timeline.body):
        fact = RestKept(kept.minutes, now + kept.minutes_left)
        yield Line("Broken rest", narrator.describe_fact(fact, now))
    if timeline.watch:
        yield Line("Watch", f"on the rota until {calendar.moment(timeline.watch.until, now)}")
    if rota := timeline.rota:
        every, again = calendar.span(rota.every, now), calendar.moment(rota.next_start, now)
        yield Line("Rota", f"every {every}, next at {again}")


def _title(work: UnitOfWork) -> str:
    return dotted(work.table.name, work.moment(work.world.clock))
