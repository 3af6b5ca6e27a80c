"""Commands that look and change nothing, with `/undo` and `/me`."""

import asyncio
from functools import partial

from discord import app_commands
from discord.app_commands import describe

from bot.cogs.base import WHO, Choices, Cog, choices
from bot.cogs.character import STATS
from bot.cogs.responder import Interaction
from bot.services.campaign import player_settings, rules_lookup
from bot.services.characters import forecasting, status
from bot.services.core.stored.limits import MAX_ADJUSTMENT
from bot.services.history import log, undo
from bot.views import buttons, history, refusals, reports, rulebook
from bot.views.help import help_card
from bot.views.pictures.forecast import forecast_card

# A log page's buttons carry `who`, inside a custom id of 100 characters.
MAX_LOG_WHO = 70
FORGET = (
    "Remove your data from every campaign, on every server? Your characters stay, without a "
    "player, and you lose any GM rights. No undo brings this back."
)


class InformationCog(Cog):
    @app_commands.command(name="status", description="Who is how tired, and what comes next")
    @describe(who=f"{WHO}. Default: everyone")
    async def show_status(self, interaction: Interaction, who: str | None = None) -> None:
        await self.answer(interaction, status.status(who), reports.status)

    @app_commands.command(description="The exact odds of lasting until a time")
    @describe(
        who=f"{WHO}. Default: yours, or the party", time="dawn, 30h or Day 3 14:00. Default: 48h"
    )
    async def forecast(
        self, interaction: Interaction, who: str | None = None, time: str | None = None
    ) -> None:
        await self.answer(interaction, forecasting.look_ahead(who, time), forecast_card)

    @app_commands.command(description="Who did what, with every die")
    @describe(who=f"{WHO}. Default: everyone")
    async def log(
        self, interaction: Interaction, who: app_commands.Range[str, 1, MAX_LOG_WHO] | None = None
    ) -> None:
        await self.answer(
            interaction, log.page(who or ""), partial(history.log_page, who=who or "")
        )

    @app_commands.command(description="Take back the last change")
    async def undo(self, interaction: Interaction) -> None:
        await self.answer(interaction, undo.undo(), history.rewound)

    @app_commands.command(
        description="The stage or next test for any stats, with no campaign needed"
    )
    @describe(
        stats=STATS,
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
            interaction, rules_lookup.lookup(stats, awake, fatigue, ruleset), reports.message_for
        )

    @app_commands.command(description="The tables and rulings in force")
    @describe(ruleset="Default: this campaign's")
    async def rules(self, interaction: Interaction, ruleset: str | None = None) -> None:
        await self.answer(interaction, rules_lookup.rulebook(ruleset), rulebook.topic)

    @app_commands.command(description="A first game in five lines, and how to do anything else")
    async def help(self, interaction: Interaction) -> None:
        await self.responder.say(interaction, help_card(self.settings.privacy_policy_url))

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
            await self.responder.say(interaction, refusals.last_chance(FORGET, buttons.ForgetMe()))
        else:
            request = player_settings.me(roll_for_me, quiet, timezone, dm)
            await self.answer(interaction, request, reports.show)

    @me.autocomplete("timezone")
    async def _zones(self, interaction: Interaction, typed: str) -> Choices:
        return choices(
            (await asyncio.to_thread(player_settings.timezones)).values(), typed.replace(" ", "_")
        )
