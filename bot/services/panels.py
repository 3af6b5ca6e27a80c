"""**More** and **GM**: what their user can do now, so that no button on them would be refused."""

from collections.abc import Sequence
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
from rules.errors import Refusal

T = TypeVar("T")

# Past these, Details has the rest.
MOST_CHARACTERS, MOST_ROLLS = 10, 30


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
    world, narrator, mine, lines = work.world, work.narrator(), who.owned(work), []
    runs = {run.start.id: run for run in world.advance.runs} if world.advance else {}
    for timeline in replay.at_clock(work, mine[:MOST_CHARACTERS]):
        character = timeline.character
        lines.append(
            Line(
                character.name,
                "benched" if character.benched else status.standing(work, narrator, timeline),
            )
        )
        if world.advance and (run := runs.get(character.id)) and not run.is_history:
            events = replay.worth_logging(replay.replay(work, world.advance, run).timeline.events)
            moment = narrator.calendar.moment
            lines += [
                Line("", f"{moment(e.minute, world.clock)} · {narrator.event(e)}")
                for e in events[-MOST_ROLLS:]
            ]
    ready = [character for character in mine if can_take_orders(work, character)]
    rousable = [c.activity.posture for c in ready if not c.activity.knocked_out(world.destination)]
    ordered = {
        o.character_id for o in world.orders if world.is_waiting and o.command in ("sleep", "rest")
    }
    rerolling_ids = {character.id for character in rerolling.rerolls_for(work)} & world.can_reroll
    forecasts = work.is_gm or not work.table.settings.secret_rolls
    subjects = mine if mine and not work.is_gm else who.party(work)
    return PlayerPanel(
        lines,
        can_roll=work.caller.user_id in world.awaited,
        can_reroll=bool(rerolling_ids and work.rules.presentation.reroll),
        can_sleep=any(not character.activity.asleep for character in ready),
        can_wake=any(p != "awake" for p in rousable) or any(c.id in ordered for c in ready),
        can_rest=any(posture != "resting" for posture in rousable),
        can_forecast=forecasts and any(not character.benched for character in subjects),
        presets=[
            d.name for d in work.table.presets if d.for_players and ready and not world.is_waiting
        ],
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
        can_stop=movable and not arrived,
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


def _is_anything_coming(work: UnitOfWork, opened: Advance | None) -> bool:
    try:
        return bool(advancing.next_event(work, opened))
    except Refusal:
        return False
