"""Before any command, a game is brought to the present of its running clock, a stretch at a time.

Visible characters alone decide where a card starts and ends, so no time betrays a hidden NPC.
"""

from typing import NamedTuple

from msgspec.structs import replace

from bot.services.advance import advancing, replay, sleepless
from bot.services.advance.between_advances import clock_rolls, run_on
from bot.services.advance.changed_rules import after_upgrade
from bot.services.advance.planned_stops import next_stop
from bot.services.core.commit.timers import idle_from
from bot.services.core.consequences import (
    Acted,
    Announced,
    CharacterEvents,
    ClockRan,
    ClockStep,
    GmTold,
)
from bot.services.core.projection import is_secret, secret, visible
from bot.services.core.stored.game import ClockStart, World
from bot.services.core.stored.limits import IDLE_GAME_DAYS, IDLE_REAL_DAYS, MAX_REMINDERS
from bot.services.core.unit_of_work import UnitOfWork
from bot.services.core.use_case import WorkAnd
from rules.engine.advance import Advance, summarise
from rules.engine.dice import Roll, Test, highest_roll
from rules.engine.facts import ROLLS, EffectEnded, Event
from rules.errors import Refusal
from rules.gametime import WEEK, hours
from rules.wording import listed

LONGEST_STRETCH = WEEK
IDLE = (
    f"I paused the running clock, since nobody has played for {IDLE_REAL_DAYS} real days or "
    f"{IDLE_GAME_DAYS} game days. /clock action: resume starts it again."
)
AT_A_REMINDER = "I paused the running clock at a reminder. /clock action: resume starts it again."


class Ahead(NamedTuple):
    """The first minute with a visible test that a player rolls, that the bot rolls, or news."""

    question: int
    roll: int
    news: int


def catch_up(work: UnitOfWork) -> WorkAnd[bool]:
    """Also says whether there may be further to go."""
    if work.game.is_freshly_upgraded:
        return after_upgrade(work).plus(ClockRan()), True
    running, clock = work.world.running, work.world.clock
    if not (running and running.anchor):
        return work, False
    present = work.world.clock_at(work.caller.now)
    idle = idle_from(running, running.anchor, work.table.calendar.day_length(clock))
    if present <= clock:
        return work, False
    if idle <= clock:
        gm = next(iter(work.game.people.gms), None)
        return _paused(work.plus(Announced(clock, IDLE, gm), GmTold(IDLE))), False
    stop = next_stop(work)
    until = min(present, idle, clock + LONGEST_STRETCH, stop.minute if stop else present)
    try:
        work = _run(_with_start_noted(work), until).with_world(running=running)
        work = _warn_of_sleepless(work.plus(ClockStep()) if _is_a_new_step(work) else work)
    except Refusal as refusal:
        return _paused(work.plus(GmTold(f"I paused the running clock. {refusal}"))), False
    if stop and work.world.clock >= stop.minute:
        return _paused(work.plus(GmTold(AT_A_REMINDER, stop.minute))), False
    reminded = (reminder.next_due(work.world.reminded_until) for reminder in work.table.reminders)
    if work.consequences or any(due is not None and due <= work.world.clock for due in reminded):
        work = work.plus(ClockRan())
    return work, work.world.clock < present


def _with_start_noted(work: UnitOfWork) -> UnitOfWork:
    """In case the time that is about to pass becomes an undo step."""
    campaign, world = work.campaign, work.world
    if campaign.clock_start or campaign.clock_time == "in a step":
        return work
    start = ClockStart(world.clock, world.reminded_until, world.characters)
    return work.with_campaign(clock_start=start)


def _is_a_new_step(work: UnitOfWork) -> bool:
    """Each card is one. So is time that `/undo` could not fairly leave standing."""
    if work.world.card_id != work.before.world.card_id:
        return True
    if work.campaign.clock_time != "quiet":
        return work.campaign.clock_time == "needs a step"
    stories = visible(work.all_of(CharacterEvents))
    has_rolled = any(event.roll_key for story in stories for event in story.events)
    return has_rolled or _how_they_stand(work, work.world) != _how_they_stand(
        work, work.before.world
    )


def _how_they_stand(work: UnitOfWork, world: World) -> object:
    readings = work.rules.sheet.readings
    return [(one.activity, readings(one.body)) for one in visible(world.characters)]


def _run(work: UnitOfWork, until: int) -> UnitOfWork:
    clock, ahead = work.world.clock, _look_ahead(work, until)
    if ahead.question == clock + 1:
        return _post_card(work, clock + 1, asks=True)
    until = min(until, ahead.question - 1)
    if min(ahead.roll, ahead.news) <= until and (advance := _card_to_add_to(work, until)):
        return _add_to_card(work, advance, until)
    if ahead.roll == clock + 1:
        return _post_card(work, until, asks=False)
    work = work.with_world(clock=min(until, ahead.roll - 1))
    work, news = run_on(work, work.world.playing, clock)
    return _tell(work.plus(Acted("the clock ran")) if work.consequences else work, news)


def _look_ahead(work: UnitOfWork, until: int) -> Ahead:
    def only_the_bots(minute: int, test: Test) -> Roll | None:
        # The most that could be regained, so that no test is missed for want of something to lose.
        return highest_roll(test) if test.rolled_by_bot else None

    question = roll = news = until + 2
    for character in visible(work.world.playing):
        timeline = work.timeline(character)
        if timeline.run(until, only_the_bots):
            if replay.rolls_itself(work.game, character):
                roll = min(roll, timeline.now)
            else:
                question = min(question, timeline.now)
        news = min([news, *(event.minute for event in timeline.events if event.kind != "routine")])
    return Ahead(max(question, work.world.clock + 1), max(roll, work.world.clock + 1), news)


def _post_card(work: UnitOfWork, until: int, *, asks: bool) -> UnitOfWork:
    """A card that asks nobody leaves hidden NPCs out, so that they can't end its merging."""
    since, playing = work.world.clock, work.world.playing
    cast = playing if asks else visible(playing)
    work = work.plus(Acted(f"the clock ran to {work.moment(until)}"))
    work, news = advancing.begin(work, until, "play" if asks else "auto", cast)
    news = [(character, event) for character, event in news if is_secret(character)]
    return _tell(work, news) if asks else _with_hidden(work, since, [])


def _card_to_add_to(work: UnitOfWork, until: int) -> Advance | None:
    """The clock's own last card, if it asked nobody and nobody has played since."""
    world = work.world
    advance, card, running = world.advance, world.card, world.running
    if not (advance and card and running and running.last_played):
        return None
    unattended = card.started_by is None and running.last_played.real_time < card.asked_at
    unchanged = world.amendable == {character.id for character in visible(world.playing)}
    fits = advance.mode == "auto" and until - advance.start <= LONGEST_STRETCH
    return advance if unattended and unchanged and fits and not world.obeyed else None


def _add_to_card(work: UnitOfWork, advance: Advance, until: int) -> UnitOfWork:
    since, rolls = work.world.clock, clock_rolls(work)
    # What has happened since the card's end is in the log already.
    so_far = replace(advance, destination=since, stopped_at=None)
    runs = (replace(run, rolls=rolls[run.start.id] | run.rolls) for run in advance.runs)
    told = tuple(summarise(run.start, replay.replay(work, so_far, run)) for run in runs)
    longer = replace(so_far, destination=until, runs=told)
    work, news = replay.carry_on(work.plus(Acted("the clock ran")), longer, replay.everyone(longer))
    return _with_hidden(work, since, [(c, e) for c, e in news if e.kind != "turning"])


def _with_hidden(work: UnitOfWork, since: int, news: replay.News) -> UnitOfWork:
    work, secrets = run_on(work, secret(work.world.playing), since)
    return _tell(work, news + secrets)


def _tell(work: UnitOfWork, news: replay.News) -> UnitOfWork:
    """News that no new card shows: to the channel, or of a hidden NPC to the GM alone."""
    for character, event in [item for item in news if _is_news(item[1])][-MAX_REMINDERS:]:
        text = f"{character.name} · {work.narrator_for(character).describe_event(event)}"
        if not is_secret(character):
            work = work.plus(Announced(event.minute, text, character.owner))
        elif event.kind == "turning":
            work = work.plus(
                GmTold(f"{work.moment(event.minute)} · {text}", event.minute, character.id)
            )
    return work


def _is_news(event: Event) -> bool:
    crashed = isinstance(event.facts[0], EffectEnded) and len(event.facts) > 1
    return event.kind not in ROLLS and (crashed or event.kind in ("alert", "turning"))


def _warn_of_sleepless(work: UnitOfWork) -> UnitOfWork:
    work, found = sleepless.at_present(work)
    if not found:
        return work
    names, limit = listed([one.name for one in found]), hours(sleepless.TOO_LONG_AWAKE)
    text = f"Over {limit} awake, with no sleep planned: {names}. See /routine."
    return work.plus(GmTold(text, work.world.clock))


def _paused(work: UnitOfWork) -> UnitOfWork:
    assert work.world.running is not None
    return work.with_world(running=replace(work.world.running, paused=True)).plus(ClockRan())
