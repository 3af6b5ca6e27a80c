"""`/lookup` and `/rules`, which need no campaign, but follow the options of one."""

from bot.services.model import Game
from bot.services.report import Line, Report
from rules.character import Character, Identity
from rules.common_passages import COMMON_PASSAGES
from rules.errors import Refusal
from rules.gametime import hours
from rules.grammar import parse_duration
from rules.registry import RULESETS, ruleset
from rules.ruleset import Ruleset
from rules.standing import upcoming
from rules.stats import read_stats, usual_values, write_stats
from rules.timeline import Timeline
from rules.wording import dotted


def lookup(game: Game | None, stats: str, awake: str) -> Report:
    rules = _ruleset_of(game, stats)
    given = read_stats(rules.stats, stats)
    assumed = {key: value for key, value in usual_values(rules.stats).items() if key not in given}
    minutes = parse_duration(awake, allow_zero=True)
    body = rules.create(given | assumed, minutes)
    timeline = Timeline(rules, Character(Identity(1, "anyone"), body), minutes)
    lines = [Line(f"{hours(minutes)} awake", rules.condition(body))]
    lines += [
        Line(f"At {hours(minute)}, in {hours(minute - minutes)}", next_up.working)
        for minute, next_up in upcoming(timeline)
    ]
    lines.append(Line("Needs", f"{hours(rules.sleep_needed(body))} of sleep to be rested"))
    footer = "Assumes that earlier tests cost nothing"
    footer += f", and {write_stats(rules.stats, assumed)}." if assumed else "."
    return Report(dotted(rules.title, write_stats(rules.stats, given)), lines, footer, private=True)


def rulebooks(game: Game | None, key: str | None) -> list[Report]:
    """The ruleset asked for, or else the campaign's, or else all of them."""
    keys = [key] if key in RULESETS else [game.ruleset] if game else list(RULESETS)
    return [_rulebook(_in_force(game, key)) for key in keys if key]


def _rulebook(rules: Ruleset) -> Report:
    topics: dict[str, list[Line]] = {}
    for topic, authority, text in (*rules.passages(), *COMMON_PASSAGES):
        topics.setdefault(topic, [Line(topic, "")]).append(Line("", f"{authority}: {text}"))
    legend = "Source and Base are the authors' rules; a Ruling or Option is our reading of a gap."
    lines = [line for lines in topics.values() for line in lines]
    return Report(rules.title, lines, f"{rules.credit} {legend}", private=True)


def _in_force(game: Game | None, key: str) -> Ruleset:
    return ruleset(key, game.settings.options if game and game.ruleset == key else None)


def _ruleset_of(game: Game | None, stats: str) -> Ruleset:
    """The ruleset that these stats belong to, the campaign's first."""
    refusals = []
    for key in sorted(RULESETS, key=lambda key: not (game and game.ruleset == key)):
        rules = _in_force(game, key)
        try:
            read_stats(rules.stats, stats)
        except Refusal as refusal:
            refusals.append(f"As {rules.title}: {refusal}")
        else:
            return rules
    raise Refusal("\n".join(refusals))
