"""What an undo or a Redo has put back, for its reply and for the log."""

from collections import Counter
from collections.abc import Iterator

from bot.services.advance import replay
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


def tell(
    work: UnitOfWork, meanwhile: replay.News, *, secret: bool, logged: bool
) -> WorkAnd[Report]:
    """`meanwhile` is what became of them in the time that a running clock had added."""
    changed, gone = _changed(work), _gone(work)
    report = _report(work, changed, gone, meanwhile, secret=secret)
    return work.plus(*_for_the_log(work, changed, gone)) if logged else work, report


def _report(
    work: UnitOfWork,
    changed: list[Timeline],
    gone: list[Character],
    meanwhile: replay.News,
    *,
    secret: bool,
) -> Report:
    then, world, narrator = work.with_game(work.before), work.world, work.narrator()
    earlier = table_lines(then)
    lines = [line for line in table_lines(work) if line not in earlier]
    was = {character.id: character for character in then.world.characters}
    for timeline in changed:
        character = timeline.character
        old = was.get(character.id, character)
        facts = sentence(dotted(*_differences(work, old, timeline)))
        lines.append(
            about(character, f"{narrator.describe_state(timeline, coming='')}\n{facts}".strip())
        )
        if character.owner and character.owner != old.owner:
            lines.append(Line(f"{character.name}'s player", "", users=(character.owner,)))
        if is_secret(character) and not (is_secret(old) or secret):
            lines.append(about(old, "is hidden again"))
    lines += [about(character, "is gone") for character in gone]
    lines += _meanwhile(work, meanwhile)
    if world.orders != then.world.orders and world.is_waiting and not changed:
        lines.append(Line("Orders for the arrival", "are as they were"))
    return Report("", [one for one in lines if secret or not one.for_gm], private=secret)


def _meanwhile(work: UnitOfWork, news: replay.News) -> Iterator[Line]:
    """An undo never makes the bot roll, so tests that had no dice are only counted."""
    skipped = Counter(character.identity for character, event in news if replay.is_assumed(event))
    for character, event in news:
        if not replay.is_assumed(event):
            yield about(
                character, f"meanwhile {work.narrator_for(character).describe_event(event)}"
            )
        elif count := skipped.pop(character.identity, 0):
            tests = "a test" if count == 1 else f"{count:,} tests"
            yield about(character, f"would have met {tests} since, which I count as passed")


def _for_the_log(
    work: UnitOfWork, changed: list[Timeline], gone: list[Character]
) -> Iterator[CharacterEvents]:
    """Without these, one character's log would end on something that no longer holds."""
    condition = work.rules.presentation.condition
    edits = [(one.character, Edited("restored", condition(one.body))) for one in changed]
    edits += [(character, Edited("gone")) for character in gone]
    for character, edit in edits:
        yield CharacterEvents(character, [Event(work.world.clock, "note", (edit,))])


def _changed(work: UnitOfWork) -> list[Timeline]:
    was = set(work.before.world.characters)
    return replay.at_clock(work, [one for one in who.known(work) if one not in was])


def _gone(work: UnitOfWork) -> list[Character]:
    ids = {character.id for character in work.world.characters}
    return [one for one in who.known(work.with_game(work.before)) if one.id not in ids]


def _differences(work: UnitOfWork, old: Character, timeline: Timeline) -> Iterator[str]:
    """Those that a status line doesn't show."""
    new, sheet = timeline.character, work.rules.sheet
    same_rules = work.table.mechanics == work.before.table.mechanics
    if same_rules and sheet.stats_of(new.body) != sheet.stats_of(old.body):
        yield write_stats(sheet.stats, sheet.stats_of(new.body))
    if new.routine and _habit(new) != _habit(old):
        yield work.narrator().describe_routine(
            routine_with_lengths(timeline, new.routine), timeline.now
        )
    elif old.routine and not new.routine:
        yield "keeps no routine"
    if bool(new.rota) != bool(old.rota):
        yield "on a repeating rota" if new.rota else "on no repeating rota"
    if new.identity.group != old.identity.group and not new.identity.npc:
        yield f"group {new.identity.group or 'none'}"


def _habit(character: Character) -> object:
    routine = character.routine
    return routine and (routine.pattern, routine.at, routine.awake, routine.asleep)
