"""What the bot has stored. Moves never go this way: it serves to choose them and to judge them."""

from typing import NamedTuple

from sqlalchemy import select

from bot.services.core.caller import Caller
from bot.services.core.stored.codec import from_json, read_entry, unpack_entries, unpack_snapshot
from bot.services.core.stored.records import Step
from bot.services.core.unit_of_work import rules_of
from bot.store import tables


class Stored(NamedTuple):
    # None between a deletion and the next campaign.
    campaign: object
    # The undo steps by id, oldest first.
    steps: dict

    @property
    def game(self):
        return self.campaign.game

    @property
    def world(self):
        return self.campaign.game.world

    @property
    def rules(self):
        return rules_of(self.game.table)

    @property
    def version(self):
        """It changes with every commit."""
        return self.campaign and (self.campaign.id, self.campaign.revision)

    @property
    def standing_steps(self):
        return [step for step in self.steps.values() if step.undone_by is None]

    @property
    def clock_runs(self):
        return bool(self.campaign and self.world.running and self.world.running.anchor)


async def read(table, channel, earlier=None):
    """Gives `earlier` back if nothing has been stored since."""
    campaign = await table.campaign(channel)
    if campaign is None:
        return Stored(None, {})
    if campaign.game.world.running:
        # Time in which nothing has happened is stored only with the next change.
        caller = Caller(None, table.env.now().timestamp(), table.guild.id, channel.id)
        campaign = (await table.env.bot.campaigns.run(caller, lambda work: (work, None))).whole
    if earlier and earlier.campaign == campaign:
        return earlier
    steps = tables.steps.c
    query = select(steps.step).where(steps.campaign_id == campaign.id).order_by(steps.number)
    found = [from_json(Step, row.step) for row in await table.env.bot.database.read(query)]
    return Stored(campaign, {step.id: step for step in found})


async def moves_time(table, campaign, step):
    """Whether undoing this step puts the whole world back, as for an advance or a stop."""
    rows = await rows_of(table, campaign, tables.steps)
    (row,) = (row for row in rows if from_json(Step, row.step).id == step.id)
    return unpack_snapshot(row.ruleset, row.snapshot).covers.scope != "parts"


async def log_entries(table, campaign, since=0):
    """Those from that position on, oldest first."""
    log = tables.log.c
    is_wanted = log.epoch == campaign.game.table.log_epoch, log.position >= since
    rows = sorted(await rows_of(table, campaign, tables.log, *is_wanted), key=lambda r: r.position)
    return [read_entry(line) for row in rows for line in unpack_entries(row.entries)]


async def rows_of(table, campaign, of, *conditions):
    query = select(of).where(of.c.campaign_id == campaign.id, *conditions)
    return await table.env.bot.database.read(query)
