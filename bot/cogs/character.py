"""`/character`, with the form that asks for stats."""

from collections.abc import Callable
from functools import partial
from typing import Any

import discord
from discord import app_commands
from discord.app_commands import describe

from bot.cogs import members
from bot.cogs.base import WHO, WHO_OR_MINE, Cog, fetch
from bot.cogs.responder import Interaction
from bot.services.characters import editing, joining, roster_import
from bot.services.core.campaigns import Done
from bot.services.core.use_case import Request
from bot.services.rosters import MAX_ROSTER_BYTES
from bot.views import buttons, forms, refusals, reports, rosters
from bot.views.message import Message
from rules.errors import Refusal
from rules.registry import RULESETS, ruleset
from rules.stats import Values, usual_values, write_stats

_FIELDS = [ruleset(key).sheet.stats for key in list(RULESETS)[:2]]
STATS = ", or ".join(write_stats(fields, usual_values(fields)) for fields in _FIELDS)

Save = Callable[[Values], Request[Done[Any]]]
View = Callable[[Done[Any]], Message]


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
        name="import", description="Add or update characters from a roster or a Foundry VTT actor"
    )
    @describe(file="A .csv, .xlsx, .ods or .json file. Leave out to get a template")
    async def import_roster(
        self, interaction: Interaction, file: discord.Attachment | None = None
    ) -> None:
        if file is None:
            await self.answer(interaction, roster_import.blank_roster(), rosters.template)
        else:
            download = partial(fetch, file, MAX_ROSTER_BYTES)
            find = partial(members.find, interaction.guild)
            request = roster_import.import_file(download, find)
            await self.answer(interaction, request, partial(self._imported, interaction))

    def _imported(self, interaction: Interaction, done: Done[roster_import.Result]) -> Message:
        result, view = done.result, partial(self._imported, interaction)
        if isinstance(result, roster_import.NeedsTap):
            request = roster_import.admit(result.upload, shown=result.changes)
            update = self.responder.later(
                interaction, partial(self.answer, request=request, view=view)
            )
            return rosters.before_updating(done.giving(result), update)
        if isinstance(result, roster_import.NeedsStats):
            save = partial(roster_import.complete, result.upload)
            return rosters.before_asking(result, self._opener(interaction, result.form, save, view))
        return rosters.imported(done.giving(result))

    async def _ask(
        self, interaction: Interaction, request: Request[Done[joining.StatsForm]], save: Save
    ) -> None:
        await self.answer(
            interaction,
            request,
            lambda done: self._form(interaction, done.result, save, reports.show),
        )

    def _opener(
        self, interaction: Interaction, form: joining.StatsForm, save: Save, view: View
    ) -> buttons.Resume:
        """A button that opens the form."""

        async def open_form(tap: Interaction) -> None:
            await self.responder.say(tap, self._form(tap, form, save, view))

        return self.responder.later(interaction, open_form, once=False)

    def _form(
        self, interaction: Interaction, form: joining.StatsForm, save: Save, view: View
    ) -> discord.ui.Modal:
        async def submitted(submission: Interaction) -> None:
            typed = forms.answers(submission)

            def refused(refusal: Refusal) -> Message:
                return refusals.try_again(
                    refusal, self._opener(submission, form._replace(values=typed), save, view)
                )

            # By id, since names can change while the form is open.
            picked = (form.character_id,)
            await self.answer(submission, save(typed), view, picked=picked, refused=refused)

        return forms.stats_form(self.responder.later(interaction, submitted), form)
