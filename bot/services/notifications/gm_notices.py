"""Notices: private messages that a campaign's GM is shown at their next command on that server."""

from bot.services.core.caller import Caller
from bot.services.core.campaigns import Campaigns
from bot.services.core.commit import rows
from bot.services.core.report import Line
from bot.store.writes import Write


async def load_guilds(campaigns: Campaigns) -> None:
    """Note which servers have notices waiting. Call this once, when the bot starts."""
    campaigns.guilds_with_notices.update(row.guild_id for row in await campaigns.queries.notices())


async def load_notices(campaigns: Campaigns, caller: Caller) -> tuple[list[Line], list[Write]]:
    """Return the caller's notices, and the writes that delete them once they have been shown."""
    # The server is taken out of the set before the read, and put back if the read finds notices or
    # fails. Taking it out afterwards could miss a notice that was stored during the read.
    campaigns.guilds_with_notices.discard(caller.guild_id)
    notices, lines, deletions = None, [], []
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
            deletions.append(rows.drop_notice(campaign.id, notice.text))
    return lines, deletions
