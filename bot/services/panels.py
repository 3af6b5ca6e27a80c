"""Works out what the **More** and **GM** panels show to the user who opens them.

A panel offers only what its user can do right now, so that none of its buttons would be refused.
"""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, TypeVar

from msgspec.structs import replace

from bot.services.advance import advancing, replay, rerolling
from bot.services.advance.giving_orders import as_on_arrival
from bot.services.characters import status, watches
from bot.services.characters.sleeping import Command, useful_commands
from bot.services.core import who
from bot.services.core.caller import Caller
from bot.services.core.campaigns import Campaigns, Done
from bot.services.core.errors import AreYouSure, WhichCharacter
from bot.services.core.report import Line
from bot.services.core.stored.records import Step
from bot.services.core.unit_of_work import UnitOfWork
from bot.services.core.use_case import Request, query, service
from bot.services.history.undo import could_undo, find_latest_step, read_step
from rules.engine.advance import Advance
from rules.engine.character import Character
from rules.engine.facts import Event
from rules.engine.timeline import Timeline
from rules.errors import Refusal
from rules.wording import counted

T = TypeVar("T")

# The most characters, and the most events for each, on a player's panel. **Details** has the rest.
MOST_CHARACTERS, MOST_LINES = 10, 12
PLAYERS_ORDERS: tuple[Command, ...] = ("back to sleep", "sleep", "wake", "rest", "stay up")
PARTY_ORDERS: tuple[Command, ...] = ("back to sleep", "sleep", "wake", "stay up")


class PlayerPanel(NamedTuple):
    """What **More** shows: how the user's own characters stand, and which buttons to offer."""

    lines: list[Line]
    can_roll: bool
    can_reroll: bool
    orders: list[Command]
    can_forecast: bool
    # The names of the effects that the user's characters may take.
    presets: list[str]
    to_undo: Step | None = None


class GmPanel(NamedTuple):
    """Which buttons the **GM** panel offers."""

    can_stop: bool
    # The turning points, such as a collapse, at which the GM could stop the advance.
    stops: Sequence[tuple[Character, Event]]
    can_continue: bool
    # A player has typed in dice, which the GM can correct.
    can_correct: bool
    can_advance: bool
    can_go_to_next: bool
    orders: list[Command]
    can_set_a_watch: bool
    # Someone is on a rota that repeats or goes round the clock, which the GM may want to end.
    has_rotas: bool
    has_called_tests: bool
    to_undo: Step | None = None


class RefusedOnPanel(Refusal):
    """A tap on a panel was refused. The reply also draws that panel as it stands now."""

    def __init__(self, reason: Refusal, panel: Done[Any]) -> None:
        super().__init__(str(reason))
        self.reason, self.panel = reason, panel


@service
async def player_panel(campaigns: Campaigns, caller: Caller) -> Done[PlayerPanel]:
    """The **More** panel. It offers Undo only to a player, since the GM's own panel has that."""
    done = await _read_player_panel()(campaigns, caller)
    if done.is_gm:
        return done
    row = await find_latest_step(campaigns.queries, UnitOfWork.on(done.campaign, caller))
    if row and read_step(row).actor == caller.user_id and await could_undo(campaigns, caller):
        return done.with_result(done.result._replace(to_undo=read_step(row)))
    return done


@query
def _read_player_panel(work: UnitOfWork) -> PlayerPanel:
    work.require_confirmed()
    world, mine = work.world, who.owned(work)
    arrived = as_on_arrival(work)
    can_reroll = any(character.id in world.can_reroll for character in rerolling.rerolls_for(work))
    subjects = mine if mine and not work.is_gm else who.party(work)
    sees_odds = work.is_gm or not work.table.settings.secret_rolls
    presets = work.table.presets if any(_can_take_a_dose(work, one) for one in mine) else ()
    return PlayerPanel(
        [
            line
            for one in replay.at_clock(work, mine[:MOST_CHARACTERS])
            for line in _describe_recent_events(work, one)
        ],
        can_roll=work.caller.user_id in world.awaited,
        can_reroll=can_reroll and bool(work.rules.presentation.reroll),
        orders=useful_commands(arrived, who.owned(arrived), PLAYERS_ORDERS),
        can_forecast=sees_odds and any(not character.benched for character in subjects),
        presets=[dose.name for dose in presets if dose.for_players],
    )


@service
async def gm_panel(campaigns: Campaigns, caller: Caller) -> Done[GmPanel]:
    """The **GM** panel, with the latest step for its Undo button."""
    done = await _read_gm_panel()(campaigns, caller)
    row = await find_latest_step(campaigns.queries, UnitOfWork.on(done.campaign, caller))
    return done.with_result(done.result._replace(to_undo=read_step(row) if row else None))


def with_panel(
    request: Request[Done[T]], panel: Request[Done[Any]]
) -> Request[Done[tuple[T, Any]]]:
    """Wrap a request so that it also gives the panel as it stands afterwards.

    None is given in the panel's place if the user may no longer open it.
    """

    async def run_then_read_panel(campaigns: Campaigns, caller: Caller) -> Done[tuple[T, Any]]:
        done = await request(campaigns, caller)
        # A button's stamp ties it to one campaign. Undoing an import changes the campaign's stamp,
        # so the old one would be refused here.
        afterwards = replace(caller, stamp="")
        try:
            return done.with_result((done.result, (await panel(campaigns, afterwards)).result))
        except Refusal:
            return done.with_result((done.result, None))

    return run_then_read_panel


def with_panel_if_refused(request: Request[T], panel: Request[Done[Any]]) -> Request[T]:
    """Wrap a request so that a refusal also carries the panel as it stands now.

    A refused tap usually means that the panel is out of date, so the reply draws it again.
    """

    async def run_or_redraw_panel(campaigns: Campaigns, caller: Caller) -> T:
        try:
            return await request(campaigns, caller)
        except (WhichCharacter, AreYouSure):
            # These are questions, and the request goes on once they are answered.
            raise
        except Refusal as refusal:
            try:
                redrawn = await panel(campaigns, caller)
            except Refusal:
                raise refusal from None
            raise RefusedOnPanel(refusal, redrawn) from None

    return run_or_redraw_panel


@query
def _read_gm_panel(work: UnitOfWork) -> GmPanel:
    work.require_gm("open the GM's panel")
    world, advance = work.world, work.world.advance
    can_move_end, arrived = advancing.can_move_its_end(work), not world.is_waiting
    on_arrival = as_on_arrival(work)
    party, watchers = who.party(on_arrival), watches.able_to_watch(on_arrival)
    is_in_camp = any(one.tonights_watch or one.activity.asleep for one in watchers)
    return GmPanel(
        can_stop=can_move_end and world.clock < world.destination,
        stops=advance.stops if advance and can_move_end else (),
        can_continue=arrived and world.continue_to is not None,
        can_correct=bool(rerolling.with_entered_dice(work)),
        can_advance=arrived or can_move_end,
        can_go_to_next=(arrived or can_move_end) and _is_anything_coming(work, world.open_advance),
        orders=_orders_for_party(on_arrival, party),
        can_set_a_watch=len(watchers) > 1 and not is_in_camp,
        has_rotas=any(map(_is_on_a_long_rota, on_arrival.world.playing)),
        has_called_tests=any(test.every for one in world.playing for test in one.called_tests),
    )


def _orders_for_party(arrived: UnitOfWork, party: Sequence[Character]) -> list[Command]:
    """The orders that get a button. Once a rota's night has begun, most would only break it up."""
    on_rota = [one for one in party if one.watch]
    if not on_rota:
        return useful_commands(arrived, party, PARTY_ORDERS)
    orders: list[Command] = ["back to sleep", "wake"]
    # In the first minute of a nightly rota's round, all of them can still skip it.
    if all(one.rota and useful_commands(arrived, [one], ["stay up"]) for one in on_rota):
        orders.append("stay up")
    return useful_commands(arrived, party, orders)


def _can_take_a_dose(work: UnitOfWork, character: Character) -> bool:
    """Whether the character is conscious at the point that their own rolls have reached."""
    run = work.world.open_advance and work.world.open_advance.run_of(character.id)
    minute = run.waiting_at if run and run.waiting_at is not None else work.world.destination
    return who.is_active(work, character) and not character.activity.knocked_out(minute)


def _is_on_a_long_rota(character: Character) -> bool:
    """Whether the character's rota repeats or goes round the clock."""
    return bool(character.rota or (character.watch and character.watch.kind == "all day"))


def _describe_recent_events(work: UnitOfWork, timeline: Timeline) -> Iterator[Line]:
    """How a character stands, and then their last events in the latest advance."""
    character, narrator, advance = timeline.character, work.narrator(), work.world.advance
    yield status.state_line(work, narrator, timeline)
    if advance and (run := advance.run_of(character.id)) and not run.is_history:
        events = replay.replay(work, advance, run).timeline.events
        if earlier := len(events[:-MOST_LINES]):
            yield Line(
                "", f"…{counted(earlier, 'earlier line is', 'earlier lines are')} in Details"
            )
        for event in events[-MOST_LINES:]:
            when = narrator.calendar.near_moment(event.minute)
            yield Line("", f"{when} · {narrator.describe_event(event)}")


def _is_anything_coming(work: UnitOfWork, open_advance: Advance | None) -> bool:
    """Whether `/advance next` would find an event to go to."""
    try:
        return bool(advancing.next_event(work, open_advance))
    except Refusal:
        return False
