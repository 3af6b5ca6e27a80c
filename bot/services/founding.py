"""A campaign's place on the server: creating, moving and deleting it."""

import asyncio
import secrets
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import replace
from typing import TypeVar

from bot.services import outbox
from bot.services.caller import Caller
from bot.services.campaigns import Campaigns, Done
from bot.services.limits import MAX_CAMPAIGNS_PER_SERVER
from bot.services.model import Campaign, Game, Pace
from bot.services.report import Line, Report
from bot.services.settings import paced
from bot.services.turn import Turn
from bot.store.errors import Conflict
from rules.character import MAX_NAME
from rules.errors import Refusal, quoted
from rules.gametime import HOUR, moment
from rules.grammar import parse_date
from rules.names import clean_text, name_key
from rules.registry import RULESETS
from rules.stats import usual_values, write_stats
from rules.wording import listed

T = TypeVar("T")

DEFAULT_START = 8 * HOUR


async def create(
    campaigns: Campaigns, caller: Caller, name: str, ruleset: str, start: str | None, pace: Pace
) -> Done[Report]:
    if ruleset not in RULESETS:
        raise Refusal(f"There is no ruleset {quoted(ruleset)}. Try {listed(list(RULESETS), 'or')}.")
    clock = parse_date(start) if start else DEFAULT_START
    gms = tuple(filter(None, [caller.user_id]))
    game = Game(clean_text(name, MAX_NAME, "name"), ruleset, clock, gms, notes_told_until=clock)
    game = replace(game, settings=paced(game.settings, pace))

    async def announce(turn: Turn) -> Report:
        turn.action, rules = "/campaign create", turn.rules
        example = write_stats(rules.stats, usual_values(rules.stats))
        lines = [
            Line(rules.title, f"{moment(clock)} · {pace} play"),
            Line("GM", "", users=gms),
            Line("Players", f"join with /character add, and stats like {example}"),
            Line("Then", "the GM moves time with /advance, and each player taps Roll mine"),
        ]
        return Report(game.name, lines)

    return await found(campaigns, caller, game, announce)


async def found(
    campaigns: Campaigns, caller: Caller, game: Game, first: Callable[[Turn], Awaitable[T]]
) -> Done[T]:
    """Give the caller's channel a new campaign, whose first turn is `first`."""
    await _require_vacant(campaigns, caller)
    if len(await campaigns.queries.campaign_ids(caller.guild_id)) >= MAX_CAMPAIGNS_PER_SERVER:
        raise Refusal(
            f"A server holds {MAX_CAMPAIGNS_PER_SERVER} campaigns. "
            "Free one with /export and then /campaign delete."
        )
    turn = Turn(Campaign(secrets.randbits(62), caller.guild_id, caller.channel_id, game), caller)
    result = await first(turn)
    try:
        return await campaigns.commit(turn, result)
    except Conflict:
        await campaigns.refuse_repeat(caller)
        raise Refusal("Someone has just started a campaign here. /status shows it.") from None


async def move_here(campaigns: Campaigns, caller: Caller, name: str) -> Done[Report]:
    """Bring a campaign from another channel, even a deleted one."""
    await _require_vacant(campaigns, caller)
    mine = await _run_by(campaigns, caller, await campaigns.queries.campaign_ids(caller.guild_id))
    matches = [c for c in mine if name == str(c.id) or name_key(name) == name_key(c.game.name)]
    if len(matches) != 1:
        names = listed([campaign.game.name for campaign in mine], "or")
        hint = f"Pick from the list: {names}." if mine else "You are GM of none on this server."
        raise Refusal(f"{quoted(name)} doesn't name exactly one campaign of yours. {hint}")

    def move(turn: Turn) -> Report:
        turn.require_gm("move it")
        turn.campaign = replace(turn.campaign, channel_id=caller.channel_id)
        card = turn.game.card
        turn.update(card=card and replace(card, channel_id=caller.channel_id))
        turn.action, turn.keeps_redo = "/campaign move", True
        return Report(
            turn.game.name,
            [
                Line(
                    "",
                    "This campaign is now played here. To move it back, use /campaign move there.",
                )
            ],
        )

    return await campaigns.play(caller, move, campaign=matches[0])


async def movable(campaigns: Campaigns, caller: Caller) -> list[Campaign]:
    """For suggestions, which come at each keystroke: only campaigns that name the caller."""
    here = set(await campaigns.queries.campaign_ids(caller.guild_id))
    named = await campaigns.queries.campaigns_naming(caller.user_id or 0)
    return await _run_by(campaigns, caller, here.intersection(named))


async def _run_by(campaigns: Campaigns, caller: Caller, ids: Iterable[int]) -> list[Campaign]:
    loaded = await asyncio.gather(*map(campaigns.load, ids))
    return [campaign for campaign in loaded if campaign and caller.is_gm_of(campaign.game)]


def may_delete(turn: Turn) -> None:
    if not turn.caller.manages_server:
        turn.require_gm("delete it (so can anyone with Manage Server)")


async def delete(campaigns: Campaigns, caller: Caller, campaign_id: int) -> Done[Report]:
    async def remove(turn: Turn) -> Report:
        may_delete(turn)
        if turn.campaign.id != campaign_id:
            raise Refusal("That button is for a campaign that is no longer here.")
        await outbox.erase(campaigns, turn.campaign)
        return Report(turn.game.name, [Line("", "Deleted, with its log and reminders.")])

    return await campaigns.run(caller, remove, catch_up=False)


async def _require_vacant(campaigns: Campaigns, caller: Caller) -> None:
    present = await campaigns.find(caller)
    if present is None:
        return
    name = quoted(present.game.name)
    if present.channel_id == caller.channel_id:
        await campaigns.refuse_repeat(caller)
        raise Refusal(f"{name} is already played here. Use another channel, or /campaign delete.")
    if not caller.is_gm_of(present.game):
        raise Refusal(f"This thread belongs to {name}, so only its GM can start a campaign in it.")
    if (
        present.game.is_waiting
        and present.game.card
        and present.game.card.channel_id == caller.channel_id
    ):
        raise Refusal(f"An advance of {name} is open in this thread. Finish it first.")
