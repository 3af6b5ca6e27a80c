"""A short game that makes the bot draw each kind of message that it can send."""

from functools import partial

from bot.check.rehearsal import Rehearsal
from bot.services import panels
from bot.services.advance import advancing, rolling
from bot.services.campaign import lifecycle, player_settings, rules_lookup, settings
from bot.services.characters import forecasting, joining, roster_import, status, watches
from bot.services.core.campaigns import Done
from bot.services.core.stored.outbox_items import Deadline, Nudge
from bot.services.history import log, undo
from bot.services.notifications import reminders
from bot.services.transfer import exporting
from bot.views import history, refusals, reports, rosters, rulebook
from bot.views import panels as panel_views
from bot.views.advance import advance_replies
from bot.views.help import draw_help
from bot.views.message import Message
from bot.views.pictures.forecast_card import draw_forecast

UPLOAD_BYTES = 10 * 1024 * 1024
# This roster names a player who is not on the server, so the import shows a menu of users.
ROSTER = b"Name,Player,T,WP,Int\nJohn,Somebody,15,22,30\n"


async def play(table: Rehearsal, privacy_policy_url: str | None) -> None:
    await _set_up(table)
    await _stay_awake(table)
    await _look_things_up(table)
    table.keep("/help", draw_help(privacy_policy_url))


async def _set_up(table: Rehearsal) -> None:
    # Play by post, because that has a deadline as well as a nudge.
    create = lifecycle.create("Longwatch check", "dark-heresy", None, "post")
    await table.command("/campaign create", create, reports.show)
    await table.prepare(joining.add(joining.NewCharacter("Mira"), "T32 WP35 Int30"))
    roster = roster_import.import_file(_download_roster, _find_nobody)
    await table.command("/character import, with a menu of users", roster, _draw_import_result)
    await table.command("/watch", watches.set_watch("Mira, John"), reports.show)
    await table.command("/undo", undo.undo(), history.draw_undo_or_redo)
    await table.command(
        "/forecast, with a chart", forecasting.look_ahead(None, None), draw_forecast
    )


async def _stay_awake(table: Rehearsal) -> None:
    await table.command(
        "the card of /advance", advancing.advance("2d"), advance_replies.reply_to_advance
    )
    await table.command("the More panel", panels.player_panel(), panel_views.draw_more_panel)
    await table.timer("a nudge", Nudge)
    await table.timer("a deadline", Deadline)
    await table.command("the GM panel", panels.gm_panel(), panel_views.draw_gm_panel)
    await table.prepare(joining.add(joining.NewCharacter("Vex", awake="20h"), "T40 WP30 Int30"))
    await table.prepare(player_settings.change_my_settings(None, None, None, True))
    await table.prepare(reminders.remind("1h", "This is only a check.", None))
    await table.command(
        "a card, a direct message and a note",
        advancing.advance("8h"),
        advance_replies.reply_to_advance,
    )
    await table.command("/roll", rolling.roll("party"), advance_replies.reply_to_roll_or_stop)


async def _look_things_up(table: Rehearsal) -> None:
    await table.command("/status", status.status("Mira"), reports.show_status)
    board = settings.change_settings(settings.SettingsChange(board=True))
    await table.command("the settings and the board", board, reports.show)
    await table.command("/log", log.page(""), partial(history.draw_log_page, who=""))
    await table.command("/rules, with a menu", rules_lookup.rulebook(None), rulebook.draw_topic)
    export = partial(history.draw_export, limit=UPLOAD_BYTES)
    await table.command("/export, with a file", exporting.export(), export)
    await table.command(
        "a last warning", lifecycle.campaign_to_delete(), refusals.ask_before_deleting
    )


async def _download_roster() -> bytes:
    return ROSTER


async def _find_nobody(_names: object) -> dict[str, int]:
    return {}


def _draw_import_result(done: Done[roster_import.Result]) -> Message:
    assert isinstance(done.result, roster_import.Imported)
    return rosters.draw_import_result(done.with_result(done.result))
