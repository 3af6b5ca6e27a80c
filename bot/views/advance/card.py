"""Draws an advance's card: the message that shows who has to roll and what has happened so far.

There is one card for each advance. It is edited in place after every roll.
"""

from collections.abc import Sequence
from typing import NamedTuple

from bot.services.core.commit.timers import deadline
from bot.services.core.projection import Known
from bot.services.core.stored.game import Game
from bot.services.core.stored.outbox_items import DrawCard, WithdrawCard
from bot.services.core.unit_of_work import narrator_of, rules_of
from bot.views import buttons
from bot.views.advance.card_text import summarise_runs
from bot.views.buttons import Place
from bot.views.message import AMBER, GREY, NIGHT_BLUE, Control, Message, Row, embed
from bot.views.text import mentions, plain
from rules.engine.advance import Advance
from rules.gametime import Calendar
from rules.wording import dotted, listed

# The most users that one message pings. Its 2,000 characters hold about 90 mentions.
MAX_PINGS = 80
MOST_NAMES = 6
ALL_ROLLS = "All rolls: More, then Details"


class CardRef(NamedTuple):
    """The first three fields of every `buttons.OnAdvance` button, as in `RollMine(*ref)`."""

    card_id: int
    # The campaign's revision when the button was drawn.
    seen: int
    place: Place


def draw_card(campaign: Known, pings: Sequence[int] = ()) -> Message:
    """Draw the latest advance's card. The users in `pings` are notified if it is newly posted."""
    game, world = campaign.game, campaign.game.world
    advance = world.advance
    assert advance is not None and world.card is not None
    runs = list(advance.runs)
    if advance.end == advance.start:
        # An advance of no length is a test that the GM called for. Show only those who take it.
        runs = [run for run in runs if run.event_count or run.waiting_at is not None]
    has_several_rolls = sum(len(run.rolls) for run in runs) > 1
    body = embed(
        _title(game.table.calendar, advance),
        summarise_runs(narrator_of(game.table), world, runs, advance.recent),
        dotted(_footer(game.table.calendar, advance), ALL_ROLLS if has_several_rolls else ""),
        AMBER if world.is_waiting else NIGHT_BLUE,
    )
    awaited = world.awaited[:MAX_PINGS]
    alerted = [user for user in pings if user not in awaited][: MAX_PINGS - len(awaited)]
    return Message(
        "\n".join(filter(None, [waiting_line(game, awaited), more_tired_line(alerted)])),
        body,
        [next_step_buttons(campaign, Place.CARD)],
        pings=[user for user in pings if user in awaited or user in alerted],
        card_id=world.card.id,
    )


def draw_withdrawn_card(calendar: Calendar, item: WithdrawCard) -> Message:
    """Draw what a card says once its advance has been undone, or its campaign replaced."""
    end = calendar.moment(item.end)
    return _grey_message(
        {
            "advance": f"The advance to {end} was taken back.",
            "test": f"The test at {end} was taken back.",
            "campaign": "This card belonged to the campaign that was here before.",
            "card": "This card is closed, and another has taken its place.",
        }[item.what]
    )


def draw_replaced_card(calendar: Calendar, item: DrawCard) -> Message:
    """Draw what a card says if a newer advance began before the card's last edit was sent."""
    lead = "This card is closed" if item.end is None else f"Up to {calendar.moment(item.end)}"
    return _grey_message(f"{lead}. /log has the rolls.")


def waiting_line(game: Game, users: Sequence[int], others: int = 0, *, again: bool = False) -> str:
    """Return "Waiting for @user" with the deadline, or "" if `users` is empty.

    `others` counts the awaited users who are not mentioned. `again` words the line as a reminder.
    """
    if not users:
        return ""
    line = f"{'Still waiting' if again else 'Waiting'} for {mentions(users)}"
    final = deadline(game)
    return dotted(
        f"{line} and {others} more" if others else line,
        f"I roll the rest <t:{int(final)}:R>" if final else "",
    )


def describe_who_is_awaited(game: Game) -> str:
    """Name the characters who still have to roll, in plain text. Return "" if there are none."""
    if not (advance := game.world.open_advance):
        return ""
    names = listed([run.start.name for run in advance.waiting], most=MOST_NAMES)
    if advance.clock == advance.end:
        return f"Waiting for {names}."
    return f"Heading to {game.table.calendar.moment(advance.end)}, and waiting for {names}."


def more_tired_line(users: Sequence[int]) -> str:
    """Return the line that pings players whose characters grew more tired with nothing to roll."""
    return f"Growing more tired: {mentions(users)}" if users else ""


def next_step_buttons(campaign: Known, place: Place = Place.ELSEWHERE) -> Row:
    """Return the buttons for what players do next: rolling if tests are due, or else sleeping.

    Both the card and the update have these, so that nobody has to scroll back to the card.
    """
    game, here = campaign.game, card_ref(campaign, place)
    if not game.world.is_waiting:
        offers_reroll = game.world.card is not None and game.world.card.offers_reroll
        return buttons_between_advances(game, here if offers_reroll else None)
    entering = [buttons.EnterDice(*here).to_control()] if game.table.settings.entered_dice else []
    return [
        buttons.RollMine(*here).to_control(),
        *entering,
        buttons.More().to_control(),
        buttons.Gm().to_control(),
    ]


def buttons_between_advances(game: Game, reroll_at: CardRef | None = None) -> Row:
    """Return the buttons for when nobody has to roll: Sleep, More, GM and perhaps a re-roll."""
    reroll = reroll_buttons(game, reroll_at) if reroll_at else []
    return [
        buttons.Sleep().to_control(),
        *reroll,
        buttons.More().to_control(),
        buttons.Gm().to_control(),
    ]


def reroll_buttons(game: Game, here: CardRef) -> list[Control]:
    """Return a button such as Spend Fate, or an empty list if the game has no re-rolls."""
    name = rules_of(game.table).presentation.reroll
    return [buttons.Reroll(*here).to_control(f"Spend {name}")] if name else []


def card_ref(campaign: Known, place: Place = Place.ELSEWHERE) -> CardRef:
    """Return what a button needs to name the latest advance and the message that it is on."""
    return CardRef(campaign.game.world.card_id or 0, campaign.revision, place)


def _grey_message(text: str) -> Message:
    return Message(embed=embed("", plain(text), colour=GREY))


def _title(calendar: Calendar, advance: Advance) -> str:
    if advance.waiting and advance.end - advance.start > 1:
        return f"{calendar.moment(advance.start)} → {calendar.moment(advance.end, advance.start)}"
    return f"Now {calendar.moment(advance.clock)}"


def _footer(calendar: Calendar, advance: Advance) -> str:
    minutes = advance.end - advance.start
    mode = {"play": "", "auto": "rolled for everyone", "downtime": "downtime"}[advance.mode]
    # Give no times for a called test, which takes none, or for the one-minute advance with which a
    # running clock asks for rolls.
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
