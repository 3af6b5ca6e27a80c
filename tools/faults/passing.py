"""Discord fails for a while. Everything still arrives, once."""

import sqlite3
from collections.abc import Callable, Iterable
from contextlib import closing
from itertools import pairwise

from tools.loopback import Fault, Interaction, Message
from tools.loopback.faults import Effect

from .audit import audit
from .prelude import TIME_OUT
from .stage import Stage, together
from .table import Table, seat_tables

REPLY = ("callback", "followup")
# discord.py gives up on a 429 after this many tries.
LIBRARY_TRIES = 5


async def _advance_through(
    stage: Stage, effect: Effect, route: Iterable[str], times: int = 1
) -> Table:
    """An advance with a note and a roll, so that there is a reply, a send and an edit to fail."""
    table = await Table.seated(stage)
    await table.must(table.remind())
    fault = stage.fake.inject(effect, route=route, channel=table.channel, times=times)
    stage.fake.deliver(table.advance())
    await stage.eventually(lambda: table.saying("heading to"), "the card arrives")
    await table.settle()
    await table.do(table.gm, "roll", who="party")
    await table.settle()
    _count(stage, fault)
    await audit(table)
    return table


def _count(stage: Stage, fault: Fault) -> None:
    stage.tally.faults += fault.hits
    stage.tally.expect(fault.hits, "the bot makes the request that was to fail")


async def rate_limits(stage: Stage) -> None:
    await stage.open()
    await together(
        *(
            _advance_through(stage, 429, route, times)
            for route in ("callback", "send", "edit")
            for times in (1, LIBRARY_TRIES + 1)
        )
    )


async def server_errors(stage: Stage) -> None:
    await stage.open()
    tries = stage.size(3, 2)
    table, *_ = await together(
        _advance_through(stage, 503, "send", tries),
        *(
            _advance_through(stage, status, route)
            for status in (500, 502, 503, 504)
            for route in ("callback", "send", "edit")
        ),
    )
    times = [request.at for request in stage.fake.requests("send", channel=table.channel)]
    gaps = [later - earlier for earlier, later in pairwise(times)]
    backs_off = all(gap > 1.9 * 2**number for number, gap in enumerate(gaps[:tries]))
    stage.tally.expect(backs_off, f"retries wait 2, 4, 8 seconds, not {gaps}")


async def time_outs(stage: Stage) -> None:
    await stage.open(**{TIME_OUT: "3"})
    await together(*(_advance_through(stage, "hang", r) for r in (REPLY, "send", "edit")))


async def lost_answers(stage: Stage) -> None:
    """The request takes effect, and the bot never hears so."""
    await stage.open(**{TIME_OUT: "3"})
    await together(
        _card_with_lost_answer(stage),
        *(
            _advance_through(stage, effect, route)
            for effect in ("cut", "lose_answer")
            for route in ("callback", "send", "edit")
        ),
    )


async def _card_with_lost_answer(stage: Stage) -> None:
    """Everyone rolls before the second try, which finds the first one's card out of date."""
    table = await Table.seated(stage)
    fault = stage.fake.inject("cut", route="send", channel=table.channel, times=1)
    advance = table.advance()
    advance.expire()
    stage.fake.deliver(advance)
    await stage.eventually(lambda: fault.hits, "the card is sent")
    await table.do(table.gm, "roll", who="party")
    _count(stage, fault)
    await audit(table)


async def dropped_gateway(stage: Stage) -> None:
    await stage.open()
    gateway = stage.fake.gateway
    for resumable in (True, False):
        table = await Table.seated(stage, nudge="5m")
        card, identifies = await table.open_advance(), gateway.identifies
        gateway.drop(resumable=resumable)
        stage.tally.faults += 1
        stage.skip(5 * 60)
        if not resumable:
            await stage.eventually(lambda n=identifies: gateway.identifies > n, "it reconnects")
        await stage.eventually(lambda t=table: t.saying("Still waiting"), "the nudge arrives")
        await table.must(table.tap(table.players[0], card, "Roll mine"))
        await table.settle()
        stage.tally.count(len(table.saying("Still waiting")), 1, "nudges")
        await audit(table, nudges=1)


async def expired_interactions(stage: Stage) -> None:
    await stage.open()
    table = await Table.seated(stage)

    async def unanswerable(change: Interaction, shown: Callable[[], object], promise: str) -> None:
        change.expire()
        stage.fake.deliver(change)
        stage.tally.faults += 1
        await stage.eventually(shown, promise)

    adjust = table.command(table.gm, "adjust", who="Ash", note="a bad dream")
    await unanswerable(adjust, lambda: table.saying("a bad dream"), "the table sees the change")
    await unanswerable(table.advance(), lambda: table.saying("heading to"), "the card is posted")
    [card] = table.saying("heading to")
    rest = table.tap(table.gm, card, "Roll the rest")
    await unanswerable(rest, lambda: "heading to" not in card.text, "the card is redrawn")
    await audit(table)
    stage.tally.count(len(table.saying("a bad dream")), 1, "reports of the change")


async def slow_commands(stage: Stage) -> None:
    """Another program holds the write lock until the bot has deferred."""
    await stage.open()
    table = await Table.seated(stage)

    async def slowly(change: Interaction) -> Message:
        with closing(sqlite3.connect(stage.stored.file)) as other:
            other.execute("BEGIN IMMEDIATE")
            stage.fake.deliver(change)
            await stage.eventually(lambda: change.response, "an acknowledgement", "wrong")
        stage.tally.faults += 1
        stage.tally.require(change.response.name.startswith("deferred"), "a slow command defers")
        answer = await table.answered(change)
        await table.settle()
        return answer

    stage.tally.expect((await slowly(table.remind())).private, "a private answer stays private")
    # The deferral arrives, and its answer doesn't.
    fault = stage.fake.inject("cut", route="callback", times=1)
    card = await slowly(table.advance())
    _count(stage, fault)
    await slowly(table.tap(table.gm, card, "Roll the rest"))
    await audit(table)


async def one_broken_channel(stage: Stage) -> None:
    await stage.open()
    *broken, well = await seat_tables(stage, stage.size(20, 4))
    for table in [*broken, well]:
        await table.must(table.remind())
    faults = [stage.fake.inject("hang", route="send", channel=t.channel) for t in broken]
    for table in broken:
        await table.must(table.advance())
    stage.tally.faults += len(faults)
    await stage.eventually(lambda: all(f.hits for f in faults), "each channel is tried", "wrong")
    await well.must(well.advance())
    await audit(well)
    stage.fake.clear_faults()
    await audit(*broken)
