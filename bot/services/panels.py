"""**More** and **GM**: what their user can do now, so that no button on them would be refused."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, TypeVar

from bot.services.advance import advancing, replay, rerolling
from bot.services.characters import status
from bot.services.characters.sleeping import can_take_orders
from bot.services.core import who
from bot.services.core.caller import Caller
from bot.services.core.campaigns import Campaigns, Done
from bot.services.core.report import Line
from bot.services.core.stored.records import Step
from bot.services.core.unit_of_work import UnitOfWork
from bot.services.core.use_case import Request, query, service
from bot.services.history.undo import latest_done, read_step
from rules.engine.advance import Advance
from rules.engine.character import Character
from rules.engine.facts import Event
from rules.engine.timeline import Timeline
from rules.errors import Refusal

T = TypeVar("T")

# Past these, Details has the rest.
MOST_CHARACTERS, MOST_ROLLS = 10, 30
POSTURES = {"sleep": "asleep", "rest": "resting", "wake": "awake"}


class PlayerPanel(NamedTuple):
    lines: list[Line]
    can_roll: bool
    can_reroll: bool
    can_sleep: bool
    can_wake: bool
    can_rest: bool
    can_forecast: bool
    presets: list[str]


class GmPanel(NamedTuple):
    can_stop: bool
    stops: Sequence[tuple[Character, Event]]
    can_continue: bool
    can_correct: bool
    can_advance: bool
    can_go_to_next: bool
    party_can_sleep: bool
    party_can_wake: bool
    has_rotas: bool
    has_called_tests: bool
    to_undo: Step | None = None


@query
def player_panel(work: UnitOfWork) -> PlayerPanel:
    work.require_confirmed()
    world, mine = work.world, who.owned(work)
    ready = [character for character in mine if can_take_orders(work, character)]
    ordered = {o.character_id: o.command for o in world.orders if o.command != "routine"}
    # How each will be once their order, if one is waiting, is carried out.
    postures = [
        (POSTURES[ordered[c.id]] if world.is_waiting and c.id in ordered else c.activity.posture)
        for c in ready
        if not c.activity.knocked_out(world.destination)
    ]
    can_reroll = any(character.id in world.can_reroll for character in rerolling.rerolls_for(work))
    subjects = mine if mine and not work.is_gm else who.party(work)
    sees_odds = work.is_gm or not work.table.settings.secret_rolls
    presets = work.table.presets if ready and not world.is_waiting else ()
    return PlayerPanel(
        [
            line
            for one in replay.at_clock(work, mine[:MOST_CHARACTERS])
            for line in _story(work, one)
        ],
        can_roll=work.caller.user_id in world.awaited,
        can_reroll=can_reroll and bool(work.rules.presentation.reroll),
        can_sleep=any(posture != "asleep" for posture in postures),
        can_wake=any(posture != "awake" for posture in postures),
        can_rest=any(posture != "resting" for posture in postures),
        can_forecast=sees_odds and any(not character.benched for character in subjects),
        presets=[dose.name for dose in presets if dose.for_players],
    )


@service
async def gm_panel(campaigns: Campaigns, caller: Caller) -> Done[GmPanel]:
    done = await _gm_panel()(campaigns, caller)
    row = await latest_done(campaigns.queries, UnitOfWork.on(done.campaign, caller))
    return done.giving(done.result._replace(to_undo=read_step(row) if row else None))


def then(request: Request[Done[T]], panel: Request[Done[Any]]) -> Request[Done[tuple[T, Any]]]:
    """A request from a panel, and that panel as it stands afterwards, if its user still has it."""

    async def both(campaigns: Campaigns, caller: Caller) -> Done[tuple[T, Any]]:
        done = await request(campaigns, caller)
        try:
            return done.giving((done.result, (await panel(campaigns, caller)).result))
        except Refusal:
            return done.giving((done.result, None))

    return both


@query
def _gm_panel(work: UnitOfWork) -> GmPanel:
    work.require_gm("open the GM's panel")
    world, advance = work.world, work.world.advance
    movable, arrived = advancing.can_move_its_end(work), not world.is_waiting
    party = who.party(work) if arrived else []
    deep = work.rules.simulation.deep_knockouts
    resting = (c.activity for c in party if c.activity.posture != "awake" or c.watch)
    stopped = (
        advance is not None and advance.stopped_at is not None and world.clock < advance.destination
    )
    return GmPanel(
        can_stop=movable and world.clock < world.destination,
        stops=advance.stops if advance and movable else (),
        can_continue=stopped and arrived,
        can_correct=bool(rerolling.with_entered_dice(work)),
        can_advance=arrived or movable,
        can_go_to_next=(arrived or movable) and _is_anything_coming(work, world.open_advance),
        party_can_sleep=any(not character.activity.asleep for character in party),
        party_can_wake=any(
            not (a.knocked_out(world.clock) and a.knockout in deep) for a in resting
        ),
        has_rotas=arrived and any(character.rota for character in world.playing),
        has_called_tests=arrived and any(character.called_tests for character in world.playing),
    )


def _story(work: UnitOfWork, timeline: Timeline) -> Iterator[Line]:
    """How a character stands, and their rolls in the latest advance."""
    character, narrator, advance = timeline.character, work.narrator(), work.world.advance
    yield Line(character.name, status.standing(work, narrator, timeline))
    if advance and (run := advance.run_of(character.id)) and not run.is_history:
        events = replay.worth_logging(replay.replay(work, advance, run).timeline.events)
        for event in events[-MOST_ROLLS:]:
            when = narrator.calendar.moment(event.minute, work.world.clock)
            yield Line("", f"{when} · {narrator.event(event)}")


def _is_anything_coming(work: UnitOfWork, opened: Advance | None) -> bool:
    try:
        return bool(advancing.next_event(work, opened))
    except Refusal:
        return False
