"""Looking back: undo, the log and downloads."""

import gzip
import re
from itertools import groupby

from bot.services.core.campaigns import Done
from bot.services.core.stored.outbox_items import DrawUpdate
from bot.services.core.stored.records import LogEntry
from bot.services.core.unit_of_work import narrator_of
from bot.services.history.log import Page, Trails
from bot.services.history.undo import Swapped
from bot.services.transfer.exporting import Exported
from bot.views import buttons, reports
from bot.views.advance import update
from bot.views.message import GREY, File, Message, embed
from bot.views.pictures import charts
from bot.views.text import DESCRIPTION, bold, clip, fitted, mentions, plain, under
from rules.errors import Refusal
from rules.wording import dotted


def undone_or_redone(done: Done[Swapped]) -> Message:
    step, undone, restored = done.result
    lines = [f"**{'Undone' if undone else 'Redone'}** · {plain(step.action)}"]
    lines += [f"- {reports.markdown(line)}" for line in restored.lines]
    row = [buttons.Redo(done.campaign.tag(step.id)).drawn()] if undone else []
    body = embed("", fitted(lines, DESCRIPTION, "in /status"), restored.footer.strip(), GREY)
    message = Message(embed=body, rows=[row], private=restored.private)
    if any(isinstance(item, DrawUpdate) for item in done.announcements):
        message.needs_update = True
        ids = reports.characters_in(done.campaign, restored.lines)
        message.results = update.shown_results(done.campaign, ids, lines[0], has_standings=True)
    return message


def log_page(done: Done[Page], who: str, turned_to: int | None = None) -> Message:
    (entries, older, has_a_chart), table = done.result, done.campaign.game.table
    narrator, deeds = narrator_of(table, secrets=done.is_gm), []
    for heading, parts in groupby(entries, _deed):
        lines, last_name = [], ""
        for entry in parts:
            for event in entry.events:
                name = bold(clip(entry.name, 24)) if entry.name != last_name else ""
                line = dotted(table.calendar.moment(event.minute), narrator.describe_event(event))
                lines.append(dotted(name, plain(line)))
                last_name = entry.name
        deeds.append(under(heading, lines))
    description = fitted(deeds, DESCRIPTION, "in the download") or "Nothing has happened yet."
    row = [buttons.LogPage(older, who).drawn("Older")] if older else []
    row += [buttons.LogPage(0, who).drawn("Newest")] if turned_to else []
    row += [buttons.TimelineChart(who).drawn()] if has_a_chart else []
    row.append(buttons.DownloadLog(who).drawn())
    body = embed(dotted(f"Log of {table.name}", who), description)
    return Message(embed=body, rows=[row], private=True, replaces=turned_to is not None)


def timeline(done: Done[Trails]) -> Message:
    (gauge, trails, start, end), calendar = done.result, done.campaign.game.table.calendar

    def draw(message: Message) -> None:
        chart = charts.timeline_chart(calendar, gauge, trails, start, end)
        message.files = [File("timeline.png", chart.png, chart.alt)]
        message.content += f"\n{plain(chart.key)}" if chart.key else ""

    text = (
        f"Who was awake, asleep and how tired, {calendar.moment(start)} to {calendar.moment(end)}."
    )
    return Message(plain(text), private=True, finish=draw, has_chart=True)


def log_file(done: Done[bytes], limit: int) -> Message:
    name = f"{slug(done.campaign.game.table.name)}-log.txt"
    return _download("The whole log, oldest first.", name, done.result, limit)


def export_file(done: Done[Exported], limit: int) -> Message:
    text = (
        "The whole campaign, secrets included. /import brings it back, here or on another server."
    )
    if not done.result.log_is_whole:
        text += " Its oldest log entries didn't fit; /log has them under Download."
    return _download(text, f"{slug(done.campaign.game.table.name)}.json", done.result.data, limit)


def _deed(entry: LogEntry) -> str:
    actor = mentions([entry.actor]) if entry.actor else ""
    return dotted(bold(clip(entry.action, 200)), actor, f"<t:{int(entry.at)}:R>")


def _download(text: str, name: str, data: bytes, limit: int) -> Message:
    def attach(message: Message) -> None:
        message.files = [_packed(name, data, limit)]

    return Message(text, private=True, finish=attach)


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


def slug(name: str) -> str:
    return "-".join(re.findall(r"[a-z0-9]+", name.lower())) or "campaign"
