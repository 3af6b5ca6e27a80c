"""Draws the update: a few lines that give the game time and say who has to roll, with buttons.

The card may have scrolled out of sight, so the update repeats what players need. It is added to the
end of a reply, or posted by itself. Either message is called its carrier. Only the newest update in
a channel is kept current, and older ones are edited out of their messages.

A `Call` is an outbox item that pings one user about the advance.
"""

from collections.abc import Collection, Iterator, Sequence
from hashlib import blake2b
from typing import NamedTuple

import msgspec
from discord import ButtonStyle, ui

from bot.services.core.projection import Known
from bot.services.core.stored.game import Game
from bot.services.core.stored.outbox_items import Alert, Arrived, Call, Nudge, Ping
from bot.services.core.stored.posted_updates import Carrier, KeptButton, ShownResults
from bot.services.core.unit_of_work import narrator_of
from bot.views.advance import card, direct_messages
from bot.views.advance.character_text import describe_condition_briefly, describe_owed_test
from bot.views.controls import append_row, link_button
from bot.views.message import GREY, Message, Row, embed
from bot.views.text import CONTENT, bold, fit_lines, keep_numbers_attached, length, mentions, plain
from rules.wording import dotted

MOST_CHARACTERS = 8
# At most this many users who still have to roll are mentioned, unless more are being pinged.
MOST_NAMED = 20
# With fewer characters of room than this, even "…and 5 more in /status" may not fit.
ROOM_FOR_A_COUNT = 100
AT_THE_DEADLINE = "The deadline passed, so I rolled the rest."


class DrawnUpdate(NamedTuple):
    """A message to send, and what to store so that it can be edited later."""

    message: Message
    carrier: Carrier
    # A hash of its text and buttons, which tells whether a later edit would change anything.
    fingerprint: str


def carrier_of_reply(campaign: Known, reply: Message) -> Carrier:
    """Record a reply's own text and buttons, which stay when its update is edited or removed."""
    rows = tuple(
        tuple(
            KeptButton(control.label or "", control.custom_id, control.style.value)
            for control in row
            if isinstance(control, ui.Button) and control.custom_id
        )
        for row in reply.rows
    )
    old_text = reply.content if reply.content or reply.embed else _text_once_outdated(())
    card_id = campaign.game.world.card_id
    return Carrier(card_id, reply.content, old_text, rows, reply.results, reply.needs_update)


def carrier_for_lone_update(campaign: Known, calls: Sequence[Call], card_url: str) -> Carrier:
    """Return the record for a message that holds nothing but an update."""
    card_id = campaign.game.world.card_id
    return Carrier(
        card_id, old_text=_text_once_outdated(calls), lists_tests=True, card_url=card_url
    )


def record_shown_results(
    campaign: Known,
    character_ids: Collection[int],
    description: str,
    title: str = "",
    *,
    has_standings: bool = False,
) -> ShownResults:
    """Record that an embed shows these characters' results in the latest advance.

    If those results change later, as after a re-roll, the embed is replaced by `title` and
    `description`.
    """
    ids = tuple(character_ids)
    runs = _fingerprint_of_runs(campaign.game, ids)
    return ShownResults(ids, runs, description, title, has_standings)


def calls_that_fit(campaign: Known, carrier: Carrier, calls: Sequence[Call]) -> Sequence[Call]:
    """Return as many of the first calls as one message has room to mention."""
    calls = calls[: card.MAX_PINGS]
    while calls and length(_text_above_characters(campaign.game, carrier, calls)) > CONTENT:
        calls = calls[:-1]
    return calls


def draw_with_update(campaign: Known, carrier: Carrier, calls: Sequence[Call] = ()) -> DrawnUpdate:
    """Draw a carrier's text and buttons with the update added. The users in `calls` are pinged."""
    game = campaign.game
    if carrier.direct_to:
        message = direct_messages.draw_call_to_roll(campaign, carrier.direct_to, carrier.card_url)
        return DrawnUpdate(message, carrier, _fingerprint(message.content, message.rows))
    text = _text_above_characters(game, carrier, calls)
    room = CONTENT - length(text) - 1
    standings = _describe_characters(game, carrier, room) if room >= ROOM_FOR_A_COUNT else ""
    rows = append_row(_carriers_own_rows(carrier), card.next_step_buttons(campaign))
    if carrier.card_url:
        rows.append([link_button("Open the card", carrier.card_url)])
    content = f"{text}\n{standings}" if standings else text
    message = Message(content, rows=rows, pings=_users_to_ping(game, calls))
    # A later drawing has no calls. If their words were in the fingerprint, "Still waiting" and "All
    # rolls are in" would be edited away although nothing had changed.
    without_calls = _text_above_characters(game, carrier, ()) if calls else text
    return DrawnUpdate(message, carrier, _fingerprint(without_calls + standings, rows))


def is_current(campaign: Known, carrier: Carrier) -> bool:
    """Whether this message's update is still needed, assuming that no newer one has been posted."""
    game = campaign.game
    if carrier.card_id != game.world.card_id or game.people.importer is not None:
        return False
    return carrier.direct_to is None or carrier.direct_to in game.world.awaited


def redraw_carrier(campaign: Known, carrier: Carrier, *, is_live: bool) -> DrawnUpdate:
    """Return the edit that brings a posted message up to date, and its record after that edit.

    If the message `is_live`, its update is redrawn. Otherwise the update is removed.
    """
    results = carrier.results
    if results and results.fingerprint != _fingerprint_of_runs(
        campaign.game, results.character_ids
    ):
        carrier = msgspec.structs.replace(carrier, results=None)
    drawn = draw_with_update(campaign, carrier) if is_live else _draw_without_update(carrier)
    if results and not carrier.results:
        drawn.message.embed = embed(results.title, results.description, colour=GREY)
    else:
        drawn.message.keeps_embed = True
    return drawn


def _draw_without_update(carrier: Carrier) -> DrawnUpdate:
    message = Message(carrier.old_text, rows=_carriers_own_rows(carrier))
    return DrawnUpdate(message, carrier, _fingerprint(message.content, message.rows))


def _fingerprint(text: str, rows: Sequence[Row]) -> str:
    return _hash((text, [getattr(control, "custom_id", None) for row in rows for control in row]))


def _text_above_characters(game: Game, carrier: Carrier, calls: Sequence[Call]) -> str:
    """Return all of the message's text except the list of characters at its end."""
    alerted = [call.user for call in calls if isinstance(call, Alert)]
    lines = [
        carrier.text,
        _arrival_line(game, calls),
        card.more_tired_line(alerted),
        _waiting_line(game, calls),
        keep_numbers_attached(_time_line(game)),
    ]
    return "\n".join(filter(None, lines))


def _waiting_line(game: Game, calls: Sequence[Call]) -> str:
    """Mention the users who still have to roll, starting with those who are being pinged."""
    called = [call.user for call in calls if isinstance(call, Ping | Nudge)]
    awaited = list(dict.fromkeys([*called, *game.world.awaited]))
    named = awaited[: max(MOST_NAMED, len(called))]
    is_a_nudge = bool(called) and not any(isinstance(call, Ping) for call in calls)
    return card.waiting_line(game, named, len(awaited) - len(named), again=is_a_nudge)


def _arrival_line(game: Game, calls: Sequence[Call]) -> str:
    """Say that the last rolls are in or that the deadline passed, if a call announces either."""
    arrivals = [call for call in calls if isinstance(call, Arrived)]
    if not arrivals:
        return ""
    if rolled_for := [arrival.user for arrival in arrivals if arrival.user]:
        text = f"The deadline passed, so I rolled for {mentions(rolled_for)}."
    else:
        text = AT_THE_DEADLINE if arrivals[0].at_deadline else "All rolls are in."
    gms = [gm for gm in _gms_to_ping(game, calls) if gm not in rolled_for]
    return f"{mentions(gms)} {text}".strip()


def _time_line(game: Game) -> str:
    """Say what the game time is, and where it is heading or that there is nothing to roll."""
    world, calendar = game.world, game.table.calendar
    now, advance = calendar.moment(world.clock), world.advance
    if world.is_waiting:
        heading = f", heading to {calendar.moment(world.destination, world.clock)}"
        return plain(f"It is {now}{heading if world.destination > world.clock else ''}.")
    if world.running and not world.running.paused:
        return dotted(bold(f"At {now}"), "the clock runs on")
    was_stopped = advance is not None and advance.start <= world.clock == advance.stopped_at
    return dotted(bold(f"Stopped at {now}" if was_stopped else f"Now {now}"), "nothing to roll")


def _describe_characters(game: Game, carrier: Carrier, room: int) -> str:
    """List the tests that are due or, if none is, each character's condition, within `room`."""
    world, narrator = game.world, narrator_of(game.table)
    if advance := world.open_advance:
        runs = advance.waiting if carrier.lists_tests else []
        entries = [describe_owed_test(narrator, world, run) for run in runs[:MOST_CHARACTERS]]
        count = len(runs)
    else:
        results = carrier.results
        in_the_embed = results.character_ids if results and results.has_standings else ()
        others = [one for one in world.playing if one.id not in in_the_embed]
        others.sort(key=lambda one: one.identity.npc)
        entries = [
            describe_condition_briefly(narrator, world, one) for one in others[:MOST_CHARACTERS]
        ]
        count = len(others)
    items = [keep_numbers_attached("- " + "\n  ".join(lines)) for lines in entries]
    return fit_lines(items, room, "in /status", count - len(items))


def _users_to_ping(game: Game, calls: Sequence[Call]) -> list[int]:
    users = [*_gms_to_ping(game, calls), *(call.user for call in calls)]
    return list(dict.fromkeys(filter(None, users)))


def _gms_to_ping(game: Game, calls: Sequence[Call]) -> list[int]:
    """Return the GMs if one of the calls tells them that the advance has arrived."""
    if not any(isinstance(call, Arrived) and call.user is None for call in calls):
        return []
    # Whoever started the advance may be a GM only through a role, and so not be in `people.gms`.
    starter = game.world.card.started_by if game.world.card else None
    return list(dict.fromkeys(filter(None, (*game.people.gms, starter))))


def _text_once_outdated(calls: Sequence[Call]) -> str:
    """Return the text that a message keeps if removing its update would leave it empty.

    In Discord's markdown, `-#` makes a line small and grey.
    """
    if any(isinstance(call, Arrived) and call.at_deadline for call in calls):
        return AT_THE_DEADLINE
    if any(isinstance(call, Ping | Nudge) for call in calls):
        return "-# An earlier call for rolls."
    return "-# An earlier update."


def _carriers_own_rows(carrier: Carrier) -> list[Row]:
    return [list(_rebuild_buttons(row)) for row in carrier.rows if row]


def _rebuild_buttons(row: Sequence[KeptButton]) -> Iterator[ui.Button[ui.View]]:
    for kept in row:
        yield ui.Button(label=kept.label, custom_id=kept.custom_id, style=ButtonStyle(kept.style))


def _fingerprint_of_runs(game: Game, character_ids: Collection[int]) -> str:
    """Hash these characters' rolls and orders in the latest advance, to notice any change."""
    world = game.world
    runs = world.advance.runs if world.advance else ()
    theirs = [run for run in runs if run.start.id in character_ids]
    orders = [order for order in world.orders if order.character_id in character_ids]
    return _hash((world.card_id, theirs, orders))


def _hash(value: object) -> str:
    return blake2b(msgspec.json.encode(value), digest_size=8).hexdigest()
