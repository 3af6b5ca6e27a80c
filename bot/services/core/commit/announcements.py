"""The outbox items that a unit of work causes: what Discord must now show, and who is to be told.

Every function here takes the work as players know it, since even the time of an edit could give a
secret away.
"""

from collections.abc import Iterator, Sequence
from typing import Literal

from bot.services.core import consequences
from bot.services.core.commit.timers import board_timer, deadline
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


def caused_by(work: UnitOfWork, newly_awaited: Sequence[int]) -> list[OutboxItem]:
    items: list[OutboxItem] = [*_withdrawn_card(work), *_changed_card(work)]
    is_news = _time_is_news(work)
    if items or is_news or _on_update(work.before) != _on_update(work.game):
        items.append(DrawUpdate(f"update {work.revision}", is_news))
    items += [*_reminder_notes(work), *_news_notes(work)]
    if _board_is_outdated(work, posts_a_message=any(map(_is_a_new_message, items))):
        items.append(DrawBoard(f"board {work.revision}"))
    # Nobody whom an imported file names is notified until its GM has confirmed them.
    if (card := work.world.card) and work.game.people.importer is None:
        items += [*_pings(work, card.id, newly_awaited), *_arrivals(work, card.id)]
    return items


def _withdrawn_card(work: UnitOfWork) -> Iterator[WithdrawCard]:
    before, world = work.before.world, work.world
    if not (before.card and before.advance) or before.card_id == world.card_id:
        return
    # Confirming an import gives its open advance a new card, and takes nothing back.
    is_confirmed = work.before.people.importer is not None and before.advance == world.advance
    if is_confirmed or not (before.is_waiting or work.all_of(consequences.AdvanceUndone)):
        return
    what: Literal["advance", "test", "campaign"] = "advance"
    if work.table.log_epoch != work.before.table.log_epoch:
        what = "campaign"
    elif before.advance.start == before.advance.end:
        what = "test"
    key = f"withdrawn {work.revision}"
    yield WithdrawCard(key, before.card.id, work.revision, what, before.advance.end)


def _changed_card(work: UnitOfWork) -> Iterator[DrawCard]:
    card, advance = work.world.card, work.world.advance
    if card and advance and _on_card(work.before) != _on_card(work.game):
        is_new = card.id != work.before.world.card_id and bool(
            work.all_of(consequences.RollsCalled)
        )
        key = f"card {work.revision}"
        yield DrawCard(key, card.id, work.revision, card.channel_id, is_new, advance.end)


def _time_is_news(work: UnitOfWork) -> bool:
    """Whether time has arrived, stopped or changed destination, with no new card to say so."""
    before, world = work.before.world, work.world
    has_new_card = world.card_id == work.campaign.tag(work.revision)
    # A running clock lengthens its own card at every step, which would flood the channel.
    by_the_clock = bool(work.all_of(consequences.ClockRan))
    if has_new_card or by_the_clock or work.game.people.importer is not None:
        return False
    return before.is_waiting != world.is_waiting or before.destination != world.destination


def _reminder_notes(work: UnitOfWork) -> Iterator[Note]:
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
            # It was set in a private thread that an export has lost.
            direct="only" if reminder.private and not reminder.thread_id else "no",
        )


def _news_notes(work: UnitOfWork) -> Iterator[Note]:
    for index, news in enumerate(work.all_of(consequences.Announced)):
        yield Note(
            f"note {work.revision} news {index}",
            news.text,
            news.minute,
            news.user,
            work.revision,
            direct="if possible" if work.game.player(news.user).direct_messages else "no",
        )


def _pings(work: UnitOfWork, card_id: int, newly_awaited: Sequence[int]) -> Iterator[Ping | Alert]:
    revision = work.revision
    for user in newly_awaited:
        yield Ping(f"ping {revision} {user}", card_id, user, revision)
    if work.all_of(consequences.RollsCalled):
        for user in sorted(_players_of_the_more_tired(work).difference(work.world.awaited)):
            yield Alert(f"alert {revision} {user}", card_id, user, revision)


def _players_of_the_more_tired(work: UnitOfWork) -> set[int]:
    """Those whose character took a turn for the worse, and has not slept it off since."""

    def tiredness(character: Character) -> int:
        return work.rules.sheet.readings(character.body)[0].value

    players = set()
    for story in work.all_of(consequences.CharacterEvents):
        after = story.character
        if after.owner and any(e.kind == "alert" and not e.withdrawn for e in story.events):
            before = work.before.world.character(after.id)
            if before and tiredness(after) > tiredness(before):
                players.add(after.owner)
    return players


def _arrivals(work: UnitOfWork, card_id: int) -> Iterator[Arrived]:
    """The GM may be away when a deadline passes, or when the last roll comes in by post."""
    before, key = work.before.world, f"arrived {work.revision}"
    has_arrived = before.card_id == card_id and before.is_waiting and not work.world.is_waiting
    if passed := work.all_of(consequences.DeadlinePassed):
        yield Arrived(key, card_id, at_deadline=True)
        for user in passed[0].rolled_for:
            yield Arrived(f"{key} {user}", card_id, user, at_deadline=True)
    elif has_arrived and work.table.settings.pace == "post" and not work.is_gm:
        yield Arrived(key, card_id)


def _is_a_new_message(item: OutboxItem) -> bool:
    return isinstance(item, Note) or (isinstance(item, DrawCard) and item.new)


def _board_is_outdated(work: UnitOfWork, *, posts_a_message: bool) -> bool:
    if not work.table.settings.board:
        return work.before.table.settings.board
    # Under a running clock the board lags by a few minutes, but never behind a newer message.
    if posts_a_message or _boards_timer_has_fired(work):
        return True
    if work.all_of(consequences.ClockRan):
        stories = visible(work.all_of(consequences.CharacterEvents))
        halted = work.world.is_waiting or bool(work.world.running and work.world.running.paused)
        return halted or any(story.events or story.marks[1:] for story in stories)
    return _on_board(work.before) != _on_board(work.game) or bool(work.all_of(consequences.Moved))


def _boards_timer_has_fired(work: UnitOfWork) -> bool:
    running = work.before.world.running
    if not (running and running.anchor):
        return False
    next_timer, _ = board_timer(running.anchor[0], work.caller.now)
    return next_timer.key not in work.campaign.timers


def _on_card(game: Game) -> object:
    """All that the card shows, as a value to compare."""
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


def _on_update(game: Game) -> object:
    """What an update depends on, apart from the time and all that is on the card."""
    running = game.world.running
    return game.world.card_id, running is not None and not running.paused


def _on_board(game: Game) -> object:
    """All that the board shows, as a value to compare."""
    table, world = game.table, game.world
    clock = (
        world.clock,
        world.destination,
        world.running and (world.running.rate, world.running.paused),
    )
    secrecy = (table.settings.board, table.settings.secret_rolls, game.people.importer is None)
    rolled = _on_card(game) if world.is_waiting else None
    return table.name, table.mechanics, table.calendar, secrecy, clock, rolled, world.characters
