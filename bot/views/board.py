"""The board: a message that the bot keeps editing, so that it always shows `/status`."""

from bot.services.characters import status
from bot.services.core.caller import Caller
from bot.services.core.projection import Known
from bot.services.core.unit_of_work import UnitOfWork
from bot.views import reports
from bot.views.advance import card
from bot.views.message import GREY, Message, embed
from bot.views.text import DESCRIPTION, fit_lines


def draw_board(campaign: Known, now: float) -> Message:
    work = UnitOfWork.on(campaign, Caller(None, now))
    report = status.overview(work, work.world.characters, is_everyone=True)
    text = fit_lines(reports.lines_with_gaps(report.lines), DESCRIPTION, "in /status")
    running = campaign.game.world.running
    return Message(
        f"As of <t:{int(now)}:t>" if running and running.anchor else "",
        embed(
            report.title,
            text,
            f"{report.footer} {card.describe_who_is_awaited(campaign.game)}".strip(),
        ),
        [card.buttons_between_advances(campaign.game)],
    )


def draw_board_turned_off() -> Message:
    return Message(embed=embed("", "The board is off.", colour=GREY))
