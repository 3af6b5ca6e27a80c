"""The reply to `/forecast`: each character's odds in words, above a chart of them."""

from bot.services.characters.forecasting import Outlook
from bot.services.core.campaigns import Done
from bot.services.core.unit_of_work import narrator_of
from bot.views.message import File, Message, embed
from bot.views.pictures import charts
from bot.views.text import DESCRIPTION, bold, fit_lines, list_under_heading, plain
from rules.forecast import forecast_lines


def draw_forecast(done: Done[Outlook]) -> Message:
    (forecasts, private, left_out), narrator = done.result, narrator_of(done.campaign.game.table)
    now = done.campaign.game.world.clock
    until = max(one.until for one in forecasts)
    calendar = narrator.calendar
    blocks = [
        list_under_heading(bold(one.name), [plain(line) for line in forecast_lines(narrator, one)])
        for one in forecasts
    ]
    footer = "Exact odds, with routines, watches and effects."
    if reroll := narrator.rules.presentation.reroll:
        footer += f" {reroll} is not counted."
    if left_out:
        footer += f" {left_out} more: name them with who."

    def draw(message: Message) -> None:
        chart = charts.forecast_chart(narrator, forecasts)
        message.files = [File("forecast.png", chart.png, chart.alt)]
        message.content = plain(chart.key)

    title = f"Forecast to {calendar.moment(until)}, in {calendar.span(until - now, now)}"
    body = embed(title, fit_lines(blocks, DESCRIPTION, "by name, with who"), footer)
    return Message(embed=body, private=private, finish=draw, has_chart=True)
