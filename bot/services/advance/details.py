"""The full list of the latest advance's rolls and events, of which its card shows only a few."""

from collections.abc import Mapping, Sequence

from bot.services.advance import replay
from bot.services.advance.advancing import latest_advance
from bot.services.advance.newcomers import is_newcomer
from bot.services.core import log_reading
from bot.services.core.caller import Caller
from bot.services.core.campaigns import Act, Campaigns, Done
from bot.services.core.projection import is_secret
from bot.services.core.report import Line, Report
from bot.services.core.unit_of_work import UnitOfWork
from bot.services.core.use_case import service
from rules.engine.advance import Advance
from rules.engine.facts import Event
from rules.wording import dotted

Stories = Mapping[int | None, Sequence[Event]]


@service
async def details(campaigns: Campaigns, caller: Caller, card_id: int, for_gm: bool) -> Done[Report]:
    """List what players may read. With `for_gm`, also list hidden NPCs and secret dice."""

    async def read(work: UnitOfWork) -> Act[Report]:
        if for_gm:
            work.require_gm("see the GM's details")
        seen = work if for_gm else work.public()
        advance = latest_advance(seen, card_id)
        is_history = any(run.is_history for run in advance.runs)
        logged = await _events_from_the_log(campaigns, work, advance) if is_history else {}
        return lambda work: (work, _report(seen.with_effort(work.effort), advance, logged, for_gm))

    return await campaigns.run(caller, read=read)


def _report(work: UnitOfWork, advance: Advance, logged: Stories, for_gm: bool) -> Report:
    narrator, lines = work.narrator(secrets=for_gm), []
    # Hidden NPCs go first, since the card leaves them out. Then come the reader's own characters.
    user = work.caller.user_id
    shown = sorted(advance.runs, key=lambda run: (not is_secret(run), run.start.owner != user))
    for run in shown:
        if run.waiting_at is not None:
            state = f"to roll {narrator.describe_awaited_test(run)}"
        elif is_newcomer(work.world, run.start.id):
            state = "joins on arrival"
        else:
            state = narrator.describe_state(work.timeline(run.end, advance.end), coming="")
            state = f"on arrival: {state}" if advance.waiting else state
        lines.append(Line(run.start.name, dotted("hidden" if is_secret(run) else "", state)))
        if not run.is_history:
            events: Sequence[Event] = replay.replay(work, advance, run).timeline.events
        else:
            events = logged.get(run.start.id, ())
        lines += [
            Line("", f"{work.moment(e.minute)} · {narrator.describe_event(e)}") for e in events
        ]
    title = f"{work.moment(advance.start)} → {work.moment(advance.end)}"
    return Report(title, lines or [Line("", "Nobody was there.")], private=True)


async def _events_from_the_log(campaigns: Campaigns, work: UnitOfWork, advance: Advance) -> Stories:
    """Each character's events in the advance, for when changed rules forbid playing it again."""
    stories: dict[int | None, list[Event]] = {}
    async for _, entry in log_reading.entries(campaigns.queries, work.campaign):
        if entry.clock < advance.start:
            break
        events = [event for event in entry.events if advance.start < event.minute <= advance.end]
        stories.setdefault(entry.character_id, [])[:0] = events
    return stories
