"""What must hold in any game, whichever promise it is played for."""

import json

from bot.services.advance import replay
from bot.services.core.caller import Caller
from bot.services.core.unit_of_work import UnitOfWork
from bot.store import tables
from tests.play.promises.games import stored
from tests.play.promises.games.game import delete_campaign
from tests.play.promises.games.moves import Tap, Wait
from tests.table import text


async def check_turn(game, turn):
    if isinstance(turn.move, Tap) and turn.refusal and _was_just_offered(game, turn):
        raise AssertionError(f"a button was offered and then refused: {turn.refusal}")
    if turn.after.campaign and turn.after is not turn.before:
        _check_advance(turn.after)
        await _check_timers(game, turn.after)


async def check_export(game):
    """The campaign's own export opens, and is the same campaign."""
    if game.stored.campaign:
        async with Copy(game) as copy:
            first, second = json.loads(copy.data), json.loads(await copy.export())
        # Whoever imports a campaign becomes one of its GMs.
        first["game"]["people"]["gms"] = second["game"]["people"]["gms"]
        assert second["game"] == first["game"], "the export opens as another game"
        assert second["summary"] == first["summary"], "the export opens with another summary"
        assert second["log"][: len(first["log"])] == first["log"], "the export's log differs"


class Copy:
    """The campaign, exported and imported into a channel of its own."""

    def __init__(self, game):
        self.table, self.gm, self._origin = game.table, game.users[game.gm], game.table.channel

    async def __aenter__(self):
        self.data = await self.export(self._origin)
        self.channel = self.table.guild.create_text_channel("copy")
        reply = await self.do("import", file=("campaign.json", self.data))
        assert not self.table.is_refusal(reply), f"its own export is refused: {text(reply)}"
        await self.table.tap(self.gm, reply, "Confirm players")
        return self

    async def __aexit__(self, *error):
        await delete_campaign(self.table, self.gm, self.channel)

    async def do(self, command, **options):
        return await self.table.slash(self.gm, command, self.channel, **options)

    async def export(self, channel=None):
        reply = await self.gm.slash(channel or self.channel, "export")
        return await reply.response.attachments[0].read()


def work_on(state):
    return UnitOfWork.on(state.campaign, Caller(None, 0))


def _was_just_offered(game, turn):
    """Whether the tap was on a private message, and nothing has changed since it was drawn."""
    # A picker only asks whom a command is for, and the command may still be refused.
    if turn.tapped.reader is None or turn.kind == "Resume":
        return False
    for earlier in reversed(game.turns[: game.turns.index(turn)]):
        if any(message.id == turn.tapped.id for message in earlier.shown):
            return True
        # A question can be answered only once.
        was_used = earlier.tapped is not None and earlier.tapped.id == turn.tapped.id
        if was_used or isinstance(earlier.move, Wait) or earlier.before is not earlier.after:
            return False
    return False


def _check_advance(state):
    """An advance follows from its start and its dice, and never waits for an NPC."""
    world, advance = state.world, state.world.advance
    if advance is None:
        assert not world.awaited
        return
    assert world.clock >= advance.clock, "the clock is behind its advance"
    assert world.clock == advance.clock or not world.is_waiting, "the clock passed an open test"
    is_as_it_ended = world.amendable - set(world.obeyed) if world.clock == advance.clock else ()
    for run in (run for run in advance.runs if not run.is_history):
        played = replay.replay(work_on(state), advance, run)
        assert played.rolls == run.rolls, "an advance replays with other dice"
        if run.start.id in world.amendable:
            assert played.timeline.character == run.end, "an advance replays to another end"
        assert not (played.waiting and run.start.identity.npc), "an NPC is awaited"
        if run.start.id in is_as_it_ended:
            assert run.end in world.characters, "a character is not as their advance left them"


async def _check_timers(game, state):
    rows = await stored.rows_of(game.table, state.campaign, tables.outbox)
    keys = {row.key for row in rows if row.key.startswith(("nudge", "deadline", "tick"))}
    needed = set(state.campaign.timers)
    # A nudge stays needed once it has been sent, so that it is not sent again.
    nudges = {key for key in needed if key.startswith("nudge")}
    assert keys | nudges == needed, "the stored timers are not those that are needed"
    is_nudging = state.game.table.settings.nudge and state.game.people.importer is None
    assert len(nudges) == (len(state.world.awaited) if is_nudging else 0), "a nudge is amiss"
