"""Buttons, menus and forms. They share their use cases with the commands.

An id only says what is asked for: every use case checks the caller's rights for itself.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

from discord.ext import commands

from bot.cogs.base import Cog
from bot.cogs.responder import Interaction, Shown, chosen
from bot.services.advance import advancing, details, rerolling, rolling
from bot.services.campaign import data_removal, lifecycle
from bot.services.core.use_case import Request
from bot.services.history import log, undo
from bot.services.transfer import importing
from bot.views import advance_replies, buttons, forms, history, refusals, reports
from bot.views.charts import MAX_CHARTED

Route = tuple[Request[Any], Callable[[Any], Shown]]


class ButtonsCog(Cog):
    @commands.Cog.listener()
    async def on_interaction(self, interaction: Interaction) -> None:
        data: Any = interaction.data or {}
        if "custom_id" not in data:
            return
        button = buttons.read(data["custom_id"])
        if isinstance(button, buttons.Resume):
            await self.responder.resume(interaction, button.token)
        elif route := _on_advance(button, interaction) or _elsewhere(button, interaction):
            await self.answer(interaction, *route)
        else:
            outdated = refusals.private_text("That button is out of date. Try /status.")
            await self.responder.say(interaction, outdated)


def _on_advance(button: buttons.Button | None, interaction: Interaction) -> Route | None:
    if not isinstance(button, buttons.OnAdvance):
        return None
    card, seen = button.card_id, button.seen
    answered = partial(advance_replies.answered, on_card=button.on_card)
    match button:
        case buttons.RollMine():
            return rolling.roll_mine(card), answered
        case buttons.RollOne():
            return rolling.roll_one(card, seen), answered
        case buttons.EnterDice():
            return rolling.awaiting_dice(card), partial(forms.dice_form, opened_by=button)
        case buttons.DiceForm():
            return rolling.enter_dice(card, seen, forms.answers(interaction)), answered
        case buttons.Reroll():
            return rerolling.reroll(card, seen, *chosen(interaction)[:1]), answered
        case buttons.RollTheRest():
            return rolling.roll_the_rest(card), answered
        case buttons.StopHere():
            return advancing.stop_here(card), answered
        case buttons.StopThere():
            return advancing.stop_there(card), answered
        case buttons.Continue():
            return advancing.continue_on(card), advance_replies.advanced
    first = buttons.DetailsPage(card, isinstance(button, buttons.GmDetails), 0)
    return details.details(card, first.for_gm), partial(reports.paged, page=first, replaces=False)


def _elsewhere(button: buttons.Button | None, interaction: Interaction) -> Route | None:
    match button:
        case buttons.DetailsPage(card, for_gm):
            return details.details(card, for_gm), partial(reports.paged, page=button, replaces=True)
        case buttons.Redo(step):
            return undo.redo(step), history.rewound
        case buttons.LogPage(before, who):
            return log.page(who, before), partial(history.log_page, who=who, turned_to=before)
        case buttons.TimelineChart(who):
            return log.timeline(who, MAX_CHARTED), history.timeline
        case buttons.DownloadLog(who):
            return log.download(who), partial(history.log_file, limit=interaction.filesize_limit)
        case buttons.ConfirmPlayers(epoch):
            return importing.confirm_players(epoch), reports.show
        case buttons.DeleteCampaign(campaign_id):
            return lifecycle.delete(campaign_id), reports.message_for
        case buttons.ForgetMe():
            return data_removal.forget_caller(), reports.forgotten
    return None
