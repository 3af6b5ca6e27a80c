"""Describes what an undo or a Redo has restored, both in its reply and in the log."""

from collections import Counter
from collections.abc import Iterator

from bot.services.advance import replay
from bot.services.advance.newcomers import describe_present_state
from bot.services.core import who
from bot.services.core.consequences import CharacterEvents
from bot.services.core.projection import is_secret
from bot.services.core.report import Line, Report, about
from bot.services.core.settings_lines import table_lines
from bot.services.core.unit_of_work import UnitOfWork
from bot.services.core.use_case import WorkAnd
from rules.engine.character import Character
from rules.engine.facts import Edited, Event
from rules.engine.schedule import routine_with_lengths
from rules.engine.timeline import Timeline
from rules.stats import write_stats
from rules.wording import dotted, sentence


def report_and_log(
    work: UnitOfWork, meanwhile: replay.News, *, secret: bool, logged: bool
) -> WorkAnd[Report]:
    """Compare the restored game with the game before, and report the differences.

    `meanwhile` is what happened to the restored characters as they caught up with a running clock.
    `secret` makes the report private. With `logged`, each character also gets a log entry.
    """
    changed, gone = _changed_characters(work), _removed_characters(work)
    report = _make_report(work, changed, gone, meanwhile, secret=secret)
    if logged:
        work = work.plus(*_log_events(work, changed, gone))
    return work, report


def _make_report(
    work: UnitOfWork,
    changed: list[Timeline],
    gone: list[Character],
    meanwhile: replay.News,
    *,
    secret: bool,
) -> Report:
    old_table_lines = table_lines(work.with_game(work.before))
    lines = [line for line in table_lines(work) if line not in old_table_lines]
    old_characters = {character.id: character for character in work.before.world.characters}
    for timeline in changed:
        old = old_characters.get(timeline.character.id, timeline.character)
        lines += _describe_character(work, old, timeline, secret=secret)
    lines += [about(character, "is gone") for character in gone]
    lines += _describe_catching_up(work, meanwhile)
    if work.world.orders != work.before.world.orders and work.world.is_waiting and not changed:
        lines.append(Line("Orders for the arrival", "are as they were"))
    return Report("", [line for line in lines if secret or not line.for_gm], private=secret)


def _describe_character(
    work: UnitOfWork, old: Character, timeline: Timeline, *, secret: bool
) -> Iterator[Line]:
    """Say how a restored character stands now. `old` is that character before the restoring."""
    character, narrator = timeline.character, work.narrator()
    danger = "" if character.benched else narrator.warn_of_danger(timeline)
    state = describe_present_state(work, narrator, timeline, coming=danger)
    differences = sentence(dotted(*_describe_differences(work, old, timeline)))
    yield about(character, f"{state}\n{differences}".strip())
    if character.owner and character.owner != old.owner:
        yield Line(f"{character.name}'s player", "", users=(character.owner,))
    if is_secret(character) and not (is_secret(old) or secret):
        yield about(old, "is hidden again")


def _describe_catching_up(work: UnitOfWork, news: replay.News) -> Iterator[Line]:
    """Say what happened to the restored characters as they caught up with a running clock.

    An undo never makes the bot roll, so tests that had no dice count as passed, and share one line.
    """
    skipped = Counter(character.identity for character, event in news if replay.is_assumed(event))
    for character, event in news:
        if not replay.is_assumed(event):
            yield about(
                character, f"meanwhile {work.narrator_for(character).describe_event(event)}"
            )
        elif count := skipped.pop(character.identity, 0):
            tests = "a test" if count == 1 else f"{count:,} tests"
            yield about(character, f"would have met {tests} since, which I count as passed")


def _log_events(
    work: UnitOfWork, changed: list[Timeline], gone: list[Character]
) -> Iterator[CharacterEvents]:
    """Yield a log event for each character who was restored or removed.

    Without it, that character's log would end with something that is no longer true.
    """
    condition = work.rules.presentation.condition
    edits = [(one.character, Edited("restored", condition(one.body))) for one in changed]
    edits += [(character, Edited("gone")) for character in gone]
    for character, edit in edits:
        yield CharacterEvents(character, [Event(work.world.clock, "note", (edit,))])


def _changed_characters(work: UnitOfWork) -> list[Timeline]:
    was = set(work.before.world.characters)
    return replay.at_clock(work, [one for one in who.known(work) if one not in was])


def _removed_characters(work: UnitOfWork) -> list[Character]:
    ids = {character.id for character in work.world.characters}
    return [one for one in who.known(work.with_game(work.before)) if one.id not in ids]


def _describe_differences(work: UnitOfWork, old: Character, timeline: Timeline) -> Iterator[str]:
    """Describe the changes that a status line doesn't show: stats, routine, rota and group."""
    new, sheet = timeline.character, work.rules.sheet
    same_rules = work.table.mechanics == work.before.table.mechanics
    if same_rules and sheet.stats_of(new.body) != sheet.stats_of(old.body):
        yield write_stats(sheet.stats, sheet.stats_of(new.body))
    if new.routine and _routine_settings(new) != _routine_settings(old):
        yield work.narrator().describe_routine(
            routine_with_lengths(timeline, new.routine), timeline.now
        )
    elif old.routine and not new.routine:
        yield "keeps no routine"
    if bool(new.rota) != bool(old.rota):
        yield "on a repeating rota" if new.rota else "on no repeating rota"
    if new.identity.group != old.identity.group and not new.identity.npc:
        yield f"group {new.identity.group or 'none'}"


def _routine_settings(character: Character) -> object:
    """Return what the user chose for the routine, leaving out its ever-changing next bedtime."""
    routine = character.routine
    return routine and (routine.pattern, routine.at, routine.awake, routine.asleep)
