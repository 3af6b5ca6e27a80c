"""What `/wake` and **Back to sleep** mean for a whole watch rota, as when a camp is ambushed.

The engine plays each character alone. This module looks at everyone on a rota together.
"""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from bot.services.advance.giving_orders import Given
from bot.services.characters import rota_advice
from bot.services.characters.rota_members import members_of_rotas, teams_among
from bot.services.core.projection import sides
from bot.services.core.report import Caution, Remedy
from bot.services.core.unit_of_work import UnitOfWork
from rules.engine.best_rota import MOST_SHIFTS, foresee_night
from rules.engine.character import Character
from rules.engine.orders import BackToSleep, Rest, Sleep, SleepPlan, Wake
from rules.engine.timeline import Timeline
from rules.wording import listed

# Each character, with what they are told to do. The deeds are all of one type.
SleepOrders = Sequence[tuple[Character, SleepPlan]]


def complete_deeds(work: UnitOfWork, asked: SleepOrders) -> SleepOrders:
    """Fill in what the engine can't know: whether the GM asked, and if a whole rota is woken."""
    named, deed = [character for character, _ in asked], asked[0][1]
    match deed:
        case Rest():
            return [(one, replace(deed, by_gm=work.is_gm)) for one in named]
        case Wake():
            held = _ids_on_fully_woken_rotas(work, named) if work.is_gm else set()
            return [
                (one, replace(deed, by_gm=work.is_gm, holds_rota=one.id in held)) for one in named
            ]
        case BackToSleep():
            return _send_held_rotas_back_to_sleep(work, named)
    return asked


def advise_after_order(
    work: UnitOfWork, deed: SleepPlan, given: Sequence[Given]
) -> Iterator[Caution]:
    """After a waking, offer **Back to sleep**. After lying down, warn of short sleep and gaps."""
    after = [one.after for one in given]
    if isinstance(deed, Wake):
        yield from _offer_back_to_sleep(after)
    if isinstance(deed, BackToSleep | Sleep):
        resumed = [one.after for one in given if _resumes_a_broken_night(one, deed)]
        yield from _warn_of_short_nights(work, resumed)
        yield from _warn_of_gaps(work, after)


def _resumes_a_broken_night(given: Given, deed: BackToSleep | Sleep) -> bool:
    """Whether the character goes back to a night that has not yet given them a full sleep.

    A sleep "until rested" is left out, since it can't be too short.
    """
    broken, activity = given.before.interruption, given.after.activity
    if broken is None or broken.was_rested or activity.until_rested:
        return False
    return isinstance(deed, BackToSleep) or not activity.is_ordered


def _send_held_rotas_back_to_sleep(work: UnitOfWork, named: Sequence[Character]) -> SleepOrders:
    """The orders for **Back to sleep**. All on a rota on hold add the same time to the night."""
    asked = {one.id: (one, BackToSleep()) for one in named}
    for members in members_of_rotas(work, named):
        held = [one for one in members if one.tonights_watch and not one.watch]
        kept = (work.rules.simulation.kept_rest(member.body) for member in held)
        added = max((rest.added for rest in kept if rest), default=0)
        # When the GM resumes a rota, that includes members who had gone to sleep by themselves.
        asked |= {
            one.id: (one, BackToSleep(added)) for one in held if work.is_gm or one.id in asked
        }
    return list(asked.values())


def _ids_on_fully_woken_rotas(work: UnitOfWork, named: Sequence[Character]) -> set[int]:
    """The members of each rota on which everyone is either being woken or knocked out."""
    ids, now = {character.id for character in named}, work.world.clock
    return {
        member.id
        for members in members_of_rotas(work, named)
        if all(one.id in ids or one.activity.knocked_out(now) for one in members)
        for member in members
    }


def _offer_back_to_sleep(woken: Sequence[Timeline]) -> Iterator[Caution]:
    """A **Back to sleep** button, with no text. Hidden NPCs get a separate one, for the GM."""
    for side in sides([timeline for timeline in woken if timeline.interruption]):
        yield Caution("", Remedy("back", tuple(one.identity.id for one in side))).about(*side)


def _warn_of_short_nights(work: UnitOfWork, resumed: Sequence[Timeline]) -> Iterator[Caution]:
    """Warn of those whose resumed night earns no full sleep, and offer a way to get one."""
    short = [timeline.character for timeline in resumed if foresee_night(timeline).earns != "full"]
    for group in sides(short):
        full_sleep = work.rules.presentation.full_sleep
        text = f"{listed([one.name for one in group], most=4)}: that earns no {full_sleep}."
        offer = _offer_new_rota(work, group)
        remedy = None if offer else Remedy("sleep", tuple(one.id for one in group))
        yield Caution(text, remedy).about(*group)
        yield from [offer] if offer else []


def _offer_new_rota(work: UnitOfWork, short: Sequence[Character]) -> Caution | None:
    """Offer the GM a new rota for tonight, if one would give everyone on it a full sleep.

    A member who has collapsed is left off it, and sleeps on.
    """
    rotas = members_of_rotas(work, short)
    if not work.is_gm or work.world.is_waiting or len(rotas) != 1:
        return None
    (members,) = rotas
    if any(one.rota for one in members) or any(one.rota_id is None for one in short):
        return None
    now = work.world.clock
    members = [one for one in members if not one.activity.knocked_out(now)]
    teams = teams_among(members, now)
    # Watchers with no shift left would be mistaken for one team. So on a small rota, everyone gets
    # a shift of their own.
    if len(members) <= MOST_SHIFTS:
        teams = [[one] for team in teams for one in team]
    return rota_advice.offer_full_night(work, teams)


def _warn_of_gaps(work: UnitOfWork, obeyed: Sequence[Timeline]) -> Iterator[Caution]:
    """Warn of times when everyone on a rota sleeps, now that these members have lain down."""
    changed = {timeline.character.id: timeline for timeline in obeyed}
    if not work.world.is_waiting:
        for members in members_of_rotas(work, [timeline.character for timeline in obeyed]):
            timelines = [changed.get(member.id) or work.timeline(member) for member in members]
            yield from rota_advice.warn_of_gaps(work, timelines)
