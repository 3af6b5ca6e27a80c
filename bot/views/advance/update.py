"""The update: a few lines that say who is awaited or how things stand, with the buttons to go on.

Apart from the card and the board, nothing else in public says so. An update rides on a reply, or is
posted by itself. Only a channel's newest one is kept up to date, and the others are taken away.
"""

from collections.abc import Collection, Iterator, Sequence
from hashlib import blake2b

import msgspec
from discord import ButtonStyle, ui

from bot.services.core.projection import Known
from bot.services.core.stored.game import Game
from bot.services.core.stored.outbox_items import Alert, Arrived, Call, Nudge, Ping
from bot.services.core.stored.posted_updates import Carrier, KeptButton, ShownResults
from bot.services.core.unit_of_work import narrator_of
from bot.views.advance import card, direct_messages
from bot.views.advance.character_text import in_a_few_words, still_to_roll
from bot.views.buttons import joined, link
from bot.views.message import GREY, Message, Row, embed
from bot.views.text import CONTENT, bold, fitted, length, mentions, plain, unbroken
from rules.wording import dotted

MOST_CHARACTERS = 8
# How many of the awaited are named, unless more than that are being pinged.
MOST_NAMED = 20
# The least room in which a count of characters, and where to find them, still fits.
ROOM_FOR_A_COUNT = 100
AT_THE_DEADLINE = "The deadline passed, so I rolled the rest."


def carrier_of_reply(campaign: Known, reply: Message) -> Carrier:
    rows = tuple(
        tuple(
            KeptButton(control.label or "", control.custom_id, control.style.value)
            for control in row
            if isinstance(control, ui.Button) and control.custom_id
        )
        for row in reply.rows
    )
    old_text = reply.content if reply.content or reply.embed else _old_text(())
    card_id = campaign.game.world.card_id
    return Carrier(card_id, reply.content, old_text, rows, reply.results, reply.needs_update)


def carrier_by_itself(campaign: Known, calls: Sequence[Call], card_url: str) -> Carrier:
    card_id = campaign.game.world.card_id
    return Carrier(card_id, old_text=_old_text(calls), lists_tests=True, card_url=card_url)


def shown_results(
    campaign: Known,
    character_ids: Collection[int],
    description: str,
    title: str = "",
    *,
    has_standings: bool = False,
) -> ShownResults:
    """For an embed that is to say only this, once these characters' part in the advance changes."""
    ids = tuple(character_ids)
    runs = _fingerprint_of_runs(campaign.game, ids)
    return ShownResults(ids, runs, description, title, has_standings)


def calls_that_fit(campaign: Known, carrier: Carrier, calls: Sequence[Call]) -> Sequence[Call]:
    """The first so many that one message can mention."""
    calls = calls[: card.MAX_PINGS]
    while calls and length(_opening(campaign.game, carrier, calls)) > CONTENT:
        calls = calls[:-1]
    return calls


def drawn(campaign: Known, carrier: Carrier, calls: Sequence[Call] = ()) -> Message:
    """A message's text and buttons, with the update. Those in `calls` are notified."""
    game = campaign.game
    if carrier.direct_to:
        return direct_messages.rolls_are_due(campaign, carrier.direct_to, carrier.card_url)
    text = _opening(game, carrier, calls)
    room = CONTENT - length(text) - 1
    if room >= ROOM_FOR_A_COUNT and (standings := _standings(game, carrier, room)):
        text += f"\n{standings}"
    rows = joined(_own_rows(carrier), card.ways_on(campaign))
    if carrier.card_url:
        rows.append([link("Open the card", carrier.card_url)])
    return Message(text, rows=rows, pings=_notified(game, calls))


def is_current(campaign: Known, carrier: Carrier) -> bool:
    """Whether its update is still wanted, provided that no newer one has been posted."""
    game = campaign.game
    if carrier.card_id != game.world.card_id or game.people.importer is not None:
        return False
    return carrier.direct_to is None or carrier.direct_to in game.world.awaited


def redrawn(campaign: Known, carrier: Carrier, *, is_live: bool) -> tuple[Message, Carrier]:
    """The edit that makes a message true, and what is then left to remember about it."""
    results = carrier.results
    if results and results.fingerprint != _fingerprint_of_runs(
        campaign.game, results.character_ids
    ):
        carrier = msgspec.structs.replace(carrier, results=None)
    if is_live:
        message = drawn(campaign, carrier)
    else:
        message = Message(carrier.old_text, rows=_own_rows(carrier))
    if results and not carrier.results:
        message.embed = embed(results.title, results.description, colour=GREY)
    else:
        message.keeps_embed = True
    return message, carrier


def fingerprint(message: Message) -> str:
    """The same for two drawings that have the same text and buttons, if neither is stamped yet."""
    ids = [getattr(control, "custom_id", None) for row in message.rows for control in row]
    return _hash((message.content, ids))


def _opening(game: Game, carrier: Carrier, calls: Sequence[Call]) -> str:
    """All of the text, apart from how each character stands."""
    alerted = [call.user for call in calls if isinstance(call, Alert)]
    lines = [
        carrier.text,
        _arrival_line(game, calls),
        card.alert_line(alerted),
        _waiting_line(game, calls),
        unbroken(_time_line(game)),
    ]
    return "\n".join(filter(None, lines))


def _waiting_line(game: Game, calls: Sequence[Call]) -> str:
    called = [call.user for call in calls if isinstance(call, Ping | Nudge)]
    awaited = list(dict.fromkeys([*called, *game.world.awaited]))
    named = awaited[: max(MOST_NAMED, len(called))]
    is_a_nudge = bool(called) and not any(isinstance(call, Ping) for call in calls)
    return card.waiting_line(game, named, len(awaited) - len(named), again=is_a_nudge)


def _arrival_line(game: Game, calls: Sequence[Call]) -> str:
    arrivals = [call for call in calls if isinstance(call, Arrived)]
    if not arrivals:
        return ""
    if rolled_for := [arrival.user for arrival in arrivals if arrival.user]:
        news = f"The deadline passed, so I rolled for {mentions(rolled_for)}."
    else:
        news = AT_THE_DEADLINE if arrivals[0].at_deadline else "All rolls are in."
    gms = [gm for gm in _gms_to_tell(game, calls) if gm not in rolled_for]
    return f"{mentions(gms)} {news}".strip()


def _time_line(game: Game) -> str:
    world, calendar = game.world, game.table.calendar
    now, advance = calendar.moment(world.clock), world.advance
    if world.is_waiting:
        heading = f", heading to {calendar.moment(world.destination, world.clock)}"
        return plain(f"It is {now}{heading if world.destination > world.clock else ''}.")
    if world.running and not world.running.paused:
        return dotted(bold(f"At {now}"), "the clock runs on")
    was_stopped = advance is not None and advance.start <= world.clock == advance.stopped_at
    return dotted(bold(f"Stopped at {now}" if was_stopped else f"Now {now}"), "nothing to roll")


def _standings(game: Game, carrier: Carrier, room: int) -> str:
    """How characters stand, since the card may be far up the screen."""
    world, narrator = game.world, narrator_of(game.table)
    if advance := world.open_advance:
        runs = advance.waiting if carrier.lists_tests else []
        entries = [still_to_roll(narrator, world, run) for run in runs[:MOST_CHARACTERS]]
        count = len(runs)
    else:
        results = carrier.results
        in_the_embed = results.character_ids if results and results.has_standings else ()
        others = [one for one in world.playing if one.id not in in_the_embed]
        others.sort(key=lambda one: one.identity.npc)
        entries = [in_a_few_words(narrator, world, one) for one in others[:MOST_CHARACTERS]]
        count = len(others)
    items = [unbroken("- " + "\n  ".join(lines)) for lines in entries]
    return fitted(items, room, "in /status", count - len(items))


def _notified(game: Game, calls: Sequence[Call]) -> list[int]:
    users = [*_gms_to_tell(game, calls), *(call.user for call in calls)]
    return list(dict.fromkeys(filter(None, users)))


def _gms_to_tell(game: Game, calls: Sequence[Call]) -> list[int]:
    if not any(isinstance(call, Arrived) and call.user is None for call in calls):
        return []
    # Someone who is GM by a role is in no list of GMs, but may have started the advance.
    starter = game.world.card.started_by if game.world.card else None
    return list(dict.fromkeys(filter(None, (*game.people.gms, starter))))


def _old_text(calls: Sequence[Call]) -> str:
    """For a message that has nothing but its update. `-#` makes the text small."""
    if any(isinstance(call, Arrived) and call.at_deadline for call in calls):
        return AT_THE_DEADLINE
    if any(isinstance(call, Ping | Nudge) for call in calls):
        return "-# An earlier call for rolls."
    return "-# An earlier update."


def _own_rows(carrier: Carrier) -> list[Row]:
    return [list(_buttons(row)) for row in carrier.rows if row]


def _buttons(row: Sequence[KeptButton]) -> Iterator[ui.Button[ui.View]]:
    for kept in row:
        yield ui.Button(label=kept.label, custom_id=kept.custom_id, style=ButtonStyle(kept.style))


def _fingerprint_of_runs(game: Game, character_ids: Collection[int]) -> str:
    world = game.world
    runs = world.advance.runs if world.advance else ()
    theirs = [run for run in runs if run.start.id in character_ids]
    orders = [order for order in world.orders if order.character_id in character_ids]
    return _hash((world.card_id, theirs, orders))


def _hash(value: object) -> str:
    return blake2b(msgspec.json.encode(value), digest_size=8).hexdigest()
