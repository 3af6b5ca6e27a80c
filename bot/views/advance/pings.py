"""Messages that the dispatcher sends by itself: pings, nudges, notes and the board."""

from collections.abc import Iterator, Sequence

from bot.services.characters import status
from bot.services.core.caller import Caller
from bot.services.core.projection import Known
from bot.services.core.stored.game import Game
from bot.services.core.stored.outbox_items import OutboxItem
from bot.services.core.unit_of_work import UnitOfWork
from bot.views import reports
from bot.views.advance import card
from bot.views.buttons import link
from bot.views.message import Message, embed
from bot.views.text import CONTENT, DESCRIPTION, bold, fitted, length, mentions, pages, plain
from rules.wording import dotted, listed


def calls(
    campaign: Known, items: Sequence[OutboxItem], card_url: str
) -> Iterator[tuple[Sequence[OutboxItem], Message]]:
    """The pings, nudges and arrivals in as few messages as hold them all."""
    while items:
        for count in range(min(len(items), card.MAX_PINGS), 0, -1):
            message = call(campaign, items[:count], card_url)
            if length(message.content) <= CONTENT:
                break
        yield items[:count], message
        items = items[count:]


def call(campaign: Known, items: Sequence[OutboxItem], card_url: str) -> Message:
    """One message for everyone who is being pinged, nudged or told of an arrival."""
    game, posted = campaign.game, campaign.game.world.card
    assert posted is not None
    awaited, rolled_for = _users(items, "ping", "nudge"), _users(items, "arrived")
    alerted = [user for user in _users(items, "alert") if user not in awaited]
    lead = "Waiting for" if _users(items, "ping") else "Still waiting for"
    lines, gms = [card.waiting_line(game, awaited, lead), card.alert_line(alerted)], []
    if arrivals := [item for item in items if item.kind == "arrived"]:
        if any(not arrival.user for arrival in arrivals):
            # A GM by role is in no list, but started the advance.
            every = dict.fromkeys((*game.people.gms, posted.started_by))
            gms = [gm for gm in every if gm and gm not in rolled_for]
        news = _rolled_for(mentions(rolled_for)) if rolled_for else arrivals[0].text
        lines.append(f"{mentions(gms)} {news} {plain(_time_now(game))}".strip())
    place = card.where(campaign)
    rows = [*(card.answer_rows(game, place) if awaited else ()), [link("Open the card", card_url)]]
    pinged = [*awaited, *alerted, *gms, *rolled_for]
    return Message("\n".join(filter(None, lines)), rows=rows, pings=pinged)


def direct(campaign: Known, items: Sequence[OutboxItem], card_url: str) -> Message:
    game, user = campaign.game, items[0].user
    every = game.world.advance.runs if game.world.advance else ()
    runs = [run for run in every if run.start.owner == user]
    if due := [run.start.name for run in runs if run.waiting_at is not None]:
        text = f"Tests are due for {listed(due, most=5)}."
    elif any(item.kind == "arrived" for item in items):
        text = f"{_rolled_for('you')} {_time_now(game)}"
    else:
        tired = [run.start.name for run in runs if run.alerted]
        text = f"Growing more tired: {listed(tired, most=5)}."
    return Message(
        f"{bold(game.table.name)} · {plain(text)}\n{card_url}",
        rows=[[link("Open the card", card_url)]],
    )


def nudge_over(campaign: Known, text: str, *, direct: bool) -> Message:
    """What a nudge becomes once it waits for nobody."""
    return Message(dotted(bold(campaign.game.table.name) if direct else "", plain(text)))


def notes(
    campaign: Known, items: Sequence[OutboxItem]
) -> Iterator[tuple[Sequence[OutboxItem], Message]]:
    """The notes in as few messages as hold them all."""
    left = sorted(items, key=lambda item: item.minute)
    while left:
        page = next(pages(f"⏰ {bold(note.when)} · {plain(note.text)}" for note in left))
        while len(authors := _users(left[: len(page)], "note")) > card.MAX_PINGS:
            page.pop()
        authors = authors if campaign.game.people.importer is None else []
        body = embed("", "\n".join(dict.fromkeys(page)))
        yield left[: len(page)], Message(mentions(authors), body, pings=authors)
        left = left[len(page) :]


def board(campaign: Known, now: float) -> Message:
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


def _rolled_for(players: str) -> str:
    return f"The deadline passed, so I rolled for {players}."


def _time_now(game: Game) -> str:
    return f"It is now {game.table.calendar.moment(game.world.clock)}."
