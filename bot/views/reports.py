"""Reports as cards. Lines about hidden NPCs go into a private message of their own."""

from collections.abc import Iterator, Sequence

import discord

from bot.services.campaigns import Done
from bot.services.report import Line, Report
from bot.views.controls import button
from bot.views.message import File, Message, embed
from bot.views.text import DESCRIPTION, bold, fitted, length, mentions, pages, plain
from rules.wording import dotted

# Short enough to read on a phone without losing the buttons.
PAGE = 2400


def markdown(line: Line) -> str:
    return dotted(
        line.subject and bold(line.subject), plain(line.text), mentions(line.users, line.roles)
    )


def show(done: Done[Report]) -> Message:
    return message_for(done.result)


def message_for(report: Report) -> Message:
    hidden = [line for line in report.lines if line.hidden]
    if report.private or len(hidden) == len(report.lines):
        return _card(report, report.lines, private=True)
    public = _card(report, [line for line in report.lines if not line.hidden], private=False)
    if hidden:
        public.then = _card(Report("Hidden NPCs"), hidden, private=True)
    return public


def with_confirmation(done: Done[Report]) -> Message:
    """A report, with **Confirm players** while an import waits for it."""
    message, campaign = show(done), done.campaign
    if campaign.game.importer is not None:
        book, style = campaign.tag(campaign.game.book), discord.ButtonStyle.primary
        message.rows = [[button("Confirm players", "confirm", book, style=style)]]
    return message


def paged(report: Report, number: int, action: str, *arguments: object) -> Message:
    """One page of a long private report. Its buttons call `action` with the page to show."""
    every = list(pages(_outline(report.lines), PAGE))
    number = max(0, min(number, len(every) - 1))
    turns = [("Previous", number - 1), ("Next", number + 1)]
    row = [
        button(label, action, *arguments, page) for label, page in turns if 0 <= page < len(every)
    ]
    footer = dotted(f"Page {number + 1} of {len(every)}" if row else "", report.footer)
    return Message(
        embed=embed(report.title, "\n".join(every[number]), footer), rows=[row], private=True
    )


def chain(reports: Sequence[Report]) -> Message:
    """Long private reports, one to a message."""
    report = reports[0]
    description = fitted(list(_outline(report.lines)), DESCRIPTION, "in the docs")
    first = Message(embed=embed(report.title, description, report.footer), private=True)
    first.then = chain(reports[1:]) if reports[1:] else None
    return first


def _outline(lines: Sequence[Line]) -> Iterator[str]:
    """Each subject heads a list of the lines after it."""
    for line in lines:
        if not line.subject:
            yield f"- {markdown(line)}"
        else:
            yield f"\n{markdown(line)}" if line.text else f"### {plain(line.subject)}"


def _card(report: Report, lines: Sequence[Line], *, private: bool) -> Message:
    rows = [markdown(line) for line in lines]
    description = fitted(rows, DESCRIPTION, "in the file")
    message = Message(embed=embed(report.title, description, report.footer), private=private)
    if length("\n".join(rows)) > DESCRIPTION:
        text = "".join(f"{dotted(line.subject, line.text)}\n" for line in lines)
        message.files = [File("all-lines.txt", text.encode())]
    return message
