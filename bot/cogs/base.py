"""What every cog shares: the host, autocomplete, and fetching an attachment."""

from collections.abc import Callable, Iterable
from typing import Any

import discord
from discord import app_commands
from discord.ext import commands

from bot.cogs.host import Host, Interaction, caller_of
from bot.delivery import wire
from bot.services import who
from bot.services.turn import Turn
from bot.views.controls import MAX_CHOICES
from rules.errors import Refusal
from rules.gametime import moment
from rules.grammar import parse_future
from rules.registry import RULESETS

Choices = list[app_commands.Choice[str]]

MAX_CHOICE = 100
WHO = "Names, a group, party or npcs"
WHO_OR_MINE = f"{WHO}. Default: your character"
_USUAL_TIMES = ("next", "1h", "8h", "1d", "3d", "dawn", "noon", "dusk", "midnight")


class Cog(commands.Cog):
    def __init__(self, host: Host) -> None:
        self.host = host
        for command in self.walk_app_commands():
            if isinstance(command, app_commands.Command):
                self._equip(command)

    async def suggest(
        self, interaction: Interaction, words: Callable[[Turn], Iterable[str]]
    ) -> Choices:
        turn = await self.peek(interaction)
        return choices(words(turn)) if turn else []

    async def peek(self, interaction: Interaction) -> Turn | None:
        """The channel's campaign as the caller may see it, for reading only."""
        caller = caller_of(interaction)
        campaign = await self.host.campaigns.find(caller)
        return Turn(campaign, caller) if campaign else None

    def _equip(self, command: app_commands.Command[Any, ..., Any]) -> None:
        """Options of the same name behave the same in every command."""

        async def complete_who(interaction: Interaction, typed: str) -> Choices:
            return await self.suggest(interaction, lambda turn: who.suggestions(turn, typed))

        async def complete_time(interaction: Interaction, typed: str) -> Choices:
            turn = await self.peek(interaction)
            return _times(turn, typed, extends=command.name == "advance") if turn else []

        if command.get_parameter("who"):
            command.autocomplete("who")(complete_who)
        if command.get_parameter("time") and command.name != "remind":
            command.autocomplete("time")(complete_time)
        if command.get_parameter("ruleset"):
            keys = [app_commands.Choice(name=key, value=key) for key in RULESETS]
            app_commands.choices(ruleset=keys)(command)


def choices(words: Iterable[str], typed: str = "") -> Choices:
    fitting = [
        w for w in words if len(w) <= MAX_CHOICE and typed.casefold().strip() in w.casefold()
    ]
    return [app_commands.Choice(name=word, value=word) for word in fitting[:MAX_CHOICES]]


async def fetch(file: discord.Attachment, limit: int) -> bytes:
    if file.size > limit:
        raise Refusal(
            f"That file has {file.size:,} bytes, and I take {limit // 2**20} MiB at most."
        )
    try:
        return await file.read()
    except wire.SEND_ERRORS:
        raise Refusal("Discord wouldn't give me that file. Please attach it again.") from None


def _times(turn: Turn, typed: str, *, extends: bool) -> Choices:
    """Each offer says where it leads, so a time is understood before it is sent."""
    game, typed = turn.game, typed.strip()
    now = game.open_advance.end if extends and game.open_advance else game.clock
    offers = []
    for text in dict.fromkeys(
        [typed, *(time for time in _USUAL_TIMES if time.startswith(typed.lower()))]
    ):
        try:
            leads = (
                "the next test, waking or shift"
                if text == "next"
                else moment(parse_future(text, now))
            )
        except Refusal:
            continue
        offers.append(app_commands.Choice(name=f"{text[:60]} → {leads}", value=text))
    return offers
