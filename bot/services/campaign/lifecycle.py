"""Creates a campaign, moves it to another channel, and deletes it."""

import asyncio
import re
import secrets
from collections.abc import Iterable
from typing import TypeVar

from msgspec.structs import replace

from bot.services.campaign import house_rules, rule_preview
from bot.services.campaign.settings import with_pace
from bot.services.core.caller import Caller
from bot.services.core.campaigns import NO_CAMPAIGN, Act, Campaigns, Done
from bot.services.core.consequences import Acted, Moved
from bot.services.core.errors import Damaged
from bot.services.core.report import Line, Report
from bot.services.core.stored.game import Campaign, Game, Pace, People, Settings, Table, World
from bot.services.core.stored.limits import MAX_CAMPAIGNS_PER_SERVER
from bot.services.core.unit_of_work import UnitOfWork
from bot.services.core.use_case import WorkAnd, service
from bot.store.errors import Conflict
from bot.store.writes import Op, Write
from rules.errors import Refusal, quoted
from rules.gametime import HOUR, Calendar
from rules.gametime.grammar import Reader
from rules.names import MAX_NAME, clean_text, name_key
from rules.registry import RULESETS
from rules.stats import usual_values, write_stats
from rules.wording import listed

T = TypeVar("T")

DEFAULT_START = 8 * HOUR
_START_HINT = (
    "Try 22:00 or Day 3 14:00. For a date such as 2024-03-05, create the campaign and then use"
    " /campaign calendar."
)


@service
async def create(
    campaigns: Campaigns,
    caller: Caller,
    name: str,
    ruleset: str,
    start: str | None,
    pace: Pace,
    fetch: house_rules.Upload | None = None,
) -> Done[Report]:
    """Start a new campaign in the caller's channel, with the caller as its GM."""
    if ruleset not in RULESETS:
        raise Refusal(f"There is no ruleset {quoted(ruleset)}. Try {listed(list(RULESETS), 'or')}.")
    clock = Reader(Calendar(), DEFAULT_START).date(start, _START_HINT) if start else DEFAULT_START
    # Every option's value is stored, and so is the rule file. A later release can then change its
    # defaults without changing this campaign.
    options = usual_values(RULESETS[ruleset].options)
    table = Table(clean_text(name, MAX_NAME, "name"), ruleset, options, with_pace(Settings(), pace))

    def announce(work: UnitOfWork) -> WorkAnd[Report]:
        if fetch:
            house_rules.check_file(work)
        stats = work.rules.sheet.stats
        example = write_stats(stats, usual_values(stats))
        lines = [
            Line(work.rules.title, f"{work.moment(clock)} · {pace} play"),
            Line("GM", "", users=work.game.people.gms),
            Line("Players", f"join with /character add, and stats like {example}"),
            Line(
                "Then",
                "the GM moves time with /advance, or GM under /status. Each player taps Roll mine",
            ),
            *(rule_preview.preview_rules(work) if fetch else ()),
        ]
        return work.plus(Acted("/campaign create")), Report(table.name, lines)

    await require_vacant(campaigns, caller)
    table = replace(table, rule_file=await house_rules.load_starting_file(ruleset, fetch))
    return await start_campaign(campaigns, caller, table, clock, announce, slow=fetch is not None)


async def start_campaign(
    campaigns: Campaigns,
    caller: Caller,
    table: Table,
    clock: int,
    first: Act[T],
    slow: bool = False,
) -> Done[T]:
    """Give the caller's channel a new campaign, and run the use case `first` in it."""
    if len(await campaigns.queries.campaign_ids(caller.guild_id)) >= MAX_CAMPAIGNS_PER_SERVER:
        raise Refusal(
            f"A server holds {MAX_CAMPAIGNS_PER_SERVER} campaigns. "
            "Free one with /export and then /campaign delete."
        )
    game: Game = Game(table, People((caller.user_id or 0,)), World(clock, reminded_until=clock))
    campaign = Campaign(secrets.randbits(62), caller.guild_id, caller.channel_id, game)
    try:
        return await campaigns.execute(UnitOfWork.on(campaign, caller), first, slow=slow)
    except Conflict:
        await campaigns.refuse_repeat(caller)
        raise Refusal("Someone has just started a campaign here. /status shows it.") from None


@service
async def move_here(campaigns: Campaigns, caller: Caller, name: str) -> Done[Report]:
    """Move one of the caller's campaigns to this channel, even from a deleted channel.

    `name` is the campaign's name, or its id if it was picked from the suggestions.
    """
    await require_vacant(campaigns, caller)
    theirs = await _load_campaigns_run_by_caller(
        campaigns, caller, await campaigns.queries.campaign_ids(caller.guild_id)
    )
    matches = [
        c for c in theirs if name == str(c.id) or name_key(name) == name_key(c.game.table.name)
    ]
    if len(matches) != 1:
        names = listed([campaign.game.table.name for campaign in theirs], "or")
        hint = f"Pick from the list: {names}." if theirs else "You are GM of none on this server."
        raise Refusal(f"{quoted(name)} doesn't name exactly one campaign of yours. {hint}")

    def move(work: UnitOfWork) -> WorkAnd[Report]:
        work.require_gm("move it")
        card = work.world.card and replace(work.world.card, channel_id=caller.channel_id)
        work = work.with_campaign(channel_id=caller.channel_id).with_world(card=card)
        text = "This campaign is now played here. To move it back, use /campaign move there."
        report = Report(work.table.name, [Line("", text)])
        return work.plus(Acted("/campaign move"), Moved()), report

    return await campaigns.run(caller, move, campaign=matches[0])


async def movable_campaigns(campaigns: Campaigns, caller: Caller) -> list[Campaign]:
    """Return the campaigns on this server to suggest for `/campaign move`.

    This runs at each keystroke, so it loads only the campaigns that have stored the caller's id.
    """
    here = set(await campaigns.queries.campaign_ids(caller.guild_id))
    named = await campaigns.queries.campaigns_naming(caller.user_id or 0)
    return await _load_campaigns_run_by_caller(campaigns, caller, here.intersection(named))


@service
async def campaign_to_delete(campaigns: Campaigns, caller: Caller) -> tuple[int, str]:
    """The id and name of the channel's campaign, if the caller may delete it."""
    try:
        campaign = await campaigns.find(caller)
    except Damaged as damaged:
        await require_gm_of_damaged(campaigns, caller, damaged)
        return damaged.campaign_id, "this damaged campaign"
    if campaign is None:
        raise Refusal(NO_CAMPAIGN)
    if not caller.manages_server:
        UnitOfWork.on(campaign, caller).require_gm("delete it (so can anyone with Manage Server)")
    return campaign.id, campaign.game.table.name


@service
async def delete(campaigns: Campaigns, caller: Caller, campaign_id: int) -> Report:
    """Delete the channel's campaign, if it is still the one that the button was made for."""
    present_id, name = await campaign_to_delete()(campaigns, caller)
    if present_id != campaign_id:
        raise Refusal("That button is for a campaign that is no longer here.")
    await campaigns.database.commit([erasure_write(campaign_id)])
    return Report(name, [Line("", "Deleted, with its log and reminders.")])


def erasure_write(campaign_id: int) -> Write:
    """Return the write that deletes a campaign, together with its rows in every table."""
    return Write(Op.DROP_CAMPAIGN, {"id": campaign_id})


async def require_gm_of_damaged(campaigns: Campaigns, caller: Caller, damaged: Damaged) -> None:
    """Refuse unless the caller manages the server, or seems to be the damaged campaign's GM.

    The document can't be decoded, so its text is searched for the lists of GMs. If none is found,
    the user who created the campaign counts as its GM.
    """
    lists = re.findall(r'"(?:gms|gm_roles)": ?\[([0-9, ]*)', damaged.document)
    gms = {int(number) for number in re.findall(r"[0-9]+", " ".join(lists))}
    gms = gms or {await campaigns.queries.founder(damaged.campaign_id)}
    if not (caller.manages_server or gms & {caller.user_id, *caller.role_ids}):
        raise Refusal(
            "This campaign is damaged. Its GM, or Manage Server, can delete or replace it."
        )


async def require_vacant(campaigns: Campaigns, caller: Caller) -> None:
    """Refuse unless the caller may put a campaign in this channel or thread."""
    present = await campaigns.find(caller)
    if present is None:
        return
    name, world = quoted(present.game.table.name), present.game.world
    if present.channel_id == caller.channel_id:
        await campaigns.refuse_repeat(caller)
        raise Refusal(f"{name} is already played here. Use another channel, or /campaign delete.")
    if not caller.is_gm_of(present.game.people):
        raise Refusal(f"This thread belongs to {name}, so only its GM can start a campaign in it.")
    if world.is_waiting and world.card and world.card.channel_id == caller.channel_id:
        raise Refusal(f"An advance of {name} is open in this thread. Finish it first.")


async def _load_campaigns_run_by_caller(
    campaigns: Campaigns, caller: Caller, ids: Iterable[int]
) -> list[Campaign]:
    loaded = await asyncio.gather(*map(campaigns.load_if_readable, ids))
    return [campaign for campaign in loaded if campaign and caller.is_gm_of(campaign.game.people)]
