"""Messages as Discord keeps them: who is mentioned, who can see them, and what is edited."""

import sqlite3
from contextlib import closing

from bot.services.core.stored.limits import MAX_GMS
from bot.services.notifications.placed_messages import BOARD
from tools.loopback import Message

from ..audit import audit, audit_changes
from ..stage import Stage
from ..table import ROLL_MINE, STATS, Table, offers_rolls

HOUR = 60 * 60
CROWD = 80


async def mentions_after_edits(stage: Stage) -> None:
    await stage.open()
    table = await Table.seated(stage)
    card, (ash, bel, cyr) = await table.open_advance(), table.players
    for answer, left in [
        (table.tap(ash, card, ROLL_MINE), {bel.id, cyr.id}),
        (table.command(bel, "roll"), {cyr.id}),
    ]:
        await table.must(answer)
        await table.settle()
        stage.tally.faults += 1
        stage.tally.expect(card.mentioned_user_ids == left, "the awaited stay mentioned", "lost")
    await audit(table)


async def crowded_deadline(stage: Stage) -> None:
    """The fake refuses a message of over 2,000 characters or 100 mentions, as Discord does."""
    await stage.open()
    table = await Table.seated(stage, players=CROWD, nudge="1h", deadline="2h")
    gms = [table.gm, *(stage.fake.add_user(table.guild) for _ in range(MAX_GMS - 1))]
    for gm in gms[1:]:
        await table.do(table.gm, "campaign gm", user=gm)
    await table.open_advance()
    for what, users in [("nudge", table.players), ("deadline", gms + table.players)]:
        before = len(table.channel.messages)
        stage.skip(HOUR)
        await table.settle()
        stage.tally.faults += 1
        pinged = [user for new in table.channel.messages[before:] for user in new.pinged_user_ids]
        for user in users:
            stage.tally.count(pinged.count(user.id), 1, f"pings at the {what}")
    await audit(table, nudges=1)


async def answered_nudges(stage: Stage) -> None:
    await stage.open()
    table, expect = await Table.seated(stage, nudge="1h", deadline="2h"), stage.tally.expect
    ash, bel, cyr = table.players
    await table.do(cyr, "me", dm=True)
    card = await table.open_advance()
    stage.skip(HOUR)
    await table.settle()
    [nudge], [_, letter] = table.saying("Still waiting"), cyr.dm.messages
    await stage.restart()
    stage.fake.inject(503, route="edit", times=2)
    stage.tally.faults += 2
    await table.must(table.tap(ash, card, ROLL_MINE))
    await table.settle()
    expect(nudge.mentioned_user_ids == {bel.id, cyr.id}, "the nudge names who is left", "lost")
    expect(offers_rolls(nudge) and not letter.edits, "the others' nudges stand")
    stage.skip(HOUR)
    await table.settle()
    expect(not (nudge.controls or letter.controls), "the nudges lose their buttons", "lost")
    expect("I rolled for you" in cyr.dm.messages[-1].text, "a direct message of the deadline")
    [news] = table.saying("deadline passed")
    expect(news.pinged_user_ids == {table.gm.id, bel.id}, "those rolled for are told", "lost")
    await audit_changes(table)


async def private_follow_ups(stage: Stage) -> None:
    """What is said of a hidden NPC stays private, whether or not the command was deferred."""
    await stage.open()
    table = await Table.seated(stage)

    def secrets() -> list[Message]:
        return [message for message in table.channel.history if "Lurker" in message.text]

    await table.do(table.gm, "character add", name="Lurker", stats=STATS, npc=True)
    await table.do(table.gm, "sleep", who="Ash, Lurker")
    await stage.eventually(lambda: len(secrets()) >= 2, "the news of the hidden NPC")
    public_before = len(table.saying("Ash"))
    with closing(sqlite3.connect(stage.stored.file)) as other:
        other.execute("BEGIN IMMEDIATE")
        stage.fake.deliver(slow := table.command(table.gm, "wake", who="Ash, Lurker"))
        await stage.eventually(lambda: slow.response, "an acknowledgement", "wrong")
    stage.tally.faults += 1
    await stage.eventually(lambda: len(secrets()) >= 3, "the news of the hidden NPC")
    stage.tally.count(len(secrets()), 3, "messages about the hidden NPC")
    stage.tally.expect({m.only_for for m in secrets()} == {table.gm}, "only the GM sees them")
    stage.tally.count(len(table.saying("Ash")), public_before + 1, "public messages about Ash")
    await audit_changes(table)


async def board_edits(stage: Stage) -> None:
    await stage.open()
    table, fake = await Table.seated(stage, board=True), stage.fake

    async def board_after(command: str) -> Message:
        await table.do(table.gm, command, who="Ash")
        await table.settle()
        places = dict(await stage.stored.of(table.id, "messages", "card_id, message_id"))
        stage.tally.require(BOARD in places, "the board is remembered", "lost")
        return next(m for m in table.channel.history if m.id == places[BOARD])

    board = await board_after("sleep")
    asleep, posts = board.text, len(fake.requests("send"))
    fault = fake.inject(503, route="edit", times=1)
    await board_after("wake")
    stage.tally.faults += fault.hits
    stage.tally.expect(board.text != asleep, "the board is edited after a failure", "lost")
    fake.delete_message(board)
    stage.tally.faults += 1
    stage.tally.expect(await board_after("sleep") is not board, "a deleted board is replaced")
    stage.tally.count(len(fake.requests("send")), posts + 1, "boards posted")
    await audit_changes(table)
