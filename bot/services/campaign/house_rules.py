"""A GM's rule file: taking it in, saying it back, and `/campaign rules`."""

import json
import re
from collections.abc import Awaitable, Callable, Iterator
from fractions import Fraction
from itertools import groupby, islice

from msgspec.structs import replace

from bot.services.advance import replay
from bot.services.campaign.settings import under_new_rules, what_new_rules_change
from bot.services.core.caller import Caller
from bot.services.core.campaigns import Campaigns, Done
from bot.services.core.report import Line, Report, about
from bot.services.core.unit_of_work import UnitOfWork
from bot.services.core.use_case import Change, service, slow_use_case
from rules.engine.advance import Run
from rules.engine.chances import chances
from rules.engine.character import Character, Identity
from rules.engine.dice import Roll, Test
from rules.engine.effort import Effort, OutOfEffort
from rules.engine.timeline import Timeline
from rules.errors import Refusal
from rules.forecast import odds, percent
from rules.gametime import DAY, YEAR, hours
from rules.registry import HOUSE, RULESETS
from rules.stats import usual_values, write_stats
from rules.wording import counted, dotted, listed, number

Upload = Callable[[], Awaitable[bytes]]

MAX_RULE_BYTES = 32 * 2**10
TESTS_SHOWN = 3
# The first of these spans whose odds take no more than the steps is shown.
DAYS_OF_ODDS = (10, 3, 1)
ODDS_STEPS = 20_000


async def starting_file(key: str, fetch: Upload | None) -> str:
    """A new campaign's file, if its ruleset has one: the upload, or else the shipped game's."""
    if fetch:
        _require_file_based(key)
        return _text_of(await fetch())
    if key == HOUSE:
        raise Refusal(
            f"{HOUSE} plays a rule of your own, so attach its file as rules."
            f" /rules ruleset: {HOUSE} offers one to start from."
        )
    shipped = RULESETS[key].rule_file
    return shipped() if shipped else ""


def check_file(work: UnitOfWork) -> None:
    """Refuse the table's file if it has a mistake. This comes before any use of its rules."""
    if check := RULESETS[work.table.ruleset].check_file:
        check(work.table.rule_file, work.effort)


def said_back(work: UnitOfWork) -> list[Line]:
    """The rule in plain words, and what it does to a typical character who never sleeps."""
    rules, lines = work.rules, []
    topics = groupby(rules.presentation.passages(), lambda passage: passage.topic)
    for topic, passages in topics:
        if topic in ("At a glance", "Levels"):
            lines += [Line(topic, ""), *(Line("", passage.text) for passage in passages)]
    stats = usual_values(rules.sheet.stats)
    typical = work.timeline(Character(Identity(1, "anyone"), rules.sheet.create(stats, 0)), 0)
    return [
        *lines,
        Line(f"{write_stats(rules.sheet.stats, stats)}, never sleeping", ""),
        *(Line("", text) for text in islice(_tests_failed(typical.fork()), TESTS_SHOWN)),
        Line(f"Chance of {rules.presentation.downfall}", ""),
        *(Line("", text) for text in _odds_by_day(typical)),
    ]


@service
async def replace_rules(campaigns: Campaigns, caller: Caller, fetch: Upload) -> Done[Report]:
    return await _replace_rules(await fetch())(campaigns, caller)


@slow_use_case
def _replace_rules(work: UnitOfWork, data: bytes) -> Change[Report]:
    work.require_gm("change its rules")
    _require_file_based(work.table.ruleset)
    work.require_arrived()
    changed = work.with_table(rule_file=_text_of(data))
    if changed.table == work.table:
        raise Refusal("That is the file in force already, so nothing changed.")
    check_file(changed)
    carried = [line for c in work.world.characters for line in _carried_over(work, changed, c)]
    changed = under_new_rules(work, _keeping_history(work, changed))
    carried += what_new_rules_change(work, changed)
    footer = dotted("Levels and clocks are kept", *_stat_changes(work, changed))
    report = Report(changed.rules.title, said_back(changed) + carried, footer)
    return changed.as_step(f"/campaign rules · {changed.rules.title}"), report


def _require_file_based(key: str) -> None:
    if not RULESETS[key].check_file:
        keys = listed([key for key, blueprint in RULESETS.items() if blueprint.check_file], "or")
        raise Refusal(
            f"{key} takes no rule file: /campaign settings has its options."
            f" A file needs a campaign whose ruleset is {keys}."
        )


def _text_of(data: bytes) -> str:
    try:
        return re.sub("\r\n?", "\n", data.decode(json.detect_encoding(data)))
    except UnicodeError:
        raise Refusal(
            "That file is not UTF-8 text. Save the rule as plain text, with the encoding UTF-8."
        ) from None


def _carried_over(work: UnitOfWork, changed: UnitOfWork, character: Character) -> Iterator[Line]:
    """A line for one whose level, or whose being in play, the new rules change."""
    old, new = work.rules, changed.rules
    try:
        body = new.sheet.adopt(character.body, old.sheet)
    except Refusal as refusal:
        raise Refusal(f"That file doesn't fit {character.name}. {refusal}") from None
    (before, *_), (after, *_) = old.sheet.readings(character.body), new.sheet.readings(body)
    if before.value != after.value:
        yield about(character, f"{after.name} {before.value} → {after.value}, the new limit")
    if old.simulation.is_out(character.body) and not new.simulation.is_out(body):
        yield about(character, "is back in play")


def _stat_changes(work: UnitOfWork, changed: UnitOfWork) -> Iterator[str]:
    old, new = ({field.key: field for field in w.rules.sheet.stats} for w in (work, changed))
    yield from (f"{key} is dropped" for key in old if key not in new)
    for key, field in new.items():
        if isinstance(field.default, int) and key not in old:
            yield f"everyone has {key} {number(field.default)}"
        elif field.default is not None and field.default != old[key].default:
            yield f"the new default of {key} is for newcomers only"


def _keeping_history(work: UnitOfWork, changed: UnitOfWork) -> UnitOfWork:
    """The last advance keeps the targets that it was rolled against, though it ends the same."""
    if (advance := work.world.advance) is None:
        return changed

    def kept(run: Run) -> Run:
        told = (replay.replay(each, advance, run).timeline.events for each in (work, changed))
        return replace(run, is_history=run.is_history or next(told) != next(told))

    return changed.with_world(advance=replace(advance, runs=tuple(map(kept, advance.runs))))


def _tests_failed(timeline: Timeline) -> Iterator[str]:
    """Each test in turn, for one who fails all that they can."""
    simulation, words, failures = timeline.simulation, timeline.rules.presentation, 0
    while not simulation.is_down(timeline.body, timeline.activity) and timeline.next_step():
        timeline.pass_time(timeline.now + YEAR)
        if test := timeline.due():
            after = f", after {counted(failures, 'failure')}" if failures and test.dice else ""
            roll, passing = _worst_roll(timeline, test)
            chance = f"{percent(passing)} to pass" if test.dice else ""
            yield dotted(f"At {hours(timeline.now)}{after}", words.working(test), chance)
            timeline.answer(test, roll)
            failures += passing < 1


def _worst_roll(timeline: Timeline, test: Test) -> tuple[Roll, Fraction]:
    """With the chance of passing."""
    if not test.dice:
        return Roll(), Fraction(0)
    results, out_of = chances(test, timeline.simulation.judge)
    faces = (1 if test.roll_high else test.dice.sides,) * test.dice.needed
    return Roll(faces), Fraction(results.get(1, 0), out_of)


def _odds_by_day(typical: Timeline) -> list[str]:
    for days in DAYS_OF_ODDS:
        start = typical.fork()
        start.effort = Effort(ODDS_STEPS, within=typical.effort)
        try:
            downfalls = odds(start, days * DAY).downfalls
        except OutOfEffort:
            if start.effort.left >= 0:
                raise
            continue
        lines: dict[str, str] = {}
        for day in range(1, days + 1):
            weight = sum(w for minute, w in downfalls.weights.items() if minute <= day * DAY)
            chance = percent(Fraction(weight, downfalls.total))
            line = f"By {hours(day * DAY)}: {chance}"
            # Of the days that add nothing, only the last safe one is worth a line.
            lines[chance] = lines.get(chance, line) if weight else line
        return list(lines.values())
    return ["Too much work to give by day. The rule plays as usual: /forecast a few hours."]
