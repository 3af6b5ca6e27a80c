"""Reports as cards. Lines about hidden NPCs go into a private message of their own."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from bot.services.campaign.data_removal import Forgotten
from bot.services.core.campaigns import Done
from bot.services.core.report import Line, Report
from bot.views import buttons
from bot.views.message import File, Message, embed
from bot.views.text import DESCRIPTION, bold, fitted, length, mentions, pages, plain
from rules.wording import counted, dotted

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
    if campaign.game.people.importer is not None:
        epoch = campaign.tag(campaign.game.table.log_epoch)
        message.rows = [[buttons.ConfirmPlayers(epoch).drawn()]]
    return message


def forgotten(count: Forgotten) -> Message:
    text = f"Your data is removed from {counted(count.campaigns, 'campaign')}."
    if count.damaged:
        text += f" {counted(count.damaged, 'more is', 'more are')} damaged, and may still name you."
        text += " Whoever hosts the bot has it in the log."
    return Message(text, private=True)


def paged(done: Done[Report], page: buttons.DetailsPage, *, replaces: bool) -> Message:
    """One page of a long private report."""

    def fill(message: Message) -> None:
        report, every = done.result, list(pages(_outline(done.result.lines), PAGE))
        number = min(page.number, len(every) - 1)
        turns = {"Previous": number - 1, "Next": number + 1}
        row = [
            replace(page, number=n).drawn(label)
            for label, n in turns.items()
            if 0 <= n < len(every)
        ]
        footer = dotted(f"Page {number + 1} of {len(every)}" if row else "", report.footer)
        message.embed, message.rows = embed(report.title, "\n".join(every[number]), footer), [row]

    return Message(private=True, replaces=replaces, finish=fill)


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
