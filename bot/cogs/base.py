"""The base class of the command cogs, with helpers for autocomplete and attachments."""

from collections.abc import Callable, Iterable
from typing import Any

import discord
from discord import app_commands
from discord.ext import commands

from bot.cogs.responder import Interaction, Responder, caller_of
from bot.delivery import discord_io
from bot.services.core import who
from bot.services.core.errors import Damaged
from bot.services.core.unit_of_work import UnitOfWork
from bot.settings import Settings
from bot.views.controls import MAX_CHOICES
from rules.errors import Refusal
from rules.gametime.offers import Offer, TimeKind, offers
from rules.registry import RULESETS

Choices = list[app_commands.Choice[str]]

MAX_CHOICE_LENGTH = 100
WHO = "Names, a group, party or npcs"
WHO_OR_MINE = f"{WHO}. Default: your character"
# The kind of time that autocomplete suggests for an option, by the option's name.
_TIME_KINDS: dict[str, TimeKind] = {
    "time": "future_time",
    "until": "future_time",
    "duration": "length_or_end",
    "every": "repeat",
}
_NEXT = Offer("next", "the next test, waking or shift")


class Cog(commands.Cog):
    def __init__(self, responder: Responder, settings: Settings) -> None:
        self.responder, self.answer, self.settings = responder, responder.answer, settings
        for command in self.walk_app_commands():
            if isinstance(command, app_commands.Command):
                self._add_standard_suggestions(command)

    async def suggest(
        self,
        interaction: Interaction,
        words: Callable[[UnitOfWork], Iterable[str]],
        typed: str = "",
    ) -> Choices:
        """Autocomplete from the texts that `words` finds in the channel's campaign, if any."""
        work = await self.read_campaign(interaction)
        return matching_choices(words(work), typed) if work else []

    async def read_campaign(self, interaction: Interaction) -> UnitOfWork | None:
        """Load the channel's campaign for autocomplete. Only a GM's copy has its secrets."""
        caller = caller_of(interaction)
        try:
            campaign = await self.responder.campaigns.find(caller)
        except Damaged:
            return None
        work = UnitOfWork.on(campaign, caller) if campaign else None
        return work.public() if work and not work.is_gm else work

    def _autocomplete_time(
        self, command: app_commands.Command[Any, ..., Any], option: str, kind: TimeKind
    ) -> None:
        async def complete(interaction: Interaction, typed: str) -> Choices:
            if (work := await self.read_campaign(interaction)) is None:
                return []
            now = work.world.clock_at(work.caller.now)
            now = max(now, work.world.destination) if command.name == "advance" else now
            found = offers(work.table.calendar, now, typed, kind)
            if command.name in ("advance", "forecast") and "next".startswith(typed.strip().lower()):
                found.insert(0, _NEXT)
            return time_choices(found)

        command.autocomplete(option)(complete)

    def _add_standard_suggestions(self, command: app_commands.Command[Any, ..., Any]) -> None:
        """Give options such as `who` and `time` the same suggestions in every command."""

        async def complete_who(interaction: Interaction, typed: str) -> Choices:
            return await self.suggest(interaction, lambda work: who.suggestions(work, typed))

        if command.get_parameter("who"):
            command.autocomplete("who")(complete_who)
        for option, kind in _TIME_KINDS.items():
            if command.get_parameter(option):
                self._autocomplete_time(command, option, kind)
        if command.name == "clock":
            self._autocomplete_time(command, "date", "date")
        if command.get_parameter("ruleset"):
            keys = [app_commands.Choice(name=key, value=key) for key in RULESETS]
            app_commands.choices(ruleset=keys)(command)


def matching_choices(words: Iterable[str], typed: str = "") -> Choices:
    """Return as choices the texts that contain what the user has typed so far."""
    fitting = [
        w for w in words if len(w) <= MAX_CHOICE_LENGTH and typed.casefold().strip() in w.casefold()
    ]
    return [app_commands.Choice(name=word, value=word) for word in fitting[:MAX_CHOICES]]


def time_choices(found: list[Offer]) -> Choices:
    return [app_commands.Choice(name=o.label, value=o.text) for o in found[:MAX_CHOICES]]


async def download_attachment(file: discord.Attachment, limit: int) -> bytes:
    """Download an attachment. Refuse if it is over `limit` bytes or Discord won't send it."""
    if file.size > limit:
        raise Refusal(f"That file has {file.size:,} bytes, and I take {limit:,} at most.")
    try:
        return await file.read()
    except discord_io.SEND_ERRORS:
        raise Refusal("Discord wouldn't give me that file. Please attach it again.") from None
