"""`/advance`, `/roll`, `/clock` and `/remind`."""

from typing import Literal

from discord import app_commands
from discord.app_commands import describe

from bot.cogs.base import WHO_OR_MINE, Choices, Cog, choices
from bot.cogs.host import Interaction
from bot.services import advancing, clock, notes, rolling
from bot.views import advances


class TimeCog(Cog):
    @app_commands.command(description="Move game time, and call for the tests that fall due (GM)")
    @describe(
        time="8h, 2d 4h, 06:00, dawn, Day 3 14:00, or next",
        mode="play: players roll. auto: I roll for everyone. downtime: everyone rests, no rolls",
    )
    async def advance(
        self,
        interaction: Interaction,
        time: str,
        mode: Literal["play", "auto", "downtime"] = "play",
    ) -> None:
        await self.host.play(
            interaction,
            lambda turn: advancing.advance(turn, time, mode),
            advances.advanced,
            slow=True,
        )

    @app_commands.command(description="Roll all of your tests in this advance")
    @describe(
        who=WHO_OR_MINE,
        dice="Real dice, in the order rolled: 47 83 00",
        fate="Spend a Fate point to re-roll the latest failure",
    )
    async def roll(
        self,
        interaction: Interaction,
        who: str | None = None,
        dice: str | None = None,
        fate: bool = False,
    ) -> None:
        await self.host.play(
            interaction,
            lambda turn: rolling.roll(turn, who, dice, fate=fate),
            advances.rolled,
            catch_up=not fate,
        )

    @app_commands.command(
        name="clock", description="Tie game time to real time, or set the date (GM)"
    )
    @describe(
        action="What to do with the running clock",
        rate="Game minutes per real minute: 1 is real time, 60 an hour a minute",
        date="Set the date with no time passing: Day 3 14:00",
    )
    async def set_clock(
        self,
        interaction: Interaction,
        action: Literal["start", "pause", "resume", "stop"] | None = None,
        rate: str | None = None,
        date: str | None = None,
    ) -> None:
        await self.host.report(interaction, lambda turn: clock.set_clock(turn, action, rate, date))

    @app_commands.command(description="Post a note at a game time. Alone, lists your reminders")
    @describe(
        time="8h, dawn or Day 3 14:00",
        note="What to post",
        every="Repeat it this often, such as 1d",
        cancel="A reminder to remove",
    )
    async def remind(
        self,
        interaction: Interaction,
        time: str | None = None,
        note: str | None = None,
        every: str | None = None,
        cancel: str | None = None,
    ) -> None:
        await self.host.report(
            interaction,
            lambda turn: (
                notes.cancel(turn, cancel) if cancel else notes.remind(turn, time, note, every)
            ),
        )

    @remind.autocomplete("cancel")
    async def _reminders(self, interaction: Interaction, typed: str) -> Choices:
        turn = await self.peek(interaction)
        return choices(map(notes.label, notes.readable(turn)), typed) if turn else []
