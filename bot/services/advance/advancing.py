"""The GM moves time: starting, extending, stopping and continuing an advance."""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from bot.services.advance import replay, sleepless, waiting_orders
from bot.services.advance.planned_stops import next_stop
from bot.services.advance.size import check_size
from bot.services.core.consequences import CharacterEvents, RollsCalled
from bot.services.core.projection import is_secret, visible
from bot.services.core.stored.game import Card
from bot.services.core.unit_of_work import UnitOfWork
from bot.services.core.use_case import WorkAnd, use_case
from rules.engine.advance import Advance, Mode, Run, play
from rules.engine.character import Character
from rules.engine.dice import Roller, as_if_passed
from rules.engine.schedule import start_routine, usual_bedtime
from rules.engine.upcoming import next_moment
from rules.errors import Refusal
from rules.gametime.grammar import means_next
from rules.gametime.moments import NotLater
from rules.wording import dotted, listed


class Advanced(NamedTuple):
    # The minutes added to an advance that was already open, or 0 for a new one.
    extended_by: int
    # The turning points of hidden NPCs, which the card leaves out.
    secrets: replay.News
    # Player characters whom it keeps awake for too long, because nobody sent them to bed.
    sleepless: Sequence[Character] = ()
    # A secret reminder stopped it early, so players must not see the time that the GM typed.
    is_cut_short_in_secret: bool = False

    @classmethod
    def of(cls, news: replay.News, extended_by: int = 0) -> "Advanced":
        """The result for the GM, from the events that the advance has just played."""
        return cls(extended_by, [(c, e) for c, e in news if e.kind == "turning" and is_secret(c)])


class Stopped(NamedTuple):
    # The names of those who were to go to bed on arrival. The stop has cancelled that.
    lapsed: list[str]
    # The names of those who had rolled for later tests. Those dice count when time goes on.
    dice_put_aside: list[str]
    # How many reminders had been posted for a time after the stop. They will be posted again.
    reminders_taken_back: int


@use_case
def advance(work: UnitOfWork, time: str, mode: Mode = "play") -> WorkAnd[Advanced]:
    work.require_gm("advance time")
    if means_next(time):
        return _advance_to(work, next_event(work, work.world.open_advance), mode)
    try:
        aim = work.reader(work.world.destination).future_time(time)
    except NotLater:
        if not work.world.is_waiting:
            raise
        raise Refusal(
            f"The open advance already runs to {work.moment(work.world.destination)}. "
            "To end it sooner, tap Stop here or Undo, under GM."
        ) from None
    return _advance_to(work, aim, mode)


@use_case
def continue_on(work: UnitOfWork, card_id: int) -> WorkAnd[Advanced]:
    """**Continue**: start a new advance to where a stopped one was heading."""
    work.require_gm("advance time")
    stopped = latest_advance(work, card_id)
    work.require_arrived()
    if work.world.continue_to is None:
        raise Refusal(f"The clock has already reached {work.moment(stopped.destination)}.")
    return _advance_to(work, work.world.continue_to, stopped.mode)


@use_case
def again_with_routines(work: UnitOfWork, card_id: int, step: int) -> WorkAnd[list[Character]]:
    """Give the picked characters a nightly routine from the advance's start, and play it again."""
    work.require_gm("play an advance again")
    campaign, before = work.campaign, latest_advance(work, card_id)
    if step != campaign.last_step or step in campaign.undone_steps or not can_move_its_end(work):
        raise Refusal("Play has moved on since that advance, so it can't be played again.")
    bedtime, sleepers = usual_bedtime(work.table.calendar, before.start), {}
    for run in (run for run in before.runs if run.start.id in work.caller.picked):
        sleepers[run.start.id] = timeline = work.timeline(run.start, before.start)
        start_routine(timeline, "nightly", bedtime, None, None)
    runs = (
        replace(run, start=sleepers[run.start.id].character) if run.start.id in sleepers else run
        for run in before.runs
    )
    again, characters = replace(before, runs=tuple(runs)), [t.character for t in sleepers.values()]
    check_size(work, again)
    work = work.as_step(
        f"/routine nightly · {listed([c.name for c in characters], most=5)}", "time"
    )
    work = work.plus(*(CharacterEvents(one.character, one.events) for one in sleepers.values()))
    work = work.with_world(clock=before.end, clock_rolls=(), running=work.world.stopped_clock)
    return replay.revise(work, before, again, replay.everyone(again))[0], characters


@use_case
def stop_here(work: UnitOfWork, card_id: int, minute: int | None = None) -> WorkAnd[Stopped]:
    """End an open advance early, at the test that it is waiting for.

    `minute` is where the clock stood when the button was drawn, in case someone has rolled since.
    """
    work.require_gm("stop an advance")
    before = latest_advance(work, card_id)
    if not work.world.is_waiting:
        raise Refusal(f"This advance has already arrived, at {work.moment(before.end)}.")
    minute = max(before.start, min(before.clock, before.clock if minute is None else minute))
    return _stop(work, before, minute, replay.everyone(before, work.dice.roll))


@use_case
def stop_there(work: UnitOfWork, card_id: int, minute: int | None = None) -> WorkAnd[Stopped]:
    """End the advance at a turning point, such as a collapse, and take back what came after.

    Without a `minute`, that is the first turning point of a player character.
    """
    work.require_gm("stop an advance")
    before = latest_advance(work, card_id)
    minute = before.stopping_point if minute is None else minute
    if minute is None or minute not in [event.minute for _, event in before.stops]:
        raise Refusal(
            f"There is no such turning point before {work.moment(before.end)} to stop at."
        )
    return _stop(work, before, minute, replay.everyone(before))


def begin(
    work: UnitOfWork,
    destination: int,
    mode: Mode,
    characters: Sequence[Character],
    stopped_at: int | None = None,
) -> WorkAnd[replay.News]:
    """Start a new advance from the campaign clock, with a card of its own."""
    caller, last = work.caller, work.world.advance
    put_aside = (
        {run.start.id: run.rolls_after(work.world.clock) for run in last.runs} if last else {}
    )
    runs = tuple(Run(one, one, unused_rolls=put_aside.get(one.id, {})) for one in characters)
    channel_id = caller.channel_id or work.campaign.channel_id
    card = Card(work.campaign.tag(work.revision), channel_id, caller.user_id, asked_at=caller.now)
    planned = Advance(work.world.clock, destination, mode, runs, stopped_at)
    work = work.with_world(card=card, clock_rolls=(), orders=(), later_orders=(), obeyed=())
    return _play_and_call_for_rolls(work, planned)


def begin_in_place(work: UnitOfWork) -> WorkAnd[Advanced]:
    """Start an advance of no length, so that tests which are due right now get a card.

    It keeps the destination of a stopped advance, so that **Continue** still works.
    """
    now, last = work.world.clock, work.world.advance
    aim = max(now, last.destination) if last else now
    work, news = begin(work, aim, "play", work.world.playing, now if aim > now else None)
    return work, Advanced.of(news)


def latest_advance(work: UnitOfWork, card_id: int | None) -> Advance:
    """The latest advance. Refuses if `card_id`, from a tapped button, is that of an older one."""
    if card_id not in (None, work.world.card_id):
        raise Refusal("That card is from an advance that is over or undone. More has the latest.")
    if work.world.advance is None:
        raise Refusal("No tests are due until the GM moves time. More shows what comes next.")
    return work.world.advance


def can_move_its_end(work: UnitOfWork) -> bool:
    """Whether the latest advance can still be extended or stopped.

    Either plays every character again from its start. That would lose any change made to a
    character since, so there must be none.
    """
    advance, amendable = work.world.advance, work.world.amendable
    playing = {character.id for character in work.world.playing}
    return advance is not None and playing <= amendable and len(amendable) == len(advance.runs)


def next_event(work: UnitOfWork, opened: Advance | None) -> int:
    """For `/advance next`: the minute of the next test, waking or shift of a visible character."""
    work = work.public()
    if opened and (opened := work.world.open_advance):
        # The next event comes after the open advance, so assume that its waiting tests pass.
        starts = ((work.timeline(run.start, opened.start), run.known_rolls) for run in opened.runs)
        timelines = [play(start, opened, rolls, as_if_passed).timeline for start, rolls in starts]
    else:
        timelines = replay.at_clock(work, work.world.playing)
    moments = [minute for timeline in timelines if (minute := next_moment(timeline)) is not None]
    if not moments:
        raise Refusal(
            "Nothing is coming up for anyone in view. Choose a time, such as +8h or Dawn."
        )
    return max(timelines[0].now + 1, min(moments))


def _advance_to(work: UnitOfWork, aim: int, mode: Mode) -> WorkAnd[Advanced]:
    """Start an advance to the minute `aim`, or extend the one that is open."""
    opened, origin = work.world.open_advance, work.world.destination
    if mode == "downtime" or not can_move_its_end(work):
        work.require_arrived()
    end, is_secret = _end_and_whether_secret(work, aim)
    # To players, an advance that a secret reminder cuts short was aimed at that minute.
    destination, stopped_at = (end, None) if is_secret or end == aim else (aim, end)
    work = work.with_world(secret_destination=aim if is_secret else None)
    length = work.table.calendar.span(end - origin, origin)
    action = dotted(f"/advance {length} to {work.moment(end)}", "" if mode == "play" else mode)
    work = work.as_step(action, "time")
    if is_secret:
        work.time_rolls.clear()
    if opened is None:
        work, news = begin(work, destination, mode, work.world.playing, stopped_at)
    else:
        extended = replace(opened, destination=destination, stopped_at=stopped_at, mode=mode)
        work, news = _play_and_call_for_rolls(work, extended)
    work, unrested = sleepless.in_advance(work, origin)
    advanced = Advanced.of(news, end - origin if opened else 0)
    return work, advanced._replace(sleepless=unrested, is_cut_short_in_secret=is_secret)


def _end_and_whether_secret(work: UnitOfWork, aim: int) -> tuple[int, bool]:
    """Where an advance to `aim` really ends, and whether a secret reminder stops it there."""
    stop = next_stop(work)
    if stop is None or stop.minute >= aim:
        return aim, False
    if stop.minute <= work.world.destination:
        raise Refusal(
            f"A reminder stops time at {work.moment(stop.minute)}. "
            "Let the open advance arrive there, and go on afterwards."
        )
    return stop


def _play_and_call_for_rolls(work: UnitOfWork, planned: Advance) -> WorkAnd[replay.News]:
    check_size(work, planned)
    return replay.play_further(work.plus(RollsCalled()), planned, replay.everyone(planned))


def _stop(
    work: UnitOfWork, before: Advance, minute: int, answers: dict[int, Roller]
) -> WorkAnd[Stopped]:
    if not can_move_its_end(work):
        raise Refusal(
            "It is too late to stop this advance: a character has changed since. "
            "Undo, under GM, takes changes back."
        )
    stopped = replace(before, stopped_at=minute if minute < before.destination else None)
    work = work.with_world(clock=minute, clock_rolls=(), running=work.world.stopped_clock)
    work, lapsed = work.as_step(f"stopping at {work.moment(minute)}", "time"), list[Character]()
    if stopped.end < before.end:
        work, lapsed = waiting_orders.after_a_stop(work, minute)
        stopped = replace(
            stopped, runs=tuple(_with_changes_no_later_than(minute, run) for run in before.runs)
        )
    work, _ = replay.revise(work, before, stopped, answers)
    runs = visible(latest_advance(work, None).runs)
    with_dice = [run.start.name for run in runs if run.rolls_after(minute)]
    names = [character.name for character in visible(lapsed)]
    return work, Stopped(names, with_dice, _count_reminders_posted_after(work, minute))


def _count_reminders_posted_after(work: UnitOfWork, minute: int) -> int:
    """How many reminders the channel has seen for a later time than `minute`."""
    public = (one for one in work.public().table.reminders if not one.private)
    dues = (reminder.next_due(minute) for reminder in public)
    return sum(due is not None and due <= work.before.world.reminded_until for due in dues)


def _with_changes_no_later_than(minute: int, run: Run) -> Run:
    """After a stop at `minute`, changes that were planned for later are made at that minute."""
    planned = tuple(
        one if one.minute <= minute else replace(one, minute=minute, before_test="")
        for one in run.start.planned
    )
    return replace(run, start=replace(run.start, planned=planned))
