"""What Discord should be shown at once, because of a unit of work."""

from collections.abc import Iterator
from typing import Any

from bot.services.core import events
from bot.services.core.commit.timers import board_timer, deadline, needed
from bot.services.core.projection import visible
from bot.services.core.stored.game import Game, Reminder
from bot.services.core.stored.outbox_items import OutboxItem, OutboxKind
from bot.services.core.unit_of_work import UnitOfWork
from rules.engine.advance import Advance


def caused_by(work: UnitOfWork, pinged: list[int]) -> Iterator[OutboxItem]:
    """`work` is as players know it, since even the time of an edit could betray a secret."""
    before, world, revision = work.before.world, work.world, work.revision

    def item(kind: OutboxKind, part: object = "", **fields: Any) -> OutboxItem:
        return OutboxItem(kind, f"{kind} {revision} {part}".strip(), revision=revision, **fields)

    same_card, called = before.card_id == world.card_id, bool(work.all_of(events.RollsCalled))
    # Confirming an import gives its open advance a new card, and takes nothing back.
    is_confirmed = work.before.people.importer is not None and before.advance == world.advance
    is_gone = before.is_waiting or work.all_of(events.AdvanceUndone)
    taken_back = not same_card and is_gone and not is_confirmed
    if before.card and before.advance and taken_back:
        text = _why_withdrawn(work, before.advance)
        yield item("card", "withdrawn", card_id=before.card.id, text=text)
    if world.card and world.advance and _on_card(work.before) != _on_card(work.game):
        yield item(
            "card",
            card_id=world.card.id,
            text=f"Up to {work.moment(world.advance.end)}. /log has the rolls.",
            new=called and not same_card,
            channel_id=world.card.channel_id,
        )
    if _a_nudge_is_outdated(work):
        yield item("answered", text=_instead_of_a_nudge(work, taken_back=bool(taken_back)))
    if _board_is_outdated(work):
        yield item("board")
    for index, fields in enumerate(_notes(work)):
        yield item("note", index, **fields)
    if work.game.people.importer is not None or world.card is None:
        return
    for user in pinged:
        yield item("ping", user, card_id=world.card.id, user=user)
    for user in sorted(_alerted(work).difference(pinged)) if called else ():
        yield item("alert", user, card_id=world.card.id, user=user)
    arrived = same_card and before.is_waiting and not world.is_waiting
    if passed := work.all_of(events.DeadlinePassed):
        text = "The deadline passed, so I rolled the rest."
        yield item("arrived", card_id=world.card.id, text=text)
        for user in passed[0].rolled_for:
            yield item("arrived", user, card_id=world.card.id, user=user, text=text)
    elif arrived and work.table.settings.pace == "post" and not work.is_gm:
        yield item("arrived", card_id=world.card.id, text="Everyone has rolled.")


def _why_withdrawn(work: UnitOfWork, advance: Advance) -> str:
    is_a_test = advance.start == advance.end
    end = work.before.table.calendar.moment(advance.end)
    what = f"The test at {end}" if is_a_test else f"The advance to {end}"
    if work.table.log_epoch != work.before.table.log_epoch:
        return f"{what} belonged to the campaign that was here before."
    return f"{what} was taken back."


def reminders_reached(work: UnitOfWork) -> Iterator[tuple[Reminder, int, str]]:
    """Each reminder that the clock has reached, with its first minute and its time in words."""
    clock = work.world.clock
    for reminder in work.table.reminders:
        first = reminder.next_due(work.world.reminded_until)
        if first is None or first > clock:
            continue
        when = work.moment(first)
        if reminder.every and (repeats := (clock - first) // reminder.every):
            last = work.moment(first + repeats * reminder.every)
            when = f"{repeats + 1:,} times, {when} to {last}"
        yield reminder, first, when


def _notes(work: UnitOfWork) -> Iterator[dict[str, Any]]:
    """Each reminder that the clock has reached, and any other news for the channel."""
    for reminder, first, when in reminders_reached(work):
        direct = "only" if reminder.private and not reminder.thread_id else "no"
        place = {"channel_id": reminder.thread_id, "direct": direct}
        yield {
            "user": reminder.author,
            "text": reminder.text,
            "when": when,
            "minute": first,
        } | place
    for news in work.all_of(events.Announced):
        direct = "if possible" if work.game.player(news.user).direct_messages else "no"
        said = {"text": news.text, "when": work.moment(news.minute), "minute": news.minute}
        yield said | {"user": news.user, "direct": direct}


def _alerted(work: UnitOfWork) -> set[int]:
    return {
        story.character.owner
        for story in work.all_of(events.Happened)
        if story.character.owner
        and any(e.kind == "alert" and not e.withdrawn for e in story.events)
    }


def _on_card(game: Game) -> object:
    """All that the card shows."""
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


def _a_nudge_is_outdated(work: UnitOfWork) -> bool:
    """Whether one that has fallen due loses its timer."""
    card, minutes, now = work.before.world.card, work.before.table.settings.nudge, work.caller.now
    if not (
        card and minutes and card.asked_at + minutes * 60 <= now and work.before.world.is_waiting
    ):
        return False
    timers = needed(work.with_game(work.before))
    gone_out = {timer.key for timer, due in timers if timer.kind == "nudge" and due <= now}
    return bool(gone_out and gone_out.difference(timer.key for timer, _ in needed(work)))


def _instead_of_a_nudge(work: UnitOfWork, *, taken_back: bool) -> str:
    if taken_back:
        return "This advance was taken back."
    if work.all_of(events.DeadlinePassed):
        return "I rolled these at the deadline."
    if work.world.is_waiting:
        return "This nudge is over. The card has the latest."
    return "Done: nothing is left to roll."


def _board_is_outdated(work: UnitOfWork) -> bool:
    if not work.table.settings.board:
        return work.before.table.settings.board
    running = work.before.world.running
    if running and running.anchor:
        coming, _ = board_timer(running.anchor[0], work.caller.now)
        if coming.key not in work.campaign.timers:
            return True
    if work.all_of(events.ClockRan):
        stories = visible(work.all_of(events.Happened))
        halted = work.world.is_waiting or bool(work.world.running and work.world.running.paused)
        return halted or any(story.events or story.marks[1:] for story in stories)
    return _on_board(work.before) != _on_board(work.game) or bool(work.all_of(events.Moved))


def _on_board(game: Game) -> object:
    table, world = game.table, game.world
    clock = (
        world.clock,
        world.destination,
        world.running and (world.running.rate, world.running.paused),
    )
    secrecy = (table.settings.board, table.settings.secret_rolls, game.people.importer is None)
    rolled = _on_card(game) if world.is_waiting else None
    return table.name, table.mechanics, table.calendar, secrecy, clock, rolled, world.characters
