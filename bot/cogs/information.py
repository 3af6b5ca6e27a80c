"""`/status`, `/forecast`, `/lookup`, `/rules` and `/help`."""

from discord import app_commands
from discord.app_commands import describe

from bot.cogs.base import WHO, Cog
from bot.cogs.character import STATS_EXAMPLE
from bot.cogs.responder import Interaction
from bot.services.campaign import rules_lookup
from bot.services.characters import forecasting, status
from bot.services.core.stored.limits import MAX_ADJUSTMENT
from bot.views import reports, rulebook
from bot.views.help import draw_help
from bot.views.pictures.forecast_card import draw_forecast


class InformationCog(Cog):
    @app_commands.command(name="status", description="Who is how tired, and what comes next")
    @describe(who=f"{WHO}. Default: everyone")
    async def show_status(self, interaction: Interaction, who: str | None = None) -> None:
        await self.answer(interaction, status.status(who), reports.show_status)

    @app_commands.command(description="The exact odds of lasting until a time")
    @describe(
        who=f"{WHO}. Default: yours, or the party", time="dawn, 30h or Day 3 14:00. Default: 48h"
    )
    async def forecast(
        self, interaction: Interaction, who: str | None = None, time: str | None = None
    ) -> None:
        await self.answer(interaction, forecasting.look_ahead(who, time), draw_forecast)

    @app_commands.command(
        description="The stage or next test for any stats, with no campaign needed"
    )
    @describe(
        stats=STATS_EXAMPLE,
        awake="How long awake, such as 30h",
        fatigue="The Fatigue or exhaustion that they have",
        ruleset="Default: this campaign's, or the one that the stats fit",
    )
    async def lookup(
        self,
        interaction: Interaction,
        stats: str,
        awake: str,
        fatigue: app_commands.Range[int, 0, MAX_ADJUSTMENT] = 0,
        ruleset: str | None = None,
    ) -> None:
        await self.answer(
            interaction,
            rules_lookup.lookup(stats, awake, fatigue, ruleset),
            reports.show_without_campaign,
        )

    @app_commands.command(description="The tables and rulings in force")
    @describe(ruleset="Default: this campaign's")
    async def rules(self, interaction: Interaction, ruleset: str | None = None) -> None:
        await self.answer(interaction, rules_lookup.rulebook(ruleset), rulebook.draw_topic)

    @app_commands.command(description="A first game in five lines, and how to do anything else")
    async def help(self, interaction: Interaction) -> None:
        await self.responder.say(interaction, draw_help(self.settings.privacy_policy_url))
