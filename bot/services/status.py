"""`/status` and the board: everyone as at the campaign clock."""

from collections.abc import Sequence
from dataclasses import replace

from bot.services import clock, runs, who
from bot.services.report import Line, Report, about
from bot.services.turn import UNCONFIRMED, Turn
from rules.character import Character
from rules.gametime import hours, moment
from rules.schedule import describe_routine
from rules.standing import describe_dose, standing, upcoming
from rules.stats import write_stats
from rules.timeline import Timeline
from rules.wording import dotted, listed


def status(turn: Turn, names: str | None) -> Report:
    characters = who.named(turn, names) if names else who.known(turn)
    if not names or len(characters) > 1:
        return overview(turn, characters)
    # A GM who asks about one character wants the secret targets too.
    private = characters[0].hidden or (turn.veil and turn.is_gm)
    timeline = runs.at_clock(turn, characters)[0]
    return Report(_title(turn), close_up(timeline, veil=turn.veil and not private), private=private)


def overview(turn: Turn, characters: Sequence[Character]) -> Report:
    game, lines = turn.game, []
    for character, timeline in zip(characters, runs.at_clock(turn, characters), strict=True):
        veil = turn.veil and not character.hidden
        benched = character.benched_at is not None
        lines.append(
            about(character, "benched" if benched else standing(timeline).shown(veil=veil))
        )
    footer = [f"Clock {clock.describe(game)}." if game.running else ""]
    if advance := game.open_advance:
        awaited = listed([run.start.name for run in advance.waiting])
        footer.append(f"Heading to {moment(advance.end)}, and waiting for {awaited}.")
    if game.importer is not None:
        footer.append(UNCONFIRMED)
    empty = Line("", "Nobody is here yet. Join with /character add.")
    return Report(_title(turn), lines or [empty], " ".join(footer).strip())


def close_up(timeline: Timeline, *, veil: bool) -> list[Line]:
    """One character, with what comes next and why."""
    character, rules, now = timeline.character, timeline.rules, timeline.now
    benched = "benched" if character.benched_at is not None else ""
    lines = [
        Line(character.name, dotted(benched, standing(timeline).shown(veil=veil))),
        Line("Stats", write_stats(rules.stats, rules.stats_of(character.body))),
    ]
    if character.activity.asleep:
        waking = Timeline(rules, character, now)
        waking.get_up()
        lines.append(Line("If woken now", waking.events[0].text))
    else:
        for minute, next_up in upcoming(timeline):
            when = f"{moment(minute, now)}, in {hours(minute - now)}" if minute > now else "Now"
            lines.append(Line(when, next_up.name if veil and next_up.target else next_up.working))
        lines.append(
            Line("Needs", f"{hours(rules.sleep_needed(character.body))} of sleep to be rested")
        )
    for effect in character.effects:
        left = replace(effect.dose, duration=effect.until - now)
        lines.append(Line("Effect", describe_dose(rules, left, veil=veil)))
    if character.routine:
        lines.append(Line("Routine", describe_routine(timeline, character.routine)))
    if character.watch:
        lines.append(Line("Watch", f"on the rota until {moment(character.watch.until, now)}"))
    if character.identity.owner:
        lines.append(Line("Player", "", users=(character.identity.owner,)))
    return lines


def _title(turn: Turn) -> str:
    return dotted(turn.game.name, moment(turn.game.clock))
