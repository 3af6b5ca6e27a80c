"""Looking back and ahead: undo, the log, forecasts and downloads."""

import gzip
import re
from itertools import groupby

from bot.services.campaigns import Done
from bot.services.entries import Entry
from bot.services.exporting import Exported
from bot.services.forecasting import Outlook
from bot.services.history import Rewound
from bot.services.logbook import Page, Trails
from bot.views import charts
from bot.views.controls import button
from bot.views.message import GREY, File, Message, embed
from bot.views.text import DESCRIPTION, bold, clip, fitted, mentions, plain, under
from rules.errors import Refusal
from rules.forecast import forecast_lines
from rules.gametime import moment, span
from rules.wording import dotted


def rewound(done: Done[Rewound]) -> Message:
    step, undone, moved_clock, paused_clock = done.result
    footer = f"It is {moment(done.campaign.game.clock)}." if moved_clock else ""
    if paused_clock:
        footer += " The running clock is paused: /clock action: resume."
    text = f"**{'Undone' if undone else 'Redone'}** · {plain(step.action)}"
    row = [button("Redo", "redo", done.campaign.tag(step.id))] if undone else []
    return Message(embed=embed("", text, footer, GREY), rows=[row], private=step.secret)


def log_page(done: Done[Page], names: str, *, first: bool, replaces: bool = False) -> Message:
    reading, entries, older = done.result
    deeds = []
    for heading, parts in groupby(entries, _deed):
        lines, last_name = [], ""
        for entry in parts:
            for line in reading.lines(entry):
                name = bold(clip(entry.name, 24)) if entry.name != last_name else ""
                lines.append(dotted(name, plain(line)))
                last_name = entry.name
        deeds.append(under(heading, lines))
    description = fitted(deeds, DESCRIPTION, "in the download") or "Nothing has happened yet."
    row = [button("Older", "log", older, names)] if older else []
    row += [] if first else [button("Newest", "log", 0, names)]
    row += [button("Timeline", "timeline", names), button("Download", "download", names)]
    title = dotted(f"Log of {reading.campaign.game.name}", names)
    return Message(embed=embed(title, description), rows=[row], private=True, replaces=replaces)


def timeline(done: Done[Trails]) -> Message:
    gauge, trails, start, end = done.result
    chart = charts.timeline_chart(gauge, trails, start, end)
    text = f"Who was awake, asleep and how tired, {moment(start)} to {moment(end)}."
    return Message(text, files=[File("timeline.png", *chart)], private=True)


def forecast(done: Done[Outlook]) -> Message:
    rules, forecasts, private, left_out = done.result
    now, until = forecasts[0].now, forecasts[0].until
    blocks = [
        under(bold(one.name), [plain(line) for line in forecast_lines(rules, one)])
        for one in forecasts
    ]
    footer = (
        "Exact odds, with routines, watches and effects." + " Fate is not counted." * rules.has_fate
    )
    if left_out:
        footer += f" {left_out} more: name them with who."
    title = f"Forecast to {moment(until)}, in {span(until - now)}"
    body = embed(title, fitted(blocks, DESCRIPTION, "by name, with who"), footer)
    chart = charts.forecast_chart(rules, forecasts)
    return Message(embed=body, files=[File("forecast.png", *chart)], private=private)


def log_download(done: Done[bytes], limit: int) -> Message:
    file = _packed(f"{_slug(done.campaign.game.name)}-log.txt", done.result, limit)
    return Message("The whole log, oldest first.", files=[file], private=True)


def export(done: Done[Exported], limit: int) -> Message:
    text = (
        "The whole campaign, secrets included. /import brings it back, here or on another server."
    )
    if not done.result.log_is_whole:
        text += " Its oldest log entries didn't fit; /log has them under Download."
    file = _packed(f"{_slug(done.campaign.game.name)}.json", done.result.data, limit)
    return Message(text, files=[file], private=True)


def _deed(entry: Entry) -> str:
    actor = mentions([entry.actor]) if entry.actor else ""
    return dotted(bold(clip(entry.action, 100)), actor, f"<t:{int(entry.at)}:R>")


def _packed(name: str, data: bytes, limit: int) -> File:
    """The file, compressed if that is what it takes to fit Discord's upload limit."""
    if len(data) > limit:
        name, data = f"{name}.gz", gzip.compress(data, compresslevel=6)
    if len(data) > limit:
        raise Refusal(
            f"Even compressed, the file is {len(data):,} bytes, and this server takes {limit:,}. "
            "Whoever hosts the bot can save everything with longwatch backup."
        )
    return File(name, data)


def _slug(name: str) -> str:
    return "-".join(re.findall(r"[a-z0-9]+", name.lower())) or "campaign"
