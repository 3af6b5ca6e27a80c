"""Adds the game time that a running clock (`/clock`) owes, before any command is carried out.

Only visible characters decide when a card is posted, so that its times never betray a hidden NPC.
"""

from typing import NamedTuple

from msgspec.structs import replace

from bot.services.advance import advancing, replay, sleepless
from bot.services.advance.between_advances import clock_rolls, pass_new_time
from bot.services.advance.changed_rules import after_upgrade
from bot.services.advance.planned_stops import next_stop
from bot.services.core.commit.timers import idle_pause_minute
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
PAUSED = "The running clock is paused here."
AT_A_REMINDER = "I paused the running clock at a reminder. /clock action: resume starts it again."


class FirstMinutes(NamedTuple):
    """When each of these next happens to a visible character. Past the time searched, if never."""

    # A test that a player has to roll.
    players_roll: int
    # A test that the bot rolls for a character.
    bots_roll: int
    # Any event other than routine sleep.
    news: int


def catch_up(work: UnitOfWork) -> WorkAnd[bool]:
    """Move a running clock towards the present, by a week at most, or up to the next card.

    The result is True if there may be further to go, so that the caller calls again.
    """
    if work.game.is_freshly_upgraded:
        return after_upgrade(work).plus(ClockRan()), True
    running, clock = work.world.running, work.world.clock
    if not (running and running.anchor):
        return work, False
    present = work.world.clock_at(work.caller.now)
    idle = idle_pause_minute(running, running.anchor, work.table.calendar.day_length(clock))
    if present <= clock:
        return work, False
    gm = next(iter(work.game.people.gms), None)
    if idle <= clock:
        return _paused(work.plus(Announced(clock, IDLE, gm), GmTold(IDLE))), False
    stop = next_stop(work)
    until = min(present, idle, clock + LONGEST_STRETCH, stop.minute if stop else present)
    try:
        work = _pass_time(_with_start_noted(work), until).with_world(running=running)
        work = _warn_of_sleepless(_as_clock_step(work) if _is_a_new_step(work) else work)
    except Refusal as refusal:
        return _paused(work.plus(GmTold(f"I paused the running clock. {refusal}"))), False
    if stop and work.world.clock >= stop.minute:
        # The channel isn't told why, since the reminder may be secret.
        paused = Announced(stop.minute, PAUSED, gm)
        return _paused(work.plus(paused, GmTold(AT_A_REMINDER, stop.minute))), False
    reminded = (reminder.next_due(work.world.reminded_until) for reminder in work.table.reminders)
    if work.consequences or any(due is not None and due <= work.world.clock for due in reminded):
        work = work.plus(ClockRan())
    return work, work.world.clock < present


def _with_start_noted(work: UnitOfWork) -> UnitOfWork:
    """Remember the world as it is now, in case the time about to pass becomes an undo step."""
    campaign, world = work.campaign, work.world
    if campaign.clock_start or campaign.clock_time == "in a step":
        return work
    start = ClockStart(world.clock, world.reminded_until, world.characters)
    return work.with_campaign(clock_start=start)


def _as_clock_step(work: UnitOfWork) -> UnitOfWork:
    """Make an undo step of the time that the clock has added and that is in no step yet."""
    start = work.campaign.clock_start
    since = start.clock if start else work.before.world.clock
    return work.plus(ClockStep(f"the clock running on from {work.moment(since)}"))


def _is_a_new_step(work: UnitOfWork) -> bool:
    """Whether the time that the clock has run must now become an undo step of its own.

    It must if it posted a card, if it directly follows `/clock`, or if a visible character has
    rolled, slept, woken or changed level in it.
    """
    if work.world.card_id != work.before.world.card_id:
        return True
    if work.campaign.clock_time != "quiet":
        return work.campaign.clock_time == "needs a step"
    stories = visible(work.all_of(CharacterEvents))
    has_rolled = any(event.roll_key for story in stories for event in story.events)
    return has_rolled or _visible_states(work, work.world) != _visible_states(
        work, work.before.world
    )


def _visible_states(work: UnitOfWork, world: World) -> object:
    """Each visible character's activity and levels, to be compared before and after."""
    readings = work.rules.sheet.readings
    return [(one.activity, readings(one.body)) for one in visible(world.characters)]


def _pass_time(work: UnitOfWork, until: int) -> UnitOfWork:
    """Go on towards `until`. Stop just before a test that needs a card, or post that card."""
    clock, ahead = work.world.clock, _look_ahead(work, until)
    if ahead.players_roll == clock + 1:
        return _post_card(work, clock + 1, asks=True)
    until = min(until, ahead.players_roll - 1)
    if min(ahead.bots_roll, ahead.news) <= until and (advance := _card_to_add_to(work, until)):
        return _add_to_card(work, advance, until)
    if ahead.bots_roll == clock + 1:
        return _post_card(work, until, asks=False)
    work = work.with_world(clock=min(until, ahead.bots_roll - 1))
    work, news = pass_new_time(work, work.world.playing, clock)
    return _announce(work.plus(Acted("the clock ran")) if work.consequences else work, news)


def _look_ahead(work: UnitOfWork, until: int) -> FirstMinutes:
    def only_the_bots(minute: int, test: Test) -> Roll | None:
        # The bot's own rolls are for regaining points. Assume the most, because a character with
        # no points left to lose may have no test, and then a real one would be overlooked.
        return highest_roll(test) if test.rolled_by_bot else None

    question = roll = news = until + 2
    for character in visible(work.world.playing):
        timeline = work.timeline(character)
        if timeline.run(until, only_the_bots):
            if replay.bot_rolls_for(work.game, character):
                roll = min(roll, timeline.now)
            else:
                question = min(question, timeline.now)
        news = min([news, *(event.minute for event in timeline.events if event.kind != "routine")])
    return FirstMinutes(max(question, work.world.clock + 1), max(roll, work.world.clock + 1), news)


def _post_card(work: UnitOfWork, until: int, *, asks: bool) -> UnitOfWork:
    """Start an advance to `until`. If it `asks`, it waits for players to roll.

    Otherwise the bot rolls, and hidden NPCs are played outside the advance. If they were in it, a
    secret change to one would stop later time from being added to the card, and players could tell.
    """
    since, playing = work.world.clock, work.world.playing
    cast = playing if asks else visible(playing)
    work = work.plus(Acted(f"the clock ran to {work.moment(until)}"))
    work, news = advancing.begin(work, until, "play" if asks else "auto", cast)
    news = [(character, event) for character, event in news if is_secret(character)]
    return _announce(work, news) if asks else _play_hidden_npcs(work, since, [])


def _card_to_add_to(work: UnitOfWork, until: int) -> Advance | None:
    """The clock's last advance, if it can be made longer in place of posting another card.

    It can if it asked nobody to roll, and nobody has played since.
    """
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
    # First stretch the advance to the present without logging, since the log has that time already.
    so_far = replace(advance, destination=since, stopped_at=None)
    runs = (replace(run, rolls=rolls[run.start.id] | run.rolls) for run in advance.runs)
    told = tuple(summarise(run.start, replay.replay(work, so_far, run)) for run in runs)
    longer = replace(so_far, destination=until, runs=told)
    work, news = replay.play_further(
        work.plus(Acted("the clock ran")), longer, replay.everyone(longer)
    )
    return _play_hidden_npcs(work, since, [(c, e) for c, e in news if e.kind != "turning"])


def _play_hidden_npcs(work: UnitOfWork, since: int, news: replay.News) -> UnitOfWork:
    """Bring hidden NPCs up to the clock, and announce their news along with `news`."""
    work, secrets = pass_new_time(work, secret(work.world.playing), since)
    return _announce(work, news + secrets)


def _announce(work: UnitOfWork, news: replay.News) -> UnitOfWork:
    """Post news that no card shows. For a hidden NPC, tell the GM, and only of turning points."""
    turns = {(character.id, event.minute) for character, event in news if event.kind == "turning"}
    worth_it = [
        (character, event)
        for character, event in news
        if _is_worth_announcing(event, has_turning_point=(character.id, event.minute) in turns)
    ]
    for character, event in worth_it[-MAX_REMINDERS:]:
        text = f"{character.name} · {work.narrator_for(character).describe_event(event)}"
        if not is_secret(character):
            work = work.plus(Announced(event.minute, text, character.owner))
        elif event.kind == "turning":
            work = work.plus(
                GmTold(f"{work.moment(event.minute)} · {text}", event.minute, character.id)
            )
    return work


def _is_worth_announcing(event: Event, *, has_turning_point: bool) -> bool:
    """Whether it is a crash, a turning point, or an alert that no turning point repeats."""
    crashed = isinstance(event.facts[0], EffectEnded) and len(event.facts) > 1
    is_fresh_alert = event.kind == "alert" and not has_turning_point
    return event.kind not in ROLLS and (crashed or is_fresh_alert or event.kind == "turning")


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
