"""Things that a campaign's GM is told privately, at their next command on that server."""

from bot.services.core.caller import Caller
from bot.services.core.campaigns import Campaigns
from bot.services.core.commit import rows
from bot.services.core.report import Line
from bot.store.writes import Write


async def load_guilds(campaigns: Campaigns) -> None:
    campaigns.guilds_with_notices.update(row.guild_id for row in await campaigns.queries.notices())


async def waiting_for(campaigns: Campaigns, caller: Caller) -> tuple[list[Line], list[Write]]:
    """The caller's notices, and the writes that remove them once they have been shown."""
    # Unmarked before the read, since a notice marks its server only after its commit.
    campaigns.guilds_with_notices.discard(caller.guild_id)
    notices, lines, receipts = None, [], []
    try:
        notices = await campaigns.queries.notices(caller.guild_id)
    finally:
        if notices is None or notices:
            campaigns.guilds_with_notices.add(caller.guild_id)
    loaded = {
        key: await campaigns.load_if_readable(key) for key in {n.campaign_id for n in notices}
    }
    for notice in notices:
        campaign = loaded[notice.campaign_id]
        if campaign and caller.is_gm_of(campaign.game.people):
            lines.append(Line(campaign.game.table.name, notice.text))
            receipts.append(rows.drop_notice(campaign.id, notice.text))
    return lines, receipts
