"""Loads a campaign, runs a use case on it, and commits the change before anyone is answered."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from typing import Generic, TypeVar, cast
from weakref import WeakValueDictionary

from msgspec import Struct
from msgspec.structs import replace

from bot.services.core.caller import Caller
from bot.services.core.commit.transaction import Transaction, prepare
from bot.services.core.errors import AlreadyDone, Damaged
from bot.services.core.projection import Known, to_gm, to_players
from bot.services.core.reached_reminders import secret_notices
from bot.services.core.stored.codec import Unreadable, read_campaign
from bot.services.core.stored.game import Campaign, World
from bot.services.core.stored.outbox_items import OutboxItem
from bot.services.core.typed_secrets import names_a_secret
from bot.services.core.unit_of_work import UnitOfWork
from bot.services.core.workers import Workers
from bot.store.database import AnyRow, Database
from bot.store.errors import AnswerLost, Conflict
from bot.store.queries import Queries
from rules.engine.effort import Effort
from rules.errors import Refusal
from rules.gametime.read_lengths import TimeRoll

T = TypeVar("T")
U = TypeVar("U")
# A use case with its options filled in.
Act = Callable[[UnitOfWork], tuple[UnitOfWork, T]]

# How often a command is tried if another process keeps changing the campaign first.
ATTEMPTS = 5
# A campaign whose JSON is longer than this takes over 10 ms to decode, so a thread does it.
LARGE_DOCUMENT = 500_000
NO_CAMPAIGN = "There is no campaign in this channel. Start one with /campaign create."


class Done(Struct, Generic[T], frozen=True):
    """A use case's result, with the campaign as it now stands."""

    result: T
    # The campaign without its secrets. Everything posted in the channel is drawn from this.
    campaign: Known
    # The campaign with its secrets. Views must use `seen` instead, which checks who is asking.
    whole: Campaign
    is_gm: bool
    saved: bool = False
    # Messages that the commit put in the outbox. The reply shows those that it can, and the
    # dispatcher sends the others.
    announcements: Sequence[OutboxItem] = ()
    time_rolls: Sequence[TimeRoll] = ()
    # What the caller typed or picked names a secret, so nobody else may read it.
    names_a_secret: bool = False

    @property
    def seen(self) -> Known:
        """The campaign for a private reply: with its secrets only if the caller is a GM."""
        return to_gm(self.whole) if self.is_gm else self.campaign

    def with_result(self, result: U) -> "Done[U]":
        return cast("Done[U]", replace(self, result=result))


class Campaigns:
    def __init__(self, database: Database, queries: Queries, catch_up: Act[bool]) -> None:
        """`catch_up` adds the game time that a running clock owes, a week at most in one call.

        Its result says whether it must be called again.
        """
        self.database, self.queries, self._catch_up = database, queries, catch_up
        self.workers = Workers(database.is_busy)
        # Called after a commit with the time when its first outbox item is due, to wake the sender.
        self.on_outbox_item: Callable[[float], None] = lambda due: None
        # The servers where a notice waits for a GM. Commands elsewhere need not query for one.
        self.guilds_with_notices: set[int] = set()
        self._locks: WeakValueDictionary[int, asyncio.Lock] = WeakValueDictionary()

    async def find(self, caller: Caller) -> Campaign | None:
        """The campaign of the caller's channel or, in a thread without one, of its parent."""
        row = await self.queries.campaign_in(caller.channel_id)
        if row is None and caller.parent_id:
            row = await self.queries.campaign_in(caller.parent_id)
        campaign = await _decode(row) if row and row.guild_id == caller.guild_id else None
        if campaign and caller.stamp not in ("", campaign.stamp):
            raise Refusal("That button belongs to a campaign that is no longer played here.")
        return campaign

    async def load(self, campaign_id: int) -> Campaign | None:
        row = await self.queries.campaign(campaign_id)
        return await _decode(row) if row else None

    async def load_if_readable(self, campaign_id: int) -> Campaign | None:
        """Like `load`, but None for a damaged campaign, so that a loop over many can go on."""
        try:
            return await self.load(campaign_id)
        except Damaged:
            return None

    async def run(
        self,
        caller: Caller,
        act: Act[T] | None = None,
        *,
        read: Callable[[UnitOfWork], Awaitable[Act[T]]] | None = None,
        campaign: Campaign | None = None,
        slow: bool = False,
    ) -> Done[T]:
        """Run a use case on the latest state of the campaign, and store what it changes.

        Give either `act` or `read`. A `read` first queries what it needs, such as an undo step,
        and then returns the act. Both are run again if another process changes the campaign first.
        """
        campaign = campaign or await self.find(caller)
        if campaign is None:
            raise Refusal(NO_CAMPAIGN)
        lock = self._locks.setdefault(campaign.id, asyncio.Lock())
        stale = lock.locked()
        async with lock:
            # The lock only saves retries. A change made from an outdated campaign is refused by
            # the database, because each commit adds a receipt whose revision must be unique.
            for _ in range(ATTEMPTS):
                if stale and (campaign := await self.load(campaign.id)) is None:
                    raise Refusal(NO_CAMPAIGN)
                try:
                    work = UnitOfWork.on(await self._caught_up(campaign, caller.now), caller)
                    if chosen := await read(work) if read else act:
                        return await self.execute(work, chosen, slow=slow)
                except Conflict:
                    stale = True
                    await self.refuse_repeat(caller)
        raise Refusal("This campaign is too busy just now, and nothing changed. Try again.")

    async def look(self, caller: Caller, act: Act[T]) -> Done[T]:
        """Run a use case that only reads. It takes no lock, so a long forecast delays nobody."""
        campaign = await self.find(caller)
        if campaign is None or _needs_catching_up(campaign):
            campaign = (await self.run(caller, lambda work: (work, None), campaign=campaign)).whole
        start = UnitOfWork.on(campaign, caller)
        return await self.execute(start if start.is_gm else start.public(), act)

    async def execute(self, start: UnitOfWork, act: Act[T], *, slow: bool = False) -> Done[T]:
        """Run a use case once on a loaded campaign, and commit if it has any consequences."""
        job = partial(_try_use_case, start, act)
        by_timer, guild_id = start.caller.user_id is None, start.campaign.guild_id
        done, transaction = await self.workers.run(job, guild_id, slow=slow, must=by_timer)
        if transaction:
            await self._store(transaction, start.caller.now)
        return done

    async def _store(self, transaction: Transaction, now: float) -> None:
        try:
            await self.database.commit(transaction.writes)
        except AnswerLost:
            # The commit may have succeeded. If so, its card is in the outbox, and must be sent.
            self.on_outbox_item(now)
            raise
        if transaction.leaves_notices:
            self.guilds_with_notices.add(transaction.campaign.guild_id)
        if transaction.earliest_due is not None:
            self.on_outbox_item(transaction.earliest_due)

    async def refuse_repeat(self, caller: Caller) -> None:
        """Raise if this very interaction has been carried out already."""
        if caller.interaction_id and await self.queries.has_receipt(caller.interaction_id):
            raise AlreadyDone

    async def _caught_up(self, campaign: Campaign, now: float) -> Campaign:
        """The campaign at the present time of its running clock.

        If anything happened in that time, it is committed now. If only time passed, that is
        stored with the next change.
        """
        more = _needs_catching_up(campaign)
        while more:
            done = await self.execute(UnitOfWork.on(campaign, Caller(None, now)), self._catch_up)
            campaign, more = done.whole, done.result
        return campaign


def _try_use_case(
    start: UnitOfWork, act: Act[T], effort: Effort
) -> tuple[Done[T], Transaction | None]:
    """Work out the result and the rows to write. This may run in a thread, and stores nothing."""
    effort.spend(_steps_to_store(start.world))
    work, result = act(start.for_new_try(effort))
    transaction = None
    if work.consequences:
        # Any use case that moves time may reach a secret reminder, so they are all handled here.
        transaction = prepare(work.plus(*secret_notices(work.game)))
    return _done(start, work, result, transaction), transaction


def _done(start: UnitOfWork, work: UnitOfWork, result: T, stored: Transaction | None) -> Done[T]:
    campaign = stored.campaign if stored else replace(work.campaign, game=work.game)
    return Done(
        result,
        to_players(campaign),
        campaign,
        work.is_gm,
        saved=stored is not None,
        announcements=stored.announcements if stored else (),
        time_rolls=work.time_rolls,
        names_a_secret=names_a_secret(start),
    )


def _needs_catching_up(campaign: Campaign) -> bool:
    return bool(campaign.game.world.running) or campaign.game.is_freshly_upgraded


def _steps_to_store(world: World) -> int:
    """Roughly what encoding the campaign costs, so that a large one is moved to a thread."""
    runs = world.advance.runs if world.advance else ()
    return 2 * len(world.characters) + sum(len(run.rolls) for run in runs) // 4


async def _decode(row: AnyRow) -> Campaign:
    try:
        if len(row.document) > LARGE_DOCUMENT:
            return await asyncio.to_thread(read_campaign, row.ruleset, row.document)
        return read_campaign(row.ruleset, row.document)
    except Unreadable as error:
        raise Damaged(row.id, row.guild_id, row.channel_id, row.document) from error
