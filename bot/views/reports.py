"""Draws a `Report`, which is the result of most use cases, as a message.

Lines that only the GM may read go into a private message of their own.
"""

import dataclasses
from collections.abc import Iterator, Sequence
from itertools import pairwise

from msgspec.structs import replace

from bot.services.campaign.data_removal import Forgotten
from bot.services.core.campaigns import Done
from bot.services.core.projection import Known
from bot.services.core.report import Caution, Line, Report, without_outlooks
from bot.services.core.stored.posted_updates import ShownResults
from bot.views import buttons, warning_buttons
from bot.views.advance import card, update
from bot.views.message import File, Message, embed
from bot.views.text import DESCRIPTION, bold, fit_lines, length, mentions, plain, split_into_pages
from rules.wording import counted, dotted

# The most characters on one page: few enough that a phone's user can still find the buttons.
PAGE_LENGTH = 2400


def line_as_markdown(line: Line) -> str:
    subject, text = line.subject and bold(line.subject), plain(line.text)
    said = f"{subject} {text}" if line.is_sentence else dotted(subject, text)
    first = dotted(said, mentions(line.users, line.roles))
    return "\n".join(filter(None, [first, plain(line.below)]))


def lines_with_gaps(lines: Sequence[Line]) -> list[str]:
    """Return each line as markdown, with a blank line around any that has a line break in it."""
    entries = [line_as_markdown(line) for line in lines]
    gapped = (f"{one}\n" if "\n" in one + other else one for one, other in pairwise(entries))
    return [*gapped, *entries[-1:]]


def show(done: Done[Report]) -> Message:
    """Draw a report. Its public lines are the reply, and a GM gets the secret lines privately."""
    report = done.result
    if report.private:
        return _draw_report(report, done.seen)
    public, secret = _split_by_secrecy(report, names_a_secret=done.names_a_secret)
    if not public.lines:
        return _draw_report(dataclasses.replace(report, private=True), done.seen)
    is_waiting = done.campaign.game.world.is_waiting
    # After an ambush, the last card still shows the party asleep. The update says how they are now.
    needs_update = any(map(_warns_of_woken_party, public.cautions))
    if needs_update and not is_waiting:
        public.lines = without_outlooks(public.lines)
    message = _draw_report(public, done.campaign)
    message.needs_update = needs_update
    if is_waiting and public.lines != without_outlooks(public.lines):
        message.results = _text_for_after_next_roll(done.campaign, report.title, public.lines)
    if done.is_gm and (secret.lines or secret.cautions):
        message.then = _draw_report(secret, done.seen)
        message.has_secret_part = bool(secret.lines)
    return message


def _split_by_secrecy(report: Report, *, names_a_secret: bool) -> tuple[Report, Report]:
    """Return the part of a report that everyone may read, and the part for the GM alone."""

    def is_secret(part: Line | Caution) -> bool:
        return names_a_secret if part.for_gm is None else part.for_gm

    public = dataclasses.replace(report, lines=[], cautions=[])
    secret = Report("For the GM", private=True)
    for line in report.lines:
        (secret if is_secret(line) else public).lines.append(line)
    for caution in report.cautions:
        (secret if is_secret(caution) else public).cautions.append(caution)
    return public, secret


def show_without_campaign(report: Report) -> Message:
    """Draw a report with no buttons. If any line is secret, the whole message is private."""
    is_private = report.private or any(line.for_gm for line in report.lines)
    return _draw_report(dataclasses.replace(report, private=is_private), None)


def show_with_confirm_button(done: Done[Report]) -> Message:
    """Draw a report, and add Confirm players if an imported campaign still needs that tap."""
    message, campaign = show(done), done.campaign
    if campaign.game.people.importer is not None:
        epoch = campaign.tag(campaign.game.table.log_epoch)
        message.rows = [[buttons.ConfirmPlayers(epoch).to_control()], *message.rows]
    return message


def show_status(done: Done[Report]) -> Message:
    """Draw the reply to `/status`, with the buttons that carry the game on."""
    message, campaign = show_with_confirm_button(done), done.campaign
    if message.results:
        message.results = replace(message.results, has_standings=True)
    if campaign.game.people.importer is None:
        if message.private:
            message.rows = [card.next_step_buttons(campaign)]
        else:
            message.closing_buttons = card.buttons_between_advances(campaign.game)
    return message


def character_ids_in(campaign: Known, lines: Sequence[Line]) -> list[int]:
    """Return the ids of the campaign's characters whom these lines are about."""
    ids = {key for line in lines for key in line.character_ids}
    return [one.id for one in campaign.game.world.characters if one.id in ids]


def _warns_of_woken_party(caution: Caution) -> bool:
    """Whether the warning offers to send several characters back to sleep, as after an ambush."""
    remedy = caution.remedy
    return remedy is not None and remedy.action == "back" and len(remedy.character_ids) > 1


def _text_for_after_next_roll(campaign: Known, title: str, lines: Sequence[Line]) -> ShownResults:
    """Return what the reply should say once these characters have rolled again.

    The next roll can make a prediction of what comes next false, so those are left out.
    """
    text = fit_lines(lines_with_gaps(without_outlooks(lines)), DESCRIPTION, "like these")
    return update.record_shown_results(campaign, character_ids_in(campaign, lines), text, title)


def show_data_removed(count: Forgotten) -> Message:
    text = f"Your data is removed from {counted(count.campaigns, 'campaign')}."
    if count.damaged:
        text += f" {counted(count.damaged, 'more is', 'more are')} damaged, and may still name you."
        text += " Whoever hosts the bot has it in the log."
    return Message(text, private=True)


def show_page(done: Done[Report], page: buttons.DetailsPage, *, replaces: bool) -> Message:
    """Draw one page of a long private report, with Previous and Next buttons."""

    def fill(message: Message) -> None:
        report, every = (
            done.result,
            list(split_into_pages(lines_as_outline(done.result.lines), PAGE_LENGTH)),
        )
        number = min(page.number, len(every) - 1)
        turns = {"Previous": number - 1, "Next": number + 1}
        row = [
            replace(page, number=n).to_control(label)
            for label, n in turns.items()
            if 0 <= n < len(every)
        ]
        footer = dotted(f"Page {number + 1} of {len(every)}" if row else "", report.footer)
        message.embed, message.rows = embed(report.title, "\n".join(every[number]), footer), [row]

    return Message(private=True, replaces=replaces, finish=fill)


def lines_as_outline(lines: Sequence[Line]) -> Iterator[str]:
    """Yield markdown: a subject alone is a heading, and a line with no subject is a list item."""
    for line in lines:
        if not line.subject:
            yield f"- {line_as_markdown(line)}"
        else:
            yield f"\n{line_as_markdown(line)}" if line.text else f"### {plain(line.subject)}"


def _draw_report(report: Report, campaign: Known | None) -> Message:
    """Draw a report's lines and warnings. If the lines don't all fit, attach them as a file."""
    warnings = [f"{'💡' if c.mild else '⚠️'} {plain(c.text)}" for c in report.cautions if c.text]
    warning_text = fit_lines(warnings, DESCRIPTION // 2, "like these")
    entries = lines_with_gaps(report.lines)
    room = DESCRIPTION - length(warning_text) - len("\n\n")
    description = "\n\n".join(filter(None, [fit_lines(entries, room, "in the file"), warning_text]))
    message = Message(embed=embed(report.title, description, report.footer), private=report.private)
    if length("\n".join(entries)) > room:
        text = "".join(f"{dotted(line.subject, line.text, line.below)}\n" for line in report.lines)
        message.files = [File("all-lines.txt", text.encode())]
    if campaign and (row := warning_buttons.remedy_buttons(campaign, report.cautions)):
        message.rows = [row]
    return message
