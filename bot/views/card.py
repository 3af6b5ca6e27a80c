"""An advance's card: one message, edited in place until the advance arrives."""

from collections.abc import Sequence

from bot.services.model import Campaign, Card, Game
from bot.services.reminders import deadline
from bot.views.controls import AdvanceButtons, Button
from bot.views.message import AMBER, GREY, NIGHT_BLUE, Message, embed
from bot.views.summary import ABRIDGED, summary, worth_showing
from bot.views.text import mentions, plain
from rules.advance import Advance, Run
from rules.gametime import moment, span
from rules.wording import dotted

# A message's content holds about 90 mentions.
MAX_PINGS = 80


def card(campaign: Campaign, pings: Sequence[int] = ()) -> Message:
    game = campaign.game
    advance, posted = game.advance, game.card
    assert advance is not None and posted is not None
    visible = [run for run in advance.runs if not run.start.hidden]
    events = worth_showing(advance, advance.recent)
    body = embed(
        _title(advance),
        summary(advance, visible, events, veil=game.settings.secret_rolls),
        _footer(advance, abridged=len(events) < len(advance.recent)),
        AMBER if game.is_waiting else NIGHT_BLUE,
    )
    buttons = AdvanceButtons(posted.id, campaign.revision, on_card=True)
    answering = answer_rows(game, buttons)
    awaited = game.awaited[:MAX_PINGS]
    alerted = [user for user in pings if user not in awaited][: MAX_PINGS - len(awaited)]
    return Message(
        "\n".join(filter(None, [waiting_line(game, posted, awaited), alert_line(alerted)])),
        body,
        [*answering, [*last_row(game, visible, buttons), buttons.plain("GM details", "secrets")]],
        pings=[user for user in pings if user in awaited or user in alerted],
        card_id=posted.id,
    )


def epitaph(text: str) -> Message:
    """A card whose advance is gone."""
    return Message(embed=embed("", plain(text), colour=GREY))


def waiting_line(game: Game, posted: Card, users: Sequence[int], lead: str = "Waiting for") -> str:
    if not users:
        return ""
    final = deadline(game, posted)
    return dotted(
        f"{lead} {mentions(users)}", f"I roll the rest <t:{int(final)}:R>" if final else ""
    )


def alert_line(users: Sequence[int]) -> str:
    return f"Growing more tired: {mentions(users)}" if users else ""


def answer_rows(game: Game, buttons: AdvanceButtons) -> list[list[Button]]:
    """The players' buttons and the GM's, while the advance is open."""
    if not game.is_waiting:
        return []
    return [buttons.roll(entered_dice=game.settings.entered_dice), buttons.finish()]


def last_row(game: Game, runs: Sequence[Run], buttons: AdvanceButtons) -> list[Button]:
    """The buttons that come and go with the dice. Down here, they move none of the others."""
    advance, row = game.advance, []
    assert advance is not None
    if advance.stopped_at is not None and not game.is_waiting:
        row.append(buttons.primary("Continue", "continue"))
    if not advance.sealed and any(r.can_spend_fate and not r.start.identity.npc for r in runs):
        row.append(buttons.plain("Spend Fate", "fate"))
    if advance.stopping_point is not None:
        row.append(buttons.plain("Stop there", "there"))
    return [*row, buttons.plain("Details", "details")]


def _title(advance: Advance) -> str:
    if advance.waiting:
        return f"Now {moment(advance.clock)} · heading to {moment(advance.end)}"
    stopped = f"stopped short of {moment(advance.destination)}" * (advance.stopped_at is not None)
    return dotted(f"Now {moment(advance.end)}", stopped)


def _footer(advance: Advance, *, abridged: bool) -> str:
    mode = {"play": "", "auto": "rolled for everyone", "downtime": "downtime"}[advance.mode]
    return dotted(
        f"{span(advance.end - advance.start)} from {moment(advance.start)}",
        mode,
        ABRIDGED if abridged and advance.mode != "downtime" else "",
    )
