"""The four who try things on a campaign: its GM, the owner, another player and an outsider."""

from tests.table import PostedApart

STATS = "T32 WP35 Int30"
GM, OWNER, PLAYERS = {"gm"}, {"gm", "owner"}, {"gm", "owner", "other"}
ANYONE = PLAYERS | {"outsider"}


class Cast:
    """A fresh campaign in a channel of its own, and the four who try things on it."""

    def __init__(self, table):
        self.table = table
        self.abroad = table.env.create_guild("Abroad")
        outsider = self.abroad.add_member(table.env.create_user("Out"))
        self.users = {"other": table.ben, "outsider": outsider, "owner": table.ann, "gm": table.gm}

    async def fresh(self, ruleset="dark-heresy", stats=STATS):
        self.table.channel = self.table.guild.create_text_channel("table")
        await self.table.start(ruleset, {"Mira": stats})

    def channel_of(self, role, vacant=False):
        if role == "outsider":
            return self.abroad.create_text_channel("abroad")
        return self.table.guild.create_text_channel("vacant") if vacant else self.table.channel


def was_refused(result):
    if isinstance(result, PostedApart) or result.modal or result.response is None:
        return False
    reply = result.response
    return reply.ephemeral and not (
        reply.embeds or reply.attachments or reply.components or "removed from" in reply.content
    )


async def doubtful_reroll(table):
    """Ann asks to re-roll the failure that collapsed Mira, having spent Fate on a later test."""
    await table.do(table.gm, "adjust", who="Mira", fatigue=2)
    card = await table.advance("50h")
    await table.do(table.ann, "roll", dice="99 99")
    await table.do(table.ann, "roll", fate=True, dice="1")
    return await table.tap(table.ann, card, "Spend Fate")
