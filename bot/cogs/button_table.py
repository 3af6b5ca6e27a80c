"""Says what each kind of button, menu and form does. They use the same services as the commands.

A custom id only says what is asked for. Every use case checks the caller's rights for itself.
"""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, NamedTuple, TypeVar

from bot.cogs.responder import Shown, ready
from bot.services import panels
from bot.services.advance import advancing, details, rerolling, rolling
from bot.services.campaign import data_removal, lifecycle, rules_lookup
from bot.services.characters import called_tests, editing, effects, forecasting, sleeping, watches
from bot.services.core.use_case import Request
from bot.services.history import log, undo
from bot.services.transfer import importing
from bot.views import buttons, custom_ids, forms, history, reports, rulebook
from bot.views import panels as panel_views
from bot.views.advance import advance_replies
from bot.views.buttons import Button, Place
from bot.views.help import draw_help
from bot.views.pictures.charts import MAX_CHARTED
from bot.views.pictures.forecast_card import draw_forecast

Kind = TypeVar("Kind", bound=Button)

FIRST_TOPIC = 0


class Tap(NamedTuple):
    """What a handler may need besides the button itself."""

    # The value that was picked, if it is a menu.
    choice: str
    # What was typed or picked in each field, if it is a form.
    answers: Mapping[str, str]
    upload_limit: int
    privacy_policy_url: str | None

    @property
    def number(self) -> int | None:
        """The number that a menu's value starts with, if it has one."""
        digits = self.choice.partition("/")[0]
        return int(digits) if digits.isdecimal() else None


class Action(NamedTuple):
    """What a tap does: the request to carry out, and the view that draws its result."""

    request: Request[Any]
    # For a tap on a panel, the view may return None, and then only the panel is redrawn.
    view: Callable[[Any], Shown | None]
    # The characters that the button is about.
    picked: tuple[int, ...] = ()
    # True if the request changes the campaign. If the button is on a panel, the panel is redrawn.
    is_a_change: bool = False


Handler = Callable[[Any, Tap], Action]


def _on(kind: type[Kind], handler: Callable[[Kind, Tap], Action]) -> tuple[type[Button], Handler]:
    """Return one row of `HANDLERS`.

    Going through a function lets mypy check the handler's types.
    """
    return kind, handler


def _change_action(
    request: Request[Any], view: Callable[[Any], Shown | None] = reports.show
) -> Action:
    return Action(request, view, is_a_change=True)


def _roll_or_stop_action(button: buttons.OnAdvance, request: Request[Any]) -> Action:
    """Return the action for a roll, a re-roll or a stop, with the view for where it was tapped."""
    if button.place.is_a_panel:
        return _change_action(request, advance_replies.private_follow_up)
    return _change_action(
        request, partial(advance_replies.reply_to_roll_or_stop, place=button.place)
    )


def _correct_a_die(button: buttons.CorrectionForm, tap: Tap) -> Action:
    roll, dice = tap.answers.get("roll", ""), tap.answers.get("dice", "")
    # Reply in public. The player didn't ask for the correction, and could miss an edit of the card.
    return _change_action(
        rerolling.correct(button.card_id, roll, dice), advance_replies.reply_to_roll_or_stop
    )


def _stop_there(button: buttons.StopThere, tap: Tap) -> Action:
    minute = tap.number if tap.choice else button.minute
    return _roll_or_stop_action(button, advancing.stop_there(button.card_id, minute))


def _details_page(page: buttons.DetailsPage, *, replaces: bool = False) -> Action:
    view = partial(reports.show_page, page=page, replaces=replaces)
    return Action(details.details(page.card_id, page.for_gm), view)


def _apply_remedy(button: buttons.ApplyRemedy, _tap: Tap) -> Action:
    requests = {
        "sleep": sleeping.sleep(None),
        "nightly": sleeping.set_routine(None, "nightly"),
        "longer": sleeping.sleep_longer(),
        "back": sleeping.back_to_sleep(),
        "share": watches.share_out_shifts(),
        "end rota": watches.end_picked(),
    }
    return Action(
        requests[button.action], reports.show, custom_ids.unpack_character_ids(button.who)
    )


def _play_again(button: buttons.AgainWithRoutines, _tap: Tap) -> Action:
    """Take back the advance, give the button's characters a nightly routine, and replay it."""
    request = advancing.again_with_routines(button.card_id, button.step)
    return Action(
        request,
        advance_replies.reply_to_replay_with_routines,
        custom_ids.unpack_character_ids(button.who),
    )


def _hand_over(button: buttons.HandOver, tap: Tap) -> Action:
    """Give the button's characters to the user who was picked in the menu."""
    request = editing.edit(None, editing.Edit(player=tap.number))
    return Action(request, reports.show, custom_ids.unpack_character_ids(button.who))


def _rules_page(key: str, topic: int = FIRST_TOPIC) -> Action:
    return Action(rules_lookup.rulebook(key, topic), partial(rulebook.draw_topic, replaces=True))


# Every kind of button has a handler here, except `Resume`, which the responder handles.
HANDLERS = dict(
    [
        # Rolling an advance's tests.
        _on(buttons.RollMine, lambda b, _: _roll_or_stop_action(b, rolling.roll_mine(b.card_id))),
        _on(
            buttons.RollOne,
            lambda b, _: _roll_or_stop_action(b, rolling.roll_one(b.card_id, b.seen)),
        ),
        _on(
            buttons.RollTheRest,
            lambda b, _: _roll_or_stop_action(b, rolling.roll_the_rest(b.card_id)),
        ),
        _on(
            buttons.EnterDice,
            lambda b, _: Action(
                rolling.awaiting_dice(b.card_id), partial(forms.draw_dice_form, place=b.place)
            ),
        ),
        _on(
            buttons.DiceForm,
            lambda b, tap: _roll_or_stop_action(
                b, rolling.enter_dice(b.card_id, b.seen, tap.answers)
            ),
        ),
        _on(
            buttons.Reroll,
            lambda b, tap: _roll_or_stop_action(b, rerolling.reroll(b.card_id, b.seen, tap.choice)),
        ),
        _on(
            buttons.CorrectDie,
            lambda b, _: Action(
                rerolling.correctable_rolls(b.card_id),
                partial(forms.draw_correction_form, place=b.place),
            ),
        ),
        _on(buttons.CorrectionForm, _correct_a_die),
        # Moving time.
        _on(
            buttons.MoveTime,
            lambda b, _: _change_action(
                advancing.advance(b.time), advance_replies.reply_to_advance_from_panel
            ),
        ),
        _on(
            buttons.Continue,
            lambda b, _: _change_action(
                advancing.continue_on(b.card_id), advance_replies.reply_to_advance
            ),
        ),
        _on(
            buttons.StopHere,
            lambda b, _: _roll_or_stop_action(b, advancing.stop_here(b.card_id, b.minute)),
        ),
        _on(buttons.StopThere, _stop_there),
        _on(buttons.AgainWithRoutines, _play_again),
        # Orders.
        _on(buttons.Sleep, lambda *_: _change_action(sleeping.sleep(None))),
        _on(buttons.Wake, lambda *_: _change_action(sleeping.wake(None))),
        _on(buttons.Rest, lambda *_: _change_action(sleeping.rest(None))),
        _on(buttons.PartySleeps, lambda *_: _change_action(sleeping.sleep("party"))),
        _on(buttons.WakeParty, lambda *_: _change_action(sleeping.wake("party"))),
        _on(
            buttons.BackToSleep,
            lambda b, _: _change_action(
                sleeping.order_all("back to sleep", whole_party=b.place is Place.GM)
            ),
        ),
        _on(
            buttons.StayUp,
            lambda b, _: _change_action(
                sleeping.order_all("stay up", whole_party=b.place is Place.GM)
            ),
        ),
        _on(
            buttons.TakePreset,
            lambda _, tap: _change_action(
                effects.give(None, effects.TypedEffect(tap.choice), save=False)
            ),
        ),
        _on(buttons.SetAWatch, lambda *_: _change_action(watches.set_best_watch())),
        _on(buttons.TakeRota, lambda b, _: _change_action(watches.accept_offered_rota(b.offer))),
        _on(buttons.EndRotas, lambda *_: _change_action(watches.end_all())),
        _on(buttons.EndTests, lambda *_: _change_action(called_tests.end_all())),
        _on(buttons.ApplyRemedy, _apply_remedy),
        # Panels, forecasts and details.
        _on(buttons.More, lambda *_: Action(panels.player_panel(), panel_views.draw_more_panel)),
        _on(buttons.Gm, lambda *_: Action(panels.gm_panel(), panel_views.draw_gm_panel)),
        _on(
            buttons.Forecast,
            lambda *_: Action(forecasting.look_ahead(None, None, private=True), draw_forecast),
        ),
        _on(buttons.Details, lambda b, _: _details_page(buttons.DetailsPage(b.card_id, False, 0))),
        _on(buttons.GmDetails, lambda b, _: _details_page(buttons.DetailsPage(b.card_id, True, 0))),
        _on(buttons.DetailsPage, lambda b, _: _details_page(b, replaces=True)),
        # History.
        _on(
            buttons.Undo,
            lambda b, _: _change_action(undo.undo(b.step_id), history.draw_undo_or_redo),
        ),
        _on(
            buttons.Redo,
            lambda b, _: _change_action(undo.redo(b.step_id), history.draw_undo_or_redo),
        ),
        _on(
            buttons.LogPage,
            lambda b, _: Action(
                log.page(b.who, b.before),
                partial(history.draw_log_page, who=b.who, turned_to=b.before),
            ),
        ),
        _on(
            buttons.TimelineChart,
            lambda b, _: Action(log.timeline(b.who, MAX_CHARTED), history.draw_timeline),
        ),
        _on(
            buttons.DownloadLog,
            lambda b, tap: Action(
                log.download(b.who), partial(history.draw_log_download, limit=tap.upload_limit)
            ),
        ),
        # The rules, and help.
        _on(buttons.RuleTopic, lambda b, tap: _rules_page(b.ruleset, tap.number or FIRST_TOPIC)),
        _on(buttons.OtherRules, lambda _, tap: _rules_page(tap.choice)),
        _on(
            buttons.RuleFile,
            lambda b, _: Action(rules_lookup.rule_file(b.ruleset), rulebook.draw_rule_file),
        ),
        _on(
            buttons.HelpTask,
            lambda _, tap: Action(ready(tap.choice), partial(draw_help, tap.privacy_policy_url)),
        ),
        # The campaign and its people.
        _on(buttons.HandOver, _hand_over),
        _on(
            buttons.ConfirmPlayers,
            lambda b, _: _change_action(importing.confirm_players(b.log_epoch)),
        ),
        _on(
            buttons.DeleteCampaign,
            lambda b, _: _change_action(
                lifecycle.delete(b.campaign_id), reports.show_without_campaign
            ),
        ),
        _on(
            buttons.ForgetMe,
            lambda *_: _change_action(data_removal.forget_caller(), reports.show_data_removed),
        ),
    ]
)
