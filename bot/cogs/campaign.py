"""`/campaign`, `/export` and `/import`."""

from functools import partial
from typing import Literal

import discord
from discord import app_commands
from discord.app_commands import describe

from bot.cogs.base import Choices, Cog, download_attachment, matching_choices, time_choices
from bot.cogs.responder import Interaction, caller_of
from bot.services.campaign import calendars, gms, house_rules, lifecycle, settings
from bot.services.transfer import exporting, importing
from bot.services.transfer.export_parts import MAX_EXPORT_BYTES
from bot.views import history, refusals, reports
from bot.views.controls import MAX_CHOICES
from rules.gametime.change import CalendarKind
from rules.gametime.offers import offers_for_today
from rules.gametime.simple_calendar import MAX_CALENDAR_BYTES
from rules.registry import RULESETS


class CampaignCog(Cog):
    campaign = app_commands.Group(
        name="campaign", description="Set up the campaign in this channel"
    )

    @campaign.command(description="Start a campaign here, with you as its GM")
    @describe(
        name="What the campaign is called",
        ruleset="Which rules it plays by. house is a rule of your own",
        rules="Your own rule, as a TOML file. /rules offers some to start from",
        start="22:00 or Day 3 14:00. Default: Day 1 08:00",
        pace="live: a nudge after 5 minutes. post: a nudge after a day, and I roll after two",
    )
    async def create(
        self,
        interaction: Interaction,
        name: str,
        ruleset: str,
        rules: discord.Attachment | None = None,
        start: str | None = None,
        pace: Literal["live", "post"] = "live",
    ) -> None:
        upload = partial(download_attachment, rules, house_rules.MAX_RULE_BYTES) if rules else None
        request = lifecycle.create(name, ruleset, start, pace, upload)
        await self.answer(interaction, request, reports.show)

    @campaign.command(description="Replace the rule file, keeping levels and clocks (GM)")
    @describe(file="The new rule, as a TOML file. /rules offers the one in force")
    async def rules(self, interaction: Interaction, file: discord.Attachment) -> None:
        request = house_rules.replace_rules(
            partial(download_attachment, file, house_rules.MAX_RULE_BYTES)
        )
        await self.answer(interaction, request, reports.show)

    @campaign.command(name="settings", description="Show the settings, or change them (GM)")
    @describe(
        name="A new name",
        pace="Sets the nudge and the deadline for live play or play by post",
        nudge="Real time until a second ping, such as 10m, or off",
        deadline="Real time until I roll for everyone, such as 2d, or off",
        entered_dice="Whether players may enter real dice",
        secret_rolls="Players see effects, but neither dice nor targets",
        board="A status message that keeps itself current",
        option="A rule option to change. /rules explains each",
        value="The option's new value",
    )
    async def change_settings(
        self,
        interaction: Interaction,
        name: str | None = None,
        pace: Literal["live", "post"] | None = None,
        nudge: str | None = None,
        deadline: str | None = None,
        entered_dice: bool | None = None,
        secret_rolls: bool | None = None,
        board: bool | None = None,
        option: str | None = None,
        value: str | None = None,
    ) -> None:
        change = settings.SettingsChange(
            name, pace, nudge, deadline, entered_dice, secret_rolls, board, option, value
        )
        await self.answer(interaction, settings.change_settings(change), reports.show)

    @change_settings.autocomplete("option")
    async def _suggest_options(self, interaction: Interaction, typed: str) -> Choices:
        return await self.suggest(
            interaction, lambda work: (o.key for o in RULESETS[work.table.ruleset].options), typed
        )

    @change_settings.autocomplete("value")
    async def _suggest_values(self, interaction: Interaction, typed: str) -> Choices:
        work = await self.read_campaign(interaction)
        option = work and settings.find_option(work, interaction.namespace.option or "")
        return matching_choices(option.choices, typed) if option else []

    @campaign.command(description="Show the calendar, or change it with no time passing (GM)")
    @describe(
        kind="days: Day 3. imperial: 3.412.815.M41. gregorian: with weekdays",
        file="A Simple Calendar file or export",
        months="Your own, such as Frost 30, Thaw 31, Midyear 1",
        date="What today is, such as 15 Mirtul 1492",
        day_length="How long a day is, such as 31h",
        dawn="When the sun rises, such as 05:30",
        dusk="When it sets",
    )
    async def calendar(
        self,
        interaction: Interaction,
        kind: CalendarKind | None = None,
        file: discord.Attachment | None = None,
        months: str | None = None,
        date: str | None = None,
        day_length: str | None = None,
        dawn: str | None = None,
        dusk: str | None = None,
    ) -> None:
        change = calendars.CalendarChange(kind, months, date, day_length, dawn, dusk)
        upload = partial(download_attachment, file, MAX_CALENDAR_BYTES) if file else None
        await self.answer(interaction, calendars.set_calendar(change, upload), reports.show)

    @calendar.autocomplete("date")
    async def _suggest_dates(self, interaction: Interaction, typed: str) -> Choices:
        work, given = await self.read_campaign(interaction), interaction.namespace
        if work is None or given.file:  # A file's months are unknown until it is sent.
            return []
        now = work.world.clock_at(work.caller.now)
        return time_choices(
            offers_for_today(work.table.calendar, now, typed, given.kind, given.months or None)
        )

    @campaign.command(description="Show the GMs, or change them (GM or Manage Server)")
    @describe(
        user="A user to make GM",
        role="A role to make GM",
        remove="Take the right away instead",
        only="Hand over: everyone else stops being GM",
    )
    async def gm(
        self,
        interaction: Interaction,
        user: discord.User | None = None,
        role: discord.Role | None = None,
        remove: bool = False,
        only: bool = False,
    ) -> None:
        user_id, role_id = user.id if user else None, role.id if role else None
        request = gms.change_gms(user_id, role_id, remove=remove, only=only)
        await self.answer(interaction, request, reports.show_with_confirm_button)

    @campaign.command(description="Bring a campaign of yours here from another channel (GM)")
    @describe(name="The campaign")
    async def move(self, interaction: Interaction, name: str) -> None:
        await self.answer(interaction, lifecycle.move_here(name), reports.show)

    @move.autocomplete("name")
    async def _suggest_campaigns(self, interaction: Interaction, typed: str) -> Choices:
        mine = await lifecycle.movable_campaigns(self.responder.campaigns, caller_of(interaction))
        offers = (app_commands.Choice(name=c.game.table.name, value=str(c.id)) for c in mine)
        matching = [offer for offer in offers if typed.casefold() in offer.name.casefold()]
        return matching[:MAX_CHOICES]

    @campaign.command(description="Delete the campaign for good (GM or Manage Server)")
    async def delete(self, interaction: Interaction) -> None:
        await self.answer(interaction, lifecycle.campaign_to_delete(), refusals.ask_before_deleting)

    @app_commands.command(description="Get the whole campaign as a file (GM)")
    async def export(self, interaction: Interaction) -> None:
        view = partial(history.draw_export, limit=interaction.filesize_limit)
        await self.answer(interaction, exporting.export(), view)

    @app_commands.command(
        name="import", description="Load a campaign from an export, with you as its GM"
    )
    @describe(file="A .json or .json.gz file from /export")
    async def import_campaign(self, interaction: Interaction, file: discord.Attachment) -> None:
        request = importing.import_campaign(partial(download_attachment, file, MAX_EXPORT_BYTES))
        await self.answer(interaction, request, reports.show_with_confirm_button)
