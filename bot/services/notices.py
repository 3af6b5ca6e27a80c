"""Things that a campaign's GM is told privately, at their next command on that server."""

from bot.services.caller import Caller
from bot.services.campaigns import Campaigns
from bot.services.ledger import notice_rows
from bot.services.model import Campaign
from bot.services.report import Line
from bot.store.writes import Op, Write


async def load_guilds(campaigns: Campaigns) -> None:
    campaigns.guilds_with_notices.update(row.guild_id for row in await campaigns.queries.notices())


def leave(campaigns: Campaigns, campaign: Campaign, text: str) -> list[Write]:
    campaigns.guilds_with_notices.add(campaign.guild_id)
    return notice_rows(campaign.id, text)


async def waiting_for(campaigns: Campaigns, caller: Caller) -> tuple[list[Line], list[Write]]:
    """The caller's notices, and the writes that remove them once they have been shown."""
    lines, receipts = [], []
    rows = await campaigns.queries.notices(caller.guild_id)
    loaded = {key: await campaigns.load(key) for key in {row.campaign_id for row in rows}}
    for row in rows:
        campaign = loaded[row.campaign_id]
        if campaign and caller.is_gm_of(campaign.game):
            lines.append(Line(campaign.game.name, row.text))
            receipts.append(Write(Op.DROP_NOTICE, {"campaign_id": campaign.id, "text": row.text}))
    return lines, receipts
