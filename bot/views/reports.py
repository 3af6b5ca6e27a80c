"""Reports as cards. Secrets go into a private message of their own."""

import dataclasses
from collections.abc import Iterator, Sequence
from itertools import pairwise

from msgspec.structs import replace

from bot.services.campaign.data_removal import Forgotten
from bot.services.core.campaigns import Done
from bot.services.core.projection import Known
from bot.services.core.report import Caution, Line, Report
from bot.services.core.stored.posted_updates import ShownResults
from bot.views import buttons, warning_buttons
from bot.views.advance import card, update
from bot.views.message import File, Message, embed
from bot.views.text import DESCRIPTION, bold, fitted, length, mentions, pages, plain
from rules.wording import counted, dotted

# Short enough to read on a phone without losing the buttons.
PAGE = 2400


def markdown(line: Line) -> str:
    subject, text = line.subject and bold(line.subject), plain(line.text)
    said = f"{subject} {text}" if line.is_sentence else dotted(subject, text)
    first = dotted(said, mentions(line.users, line.roles))
    return "\n".join(filter(None, [first, plain(line.below)]))


def spaced(lines: Sequence[Line]) -> list[str]:
    """An entry that takes several lines has a gap on either side."""
    entries = [markdown(line) for line in lines]
    gapped = (f"{one}\n" if "\n" in one + other else one for one, other in pairwise(entries))
    return [*gapped, *entries[-1:]]


def show(done: Done[Report]) -> Message:
    report = done.result
    if report.private:
        return _card(report, done.seen)

    def is_public(part: Line | Caution) -> bool:
        return not (done.names_a_secret if part.for_gm is None else part.for_gm)

    lines = [line for line in report.lines if is_public(line)]
    if not lines:
        return _card(dataclasses.replace(report, private=True), done.seen)
    cautions = [caution for caution in report.cautions if is_public(caution)]
    public = _card(dataclasses.replace(report, lines=lines, cautions=cautions), done.campaign)
    if done.campaign.game.world.is_waiting and any(line.below for line in lines):
        public.results = _once_rolled(done.campaign, report.title, lines)
    # The card above still shows them asleep, and a fight needs to know how everyone stands.
    public.needs_update = any(map(_is_a_broken_camp, cautions))
    secrets = Report(
        "For the GM", [one for one in report.lines if not is_public(one)], private=True
    )
    secrets.cautions = [caution for caution in report.cautions if not is_public(caution)]
    if done.is_gm and (secrets.lines or secrets.cautions):
        public.then, public.has_secret_part = _card(secrets, done.seen), bool(secrets.lines)
    return public


def message_for(report: Report) -> Message:
    """For a report that has no buttons. If any of it is secret, all of it is private."""
    is_private = report.private or any(line.for_gm for line in report.lines)
    return _card(dataclasses.replace(report, private=is_private), None)


def with_confirmation(done: Done[Report]) -> Message:
    """A report, with **Confirm players** while an import waits for it."""
    message, campaign = show(done), done.campaign
    if campaign.game.people.importer is not None:
        epoch = campaign.tag(campaign.game.table.log_epoch)
        message.rows = [[buttons.ConfirmPlayers(epoch).drawn()], *message.rows]
    return message


def status(done: Done[Report]) -> Message:
    message, campaign = with_confirmation(done), done.campaign
    if message.results:
        message.results = replace(message.results, has_standings=True)
    if campaign.game.people.importer is None:
        if message.private:
            message.rows = [card.ways_on(campaign)]
        else:
            message.ways_on = card.table_row(campaign.game)
    return message


def characters_in(campaign: Known, lines: Sequence[Line]) -> list[int]:
    """The ids of those whom these lines are about."""
    ids = {key for line in lines for key in line.character_ids}
    return [one.id for one in campaign.game.world.characters if one.id in ids]


def _is_a_broken_camp(caution: Caution) -> bool:
    mend = caution.mend
    return mend is not None and mend.action == "back" and len(mend.character_ids) > 1


def _once_rolled(campaign: Known, title: str, lines: Sequence[Line]) -> ShownResults:
    """What is `below` a line looks ahead, and in an open advance the next roll outdates it."""
    text = fitted(spaced([line._replace(below="") for line in lines]), DESCRIPTION, "like these")
    return update.shown_results(campaign, characters_in(campaign, lines), text, title)


def forgotten(count: Forgotten) -> Message:
    text = f"Your data is removed from {counted(count.campaigns, 'campaign')}."
    if count.damaged:
        text += f" {counted(count.damaged, 'more is', 'more are')} damaged, and may still name you."
        text += " Whoever hosts the bot has it in the log."
    return Message(text, private=True)


def paged(done: Done[Report], page: buttons.DetailsPage, *, replaces: bool) -> Message:
    """One page of a long private report."""

    def fill(message: Message) -> None:
        report, every = done.result, list(pages(outline(done.result.lines), PAGE))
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


def outline(lines: Sequence[Line]) -> Iterator[str]:
    """Each subject heads a list of the lines after it."""
    for line in lines:
        if not line.subject:
            yield f"- {markdown(line)}"
        else:
            yield f"\n{markdown(line)}" if line.text else f"### {plain(line.subject)}"


def _card(report: Report, campaign: Known | None) -> Message:
    warnings = [f"{'💡' if c.mild else '⚠️'} {plain(c.text)}" for c in report.cautions if c.text]
    below, entries = fitted(warnings, DESCRIPTION // 2, "like these"), spaced(report.lines)
    room = DESCRIPTION - length(below) - 2
    description = "\n\n".join(filter(None, [fitted(entries, room, "in the file"), below]))
    message = Message(embed=embed(report.title, description, report.footer), private=report.private)
    if length("\n".join(entries)) > room:
        text = "".join(f"{dotted(line.subject, line.text, line.below)}\n" for line in report.lines)
        message.files = [File("all-lines.txt", text.encode())]
    if campaign and (row := warning_buttons.row(campaign, report.cautions)):
        message.rows = [row]
    return message
