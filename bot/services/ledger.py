"""Turns a finished turn into one transaction: the game, its undo step, log and reminders."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from bot.services import clock, reminders
from bot.services.codec import adapter, snapshot, to_json
from bot.services.entries import EVENTS_PER_ENTRY, MARKS_PER_ENTRY, Audience, Entry
from bot.services.model import Campaign, Game, Step
from bot.services.reminders import Reminder
from bot.services.turn import Turn
from bot.store.writes import Op, Write

# A command's own reply usually shows what it caused. The dispatcher steps in after this long
# only if the process died before saying whether it did.
REPLY_SECONDS = 20


class Commit(NamedTuple):
    campaign: Campaign
    writes: list[Write]
    announcements: list[Reminder]
    earliest_due: float | None


def close(turn: Turn) -> Commit:
    now = turn.caller.now
    pinged = _start_round(turn)
    announcements = list(reminders.announcements(turn, pinged))
    game = turn.game
    told, running = max(game.notes_told_until, game.clock), clock.anchored(game, now)
    if (told, running) != (game.notes_told_until, game.running):
        turn.update(notes_told_until=told, running=running)

    before, writes = turn.campaign, list(turn.writes)
    timers = {timer.key: (timer, due) for timer, due in reminders.timers(turn)}
    soon = now if turn.caller.user_id is None else now + REPLY_SECONDS
    added = [timer for key, timer in timers.items() if key not in before.timers]
    added += [(announcement, soon) for announcement in announcements]
    writes += [reminders.drop(before.id, key) for key in before.timers if key not in timers]
    writes += [reminders.add(before.id, before.guild_id, reminder, due) for reminder, due in added]

    depth = before.depth + bool(turn.step)
    if before.top > before.depth and not turn.keeps_redo:
        writes.append(Write(Op.DROP_STEPS_ABOVE, {"campaign_id": before.id, "depth": before.depth}))
    if turn.step:
        writes.append(step_row(before.id, depth, turn.step, turn.opening))

    log = log_rows(before, turn.game.book, _entries(turn))
    newcomers = _people(turn).difference(before.people)
    after = replace(
        before,
        game=turn.game,
        revision=turn.revision,
        depth=depth,
        top=before.top if turn.keeps_redo else depth,
        log_size=before.log_size + len(log),
        timers=tuple(timers),
        people=(*before.people, *newcomers),
    )
    writes += log
    writes += [Write(Op.ADD_PERSON, {"campaign_id": after.id, "user_id": u}) for u in newcomers]
    writes += [write for text in turn.notices for write in notice_rows(after.id, text)]
    writes += _campaign_rows(after, turn.caller.interaction_id)
    return Commit(after, writes, announcements, min((due for _, due in added), default=None))


def step_row(campaign_id: int, depth: int, step: Step, other_side: Game) -> Write:
    row: dict[str, object] = {"campaign_id": campaign_id, "depth": depth, "step": to_json(step)}
    return Write(
        Op.ADD_STEP, row | {"ruleset": other_side.ruleset, "snapshot": snapshot(other_side)}
    )


def log_rows(campaign: Campaign, book: int, entries: Iterable[Entry]) -> list[Write]:
    return [
        Write(
            Op.ADD_LOG,
            {
                "campaign_id": campaign.id,
                "book": book,
                "position": position,
                # In a column and not in the entry, so that one statement can forget a user.
                "actor_id": entry.actor,
                "character_id": entry.character_id,
                "audience": int(entry.audience),
                "entry": adapter(Entry).dump_json(entry, exclude={"actor"}).decode(),
            },
        )
        for position, entry in enumerate(entries, campaign.log_size)
    ]


def notice_rows(campaign_id: int, text: str) -> list[Write]:
    row = {"campaign_id": campaign_id, "text": text}
    return [Write(Op.DROP_NOTICE, row), Write(Op.ADD_NOTICE, row)]


def _campaign_rows(campaign: Campaign, interaction_id: int | None) -> list[Write]:
    ruleset = campaign.game.ruleset
    row = {
        "channel_id": campaign.channel_id,
        "ruleset": ruleset,
        "document": to_json(campaign, ruleset),
    }
    receipt = {
        "campaign_id": campaign.id,
        "revision": campaign.revision,
        "interaction_id": interaction_id,
    }
    if campaign.revision == 1:
        save = Write(Op.ADD_CAMPAIGN, row | {"id": campaign.id, "guild_id": campaign.guild_id})
    else:
        save = Write(Op.SAVE_CAMPAIGN, row | {"campaign": campaign.id})
    return [save, Write(Op.ADD_RECEIPT, receipt)]


def _start_round(turn: Turn) -> list[int]:
    """Restart the timers if anyone is newly asked to roll, and return whom to ping."""
    card, old = turn.game.card, turn.opening.card
    if card is None or not (awaited := turn.game.awaited):
        return []
    already = turn.opening.awaited if old and old.id == card.id else []
    asked = [user for user in awaited if turn.calls_for_rolls or user not in already]
    if asked or not old or old.round != card.round:
        turn.update(
            card=replace(card, round=turn.revision, asked_at=turn.caller.now, asked=tuple(awaited))
        )
    return [user for user in asked if turn.calls_for_rolls or user != turn.caller.user_id]


def _entries(turn: Turn) -> Iterator[Entry]:
    head = (turn.caller.now, turn.opening.clock, turn.action, turn.caller.user_id)
    said = False
    for character, events, marks in turn.happenings:
        audience = Audience.GM if character.hidden or turn.secret else Audience.EVERYONE
        said |= bool(events) and (turn.secret or not character.hidden)
        if len(marks) > MARKS_PER_ENTRY:
            marks = [marks[0], *marks[1 - MARKS_PER_ENTRY :]]
        for start in range(0, len(events) or bool(marks), EVENTS_PER_ENTRY):
            yield Entry(
                *head,
                audience if events else Audience.NOBODY,
                character.id,
                character.name,
                character.hidden,
                turn.veil,
                tuple(events[start : start + EVENTS_PER_ENTRY]),
                () if start else tuple(marks),
            )
    if turn.action and not said and (turn.step or turn.caller.user_id):
        yield Entry(*head, Audience.GM if turn.secret else Audience.EVERYONE)


def _people(turn: Turn) -> set[int]:
    game = turn.game
    owners = (character.identity.owner for character in game.characters)
    authors = (note.author for note in game.notes)
    return set(filter(None, (turn.caller.user_id, *game.gms, *game.players, *owners, *authors)))
