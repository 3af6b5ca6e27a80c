"""Answers buttons, menus and forms. `button_table.py` says what each kind does."""

from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from typing import Any

from discord.ext import commands

from bot.cogs.base import Cog
from bot.cogs.button_table import HANDLERS, Action, Tap
from bot.cogs.double_taps import DoubleTaps
from bot.cogs.responder import Interaction, Responder, chosen
from bot.delivery import discord_io
from bot.services import panels
from bot.services.advance import rerolling, rolling
from bot.services.core.use_case import Request
from bot.settings import Settings
from bot.views import buttons, custom_ids, forms, refusals
from bot.views import panels as panel_views
from bot.views.buttons import Button, Place
from bot.views.message import Message
from rules.engine.text.typed_dice import Mistyped
from rules.errors import Refusal


class ButtonsCog(Cog):
    def __init__(self, responder: Responder, settings: Settings) -> None:
        super().__init__(responder, settings)
        self._double_taps = DoubleTaps()

    @commands.Cog.listener()
    async def on_interaction(self, interaction: Interaction) -> None:
        if interaction.custom_id is None:
            return
        button = custom_ids.read_button(interaction.custom_id)
        if self._double_taps.is_second(interaction):
            # Without an answer, Discord would tell the user that the tap failed.
            with suppress(*discord_io.SEND_ERRORS):
                await interaction.response.defer()
        elif button is None:
            await self.responder.say(interaction, refusals.draw_outdated_button())
        elif isinstance(button, buttons.Resume):
            await self.responder.resume(interaction, button.token)
        else:
            action = self._action_for(interaction, button)
            view: Any = action.view
            refused = partial(self._refusal, interaction, button)
            await self.answer(
                interaction, action.request, view, picked=action.picked, refused=refused
            )

    def _action_for(self, interaction: Interaction, button: Button) -> Action:
        choice, answers = "".join(chosen(interaction)[:1]), forms.read_answers(interaction)
        tap = Tap(choice, answers, interaction.filesize_limit, self.settings.privacy_policy_url)
        action = HANDLERS[type(button)](button, tap)
        if isinstance(button, buttons.OnAdvance | buttons.OnTable) and button.place.is_a_panel:
            return _with_its_panel(action, button.place, interaction)
        return action

    def _refusal(self, interaction: Interaction, button: Button, refusal: Refusal) -> Message:
        if isinstance(refusal, panels.RefusedOnPanel):
            message = self._refusal(interaction, button, refusal.reason)
            return panel_views.attach_panel_to_refusal(refusal.panel, message)
        form = _form_as_filled_in(button, forms.read_answers(interaction))
        if form is None or not isinstance(refusal, Mistyped):
            return refusals.draw_refusal(refusal)
        view: Any = form.view
        reopen = partial(self.answer, request=form.request, view=view)
        return refusals.draw_refusal_with_retry(
            refusal, self.responder.later(interaction, reopen, once=False)
        )


def _with_its_panel(action: Action, place: Place, interaction: Interaction) -> Action:
    """Extend a panel button's action, so that it also redraws the panel.

    That is done after a change, and also after a refusal, which means that the panel was outdated.
    """
    panel: Request[Any] = panels.gm_panel() if place is Place.GM else panels.player_panel()
    request = action.request
    # Someone who is refused must never be able to draw over a public message.
    if interaction.message and interaction.message.flags.ephemeral:
        request = panels.with_panel_if_refused(request, panel)
    if not action.is_a_change:
        return action._replace(request=request)
    view: Any = action.view
    return Action(panels.with_panel(request, panel), partial(panel_views.draw_after_tap, view=view))


def _form_as_filled_in(button: Button, typed: Mapping[str, str]) -> Action | None:
    """The action that reopens a form of dice with what was typed. None for any other button."""
    # The form is reopened from a refusal, so there is no card or panel under it to edit.
    place = Place.ELSEWHERE
    if isinstance(button, buttons.DiceForm):
        view = partial(forms.draw_dice_form, place=place, typed=typed)
        return Action(rolling.awaiting_dice(button.card_id), view)
    if isinstance(button, buttons.CorrectionForm):
        view = partial(forms.draw_correction_form, place=place, typed=typed)
        return Action(rerolling.correctable_rolls(button.card_id), view)
    return None
