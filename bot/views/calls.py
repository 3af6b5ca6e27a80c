"""Messages that the dispatcher sends by itself: pings, nudges, notes and the board."""

from collections.abc import Iterator, Sequence

from bot.services import status
from bot.services.caller import Caller
from bot.services.model import Campaign
from bot.services.reminders import Reminder
from bot.services.turn import Turn
from bot.views import card, reports
from bot.views.controls import AdvanceButtons, link
from bot.views.message import Message, embed
from bot.views.text import DESCRIPTION, bold, fitted, mentions, pages, plain
from rules.gametime import moment
from rules.wording import listed


def call(campaign: Campaign, reminders: Sequence[Reminder], card_url: str) -> Message:
    """One message for everyone who is being pinged, nudged or told of an arrival."""
    game = campaign.game
    assert game.card is not None
    awaited = _users(reminders, "ping", "nudge")
    alerted = [user for user in _users(reminders, "alert") if user not in awaited]
    lead = "Waiting for" if _users(reminders, "ping") else "Still waiting for"
    lines = [card.waiting_line(game, game.card, awaited, lead), card.alert_line(alerted)]
    gms = []
    if arrival := next((reminder for reminder in reminders if reminder.kind == "arrived"), None):
        # A GM by role is in no list, but started the advance.
        gms = list(dict.fromkeys(filter(None, (*game.gms, game.card.started_by))))
        lines.append(f"{mentions(gms)} {arrival.text} It is now {moment(game.clock)}.".strip())
    buttons = AdvanceButtons(game.card.id, campaign.revision)
    rows = [
        *(card.answer_rows(game, buttons) if awaited else ()),
        [link("Open the card", card_url)],
    ]
    return Message("\n".join(filter(None, lines)), rows=rows, pings=[*awaited, *alerted, *gms])


def direct(campaign: Campaign, user: int, card_url: str) -> Message:
    game = campaign.game
    runs = [r for r in game.advance.runs if r.start.identity.owner == user] if game.advance else []
    if due := [run.start.name for run in runs if run.waiting_at is not None]:
        text = f"Tests are due for {listed(due, most=5)}."
    else:
        tired = [run.start.name for run in runs if run.alerted]
        text = f"Growing more tired: {listed(tired, most=5)}."
    return Message(
        f"{bold(game.name)} · {plain(text)}\n{card_url}", rows=[[link("Open the card", card_url)]]
    )


def notes(
    campaign: Campaign, reminders: Sequence[Reminder]
) -> Iterator[tuple[Sequence[Reminder], Message]]:
    """The notes in as few messages as hold them all."""
    left = sorted(reminders, key=lambda reminder: reminder.minute)
    for page in pages(f"⏰ {bold(note.when)} · {plain(note.text)}" for note in left[:]):
        told, left = left[: len(page)], left[len(page) :]
        authors = _users(told, "note")[: card.MAX_PINGS] if campaign.game.importer is None else []
        yield (
            told,
            Message(mentions(authors), embed("", "\n".join(dict.fromkeys(page))), pings=authors),
        )


def board(campaign: Campaign, now: float) -> Message:
    turn = Turn(campaign, Caller(None, now))
    report = status.status(turn, None)
    lines = [reports.markdown(line) for line in report.lines]
    return Message(
        embed=embed(report.title, fitted(lines, DESCRIPTION, "in /status"), report.footer)
    )


def _users(reminders: Sequence[Reminder], *kinds: str) -> list[int]:
    return list(dict.fromkeys(r.user for r in reminders if r.kind in kinds and r.user))
