"""An advance's card: one message, edited in place until the advance arrives."""

from collections.abc import Sequence
from typing import NamedTuple

from bot.services.core.commit.timers import deadline
from bot.services.core.projection import Known
from bot.services.core.stored.game import Game
from bot.services.core.stored.outbox_items import DrawCard, WithdrawCard
from bot.services.core.unit_of_work import narrator_of, rules_of
from bot.views import buttons
from bot.views.advance.card_text import summary
from bot.views.buttons import Place
from bot.views.message import AMBER, GREY, NIGHT_BLUE, Control, Message, Row, embed
from bot.views.text import mentions, plain
from rules.engine.advance import Advance
from rules.gametime import Calendar
from rules.wording import dotted, listed

# A message's content holds about 90 mentions.
MAX_PINGS = 80
MOST_NAMES = 6
ALL_ROLLS = "All rolls: More, then Details"


class Where(NamedTuple):
    """The first fields of every button that is about an advance."""

    card_id: int
    # The revision that the button's message shows.
    seen: int
    place: Place


def card(campaign: Known, pings: Sequence[int] = ()) -> Message:
    game, world = campaign.game, campaign.game.world
    advance = world.advance
    assert advance is not None and world.card is not None
    runs = list(advance.runs)
    if advance.end == advance.start:
        # The GM has called for a test, which concerns nobody else.
        runs = [run for run in runs if run.event_count or run.waiting_at is not None]
    has_several_rolls = sum(len(run.rolls) for run in runs) > 1
    body = embed(
        _title(game.table.calendar, advance),
        summary(narrator_of(game.table), world, runs, advance.recent),
        dotted(_footer(game.table.calendar, advance), ALL_ROLLS if has_several_rolls else ""),
        AMBER if world.is_waiting else NIGHT_BLUE,
    )
    awaited = world.awaited[:MAX_PINGS]
    alerted = [user for user in pings if user not in awaited][: MAX_PINGS - len(awaited)]
    return Message(
        "\n".join(filter(None, [waiting_line(game, awaited), alert_line(alerted)])),
        body,
        [ways_on(campaign, Place.CARD)],
        pings=[user for user in pings if user in awaited or user in alerted],
        card_id=world.card.id,
    )


def withdrawn(calendar: Calendar, item: WithdrawCard) -> Message:
    """What a card says once its advance has been taken back."""
    end = calendar.moment(item.end)
    return _closed(
        {
            "advance": f"The advance to {end} was taken back.",
            "test": f"The test at {end} was taken back.",
            "campaign": "This card belonged to the campaign that was here before.",
        }[item.what]
    )


def replaced(calendar: Calendar, item: DrawCard) -> Message:
    """What a card says if a later advance began before its last change could be drawn."""
    lead = "This card is closed" if item.end is None else f"Up to {calendar.moment(item.end)}"
    return _closed(f"{lead}. /log has the rolls.")


def waiting_line(game: Game, users: Sequence[int], others: int = 0, *, again: bool = False) -> str:
    if not users:
        return ""
    line = f"{'Still waiting' if again else 'Waiting'} for {mentions(users)}"
    final = deadline(game)
    return dotted(
        f"{line} and {others} more" if others else line,
        f"I roll the rest <t:{int(final)}:R>" if final else "",
    )


def who_is_awaited(game: Game) -> str:
    """In plain text, by their characters' names. Empty if nobody is."""
    if not (advance := game.world.open_advance):
        return ""
    names = listed([run.start.name for run in advance.waiting], most=MOST_NAMES)
    if advance.clock == advance.end:
        return f"Waiting for {names}."
    return f"Heading to {game.table.calendar.moment(advance.end)}, and waiting for {names}."


def alert_line(users: Sequence[int]) -> str:
    return f"Growing more tired: {mentions(users)}" if users else ""


def ways_on(campaign: Known, place: Place = Place.ELSEWHERE) -> Row:
    """The card's buttons. An update has them too, so that nobody has to scroll back."""
    game, here = campaign.game, where(campaign, place)
    if not game.world.is_waiting:
        offers_reroll = game.world.card is not None and game.world.card.offers_reroll
        return table_row(game, here if offers_reroll else None)
    entering = [buttons.EnterDice(*here).drawn()] if game.table.settings.entered_dice else []
    return [
        buttons.RollMine(*here).drawn(),
        *entering,
        buttons.More().drawn(),
        buttons.Gm().drawn(),
    ]


def table_row(game: Game, reroll_at: Where | None = None) -> Row:
    """The buttons of an arrived card, `/status` and the board."""
    reroll = reroll_buttons(game, reroll_at) if reroll_at else []
    return [buttons.Sleep().drawn(), *reroll, buttons.More().drawn(), buttons.Gm().drawn()]


def reroll_buttons(game: Game, here: Where) -> list[Control]:
    """One, in the game's own words, or none in a game without re-rolls."""
    name = rules_of(game.table).presentation.reroll
    return [buttons.Reroll(*here).drawn(f"Spend {name}")] if name else []


def where(campaign: Known, place: Place = Place.ELSEWHERE) -> Where:
    return Where(campaign.game.world.card_id or 0, campaign.revision, place)


def _closed(text: str) -> Message:
    return Message(embed=embed("", plain(text), colour=GREY))


def _title(calendar: Calendar, advance: Advance) -> str:
    if advance.waiting and advance.end - advance.start > 1:
        return f"{calendar.moment(advance.start)} → {calendar.moment(advance.end, advance.start)}"
    return f"Now {calendar.moment(advance.clock)}"


def _footer(calendar: Calendar, advance: Advance) -> str:
    minutes = advance.end - advance.start
    mode = {"play": "", "auto": "rolled for everyone", "downtime": "downtime"}[advance.mode]
    # A called test takes no time, and a running clock asks for rolls with an advance of one minute.
    if minutes == 0 or (minutes == 1 and advance.stopped_at is None):
        return mode
    if advance.waiting:
        now, end = map(calendar.near_moment, (advance.clock, advance.end))
        if advance.clock == advance.end:
            return f"It is {now}. Play goes on once all have rolled"
        return f"It is {now}. Time goes on to {end} once all have rolled"
    stopped = advance.stopped_at is not None
    return dotted(
        f"{calendar.span(minutes, advance.start)} since {calendar.moment(advance.start)}",
        mode,
        f"stopped short of {calendar.near_moment(advance.destination)}" if stopped else "",
    )
