"""`/lookup` and `/rules`.

Both work without a campaign. In a campaign's channel, they use that campaign's rule options.
"""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from bot.services.core.caller import Caller
from bot.services.core.campaigns import Campaigns
from bot.services.core.report import Line, Report
from bot.services.core.stored.game import Table
from bot.services.core.unit_of_work import rules_of
from bot.services.core.use_case import service
from rules.engine.character import Character, Identity
from rules.engine.ruleset import Ruleset
from rules.engine.text.narrator import Narrator
from rules.engine.text.rule_text import COMMON_PASSAGES
from rules.engine.timeline import Timeline
from rules.engine.upcoming import foresee_tests
from rules.errors import Refusal
from rules.gametime import Calendar, hours
from rules.gametime.grammar import Reader
from rules.registry import RULESETS, ruleset
from rules.stats import ScoreOrBonus, Values, read_stats, usual_values, write_stats
from rules.wording import dotted


class Rulebook(NamedTuple):
    """One page of `/rules`, and what its menus and buttons offer."""

    key: str
    topics: list[str]
    page: Report
    has_file: bool
    # The titles of the other rulesets, by key. It is empty in a channel that has a campaign.
    others: dict[str, str]


@service
async def lookup(
    campaigns: Campaigns,
    caller: Caller,
    stats: str,
    awake: str,
    fatigue: int = 0,
    key: str | None = None,
) -> Report:
    """Say how a character with these stats stands after this long awake, and what comes next."""
    table = await _find_table(campaigns, caller)
    rules = _rules_as_played(table, key) if key in RULESETS else _guess_ruleset(table, stats)
    fields = rules.sheet.stats
    given = read_stats(fields, stats)
    assumed = {name: value for name, value in usual_values(fields).items() if name not in given}
    minutes = Reader(Calendar(), 0).time_awake(awake)
    if fatigue and "fatigue" not in rules.sheet.adjustable:
        raise Refusal(f"{rules.title} has no fatigue. Leave it out.")
    anyone = partial(_make_example_timeline, rules, given | assumed, fatigue)
    timeline = anyone(minutes)
    lines = [_describe_state(timeline)]
    if not (timeline.is_out or timeline.simulation.knockout_due(timeline.body)):
        lines += _describe_tests_ahead(timeline, anyone(minutes - 1) if minutes else None)
    if not timeline.is_out:
        lines.append(Line("Needs", f"{hours(timeline.sleep_needed())} of sleep to be rested"))
    footer = _describe_assumptions(timeline, fatigue, write_stats(fields, assumed))
    return Report(dotted(rules.title, write_stats(fields, given)), lines, footer, private=True)


@service
async def rulebook(
    campaigns: Campaigns, caller: Caller, key: str | None, topic: int = 0
) -> Rulebook:
    """Return one topic of the ruleset `key`, or of the campaign's ruleset if there is no key."""
    table = await _find_table(campaigns, caller)
    key = key if key in RULESETS else table.ruleset if table else next(iter(RULESETS))
    rules, topics = _rules_as_played(table, key), dict[str, list[Line]]()
    for name, authority, text in (*rules.presentation.describe_rules(), *COMMON_PASSAGES):
        topics.setdefault(name, []).append(
            Line("", text if authority == "Source" else f"{authority}: {text}")
        )
    name = list(topics)[topic if topic < len(topics) else 0]
    has_rulings = any(line.text.startswith(("Ruling", "Option")) for line in topics[name])
    legend = "A Ruling fills a gap in the source, and the GM can switch an Option."
    footer = dotted(rules.credit.rstrip("."), legend if has_rulings else "")
    page = Report(dotted(rules.title, name), topics[name], footer, private=True)
    others = {} if table else {other: ruleset(other).title for other in RULESETS if other != key}
    return Rulebook(key, list(topics), page, bool(rules.rule_file), others)


@service
async def rule_file(campaigns: Campaigns, caller: Caller, key: str) -> tuple[str, str]:
    """Return the ruleset's title and the text of its TOML file."""
    if key in RULESETS:
        rules = _rules_as_played(await _find_table(campaigns, caller), key)
        if rules.rule_file:
            return rules.title, rules.rule_file
    raise Refusal("Those rules are not a file. /rules with another ruleset offers one.")


def _make_example_timeline(rules: Ruleset, stats: Values, fatigue: int, minutes: int) -> Timeline:
    """Make a nameless character who has these stats and has been awake for `minutes`."""
    body = rules.sheet.create(stats, minutes)
    if fatigue:
        body = rules.simulation.adjust(body, {"fatigue": fatigue}, innate=True).body
    return Timeline(rules, Character(Identity(1, "anyone"), body), minutes)


def _describe_state(timeline: Timeline) -> Line:
    words, body = timeline.rules.presentation, timeline.body
    if knockout := timeline.simulation.knockout_due(body):
        meaning = f"That is the limit: the character {words.ruled(knockout)}"
    else:
        meaning = Narrator(timeline.rules, Calendar()).describe_consequence(timeline)
    return Line(words.awake(timeline.now), words.condition(body), below=meaning)


def _describe_tests_ahead(timeline: Timeline, a_minute_ago: Timeline | None) -> Iterator[Line]:
    """Yield a line for each test that is due now, and then for each one that is to come.

    Looking ahead finds only later tests. So the tests that are due now are found by looking ahead
    from `a_minute_ago`, the same character one minute earlier.
    """
    narrator, now = Narrator(timeline.rules, Calendar()), timeline.now
    for minute, test, _ in foresee_tests(a_minute_ago).coming if a_minute_ago else ():
        if minute == now:
            yield Line(f"Now, at {hours(now)}", narrator.explain_test(test))
    for minute, test, _ in narrator.sort_worst_first(foresee_tests(timeline).coming):
        yield Line(f"At {hours(minute)}, in {hours(minute - now)}", narrator.explain_test(test))


def _describe_assumptions(timeline: Timeline, fatigue: int, assumed_stats: str) -> str:
    harm = "no harm so far"
    if fatigue:
        harm = f"that this {timeline.gauge.name} is all the harm so far"
    text = f"Assumes no sleep in that time, no drugs, and {harm}."
    return f"{text} Stats left out are taken as {assumed_stats}." if assumed_stats else text


async def _find_table(campaigns: Campaigns, caller: Caller) -> Table | None:
    campaign = await campaigns.find(caller)
    return campaign.game.table if campaign else None


def _rules_as_played(table: Table | None, key: str) -> Ruleset:
    """Return the ruleset `key`, with the campaign's options if the campaign plays it."""
    return rules_of(table) if table and table.ruleset == key else ruleset(key)


def _guess_ruleset(table: Table | None, stats: str) -> Ruleset:
    """Return the first ruleset that can read these stats, trying the campaign's own first."""
    refusals = []
    for key in sorted(RULESETS, key=lambda key: not (table and table.ruleset == key)):
        rules = _rules_as_played(table, key)
        try:
            read_stats(rules.sheet.stats, stats)
        except ScoreOrBonus:
            return rules
        except Refusal as refusal:
            refusals.append(f"As {rules.title}: {refusal}")
        else:
            return rules
    raise Refusal("\n".join([*refusals[:2], "For another game, give ruleset."]))
