"""Works out which messages a finished unit of work makes the bot post or edit.

The results are outbox items. Every function here is given the unit of work with its secrets
removed, because even an edit that shows nothing new would tell players that something happened.
"""

from collections.abc import Iterator, Sequence
from typing import Literal

from bot.services.core import consequences
from bot.services.core.commit.timers import deadline, next_board_timer
from bot.services.core.projection import visible
from bot.services.core.reached_reminders import reached
from bot.services.core.stored.game import Game
from bot.services.core.stored.outbox_items import (
    Alert,
    Arrived,
    DrawBoard,
    DrawCard,
    DrawUpdate,
    Note,
    OutboxItem,
    Ping,
    WithdrawCard,
)
from bot.services.core.unit_of_work import UnitOfWork
from rules.engine.character import Character


def caused_by(work: UnitOfWork, users_to_ping: Sequence[int]) -> list[OutboxItem]:
    """List the outbox items for this change: first what to draw, then whom to notify."""
    cards: list[OutboxItem] = [*_withdraw_old_card(work), *_draw_changed_card(work)]
    notes = [*_reminder_notes(work), *_announced_notes(work)]
    posts_a_message = bool(notes) or any(isinstance(item, DrawCard) and item.new for item in cards)
    return [
        *cards,
        *_draw_changed_update(work, card_changed=bool(cards)),
        *notes,
        *_draw_changed_board(work, posts_a_message=posts_a_message),
        *_notify_users(work, users_to_ping),
    ]


def _draw_changed_update(work: UnitOfWork, *, card_changed: bool) -> Iterator[DrawUpdate]:
    """Redraw the message that says whose rolls are awaited, or what the game time is."""
    is_news = _time_change_needs_announcing(work)
    if card_changed or is_news or _update_contents(work.before) != _update_contents(work.game):
        yield DrawUpdate(f"update {work.revision}", is_news)


def _draw_changed_board(work: UnitOfWork, *, posts_a_message: bool) -> Iterator[DrawBoard]:
    if _board_is_outdated(work, posts_a_message=posts_a_message):
        yield DrawBoard(f"board {work.revision}")


def _notify_users(work: UnitOfWork, users_to_ping: Sequence[int]) -> Iterator[OutboxItem]:
    # The users in an imported file are not notified until the GM has confirmed the import.
    if (card := work.world.card) and work.game.people.importer is None:
        yield from _pings_and_alerts(work, card.id, users_to_ping)
        yield from _arrival_notifications(work, card.id)


def _withdraw_old_card(work: UnitOfWork) -> Iterator[WithdrawCard]:
    """Close the previous card, if its advance was undone, left unfinished or given a new card."""
    before, world = work.before.world, work.world
    if not (before.card and before.advance) or before.card_id == world.card_id:
        return
    what: Literal["advance", "test", "campaign", "card"] = "advance"
    if work.table.log_epoch != work.before.table.log_epoch:
        what = "campaign"
    elif before.advance == world.advance:
        # Confirming an import posts a new card to ping the players, but the advance still stands.
        what = "card"
    elif before.advance.start == before.advance.end:
        what = "test"
    if not (what == "card" or before.is_waiting or work.all_of(consequences.AdvanceUndone)):
        return
    key = f"withdrawn {work.revision}"
    yield WithdrawCard(key, before.card.id, work.revision, what, before.advance.end)


def _draw_changed_card(work: UnitOfWork) -> Iterator[DrawCard]:
    card, advance = work.world.card, work.world.advance
    if card and advance and _card_contents(work.before) != _card_contents(work.game):
        is_new = card.id != work.before.world.card_id and bool(
            work.all_of(consequences.RollsCalled)
        )
        key = f"card {work.revision}"
        yield DrawCard(key, card.id, work.revision, card.channel_id, is_new, advance.end)


def _time_change_needs_announcing(work: UnitOfWork) -> bool:
    """Whether an advance has arrived, stopped or got a new end, with no new card to say so."""
    before, world = work.before.world, work.world
    has_new_card = world.card_id == work.campaign.tag(work.revision)
    # A running clock extends its own advance all the time. Announcing that would flood the channel.
    by_the_clock = bool(work.all_of(consequences.ClockRan))
    if has_new_card or by_the_clock or work.game.people.importer is not None:
        return False
    return before.is_waiting != world.is_waiting or before.destination != world.destination


def _reminder_notes(work: UnitOfWork) -> Iterator[Note]:
    """Yield a note for each reminder that game time has just reached."""
    for index, (reminder, first, last, times) in enumerate(reached(work.game)):
        yield Note(
            f"note {work.revision} {index}",
            reminder.text,
            first,
            reminder.author,
            work.revision,
            times=times,
            last_minute=last,
            channel_id=reminder.thread_id,
            # A private reminder with no thread was imported, since an export leaves out thread ids.
            # It must not be posted in the channel, so it goes to its author.
            direct="only" if reminder.private and not reminder.thread_id else "no",
        )


def _announced_notes(work: UnitOfWork) -> Iterator[Note]:
    """Yield a note for each text that the use case asked to have announced."""
    for index, news in enumerate(work.all_of(consequences.Announced)):
        yield Note(
            f"note {work.revision} news {index}",
            news.text,
            news.minute,
            news.user,
            work.revision,
            direct="if possible" if work.game.player(news.user).direct_messages else "no",
        )


def _pings_and_alerts(
    work: UnitOfWork, card_id: int, users_to_ping: Sequence[int]
) -> Iterator[Ping | Alert]:
    """Ping the users who must roll, and alert those whose character just got more tired."""
    revision = work.revision
    for user in users_to_ping:
        yield Ping(f"ping {revision} {user}", card_id, user, revision)
    if work.all_of(consequences.RollsCalled):
        for user in sorted(_owners_of_more_tired_characters(work).difference(work.world.awaited)):
            yield Alert(f"alert {revision} {user}", card_id, user, revision)


def _owners_of_more_tired_characters(work: UnitOfWork) -> set[int]:
    """Return the users whose character got worse with no roll, and has not recovered since."""

    def tiredness(character: Character) -> int:
        return work.rules.sheet.readings(character.body)[0].value

    players = set()
    for happened in work.all_of(consequences.CharacterEvents):
        after = happened.character
        if after.owner and any(e.kind == "alert" and not e.withdrawn for e in happened.events):
            before = work.before.world.character(after.id)
            if before and tiredness(after) > tiredness(before):
                players.add(after.owner)
    return players


def _arrival_notifications(work: UnitOfWork, card_id: int) -> Iterator[Arrived]:
    """Tell the GM that an advance has arrived, in the cases where the GM may be away.

    Those are when a deadline has passed, and when a player makes the last roll in play by post. At
    a deadline, the players whom the bot rolled for are told too.
    """
    before, key = work.before.world, f"arrived {work.revision}"
    has_arrived = before.card_id == card_id and before.is_waiting and not work.world.is_waiting
    if passed := work.all_of(consequences.DeadlinePassed):
        yield Arrived(key, card_id, at_deadline=True)
        for user in passed[0].rolled_for:
            yield Arrived(f"{key} {user}", card_id, user, at_deadline=True)
    elif has_arrived and work.table.settings.pace == "post" and not work.is_gm:
        yield Arrived(key, card_id)


def _board_is_outdated(work: UnitOfWork, *, posts_a_message: bool) -> bool:
    if not work.table.settings.board:
        return work.before.table.settings.board
    # While the clock runs, the board may lag by a few minutes. It is redrawn at once if a new
    # message is posted, so that the two never disagree.
    if posts_a_message or _board_timer_has_fired(work):
        return True
    if work.all_of(consequences.ClockRan):
        all_happened = visible(work.all_of(consequences.CharacterEvents))
        halted = work.world.is_waiting or bool(work.world.running and work.world.running.paused)
        return halted or any(happened.events or happened.marks[1:] for happened in all_happened)
    return _board_contents(work.before) != _board_contents(work.game) or bool(
        work.all_of(consequences.Moved)
    )


def _board_timer_has_fired(work: UnitOfWork) -> bool:
    """Whether the time for the board's regular redraw has passed since the last commit."""
    running = work.before.world.running
    if not (running and running.anchor):
        return False
    upcoming = next_board_timer(running.anchor.real_time, work.caller.now)
    return upcoming.timer.key not in work.campaign.timers


def _card_contents(game: Game) -> object:
    """Return everything that the card shows, only to be compared with another game's."""
    advance, card, table = game.world.advance, game.world.card, game.table
    if not (advance and card):
        return None
    runs, characters = advance.runs, game.world.characters
    waiting = (
        (table.settings, deadline(game), card.channel_id, characters) if advance.waiting else None
    )
    ids = {run.start.id for run in runs}
    orders = [order for order in game.world.orders if order.character_id in ids]
    return (
        card.id,
        card.offers_reroll,
        advance.end,
        advance.mode,
        table.calendar,
        waiting,
        orders,
        runs,
    )


def _update_contents(game: Game) -> object:
    """Return what an update depends on besides time and the card, only to be compared."""
    running = game.world.running
    return game.world.card_id, running is not None and not running.paused


def _board_contents(game: Game) -> object:
    """Return everything that the board shows, only to be compared with another game's."""
    table, world = game.table, game.world
    clock = (
        world.clock,
        world.destination,
        world.running and (world.running.rate, world.running.paused),
    )
    secrecy = (table.settings.board, table.settings.secret_rolls, game.people.importer is None)
    rolled = _card_contents(game) if world.is_waiting else None
    return table.name, table.mechanics, table.calendar, secrecy, clock, rolled, world.characters
