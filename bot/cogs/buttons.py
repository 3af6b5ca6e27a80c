"""Buttons, menus and forms. They share their use cases with the commands.

An id only says what is asked for: every use case checks the caller's rights for itself.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from discord.ext import commands

from bot.cogs.base import Cog
from bot.cogs.responder import Interaction, Shown, chosen
from bot.services import panels
from bot.services.advance import advancing, details, rerolling, rolling
from bot.services.campaign import data_removal, lifecycle, rules_lookup
from bot.services.characters import called_tests, editing, effects, forecasting, sleeping, watches
from bot.services.core.use_case import Request
from bot.services.history import log, undo
from bot.services.transfer import importing
from bot.views import buttons, forms, history, refusals, reports, rulebook
from bot.views import panels as panel_views
from bot.views.advance import advance_replies
from bot.views.buttons import Place
from bot.views.help import help_card
from bot.views.message import Message
from bot.views.pictures.charts import MAX_CHARTED
from bot.views.pictures.forecast_card import forecast_card
from rules.engine.text.typed_dice import Mistyped
from rules.errors import Refusal

FIRST_TOPIC = 0


class Route(NamedTuple):
    request: Request[Any]
    view: Callable[[Any], Shown]
    # The characters that the button is about.
    picked: tuple[int, ...] = ()


class ButtonsCog(Cog):
    @commands.Cog.listener()
    async def on_interaction(self, interaction: Interaction) -> None:
        data: Any = interaction.data or {}
        if "custom_id" not in data:
            return
        button, choice = buttons.read(data["custom_id"]), "".join(chosen(interaction)[:1])
        if isinstance(button, buttons.Resume):
            await self.responder.resume(interaction, button.token)
        elif isinstance(button, buttons.HelpTask):
            await self.responder.say(
                interaction, help_card(self.settings.privacy_policy_url, choice)
            )
        elif route := _route(button, interaction, choice):
            request, view, picked = route
            refused = partial(self._refusal, interaction, button)
            await self.answer(interaction, request, view, picked=picked, refused=refused)
        else:
            outdated = refusals.private_text("That button is out of date. Try /status.")
            await self.responder.say(interaction, outdated)

    def _refusal(
        self, interaction: Interaction, button: buttons.Button | None, refusal: Refusal
    ) -> Message:
        """After a typo in **Enter dice**, the form comes back as it was filled in."""
        if not (isinstance(button, buttons.DiceForm) and isinstance(refusal, Mistyped)):
            return refusals.refusal(refusal)
        form = partial(forms.dice_form, place=Place.ELSEWHERE, typed=forms.answers(interaction))
        reopen = partial(self.answer, request=rolling.awaiting_dice(button.card_id), view=form)
        return refusals.try_again(refusal, self.responder.later(interaction, reopen, once=False))


def _route(button: buttons.Button | None, interaction: Interaction, choice: str) -> Route | None:
    if isinstance(button, buttons.OnAdvance):
        return _on_advance(button, interaction, choice)
    if isinstance(button, buttons.OnTable):
        return _on_table(button, choice)
    return _mending(button, choice) or _elsewhere(button, interaction, choice)


def _on_advance(button: buttons.OnAdvance, interaction: Interaction, choice: str) -> Route:
    card, seen, place = button.card_id, button.seen, button.place
    request: Request[Any]
    match button:
        case buttons.RollMine():
            request = rolling.roll_mine(card)
        case buttons.RollOne():
            request = rolling.roll_one(card, seen)
        case buttons.DiceForm():
            request = rolling.enter_dice(card, seen, forms.answers(interaction))
        case buttons.Reroll():
            request = rerolling.reroll(card, seen, choice)
        case buttons.RerollAnyway():
            request = rerolling.reroll(card, seen, button.chosen, button.dice, confirmed=True)
        case buttons.CorrectionForm():
            typed = forms.answers(interaction)
            request = rerolling.correct(card, typed.get("roll", ""), typed.get("dice", ""))
            # Its player didn't ask for it, and would miss an edit of the card.
            return _placed(place, request, advance_replies.answered)
        case buttons.RollTheRest():
            request = rolling.roll_the_rest(card)
        case buttons.StopHere():
            request = advancing.stop_here(card, button.minute)
        case buttons.StopThere():
            request = advancing.stop_there(card, _number(choice) if choice else button.minute)
        case _:
            return _from_advance(button)
    if place in (Place.MORE, Place.GM):
        return _placed(place, request, advance_replies.aside)
    return Route(request, partial(advance_replies.answered, place=place))


def _from_advance(button: buttons.OnAdvance) -> Route:
    """Those that leave the advance as it is."""
    card, place = button.card_id, button.place
    match button:
        case buttons.EnterDice():
            return Route(
                rolling.awaiting_dice(card), partial(forms.dice_form, place=place, typed={})
            )
        case buttons.CorrectDie():
            return Route(rerolling.correctable(card), partial(forms.correction_form, place=place))
        case buttons.Continue():
            return _placed(place, advancing.continue_on(card), advance_replies.advanced)
    first = buttons.DetailsPage(card, isinstance(button, buttons.GmDetails), 0)
    return Route(
        details.details(card, first.for_gm), partial(reports.paged, page=first, replaces=False)
    )


def _on_table(button: buttons.OnTable, choice: str) -> Route:
    match button:
        case buttons.More():
            return Route(panels.player_panel(), panel_views.more)
        case buttons.Gm():
            return Route(panels.gm_panel(), panel_views.gm)
        case buttons.Forecast():
            return Route(forecasting.look_ahead(None, None, private=True), forecast_card)
        case buttons.MoveTime(place, time):
            return _placed(place, advancing.advance(time), advance_replies.advanced)
        case buttons.Undo(place, step):
            return _placed(place, undo.undo(step), history.rewound)
    for_party = button.place is Place.GM
    orders: dict[type[buttons.OnTable], Request[Any]] = {
        buttons.Sleep: sleeping.sleep(None),
        buttons.Wake: sleeping.wake(None),
        buttons.Rest: sleeping.rest(None),
        buttons.TakePreset: effects.give(None, effects.TypedEffect(choice), save=False),
        buttons.PartySleeps: sleeping.sleep("party"),
        buttons.WakeParty: sleeping.wake("party"),
        buttons.BackToSleep: sleeping.order_all("back to sleep", whole_party=for_party),
        buttons.StayUp: sleeping.order_all("stay up", whole_party=for_party),
        buttons.SetAWatch: watches.set_a_watch(),
        buttons.EndRotas: watches.end_all(),
        buttons.EndTests: called_tests.end_all(),
    }
    return _placed(button.place, orders[type(button)], reports.show)


def _mending(button: buttons.Button | None, choice: str) -> Route | None:
    match button:
        case buttons.MendFor(action, who):
            ways = {
                "sleep": sleeping.sleep(None),
                "nightly": sleeping.routine(None, "nightly"),
                "longer": sleeping.sleep_longer(),
                "back": sleeping.back_to_sleep(),
                "share": watches.share_out(),
                "end rota": watches.end_picked(),
            }
            return Route(ways[action], reports.show, buttons.picked(who))
        case buttons.AgainWithRoutines(card_id, step, who):
            request = advancing.again_with_routines(card_id, step)
            return Route(request, advance_replies.played_again, buttons.picked(who))
        case buttons.TakeRota(offer):
            return Route(watches.take_offer(offer), reports.show)
        case buttons.HandOver(who) if (player := _number(choice)) is not None:
            handed_over = editing.edit(None, editing.Edit(player=player))
            return Route(handed_over, reports.show, buttons.picked(who))
    return None


def _elsewhere(
    button: buttons.Button | None, interaction: Interaction, choice: str
) -> Route | None:
    match button:
        case buttons.DetailsPage(card, for_gm):
            return Route(
                details.details(card, for_gm), partial(reports.paged, page=button, replaces=True)
            )
        case buttons.Redo(step):
            return Route(undo.redo(step), history.rewound)
        case buttons.LogPage(before, who):
            return Route(
                log.page(who, before), partial(history.log_page, who=who, turned_to=before)
            )
        case buttons.TimelineChart(who):
            return Route(log.timeline(who, MAX_CHARTED), history.timeline)
        case buttons.DownloadLog(who):
            return Route(
                log.download(who), partial(history.log_file, limit=interaction.filesize_limit)
            )
        case buttons.RuleTopic(key):
            topic = _number(choice) or FIRST_TOPIC
            return Route(rules_lookup.rulebook(key, topic), partial(rulebook.topic, replaces=True))
        case buttons.OtherRules():
            return Route(rules_lookup.rulebook(choice), partial(rulebook.topic, replaces=True))
        case buttons.RuleFile(key):
            return Route(rules_lookup.rule_file(key), rulebook.rule_file)
        case buttons.ConfirmPlayers(epoch):
            return Route(importing.confirm_players(epoch), reports.show)
        case buttons.DeleteCampaign(campaign_id):
            return Route(lifecycle.delete(campaign_id), reports.message_for)
        case buttons.ForgetMe():
            return Route(data_removal.forget_caller(), reports.forgotten)
    return None


def _placed(place: Place, request: Request[Any], view: Callable[[Any], Any]) -> Route:
    """A tap on a panel also redraws the panel."""
    if place not in (Place.MORE, Place.GM):
        return Route(request, view)
    panel: Request[Any] = panels.gm_panel() if place is Place.GM else panels.player_panel()
    return Route(panels.then(request, panel), partial(panel_views.after_tap, view=view))


def _number(choice: str) -> int | None:
    """The number that a menu's value starts with, if it has one."""
    digits = choice.partition("/")[0]
    return int(digits) if digits.isdecimal() else None
