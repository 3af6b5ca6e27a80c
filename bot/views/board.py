"""The board: one message that always shows `/status`."""

from bot.services.characters import status
from bot.services.core.caller import Caller
from bot.services.core.projection import Known
from bot.services.core.unit_of_work import UnitOfWork
from bot.views import reports
from bot.views.advance import card
from bot.views.message import GREY, Message, embed
from bot.views.text import DESCRIPTION, fitted


def board(campaign: Known, now: float) -> Message:
    work = UnitOfWork.on(campaign, Caller(None, now))
    report = status.overview(work, work.world.characters, is_everyone=True)
    text = fitted(reports.spaced(report.lines), DESCRIPTION, "in /status")
    running = campaign.game.world.running
    return Message(
        f"As of <t:{int(now)}:t>" if running and running.anchor else "",
        embed(report.title, text, f"{report.footer} {card.who_is_awaited(campaign.game)}".strip()),
        [card.table_row(campaign.game)],
    )


def turned_off() -> Message:
    return Message(embed=embed("", "The board is off.", colour=GREY))
