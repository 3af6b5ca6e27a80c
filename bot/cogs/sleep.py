"""`/sleep`, `/wake`, `/rest`, `/watch`, `/routine`, `/adjust` and `/effect`."""

from typing import Literal

from discord import app_commands
from discord.app_commands import describe

from bot.cogs.base import WHO_OR_MINE, Choices, Cog
from bot.cogs.responder import Interaction
from bot.services.characters import adjusting, effects, sleeping, watches
from bot.views import reports


class SleepCog(Cog):
    @app_commands.command(description="Go to sleep now. No time passes until the GM advances it")
    @describe(who=WHO_OR_MINE, duration="4h, 90m or until dawn. Default: until rested")
    async def sleep(
        self, interaction: Interaction, who: str | None = None, duration: str | None = None
    ) -> None:
        await self.answer(interaction, sleeping.sleep(who, duration), reports.show)

    @app_commands.command(description="Wake up now, with what the sleep has earned")
    @describe(who=WHO_OR_MINE, until="Stay up until then, such as 02:00, and then follow the plan")
    async def wake(
        self, interaction: Interaction, who: str | None = None, until: str | None = None
    ) -> None:
        await self.answer(interaction, sleeping.wake(who, until), reports.show)

    @app_commands.command(description="Rest without sleeping")
    @describe(who=WHO_OR_MINE, duration="1h or 30m. Default: until /wake")
    async def rest(
        self, interaction: Interaction, who: str | None = None, duration: str | None = None
    ) -> None:
        await self.answer(interaction, sleeping.rest(who, duration), reports.show)

    @app_commands.command(description="Set a watch rota: everyone in it sleeps outside their shift")
    @describe(
        who="Names or groups, in order of their shifts. Mira + John stand one together",
        duration="The whole night. Default: 8h",
        shift="Each shift. Default: an even split",
        every="Repeat the rota this often, such as 1d. off ends it",
    )
    async def watch(
        self,
        interaction: Interaction,
        who: str,
        duration: str | None = None,
        shift: str | None = None,
        every: str | None = None,
    ) -> None:
        await self.answer(interaction, watches.set_watch(who, duration, shift, every), reports.show)

    @app_commands.command(description="Sleep by habit, without a command each time")
    @describe(
        pattern="nightly: at an hour. catnap: as the species does. cycle: awake and asleep in turn",
        who=WHO_OR_MINE,
        at="Bedtime. Default for nightly: 22:00",
        awake="How long awake between sleeps",
        asleep="How long each sleep lasts. Default: until rested",
    )
    async def routine(
        self,
        interaction: Interaction,
        pattern: Literal["nightly", "catnap", "cycle", "none"],
        who: str | None = None,
        at: str | None = None,
        awake: str | None = None,
        asleep: str | None = None,
    ) -> None:
        request = sleeping.set_routine(who, pattern, at, awake, asleep)
        await self.answer(interaction, request, reports.show)

    @app_commands.command(
        description="Change Fatigue, END, Int or time awake. Players can record their own harm"
    )
    @describe(
        who=WHO_OR_MINE,
        fatigue="A signed change in Fatigue or exhaustion, such as 1 or -2",
        end="A signed change in END",
        intelligence="A signed change, such as -10",
        awake="A signed time, such as 6h or -90m",
        note="Why, for the log",
    )
    async def adjust(
        self,
        interaction: Interaction,
        who: str | None = None,
        fatigue: int | None = None,
        end: int | None = None,
        intelligence: int | None = None,
        awake: str | None = None,
        note: str | None = None,
    ) -> None:
        numbers = {"fatigue": fatigue, "end": end, "intelligence": intelligence}
        await self.answer(interaction, adjusting.adjust(who, numbers, awake, note), reports.show)

    @app_commands.command(
        description="Give an effect, such as recaf, stimms or cryosleep (GM), or take a preset"
    )
    @describe(
        name="A preset, or a new name",
        who=WHO_OR_MINE,
        duration="How long it lasts, or until ended",
        modifier="Added to tests. Positive helps",
        suspend="The awake clock stands still",
        crash="Fatigue gained or END lost when it ends",
        sustain="No collapse and no Fatigue penalty while it lasts",
        save="Keep these numbers as a preset",
        players="Players may take this preset themselves",
        action="end: stop it early, with its crash. forget: drop the preset",
    )
    async def effect(
        self,
        interaction: Interaction,
        name: str,
        who: str | None = None,
        duration: str | None = None,
        modifier: int | None = None,
        suspend: bool | None = None,
        crash: int | None = None,
        sustain: bool | None = None,
        save: bool = False,
        players: bool | None = None,
        action: Literal["give", "end", "forget"] = "give",
    ) -> None:
        typed = effects.TypedEffect(name, duration, modifier, suspend, crash, sustain, players)
        requests = {
            "give": effects.give(who, typed, save=save),
            "end": effects.end(who, name),
            "forget": effects.forget(name),
        }
        await self.answer(interaction, requests[action], reports.show)

    @effect.autocomplete("name")
    async def _suggest_effects(self, interaction: Interaction, typed: str) -> Choices:
        return await self.suggest(interaction, effects.names_to_suggest, typed)
