"""The way into a campaign: load it, take one turn at a time, and commit before anyone is told."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar
from weakref import WeakValueDictionary

from bot.services import clock, ledger
from bot.services.caller import Caller
from bot.services.codec import read_campaign
from bot.services.errors import AlreadyDone
from bot.services.model import Campaign, Game
from bot.services.reminders import Reminder
from bot.services.turn import Turn
from bot.store.database import AnyRow, Database
from bot.store.errors import Conflict
from bot.store.queries import Queries
from rules.errors import Refusal
from rules.gametime import WEEK

T = TypeVar("T")
U = TypeVar("U")

# Past these sizes, work moves to a thread, so that one campaign can't stall the others.
LARGE_DOCUMENT = 100_000
LARGE_CAST = 20

ATTEMPTS = 5
NO_CAMPAIGN = "There is no campaign in this channel. Start one with /campaign create."


@dataclass(frozen=True, slots=True)
class Done(Generic[T]):
    """A use case's result, with the campaign as it now stands."""

    result: T
    campaign: Campaign
    is_gm: bool
    saved: bool = False
    # Stored, and still to be shown: by the reply where it can, or else by the dispatcher.
    announcements: Sequence[Reminder] = ()

    def giving(self, result: U) -> "Done[U]":
        return Done(result, self.campaign, self.is_gm, self.saved, self.announcements)


class Campaigns:
    def __init__(self, database: Database, queries: Queries) -> None:
        self.database = database
        self.queries = queries
        # Told the due time of each new reminder.
        self.on_reminder: Callable[[float], None] = lambda due: None
        # Spares every other server's commands a query.
        self.guilds_with_notices: set[int] = set()
        self._locks: WeakValueDictionary[int, asyncio.Lock] = WeakValueDictionary()

    async def find(self, caller: Caller) -> Campaign | None:
        """The campaign of the caller's channel or, in a thread without one, of its parent."""
        row = await self.queries.campaign_in(caller.channel_id)
        if row is None and caller.parent_id:
            row = await self.queries.campaign_in(caller.parent_id)
        campaign = await _decode(row)
        return campaign if campaign and campaign.guild_id == caller.guild_id else None

    async def load(self, campaign_id: int) -> Campaign | None:
        return await _decode(await self.queries.campaign(campaign_id))

    async def play(
        self,
        caller: Caller,
        act: Callable[[Turn], T],
        *,
        campaign: Campaign | None = None,
        catch_up: bool = True,
        slow: bool = False,
    ) -> Done[T]:
        """Run a use case. `slow` marks one that can be long work even in a small campaign."""

        async def use_case(turn: Turn) -> T:
            return await _compute(act, turn, slow=slow)

        return await self.run(caller, use_case, campaign=campaign, catch_up=catch_up)

    async def run(
        self,
        caller: Caller,
        use_case: Callable[[Turn], Awaitable[T]],
        *,
        campaign: Campaign | None = None,
        catch_up: bool = True,
    ) -> Done[T]:
        """Like `play`, for a use case that has reading of its own to do."""
        campaign = campaign or await self.find(caller)
        if campaign is None:
            raise Refusal(NO_CAMPAIGN)
        campaign_id = campaign.id
        lock = self._locks.setdefault(campaign_id, asyncio.Lock())
        stale = lock.locked()
        async with lock:
            # The lock only spares retries. What rules out a lost update is the receipt's key.
            for _ in range(ATTEMPTS):
                if stale and (campaign := await self.load(campaign_id)) is None:
                    raise Refusal(NO_CAMPAIGN)
                assert campaign is not None
                try:
                    return await self._take_turn(campaign, caller, use_case, catch_up)
                except Conflict:
                    stale = True
                    await self.refuse_repeat(caller)
        raise Refusal("This campaign is too busy just now, and nothing changed. Try again.")

    async def commit(self, turn: Turn, result: T) -> Done[T]:
        commit = await _compute(ledger.close, turn, slow=len(turn.writes) > LARGE_CAST)
        await self.database.commit(commit.writes)
        if turn.notices:
            self.guilds_with_notices.add(commit.campaign.guild_id)
        if commit.earliest_due is not None:
            self.on_reminder(commit.earliest_due)
        return Done(result, commit.campaign, turn.is_gm, True, commit.announcements)

    async def refuse_repeat(self, caller: Caller) -> None:
        if caller.interaction_id and await self.queries.has_receipt(caller.interaction_id):
            raise AlreadyDone

    async def _take_turn(
        self,
        campaign: Campaign,
        caller: Caller,
        use_case: Callable[[Turn], Awaitable[T]],
        catch_up: bool,
    ) -> Done[T]:
        game = campaign.game
        if catch_up and game.running:
            campaign, game = await self._catch_up(campaign, caller.now)
        turn = Turn(campaign, caller, game)
        result = await use_case(turn)
        if turn.game is turn.opening and not turn.writes:
            return Done(result, campaign, turn.is_gm)
        return await self.commit(turn, result)

    async def _catch_up(self, campaign: Campaign, now: float) -> tuple[Campaign, Game]:
        """Events are saved at once. Mere drift is saved only if the command changes something."""
        turn = Turn(campaign, Caller(None, now))
        if await _compute(clock.catch_up, turn, slow=True):
            campaign = (await self.commit(turn, None)).campaign
        return campaign, turn.game


async def _compute(work: Callable[[Turn], T], turn: Turn, *, slow: bool) -> T:
    # What a turn replaced counts too, since it goes into the undo stack and the log.
    if slow or _is_heavy(turn.game) or _is_heavy(turn.opening):
        return await asyncio.to_thread(work, turn)
    return work(turn)


def _is_heavy(game: Game) -> bool:
    """Whether it can hold many events: from its cast, a long advance, or many sleeps a day."""
    return (
        len(game.characters) > LARGE_CAST
        or (game.advance is not None and game.advance.end - game.advance.start > WEEK)
        or any(c.routine and c.routine.pattern != "nightly" for c in game.characters)
    )


async def _decode(row: AnyRow | None) -> Campaign | None:
    if row is None:
        return None
    if len(row.document) > LARGE_DOCUMENT:
        return await asyncio.to_thread(read_campaign, row.ruleset, row.document)
    return read_campaign(row.ruleset, row.document)
