"""An advance's card: one message, edited in place until the advance arrives."""

from collections.abc import Sequence

from bot.services.core.commit.timers import deadline
from bot.services.core.projection import Known
from bot.services.core.stored.game import Game
from bot.services.core.unit_of_work import narrator_of, rules_of
from bot.views import buttons
from bot.views.advance.card_text import summary, worth_showing
from bot.views.buttons import Place
from bot.views.message import AMBER, GREY, NIGHT_BLUE, Control, Message, Row, embed
from bot.views.text import mentions, plain
from rules.engine.advance import Advance
from rules.gametime import Calendar
from rules.wording import dotted

# A message's content holds about 90 mentions.
MAX_PINGS = 80
ALL_ROLLS = "More has every roll"

# A button's card, the revision that its message shows, and what kind of message that is.
Where = tuple[int, int, Place]


def card(campaign: Known, pings: Sequence[int] = ()) -> Message:
    game = campaign.game
    advance, posted = game.world.advance, game.world.card
    assert advance is not None and posted is not None
    visible = list(advance.runs)
    place = where(campaign, Place.CARD)
    if advance.end == advance.start:
        # The GM has called for a test, which concerns nobody else.
        visible = [run for run in visible if run.event_count or run.waiting_at is not None]
    is_long = sum(len(run.rolls) for run in visible) > 1
    body = embed(
        _title(game.table.calendar, advance),
        summary(
            narrator_of(game.table), game.world, visible, worth_showing(advance, advance.recent)
        ),
        dotted(_footer(game.table.calendar, advance), ALL_ROLLS if is_long else ""),
        AMBER if game.world.is_waiting else NIGHT_BLUE,
    )
    awaited = game.world.awaited[:MAX_PINGS]
    alerted = [user for user in pings if user not in awaited][: MAX_PINGS - len(awaited)]
    return Message(
        "\n".join(filter(None, [waiting_line(game, awaited), alert_line(alerted)])),
        body,
        answer_rows(game, place) or [table_row(game, place if posted.offers_reroll else None)],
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


def answer_rows(game: Game, place: Where) -> list[Row]:
    """The buttons of an open advance."""
    if not game.world.is_waiting:
        return []
    kinds = [buttons.RollMine, *([buttons.EnterDice] if game.table.settings.entered_dice else [])]
    return [
        [*(kind(*place).drawn() for kind in kinds), buttons.More().drawn(), buttons.Gm().drawn()]
    ]


def table_row(game: Game, reroll_at: Where | None = None) -> Row:
    """The buttons of an arrived card, `/status` and the board."""
    reroll = [reroll_button(game, reroll_at)] if reroll_at else []
    return [buttons.Sleep().drawn(), *reroll, buttons.More().drawn(), buttons.Gm().drawn()]


def reroll_button(game: Game, place: Where) -> Control:
    return buttons.Reroll(*place).drawn(f"Spend {rules_of(game.table).presentation.reroll}")


def where(campaign: Known, place: Place = Place.ELSEWHERE) -> Where:
    return campaign.game.world.card_id or 0, campaign.revision, place


def _title(calendar: Calendar, advance: Advance) -> str:
    if advance.waiting and advance.end - advance.start > 1:
        return f"{calendar.moment(advance.start)} → {calendar.moment(advance.end, advance.start)}"
    return f"Now {calendar.moment(advance.clock)}"


def _footer(calendar: Calendar, advance: Advance) -> str:
    mode = {"play": "", "auto": "rolled for everyone", "downtime": "downtime"}[advance.mode]
    if advance.end == advance.start or (
        advance.end - advance.start == 1 and advance.stopped_at is None
    ):
        return mode
    if advance.waiting:
        now, end = map(calendar.near_moment, (advance.clock, advance.end))
        return f"Now {now}. Arrival is at {end}, once all have rolled"
    length = calendar.span(advance.end - advance.start, advance.start)
    stopped = advance.stopped_at is not None
    short = f"stopped short of {calendar.near_moment(advance.destination)}" if stopped else ""
    return dotted(f"{length} since {calendar.moment(advance.start)}", mode, short)
