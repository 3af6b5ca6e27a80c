"""`/me`: a player's own settings and data."""

import asyncio

from discord import app_commands
from discord.app_commands import describe

from bot.cogs.base import Choices, Cog, matching_choices
from bot.cogs.responder import Interaction
from bot.services.campaign import player_settings
from bot.views import refusals, reports


class MeCog(Cog):
    @app_commands.command(description="Your own settings in this campaign")
    @describe(
        roll_for_me="I roll your tests without asking",
        quiet="Hours without nudges or a deadline, such as 23:00-07:00, or off",
        timezone="Your time zone, for quiet hours",
        dm="Send your reminders by direct message",
        forget="Remove your data from every campaign",
    )
    async def me(
        self,
        interaction: Interaction,
        roll_for_me: bool | None = None,
        quiet: str | None = None,
        timezone: str | None = None,
        dm: bool | None = None,
        forget: bool = False,
    ) -> None:
        if forget:
            await self.answer(
                interaction,
                player_settings.campaigns_run_only_by_caller(),
                refusals.ask_before_forgetting,
            )
        else:
            request = player_settings.change_my_settings(roll_for_me, quiet, timezone, dm)
            await self.answer(interaction, request, reports.show)

    @me.autocomplete("timezone")
    async def _suggest_timezones(self, interaction: Interaction, typed: str) -> Choices:
        return matching_choices(
            (await asyncio.to_thread(player_settings.timezones)).values(), typed.replace(" ", "_")
        )
