"""Messages that the dispatcher sends by itself: pings, nudges, notes and the board."""

from collections.abc import Iterator, Sequence

from bot.services.characters import status
from bot.services.core.caller import Caller
from bot.services.core.stored.game import Campaign
from bot.services.core.stored.records import OutboxItem
from bot.services.core.unit_of_work import UnitOfWork
from bot.views import card, reports
from bot.views.buttons import link
from bot.views.message import Message, embed
from bot.views.text import DESCRIPTION, bold, fitted, mentions, pages, plain
from rules.wording import listed


def call(campaign: Campaign, items: Sequence[OutboxItem], card_url: str) -> Message:
    """One message for everyone who is being pinged, nudged or told of an arrival."""
    game, posted = campaign.game, campaign.game.world.card
    assert posted is not None
    awaited = _users(items, "ping", "nudge")
    alerted = [user for user in _users(items, "alert") if user not in awaited]
    lead = "Waiting for" if _users(items, "ping") else "Still waiting for"
    lines, told = [card.waiting_line(game, awaited, lead), card.alert_line(alerted)], []
    if arrivals := [item for item in items if item.kind == "arrived"]:
        # A GM by role is in no list, but started the advance.
        gms = (*game.people.gms, posted.started_by) if any(not a.user for a in arrivals) else ()
        told = list(dict.fromkeys(filter(None, (*gms, *_users(items, "arrived")))))
        now = plain(game.table.calendar.moment(game.world.clock))
        lines.append(f"{mentions(told)} {arrivals[0].text} It is now {now}.".strip())
    place = card.where(campaign)
    rows = [*(card.answer_rows(game, place) if awaited else ()), [link("Open the card", card_url)]]
    return Message("\n".join(filter(None, lines)), rows=rows, pings=[*awaited, *alerted, *told])


def direct(campaign: Campaign, items: Sequence[OutboxItem], card_url: str) -> Message:
    game, user = campaign.game, items[0].user
    runs = (
        [r for r in game.world.advance.runs if r.start.identity.owner == user]
        if game.world.advance
        else []
    )
    if due := [run.start.name for run in runs if run.waiting_at is not None]:
        text = f"Tests are due for {listed(due, most=5)}."
    elif arrival := next((item for item in items if item.kind == "arrived"), None):
        text = arrival.text
    else:
        tired = [run.start.name for run in runs if run.alerted]
        text = f"Growing more tired: {listed(tired, most=5)}."
    return Message(
        f"{bold(game.table.name)} · {plain(text)}\n{card_url}",
        rows=[[link("Open the card", card_url)]],
    )


def notes(
    campaign: Campaign, items: Sequence[OutboxItem]
) -> Iterator[tuple[Sequence[OutboxItem], Message]]:
    """The notes in as few messages as hold them all."""
    left = sorted(items, key=lambda item: item.minute)
    for page in pages(f"⏰ {bold(note.when)} · {plain(note.text)}" for note in left[:]):
        told, left = left[: len(page)], left[len(page) :]
        authors = (
            _users(told, "note")[: card.MAX_PINGS] if campaign.game.people.importer is None else []
        )
        yield (
            told,
            Message(mentions(authors), embed("", "\n".join(dict.fromkeys(page))), pings=authors),
        )


def board(campaign: Campaign, now: float) -> Message:
    _, report = status.status.act(UnitOfWork.on(campaign, Caller(None, now)), None)
    lines = reports.spaced(report.lines)
    body = embed(report.title, fitted(lines, DESCRIPTION, "in /status"), report.footer)
    running = campaign.game.world.running
    return Message(
        f"As of <t:{int(now)}:t>" if running and running.anchor else "",
        body,
        [card.table_row(campaign.game)],
    )


def _users(items: Sequence[OutboxItem], *kinds: str) -> list[int]:
    return list(dict.fromkeys(r.user for r in items if r.kind in kinds and r.user))
