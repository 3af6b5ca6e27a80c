"""Discord fails for a while. Everything still arrives, once."""

import json
import sqlite3
from collections.abc import Callable, Iterable
from contextlib import closing
from itertools import pairwise

from tools.loopback import Fault, Interaction, Message
from tools.loopback.faults import Effect

from ..audit import audit
from ..prelude import TIME_OUT
from ..stage import Stage, together
from ..table import REPLY, ROLL_MINE, ROLL_THE_REST, STATS, Table, offers_rolls, seat_tables

# discord.py gives up on a 429 after this many tries.
LIBRARY_TRIES = 5
UPLOAD_SECONDS = 4


async def _advance_through(
    stage: Stage, effect: Effect, route: Iterable[str], times: int = 1
) -> Table:
    """An advance with a note and a roll, so that there is a reply, a send and an edit to fail."""
    table = await Table.seated(stage)
    await table.must(table.remind())
    fault = stage.fake.inject(effect, route=route, channel=table.channel, times=times)
    stage.fake.deliver(table.advance())
    await stage.eventually(table.cards, "the card arrives")
    await table.settle()
    await table.do(table.gm, "roll", who="party")
    await table.settle()
    _count_hits(stage, fault)
    await audit(table)
    return table


def _count_hits(stage: Stage, fault: Fault) -> None:
    """A fault that never struck has tested nothing, so that is a finding too."""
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
    _count_hits(stage, fault)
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
        await table.must(table.tap(table.players[0], card, ROLL_MINE))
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
    await unanswerable(table.advance(), table.cards, "the card is posted")
    [card] = table.cards()
    rest = table.tap(table.gm, card, ROLL_THE_REST)
    await unanswerable(rest, lambda: not offers_rolls(card), "the card is redrawn")
    await audit(table)
    stage.tally.count(len(table.saying("a bad dream")), 1, "reports of the change")


async def late_interactions(stage: Stage) -> None:
    """Users retype what seemed to fail, and then Discord delivers what it had held back."""
    await stage.open()
    fake, tally, table = stage.fake, stage.tally, await Table.seated(stage)
    too_late = fake.ack_seconds + 10

    async def expires(change: Interaction) -> None:
        tally.faults += 1
        await stage.eventually(lambda: change.late, "an attempt to acknowledge it", "wrong")
        # Another change waits its turn behind it.
        await table.do(table.gm, "campaign settings", name=f"Vigil {tally.faults}")
        receipts = await stage.stored.of(table.id, "receipts", "interaction_id")
        tally.require((change.id,) not in receipts, "an expired one changes nothing", "doubled")

    fake.replay(unanswered := table.advance(), age=too_late)
    await expires(unanswered)
    fake.deliver(retyped := table.advance(), age=2.5)
    tally.faults += 1
    card = await table.answered(retyped)
    tally.expect(retyped.response.name.startswith("deferred"), "a late one is acknowledged first")
    fake.deliver(tap := table.tap(table.gm, card, ROLL_THE_REST), age=too_late)
    await expires(tap)
    await table.must(table.tap(table.gm, card, ROLL_THE_REST))

    form = fake.slash(table.gm, table.channel, "character add", name="Vex")
    await stage.eventually(lambda: form.modal, "a form")
    typed = {field["label"]: "30" for field in form.modal["components"][:3]}
    fake.deliver(submitted := fake.prepare.submit_modal(form, typed), age=too_late)
    await expires(submitted)
    await table.must(fake.prepare.submit_modal(form, typed))
    await audit(table)


async def slow_uplink(stage: Stage) -> None:
    await stage.open()
    table = await Table.seated(stage)
    await table.do(table.gm, "character add", name="Guard", stats=STATS, npc=True, copies=20)
    await table.do(table.gm, "advance", time=f"{stage.size(200, 20)}d", mode="auto")
    size = len(await table.export())
    stage.fake.limit_uploads(size / UPLOAD_SECONDS)
    stage.tally.faults += 1
    exported = await table.export()
    stage.tally.measured.append(f"an export of {size:,} bytes, over {UPLOAD_SECONDS} s")
    last = list(stage.fake.interactions.values())[-1]
    stage.tally.expect(last.response.name.startswith("deferred"), "it defers first", "lost")
    stage.tally.expect(last.private and json.loads(exported), "the file is private and whole")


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
    _count_hits(stage, fault)
    await slowly(table.tap(table.gm, card, ROLL_THE_REST))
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
