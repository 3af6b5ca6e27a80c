"""`/character`, with the form that asks for stats."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import discord
from discord import app_commands
from discord.app_commands import describe

from bot.cogs.base import WHO, WHO_OR_MINE, Cog, fetch
from bot.cogs.host import Interaction
from bot.services import characters, editing, rosters
from bot.services.caller import Caller
from bot.services.campaigns import Done
from bot.services.report import Report
from bot.services.turn import Turn
from bot.views import forms, refusals, reports
from bot.views.message import File, Message
from rules.errors import Refusal
from rules.stats import Field, Values, read_stats

STATS = "T32 WP35 Int30, or Human CON12 END20"


class Sheet(NamedTuple):
    """A stats form, and what to do with it once it is filled in."""

    title: str
    fields: Sequence[Field]
    values: Values
    save: Callable[[Turn, Values], Report]


class CharacterCog(Cog):
    character = app_commands.Group(name="character", description="Add and change characters")

    @character.command(description="Add a character")
    @describe(
        name="Their name",
        stats=f"{STATS}. Leave out for a form",
        player="Who plays them (GM). Default: you",
        npc="A hidden NPC, who rolls by themselves (GM)",
        group="A name for several at once, such as Guards",
        awake="How long they have been awake, such as 14h",
        copies="Add this many numbered NPCs (GM)",
    )
    async def add(
        self,
        interaction: Interaction,
        name: str,
        stats: str | None = None,
        player: discord.User | None = None,
        npc: bool = False,
        group: str | None = None,
        awake: str | None = None,
        copies: int | None = None,
    ) -> None:
        application = characters.Application(
            name, player.id if player else None, npc, group, awake, copies
        )

        def add(turn: Turn, values: Values) -> Report:
            return characters.add(turn, application, values)

        def blank(turn: Turn) -> Sheet:
            return Sheet(characters.review(turn, application).name, turn.rules.stats, {}, add)

        if stats:
            await self.host.report(
                interaction, lambda turn: add(turn, read_stats(turn.rules.stats, stats))
            )
        else:
            await self.host.play(
                interaction, blank, lambda done: self._form(interaction, done.result)
            )

    @character.command(description="Change a character. With no changes given, opens their stats")
    @describe(
        who=WHO_OR_MINE,
        name="A new name",
        stats="Just those that change, such as T40",
        player="Hand them over to this player (GM)",
        group="A new group, or none",
        bench="Freeze them while their player is away",
        hidden="False reveals an NPC to the players (GM)",
        copies="Add this many numbered copies of an NPC (GM)",
    )
    async def edit(
        self,
        interaction: Interaction,
        who: str | None = None,
        name: str | None = None,
        stats: str | None = None,
        player: discord.User | None = None,
        group: str | None = None,
        bench: bool | None = None,
        hidden: bool | None = None,
        copies: int | None = None,
    ) -> None:
        change = editing.Edit(name, player.id if player else None, group, bench, hidden, copies)

        def edit(turn: Turn) -> Report:
            return editing.edit(
                turn, who, change, read_stats(turn.rules.stats, stats) if stats else {}
            )

        def filled(turn: Turn) -> Sheet:
            (chosen,) = editing.editable(turn, who, only_one=True)

            def save(turn: Turn, values: Values) -> Report:
                return editing.save_sheet(turn, chosen.id, values)

            return Sheet(chosen.name, turn.rules.stats, turn.rules.stats_of(chosen.body), save)

        if stats or change != editing.Edit():
            await self.host.report(interaction, edit)
        else:
            await self.host.play(
                interaction, filled, lambda done: self._form(interaction, done.result)
            )

    @character.command(description="Take characters out of the campaign")
    @describe(who=WHO)
    async def remove(self, interaction: Interaction, who: str) -> None:
        await self.host.report(interaction, lambda turn: editing.remove(turn, who))

    @character.command(
        name="import", description="Add characters from a CSV roster or a Foundry VTT actor"
    )
    @describe(file="A .csv or .json file. Leave out to get a template")
    async def import_roster(
        self, interaction: Interaction, file: discord.Attachment | None = None
    ) -> None:
        if file is None:
            await self.host.play(interaction, lambda turn: rosters.template(turn.rules), _template)
            return

        async def load(caller: Caller) -> Done[Report]:
            data = await fetch(file, rosters.MAX_ROSTER_BYTES)
            return await self.host.campaigns.play(
                caller, lambda turn: characters.import_roster(turn, data), slow=True
            )

        await self.host.answer(interaction, load, reports.show)

    def _form(self, interaction: Interaction, sheet: Sheet) -> discord.ui.Modal:
        async def submitted(submission: Interaction) -> None:
            typed = forms.answers(submission)

            def save(turn: Turn) -> Report:
                fields = turn.rules.stats
                return sheet.save(
                    turn, {f.key: f.read(typed[f.key]) for f in fields if f.key in typed}
                )

            async def reopen(tap: Interaction) -> None:
                await self.host.say(tap, self._form(tap, sheet._replace(values=typed)))

            def refused(refusal: Refusal) -> Message:
                return refusals.try_again(refusal, self.host.later(submission, reopen, once=False))

            campaigns = self.host.campaigns
            await self.host.answer(
                submission,
                lambda caller: campaigns.play(caller, save),
                reports.show,
                refused=refused,
            )

        target = self.host.later(interaction, submitted)
        return forms.stats_form(target, sheet.title, sheet.fields, sheet.values)


def _template(done: Done[bytes]) -> Message:
    text = "Fill this in, one character to a row, and attach it to /character import."
    return Message(text, files=[File("roster.csv", done.result)], private=True)
