"""The host's clock misbehaves, and a running game clock is killed or left alone."""

from time import monotonic

from bot.services.core.stored.limits import IDLE_GAME_DAYS, IDLE_REAL_DAYS

from ..audit import audit, audit_records
from ..stage import Stage
from ..table import Table

MINUTE = 60
HOUR = 60 * MINUTE
DAY = 24 * HOUR
BELL = "The bell"


async def _table_with_a_bell(stage: Stage, every: str, rate: int) -> Table:
    """A running clock with a repeating reminder. It has no characters, so no roll holds it up."""
    table = await Table.seated(stage, players=0)
    await table.do(table.gm, "remind", every=every, note=BELL)
    await table.do(table.gm, "clock", rate=str(rate))
    return table


async def _wait_for_bells(table: Table, times: int) -> None:
    await table.stage.eventually(lambda: len(table.saying(BELL)) >= times, "the clock runs on")


async def step_back(stage: Stage) -> None:
    await stage.open()
    table = await _table_with_a_bell(stage, "1h", rate=1440)
    await _wait_for_bells(table, 1)
    await table.settle()
    stage.skip(-1, unnoticed=True)
    stage.tally.faults += 1
    await _wait_for_bells(table, len(table.saying(BELL)) + 2)
    bells = [message.text for message in table.saying(BELL)]
    stage.tally.count(len(bells), len(set(bells)), "bells")


async def host_sleeps(stage: Stage) -> None:
    await stage.open()
    waiting = await Table.seated(stage, nudge="1d", deadline="2d")
    await waiting.open_advance()
    running = await _table_with_a_bell(stage, "2d", rate=1)
    # After a restart, the dispatcher has no timer that would wake it within the day.
    await stage.restart()
    stage.skip(3 * DAY, unnoticed=True)
    stage.tally.faults += 1
    woke = monotonic()
    await stage.eventually(lambda: waiting.saying("deadline passed"), "the deadline rolls")
    await _wait_for_bells(running, 1)
    stage.tally.measured.append(f"caught up {monotonic() - woke:.0f} s after waking")
    await audit(waiting)


async def kills_under_a_clock(stage: Stage) -> None:
    await stage.open()
    table, hours = await _table_with_a_bell(stage, "1h", rate=1), stage.size(20, 4)
    for hour in range(1, hours + 1):
        fault = stage.fake.inject("hang" if hour % 2 else "lose_answer", route="send")
        stage.skip(HOUR)
        await stage.eventually(lambda f=fault: f.hits, "the bell is sent")
        await stage.bot.kill()
        stage.tally.faults += 1
        stage.fake.clear_faults()
        await stage.start(stage.bot)
        await table.settle()
        stage.tally.count(len(table.saying(BELL)), hour, "bells")
    await table.do(table.gm, "clock", action="pause")
    await stage.bot.kill()
    stage.skip(DAY)
    await stage.start(stage.bot)
    await table.do(table.gm, "clock", action="resume")
    passed = (await table.campaign()).game.world.clock - table.start
    stage.tally.count(passed // 60, hours, "game hours")
    await audit_records(table)


async def _left_alone(stage: Stage, rate: int, steps: list[float]) -> tuple[Table, int]:
    """Skip each step's seconds. Gives the table, and the game days after which it paused."""
    await stage.open()
    table = await Table.seated(stage)
    for player in table.players:
        await table.do(player, "me", roll_for_me=True)
    await table.do(table.gm, "clock", rate=str(rate))
    stage.tally.faults += 1
    for seconds in steps:
        stage.skip(seconds)
        await table.settle()
    world = (await table.campaign()).game.world
    stage.tally.expect(world.running.paused, "the clock pauses")
    told = [m for m in table.saying("nobody has played") if table.gm.id in m.pinged_user_ids]
    stage.tally.count(len(told), 1, "messages to the GM")
    await audit_records(table)
    return table, round((world.clock - table.start) / (24 * 60))


async def fast_clock_left_alone(stage: Stage) -> None:
    """A game day passes in each real minute."""
    steps = [MINUTE] * stage.size(IDLE_GAME_DAYS, 20)
    table, days = await _left_alone(stage, 1440, [*steps, 2 * HOUR])
    stage.tally.count(days, IDLE_GAME_DAYS, "game days")
    cards = len(table.cards())
    stage.tally.expect(cards <= IDLE_GAME_DAYS // 7 + 2, f"a card a week, not {cards}", "doubled")
    stage.tally.measured.append(f"{cards} cards in {days} game days")


async def slow_clock_left_alone(stage: Stage) -> None:
    _, days = await _left_alone(stage, 1, [DAY] * (IDLE_REAL_DAYS + 2))
    stage.tally.count(days, IDLE_REAL_DAYS, "days")
