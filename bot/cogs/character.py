"""The `/character` commands, and the forms and questions with which they ask for stats."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import discord
from discord import app_commands
from discord.app_commands import describe

from bot.cogs import members
from bot.cogs.base import WHO, WHO_OR_MINE, Cog, download_attachment
from bot.cogs.responder import Interaction
from bot.services.characters import editing, joining, roster_import
from bot.services.core.caller import Caller
from bot.services.core.campaigns import Campaigns, Done
from bot.services.core.use_case import Request
from bot.services.rosters import MAX_ROSTER_BYTES
from bot.views import buttons, forms, refusals, reports, rosters
from bot.views.message import Message
from rules.errors import Refusal
from rules.registry import RULESETS, ruleset
from rules.stats import NumberKind, ScoreOrBonus, Values, usual_values, write_stats

# The example in the help for `stats` is written from the first two rulesets' usual values.
_FIELDS = [ruleset(key).sheet.stats for key in list(RULESETS)[:2]]
STATS_EXAMPLE = ", or ".join(write_stats(fields, usual_values(fields)) for fields in _FIELDS)

# Makes a command's request, given the answer to "score or bonus?" if that has been asked.
RequestWithAnswer = Callable[[NumberKind | None], Request[Done[Any]]]
# Makes the request that saves a form, given what was typed and that same answer.
Save = Callable[[Values, NumberKind | None], Request[Done[Any]]]
View = Callable[[Done[Any]], Message]


class ScoreOrBonusQuestion(NamedTuple):
    about: ScoreOrBonus
    # The characters who were chosen in a menu or a form, so that the answer applies to them.
    picked: tuple[int, ...]


class CharacterCog(Cog):
    character = app_commands.Group(name="character", description="Add and change characters")

    @character.command(description="Add a character")
    @describe(
        name="Their name",
        stats=f"{STATS_EXAMPLE}. Leave out for a form",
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
            await self._answer_or_ask_about_stats(
                interaction, partial(joining.add, new, stats), reports.show
            )
        else:
            await self._open_form(
                interaction, joining.make_blank_form(new), partial(joining.add, new)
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
        change = editing.Edit(
            name, player.id if player else None, group, bench, hidden, copies, stats
        )
        if change != editing.Edit():
            await self._answer_or_ask_about_stats(
                interaction, partial(editing.edit, who, change), reports.show
            )
        else:
            await self._open_form(
                interaction,
                editing.make_edit_form(who),
                lambda boxes, answer: editing.edit(None, editing.Edit(stats=boxes), answer),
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
            await self.answer(interaction, roster_import.make_blank_roster(), rosters.draw_template)
        else:
            download = partial(download_attachment, file, MAX_ROSTER_BYTES)
            find = partial(members.find_user_ids, interaction.guild)
            request = partial(roster_import.import_file, download, find)
            await self._answer_or_ask_about_stats(
                interaction, request, partial(self._draw_import_step, interaction)
            )

    def _draw_import_step(
        self, interaction: Interaction, done: Done[roster_import.Result]
    ) -> Message:
        """Draw an import's result or, if it must wait, its preview or a request for stats."""
        result, view = done.result, partial(self._draw_import_step, interaction)
        if isinstance(result, roster_import.NeedsTap):
            admit = partial(roster_import.import_roster, result.upload, result.preview)
            accept = self._button_for(interaction, admit(), view)
            rename = self._button_for(interaction, admit(rename=True), view)
            return rosters.draw_preview(result, accept, rename)
        if isinstance(result, roster_import.NeedsStats):
            save = partial(roster_import.continue_with_stats, result.upload)
            opener = self._button_for_form(interaction, result.form, save, view)
            return rosters.ask_for_totals(result, opener)
        return rosters.draw_import_result(done.with_result(result))

    async def _answer_or_ask_about_stats(
        self,
        interaction: Interaction,
        request_with: RequestWithAnswer,
        view: View,
        *,
        picked: tuple[int, ...] = (),
        refused: Callable[[Refusal], Message] = refusals.draw_refusal,
    ) -> None:
        """Run a command that reads stats. If a number could be a score or a bonus, ask which."""

        async def request(campaigns: Campaigns, caller: Caller) -> Done[Any] | ScoreOrBonusQuestion:
            try:
                return await request_with(None)(campaigns, caller)
            except ScoreOrBonus as question:
                return ScoreOrBonusQuestion(question, caller.picked)

        def result_or_question(result: Done[Any] | ScoreOrBonusQuestion) -> Message:
            if not isinstance(result, ScoreOrBonusQuestion):
                return view(result)
            answers = {
                kind: self._button_for(interaction, request_with(kind), view, result.picked)
                for kind in result.about.results
            }
            return forms.ask_score_or_bonus(result.about, answers)

        await self.answer(interaction, request, result_or_question, picked=picked, refused=refused)

    async def _open_form(
        self, interaction: Interaction, request: Request[Done[joining.StatsForm]], save: Save
    ) -> None:
        await self.answer(
            interaction,
            request,
            lambda done: self._make_form(interaction, done.result, save, reports.show),
        )

    def _button_for(
        self,
        interaction: Interaction,
        request: Request[Done[Any]],
        view: View,
        picked: tuple[int, ...] = (),
    ) -> buttons.Resume:
        """Return a button that carries out this request when the same user taps it."""
        return self.responder.later(
            interaction, partial(self.answer, request=request, view=view, picked=picked)
        )

    def _button_for_form(
        self, interaction: Interaction, form: joining.StatsForm, save: Save, view: View
    ) -> buttons.Resume:
        async def open_form(tap: Interaction) -> None:
            await self.responder.say(tap, self._make_form(tap, form, save, view))

        return self.responder.later(interaction, open_form, once=False)

    def _make_form(
        self, interaction: Interaction, form: joining.StatsForm, save: Save, view: View
    ) -> discord.ui.Modal:
        """Return a form that calls `save` when submitted, and can be reopened after a refusal."""

        async def submitted(submission: Interaction) -> None:
            typed = forms.read_answers(submission)

            def refused(refusal: Refusal) -> Message:
                again = self._button_for_form(submission, form._replace(values=typed), save, view)
                return refusals.draw_refusal_with_retry(refusal, again)

            # The character is picked by id, since their name can change while the form is open.
            await self._answer_or_ask_about_stats(
                submission, partial(save, typed), view, picked=(form.character_id,), refused=refused
            )

        return forms.draw_stats_form(self.responder.later(interaction, submitted), form)
