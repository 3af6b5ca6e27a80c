"""`/status` and the board: everyone as at the campaign clock."""

from collections.abc import Sequence

from msgspec.structs import replace

from bot.services.advance import replay, running_clock
from bot.services.core import who
from bot.services.core.report import Line, Report, about
from bot.services.core.unit_of_work import UNCONFIRMED, UnitOfWork
from bot.services.core.use_case import query
from rules.engine.character import Character
from rules.engine.narrator import Narrator
from rules.engine.schedule import with_lengths
from rules.engine.timeline import Timeline
from rules.engine.upcoming import upcoming
from rules.gametime import hours
from rules.stats import write_stats
from rules.wording import dotted, listed


@query
def status(work: UnitOfWork, names: str | None) -> Report:
    characters = who.named(work, names) if names else who.known(work)
    if not names or len(characters) > 1:
        return overview(work, characters)
    # A GM who asks about one character wants the secret targets too.
    private = characters[0].hidden or (work.table.settings.secret_rolls and work.is_gm)
    lines = close_up(work.narrator(secrets=private), replay.at_clock(work, characters)[0])
    return Report(_title(work), lines, private=private)


def overview(work: UnitOfWork, characters: Sequence[Character]) -> Report:
    lines = [
        about(c, "benched" if c.benched else work.narrator(secrets=c.hidden).status_line(timeline))
        for c, timeline in zip(characters, replay.at_clock(work, characters), strict=True)
    ]
    footer = [f"Clock {running_clock.describe(work)}." if work.world.running else ""]
    if advance := work.world.open_advance:
        awaited = listed([run.start.name for run in advance.waiting])
        footer.append(f"Heading to {work.moment(advance.end)}, and waiting for {awaited}.")
    if work.game.people.importer is not None:
        footer.append(UNCONFIRMED)
    if all(line.hidden for line in lines):
        lines.append(Line("", "Nobody is here yet. Join with /character add."))
    return Report(_title(work), lines, " ".join(footer).strip())


def close_up(narrator: Narrator, timeline: Timeline) -> list[Line]:
    """One character, with what comes next and why."""
    character, sheet, now = timeline.character, timeline.rules.sheet, timeline.now
    moment, benched = narrator.calendar.moment, "benched" if character.benched else ""
    lines = [
        Line(character.name, dotted(benched, narrator.status_line(timeline))),
        Line("Stats", write_stats(sheet.stats, sheet.stats_of(character.body))),
    ]
    if character.activity.asleep:
        waking = timeline.fork()
        waking.get_up()
        lines.append(Line("If woken now", narrator.event(waking.events[0])))
    else:
        for minute, test, _ in narrator.worst_first(upcoming(timeline)):
            when = f"{moment(minute, now)}, in {hours(minute - now)}" if minute > now else "Now"
            lines.append(Line(when, narrator.working(test)))
        needed = timeline.simulation.sleep_needed(character.body)
        lines.append(Line("Needs", f"{hours(needed)} of sleep to be rested"))
    for effect in character.effects:
        left = replace(effect.dose, duration=None if effect.until is None else effect.until - now)
        lines.append(
            Line("Effect", narrator.dose(left, now, shows_modifier=narrator.shows_targets))
        )
    if character.routine:
        lines.append(
            Line("Routine", narrator.routine(with_lengths(timeline, character.routine), now))
        )
    if character.watch:
        lines.append(Line("Watch", f"on the rota until {moment(character.watch.until, now)}"))
    if character.owner:
        lines.append(Line("Player", "", users=(character.owner,)))
    return lines


def _title(work: UnitOfWork) -> str:
    return dotted(work.table.name, work.moment(work.world.clock))
