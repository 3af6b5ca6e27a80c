"""The replies to `/undo`, `/log` and `/export`, and to the buttons under the log."""

import gzip
import re
from collections.abc import Iterable, Iterator
from itertools import groupby

from bot.services.core.campaigns import Done
from bot.services.core.stored.outbox_items import DrawUpdate
from bot.services.core.stored.records import LogEntry
from bot.services.core.unit_of_work import narrator_of
from bot.services.history.log import ChartData, Page
from bot.services.history.undo import Swapped
from bot.services.transfer.exporting import Exported
from bot.views import buttons, reports
from bot.views.advance import update
from bot.views.message import GREY, File, Message, embed
from bot.views.pictures import charts
from bot.views.text import DESCRIPTION, bold, clip, fit_lines, list_under_heading, mentions, plain
from rules.engine.text.narrator import Narrator
from rules.errors import Refusal
from rules.wording import dotted


def draw_undo_or_redo(done: Done[Swapped]) -> Message:
    """Say what was undone or redone and what that restored. Offer Redo if it can do anything."""
    step, undone, restored, to_redo = done.result
    lines = [f"**{'Undone' if undone else 'Redone'}** · {plain(step.action)}"]
    lines += [f"- {reports.line_as_markdown(line)}" for line in restored.lines]
    row = [buttons.Redo(done.campaign.tag(to_redo.id)).to_control()] if to_redo else []
    body = embed("", fit_lines(lines, DESCRIPTION, "in /status"), restored.footer.strip(), GREY)
    message = Message(embed=body, rows=[row], private=restored.private)
    if any(isinstance(item, DrawUpdate) for item in done.announcements):
        message.needs_update = True
        ids = reports.character_ids_in(done.campaign, restored.lines)
        message.results = update.record_shown_results(
            done.campaign, ids, lines[0], has_standings=True
        )
    return message


def draw_log_page(done: Done[Page], who: str, turned_to: int | None = None) -> Message:
    """Draw one page of the log. `turned_to` is set if a button asked for the page."""
    (entries, older, has_a_chart), table = done.result, done.campaign.game.table
    narrator = narrator_of(table, secrets=done.is_gm)
    sections = [
        list_under_heading(heading, list(_event_lines(narrator, of_one_command)))
        for heading, of_one_command in groupby(entries, _heading_of)
    ]
    description = fit_lines(sections, DESCRIPTION, "in the download") or "Nothing has happened yet."
    row = [buttons.LogPage(older, who).to_control("Older")] if older else []
    row += [buttons.LogPage(0, who).to_control("Newest")] if turned_to else []
    row += [buttons.TimelineChart(who).to_control()] if has_a_chart else []
    row.append(buttons.DownloadLog(who).to_control())
    body = embed(dotted(f"Log of {table.name}", who), description)
    return Message(embed=body, rows=[row], private=True, replaces=turned_to is not None)


def draw_timeline(done: Done[ChartData]) -> Message:
    """Draw the chart of who was awake, who was asleep and how tired they were."""
    (gauge, trails, start, end), calendar = done.result, done.campaign.game.table.calendar

    def draw(message: Message) -> None:
        chart = charts.timeline_chart(calendar, gauge, trails, start, end)
        message.files = [File("timeline.png", chart.png, chart.alt)]
        message.content += f"\n{plain(chart.key)}" if chart.key else ""

    text = (
        f"Who was awake, asleep and how tired, {calendar.moment(start)} to {calendar.moment(end)}."
    )
    return Message(plain(text), private=True, finish=draw, has_chart=True)


def draw_log_download(done: Done[bytes], limit: int) -> Message:
    name = f"{file_name_for(done.campaign.game.table.name)}-log.txt"
    return _message_with_file("The whole log, oldest first.", name, done.result, limit)


def draw_export(done: Done[Exported], limit: int) -> Message:
    text = (
        "The whole campaign, secrets included. /import brings it back, here or on another server."
    )
    if not done.result.log_is_whole:
        text += " Its oldest log entries didn't fit; /log has them under Download."
    name = f"{file_name_for(done.campaign.game.table.name)}.json"
    return _message_with_file(text, name, done.result.data, limit)


def _event_lines(narrator: Narrator, entries: Iterable[LogEntry]) -> Iterator[str]:
    """Yield a line for each event. A character is named only where the line above is another's."""
    last_name = ""
    for entry in entries:
        for event in entry.events:
            name = bold(clip(entry.name, 24)) if entry.name != last_name else ""
            line = dotted(narrator.calendar.moment(event.minute), narrator.describe_event(event))
            yield dotted(name, plain(line))
            last_name = entry.name


def _heading_of(entry: LogEntry) -> str:
    """Return the line above a command's log entries: what was done, by whom and when."""
    actor = mentions([entry.actor]) if entry.actor else ""
    return dotted(bold(clip(entry.action, 200)), actor, f"<t:{int(entry.at)}:R>")


def _message_with_file(text: str, name: str, data: bytes, limit: int) -> Message:
    def attach(message: Message) -> None:
        message.files = [_compress_if_needed(name, data, limit)]

    return Message(text, private=True, finish=attach)


def _compress_if_needed(name: str, data: bytes, limit: int) -> File:
    """Return the file, gzipped if it is over `limit` bytes. Refuse if it is still too large."""
    if len(data) > limit:
        name, data = f"{name}.gz", gzip.compress(data, compresslevel=6)
    if len(data) > limit:
        raise Refusal(
            f"Even compressed, the file is {len(data):,} bytes, and this server takes {limit:,}. "
            "Whoever hosts the bot can save everything with longwatch backup."
        )
    return File(name, data)


def file_name_for(name: str) -> str:
    """Turn a title into a safe file name: `The Long Vigil` becomes `the-long-vigil`."""
    return "-".join(re.findall(r"[a-z0-9]+", name.lower())) or "campaign"
