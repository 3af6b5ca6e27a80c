"""Commands work where the bot can't post. Whoever uses them there is told the cure."""

from collections.abc import Callable

from bot.services.core.stored.limits import DAYS_KEPT_AFTER_LEAVING
from tools.loopback import Channel

from ..audit import audit, audit_changes
from ..stage import Stage
from ..table import Table

DAY = 24 * 60 * 60
INVITE = "discord.com/oauth2/authorize"
WARNING = "I can't post here"


async def no_bot_user(stage: Stage) -> None:
    await stage.open()
    fake, tally = stage.fake, stage.tally
    new = Table(stage, fake.add_channel(fake.add_guild(has_bot=False)))
    [answer] = await new.send(
        new.command(new.gm, "campaign create", name="Vigil", ruleset="dark-heresy")
    )
    tally.faults += 1
    tally.expect(answer.private and INVITE in answer.text, "a new server gets the invite link")
    tally.expect(await new.campaign() is None, "no campaign starts there")

    # The database has a campaign there already, and people go on trying to play it.
    old = await Table.seated(stage)
    await stage.bot.kill()
    fake.remove_bot(old.guild)
    await stage.start(stage.bot)
    await stage.eventually(lambda: old.outbox("erase"), "a countdown starts", "wrong")
    for _ in range(3):
        stage.skip((DAYS_KEPT_AFTER_LEAVING - 1) * DAY)
        await old.settle()
        tally.faults += 1
        tally.require(await old.campaign(), "a campaign in use is never erased", "lost")
        tally.expect(INVITE in (await old.status(old.gm)).reply_text, "the invite link")
    fake.invite_bot(old.guild)
    await old.open_advance()
    await audit(old)


async def server_outage(stage: Stage) -> None:
    """A server that is down is missing from what the bot is told at its start."""
    await stage.open()
    table = await Table.seated(stage)
    stage.fake.set_unavailable(table.guild)
    for _ in ("while it runs", "after a restart"):
        stage.tally.faults += 1
        await table.must(table.remind())
        await stage.restart()
    stage.tally.expect(not await table.outbox("erase"), "no countdown starts")
    stage.tally.expect(not table.private_words(WARNING), "no false warning")
    stage.fake.set_unavailable(table.guild, False)
    await table.open_advance()
    await audit(table)


async def private_places(stage: Stage) -> None:
    await stage.open()
    fake = stage.fake
    private = fake.add_channel(fake.add_guild(), private=True)
    await _warned_once_and_let_in(stage, private, "View Channel", fake.admit)
    thread = fake.add_thread(fake.add_channel(fake.add_guild()), private=True)
    await _warned_once_and_let_in(stage, thread, "Mention me", fake.admit)
    voice = fake.add_channel(fake.add_guild(), voice=True)
    fake.deny(voice, "connect")
    await _warned_once_and_let_in(stage, voice, "Connect", fake.deny)


async def _warned_once_and_let_in(
    stage: Stage, channel: Channel, cure: str, mend: Callable[[Channel], None]
) -> None:
    tally, table = stage.tally, await Table.seated(stage, channel, nudge="1h")
    tally.faults += 1
    first = table.changes[0]
    await stage.eventually(lambda: first.followups, "a warning at the first command", "wrong")
    tally.expect(cure in first.followups[-1].text, f"the cure is: {cure}")
    await table.open_advance()
    for player in table.players[:2]:
        await table.do(player, "roll")
        await table.settle()
        await table.status(table.gm)
    mend(channel)
    await table.status(table.gm)
    stage.skip(60 * 60)
    await stage.eventually(lambda: table.saying("Still waiting"), "the cure works")
    told = table.private_words(WARNING) + table.private_words("could not post")
    tally.count(len(told), 1, "warnings")
    await audit_changes(table)


async def malformed_message(stage: Stage) -> None:
    await stage.open()
    stage.expects_errors = True
    table = await Table.seated(stage)
    await table.must(table.remind())
    stage.fake.inject(400, route="send", times=1)
    stage.tally.faults += 1
    await table.open_advance()
    await table.status(table.gm)
    [notice] = await stage.eventually(lambda: table.private_words("could not post"), "a notice")
    stage.tally.expect("in the log" in notice.text, f"the bot owns up, but: {notice.text}")
    stage.tally.expect(" ERROR " in stage.bot.log, "it is logged as a bug")
    await audit_changes(table)
