"""An advance's card: one message, edited in place until the advance arrives."""

from collections.abc import Sequence

from bot.services.core.commit.timers import deadline
from bot.services.core.stored.game import Campaign, Game
from bot.services.core.unit_of_work import narrator_of, rules_of
from bot.views import buttons
from bot.views.card_text import ABRIDGED, summary, worth_showing
from bot.views.message import AMBER, GREY, NIGHT_BLUE, Message, Row, embed
from bot.views.text import mentions, plain
from rules.engine.advance import Advance
from rules.gametime import Calendar
from rules.wording import dotted

# A message's content holds about 90 mentions.
MAX_PINGS = 80


def card(campaign: Campaign, pings: Sequence[int] = ()) -> Message:
    game = campaign.game
    advance, posted = game.world.advance, game.world.card
    assert advance is not None and posted is not None
    visible = [run for run in advance.runs if not run.start.hidden]
    events = worth_showing(advance, advance.recent)
    body = embed(
        _title(game.table.calendar, advance),
        summary(narrator_of(game.table), advance, visible, events),
        _footer(game.table.calendar, advance, abridged=len(events) < len(advance.recent)),
        AMBER if game.world.is_waiting else NIGHT_BLUE,
    )
    place = (posted.id, campaign.revision, True)
    awaited = game.world.awaited[:MAX_PINGS]
    alerted = [user for user in pings if user not in awaited][: MAX_PINGS - len(awaited)]
    return Message(
        "\n".join(filter(None, [waiting_line(game, awaited), alert_line(alerted)])),
        body,
        [*answer_rows(game, place), [*last_row(game, place), buttons.GmDetails(*place).drawn()]],
        pings=[user for user in pings if user in awaited or user in alerted],
        card_id=posted.id,
    )


def epitaph(text: str) -> Message:
    """A card whose advance is gone."""
    return Message(embed=embed("", plain(text), colour=GREY))


def waiting_line(game: Game, users: Sequence[int], lead: str = "Waiting for") -> str:
    if not users:
        return ""
    final = deadline(game)
    return dotted(
        f"{lead} {mentions(users)}", f"I roll the rest <t:{int(final)}:R>" if final else ""
    )


def alert_line(users: Sequence[int]) -> str:
    return f"Growing more tired: {mentions(users)}" if users else ""


def answer_rows(game: Game, place: tuple[int, int, bool]) -> list[Row]:
    if not game.world.is_waiting:
        return []
    rolls = [buttons.RollMine, buttons.RollOne, buttons.EnterDice][
        : 2 + game.table.settings.entered_dice
    ]
    return [
        [kind(*place).drawn() for kind in row]
        for row in (rolls, [buttons.RollTheRest, buttons.StopHere])
    ]


def last_row(game: Game, place: tuple[int, int, bool]) -> Row:
    advance, posted, row = game.world.advance, game.world.card, []
    assert advance is not None and posted is not None
    if advance.stopped_at is not None and not game.world.is_waiting:
        row.append(buttons.Continue(*place).drawn())
    if posted.offers_reroll:
        row.append(
            buttons.Reroll(*place).drawn(f"Spend {rules_of(game.table).presentation.reroll}")
        )
    if advance.stopping_point is not None:
        row.append(buttons.StopThere(*place).drawn())
    return [*row, buttons.Details(*place).drawn()]


def _title(calendar: Calendar, advance: Advance) -> str:
    if advance.waiting:
        return f"Now {calendar.moment(advance.clock)} · heading to {calendar.moment(advance.end)}"
    stopped = (
        f"stopped short of {calendar.moment(advance.destination)}"
        if advance.stopped_at is not None
        else ""
    )
    return dotted(f"Now {calendar.moment(advance.end)}", stopped)


def _footer(calendar: Calendar, advance: Advance, *, abridged: bool) -> str:
    length = calendar.span(advance.end - advance.start, advance.start)
    mode = {"play": "", "auto": "rolled for everyone", "downtime": "downtime"}[advance.mode]
    return dotted(
        f"{length} from {calendar.moment(advance.start)}",
        mode,
        ABRIDGED if abridged and advance.mode != "downtime" else "",
    )
