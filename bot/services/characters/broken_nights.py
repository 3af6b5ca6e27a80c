"""An ambush and the way back to bed, where they concern a whole rota and not one character."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from bot.services.advance.giving_orders import Given
from bot.services.characters import rota_advice
from bot.services.characters.rota_members import on_rotas_of, teams_among
from bot.services.core.projection import sides
from bot.services.core.report import Caution, Remedy
from bot.services.core.unit_of_work import UnitOfWork
from rules.engine.best_rota import foresee_night
from rules.engine.character import Character
from rules.engine.orders import BackToSleep, Rest, Sleep, SleepPlan, Wake
from rules.engine.timeline import Timeline
from rules.wording import listed

Asked = Sequence[tuple[Character, SleepPlan]]


def for_whole_rotas(work: UnitOfWork, asked: Asked) -> Asked:
    """The same deeds, with what each must know of the caller and of the others on its rota."""
    named, deed = [character for character, _ in asked], asked[0][1]
    match deed:
        case Rest():
            return [(one, replace(deed, by_gm=work.is_gm)) for one in named]
        case Wake():
            held = _on_rotas_woken_whole(work, named) if work.is_gm else set()
            return [
                (one, replace(deed, by_gm=work.is_gm, holds_rota=one.id in held)) for one in named
            ]
        case BackToSleep():
            return _back_to_held_rotas(work, named)
    return asked


def advice(work: UnitOfWork, deed: SleepPlan, given: Sequence[Given]) -> Iterator[Caution]:
    after = [one.after for one in given]
    if isinstance(deed, Wake):
        yield from _way_back(after)
    if isinstance(deed, BackToSleep | Sleep):
        resumed = [one.after for one in given if _resumes_a_broken_night(one, deed)]
        yield from _about_short_nights(work, resumed)
        yield from _about_gaps(work, after)


def _resumes_a_broken_night(given: Given, deed: BackToSleep | Sleep) -> bool:
    """One who is woken in a rota that has paid them already has nothing more to earn."""
    broken, activity = given.before.interruption, given.after.activity
    if broken is None or broken.was_rested or activity.until_rested:
        return False
    return isinstance(deed, BackToSleep) or not activity.is_ordered


def _back_to_held_rotas(work: UnitOfWork, named: Sequence[Character]) -> Asked:
    asked = {one.id: (one, BackToSleep()) for one in named}
    for members in on_rotas_of(work, named):
        held = [one for one in members if one.tonights_watch and not one.watch]
        kept = (work.rules.simulation.kept_rest(member.body) for member in held)
        added = max((rest.added for rest in kept if rest), default=0)
        # The GM's word reaches those who had gone to sleep by themselves, too.
        asked |= {
            one.id: (one, BackToSleep(added)) for one in held if work.is_gm or one.id in asked
        }
    return list(asked.values())


def _on_rotas_woken_whole(work: UnitOfWork, named: Sequence[Character]) -> set[int]:
    """The members of each rota on which nobody sleeps on, unless they are knocked out."""
    ids, now = {character.id for character in named}, work.world.clock
    return {
        member.id
        for members in on_rotas_of(work, named)
        if all(one.id in ids or one.activity.knocked_out(now) for one in members)
        for member in members
    }


def _way_back(woken: Sequence[Timeline]) -> Iterator[Caution]:
    for side in sides([timeline for timeline in woken if timeline.interruption]):
        yield Caution("", Remedy("back", tuple(one.identity.id for one in side))).about(*side)


def _about_short_nights(work: UnitOfWork, resumed: Sequence[Timeline]) -> Iterator[Caution]:
    short = [timeline.character for timeline in resumed if foresee_night(timeline).earns != "full"]
    for group in sides(short):
        full_sleep = work.rules.presentation.full_sleep
        text = f"{listed([one.name for one in group], most=4)}: that earns no {full_sleep}."
        offer = _new_rota(work, group)
        remedy = None if offer else Remedy("sleep", tuple(one.id for one in group))
        yield Caution(text, remedy).about(*group)
        yield from [offer] if offer else []


def _new_rota(work: UnitOfWork, short: Sequence[Character]) -> Caution | None:
    """A new rota is offered only if it would fix the night for all of them."""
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
