"""Things that happen in the same instant. Each must have exactly one effect."""

import asyncio

from tools.loopback import Interaction

from ..audit import audit, audit_changes
from ..stage import Stage
from ..table import (
    ROLL_MINE,
    ROLL_ONE,
    SPEND_FATE,
    Table,
    drawing,
    offers_rolls,
    seat_tables,
    was_accepted,
)


async def _tables(stage: Stage, **settings: str) -> list[Table]:
    await stage.open()
    return await seat_tables(stage, stage.size(20, 3), **settings)


async def _race(table: Table, *rivals: Interaction) -> int:
    """Deliver them in one write, in either order, and return how many were accepted."""
    table.stage.tally.faults += 1
    await table.send(*table.stage.random.sample(rivals, len(rivals)))
    await table.settle()
    return sum(map(was_accepted, rivals))


async def double_taps(stage: Stage) -> None:
    for table in await _tables(stage):
        card = await table.open_advance()
        ash, bel, cyr = table.players
        # One failure, so that Spend Fate has nothing to ask.
        await table.do(cyr, "roll", dice="99")
        await table.settle()
        for player, tag in ((ash, ROLL_MINE), (bel, ROLL_ONE), (cyr, SPEND_FATE)):
            before = (await table.campaign()).revision
            await _race(table, table.tap(player, card, tag), table.tap(player, card, tag))
            effects = (await table.campaign()).revision - before
            stage.tally.count(effects, 1, f"effects of a double tap on {tag}")
        await audit_changes(table)


async def taps_at_the_deadline(stage: Stage) -> None:
    for table in await _tables(stage, deadline="1h"):
        card = await table.open_advance()
        tap = table.tap(table.players[0], card, ROLL_MINE)
        [deadline] = await table.outbox("deadline")
        stage.skip(deadline["due"] - stage.now - 0.1)
        await asyncio.sleep(0.1 + stage.random.uniform(-0.005, 0.005))
        await _race(table, tap)
        await stage.eventually(lambda t=table: t.saying("deadline passed"), "the deadline rolls")
        await audit(table)
        stage.tally.count(len(table.saying("deadline passed")), 1, "deadline messages")


async def two_gms(stage: Stage) -> None:
    """The second extends the first one's advance, so each counts once, on one card."""
    for table in await _tables(stage):
        second = stage.fake.add_user(table.guild, "co-GM")
        await table.do(table.gm, "campaign gm", user=second)
        accepted = await _race(table, table.advance(), table.advance(second))
        stage.tally.count(accepted, 2, "advances accepted")
        await audit_changes(table)
        campaign, cards = await table.campaign(), table.cards()
        stage.tally.count(len(cards), 1, "cards")
        shown = [drawing(card.controls)[1] for card in cards]
        stage.tally.expect(shown == [campaign.revision], "the card shows both advances")


async def undo_against_a_roll(stage: Stage) -> None:
    for table in await _tables(stage):
        before = (await table.campaign()).game.world.characters
        card = await table.open_advance()
        await _race(
            table, table.command(table.gm, "undo"), table.tap(table.players[0], card, ROLL_MINE)
        )
        await audit_changes(table, undone=1)
        after = (await table.campaign()).game.world.characters
        stage.tally.expect(after == before, "the undo takes back the roll as well")
        stage.tally.expect(not offers_rolls(card), "the card is withdrawn")


async def repeated_interactions(stage: Stage) -> None:
    tables = await _tables(stage)

    async def deliver_again() -> None:
        for table in tables:
            stage.fake.deliver(*table.changes)
            stage.tally.faults += len(table.changes)
            # A change that comes after the repeats waits its turn behind them.
            await table.do(table.gm, "campaign settings", name=f"Vigil {len(table.changes)}")

    for table in tables:
        await table.must(table.remind())
        advance = table.advance()
        await _race(table, advance, advance)
        card = await table.answered(advance)
        tap = table.tap(table.players[0], card, ROLL_ONE)
        await _race(table, tap, tap)
    await deliver_again()
    for table in tables:
        await table.settle()
    await stage.restart()
    await deliver_again()
    for table in tables:
        await audit_changes(table)
        revision = (await table.campaign()).revision
        stage.tally.count(revision, len(table.changes), "changes stored")
