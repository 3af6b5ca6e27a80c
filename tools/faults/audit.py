"""Compares what a table did, what it was told, what is stored and what Discord shows."""

import asyncio
from collections import Counter

from bot.services.core.stored.codec import unpack_snapshot
from bot.services.core.stored.game import Campaign
from rules.gametime import HOUR

from .table import ADVANCE_HOURS, Table, offers_rolls, was_accepted


async def audit(*tables: Table, nudges: int = 0) -> None:
    """Check the changes, and the messages that they should have led to.

    `nudges` is how many further pings each player may have had for one advance.
    """
    for table in tables:
        await audit_changes(table)
        await _audit_messages(table, nudges)


async def audit_changes(table: Table, *, undone: int = 0) -> None:
    """`undone` is how many of the table's advances were taken back."""
    await table.settle()
    tally, campaign = table.stage.tally, await table.campaign()
    receipts, game = await _receipts(table), campaign.game
    for change in filter(was_accepted, table.changes):
        tally.changes += 1
        tally.expect(change.id in receipts, "an acknowledged change is stored", "lost")
    for change in table.changes:
        if change.reply_text and not was_accepted(change):
            tally.expect(
                change.id not in receipts, f"a refusal changes nothing: {change.reply_text}"
            )

    advances = sum(advance.id in receipts for advance in table.advances) - undone
    heading_to = game.world.advance.end if game.world.advance else game.world.clock
    tally.count(heading_to - table.start, advances * ADVANCE_HOURS * HOUR, "minutes advanced")
    await audit_records(table)


async def audit_records(table: Table) -> None:
    campaign = await table.campaign()
    await _audit_wholeness(table, campaign)
    await _audit_dice(table, campaign)


async def note_unrecorded(table: Table) -> None:
    """Call after a kill. A card still in the outbox may just have gone out as a reply."""
    table.unrecorded |= {r["card_id"] for r in await table.outbox("card") if r.get("new")}


async def _receipts(table: Table) -> dict[int, int]:
    """The revision that each interaction made."""
    return dict(await table.stage.stored.of(table.id, "receipts", "interaction_id, revision"))


async def _audit_wholeness(table: Table, campaign: Campaign) -> None:
    """A campaign keeps count of its own rows. If half a commit was stored, the counts differ."""
    tally, stored = table.stage.tally, table.stage.stored
    counted = {"receipts": campaign.revision, "steps": campaign.last_step}
    for name, wanted in counted.items():
        [(found,)] = await stored.of(table.id, name, "count(*)")
        tally.count(found, wanted, f"rows in {name}")
    tally.count(len(await stored.log(table.id)), campaign.log_size, "entries in the log")
    deadlines = [key for key in campaign.timers if key.startswith("deadline")]
    tally.count(len(await table.outbox("deadline")), len(deadlines), "deadlines")


async def _audit_dice(table: Table, campaign: Campaign) -> None:
    """Each die of every advance was rolled once, or once more for a Fate point."""
    stored, tally, rolled = table.stage.stored, table.stage.tally, Counter()
    for epoch, character, entry in await stored.log(table.id):
        if epoch == campaign.game.table.log_epoch and entry["action"] != "spent Fate":
            for event in entry.get("events", ()):
                if event.get("roll_key") and not event.get("withdrawn"):
                    rolled[character, event["roll_key"]] += 1
    # Each earlier advance is in the undo step of the one that followed it.
    steps = await stored.of(table.id, "steps", "ruleset, snapshot")
    worlds = [campaign.game.world, *(unpack_snapshot(*step).world for step in steps)]
    kept = {
        (run.start.id, key)
        for world in worlds
        for run in (world.advance.runs if world.advance else ())
        for key, die in run.rolls.items()
        if die.faces and not die.replaces
    }
    for character, key in kept | rolled.keys():
        tally.count(rolled[character, key], 1, f"rolls of {key} in the log")


async def _audit_messages(table: Table, nudges: int) -> None:
    tally, game = table.stage.tally, (await table.campaign()).game
    receipts = await _receipts(table)
    revisions = [receipts[advance.id] for advance in table.advances if advance.id in receipts]
    for revision in revisions:
        _audit_card(table, table.id + revision, nudges)
        # Every row's fake Discord runs on this event loop, and a long audit would freeze them all.
        await asyncio.sleep(0)
    for text, note in table.notes.items():
        passed = note.id in receipts and receipts[note.id] < max(revisions, default=0)
        tally.count(len(table.saying(text)), int(passed), "messages with a note")
    if game.world.card and (cards := table.cards(game.world.card.id)):
        tally.expect(offers_rolls(cards[-1]) == game.world.is_waiting, "the card is up to date")
        answered = game.world.card.answered.keys() - {table.gm.id}
        table.asked.setdefault(game.world.card.id, (*game.world.awaited, *answered))
    for card_id, users in table.asked.items():
        for user in users:
            tally.expect(table.pings(card_id, user), "each awaited player is pinged", "lost")


def _audit_card(table: Table, card_id: int, nudges: int) -> None:
    tally, cards = table.stage.tally, table.cards(card_id)
    repeated = card_id in table.unrecorded and len(cards) > 1 and cards[0].nonce is None
    tally.repeats += repeated
    tally.count(len(cards) - repeated, 1, "cards for an advance")
    for player in table.players:
        pings = len(table.pings(card_id, player.id))
        tally.expect(pings <= 1 + nudges + repeated, "one ping for an advance", "doubled")
