"""`/lookup` and `/rules`, which need no campaign, but follow the options of one."""

from bot.services.core.caller import Caller
from bot.services.core.campaigns import Campaigns
from bot.services.core.report import Line, Report
from bot.services.core.stored.game import Table
from bot.services.core.unit_of_work import rules_of
from bot.services.core.use_case import service
from rules.engine.character import Character, Identity
from rules.engine.narrator import Narrator
from rules.engine.rule_text import COMMON_PASSAGES
from rules.engine.ruleset import Ruleset
from rules.engine.timeline import Timeline
from rules.engine.upcoming import upcoming
from rules.errors import Refusal
from rules.gametime import Calendar, hours
from rules.gametime.grammar import Reader
from rules.registry import RULESETS, ruleset
from rules.stats import read_stats, usual_values, write_stats
from rules.wording import dotted


@service
async def lookup(campaigns: Campaigns, caller: Caller, stats: str, awake: str) -> Report:
    rules = _ruleset_of(await _table(campaigns, caller), stats)
    fields, words = rules.sheet.stats, rules.presentation
    given = read_stats(fields, stats)
    assumed = {key: value for key, value in usual_values(fields).items() if key not in given}
    minutes = Reader(Calendar(), 0).time_awake(awake)
    body = rules.sheet.create(given | assumed, minutes)
    timeline = Timeline(rules, Character(Identity(1, "anyone"), body), minutes)
    lines = [Line(words.awake(minutes), words.condition(body))]
    lines += [
        Line(f"At {hours(minute)}, in {hours(minute - minutes)}", words.working(test))
        for minute, test, _ in Narrator(rules, Calendar()).worst_first(upcoming(timeline))
    ]
    lines.append(
        Line("Needs", f"{hours(rules.simulation.sleep_needed(body))} of sleep to be rested")
    )
    footer = "Assumes that earlier tests cost nothing"
    footer += f", and {write_stats(fields, assumed)}." if assumed else "."
    return Report(dotted(rules.title, write_stats(fields, given)), lines, footer, private=True)


@service
async def rulebooks(campaigns: Campaigns, caller: Caller, key: str | None) -> list[Report]:
    """The ruleset asked for, or else the campaign's, or else all of them."""
    table = await _table(campaigns, caller)
    keys = [key] if key in RULESETS else [table.ruleset] if table else list(RULESETS)
    return [_rulebook(_in_force(table, key)) for key in keys if key]


async def _table(campaigns: Campaigns, caller: Caller) -> Table | None:
    campaign = await campaigns.find(caller)
    return campaign.game.table if campaign else None


def _rulebook(rules: Ruleset) -> Report:
    topics: dict[str, list[Line]] = {}
    for topic, authority, text in (*rules.presentation.passages(), *COMMON_PASSAGES):
        topics.setdefault(topic, [Line(topic, "")]).append(Line("", f"{authority}: {text}"))
    legend = "Source and Base are the authors' rules; a Ruling or Option is our reading of a gap."
    lines = [line for lines in topics.values() for line in lines]
    return Report(rules.title, lines, f"{rules.credit} {legend}", private=True)


def _in_force(table: Table | None, key: str) -> Ruleset:
    return rules_of(table) if table and table.ruleset == key else ruleset(key)


def _ruleset_of(table: Table | None, stats: str) -> Ruleset:
    """The ruleset that these stats belong to, the campaign's first."""
    refusals = []
    for key in sorted(RULESETS, key=lambda key: not (table and table.ruleset == key)):
        rules = _in_force(table, key)
        try:
            read_stats(rules.sheet.stats, stats)
        except Refusal as refusal:
            refusals.append(f"As {rules.title}: {refusal}")
        else:
            return rules
    raise Refusal("\n".join(refusals))
