"""`/advance`, `/roll`, `/test`, `/clock` and `/remind`."""

from typing import Any, Literal

from discord import app_commands
from discord.app_commands import describe

from bot.cogs.base import WHO, WHO_OR_MINE, Choices, Cog
from bot.cogs.responder import Interaction
from bot.services.advance import advancing, rerolling, rolling, running_clock
from bot.services.characters import called_tests
from bot.services.core.use_case import Request
from bot.services.notifications import reminders
from bot.views import reports
from bot.views.advance import advance_replies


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
        await self.answer(
            interaction, advancing.advance(time, mode), advance_replies.reply_to_advance
        )

    @app_commands.command(description="Roll all of your tests in this advance")
    @describe(
        who=WHO_OR_MINE,
        dice="Real dice, in the order rolled, with spaces between",
        fate="Re-roll the latest failure, where the rules allow it",
    )
    async def roll(
        self,
        interaction: Interaction,
        who: str | None = None,
        dice: str | None = None,
        fate: bool = False,
    ) -> None:
        request: Request[Any] = (
            rerolling.reroll_latest(who, dice) if fate else rolling.roll(who, dice)
        )
        await self.answer(interaction, request, advance_replies.reply_to_roll_or_stop)

    @app_commands.command(
        description="Call for the game's fatigue test, now or every so often (GM)"
    )
    @describe(
        who=WHO,
        name="What it is for, such as Forced march",
        modifier="Added to the test. Positive helps",
        every="Repeat it this often, such as 1h. off ends it",
        times="How many times. Default: until they sleep",
        step="Added each further time: to dc if you give one, or else to the modifier",
        dc="The number to reach, in games that roll at least a number",
    )
    async def test(
        self,
        interaction: Interaction,
        who: str,
        name: str | None = None,
        modifier: int = 0,
        every: str | None = None,
        times: int | None = None,
        step: int = 0,
        dc: int | None = None,
    ) -> None:
        typed = called_tests.TypedTest(name, modifier, every, times, step, dc)
        await self.answer(
            interaction, called_tests.call(who, typed), advance_replies.reply_to_called_test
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
        await self.answer(interaction, running_clock.set_clock(action, rate, date), reports.show)

    @app_commands.command(description="Post a note at a game time. Alone, lists your reminders")
    @describe(
        time="8h, dawn or Day 3 14:00",
        note="What to post",
        every="Repeat it this often, such as 1d",
        secret="Only the GM is told (GM)",
        stop="Any advance or running clock stops there (GM)",
        cancel="A reminder to remove",
    )
    async def remind(
        self,
        interaction: Interaction,
        time: str | None = None,
        note: str | None = None,
        every: str | None = None,
        secret: bool = False,
        stop: bool = False,
        cancel: str | None = None,
    ) -> None:
        new = reminders.remind(time, note, every, secret=secret, stop=stop)
        request = reminders.cancel(cancel) if cancel else new
        await self.answer(interaction, request, reports.show)

    @remind.autocomplete("cancel")
    async def _suggest_reminders(self, interaction: Interaction, typed: str) -> Choices:
        return await self.suggest(
            interaction,
            lambda work: (
                reminders.suggestion_label(work, r) for r in reminders.list_visible(work)
            ),
            typed,
        )
