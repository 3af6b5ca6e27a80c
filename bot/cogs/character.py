"""`/character`, with the form that asks for stats."""

from collections.abc import Callable
from functools import partial

import discord
from discord import app_commands
from discord.app_commands import describe

from bot.cogs.base import WHO, WHO_OR_MINE, Cog, fetch
from bot.cogs.responder import Interaction
from bot.services import rosters
from bot.services.characters import editing, joining
from bot.services.core.campaigns import Done
from bot.services.core.report import Report
from bot.services.core.use_case import Request
from bot.views import forms, refusals, reports
from bot.views.message import File, Message
from rules.errors import Refusal
from rules.registry import RULESETS, ruleset
from rules.stats import Values, usual_values, write_stats

_FIELDS = [ruleset(key).sheet.stats for key in list(RULESETS)[:2]]
STATS = ", or ".join(write_stats(fields, usual_values(fields)) for fields in _FIELDS)

Save = Callable[[Values], Request[Done[Report]]]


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
        new = joining.NewCharacter(name, player.id if player else None, npc, group, awake, copies)
        if stats:
            await self.answer(interaction, joining.add(new, stats), reports.show)
        else:
            await self._ask(interaction, joining.blank_form(new), partial(joining.add, new))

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
        change = editing.Edit(
            name, player.id if player else None, group, bench, hidden, copies, stats
        )
        if change != editing.Edit():
            await self.answer(interaction, editing.edit(who, change), reports.show)
        else:
            await self._ask(
                interaction,
                editing.filled_form(who),
                lambda s: editing.edit(None, editing.Edit(stats=s)),
            )

    @character.command(description="Take characters out of the campaign")
    @describe(who=WHO)
    async def remove(self, interaction: Interaction, who: str) -> None:
        await self.answer(interaction, editing.remove(who), reports.show)

    @character.command(
        name="import", description="Add characters from a CSV roster or a Foundry VTT actor"
    )
    @describe(file="A .csv or .json file. Leave out to get a template")
    async def import_roster(
        self, interaction: Interaction, file: discord.Attachment | None = None
    ) -> None:
        if file is None:
            await self.answer(interaction, joining.blank_roster(), _template)
        else:
            request = joining.import_roster(partial(fetch, file, rosters.MAX_ROSTER_BYTES))
            await self.answer(interaction, request, reports.show)

    async def _ask(
        self, interaction: Interaction, request: Request[Done[joining.StatsForm]], save: Save
    ) -> None:
        await self.answer(
            interaction, request, lambda done: self._form(interaction, done.result, save)
        )

    def _form(
        self, interaction: Interaction, form: joining.StatsForm, save: Save
    ) -> discord.ui.Modal:
        async def submitted(submission: Interaction) -> None:
            typed = forms.answers(submission)

            async def reopen(tap: Interaction) -> None:
                await self.responder.say(tap, self._form(tap, form._replace(values=typed), save))

            def refused(refusal: Refusal) -> Message:
                return refusals.try_again(
                    refusal, self.responder.later(submission, reopen, once=False)
                )

            # By id, since names can change while the form is open.
            picked = (form.character_id,)
            await self.answer(submission, save(typed), reports.show, picked=picked, refused=refused)

        return forms.stats_form(self.responder.later(interaction, submitted), form)


def _template(done: Done[bytes]) -> Message:
    text = "Fill this in, one character to a row, and attach it to /character import."
    return Message(text, files=[File("roster.csv", done.result)], private=True)
