"""An ambush and the way back to bed, where they concern a whole rota and not one character."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from bot.services.characters import rota_advice
from bot.services.characters.rota_members import on_rotas_of, teams_among
from bot.services.core.projection import sides
from bot.services.core.report import Caution, Mend
from bot.services.core.unit_of_work import UnitOfWork
from rules.engine.best_rota import night_of
from rules.engine.character import Character
from rules.engine.orders import Command, Order
from rules.engine.timeline import Timeline
from rules.wording import listed

# Each character before and after an order.
Obeyed = Sequence[tuple[Timeline, Timeline]]


def for_whole_rotas(work: UnitOfWork, given: Sequence[Order]) -> list[Order]:
    """The orders, with what each must know of the caller and of the others on its rota."""
    orders = {order.character_id: replace(order, by_gm=work.is_gm) for order in given}
    command, named = given[0].command, [c for c in work.world.playing if c.id in orders]
    for members in on_rotas_of(work, named) if command in ("wake", "back to sleep") else ():
        if command == "wake" and work.is_gm and _is_woken_whole(work, members, set(orders)):
            for member in (member for member in members if member.id in orders):
                orders[member.id] = replace(orders[member.id], holds_rota=True)
        elif command == "back to sleep":
            held = [one for one in members if one.tonights_watch and not one.watch]
            kept = (work.rules.simulation.kept_rest(member.body) for member in held)
            added = max((rest.added for rest in kept if rest), default=0)
            # The GM's word reaches those who had gone to sleep by themselves, too.
            for member in (one for one in held if work.is_gm or one.id in orders):
                orders[member.id] = Order(member.id, command, added_for_rota=added)
    return list(orders.values())


def advice(work: UnitOfWork, command: Command, obeyed: Obeyed) -> Iterator[Caution]:
    after = [timeline for _, timeline in obeyed]
    if command == "wake":
        yield from _way_back(after)
    if command in ("back to sleep", "sleep"):
        # One who is woken in a rota that has paid them already has nothing more to earn.
        resumed = [
            now
            for was, now in obeyed
            if was.interruption and not (was.interruption.was_rested or now.activity.until_rested)
            if command == "back to sleep" or not now.activity.is_ordered
        ]
        yield from _about_short_nights(work, resumed)
        yield from _about_gaps(work, after)


def _is_woken_whole(work: UnitOfWork, members: Sequence[Character], named: set[int]) -> bool:
    now = work.world.destination
    return all(one.id in named or one.activity.knocked_out(now) for one in members)


def _way_back(woken: Sequence[Timeline]) -> Iterator[Caution]:
    for side in sides([timeline for timeline in woken if timeline.interruption]):
        yield Caution("", Mend("back", tuple(one.identity.id for one in side))).about(*side)


def _about_short_nights(work: UnitOfWork, resumed: Sequence[Timeline]) -> Iterator[Caution]:
    short = [timeline.character for timeline in resumed if night_of(timeline).earns != "full"]
    for group in sides(short):
        full_sleep = work.rules.presentation.full_sleep
        text = f"{listed([one.name for one in group], most=4)}: that earns no {full_sleep}."
        offer = _new_rota(work, group)
        mend = None if offer else Mend("sleep", tuple(one.id for one in group))
        yield Caution(text, mend).about(*group)
        yield from [offer] if offer else []


def _new_rota(work: UnitOfWork, short: Sequence[Character]) -> Caution | None:
    """A new rota is offered only if it would mend the night for all of them."""
    rotas = on_rotas_of(work, short)
    if not work.is_gm or work.world.is_waiting or len(rotas) != 1:
        return None
    (members,) = rotas
    if any(one.rota for one in members) or any(one.rota_id is None for one in short):
        return None
    teams = teams_among(members, work.world.clock)
    # Those whose shifts are over look alike, and can each stand one of their own in a new night.
    teams = [[one] for team in teams for one in team] if len(members) <= 8 else teams
    return rota_advice.full_night(work, teams)


def _about_gaps(work: UnitOfWork, obeyed: Sequence[Timeline]) -> Iterator[Caution]:
    changed = {timeline.character.id: timeline for timeline in obeyed}
    if not work.world.is_waiting:
        for members in on_rotas_of(work, [timeline.character for timeline in obeyed]):
            timelines = [changed.get(member.id) or work.timeline(member) for member in members]
            yield from rota_advice.unwatched(work, timelines)
