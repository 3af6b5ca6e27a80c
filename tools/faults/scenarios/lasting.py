"""Discord refuses for good. The retries stop, the game goes on, and the GM finds out."""

from collections.abc import Callable
from functools import partial

from bot.services.core.stored.limits import DAYS_KEPT_AFTER_LEAVING
from tools.loopback import Channel, Message

from ..audit import audit, audit_changes
from ..stage import Stage
from ..table import ROLL_MINE, ROLL_THE_REST, Table, offers_rolls, seat_tables

HOUR = 60 * 60
DAY = 24 * HOUR


def _new_thread(stage: Stage) -> Channel:
    return stage.fake.add_thread(stage.fake.add_channel(stage.fake.add_guild()))


async def _waiting_table(stage: Stage, *, thread: bool = False) -> tuple[Table, Message]:
    channel = _new_thread(stage) if thread else None
    table = await Table.seated(stage, channel, nudge="10m", deadline="1h")
    return table, await table.open_advance()


async def _let_time_pass(table: Table, seconds: float) -> None:
    table.stage.skip(seconds)
    await table.settle()


async def _play_on_while_shut_out(table: Table, shut: Callable[[], None]) -> None:
    """The nudge and the deadline both come due where the bot can't post."""
    stage = table.stage
    shut()
    stage.tally.faults += 1
    await _let_time_pass(table, HOUR / 2)
    await _let_time_pass(table, HOUR)
    refused = [r for r in stage.fake.requests(channel=table.channel) if r.code]
    # One try each at the nudge, the card's edit, and the news of the deadline.
    stage.tally.expect(len(refused) <= 3, f"no retries, but {len(refused)} requests")
    stage.tally.expect(
        not (await table.campaign()).game.world.is_waiting, "the deadline rolls", "lost"
    )
    await audit_changes(table)


async def _gm_is_told(table: Table, cause: str, where: Channel | None = None) -> None:
    stage, stored = table.stage, table.stage.stored

    async def forgotten() -> bool:
        return not await stored.of(table.id, "notices", "text")

    await table.status(table.players[0], where)
    await table.status(table.gm, where)
    await stage.eventually(lambda: table.private_words(cause), f"the GM is told: {cause}")
    await stage.eventually(forgotten, "a notice is given once", "doubled")
    told = [message.only_for for message in table.private_words(cause)]
    stage.tally.expect(told == [table.gm], "only the GM is told, privately")


async def _card_is_replaced(table: Table, spoil: Callable[[], None]) -> None:
    """After `spoil` has put the card out of reach, the next roll must bring a working one."""
    stage, card_id = table.stage, (await table.campaign()).game.world.card.id
    before = set(table.cards(card_id))
    spoil()
    stage.tally.faults += 1
    await table.do(table.players[0], "roll")
    await table.settle()
    new = [card for card in table.cards(card_id) if card not in before]
    stage.tally.count(len(new), 1, "new cards")
    for card in new:
        stage.tally.expect(not card.pinged_user_ids, "a replacement pings nobody", "doubled")
        await table.must(table.tap(table.gm, card, ROLL_THE_REST))
        stage.tally.expect(not offers_rolls(card), "the new card works")
    await audit_changes(table)


async def deleted_card(stage: Stage) -> None:
    await stage.open()
    table, card = await _waiting_table(stage)
    await _card_is_replaced(table, lambda: stage.fake.delete_message(card))


async def archived_thread(stage: Stage) -> None:
    """The bot reopens the thread to edit the card. If it may not, it posts a new card."""
    await stage.open()
    table, card = await _waiting_table(stage, thread=True)
    before = card.text
    stage.fake.archive(table.channel)
    await table.do(table.players[0], "roll")
    await table.settle()
    stage.tally.expect(card.text != before, "the card shows the roll", "lost")
    await audit(table)

    table, _ = await _waiting_table(stage, thread=True)
    stage.fake.deny(table.channel, "send_messages")
    await _card_is_replaced(table, lambda: stage.fake.archive(table.channel))


async def deadline_out_of_reach(stage: Stage) -> None:
    """The card can't be edited when the deadline comes. **Open the card** must show the results."""
    await stage.open()
    fake, tally = stage.fake, stage.tally
    for trouble in ("archived", "archived, and the bot may not reopen it", "deleted"):
        table = await Table.seated(stage, _new_thread(stage), deadline="1h")
        card = await table.open_advance()
        if "may not" in trouble:
            fake.deny(table.channel, "send_messages")
        if trouble == "deleted":
            fake.delete_message(card)
        else:
            fake.archive(table.channel)
        tally.faults += 1
        await _let_time_pass(table, HOUR)
        [news] = await stage.eventually(partial(table.saying, "deadline passed"), "the news")
        [url] = [control["url"] for control in news.controls if "url" in control]
        linked = [message for message in table.channel.messages if url.endswith(f"/{message.id}")]
        has_results = linked and linked[0].embeds and not offers_rolls(linked[0])
        tally.expect(has_results, f"the link leads to the results ({trouble})", "lost")
        await audit_changes(table)


async def deleted_channel(stage: Stage) -> None:
    await stage.open()
    table, _ = await _waiting_table(stage)
    await _play_on_while_shut_out(table, lambda: stage.fake.delete_channel(table.channel))
    table.channel = stage.fake.add_channel(table.guild, "elsewhere")
    await _gm_is_told(table, "channel is deleted")
    await table.do(table.gm, "campaign move", name="Vigil")
    await table.open_advance()
    await audit_changes(table)


async def locked_thread(stage: Stage) -> None:
    await stage.open()
    table, _ = await _waiting_table(stage, thread=True)
    await _play_on_while_shut_out(table, lambda: stage.fake.archive(table.channel, locked=True))
    await _gm_is_told(table, "thread is locked", table.channel.parent)


async def lost_permissions(stage: Stage) -> None:
    await stage.open()
    causes = {
        "view_channel": "can't get into",
        "send_messages": "lack a permission",
        "embed_links": "lack a permission",
    }
    for permission, cause in causes.items():
        table, _ = await _waiting_table(stage)
        await _play_on_while_shut_out(
            table, lambda t=table, p=permission: stage.fake.deny(t.channel, p)
        )
        await _gm_is_told(table, cause)
    # A note that can't be posted reaches the GM instead.
    await table.must(table.remind())
    await table.open_advance()
    await _gm_is_told(table, f"Undelivered note: {next(iter(table.notes))}")


async def closed_direct_messages(stage: Stage) -> None:
    await stage.open()
    table = await Table.seated(stage)
    closed, opened, _ = table.players
    for player in (closed, opened):
        await table.do(player, "me", dm=True)
    stage.fake.close_dms(closed)
    stage.tally.faults += 1
    await table.open_advance()
    card_id, count = (await table.campaign()).game.world.card.id, stage.tally.count
    count(len(table.pings(card_id, closed.id)), 1, "pings in the channel, for want of a DM")
    count(len(stage.fake.requests("send", channel=closed.dm)), 1, "tries at a closed DM")
    count(len(opened.dm.messages + table.pings(card_id, opened.id)), 1, "pings for an open DM")
    await audit_changes(table)


async def removal_from_server(stage: Stage) -> None:
    await stage.open()
    (gone, _), (back, _) = await _waiting_table(stage), await _waiting_table(stage)
    stage.fake.remove_bot(back.guild)
    await _play_on_while_shut_out(gone, lambda: stage.fake.remove_bot(gone.guild))
    for table in (gone, back):
        await stage.eventually(lambda t=table: t.outbox("erase"), "a countdown starts", "wrong")
    await stage.bot.kill()
    stage.fake.invite_bot(back.guild)
    stage.tally.faults += 1
    stage.skip((DAYS_KEPT_AFTER_LEAVING + 1) * DAY)
    await stage.start(stage.bot)

    async def erased() -> bool:
        return await gone.campaign() is None

    await stage.eventually(erased, "the server's data is erased in the end", "wrong")
    await back.settle()
    stage.tally.expect(await back.campaign(), "a server that took the bot back keeps all", "lost")


async def removal_in_a_lost_session(stage: Stage) -> None:
    """No event tells the bot of it. The new session just leaves the server off its list."""
    await stage.open()
    fake, tally = stage.fake, stage.tally
    gone, back, kept, down = await seat_tables(stage, 4)
    with fake.gateway.outage(resumable=False):
        fake.remove_bot(gone.guild)
        fake.remove_bot(back.guild)
        fake.set_unavailable(down.guild)
    tally.faults += 1
    for table in (gone, back):
        await stage.eventually(partial(table.outbox, "erase"), "a countdown starts", "wrong")
    for table in (kept, down):
        await table.must(table.remind())
        tally.expect(not await table.outbox("erase"), "no countdown where the bot still is")

    async def is_cancelled() -> bool:
        return not await back.outbox("erase")

    with fake.gateway.outage(resumable=False):
        fake.invite_bot(back.guild)
    tally.faults += 1
    await stage.eventually(is_cancelled, "an invitation cancels the countdown", "wrong")
    stage.skip((DAYS_KEPT_AFTER_LEAVING + 1) * DAY)
    await gone.settle()
    tally.expect(await gone.campaign() is None, "the server's data is erased in the end")
    for table in (back, kept, down):
        tally.expect(await table.campaign(), "the other servers keep all", "lost")


async def player_who_left(stage: Stage) -> None:
    await stage.open()
    table = await Table.seated(stage, deadline="1h")
    card = await table.open_advance()
    leaver, *others = table.players
    del table.guild.members[leaver]
    stage.tally.faults += 1
    for player in others:
        await table.must(table.tap(player, card, ROLL_MINE))
    await _let_time_pass(table, HOUR)
    stage.tally.expect(
        not (await table.campaign()).game.world.is_waiting, "the deadline rolls", "lost"
    )
    await table.do(table.gm, "character edit", who=leaver.name, player=others[0])
    owners = {c.identity.owner for c in (await table.campaign()).game.world.characters}
    stage.tally.expect(leaver.id not in owners, "the GM hands the character over")
    await audit(table)
